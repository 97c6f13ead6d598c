//! Places the list, the selected row's detail and its issue.

use ratatui::prelude::*;
use ratatui::widgets::{Block, Paragraph, Wrap};

use super::{Board, Tab, evidence, labels};
use crate::tui::keys;
use crate::tui::widgets::{Pane, fit, theme};

/// From this width on, an issue stands beside its failure instead of below it.
const ISSUE_BESIDE: u16 = 100;
/// From this width on, a check's detail stands beside the list, which can then use the whole height.
const DETAIL_BESIDE: u16 = 150;
/// Below this height there is only the list.
const DETAIL_BELOW: u16 = 12;
/// A taller detail pane is worth less than more rows of the list.
const ROOMY_DETAIL: u16 = 14;

impl Board {
    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect) {
        let is_beside = self.tab == Tab::Checks && area.width >= DETAIL_BESIDE;
        let (_, rows) = self.sheet().place();
        let [list, rest] = if rows == 0 || area.height < DETAIL_BELOW {
            [area, Rect::ZERO]
        } else if is_beside {
            area.layout(&Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]))
        } else {
            let least = if self.tab == Tab::Findings { area.height / 2 } else { area.height * 3 / 5 };
            let share = area.height.saturating_sub(ROOMY_DETAIL).min(area.height * 2 / 3).max(least);
            let wanted = u16::try_from(self.sheet().height() + 2).unwrap_or(u16::MAX);
            area.layout(&Layout::vertical([Constraint::Length(wanted.min(share)), Constraint::Fill(1)]))
        };
        self.draw_details(buffer, rest);
        self.focus = self.focus.filter(|&pane| !self.panes[pane].area.is_empty());
        self.draw_list(buffer, list);
    }

    fn draw_list(&mut self, buffer: &mut Buffer, area: Rect) {
        let (at, rows) = self.sheet().place();
        let block = theme::frame(self.focus.is_none()).title(self.tabs(area));
        let inner = block.inner(area);
        block.render(area, buffer);
        if rows == 0 {
            let words = match self.sifted.all.total() {
                0 if self.tab == Tab::Issues => self.sheet().emptiness(&self.sifted),
                0 if self.view().is_loading() => "Fetching the checks…",
                0 => "No check has reported on this commit.",
                _ if self.tab != Tab::Issues && self.sifted.shown.total() == 0 => {
                    "No check matches the filter. Esc clears it."
                }
                _ => self.sheet().emptiness(&self.sifted),
            };
            let middle = Rect { y: inner.y + inner.height / 3, ..inner }.intersection(inner);
            return Paragraph::new(words).centered().wrap(Wrap { trim: true }).render(middle, buffer);
        }
        self.sheets.get_mut(self.tab).draw(buffer, inner, &self.sifted);
        if self.sheet().height() > inner.height.into() {
            Pane::draw_scrollbar(buffer, area, at, rows - 1);
            self.sheet()
                .below(&self.sifted)
                .render(Rect { y: inner.bottom(), height: 1, ..inner }.intersection(area), buffer);
        }
    }

    fn tabs(&mut self, area: Rect) -> Line<'static> {
        let mut line = Line::default();
        self.tab_labels.clear();
        for (number, tab) in (1..).zip([Tab::Findings, Tab::Checks, Tab::Matrix, Tab::Issues]) {
            let style = if tab == self.tab { theme::ACCENT.bold().reversed() } else { Style::new() };
            let label = Span::styled(format!(" {number} {tab:?} "), style);
            let place = Rect::new(area.x + 1 + line.width() as u16, area.y, label.width() as u16, 1);
            self.tab_labels.push((place, tab));
            line.push_span(label);
        }
        line
    }

    fn draw_details(&mut self, buffer: &mut Buffer, area: Rect) {
        self.panes.iter_mut().for_each(|pane| pane.area = Rect::ZERO);
        if area.is_empty() {
            return;
        }
        let issue = self.sheet().row(&self.sifted).issue();
        let [own, beside] = match issue {
            Some(_) if area.width >= ISSUE_BESIDE => {
                area.layout(&Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]))
            }
            _ => [area, Rect::ZERO],
        };
        let room = |area: Rect| theme::frame(false).inner(area).as_size();
        let mut detail = self.sheet().detail(&self.sifted, room(own));
        if let Some((id, issue)) = issue {
            let title = labels::issue_heading(id, Some(issue), &self.sifted.view.listing);
            if beside.is_empty() {
                detail.lines.extend([Line::default(), labels::rule(title, room(own).width.into())]);
                detail.lines.extend(evidence::of_issue(issue, room(own).width.into()));
            } else {
                let lines = evidence::of_issue(issue, room(beside).width.into());
                self.panes[1].draw(buffer, beside, titled(title, beside, self.focus == Some(1)), &lines);
            }
        }
        let hints = theme::hints(self.row_hints(), own.width.saturating_sub(2).into()).right_aligned();
        let block = titled(detail.title, own, self.focus == Some(0)).title_bottom(hints);
        self.panes[0].draw(buffer, own, block, &detail.lines);
    }

    /// Only the keys that would do something to this row.
    fn row_hints(&self) -> Vec<keys::Hint> {
        use keys::Action;
        let (row, is_matrix) = (self.row(), self.tab == Tab::Matrix);
        let is_red = row.job.is_some_and(|job| job.state.is_red());
        let applies = |action| match action {
            _ if is_matrix => true,
            Action::Enter => row.job.is_some_and(|job| job.job_id().is_some()),
            Action::OpenIssue => row.reference.is_some() || row.links().next().is_some(),
            Action::OpenJob => row.job.is_some_and(|job| job.url.is_some()),
            Action::Accept => self.tab == Tab::Findings && row.offers().next().is_some(),
            Action::Rerun => {
                is_red && row.job.is_some_and(|job| job.run.is_some()) && self.view().abilities.no_rerun.is_none()
            }
            _ => is_red,
        };
        keys::hints(&[self.scope()], applies)
    }
}

fn titled(title: Line<'static>, area: Rect, has_focus: bool) -> Block<'static> {
    let mut padded = Line::from(" ");
    padded.extend(fit::clip_line(title, area.width.saturating_sub(4).into()));
    padded.push_span(" ");
    theme::frame(has_focus).title(padded)
}
