//! `checksift note`

use std::fs;

use serde_json::json;

use crate::answer::note;
use crate::pulls::{MIXED_CAUSES, RED_JOB, RED_TEST, green, mixed, one_red};
use crate::support::{CommentKind, Fault, GitHub, Issue, Job, PULL, Scenario, User, sha};

pub const CLAIM: &str = "The Queue.Flush failure is a known issue: #101";

pub fn tracked(pull: &mut Scenario) {
    one_red(pull);
    pull.issue(Issue::open(101, "Queue.Flush is flaky"));
}

#[test]
fn each_failure_gets_the_cause_that_its_evidence_supports() {
    let github = GitHub::start(mixed);
    let answer = note(&User::of(&github));
    assert_eq!(answer.causes(), MIXED_CAUSES);
    assert_eq!(answer.problems, [""; 0]);
    assert_eq!(answer.finding("Event.Wait").issues, ["acme/widgets#101"]);
    assert_eq!(answer.names(&answer.untested), ["package", "test (freebsd, clang)"]);
    let references = answer.references.iter().map(|found| format!("{} {} {}", found.issue, found.role, found.state));
    assert_eq!(references.collect::<Vec<_>>(), ["acme/widgets#101 known open", "acme/widgets#102 known closed"]);
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn the_markdown_puts_open_findings_first() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    user.run(&["note", PULL, "-o", "triage.md"]).exits(0);
    let text = fs::read_to_string(user.folder().join("triage.md")).unwrap();
    let parts = [PULL, &sha(1)[..7], "Queue.Flush", "Cache.Evict", "Event.Wait", "### Not tested", "package"];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no `{part}` in {text}")));
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn the_exit_status_is_given_only_when_asked_for() {
    let explained: fn(&mut Scenario) = |pull| {
        tracked(pull);
        pull.comment("maintainer", CLAIM);
    };
    let running: fn(&mut Scenario) = |pull| {
        pull.run("CI", [Job::running("test")]);
    };
    for (pull, code) in [(explained, 0), (green, 0), (one_red, 1), (running, 8), (|_| {}, 8)] {
        let github = GitHub::start(pull);
        let user = User::of(&github);
        user.run(&["note", PULL, "--exit-status"]).exits(code);
        user.run(&["note", PULL]).exits(0);
    }
}

#[test]
fn every_kind_of_comment_can_make_a_claim_unless_it_is_hidden() {
    for kind in [CommentKind::Conversation, CommentKind::Review, CommentKind::Inline] {
        for (is_hidden, cause) in [(false, "known-issue"), (true, "unexplained")] {
            let github = GitHub::start(|pull| {
                tracked(pull);
                pull.add_comment(kind, "maintainer", CLAIM).minimized = is_hidden;
            });
            assert_eq!(note(&User::of(&github)).finding(RED_TEST).cause, cause, "{kind:?}");
        }
    }
}

#[test]
fn only_a_run_that_tested_the_base_branch_excuses() {
    for (event, cause) in [
        ("push", "fails-on-base"),
        ("schedule", "fails-on-base"),
        ("issue_comment", "unexplained"),
        ("workflow_run", "unexplained"),
        ("workflow_dispatch", "unexplained"),
        ("pull_request_target", "unexplained"),
    ] {
        let github = GitHub::start(|pull| {
            one_red(pull);
            pull.base_run("CI", [Job::failing(RED_JOB, &[RED_TEST])]).runs.last_mut().unwrap().event = event;
        });
        assert_eq!(note(&User::of(&github)).finding(RED_TEST).cause, cause, "{event}");
    }
}

#[test]
fn a_labelled_pull_request_is_no_signature_issue() {
    let block = "```json\n{ \"ErrorMessage\": \"undefined symbol: widget_flush\" }\n```";
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failed("link", "ld.lld: error: undefined symbol: widget_flush")]);
        pull.issue(Issue::open(101, "Linking fails").body(block).label("Known Build Error"));
    });
    assert_eq!(note(&User::of(&github)).causes(), ["known-issue: link"]);
    github.fail("/issues?", Fault::Edit(|issues| issues[0]["pull_request"] = json!({})));
    github.fail("/search/", Fault::Edit(|found| found["items"] = json!([])));
    assert_eq!(note(&User::of(&github)).causes(), ["unexplained: link"]);
}

#[test]
fn it_quotes_nothing_from_another_repository() {
    let github = GitHub::start(|pull| {
        one_red(pull);
        let issue = Issue::open(5, "Queue.Flush fails on the unannounced chip").body("Its codename is Heron");
        pull.issue(Issue { repo: "acme/internal".into(), ..issue });
        pull.comment("maintainer", "The Queue.Flush failure is a known issue: acme/internal#5");
    });
    let text = User::of(&github).run(&["note", PULL]).says("acme/internal#5").stdout;
    assert!(!text.contains("unannounced") && !text.contains("Heron"), "{text}");
}

#[test]
fn it_never_quotes_the_users_own_token_whatever_that_looks_like() {
    let token = "0123456789abcdef0123456789abcdef01234567";
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failed("upload", &format!("error: the server refused {token} for widgets"))]);
    });
    let text = User::of(&github).with("GITEA_TOKEN", token).run(&["note", PULL]).says("refused *** for").stdout;
    assert!(!text.contains(token), "{text}");
}
