//! Cancellations, timeouts, faults of the CI system, gates, and what counts as not tested.

use checksift::model::{Need, State};

use crate::jobs::*;
use crate::pull::{assert_each, pr};

const SUPERSEDED: &str = "Canceling since a higher priority waiting request for ci-900 exists";
const FAIL_FAST: &str = "The strategy configuration was canceled because \"test.linux\" failed";
const STOPPED: &str = "The operation was canceled.";
const BILLING: &str = "The job was not started because your account is locked due to a billing issue.";
const DISK_FULL: &str = "cp: error writing 'out/kit.a': No space left on device";

#[test]
fn cancellations_with_one_cause_are_one_untested_finding() {
    for (reasons, wanted) in [
        ([SUPERSEDED, "Canceling since a higher priority waiting request for 'other' exists"], "superseded"),
        ([FAIL_FAST, "The job was canceled because \"other\" failed."], "fail-fast"),
        (["The run was canceled by @maintainer.", STOPPED], "cancelled"),
    ] {
        let pr = pr([cancelled(LINUX, reasons[0]).annotated(STOPPED), cancelled(WINDOWS, reasons[1]).in_run(2)]);
        let triage = pr.triage();
        assert_eq!((pr.causes().as_str(), triage.untested, triage.problems), (wanted, vec![0, 1], vec![]));
        assert!(!triage.needs.iter().any(|need| matches!(need, Need::Log(_))), "no log is spent on them");
    }
}

#[test]
fn a_timeout_is_open_however_much_it_looks_like_a_cancellation() {
    let reasons = [
        TIMEOUT,
        "The job running on runner box-1 has exceeded the maximum execution time of 360 minutes.",
        "The action 'Test' has timed out after 5 minutes.",
        "Job stopped: time limit reached",
    ];
    let timed_out = |reason: &&str| cancelled(LINUX, STOPPED).annotated(reason).printing(DISK_FULL);
    assert_each("unexplained", reasons, |reason| pr([timed_out(reason)]).on_base([timed_out(reason)]));
    assert_eq!(pr([timed_out(&TIMEOUT).annotated(FAIL_FAST)]).causes(), "unexplained");
    assert_eq!(pr([timed_out(&TIMEOUT)]).claiming(issue(1, "CI is slow", TIMEOUT)).causes(), "claimed");
}

#[test]
fn a_timeout_that_only_the_conclusion_tells_is_open() {
    let mut pr = pr([failed(LINUX, COMPILE_ERROR)]).on_base([failed(LINUX, COMPILE_ERROR)]);
    pr.listing.checks[0].timed_out = true;
    assert_eq!(pr.causes(), "unexplained");
}

#[test]
fn a_cancellation_whose_reason_was_not_fetched_stays_open() {
    let pr = pr([cancelled(LINUX, SUPERSEDED)]);
    let pr = pr.clone().without(Need::Annotations(pr.id(0)));
    assert_eq!((pr.causes().as_str(), pr.triage().problems.len()), ("unexplained", 1));
}

#[test]
fn what_failed_before_a_cancellation_is_a_finding_too() {
    for job in [fails(LINUX, &["Pool.Grows"]), failed(LINUX, COMPILE_ERROR)] {
        assert_eq!(pr([Job { state: State::Cancelled, ..job }.annotated(FAIL_FAST)]).causes(), "unexplained fail-fast");
    }
    let tidying = Job { state: State::Cancelled, ..failed(LINUX, "cp: cannot stat 'report.xml'") };
    assert_eq!(pr([tidying.annotated(FAIL_FAST)]).causes(), "fail-fast");
}

#[test]
fn a_fault_of_the_ci_system_leaves_the_job_untested() {
    let red = || job(LINUX, State::Failed);
    let jobs = [
        red().annotated(LOST_RUNNER),
        red().annotated(LOST_RUNNER).cut_off_after("[12/90] Building CXX object error.cpp.o"),
        red().annotated(BILLING),
        cancelled(LINUX, "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s"),
        failed(LINUX, DISK_FULL),
    ];
    for (index, job) in jobs.into_iter().enumerate() {
        let (pr, wanted) = (pr([job]), ("infrastructure", vec![0], vec![]));
        assert_eq!((pr.causes().as_str(), pr.triage().untested, pr.triage().problems), wanted, "{index}");
    }
}

#[test]
fn lost_runners_are_one_finding_whatever_their_names() {
    let lost = |name, runner| job(name, State::Failed).annotated(&LOST_RUNNER.replace("box-1", runner));
    assert_eq!(pr([lost(LINUX, "box-1"), lost(WINDOWS, "GitHub Actions 12")]).causes(), "infrastructure");
}

#[test]
fn a_fault_does_not_cover_a_failure_of_the_jobs_own() {
    let red = || job(LINUX, State::Failed);
    let jobs = [
        ("a test's words", failed(LINUX, &gtest(&["Disk.Fills"], "write: No space left on device"))),
        ("a step's words", fails(LINUX, &["Queue.Starts"]).annotated(BILLING)),
        ("a step failed first", failed(LINUX, "ld: undefined reference to `grow'").annotated(LOST_RUNNER)),
        ("a step failed, and the log is lost", red().annotated(EXIT).annotated(LOST_RUNNER)),
        ("an error, then a lost runner", red().annotated(LOST_RUNNER).cut_off_after(COMPILE_ERROR)),
        ("the same, in the log", red().printing(&format!("{COMPILE_ERROR}\n##[error]{LOST_RUNNER}"))),
        ("an error, then a full disk", failed(LINUX, &format!("{COMPILE_ERROR}\n{DISK_FULL}"))),
        (
            "a retried download",
            failed(LINUX, &format!("Could not resolve host: github.com\nRetrying\n{COMPILE_ERROR}")),
        ),
    ];
    for (what, job) in jobs {
        let pr = pr([job]);
        assert_eq!((pr.causes().as_str(), pr.triage().untested), ("unexplained", vec![]), "{what}");
    }
}

#[test]
fn a_fault_that_the_base_shares_has_still_tested_nothing() {
    let pr = pr([failed(LINUX, DISK_FULL)]).on_base([failed(LINUX, DISK_FULL)]);
    assert_eq!((pr.causes().as_str(), pr.triage().untested), ("fails-on-base", vec![0]));
}

#[test]
fn a_gate_mirrors_red_jobs_in_its_run_and_is_never_untested() {
    let pr = pr([gate("All green"), cancelled(LINUX, SUPERSEDED)]);
    assert_eq!((pr.causes().as_str(), pr.triage().untested), ("gate superseded", vec![1]));
}

#[test]
fn a_gate_may_list_the_results_that_it_waited_for() {
    let printing = |log: &&str| pr([Job { started: 30, ..failed("CI summary", log) }, cancelled(LINUX, SUPERSEDED)]);
    let results =
        ["test: cancelled\nbuild: success", "Job test finished with result failure", "Some required jobs failed: test"];
    assert_each("gate superseded", results, printing);
    let own =
        ["lint: failure", "error: test coverage upload failure", "test: cancelled\nerror: the licence header is wrong"];
    assert_each("unexplained superseded", own, printing);
}

#[test]
fn a_gate_with_nothing_to_mirror_is_open() {
    assert_eq!(pr([gate("CI"), passed(LINUX)]).causes(), "unexplained");
    assert_eq!(pr([gate("CI"), gate("Summary")]).causes(), "unexplained unexplained");
    assert_eq!(pr([gate("CI"), cancelled(LINUX, SUPERSEDED).in_run(2)]).causes(), "unexplained superseded");
}

#[test]
fn a_gate_with_a_failure_of_its_own_is_open() {
    let late = |job| Job { started: 30, ..job };
    let jobs = [
        ("a test", late(fails("CI", &["Pool.Grows"]))),
        ("an error", late(failed("CI", &format!("{COMPILE_ERROR}\nSome required jobs failed")))),
        ("a timeout", gate("CI").annotated(TIMEOUT)),
        ("a script that fails in silence", late(failed("CI", ""))),
        ("no log", late(job("CI", State::Failed))),
    ];
    for (what, job) in jobs {
        assert_eq!(pr([job, cancelled(LINUX, SUPERSEDED)]).causes(), "unexplained superseded", "{what}");
    }
}

#[test]
fn what_has_no_result_is_untested_and_a_skipped_job_only_in_a_red_run() {
    let waiting = [State::Missing, State::Blocked, State::Pending].map(|state| job(state.name(), state));
    let skipped = [job("behind a failure", State::Skipped), job("not needed", State::Skipped).in_run(2)];
    let pr = pr(waiting.into_iter().chain(skipped).chain([fails(LINUX, &["Pool.Grows"]), passed(WINDOWS)]));
    let untested: Vec<_> = pr.triage().untested.iter().map(|&at| pr.listing.checks[at].name.as_str()).collect();
    assert_eq!(untested, ["missing", "blocked", "pending", "behind a failure"]);
}

#[test]
fn a_job_that_was_stopped_after_six_hours_for_no_stated_reason_timed_out() {
    for (minutes, reason, wanted) in
        [(360, STOPPED, "unexplained"), (359, STOPPED, "cancelled"), (400, SUPERSEDED, "superseded")]
    {
        let mut pr = pr([cancelled(LINUX, reason)]);
        pr.listing.checks[0].finished = Some(at(10 + minutes));
        assert_eq!(pr.causes(), wanted, "{minutes}");
    }
}

#[test]
fn a_job_that_could_not_be_set_up_is_untested_unless_its_log_blames_the_workflow() {
    const PULL: &str = "Docker pull failed with exit code 1";
    let reasons = [
        "Failed to resolve action download info.",
        "Failed to download archive 'https://a.test' after 3 attempts.",
        PULL,
    ];
    let red = |reason: &&str| job(LINUX, State::Failed).annotated(reason);
    assert_each("infrastructure", reasons, |reason| pr([red(reason)]));
    assert_each("infrastructure", reasons, |reason| pr([red(reason).printing(&format!("##[error]{reason}"))]));
    let misnamed = format!("Error response from daemon: manifest for kit:tpyo not found\n##[error]{PULL}");
    assert_eq!(pr([red(&PULL).printing(&misnamed)]).causes(), "unexplained");
}

#[test]
fn a_summary_job_that_exits_at_once_after_a_red_one_is_a_gate() {
    let brief = |&(name, log, started): &(&str, &str, i64)| {
        let mut pr = pr([Job { started, ..failed(name, log) }, cancelled(LINUX, SUPERSEDED)]);
        pr.listing.checks[0].finished = Some(at(started));
        pr
    };
    assert_each("gate superseded", [("Required checks", "", 30), ("ci-ok", "", 30)], brief);
    let own =
        [("Merge conflicts", "", 30), ("CI", "", 10), ("CI", COMPILE_ERROR, 30), ("CI", "a.c lacks a licence", 30)];
    assert_each("unexplained superseded", own, brief);
}
