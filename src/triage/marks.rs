//! When a mark covers a failure, and how a decision becomes marks.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;

use super::confirm::PLATFORM_FACETS;
use super::evidence::{Evidence, Seen};
use super::{Failure, Finding, Identity};
use crate::model::{Check, IssueRef, IssueState, Listing, Mark, Marked, Sighting, Text, Verdict};
use crate::scan;

/// Why a mark no longer holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lapse {
    ErrorChanged,
    NewPlatform,
    IssueClosed,
    Pushed,
}

impl fmt::Display for Lapse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ErrorChanged => "the error has changed",
            Self::NewPlatform => "the failure has reached a new platform",
            Self::IssueClosed => "its issue is no longer open",
            Self::Pushed => "there has been a push since",
        })
    }
}

/// What a mark is on, in the form in which two are compared. A pull request has one mark for each.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    Test(Text),
    Error(String),
    Check(Option<Text>, Text),
}

impl From<&Marked> for Slot {
    fn from(marked: &Marked) -> Self {
        match marked {
            Marked::Test { name } => Self::Test(name.clone()),
            Marked::Error { line } => Self::Error(scan::signature(line)),
            Marked::Check { name, workflow, .. } => Self::Check(workflow.clone(), name.clone()),
        }
    }
}

fn whole_check(check: &Check, listing: &Listing) -> Marked {
    Marked::Check { name: check.name.clone(), workflow: check.workflow.clone(), commit: listing.commit.clone() }
}

/// A failure with no test or specific error can only be marked through its check.
fn markable(failure: &Failure, listing: &Listing) -> Marked {
    match (&failure.identity, &failure.error) {
        (Identity::Test(name), _) => Marked::Test { name: name.clone() },
        (Identity::Error(_) | Identity::Loose(_), Some(line)) if failure.has_log() => {
            Marked::Error { line: line.clone() }
        }
        _ => whole_check(&listing.checks[failure.check], listing),
    }
}

fn sighting(failure: &Failure, listing: &Listing) -> Sighting {
    let check = &listing.checks[failure.check];
    let values = PLATFORM_FACETS
        .iter()
        .flat_map(|name| check.facets.values(name).sorted().map(move |value| format!("{name}:{value}").into()));
    Sighting { check: check.name.clone(), platform: values.collect(), error: failure.error.clone() }
}

pub struct Marks<'a> {
    by_slot: HashMap<Slot, &'a Arc<Mark>>,
    listing: &'a Listing,
}

impl<'a> Marks<'a> {
    pub fn new(marks: &'a [Arc<Mark>], listing: &'a Listing) -> Self {
        Self { by_slot: marks.iter().map(|mark| (Slot::from(&mark.on), mark)).collect(), listing }
    }

    /// The mark on `failure`, with the reason if it has lapsed. A mark on the failure outranks one on its check.
    pub fn on(&self, failure: &Failure, evidence: &Evidence) -> Option<(&'a Arc<Mark>, Option<Lapse>)> {
        if self.by_slot.is_empty() {
            return None;
        }
        let subjects =
            [markable(failure, self.listing), whole_check(&self.listing.checks[failure.check], self.listing)];
        let marks = subjects.iter().filter_map(|subject| self.by_slot.get(&Slot::from(subject)));
        marks.map(|mark| (*mark, self.lapse(mark, failure, evidence))).min_by_key(|(_, lapse)| lapse.is_some())
    }

    fn lapse(&self, mark: &Mark, failure: &Failure, evidence: &Evidence) -> Option<Lapse> {
        if let Some(id @ IssueRef::Forge { .. }) = &mark.issue {
            match evidence.issue(id) {
                Seen::Known(Some(issue)) if issue.state == IssueState::Closed => return Some(Lapse::IssueClosed),
                Seen::Known(None) => evidence.report(format!("A mark names {id}, which could not be found")),
                _ => {}
            }
        }
        if let Marked::Check { commit, .. } = &mark.on {
            return (*commit != self.listing.commit).then_some(Lapse::Pushed);
        }
        let now = sighting(failure, self.listing);
        // A release may read more from a job's name than the one that made the mark, which is no new platform.
        let is_same_job =
            |then: &Sighting| then.check == now.check && then.platform.iter().all(|value| now.platform.contains(value));
        let here = mark.seen.iter().filter(|then| then.platform == now.platform || is_same_job(then)).collect_vec();
        let signature = |sighting: &Sighting| sighting.error.as_deref().map(scan::signature);
        if here.is_empty() {
            Some(Lapse::NewPlatform)
        } else {
            (!here.iter().any(|then| signature(then) == signature(&now))).then_some(Lapse::ErrorChanged)
        }
    }
}

/// What the user says about a failure.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub issue: Option<IssueRef>,
    pub comment: Option<Text>,
}

/// A change to the stored marks: each subject gets its mark, or loses the one that it has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkEdit(Vec<(Marked, Option<Mark>)>);

impl MarkEdit {
    /// Marks the failures of `findings`; with no decision, clears the marks that bear on them.
    pub fn of_findings<'a>(
        findings: impl IntoIterator<Item = &'a Finding>,
        listing: &Listing,
        decision: Option<&Decision>,
        now: Timestamp,
    ) -> Self {
        let mut subjects: Vec<(Marked, Vec<Sighting>)> = Vec::new();
        let mut positions = HashMap::new();
        for finding in findings {
            for failure in &finding.failures {
                let subject = markable(failure, listing);
                let position = *positions.entry(Slot::from(&subject)).or_insert(subjects.len());
                if position == subjects.len() {
                    subjects.push((subject, Vec::new()));
                }
                subjects[position].1.push(sighting(failure, listing));
            }
            if decision.is_none() {
                subjects.extend(finding.mark.iter().map(|mark| (mark.on.clone(), Vec::new())));
            }
        }
        Self::new(subjects, decision, now)
    }

    pub fn of_checks<'a>(
        checks: impl IntoIterator<Item = &'a Check>,
        listing: &Listing,
        decision: Option<&Decision>,
        now: Timestamp,
    ) -> Self {
        Self::new(checks.into_iter().map(|check| (whole_check(check, listing), Vec::new())).collect(), decision, now)
    }

    pub fn clearing(subjects: impl IntoIterator<Item = Marked>) -> Self {
        Self(subjects.into_iter().map(|subject| (subject, None)).collect())
    }

    fn new(subjects: Vec<(Marked, Vec<Sighting>)>, decision: Option<&Decision>, made: Timestamp) -> Self {
        let edit = |(on, seen): (Marked, Vec<Sighting>)| {
            let mark = decision.cloned().map(|Decision { verdict, issue, comment }| Mark {
                on: on.clone(),
                verdict,
                issue,
                comment,
                seen,
                made,
            });
            (on, mark)
        };
        Self(subjects.into_iter().map(edit).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Applies the change, and returns the one that undoes it.
    pub fn apply(self, marks: &mut Vec<Mark>) -> Self {
        let mut undo = Vec::new();
        for (subject, mut mark) in self.0 {
            let slot = Slot::from(&subject);
            let former =
                marks.iter().position(|mark| Slot::from(&mark.on) == slot).map(|position| marks.remove(position));
            // Marking a failure on a further platform must not unmark it where it was marked before.
            if let (Some(mark), Some(former)) = (&mut mark, &former) {
                let is_widening =
                    mark.made > former.made && (mark.verdict, &mark.issue) == (former.verdict, &former.issue);
                let kept = former.seen.iter().filter(|_| is_widening).cloned();
                mark.seen = mark.seen.drain(..).chain(kept).unique().collect();
            }
            marks.extend(mark);
            undo.push((subject, former));
        }
        undo.reverse();
        Self(undo)
    }
}
