//! The log scanner, on the output of real tools in `tests/logs` and on jobs put together here.

mod command;
mod excuses;
mod leftovers;
mod limits;
mod modes;
mod ranking;
mod real_tools;
mod runner;
mod shapes;

use checksift::model::{Leftover, LogReport};
use checksift::scan::{Patterns, is_generic, scan};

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
