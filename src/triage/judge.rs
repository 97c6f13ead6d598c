//! Judges each failure by itself, then groups the alike ones into findings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::causes::Causes;
use super::confirm::IssueReader;
use super::evidence::Evidence;
use super::split::{self, Failures};
use super::{Cause, Finding, Standing, Triage, context, gate, references};
use crate::facets::Rules;
use crate::model::{Allowance, Check, Mark, Snapshot, State, Trackers};

/// Everything that a judgement depends on.
pub struct Case<'a> {
    pub snapshot: &'a Snapshot,
    pub marks: &'a [Arc<Mark>],
    pub rules: &'a Rules,
    pub trackers: &'a Trackers,
    pub has_test_lists: bool,
    /// `None` when nothing more can be fetched.
    pub allowance: Option<Allowance>,
}

pub fn judge(case: &Case) -> Triage {
    let listing = &*case.snapshot.listing;
    let evidence = Evidence::new(&case.snapshot.facts, case.allowance);
    let red = listing.checks.iter().enumerate().filter(|(_, check)| check.state.is_red());
    let by_check = red.map(|(position, check)| split::failures(position, check, &evidence)).collect_vec();
    ask_for_labels(&listing.checks, &evidence);

    let failures = by_check.iter().flat_map(|failures| failures.named.iter().chain(&failures.behind)).collect_vec();
    let reader = IssueReader::new(case.rules, &failures);
    let references = references::gather(listing, case.trackers, &evidence, |issue| reader.is_about_any_failure(issue));
    let causes = Causes::new(case, &evidence, &reader, &references, &failures, red_by_run(&listing.checks, &by_check));

    let mut judged = Vec::new();
    for failures in &by_check {
        let start = judged.len();
        judged.extend(failures.named.iter().map(|failure| causes.judge(failure)));
        if judged[start..].iter().all(|finding| finding.standing() != Standing::Open && finding.cause != Cause::Gate) {
            judged.extend(failures.behind.iter().map(|failure| causes.judge(failure)));
        }
    }
    causes.attach_claims(&mut judged);

    let untested = untested(&listing.checks, &by_check, &judged);
    let mut findings = group(judged);
    context::add_patterns(&mut findings, case);
    context::add_markers(&mut findings, case, &evidence);
    drop(causes);
    let (needs, problems) = evidence.close();
    let problems = listing.gaps.iter().chain(&listing.problems).cloned().chain(problems).unique().collect();
    Triage { findings, references, untested, problems, needs }
}

/// Judges no failures: a bare listing needs at most the runner labels that complete its facets.
pub fn survey(case: &Case, wants_facets: bool) -> Triage {
    let listing = &case.snapshot.listing;
    let evidence = Evidence::new(&case.snapshot.facts, case.allowance);
    if wants_facets {
        ask_for_labels(&listing.checks, &evidence);
    }
    let (needs, problems) = evidence.close();
    Triage {
        needs,
        problems: listing.gaps.iter().chain(&listing.problems).cloned().chain(problems).collect(),
        ..Triage::default()
    }
}

fn ask_for_labels(checks: &[Check], evidence: &Evidence) {
    for check in checks.iter().filter(|check| check.state != State::Skipped) {
        evidence.settle_facets(check);
    }
}

/// For each run, the red jobs that a gate could be mirroring.
fn red_by_run<'a>(checks: &'a [Check], by_check: &[Failures]) -> HashMap<u64, Vec<&'a Check>> {
    let own = by_check.iter().filter_map(|failures| failures.named.first()).filter(|failure| !gate::mirrors(failure));
    own.map(|failure| &checks[failure.check]).filter_map(|check| Some((check.run_id()?, check))).into_group_map()
}

fn untested(checks: &[Check], by_check: &[Failures], judged: &[Finding]) -> Vec<usize> {
    let red_runs: HashSet<u64> = checks.iter().filter(|check| check.state.is_red()).filter_map(Check::run_id).collect();
    let timed_out: HashSet<usize> = by_check
        .iter()
        .filter(|failures| failures.timed_out)
        .flat_map(|failures| &failures.named)
        .map(|failure| failure.check)
        .collect();
    // An issue or the base branch can explain a runner's fault, and the job has still tested nothing.
    let is_void = |finding: &&Finding| {
        finding.standing() == Standing::Untested || finding.first().ended_by == Some(Cause::Infrastructure)
    };
    let void: HashSet<usize> = judged.iter().filter(is_void).flat_map(Finding::checks).collect();
    let has_no_result = |position: &usize, check: &Check| match check.state {
        State::Passed => false,
        State::Skipped => check.run_id().is_some_and(|run| red_runs.contains(&run)),
        State::Failed => void.contains(position),
        State::Cancelled => !timed_out.contains(position) || void.contains(position),
        State::Missing | State::Blocked | State::Pending => true,
    };
    checks
        .iter()
        .enumerate()
        .filter(|(position, check)| has_no_result(position, check))
        .map(|(position, _)| position)
        .collect()
}

fn group(judged: Vec<Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut positions: HashMap<_, usize> = HashMap::new();
    for finding in judged {
        let decision = finding.mark.as_ref().map(|mark| (mark.verdict, mark.issue.clone(), mark.comment.clone()));
        let position =
            *positions.entry((finding.first().identity.portable(), finding.cause, decision)).or_insert(findings.len());
        match findings.get_mut(position) {
            Some(alike) => alike.absorb(finding),
            None => findings.push(finding),
        }
    }
    // What the change most likely broke comes first: a file that it edits, then what hits the most jobs.
    findings.sort_by_key(|finding| {
        (finding.standing(), finding.cause, finding.edited.is_none(), std::cmp::Reverse(finding.failures.len()))
    });
    findings
}
