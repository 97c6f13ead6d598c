//! Which failures a comment's claim is about.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::confirm::IssueReader;
use super::naming::Names;
use super::platform::PLATFORM_FACETS;
use super::{Failure, Identity, Reference, Remark};
use crate::facets::Rules;
use crate::model::{Check, Facets, IssueRef, Stance, Text};

/// Job names that a sentence about CI uses without meaning that job.
const EVERYDAY_NAMES: [&str; 7] = ["test", "tests", "build", "check", "checks", "ci", "main"];

/// Of an issue that is offered again and again, only the latest remarks say where it applies.
const REMARKS_READ: usize = 5;

/// Past this many, a claim whose issue was not read could only tell a reader that there are more.
const MOST_UNREAD: usize = 200;

enum Scope {
    Tests(HashSet<Text>),
    Checks(HashSet<Text>),
    Platform(Facets),
    EveryRedCheck,
}

impl Scope {
    fn covers(&self, failure: &Failure, check: &Check) -> bool {
        match (self, &failure.identity) {
            (Self::Tests(tests), Identity::Test(name)) => tests.contains(name),
            // Without a log, nothing shows that the named test is not this job's failure.
            (Self::Tests(_), _) => !failure.has_log(),
            _ => self.covers_all_of(check),
        }
    }

    fn covers_all_of(&self, check: &Check) -> bool {
        let runs_on = |platform: &Facets, name: &str| {
            platform.lacks(name) || platform.values(name).any(|value| check.facets.has(name, value))
        };
        match self {
            Self::Tests(_) => false,
            Self::Checks(names) => names.contains(&check.name),
            Self::Platform(platform) => PLATFORM_FACETS.iter().all(|name| runs_on(platform, name)),
            Self::EveryRedCheck => true,
        }
    }
}

/// An offered issue, with what each remark about it points at.
pub struct Claim<'a> {
    pub reference: &'a Reference,
    /// Offers and denials, latest first.
    scopes: Vec<(&'a Arc<Remark>, Scope)>,
}

impl<'a> Claim<'a> {
    fn offers(&self) -> impl Iterator<Item = &(&'a Arc<Remark>, Scope)> {
        self.scopes.iter().filter(|(remark, _)| remark.mention.stance != Stance::Denies)
    }

    /// The latest remark that offers the issue for this failure.
    pub fn remark_on(&self, failure: &Failure, check: &Check) -> Option<&'a Arc<Remark>> {
        self.offers().find(|(_, scope)| scope.covers(failure, check)).map(|(remark, _)| *remark)
    }

    /// Whether the last word on this failure is that it is something else.
    pub fn is_disputed(&self, failure: &Failure, check: &Check) -> bool {
        // A platform in a denial is as often the issue's as the failure's, so only a test's name narrows one.
        let bears = |scope: &Scope| !matches!(scope, Scope::Tests(_)) || scope.covers(failure, check);
        let mut stances = self.scopes.iter().filter(|(_, scope)| bears(scope)).map(|(remark, _)| remark.mention.stance);
        stances.find(|stance| *stance != Stance::Ambiguous) == Some(Stance::Denies)
    }
}

/// Every claim, indexed so that a failure meets only those that may concern it.
#[derive(Default)]
pub struct Claims<'a> {
    all: Vec<Claim<'a>>,
    /// The issues that nobody offered, and somebody ruled out.
    denied: HashMap<&'a IssueRef, Claim<'a>>,
    by_remarked_test: HashMap<Text, Vec<usize>>,
    by_blamed_test: HashMap<Text, Vec<usize>>,
    disabling: Vec<usize>,
}

impl<'a> Claims<'a> {
    pub fn new(references: &'a [Reference], checks: &[Check], reader: &IssueReader, rules: &Rules) -> Self {
        let mut claims = Self::default();
        let is_denied =
            |reference: &Reference| reference.remarks.iter().any(|remark| remark.mention.stance == Stance::Denies);
        if !references.iter().any(|reference| reference.is_offered() || is_denied(reference)) {
            return claims;
        }
        let is_telling = |name: &&Text| !EVERYDAY_NAMES.iter().any(|word| word.eq_ignore_ascii_case(name));
        let red = Names::of_checks(
            checks.iter().filter(|check| check.state.is_red()).map(|check| &check.name).filter(is_telling),
        );
        let tested: HashSet<_> =
            checks.iter().flat_map(|check| check.facets.tags()).map(|tag| (&tag.facet, &tag.value)).collect();
        let scope = |about: &str| {
            let (named_tests, named_checks) = (reader.tests().found_in(about), red.found_in(about));
            let platform = rules.in_prose(about).named;
            if !named_tests.is_empty() {
                Scope::Tests(named_tests)
            } else if !named_checks.is_empty() {
                Scope::Checks(named_checks)
            } else if platform.tags().iter().any(|tag| tested.contains(&(&tag.facet, &tag.value))) {
                Scope::Platform(platform)
            } else {
                Scope::EveryRedCheck
            }
        };
        let claim = |reference| {
            let scopes = latest_remarks(reference).map(|remark| (remark, scope(&remark.mention.about)));
            Claim { reference, scopes: scopes.collect() }
        };
        for reference in references {
            if !reference.is_offered() {
                claims.denied.extend(is_denied(reference).then(|| (&reference.id, claim(reference))));
            } else if reference.issue.is_some() || claims.all.len() < MOST_UNREAD {
                claims.add(claim(reference), reader);
            }
        }
        claims
    }

    fn add(&mut self, claim: Claim<'a>, reader: &IssueReader) {
        let position = self.all.len();
        for (_, scope) in claim.offers() {
            let Scope::Tests(tests) = scope else { continue };
            tests.iter().for_each(|test| self.by_remarked_test.entry(test.clone()).or_default().push(position));
        }
        if let Some(reading) = claim.reference.issue.as_deref().map(|issue| reader.reading(issue)) {
            reading.tests.keys().for_each(|test| self.by_blamed_test.entry(test.clone()).or_default().push(position));
            self.disabling.extend(reading.disabled.as_ref().map(|_| position));
        }
        self.all.push(claim);
    }

    /// The remark that rules out, for this failure, an issue that nobody offered.
    pub fn denial(&self, issue: &IssueRef, failure: &Failure, check: &Check) -> Option<&'a Arc<Remark>> {
        let claim = self.denied.get(issue).filter(|claim| claim.is_disputed(failure, check))?;
        claim.scopes.iter().map(|(remark, _)| *remark).find(|remark| remark.mention.stance == Stance::Denies)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Claim<'a>> {
        self.all.iter()
    }

    /// Those whose issue may name the failure's test or quote its error.
    pub fn candidates(&self, failure: &Failure) -> Vec<&Claim<'a>> {
        let Some(test) = failure.test() else { return self.iter().collect() };
        let positions = self.by_blamed_test.get(&test.name).into_iter().flatten().merge(&self.disabling);
        positions.dedup().map(|&position| &self.all[position]).collect()
    }

    /// Those that are made for every failure of `check`.
    pub fn on_check(&self, check: &Check) -> impl Iterator<Item = &Claim<'a>> {
        self.iter().filter(|claim| claim.offers().any(|(_, scope)| scope.covers_all_of(check)))
    }

    /// Those that may be made for the failure by a test's name.
    pub fn on_test(&self, failure: &Failure) -> impl Iterator<Item = &Claim<'a>> {
        let named = failure.test().and_then(|test| self.by_remarked_test.get(&test.name)).into_iter().flatten();
        let unread = if failure.has_log() { &[][..] } else { &self.all };
        named.map(|&position| &self.all[position]).chain(unread)
    }
}

/// The latest offers and the latest denials, latest first.
fn latest_remarks(reference: &Reference) -> impl Iterator<Item = &Arc<Remark>> {
    let mut offers = reference.offers.iter().rev().take(REMARKS_READ).peekable();
    let mut denials = 0..REMARKS_READ;
    reference.remarks.iter().rev().filter(move |remark| {
        offers.next_if(|offer| Arc::ptr_eq(offer, remark)).is_some()
            || (remark.mention.stance == Stance::Denies && denials.next().is_some())
    })
}
