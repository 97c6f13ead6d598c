//! The fewest facet values that separate a finding's checks from their passing siblings.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Check, Facets, State, Text, facet};

/// Every job has one of each, named or not, so a sibling that names none is no contrast.
const ALWAYS_PRESENT: [&str; 4] = [facet::COMPILER, facet::OS, facet::ARCH, facet::STD];

#[derive(Debug, PartialEq)]
pub struct Pattern {
    /// One or two (facet, value) pairs.
    pub values: Vec<(Text, Text)>,
    pub failing: usize,
    /// The siblings with these values that have a result.
    pub matching: usize,
    pub others: usize,
}

impl Pattern {
    pub fn label(&self) -> String {
        self.values.iter().map(|(_, value)| value).join(" + ")
    }

    pub fn tally(&self) -> String {
        let others = if self.others == 1 { "other" } else { "others" };
        format!("{} of {} fail, 0 of {} {others}", self.failing, self.matching, self.others)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.label(), self.tally())
    }
}

type Value<'a> = (&'a Text, &'a Text);

/// Checks with the same facets, which always include the workflow.
struct Cohort<'a> {
    facets: &'a Facets,
    workflow: &'a Option<Text>,
    passed: usize,
    failed: usize,
}

pub struct Patterns<'a> {
    checks: &'a [Check],
    cohorts: Vec<Cohort<'a>>,
    found: HashMap<Vec<usize>, Option<Arc<Pattern>>>,
}

impl<'a> Patterns<'a> {
    pub fn new(checks: &'a [Check]) -> Self {
        let mut cohorts = HashMap::new();
        for check in checks {
            let cohort = cohorts.entry(&check.facets).or_insert(Cohort {
                facets: &check.facets,
                workflow: &check.workflow,
                passed: 0,
                failed: 0,
            });
            cohort.passed += usize::from(check.state == State::Passed);
            cohort.failed += usize::from(check.state == State::Failed);
        }
        Self { checks, cohorts: cohorts.into_values().collect(), found: HashMap::new() }
    }

    pub fn of(&mut self, failing: Vec<usize>) -> Option<Arc<Pattern>> {
        if !self.found.contains_key(&failing) {
            let pattern = self.separate(&failing.iter().map(|&position| &self.checks[position]).collect_vec());
            self.found.insert(failing.clone(), pattern.map(Arc::new));
        }
        self.found.get(&failing)?.clone()
    }

    fn separate(&self, failing: &[&Check]) -> Option<Pattern> {
        let workflows = failing.iter().map(|check| &check.workflow).unique().collect_vec();
        let mut siblings = self.cohorts.iter().filter(|cohort| workflows.contains(&cohort.workflow)).collect_vec();
        // Projects that give each platform its own workflow have their passing siblings in the others.
        if siblings.iter().all(|cohort| cohort.passed == 0) {
            siblings = self.cohorts.iter().collect();
        }
        let passing = || siblings.iter().filter(|cohort| cohort.passed > 0);
        let has_contrast = |name: &Text| {
            passing().any(|cohort| !cohort.facets.lacks(name) || !ALWAYS_PRESENT.contains(&name.as_str()))
        };

        let tags = failing.first()?.facets.tags().iter().filter(|tag| tag.facet.as_str() != facet::WORKFLOW);
        let values =
            tags.clone().map(|tag| (&tag.facet, &tag.value)).chain(tags.map(|tag| (&tag.facet, tag.exact()))).unique();
        let shared = values
            .filter(|value| has_contrast(value.0) && failing.iter().all(|check| has(&check.facets, &[*value])))
            .collect_vec();
        let pairs = shared.iter().copied().combinations(2).filter(|pair| pair[0].0 != pair[1].0);
        let mut candidates = shared.iter().map(|value| vec![*value]).chain(pairs);
        let values = candidates.find(|values| !passing().any(|cohort| has(cohort.facets, values)))?;

        let count = |inside: bool| {
            siblings
                .iter()
                .filter(|cohort| has(cohort.facets, &values) == inside)
                .map(|cohort| cohort.passed + cohort.failed)
                .sum()
        };
        Some(Pattern {
            failing: failing.len(),
            matching: failing.len().max(count(true)),
            others: count(false),
            values: values.iter().map(|(name, value)| ((*name).clone(), (*value).clone())).collect(),
        })
    }
}

fn has(facets: &Facets, values: &[Value]) -> bool {
    values.iter().all(|(name, value)| facets.of(name).any(|tag| tag.value == **value || tag.exact() == *value))
}
