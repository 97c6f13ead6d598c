//! Runners that print their failures as a numbered list: Mocha, Jasmine, Playwright, RSpec, minitest, PHPUnit
//! and ExUnit.

use std::collections::BTreeMap;

use super::run::Run;
use super::{Claim, Tool, after_number, count_after, count_before};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::rank::Rank;

const MOST_TITLE_BYTES: usize = 1000;
const MOST_HEADINGS: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq)]
enum List {
    #[default]
    Outside,
    /// Titles take several lines, the last of which ends in a colon.
    Mocha,
    /// Titles take one line.
    Plain,
    /// Playwright's closing lists.
    Failed,
    Flaky,
}

#[derive(Default)]
pub struct NumberedList {
    run: Run,
    list: List,
    /// The title so far, while it is being read.
    title: Option<String>,
    message_follows: bool,
    /// Playwright heads a failure with the test's name and then the step's; its closing lists have only the test's.
    headings: BTreeMap<String, TestId>,
}

impl Tool for NumberedList {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if let Some(title) = self.title.take() {
            self.continue_title(title, line, ledger);
        } else if let Some((_, title)) = after_number(text, ")").filter(|(_, it)| it.is_empty() || it.starts_with(' '))
        {
            return self.read_item(title.trim_start(), line, ledger);
        } else if matches!(text, "Failure:" | "Error:") && line.indent() == 0 && self.list == List::Plain {
            self.title = Some(String::new());
        } else if self.read_heading(line, ledger) {
            self.run.current = None;
            return Claim::None;
        } else if matches!(self.list, List::Failed | List::Flaky) && text.contains(" › ") {
            let name = text.trim_end_matches([' ', '─', '=']);
            self.drop_steps(name, ledger);
            if self.list == List::Failed {
                self.run.list(name, line, ledger)
            } else {
                self.run.withdraw(name, ledger)
            }
            self.run.current = None;
        } else {
            return self.read_output(line, ledger);
        }
        Claim::Own
    }

    fn finish(&mut self, ledger: &mut Ledger, _: bool) {
        self.run.close(ledger);
        self.list = List::Outside;
        self.headings.clear();
    }
}

impl NumberedList {
    fn drop_steps(&mut self, name: &str, ledger: &mut Ledger) {
        self.headings.remove(name);
        let within = format!("{name} › ")..format!("{name} ›!");
        for (_, id) in self.headings.extract_if(within, |_, _| true) {
            match self.run.find(name, ledger) {
                Some(_) => ledger.withdraw(id),
                None => ledger.rename(id, name),
            }
        }
    }

    /// Whether `line` opens or closes a list.
    fn read_heading(&mut self, line: &Line, ledger: &mut Ledger) -> bool {
        let text = line.trimmed;
        let is_totals = |rest: &str| {
            ["example", "runs, ", "tests, ", "spec"].iter().any(|it| rest.starts_with(it)) && rest.contains(" failure")
        };
        match after_number(text, " ") {
            Some((count, "failing")) => {
                self.finish(ledger, false);
                self.list = List::Mocha;
                self.run.count(line, count.into());
            }
            Some((count, "failed")) if line.indent() == 2 => {
                self.list = List::Failed;
                self.run.count(line, count.into());
            }
            Some((_, "flaky" | "interrupted")) => self.list = List::Flaky,
            Some((_, rest)) if rest.starts_with("pass") || rest.starts_with("skipped") => self.finish(ledger, false),
            Some((_, rest)) if is_totals(rest) => {
                let count = |word| count_before(text, word).unwrap_or(0);
                self.run.count(line, count(" failure").saturating_add(count(" error")));
                self.finish(ledger, false);
            }
            _ if text == "Failures:" || text == "# Running:" => self.list = List::Plain,
            _ if text.starts_with("There w") && text.ends_with(':') => {
                self.list =
                    if text.contains(" failure") || text.contains(" error") { List::Plain } else { List::Outside };
            }
            _ if text.starts_with("Tests: ") && text.contains("Assertions: ") => {
                let count = |word| count_after(text, word).unwrap_or(0);
                self.run.count(line, count("Failures:").saturating_add(count("Errors:")));
                self.finish(ledger, false);
            }
            _ if text.starts_with("Pending:") => self.list = List::Outside,
            _ => return self.run.current.is_some() && (text.starts_with("Finished in ") || text == "Failed examples:"),
        }
        true
    }

    fn read_item(&mut self, title: &str, line: &Line, ledger: &mut Ledger) -> Claim {
        match self.list {
            _ if matches!(title, "Failure:" | "Error:") => self.title = Some(String::new()),
            List::Mocha => self.continue_title(String::new(), &Line { trimmed: title, ..*line }, ledger),
            _ if title == "Skipped:" => self.run.current = None,
            List::Plain if !title.is_empty() => self.open(title, line, ledger),
            _ if title.starts_with("test ") && title.ends_with("Test)") => self.open(title, line, ledger),
            _ if title.contains(" › ") => self.open(title.trim_end_matches([' ', '─', '=']), line, ledger),
            _ => return self.read_output(line, ledger),
        }
        Claim::Own
    }

    fn continue_title(&mut self, title: String, line: &Line, ledger: &mut Ledger) {
        let title = format!("{title} {}", line.trimmed);
        match title.trim().strip_suffix(':') {
            // minitest follows the name with ` [file:line]`.
            Some(name) if self.list != List::Mocha => self.open(super::before_last(name, " ["), line, ledger),
            Some(name) => self.open(name, line, ledger),
            None if self.list == List::Mocha && title.len() < MOST_TITLE_BYTES => {
                self.title = Some(title.trim().to_owned())
            }
            None => {}
        }
    }

    fn open(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.run.report(name, line, ledger);
        self.message_follows = true;
        if name.contains(" › ") && self.headings.len() < MOST_HEADINGS {
            self.headings.extend(self.run.current.map(|id| (name.to_owned(), id)));
        }
    }

    fn read_output(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if self.run.current.is_none() || line.is_blank() {
            return self.run.note(line, ledger);
        }
        let is_preamble =
            line.trimmed.starts_with("Failure/Error:") || (line.trimmed.ends_with(':') && !line.trimmed.contains(' '));
        if self.message_follows && !is_preamble {
            self.message_follows = false;
            return self.run.note(&line.ranked(Rank::Stated), ledger);
        }
        if line.indent() == 0 && self.list != List::Plain {
            self.run.current = None;
        }
        self.run.note(line, ledger)
    }
}
