//! A job of a workflow run, and the logs that a runner writes for one.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    Cancelled,
    Skipped,
    Running,
    AwaitingApproval,
    /// A conclusion by GitHub's name for it, or one that GitHub has yet to invent.
    Concluded(&'static str),
}

impl Outcome {
    pub(super) fn status(self) -> &'static str {
        if self == Self::Running { "in_progress" } else { "completed" }
    }

    pub(super) fn conclusion(self) -> Option<&'static str> {
        Some(match self {
            Self::Passed => "success",
            Self::Failed => "failure",
            Self::Cancelled => "cancelled",
            Self::Skipped => "skipped",
            Self::AwaitingApproval => "action_required",
            Self::Concluded(word) => word,
            Self::Running => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Given when the job joins a scenario.
    pub id: u64,
    pub name: String,
    pub outcome: Outcome,
    pub log: Option<Arc<str>>,
    pub annotations: Vec<String>,
    pub labels: Vec<String>,
    /// The environment that it deploys to, and the deployment's state.
    pub deployment: Option<(String, String)>,
    /// The attempt that ran it.
    pub attempt: u32,
    /// The attempt that ran it again.
    pub replaced_in: Option<u32>,
}

impl Job {
    pub fn new(name: &str, outcome: Outcome) -> Self {
        Self {
            id: 0,
            name: name.into(),
            outcome,
            log: None,
            annotations: Vec::new(),
            labels: Vec::new(),
            deployment: None,
            attempt: 1,
            replaced_in: None,
        }
    }

    pub fn passed(name: &str) -> Self {
        Self::new(name, Outcome::Passed)
    }

    pub fn running(name: &str) -> Self {
        Self::new(name, Outcome::Running)
    }

    /// A job whose last step printed `output` and exited with 1.
    pub fn failed(name: &str, output: &str) -> Self {
        Self::new(name, Outcome::Failed).log(&job_log(output)).annotation("Process completed with exit code 1.")
    }

    /// A job in which these GoogleTest tests failed.
    pub fn failing(name: &str, tests: &[&str]) -> Self {
        Self::failed(name, &gtest_log(tests))
    }

    /// A job that was stopped because another in its matrix failed.
    pub fn stopped_by_fail_fast(name: &str) -> Self {
        Self::new(name, Outcome::Cancelled)
            .annotation("The strategy configuration was canceled because \"test.linux\" failed")
    }

    /// `count` jobs that passed, named `stem (1)` and so on.
    pub fn many(stem: &str, count: usize) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| Self::passed(&format!("{stem} ({number})")))
    }

    /// The whole log, exactly as it is served.
    pub fn log(self, log: &str) -> Self {
        Self { log: Some(log.into()), ..self }
    }

    pub fn annotation(mut self, message: &str) -> Self {
        self.annotations.push(message.into());
        self
    }

    pub fn label(mut self, label: &str) -> Self {
        self.labels.push(label.into());
        self
    }

    pub fn deploying(self, environment: &str, state: &str) -> Self {
        Self { deployment: Some((environment.into(), state.into())), ..self }
    }
}

/// The log of a job whose one step printed `output` and exited with 1.
pub fn job_log(output: &str) -> String {
    let opening = ["##[group]Run ./ci.sh", "./ci.sh", "shell: /usr/bin/bash -e {0}", "##[endgroup]"];
    let closing = ["##[error]Process completed with exit code 1.", "Cleaning up orphan processes"];
    let lines = opening.into_iter().chain(output.lines()).chain(closing);
    lines.fold("\u{feff}".into(), |log, line| log + "2026-01-05T10:01:00.0000000Z " + line + "\n")
}

/// What GoogleTest prints when one test passes and `tests` fail.
pub fn gtest_log(tests: &[&str]) -> String {
    let (failed, all) = (tests.len(), tests.len() + 1);
    let mut log = format!("[==========] Running {all} tests from {all} test suites.\n");
    log += "[ RUN      ] Smoke.Starts\n[       OK ] Smoke.Starts (0 ms)\n";
    for test in tests {
        log += &format!("[ RUN      ] {test}\nwidget_test.cpp:42: Failure\nValue of: widget.ready()\n");
        log += &format!("  Actual: false\nExpected: true\n[  FAILED  ] {test} (3 ms)\n");
    }
    log += &format!("[==========] {all} tests from {all} test suites ran. (9 ms total)\n[  PASSED  ] 1 test.\n");
    log += &format!("[  FAILED  ] {failed} test{}, listed below:\n", if failed == 1 { "" } else { "s" });
    tests.iter().fold(log, |log, test| log + "[  FAILED  ] " + test + "\n")
}
