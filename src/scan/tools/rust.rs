//! `cargo test` and cargo-nextest.

use std::collections::VecDeque;

use super::run::Run;
use super::{Claim, Tool, after_number, count_before};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::passage::Passage;
use crate::scan::rank::Rank;

const MOST_UNCAPTURED: usize = 16;

/// Finds a panic's message, which is on the line after its place.
#[derive(Default)]
struct Panics {
    message_follows: bool,
}

impl Panics {
    fn rank<'a>(&mut self, line: &Line<'a>) -> Line<'a> {
        let is_heading = line.trimmed.starts_with("thread '") && line.text.ends_with(':');
        if std::mem::replace(&mut self.message_follows, is_heading) { line.ranked(Rank::Stated) } else { *line }
    }
}

#[derive(Default)]
pub struct Libtest {
    run: Run,
    panics: Panics,
    has_started: bool,
    is_in_list: bool,
    /// The test that has started without a result, as happens with one thread.
    running: Option<(u64, String)>,
    /// With `--nocapture`, a panic comes before the result, under the name of the test's thread.
    uncaptured: VecDeque<(String, Passage)>,
}

impl Tool for Libtest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if text.starts_with("test result: ") {
            self.run.end(line, count_before(text, " failed").unwrap_or(0), ledger);
            (self.has_started, self.is_in_list, self.running) = (false, false, None);
            self.uncaptured.clear();
        } else if let Some(name) = text.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----")) {
            self.is_in_list = false;
            self.run.current = self.run.find(name, ledger);
            if self.run.current.is_none() {
                self.run.report(name, line, ledger);
            }
        } else if text == "failures:" && self.run.has_failures() {
            (self.is_in_list, self.run.current) = (true, None);
        } else if self.is_in_list && line.indent() >= 4 {
            self.run.list(text, line, ledger);
            self.run.current = None;
        } else if self.run.current.is_some() {
            self.run.note(&self.panics.rank(line), ledger);
            return Claim::Enclosed;
        } else {
            self.is_in_list &= line.is_blank();
            self.has_started |= text.strip_prefix("running ").is_some_and(|it| after_number(it, " test").is_some());
            self.read_uncaptured(line, ledger);
            return self.read_progress(line, ledger);
        }
        Claim::Own
    }
}

impl Libtest {
    fn read_uncaptured(&mut self, line: &Line, ledger: &mut Ledger) {
        if let Some((name, _)) = line.text.strip_prefix("thread '").and_then(|rest| rest.split_once('\'')) {
            // An overflow ends the program, so no result will follow.
            let is_test = self.has_started && name != "main" && !name.contains(['-', '<', ' ']);
            if is_test && line.text.ends_with("has overflowed its stack") {
                self.run.report(name, line, ledger);
                self.run.note(line, ledger);
                (self.run.current, self.has_started) = (None, false);
            }
            self.uncaptured.truncate(MOST_UNCAPTURED - 1);
            self.uncaptured.push_front((name.to_owned(), Passage::default()));
        } else if !self.panics.message_follows {
            return;
        }
        let shown = self.panics.rank(line);
        if let Some((_, output)) = self.uncaptured.front_mut() {
            output.push(&shown);
        }
    }

    fn fail(&mut self, name: &str, line: &Line, ledger: &mut Ledger) {
        self.run.report(name, line, ledger);
        let place = self.uncaptured.iter().rposition(|(thread, _)| thread == name);
        if let Some((id, (_, output))) = self.run.current.zip(place.and_then(|it| self.uncaptured.remove(it))) {
            ledger.attach(id, output);
        }
    }

    fn read_progress(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let started = line.trimmed.strip_prefix("test ").and_then(|rest| {
            // Nearly every line is a pass, which needs no search.
            rest.strip_suffix(" ... ok").map(|name| (name, "ok")).or_else(|| rest.split_once(" ..."))
        });
        let started = started.map(|(name, result)| (name.trim_end_matches(" - should panic"), result.trim_start()));
        match started {
            Some((name, result)) if result.starts_with("FAILED") => self.fail(name, line, ledger),
            Some((_, result)) if result.starts_with("ok") || result.starts_with("ignored") => self.running = None,
            Some((name, _)) => self.running = Some((line.number, name.to_owned())),
            None if line.text == "FAILED" && self.running.is_some() => {
                let (number, name) = self.running.take().unwrap_or_default();
                self.fail(&name, &Line { number, ..*line }, ledger);
            }
            None => return Claim::None,
        }
        self.run.current = None;
        Claim::Own
    }
}

#[derive(Default)]
pub struct Nextest {
    run: Run,
    panics: Panics,
    is_running: bool,
}

impl Tool for Nextest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        const FAILING: [&str; 8] = ["FAIL", "TIMEOUT", "TMT", "ABORT", "SIG", "SEGV", "ABRT", "LEAK-FAIL"];
        let Some((status, name)) = status_line(line.trimmed) else {
            if self.run.is_counted() && line.indent() == 0 && !line.is_blank() {
                self.finish(ledger, false);
            }
            if self.is_running && self.run.current.is_some() {
                let is_frame =
                    line.text.ends_with("───") || line.text.ends_with(" ---") || line.trimmed == "running 1 test";
                self.run.note(&if is_frame { line.ranked(Rank::Generic) } else { self.panics.rank(line) }, ledger);
                return Claim::Enclosed;
            }
            return Claim::None;
        };
        self.run.current = None;
        let word = status.rsplit(' ').next().unwrap_or(status);
        if status == "Summary" {
            let count = |word| count_before(name, word).unwrap_or(0);
            self.run.count(line, count(" failed").saturating_add(count(" timed out")));
        } else if !FAILING.iter().any(|failing| word.starts_with(failing)) {
            if word == "PASS" && status.starts_with("TRY") || status.starts_with("FLAKY") {
                self.run.withdraw(name, ledger);
            }
        } else if self.run.is_counted() {
            self.run.list(name, line, ledger);
        } else {
            self.run.report(name, line, ledger);
        }
        self.is_running = true;
        Claim::Enclosed
    }

    fn finish(&mut self, ledger: &mut Ledger, _: bool) {
        self.run.close(ledger);
        self.is_running = false;
    }
}

/// `TRY 2 FAIL [   0.013s] (3/20) crate::binary module::test`
fn status_line(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'-' | b'/')).count();
    let (status, rest) = text.split_at(if text.starts_with("Summary [") { "Summary ".len() } else { length });
    let (seconds, rest) = rest.strip_prefix('[').filter(|_| status.len() > 3)?.split_once("s] ")?;
    seconds.trim_start_matches([' ', '>']).parse::<f32>().ok()?;
    let name = rest.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(rest, |(_, name)| name);
    (!name.contains(".py::")).then(|| (status.trim_end(), name.trim_start()))
}
