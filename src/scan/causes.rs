//! The lines of one step that might state its cause, whatever tool printed them.

use std::collections::BTreeMap;

use super::line::Line;
use super::rank::Rank;
use crate::model::{LogLine, Text};

const RECENT_LINES: usize = 8;
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 8;
/// Lines of one rank that are no further apart than this tell one story.
const BURST_GAP: u64 = 12;
/// A chain of exceptions has a traceback between each link.
const CHAIN_GAP: u64 = 40;
/// make reports a failed recipe this soon after the recipe's last words.
const RECIPE_GAP: u64 = 4;
pub const MOST_DIAGNOSTICS: usize = 50;
const MOST_OTHERS: usize = 6;

/// A run of lines of one rank. The first usually states the cause, and the rest follow from it.
pub struct Burst {
    pub rank: Rank,
    pub first: LogLine,
    /// The lines before and after `first`.
    pub context: Vec<LogLine>,
    /// Later lines with other words, up to one more than can be reported.
    pub others: Vec<LogLine>,
    last_line: u64,
    /// make gave up on a recipe just after it, so it is what stopped the build, however much else went on.
    failed_recipe: bool,
}

impl Burst {
    /// Each such line is a fault of its own, which stands however much output follows it.
    pub fn is_lasting(&self) -> bool {
        matches!(self.rank, Rank::Lint | Rank::Diagnostic | Rank::User)
    }

    /// The further from the step's `end`, the likelier that the step survived it.
    pub fn score(&self, end: u64) -> i64 {
        let weight = match self.rank {
            Rank::Recovery | Rank::Noise | Rank::Warning | Rank::Plain | Rank::Generic => return i64::MIN,
            Rank::Hint => 14,
            Rank::Target => 28,
            Rank::Error => 40,
            Rank::Specific => 50,
            Rank::Lint => 60,
            Rank::Assertion => 64,
            Rank::Crash => 72,
            Rank::Fatal => 74,
            Rank::Diagnostic => 78,
            Rank::Stated | Rank::User => 200,
        };
        let doublings = (1 + end.saturating_sub(self.last_line) / 8).ilog2().min(9);
        let doubt = if self.failed_recipe {
            0
        } else if self.is_lasting() {
            3
        } else {
            5
        };
        weight - i64::from(doublings) * doubt
    }

    fn takes(&self, line: &Line) -> bool {
        let gap = if self.rank == Rank::Specific { CHAIN_GAP } else { BURST_GAP };
        self.is_lasting() || self.failed_recipe || line.number - self.last_line <= gap
    }

    fn extend(&mut self, line: &Line) {
        self.last_line = self.last_line.max(line.number);
        let most = if self.is_lasting() { MOST_DIAGNOSTICS + 1 } else { MOST_OTHERS };
        let is_known = |known: &LogLine| &*known.text == line.text;
        if self.others.len() < most && !is_known(&self.first) && !self.others.iter().any(is_known) {
            self.others.push(line.stored());
        }
    }
}

#[derive(Default)]
pub struct Causes {
    /// The latest burst of each rank.
    bursts: BTreeMap<Rank, Burst>,
    /// Lines until every burst has its context.
    context_wanted: usize,
    /// A ring of the last lines, whose buffers are reused.
    recent: [(u64, String); RECENT_LINES],
    lines_seen: usize,
    last_warning: (u64, String),
}

impl Causes {
    pub fn read(&mut self, line: &Line) {
        if line.is_blank() {
            return;
        }
        if self.context_wanted > 0 {
            self.context_wanted -= 1;
            self.add_context(line);
        }
        if line.rank == Rank::Warning {
            self.last_warning.0 = line.number;
            line.text.clone_into(&mut self.last_warning.1);
        } else if line.rank >= Rank::Generic {
            self.look_back(line);
            self.add_candidate(line);
        }
        let (number, text) = &mut self.recent[self.lines_seen % RECENT_LINES];
        *number = line.number;
        text.clear();
        text.push_str(line.text);
        self.lines_seen += 1;
    }

    /// Some lines say that an earlier one mattered more than it seemed to.
    fn look_back(&mut self, line: &Line) {
        const WARNINGS_FAIL: [&str; 3] =
            ["warnings treated as errors", "too many warnings", "warnings found and -Werror"];
        if line.rank == Rank::Generic && line.text.contains("*** [") {
            if let Some(burst) = self.bursts.values_mut().rfind(|burst| line.number - burst.last_line <= RECIPE_GAP) {
                burst.failed_recipe = burst.rank > Rank::Generic;
            }
        } else if self.last_warning.0 > 0 && WARNINGS_FAIL.iter().any(|words| line.text.contains(words)) {
            let (number, text) = std::mem::take(&mut self.last_warning);
            self.add_candidate(&Line::new(number, None, &text).ranked(Rank::Lint));
        }
    }

    /// Raises the line before a `--> file:line` pointer, which is how rustc, ruff and others head a diagnostic.
    pub fn raise_last_line(&mut self) -> Option<(Rank, LogLine)> {
        let heading = self.last_lines(1).pop()?;
        let line = Line::new(heading.line, None, &heading.text);
        let rank = match Rank::of(line.text) {
            Rank::Noise | Rank::Warning | Rank::Diagnostic => return None,
            _ if line.trimmed.starts_with("help:") => return None,
            _ if line.trimmed.starts_with("error") => Rank::Diagnostic,
            _ => Rank::Lint,
        };
        self.add_candidate(&line.ranked(rank));
        Some((rank, heading))
    }

    fn add_context(&mut self, line: &Line) {
        let mut stored = None;
        for burst in self.bursts.values_mut() {
            let is_near = line.number - burst.first.line <= 2 * LINES_AFTER as u64;
            if is_near && burst.rank > Rank::Generic && burst.context.len() < LINES_BEFORE + LINES_AFTER {
                burst.context.push(stored.get_or_insert_with(|| line.stored()).clone());
            }
        }
    }

    fn add_candidate(&mut self, line: &Line) {
        match self.bursts.get_mut(&line.rank) {
            Some(burst) if burst.takes(line) => burst.extend(line),
            _ => {
                let (rank, first, context) = (line.rank, line.stored(), self.last_lines(LINES_BEFORE));
                self.bursts.insert(
                    rank,
                    Burst { rank, first, context, others: Vec::new(), last_line: line.number, failed_recipe: false },
                );
                self.context_wanted = LINES_AFTER;
            }
        }
    }

    fn last_lines(&self, count: usize) -> Vec<LogLine> {
        let slots = (self.lines_seen.saturating_sub(count)..self.lines_seen).map(|it| &self.recent[it % RECENT_LINES]);
        slots.map(|(number, text)| LogLine { line: *number, text: Text::line(text) }).collect()
    }

    /// The bursts, best first, and the step's last lines.
    pub fn close(self, end: u64) -> (Vec<Burst>, Vec<LogLine>) {
        let tail = self.last_lines(RECENT_LINES);
        let mut bursts: Vec<_> = self.bursts.into_values().collect();
        bursts.sort_by_key(|burst| std::cmp::Reverse((burst.score(end), burst.rank)));
        (bursts, tail)
    }
}
