//! The log scanner, on the output of real tools in `tests/logs` and on jobs put together here.

use checksift::model::{Leftover, LogReport};
use checksift::scan::{Patterns, Scanner, is_generic, scan};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const EXIT: &str = "##[error]Process completed with exit code 1.";
const FAILING_TEST: &str = "[ RUN      ] Pool.Grows\npool.cc:8: Failure\nsize is 3\n[  FAILED  ] Pool.Grows (1 ms)";
const NO_DNS: &str = "fatal: unable to access 'https://github.com/a/b/': Could not resolve host: github.com";

fn read(log: &str) -> LogReport {
    scan(log.as_bytes(), &Patterns::default()).unwrap()
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/logs/{name}.log", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn step(script: &str, output: &[&str]) -> String {
    let echo: String = script.lines().map(|line| format!("\x1b[36;1m{line}\x1b[0m\n")).collect();
    let title = script.lines().next().unwrap();
    format!("##[group]Run {title}\n{echo}shell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{}", output.join("\n"))
}

fn stamped(lines: &str) -> String {
    lines.lines().map(|line| format!("2026-03-01T10:00:00.1234567Z {line}\n")).collect()
}

fn job(steps: &[String]) -> String {
    let closing = "Post job cleanup.\nfatal: no submodule mapping found\nCleaning up orphan processes";
    format!("\u{feff}{}", stamped(&format!("Current runner version: '2.330.0'\n{}\n{closing}", steps.join("\n"))))
}

/// A job of one step that prints `output` and fails.
fn failing(output: &[&str]) -> LogReport {
    read(&job(&[step("./ci.sh", &[output, &[EXIT]].concat())]))
}

fn error(report: &LogReport) -> &str {
    report.error.as_ref().map_or("", |line| &line.text)
}

fn names(report: &LogReport) -> Vec<&str> {
    report.tests.iter().map(|test| &*test.name).collect()
}

fn leftover_errors(report: &LogReport) -> Vec<&str> {
    fn text(leftover: &Leftover) -> &str {
        match leftover {
            Leftover::Error(line) => &line.text,
            other => panic!("{other:?}"),
        }
    }
    report.leftovers.iter().map(text).collect()
}

mod real_tools {
    use super::*;

    type Failure = (&'static str, &'static str);

    const POOL: [Failure; 2] = [("Pool.Shrinks", "Value of: 1 > 2"), ("Pool.Throws", "no arena")];
    const RING: Failure = ("Ring wraps", "REQUIRE( size == 4 )");
    const GO: [Failure; 2] = [("TestSum/small", "got 4, want 5"), ("TestPanics", "entry in nil map")];
    const CART: [Failure; 3] = [
        ("test_cart.py::test_saved", "ConnectionError: no database"),
        ("test_cart.py::TestCart::test_total", "assert (2 + 2) == 5"),
        ("test_cart.py::test_label[a - b]", "'a - b' == 'ok'"),
    ];

    /// A log names exactly these tests, each with these words in its error, by itself and as a step of a job.
    fn assert_names(log: &str, failures: &[Failure]) {
        for report in [read(&fixture(log)), failing(&[&fixture(log)])] {
            assert_eq!(names(&report), failures.iter().map(|(name, _)| *name).collect::<Vec<_>>(), "{log}");
            for (test, (_, words)) in report.tests.iter().zip(failures) {
                assert!(test.error.as_ref().map_or("", |it| &it.text).contains(words), "{log}: {test:?}");
            }
            assert_eq!(report.leftovers, [], "{log}");
        }
    }

    #[test]
    fn googletest() {
        assert_names("gtest", &[POOL[0], POOL[1], ("Small/Sizes.AreEven/1", "Expected equality")]);
        assert_names("gtest-brief", &POOL);
        assert_names("gtest-crash", &[("Wild.Writes", "heap-buffer-overflow")]);
    }

    #[test]
    fn ctest() {
        let (slow, crashes, absent) = (("slow", "Timeout"), ("crashes", "SegFault"), ("absent", "Not Run"));
        assert_names("ctest", &[POOL[0], POOL[1], RING, slow, crashes, absent]);
        assert_names("ctest-verbose", &[POOL[0], POOL[1], RING, absent, crashes, ("flaky", ""), slow]);
        assert_names("ctest-rerun", &[("crashes", "SegFault"), ("pool_all", ""), ("Ring wraps", "")]);
    }

    #[test]
    fn a_pass_in_another_configuration_withdraws_nothing() {
        let run = |folder, result| format!("Test project /{folder}\n1/1 Test #1: pool ....{result}  0.1 sec\n");
        assert_eq!(names(&read(&(run("debug", "***Failed") + &run("release", "   Passed")))), ["pool"]);
        assert_eq!(
            names(&failing(&[FAILING_TEST, "[ RUN      ] Pool.Grows\n[       OK ] Pool.Grows (1 ms)"])),
            ["Pool.Grows"]
        );
    }

    #[test]
    fn catch2() {
        assert_names("catch2", &[RING, ("Ring throws", "empty ring")]);
        assert_names("catch2-expected", &[]);
    }

    #[test]
    fn lit() {
        let failures = [
            ("Demo :: empty.test", "no 'RUN:' line"),
            ("Demo :: check.test", "Couldn't match"),
            ("Demo :: sum.test", "sum was 7, wanted 9"),
            ("Demo :: xpass.test", ""),
            ("Demo :: hang.test", "Reached timeout"),
        ];
        assert_names("lit", &failures);
    }

    #[test]
    fn python() {
        assert_names("pytest", &CART);
        assert_names("pytest-xdist", &CART);
        assert_names(
            "pytest-quiet",
            &[("test_saved", CART[0].1), ("TestCart.test_total", CART[1].1), ("test_label[a - b]", CART[2].1)],
        );
        assert_names("pytest-collect", &[("test_broken.py", "No module named")]);
        let (key, each) =
            (("test_key (unit.Cart.test_key)", "KeyError"), ("test_each (unit.Cart.test_each)", "1 not less"));
        assert_names("unittest", &[key, each, ("test_total (unit.Cart.test_total)", "4 != 5")]);
    }

    #[test]
    fn rust_and_go() {
        assert_names(
            "libtest",
            &[("tests::adds", "left == right"), ("tests::parses", "no digit"), ("tests::refuses", "did not panic")],
        );
        assert_names("nextest", &[("demo aborts", "SIGABRT"), ("demo adds", "too small")]);
        ["go", "go-verbose", "gotestsum"].into_iter().for_each(|log| assert_names(log, &GO));
    }

    #[test]
    fn javascript() {
        let (unequal, null) = ("strictly equal", "properties of null");
        assert_names("jest", &[("cart › adds", "strictEqual"), ("cart › throws", null), ("./b.test.js", "'nope'")]);
        assert_names(
            "vitest",
            &[("b.test.js", "'nope'"), ("a.test.js > cart > adds", unequal), ("a.test.js > cart > throws", null)],
        );
        assert_names("mocha", &[("cart adds", unequal), ("cart throws", null)]);
        assert_names("playwright", &[("a.spec.js:2:28 › cart › adds", "toBe")]);
        ["tap", "node"].into_iter().for_each(|log| assert_names(log, &[("adds", unequal), ("throws", null)]));
    }

    #[test]
    fn jvm_ruby_php_and_meson() {
        assert_names("maven", &[("demo.CartTest.adds", "expected:<5>"), ("demo.CartTest.loads", "no cart")]);
        assert_names(
            "gradle",
            &[
                ("CartTest > adds", "Assertion"),
                ("CartTest > flaky", "Assertion"),
                ("CartTest > loads", "IllegalState"),
            ],
        );
        assert_names("rspec", &[("Cart adds", "expected: 5"), ("Cart raises", "undefined method")]);
        assert_names(
            "minitest",
            &[("CartTest#test_adds", "Expected: 5"), ("CartTest#test_raises", "undefined method")],
        );
        assert_names("phpunit", &[("CartTest::testThrows", "no cart"), ("CartTest::testAdds", "identical to 5")]);
        assert_names("meson-test", &[("a:adds", "")]);
    }

    #[test]
    fn runners_without_a_fixture() {
        let logs = [
            (
                "  Failed Cart.Adds [2 ms]\n  Error Message:\n   4 is not 5\nFailed!  - Failed:     1, Passed: 2",
                "Cart.Adds",
            ),
            (
                "Summarizing 1 Failure:\n  [FAIL] Cart [It] adds\nFAIL! -- 0 Passed | 1 Failed\n--- FAIL: TestAll (0.1s)",
                "Cart [It] adds",
            ),
            ("TEST CASE:  cart adds\n\na.cpp:3: ERROR: CHECK( 4 == 5 ) is NOT correct!", "cart adds"),
            ("  1) test adds (CartTest)\n     test/cart_test.exs:3", "test adds (CartTest)"),
            ("FAIL: cart.sh", "cart.sh"),
            ("//cart:adds        FAILED in 0.2s", "//cart:adds"),
            ("a.cpp(3): error: in \"cart/adds\": check 4 == 5 has failed", "cart/adds"),
            ("FAIL!  : Cart::adds() Compared values are not the same", "Cart::adds()"),
            ("a.c:3:test_adds:FAIL: Expected 5 Was 4", "test_adds"),
            (
                "/a.swift:3: error: -[Cart adds] : XCTAssertTrue failed\nTest Case '-[Cart adds]' failed (0.1 seconds).",
                "-[Cart adds]",
            ),
            ("✘ Test adds() recorded an issue at a.swift:3:1: Expectation failed: 4 == 5", "adds()"),
            ("[info] - should add *** FAILED ***", "should add"),
            ("(fail) cart > adds [0.20ms]", "cart > adds"),
            ("cart adds ... FAILED (2ms)", "cart adds"),
        ];
        for (log, name) in logs {
            let report = failing(&[log]);
            assert_eq!((names(&report), &report.leftovers), (vec![name], &vec![]), "{log}");
        }
    }

    #[test]
    fn builds_and_linters() {
        let logs = [
            ("ninja-gcc", "‘size’ was not declared"),
            ("make-ld", "undefined reference to `helper()'"),
            ("lld", "undefined symbol: g"),
            ("cmake", "FindZebra.cmake"),
            ("ubsan", "signed integer overflow"),
            ("mypy", "Incompatible types"),
            ("ruff", "Import block"),
            ("tsc", "TS2322"),
            ("eslint", "'foo' is not defined"),
            ("clippy", "unneeded `return`"),
            ("sphinx", "undefined label"),
        ];
        for (log, words) in logs {
            let report = failing(&[&fixture(log)]);
            assert!(error(&report).contains(words) && report.tests.is_empty(), "{log}: {report:?}");
        }
    }
}

mod runner {
    use super::*;

    #[test]
    fn scripts_inputs_and_clean_up_are_not_causes() {
        let action =
            "##[group]Run a/b@v1\nwith:\n  text: error: from an input\nenv:\n  A: fatal: from here\n##[endgroup]";
        let script = step("make || echo 'a.c:1:1: error: echoed'", &["error: the real one", EXIT]);
        let report = read(&job(&[action.into(), script]));
        assert_eq!(error(&report), "error: the real one");
        assert_eq!((report.leftovers, report.further_errors), (vec![], vec![]));
    }

    #[test]
    fn a_group_that_a_script_calls_run_is_output() {
        let report = failing(&["##[group]Run the build", "a.c:1:1: error: no such type", "##[endgroup]"]);
        assert_eq!(error(&report), "a.c:1:1: error: no such type");
    }

    #[test]
    fn errors_of_steps_that_passed_or_were_tolerated_are_not_the_cause() {
        let passed = step("./probe", &["a.c:1:1: error: probing", FAILING_TEST]);
        let tolerated = step("./warm-cache", &["error: cache is cold", EXIT]);
        let report = read(&job(&[passed, tolerated, step("./deploy", &["error: no target named web", EXIT])]));
        assert_eq!(error(&report), "error: no target named web");
        assert_eq!((report.tests, report.leftovers), (vec![], vec![]));
    }

    #[test]
    fn an_upload_that_fails_afterwards_is_not_the_cause() {
        let upload = "##[group]Run actions/upload-artifact@v4\nwith:\n##[endgroup]\n##[error]No files were found";
        let report = read(&job(&[step("make", &["error: bad flag", EXIT]), upload.into()]));
        assert_eq!((error(&report), &report.leftovers), ("error: bad flag", &vec![]));
    }

    #[test]
    fn a_failure_that_a_later_step_passes_on_is_found() {
        let report = read(&job(&[step("./test || touch failed", &[FAILING_TEST]), step("exit 1", &[EXIT])]));
        assert_eq!((names(&report), report.mirrors_other_jobs), (vec!["Pool.Grows"], false));
    }

    #[test]
    fn only_the_last_attempt_of_a_step_counts() {
        let report = failing(&[FAILING_TEST, "##[warning]Attempt 1 failed. Reason: exit 1", "error: bad flag"]);
        assert_eq!((error(&report), names(&report)), ("error: bad flag", vec![]));
        let steps =
            [step("./test", &[FAILING_TEST, EXIT]), step("./test", &["ok"]), step("./pack", &["error: big", EXIT])];
        assert_eq!(names(&read(&job(&steps))), [""; 0]);
    }

    #[test]
    fn lines_are_counted_by_line_feeds() {
        let report = read("one\r\n10%\r50%\r\x1b[31merror:\x1b[0m cannot unpack\r\n\u{feff}last");
        assert_eq!(report.error.map(|it| (it.line, it.text)), Some((2, "error: cannot unpack".into())));
    }

    #[test]
    fn gh_and_act_logs_are_read() {
        let lines = stamped(&step("./test", &[FAILING_TEST, EXIT]));
        let gh: String = lines.lines().map(|line| format!("linux\tTest\t{}\n", line.replace('\x1b', "^["))).collect();
        assert_eq!(error(&read(&gh)), "size is 3");
        let act = [
            "⭐ Run Main make",
            "  | error: bad flag",
            "  ❌  Failure - Main make",
            "⭐ Run Post checkout",
            "  | fatal: x y",
        ];
        assert_eq!(error(&read(&act.map(|line| format!("[CI/build] {line}\n")).concat())), "error: bad flag");
        let gitea = "::group::Run make\nmake || echo error: no\nshell: bash\n::endgroup::\n::error::bad flag\n  ❌  Failure - Main make";
        assert_eq!(error(&read(&stamped(gitea))), "bad flag");
    }

    #[test]
    fn the_first_merge_is_the_runs_own() {
        let merge = |head: &str| format!("HEAD is now at 1234567 Merge {} into {}", head.repeat(40), "b".repeat(40));
        let merged = failing(&["HEAD is now at 7654321 Fix a typo", &merge("a"), &merge("c")]).merged_with.unwrap();
        assert_eq!((merged.head.as_str(), merged.base.as_str()), (&*"a".repeat(40), &*"b".repeat(40)));
    }
}

mod leftovers {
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
}

mod excuses {
    use super::*;

    #[test]
    fn a_fault_that_ended_the_job_is_infrastructure() {
        let logs: [&[&str]; 8] = [
            &["Error response from daemon: received unexpected HTTP status: 503 Service Unavailable"],
            &[NO_DNS],
            &[NO_DNS, "Retrying in 5 s", NO_DNS],
            &[
                "a.cpp:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device",
                "make: *** [a.o] Error 1",
            ],
            &["Error response from daemon: toomanyrequests: You have reached your pull rate limit."],
            &["npm error code E503", "npm error 503 Service Unavailable - GET https://registry.npmjs.org/left-pad"],
            &[
                "Err:1 http://archive.ubuntu.com/ubuntu noble InRelease",
                "E: Failed to fetch http://archive.ubuntu.com/a.deb  Temporary failure resolving 'archive.ubuntu.com'",
                "E: Unable to fetch some archives",
            ],
            &[
                "[ RUN      ] Pool.Slow",
                "##[error]The runner has received a shutdown signal.",
                "##[error]The operation was canceled.",
            ],
        ];
        for log in logs {
            let report = failing(log);
            assert!(report.infrastructure.is_some() && report.tests.is_empty(), "{log:?}: {report:?}");
        }
    }

    #[test]
    fn nothing_that_the_change_may_have_caused_is() {
        let logs: [&[&str]; 17] = [
            &[NO_DNS, "Retrying in 5 s"],
            &[NO_DNS, "Cloning into 'b'...", "Receiving objects: 100% (9/9), done.", "Checking the licences"],
            &[NO_DNS, "a.c:1:1: error: unknown type"],
            &[NO_DNS, "error: the manifest has no name"],
            &[NO_DNS, "[1/9] Building C object a.o"],
            &["error: the manifest has no name", NO_DNS],
            &[FAILING_TEST, NO_DNS],
            &["[ RUN      ] Disk.Full", "write: No space left on device", "[       OK ] Disk.Full (1 ms)"],
            &["##[error]The action 'Build' has timed out after 60 minutes."],
            &["c++: fatal error: Killed signal terminated program cc1plus"],
            &["RuntimeError: CUDA out of memory."],
            &["npm error 404 Not Found - GET https://registry.npmjs.org/lefft-pad"],
            &["curl: (6) Could not resolve host: github.com.example"],
            &["curl: (6) Could not resolve host: apii.github.com"],
            &["curl: (7) Failed to connect to localhost port 80: Connection refused"],
            &["error: feed returned HTTP 503 for package x"],
            &["error: build step 503 failed, see https://github.com/a/b/issues/500"],
        ];
        for log in logs {
            assert_eq!(failing(log).infrastructure, None, "{log:?}");
        }
    }

    #[test]
    fn gates_mirror_other_jobs() {
        let gates = [
            step("exit 1", &[EXIT]),
            step(
                "if [[ \"failure\" != \"success\" ]]; then\necho \"Linux is red\"\nexit 1\nfi",
                &["Linux is red", EXIT],
            ),
            step("echo 'Some jobs failed' && exit 1", &["Some jobs failed", EXIT]),
            step(
                "./gate.sh",
                &["-- Performing Test X - Failed", "One or more jobs that this one needs did not succeed.", EXIT],
            ),
            step(
                "python -m normalize_needed_jobs_status",
                &[
                    "# ❌ Some of the required to succeed jobs failed 😢😢😢",
                    "📝 Job statuses:",
                    "📝 test → ❌ failure [required to succeed]",
                    EXIT,
                ],
            ),
        ];
        for gate in gates {
            assert!(read(&job(std::slice::from_ref(&gate))).mirrors_other_jobs, "{gate}");
        }
    }

    #[test]
    fn a_step_with_work_or_words_of_its_own_is_no_gate() {
        let jobs = [
            vec![step("git diff --quiet", &[EXIT])],
            vec![step("test -z \"$(gofmt -l .)\" || exit 1", &[EXIT])],
            vec![step("echo 'Add a changelog entry'\nexit 1", &["Add a changelog entry", EXIT])],
            vec![step("./gate.sh", &["error: no such file", "Some jobs failed", EXIT])],
            vec![step("./all.sh", &["[1/2] Building C object a.o", "Some jobs failed", EXIT])],
            vec![step("./check-format > changed", &[]), step("exit 1", &[EXIT])],
        ];
        for steps in jobs {
            assert!(!read(&job(&steps)).mirrors_other_jobs, "{steps:?}");
        }
    }
}

mod ranking {
    use super::*;

    #[test]
    fn the_cause_of_an_unknown_tool_is_found() {
        let logs: [(&[&str], usize); 6] = [
            (&["packing 3 files", "zorp: ERROR manifest lacks a name", "tidying up", "Build failed."], 1),
            (&["checking links", "docs/a.md: link to b.md is broken", "1 problem found"], 1),
            (&["reading the list", "sort: options '-hn' are exclusive"], 1),
            (&["src/main.go"], 0),
            (
                &[
                    "rc: Error in ICON statement",
                    "make[2]: *** [a.res] Error 1",
                    &"copying\n".repeat(300),
                    "config not found",
                ],
                0,
            ),
            (
                &[
                    "Traceback (most recent call last):",
                    "  File \"a.py\", line 1",
                    "    raise KeyError(x)",
                    "KeyError: 'name'",
                ],
                3,
            ),
        ];
        for (log, cause) in logs {
            assert_eq!(error(&failing(log)), log[cause]);
        }
    }

    #[test]
    fn the_error_is_generic_only_for_want_of_better() {
        assert!(is_generic(error(&failing(&["Running the checks", "ninja: build stopped: subcommand failed."]))));
    }

    #[test]
    fn the_users_patterns_win() {
        let patterns = Patterns::new(&["^OOPS".into()], &["harmless".into()]).unwrap();
        let report = scan(&b"OOPS 17\na.c:1:1: error: real\na.c:2:2: error: harmless\n"[..], &patterns).unwrap();
        assert_eq!((error(&report), report.excerpt.len()), ("OOPS 17", 2));
        for bad in ["(", "x*", r"(\w{999}){999}"] {
            assert_eq!(Patterns::new(&[], &[bad.into()]).unwrap_err().pattern, bad);
        }
    }
}

mod limits {
    use super::*;

    #[test]
    fn a_long_line_is_cut() {
        let report = read(&format!("error: {}\nlast", "é".repeat(1 << 20)));
        assert!((990..=1000).contains(&error(&report).len()));
    }

    #[test]
    fn failures_past_the_limit_are_counted() {
        let report = read(&(0..50_007).map(|n| format!("test case_{n} ... FAILED\n")).collect::<String>());
        assert_eq!(report.tests.len(), 50_000);
        assert!(matches!(report.leftovers[..], [Leftover::Uncounted { missing: 7, .. }]));
    }

    /// Lines of real logs in any order, with damage.
    fn jumble() -> impl Strategy<Value = Vec<u8>> {
        let logs =
            ["lit", "ctest-verbose", "gtest", "pytest-xdist", "jest", "mocha", "go-verbose", "libtest", "catch2"];
        let all = logs.map(fixture).concat() + &job(&[step("make", &[NO_DNS, EXIT])]).repeat(9);
        let lines: Vec<Vec<u8>> = all.split_inclusive('\n').map(Vec::from).collect();
        let run =
            (0..lines.len(), 1..12usize).prop_map(move |(at, count)| lines[at..lines.len().min(at + count)].concat());
        let piece = prop_oneof![
            9 => run,
            1 => prop::collection::vec(any::<u8>(), 0..9),
            1 => prop::sample::select(vec![b"\r".to_vec(), b"\r\n".to_vec(), vec![b'x'; 5000]]),
        ];
        prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_report_is_well_formed_however_the_bytes_arrive(log in jumble(), size in 1..300usize) {
            let mut scanner = Scanner::new(&Patterns::default());
            log.chunks(size).for_each(|chunk| scanner.feed(chunk));
            let report = scanner.finish();
            prop_assert_eq!(&report, &scan(&log[..], &Patterns::default()).unwrap());
            prop_assert!(report.excerpt.len() <= 20 && report.excerpt.is_sorted_by_key(|line| line.line));
            prop_assert!(report.error.iter().all(|error| report.excerpt.iter().any(|line| line.line == error.line)));
            prop_assert!(report.tests.iter().all(|test| test.excerpt.len() <= 20));
            prop_assert!(report.tests.is_empty() || (report.infrastructure.is_none() && !report.mirrors_other_jobs));
        }
    }
}
