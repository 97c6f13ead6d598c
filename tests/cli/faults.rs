//! A passing fault changes no answer. A lasting one is reported, and is never good news.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::answer::{Answer, list, note};
use crate::for_each;
use crate::pulls::{MIXED_CAUSES, RED_JOB, RED_TEST, green, mixed, one_red};
use crate::support::{Fault, GitHub, Job, PULL, Reply, User, sha};

#[track_caller]
pub fn assert_clean(github: &GitHub) {
    let answer = note(&User::of(github));
    assert_eq!((answer.causes(), answer.problems), (MIXED_CAUSES.map(String::from).into(), Vec::new()));
}

#[test]
fn every_read_is_retried_twice() {
    let faults = [Fault::refusal(500, "Oops"), Fault::Page(502), Fault::Page(200), Fault::Cut, Fault::Hangup];
    for_each(faults, |fault| {
        let github = GitHub::start(mixed);
        for part in ["Overview", "Annotations", "/pulls/7/files", "check-runs?", "/issues/7/comments", "/blobs/"] {
            github.fail_times(part, 2, fault.clone());
        }
        assert_clean(&github);
    });
}

#[test]
fn evidence_that_cannot_be_had_is_reported_and_excuses_nothing() {
    let cases = [
        ("/issues/7/comments", "test (ubuntu, clang, hip)"),
        ("/issues/101", "test (ubuntu, clang, hip)"),
        ("/pulls/7/files", "test (ubuntu, clang, hip)"),
        ("/blobs/", "test (ubuntu, clang, hip)"),
        ("/compare/", "test (windows, msvc)"),
        ("/actions/runs?", "test (windows, msvc)"),
        ("nnotations", "test (freebsd, clang)"),
    ];
    for_each(cases, |(part, check)| {
        let github = GitHub::start(mixed);
        github.fail(part, Fault::Hangup);
        let answer = note(&User::of(&github));
        let id = &answer.check(check).id;
        let is_open = answer.findings.iter().any(|finding| finding.open && finding.checks.contains(id));
        assert!(is_open && !answer.problems.is_empty(), "{part}: {:#?} {:#?}", answer.causes(), answer.problems);
    });
}

#[test]
fn an_outage_is_one_line_and_no_answer() {
    let cases = [
        (Fault::Page(503), "HTTP 503"),
        (Fault::Page(200), "web page"),
        (Fault::Hangup, "check the network"),
        (Fault::single_sign_on(), "https://github.com/orgs/acme/sso"),
        (Fault::secondary_limit(600), "secondary rate limit"),
        (Fault::refusal(429, "Too Many Requests"), "secondary rate limit"),
    ];
    for_each(cases, |(fault, words)| {
        let github = GitHub::start(green);
        github.fail("", fault);
        User::of(&github).run(&["list", PULL]).refuses(words);
    });
}

#[test]
fn a_spent_quota_ends_it_without_a_retry() {
    for part in ["check-runs", "/issues/101"] {
        let github = GitHub::start(mixed);
        github.fail(part, Fault::quota_spent());
        User::of(&github).run(&["note", PULL]).refuses("rate limit is spent until");
        let refused = github.requests().into_iter().filter(|request| request.status == Some(403));
        assert!(refused.map(|request| request.line()).all_unique());
    }
}

#[test]
fn a_short_retry_after_is_waited_out() {
    let github = GitHub::start(mixed);
    github.fail_times("/issues/101", 1, Fault::secondary_limit(1));
    assert_clean(&github);
}

#[test]
fn a_search_limit_costs_only_the_searches() {
    for fault in [Fault::quota_spent(), Fault::secondary_limit(600)] {
        let github = GitHub::start(mixed);
        github.fail("/search/", fault);
        let answer = note(&User::of(&github));
        assert_eq!((answer.causes(), answer.problems.is_empty()), (MIXED_CAUSES.map(String::from).into(), false));
    }
}

#[test]
fn rest_takes_over_from_graphql() {
    for fault in [Fault::partial_data(), Fault::Page(504), Fault::quota_spent()] {
        let github = GitHub::start(mixed);
        github.fail("Overview", fault);
        github.fail("Annotations", Fault::partial_data());
        assert_clean(&github);
        assert_eq!(github.count("Overview"), 1);
    }
}

#[test]
fn graphql_is_left_alone_once_its_quota_is_spent() {
    let github = GitHub::start(|pull| {
        pull.run("CI", (0..20).map(|number| Job::stopped_by_fail_fast(&format!("shard {number}"))));
    });
    let Fault::Reply(spent) = Fault::quota_spent() else { unreachable!() };
    let refusal = Reply::json(200, &json!({ "errors": [{ "type": "RATE_LIMITED" }] }));
    github.fail("/graphql", Fault::Reply(Reply { headers: spent.headers, ..refusal }));
    note(&User::of(&github)).assert_problem("GraphQL's rate limit");
    assert_eq!(github.count("/graphql"), 1);
}

#[test]
fn legal_nulls_and_unknown_values_are_tolerated() {
    fn thin_out(value: &mut Value) {
        const NULLABLE: [&str; 10] = [
            "app",
            "started_at",
            "completed_at",
            "html_url",
            "user",
            "head_branch",
            "head_repository",
            "description",
            "target_url",
            "annotation_level",
        ];
        match value {
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(name, field)| match name.as_str() {
                    name if NULLABLE.contains(&name) => *field = Value::Null,
                    _ => thin_out(field),
                });
                fields.insert("not_yet_invented".into(), json!([1]));
            }
            Value::Array(items) => items.iter_mut().for_each(thin_out),
            _ => {}
        }
    }
    let github = GitHub::start(one_red);
    github.change(|pull| {
        pull.status("audit", "quarantined", "").comment("ghost", "Rebased");
    });
    github.fail("/graphql", Fault::partial_data());
    github.fail("GET /repos", Fault::Edit(thin_out));
    let answer = note(&User::of(&github));
    assert_eq!(answer.rows(), [&format!("failed {RED_JOB}"), "pending audit", "passed lint"]);
    assert_eq!((answer.finding(RED_TEST).open, answer.problems.len()), (true, 0));
}

#[test]
fn an_expired_or_missing_log_leaves_its_failure_open() {
    for (part, status) in [("/logs", 410), ("/blobs/", 404)] {
        let github = GitHub::start(one_red);
        github.fail(part, Fault::refusal(status, "Server Error"));
        assert_eq!(note(&User::of(&github)).causes(), [format!("unexplained: {RED_JOB}")]);
        assert_eq!(github.count(part), 1);
    }
}

#[test]
fn an_empty_log_is_a_problem_and_is_asked_for_again() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    github.fail("/blobs/", Fault::Reply(Reply::new(200, "")));
    note(&user).assert_problem("empty");
    github.heal();
    assert_eq!(note(&user).finding(RED_TEST).cause, "unexplained");
}

#[test]
fn a_renamed_repository_is_followed_by_either_route() {
    let github = GitHub::start(mixed);
    github.change(|pull| pull.former_name = Some("acme/gadgets".into()));
    for _ in ["GraphQL", "REST"] {
        let answer = Answer::from(User::of(&github).run(&["note", "acme/gadgets#7", "--json"]));
        assert_eq!((answer.causes(), answer.problems.len()), (MIXED_CAUSES.map(String::from).into(), 0));
        github.fail("Overview", Fault::Page(502));
    }
}

#[test]
fn a_push_at_any_moment_never_mixes_two_commits() {
    for moment in 0..4 {
        let github = GitHub::start(|pull| {
            pull.run("CI", Job::many("old", 100));
        });
        let mut requests = 0..;
        github.intercept(move |_, pull| {
            if requests.next() == Some(moment) {
                pull.push().run("CI", Job::many("new", 100));
            }
            None
        });
        let answer = list(&User::of(&github));
        let stem = if answer.head == sha(1) { "old" } else { "new" };
        assert_eq!(answer.checks.iter().map(|check| &check.name[..3]).collect::<Vec<_>>(), [stem; 100]);
    }
}
