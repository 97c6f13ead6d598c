//! Past a limit the program says so, and at it nothing is lost.

use crate::answer::note;
use crate::note::{CLAIM, tracked};
use crate::pulls::RED_TEST;
use crate::support::{GitHub, Job, PULL, User};

#[test]
fn the_comment_past_the_limit_is_a_problem_and_leaves_claims_unconfirmed() {
    let github = GitHub::start(|pull| {
        tracked(pull);
        pull.comment("maintainer", CLAIM);
        for _ in 1..5_000 {
            pull.comment("contributor", "Rebased");
        }
    });
    let user = User::of(&github);
    let answer = note(&user);
    assert_eq!((answer.problems.len(), answer.finding(RED_TEST).cause.as_str()), (0, "known-issue"));
    github.change(|pull| {
        pull.comment("contributor", "Rebased again");
    });
    let answer = note(&user);
    answer.assert_problem("more than the limit of 5000");
    assert_eq!(answer.finding(RED_TEST).cause, "claimed");
}

#[test]
fn logs_and_searches_are_rationed_and_what_is_unread_stays_open() {
    let github = GitHub::start(|pull| {
        pull.run(
            "CI",
            (0..210).map(|number| Job::failing(&format!("shard {number}"), &[&format!("Case{number}.Runs")])),
        );
    });
    let answer = note(&User::of(&github));
    assert_eq!((github.count("/logs"), github.count("/search/") <= 30), (200, true));
    assert!(answer.findings.iter().all(|finding| finding.open));
    assert_eq!(answer.findings.iter().flat_map(|finding| &finding.checks).count(), 210);
    answer.assert_problem("200");
}

#[test]
fn a_note_on_thousands_of_failures_can_be_posted() {
    let tests: Vec<String> = (0..2_000).map(|number| format!("Suite.Case{number}")).collect();
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failing("test", &tests.iter().map(String::as_str).collect::<Vec<_>>())]);
    });
    User::of(&github).run(&["note", PULL, "--post", "--yes"]).exits(0);
    assert!(github.scenario().comments[0].body.contains("left out"));
}
