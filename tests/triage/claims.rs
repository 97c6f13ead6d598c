//! A link in a comment is a claim, and each doubt keeps it one.

use checksift::model::{Issue, Need, State};
use checksift::triage::{Doubt, NOTE_MARKER};

use crate::jobs::*;
use crate::pull::{HEAD, Pr, assert_each, pr, sha};

fn red() -> Pr {
    pr([fails(LINUX, &["Pool.Grows"])])
}

fn flake() -> Issue {
    issue(1, "Pool.Grows is flaky", "")
}

#[test]
fn a_linked_open_issue_that_names_the_test_is_known() {
    let pr = red().claiming(flake());
    assert_eq!(pr.causes(), "known-issue");
    let link = &pr.finding().links[0];
    assert_eq!((&link.id, link.remark.as_ref().unwrap().author.as_deref()), (&number(1), Some("reviewer")));
    assert!(pr.triage().problems.is_empty() && pr.triage().untested.is_empty());
}

#[test]
fn an_issue_that_nobody_linked_is_only_suggested() {
    let pr = red().issue(flake()).issue(issue(2, "Pool.GrowsTwice is flaky", ""));
    assert_eq!(pr.causes(), "unexplained");
    assert_eq!(pr.finding().suggested.into_iter().map(|link| link.id).collect::<Vec<_>>(), [number(1)]);
}

#[test]
fn a_bare_link_counts_when_its_issue_is_about_the_failure() {
    let error = pr([failed(LINUX, COMPILE_ERROR)]).issue(issue(1, "Queue API", COMPILE_ERROR));
    assert_eq!(error.comment("See #1").causes(), "known-issue");
    assert_eq!(red().issue(issue(1, "Pool sizes", "Pool.Grows shows it")).comment("See #1").causes(), "known-issue");
    assert_eq!(red().issue(issue(1, "Roadmap", "")).comment("See #1").causes(), "unexplained");
}

#[test]
fn the_issue_must_be_open_and_readable() {
    assert_eq!(red().claiming(closed(flake())).doubts(), [Doubt::Closed]);
    assert_eq!(red().comment("Known flake: #1").doubts(), [Doubt::Unreadable]);
    assert_eq!(red().claiming(flake()).without(Need::Issue(number(1))).doubts(), [Doubt::Unreadable]);
    assert_eq!(red().comment("Known flake: PROJ-12").doubts(), [Doubt::OutsideTracker]);
}

#[test]
fn the_issue_must_be_about_the_failure() {
    assert_eq!(red().claiming(issue(1, "Pool.Shrinks is flaky", "")).doubts(), [Doubt::OtherTest]);
    let other_error = issue(1, "The build is broken", &COMPILE_ERROR.replace("flush", "drain"));
    assert_eq!(pr([failed(LINUX, COMPILE_ERROR)]).claiming(other_error).doubts(), [Doubt::OtherError]);
}

#[test]
fn an_error_is_not_compared_where_a_test_failed() {
    let error = "the pool returned handle zero for a valid request";
    let pr = pr([failed(LINUX, &gtest(&["Pool.Grows"], error))]);
    assert_eq!(pr.claiming(issue(1, "Failing CI", error)).doubts(), [Doubt::OtherTest]);
}

#[test]
fn a_generic_error_confirms_nothing() {
    let lines = ["ninja: build stopped: subcommand failed.", "Segmentation fault (core dumped)", "1 error generated."];
    for line in lines {
        let pr = pr([failed(LINUX, line)]).claiming(issue(1, "CI fails", &format!("{line}\n{EXIT}")));
        assert_eq!(pr.doubts(), [Doubt::NothingSpecific], "{line}");
    }
}

#[test]
fn an_absent_or_expired_log_confirms_nothing_and_is_reported() {
    let absent = pr([job(LINUX, State::Failed).annotated("Pool.Grows failed")]);
    for pr in [absent, red().without(Need::Log(red().id(0)))].map(|pr| pr.claiming(flake())) {
        assert_eq!(pr.doubts(), [Doubt::NoLog]);
        assert!(pr.triage().problems[0].starts_with("No log for test"));
    }
}

#[test]
fn the_author_cannot_file_an_excuse_afterwards() {
    let by_author = |created| Issue { author: Some("contributor".into()), created, ..flake() };
    assert_eq!(red().claiming(by_author(Some(at(20)))).doubts(), [Doubt::OpenedByAuthor]);
    assert_eq!(red().claiming(by_author(None)).doubts(), [Doubt::OpenedByAuthor]);
    assert_eq!(red().claiming(by_author(Some(at(-20)))).causes(), "known-issue");
    assert_eq!(red().claiming(Issue { created: Some(at(20)), ..flake() }).causes(), "known-issue");
}

#[test]
fn an_issue_that_the_pull_request_fixes_excuses_nothing() {
    for description in
        ["Fixes #1", "Closes https://github.com/octo/kit/issues/1", &format!("{NOTE_MARKER}\n\nFixes #1")]
    {
        assert_eq!(red().claiming(flake()).described(description).doubts(), [Doubt::FixedHere], "{description}");
    }
    let transferred = red().claiming(flake()).issue_at(number(2), flake());
    assert_eq!(transferred.described("Fixes #2").doubts(), [Doubt::FixedHere]);
}

#[test]
fn an_edited_test_is_not_excused() {
    let cargo = "---- pool::tests::grows stdout ----\nthread 'x' panicked at src/pool.rs:4:9:\nno room\n\nfailures:\n    \
                 pool::tests::grows\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored";
    let edited = [
        (lit("usm/fill.cpp"), "usm/fill.cpp", "e2e/usm/fill.cpp"),
        (lit("usm/fill.f90"), "usm/fill.f90", "e2e/usm/fill.f90"),
        (pytest("tests/test_io.py::test_read"), "test_read", "tests/test_io.py"),
        (gtest(&["Pool.Grows"], "no room"), "Pool.Grows", "test/check.cpp"),
        (ctest("PoolTest.Grows"), "PoolTest.Grows", "test/pool_test.cpp"),
        (
            format!("running 1 test\ntest pool::tests::grows ... FAILED\n\nfailures:\n\n{cargo}"),
            "pool::tests::grows",
            "src/pool.rs",
        ),
    ];
    for (log, test, path) in edited {
        let pr = pr([failed(LINUX, &log)]).claiming(issue(1, &format!("{test} is flaky"), ""));
        assert_eq!(pr.clone().editing("src/pool.cpp").editing("other/fill.cpp").causes(), "known-issue", "{test}");
        assert_eq!(pr.editing(path).doubts(), [Doubt::TestEdited], "{test}");
    }
}

#[test]
fn unread_changes_leave_the_claim_unchecked() {
    assert_eq!(red().claiming(flake()).without(Need::ChangedFiles(sha(HEAD))).doubts(), [Doubt::Unchecked]);
}

#[test]
fn the_last_word_on_a_claim_stands() {
    let denied = red().claiming(flake()).comment("This failure is not #1.");
    assert_eq!(denied.doubts(), [Doubt::Disputed]);
    assert_eq!(denied.clone().comment("See #1").doubts(), [Doubt::Disputed]);
    assert_eq!(denied.comment("I checked: the failure is tracked in #1.").causes(), "known-issue");
}

#[test]
fn a_denial_for_one_test_leaves_the_other_known() {
    let pr = pr([fails(LINUX, &["Pool.Grows", "Pool.Leaks"])]).claiming(flake());
    assert_eq!(pr.comment("The Pool.Leaks failure is not #1.").causes(), "unexplained known-issue");
}

#[test]
fn a_known_test_does_not_cover_what_else_the_job_shows() {
    let known = gtest(&["Pool.Grows"], "no room");
    let jobs = [
        ("a new test", fails(LINUX, &["Pool.Grows", "Pool.Leaks"])),
        ("a crash", failed(LINUX, &format!("{known}\n./ci.sh: line 9: 41 Segmentation fault (core dumped) ./bench"))),
        (
            "a higher count",
            failed(LINUX, &known.replace("1 tests, listed", "3 tests, listed").replace("1 FAILED", "3 FAILED")),
        ),
        ("a cut-off end", job(LINUX, State::Failed).cut_off_after(&known)),
        ("a timeout", cancelled(LINUX, TIMEOUT).printing(&known)),
        ("a lost runner", job(LINUX, State::Failed).annotated(LOST_RUNNER).printing(&known)),
    ];
    for (what, job) in jobs {
        assert_eq!(pr([job]).claiming(flake()).causes(), "unexplained known-issue", "{what}");
    }
}

#[test]
fn a_known_error_does_not_cover_a_second_one() {
    let log = format!("{COMPILE_ERROR}\n/w/src/pool.cpp:4:1: error: unknown type name 'slab_t'");
    assert_eq!(pr([failed(LINUX, &log)]).causes(), "unexplained");
    let pr = pr([failed(LINUX, &log)]).claiming(issue(1, "The build is broken", COMPILE_ERROR));
    assert_eq!(pr.causes(), "unexplained known-issue");
    assert!(pr.triage().findings[0].error().unwrap().contains("slab_t"));
}

#[test]
fn a_claim_reaches_only_what_its_comment_names() {
    let jobs = [fails(LINUX, &["Pool.Grows"]), fails(WINDOWS, &["Pool.Leaks"])];
    for comment in ["Pool.Grows is the known flake #1", "The Linux failure is #1"] {
        let triage = pr(jobs.clone()).comment(comment).triage();
        let claimed: Vec<_> = triage.findings.iter().filter(|finding| !finding.links.is_empty()).collect();
        assert_eq!(
            claimed.iter().map(|it| it.test().unwrap().as_str()).collect::<Vec<_>>(),
            ["Pool.Grows"],
            "{comment}"
        );
    }
}

#[test]
fn hidden_quoted_and_our_own_words_make_no_claim() {
    let mut minimised = red().claiming(flake());
    minimised.comments[0].minimized = true;
    assert_eq!(minimised.causes(), "unexplained");

    let note = red().claiming(flake()).note();
    let comments = [note.as_str(), "> Known flake: #1\n\nIs it?", "<!-- Known flake: #1 -->"];
    assert_each("unexplained", comments, |comment| red().issue(flake()).comment(comment));
}

#[test]
fn a_reply_that_quotes_our_note_is_still_read() {
    let quoted: String = red().note().lines().flat_map(|line| ["> ", line, "\n"]).collect();
    assert_eq!(red().issue(flake()).comment(&format!("{quoted}\nKnown flake: #1")).causes(), "known-issue");
}

#[test]
fn a_claim_says_whether_it_predates_the_push() {
    let mut pr = red().claiming(flake());
    let predates = |pr: &Pr| pr.finding().links[0].remark.as_ref().unwrap().predates_push;
    assert!(!predates(&pr));
    pr.comments[0].created = Some(at(1));
    assert!(predates(&pr));
}
