//! The disk cache. Entries are checksummed and renamed into place, so a damaged or half-written one is just a miss.
//!
//! Nothing here is needed for a right answer, so a failure to write is logged and otherwise ignored.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use url::Url;

use super::folders;

const MOST_BYTES: u64 = 1_000_000_000;
const OLDEST: Duration = Duration::from_secs(14 * 24 * 3600);

/// A log of this size is worth a look at the cache's total.
const LARGE_BLOB: u64 = 16 << 20;

/// One account's share of the cache.
#[derive(Default)]
pub struct Cache {
    /// The whole cache's folder, and this account's. Absent for a cache that keeps nothing.
    folders: Option<(PathBuf, PathBuf)>,
    /// The blobs that this process has checked or written, which need not be hashed again.
    sound: Mutex<HashSet<PathBuf>>,
}

impl Cache {
    pub fn open(root: &Path, api: &Url, account: &str) -> Self {
        let folder = root.join(folders::name_for(api)).join(account);
        let created = folders::create_private(&folder).inspect_err(|error| tracing::warn!("no cache: {error}"));
        Self { folders: created.ok().map(|()| (root.to_owned(), folder)), ..Self::default() }
    }

    fn sound(&self) -> MutexGuard<'_, HashSet<PathBuf>> {
        self.sound.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each release has its own entries, since their shapes are free to change.
    fn path(&self, key: &str) -> Option<PathBuf> {
        let name = blake3::hash(format!("{} {key}", env!("CARGO_PKG_VERSION")).as_bytes()).to_hex();
        Some(self.folders.as_ref()?.1.join(&name[..32]))
    }

    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        Some(self.read_with_body(key)?.0)
    }

    pub fn write(&self, key: &str, value: &impl Serialize) {
        self.write_with_body(key, value, &[]);
    }

    /// An entry is its checksum, one line of JSON, and any bytes that go with that.
    pub fn read_with_body<T: DeserializeOwned>(&self, key: &str) -> Option<(T, Vec<u8>)> {
        let path = self.path(key).filter(|path| path.metadata().is_ok_and(|file| !is_expired(&file)))?;
        let entry = fs::read(path).ok()?;
        let (checksum, content) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        let line_end = memchr::memchr(b'\n', content).filter(|_| blake3::hash(content) == *checksum)?;
        Some((serde_json::from_slice(&content[..line_end]).ok()?, content[line_end + 1..].to_vec()))
    }

    pub fn write_with_body(&self, key: &str, value: &impl Serialize, body: &[u8]) {
        let Some(path) = self.path(key) else { return };
        let write = || -> io::Result<()> {
            let content = [&serde_json::to_vec(value)?[..], b"\n", body].concat();
            let mut staged = self.stage()?;
            staged.write_all(blake3::hash(&content).as_bytes())?;
            staged.write_all(&content)?;
            staged.persist(path)?;
            Ok(())
        };
        write().unwrap_or_else(|error| tracing::warn!("not cached: {error}"));
    }

    /// A private file to fill, and then pass to `keep_blob`.
    pub fn stage(&self) -> io::Result<NamedTempFile> {
        let in_cache = self.folders.as_ref().and_then(|(_, folder)| NamedTempFile::new_in(folder).ok());
        in_cache.map_or_else(NamedTempFile::new, Ok)
    }

    /// A large entry, such as a log, opened at its start.
    pub fn blob(&self, key: &str) -> Option<File> {
        let (length, checksum): (u64, String) = self.read(key)?;
        let path = self.path(key)?.with_extension("blob");
        let mut file = File::open(&path).ok().filter(|file| file.metadata().is_ok_and(|file| file.len() == length))?;
        let is_known = self.sound().contains(&path);
        (is_known || checksum_of(&mut file).ok()? == checksum).then(|| {
            self.sound().insert(path);
            file
        })
    }

    /// Returns the file opened at its start, whether or not it could be kept.
    pub fn keep_blob(&self, key: &str, staged: NamedTempFile) -> io::Result<File> {
        // By its handle: a prune or another process's `cache clear` may have removed its name while it was filled.
        let mut file = staged.as_file().try_clone()?;
        file.rewind()?;
        let length = file.metadata()?.len();
        let Some(path) = self.path(key).map(|path| path.with_extension("blob")).filter(|_| length <= MOST_BYTES) else {
            return Ok(file);
        };
        let checksum = checksum_of(&mut file)?;
        if staged.persist(&path).is_ok() {
            self.write(key, &(length, checksum));
            self.sound().insert(path);
        }
        if length >= LARGE_BLOB {
            self.prune();
        }
        Ok(file)
    }

    /// Removes what is too old, then the oldest of the rest until the whole cache fits its limit.
    pub fn prune(&self) {
        if let Some((root, _)) = &self.folders {
            prune(root, MOST_BYTES);
        }
    }

    /// Removes every account's entries, and returns how many bytes they held.
    pub fn clear(root: &Path) -> io::Result<u64> {
        let bytes = files_in(root).iter().map(|(_, file)| file.len()).sum();
        match fs::remove_dir_all(root) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(bytes),
        }
    }
}

fn checksum_of(file: &mut File) -> io::Result<String> {
    let checksum = blake3::Hasher::new().update_reader(&mut *file)?.finalize().to_string();
    file.rewind()?;
    Ok(checksum)
}

fn is_expired(file: &fs::Metadata) -> bool {
    file.modified().is_ok_and(|written| written.elapsed().is_ok_and(|age| age > OLDEST))
}

fn files_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    entries.flat_map(|(path, file)| if file.is_dir() { files_in(&path) } else { vec![(path, file)] }).collect()
}

fn prune(root: &Path, most_bytes: u64) {
    let mut files = files_in(root);
    files.sort_by_key(|(_, file)| std::cmp::Reverse(file.modified().unwrap_or(SystemTime::UNIX_EPOCH)));
    let mut total = 0;
    for (path, file) in files {
        total += file.len();
        if total > most_bytes || is_expired(&file) {
            // Another process may have removed it first.
            fs::remove_file(path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    fn open(root: &Path, account: &str) -> Cache {
        Cache::open(root, &"https://api.forge.test/".parse().unwrap(), account)
    }

    #[test]
    fn accounts_do_not_share_entries() {
        let root = tempfile::tempdir().unwrap();
        open(root.path(), "one").write("key", &7);
        assert_eq!(open(root.path(), "one").read("key"), Some(7));
        assert_eq!(open(root.path(), "two").read::<i32>("key"), None);
    }

    #[test]
    fn one_changed_byte_makes_an_entry_or_blob_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = open(root.path(), "one");
        let mut staged = cache.stage().unwrap();
        staged.write_all(b"1 failed").unwrap();
        cache.keep_blob("log", staged).unwrap();
        cache.write_with_body("page", &1, b"1 failed");
        let mut text = String::new();
        open(root.path(), "one").blob("log").unwrap().read_to_string(&mut text).unwrap();
        assert_eq!(text, "1 failed");

        for (path, _) in files_in(root.path()) {
            let mut bytes = fs::read(&path).unwrap();
            if let Some(at) = memchr::memmem::find(&bytes, b"1 failed") {
                bytes[at] = b'0';
                fs::write(path, bytes).unwrap();
            }
        }
        let cache = open(root.path(), "one");
        assert!(cache.blob("log").is_none() && cache.read::<i32>("page").is_none());
    }

    #[cfg(unix)]
    #[test]
    fn a_blob_can_be_read_though_the_cache_was_cleared_while_it_came() {
        let root = tempfile::tempdir().unwrap();
        let cache = open(root.path(), "one");
        let mut staged = cache.stage().unwrap();
        staged.write_all(b"1 failed").unwrap();
        Cache::clear(root.path()).unwrap();
        assert_eq!(io::read_to_string(cache.keep_blob("log", staged).unwrap()).unwrap(), "1 failed");
    }

    #[test]
    fn pruning_takes_the_expired_and_then_the_oldest() {
        let root = tempfile::tempdir().unwrap();
        for (name, days) in [("expired", 15), ("old", 3), ("new", 1)] {
            let file = File::create(root.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 3600)).unwrap();
        }
        prune(root.path(), 1_000);
        assert_eq!(files_in(root.path()).len(), 2);
        prune(root.path(), 150);
        assert_eq!(
            files_in(root.path()).into_iter().map(|(path, _)| path).collect::<Vec<_>>(),
            [root.path().join("new")]
        );
    }
}
