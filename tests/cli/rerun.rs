//! `checksift rerun`

use crate::pulls::{green, one_red};
use crate::support::{Fault, GitHub, Job, Outcome, PULL, Scenario, User};

const RERUN: [&str; 3] = ["rerun", PULL, "--yes"];

fn three_red(pull: &mut Scenario) {
    pull.run("CI", ["test (linux)", "test (macos)", "test (windows)"].map(|name| Job::failed(name, "")));
}

fn post(path: String) -> String {
    format!("POST /repos/acme/widgets/actions/{path}")
}

#[test]
fn each_run_gets_one_request() {
    let github = GitHub::start(|pull| {
        three_red(pull);
        pull.empty_run("Docs", Outcome::Cancelled).run("Lint", [Job::passed("lint")]);
    });
    User::of(&github).run(&RERUN).exits(0).says("Started 2 re-runs");
    let runs = github.scenario().runs;
    let wanted = [format!("runs/{}/rerun-failed-jobs", runs[0].id), format!("runs/{}/rerun", runs[1].id)];
    assert_eq!(github.writes(), wanted.map(post));
}

#[test]
fn one_chosen_job_runs_alone() {
    let github = GitHub::start(three_red);
    let job = github.scenario().job("test (macos)").id;
    let user = User::of(&github);
    user.run(&["rerun", PULL, "--yes", "--filter", "os:macos"]).exits(0);
    assert_eq!(github.writes(), [post(format!("jobs/{job}/rerun"))]);
    user.run(&["list", PULL]).says("pending\ttest (macos)").says("failed\ttest (linux)");
}

#[test]
fn it_lists_the_jobs_that_run_without_being_chosen() {
    let github = GitHub::start(three_red);
    let output = User::of(&github).run(&["rerun", PULL, "--yes", "--filter", "os:linux,macos"]);
    output.exits(0).says("test (windows)  (not selected)");
}

#[test]
fn nothing_is_sent_without_consent_or_a_live_forge() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    user.run(&["rerun", PULL]).refuses("--yes");
    user.run(&["rerun", PULL, "--yes", "--offline"]).refuses("--offline");
    user.run(&["rerun", "--yes", "--demo"]).refuses("demo");
    assert!(github.requests().is_empty());
}

#[test]
fn nothing_is_sent_for_what_cannot_be_re_run() {
    let github = GitHub::start(green);
    let user = User::of(&github);
    user.run(&RERUN).exits(0).says("No red job");
    github.change(|pull| {
        pull.status("jenkins", "failure", "Failed");
    });
    user.run(&RERUN).refuses("another service");
    github.change(|pull| {
        pull.push().run("CI", [Job::failed("test", ""), Job::running("build")]);
    });
    user.run(&RERUN).refuses("still running");
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn a_push_since_the_listing_stops_it() {
    let github = GitHub::start(one_red);
    github.intercept(|request, pull| {
        if request.line().ends_with("/pulls/7") {
            pull.push();
        }
        None
    });
    User::of(&github).run(&RERUN).exits(2).says("moved on");
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn a_refusal_is_put_in_plain_words_and_never_repeated() {
    let cases = [
        (Fault::refusal(403, "The workflow run containing this job is already running"), "still going"),
        (Fault::refusal(403, "Only jobs from the current attempt can be re-run"), "re-run since"),
        (Fault::refusal(403, "Unable to retry this workflow run because it was created over a month ago"), "30 days"),
        (Fault::refusal(403, "Resource not accessible by integration"), "write access"),
        (Fault::refusal(403, "Must have admin rights to Repository."), "write access"),
        (Fault::refusal(404, "Not Found"), "write access"),
        (Fault::Page(502), "may not have been re-run"),
        (Fault::Page(200), "may not have been re-run"),
        (Fault::LostReply, "may not have been re-run"),
    ];
    crate::for_each(cases, |(fault, words)| {
        let github = GitHub::start(one_red);
        github.fail("/rerun", fault);
        User::of(&github).run(&RERUN).exits(2).says(words);
        assert_eq!(github.writes().len(), 1);
    });
}
