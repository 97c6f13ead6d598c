//! How a decision becomes marks.

use std::collections::HashMap;

use itertools::Itertools;
use jiff::Timestamp;

use super::Finding;
use super::marks::{Slot, markable, sighting, whole_check};
use crate::model::{Check, IssueRef, Listing, Mark, Marked, Sighting, Text, Verdict};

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
        let mut positions: HashMap<Slot, usize> = marks.iter().map(|mark| Slot::from(&mark.on)).zip(0..).collect();
        // Of two marks in one slot the later counts, and the earlier must not come back when that is cleared.
        let counts = |(position, mark): (usize, Mark)| (positions[&Slot::from(&mark.on)] == position).then_some(mark);
        let mut places = marks.drain(..).enumerate().map(counts).collect_vec();
        let mut undo = Vec::new();
        for (subject, mut mark) in self.0 {
            let position = *positions.entry(Slot::from(&subject)).or_insert(places.len());
            places.resize(places.len().max(position + 1), None);
            let former = places[position].take();
            // Marking a failure on a further platform must not unmark it where it was marked before.
            if let (Some(mark), Some(former)) = (&mut mark, &former) {
                let is_widening =
                    mark.made > former.made && (mark.verdict, &mark.issue) == (former.verdict, &former.issue);
                let kept = former.seen.iter().filter(|_| is_widening).cloned();
                mark.seen = mark.seen.drain(..).chain(kept).unique().collect();
            }
            places[position] = mark;
            undo.push((subject, former));
        }
        marks.extend(places.into_iter().flatten());
        undo.reverse();
        Self(undo)
    }
}
