//! pytest, with xdist and rerunfailures.
//!
//! A failure is named up to three times: in verbose progress, as the title of its traceback (`Class.test`), and in the
//! short summary (`file.py::Class::test`). Any of them may be missing.

use std::collections::{HashMap, VecDeque};

use super::run::Run;
use super::{Claim, Tool, count_before};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::names::whole_name;
use crate::scan::rank::Rank;

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Outside,
    Progress,
    Traceback,
    /// What the test printed, which may be the whole output of another pytest.
    Captured,
    /// Tracebacks of reruns and expected failures, warnings, and what passing tests printed.
    Harmless,
    Summary,
}

#[derive(Default)]
pub struct Pytest {
    run: Run,
    part: Part,
    /// By title: failures from the progress lines that await a traceback, and tracebacks that await their full name.
    named: HashMap<String, VecDeque<TestId>>,
    titled: HashMap<String, VecDeque<TestId>>,
    inner_sessions: usize,
    /// The failures of the last session, which `--last-failed` runs again.
    previous: std::ops::Range<TestId>,
    first: TestId,
}

impl Tool for Pytest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        let heading = framed(text, '=');
        if self.part == Part::Captured && (self.inner_sessions > 0 || heading == Some("test session starts")) {
            self.inner_sessions += usize::from(heading == Some("test session starts"));
            self.inner_sessions -= usize::from(heading.is_some_and(is_totals));
            self.run.note(line, ledger);
            return Claim::Enclosed;
        }
        let is_active = self.part != Part::Outside;
        match heading {
            Some("test session starts") => {
                *self = Self {
                    part: Part::Progress,
                    previous: self.previous.clone(),
                    first: ledger.next_id(),
                    ..Self::default()
                };
            }
            Some("FAILURES" | "ERRORS") => (self.part, self.run.current) = (Part::Traceback, None),
            Some("short test summary info") => self.part = Part::Summary,
            Some(totals) if is_totals(totals) => self.end(line, ledger),
            Some(title) if is_active && (self.part != Part::Captured || is_section(title)) => {
                self.part = Part::Harmless
            }
            None if is_active && is_totals(text) => self.end(line, ledger),
            _ => return self.read_body(line, ledger),
        }
        Claim::Enclosed
    }
}

impl Pytest {
    fn end(&mut self, line: &Line, ledger: &mut Ledger) {
        let count = |word| count_before(line.text, word).unwrap_or(0);
        self.run.end(line, count(" failed").saturating_add(count(" error")), ledger);
        let first =
            if self.first == TestId::default() && self.part == Part::Outside { ledger.next_id() } else { self.first };
        *self = Self { previous: first..ledger.next_id(), first: ledger.next_id(), ..Self::default() };
    }

    fn read_body(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        match self.part {
            Part::Outside if !line.text.starts_with("FAILED ") || !line.text.contains(".py::") => Claim::None,
            Part::Outside | Part::Summary => self.read_summary(line, ledger),
            Part::Progress => self.read_progress(line, ledger),
            Part::Traceback | Part::Captured => self.read_traceback(line, ledger),
            Part::Harmless if line.rank == Rank::Crash => Claim::None,
            Part::Harmless => Claim::Own,
        }
    }

    fn read_progress(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if text.starts_with("run-last-failure: rerun previous") {
            ledger.withdraw_all(std::mem::take(&mut self.previous));
        }
        if line.rank < Rank::Hint {
            return Claim::None;
        }
        let name = ["FAILED", "ERROR"].iter().find_map(|word| {
            let (before, after) = text.split_once(&format!(" {word}"))?;
            Some(if before.starts_with("[gw") { after.trim_start() } else { before }).filter(|it| is_node(it))
        });
        let Some(name) = name else { return Claim::None };
        let is_new = self.run.find(name, ledger).is_none();
        self.run.list(name, line, ledger);
        if let Some(id) = self.run.current.filter(|_| is_new) {
            self.named.entry(title_of(name)).or_default().push_back(id);
        }
        Claim::Enclosed
    }

    fn read_traceback(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if let Some(title) = framed(line.trimmed, '_').filter(|title| !title.starts_with("_ ") && *title != "_") {
            if title.starts_with("coverage:") {
                self.part = Part::Harmless;
                return Claim::Own;
            }
            const PHASES: [&str; 4] =
                ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting ", "[doctest] "];
            let title = PHASES.iter().find_map(|phase| title.strip_prefix(phase)).unwrap_or(title);
            self.open_traceback(title, line, ledger);
        } else if framed(line.trimmed, '-').is_some_and(|title| title.starts_with("Captured")) {
            self.part = Part::Captured;
        } else {
            let is_stated = self.part == Part::Traceback && line.text.starts_with("E  ") && line.text.len() > 4;
            let shown =
                if is_stated { Line::new(line.number, None, &line.text[1..]).ranked(Rank::Stated) } else { *line };
            self.run.note(&shown, ledger);
        }
        Claim::Enclosed
    }

    fn open_traceback(&mut self, title: &str, line: &Line, ledger: &mut Ledger) {
        self.part = Part::Traceback;
        if let Some(ids) = self.named.get_mut(title) {
            self.run.current = if ids.len() > 1 { ids.pop_front() } else { ids.front().copied() };
            return;
        }
        self.run.report_apart(title, line, ledger);
        if let Some(id) = self.run.current {
            self.titled.entry(title.to_owned()).or_default().push_back(id);
        }
    }

    fn read_summary(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let Some(rest) = line.trimmed.strip_prefix("FAILED ").or_else(|| line.trimmed.strip_prefix("ERROR ")) else {
            return if self.part == Part::Summary && line.rank < Rank::Diagnostic { Claim::Own } else { Claim::None };
        };
        // A plug-in may put the duration first.
        let rest = rest.strip_prefix('[').and_then(|it| it.split_once("s] ")).map_or(rest, |(_, rest)| rest);
        let (name, message) = split_message(rest);
        if let Some(id) = self.titled.get_mut(&title_of(name)).and_then(VecDeque::pop_front) {
            ledger.rename(id, name);
        }
        self.run.list(name, line, ledger);
        let reason = if message.is_empty() {
            line.ranked(Rank::Target)
        } else {
            Line::new(line.number, None, message).ranked(Rank::Assertion)
        };
        self.run.note(&reason, ledger);
        Claim::Enclosed
    }
}

/// The title in `==== title ====`.
fn framed(text: &str, frame: char) -> Option<&str> {
    let inner = text.strip_prefix(frame)?.strip_suffix(frame)?.trim_matches(frame);
    inner.strip_prefix(' ')?.strip_suffix(' ')
}

fn is_section(title: &str) -> bool {
    ["warnings summary", "slowest", "rerun test summary", "PASSES", "XFAILURES", "XPASSES", "tests coverage"]
        .iter()
        .any(|section| title.starts_with(section))
}

/// `2 failed, 5 passed in 0.12s`
fn is_totals(text: &str) -> bool {
    const WORDS: [&str; 7] = ["failed", "passed", "error", "skipped", "deselected", "warning", "xfailed"];
    let counts = super::after_number(text, " ").is_some_and(|(_, rest)| WORDS.iter().any(|it| rest.starts_with(it)));
    (counts || text.starts_with("no tests ran")) && text.contains(" in ")
}

fn is_node(text: &str) -> bool {
    text.split_once("::").is_some_and(|(file, _)| file.contains('.') && !file.contains(' '))
}

/// The title that pytest gives to the traceback of the test `name`.
fn title_of(name: &str) -> String {
    let name = whole_name(name);
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    path.replace("::", ".") + parameters
}

/// Splits `name - message`, where parameters in the name may hold ` - ` too.
fn split_message(text: &str) -> (&str, &str) {
    let ends_name = |at: &usize| !text[..*at].contains('[') || text[..*at].ends_with(']');
    let at = text.match_indices(" - ").map(|(at, _)| at).find(ends_name);
    at.map_or((text, ""), |at| (&text[..at], &text[at + " - ".len()..]))
}
