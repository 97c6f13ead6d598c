//! Gets a job's log onto disk, once, and scans it there.

use std::fs::File;
use std::io::Seek;

use super::{Workspace, demo};
use crate::forge::{Error, Result};
use crate::model::{Check, LogReport, Repo};
use crate::scan;
use crate::session::workspace::Connection;

impl Workspace {
    /// The log, opened at its start: from the cache, else from the forge.
    pub async fn log_file(&self, repo: &Repo, check: &Check) -> Result<File> {
        if matches!(self.connection(), Connection::Demo) {
            return Ok(demo::log_file(&check.id).ok_or(Error::NotFound)??);
        }
        let key = format!("log {} {}", repo.to_string().to_lowercase(), check.id);
        // The viewer and the scanner may want one log at the same moment.
        let _turn = self.turn_for(&key).await;
        let (cache, wanted) = (self.cache().clone(), key.clone());
        if let Some(file) = off_thread(move || Ok(cache.blob(&wanted))).await? {
            return Ok(file);
        }
        let forge = self.forge().ok_or_else(|| Error::Other("it is not in the cache".into()))?;
        let staged = self.cache().stage()?;
        forge.download_log(repo, check, staged.as_file()).await?;
        if check.state.is_awaited() {
            let mut file = staged.into_file();
            file.rewind()?;
            return Ok(file);
        }
        // Every job that ran prints something, so this is a fault of the storage, which must not be kept.
        if staged.as_file().metadata()?.len() == 0 {
            return Err(Error::Other("the server sent an empty one".into()));
        }
        let cache = self.cache().clone();
        off_thread(move || cache.keep_blob(&key, staged)).await
    }

    pub(super) async fn scan_log(&self, repo: &Repo, check: &Check) -> Result<LogReport> {
        let (file, patterns) = (self.log_file(repo, check).await?, self.config().patterns.clone());
        off_thread(move || scan::scan(file, &patterns)).await
    }
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> std::io::Result<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)??)
}
