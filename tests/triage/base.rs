//! Comparison with the base branch.

use checksift::model::{Need, State};
use checksift::triage::BaseResult;

use crate::jobs::*;
use crate::pull::{HEAD, Pr, assert_each, pr, sha};

fn grows(job: &str) -> Job {
    fails(job, &["Pool.Grows"])
}

fn red() -> Pr {
    pr([grows(LINUX)])
}

#[test]
fn the_result_is_same_different_passed_or_not_run() {
    let same = red().on_base([grows("e2e / Linux GCC"), grows(LINUX)]);
    assert_eq!(same.causes(), "fails-on-base");
    assert!(matches!(same.finding().base, Some(BaseResult::Same { job, .. }) if job.as_str() == LINUX));
    for (job, wanted) in [
        (fails(LINUX, &["Pool.GrowsTwice"]), BaseResult::Different),
        (passed(LINUX), BaseResult::Passed),
        (passed("lint"), BaseResult::NotRun),
    ] {
        let pr = red().on_base([job]);
        assert_eq!((pr.causes().as_str(), pr.finding().base), ("unexplained", Some(wanted)));
    }
}

#[test]
fn a_job_of_any_name_counts_if_its_facets_agree() {
    let agreeing = [
        (LINUX, "post-commit / Linux GCC"),
        (LINUX, "nightly (ubuntu-22.04, gcc-12)"),
        (LINUX, "unit tests"),
        ("test", "nightly (ubuntu-24.04, clang, Release)"),
        ("test (HIP, ubuntu-24.04)", "nightly (ROCm, Linux)"),
    ];
    assert_each("fails-on-base", agreeing, |(own, base)| pr([grows(own)]).on_base([grows(base)]));
    let others = [
        (LINUX, WINDOWS),
        (LINUX, "test (ubuntu-24.04, clang-19)"),
        (LINUX, "test (CUDA, ubuntu-24.04, gcc-14)"),
        (LINUX, "test (ubuntu-24.04, gcc-14, arm64)"),
        ("test (Linux, Debug)", "test (Linux, Debug, ASan)"),
        ("test (Linux, Debug)", "test (Linux, Release)"),
        ("test (Linux, C++17)", "test (Linux, C++20)"),
        ("test (HIP, Linux)", "test (CUDA, Linux)"),
        ("test", WINDOWS),
        (WINDOWS, "unit tests"),
    ];
    assert_each("unexplained", others, |(own, base)| pr([grows(own)]).on_base([grows(base)]));
    assert_eq!(
        pr([grows("a").on_runner("macos-15")]).on_base([grows("b").on_runner("ubuntu-24.04")]).causes(),
        "unexplained"
    );
}

#[test]
fn a_base_jobs_runner_is_looked_up_before_it_is_ruled_out() {
    let on_windows = |job: Job| job.on_runner("windows-2022");
    let own = || pr([on_windows(grows("test"))]);
    assert_eq!(own().on_base([on_windows(grows("nightly"))]).causes(), "fails-on-base");
    let fixed = own().on_base([grows("nightly (Windows)")]).on_base([on_windows(passed("test"))]);
    assert_eq!(fixed.finding().base, Some(BaseResult::Passed));
}

#[test]
fn another_version_does_not_overrule_the_jobs_own_pass() {
    assert_eq!(red().on_base([passed(LINUX), grows("test (ubuntu-24.04, gcc-12)")]).causes(), "unexplained");
    assert_eq!(red().on_base([passed(LINUX), grows("e2e / Linux GCC")]).causes(), "fails-on-base");
}

#[test]
fn each_failure_of_a_job_is_compared_by_itself() {
    let pr = pr([fails(LINUX, &["Pool.Grows", "Pool.Leaks"]), grows(WINDOWS)]).on_base([grows(LINUX), passed(WINDOWS)]);
    assert_eq!(pr.causes(), "unexplained unexplained fails-on-base");
}

#[test]
fn only_a_specific_error_is_compared_and_only_where_no_test_failed() {
    let both = |log: &&str| pr([failed(LINUX, log)]).on_base([failed(LINUX, &log.replace(":12:", ":14:"))]);
    assert_each("fails-on-base", [COMPILE_ERROR], both);
    let timeout = "##[error]The action 'Test' has timed out after 5 minutes.";
    assert_each("unexplained", ["", "make: *** [Makefile:2: all] Error 2", "Segmentation fault", timeout], both);
    let in_test = failed(LINUX, &gtest(&["Pool.Grows"], COMPILE_ERROR));
    assert_eq!(pr([failed(LINUX, COMPILE_ERROR)]).on_base([in_test]).causes(), "unexplained");
}

#[test]
fn the_nearest_commit_with_a_result_answers() {
    assert_eq!(red().on_base([grows(LINUX)]).on_base([passed(LINUX)]).causes(), "unexplained");
    let shard = "test (ubuntu-24.04, gcc-14, shard 2)";
    for nearer in [vec![], vec![job(LINUX, State::Pending)], vec![job(LINUX, State::Cancelled), passed(shard)]] {
        assert_eq!(red().on_base([grows(LINUX)]).on_base(nearer).causes(), "fails-on-base");
    }
    assert_eq!(red().on_base([grows("unit tests")]).on_base([passed("unit tests")]).causes(), "unexplained");
}

#[test]
fn an_older_commit_never_answers_for_one_that_was_not_read() {
    let pr = red().on_base([grows(LINUX)]);
    let absent_log = pr.clone().on_base([job(LINUX, State::Failed)]);
    let expired_log = absent_log.clone().without(Need::Log(absent_log.base[1][0].id.clone()));
    for pr in [pr.on_base([passed(LINUX)]).without(Need::BaseChecks(sha(1))), absent_log, expired_log] {
        assert_eq!((pr.causes().as_str(), pr.finding().base), ("unexplained", Some(BaseResult::Unknown)));
        assert_eq!(pr.triage().problems.len(), 1);
    }
}

#[test]
fn the_commit_that_the_run_merged_with_outranks_the_merge_base() {
    let merging = |head| {
        let line = format!("HEAD is now at 1234567 Merge {} into {}", sha(head), sha(1));
        let job = failed(LINUX, &format!("{line}\n{}", gtest(&["Pool.Grows"], "no room")));
        let mut pr = pr([job]).on_base([grows(LINUX)]).on_base([passed(LINUX)]);
        pr.merge_base = Some(sha(0));
        pr.causes()
    };
    assert_eq!(merging(HEAD), "unexplained");
    assert_eq!(merging(7), "fails-on-base", "a merge of some other commit says nothing");
}

#[test]
fn a_base_that_contains_the_pull_request_excuses_nothing() {
    for head in [sha(0), sha(1)] {
        let mut pr = red().on_base([grows(LINUX)]).on_base([grows(LINUX)]);
        pr.listing.commit = head;
        assert_eq!(pr.causes(), "unexplained");
    }
}

#[test]
fn a_known_issue_outranks_the_base_and_the_base_a_claim() {
    let pr = red().on_base([grows(LINUX)]);
    let flake = issue(1, "Pool.Grows is flaky", "");
    assert_eq!(pr.clone().claiming(flake.clone()).causes(), "known-issue");
    assert_eq!(pr.claiming(closed(flake)).causes(), "fails-on-base");
}

#[test]
fn commits_with_no_checks_do_not_count_towards_how_far_back_a_result_may_be() {
    let behind = |later: &[Job]| (0..10).fold(red().on_base([grows(LINUX)]), |pr, _| pr.on_base(later.to_vec()));
    assert_eq!(behind(&[]).causes(), "fails-on-base");
    assert_eq!(behind(&[passed("lint")]).causes(), "unexplained");
}
