//! A failure: the unit that is judged.

use std::sync::Arc;

use itertools::Itertools;

use super::finding::Cause;
use crate::model::{CheckId, FailedTest, LogLine, LogReport, Text};

/// What makes two failures the same one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// A failing test's name, as printed.
    Test(Text),
    /// The signature of a specific error in a log. Only this and a test can be excused by an issue or the base.
    Error(Text),
    /// The signature of trouble that nothing but a mark excuses: a timeout, a crash after the tests, a cut-off log.
    Loose(Text),
    /// The log states nothing that another job's failure could share.
    Alone(CheckId),
    /// There is no log to go by, so checks with like names stand together.
    Unread { workflow: Option<Text>, stem: Text },
    /// The job was stopped, for a reason that the cause holds.
    Stopped,
}

impl Identity {
    /// Windows prints the folders in a test's name with backslashes.
    pub(super) fn portable(&self) -> Self {
        match self {
            Self::Test(name) => Self::Test(portable(name)),
            other => other.clone(),
        }
    }
}

pub(super) fn portable(test: &Text) -> Text {
    if test.contains('\\') { test.replace('\\', "/").into() } else { test.clone() }
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// The check's position in the listing.
    pub check: usize,
    pub identity: Identity,
    pub error: Option<Text>,
    /// Where the log shows it.
    pub line: Option<u64>,
    /// The cause that the way the job ended would give, if nothing of higher rank applies.
    pub(super) ended_by: Option<Cause>,
    /// Evidence about the check itself is still on its way.
    pub awaited: bool,
    pub(super) report: Option<Arc<LogReport>>,
    /// Its position among the report's tests.
    pub(super) test: Option<usize>,
}

impl Failure {
    pub fn test(&self) -> Option<&FailedTest> {
        self.report.as_ref()?.tests.get(self.test?)
    }

    /// The lines around this failure; empty when the scanner kept none for it.
    pub fn excerpt(&self) -> &[LogLine] {
        let of_log = self.report.as_ref().map_or(&[][..], |report| &report.excerpt);
        match self.test() {
            Some(test) if !test.excerpt.is_empty() => &test.excerpt,
            _ if of_log.iter().any(|line| Some(line.line) == self.line) => of_log,
            _ => &[],
        }
    }

    /// The error with the values that assertion libraries print below it, but without a stack trace.
    pub fn statement(&self) -> Option<Text> {
        const MOST_LINES: usize = 4;
        let error = self.error.as_ref()?;
        let indent = |line: &LogLine| line.text.len() - line.text.trim_start().len();
        let mut lines = self.excerpt().iter().skip_while(|line| Some(line.line) != self.line);
        let Some(first) = lines.next().filter(|_| self.test.is_some()) else { return Some(error.clone()) };
        let opens = |line: &LogLine, words: [&str; 3]| words.iter().any(|it| line.text.trim_start().starts_with(it));
        let is_value = |line: &LogLine| {
            (indent(line) > indent(first) || opens(line, ["Expected: ", "Actual: ", "Received: "]))
                && !opens(line, ["at ", "#", "File "])
        };
        let below = lines.zip(first.line + 1..).take_while(|(line, number)| line.line == *number && is_value(line));
        let values = below.take(MOST_LINES).map(|(line, _)| line.text.get(indent(first)..).unwrap_or(&line.text));
        Some(Text::block(&std::iter::once(error.as_str()).chain(values).join("\n")))
    }

    pub fn has_log(&self) -> bool {
        self.report.is_some()
    }

    pub(super) fn is_comparable(&self) -> bool {
        matches!(self.identity, Identity::Test(_) | Identity::Error(_))
    }
}
