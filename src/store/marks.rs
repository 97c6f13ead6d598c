//! One target's marks on disk: a versioned JSON file, replaced atomically under a lock.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use super::folders;
use crate::model::{Mark, Subject, Target};
use crate::triage::MarkEdit;

const VERSION: u32 = 1;

/// With its prefix and extension, this is the 255 bytes that a file system allows.
const LONGEST_NAME: usize = 246;

#[derive(Debug, thiserror::Error)]
pub enum MarkError {
    #[error("the marks in {} are damaged ({cause}); the file is kept as it is, so repair it or move it away", .path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("the marks in {} have format {version}, from a newer checksift; the file is kept as it is, so upgrade to use it", .path.display())]
    Newer { path: PathBuf, version: u32 },
    #[error("could not use the marks in {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct MarkFile {
    path: PathBuf,
}

impl MarkFile {
    pub fn new(state: &Path, site: &Url, target: &Target) -> Self {
        let name = match &target.subject {
            Subject::Pull { number, .. } => format!("{number}.json"),
            Subject::Ref(name) => match utf8_percent_encode(name, NON_ALPHANUMERIC).to_string() {
                encoded if encoded.len() <= LONGEST_NAME => format!("ref-{encoded}.json"),
                _ => format!("ref-{}.json", blake3::hash(name.as_bytes())),
            },
        };
        let [owner, repo] = [target.repo.owner(), target.repo.name()].map(str::to_ascii_lowercase);
        Self { path: state.join("marks").join(folders::name_for(site)).join(owner).join(repo).join(name) }
    }

    /// Takes over the marks made under the repository's former name, unless there are some under this one.
    pub fn inherit(&self, former: &Self) -> Result<(), MarkError> {
        if self.path == former.path || !former.path.exists() {
            return Ok(());
        }
        let _held = self.lock()?;
        if self.path.exists() {
            Ok(())
        } else {
            fs::rename(&former.path, &self.path).map_err(|cause| self.io_error(cause))
        }
    }

    pub fn read(&self) -> Result<Vec<Mark>, MarkError> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|cause| self.io_error(cause))?,
        };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let damaged = |cause| MarkError::Damaged { path: self.path.clone(), cause };
        match serde_json::from_slice::<Versioned>(json).map_err(damaged)?.version {
            version if version > VERSION => Err(MarkError::Newer { path: self.path.clone(), version }),
            _ => Ok(serde_json::from_slice::<Contents>(json).map_err(damaged)?.marks),
        }
    }

    /// Applies `edit` to what is stored now, so that no other process's marks are lost. Returns the edit that undoes it.
    pub fn change(&self, edit: MarkEdit) -> Result<MarkEdit, MarkError> {
        let _held = self.lock()?;
        let mut marks = self.read()?;
        let undo = edit.apply(&mut marks);
        let write = || -> io::Result<()> {
            let mut staged = tempfile::NamedTempFile::new_in(self.folder())?;
            staged.write_all(&serde_json::to_vec_pretty(&Contents { version: VERSION, marks })?)?;
            staged.as_file().sync_all()?;
            staged.persist(&self.path)?;
            Ok(())
        };
        write().map_err(|cause| self.io_error(cause))?;
        Ok(undo)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn lock(&self) -> Result<File, MarkError> {
        let lock = folders::create_private(self.folder()).and_then(|()| File::create(self.folder().join(".lock")));
        lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|cause| self.io_error(cause))
    }

    fn io_error(&self, cause: io::Error) -> MarkError {
        MarkError::Io { path: self.path.clone(), cause }
    }
}
