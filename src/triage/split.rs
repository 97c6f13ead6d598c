//! Splits a red check into its failures.

use super::ending::{self, Ending};
use super::evidence::{Evidence, Seen};
use super::{Cause, Failure, Identity, message_of};
use crate::model::{Annotation, Check, Leftover, LogLine, LogReport, Origin, State, Text};
use crate::scan;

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

impl Failure {
    fn at(self, identity: Identity, line: &LogLine) -> Self {
        Self { identity, error: Some(line.text.clone()), line: Some(line.line), ..self }
    }

    fn saying(self, words: &str) -> Self {
        Self { identity: loose(words), error: Some(Text::line(words)), ..self }
    }

    fn ended_by(self, cause: Cause) -> Self {
        Self { ended_by: Some(cause), ..self }
    }
}

/// A red check, with what its annotations say.
struct Job<'a> {
    check: &'a Check,
    evidence: &'a Evidence<'a>,
    annotations: &'a [Annotation],
    stated: Option<(Ending, &'a Text)>,
    /// What each of its failures starts from.
    blank: Failure,
}

pub fn failures<'a>(position: usize, check: &'a Check, evidence: &'a Evidence<'a>) -> Failures {
    let seen = evidence.annotations(check);
    let annotations = seen.known().unwrap_or_default();
    let blank = Failure {
        check: position,
        identity: Identity::Stopped,
        error: None,
        line: None,
        ended_by: None,
        awaited: seen.is_awaited(),
        report: None,
        test: None,
    };
    let out_of_time = || {
        let messages = ending::errors_of_job(annotations);
        let words = messages.chain(&check.summary).find(|words| ending::speaks_of_time(words))?;
        (check.state == State::Cancelled).then_some((Ending::TimedOut, words))
    };
    let stated = ending::stated(annotations).or_else(out_of_time);
    let job = Job { check, evidence, annotations, stated, blank };
    match (check.state, stated) {
        (_, Some((Ending::NeverStarted, words))) if !ending::has_failed_step(annotations) => job.fault(words).into(),
        (State::Cancelled, Some((Ending::Superseded, _))) => job.cancelled(Cause::Superseded),
        (State::Cancelled, Some((Ending::FailFast, _))) => job.cancelled(Cause::FailFast),
        (State::Cancelled, Some((Ending::CancelledByPerson, _))) => job.cancelled(Cause::Cancelled),
        (State::Cancelled, None) if ending::used_all_its_time(check) => job.ran(),
        (State::Cancelled, None) if seen.known().is_some() => job.cancelled(Cause::Cancelled),
        // With its reason unfetched, a cancellation may have been a timeout.
        (State::Cancelled, None) => job.blank.into(),
        _ => job.ran(),
    }
}

impl<'a> Job<'a> {
    fn stated_as(&self, wanted: Ending) -> Option<&'a Text> {
        self.stated.filter(|(ending, _)| *ending == wanted).map(|(_, words)| words)
    }

    fn fault(&self, words: &str) -> Failure {
        self.blank.clone().saying(words).ended_by(Cause::Infrastructure)
    }

    fn read_log(&mut self) -> Seen<Option<&'a LogReport>> {
        let log = if self.check.job_id().is_some() { self.evidence.log(self.check) } else { Seen::Lacking };
        self.blank.awaited |= log.is_awaited();
        self.blank.report = log.known().flatten().cloned();
        log.map(|report| report.map(|report| &**report))
    }

    /// What failed before the cancellation stands beside it, unless a newer run is there to test that again.
    fn cancelled(mut self, cause: Cause) -> Failures {
        let error = self.stated.map(|(_, words)| Text::line(words)).or_else(|| self.check.summary.clone());
        let mut failures = Failures::from(Failure { error, ..self.blank.clone() }.ended_by(cause));
        if cause != Cause::Superseded
            && ending::has_failed_step(self.annotations)
            && let Seen::Known(Some(report)) = self.read_log()
        {
            let diagnostic = first_diagnostic(report).filter(|_| report.tests.is_empty());
            failures.named.extend(self.tests(report).chain(diagnostic.map(|line| self.error(line))));
        }
        failures
    }

    fn ran(mut self) -> Failures {
        let log = self.read_log();
        // Any reason that the log gives for a failed pull decides instead: the image's name may be wrong.
        let adds_nothing = |words: &&Text| {
            let error = log.known().flatten().and_then(|report| report.error.as_ref());
            error.is_none_or(|error| error.text.contains(words.as_str()))
        };
        let failed_pull = ending::failed_pull(self.annotations).filter(adds_nothing);
        // A runner that is lost after a step has failed is not why the job is red.
        let runner_fault =
            self.stated_as(Ending::RunnerFault).or(failed_pull).filter(|_| !ending::has_failed_step(self.annotations));
        let mut failures = match (log, runner_fault) {
            (Seen::Known(Some(report)), _) => self.of_report(report, runner_fault),
            // A runner that is lost takes its log with it.
            (Seen::Known(None), Some(words)) => self.fault(words).into(),
            (log, _) => {
                if log == Seen::Known(None) {
                    self.evidence.report_absent_log(self.check);
                }
                self.without_log().into()
            }
        };
        let is_unexplained_stop = self.check.state == State::Cancelled && self.stated.is_none();
        let concluded = (self.check.timed_out || is_unexplained_stop).then_some("The job ran out of time");
        if let Some(words) = self.stated_as(Ending::TimedOut).map(Text::as_str).or(concluded) {
            // Whatever a hung job printed last is not why it ended, so only its failing tests stand beside the timeout.
            failures.named.retain(|failure| failure.test.is_some());
            let line = self.blank.report.as_ref().and_then(|report| report.error.as_ref()).map(|error| error.line);
            failures.named.push(Failure { line, ..self.blank }.saying(words));
            failures.behind.clear();
            failures.timed_out = true;
        }
        failures
    }

    fn of_report(&self, report: &LogReport, runner_fault: Option<&Text>) -> Failures {
        let logged_fault = report.infrastructure.as_ref().map(|line| self.error(line).ended_by(Cause::Infrastructure));
        let fault = logged_fault.or_else(|| runner_fault.map(|words| self.fault(words)));
        if let Some(fault) = fault.filter(|_| report.tests.is_empty()) {
            let came_first = |line: &&LogLine| fault.line.is_none_or(|fault| line.line < fault);
            return match first_diagnostic(report).filter(came_first) {
                Some(line) => Failures { named: vec![self.error(line)], behind: vec![fault], timed_out: false },
                None => fault.into(),
            };
        }
        if report.leftovers.iter().any(|leftover| matches!(leftover, Leftover::CutOff { .. })) {
            self.evidence.report_cut_off_log(self.check);
        }
        let leftovers = report
            .leftovers
            .iter()
            .map(|leftover| Failure { line: Some(leftover.line()), ..self.blank.clone() }.saying(&leftover.describe()));
        if !report.tests.is_empty() {
            let unlogged = self.stated_as(Ending::RunnerFault).filter(|_| report.leftovers.is_empty());
            let unlogged = unlogged.map(|words| self.blank.clone().saying(words));
            return Failures {
                named: self.tests(report).chain(leftovers).chain(unlogged).collect(),
                ..Failures::default()
            };
        }
        let alone = Identity::Alone(self.check.id.clone());
        let first = match &report.error {
            Some(error) if report.mirrors_other_jobs => self.blank.clone().at(alone, error),
            Some(error) => self.error(error),
            None => Failure { identity: alone, ..self.blank.clone() },
        };
        let further = report.further_errors.iter().map(|error| self.error(error));
        Failures { named: vec![first], behind: further.chain(leftovers).collect(), timed_out: false }
    }

    fn tests(&self, report: &LogReport) -> impl Iterator<Item = Failure> {
        report.tests.iter().enumerate().map(|(index, test)| Failure {
            identity: Identity::Test(test.name.clone()),
            error: test.error.as_ref().map(|error| error.text.clone()),
            line: Some(test.error.as_ref().map_or(test.line, |error| error.line)),
            test: Some(index),
            ..self.blank.clone()
        })
    }

    fn error(&self, line: &LogLine) -> Failure {
        let identity = error_identity(&line.text).unwrap_or_else(|| Identity::Alone(self.check.id.clone()));
        self.blank.clone().at(identity, line)
    }

    /// An annotation can say what went wrong, but only a log shows that nothing else did.
    fn without_log(&self) -> Failure {
        let Self { check, blank, .. } = self;
        let failures = self.annotations.iter().filter(|annotation| !annotation.minor);
        let mut first_lines = failures.filter_map(|annotation| annotation.message.lines().next());
        if let Some(words) = first_lines.find(|line| !scan::is_generic(line)) {
            return blank.clone().saying(words);
        }
        let identity = match check.origin {
            Origin::Job(_) => Identity::Unread { workflow: check.workflow.clone(), stem: stem(&check.name).into() },
            _ => Identity::Alone(check.id.clone()),
        };
        Failure { identity, error: check.summary.clone(), ..blank.clone() }
    }
}

/// An error that blames a source file, which no fault of the runner brings about.
fn first_diagnostic(report: &LogReport) -> Option<&LogLine> {
    report.error.iter().chain(&report.excerpt).find(|LogLine { text, .. }| {
        let blames_file = |file: &str| {
            !text.contains("warning") && text.split_once(file).is_some_and(|(_, rest)| rest.starts_with([':', '(']))
        };
        scan::source_file(text).is_some_and(blames_file)
            && message_of(text).is_some()
            && !scan::is_generic(text)
            && !scan::is_infrastructure(text)
    })
}

/// `None` for a line that any failed job might print.
pub fn error_identity(error: &str) -> Option<Identity> {
    match ending::of_words(error) {
        _ if scan::is_generic(error) => None,
        None | Some(Ending::RunnerFault) => Some(Identity::Error(ending::signature(error).into())),
        // Two jobs that run out of time, or are stopped, need not have the same reason.
        Some(_) => Some(loose(error)),
    }
}

fn loose(words: &str) -> Identity {
    Identity::Loose(ending::signature(words).into())
}

/// A matrix job's name without its parameters.
fn stem(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(stem, _)| stem)
}
