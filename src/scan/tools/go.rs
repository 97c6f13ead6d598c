//! `go test`, gotestsum and Ginkgo.

use std::collections::{HashMap, HashSet};

use super::run::Run;
use super::{Claim, Tool, before_last, count_before};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::passage::Passage;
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
    specs: Run,
    /// Ginkgo prints its failures in the order in which its summary names them.
    spec_outputs: Vec<Passage>,
    is_in_spec: bool,
    /// The Go test that ran a failed Ginkgo suite is no further failure.
    suite_failed: bool,
}

impl Tool for GoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if self.read_ginkgo(line, ledger) {
            return Claim::Own;
        }
        if let Some(name) = ["=== RUN ", "=== CONT ", "=== NAME "].iter().find_map(|it| text.strip_prefix(it)) {
            name.trim_start().clone_into(&mut self.speaker);
            self.run.current = None;
        } else if let Some(rest) = text.strip_prefix("--- FAIL: ") {
            self.fail(before_last(rest, " ("), line, ledger);
        } else if let Some(rest) = text.strip_prefix("=== FAIL: ") {
            if let Some(name) =
                rest.split(' ').nth(1).filter(|it| !it.starts_with('(') && !self.passed_on_rerun.contains(*it))
            {
                self.fail(name, line, ledger);
            }
        } else if let Some(rest) = text.strip_prefix("--- PASS: ").or_else(|| text.strip_prefix("--- SKIP: ")) {
            self.running.remove(before_last(rest, " ("));
            self.speaker.clear();
            self.run.current = None;
        } else if text.starts_with("FAIL\t") || text.starts_with("ok  \t") {
            self.running.clear();
            self.speaker.clear();
            (self.run.current, self.has_panicked) = (None, false);
            return Claim::None;
        } else if let Some((test, _)) = text.strip_prefix("PASS ").and_then(|it| it.split_once(" (re-run ")) {
            let name = test.find(".Test").map_or(test, |dot| &test[dot + 1..]);
            self.run.withdraw(name, ledger);
            if self.passed_on_rerun.len() < MOST_RUNNING {
                self.passed_on_rerun.insert(name.to_owned());
            }
        } else {
            return self.read_output(line, ledger);
        }
        Claim::Own
    }
}

impl GoTest {
    fn fail(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        let output = self.running.remove(name);
        self.speaker.clear();
        if std::mem::take(&mut self.suite_failed) {
            return;
        }
        // A parent fails with its subtests, and is named before them; gotestsum names it after.
        if let Some((parent, _)) = name.rsplit_once('/') {
            let ancestors = parent.match_indices('/').map(|(at, _)| &parent[..at]).chain([parent]);
            ancestors.take(8).for_each(|ancestor| self.run.withdraw(ancestor, ledger));
        }
        if line.trimmed.starts_with("===") && ledger.last_name().is_some_and(|it| it.starts_with(&format!("{name}/"))) {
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
        let is_logged =
            line.indent() > 0 && line.trimmed.split_once(": ").is_some_and(|(it, _)| it.contains("_test.go:"));
        let shown = line.ranked(match line.rank {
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

    /// Whether `line` is Ginkgo's.
    fn read_ginkgo(&mut self, line: &Line, ledger: &mut Ledger) -> bool {
        const OPENINGS: [&str; 5] = ["• [FAILED]", "• [PANICKED]", "• [TIMEDOUT]", "• Failure", "• Panic"];
        const LISTED: [&str; 5] = ["[FAIL] ", "[Fail] ", "[PANICKED!] ", "[Panic!] ", "[TIMEDOUT] "];
        let text = line.trimmed;
        if text.starts_with('•') && OPENINGS.iter().any(|opening| text.starts_with(opening)) {
            self.is_in_spec = self.spec_outputs.len() < MOST_RUNNING;
            self.spec_outputs.extend(self.is_in_spec.then(Passage::default));
        } else if text.starts_with("Summarizing ") && text.contains(" Failure") {
            (self.suite_failed, self.is_in_spec) = (true, false);
        } else if let Some(output) = self.spec_outputs.last_mut().filter(|_| self.is_in_spec) {
            self.is_in_spec = !line.is_ruler(b'-', 30);
            output.push(&if text.starts_with("[FAILED] in [") { line.ranked(Rank::Generic) } else { *line });
        } else if !self.suite_failed {
            return false;
        } else if let Some(name) = LISTED.iter().find_map(|status| text.strip_prefix(status)) {
            self.specs.report(name, line, ledger);
            if let Some(id) = self.specs.current.filter(|_| !self.spec_outputs.is_empty()) {
                ledger.attach(id, self.spec_outputs.remove(0));
            }
        } else if text.starts_with("FAIL! -- ") {
            self.specs.end(line, count_before(text, " Failed").unwrap_or(0), ledger);
            self.spec_outputs.clear();
        } else {
            return false;
        }
        true
    }
}
