//! One row of a commit's checks.

use std::fmt;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Facets, Link, Text};

/// Ordered as checks are listed: red first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Failed,
    Cancelled,
    /// Required, and never reported.
    Missing,
    /// Awaits approval.
    Blocked,
    #[default]
    Pending,
    Skipped,
    Passed,
}

impl State {
    pub const ALL: [Self; 7] =
        [Self::Failed, Self::Cancelled, Self::Missing, Self::Blocked, Self::Pending, Self::Skipped, Self::Passed];

    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled)
    }

    /// Whether a result has yet to come.
    pub fn is_awaited(self) -> bool {
        matches!(self, Self::Missing | Self::Blocked | Self::Pending)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Missing => "missing",
            Self::Blocked => "blocked",
            Self::Pending => "pending",
            Self::Skipped => "skipped",
            Self::Passed => "passed",
        }
    }

    /// A mark that tells states apart without colour, in any stock font.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Failed => "✗",
            Self::Cancelled => "○",
            Self::Missing => "?",
            Self::Blocked => "!",
            Self::Pending => "•",
            Self::Skipped => "-",
            Self::Passed => "✓",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Names one execution of a check: a re-run gets a new id.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CheckId(pub Text);

impl fmt::Display for CheckId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Where a row comes from, which decides what evidence can be had for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A job of the forge's own CI, with this id. Only these have logs and can be re-run one by one.
    Job(u64),
    /// A workflow run that stands in for jobs that it does not have.
    Run,
    /// Reported by another service.
    #[default]
    External,
    /// A requirement that nothing reported.
    Requirement,
}

/// The workflow run that a job belongs to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: u64,
    pub event: Text,
    pub attempt: u32,
    pub finished: bool,
    pub url: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deployment {
    pub environment: Text,
    pub state: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub id: CheckId,
    pub name: Text,
    /// The workflow's name, or the reporting app's.
    pub workflow: Option<Text>,
    pub state: State,
    pub required: bool,
    pub url: Option<Link>,
    pub origin: Origin,
    pub run: Option<Arc<Run>>,
    /// The reporter's own one-line account.
    pub summary: Option<Text>,
    pub started: Option<Timestamp>,
    pub finished: Option<Timestamp>,
    pub deployment: Option<Deployment>,
    /// An earlier execution on the same commit failed.
    pub passed_on_retry: bool,
    /// The forge's conclusion is that it ran out of time. Most timeouts are told only by an annotation.
    pub timed_out: bool,
    /// The forge's handle for fetching annotations. Absent when the check is known to have none.
    pub annotations_key: Option<Text>,
    pub facets: Facets,
}

impl Check {
    pub fn job_id(&self) -> Option<u64> {
        match self.origin {
            Origin::Job(id) => Some(id),
            _ => None,
        }
    }

    pub fn run_id(&self) -> Option<u64> {
        self.run.as_ref().map(|run| run.id)
    }

    pub fn duration(&self) -> Option<SignedDuration> {
        Some(self.finished?.duration_since(self.started?)).filter(|duration| !duration.is_negative())
    }
}

/// A message that the CI service or a step attached to a check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub message: Text,
    /// A warning or notice, not a failure.
    #[serde(default)]
    pub minor: bool,
    /// The source file that it points at, if any.
    #[serde(default)]
    pub path: Option<Text>,
}
