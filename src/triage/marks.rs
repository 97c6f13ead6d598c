//! When a mark covers a failure.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::ending::signature;
use super::evidence::{Evidence, Seen};
use super::failure::portable;
use super::platform::PLATFORM_FACETS;
use super::{Failure, Identity};
use crate::model::{Check, IssueRef, IssueState, Listing, Mark, Marked, Sighting, Text};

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
pub enum Slot {
    Test(Text),
    Error(String),
    Check(Option<Text>, Text),
}

impl From<&Marked> for Slot {
    fn from(marked: &Marked) -> Self {
        match marked {
            Marked::Test { name } => Self::Test(portable(name)),
            Marked::Error { line } => Self::Error(signature(line)),
            Marked::Check { name, workflow, .. } => Self::Check(workflow.clone(), name.clone()),
        }
    }
}

pub fn whole_check(check: &Check, listing: &Listing) -> Marked {
    Marked::Check { name: check.name.clone(), workflow: check.workflow.clone(), commit: listing.commit.clone() }
}

/// A failure with no test or specific error can only be marked through its check.
pub fn markable(failure: &Failure, listing: &Listing) -> Marked {
    match (&failure.identity, &failure.error) {
        (Identity::Test(name), _) => Marked::Test { name: name.clone() },
        (Identity::Error(_) | Identity::Loose(_), Some(line)) if failure.has_log() => {
            Marked::Error { line: line.clone() }
        }
        _ => whole_check(&listing.checks[failure.check], listing),
    }
}

pub fn sighting(failure: &Failure, listing: &Listing) -> Sighting {
    let check = &listing.checks[failure.check];
    let values = PLATFORM_FACETS
        .iter()
        .flat_map(|name| check.facets.values(name).sorted().map(move |value| format!("{name}:{value}").into()));
    Sighting { check: check.name.clone(), platform: values.collect(), error: failure.statement() }
}

/// A mark's sightings, by platform and by job.
struct Sightings<'a> {
    errors: HashMap<&'a [Text], HashSet<Option<String>>>,
    platforms: HashMap<&'a Text, Vec<&'a [Text]>>,
}

impl<'a> Sightings<'a> {
    fn of(mark: &'a Mark) -> Self {
        let errors = mark.seen.iter().map(|then| (&then.platform[..], then.error.as_deref().map(signature)));
        let platforms = mark.seen.iter().map(|then| (&then.check, &then.platform[..]));
        Self { errors: errors.into_grouping_map().collect(), platforms: platforms.into_group_map() }
    }

    /// `line` is the error without its values, which is all that a version 1 file need hold.
    fn lapse(&self, now: &Sighting, line: Option<&str>) -> Option<Lapse> {
        // A release may read more from a job's name than the one that made the mark, which is no new platform.
        let of_job = self.platforms.get(&now.check).into_iter().flatten().copied();
        let same = of_job.filter(|then| then.iter().all(|value| now.platform.contains(value)));
        let here = same.chain([&now.platform[..]]).filter_map(|platform| self.errors.get(platform)).collect_vec();
        let readings = [now.error.as_deref(), line].map(|error| error.map(signature));
        if here.is_empty() {
            Some(Lapse::NewPlatform)
        } else {
            (!here.iter().any(|errors| readings.iter().any(|error| errors.contains(error))))
                .then_some(Lapse::ErrorChanged)
        }
    }
}

pub struct Marks<'a> {
    by_slot: HashMap<Slot, &'a Arc<Mark>>,
    sightings: RefCell<HashMap<&'a Marked, Sightings<'a>>>,
    listing: &'a Listing,
}

impl<'a> Marks<'a> {
    pub fn new(marks: &'a [Arc<Mark>], listing: &'a Listing) -> Self {
        let by_slot = marks.iter().map(|mark| (Slot::from(&mark.on), mark)).collect();
        Self { by_slot, sightings: RefCell::default(), listing }
    }

    /// The mark on `failure`, with the reason if it has lapsed. A mark on the failure outranks one on its check.
    pub fn on(&self, failure: &Failure, evidence: &Evidence) -> Option<(&'a Arc<Mark>, Option<Lapse>)> {
        if self.by_slot.is_empty() {
            return None;
        }
        let subjects =
            [markable(failure, self.listing), whole_check(&self.listing.checks[failure.check], self.listing)];
        let marks = subjects.iter().filter_map(|subject| self.by_slot.get(&Slot::from(subject)).copied());
        // A mark with sightings was made on one failure. If it had only its check to go by, it still covers no other.
        let is_for_it = |mark: &Mark| mark.seen.is_empty() || Slot::from(&mark.on) == Slot::from(&subjects[0]);
        let marks = marks.map(|mark| (mark, self.lapse(mark, failure, evidence)));
        marks.filter(|(mark, lapse)| lapse.is_some() || is_for_it(mark)).min_by_key(|(_, lapse)| lapse.is_some())
    }

    fn lapse(&self, mark: &'a Mark, failure: &Failure, evidence: &Evidence) -> Option<Lapse> {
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
        let mut sightings = self.sightings.borrow_mut();
        sightings
            .entry(&mark.on)
            .or_insert_with(|| Sightings::of(mark))
            .lapse(&sighting(failure, self.listing), failure.error.as_deref())
    }
}
