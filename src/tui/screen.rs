//! Lays out one frame.

use ratatui::prelude::*;
use ratatui::widgets::Clear;

use super::message::Notice;
use super::widgets::{fit, theme};
use super::{App, header, status};

const TALLEST_NOTICE: usize = 4;

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area();
        let width = usize::from(area.width);
        let mut head = match &self.board {
            Some(board) => header::lines(&board.sifted, self.is_refreshing, &self.zone, width),
            None => vec![header::opening(self.opening.as_ref())],
        };
        // On a short screen the list matters more.
        head.truncate(if self.log.is_some() { 1 } else { usize::from(area.height / 4) });
        let rows = [Constraint::Length(head.len() as u16), Constraint::Fill(1), Constraint::Length(1)];
        let [top, body, bottom] = area.layout(&Layout::vertical(rows));
        let buffer = frame.buffer_mut();
        Text::from(head).render(top, buffer);
        match (&mut self.log, &mut self.board) {
            (Some(log), _) => log.draw(buffer, body),
            (None, Some(board)) => board.draw(buffer, body),
            (None, None) if self.overlays.is_empty() => {
                let middle = body.centered_vertically(Constraint::Length(1));
                let words = if self.is_slow {
                    "No answer from the server yet. Still trying…"
                } else {
                    "Fetching the checks…"
                };
                Line::styled(words, theme::FAINT).centered().render(middle, buffer);
            }
            (None, None) => {}
        }
        let mut cursor = None;
        for overlay in &mut self.overlays {
            if overlay.is_modal() {
                buffer.set_style(body, theme::FAINT);
            }
            cursor = overlay.draw(buffer, body);
        }
        status::line(self, width).render(bottom, buffer);
        self.notice.iter().for_each(|notice| draw_notice(notice, buffer, body));
        cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
    }
}

/// Over the bottom of `area`, so that nothing moves.
fn draw_notice(notice: &Notice, buffer: &mut Buffer, area: Rect) {
    let (sign, words) = match notice {
        Notice::Done(words) => (Span::styled(" ✓ ", theme::GOOD.bold()), words),
        Notice::Trouble(words) => (Span::styled(" ! ", theme::BAD.bold()), words),
    };
    let mut lines = fit::wrap(sign, &words.as_str().bold().into(), area.width.into());
    lines.truncate(TALLEST_NOTICE);
    let [_, place] = area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.len() as u16)]));
    Clear.render(place, buffer);
    Text::from(lines).render(place, buffer);
}
