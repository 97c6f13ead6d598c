//! Everything about a pull request's head but its check runs, in one GraphQL query.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::graphql::{Connection, Nodes};
use super::surroundings::Surroundings;
use super::wire::{Progress, Requirement, Rule, Status, WorkflowRun};
use crate::forge::rest::Head;
use crate::forge::rest::wire::{User, link, login};
use crate::forge::{Error, REPO_CONFIG, Result};
use crate::model::{Pull, Repo, Sha, Target, Text};

pub struct Overview {
    pub head: Head,
    pub surroundings: Surroundings,
    pub check_runs: usize,
    /// GraphQL shows only the branch protection that binds the viewer, which for an admin may be none.
    pub may_lack_protection: bool,
}

#[derive(Deserialize)]
struct Data {
    repository: Repository,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    name_with_owner: Repo,
    viewer_permission: Option<String>,
    config: Option<Blob>,
    pull_request: PullRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Blob {
    text: Option<String>,
    is_truncated: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    title: String,
    body: Text,
    url: Option<String>,
    created_at: Option<Timestamp>,
    base_ref_name: String,
    base_ref_oid: Option<Sha>,
    head_ref_oid: Sha,
    author: Option<User>,
    base_ref: Option<BaseRef>,
    potential_merge_commit: Option<Commit>,
    commits: Nodes<PullCommit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BaseRef {
    ref_update_rule: Option<Protection>,
    rules: Option<Connection<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Protection {
    required_status_check_contexts: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct PullCommit {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    oid: Sha,
    status: Option<Contexts>,
    check_suites: Option<Connection<Suite>>,
}

#[derive(Deserialize)]
struct Contexts {
    contexts: Vec<Status>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    database_id: u64,
    #[serde(flatten)]
    progress: Progress,
    created_at: Option<Timestamp>,
    check_runs: Connection<()>,
    workflow_run: Option<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    database_id: u64,
    run_number: u64,
    run_attempt: u32,
    event: Option<String>,
    url: Option<String>,
    workflow: Workflow,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Workflow {
    database_id: Option<u64>,
    name: Option<String>,
}

impl GitHub {
    /// `None` where one query cannot give the whole answer. REST then does, and has the last word on any error.
    pub(super) async fn overview(&self, repo: &Repo, number: u64) -> Result<Option<Overview>> {
        let variables = json!({ "owner": repo.owner(), "name": repo.name(), "number": number, "config": format!("HEAD:{REPO_CONFIG}") });
        // Sent once: a query that timed out takes ten seconds and costs penalty points, and REST is the better retry.
        match self.graphql_once::<Data>(include_str!("overview.graphql"), &variables).await {
            Ok(data) => Ok(data.repository.into_overview(number)),
            Err(error @ Error::BadToken { .. }) => Err(error),
            Err(_) => Ok(None),
        }
    }
}

impl Repository {
    fn into_overview(self, number: u64) -> Option<Overview> {
        let pull = self.pull_request;
        // The last commit listed is not the head once there are more than 250, or their dates are out of order.
        let commit = pull
            .commits
            .nodes
            .into_iter()
            .next()
            .map(|node| node.commit)
            .filter(|commit| commit.oid == pull.head_ref_oid)?;
        let suites = commit.check_suites?.whole()?;
        if self.config.as_ref().is_some_and(|blob| blob.is_truncated == Some(true)) {
            return None;
        }
        let (protection, rules) = pull.base_ref.map_or((None, None), |base| (base.ref_update_rule, base.rules));
        let protected = protection.and_then(|rule| rule.required_status_check_contexts).unwrap_or_default();
        let ruled = rules.map_or(Some(Vec::new()), Connection::whole)?.into_iter().flat_map(Rule::requirements);
        let statuses = [pull.potential_merge_commit.and_then(|merge| merge.status), commit.status];
        Some(Overview {
            may_lack_protection: !matches!(self.viewer_permission.as_deref(), Some("READ" | "TRIAGE" | "WRITE")),
            check_runs: suites.iter().map(|suite| suite.check_runs.total_count).fold(0, usize::saturating_add),
            surroundings: Surroundings {
                runs: suites.into_iter().filter_map(Suite::into_run).collect(),
                statuses: statuses.into_iter().flatten().flat_map(|status| status.contexts).collect(),
                required: protected.into_iter().map(Requirement::from).chain(ruled).collect(),
                config: self.config.and_then(|blob| blob.text),
                ..Surroundings::default()
            },
            head: Head {
                target: Target::pull(self.name_with_owner, number),
                commit: commit.oid,
                base_branch: pull.base_ref_name.into(),
                trial_merge: None,
                pull: Some(Pull {
                    number,
                    title: pull.title.into(),
                    body: pull.body,
                    author: login(&pull.author),
                    created: pull.created_at,
                    url: link(&pull.url),
                    head: pull.head_ref_oid,
                    base: pull.base_ref_oid,
                }),
            },
        })
    }
}

impl Suite {
    fn into_run(self) -> Option<WorkflowRun> {
        let run = self.workflow_run?;
        Some(WorkflowRun {
            id: run.database_id,
            name: run.workflow.name,
            check_suite_id: Some(self.database_id),
            workflow_id: run.workflow.database_id,
            event: run.event,
            run_number: Some(run.run_number),
            run_attempt: Some(run.run_attempt),
            progress: self.progress,
            html_url: run.url,
            created_at: self.created_at,
            job_count: self.check_runs.total_count,
            ..WorkflowRun::default()
        })
    }
}
