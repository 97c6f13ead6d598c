//! The ways to say which pull request is meant, and what is said when none is.

use crate::answer::Answer;
use crate::pulls::{RED_JOB, one_red};
use crate::support::{BASE, GitHub, Job, Output, PULL, REPO, User, sha};

const SITE: &str = "https://github.com/acme/widgets";

fn with_a_missing_check() -> GitHub {
    GitHub::start(|pull| {
        one_red(pull);
        pull.protected.push("audit".into());
    })
}

/// Only a pull request has `missing` rows.
#[track_caller]
fn assert_is_the_pull(output: Output) {
    let answer = Answer::from(output.exits(1));
    assert_eq!((&answer.head, &*answer.check("audit").state), (&sha(1), "missing"));
}

fn in_checkout(github: &GitHub, branch: &str, remotes: &[(&str, &str)]) -> User {
    let user = User::of(github);
    user.git(&["init", "--quiet", "--initial-branch", branch]);
    for (name, address) in remotes {
        user.git(&["remote", "add", name, address]);
    }
    user
}

#[test]
fn every_form_names_the_same_pull_request() {
    let github = with_a_missing_check();
    let (run, job) = (github.scenario().runs[0].id, github.scenario().job(RED_JOB).id);
    let user = User::of(&github);
    for name in ["7", "#7", "flush-queue", "acme:flush-queue"] {
        assert_is_the_pull(user.run(&["list", name, "-R", REPO, "--json"]));
    }
    for name in [
        PULL.into(),
        "ACME/Widgets#7".into(),
        format!("{SITE}/pull/7"),
        format!("{SITE}/pull/7/checks?check_run_id=1"),
        format!("{SITE}/pull/7/files#diff-0"),
        format!("{SITE}/actions/runs/{run}"),
        format!("{SITE}/actions/runs/{run}/job/{job}?pr=7"),
        format!("{SITE}/runs/{job}"),
    ] {
        assert_is_the_pull(user.run(&["list", &name, "--json"]));
    }
}

#[test]
fn a_commit_or_branch_needs_no_pull_request() {
    let github = with_a_missing_check();
    github.change(|pull| {
        pull.base_run("Nightly", [Job::passed("soak")]);
    });
    let user = User::of(&github);
    for name in [format!("{REPO}@main"), format!("{REPO}@{}", &BASE[..8]), format!("{SITE}/commit/{BASE}")] {
        assert_eq!(Answer::from(user.run(&["list", &name, "--json"]).exits(0)).rows(), ["passed soak"]);
    }
}

#[test]
fn a_run_on_an_older_commit_shows_that_commit_even_from_a_fork() {
    for fork in [None, Some("contributor".into())] {
        let github = GitHub::start(|pull| {
            one_red(pull);
            pull.push().run("CI", [Job::passed("lint")]).fork = fork;
        });
        let url = format!("{SITE}/actions/runs/{}", github.scenario().runs[0].id);
        let output = User::of(&github).run(&["list", &url, "--json"]).exits(1).says("moved on");
        assert_eq!(Answer::from(output).head, sha(1));
    }
}

#[test]
fn the_current_branch_is_the_default() {
    let github = with_a_missing_check();
    let user = in_checkout(&github, "flush-queue", &[("origin", "git@github.com:acme/widgets.git")]);
    assert_is_the_pull(user.run(&["list", "--json"]));
    assert_is_the_pull(user.run(&["list", "7", "--json"]));

    user.git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Start"]);
    user.git(&["tag", "flush-queue"]);
    assert_is_the_pull(user.run(&["list", "--json"]));
}

#[test]
fn a_forks_branch_is_found_with_or_without_an_upstream_remote() {
    let github = with_a_missing_check();
    github.change(|pull| pull.fork = Some("contributor".into()));
    let remotes = [("origin", "https://github.com/contributor/widgets"), ("upstream", SITE)];
    for remotes in [&remotes[..], &remotes[..1]] {
        assert_is_the_pull(in_checkout(&github, "flush-queue", remotes).run(&["list", "--json"]));
    }
    assert_is_the_pull(User::of(&github).run(&["list", "flush-queue", "-R", REPO, "--json"]));
}

#[test]
fn a_branch_that_gh_checked_out_names_its_pull_request() {
    let github = with_a_missing_check();
    let user = in_checkout(&github, "review", &[("origin", SITE)]);
    user.run(&["list"]).refuses("no pull request");
    user.git(&["config", "branch.review.merge", "refs/pull/7/head"]);
    assert_is_the_pull(user.run(&["list", "--json"]));
}

#[test]
fn bad_input_gets_one_line_that_says_what_to_try() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    let no_run = format!("{SITE}/actions/runs/1");
    for (arguments, words) in [
        (&["list"][..], "not a git repository"),
        (&["list", "7"], "owner/repo#123"),
        (&["list", "acme/widgets#8"], "found no pull request acme/widgets#8"),
        (&["note", "acme/gadgets#7"], "check the name"),
        (&["list", "acme/widgets@no-such-branch"], "found no branch or commit"),
        (&["list", &no_run], "found no run 1"),
        (&["list", "acme/widgets#seven"], "try 123"),
        (&["list", "7", "-R", "widgets"], "try owner/repo"),
        (&["list", "https://github.com/acme/widgets/wiki"], "not a pull request"),
        (&["note", PULL, "-o", "no/such/folder.md"], "could not write"),
        (&["scan", "no-such.log"], "no-such.log"),
    ] {
        user.run(arguments).refuses(words);
    }
    in_checkout(&github, "main", &[]).run(&["list"]).refuses("pass -R");
}
