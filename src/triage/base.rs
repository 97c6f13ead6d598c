//! How the same failure fares on the base branch.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::confirm::PLATFORM_FACETS;
use super::evidence::{Evidence, Seen};
use super::failure::error_identity;
use super::{Failure, Identity};
use crate::model::{Check, CheckId, Facets, Link, Listing, LogReport, Sha, State, Text, facet};

/// How many commits to go back for one with a result.
const DEPTH: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum BaseResult {
    Same {
        commit: Sha,
        job: Text,
        url: Option<Link>,
    },
    /// A like job fails there, but not in this way.
    Different,
    Passed,
    NotRun,
    Checking,
    Unknown,
}

impl BaseResult {
    /// How far the result goes towards clearing the pull request.
    pub(super) fn comfort(&self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Different => 1,
            Self::Checking => 2,
            Self::Unknown => 3,
            Self::NotRun => 4,
            Self::Same { .. } => 5,
        }
    }
}

/// The base branch's jobs that bear on one check.
struct Comparison<'a> {
    failing: Vec<(&'a Sha, &'a Check, Rc<HashSet<Identity>>)>,
    /// The result for a failure that none of them shares.
    otherwise: BaseResult,
}

pub struct Base<'a> {
    listing: &'a Listing,
    evidence: &'a Evidence<'a>,
    by_check: RefCell<HashMap<usize, Rc<Comparison<'a>>>>,
    by_job: RefCell<HashMap<&'a CheckId, Rc<HashSet<Identity>>>>,
}

impl<'a> Base<'a> {
    pub fn new(listing: &'a Listing, evidence: &'a Evidence<'a>) -> Self {
        Self { listing, evidence, by_check: RefCell::default(), by_job: RefCell::default() }
    }

    pub fn result(&self, failure: &Failure) -> Option<BaseResult> {
        let report = failure.report.as_deref().filter(|_| failure.is_comparable())?;
        let compare = || Rc::new(self.compare(&self.listing.checks[failure.check], report));
        let comparison = self.by_check.borrow_mut().entry(failure.check).or_insert_with(compare).clone();
        let identity = portable(&failure.identity);
        Some(match comparison.failing.iter().find(|(.., failures)| failures.contains(&identity)) {
            Some((commit, job, _)) => {
                BaseResult::Same { commit: (*commit).clone(), job: job.name.clone(), url: job.url.clone() }
            }
            None => comparison.otherwise.clone(),
        })
    }

    /// The commits to compare with, nearest first. Empty when they would contain the change itself.
    pub fn lineage(&self, report: Option<&LogReport>) -> Seen<&'a [Sha]> {
        let head = &self.listing.commit;
        let merged =
            report.and_then(|report| report.merged_with.as_ref()).filter(|merged| merged.head.is_same_commit(head));
        let start = merged.map_or_else(|| self.evidence.merge_base(head), |merged| Seen::Known(&merged.base));
        let Seen::Known(start) = start else { return start.map(|_| &[][..]) };
        if start.is_same_commit(head) {
            return Seen::Known(&[]);
        }
        self.evidence
            .history(start)
            .map(|commits| if commits.contains(head) { &[] } else { &commits[..commits.len().min(DEPTH)] })
    }

    fn compare(&self, check: &Check, report: &LogReport) -> Comparison<'a> {
        let mut comparison = Comparison { failing: Vec::new(), otherwise: BaseResult::NotRun };
        comparison.otherwise = match self.walk(check, report, &mut comparison.failing) {
            Ok(result) | Err(result) => result,
        };
        comparison
    }

    /// Stops with an error at the first fact that is not there: an older commit must not answer for a nearer one.
    fn walk(
        &self,
        check: &Check,
        report: &LogReport,
        failing: &mut Vec<(&'a Sha, &'a Check, Rc<HashSet<Identity>>)>,
    ) -> Result<BaseResult, BaseResult> {
        required(self.evidence.settle_facets(check))?;
        let mut answered = HashSet::new();
        for commit in required(self.lineage(Some(report)))? {
            let jobs = required(self.evidence.base_checks(commit))?
                .iter()
                .filter(|job| matches!(job.state, State::Passed | State::Failed));
            let jobs: Vec<_> = jobs
                .filter(|job| !answered.contains(&(&job.workflow, &job.name)) && agree(&check.facets, &job.facets))
                .collect();
            answered.extend(jobs.iter().map(|job| (&job.workflow, &job.name)));

            let mut unread = None;
            for job in jobs.iter().copied().filter(|job| job.state == State::Failed && job.job_id().is_some()) {
                match self.failures_of(job) {
                    Ok(failures) => failing.push((commit, job, failures)),
                    Err(result) => unread = Some(result),
                }
            }
            unread.map_or(Ok(()), Err)?;

            let namesakes: Vec<_> = jobs.iter().filter(|job| job.name == check.name).collect();
            let counterparts = if namesakes.is_empty() {
                jobs.iter().filter(|job| is_alike(&check.facets, &job.facets)).collect()
            } else {
                namesakes
            };
            if !counterparts.is_empty() {
                let any_failed = counterparts.iter().any(|job| job.state == State::Failed);
                return Ok(if any_failed { BaseResult::Different } else { BaseResult::Passed });
            }
        }
        Ok(BaseResult::NotRun)
    }

    fn failures_of(&self, job: &'a Check) -> Result<Rc<HashSet<Identity>>, BaseResult> {
        let (facets, report) = (self.evidence.settle_facets(job), self.evidence.log(job));
        let report = required(facets).and(required(report))?;
        let read = || Rc::new(report.map(|report| identities(report)).unwrap_or_default());
        Ok(self.by_job.borrow_mut().entry(&job.id).or_insert_with(read).clone())
    }
}

fn required<T>(seen: Seen<T>) -> Result<T, BaseResult> {
    match seen {
        Seen::Known(value) => Ok(value),
        Seen::Awaited => Err(BaseResult::Checking),
        Seen::Lacking => Err(BaseResult::Unknown),
    }
}

/// Errors are compared only where no test failed.
fn identities(report: &LogReport) -> HashSet<Identity> {
    if report.tests.is_empty() {
        report.error.iter().chain(&report.further_errors).filter_map(|error| error_identity(&error.text)).collect()
    } else {
        report.tests.iter().map(|test| portable(&Identity::Test(test.name.clone()))).collect()
    }
}

fn portable(identity: &Identity) -> Identity {
    match identity {
        Identity::Test(name) if name.contains('\\') => Identity::Test(name.replace('\\', "/").into()),
        other => other.clone(),
    }
}

/// No facet contradicts, and a failure on a GPU runtime does not speak for a job that uses none.
fn agree(check: &Facets, base: &Facets) -> bool {
    PLATFORM_FACETS.iter().chain([&facet::BUILD]).all(|&name| {
        let is_unstated = base.lacks(name) || (check.lacks(name) && name != facet::ADAPTER);
        let (mine, theirs) = (|| check.values(name), || base.values(name));
        is_unstated
            || (!check.lacks(name)
                && (mine().all(|value| base.has(name, value)) || theirs().all(|value| check.has(name, value))))
    })
}

/// Whether a base job runs on just the check's platform, so that its result stands for the check's.
fn is_alike(check: &Facets, base: &Facets) -> bool {
    let stated = |facets: &Facets| [facet::ADAPTER, facet::COMPILER, facet::OS].map(|name| !facets.lacks(name));
    stated(check) == stated(base) && (!check.lacks(facet::ADAPTER) || !check.lacks(facet::COMPILER))
}
