//! At the limits. For timings: `cargo test --release --test triage -- --ignored --nocapture`.

use std::time::Instant;

use checksift::model::Verdict;
use checksift::report;
use checksift::triage::MarkEdit;

use crate::jobs::*;
use crate::marks::decision;
use crate::pull::{Pr, pr};

/// Red jobs fail tests of their own and one that all share, as do the base branch's.
fn matrix(checks: usize, red: usize, tests_each: usize) -> Pr {
    let adapters = ["CUDA", "HIP", "OpenCL", "Vulkan", "Level Zero"];
    let tools = ["ubuntu-22.04, gcc-12", "ubuntu-24.04, gcc-14", "ubuntu-24.04, clang-19", "windows-2022, msvc"];
    let job = |index: usize, suite: &str| {
        let name = format!("test ({}, {}, shard {index})", adapters[index % 5], tools[index / 5 % 4]);
        let own = (1..tests_each).map(|case| format!("{suite}{index}.Case{case}"));
        let tests: Vec<_> = own.chain(["Pool.Grows".into()]).collect();
        let is_red = index.is_multiple_of(checks / red);
        let job =
            if is_red { fails(&name, &tests.iter().map(String::as_str).collect::<Vec<_>>()) } else { passed(&name) };
        job.in_run(index as u64 / 250)
    };
    let mut pr = pr((0..checks).map(|index| job(index, "Suite"))).on_base((0..checks).map(|index| job(index, "Old")));
    pr.allowance.logs = 2 * red;
    pr.editing("src/pool.cpp")
}

fn discussed(pr: Pr, comments: u64) -> Pr {
    let pr =
        (1..=comments).fold(pr, |pr, id| pr.comment(&format!("Suite0.Case{id} on Linux is the known flake #{id}.")));
    (1..=comments.min(200))
        .fold(pr, |pr, id| pr.issue(issue(id, &format!("Suite0.Case{} is flaky", id * 2), "On Linux.")))
}

/// Prints the best of three runs.
fn timed<T>(what: &str, mut work: impl FnMut() -> T) -> T {
    let run = |_| {
        let start = Instant::now();
        let result = work();
        (start.elapsed(), result)
    };
    let (time, result) = (0..3).map(run).min_by_key(|(time, _)| *time).unwrap();
    print!("  {what} {:5} ms", time.as_millis());
    result
}

#[test]
#[ignore = "prints timings"]
fn judging_grows_in_step_with_the_input() {
    for part in [5, 1] {
        let rows = [
            ("10,000 checks, 200 red", matrix(10_000 / part, 200 / part, 2)),
            ("10,000 checks, 5,000 red", matrix(10_000 / part, 5_000 / part, 2)),
            ("50,000 tests", matrix(200, 200, 250 / part)),
            ("5,000 comments", discussed(matrix(200, 20, 10), 5_000 / part as u64)),
            ("all at once", discussed(matrix(10_000 / part, 200 / part, 250), 5_000 / part as u64)),
        ];
        for (name, mut pr) in rows {
            let (snapshot, _) = pr.settle(|_| {});
            print!("1/{part} of {name:26}");
            let triage = timed("judge", || pr.judge(&snapshot));
            assert!(timed("note", || report::note(&pr.listing, &triage, false)).len() <= report::LONGEST_NOTE);
            let edit = MarkEdit::of_findings(&triage.findings, &pr.listing, Some(&decision(Verdict::Flaky)), at(50));
            timed("mark all", || edit.clone().apply(&mut pr.marks));
            assert_eq!(timed("judge marked", || pr.judge(&snapshot)).open().count(), 0);
            println!();
        }
    }
}

#[test]
fn past_the_limit_of_failing_tests_nothing_is_excused() {
    let tests: Vec<_> = (0..500).map(|case| format!("Pool.Case{case}")).collect();
    let shard = fails(LINUX, &tests.iter().map(String::as_str).collect::<Vec<_>>());
    let judged = |more: &[Job]| {
        let pr = pr(std::iter::repeat_n(shard.clone(), 100).chain(more.to_vec()));
        let triage = pr.on_base([shard.clone()]).claiming(issue(1, "Pool.Case0 is flaky", "")).triage();
        (triage.open().count(), triage.problems.iter().any(|problem| problem.contains("limit of 50000")))
    };
    assert_eq!(judged(&[]), (0, false));
    assert_eq!(judged(&[fails(LINUX, &["Pool.Case0"])]), (500, true));
}
