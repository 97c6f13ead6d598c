//! Missing evidence is never good news.

use std::collections::HashSet;

use checksift::model::{Issue, State, Verdict};
use checksift::triage::{Standing, Triage};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::jobs::*;
use crate::marks::{decision, mark};
use crate::pull::{Pr, pr};

const FEED: &str = "error: feed returned HTTP 503 for package base-libs";

fn jobs() -> Vec<Job> {
    vec![
        fails(LINUX, &["Pool.Grows"]),
        fails(WINDOWS, &["Pool.Grows", "Pool.Leaks"]),
        fails("unit", &["Pool.Leaks"]).on_runner("macos-15"),
        failed("build (Linux)", COMPILE_ERROR),
        failed("restore (Linux)", FEED),
        job("gpu (Linux)", State::Failed).annotated(LOST_RUNNER),
        job("gpu (Windows)", State::Failed).annotated(LOST_RUNNER).cut_off_after(&gtest(&["Pool.Grows"], "no room")),
        cancelled("soak (Linux)", TIMEOUT).printing("Running"),
        cancelled("docs (Linux)", "The run was canceled by @maintainer."),
        gate("CI"),
    ]
}

fn issues() -> Vec<Issue> {
    vec![
        issue(1, "Pool.Grows is flaky", ""),
        issue(2, "Pool.Leaks is flaky", "Seen on Windows."),
        closed(issue(3, "Pool.Leaks hangs", "")),
        issue(4, "The build is broken", COMPILE_ERROR),
        known_build_error(5, r#"{"ErrorMessage": "feed returned HTTP 503"}"#),
        labelled("skipped", issue(6, "DISABLED Pool.Leaks", "Platforms: mac")),
    ]
}

fn some<T: Clone + 'static>(items: Vec<T>) -> impl Strategy<Value = Vec<usize>> {
    subsequence((0..items.len()).collect::<Vec<_>>(), 0..=items.len())
}

const COMMENTS: [&str; 6] = [
    "Known flake: #1",
    "Known flake: #2",
    "Known flake: #3",
    "See #4",
    "This failure is not #1",
    "This failure is not #5",
];

/// The failures that are open, by check and identity.
fn open(triage: &Triage) -> HashSet<(usize, String)> {
    let failures = triage.open().flat_map(|finding| &finding.failures);
    failures.map(|failure| (failure.check, format!("{:?}", failure.identity))).collect()
}

fn open_checks(triage: &Triage) -> HashSet<usize> {
    open(triage).into_iter().map(|(check, _)| check).collect()
}

fn check_each_fact(pr: &Pr) -> Result<(), TestCaseError> {
    let mut early = Vec::new();
    let (_, whole) = pr.settle(|triage| early.push(open_checks(triage)));
    for need in &whole.needs {
        let less = pr.clone().without(need.clone()).triage();
        let is_reported = less.problems.iter().any(|problem| problem.ends_with("HTTP 502"));
        prop_assert!(open(&whole).is_subset(&open(&less)) || is_reported, "without {need:?}");
        // Even when reported, a loss closes no check but a marked one or a gate, whose siblings it may blur.
        let is_own_word = |check: &usize| {
            let mut findings = less.findings.iter().filter(|finding| finding.checks().any(|it| it == *check));
            findings.any(|finding| finding.mark.is_some()) || pr.listing.checks[*check].name.as_str() == "CI"
        };
        let closed = &open_checks(&whole) - &open_checks(&less);
        prop_assert!(closed.iter().all(is_own_word), "{closed:?} closed without {need:?}");
    }
    if pr.marks.is_empty() {
        let mut stays_open = open_checks(&whole);
        stays_open.retain(|&check| pr.listing.checks[check].name.as_str() != "CI");
        prop_assert!(early.iter().all(|open| stays_open.is_subset(open)), "excused while loading");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn losing_a_fact_never_closes_a_finding_in_silence(
        own in some(jobs()),
        base in prop::collection::vec(some(jobs()), 0..3),
        filed in some(issues()),
        comments in subsequence(COMMENTS.to_vec(), 0..=COMMENTS.len()),
        edited in select(vec!["README.md", "test/check.cpp"]),
        description in select(vec!["", "Fixes #1"]),
        verdict in select(vec![None, None, Some(Verdict::Known), Some(Verdict::Real)]),
    ) {
        let (jobs, issues) = (jobs(), issues());
        let chosen = |positions: &[usize]| positions.iter().map(|&position| jobs[position].clone()).collect::<Vec<_>>();
        let mut pr = pr(chosen(&own)).editing(edited).described(description);
        pr = base.iter().fold(pr, |pr, commit| pr.on_base(chosen(commit)));
        pr = filed.iter().fold(pr, |pr, &position| pr.issue(issues[position].clone()));
        pr = comments.iter().fold(pr, |pr, comment| pr.comment(comment));
        if let Some(verdict) = verdict.filter(|_| !own.is_empty()) {
            mark(&mut pr, Some(&decision(verdict)), 50);
        }
        check_each_fact(&pr)?;
    }
}

#[test]
fn logs_past_the_limit_are_reported_and_excuse_nothing() {
    let mut pr =
        pr([LINUX, WINDOWS].map(|job| fails(job, &["Pool.Grows"]))).claiming(issue(1, "Pool.Grows is flaky", ""));
    pr.allowance.logs = 1;
    let triage = pr.triage();
    let standings: Vec<_> = triage.findings.iter().map(|finding| finding.standing()).collect();
    assert_eq!(standings, [Standing::Open, Standing::Explained]);
    assert_eq!(triage.problems, [format!("No log for {WINDOWS}: past the limit of 1").into()]);
}

#[test]
fn cut_off_logs_are_reported_in_one_line() {
    let triage = pr([LINUX, WINDOWS].map(|name| job(name, State::Failed).cut_off_after(COMPILE_ERROR))).triage();
    assert_eq!(triage.problems, ["Only part of the log for 2 jobs: the end is cut off".into()]);
}
