//! What a log shows beyond its named failures.

use super::*;

#[test]
fn a_crash_or_build_error_beside_failing_tests_is_left_over() {
    for trouble in ["./ci.sh: line 4: 77 Segmentation fault (core dumped) ./b", "b.cpp:3:1: error: unknown type"] {
        assert_eq!(leftover_errors(&failing(&[FAILING_TEST, trouble])), [trouble]);
        assert_eq!(leftover_errors(&failing(&[trouble, FAILING_TEST])), [trouble]);
    }
}

#[test]
fn so_is_an_unrelated_error_that_ends_the_step() {
    assert_eq!(leftover_errors(&failing(&[FAILING_TEST, "error: no icon in dist"])), ["error: no icon in dist"]);
    assert_eq!(leftover_errors(&failing(&[FAILING_TEST, "a.md:1:2 - Unknown word"])), ["a.md:1:2 - Unknown word"]);
    assert_eq!(failing(&[FAILING_TEST, "RuntimeError: pool_test failed!"]).leftovers, []);
}

#[test]
fn so_are_a_second_failing_step_a_timeout_and_a_deadly_exit_code() {
    let steps = [step("./test", &[FAILING_TEST, EXIT]), step("./docs", &["error: broken link", EXIT])];
    assert_eq!(leftover_errors(&read(&job(&steps))), ["error: broken link"]);
    for ending in ["The action 'Test' has timed out after 5 minutes.", "Process completed with exit code 139."] {
        let report = read(&job(&[step("./test", &[FAILING_TEST, &format!("##[error]{ending}")])]));
        assert_eq!(leftover_errors(&report), [ending]);
    }
}

#[test]
fn a_summary_that_counts_more_is_left_over() {
    let summaries = [
        format!("{FAILING_TEST}\n[  FAILED  ] 3 tests, listed below:\n[  FAILED  ] Pool.Grows\n\n 3 FAILED TESTS"),
        format!("{FAILING_TEST}\n[  FAILED  ] 3 tests, listed below:"),
        "FAIL: A :: b.c (1 of 9)\nFailed Tests (3):\n  A :: b.c\n\nTotal Discovered Tests: 9\n  Failed: 3".into(),
        "FAIL: A :: b.c (1 of 9)\nFailed Tests (3):\n  A :: b.c\n".into(),
        "1/9 Test #1: a ....***Failed  0.1 sec\n66% tests passed, 3 tests failed out of 9".into(),
        "FAILED a.py::test_b - KeyError\n=== 3 failed, 1 passed in 0.1s ===".into(),
        "test a ... FAILED\ntest result: FAILED. 1 passed; 3 failed; 0 ignored".into(),
    ];
    for log in summaries {
        let report = failing(&[&log]);
        assert!(matches!(report.leftovers[..], [Leftover::Uncounted { missing: 2, .. }]), "{log}: {report:?}");
    }
}

#[test]
fn only_a_runners_log_can_be_cut_off() {
    let whole = job(&[step("./test", &[FAILING_TEST, "[ RUN      ] Pool.Next", EXIT])]);
    let report = read(whole.split_once("##[error]").unwrap().0);
    assert!(matches!(report.leftovers[..], [Leftover::CutOff { .. }]));
    assert_eq!(names(&report), ["Pool.Grows"]);
    assert_eq!(read(FAILING_TEST).leftovers, []);
}

#[test]
fn the_usual_endings_are_not() {
    let endings = [
        "make[1]: *** [Makefile:9: test] Error 8",
        "FAILED: CMakeFiles/check",
        "ninja: build stopped: subcommand failed.",
    ];
    assert_eq!(failing(&[&[FAILING_TEST], &endings[..]].concat()).leftovers, []);
}

#[test]
fn further_errors_are_distinct_and_never_dropped_in_silence() {
    let report = failing(&["a.h:1:1: error: no `x`", "../a.h:1:1: error: no `x`", "b.c:2:2: error: no `y`"]);
    assert_eq!(report.further_errors.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["b.c:2:2: error: no `y`"]);
    let many: String = (0..99).map(|n| format!("a.c:1:1: error: no `x{n}`\n")).collect();
    assert_eq!(leftover_errors(&failing(&[&many])), ["a.c:1:1: error: no `x51`"]);
}
