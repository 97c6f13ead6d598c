//! Maven's Surefire and Failsafe, and Gradle.

use std::collections::HashMap;

use super::run::Run;
use super::{Claim, Tool, count_after};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::rank::Rank;

#[derive(Default)]
pub struct Surefire {
    run: Run,
    /// The results name a test as `Class.method`, without its package.
    by_short_name: HashMap<String, TestId>,
    class: String,
    message_follows: bool,
    is_in_results: bool,
    is_in_flakes: bool,
    /// In the list of classes that were running when the forked VM died.
    is_in_crashes: bool,
}

impl Tool for Surefire {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        const LEVELS: [&str; 3] = ["[ERROR]", "[INFO]", "[WARNING]"];
        let is_idle = self.run.current.is_none() && !self.is_in_results && !self.is_in_crashes;
        if is_idle && !matches!(line.trimmed.as_bytes(), [b'[' | b'T', ..] | [.., b'!']) {
            return Claim::None;
        }
        let unlabelled = LEVELS.iter().find_map(|level| line.trimmed.strip_prefix(level));
        let text = unlabelled.map_or(line.trimmed, str::trim_ascii_start);
        let is_class = || !text.is_empty() && !text.contains([' ', ':']) && unlabelled.is_some();
        if self.is_in_crashes && is_class() {
            self.run.list(text, line, ledger);
            self.run.current = None;
            return Claim::Own;
        }
        self.is_in_crashes = text == "Crashed tests:";
        if text.starts_with("Tests run: ") {
            self.read_totals(text, line, ledger);
        } else if text.ends_with("<<< FAILURE!") || text.ends_with("<<< ERROR!") {
            self.read_failure(text, line, ledger);
        } else if unlabelled.is_some() && matches!(text, "Failures:" | "Errors:" | "Flakes:") {
            (self.is_in_results, self.is_in_flakes, self.run.current) = (true, text == "Flakes:", None);
        } else if self.is_in_results {
            if unlabelled.is_some() && !text.is_empty() && !text.starts_with("Run ") {
                self.read_result(text, line, ledger);
            }
        } else if unlabelled.is_some() {
            self.run.current = None;
            return Claim::None;
        } else {
            let is_message = !line.is_blank() && std::mem::take(&mut self.message_follows);
            return self.run.note(&if is_message { line.ranked(Rank::Stated) } else { *line }, ledger);
        }
        Claim::Own
    }
}

impl Surefire {
    fn read_totals(&mut self, text: &str, line: &Line, ledger: &mut Ledger) {
        if text.contains("Time elapsed") {
            text.rsplit_once(" in ").map_or("", |(_, class)| class).clone_into(&mut self.class);
            self.run.current = None;
        } else {
            let count = |word| count_after(text, word).unwrap_or(0);
            self.run.end(line, count("Failures:").saturating_add(count("Errors:")), ledger);
            *self = Self::default();
        }
    }

    fn read_failure(&mut self, text: &str, line: &Line, ledger: &mut Ledger) {
        let printed = text.split_once(" Time elapsed").map_or(text, |(name, _)| name).trim_end_matches([' ', '-']);
        let name = match printed.strip_suffix(')').and_then(|it| it.split_once('(')) {
            Some((method, class)) if class.contains('.') && !method.contains('.') => format!("{class}.{method}"),
            _ if !printed.contains('.') && !self.class.is_empty() => format!("{}.{printed}", self.class),
            _ => printed.to_owned(),
        };
        self.run.report(&name, line, ledger);
        self.by_short_name.extend(self.run.current.map(|id| (short_name(&name).to_owned(), id)));
        self.message_follows = true;
    }

    fn read_result(&mut self, text: &str, line: &Line, ledger: &mut Ledger) {
        let name = text.split([' ', ':']).next().unwrap_or(text);
        match self.by_short_name.get(short_name(name)) {
            Some(id) if self.is_in_flakes => ledger.withdraw(*id),
            // The results name helpers and base classes too, so they count only where nothing else named a test.
            None if !self.is_in_flakes && self.by_short_name.is_empty() => {
                self.run.list(name, line, ledger);
                self.run.note(&Line::new(line.number, None, text).ranked(Rank::Stated), ledger);
            }
            _ => {}
        }
    }
}

/// `a.b.Class.method(int)[1]` as `Class.method`.
fn short_name(name: &str) -> &str {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    name.rmatch_indices('.').nth(1).map_or(name, |(dot, _)| &name[dot + 1..])
}

#[derive(Default)]
pub struct Gradle {
    run: Run,
    message_follows: bool,
}

impl Tool for Gradle {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let is_test = |name: &&str| name.contains(" > ") && !name.starts_with("> ");
        let text = line.trimmed;
        if let Some(name) = text.strip_suffix(" FAILED").filter(is_test) {
            self.run.report(name, line, ledger);
            self.message_follows = true;
            return Claim::Own;
        }
        if !self.run.has_failures() {
            return Claim::None;
        }
        if let Some(name) = text.strip_suffix(" PASSED").filter(is_test) {
            self.run.withdraw(name, ledger);
        } else if text.starts_with("> Task ") && text.ends_with(" FAILED") || text.starts_with("BUILD ") {
            self.run = Run::default();
        } else if let Some(failures) = super::count_before(text, " failed").filter(|_| text.contains(" completed, ")) {
            // The count includes attempts that a retry made good.
            let failures = if self.run.has_withdrawn() { 0 } else { failures };
            self.run.end(line, failures, ledger);
        }
        if line.indent() == 0 && !line.is_blank() {
            self.run.current = None;
        }
        let is_message = !line.is_blank() && std::mem::take(&mut self.message_follows);
        self.run.note(&if is_message { line.ranked(Rank::Stated) } else { *line }, ledger)
    }
}
