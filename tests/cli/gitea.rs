//! The same commands against a real Gitea. One server serves them all, since it takes seconds to start.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::answer::Answer;
use crate::gitea_server::{Gitea, eventually};
use crate::support::{GitHub, REPO, User, gtest_log};

const WORKFLOW: &str = "name: CI
on: { push: { branches: [main] }, pull_request: {} }
jobs: { test: { runs-on: any, steps: [run: ./ci.sh] } }
";

fn post(gitea: &Gitea, path: &str, body: Value) -> Value {
    gitea.post(&format!("repos/{REPO}/{path}"), body)
}

/// Returns the new commit.
fn commit(gitea: &Gitea, branch: &str, files: &[(&str, &str)]) -> String {
    let file = |(path, text): &(&str, &str)| json!({ "operation": "create", "path": path, "content": BASE64_STANDARD.encode(text) });
    let change = json!({ "files": files.iter().map(file).collect::<Value>(), "branch": "main", "new_branch": branch });
    post(gitea, "contents", change)["commit"]["sha"].as_str().unwrap().into()
}

/// Issues 1 and 2, and pull request 3. Its one Actions job fails four tests, of which one fails on `main` too.
fn seed(gitea: &Gitea) {
    gitea.post("user/repos", json!({ "name": "widgets", "auto_init": true, "default_branch": "main" }));
    let runner = gitea.register_runner(REPO);
    post(gitea, "issues", json!({ "title": "Event.Wait fails now and then" }));
    post(gitea, "issues", json!({ "title": "Cache.Evict fails under load" }));
    let config = "[facets.tier]\nslow = [\"soak\"]\n";
    let base = commit(gitea, "main", &[(".gitea/workflows/ci.yml", WORKFLOW), (".checksift.toml", config)]);
    gitea.fail_next_job(&runner, &gtest_log(&["Pool.Grow"]));
    let head = commit(gitea, "flush-queue", &[("queue.cpp", "void flush();\n")]);
    post(gitea, "pulls", json!({ "title": "Flush the queue", "head": "flush-queue", "base": "main" }));
    gitea.fail_next_job(&runner, &gtest_log(&["Queue.Flush", "Pool.Grow", "Event.Wait", "Cache.Evict"]));
    for commit in [&base, &head] {
        let state = || gitea.get(&format!("repos/{REPO}/commits/{commit}/status"))["state"].clone();
        eventually("the job's status", || (state() == "failure").then_some(()));
    }

    let status = |context: &str, state: &str, description: &str| {
        post(
            gitea,
            &format!("statuses/{head}"),
            json!({ "context": context, "state": state, "description": description }),
        );
    };
    status("Nightly / soak (push)", "failure", "Canceled after 0s");
    status("Nightly / fuzz (push)", "failure", "Has been cancelled");
    status("Docs / publish (push)", "skipped", "Has been skipped");
    status("lint/style", "pending", "Started");
    status("lint/style", "success", "Clean");
    (0..105).for_each(|shard| status(&format!("Unit / shard {shard} (push)"), "success", "Successful in 5s"));
    let required = ["lint/*", "deploy/*", "CI / test (pull_request)"];
    let protection = json!({ "rule_name": "main", "enable_status_check": true, "status_check_contexts": required });
    post(gitea, "branch_protections", protection);

    post(gitea, "issues/3/comments", json!({ "body": "The Event.Wait failure is a known issue: #1" }));
    let inline = json!({ "path": "queue.cpp", "new_position": 1, "body": "The Cache.Evict failure is tracked in #2" });
    post(gitea, "pulls/3/reviews", json!({ "event": "COMMENT", "body": "Looked at CI", "comments": [inline] }));
}

#[test]
fn a_real_gitea_is_triaged_like_github() {
    if !Gitea::is_installed() {
        // Written directly, since the harness hides what a passing test prints.
        writeln!(std::io::stderr(), "SKIPPED: the Gitea test needs `gitea` on PATH").unwrap();
        return;
    }
    let (gitea, github) = (Gitea::start(), GitHub::start(|_| {}));
    seed(&gitea);
    let user = User::of(&github).with("GITEA_HOST", &gitea.url).with("GITEA_TOKEN", &gitea.token);
    let pull = format!("{}/{REPO}/pulls/3", gitea.url);

    every_page_of_statuses_is_listed(&user, &pull);
    logs_comments_and_the_base_branch_explain_failures(&user, &pull);
    the_other_ways_in_lead_to_it(&user, &gitea);
    a_mark_reaches_the_one_posted_note(&user, &pull, &gitea);
    user.run(&["rerun", &pull, "--yes"]).refuses("no API for re-running");
    let user = user.with("GITEA_TOKEN", "revoked");
    user.run(&["list", &pull]).refuses("rejected the token from GITEA_TOKEN");
    user.without("GITEA_TOKEN").run(&["list", &pull]).exits(1).says("111 of 111").says("No token");
    assert!(github.requests().is_empty());
}

fn every_page_of_statuses_is_listed(user: &User, pull: &str) {
    let answer = Answer::from(user.run(&["list", pull, "--json"]).exits(1));
    assert_eq!((answer.checks.len(), &answer.problems[..]), (111, &[][..]));
    assert_eq!(answer.rows()[..4], ["failed test", "cancelled fuzz", "cancelled soak", "missing deploy/*"]);
    assert_eq!((&*answer.check("publish").state, &*answer.check("lint/style").state), ("skipped", "passed"));
    let required: Vec<_> = answer.checks.iter().filter(|check| check.required).map(|check| &check.name).collect();
    assert_eq!(required, ["test", "deploy/*", "lint/style"]);
    assert_eq!(answer.check("test").workflow.as_deref(), Some("CI"));
    user.run(&["list", pull, "--filter", "tier:slow"]).says("1 of 111");
}

fn logs_comments_and_the_base_branch_explain_failures(user: &User, pull: &str) {
    // The base branch's log is in the cache first, where it must not pass for the pull request's.
    user.run(&["note", &pull.replace("pulls/3", "src/branch/main")]).says("Pool.Grow");
    let answer = Answer::from(user.run(&["note", pull, "--json"]));
    let causes = ["Queue.Flush", "Pool.Grow", "Event.Wait", "Cache.Evict"].map(|test| &*answer.finding(test).cause);
    assert_eq!(causes, ["unexplained", "fails-on-base", "known-issue", "known-issue"]);
    assert_eq!(answer.problems, [""; 0]);
}

fn the_other_ways_in_lead_to_it(user: &User, gitea: &Gitea) {
    user.git(&["init", "--quiet", "--initial-branch", "flush-queue"]);
    user.git(&["remote", "add", "origin", &format!("{}/{REPO}.git", gitea.url)]);
    let job = Answer::from(user.run(&["list", "--json"]).says("deploy/*")).check("test").url.clone().unwrap();
    for name in ["3", "flush-queue", &job] {
        user.run(&["list", name]).says("acme/widgets#3 at");
    }
    user.run(&["list", "99"]).refuses("found no pull request");
}

fn a_mark_reaches_the_one_posted_note(user: &User, pull: &str, gitea: &Gitea) {
    let comments = || gitea.get(&format!("repos/{REPO}/issues/3/comments")).as_array().unwrap().clone();
    // Gitea sends this list whole, whatever page is asked for.
    (0..55).for_each(|_| drop(post(gitea, "issues/3/comments", json!({ "body": "Rebased" }))));
    user.run(&["note", pull, "--post", "--yes"]).exits(0).says("Posted");
    user.run(&["mark", pull, "Queue.Flush", "--as", "flaky", "--comment", "Seen twice today"]).exits(0);
    user.run(&["note", pull, "--post", "--yes", "--exit-status"]).exits(8).says("Updated");
    assert_eq!(comments().len(), 57);
    assert!(comments()[56]["body"].as_str().unwrap().contains("Seen twice today"));
}
