//! Runners as CI runs them: with retries, in parallel, wrapped, or dying part of the way through.

use super::real_tools::assert_names;
use super::*;

#[test]
fn go_events_and_reruns() {
    let failures = [("TestParse/case_30", "Not equal"), ("TestLoad", "want 4")];
    for log in ["go-json", "gotestsum-rerun"] {
        let report = failing(&[&fixture(log)]);
        assert_eq!(report.tests.len(), failures.len(), "{log}");
        for (name, words) in failures {
            let test = report.tests.iter().find(|test| &*test.name == name).unwrap();
            assert!(test.error.as_ref().unwrap().text.contains(words), "{log}: {test:?}");
        }
    }
}

#[test]
fn a_test_that_the_last_rerun_may_not_have_reached_has_failed() {
    let log =
        "=== FAIL: a TestA (0.1s)\n=== FAIL: a TestB (0.1s)\n=== FAIL: a TestA (re-run 1) (0.1s)\nDONE 2 runs, 3 tests";
    assert_eq!(names(&failing(&[log])), ["TestA", "TestB"]);
}

#[test]
fn a_parent_in_one_package_does_not_hide_its_namesake_in_another() {
    let log = "=== FAIL: a TestA/x (0.1s)\n=== FAIL: a TestA (0.1s)\n=== FAIL: b TestA (0.1s)";
    assert_eq!(names(&failing(&[log])), ["TestA/x", "TestA"]);
}

#[test]
fn a_go_program_that_dies_names_its_test_and_stays_open() {
    let listed = "panic: test timed out after 1s\n\trunning tests:\n\t\tTestSlow (1s)\nFAIL\ta\t1.0s".to_owned();
    for (log, name) in
        [(fixture("go-goroutine"), "TestWorker"), (fixture("go-timeout"), "TestHangs"), (listed, "TestSlow")]
    {
        let report = failing(&[&log]);
        assert_eq!((names(&report), leftover_errors(&report)), (vec![name], vec![error(&report)]));
        assert!(error(&report).starts_with("panic: "));
    }
    assert!(failing(&["panic: on purpose\na.TestChild(0x1)\nok  \ta\t0.1s"]).tests.is_empty());
}

#[test]
fn ginkgo() {
    let (adds, drains) = ("Reconciler when scaled [It] adds pods", "Reconciler when scaled [It] drains");
    assert_names("ginkgo", &[(adds, "Expected"), (drains, "nil map")]);
}

#[test]
fn pytest_deaths_and_subtests() {
    assert_names(
        "pytest-subtests",
        &[
            ("test_chain.py::test_td", "left open"),
            ("test_chain.py::test_strict", "XPASS"),
            ("test_chain.py::test_sub", "1 != 1"),
        ],
    );
    assert_eq!(names(&failing(&[&fixture("pytest-worker")])), ["test_bad.py::test_crash", "test_bad.py::test_hang"]);
    for death in ["Fatal Python error: Aborted", "+++++ Timeout +++++"] {
        let report = failing(&["=== test session starts ===", &format!("a.py::test_b {death}")]);
        assert_eq!(names(&report), ["a.py::test_b"]);
    }
}

#[test]
fn output_that_is_not_under_the_name() {
    assert_names("meson-errorlogs", &[("py - pack:header", "bad header"), ("pack:slow", "")]);
    assert_names("libtest-nocapture", &[("b_result", ""), ("wraps", "left == right")]);
}

#[test]
fn a_playwright_step_is_no_test() {
    let (totals, waits) =
        ("[chromium] › p/cart.spec.js:4:28 › cart › totals @smoke", "[chromium] › p/cart.spec.js:5:1 › cart › waits");
    assert_names("playwright-steps", &[(totals, "toBe"), (waits, "timeout")]);
    assert!(
        failing(&["  1) a.ts:1:1 › pays › log in ──\n    Error: x\n  1 flaky\n    a.ts:1:1 › pays ──"])
            .tests
            .is_empty()
    );
}

#[test]
fn pre_commit_names_the_hook_but_matches_no_other_job() {
    let report = failing(&[&fixture("pre-commit")]);
    assert!(error(&report).starts_with("ruff format...") && is_generic(error(&report)), "{report:?}");
}

#[test]
fn the_excerpt_of_a_compile_error_has_only_warnings_that_bear_on_it() {
    let progress = "[1/9] Building CXX object a.o\n".repeat(30);
    let report = failing(&[
        "a.c:1:1: warning: unused variable 'far'",
        &progress,
        "b.c:1:1: warning: unused variable 'other'",
        "a.c:8:1: warning: implicit declaration of 'f'",
        "a.c:9:1: error: conflicting types for 'f'",
        "c.c:1:1: warning: unused variable 'later'\n    1 | int later;\n      |     ^",
    ]);
    let excerpt: Vec<_> = report.excerpt.iter().map(|line| &line.text[..7]).collect();
    assert_eq!(excerpt, ["a.c:8:1", "a.c:9:1", "Process"]);
    let report = failing(&["a.c:1:1: warning: unused variable 'far' [-Wunused]", &progress, NO_DNS]);
    assert_eq!(&*report.excerpt[0].text, NO_DNS);
}

#[test]
fn a_crash_that_names_its_test_stays_open() {
    let overflow = "running 2 tests\nthread 'tests::deep' (20) has overflowed its stack";
    let exit = "[ERROR] The forked VM terminated without saying goodbye\n[ERROR] Crashed tests:\n[ERROR] shop.ExitTest\n[ERROR] -> [Help 1]";
    for (log, name, words) in [(overflow, "tests::deep", "overflowed"), (exit, "shop.ExitTest", "forked VM")] {
        let report = failing(&[log]);
        assert_eq!(names(&report), [name]);
        assert!(error(&report).contains(words) && leftover_errors(&report)[0].contains(words), "{report:?}");
    }
    assert!(failing(&["thread 'rustc' has overflowed its stack"]).tests.is_empty());
}

#[test]
fn the_reason_is_preferred_to_what_introduces_it() {
    let logs = [
        (
            "FAIL a.js\n  ● Test suite failed to run\n    Jest encountered an unexpected token\n    SyntaxError: no import",
            "no import",
        ),
        (
            "--- FAIL: TestA (0.1s)\n    \tError: \tReceived unexpected error:\n    \t  \topen a.yaml: gone",
            "a.yaml: gone",
        ),
        ("--- FAIL: TestA (0.1s)\n    testing.go:1319: race detected during execution of test", "race detected"),
    ];
    for (log, words) in logs {
        assert!(error(&failing(&[log])).contains(words), "{log}");
    }
}

#[test]
fn bazel_reports_cases_where_it_shows_them_and_no_flaky_target() {
    assert_names("bazel", &[("//:header_test", "bad header")]);
    let output = format!("{} Test output for //a:b:\n{FAILING_TEST}\n{}", "=".repeat(20), "=".repeat(80));
    let results: [(_, &[&str]); 3] = [
        ("//a:b  FAILED in 0.2s", &["Pool.Grows"]),
        ("//a:b  TIMEOUT in 9.0s", &["Pool.Grows", "//a:b"]),
        ("//a:b  FLAKY, failed in 1 out of 2 in 0.1s", &[]),
    ];
    for (result, expected) in results {
        assert_eq!(names(&failing(&[&output, result])), expected);
    }
}
