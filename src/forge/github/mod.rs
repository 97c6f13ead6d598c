//! github.com and GitHub Enterprise.

mod assemble;
mod current;
mod details;
mod discussion;
mod graphql;
mod listing;
mod locate;
mod overview;
mod preview;
mod surroundings;
mod wire;

use std::fs::File;
use std::sync::Arc;

use async_trait::async_trait;
use http::Method;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::error::optional;
use super::http::Client;
use super::rest::wire::{Commit, Tree, User, line};
use super::rest::{Rest, comments_by};
use super::{Abilities, Error, Forge, Preview, Result, Usage};
use crate::model::{
    Allowance, Annotation, Check, Comment, Issue, Link, Listing, Locator, OpenPull, Partial, Repo, Sha, Target, Text,
};
use crate::triage::{Rerun, RerunScope};

/// Without a token there are 60 requests an hour, and logs are closed.
const ANONYMOUS: Allowance = Allowance {
    logs: 0,
    annotations: 8,
    runner_labels: 3,
    issues: 8,
    searches: 0,
    shortage: Some("that needs a token (set GH_TOKEN, or log in with gh)"),
};

/// GitHub tells its refusals to re-run apart only by their wording.
const RERUN_REFUSALS: [(&str, &str); 5] = [
    ("already running", "the run is still going; try again once it ends"),
    ("current attempt", "it has been re-run since; refresh and try again"),
    ("over a month ago", "the run is over 30 days old; push again to start a new one"),
    ("not accessible", MAY_NOT_RERUN),
    ("admin rights", MAY_NOT_RERUN),
];
const MAY_NOT_RERUN: &str = "the token may not re-run jobs; it needs write access to Actions";

pub struct GitHub {
    rest: Rest,
}

impl GitHub {
    pub fn new(client: Client, site: Url) -> Self {
        Self { rest: Rest { client, site, page_size: 100 } }
    }

    /// The token of an Actions job is no user's, and only GraphQL gives its name.
    async fn viewer(&self) -> Result<Text> {
        #[derive(Deserialize)]
        struct Data {
            viewer: User,
        }
        match self.rest.viewer().await {
            Err(error @ Error::Forbidden(_)) => {
                let data = self.graphql::<Data>("query Viewer { viewer { login } }", json!({})).await;
                let name = data.ok().and_then(|data| line(&data.viewer.login)).ok_or(error)?;
                Ok(format!("{}[bot]", name.trim_end_matches("[bot]")).into())
            }
            other => other,
        }
    }
}

#[async_trait]
impl Forge for GitHub {
    fn abilities(&self) -> Abilities {
        if self.rest.client.has_token() {
            return Abilities { allowance: Allowance::FULL, no_rerun: None, advice: None };
        }
        Abilities {
            allowance: ANONYMOUS,
            no_rerun: Some("re-running jobs needs a token; set GH_TOKEN, or run `gh auth login`"),
            advice: Some(
                "No token: one would add logs, issue search and 5,000 requests an hour (set GH_TOKEN, or run `gh auth login`)",
            ),
        }
    }

    fn usage(&self) -> Usage {
        self.rest.client.usage()
    }

    async fn locate(&self, repo: &Repo, locator: &Locator) -> Result<Option<Target>> {
        self.find(repo, locator).await
    }

    async fn open_pulls(&self, repo: &Repo) -> Result<Vec<OpenPull>> {
        self.fetch_open_pulls(repo).await
    }

    async fn listing(&self, target: &Target, preview: Preview<'_>) -> Result<Listing> {
        self.fetch_listing(target, preview).await
    }

    async fn head(&self, repo: &Repo, number: u64) -> Result<Sha> {
        Ok(self.rest.pull(repo, number).await?.head.sha)
    }

    async fn runner_labels(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Text]>>> {
        self.fetch_runner_labels(repo, checks).await
    }

    async fn annotations(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Annotation]>>> {
        self.fetch_annotations(repo, checks).await
    }

    async fn download_log(&self, repo: &Repo, check: &Check, file: &File) -> Result<()> {
        if !self.rest.client.has_token() {
            return Err(self.rest.client.needs_token());
        }
        let job = check.job_id().ok_or(Error::NotFound)?;
        self.rest.client.download(&self.rest.url(repo, &format!("actions/jobs/{job}/logs"), &[]), file).await
    }

    async fn comments(&self, repo: &Repo, number: u64) -> Result<Partial<Comment>> {
        self.fetch_comments(repo, number).await
    }

    async fn changed_files(&self, repo: &Repo, number: u64) -> Result<Arc<[Text]>> {
        self.rest.changed_files(repo, number).await
    }

    async fn issue(&self, repo: &Repo, number: u64) -> Result<Option<Arc<Issue>>> {
        self.rest.issue(repo, number).await
    }

    async fn search_issues(&self, repo: &Repo, phrase: &str) -> Result<Vec<Arc<Issue>>> {
        self.search(repo, phrase).await
    }

    async fn labelled_issues(&self, repo: &Repo, label: &str) -> Result<Vec<Arc<Issue>>> {
        self.rest.open_issues(repo, &[("labels", label)]).await
    }

    async fn merge_base(&self, listing: &Listing) -> Result<Sha> {
        #[derive(Deserialize)]
        struct Comparison {
            merge_base_commit: Commit,
        }
        // Once the pull request is merged the branch contains it, but the commit that it last saw does not.
        let base =
            listing.pull.as_ref().and_then(|pull| pull.base.as_ref()).map_or(listing.base_branch.as_str(), Sha::as_str);
        // Only the first page carries the diff.
        let (path, query) = (format!("compare/{base}...{}", listing.commit), [("per_page", "1"), ("page", "2")]);
        Ok(self.rest.get::<Comparison>(listing.repo(), &path, &query).await?.merge_base_commit.sha)
    }

    async fn history(&self, repo: &Repo, commit: &Sha) -> Result<Vec<Sha>> {
        self.rest.history(repo, commit.as_str(), &[("per_page", "20")]).await
    }

    async fn branch_checks(&self, repo: &Repo, branch: &str, commit: &Sha) -> Result<Vec<Check>> {
        self.fetch_branch_checks(repo, branch, commit).await
    }

    async fn tree(&self, repo: &Repo, branch: &str, folder: &str) -> Result<Vec<String>> {
        let path = format!("git/trees/{branch}:{folder}");
        match optional(self.rest.get::<Tree>(repo, path.trim_end_matches(':'), &[("recursive", "1")]).await)? {
            Some(tree) if tree.truncated => Err(Error::other("the repository's tree is too large to list")),
            tree => Ok(tree.map(|tree| tree.files(folder)).unwrap_or_default()),
        }
    }

    async fn file(&self, repo: &Repo, branch: &str, path: &str) -> Result<Option<String>> {
        optional(self.rest.client.get_file(&self.rest.url(repo, &format!("contents/{path}"), &[("ref", branch)])).await)
    }

    async fn own_comments(&self, repo: &Repo, number: u64) -> Result<Vec<Comment>> {
        comments_by(self.viewer(), self.rest.comment_list(repo, &format!("issues/{number}/comments"))).await
    }

    async fn write_comment(
        &self,
        repo: &Repo,
        number: u64,
        replacing: Option<u64>,
        body: &str,
    ) -> Result<Option<Link>> {
        self.rest.write_comment(repo, number, replacing, body).await
    }

    async fn rerun(&self, repo: &Repo, rerun: &Rerun) -> Result<()> {
        let path = match rerun.scope {
            RerunScope::Job(job) => format!("actions/jobs/{job}/rerun"),
            RerunScope::RedJobs => format!("actions/runs/{}/rerun-failed-jobs", rerun.run),
            RerunScope::WholeRun => format!("actions/runs/{}/rerun", rerun.run),
        };
        match self.rest.client.write(Method::POST, &self.rest.url(repo, &path, &[]), &json!({})).await {
            Err(Error::Forbidden(message)) => {
                let plain = RERUN_REFUSALS.iter().find(|(wording, _)| message.contains(wording));
                Err(plain.map_or(Error::Forbidden(message), |(_, plain)| Error::other(*plain)))
            }
            // The run was listed a moment ago, so this is how a lack of access is put.
            Err(Error::NotFound) => Err(Error::other(MAY_NOT_RERUN)),
            other => other.map(drop),
        }
    }
}
