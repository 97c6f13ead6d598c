//! Judges a snapshot: which failures are new, which are known, and what was never tested.
//!
//! Every fact is read through [`evidence::Evidence`], so what to fetch next and what to report as missing both fall
//! out of the judging itself.

mod base;
mod blame;
mod causes;
mod changes;
mod claims;
mod confirm;
mod context;
mod edits;
mod ending;
mod evidence;
mod failure;
mod finding;
mod gate;
mod judge;
mod mark_edit;
mod marks;
mod naming;
mod pattern;
mod phrases;
mod platform;
mod quoting;
mod references;
mod rerun;
mod signatures;
mod split;
mod whereabouts;

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

pub use base::BaseResult;
pub use changes::{Change, Changes};
pub use confirm::Doubt;
pub use failure::{Failure, Identity};
pub use finding::{Cause, Finding, IssueLink, Search, Standing};
pub use judge::{Case, judge, survey};
pub use mark_edit::{Decision, MarkEdit};
pub use marks::Lapse;
pub use pattern::Pattern;
pub use quoting::message_of;
pub use references::{NOTE_MARKER, Reference, Remark};
pub use rerun::{Rerun, RerunPlan, RerunScope};

use crate::model::{Listing, Need, State, Text};

#[derive(Debug, Default)]
pub struct Triage {
    /// Open ones first.
    pub findings: Vec<Finding>,
    pub references: Vec<Reference>,
    /// Positions in the listing of the checks that have no result of their own.
    pub untested: Vec<usize>,
    /// What could not be fetched, a line for each reason.
    pub problems: Vec<Text>,
    /// Every fact that the judgement rests on or waits for, most urgent first.
    pub needs: Vec<Need>,
}

impl Triage {
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.standing() == Standing::Open)
    }

    /// The untested checks that no untested finding covers, by state.
    pub fn untested_without_finding(&self, listing: &Listing) -> BTreeMap<State, Vec<usize>> {
        let untested = self.findings.iter().filter(|finding| finding.standing() == Standing::Untested);
        let covered: HashSet<usize> = untested.flat_map(Finding::checks).collect();
        let rest = self.untested.iter().copied().filter(|position| !covered.contains(position));
        rest.into_group_map_by(|&position| listing.checks[position].state).into_iter().collect()
    }
}
