//! One step of a job, while it is read and once it has ended.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use super::burst::Burst;
use super::causes::Causes;
use super::gate::Gate;
use super::infrastructure::Trail;
use super::ledger::{Ledger, TestId};
use super::line::Line;
use super::patterns::Lazy;
use super::rank::Rank;
use super::runner_line::RunnerMarker;
use super::shapes::is_finding;
use super::tools::{Claim, Toolbox};
use crate::model::{LogLine, Text};

/// An error this close to the end of a step is what ended it.
const PARTING_LINES: u64 = 5;

/// How a step ended, each way overruling those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    #[default]
    Quiet,
    /// A script printed an error annotation, and the runner reported no exit code.
    Annotated,
    Failed,
    /// The runner cancelled it or timed it out.
    Interrupted,
}

#[derive(Default)]
pub struct Step {
    title: Text,
    /// Of the script, inputs and environment, by which a second attempt is known.
    header: DefaultHasher,
    is_script: bool,
    first_line: u64,
    last_line: u64,
    first_test: TestId,
    ending: Ending,
    has_exited: bool,
    tools: Toolbox,
    causes: Causes,
    trail: Trail,
    gate: Gate,
    stray: Option<LogLine>,
    /// An error since the last test, in words that do not merely pass on the tests' failure.
    parting_error: Option<LogLine>,
    test_crashed: bool,
}

pub struct Outcome {
    pub title: Text,
    pub header: u64,
    pub lines: RangeInclusive<u64>,
    pub ending: Ending,
    pub has_failing_tests: bool,
    /// Best first.
    pub bursts: Vec<Burst>,
    pub tail: Vec<LogLine>,
    /// The first crash, build error, lint finding or forced stop outside any test's own output.
    pub stray: Option<LogLine>,
    pub trail: Trail,
    pub gate: Gate,
}

impl Step {
    pub fn new(title: &str, first_line: u64, ledger: &Ledger) -> Self {
        let mut step = Self { title: title.into(), first_line, first_test: ledger.next_id(), ..Self::default() };
        title.hash(&mut step.header);
        step.gate.read_title(title);
        step
    }

    pub fn read_header(&mut self, line: &Line, is_script: bool) {
        line.text.hash(&mut self.header);
        self.is_script |= is_script;
        if is_script {
            self.gate.read_script(line.trimmed);
        }
    }

    pub fn read_progress(&mut self, number: u64) {
        self.last_line = number;
        self.trail.clear();
        self.causes.end_command();
        self.gate.note_work();
    }

    pub fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        self.last_line = line.number;
        let is_runners = line.marker == Some(RunnerMarker::Error) && self.read_annotation(line);
        let claim = if is_runners { Claim::None } else { self.tools.read(line, ledger) };
        self.gate.read_output(line);
        if claim == Claim::None {
            // Within a test's output, such a line is only the test's own logging.
            let is_finding = matches!(line.rank, Rank::Plain | Rank::Hint) && is_finding(line.trimmed);
            let line = &if is_finding { line.ranked(Rank::Finding) } else { *line };
            if line.trimmed.starts_with("--> ")
                && line.text.ends_with(|last: char| last.is_ascii_digit())
                && let Some((Rank::Diagnostic, heading)) = self.causes.raise_last_line()
            {
                self.stray.get_or_insert(heading);
            }
            if line.trimmed.starts_with(['✖', '×']) {
                self.causes.raise_ruled_heading();
            }
            if line.rank >= Rank::Lint && line.rank != Rank::Assertion {
                self.stray.get_or_insert_with(|| line.stored());
            }
            if ledger.next_id() > self.first_test && is_error_of_its_own(line) {
                self.parting_error = Some(line.stored());
            }
            self.trail.read(line);
            self.causes.read(line);
        } else {
            self.parting_error = None;
            self.test_crashed |= line.rank == Rank::Crash;
            self.trail.clear();
            // Whatever a test prints is the cause only if the test fails, and then the ledger has it.
            self.causes.read(&line.ranked(line.rank.min(Rank::Target)));
        }
    }

    /// Whether it is the runner itself that speaks, to end the step.
    fn read_annotation(&mut self, line: &Line) -> bool {
        const CRASH_CODES: [&str; 7] = ["132.", "134.", "135.", "136.", "137.", "139.", "-1073741819."];
        let exit_code = line.text.strip_prefix("Process completed with exit code ");
        let is_stopped =
            line.text.ends_with(" was canceled.") || (line.rank == Rank::Fatal && line.text.starts_with("The "));
        let ending = match exit_code {
            Some(_) => Ending::Failed,
            None if is_stopped => Ending::Interrupted,
            None if self.is_script => Ending::Annotated,
            // An action has no exit code; its error is its end.
            None => Ending::Failed,
        };
        if exit_code.is_some_and(|code| CRASH_CODES.contains(&code)) && !self.test_crashed && !self.tools.is_in_test() {
            self.stray.get_or_insert_with(|| line.stored());
        }
        self.ending = self.ending.max(ending);
        self.has_exited |= exit_code.is_some();
        exit_code.is_some() || is_stopped
    }

    pub fn fail(&mut self) {
        self.ending = Ending::Failed;
    }

    /// Whether the runner has reported the exit code, after which only its further errors belong to the step.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    pub fn has_ended(&self) -> bool {
        self.ending >= Ending::Failed
    }

    /// Forgets an attempt that is being made again.
    pub fn restart(&mut self, line: u64, ledger: &mut Ledger) {
        ledger.withdraw_all(self.first_test..ledger.next_id());
        *self = Self::new(&self.title, line, ledger);
    }

    pub fn close(mut self, ledger: &mut Ledger, is_cut_off: bool) -> Outcome {
        // A test that was running when the runner stopped the step has not failed.
        self.tools.finish(ledger, is_cut_off || self.ending == Ending::Interrupted);
        let (bursts, tail) = self.causes.close(self.last_line, self.ending == Ending::Failed);
        Outcome {
            title: self.title,
            header: self.header.finish(),
            lines: self.first_line..=self.last_line,
            ending: self.ending,
            has_failing_tests: ledger.has_failures_since(self.first_test),
            bursts,
            tail,
            stray: self.stray.or(self.parting_error.filter(|error| self.last_line - error.line <= PARTING_LINES)),
            trail: self.trail,
            gate: self.gate,
        }
    }
}

fn is_error_of_its_own(line: &Line) -> bool {
    static PASSES_ON: Lazy = Lazy::new(r"(?i)test|spec|fail|exit|check|script|command|task|build|npm|coverage|log");
    let is_error = matches!(line.rank, Rank::Finding | Rank::Error | Rank::Specific)
        && line.marker.is_none()
        && line.indent() == 0;
    is_error && !PASSES_ON.is_match(line.text)
}

impl Outcome {
    pub fn rank(&self) -> Rank {
        self.bursts.first().map_or(Rank::Plain, |burst| burst.rank)
    }

    pub fn score(&self) -> i64 {
        self.bursts.first().map_or(i64::MIN, |burst| burst.score(*self.lines.end()))
    }

    /// Whether this is the kind of step that runs after a failure, and often fails for want of what was not built.
    pub fn is_aftermath(&self) -> bool {
        static TITLE: Lazy = Lazy::new(concat!(
            r"(?i)^Post |^Stop containers|upload|codecov|coveralls|reporter|-report|publish-.*(test|result)|junit|slack",
            r"|notify|comment|clean-?up|teardown|^Run (cat|tail|ls|rm|cp|mv|tar|zip|find|kill|docker( compose)? (logs|stop|rm|down|cp)) ",
        ));
        !self.has_failing_tests && TITLE.is_match(&self.title)
    }

    /// Whether this step does nothing but say that tests have failed.
    pub fn only_speaks_of_tests(&self) -> bool {
        let says_so =
            |line: &LogLine| ["test", "fail"].iter().all(|word| line.text.to_ascii_lowercase().contains(word));
        self.gate.only_prints() && self.tail.iter().any(says_so)
    }

    /// The fault of the infrastructure that ended this step, unless it also shows a fault of the code.
    pub fn infrastructure(&self) -> Option<LogLine> {
        let blames_code = |burst: &Burst| burst.rank >= Rank::Lint && burst.rank != Rank::Fatal;
        let is_suspect = self.has_failing_tests || self.bursts.iter().any(blames_code);
        if is_suspect { None } else { self.trail.fault(*self.lines.end()) }
    }
}
