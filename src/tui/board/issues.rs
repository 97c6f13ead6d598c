//! The Issues view: every reference in the description and comments, and who said what about it.

use itertools::Itertools;
use ratatui::prelude::*;

use super::sheet::{Detail, Row, Selection, Sheet};
use super::{Sifted, evidence, labels};
use crate::model::IssueRef;
use crate::triage::{Cause, Finding, Reference};
use crate::tui::widgets::{Cursor, Motion, fit, theme};

const WIDEST_ID: usize = 32;
const LATEST_REMARKS: usize = 20;

#[derive(Default)]
pub struct Issues {
    rows: Vec<Reference>,
    cursor: Cursor,
}

fn findings_of<'a>(id: &IssueRef, sifted: &'a Sifted) -> impl Iterator<Item = &'a Finding> {
    sifted.view.triage.findings.iter().filter(move |finding| finding.links.iter().any(|link| link.id == *id))
}

impl Issues {
    /// Comments' references, then the issues that only a label, a search or a mark brought in.
    fn gather(sifted: &Sifted) -> Vec<Reference> {
        let triage = &sifted.view.triage;
        let links = triage.findings.iter().flat_map(|finding| finding.issues());
        let unmentioned = links.filter(|link| link.remark.is_none()).map(|link| Reference {
            id: link.id.clone(),
            url: link.url.clone(),
            issue: link.issue.clone(),
            awaited: false,
            remarks: Vec::new(),
            offers: Vec::new(),
            fixed_here: false,
        });
        triage.references.iter().cloned().chain(unmentioned).unique_by(|reference| reference.id.clone()).collect()
    }

    fn role(reference: &Reference, sifted: &Sifted) -> Span<'static> {
        match findings_of(&reference.id, sifted).map(|finding| finding.cause).max() {
            Some(Cause::KnownIssue) => Span::styled("confirmed", theme::GOOD),
            Some(Cause::Marked) => Span::styled("your mark", theme::GOOD),
            _ if reference.is_offered() => Span::styled("claimed", theme::DOUBT),
            _ if reference.fixed_here => Span::raw("fixed here"),
            _ if reference.remarks.is_empty() => Span::styled("suggested", theme::DOUBT),
            _ => Span::styled("mentioned", theme::FAINT),
        }
    }
}

impl Sheet for Issues {
    fn rebuild(&mut self, sifted: &Sifted, selection: Selection) {
        let former = std::mem::replace(&mut self.rows, Self::gather(sifted));
        let find = || self.rows.iter().position(|row| former.get(self.cursor.at).is_some_and(|was| was.id == row.id));
        self.cursor.follow(selection.row(find), self.rows.len());
    }

    fn place(&self) -> (usize, usize) {
        (self.cursor.at, self.rows.len())
    }

    fn go(&mut self, motion: Motion, _: &Sifted) {
        self.cursor.go(motion, self.rows.len());
    }

    fn click(&mut self, position: Position, _: &Sifted) -> bool {
        self.cursor.click(position, self.rows.len()) == Some(true)
    }

    fn row<'a>(&self, _: &'a Sifted) -> Row<'a> {
        Row { reference: self.rows.get(self.cursor.at).cloned(), ..Row::default() }
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect, sifted: &Sifted) {
        let window = self.cursor.window(area, self.rows.len());
        let rows =
            self.rows[window].iter().map(|row| (row, row.id.relative_to(sifted.view.listing.repo()))).collect_vec();
        let id_width = rows.iter().map(|(_, id)| id.len()).max().unwrap_or_default().min(WIDEST_ID);
        let lines = rows.into_iter().map(|(reference, id)| {
            let title = match (&reference.issue, reference.remarks.last()) {
                (Some(issue), _) => Span::raw(issue.title.to_string()),
                (None, Some(remark)) => Span::styled(format!("“{}”", remark.mention.said), theme::FAINT),
                (None, None) => Span::default(),
            };
            let state = labels::cell(labels::issue_state(reference.issue.as_deref()), "closed".len());
            let left = vec![Span::styled(fit::column(&id, id_width), theme::LINK), state, title];
            fit::spread(left.into(), Self::role(reference, sifted).into(), area.width.into())
        });
        self.cursor.draw(buffer, lines);
    }

    fn emptiness(&self, sifted: &Sifted) -> &'static str {
        if sifted.view.is_loading() {
            "Reading the comments…"
        } else {
            "No comment that was fetched mentions an issue."
        }
    }

    fn detail(&self, sifted: &Sifted, room: Size) -> Detail {
        let Some(reference) = self.rows.get(self.cursor.at) else { return Detail::default() };
        let (issue, width) = (reference.issue.as_deref(), usize::from(room.width));
        let remarks = reference.remarks.iter().rev().take(LATEST_REMARKS).rev();
        let mut lines = Vec::from_iter(evidence::more(reference.remarks.len(), LATEST_REMARKS));
        lines.extend(remarks.flat_map(|remark| evidence::of_remark(remark, width)));
        let findings = findings_of(&reference.id, sifted).take(evidence::MOST_LISTED);
        lines.extend(findings.map(|finding| evidence::headline(finding, sifted, width)));
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.extend(match issue {
            Some(issue) => evidence::of_issue(issue, width),
            None if reference.awaited => vec![Line::styled("Fetching the issue…", theme::FAINT)],
            None => vec![Line::styled("The issue itself could not be read from here.", theme::FAINT)],
        });
        Detail { title: labels::issue_heading(&reference.id, issue, &sifted.view.listing), lines }
    }
}
