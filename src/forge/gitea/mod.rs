//! Gitea and Forgejo, where every check is a commit status.

mod actions;
mod statuses;

use std::fs::File;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::{join_all, join3};
use itertools::Itertools;
use serde::Deserialize;
use url::Url;

use self::statuses::{Combined, Status};
use super::error::optional;
use super::http::{Client, Pages};
use super::rest::{Rest, comments_by, merge_comments, rows, wire};
use super::{Abilities, Error, Forge, Preview, REPO_CONFIG, Result, Usage};
use crate::model::{
    Allowance, Annotation, BranchHead, Check, Comment, Issue, Link, Listing, Locator, MOST_CHECKS, OpenPull, Partial,
    Repo, Sha, Target, Text,
};
use crate::triage::Rerun;

const NO_RERUN: &str = "this server has no API for re-running jobs; use the job's page";

/// Each row of the picker costs a request for its state.
const PULLS_WITH_STATE: usize = 20;
const MOST_OPEN_PULLS: usize = 500;
const MOST_TREE_PAGES: usize = 50;

/// Without these, listing commits also diffs them.
const BARE_COMMITS: [(&str, &str); 3] = [("stat", "false"), ("files", "false"), ("verification", "false")];

pub struct Gitea {
    rest: Rest,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(default)]
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
}

impl Gitea {
    pub fn new(client: Client, site: Url) -> Self {
        Self { rest: Rest { client, site, page_size: 50 } }
    }

    async fn statuses(&self, repo: &Repo, commit: &Sha) -> Result<Pages<Status>> {
        self.rest.pager::<Combined>(repo, &format!("commits/{commit}/status"), &[], MOST_CHECKS).all().await
    }

    async fn required(&self, repo: &Repo, branch: &str) -> Result<Vec<String>> {
        let branch = optional(self.rest.get::<Branch>(repo, &format!("branches/{branch}"), &[]).await)?;
        Ok(branch
            .filter(|branch| branch.enable_status_check)
            .and_then(|branch| branch.status_check_contexts)
            .unwrap_or_default())
    }

    async fn pull_from(&self, repo: &Repo, heads: &[BranchHead]) -> Result<Option<Target>> {
        let pulls =
            self.rest.pager::<Vec<wire::Pull>>(repo, "pulls", &[("state", "open")], MOST_OPEN_PULLS).all().await;
        let is_from = |pull: &wire::Pull, head: &BranchHead| {
            let owner = pull.head.repo.as_ref().map(|fork| fork.full_name.owner());
            pull.head.branch == *head.name
                && head.owner.as_deref().zip(owner).is_none_or(|(wanted, owner)| wanted.eq_ignore_ascii_case(owner))
        };
        let pulls = pulls.map_err(self.rest.no_such(format!("repository {repo}")))?.items;
        let pull = pulls.iter().find(|pull| heads.iter().any(|head| is_from(pull, head)));
        Ok(pull.map(|pull| Target::pull(repo.clone(), pull.number)))
    }

    /// These lists come whole, whatever page is asked for.
    async fn unpaged_comments(&self, repo: &Repo, path: String) -> Result<Pages<wire::Comment>> {
        self.rest.get::<Vec<wire::Comment>>(repo, &path, &[]).await.map(Pages::from)
    }

    async fn raw_file(&self, repo: &Repo, path: &str, query: &[(&str, &str)]) -> Result<Option<String>> {
        optional(self.rest.client.get_file(&self.rest.url(repo, &format!("raw/{path}"), query)).await)
    }
}

#[async_trait]
impl Forge for Gitea {
    fn abilities(&self) -> Abilities {
        let advice = "No token: one would add private repositories, logs and posting (set GITEA_HOST and GITEA_TOKEN)";
        Abilities {
            allowance: Allowance::FULL,
            no_rerun: Some(NO_RERUN),
            advice: (!self.rest.client.has_token()).then_some(advice),
        }
    }

    fn usage(&self) -> Usage {
        // There is no rate limit to be charged against.
        Usage::default()
    }

    async fn locate(&self, repo: &Repo, locator: &Locator) -> Result<Option<Target>> {
        let reference = |name: &str| Some(Target::reference(repo.clone(), name.into()));
        match locator {
            Locator::Pull(_) | Locator::Ref(_) => Ok(locator.as_target(repo)),
            Locator::Branch(head) => {
                Ok(self.pull_from(repo, std::slice::from_ref(head)).await?.or_else(|| reference(&head.name)))
            }
            Locator::Checkout(heads) => self.pull_from(repo, heads).await,
            Locator::Run { id, .. } | Locator::CheckRun(id) => {
                let commit =
                    self.run(repo, *id, &[]).await.map_err(self.rest.no_such(format!("run {id} in {repo}")))?.head_sha;
                let pull = self.rest.recent_pulls(repo, &[]).await?.into_iter().find(|pull| pull.head.sha == commit);
                Ok(pull.map(|pull| Target::pull(repo.clone(), pull.number)).or_else(|| reference(commit.as_str())))
            }
        }
    }

    async fn open_pulls(&self, repo: &Repo) -> Result<Vec<OpenPull>> {
        let (viewer, pulls) =
            tokio::join!(self.rest.viewer(), self.rest.recent_pulls(repo, &[("sort", "recentupdate")]));
        let pulls = pulls?;
        let statuses =
            join_all(pulls.iter().take(PULLS_WITH_STATE).map(|pull| self.statuses(repo, &pull.head.sha)).collect_vec())
                .await;
        let mut rows = pulls.iter().map(|pull| pull.to_row(viewer.as_ref().ok())).collect_vec();
        for ((row, pull), statuses) in rows.iter_mut().zip(&pulls).zip(statuses) {
            let checks = statuses
                .and_then(Pages::whole)
                .map(|statuses| statuses::to_rows(&pull.head.sha, &statuses, &[], &self.rest.site));
            row.state = checks
                .iter()
                .flatten()
                .map(|check| check.state)
                .filter(|state| *state != crate::model::State::Skipped)
                .min();
        }
        Ok(rows)
    }

    async fn listing(&self, target: &Target, _: Preview<'_>) -> Result<Listing> {
        let head = self.rest.head(target, &[&BARE_COMMITS[..], &[("limit", "1")]].concat()).await?;
        let repo = &head.target.repo;
        let required =
            async { if head.pull.is_some() { self.required(repo, &head.base_branch).await } else { Ok(Vec::new()) } };
        let (statuses, required, config) =
            join3(self.statuses(repo, &head.commit), required, self.raw_file(repo, REPO_CONFIG, &[])).await;
        let statuses = statuses?;
        let gaps = [("statuses", statuses.shortfall), ("required checks", required.clone().err())];
        let mut listing = Listing {
            pushed: statuses.items.iter().filter_map(|status| status.created_at).min(),
            checks: statuses::to_rows(&head.commit, &statuses.items, &required.unwrap_or_default(), &self.rest.site),
            gaps: gaps
                .into_iter()
                .filter_map(|(what, error)| Some(format!("Not all {what} were read: {}", error?).into()))
                .collect(),
            problems: config
                .as_ref()
                .err()
                .into_iter()
                .map(|error| format!("{REPO_CONFIG} was not read: {error}").into())
                .collect(),
            config: config.ok().flatten(),
            ..head.listing(&self.rest.site)
        };
        rows::sort(&mut listing);
        Ok(listing)
    }

    async fn head(&self, repo: &Repo, number: u64) -> Result<Sha> {
        Ok(self.rest.pull(repo, number).await?.head.sha)
    }

    /// A status names no runner, and finding each one's job would cost two requests.
    async fn runner_labels(&self, _: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Text]>>> {
        vec![Ok(Arc::default()); checks.len()]
    }

    /// A status has none: its description is all that it says.
    async fn annotations(&self, _: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Annotation]>>> {
        vec![Ok(Arc::default()); checks.len()]
    }

    async fn download_log(&self, repo: &Repo, check: &Check, file: &File) -> Result<()> {
        let job = self.job(repo, check).await?;
        self.rest.client.download(&self.rest.url(repo, &format!("actions/jobs/{}/logs", job.id), &[]), file).await
    }

    async fn comments(&self, repo: &Repo, number: u64) -> Result<Partial<Comment>> {
        let unpaged = |path| self.unpaged_comments(repo, path);
        let reviews_path = format!("pulls/{number}/reviews");
        let (conversation, reviews) =
            tokio::join!(unpaged(format!("issues/{number}/comments")), self.rest.comment_list(repo, &reviews_path));
        let with_comments = reviews
            .iter()
            .flat_map(|reviews| &reviews.items)
            .filter(|review| !review.is_draft() && review.comments_count > Some(0));
        let inline = join_all(
            with_comments.map(|review| unpaged(format!("{reviews_path}/{}/comments", review.id))).collect_vec(),
        )
        .await;
        let lists = [("comments", conversation), ("reviews", reviews)]
            .into_iter()
            .chain(inline.into_iter().map(|list| ("inline comments", list)));
        let Partial { items, gaps } = merge_comments(lists.collect())?;
        Ok(Partial { items: items.iter().map(wire::Comment::to_model).collect(), gaps })
    }

    async fn changed_files(&self, repo: &Repo, number: u64) -> Result<Arc<[Text]>> {
        self.rest.changed_files(repo, number).await
    }

    async fn issue(&self, repo: &Repo, number: u64) -> Result<Option<Arc<Issue>>> {
        self.rest.issue(repo, number).await
    }

    async fn search_issues(&self, repo: &Repo, phrase: &str) -> Result<Vec<Arc<Issue>>> {
        self.rest.open_issues(repo, &[("type", "issues"), ("q", phrase)]).await
    }

    async fn labelled_issues(&self, repo: &Repo, label: &str) -> Result<Vec<Arc<Issue>>> {
        #[derive(Deserialize)]
        struct Newest {
            labels: Option<Vec<serde_json::Value>>,
        }
        // The filter ignores a label that does not exist, and then lists every issue.
        let newest = optional(
            self.rest.get::<Vec<Newest>>(repo, "issues", &[("state", "open"), ("labels", label), ("limit", "1")]).await,
        )?;
        let labels = newest.into_iter().flatten().flat_map(|issue| issue.labels.unwrap_or_default()).collect_vec();
        if !labels.iter().any(|found| found["name"] == label) {
            return Ok(Vec::new());
        }
        self.rest.open_issues(repo, &[("type", "issues"), ("labels", label)]).await
    }

    async fn merge_base(&self, listing: &Listing) -> Result<Sha> {
        // Only a pull request has one. The commit itself stands for "nothing to compare with".
        let Some(pull) = &listing.pull else { return Ok(listing.commit.clone()) };
        let merge_base = self.rest.pull(listing.repo(), pull.number).await?.merge_base;
        merge_base.and_then(|commit| commit.parse().ok()).ok_or_else(|| Error::other("the server gave no merge base"))
    }

    async fn history(&self, repo: &Repo, commit: &Sha) -> Result<Vec<Sha>> {
        self.rest.history(repo, commit.as_str(), &[&BARE_COMMITS[..], &[("limit", "20")]].concat()).await
    }

    async fn branch_checks(&self, repo: &Repo, _: &str, commit: &Sha) -> Result<Vec<Check>> {
        let checks = statuses::to_rows(commit, &self.statuses(repo, commit).await?.whole()?, &[], &self.rest.site);
        Ok(checks
            .into_iter()
            .filter(|check| check.run.as_ref().is_some_and(|run| rows::tests_its_own_commit(&run.event)))
            .collect())
    }

    async fn tree(&self, repo: &Repo, branch: &str, folder: &str) -> Result<Vec<String>> {
        let tip = self
            .rest
            .history(repo, branch, &[&BARE_COMMITS[..], &[("limit", "1")]].concat())
            .await?
            .pop()
            .ok_or(Error::NotFound)?;
        let mut files = Vec::new();
        for page in 1..=MOST_TREE_PAGES {
            let tree: wire::Tree = self
                .rest
                .get(repo, &format!("git/trees/{tip}"), &[("recursive", "true"), ("page", &page.to_string())])
                .await?;
            let is_last = !tree.truncated || tree.tree.as_ref().is_none_or(Vec::is_empty);
            files.extend(
                tree.files("").into_iter().filter(|path| folder.is_empty() || path.starts_with(&format!("{folder}/"))),
            );
            if is_last {
                return Ok(files);
            }
        }
        Err(Error::other("the repository's tree is too large to list"))
    }

    async fn file(&self, repo: &Repo, branch: &str, path: &str) -> Result<Option<String>> {
        self.raw_file(repo, path, &[("ref", branch)]).await
    }

    async fn own_comments(&self, repo: &Repo, number: u64) -> Result<Vec<Comment>> {
        comments_by(self.rest.viewer(), self.unpaged_comments(repo, format!("issues/{number}/comments"))).await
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

    async fn rerun(&self, _: &Repo, _: &Rerun) -> Result<()> {
        Err(Error::other(NO_RERUN))
    }
}
