//! What real test runners, compilers and linters print.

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
pub fn assert_names(log: &str, failures: &[Failure]) {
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
        &[("CartTest > adds", "Assertion"), ("CartTest > flaky", "Assertion"), ("CartTest > loads", "IllegalState")],
    );
    assert_names("rspec", &[("Cart adds", "expected: 5"), ("Cart raises", "undefined method")]);
    assert_names("minitest", &[("CartTest#test_adds", "Expected: 5"), ("CartTest#test_raises", "undefined method")]);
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
        ("Chrome Headless 120.0 (Linux x86_64) cart adds FAILED", "cart adds"),
        ("00:03 +1 -1: cart adds [E]", "cart adds"),
        ("##[group]❌ cart adds (failed)", "cart adds"),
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
        ("nvcc", "calling a __host__ function"),
        ("dotnet-build", "error CS0029"),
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
