//! The log viewer. A log stays on disk, and only the lines on the screen are read and styled.

mod draw;
mod file;
mod folds;
mod line;
mod seek;

use std::sync::Arc;

use ratatui::prelude::*;

pub use self::file::LogFile;
use self::folds::Folds;
pub use self::seek::{Found, Seek};
use self::seek::{Needle, Wanted};
use super::widgets::{Motion, Way};
use crate::model::{Check, Text};

const COLUMNS_A_STEP: i16 = 16;

pub struct LogView {
    pub check: Check,
    /// The line to open at, counted from 0. With none, the first error is looked for.
    start: Option<u64>,
    /// Absent until it has been fetched and indexed.
    folds: Option<Folds>,
    at: u64,
    top: u64,
    /// The selected line is new to the reader, and is to be drawn with its context.
    has_jumped: bool,
    /// The line on each row of the last frame.
    drawn: Vec<(Rect, u64)>,
    needle: Option<Needle>,
    /// The search under way. Dropping it calls that off.
    seeking: Option<Arc<Wanted>>,
    wraps: bool,
    shows_times: bool,
    first_column: u16,
}

impl LogView {
    /// `line` is counted from 1.
    pub fn new(check: Check, line: Option<u64>) -> Self {
        Self {
            check,
            start: line.map(|line| line.saturating_sub(1)),
            folds: None,
            at: 0,
            top: 0,
            has_jumped: false,
            drawn: Vec::new(),
            needle: None,
            seeking: None,
            wraps: true,
            shows_times: false,
            first_column: 0,
        }
    }

    pub fn open(&mut self, file: Arc<LogFile>) -> Option<Seek> {
        let last = file.lines().saturating_sub(1);
        self.folds = Some(Folds::new(file));
        self.jump(self.start.unwrap_or(last).min(last));
        // From the last line, a search wraps round to the first error.
        (self.start.is_none() && self.check.state.is_red()).then(|| self.seek_error(Way::Forward))?
    }

    pub fn is_open(&self) -> bool {
        self.folds.is_some()
    }

    fn jump(&mut self, line: u64) {
        self.folds.iter_mut().for_each(|folds| folds.reveal(line));
        (self.at, self.has_jumped, self.first_column) = (line, true, 0);
    }

    pub fn go(&mut self, motion: Motion) {
        let Some(folds) = &self.folds else { return };
        self.seeking = None;
        let steps = motion.rows(self.drawn.len());
        let way = if steps < 0 { Way::Backward } else { Way::Forward };
        let walk = |from| folds.walk(from, way).take(steps.unsigned_abs() + 1).last().unwrap_or(from);
        match motion {
            Motion::First => self.at = 0,
            Motion::Last => self.at = folds.shown_for(folds.file.lines().saturating_sub(1)),
            Motion::Up | Motion::Down => self.at = walk(self.at),
            _ => (self.at, self.top) = (walk(self.at), walk(self.top)),
        }
    }

    pub fn go_sideways(&mut self, way: Way) {
        self.wraps = false;
        let step = if way == Way::Forward { COLUMNS_A_STEP } else { -COLUMNS_A_STEP };
        self.first_column = self.first_column.saturating_add_signed(step).min(file::LONGEST_LINE as u16);
    }

    pub fn click(&mut self, position: Position) {
        let Some(&(_, line)) = self.drawn.iter().find(|(area, _)| area.contains(position)) else { return };
        self.at = line;
        if self.folds.as_ref().is_some_and(|folds| folds.heads(line).is_some()) {
            self.toggle_fold();
        }
    }

    pub fn toggle_fold(&mut self) {
        self.refold(|folds, at| folds.toggle(at));
    }

    pub fn toggle_all_folds(&mut self) {
        self.refold(|folds, _| folds.toggle_all());
    }

    fn refold(&mut self, change: impl FnOnce(&mut Folds, u64)) {
        let Some(folds) = &mut self.folds else { return };
        change(folds, self.at);
        self.at = folds.shown_for(self.at);
    }

    pub fn toggle_wrap(&mut self) {
        (self.wraps, self.first_column) = (!self.wraps, 0);
    }

    pub fn toggle_times(&mut self) {
        self.shows_times = !self.shows_times;
    }

    /// The selected line, as plain text.
    pub fn text(&self) -> Option<Text> {
        let raw = self.folds.as_ref()?.file.line(self.at);
        Some(line::Styled::new(&raw).body.to_string().into())
    }

    pub fn search(&mut self, typed: &str) -> Option<Seek> {
        self.needle = Needle::new(typed);
        self.seek_match(Way::Forward)
    }

    pub fn seek_match(&mut self, way: Way) -> Option<Seek> {
        self.seek(Wanted::Match(self.needle.clone()?), way)
    }

    pub fn seek_error(&mut self, way: Way) -> Option<Seek> {
        self.seek(Wanted::Error, way)
    }

    fn seek(&mut self, wanted: Wanted, way: Way) -> Option<Seek> {
        let file = self.folds.as_ref()?.file.clone();
        Some(Seek { file, from: self.at, way, wanted: Arc::downgrade(self.seeking.insert(Arc::new(wanted))) })
    }

    /// Returns what to tell the reader, if anything.
    pub fn take(&mut self, found: Found) -> Option<&'static str> {
        let wanted = self.seeking.take_if(|wanted| std::ptr::eq(Arc::as_ptr(wanted), found.wanted.as_ptr()))?;
        match (found.line, &*wanted) {
            (Some(line), _) => self.jump(line),
            (None, Wanted::Error) => return Some("No line of this log looks like an error"),
            (None, Wanted::Match(_)) => return Some("No line of this log has that"),
        }
        None
    }
}
