//! When an issue names a test, and when two failures are the same one.

use checksift::facets::Rules;
use checksift::report::json;

use crate::jobs::*;
use crate::pull::{Pr, assert_each, pr};

fn held_against(test: &str, title: &str, body: &str) -> Pr {
    pr([failed(LINUX, &ctest(test))]).claiming(issue(1, title, body))
}

#[test]
fn an_issue_names_a_test_in_prose_a_list_or_a_log() {
    let bodies = [
        "Pool.Grows fails about once a day.",
        "Pool.Grows passes locally.",
        "Pool.Grows passes nine times in ten.",
        "Pool.Grows passes and then fails on a second run.",
        "- [ ] `Pool.Grows`",
        "| Pool.Grows | pass | fail |",
        "```\n[  FAILED  ] Pool.Grows (3 ms)\n```",
        "```\n[ RUN      ] Pool.Grows\nSegmentation fault\n```",
        "```\n[       OK ] Pool.Grows\n[  FAILED  ] Pool.Grows\n```",
        "```\nnot ok 3 - Pool.Grows\n```",
    ];
    assert_each("known-issue", bodies, |body| held_against("Pool.Grows", "Sporadic failures", body));
}

#[test]
fn an_issue_that_shows_a_test_to_be_fine_does_not_name_it() {
    let bodies = [
        "```\n[ RUN      ] Pool.Grows\n[       OK ] Pool.Grows (0 ms)\n[  FAILED  ] Pool.Shrinks\n```",
        "```\n    Start 4: Pool.Grows\n4/9 Test #4: Pool.Grows .......   Passed    0.1 sec\n```",
        "```\nPASS: E2E :: Pool.Grows (1 of 9)\n```",
        "```\nExpectedly Failed Tests (1):\n  E2E :: Pool.Grows\n```",
        "```\ntest Pool.Grows ... ok\n```",
        "Unlike Pool.Grows, it fails every day.",
        "`Pool.Grows` is not affected.",
        "Pool.Grows passes but Pool.Shrinks fails.",
        "- [x] Pool.Grows\n- [ ] Pool.Shrinks",
        "~~Pool.Grows~~ Pool.Shrinks",
        "<!-- For example:\nPool.Grows -->",
    ];
    assert_each("claimed", bodies, |body| held_against("Pool.Grows", "Pool.Shrinks is flaky", body));
}

#[test]
fn a_name_inside_a_longer_one_is_another_test() {
    let longer = [
        ("Pool.Grows", "Pool.GrowsTwice is flaky"),
        ("Pool.Grows", "Sizes/Pool.Grows/2 is flaky"),
        ("pool grows", "`pool grows twice` is flaky"),
        ("pool grows", "thread pool grows is flaky"),
        ("cart > adds", "cart > adds > twice is flaky"),
        ("basic", "A basic problem with the queue"),
    ];
    assert_each("claimed", longer, |(test, title)| held_against(test, title, ""));
    let whole =
        [("pool grows", "Flaky test: pool grows"), ("pool grows", "\"pool grows\" hangs"), ("basic", "basic is flaky")];
    assert_each("known-issue", whole, |(test, title)| held_against(test, title, ""));
}

#[test]
fn an_everyday_word_in_a_body_names_a_test_only_as_code() {
    assert_eq!(held_against("basic", "Flaky CI", "The basic fails here.").causes(), "claimed");
    assert_eq!(held_against("basic", "Flaky CI", "The test `basic` hangs.").causes(), "known-issue");
}

#[test]
fn one_test_is_one_finding_whichever_way_its_folders_are_printed() {
    let names = ["tests/test_io.py::test_read", r"tests\test_io.py::test_read"];
    let pr = pr([failed(LINUX, &pytest(names[0])), failed(WINDOWS, &pytest(names[1]))]);
    let note = serde_json::to_value(json::note(&pr.listing, &pr.triage(), &Rules::built_in())).unwrap();
    assert_eq!(pr.finding().checks().count(), 2);
    assert_eq!(note["findings"][0]["tests"], serde_json::json!(names));
}

#[test]
fn errors_are_grouped_without_their_paths_but_never_by_boilerplate() {
    let elsewhere = r"D:\a\1\src\queue.cpp(15,9): error: no member named 'flush' in 'queue_t'";
    assert_eq!(pr([failed(LINUX, COMPILE_ERROR), failed(WINDOWS, elsewhere)]).causes(), "unexplained");
    let stopped = "ninja: build stopped: subcommand failed.";
    assert_eq!(pr([failed(LINUX, stopped), failed(WINDOWS, stopped)]).causes(), "unexplained unexplained");
}

#[test]
fn a_suite_may_be_written_without_its_spaces() {
    let titled = |title| pr([failed(LINUX, &lit("Pool/grows.cpp"))]).claiming(issue(1, title, "")).causes();
    assert_eq!(titled("E2E::Pool/grows.cpp is flaky"), "known-issue");
    assert_eq!(titled("Unit::Pool/grows.cpp is flaky"), "claimed");
}

#[test]
fn a_method_alone_names_a_test_unless_it_may_be_another_class_or_files() {
    let failing = |class| failed(LINUX, &pytest(&format!("tests/test_io.py::{class}::test_read")));
    let titled = |title: &&str| pr([failing("TestIo")]).claiming(issue(1, title, ""));
    assert_each("known-issue", ["test_read is flaky", "test_read in TestIo (test_io.py) is flaky"], titled);
    let others =
        ["test_read in TestNet", "test_read (__main__.Net)", "test_read in test_net.py", "Net.test_read hangs"];
    assert_each("claimed", others, titled);
    let twins = pr([failing("TestIo"), failing("TestZip")]).claiming(issue(1, "test_read is flaky", ""));
    assert_eq!(twins.causes(), "claimed claimed");
    assert_eq!(
        pr([failing("TestIo")]).issue(labelled("skip", issue(1, "DISABLED test_read", ""))).causes(),
        "known-issue"
    );
}
