//! Catch2's console reporter, and doctest's, which is modelled on it.

use super::run::Run;
use super::{Claim, Tool, count_before};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::rank::Rank;

const RULER: usize = 79;

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Outside,
    /// After the ruler that opens a test's heading.
    Opened,
    Name,
    /// Between the ruler under the name and the dotted one.
    Location,
    Assertions,
}

#[derive(Default)]
pub struct Catch2 {
    run: Run,
    part: Part,
    name: String,
    detail_follows: bool,
}

impl Tool for Catch2 {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if line.is_ruler(b'-', RULER) {
            self.part = if self.part == Part::Name { Part::Location } else { Part::Opened };
            self.run.current = None;
        } else if let Some(name) = line.text.strip_prefix("TEST CASE:  ") {
            name.clone_into(&mut self.name);
            (self.part, self.run.current) = (Part::Assertions, None);
        } else if line.trimmed.starts_with("test cases:") || line.trimmed.starts_with("[doctest] test cases:") {
            let failed = line.text.split('|').find(|part| part.trim_end().ends_with(" failed"));
            // Expected failures are printed like any other, so they are known only when there are no others.
            if failed.is_none() {
                self.run.withdraw_all(ledger);
            }
            self.run.end(line, failed.and_then(|it| count_before(it, " failed")).unwrap_or(0), ledger);
            self.part = Part::Outside;
        } else {
            match self.part {
                Part::Outside => {}
                Part::Opened => {
                    line.trimmed.clone_into(&mut self.name);
                    self.part = Part::Name;
                }
                // A long name wraps; sections are indented below it.
                Part::Name if line.indent() == 0 && !line.is_blank() && self.name.len() < 4 * RULER => {
                    self.name = format!("{} {}", self.name, line.text);
                }
                Part::Name if line.indent() > 0 => {}
                Part::Location if line.is_ruler(b'.', RULER) => self.part = Part::Assertions,
                Part::Location if !line.is_blank() => {}
                Part::Assertions if !line.is_ruler(b'=', RULER) => return self.read_assertion(line, ledger),
                _ => self.part = Part::Outside,
            }
        }
        Claim::None
    }
}

impl Catch2 {
    fn read_assertion(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let is_heading = line.text.ends_with(": FAILED:");
        let is_whole = line.text.contains(": ERROR: ") || line.text.contains(": FATAL ERROR: ");
        if (is_heading || is_whole) && self.run.current.is_none() {
            self.run.report(&self.name, line, ledger);
        }
        if line.text.ends_with("marking it as not failed") {
            self.run.withdraw(&self.name, ledger);
        }
        let is_preamble = line.text.ends_with(':') || line.trimmed.starts_with("{Unknown expression");
        let is_detail = is_whole || (self.detail_follows && !is_preamble);
        self.detail_follows = is_heading || (self.detail_follows && is_preamble);
        self.run.note(&if is_detail { line.ranked(Rank::Stated) } else { *line }, ledger)
    }
}
