//! Jobs and issues to build a pull request from.

use std::sync::Arc;

use checksift::model::{Annotation, Issue, IssueRef, IssueState, Link, LogReport, State, Text};
use checksift::scan::{Patterns, scan};
use jiff::Timestamp;

pub const LINUX: &str = "test (ubuntu-24.04, gcc-14)";
pub const WINDOWS: &str = "test (windows-2022, msvc)";
pub const EXIT: &str = "Process completed with exit code 1.";
pub const LOST_RUNNER: &str = "The self-hosted runner: box-1 lost communication with the server.";
pub const TIMEOUT: &str = "The job has exceeded the maximum execution time of 30m0s";
pub const COMPILE_ERROR: &str = "/w/src/queue.cpp:12:3: error: no member named 'flush' in 'queue_t'";

/// Minutes after the pull request was opened.
pub fn at(minutes: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + minutes * 60).unwrap()
}

#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub state: State,
    pub run: u64,
    pub annotations: Vec<Annotation>,
    pub log: Option<Arc<LogReport>>,
    pub labels: Vec<Text>,
    pub started: i64,
}

pub fn job(name: &str, state: State) -> Job {
    Job { name: name.into(), state, run: 1, annotations: Vec::new(), log: None, labels: Vec::new(), started: 10 }
}

pub fn passed(name: &str) -> Job {
    job(name, State::Passed)
}

pub fn cancelled(name: &str, reason: &str) -> Job {
    job(name, State::Cancelled).annotated(reason)
}

pub fn failed(name: &str, output: &str) -> Job {
    job(name, State::Failed).annotated(EXIT).printing(&format!("{output}\n##[error]{EXIT}"))
}

pub fn fails(name: &str, tests: &[&str]) -> Job {
    failed(name, &gtest(tests, "Expected 1, got 2"))
}

pub fn gate(name: &str) -> Job {
    Job { started: 30, ..failed(name, "One or more jobs that this one needs did not succeed.") }
}

impl Job {
    pub fn annotated(mut self, message: &str) -> Self {
        self.annotations.push(Annotation { message: message.into(), minor: false, path: None });
        self
    }

    /// Gives it a whole log with one step.
    pub fn printing(self, output: &str) -> Self {
        self.cut_off_after(&format!("{output}\nPost job cleanup.\nCleaning up orphan processes"))
    }

    pub fn cut_off_after(self, output: &str) -> Self {
        let opening = "Current runner version: '2.330.0'\n##[group]Run ./ci.sh\n./ci.sh\nshell: bash\n##[endgroup]";
        let lines = opening.lines().chain(output.lines());
        let log: String = lines.flat_map(|line| ["2027-01-15T08:10:00.0000000Z ", line, "\n"]).collect();
        Self { log: Some(Arc::new(scan(log.as_bytes(), &Patterns::default()).unwrap())), ..self }
    }

    pub fn in_run(self, run: u64) -> Self {
        Self { run, ..self }
    }

    pub fn on_runner(self, label: &str) -> Self {
        Self { labels: vec![label.into()], ..self }
    }
}

pub fn gtest(tests: &[&str], error: &str) -> String {
    let total = tests.len();
    let run =
        |test| format!("[ RUN      ] {test}\n/w/test/check.cpp:8: Failure\n{error}\n[  FAILED  ] {test} (3 ms)\n");
    let runs: String = tests.iter().map(run).collect();
    let list: String = tests.iter().flat_map(|test| ["[  FAILED  ] ", test, "\n"]).collect();
    format!(
        "[==========] Running {total} tests from 1 test suite.\n{runs}\
         [==========] {total} tests from 1 test suite ran. (9 ms total)\n[  PASSED  ] 0 tests.\n\
         [  FAILED  ] {total} tests, listed below:\n{list}\n {total} FAILED TESTS"
    )
}

pub fn lit(test: &str) -> String {
    format!("FAIL: E2E :: {test} (1 of 9)\n********************\nFailed Tests (1):\n  E2E :: {test}\n\n  Failed: 1")
}

pub fn pytest(test: &str) -> String {
    format!("=== short test summary info ===\nFAILED {test} - AssertionError: differs\n=== 1 failed in 1.00s ===")
}

pub fn ctest(test: &str) -> String {
    format!("1/1 Test #1: {test} ....***Failed    0.10 sec\n\nThe following tests FAILED:\n\t  1 - {test} (Failed)")
}

pub fn number(number: u64) -> IssueRef {
    format!("octo/kit#{number}").parse().unwrap()
}

/// Open, and older than the pull request.
pub fn issue(id: u64, title: &str, body: &str) -> Issue {
    Issue {
        id: number(id),
        title: title.into(),
        body: Text::block(body),
        state: IssueState::Open,
        url: Link::parse(&format!("https://github.com/octo/kit/issues/{id}")),
        author: Some("maintainer".into()),
        created: Some(at(-1000)),
        labels: Vec::new(),
    }
}

pub fn closed(issue: Issue) -> Issue {
    Issue { state: IssueState::Closed, ..issue }
}

pub fn labelled(label: &str, issue: Issue) -> Issue {
    Issue { labels: vec![label.into()], ..issue }
}

pub fn known_build_error(id: u64, json: &str) -> Issue {
    labelled("Known Build Error", issue(id, "Something is down", &format!("```json\n{json}\n```")))
}
