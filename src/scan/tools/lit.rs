//! LLVM's lit.

use super::run::Run;
use super::{Claim, Tool, before_last, count_after};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::rank::Rank;

const FAILING: [&str; 4] = ["FAIL", "XPASS", "TIMEOUT", "UNRESOLVED"];
const OTHER: [&str; 6] = ["PASS", "XFAIL", "FLAKYPASS", "UNSUPPORTED", "SKIPPED", "EXCLUDED"];
const CATEGORIES: [&str; 4] = ["Failed", "Unexpectedly Passed", "Timed Out", "Unresolved"];
const STARS: &str = "********************";

#[derive(Default)]
enum Part {
    #[default]
    Outside,
    /// After a result, where its details may begin.
    Result,
    Details,
    FailureList,
    Totals,
}

#[derive(Default)]
pub struct Lit {
    run: Run,
    part: Part,
    /// The last frame of the details was a `RUN:` line, so the command itself follows.
    command_follows: bool,
    is_in_stderr: bool,
}

impl Tool for Lit {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if let Some((code, name)) = result(line.trimmed) {
            if self.run.is_counted() {
                self.finish(ledger, false);
            }
            self.run.current = None;
            if FAILING.contains(&code) {
                self.run.report(name, line, ledger);
            }
            self.part = Part::Result;
            return Claim::Enclosed;
        }
        match self.part {
            Part::Result if !line.is_blank() && line.rank != Rank::Generic && !line.text.starts_with(STARS) => {
                let is_details = line.text.starts_with("Script:") || line.text.starts_with("Command Output");
                self.part = if is_details { Part::Details } else { Part::Outside };
            }
            Part::Result if line.text.starts_with("Exit Code:") => self.part = Part::Details,
            Part::Details if line.text == STARS => self.part = Part::Outside,
            Part::Details if !line.text.starts_with("Failed Tests (") => return self.read_details(line, ledger),
            Part::FailureList if line.trimmed.contains(" :: ") => {
                self.run.list(line.trimmed, line, ledger);
                return Claim::Enclosed;
            }
            Part::FailureList => self.part = Part::Outside,
            Part::Totals if line.indent() > 0 => {
                if CATEGORIES.iter().any(|category| line.trimmed.starts_with(category)) {
                    self.run.count(line, count_after(line.text, ":").unwrap_or(0));
                }
                return Claim::Enclosed;
            }
            Part::Totals => self.finish(ledger, false),
            _ => {}
        }
        self.read_heading(line, ledger)
    }

    fn finish(&mut self, ledger: &mut Ledger, _: bool) {
        self.part = Part::Outside;
        self.run.close(ledger);
    }
}

impl Lit {
    fn read_heading(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if let Some((name, _)) =
            text.strip_prefix("******************** TEST '").and_then(|it| it.split_once("' FAILED"))
        {
            // `--show-all` prints this heading for an expected failure too, after its result.
            if !matches!(self.part, Part::Result) {
                self.run.report(name, line, ledger);
            }
            self.part = Part::Details;
        } else if text.ends_with("):")
            && text.split_once(" Tests (").is_some_and(|(it, _)| it == "Failing" || CATEGORIES.contains(&it))
        {
            self.part = Part::FailureList;
            self.run.count(line, count_after(text, "(").unwrap_or(0));
        } else if text.starts_with("Total Discovered Tests:") {
            self.part = Part::Totals;
            self.run.recount();
        } else {
            return Claim::None;
        }
        Claim::Enclosed
    }

    fn read_details(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        const FRAME: [&str; 8] = ["#", "--", "+ ", "$ ", "RUN: ", "Command Output", "Script:", ": 'RUN"];
        let shown = match line.text.strip_prefix("# |") {
            Some(output) => {
                let output = line.unframed(output.strip_prefix(' ').unwrap_or(output));
                // What a command printed says more than the command, whatever its words.
                let least = if self.is_in_stderr { Rank::Target } else { Rank::Hint };
                if matches!(output.rank, Rank::Plain | Rank::Hint) { output.ranked(least) } else { output }
            }
            None if line.text.contains("Reached timeout") => line.ranked(Rank::Stated),
            None if self.command_follows || FRAME.iter().any(|frame| line.text.starts_with(frame)) => {
                line.ranked(Rank::Generic)
            }
            None => *line,
        };
        self.command_follows = line.text.starts_with("# RUN:");
        if line.text.starts_with("# .---") {
            self.is_in_stderr = line.text.contains("stderr");
        }
        self.run.note(&shown, ledger);
        Claim::Enclosed
    }
}

/// `FAIL: Suite :: path (3 of 20)`
fn result(text: &str) -> Option<(&str, &str)> {
    if !text.ends_with(')') || !text.starts_with(|first: char| first.is_ascii_uppercase()) {
        return None;
    }
    let (code, rest) = text.split_once(':')?;
    let is_result = (FAILING.contains(&code) || OTHER.contains(&code)) && rest.contains(" :: ");
    is_result.then(|| (code, before_last(rest, " (").trim_start()))
}
