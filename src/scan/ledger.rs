//! The failing tests of a log, within a fixed amount of memory.

use std::collections::{HashMap, HashSet};

use super::line::{Line, unindented};
use super::passage::Passage;
use crate::model::{FailedTest, Leftover, LogLine, MOST_TESTS, Text};

const MOST_TESTS_WITH_EXCERPTS: usize = 200;
const MOST_SHORTFALLS: usize = 20;
/// Bytes for names, and as many for errors: 200 for each of the most tests.
const ROOM: usize = 10_000_000;

/// A place in the ledger. Later failures have greater ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestId(usize);

pub struct Entry {
    pub name: Text,
    /// The line that says that the test failed.
    pub report: LogLine,
    pub output: Passage,
    is_withdrawn: bool,
}

impl Entry {
    pub fn into_test(self) -> FailedTest {
        let (error, excerpt) = self.output.into_error_and_excerpt();
        FailedTest { name: self.name, line: self.report.line, error, excerpt }
    }
}

pub struct Ledger {
    entries: Vec<Entry>,
    latest: HashMap<Text, TestId>,
    /// A summary line, and how many of the failures that it counts have no entry.
    shortfalls: Vec<(LogLine, u64)>,
    /// The first failure that there was no room for, and how many there are.
    overflow: Option<(LogLine, u64)>,
    name_room: usize,
    error_room: usize,
    most_excerpts: usize,
}

impl Default for Ledger {
    fn default() -> Self {
        let (entries, latest, shortfalls) = Default::default();
        Self {
            entries,
            latest,
            shortfalls,
            overflow: None,
            name_room: ROOM,
            error_room: ROOM,
            most_excerpts: MOST_TESTS_WITH_EXCERPTS,
        }
    }
}

impl Ledger {
    /// A ledger for a runner inside another, of which `siblings` may be open at once.
    pub fn nested(siblings: usize) -> Self {
        let room = ROOM / 4 / siblings;
        Self {
            name_room: room,
            error_room: room,
            most_excerpts: MOST_TESTS_WITH_EXCERPTS / siblings,
            ..Self::default()
        }
    }

    pub fn next_id(&self) -> TestId {
        TestId(self.entries.len())
    }

    pub fn is_full(&self) -> bool {
        self.overflow.is_some()
    }

    pub fn add(&mut self, name: &str, report: &Line) -> Option<TestId> {
        let entry =
            Entry { name: name.into(), report: report.stored(), output: Passage::default(), is_withdrawn: false };
        self.insert(entry)
    }

    fn insert(&mut self, mut entry: Entry) -> Option<TestId> {
        let id = self.next_id();
        if id.0 == MOST_TESTS || entry.name.len() > self.name_room {
            self.overflow.get_or_insert((entry.report, 0)).1 += 1;
            return None;
        }
        if entry.output.error_bytes() > self.error_room {
            entry.output = Passage::default();
        }
        if id.0 >= self.most_excerpts {
            entry.output.make_brief();
            entry.report.text = entry.name.clone();
        }
        self.name_room -= entry.name.len();
        self.error_room -= entry.output.error_bytes();
        self.latest.insert(entry.name.clone(), id);
        self.entries.push(entry);
        Some(id)
    }

    /// The standing failure of `name`, if it was added at or after `since`.
    pub fn find(&self, name: &str, since: TestId) -> Option<TestId> {
        let id = self.latest.get(name).or_else(|| self.latest.get(&Text::line(name)))?;
        (*id >= since && !self.entries[id.0].is_withdrawn).then_some(*id)
    }

    pub fn rename(&mut self, id: TestId, name: &str) {
        let entry = &mut self.entries[id.0];
        if self.latest.get(&entry.name) == Some(&id) {
            self.latest.remove(&entry.name);
        }
        self.name_room = (self.name_room + entry.name.len()).saturating_sub(name.len());
        entry.name = name.into();
        self.latest.insert(entry.name.clone(), id);
    }

    pub fn set_report(&mut self, id: TestId, report: &Line) {
        if id.0 < self.most_excerpts {
            self.entries[id.0].report = report.stored();
        }
    }

    pub fn withdraw(&mut self, id: TestId) {
        self.entries[id.0].is_withdrawn = true;
    }

    /// Withdraws every failure in `ids`, whose tests are being run again.
    pub fn withdraw_all(&mut self, ids: std::ops::Range<TestId>) {
        self.entries[ids.start.0..ids.end.0].iter_mut().for_each(|entry| entry.is_withdrawn = true);
    }

    /// Adds a line to a test's own output.
    pub fn note(&mut self, id: TestId, line: &Line) {
        let output = &mut self.entries[id.0].output;
        if line.text.len() <= self.error_room {
            let before = output.error_bytes();
            output.push(line);
            self.error_room = (self.error_room + before).saturating_sub(output.error_bytes());
        }
    }

    /// Gives a test the output that came before its name, unless it has better.
    pub fn attach(&mut self, id: TestId, mut output: Passage) {
        let entry = &mut self.entries[id.0];
        if output.rank() > entry.output.rank() && output.error_bytes() <= self.error_room {
            if id.0 >= self.most_excerpts {
                output.make_brief();
            }
            self.error_room -= output.error_bytes();
            entry.output = output;
        }
    }

    pub fn note_shortfall(&mut self, summary: LogLine, missing: u64) {
        if self.shortfalls.len() < MOST_SHORTFALLS {
            self.shortfalls.push((summary, missing));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| !entry.is_withdrawn).map(|entry| &*entry.name)
    }

    pub fn has_failures_since(&self, since: TestId) -> bool {
        self.entries[since.0..].iter().any(|entry| !entry.is_withdrawn)
    }

    /// Takes over everything that a nested runner found.
    pub fn absorb(&mut self, nested: Self) {
        for entry in nested.entries.into_iter().filter(|entry| !entry.is_withdrawn) {
            self.insert(entry);
        }
        for (summary, missing) in nested.shortfalls.into_iter().chain(nested.overflow) {
            self.note_shortfall(summary, missing);
        }
    }

    /// The standing failures, each name once, and what could not be named; all from the lines that `counts` accepts.
    pub fn close(self, counts: impl Fn(u64) -> bool) -> (Vec<Entry>, Vec<Leftover>) {
        drop(self.latest);
        let mut seen = HashSet::new();
        let mut entries = self.entries;
        entries.retain(|entry| !entry.is_withdrawn && counts(entry.report.line) && seen.insert(entry.name.clone()));
        let shortfalls = self.shortfalls.into_iter().filter(|(summary, _)| counts(summary.line)).chain(self.overflow);
        let uncounted = |(summary, missing)| Leftover::Uncounted { summary: unindented(&summary), missing };
        (entries, shortfalls.map(uncounted).collect())
    }
}
