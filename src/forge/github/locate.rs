//! Finds the pull request behind a branch, a run or a check run, and lists the open ones.

use futures_util::future::try_join_all;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::graphql::Nodes;
use super::wire::Progress;
use crate::forge::Result;
use crate::forge::error::optional;
use crate::forge::rest::rows::status_state;
use crate::forge::rest::wire::{Pull, Repository, User, login};
use crate::model::{BranchHead, Locator, OpenPull, Repo, Sha, State, Subject, Target};

const OPEN_PULLS: &str = "query OpenPulls($owner: String!, $name: String!, $requested: String!) {
  requested: search(type: ISSUE, query: $requested, first: 30) { nodes { ...Row } }
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 50, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { ...Row } }
  }
}
fragment Row on PullRequest {
  number title author { login }
  statusCheckRollup { state }
  commits(last: 1) { nodes { commit { checkSuites(last: 20) { nodes { status conclusion } } } } }
}";

#[derive(Deserialize)]
struct OpenPulls {
    requested: Nodes<Row>,
    repository: PullRequests,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequests {
    pull_requests: Nodes<Row>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    number: u64,
    title: String,
    author: Option<User>,
    status_check_rollup: Option<Rollup>,
    commits: Option<Nodes<Head>>,
}

#[derive(Deserialize)]
struct Head {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    check_suites: Option<Nodes<Progress>>,
}

impl Row {
    /// The roll-up leaves out a run that has no jobs, because it broke or awaits approval.
    fn state(&self) -> Option<State> {
        let heads = self.commits.iter().flat_map(|commits| &commits.nodes);
        let suites = heads.flat_map(|head| &head.commit.check_suites).flat_map(|suites| &suites.nodes);
        let stuck = suites.map(Progress::state).filter(|state| matches!(state, State::Failed | State::Blocked));
        stuck.chain(self.status_check_rollup.iter().map(|rollup| status_state(&rollup.state, ""))).min()
    }
}

#[derive(Deserialize)]
struct Rollup {
    state: String,
}

/// A workflow run or a check run: something that ran on a commit.
#[derive(Deserialize)]
struct Execution {
    head_sha: Sha,
    event: Option<String>,
    head_branch: Option<String>,
    head_repository: Option<Repository>,
}

impl GitHub {
    pub(super) async fn find(&self, repo: &Repo, locator: &Locator) -> Result<Option<Target>> {
        let target = match locator {
            Locator::Pull(_) | Locator::Ref(_) => return Ok(locator.as_target(repo)),
            Locator::Branch(head) => self.of_branch(repo, head).await?,
            Locator::Checkout(heads) => return self.of_checkout(repo, heads).await,
            Locator::Run { id, .. } => {
                self.of_execution(repo, &format!("actions/runs/{id}"), format!("run {id} in {repo}")).await?
            }
            Locator::CheckRun(id) => {
                self.of_execution(repo, &format!("check-runs/{id}"), format!("check {id} in {repo}")).await?
            }
        };
        Ok(Some(target))
    }

    /// The open pull request from any of `heads`, else the newest closed one.
    async fn pull_from(&self, repo: &Repo, heads: &[BranchHead]) -> Result<Option<Pull>> {
        let from = |head: &BranchHead| {
            let label = format!("{}:{}", head.owner.as_deref().unwrap_or(repo.owner()), head.name);
            async move { self.rest.get::<Vec<Pull>>(repo, "pulls", &[("head", &label), ("state", "all")]).await }
        };
        let pulls = try_join_all(heads.iter().map(from).collect_vec())
            .await
            .map_err(self.rest.no_such(format!("repository {repo}")))?;
        // Someone's old pull request from the default branch is not what being on that branch means.
        let is_from_default = |pull: &Pull| {
            pull.base.repo.as_ref().is_some_and(|base| base.default_branch.as_ref() == Some(&pull.head.branch))
        };
        let is_asked_for = |pull: &Pull| heads.iter().any(|head| *head.name == pull.head.branch);
        let candidates =
            pulls.into_iter().flatten().filter(|pull| is_asked_for(pull) && (pull.is_open() || !is_from_default(pull)));
        Ok(candidates.max_by_key(|pull| (pull.is_open(), pull.number)))
    }

    async fn of_branch(&self, repo: &Repo, head: &BranchHead) -> Result<Target> {
        let mut pull = self.pull_from(repo, std::slice::from_ref(head)).await?;
        // A name alone may be a fork's branch, unless the repository has such a branch itself.
        if pull.is_none()
            && head.owner.is_none()
            && optional(self.rest.get::<serde::de::IgnoredAny>(repo, &format!("branches/{}", head.name), &[]).await)?
                .is_none()
        {
            pull = self
                .recent_pulls(repo)
                .await?
                .into_iter()
                .filter(|pull| pull.head.branch == *head.name)
                .exactly_one()
                .ok();
        }
        Ok(pull.map_or_else(
            || Target::reference(repo.clone(), head.name.clone()),
            |pull| Target::pull(repo.clone(), pull.number),
        ))
    }

    async fn of_checkout(&self, repo: &Repo, heads: &[BranchHead]) -> Result<Option<Target>> {
        if let Some(pull) = self.pull_from(repo, heads).await? {
            return Ok(Some(Target::pull(repo.clone(), pull.number)));
        }
        // In a clone of a fork with no upstream remote, the pull request is in the parent.
        let Some(parent) = self.rest.repository(repo).await?.parent else { return Ok(None) };
        Ok(self.pull_from(&parent.full_name, heads).await?.map(|pull| Target::pull(parent.full_name, pull.number)))
    }

    async fn of_execution(&self, repo: &Repo, path: &str, what: String) -> Result<Target> {
        let ran: Execution = self.rest.get(repo, path, &[]).await.map_err(self.rest.no_such(what))?;
        let is_for_pull = ran.event.as_deref().is_some_and(|event| event.starts_with("pull_request"));
        let holding: Vec<Pull> = self.rest.get(repo, &format!("commits/{}/pulls", ran.head_sha), &[]).await?;
        let is_here = |pull: &Pull| pull.base.repo.as_ref().is_none_or(|base| base.full_name == *repo);
        let is_its_branch = |pull: &Pull| {
            ran.head_branch.as_ref().is_none_or(|branch| *branch == pull.head.branch) || pull.head.sha == ran.head_sha
        };
        let mut pull =
            holding.into_iter().filter(|pull| is_here(pull) && is_its_branch(pull)).max_by_key(Pull::is_open);
        // GitHub does not tie a fork's commit to its pull request, nor one that a force-push left behind.
        if let (None, true, Some(branch), Some(fork)) = (&pull, is_for_pull, &ran.head_branch, &ran.head_repository) {
            pull = self
                .pull_from(
                    repo,
                    &[BranchHead { owner: Some(fork.full_name.owner().into()), name: branch.as_str().into() }],
                )
                .await?;
        }
        let subject = match pull {
            Some(pull) => {
                Subject::Pull { number: pull.number, at: Some(ran.head_sha).filter(|commit| *commit != pull.head.sha) }
            }
            None => Subject::Ref(ran.head_sha.as_str().into()),
        };
        Ok(Target { repo: repo.clone(), subject })
    }

    async fn recent_pulls(&self, repo: &Repo) -> Result<Vec<Pull>> {
        self.rest.recent_pulls(repo, &[("sort", "updated"), ("direction", "desc")]).await
    }

    pub(super) async fn fetch_open_pulls(&self, repo: &Repo) -> Result<Vec<OpenPull>> {
        let requested = format!("repo:{repo} is:pr is:open review-requested:@me");
        let variables = json!({ "owner": repo.owner(), "name": repo.name(), "requested": requested });
        let Ok(found) = self.graphql::<OpenPulls>(OPEN_PULLS, variables).await else {
            let (viewer, pulls) = tokio::join!(self.rest.viewer(), self.recent_pulls(repo));
            return Ok(pulls?.iter().map(|pull| pull.to_row(viewer.as_ref().ok())).collect());
        };
        let rows = [(found.requested, true), (found.repository.pull_requests, false)].into_iter().flat_map(
            |(rows, awaits_review)| {
                rows.nodes.into_iter().map(move |row| OpenPull {
                    state: row.state(),
                    number: row.number,
                    title: row.title.into(),
                    author: login(&row.author),

                    awaits_review,
                })
            },
        );
        Ok(rows.unique_by(|row| row.number).collect())
    }
}
