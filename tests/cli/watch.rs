//! `checksift list --watch`

use crate::pulls::green;
use crate::support::{Fault, GitHub, Job, PULL, Scenario, User, sha};

const WATCH: [&str; 5] = ["list", PULL, "--watch", "--interval", "1"];

fn running(pull: &mut Scenario) {
    pull.run("CI", [Job::passed("lint"), Job::running("test")]);
}

/// Calls `step` as each refresh begins, with its number. A fault that it returns meets every request until the next.
fn on_refresh(github: &GitHub, step: fn(usize, &mut Scenario) -> Option<Fault>) {
    let (mut refreshes, mut fault) = (0, None);
    github.intercept(move |request, pull| {
        if request.operation() == Some("Overview") {
            refreshes += 1;
            fault = step(refreshes, pull);
        }
        fault.clone()
    });
}

#[test]
fn it_outlives_an_outage_and_follows_a_push() {
    let github = GitHub::start(running);
    on_refresh(&github, |refresh, pull| {
        match refresh {
            2 => return Some(Fault::Page(502)),
            3 => pull.push(),
            4 => pull.run("CI", [Job::passed("lint"), Job::failed("test", "")]),
            _ => pull,
        };
        None
    });
    let output = User::of(&github).run(&WATCH).exits(1).says("Will try again").says("failed\ttest");
    output.says(&format!("New push: {}", &sha(2)[..7]));
}

#[test]
fn a_refresh_that_misses_checks_does_not_end_it() {
    let github = GitHub::start(|pull| {
        pull.run("Slow", [Job::running("test")]).status("docs", "success", "Built").status("soak", "pending", "");
        pull.finish(Job::passed("test"));
    });
    let mut refreshes = 0;
    github.intercept(move |request, pull| {
        refreshes += usize::from(request.operation() == Some("Overview"));
        if refreshes == 3 {
            pull.statuses[1].state = "success";
        }
        let is_for_statuses = request.operation().is_some() || request.line().contains("/status?");
        (refreshes == 2 && is_for_statuses).then(|| Fault::refusal(403, "Forbidden"))
    });
    User::of(&github).run(&WATCH).exits(0);
}

#[test]
fn it_ends_at_once_when_nothing_runs() {
    let github = GitHub::start(green);
    User::of(&github).run(&WATCH).exits(0);
    assert_eq!(github.count("Overview"), 1);
}

#[test]
fn a_revoked_token_ends_it() {
    let github = GitHub::start(running);
    on_refresh(&github, |refresh, _| (refresh > 1).then(|| Fault::refusal(401, "Bad credentials")));
    User::of(&github).run(&WATCH).exits(2).says("rejected the token");
}
