//! Very large, damaged and oddly delivered logs.

use checksift::scan::Scanner;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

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
    let logs = ["lit", "ctest-verbose", "gtest", "pytest-xdist", "jest", "mocha", "go-verbose", "libtest", "catch2"];
    let all = logs.map(fixture).concat() + &job(&[step("make", &[NO_DNS, EXIT])]).repeat(9);
    let lines: Vec<Vec<u8>> = all.split_inclusive('\n').map(Vec::from).collect();
    let run = (0..lines.len(), 1..12usize).prop_map(move |(at, count)| lines[at..lines.len().min(at + count)].concat());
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
