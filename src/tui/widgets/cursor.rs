//! A position in a list, and the part of the list that is on the screen.

use std::ops::Range;

use ratatui::prelude::*;

use super::theme;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Forward,
    Backward,
}

impl Way {
    /// Every index of a ring of `length`, starting beside `from` and ending on it.
    pub fn around(self, from: usize, length: usize) -> impl Iterator<Item = usize> {
        (1..=length).map(move |step| match self {
            Self::Forward => (from + step) % length,
            Self::Backward => (from + length - step) % length,
        })
    }

    pub fn motion(self) -> Motion {
        if self == Self::Forward { Motion::Down } else { Motion::Up }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Up,
    Down,
    HalfUp,
    HalfDown,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Motion {
    pub fn rows(self, page: usize) -> isize {
        let page = page.max(2).cast_signed();
        match self {
            Self::Up => -1,
            Self::Down => 1,
            Self::HalfUp => -page / 2,
            Self::HalfDown => page / 2,
            Self::PageUp => 1 - page,
            Self::PageDown => page - 1,
            Self::First => isize::MIN,
            Self::Last => isize::MAX,
        }
    }
}

#[derive(Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
    /// Where the list was last drawn.
    area: Rect,
}

impl Cursor {
    pub fn go(&mut self, motion: Motion, length: usize) {
        self.at = self.at.saturating_add_signed(motion.rows(self.area.height.into())).min(length.saturating_sub(1));
    }

    /// Goes to where the selected row now is; if that is gone, stays as near as the list allows.
    pub fn follow(&mut self, found: Option<usize>, length: usize) {
        let at = found.unwrap_or(self.at).min(length.saturating_sub(1));
        // Scrolling along keeps the row under the reader's eye when others arrive above it.
        // At the top of the list, what arrives is better seen.
        if self.top > 0 {
            self.top = (self.top + at).saturating_sub(self.at);
        }
        self.at = at;
    }

    /// Selects the row at `position`, if there is one, and says whether it was already selected.
    pub fn click(&mut self, position: Position, length: usize) -> Option<bool> {
        let row = self.area.contains(position).then(|| self.top + usize::from(position.y - self.area.y));
        row.filter(|row| *row < length).map(|row| std::mem::replace(&mut self.at, row) == row)
    }

    /// The first row below those that were last drawn.
    pub fn end(&self) -> usize {
        self.top + usize::from(self.area.height)
    }

    /// The rows to draw in `area`, with a row of context around the selected one.
    pub fn window(&mut self, area: Rect, length: usize) -> Range<usize> {
        let height = usize::from(area.height);
        let margin = usize::from(height > 2);
        self.area = area;
        self.top = self.top.min(self.at.saturating_sub(margin)).max((self.at + margin + 1).saturating_sub(height));
        self.top = self.top.min(length.saturating_sub(height));
        self.top..(self.top + height).min(length)
    }

    /// Draws the rows that `window` gave.
    pub fn draw<'a>(&self, buffer: &mut Buffer, rows: impl IntoIterator<Item = Line<'a>>) {
        for (offset, (line, area)) in rows.into_iter().zip(self.area.rows()).enumerate() {
            line.render(area, buffer);
            if self.top + offset == self.at {
                buffer.set_style(area, theme::SELECTED);
            }
        }
    }
}
