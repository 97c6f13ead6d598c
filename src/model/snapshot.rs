//! Everything fetched so far about one target.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Annotation, Check, CheckId, Comment, FactMap, Fetched, Issue, IssueRef, Listing, LogReport, Marker, Partial, Sha,
    Text,
};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub listing: Arc<Listing>,
    pub facts: Facts,
}

/// The evidence beyond the listing. A fact that depends on a commit or an execution is keyed by it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Oldest first.
    pub comments: Fetched<Arc<Partial<Comment>>>,
    pub changed_files: FactMap<Sha, Arc<[Text]>>,
    pub runner_labels: FactMap<CheckId, Arc<[Text]>>,
    pub annotations: FactMap<CheckId, Arc<[Annotation]>>,
    /// `None` where the forge says that the job has no log.
    pub logs: FactMap<CheckId, Option<Arc<LogReport>>>,
    /// `None` where the forge says that there is no such issue, or none that this user may read.
    pub issues: FactMap<IssueRef, Option<Arc<Issue>>>,
    /// Open issues that hold a phrase.
    pub searches: FactMap<Text, Vec<Arc<Issue>>>,
    pub known_build_errors: Fetched<Vec<Arc<Issue>>>,
    pub merge_base: FactMap<Sha, Sha>,
    /// A commit and its nearest ancestors, newest first.
    pub history: FactMap<Sha, Vec<Sha>>,
    pub base_checks: FactMap<Sha, Arc<Vec<Check>>>,
    pub test_lists: Fetched<Arc<Partial<Marker>>>,
    /// The markers in a lit test's own source, by test name.
    pub test_sources: FactMap<Text, Vec<Marker>>,
}

impl Facts {
    /// Forgets the keyed facts that are no longer wanted, so that a long watch does not grow.
    pub fn retain(&mut self, wanted: impl Fn(Need) -> bool) {
        self.changed_files.retain(|key| wanted(Need::ChangedFiles(key.clone())));
        self.runner_labels.retain(|key| wanted(Need::RunnerLabels(key.clone())));
        self.annotations.retain(|key| wanted(Need::Annotations(key.clone())));
        self.logs.retain(|key| wanted(Need::Log(key.clone())));
        self.issues.retain(|key| wanted(Need::Issue(key.clone())));
        self.searches.retain(|key| wanted(Need::Search(key.clone())));
        self.merge_base.retain(|key| wanted(Need::MergeBase(key.clone())));
        self.history.retain(|key| wanted(Need::History(key.clone())));
        self.base_checks.retain(|key| wanted(Need::BaseChecks(key.clone())));
        self.test_sources.retain(|key| wanted(Need::TestSource(key.clone())));
    }
}

/// Names one fact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    Comments,
    ChangedFiles(Sha),
    RunnerLabels(CheckId),
    Annotations(CheckId),
    Log(CheckId),
    Issue(IssueRef),
    Search(Text),
    KnownBuildErrors,
    MergeBase(Sha),
    History(Sha),
    BaseChecks(Sha),
    TestLists,
    TestSource(Text),
}

impl Need {
    /// The check that the fact is about, if it is about one.
    pub fn check(&self) -> Option<&CheckId> {
        match self {
            Self::RunnerLabels(check) | Self::Annotations(check) | Self::Log(check) => Some(check),
            _ => None,
        }
    }
}

/// How many facts of each costly kind may be fetched unasked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    pub logs: usize,
    pub annotations: usize,
    pub runner_labels: usize,
    pub issues: usize,
    pub searches: usize,
    /// Why the limits are lower than the full ones.
    pub shortage: Option<&'static str>,
}

impl Allowance {
    pub const FULL: Self =
        Self { logs: 200, annotations: 20_000, runner_labels: 20_000, issues: 200, searches: 30, shortage: None };
}
