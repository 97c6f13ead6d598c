//! Lists that are longer than a page, and that change while they are read.

use std::time::Duration;

use serde_json::json;

use crate::answer::{list, note};
use crate::pulls::{RED_TEST, green, one_red};
use crate::support::{Fault, GitHub, Issue, Job, Outcome, PULL, Scenario, User};

fn long(pull: &mut Scenario) {
    pull.run("CI", [Job::failed("oldest", "")]).run("Matrix", Job::many("job", 450));
}

#[test]
fn every_page_is_read_with_few_requests_at_once() {
    let github = GitHub::start(|pull| {
        long(pull);
        pull.run("More", Job::many("more", 2_000));
    });
    github.delay(Duration::from_millis(200));
    let answer = list(&User::of(&github));
    assert_eq!((answer.checks.len(), &*answer.checks[0].name), (2_451, "oldest"));
    assert!((2..=16).contains(&github.most_at_once()), "{}", github.most_at_once());
}

#[test]
fn pages_that_shift_lose_no_check_and_double_none() {
    let github = GitHub::start(long);
    let mut is_due = true;
    github.intercept(move |request, pull| {
        if request.line().contains("page=3") && std::mem::take(&mut is_due) {
            pull.run("Late", Job::many("late", 7));
        }
        None
    });
    let answer = list(&User::of(&github));
    let count = |stem: &str| answer.checks.iter().filter(|check| check.name.starts_with(stem)).count();
    assert_eq!(([count("oldest"), count("job"), count("late")], answer.problems.len()), ([1, 450, 7], 0));
}

#[test]
fn a_page_that_fails_only_at_full_size_is_read_in_parts() {
    let github = GitHub::start(long);
    github.fail("per_page=100", Fault::Page(502));
    let answer = list(&User::of(&github));
    assert_eq!((answer.checks.len(), answer.problems.len()), (451, 0));
}

#[test]
fn a_page_that_stays_unread_is_never_good_news() {
    for (outcome, code, causes) in [(Outcome::Failed, 1, &["unexplained: CI"][..]), (Outcome::Cancelled, 8, &[])] {
        let github = GitHub::start(|pull| {
            long(pull);
            pull.job("oldest").outcome = outcome;
        });
        github.fail("page=5", Fault::refusal(422, "Unprocessable"));
        let user = User::of(&github);
        user.run(&["list", PULL]).exits(code).says("Not all checks were read");
        assert_eq!(note(&user).causes(), causes);
        assert!(!user.run(&["note", PULL]).stdout.contains("outside any job"));
    }
}

#[test]
fn a_list_that_is_shorter_than_its_count_is_a_problem() {
    let github = GitHub::start(green);
    github.fail("check-runs", Fault::Edit(|page| page["total_count"] = json!(2)));
    User::of(&github).run(&["list", PULL]).exits(8).says("only 1 of 2");
}

#[test]
fn a_comment_that_starts_a_new_page_is_found_behind_an_unchanged_one() {
    let github = GitHub::start(|pull| {
        one_red(pull);
        pull.issue(Issue::open(101, "Queue.Flush is flaky"));
        for _ in 0..100 {
            pull.comment("contributor", "Rebased");
        }
    });
    let user = User::of(&github);
    assert_eq!(note(&user).finding(RED_TEST).cause, "unexplained");
    github.change(|pull| {
        pull.comment("maintainer", "The Queue.Flush failure is a known issue: #101");
    });
    assert_eq!(note(&user).finding(RED_TEST).cause, "known-issue");
}

#[test]
fn a_timeout_is_found_behind_a_page_of_other_annotations() {
    let github = GitHub::start(|pull| {
        let noisy = (0..120).fold(Job::new("slow", Outcome::Cancelled), |job, n| job.annotation(&format!("Note {n}")));
        pull.run("CI", [noisy.annotation("The job has exceeded the maximum execution time of 15m0s")]);
    });
    assert_eq!(note(&User::of(&github)).causes(), ["unexplained: slow"]);
}

#[test]
fn every_page_of_rules_is_read() {
    let github = GitHub::start(|pull| pull.ruled = (0..130).map(|number| format!("required {number}")).collect());
    assert_eq!(list(&User::of(&github)).checks.len(), 130);
}
