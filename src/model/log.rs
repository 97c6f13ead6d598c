//! What the scanner found in one log.

use serde::{Deserialize, Serialize};

use super::{Sha, Text};

pub const LARGEST_LOG: u64 = 2 << 30;

/// A line without its timestamp, colour or runner marker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogLine {
    /// Counted from 1, by line feeds.
    pub line: u64,
    pub text: Text,
}

/// A test whose final result is a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FailedTest {
    /// As the runner prints it.
    pub name: Text,
    /// Where the log reports it.
    pub line: u64,
    /// The line of this test's own output that best states why it failed.
    pub error: Option<LogLine>,
    /// This test's own output around `error`: at most 20 lines, and none once a log has very many failures.
    pub excerpt: Vec<LogLine>,
}

/// Trouble that the named failures do not account for. Whatever excuses them does not excuse this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leftover {
    /// A crash, build error or second failing step beside the failing tests.
    Error(LogLine),
    /// The runner's summary counts more failures than could be named.
    Uncounted { summary: LogLine, missing: u64 },
    /// A job's log that stops before the runner's closing lines.
    CutOff { last: LogLine },
}

impl Leftover {
    pub fn line(&self) -> u64 {
        let (Self::Error(at) | Self::Uncounted { summary: at, .. } | Self::CutOff { last: at }) = self;
        at.line
    }

    pub fn describe(&self) -> Text {
        match self {
            Self::Error(line) => line.text.clone(),
            Self::Uncounted { summary, missing } => {
                format!("The summary counts {missing} more than the log names: {}", summary.text.trim()).into()
            }
            Self::CutOff { .. } => "The log is cut off, so more may have failed".into(),
        }
    }
}

/// The runner's `Merge HEAD into BASE` line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergedWith {
    pub head: Sha,
    pub base: Sha,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogReport {
    /// The one line that best states the cause.
    pub error: Option<LogLine>,
    /// At most 20 lines, in log order, with `error` among them.
    pub excerpt: Vec<LogLine>,
    pub tests: Vec<FailedTest>,
    /// Where no test failed: other distinct diagnostics of the same rank as `error`, such as a second compile error.
    pub further_errors: Vec<LogLine>,
    pub leftovers: Vec<Leftover>,
    /// The runner, disk, network or registry fault that ended the job. Never one that a retry overcame.
    pub infrastructure: Option<LogLine>,
    /// The failing step did no work of its own: it only passed on the results of other jobs, or exited in silence.
    pub mirrors_other_jobs: bool,
    pub merged_with: Option<MergedWith>,
}
