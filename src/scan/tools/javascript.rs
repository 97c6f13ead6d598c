//! Jest, Vitest and Node's own runner.

use super::run::Run;
use super::{Claim, Tool, before_last, count_before};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::rank::Rank;

#[derive(Default)]
pub struct Jest {
    run: Run,
    /// The file that Jest last called failed. Only there does `●` begin a failure.
    file: Option<String>,
    /// Jest prints every failure again at the end of a long run.
    is_in_recap: bool,
    /// Vitest has begun its list of failures.
    is_in_vitest_list: bool,
    /// The same for `node --test`.
    is_in_node_list: bool,
    /// Vitest names every test that shares an error before it prints the error.
    awaiting_message: Vec<TestId>,
}

impl Tool for Jest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if text.starts_with('⎯') {
            self.is_in_vitest_list |= text.contains(" Failed ");
            self.run.current = None;
        } else if let Some(rest) = text.strip_prefix("FAIL ").map(str::trim_start) {
            self.run.current = None;
            if self.is_in_vitest_list {
                self.run.report(before_last(rest, " [ "), line, ledger);
                self.awaiting_message.extend(self.run.current.filter(|id| self.awaiting_message.last() < Some(id)));
                return Claim::Own;
            }
            self.file = Some(if rest.ends_with(')') { before_last(rest, " (") } else { rest }.to_owned());
        } else if let Some(title) = text.strip_prefix("✖ ").filter(|it| self.is_in_node_list || *it == "failing tests:")
        {
            if std::mem::replace(&mut self.is_in_node_list, true) && title.ends_with("ms)") {
                self.run.report(before_last(title, " ("), line, ledger);
                self.awaiting_message = self.run.current.into_iter().collect();
            }
        } else if text.starts_with("PASS ") {
            (self.file, self.run.current) = (None, None);
        } else if let Some(title) = text.strip_prefix("● ") {
            return self.read_title(title, line, ledger);
        } else if text == "Summary of all failing tests" {
            (self.is_in_recap, self.run.current) = (true, None);
        } else if text.starts_with("Tests:  ") || (text.starts_with("Tests  ") && text.ends_with(')')) {
            self.run.end(line, count_before(text, " failed").unwrap_or(0), ledger);
            *self = Self::default();
        } else if text.starts_with("Test Suites: ")
            || text.starts_with("Snapshot Summary")
            || text.starts_with("Test Files ")
        {
            self.run.current = None;
        } else if self.run.current.is_some() {
            return self.read_output(line, ledger);
        }
        Claim::None
    }
}

impl Jest {
    fn read_title(&mut self, title: &str, line: &Line, ledger: &mut Ledger) -> Claim {
        self.run.current = None;
        let is_notice =
            title == "Console" || title.ends_with("Warning:") || title.trim_start().starts_with("Cannot log after");
        let Some(file) = self.file.as_deref().filter(|_| !is_notice) else { return Claim::None };
        let name = if title == "Test suite failed to run" { file } else { title };
        if self.is_in_recap {
            self.run.list(name, line, ledger)
        } else {
            self.run.report(name, line, ledger)
        }
        self.awaiting_message = self.run.current.into_iter().collect();
        Claim::Own
    }

    fn read_output(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if line.is_blank() {
            return Claim::Own;
        }
        if self.awaiting_message.is_empty() {
            if line.indent() == 0 && !self.is_in_vitest_list {
                self.run.current = None;
            }
            return self.run.note(line, ledger);
        }
        // Advice comes between this and the parser's own error.
        let rank = if line.trimmed == "Jest encountered an unexpected token" { Rank::Error } else { Rank::Stated };
        self.awaiting_message.drain(..).for_each(|id| ledger.note(id, &line.ranked(rank)));
        Claim::Own
    }
}
