//! Finds the Actions job behind a status. The status's link holds positions, not the ids that the API wants.

use serde::Deserialize;

use super::{Gitea, statuses};
use crate::forge::http::{Body, Counted};
use crate::forge::rest::wire::keyed;
use crate::forge::{Error, Result};
use crate::model::{Check, MOST_CHECKS, Repo, Sha};

/// A run is looked for among this many of the newest.
const MOST_RUNS: usize = 500;

#[derive(Deserialize)]
pub struct Run {
    id: u64,
    html_url: Option<String>,
    pub head_sha: Sha,
}

#[derive(Deserialize)]
pub struct Job {
    pub id: u64,
    html_url: Option<String>,
}

keyed!(Run => id: u64, Job => id: u64);

/// Forgejo sends its jobs as a bare list.
#[derive(Deserialize)]
#[serde(untagged)]
enum Jobs {
    Counted(Counted<Job>),
    Bare(Vec<Job>),
}

impl Body for Jobs {
    type Item = Job;

    fn items_and_total(self) -> (Vec<Job>, Option<usize>) {
        match self {
            Self::Counted(jobs) => jobs.items_and_total(),
            Self::Bare(jobs) => jobs.items_and_total(),
        }
    }
}

/// The part of an address that names a run or job, whatever host or folder the server thinks that it has.
fn position(url: Option<&str>) -> Option<&str> {
    Some(url?.split_once("/actions/runs/")?.1)
}

impl Gitea {
    /// The run that the web site calls `number`, among those that `query` selects.
    pub(super) async fn run(&self, repo: &Repo, number: u64, query: &[(&str, &str)]) -> Result<Run> {
        let pager = self.rest.pager::<Counted<Run>>(repo, "actions/runs", query, MOST_RUNS);
        for page in 1..=MOST_RUNS / self.rest.page_size {
            let runs = pager.page(page).await?.items;
            let is_last = runs.len() < self.rest.page_size;
            match runs.into_iter().find(|run| position(run.html_url.as_deref()) == Some(&number.to_string())) {
                Some(run) => return Ok(run),
                None if is_last => break,
                None => {}
            }
        }
        Err(Error::NotFound)
    }

    pub(super) async fn job(&self, repo: &Repo, check: &Check) -> Result<Job> {
        let (number, commit) = check.run_id().zip(statuses::commit_of(check)).ok_or(Error::NotFound)?;
        let run = match self.run(repo, number, &[("head_sha", commit)]).await {
            // A `pull_request_target` run reports on the pull request's head, and is listed under its base.
            Err(Error::NotFound) => self.run(repo, number, &[]).await?,
            found => found?,
        };
        let jobs = self
            .rest
            .pager::<Jobs>(repo, &format!("actions/runs/{}/jobs", run.id), &[], MOST_CHECKS)
            .all()
            .await?
            .whole()?;
        let wanted = position(check.url.as_ref().map(|url| url.as_str()));
        jobs.into_iter().find(|job| position(job.html_url.as_deref()) == wanted).ok_or(Error::NotFound)
    }
}
