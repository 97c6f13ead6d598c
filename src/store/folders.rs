//! Where files live, by the XDG variables.

use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use url::Url;

const NAME: &str = "checksift";

#[derive(Clone, Debug)]
pub struct Folders {
    pub config: PathBuf,
    pub cache: PathBuf,
    pub state: PathBuf,
}

impl Folders {
    pub fn of_user() -> io::Result<Self> {
        let base = etcetera::choose_base_strategy().map_err(|_| io::Error::other("found no home folder; set HOME"))?;
        Ok(Self {
            config: base.config_dir().join(NAME),
            // Pruning deletes all that is old in here, and the XDG variables may all name one folder.
            cache: base.cache_dir().join(NAME).join("fetched"),
            state: base.state_dir().unwrap_or_else(|| base.data_dir()).join(NAME),
        })
    }
}

/// Creates a folder, and those above it, for the user's eyes only.
pub(super) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A forge's address as one file name.
pub(super) fn name_for(address: &Url) -> String {
    let address = format!("{}{}", address.authority(), address.path().trim_end_matches('/'));
    address.replace(|character: char| !character.is_ascii_alphanumeric() && !"-.".contains(character), "_")
}
