//! `checksift list`

use serde_json::json;

use crate::answer::{Answer, list};
use crate::pulls::{RED_JOB, green, mixed, one_red};
use crate::support::{Access, Fault, GitHub, Job, Outcome, PULL, User, sha};

#[test]
fn piped_it_prints_a_row_for_each_check_red_first_and_reads_no_log() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    let output = user.run(&["list", PULL]).exits(1);
    let rows: Vec<Vec<&str>> = output.stdout.lines().map(|row| row.split('\t').take(3).collect()).collect();
    assert_eq!(rows, [["failed", RED_JOB, "CI"], ["passed", "lint", "CI"]]);
    assert!(output.stderr.contains("2 of 2 checks"), "{output:#?}");
    assert_eq!(user.run(&[PULL]).exits(1).stdout, output.stdout);
    assert_eq!(github.count("/logs"), 0);
}

#[test]
fn json_gives_each_check_its_link_and_facets() {
    let github = GitHub::start(|pull| {
        pull.run("CUDA", [Job::failed("unit (gcc-12)", "").label("windows-2022")]);
        pull.protected.push("unit (gcc-12)".into());
    });
    let answer = list(&User::of(&github));
    let check = answer.check("unit (gcc-12)");
    assert_eq!((answer.schema, &answer.head), (1, &sha(1)));
    assert_eq!((check.workflow.as_deref(), &*check.state, check.required), (Some("CUDA"), "failed", true));
    assert!(check.url.as_ref().unwrap().ends_with(&format!("/job/{}", check.id)));
    assert_eq!(["adapter", "compiler", "os"].map(|facet| check.facets[facet].join(",")), ["cuda", "gcc", "windows"]);
}

#[test]
fn the_state_and_exit_code_follow_the_outcome() {
    for (outcome, state, code) in [
        (Outcome::Passed, "passed", 0),
        (Outcome::Skipped, "skipped", 0),
        (Outcome::Concluded("neutral"), "skipped", 0),
        (Outcome::Failed, "failed", 1),
        (Outcome::Concluded("timed_out"), "failed", 1),
        (Outcome::Concluded("not_yet_invented"), "failed", 1),
        (Outcome::Cancelled, "cancelled", 1),
        (Outcome::Running, "pending", 8),
        (Outcome::AwaitingApproval, "blocked", 8),
    ] {
        let github = GitHub::start(|pull| {
            pull.run("CI", [Job::new("job", outcome)]);
        });
        let answer = Answer::from(User::of(&github).run(&["list", PULL, "--json"]).exits(code));
        assert_eq!(answer.rows(), [format!("{state} job")]);
    }
}

#[test]
fn no_checks_at_all_is_not_green() {
    User::of(&GitHub::start(|_| {})).run(&["list", PULL]).exits(8);
}

#[test]
fn it_exits_on_the_rows_that_its_filter_leaves() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    let filtered = |query| user.run(&["list", PULL, "--filter", query]);
    assert_eq!(filtered("compiler:clang -os:macos state:failed").exits(1).stdout.lines().count(), 1);
    filtered("workflow:Build").exits(0).says("hides 6 red");
    filtered("no-such-job").exits(8);
    filtered("adaptor:hip").refuses("adapter");
    filtered("os:widnows").refuses("windows");
}

#[test]
fn what_never_ran_has_a_row_by_either_route() {
    let github = GitHub::start(|pull| {
        pull.empty_run("Broken", Outcome::Concluded("startup_failure")).empty_run("Fork", Outcome::AwaitingApproval);
        pull.empty_run("Queued", Outcome::Running).status("legal", "success", "Signed");
        (pull.protected, pull.ruled) = (vec!["audit".into(), "legal".into()], vec!["licence".into()]);
    });
    let by_graphql = list(&User::of(&github));
    let mut rows = by_graphql.rows();
    rows.sort();
    assert_eq!(
        rows,
        ["blocked Fork", "failed Broken", "missing audit", "missing licence", "passed legal", "pending Queued"]
    );
    github.fail("Overview", Fault::Page(502));
    assert_eq!(list(&User::of(&github)), by_graphql);
}

#[test]
fn an_admin_sees_the_required_checks_that_do_not_bind_admins() {
    let github = GitHub::start(|pull| {
        green(pull);
        (pull.access, pull.protected) = (Access::Admin, vec!["audit".into()]);
    });
    User::of(&github).run(&["list", PULL]).exits(8).says("missing\taudit");
}

#[test]
fn only_a_newer_run_or_attempt_replaces_a_check() {
    let github = GitHub::start(|pull| {
        pull.run("Replaced", [Job::failed("old", "")]).run("Replaced", [Job::passed("new")]);
        pull.run("Kept", [Job::failed("kept", "")]).empty_run("Kept", Outcome::Skipped);
        pull.run("Twins", [Job::failed("twin", ""), Job::passed("twin")]);
        pull.run("Retried", [Job::failed("flaky", "")]).retry(Job::passed("flaky"));
    });
    let user = User::of(&github);
    assert_eq!(list(&user).rows(), ["failed kept", "failed twin", "passed new", "passed flaky", "passed twin"]);
    user.run(&["list", PULL, "--filter", "flaky"]).exits(0).says("passed on retry");
}

#[test]
fn a_deployment_shows_with_its_check() {
    let github = GitHub::start(|pull| {
        pull.run("Deploy", [Job::failed("publish", "").deploying("staging", "error")]);
    });
    User::of(&github).run(&["list", PULL]).says("staging").says("error");
}

#[test]
fn the_trial_merges_status_takes_precedence_over_the_heads() {
    let github = GitHub::start(|pull| {
        pull.status("jenkins", "success", "Passed on the head");
    });
    github.fail(
        "Overview",
        Fault::Edit(|reply| {
            let status = json!({ "contexts": [{ "context": "jenkins", "state": "FAILURE" }] });
            reply["data"]["repository"]["pullRequest"]["potentialMergeCommit"] =
                json!({ "oid": sha(99), "status": status });
        }),
    );
    assert_eq!(list(&User::of(&github)).rows(), ["failed jenkins"]);
}

#[test]
fn more_runs_than_one_query_holds_are_all_listed() {
    let github = GitHub::start(|pull| {
        for number in 0..130 {
            pull.empty_run(&format!("Workflow {number}"), Outcome::AwaitingApproval);
        }
    });
    assert_eq!(list(&User::of(&github)).checks.len(), 130);
}

#[test]
fn a_small_pull_request_takes_two_requests() {
    let github = GitHub::start(one_red);
    User::of(&github).run(&["list", PULL]).exits(1);
    assert_eq!(github.requests().len(), 2);
}
