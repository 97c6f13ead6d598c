//! The lines of one step that might state its cause, whatever tool printed them.

use std::collections::BTreeMap;

use super::burst::Burst;
use super::line::Line;
use super::names::source_file;
use super::rank::Rank;
use super::shapes::is_commentary;
use super::warnings::Warnings;
use crate::model::{LogLine, Text};

const RECENT_LINES: usize = 8;
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 8;
/// make reports a failed recipe this soon after the recipe's last words.
const RECIPE_GAP: u64 = 4;
/// A stack or a diff begins this soon after the line that it belongs to.
const BODY_GAP: u64 = 5;
/// A warning this close to the end of a step may be why it failed, if nothing says more than a hint.
const PARTING_WARNING_GAP: u64 = 10;

#[derive(Default)]
pub struct Causes {
    /// The latest burst of each rank.
    bursts: BTreeMap<Rank, Burst>,
    /// The rank of the last line that was more than a hint.
    latest: Rank,
    /// Lines until every burst has its context.
    context_wanted: usize,
    /// A ring of the last lines, whose buffers are reused.
    recent: [(u64, String); RECENT_LINES],
    lines_seen: usize,
    warnings: Warnings,
    is_in_traceback: bool,
    /// The line of ninja's `FAILED:`, while the command's output goes on.
    failed_command: Option<u64>,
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
        if self.failed_command.is_some() && (line.text.starts_with('[') || line.text.starts_with("ninja: ")) {
            self.end_command();
        }
        if line.rank == Rank::Quoted || (line.rank <= Rank::Plain && line.trimmed.starts_with("at ")) {
            self.extend_body(line);
        } else if line.rank == Rank::Warning {
            self.warnings.read(line);
        } else if line.rank >= Rank::Generic {
            self.look_back(line);
            match self.hook_behind(line) {
                Some(hook) => self.add_candidate(&Line::new(hook.line, None, &hook.text).ranked(line.rank)),
                None => self.add_candidate(line),
            }
        }
        let (number, text) = &mut self.recent[self.lines_seen % RECENT_LINES];
        *number = line.number;
        text.clear();
        text.push_str(line.text);
        self.lines_seen += 1;
    }

    /// pre-commit names a hook a few lines before it says that the hook changed files.
    fn hook_behind(&self, line: &Line) -> Option<LogLine> {
        let above = (line.text == "- files were modified by this hook").then(|| self.last_lines(4))?;
        above.into_iter().rfind(|it| it.text.ends_with("...Failed"))
    }

    /// A long stack or diff does not make its heading any older.
    fn extend_body(&mut self, line: &Line) {
        let is_heading = |burst: &&mut Burst| line.number.saturating_sub(burst.last_line) <= BODY_GAP;
        if let Some(burst) = self.bursts.get_mut(&self.latest).filter(is_heading) {
            burst.last_line = line.number;
        }
    }

    /// Some lines say that an earlier one mattered more than it seemed to.
    fn look_back(&mut self, line: &Line) {
        let is_generic = line.rank == Rank::Generic;
        if is_generic && (line.text.contains("*** [") || line.text.contains(" ERROR: process ")) {
            self.blame_command(line.number.saturating_sub(RECIPE_GAP), Rank::Hint);
        } else if is_generic && line.trimmed.starts_with("Traceback (") {
            // An exception that is raised from another only restates it.
            let restates = self.last_lines(1).iter().any(|it| it.text.contains("the direct cause"));
            self.is_in_traceback = !restates;
        } else if line.rank == Rank::Target && line.text.starts_with("FAILED: ") {
            self.end_command();
            self.failed_command = Some(line.number);
        } else if self.warnings.are_condemned_by(line) {
            self.raise_warnings(Rank::Lint);
        }
    }

    /// The build tool has gone on to other things.
    #[inline]
    pub fn end_command(&mut self) {
        // The command itself is on the line after `FAILED:`.
        if let Some(line) = self.failed_command.take() {
            self.blame_command(line + 2, Rank::Error);
        }
    }

    /// A command that printed from line `start` on has failed. If none of that stood out, its last words get `rank`.
    fn blame_command(&mut self, start: u64, rank: Rank) {
        let is_its_own = |burst: &Burst| burst.last_line >= start && burst.rank > Rank::Generic;
        if !self.bursts.values().any(is_its_own)
            && let Some(last) = self.last_lines(1).pop()
            && last.line >= start
            && last.text.contains(": ")
            && Rank::of(&last.text) == Rank::Plain
            && !(is_commentary(&last.text) || last.text.contains(" directory '"))
        {
            self.add_candidate(&Line::new(last.line, None, &last.text).ranked(rank));
        }
        if let Some(burst) = self.bursts.values_mut().rfind(|burst| is_its_own(burst)) {
            burst.stopped_build = true;
        }
    }

    fn raise_warnings(&mut self, rank: Rank) {
        std::mem::take(&mut self.warnings).drain(rank, |warning| self.add_candidate(warning));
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

    /// Raises the line before a message, if it is Biome's ruled heading with the message's place and rule.
    pub fn raise_ruled_heading(&mut self) {
        let is_heading = |line: &LogLine| line.text.ends_with('━') && source_file(&line.text).is_some();
        if let Some(heading) = self.last_lines(1).pop().filter(is_heading) {
            self.add_candidate(&Line::new(heading.line, None, &heading.text).ranked(Rank::Lint));
        }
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
        let ends_traceback = line.rank > Rank::Hint && std::mem::take(&mut self.is_in_traceback);
        if line.rank > Rank::Hint {
            self.latest = line.rank;
        }
        let earlier = match self.bursts.get_mut(&line.rank).filter(|burst| burst.takes(line)) {
            Some(burst) if !burst.yields_to(line, ends_traceback) => return burst.extend(line),
            burst => burst.map(|burst| burst.first.clone()),
        };
        let mut context = self.last_lines(LINES_BEFORE);
        context.retain(|it| it.line < line.number);
        context.extend(earlier);
        self.bursts.insert(line.rank, Burst { ends_traceback, ..Burst::new(line, context) });
        self.context_wanted = LINES_AFTER;
    }

    fn last_lines(&self, count: usize) -> Vec<LogLine> {
        let slots = (self.lines_seen.saturating_sub(count)..self.lines_seen).map(|it| &self.recent[it % RECENT_LINES]);
        slots.map(|(number, text)| LogLine { line: *number, text: Text::line(text) }).collect()
    }

    /// The bursts, best first, and the last lines of a step that ended at line `end`.
    pub fn close(mut self, end: u64, has_failed: bool) -> (Vec<Burst>, Vec<LogLine>) {
        self.end_command();
        let says_more = |burst: &Burst, warning: u64| {
            burst.score(end) > 20 || (burst.rank == Rank::Hint && burst.last_line > warning)
        };
        if let Some(warning) = has_failed.then(|| self.warnings.last_suspect()).flatten()
            && end - warning <= PARTING_WARNING_GAP
            && !self.bursts.values().any(|burst| says_more(burst, warning))
        {
            self.bursts.remove(&Rank::Finding);
            self.raise_warnings(Rank::Finding);
        }
        let tail = self.last_lines(RECENT_LINES);
        let mut bursts: Vec<_> = self.bursts.into_values().collect();
        bursts.sort_by_key(|burst| std::cmp::Reverse((burst.score(end), burst.rank)));
        (bursts, tail)
    }
}
