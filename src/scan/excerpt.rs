//! The 20 lines that best show why a job failed.

use super::burst::Burst;
use super::names::source_file;
use super::rank::Rank;
use super::shapes::is_listing;
use crate::model::LogLine;

pub const MOST_LINES: usize = 20;
/// What leads up to a diagnostic is no further above it than this.
const MOST_LINES_ABOVE: u64 = 10;

/// Takes lines in order of importance until it is full.
#[derive(Default)]
pub struct Excerpt(Vec<LogLine>);

impl Excerpt {
    /// Adds at most `most` of `lines`, skipping those that are there already.
    pub fn add<'a>(&mut self, lines: impl IntoIterator<Item = &'a LogLine>, most: usize) {
        let limit = MOST_LINES.min(self.0.len() + most);
        for line in lines {
            if self.0.len() == limit {
                break;
            }
            if !self.0.iter().any(|known| known.line == line.line) {
                self.0.push(line.clone());
            }
        }
    }

    /// Adds the nearest `before` and `after` of the `lines` around line number `centre`.
    pub fn add_around(&mut self, lines: &[LogLine], centre: u64, before: usize, after: usize) {
        self.add(lines.iter().filter(|line| line.line > centre).take(after), after);
        self.add(lines.iter().rev().filter(|line| line.line < centre).take(before), before);
    }

    /// Adds the best burst in its context, then the runners-up and the step's end, in case the ranking is wrong.
    pub fn add_step(&mut self, bursts: &[Burst], tail: &[LogLine]) {
        if let Some(best) = bursts.first() {
            self.add([&best.first], 1);
            self.add_around(&best.context, best.first.line, 2, 3);
            self.add(&best.others, 3);
        }
        self.add(bursts.iter().map(|burst| &burst.first), 4);
        self.add(tail.iter().rev(), 4);
        for burst in bursts.iter().skip(1).take(2) {
            self.add(burst.others.last(), 1);
            self.add_around(&burst.context, burst.first.line, 0, 1);
        }
        if let Some(best) = bursts.first() {
            self.add_around(&best.context, best.first.line, 3, MOST_LINES);
        }
        self.add(tail.iter().rev(), MOST_LINES);
    }

    /// Removes what a build printed about other things than the diagnostic `error`.
    pub fn keep_to(&mut self, error: &LogLine) {
        let file = source_file(&error.text);
        let mut is_in_warning = false;
        self.0.sort_by_key(|line| line.line);
        self.0.retain(|line| {
            let (text, rank) = (line.text.trim(), Rank::of(&line.text));
            // Quoted source and notes go with the message above them.
            if !(is_listing(text) || text.starts_with(['|', '^']) || text.contains("note: ")) {
                let opens_warning = rank == Rank::Warning || (line.line > error.line && text.contains(": In "));
                is_in_warning = opens_warning && source_file(text).is_some_and(|it| Some(it) != file);
            }
            let is_distant = line.line + MOST_LINES_ABOVE < error.line && rank < Rank::Target;
            line.line == error.line || !(is_in_warning || is_distant)
        });
    }

    /// Removes a compiler's warnings from far above an `error` of another kind.
    pub fn drop_old_warnings(&mut self, error: &LogLine) {
        self.0.retain(|line| {
            line.line + MOST_LINES_ABOVE >= error.line
                || !(line.text.contains(" [-W") && line.text.contains("warning: "))
        });
    }

    pub fn into_lines(mut self) -> Vec<LogLine> {
        self.0.sort_by_key(|line| line.line);
        self.0
    }
}
