//! One test's own output, boiled down to its best line and the lines around that.

use std::collections::VecDeque;

use super::excerpt::MOST_LINES;
use super::line::{Line, unindented};
use super::rank::Rank;
use crate::model::LogLine;

const LINES_BEFORE: usize = 5;

#[derive(Default)]
pub struct Passage {
    best: Option<(Rank, LogLine)>,
    excerpt: Vec<LogLine>,
    /// The latest lines that `excerpt` had no room for, in case a better line follows them.
    overflow: VecDeque<LogLine>,
    is_brief: bool,
}

impl Passage {
    pub fn push(&mut self, line: &Line) {
        if line.is_blank() {
            return;
        }
        // With nothing better, a test's first words are its error; but never its runner's boilerplate.
        let is_better = line.rank != Rank::Generic
            && self.best.as_ref().is_none_or(|(rank, best)| {
                // The shell's notice of an abort says less than the message just before it.
                line.rank > *rank
                    && !(*rank >= Rank::Error && line.number <= best.line + 2 && line.text.contains("Abort"))
            });
        if self.is_brief && !is_better {
            return;
        }
        let stored = line.stored();
        if is_better {
            self.best = Some((line.rank, stored.clone()));
            self.excerpt.extend(self.overflow.drain(..));
            self.excerpt.drain(..self.excerpt.len().saturating_sub(LINES_BEFORE));
        }
        if self.is_brief {
            return;
        }
        if self.excerpt.len() < MOST_LINES {
            return self.excerpt.push(stored);
        }
        if self.overflow.len() == LINES_BEFORE {
            self.overflow.pop_front();
        }
        self.overflow.push_back(stored);
    }

    /// From now on, keeps only the best line.
    pub fn make_brief(&mut self) {
        *self = Self { best: self.best.take(), is_brief: true, ..Self::default() };
    }

    pub fn rank(&self) -> Option<Rank> {
        self.best.as_ref().map(|(rank, _)| *rank)
    }

    pub fn error_bytes(&self) -> usize {
        self.best.as_ref().map_or(0, |(_, line)| line.text.len())
    }

    pub fn into_error_and_excerpt(self) -> (Option<LogLine>, Vec<LogLine>) {
        (self.best.map(|(_, line)| unindented(&line)), self.excerpt)
    }
}
