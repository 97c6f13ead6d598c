//! How the same failure fares on the base branch.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::evidence::{Evidence, Seen};
use super::failure::portable;
use super::platform::{agree, agree_closely, is_alike};
use super::split::error_identity;
use super::{Failure, Identity};
use crate::model::{Check, CheckId, Facets, Link, Listing, LogReport, Sha, State, Tag, Text, facet};

/// How many commits with checks to go through for one with a result. Those with none, as between nightly runs, are free.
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

/// A check's facets without its workflow, which says nothing about where it runs.
type Platform<'a> = &'a [Tag];

fn platform(check: &Check) -> Platform<'_> {
    let tags = check.facets.tags();
    tags.split_last().filter(|(last, _)| last.facet.as_str() == facet::WORKFLOW).map_or(tags, |(_, rest)| rest)
}

/// A commit's jobs on one platform.
struct Cohort<'a> {
    facets: &'a Facets,
    failed: Vec<&'a Check>,
}

/// One base commit's jobs, but for those that have a result on a nearer one.
struct Commit<'a> {
    sha: &'a Sha,
    has_checks: bool,
    by_name: HashMap<&'a Text, Vec<&'a Check>>,
    cohorts: Vec<Cohort<'a>>,
    /// The failures of each job whose log has been looked for; `None` where it has none.
    read: HashMap<&'a CheckId, Option<HashSet<Identity>>>,
    /// A job for each platform that has the failure.
    by_failure: HashMap<Identity, Vec<&'a Check>>,
    /// For each platform: the result of jobs just like it, once every log that bears on it is read.
    by_platform: HashMap<Platform<'a>, Result<Option<BaseResult>, BaseResult>>,
}

fn has_result(job: &Check) -> bool {
    matches!(job.state, State::Passed | State::Failed)
}

impl<'a> Commit<'a> {
    fn new(sha: &'a Sha, jobs: &'a [Check], nearer: &[Self]) -> Self {
        let is_answered = |job: &Check| {
            let mut namesakes = nearer.iter().filter_map(|commit| commit.by_name.get(&job.name)).flatten();
            namesakes.any(|namesake| namesake.workflow == job.workflow && has_result(namesake))
        };
        let has_checks = !jobs.is_empty();
        let jobs = jobs.iter().filter(|job| !is_answered(job)).collect_vec();
        let finished = || jobs.iter().copied().filter(|job| has_result(job));
        let mut failed = finished().filter(|job| job.state == State::Failed).into_group_map_by(|job| platform(job));
        let cohort =
            |job: &'a Check| Cohort { facets: &job.facets, failed: failed.remove(platform(job)).unwrap_or_default() };
        Self {
            sha,
            has_checks,
            cohorts: finished().unique_by(|job| platform(job)).map(cohort).collect(),
            by_name: jobs.iter().copied().into_group_map_by(|job| &job.name),
            read: HashMap::new(),
            by_failure: HashMap::new(),
            by_platform: HashMap::new(),
        }
    }

    fn read_platform(&mut self, check: &'a Check, evidence: &Evidence) -> Result<Option<BaseResult>, BaseResult> {
        if let Some(known) = self.by_platform.get(platform(check)) {
            return known.clone();
        }
        let (mut unread, mut any_failed) = (None, None);
        for cohort in &self.cohorts {
            if !agree(&check.facets, cohort.facets) {
                unread = unsettled(check, cohort.failed.iter().copied(), evidence).or(unread);
                continue;
            }
            for &job in cohort.failed.iter().filter(|job| job.job_id().is_some()) {
                let (facets, log) = (evidence.settle_facets(job), evidence.log(job));
                match required(facets).and(required(log)) {
                    Ok(_) if self.read.contains_key(&job.id) => {}
                    Ok(report) => {
                        let failures = report.map(|report| identities(report));
                        for failure in failures.iter().flatten() {
                            let jobs = self.by_failure.entry(failure.clone()).or_default();
                            jobs.extend(jobs.last().is_none_or(|last| platform(last) != platform(job)).then_some(job));
                        }
                        self.read.insert(&job.id, failures);
                    }
                    Err(result) => unread = Some(result),
                }
            }
            if is_alike(&check.facets, cohort.facets) {
                any_failed = any_failed.max(Some(!cohort.failed.is_empty()));
            }
        }
        let result = unread.map_or(Ok(any_failed.map(outcome)), Err);
        self.by_platform.insert(platform(check), result.clone());
        result
    }

    /// `None` where an earlier commit must answer.
    fn result(&mut self, check: &'a Check, failure: &Identity, evidence: &Evidence) -> Option<BaseResult> {
        let of_platform = self.read_platform(check, evidence);
        let agrees = |job: &&Check| agree(&check.facets, &job.facets);
        let namesakes = self.by_name.get(&check.name).into_iter().flatten().copied().filter(agrees).collect_vec();
        let others = self.by_name.get(&check.name).into_iter().flatten().copied();
        let of_platform = unsettled(check, others.filter(|job| !agrees(job)), evidence).map_or(of_platform, Err);
        let is_answered = namesakes.iter().any(|job| has_result(job));
        // Where the very job has a result, another one must be all but the same to overrule it.
        let speaks = |job: &&Check| agrees(job) && (!is_answered || agree_closely(&check.facets, &job.facets));
        let has_it =
            |job: &&Check| self.read.get(&job.id).is_some_and(|read| read.iter().any(|it| it.contains(failure)));
        let other = || self.by_failure.get(failure)?.iter().copied().find(speaks);
        if let Some(job) = namesakes.iter().copied().find(has_it).or_else(other) {
            return Some(BaseResult::Same { commit: self.sha.clone(), job: job.name.clone(), url: job.url.clone() });
        }
        match of_platform {
            // An older commit must not answer for a nearer one that could not be read.
            Err(result) => Some(result),
            Ok(_) if namesakes.iter().any(|job| self.read.get(&job.id) == Some(&None)) => {
                evidence.report("Base branch not compared: the server has no log for a job that failed there");
                Some(BaseResult::Unknown)
            }
            Ok(_) if is_answered => Some(outcome(namesakes.iter().any(|job| job.state == State::Failed))),
            // The job was cancelled here, or is still running, and its neighbours may run other tests.
            Ok(_) if !namesakes.is_empty() => None,
            Ok(result) => result,
        }
    }
}

/// Asks for the runners of the `jobs` that name no system, since that may be all that keeps them from agreeing.
fn unsettled<'a>(check: &Check, jobs: impl Iterator<Item = &'a Check>, evidence: &Evidence) -> Option<BaseResult> {
    if check.facets.lacks(facet::OS) {
        return None;
    }
    jobs.filter_map(|job| required(evidence.settle_facets(job)).err()).max_by_key(BaseResult::comfort)
}

fn outcome(any_failed: bool) -> BaseResult {
    if any_failed { BaseResult::Different } else { BaseResult::Passed }
}

pub struct Base<'a> {
    listing: &'a Listing,
    evidence: &'a Evidence<'a>,
    /// The commits read so far, by the nearest of them.
    commits: RefCell<HashMap<&'a Sha, Vec<Commit<'a>>>>,
}

impl<'a> Base<'a> {
    pub fn new(listing: &'a Listing, evidence: &'a Evidence<'a>) -> Self {
        Self { listing, evidence, commits: RefCell::default() }
    }

    pub fn result(&self, failure: &Failure) -> Option<BaseResult> {
        let report = failure.report.as_deref().filter(|_| failure.is_comparable())?;
        let (Ok(result) | Err(result)) = self.walk(failure, report);
        Some(result)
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
        self.evidence.history(start).map(|commits| if commits.contains(head) { &[] } else { commits })
    }

    /// Stops with an error at the first fact that is not there.
    fn walk(&self, failure: &Failure, report: &LogReport) -> Result<BaseResult, BaseResult> {
        let (check, identity) = (&self.listing.checks[failure.check], failure.identity.portable());
        required(self.evidence.settle_facets(check))?;
        let lineage = required(self.lineage(Some(report)))?;
        let mut commits = self.commits.borrow_mut();
        let commits = commits.entry(lineage.first().ok_or(BaseResult::NotRun)?).or_default();
        for (depth, sha) in lineage.iter().enumerate() {
            if commits.iter().take(depth).filter(|commit| commit.has_checks).count() == DEPTH {
                break;
            }
            if depth == commits.len() {
                // Where commit after commit has no checks, asking for one at a time would take a round trip for each.
                if commits.len() > 1 && !commits.iter().any(|commit| commit.has_checks) {
                    lineage[depth..].iter().take(DEPTH).for_each(|sha| _ = self.evidence.base_checks(sha));
                }
                let commit = Commit::new(sha, required(self.evidence.base_checks(sha))?, commits);
                commits.push(commit);
            }
            if let Some(result) = commits[depth].result(check, &identity, self.evidence) {
                return Ok(result);
            }
        }
        Ok(BaseResult::NotRun)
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
        report.tests.iter().map(|test| Identity::Test(portable(&test.name))).collect()
    }
}
