//! The Checks view: every check, red first.

use std::collections::HashSet;

use itertools::Itertools;
use ratatui::prelude::*;

use super::sheet::{Chosen, Detail, Row, Selection, Sheet};
use super::{Sifted, evidence, labels};
use crate::model::{Check, CheckId};
use crate::report::words;
use crate::triage::{Change, Standing};
use crate::tui::widgets::{Cursor, Motion, Way, fit, theme};

/// The least and the most that is kept for names before the optional columns get any.
const NAME_ROOM: (usize, usize) = (30, 90);
const WIDEST_STATUS: usize = 16;
const WIDEST_WORKFLOW: usize = 24;
const WIDEST_PLATFORM: usize = 44;
/// A job's further findings are named, not explained.
const FINDINGS_EXPLAINED: usize = 3;

#[derive(Default)]
pub struct Checks {
    /// Positions in the listing.
    rows: Vec<usize>,
    cursor: Cursor,
    anchor: Option<Check>,
    toggled: HashSet<CheckId>,
    longest_name: usize,
}

impl Checks {
    /// Has the next rebuild select `check`.
    pub fn aim_at(&mut self, check: &Check) {
        self.anchor = Some(check.clone());
    }

    fn position(&self) -> Option<usize> {
        self.rows.get(self.cursor.at).copied()
    }

    fn listed<'a>(&self, sifted: &'a Sifted) -> impl Iterator<Item = &'a Check> {
        self.rows.iter().map(|&position| &sifted.checks()[position])
    }

    fn settle(&mut self, sifted: &Sifted) {
        self.anchor = self.position().map(|position| sifted.checks()[position].clone());
    }

    /// A push or a re-run gives the same job a new id.
    fn find(&self, sifted: &Sifted) -> Option<usize> {
        let anchor = self.anchor.as_ref()?;
        let namesake =
            || self.listed(sifted).position(|check| (&check.name, &check.workflow) == (&anchor.name, &anchor.workflow));
        self.listed(sifted).position(|check| check.id == anchor.id).or_else(namesake)
    }

    /// The one thing most worth knowing about a check besides its state.
    fn status(position: usize, change: Option<Change>, sifted: &Sifted) -> Span<'static> {
        let check = &sifted.checks()[position];
        match (change, sifted.findings_of(position).next()) {
            (Some(Change::New), _) => Span::styled("newly red", theme::BAD.bold()),
            (Some(Change::Fixed), _) => Span::styled(Change::Fixed.name(), theme::GOOD.bold()),
            (_, Some(finding)) => labels::verdict(finding, &sifted.view.listing),
            _ if check.passed_on_retry => Span::styled("on retry", theme::DOUBT),
            _ if check.state.is_awaited() => Span::styled(check.state.name(), theme::state(check.state)),
            _ if check.required => Span::styled("required", theme::FAINT),
            _ => Span::default(),
        }
    }
}

impl Sheet for Checks {
    fn rebuild(&mut self, sifted: &Sifted, selection: Selection) {
        self.rows = sifted.positions().collect();
        self.longest_name = self.listed(sifted).map(|check| check.name.len()).max().unwrap_or_default();
        // Nothing that is out of sight gets marked or re-run.
        if !self.toggled.is_empty() {
            self.toggled = self.listed(sifted).filter_map(|check| self.toggled.get(&check.id).cloned()).collect();
        }
        self.cursor.follow(selection.row(|| self.find(sifted)), self.rows.len());
        self.settle(sifted);
    }

    fn place(&self) -> (usize, usize) {
        (self.cursor.at, self.rows.len())
    }

    fn go(&mut self, motion: Motion, sifted: &Sifted) {
        self.cursor.go(motion, self.rows.len());
        self.settle(sifted);
    }

    fn go_to_open(&mut self, way: Way, sifted: &Sifted) -> bool {
        let is_open = |row: &usize| sifted.findings_of(self.rows[*row]).any(|one| one.standing() == Standing::Open);
        let Some(row) = way.around(self.cursor.at, self.rows.len()).find(is_open) else { return false };
        self.cursor.at = row;
        self.settle(sifted);
        true
    }

    fn click(&mut self, position: Position, sifted: &Sifted) -> bool {
        let was_selected = self.cursor.click(position, self.rows.len()) == Some(true);
        self.settle(sifted);
        was_selected
    }

    fn toggle(&mut self, _: &Sifted) {
        let id = self.anchor.as_ref().map(|check| check.id.clone()).filter(|id| !self.toggled.remove(id));
        self.toggled.extend(id);
    }

    fn toggle_all(&mut self, sifted: &Sifted) {
        self.toggled = self.listed(sifted).filter(|check| check.state.is_red()).map(|check| check.id.clone()).collect();
    }

    fn toggled(&self) -> usize {
        self.toggled.len()
    }

    fn clear_toggled(&mut self) {
        self.toggled.clear();
    }

    fn row<'a>(&self, sifted: &'a Sifted) -> Row<'a> {
        let Some(position) = self.position() else { return Row::default() };
        let findings = sifted.findings_of(position).collect_vec();
        let failure = findings.first().and_then(|finding| finding.failure_in(position));
        Row { findings, job: Some(&sifted.checks()[position]), failure, reference: None }
    }

    fn chosen<'a>(&self, sifted: &'a Sifted) -> Chosen<'a> {
        Chosen::Checks(match self.toggled.len() {
            0 => Vec::from_iter(self.row(sifted).job),
            _ => self.listed(sifted).filter(|check| self.toggled.contains(&check.id)).collect(),
        })
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect, sifted: &Sifted) {
        let width = usize::from(area.width);
        let window = self.cursor.window(area, self.rows.len());
        let news = sifted.view.news();
        let status = |position| Self::status(position, news.and_then(|since| since.changes.of(position)), sifted);
        let rows = self.rows[window].iter().map(|&position| (&sifted.checks()[position], status(position)));
        let rows = rows.collect_vec();
        let statuses = rows.iter().map(|(_, status)| status.width()).max().unwrap_or_default().min(WIDEST_STATUS);
        // Names come first. The other columns get what the longest name leaves, if that is worth having.
        let mut spare = width.saturating_sub(self.longest_name.clamp(NAME_ROOM.0, NAME_ROOM.1) + WIDEST_STATUS + 12);
        let [workflows, platforms] = [WIDEST_WORKFLOW, WIDEST_PLATFORM].map(|widest| {
            let taken = if spare < 14 { 0 } else { widest.min(spare - 2) };
            spare = spare.saturating_sub(taken + 2);
            taken
        });
        let lines = rows.into_iter().map(|(check, status)| {
            let columns = Line::from(vec![
                labels::cell(Span::styled(words::platform(check).join(" "), theme::ACCENT), platforms),
                labels::cell(
                    Span::styled(check.workflow.as_deref().unwrap_or_default().to_owned(), theme::FAINT),
                    workflows,
                ),
                labels::cell(status, statuses),
                Span::styled(format!("{:>5}", check.duration().map(words::duration).unwrap_or_default()), theme::FAINT),
            ]);
            let mut line = Line::from(theme::tick(self.toggled.contains(&check.id), !self.toggled.is_empty()));
            line.push_span(theme::symbol(check.state));
            line.extend(sifted.name(check, width.saturating_sub(line.width() + columns.width() + 1)));
            fit::spread(line, columns, width)
        });
        self.cursor.draw(buffer, lines);
    }

    fn detail(&self, sifted: &Sifted, room: Size) -> Detail {
        let Some(position) = self.position() else { return Detail::default() };
        let (check, width) = (&sifted.checks()[position], usize::from(room.width));
        let mut lines =
            if check.name.len() > width { fit::paragraph(check.name.to_string().bold(), width) } else { vec![] };
        lines.extend(evidence::of_job(check, self.row(sifted).failure, width));
        for (index, finding) in sifted.findings_of(position).take(evidence::MOST_LISTED).enumerate() {
            let failure = finding.failure_in(position).filter(|_| index < FINDINGS_EXPLAINED);
            lines.extend((failure.is_some() && (index > 0 || room.height > 12)).then(Line::default));
            lines.push(evidence::headline(finding, sifted, width));
            let height = usize::from(room.height).saturating_sub(lines.len()).max(3);
            let explained =
                failure.map(|failure| evidence::of_finding(finding, failure, &sifted.view.listing, width, height));
            lines.extend(explained.into_iter().flatten());
        }
        lines.extend(evidence::more(sifted.findings_of(position).count(), evidence::MOST_LISTED));
        Detail { title: Line::from_iter(sifted.name(check, width).into_iter().map(Stylize::bold)), lines }
    }
}
