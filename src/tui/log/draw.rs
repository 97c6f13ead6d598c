//! Draws the lines around the selected one.

use ratatui::prelude::*;
use ratatui::widgets::Paragraph;

use super::LogView;
use super::folds::Folds;
use super::line::Styled;
use crate::report::words;
use crate::tui::keys::{self, Scope};
use crate::tui::widgets::{Pane, Way, fit, theme};

impl LogView {
    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect) {
        let name = fit::clip_middle(&self.check.name, area.width.saturating_sub(6).into());
        let block =
            theme::frame(true).title(vec![" ".into(), theme::symbol(self.check.state), format!("{name} ").bold()]);
        let place = Line::from(self.footer());
        let room = usize::from(area.width).saturating_sub(place.width() + 3);
        let block = block
            .title_bottom(place)
            .title_bottom(theme::hints(keys::hints(&[Scope::Log], |_| true), room).right_aligned());
        let inner = block.inner(area);
        block.render(area, buffer);
        let Some(folds) = &self.folds else {
            return Line::styled("Fetching the log. A large one takes a while; Esc goes back.", theme::FAINT)
                .render(inner, buffer);
        };
        let digits = folds.file.lines().to_string().len() as u16;
        let gutter_width = digits + 3 + if self.shows_times { 9 } else { 0 };
        let [gutter, text] = inner.layout(&Layout::horizontal([Constraint::Length(gutter_width), Constraint::Fill(1)]));
        self.top = self.top_line(folds, text.as_size());
        self.has_jumped = false;

        let mut drawn = Vec::new();
        let mut y = text.y;
        for number in folds.walk(self.top, Way::Forward) {
            if y >= text.bottom() {
                break;
            }
            let styled = Styled::new(&folds.file.line(number));
            let rows = self.rows(&styled, folds.heads(number), text.width);
            let height = (text.bottom() - y).min(rows.len() as u16);
            let margin = Rect { y, height, ..gutter };
            self.margin(&styled, number, folds.heads(number), digits.into()).render(margin, buffer);
            Paragraph::new(rows).scroll((0, self.first_column)).render(Rect { y, height, ..text }, buffer);
            if number == self.at {
                buffer.set_style(Rect { width: margin.width.saturating_sub(1), ..margin }, theme::SELECTED);
            }
            drawn.push((Rect { y, height, ..inner }, number));
            y += height;
        }
        Pane::draw_scrollbar(buffer, area, self.at as usize, folds.file.lines().saturating_sub(1) as usize);
        self.drawn = drawn;
    }

    /// Scrolls no more than it takes to show the selected line whole, and to leave no gap after the last.
    fn top_line(&self, folds: &Folds, room: Size) -> u64 {
        let highest_above = |line: u64, rows: u16| {
            let mut used = 0;
            let fitting = folds.walk(line, Way::Backward).take_while(|&above| {
                used += self.rows(&Styled::new(&folds.file.line(above)), folds.heads(above), room.width).len();
                used <= rows.into()
            });
            fitting.last().unwrap_or(line)
        };
        let top = if self.has_jumped { highest_above(self.at, room.height * 2 / 5) } else { self.top };
        let top = top.max(highest_above(self.at, room.height)).min(self.at);
        let is_near_end = folds.walk(top, Way::Forward).nth(room.height.into()).is_none();
        if is_near_end { top.min(highest_above(folds.file.lines().saturating_sub(1), room.height)) } else { top }
    }

    fn rows(&self, styled: &Styled, hidden: Option<u64>, width: u16) -> Vec<Line<'static>> {
        let text = styled.body.to_string();
        let matches = self.needle.iter().flat_map(|needle| needle.find_in(&text));
        let mut line = fit::highlight(&styled.body, matches, theme::DOUBT.reversed());
        let hidden = hidden.filter(|hidden| *hidden > 0).map(|hidden| words::count(hidden as usize, "line"));
        line.extend(hidden.map(|hidden| Span::styled(format!("  {hidden}"), theme::FAINT)));
        if self.wraps && line.width() > width.into() { fit::paragraph(line, width.into()) } else { vec![line] }
    }

    fn margin(&self, styled: &Styled, number: u64, hidden: Option<u64>, digits: usize) -> Line<'static> {
        let time = if self.shows_times { format!("{:8} ", styled.time) } else { String::new() };
        let sign = match hidden {
            Some(0) => Span::raw("▾"),
            Some(_) => Span::raw("▸"),
            None if styled.is_error => Span::styled("✗", theme::BAD),
            None => Span::default(),
        };
        vec![Span::styled(format!("{:>digits$} {time}", number + 1), theme::FAINT), sign].into()
    }

    fn footer(&self) -> String {
        let Some(folds) = &self.folds else { return String::new() };
        let search = match (&self.seeking, &self.needle) {
            (Some(_), _) => "searching… · ".into(),
            (None, Some(needle)) => format!("/{} · ", fit::clip(&needle.typed, 30)),
            (None, None) => String::new(),
        };
        format!(" {search}line {}/{} ", (self.at + 1).min(folds.file.lines()), folds.file.lines())
    }
}
