//! `go test` and gotestsum.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::ginkgo::Ginkgo;
use super::run::Run;
use super::{Claim, Tool, before_last, count_after, count_before};
use crate::model::LogLine;
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::passage::Passage;
use crate::scan::patterns::Lazy;
use crate::scan::rank::Rank;

const MOST_RUNNING: usize = 100;

#[derive(Default)]
pub struct GoTest {
    run: Run,
    /// With `-v`, a test's output comes before its result.
    running: HashMap<String, Passage>,
    speaker: String,
    /// gotestsum lists every failed attempt at the end, even of these.
    passed_on_rerun: HashSet<String>,
    /// After a panic, the rest of the package's output is the stack.
    has_panicked: bool,
    /// A panic outside any failed test, and the test that its stack names.
    crash: Option<(LogLine, Option<String>)>,
    /// testify has announced an error, which is on the next line.
    error_follows: bool,
    /// The tests of this package that have a failed subtest.
    parents: HashSet<String>,
    /// The package that gotestsum's closing list has reached.
    package: String,
    /// The last re-run that each test in that list failed.
    last_reruns: HashMap<String, u64>,
    ginkgo: Ginkgo,
}

impl Tool for GoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if self.ginkgo.read(line, ledger) {
            return Claim::Own;
        }
        let is_idle = self.run.current.is_none() && self.speaker.is_empty() && self.crash.is_none();
        if is_idle && !matches!(text.as_bytes().first(), Some(b'=' | b'-' | b'D' | b'F' | b'P' | b'o' | b'p')) {
            return Claim::None;
        }
        if let Some(name) = ["=== RUN ", "=== CONT ", "=== NAME "].iter().find_map(|it| text.strip_prefix(it)) {
            name.trim_start().clone_into(&mut self.speaker);
            self.run.current = None;
        } else if let Some(rest) = text.strip_prefix("--- FAIL: ") {
            self.fail(before_last(rest, " ("), line, ledger);
        } else if let Some(rest) = text.strip_prefix("=== FAIL: ") {
            self.read_listed(rest, line, ledger);
        } else if text.starts_with("DONE ") {
            self.end_reruns(count_before(text, " runs, ").unwrap_or(1), ledger);
            return self.read_output(line, ledger);
        } else if let Some(rest) = text.strip_prefix("--- PASS: ").or_else(|| text.strip_prefix("--- SKIP: ")) {
            self.running.remove(before_last(rest, " ("));
            self.speaker.clear();
            (self.run.current, self.crash) = (None, None);
        } else if text.starts_with("FAIL\t") || text.starts_with("ok  \t") {
            self.end_package(text.starts_with('F'), ledger);
            return Claim::None;
        } else if let Some((test, _)) = text.strip_prefix("PASS ").and_then(|it| it.split_once(" (re-run ")) {
            let name = test.find(".Test").map_or(test, |dot| &test[dot + 1..]);
            self.run.withdraw(name, ledger);
            if self.passed_on_rerun.len() < MOST_RUNNING {
                self.passed_on_rerun.insert(name.to_owned());
            }
        } else {
            // gotestsum's end of a package.
            if !self.parents.is_empty() && text.strip_prefix("FAIL ").is_some_and(|it| !it.contains(' ')) {
                self.parents.clear();
            }
            self.read_crash(line);
            return self.read_output(line, ledger);
        }
        Claim::Own
    }
}

impl GoTest {
    fn fail(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        let output = self.running.remove(name);
        self.speaker.clear();
        if std::mem::take(&mut self.ginkgo.suite_failed) {
            return;
        }
        // A parent fails with its subtests, and is named before them; gotestsum names it after.
        if let Some((parent, _)) = name.rsplit_once('/') {
            let ancestors = parent.match_indices('/').map(|(at, _)| &parent[..at]).chain([parent]);
            for ancestor in ancestors.take(8) {
                self.run.withdraw(ancestor, ledger);
                self.parents.extend((self.parents.len() < MOST_RUNNING).then(|| ancestor.to_owned()));
            }
        }
        if self.parents.contains(name) {
            self.run.current = None;
            return;
        }
        self.run.report(name, line, ledger);
        if let (Some(id), Some(output)) = (self.run.current, output) {
            ledger.attach(id, output);
        }
    }

    fn read_output(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if self.run.current.is_none() && self.speaker.is_empty() {
            return Claim::None;
        }
        let is_panic = line.text.starts_with("panic: ") && !line.text.contains("test timed out");
        self.has_panicked |= is_panic && self.run.current.is_some();
        let is_logged = line.indent() > 0 && line.trimmed.split_once(": ").is_some_and(|(it, _)| it.contains(".go:"));
        let announces_error = line.text.ends_with("Received unexpected error:");
        let is_announced = std::mem::replace(&mut self.error_follows, announces_error);
        let compares = || line.text.contains(" want") || line.text.contains(" got");
        let shown = line.ranked(match line.rank {
            _ if announces_error => Rank::Target,
            _ if is_announced => Rank::Stated,
            Rank::Plain if is_logged && compares() => Rank::Error,
            _ if line.trimmed.starts_with("Error: ") && line.indent() > 0 => Rank::Stated,
            Rank::Plain if is_logged => Rank::Target,
            Rank::Hint if is_logged => Rank::Error,
            rank => rank,
        });
        if line.indent() == 0 && !line.is_blank() && !self.has_panicked {
            self.run.current = None;
            return Claim::None;
        }
        if self.run.current.is_some() {
            return self.run.note(&shown, ledger);
        }
        if let Some(output) = self.running.get_mut(&self.speaker) {
            output.push(&shown);
        } else if self.running.len() < MOST_RUNNING {
            self.running.entry(self.speaker.clone()).or_default().push(&shown);
        }
        Claim::Own
    }

    /// A panic off the test's own goroutine, or a timeout, ends the program without a result for the test.
    fn read_crash(&mut self, line: &Line) {
        static TEST: Lazy = Lazy::new(r"^\t+(Test\S+) \(\d|^(?:created by )?\S+\.(Test[^a-z]\w*)(?:\(|\.func| in |$)");
        if line.text.starts_with("panic: ") && (self.run.current.is_none() || line.text.contains("test timed out")) {
            self.crash = Some((line.stored(), None));
        } else if let Some((_, test @ None)) = &mut self.crash {
            let mut names = TEST.groups::<2>(line.text).into_iter().flatten();
            *test = names.find(|name| !matches!(*name, "" | "TestMain")).map(str::to_owned);
        }
    }

    fn end_package(&mut self, has_failed: bool, ledger: &mut Ledger) {
        if let Some((crash, Some(test))) = self.crash.take().filter(|_| has_failed) {
            let crash = Line::new(crash.line, None, &crash.text).ranked(Rank::Crash);
            self.run.report(&test, &crash, ledger);
            self.run.note(&crash, ledger);
        }
        self.running.clear();
        self.speaker.clear();
        self.parents.clear();
        (self.run.current, self.has_panicked) = (None, false);
    }

    /// gotestsum's `=== FAIL: package Test (re-run 1) (0.1s)`
    fn read_listed(&mut self, rest: &str, line: &Line, ledger: &mut Ledger) {
        let Some((package, name)) = rest.split(' ').next_tuple().filter(|(_, name)| !name.starts_with('(')) else {
            return;
        };
        if package != self.package {
            package.clone_into(&mut self.package);
            self.parents.clear();
        }
        if self.last_reruns.len() < MOST_RUNNING || self.last_reruns.contains_key(name) {
            let last = self.last_reruns.entry(name.to_owned()).or_default();
            *last = count_after(rest, "(re-run").unwrap_or(0).max(*last);
        }
        if !self.passed_on_rerun.contains(name) {
            self.fail(name, line, ledger);
        }
    }

    /// A test that is not listed as failing a round has passed it; but the last round may have been abandoned.
    fn end_reruns(&mut self, runs: u64, ledger: &mut Ledger) {
        for (name, _) in self.last_reruns.drain().filter(|(_, last)| *last < runs.saturating_sub(2)) {
            self.run.withdraw(&name, ledger);
        }
    }
}
