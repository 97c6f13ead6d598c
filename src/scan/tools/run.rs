//! One run of a test runner: the book-keeping that all of them share.

use super::Claim;
use crate::model::LogLine;
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;

/// A pass withdraws only a failure of the same run; one in another run may be of another configuration.
#[derive(Default)]
pub struct Run {
    first: Option<TestId>,
    /// Runners name a failure as it happens, in a closing list, or both; either may be incomplete.
    reported: u64,
    listed: u64,
    has_withdrawn: bool,
    /// The first line that counted failures, and the total of all such lines.
    counted: Option<(LogLine, u64)>,
    /// The test whose output is being printed.
    pub current: Option<TestId>,
}

impl Run {
    /// Records a failure, whose output follows.
    pub fn report(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.reported += 1;
        self.current = self.entry(name, line, ledger);
    }

    /// Records a failure from the closing list, which may have been reported already.
    pub fn list(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.listed += 1;
        self.current = self.entry(name, line, ledger);
    }

    /// Records a failure that may share its name with another.
    pub fn report_apart(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.reported += 1;
        self.first.get_or_insert(ledger.next_id());
        self.current = ledger.add(name, line);
    }

    fn entry(&mut self, name: &str, line: &Line, ledger: &mut Ledger) -> Option<TestId> {
        let first = *self.first.get_or_insert(ledger.next_id());
        // Once the ledger is full, the list would count each failure that it turned away a second time.
        let is_repeat = self.listed > 0 && self.listed <= self.reported && ledger.is_full();
        ledger.find(name, first).or_else(|| if is_repeat { None } else { ledger.add(name, line) })
    }

    pub fn find(&self, name: &str, ledger: &Ledger) -> Option<TestId> {
        ledger.find(name, self.first?)
    }

    /// The test passed on a retry, or is only the parent of the one that failed.
    pub fn withdraw(&mut self, name: &str, ledger: &mut Ledger) {
        if let Some(id) = self.find(name, ledger) {
            ledger.withdraw(id);
            self.has_withdrawn = true;
            self.reported = self.reported.saturating_sub(1);
        }
    }

    /// Every failure so far was expected.
    pub fn withdraw_all(&mut self, ledger: &mut Ledger) {
        ledger.withdraw_all(self.ids(ledger));
    }

    pub fn ids(&self, ledger: &Ledger) -> std::ops::Range<TestId> {
        self.first.unwrap_or(ledger.next_id())..ledger.next_id()
    }

    /// Gives `line` to the test whose output is being printed, if there is one.
    pub fn note(&self, line: &Line, ledger: &mut Ledger) -> Claim {
        let Some(id) = self.current else { return Claim::None };
        ledger.note(id, line);
        Claim::Own
    }

    pub fn has_withdrawn(&self) -> bool {
        self.has_withdrawn
    }

    pub fn has_failures(&self) -> bool {
        self.first.is_some()
    }

    /// Notes a `summary` that counts `failures`, which may be named later.
    pub fn count(&mut self, summary: &Line, failures: u64) {
        let total = &mut self.counted.get_or_insert_with(|| (summary.stored(), 0)).1;
        *total = total.saturating_add(failures);
    }

    /// Drops the counts so far, which the next ones will restate.
    pub fn recount(&mut self) {
        self.counted = None;
    }

    pub fn is_counted(&self) -> bool {
        self.counted.is_some()
    }

    /// Ends the run at a `summary` that counts all of its `failures`.
    pub fn end(&mut self, summary: &Line, failures: u64, ledger: &mut Ledger) {
        self.recount();
        self.count(summary, failures);
        self.close(ledger);
    }

    pub fn close(&mut self, ledger: &mut Ledger) {
        let Self { counted, reported, listed, .. } = std::mem::take(self);
        if let Some((summary, failures)) = counted.filter(|(_, failures)| *failures > reported.max(listed)) {
            ledger.note_shortfall(summary, failures - reported.max(listed));
        }
    }
}
