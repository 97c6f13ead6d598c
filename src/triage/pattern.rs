//! The fewest facet values that separate a finding's checks from their passing siblings.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Check, Facets, State, Text, facet};

/// Every job has one of each, named or not, so a sibling that names none is no contrast.
const ALWAYS_PRESENT: [&str; 4] = [facet::COMPILER, facet::OS, facet::ARCH, facet::STD];

/// More values than this describe one job, not a pattern.
const MOST_VALUES: usize = 3;

const NAMES_KEPT: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Pattern {
    /// (facet, value) pairs, one for a facet.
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
    /// The names of the first few that passed.
    names: Vec<&'a Text>,
    passed: usize,
    failed: usize,
}

impl Cohort<'_> {
    /// `test (cuda)` against `test` shows something about CUDA; against `lint` it shows nothing.
    fn passed_work_like(&self, check: &Check) -> bool {
        self.names.iter().flat_map(|name| words(name)).any(|word| words(&check.name).contains(&word))
    }
}

/// What separates some platforms from the rest, with how many siblings are on each side.
#[derive(Clone)]
struct Split {
    values: Vec<(Text, Text)>,
    inside: usize,
    outside: usize,
}

pub struct Patterns<'a> {
    checks: &'a [Check],
    by_workflow: HashMap<&'a Option<Text>, Vec<Cohort<'a>>>,
    found: HashMap<Vec<(&'a Facets, &'a str)>, Option<Split>>,
}

impl<'a> Patterns<'a> {
    pub fn new(checks: &'a [Check]) -> Self {
        let mut cohorts = HashMap::new();
        for check in checks {
            let empty = || Cohort { facets: &check.facets, names: Vec::new(), passed: 0, failed: 0 };
            let cohort = cohorts.entry((&check.workflow, &check.facets)).or_insert_with(empty);
            cohort.names.extend((check.state == State::Passed && cohort.passed < NAMES_KEPT).then_some(&check.name));
            cohort.passed += usize::from(check.state == State::Passed);
            cohort.failed += usize::from(check.state == State::Failed);
        }
        let by_workflow = cohorts.into_iter().map(|((workflow, _), cohort)| (workflow, cohort)).into_group_map();
        Self { checks, by_workflow, found: HashMap::new() }
    }

    pub fn of(&mut self, failing: impl Iterator<Item = usize>) -> Option<Arc<Pattern>> {
        let checks = self.checks;
        let failing = failing.map(|position| &checks[position]).collect_vec();
        let kind = |check: &&'a Check| (&check.facets, words(&check.name).next().unwrap_or_default());
        let kinds = failing.iter().map(kind).unique().collect_vec();
        if !self.found.contains_key(&kinds) {
            let split = self.separate(&failing.iter().copied().unique_by(kind).collect_vec());
            self.found.insert(kinds.clone(), split);
        }
        let Split { values, inside, outside } = self.found.get(&kinds)?.clone()?;
        Some(Arc::new(Pattern { values, failing: failing.len(), matching: failing.len().max(inside), others: outside }))
    }

    fn separate(&self, failing: &[&Check]) -> Option<Split> {
        let first = failing.first()?;
        let workflows = failing.iter().map(|check| &check.workflow).unique();
        let siblings = workflows.filter_map(|workflow| self.by_workflow.get(workflow)).flatten().collect_vec();
        Self::separate_from(&siblings, failing).or_else(|| {
            // Projects that give each platform its own workflow have their passing siblings in the others.
            let is_alone = !siblings.iter().any(|cohort| cohort.passed_work_like(first));
            is_alone.then(|| Self::separate_from(&self.by_workflow.values().flatten().collect_vec(), failing))?
        })
    }

    fn separate_from(siblings: &[&Cohort], failing: &[&Check]) -> Option<Split> {
        let first = failing.first()?;
        let passing = || siblings.iter().filter(|cohort| cohort.passed > 0);
        let has_contrast = |name: &Text| {
            passing().any(|cohort| !cohort.facets.lacks(name))
                || (!ALWAYS_PRESENT.contains(&name.as_str()) && passing().any(|cohort| cohort.passed_work_like(first)))
        };

        let tags = first.facets.tags().iter().filter(|tag| tag.facet.as_str() != facet::WORKFLOW);
        let values =
            tags.clone().map(|tag| (&tag.facet, &tag.value)).chain(tags.map(|tag| (&tag.facet, tag.exact()))).unique();
        let shared = values
            .filter(|value| failing.iter().all(|check| has(&check.facets, &[*value])) && has_contrast(value.0))
            .collect_vec();
        let versions = |set: &Vec<Value>| set.iter().filter(|(name, value)| !first.facets.has(name, value)).count();
        if passing().any(|cohort| has(cohort.facets, &shared)) {
            return None;
        }
        let mut candidates = (1..=MOST_VALUES).flat_map(|size| {
            let sets = shared.iter().copied().combinations(size);
            sets.filter(|set| set.iter().map(|(name, _)| name).all_unique()).sorted_by_key(versions)
        });
        let values = candidates.find(|values| !passing().any(|cohort| has(cohort.facets, values)))?;

        let count = |inside: bool| {
            let side = siblings.iter().filter(|cohort| has(cohort.facets, &values) == inside);
            side.map(|cohort| cohort.passed + cohort.failed).sum()
        };
        Some(Split {
            inside: count(true),
            outside: count(false),
            values: values.iter().map(|(name, value)| ((*name).clone(), (*value).clone())).collect(),
        })
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_alphabetic()).filter(|word| word.len() > 1)
}

fn has(facets: &Facets, values: &[Value]) -> bool {
    values.iter().all(|(name, value)| facets.of(name).any(|tag| tag.value == **value || tag.exact() == *value))
}
