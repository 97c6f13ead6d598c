//! Issues that a maintainer has labelled to match failures without a link.

use checksift::model::{Issue, Need};
use checksift::triage::Search;

use crate::jobs::*;
use crate::pull::{Pr, assert_each, pr};

const FEED: &str = "error: feed returned HTTP 503 for package base-libs";
const FEED_PATTERN: &str = r#"{ "ErrorMessage": "", "ErrorPattern": "feed returned HTTP 5\\d\\d", }"#;

fn python() -> Pr {
    pr([failed(LINUX, &pytest("test/test_ops.py::TestOps::test_add"))])
}

fn disabled(title: &str) -> Issue {
    labelled("skipped", issue(1, title, ""))
}

#[test]
fn a_disabled_issue_needs_a_label_and_the_whole_test() {
    let title = "DISABLED test_add (__main__.TestOps)";
    assert_eq!(python().issue(disabled(title)).causes(), "known-issue");
    let others = [
        issue(1, title, ""),
        closed(disabled(title)),
        disabled("DISABLED test_add (__main__.TestOpsExtra)"),
        disabled("DISABLED test_add_large (__main__.TestOps)"),
        labelled("skipped", issue(1, title, "Platforms: rocm")),
    ];
    assert_each("unexplained", others, |issue| python().issue(issue.clone()));
    assert_eq!(python().issue(disabled(title)).editing("test/test_ops.py").causes(), "unexplained");
    assert_eq!(python().issue(disabled(title)).described("Fixes #1").causes(), "unexplained");
}

#[test]
fn a_linked_disabled_issue_needs_no_search() {
    let pr = python().claiming(disabled("DISABLED test_add (test_ops.TestOps)"));
    assert_eq!(pr.without(Need::Search("test_add".into())).causes(), "known-issue");
}

#[test]
fn a_known_build_error_matches_the_failures_own_lines() {
    let known = known_build_error(1, FEED_PATTERN);
    assert_eq!(pr([failed(LINUX, FEED)]).issue(known.clone()).causes(), "known-issue");
    assert_eq!(pr([failed(LINUX, &gtest(&["Feed.Reads"], FEED))]).issue(known.clone()).causes(), "known-issue");
    let overcome =
        [format!("{FEED}\nRetrying\n{COMPILE_ERROR}"), format!("{FEED}\n{}", gtest(&["Pool.Grows"], "no room"))];
    assert_each("unexplained", overcome, |log| pr([failed(LINUX, log)]).issue(known.clone()));
    assert_eq!(pr([failed(LINUX, FEED)]).issue(labelled("bug", known)).causes(), "unexplained");
}

#[test]
fn a_pattern_that_fits_any_failure_excuses_none() {
    let log = format!("{COMPILE_ERROR}\n1 error generated.\nninja: build stopped: subcommand failed.");
    let blocks = [
        r#"{"ErrorPattern": ".*"}"#,
        r#"{"ErrorMessage": "error"}"#,
        r#"{"ErrorMessage": ": error: "}"#,
        r#"{"ErrorPattern": "\\.cpp:\\d+"}"#,
        r#"{"ErrorPattern": "flush|exit code \\d"}"#,
        r#"{"ErrorMessage": ["error:", "ninja: build stopped"]}"#,
        r#"{"ErrorMessage": "", "ErrorPattern": ""}"#,
    ];
    assert_each("unexplained", blocks, |block| pr([failed(LINUX, &log)]).issue(known_build_error(1, block)));
    let specific =
        [r#"{"ErrorMessage": ["'flush'", "ninja: build stopped"]}"#, r#"{"ErrorMessage": ["'flush'", "queue_t"]}"#];
    assert_each("known-issue", specific, |block| pr([failed(LINUX, &log)]).issue(known_build_error(1, block)));
}

#[test]
fn a_linked_known_build_error_is_read_in_any_repository_and_listed_once() {
    let here = known_build_error(1, FEED_PATTERN);
    for known in [Issue { id: "octo/infra#1".parse().unwrap(), ..here.clone() }, here] {
        let pr = pr([failed(LINUX, FEED)]).claiming(known);
        assert_eq!((pr.causes().as_str(), pr.finding().links.len()), ("known-issue", 1));
    }
}

#[test]
fn searches_past_the_limit_are_shown_as_not_done() {
    let mut pr = pr([fails(LINUX, &["Pool.Grows", "Pool.Leaks"])]);
    pr.allowance.searches = 1;
    let triage = pr.triage();
    assert_eq!(triage.findings.iter().map(|it| it.search).collect::<Vec<_>>(), [Search::Done, Search::NotDone]);
    assert_eq!(triage.problems, ["Issues not searched for Pool.Leaks: past the limit of 1".into()]);
}
