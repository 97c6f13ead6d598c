//! A framed box of text that scrolls.

use ratatui::prelude::*;
use ratatui::widgets::{Block, Scrollbar, ScrollbarOrientation, ScrollbarState};

use super::Motion;

#[derive(Default)]
pub struct Pane {
    top: usize,
    /// Where it was last drawn, with its frame.
    pub area: Rect,
}

impl Pane {
    pub fn go(&mut self, motion: Motion) {
        self.top = self.top.saturating_add_signed(motion.rows(self.area.height.saturating_sub(2).into()));
    }

    /// `lines` already fit the block's width.
    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, block: Block, lines: &[Line]) {
        let inner = block.inner(area);
        let hidden = lines.len().saturating_sub(inner.height.into());
        (self.area, self.top) = (area, self.top.min(hidden));
        block.render(area, buffer);
        lines[self.top..].iter().zip(inner.rows()).for_each(|(line, row)| line.render(row, buffer));
        Self::draw_scrollbar(buffer, area, self.top, hidden);
    }

    /// On the right edge of the frame `area`. `position` runs from 0 to `last`.
    pub fn draw_scrollbar(buffer: &mut Buffer, area: Rect, position: usize, last: usize) {
        let track = area.inner(Margin::new(0, 1));
        if last > 0 && !track.is_empty() {
            let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight).thumb_symbol("┃").thumb_style(Style::reset());
            let bar = bar.begin_symbol(None).end_symbol(None).track_symbol(None);
            bar.render(track, buffer, &mut ScrollbarState::new(last + 1).position(position));
        }
    }
}
