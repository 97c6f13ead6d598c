//! Which of a log's groups are folded, and so which lines can be seen.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::LogFile;
use crate::tui::widgets::Way;

pub struct Folds {
    pub file: Arc<LogFile>,
    is_folded: Vec<bool>,
}

impl Folds {
    pub fn new(file: Arc<LogFile>) -> Self {
        Self { is_folded: vec![true; file.groups.len()], file }
    }

    fn group_of(&self, line: u64) -> Option<(usize, &RangeInclusive<u64>)> {
        let index = self.file.groups.partition_point(|group| *group.end() < line);
        self.file.groups.get(index).filter(|group| group.contains(&line)).map(|group| (index, group))
    }

    /// If `line` heads a group: how many lines that hides, which is none while it is unfolded.
    pub fn heads(&self, line: u64) -> Option<u64> {
        let (index, group) = self.group_of(line).filter(|(_, group)| *group.start() == line)?;
        Some(if self.is_folded[index] { group.end() - line - 1 } else { 0 })
    }

    /// `line` if it can be seen, else the nearest one above that can. An end marker never can.
    pub fn shown_for(&self, line: u64) -> u64 {
        match self.group_of(line) {
            Some((index, group)) if self.is_folded[index] => *group.start(),
            Some((_, group)) => line.min(group.end() - 1),
            None => line,
        }
    }

    /// The lines that can be seen, starting at `from`.
    pub fn walk(&self, from: u64, way: Way) -> impl Iterator<Item = u64> {
        let step = move |&line: &u64| match (way, self.group_of(line)) {
            (Way::Backward, _) => Some(self.shown_for(line.checked_sub(1)?)),
            (Way::Forward, Some((_, group))) if self.shown_for(line + 1) <= line => Some(group.end() + 1),
            (Way::Forward, _) => Some(line + 1),
        };
        std::iter::successors(Some(self.shown_for(from)), step).take_while(|line| *line < self.file.lines())
    }

    pub fn reveal(&mut self, line: u64) {
        if let Some((index, _)) = self.group_of(line) {
            self.is_folded[index] = false;
        }
    }

    pub fn toggle(&mut self, line: u64) {
        if let Some((index, _)) = self.group_of(line) {
            self.is_folded[index] ^= true;
        }
    }

    pub fn toggle_all(&mut self) {
        let any_folded = self.is_folded.contains(&true);
        self.is_folded.fill(!any_folded);
    }
}
