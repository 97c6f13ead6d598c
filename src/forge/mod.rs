//! GitHub and Gitea behind one trait. Nothing outside this module knows which one it is talking to.

mod error;
mod gitea;
mod github;
mod host;
mod http;
mod rest;

use std::fs::File;
use std::sync::Arc;

use async_trait::async_trait;

pub use self::error::{Error, Result};
pub use self::host::{Host, HostError, Hosts};
pub use self::http::{Quota, Usage};
use crate::model::{
    Allowance, Annotation, Check, Comment, Issue, Link, Listing, Locator, OpenPull, Partial, Repo, Sha, Target, Text,
};
use crate::store::{Cache, REPO_CONFIG};
use crate::triage::Rerun;

/// What a forge can do with the credentials at hand.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub allowance: Allowance,
    /// Why jobs cannot be re-run, if they cannot.
    pub no_rerun: Option<&'static str>,
    /// What a token would add, when there is none.
    pub advice: Option<&'static str>,
}

/// Receives a listing that is still incomplete, each time that more of it has arrived.
pub type Preview<'a> = Option<&'a (dyn Fn(Listing) + Send + Sync)>;

#[async_trait]
pub trait Forge: Send + Sync {
    fn abilities(&self) -> Abilities;

    fn usage(&self) -> Usage;

    /// `None` when the checked-out branch has no pull request.
    async fn locate(&self, repo: &Repo, locator: &Locator) -> Result<Option<Target>>;

    async fn open_pulls(&self, repo: &Repo) -> Result<Vec<OpenPull>>;

    async fn listing(&self, target: &Target, preview: Preview<'_>) -> Result<Listing>;

    /// The pull request's head at this moment.
    async fn head(&self, repo: &Repo, number: u64) -> Result<Sha>;

    /// One answer for each of `checks`, in order.
    async fn runner_labels(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Text]>>>;

    /// One answer for each of `checks`, in order.
    async fn annotations(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Annotation]>>>;

    /// Replaces the contents of `file` with a job's log. [`Error::NotFound`] when the job has none.
    async fn download_log(&self, repo: &Repo, check: &Check, file: &File) -> Result<()>;

    /// Conversation comments, reviews and inline comments, oldest first.
    async fn comments(&self, repo: &Repo, number: u64) -> Result<Partial<Comment>>;

    async fn changed_files(&self, repo: &Repo, number: u64) -> Result<Arc<[Text]>>;

    async fn issue(&self, repo: &Repo, number: u64) -> Result<Option<Arc<Issue>>>;

    /// Open issues that hold `phrase`, which is free of search syntax.
    async fn search_issues(&self, repo: &Repo, phrase: &str) -> Result<Vec<Arc<Issue>>>;

    async fn labelled_issues(&self, repo: &Repo, label: &str) -> Result<Vec<Arc<Issue>>>;

    async fn merge_base(&self, listing: &Listing) -> Result<Sha>;

    /// `commit` and its nearest ancestors, newest first.
    async fn history(&self, repo: &Repo, commit: &Sha) -> Result<Vec<Sha>>;

    /// The jobs that ran on `commit` for `branch` itself, not for a pull request.
    async fn branch_checks(&self, repo: &Repo, branch: &str, commit: &Sha) -> Result<Vec<Check>>;

    /// The path, from the root, of every file below `folder`.
    async fn tree(&self, repo: &Repo, branch: &str, folder: &str) -> Result<Vec<String>>;

    async fn file(&self, repo: &Repo, branch: &str, path: &str) -> Result<Option<String>>;

    /// The conversation comments that the token's owner wrote.
    async fn own_comments(&self, repo: &Repo, number: u64) -> Result<Vec<Comment>>;

    /// Adds a comment, or rewrites the one with the id `replacing`. Sent once, whatever happens.
    async fn write_comment(&self, repo: &Repo, number: u64, replacing: Option<u64>, body: &str)
    -> Result<Option<Link>>;

    async fn rerun(&self, repo: &Repo, rerun: &Rerun) -> Result<()>;
}

/// Must be called inside a tokio runtime.
pub fn connect(host: Host, cache: Arc<Cache>) -> Result<Arc<dyn Forge>> {
    let kind = host.kind;
    let site = host.site.clone();
    let client = http::Client::new(host, cache)?;
    Ok(match kind {
        host::Kind::GitHub => Arc::new(github::GitHub::new(client, site)),
        host::Kind::Gitea => Arc::new(gitea::Gitea::new(client, site)),
    })
}
