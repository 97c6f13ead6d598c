//! The Findings view: what is open, what is explained, and what was never tested.

use std::collections::HashSet;

use itertools::Itertools;
use ratatui::prelude::*;

use super::entry::{self, Entry};
use super::sheet::{Chosen, Detail, Row, Selection, Sheet};
use super::{Sifted, evidence, labels};
use crate::model::{Check, CheckId, State};
use crate::report::words;
use crate::triage::{Failure, Finding, Identity, Standing};
use crate::tui::widgets::{Cursor, Motion, Way, fit, theme};

/// About what the symbol, the cause and the count take of a row.
const ROW_BESIDES_TITLE: usize = 26;

/// Names a row across refreshes.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Anchor {
    Failure(CheckId, Identity),
    Group(State),
}

#[derive(Default)]
pub struct Findings {
    entries: Vec<Entry>,
    cursor: Cursor,
    /// Which of the row's jobs is on show.
    job: usize,
    anchor: Option<Anchor>,
    toggled: HashSet<Anchor>,
}

fn anchor_of(failure: &Failure, sifted: &Sifted) -> Anchor {
    Anchor::Failure(sifted.checks()[failure.check].id.clone(), failure.identity.clone())
}

impl Findings {
    /// Has the next rebuild select a failure of `check`.
    pub fn aim_at(&mut self, check: &Check) {
        self.anchor = Some(Anchor::Failure(check.id.clone(), Identity::Alone(check.id.clone())));
    }

    fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.cursor.at)
    }

    /// Steps off a heading, and notes where the selection now is.
    fn settle(&mut self, way: Way, sifted: &Sifted) {
        if let Some(Entry::Heading(_)) = self.entry() {
            let goes_up = way == Way::Backward && self.cursor.at > 0;
            self.cursor.go(if goes_up { Motion::Up } else { Motion::Down }, self.entries.len());
        }
        self.anchor = match self.entry() {
            Some(Entry::Group(state, _)) => Some(Anchor::Group(*state)),
            _ => self.row(sifted).failure.map(|failure| anchor_of(failure, sifted)),
        };
    }

    /// The same failure; else that failure after a push or re-run; else whatever its job's log has turned it into.
    fn find(&self, sifted: &Sifted) -> Option<usize> {
        let (id, identity) = match self.anchor.as_ref()? {
            Anchor::Failure(id, identity) => (id, identity),
            Anchor::Group(state) => {
                return self.entries.iter().position(|entry| matches!(entry, Entry::Group(own, _) if own == state));
            }
        };
        let position = sifted.checks().iter().position(|check| check.id == *id);
        let likeness = |failure: &Failure| (Some(failure.check) == position, failure.identity == *identity);
        let rows = self.entries.iter().enumerate().rev();
        let rows =
            rows.filter_map(|(row, entry)| Some((entry.finding(sifted)?.failures.iter().map(likeness).max()?, row)));
        rows.filter(|(likeness, _)| *likeness != (false, false))
            .max_by_key(|(likeness, _)| *likeness)
            .map(|(_, row)| row)
    }

    fn is_toggled(&self, finding: &Finding, sifted: &Sifted) -> bool {
        !self.toggled.is_empty()
            && finding.failures.iter().any(|failure| self.toggled.contains(&anchor_of(failure, sifted)))
    }

    fn listed<'a>(&self, sifted: &'a Sifted) -> impl Iterator<Item = &'a Finding> {
        self.entries.iter().filter_map(|entry| entry.finding(sifted))
    }
}

impl Sheet for Findings {
    fn rebuild(&mut self, sifted: &Sifted, selection: Selection) {
        let triage = &sifted.view.triage;
        let retried = sifted.checks().iter().positions(|check| check.passed_on_retry).collect();
        let untested = triage.untested_without_finding(&sifted.view.listing);
        let groups = [(Standing::Open, vec![]), (Standing::Explained, vec![(State::Passed, retried)])];
        self.entries.clear();
        for (standing, groups) in groups.into_iter().chain([(Standing::Untested, Vec::from_iter(untested))]) {
            let is_listed =
                |index: &usize| triage.findings[*index].standing() == standing && sifted.shows_finding(*index);
            let groups = groups.into_iter().update(|(_, positions)| positions.retain(|&at| sifted.shows(at)));
            let groups = groups.filter(|(_, jobs)| !jobs.is_empty()).map(|(state, jobs)| Entry::Group(state, jobs));
            let mut section = (0..triage.findings.len()).filter(is_listed).map(Entry::Finding).chain(groups).peekable();
            self.entries.extend(section.peek().map(|_| Entry::Heading(standing)));
            self.entries.extend(section);
        }
        // Nothing that is out of sight gets marked or re-run.
        self.toggled = self
            .listed(sifted)
            .filter(|one| self.is_toggled(one, sifted))
            .map(|one| anchor_of(one.first(), sifted))
            .collect();
        self.cursor.follow(selection.row(|| self.find(sifted)), self.entries.len());
        let jobs = self.entry().map(|entry| entry.jobs(sifted)).unwrap_or_default();
        self.job = match &self.anchor {
            Some(Anchor::Failure(id, _)) => jobs.iter().position(|&at| sifted.checks()[at].id == *id).unwrap_or(0),
            _ => self.job.min(jobs.len().saturating_sub(1)),
        };
        self.settle(Way::Forward, sifted);
    }

    fn place(&self) -> (usize, usize) {
        (self.cursor.at, self.entries.len())
    }

    fn go(&mut self, motion: Motion, sifted: &Sifted) {
        self.job = 0;
        self.cursor.go(motion, self.entries.len());
        self.settle(if motion.rows(0) < 0 { Way::Backward } else { Way::Forward }, sifted);
    }

    fn go_sideways(&mut self, way: Way, sifted: &Sifted) {
        self.job = way.around(self.job, self.entry().map_or(0, |entry| entry.jobs(sifted).len())).next().unwrap_or(0);
        self.settle(way, sifted);
    }

    fn go_to_open(&mut self, way: Way, sifted: &Sifted) -> bool {
        let is_open =
            |row: &usize| self.entries[*row].finding(sifted).is_some_and(|one| one.standing() == Standing::Open);
        let Some(row) = way.around(self.cursor.at, self.entries.len()).find(is_open) else { return false };
        (self.cursor.at, self.job) = (row, 0);
        self.settle(way, sifted);
        true
    }

    fn click(&mut self, position: Position, sifted: &Sifted) -> bool {
        let was_selected = self.cursor.click(position, self.entries.len()) == Some(true);
        self.job *= usize::from(was_selected);
        self.settle(Way::Forward, sifted);
        was_selected
    }

    fn toggle(&mut self, sifted: &Sifted) {
        let anchor = self.entry().and_then(|entry| entry.finding(sifted)).map(|one| anchor_of(one.first(), sifted));
        let anchor = anchor.filter(|anchor| !self.toggled.remove(anchor));
        self.toggled.extend(anchor);
    }

    fn toggle_all(&mut self, sifted: &Sifted) {
        self.toggled = self.listed(sifted).map(|finding| anchor_of(finding.first(), sifted)).collect();
    }

    fn toggled(&self) -> usize {
        self.toggled.len()
    }

    fn clear_toggled(&mut self) {
        self.toggled.clear();
    }

    fn row<'a>(&self, sifted: &'a Sifted) -> Row<'a> {
        let Some(entry) = self.entry() else { return Row::default() };
        let (position, finding) = (entry.jobs(sifted).get(self.job).copied(), entry.finding(sifted));
        Row {
            findings: Vec::from_iter(finding),
            job: position.map(|position| &sifted.checks()[position]),
            failure: finding.and_then(|finding| finding.failure_in(position?)),
            reference: None,
        }
    }

    fn chosen<'a>(&self, sifted: &'a Sifted) -> Chosen<'a> {
        Chosen::Findings(match self.toggled.len() {
            0 => self.row(sifted).findings,
            _ => self.listed(sifted).filter(|finding| self.is_toggled(finding, sifted)).collect(),
        })
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect, sifted: &Sifted) {
        let window = self.cursor.window(area, self.entries.len());
        let is_toggled = |entry: &Entry| entry.finding(sifted).is_some_and(|one| self.is_toggled(one, sifted));
        let rows =
            self.entries[window].iter().map(|entry| (entry, theme::tick(is_toggled(entry), !self.toggled.is_empty())));
        self.cursor.draw(buffer, entry::lines(rows, sifted, area.width.into()));
    }

    fn below(&self, sifted: &Sifted) -> Line<'static> {
        let standings = self.entries.iter().skip(self.cursor.end()).filter_map(|entry| entry.standing(sifted));
        let counts = standings.dedup_with_count().map(|(rows, standing)| {
            let words = format!(" ↓ {rows} {} ", words::standing(standing).to_lowercase());
            Span::styled(words, Style::reset().patch(labels::standing_style(standing)))
        });
        counts.collect()
    }

    fn emptiness(&self, sifted: &Sifted) -> &'static str {
        match &sifted.view {
            _ if sifted.is_filtered() => {
                "Nothing is red or untested among these checks. 2 lists them; Esc clears the filter."
            }
            view if view.is_loading() => "Nothing is red so far. Still fetching…",
            view if !view.triage.problems.is_empty() => {
                "Nothing that was fetched is red, but not all could be. ! says what."
            }
            _ => "Nothing is red, and nothing is untested. 2 lists the checks.",
        }
    }

    fn detail(&self, sifted: &Sifted, room: Size) -> Detail {
        let (row, width) = (self.row(sifted), usize::from(room.width));
        let (Some(entry), Some(job)) = (self.entry(), row.job) else { return Detail::default() };
        let jobs = entry.jobs(sifted);
        let mut title = Line::default();
        title.extend(
            (jobs.len() > 1).then(|| Span::styled(format!("← {}/{} → ", self.job + 1, jobs.len()), theme::ACCENT)),
        );
        title.extend(sifted.name(job, width.saturating_sub(title.width())).into_iter().map(Stylize::bold));

        let mut lines = Vec::new();
        if let (Some(finding), Some(failure)) = (row.findings.first(), row.failure) {
            let listing = &sifted.view.listing;
            let long_name = finding.test().filter(|test| test.len() + ROW_BESIDES_TITLE > width);
            lines.extend(long_name.into_iter().flat_map(|test| fit::paragraph(test.to_string().bold(), width)));
            let height = usize::from(room.height).saturating_sub(lines.len());
            lines.extend(evidence::of_finding(finding, failure, listing, width, height));
            lines.extend((!lines.is_empty()).then(Line::default));
        }
        lines.extend(evidence::of_job(job, row.failure, width));
        if jobs.len() > 1 {
            lines.extend(evidence::of_jobs(&jobs, jobs.get(self.job).copied(), sifted, width));
        }
        Detail { title, lines }
    }
}
