//! GoogleTest.

use super::run::Run;
use super::{Claim, Tool, count_before};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::passage::Passage;
use crate::scan::rank::Rank;

/// A crash report is the running test's own output for this long.
const LINES_OF_A_CRASH: u64 = 200;

#[derive(Default)]
pub struct GoogleTest {
    run: Run,
    running: Option<Running>,
    /// The name in `running`, in a buffer that outlives it.
    name: String,
}

#[derive(Default)]
struct Running {
    line: u64,
    output: Passage,
    detail_follows: bool,
    crashed_at: Option<u64>,
}

impl Tool for GoogleTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        match self.tagged(line.trimmed) {
            Some(("[ RUN      ]", rest)) => {
                if name_in(rest) != self.name {
                    self.blame_running(ledger);
                }
                name_in(rest).clone_into(&mut self.name);
                self.running = Some(Running { line: line.number, ..Running::default() });
            }
            Some(("[       OK ]" | "[  SKIPPED ]", _)) => self.running = None,
            Some(("[  FAILED  ]", rest)) if rest.ends_with("listed below:") => {
                self.run.count(line, count_before(rest, " test").unwrap_or(0))
            }
            Some(("[  FAILED  ]", rest)) if rest.ends_with(" ms)") || self.running.is_some() => {
                self.fail(name_in(rest), line, ledger)
            }
            Some(("[  FAILED  ]", rest)) => self.run.list(name_in(rest), line, ledger),
            Some(("[==========]", rest)) if rest.starts_with("Running") => self.finish(ledger, false),
            // The program reached its summary, so a test whose end was lost in other output did not crash it.
            Some(("[==========]", _)) => self.running = None,
            _ if self.running.is_some() => return self.read_output(line, ledger),
            // `--gtest_brief` does not announce a test.
            _ if line.text.ends_with(": Failure") => {
                self.name.clear();
                self.running = Some(Running::default());
                return self.read_output(line, ledger);
            }
            _ => {
                if self.run.has_failures()
                    && let Some(failures) = count_before(line.text, " FAILED TEST")
                {
                    self.run.end(line, failures, ledger);
                }
                return Claim::None;
            }
        }
        Claim::Own
    }

    fn finish(&mut self, ledger: &mut Ledger, is_interrupted: bool) {
        if !is_interrupted || self.running.as_ref().is_some_and(|running| running.crashed_at.is_some()) {
            self.blame_running(ledger);
        }
        self.run.close(ledger);
    }

    fn is_in_test(&self) -> bool {
        self.running.is_some()
    }
}

impl GoogleTest {
    /// A test's last output may lack a line feed, so its result need not begin the line.
    fn tagged<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        const TAG: usize = "[ RUN      ]".len();
        let is_late = self.running.is_some() && text.ends_with(" ms)");
        let start = if is_late { text.find("[       OK ]").or_else(|| text.find("[  FAILED  ]")) } else { None };
        let (tag, rest) = text[start.unwrap_or(0)..].split_at_checked(TAG).filter(|(tag, _)| tag.ends_with(']'))?;
        Some((tag, rest.trim_start()))
    }

    /// A test that never ended took its program down with it.
    fn blame_running(&mut self, ledger: &mut Ledger) {
        if let Some(running) = self.running.as_ref().filter(|_| !self.name.is_empty()) {
            let (name, text) = (self.name.clone(), format!("[ RUN      ] {}", self.name));
            self.fail(&name, &Line::new(running.line, None, &text), ledger);
        }
    }

    fn fail(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.run.report(name, line, ledger);
        if let (Some(id), Some(running)) = (self.run.current, self.running.take()) {
            ledger.attach(id, running.output);
        }
    }

    fn read_output(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let Some(running) = &mut self.running else { return Claim::None };
        let is_past_crash = |at| line.number - at > LINES_OF_A_CRASH || line.rank == Rank::Diagnostic;
        if running.crashed_at.is_some_and(is_past_crash) || (self.name.is_empty() && line.rank >= Rank::Diagnostic) {
            self.blame_running(ledger);
            self.running = None;
            return Claim::None;
        }
        let is_heading = line.text.ends_with(": Failure") || (running.detail_follows && line.text == "Failed");
        let is_detail = (running.detail_follows && !is_heading) || line.text.contains("): error: ");
        running.detail_follows = is_heading;
        if line.rank == Rank::Crash {
            running.crashed_at.get_or_insert(line.number);
        }
        running.output.push(&line.ranked(if is_detail {
            Rank::Stated
        } else if is_heading {
            Rank::Hint
        } else {
            line.rank
        }));
        Claim::Own
    }
}

/// Drops `, where GetParam() = 4` and the duration.
fn name_in(text: &str) -> &str {
    let name = text.split_once(", where ").map_or(text, |(name, _)| name);
    let name = if name.ends_with(" ms)") { super::before_last(name, " (") } else { name };
    name.split_once(": SetUpTestSuite").map_or(name, |(suite, _)| suite)
}
