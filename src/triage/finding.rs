//! A finding: the failures that share a test or error, and a cause.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::{BaseResult, Doubt, Failure, Identity, Lapse, Pattern, Remark};
use crate::model::{Issue, IssueRef, Link, Mark, Marker, Text, Verdict};

/// Declared in the order in which findings are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Unexplained,
    Claimed,
    Marked,
    KnownIssue,
    FailsOnBase,
    Gate,
    Infrastructure,
    FailFast,
    Superseded,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    Open,
    Explained,
    Untested,
}

/// An issue that excuses a finding, or was offered for it.
#[derive(Clone, Debug)]
pub struct IssueLink {
    pub id: IssueRef,
    pub url: Option<Link>,
    pub issue: Option<Arc<Issue>>,
    /// The comment that offered it. Absent for a signature issue and a mark's.
    pub remark: Option<Arc<Remark>>,
    /// Why it is not confirmed; empty when it is.
    pub doubts: Vec<Doubt>,
}

impl IssueLink {
    pub(super) fn found(issue: &Arc<Issue>, doubts: Vec<Doubt>) -> Self {
        Self { id: issue.id.clone(), url: issue.url.clone(), issue: Some(issue.clone()), remark: None, doubts }
    }
}

/// Whether the repository's issues were searched for a finding's test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Search {
    #[default]
    Needless,
    Done,
    NotDone,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub cause: Cause,
    /// Never empty.
    pub failures: Vec<Failure>,
    pub links: Vec<IssueLink>,
    /// Open issues that name the failure, though nobody offered them for it.
    pub suggested: Vec<IssueLink>,
    pub search: Search,
    pub base: Option<BaseResult>,
    pub mark: Option<Arc<Mark>>,
    pub lapsed: Option<(Arc<Mark>, Lapse)>,
    /// The failing test or source file, where this pull request changes it.
    pub edited: Option<Text>,
    pub pattern: Option<Arc<Pattern>>,
    pub markers: Vec<Marker>,
}

impl Finding {
    /// Its known or claimed issues, then the suggested ones.
    pub fn issues(&self) -> impl Iterator<Item = &IssueLink> {
        self.links.iter().chain(&self.suggested)
    }

    pub(super) fn unexplained(failure: Failure) -> Self {
        Self {
            cause: Cause::Unexplained,
            failures: vec![failure],
            links: Vec::new(),
            suggested: Vec::new(),
            search: Search::default(),
            base: None,
            mark: None,
            lapsed: None,
            edited: None,
            pattern: None,
            markers: Vec::new(),
        }
    }

    /// The failure that stands for the rest.
    pub fn first(&self) -> &Failure {
        &self.failures[0]
    }

    pub fn test(&self) -> Option<&Text> {
        match &self.first().identity {
            Identity::Test(name) => Some(name),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&Text> {
        self.failures.iter().find_map(|failure| failure.error.as_ref())
    }

    /// Positions in the listing.
    pub fn checks(&self) -> impl Iterator<Item = usize> + Clone {
        self.failures.iter().map(|failure| failure.check).dedup()
    }

    /// Its failure in the check at `position`.
    pub fn failure_in(&self, position: usize) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.check == position)
    }

    pub fn is_awaited(&self) -> bool {
        self.failures.iter().any(|failure| failure.awaited)
    }

    pub fn standing(&self) -> Standing {
        match (self.cause, self.mark.as_ref().map(|mark| mark.verdict)) {
            (Cause::Unexplained | Cause::Claimed, _) | (_, Some(Verdict::Real)) => Standing::Open,
            (Cause::Infrastructure | Cause::FailFast | Cause::Superseded | Cause::Cancelled, _)
            | (_, Some(Verdict::Infra)) => Standing::Untested,
            (Cause::Marked | Cause::KnownIssue | Cause::FailsOnBase | Cause::Gate, _) => Standing::Explained,
        }
    }

    /// Takes in another failure's finding. Where they differ, the less comforting evidence is kept.
    pub(super) fn absorb(&mut self, other: Self) {
        self.failures.extend(other.failures);
        merge_links(&mut self.links, other.links);
        merge_links(&mut self.suggested, other.suggested);
        self.search = self.search.max(other.search);
        self.base = self.base.take().into_iter().chain(other.base).min_by_key(BaseResult::comfort);
        self.lapsed = self.lapsed.take().or(other.lapsed);
        self.edited = self.edited.take().or(other.edited);
    }
}

fn merge_links(links: &mut Vec<IssueLink>, more: Vec<IssueLink>) {
    for link in more {
        match links.iter_mut().find(|known| known.id == link.id) {
            Some(known) => known.doubts = known.doubts.drain(..).chain(link.doubts).unique().collect(),
            None => links.push(link),
        }
    }
}
