//! Splits a red check into its failures: the unit that is judged.

use std::sync::Arc;

use super::ending::{self, Ending};
use super::evidence::{Evidence, Seen};
use super::finding::Cause;
use crate::model::{Annotation, Check, CheckId, FailedTest, Leftover, LogLine, LogReport, Origin, State, Text};
use crate::scan;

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
    test: Option<usize>,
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

    pub fn has_log(&self) -> bool {
        self.report.is_some()
    }

    pub(super) fn is_comparable(&self) -> bool {
        matches!(self.identity, Identity::Test(_) | Identity::Error(_))
    }

    fn at(self, identity: Identity, line: &LogLine) -> Self {
        Self { identity, error: Some(line.text.clone()), line: Some(line.line), ..self }
    }

    fn saying(self, identity: Identity, message: &Text) -> Self {
        Self { identity, error: Some(Text::line(message)), ..self }
    }

    fn ended_by(self, cause: Cause) -> Self {
        Self { ended_by: Some(cause), ..self }
    }
}

/// A red check's failures.
#[derive(Default)]
pub struct Failures {
    pub named: Vec<Failure>,
    /// More errors of a log without failing tests. They count once its first error is excused, and are noise till then.
    pub behind: Vec<Failure>,
    pub timed_out: bool,
}

impl From<Failure> for Failures {
    fn from(only: Failure) -> Self {
        Self { named: vec![only], ..Self::default() }
    }
}

pub fn of_check(position: usize, check: &Check, evidence: &Evidence) -> Failures {
    let annotations = evidence.annotations(check);
    let stated = annotations.known().and_then(ending::stated);
    let blank = Failure {
        check: position,
        identity: Identity::Stopped,
        error: None,
        line: None,
        ended_by: None,
        awaited: annotations.is_awaited(),
        report: None,
        test: None,
    };
    match (check.state, stated) {
        (_, Some((Ending::NeverStarted, words))) => {
            blank.saying(loose(words), words).ended_by(Cause::Infrastructure).into()
        }
        (State::Cancelled, Some((Ending::Superseded, words))) => {
            blank.saying(Identity::Stopped, words).ended_by(Cause::Superseded).into()
        }
        (State::Cancelled, Some((Ending::FailFast, words))) => {
            blank.saying(Identity::Stopped, words).ended_by(Cause::FailFast).into()
        }
        (State::Cancelled, Some((Ending::CancelledByPerson, words))) => {
            blank.saying(Identity::Stopped, words).ended_by(Cause::Cancelled).into()
        }
        (State::Cancelled, None) if annotations.known().is_some() => {
            Failure { error: check.summary.clone(), ..blank }.ended_by(Cause::Cancelled).into()
        }
        // With its reason unfetched, a cancellation may have been a timeout.
        (State::Cancelled, None) => blank.into(),
        _ => of_job_that_ran(check, blank, annotations.known().unwrap_or_default(), stated, evidence),
    }
}

fn of_job_that_ran(
    check: &Check,
    blank: Failure,
    annotations: &[Annotation],
    stated: Option<(Ending, &Text)>,
    evidence: &Evidence,
) -> Failures {
    let stated_as = |wanted: Ending| stated.filter(|(ending, _)| *ending == wanted).map(|(_, words)| words);
    let (timeout, runner_fault) = (stated_as(Ending::TimedOut), stated_as(Ending::RunnerFault));
    let log = if check.job_id().is_some() { evidence.log(check) } else { Seen::Lacking };
    let blank = Failure { awaited: blank.awaited || log.is_awaited(), report: log.known().flatten().cloned(), ..blank };
    let mut failures = match (log, runner_fault) {
        (Seen::Known(Some(report)), _) => of_report(check, &blank, report, runner_fault, evidence),
        // A runner that is lost takes its log with it.
        (Seen::Known(None), Some(words)) => {
            blank.clone().saying(loose(words), words).ended_by(Cause::Infrastructure).into()
        }
        _ => {
            if log == Seen::Known(None) {
                evidence.report_absent_log(check);
            }
            without_log(check, blank.clone(), annotations).into()
        }
    };
    if let Some(words) = timeout {
        // Whatever a hung job printed last is not why it ended, so only its failing tests stand beside the timeout.
        failures.named.retain(|failure| failure.test.is_some());
        let line = blank.report.as_ref().and_then(|report| report.error.as_ref()).map(|error| error.line);
        failures.named.push(Failure { line, ..blank }.saying(loose(words), words));
        failures.behind.clear();
        failures.timed_out = true;
    }
    failures
}

fn of_report(
    check: &Check,
    blank: &Failure,
    report: &LogReport,
    runner_fault: Option<&Text>,
    evidence: &Evidence,
) -> Failures {
    let is_cut_off = report.leftovers.iter().any(|leftover| matches!(leftover, Leftover::CutOff { .. }));
    let leftovers = report.leftovers.iter().map(|leftover| of_leftover(blank.clone(), leftover));
    let is_diagnostic = |line: &LogLine| !scan::is_generic(&line.text) && scan::source_file(&line.text).is_some();
    if report.tests.is_empty() {
        if let Some(fault) = &report.infrastructure {
            return of_error(check, blank.clone(), fault).ended_by(Cause::Infrastructure).into();
        }
        if let Some(words) = runner_fault.filter(|_| !report.error.as_ref().is_some_and(is_diagnostic)) {
            return blank.clone().saying(loose(words), words).ended_by(Cause::Infrastructure).into();
        }
    }
    if is_cut_off {
        evidence.report(format!("The log of {} is cut off", check.name));
    }
    if !report.tests.is_empty() {
        let tests = report.tests.iter().enumerate().map(|(index, test)| Failure {
            identity: Identity::Test(test.name.clone()),
            error: test.error.as_ref().map(|error| error.text.clone()),
            line: Some(test.error.as_ref().map_or(test.line, |error| error.line)),
            test: Some(index),
            ..blank.clone()
        });
        return Failures { named: tests.chain(leftovers).collect(), ..Failures::default() };
    }
    let alone = Identity::Alone(check.id.clone());
    let first = match &report.error {
        Some(error) if report.mirrors_other_jobs => blank.clone().at(alone, error),
        Some(error) => of_error(check, blank.clone(), error),
        None => Failure { identity: alone, ..blank.clone() },
    };
    let further = report.further_errors.iter().map(|error| of_error(check, blank.clone(), error));
    Failures { named: vec![first], behind: further.chain(leftovers).collect(), timed_out: false }
}

fn of_error(check: &Check, blank: Failure, error: &LogLine) -> Failure {
    blank.at(error_identity(&error.text).unwrap_or_else(|| Identity::Alone(check.id.clone())), error)
}

/// `None` for a line that any failed job might print.
pub fn error_identity(error: &str) -> Option<Identity> {
    (!scan::is_generic(error)).then(|| Identity::Error(scan::signature(error).into()))
}

fn loose(words: &str) -> Identity {
    Identity::Loose(scan::signature(words).into())
}

fn of_leftover(blank: Failure, leftover: &Leftover) -> Failure {
    let words = leftover.describe();
    Failure { line: Some(leftover.line()), ..blank }.saying(loose(&words), &words)
}

/// An annotation can say what went wrong, but only a log shows that nothing else did.
fn without_log(check: &Check, blank: Failure, annotations: &[Annotation]) -> Failure {
    let mut first_lines = annotations
        .iter()
        .filter(|annotation| !annotation.minor)
        .filter_map(|annotation| annotation.message.lines().next());
    if let Some(words) = first_lines.find(|line| !scan::is_generic(line)) {
        return blank.saying(loose(words), &words.into());
    }
    let identity = match check.origin {
        Origin::Job(_) => Identity::Unread { workflow: check.workflow.clone(), stem: stem(&check.name).into() },
        _ => Identity::Alone(check.id.clone()),
    };
    Failure { identity, error: check.summary.clone(), ..blank }
}

/// A matrix job's name without its parameters.
fn stem(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(stem, _)| stem)
}
