//! pytest, with xdist and rerunfailures.
//!
//! A failure is named up to three times: in verbose progress, as the title of its traceback (`Class.test`), and in the
//! short summary (`file.py::Class::test`). Any of them may be missing.

use std::collections::BTreeSet;

use super::run::Run;
use super::{Claim, Tool, count_before, fingerprint};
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

/// Failures by the hash of their title, which tests in different files may share.
#[derive(Default)]
struct ByTitle(BTreeSet<(u64, TestId)>);

impl ByTitle {
    fn insert(&mut self, title: &str, id: Option<TestId>) {
        self.0.extend(id.map(|id| (fingerprint(title), id)));
    }

    fn take_first(&mut self, title: &str) -> Option<TestId> {
        let key = fingerprint(title);
        let first = *self.0.range((key, TestId::default())..).next().filter(|(found, _)| *found == key)?;
        self.0.take(&first).map(|(_, id)| id)
    }
}

#[derive(Default)]
pub struct Pytest {
    run: Run,
    part: Part,
    /// Failures from the progress lines, which await a traceback.
    named: ByTitle,
    /// Tracebacks, which await their full name.
    titled: ByTitle,
    inner_sessions: usize,
    /// The failures of the last session, which `--last-failed` runs again.
    previous: std::ops::Range<TestId>,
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
                *self = Self { part: Part::Progress, previous: self.previous.clone(), ..Self::default() };
            }
            Some("FAILURES" | "ERRORS") => (self.part, self.run.current) = (Part::Traceback, None),
            Some("short test summary info") => self.part = Part::Summary,
            Some(totals) if is_totals(totals) => self.end(line, ledger),
            Some(title) if is_active && is_section(title) => self.part = Part::Harmless,
            None if is_active && is_totals(text) => self.end(line, ledger),
            _ => return self.read_body(line, ledger),
        }
        Claim::Enclosed
    }
}

impl Pytest {
    fn end(&mut self, line: &Line, ledger: &mut Ledger) {
        let count = |word| count_before(line.text, word).unwrap_or(0);
        let previous = self.run.ids(ledger);
        self.run.end(line, count(" failed").saturating_add(count(" error")), ledger);
        *self = Self { previous, ..Self::default() };
    }

    fn read_body(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        match self.part {
            Part::Outside if !line.text.starts_with("FAILED ") || !line.text.contains(".py::") => Claim::None,
            Part::Outside | Part::Summary => self.read_summary(line, ledger),
            Part::Progress => self.read_progress(line, ledger),
            Part::Traceback | Part::Captured => self.read_traceback(line, ledger),
            Part::Harmless if line.rank >= Rank::Diagnostic => Claim::None,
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
        // The interpreter dies on the line on which it has named the test.
        let death = ["Fatal Python error: ", "+++ Timeout +++"].iter().any(|words| text.contains(words));
        if let Some((name, _)) =
            text.split_once(" Fatal ").or_else(|| text.split_once(" +++")).filter(|it| death && is_node(it.0))
        {
            self.run.list(name, line, ledger);
            self.run.note(&line.ranked(Rank::Stated), ledger);
            return Claim::Enclosed;
        }
        let name = ["FAILED", "ERROR"].iter().find_map(|word| {
            let (before, after) = text.split_once(&format!(" {word}"))?;
            Some(if before.starts_with("[gw") { after.trim_start() } else { before }).filter(|it| is_node(it))
        });
        let Some(name) = name else { return Claim::None };
        let is_new = self.run.find(name, ledger).is_none();
        self.run.list(name, line, ledger);
        self.named.insert(&title_of(name), self.run.current.filter(|_| is_new));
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
        } else if let Some(name) = crashed_test(line.text).filter(|_| self.part == Part::Traceback) {
            // xdist titles this traceback with the file alone.
            self.give_name(self.run.current, name, ledger);
            self.run.note(&line.ranked(Rank::Stated), ledger);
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
        self.run.current = self.named.take_first(title);
        if self.run.current.is_none() {
            self.run.report_apart(title, line, ledger);
            self.titled.insert(title, self.run.current);
        }
    }

    /// Makes the failure `id`, which has only a title, part of the test `name`.
    fn give_name(&mut self, id: Option<TestId>, name: &str, ledger: &mut Ledger) {
        let Some(id) = id else { return };
        let known = self.run.find(name, ledger).filter(|known| *known != id);
        match known {
            Some(_) => ledger.withdraw(id),
            None => ledger.rename(id, name),
        }
        self.run.current = known.or(Some(id));
    }

    fn read_summary(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let subtest = failed_subtest(line.trimmed);
        let listed = || line.trimmed.strip_prefix("FAILED ").or_else(|| line.trimmed.strip_prefix("ERROR "));
        let Some(rest) = subtest.map(|(_, rest)| rest).or_else(listed) else {
            return if self.part == Part::Summary && line.rank < Rank::Diagnostic { Claim::Own } else { Claim::None };
        };
        // A plug-in may put the duration first.
        let rest = rest.strip_prefix('[').and_then(|it| it.split_once("s] ")).map_or(rest, |(_, rest)| rest);
        let (name, message) = split_message(rest);
        if let Some((label, _)) = subtest {
            let id = self.titled.take_first(&format!("{} {label}", title_of(name)));
            self.give_name(id, name, ledger);
        } else if let Some(id) = self.titled.take_first(&title_of(name)) {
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

/// `worker 'gw0' crashed while running 'a.py::test'`
fn crashed_test(text: &str) -> Option<&str> {
    text.strip_prefix("worker 'gw")?.split_once("' crashed while running '")?.1.strip_suffix('\'')
}

/// Splits `SUBFAILED[label] (i=1) a.py::test - message` before the test.
fn failed_subtest(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix("SUBFAILED")?;
    let space = text[..text.find(".py::")?].rfind(' ')?;
    Some((text[..space].trim_start(), &text[space + 1..]))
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
