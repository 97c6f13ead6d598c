//! Which failures a comment's claim is about.

use std::collections::HashSet;
use std::sync::Arc;

use super::confirm::PLATFORM_FACETS;
use super::naming::Names;
use super::{Failure, Identity, Reference, Remark};
use crate::facets::Rules;
use crate::model::{Check, Facets, Text};

/// Job names that a sentence about CI uses without meaning that job.
const EVERYDAY_NAMES: [&str; 7] = ["test", "tests", "build", "check", "checks", "ci", "main"];

/// Of an issue that is offered again and again, only the latest remarks say where it applies.
const REMARKS_READ: usize = 5;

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
            (Self::Checks(names), _) => names.contains(&check.name),
            (Self::Platform(platform), _) => runs_on(check, platform),
            (Self::EveryRedCheck, _) => true,
        }
    }
}

fn runs_on(check: &Check, platform: &Facets) -> bool {
    PLATFORM_FACETS
        .iter()
        .all(|name| platform.lacks(name) || platform.values(name).any(|value| check.facets.has(name, value)))
}

/// An offered issue, with what each remark about it points at.
pub struct Claim<'a> {
    pub reference: &'a Reference,
    scopes: Vec<(&'a Arc<Remark>, Scope)>,
}

impl<'a> Claim<'a> {
    pub fn all(references: &'a [Reference], checks: &[Check], tests: &Names, rules: &Rules) -> Vec<Self> {
        let is_telling = |name: &&Text| !EVERYDAY_NAMES.iter().any(|word| word.eq_ignore_ascii_case(name));
        let red = Names::of_checks(
            checks.iter().filter(|check| check.state.is_red()).map(|check| &check.name).filter(is_telling),
        );
        let platforms: HashSet<&Facets> = checks.iter().map(|check| &check.facets).collect();
        let scope = |about: &str| {
            let (named_tests, named_checks) = (tests.found_in(about), red.found_in(about));
            let platform = rules.in_prose(about).named;
            let is_tested_here =
                |facets: &&Facets| platform.tags().iter().any(|tag| facets.has(&tag.facet, &tag.value));
            if !named_tests.is_empty() {
                Scope::Tests(named_tests)
            } else if !named_checks.is_empty() {
                Scope::Checks(named_checks)
            } else if platforms.iter().any(is_tested_here) {
                Scope::Platform(platform)
            } else {
                Scope::EveryRedCheck
            }
        };
        let claim = |reference: &'a Reference| {
            let latest = reference.offers.iter().rev().take(REMARKS_READ);
            Self { reference, scopes: latest.map(|remark| (remark, scope(&remark.mention.about))).collect() }
        };
        references.iter().filter(|reference| reference.is_offered()).map(claim).collect()
    }

    /// The latest remark that offers the issue for this failure.
    pub fn remark_on(&self, failure: &Failure, check: &Check) -> Option<&'a Arc<Remark>> {
        self.scopes.iter().find(|(_, scope)| scope.covers(failure, check)).map(|(remark, _)| *remark)
    }
}
