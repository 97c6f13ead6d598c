//! `checksift mark`

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::answer::note;
use crate::pulls::{RED_JOB, RED_TEST, one_red};
use crate::support::{GitHub, Issue, Job, Output, PULL, User, gtest_log};

/// Every kind of mark and verdict in the first format. It is never edited: each later release must read all of it.
const VERSION_1: &str = include_str!("fixtures/marks-v1.json");

fn store(user: &User, marks: &str) -> PathBuf {
    user.write("state/checksift/marks/github.com/acme/widgets/7.json", marks)
}

fn mark(user: &User, failure: &str, options: &[&str]) -> Output {
    user.run(&[&["mark", PULL, failure, "--as"], options].concat())
}

fn push(github: &GitHub, jobs: impl IntoIterator<Item = Job>) {
    github.change(|pull| {
        pull.push().run("CI", jobs);
    });
}

#[test]
fn marks_outlive_a_cleared_cache_that_shares_their_folder() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    let state = user.home().join("state");
    let user = user.with("XDG_CACHE_HOME", state);
    mark(&user, RED_TEST, &["flaky"]).exits(0);
    user.run(&["cache", "clear"]).exits(0);
    assert_eq!(note(&user).finding(RED_TEST).cause, "marked");
}

#[test]
fn a_mark_survives_a_push_and_a_cleared_cache_until_it_is_removed() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    mark(&user, RED_TEST, &["flaky", "--comment", "Seen twice today"]).exits(0);
    push(&github, [Job::failing(RED_JOB, &[RED_TEST])]);
    user.run(&["cache", "clear"]).exits(0);
    user.run(&["note", PULL, "--exit-status"]).exits(0).says("Seen twice today");
    mark(&user, RED_TEST, &["none"]).exits(0);
    assert_eq!(note(&user).finding(RED_TEST).cause, "unexplained");
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn real_stays_open_and_infra_is_untested() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    for (verdict, code) in [("real", 1), ("infra", 8), ("flaky", 0)] {
        mark(&user, RED_TEST, &[verdict]).exits(0);
        user.run(&["note", PULL, "--exit-status"]).exits(code);
    }
}

#[test]
fn a_mark_lapses_when_the_error_changes_or_reaches_a_new_platform() {
    let other_error = gtest_log(&[RED_TEST]).replace("widget.ready()", "queue.is_empty()");
    for job in [Job::failed(RED_JOB, &other_error), Job::failing("test (windows, msvc)", &[RED_TEST])] {
        let github = GitHub::start(one_red);
        let user = User::of(&github);
        mark(&user, RED_TEST, &["flaky"]).exits(0);
        push(&github, [job]);
        assert!(note(&user).finding(RED_TEST).open);
    }
}

#[test]
fn a_mark_lapses_when_its_issue_closes() {
    let github = GitHub::start(|pull| {
        one_red(pull);
        pull.issue(Issue::open(101, "The driver is unstable"));
    });
    let user = User::of(&github);
    mark(&user, RED_TEST, &["known", "--issue", "101"]).exits(0);
    assert!(!note(&user).finding(RED_TEST).open);
    github.change(|pull| pull.issues[0].is_open = false);
    assert!(note(&user).finding(RED_TEST).open);
}

#[test]
fn a_mark_on_a_whole_check_lapses_at_the_next_push() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    mark(&user, RED_JOB, &["flaky"]).exits(0);
    assert_eq!(note(&user).finding(RED_TEST).cause, "marked");
    push(&github, [Job::failing(RED_JOB, &[RED_TEST])]);
    assert_eq!(note(&user).finding(RED_TEST).cause, "unexplained");
}

#[test]
fn a_branch_of_any_name_keeps_marks() {
    let github = GitHub::start(one_red);
    let branch = "修正".repeat(20);
    github.change(|pull| pull.branch = branch.clone());
    let (user, name) = (User::of(&github), format!("acme/widgets@{branch}"));
    user.run(&["mark", &name, RED_TEST, "--as", "flaky"]).exits(0);
    user.run(&["note", &name, "--exit-status"]).exits(0);
}

#[test]
fn a_known_failure_needs_no_issue() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    mark(&user, RED_TEST, &["known"]).exits(0);
    assert_eq!(note(&user).finding(RED_TEST).cause, "marked");
}

#[test]
fn what_cannot_be_marked_is_refused() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    mark(&user, "Queue.Flsuh", &["flaky"]).refuses("the nearest is `Queue.Flush`");
    mark(&user, RED_TEST, &["known", "--issue", "soon"]).refuses("--issue takes");
}

#[test]
fn a_damaged_or_newer_file_is_reported_and_kept() {
    let github = GitHub::start(one_red);
    let newer = VERSION_1.replace("\"version\": 1", "\"version\": 99");
    for (contents, words) in [(&VERSION_1[..200], "damaged"), ("", "damaged"), (&newer, "newer checksift")] {
        let user = User::of(&github);
        let file = store(&user, contents);
        mark(&user, RED_TEST, &["flaky"]).refuses(words);
        let answer = note(&user);
        answer.assert_problem(words);
        assert!(answer.finding(RED_TEST).open);
        assert_eq!(fs::read_to_string(file).unwrap(), contents);
    }
}

#[test]
fn a_version_1_file_opens_whole_and_loses_nothing_when_added_to() {
    let github = GitHub::start(|pull| {
        pull.issue(Issue::open(101, "The driver is unstable")).run(
            "CI",
            [
                Job::failing(RED_JOB, &[RED_TEST, "Pool.Grow", "Cache.Evict"]),
                Job::failed("link (windows)", "ld.lld: error: undefined symbol: widget_flush"),
                Job::failed("docs", "error: the server is away"),
            ],
        );
    });
    let user = User::of(&github);
    let file = store(&user, VERSION_1);
    let answer = note(&user);
    let marked = answer.findings.iter().filter(|finding| finding.cause == "marked");
    assert_eq!((marked.count(), answer.problems.len()), (4, 0), "{answer:#?}");
    assert_eq!(answer.finding(RED_TEST).issues, ["acme/widgets#101"]);
    assert!(!answer.finding(RED_TEST).open && answer.finding("Pool.Grow").open);
    assert_eq!(answer.names(&answer.untested), ["docs"]);
    user.run(&["note", PULL]).says("Seen since the driver update").says("Café runner only").says("PROJ-12");

    mark(&user, "Cache.Evict", &["flaky"]).exits(0);
    let marks = |text: &str| serde_json::from_str::<Value>(text).unwrap()["marks"].as_array().unwrap().clone();
    let kept = marks(&fs::read_to_string(file).unwrap());
    assert!(marks(VERSION_1).iter().all(|mark| kept.contains(mark)), "{kept:#?}");
}

#[test]
fn writers_at_the_same_moment_lose_no_mark() {
    let tests = ["A.One", "B.Two", "C.Three", "D.Four", "E.Five", "F.Six", "G.Seven", "H.Eight"];
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failing(RED_JOB, &tests)]);
    });
    let user = User::of(&github);
    crate::for_each(tests, |test| drop(mark(&user, test, &["flaky"]).exits(0)));
    let answer = note(&user);
    assert_eq!(tests.map(|test| &*answer.finding(test).cause), ["marked"; 8]);
}

#[test]
fn marks_follow_a_renamed_repository() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    mark(&user, RED_TEST, &["flaky"]).exits(0);
    let owner = user.home().join("state/checksift/marks/github.com/acme");
    fs::rename(owner.join("widgets"), owner.join("gadgets")).unwrap();
    github.change(|pull| pull.former_name = Some("acme/gadgets".into()));
    user.run(&["note", "acme/gadgets#7", "--exit-status"]).exits(0);
    assert_eq!(note(&user).finding(RED_TEST).cause, "marked");
}

#[test]
fn an_issue_that_cannot_be_read_is_pointed_out() {
    let github = GitHub::start(one_red);
    mark(&User::of(&github), RED_TEST, &["known", "--issue", "99999"]).exits(0).says("#99999 could not be read");
}
