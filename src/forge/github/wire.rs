//! GitHub's payloads for checks. States stay strings, because real ones stray from the published lists.

use jiff::Timestamp;
use serde::Deserialize;

use crate::forge::rest::wire::keyed;
use crate::model::{Sha, State};

const ACTIONS_APP: &str = "github-actions";

keyed!(CheckRun => id: u64, Job => id: u64, WorkflowRun => id: u64, Status => context: String);
keyed!(Rule => parameters: Option<RuleParameters>);

#[derive(Clone, Deserialize)]
pub struct Id {
    pub id: u64,
}

#[derive(Clone, Default, Deserialize)]
pub struct Progress {
    pub status: Option<String>,
    pub conclusion: Option<String>,
}

impl Progress {
    pub fn is_finished(&self) -> bool {
        self.status.as_deref().map_or(self.conclusion.is_some(), |status| status.eq_ignore_ascii_case("completed"))
    }

    /// A conclusion that we do not know is never green.
    pub fn state(&self) -> State {
        let lower = |word: &Option<String>| word.as_deref().unwrap_or_default().to_ascii_lowercase();
        if !self.is_finished() {
            return if matches!(&*lower(&self.status), "waiting" | "action_required") {
                State::Blocked
            } else {
                State::Pending
            };
        }
        match &*lower(&self.conclusion) {
            "success" => State::Passed,
            "skipped" | "neutral" => State::Skipped,
            "cancelled" | "stale" => State::Cancelled,
            "action_required" => State::Blocked,
            "" => State::Pending,
            _ => State::Failed,
        }
    }
}

#[derive(Clone, Default, Deserialize)]
pub struct CheckRun {
    pub id: u64,
    pub node_id: Option<String>,
    pub name: Option<String>,
    pub head_sha: Option<Sha>,
    status: Option<String>,
    conclusion: Option<String>,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub html_url: Option<String>,
    pub details_url: Option<String>,
    pub output: Option<Output>,
    pub check_suite: Option<Id>,
    pub app: Option<App>,
    pub deployment: Option<Deployment>,
}

impl CheckRun {
    pub fn state(&self) -> State {
        Progress { status: self.status.clone(), conclusion: self.conclusion.clone() }.state()
    }

    pub fn timed_out(&self) -> bool {
        self.conclusion.as_deref().is_some_and(|conclusion| conclusion.eq_ignore_ascii_case("timed_out"))
    }

    pub fn is_job(&self) -> bool {
        self.app.as_ref().is_some_and(|app| app.slug.as_deref() == Some(ACTIONS_APP))
    }

    pub fn suite(&self) -> Option<u64> {
        self.check_suite.as_ref().map(|suite| suite.id)
    }

    /// On an Enterprise server a job's id can differ from its check run's, and only its address shows it.
    pub fn job_id(&self) -> u64 {
        self.html_url.as_deref().and_then(|url| url.rsplit_once("/job/")?.1.parse().ok()).unwrap_or(self.id)
    }
}

#[derive(Clone, Deserialize)]
pub struct Output {
    pub title: Option<String>,
    pub annotations_count: Option<u64>,
}

#[derive(Clone, Deserialize)]
pub struct App {
    pub id: Option<u64>,
    pub slug: Option<String>,
    pub name: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Deployment {
    pub id: u64,
    pub environment: Option<String>,
}

#[derive(Deserialize)]
pub struct DeploymentStatus {
    pub state: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Job {
    pub id: u64,
    node_id: Option<String>,
    pub name: Option<String>,
    #[serde(flatten)]
    pub progress: Progress,
    pub started_at: Option<Timestamp>,
    completed_at: Option<Timestamp>,
    html_url: Option<String>,
    check_run_url: Option<String>,
    pub labels: Option<Vec<String>>,
}

impl Job {
    pub fn check_run_id(&self) -> u64 {
        self.check_run_url.as_deref().and_then(|url| url.rsplit('/').next()?.parse().ok()).unwrap_or(self.id)
    }

    /// The job as the Checks API would have shown it.
    pub fn into_check_run(self, suite: u64) -> CheckRun {
        CheckRun {
            id: self.check_run_id(),
            node_id: self.node_id,
            name: self.name,
            status: self.progress.status,
            conclusion: self.progress.conclusion,
            started_at: self.started_at,
            completed_at: self.completed_at,
            html_url: self.html_url,
            check_suite: Some(Id { id: suite }),
            ..CheckRun::default()
        }
    }
}

#[derive(Clone, Default, Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub name: Option<String>,
    pub path: Option<String>,
    pub check_suite_id: Option<u64>,
    pub workflow_id: Option<u64>,
    pub event: Option<String>,
    pub run_number: Option<u64>,
    pub run_attempt: Option<u32>,
    #[serde(flatten)]
    pub progress: Progress,
    pub html_url: Option<String>,
    pub head_branch: Option<String>,
    pub created_at: Option<Timestamp>,
    /// Only GraphQL says how many jobs a run has.
    #[serde(skip)]
    pub job_count: usize,
}

impl WorkflowRun {
    pub fn attempt(&self) -> u32 {
        self.run_attempt.unwrap_or(1)
    }
}

#[derive(Clone, Deserialize)]
pub struct Status {
    pub context: String,
    pub state: Option<String>,
    pub description: Option<String>,
    #[serde(alias = "targetUrl")]
    pub target_url: Option<String>,
    #[serde(alias = "createdAt")]
    pub created_at: Option<Timestamp>,
}

/// A required check. With an app, only that app's check run meets it.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Requirement {
    pub context: String,
    #[serde(alias = "integration_id", alias = "integrationId")]
    pub app_id: Option<i64>,
}

impl From<String> for Requirement {
    fn from(context: String) -> Self {
        Self { context, app_id: None }
    }
}

#[derive(Deserialize)]
pub struct Rule {
    pub parameters: Option<RuleParameters>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct RuleParameters {
    #[serde(alias = "requiredStatusChecks")]
    pub required_status_checks: Option<Vec<Requirement>>,
}

impl Rule {
    pub fn requirements(self) -> Vec<Requirement> {
        self.parameters.and_then(|parameters| parameters.required_status_checks).unwrap_or_default()
    }
}
