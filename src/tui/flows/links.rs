//! Opening and copying what the selected row points at.

use itertools::Itertools;
use ratatui::prelude::*;

use crate::model::{Issue, IssueRef, Link, Listing};
use crate::report::{self, words};
use crate::triage::{IssueLink, Reference};
use crate::tui::App;
use crate::tui::board::{Board, Tab, labels};
use crate::tui::message::Effect;
use crate::tui::overlay::{Choice, Overlay, Picker};
use crate::tui::widgets::theme;

/// An issue that can be picked.
pub(super) struct Candidate {
    pub id: IssueRef,
    pub url: Option<Link>,
    pub choice: Choice,
}

impl Candidate {
    fn new(id: &IssueRef, url: &Option<Link>, issue: Option<&Issue>, listing: &Listing) -> Self {
        let (number, title) = (id.relative_to(listing.repo()), issue.map_or("", |issue| &issue.title));
        let label = vec![Span::styled(number.clone(), theme::LINK), format!(" {title}").into()].into();
        let choice = Choice { label, ..Choice::new(format!("{number} {title}"), labels::issue_state(issue)) };
        Self { id: id.clone(), url: url.clone(), choice }
    }

    pub fn of_link(link: &IssueLink, listing: &Listing) -> Self {
        Self::new(&link.id, &link.url, link.issue.as_deref(), listing)
    }

    fn of_reference(reference: &Reference, listing: &Listing) -> Self {
        Self::new(&reference.id, &reference.url, reference.issue.as_deref(), listing)
    }

    /// The row's known or claimed issues; failing those, its suggested ones and those that the tree names.
    fn of_row(board: &Board) -> Vec<Self> {
        let (row, listing) = (board.row(), &*board.view().listing);
        let own = row.reference.iter().map(|reference| Self::of_reference(reference, listing));
        let linked = row.findings.iter().flat_map(|finding| &finding.links).map(|link| Self::of_link(link, listing));
        let mut found = own.chain(linked).collect_vec();
        if found.is_empty() {
            let markers = row.findings.iter().flat_map(|finding| &finding.markers);
            found.extend(row.links().map(|link| Self::of_link(link, listing)));
            found.extend(markers.map(|marker| Self::new(&marker.issue, &marker.url, None, listing)));
        }
        found.into_iter().unique_by(|candidate| candidate.id.clone()).collect()
    }
}

impl App {
    /// Asks only if there are several.
    pub(super) fn take_or_pick_issue(
        &mut self,
        title: &str,
        candidates: Vec<Candidate>,
        then: impl FnOnce(&mut App, IssueRef, Option<Link>) + 'static,
    ) {
        match <[Candidate; 1]>::try_from(candidates) {
            Ok([only]) => then(self, only.id, only.url),
            Err(several) => self.pick_issue(title, several, then),
        }
    }

    fn pick_issue(
        &mut self,
        title: &str,
        candidates: Vec<Candidate>,
        then: impl FnOnce(&mut App, IssueRef, Option<Link>) + 'static,
    ) {
        let (mut issues, choices): (Vec<_>, _) =
            candidates.into_iter().map(|one| ((one.id, one.url), one.choice)).unzip();
        self.overlays.push(Overlay::Picker(Picker::of_one(title, choices, move |app, index| {
            let (id, url) = issues.swap_remove(index);
            then(app, id, url);
        })));
    }

    pub(in crate::tui) fn open_issue(&mut self) {
        let Some(board) = &self.board else { return };
        let view = board.view().clone();
        let offered = view.triage.references.iter().filter(|reference| reference.is_offered());
        let others = offered.map(|reference| Candidate::of_reference(reference, &view.listing)).collect_vec();
        let open = |app: &mut App, id: IssueRef, url: Option<Link>| {
            app.browse(url, &format!("{id} has no address. Name its tracker under [trackers] in the config"));
        };
        let own = Candidate::of_row(board);
        match (own.len(), others.len()) {
            (0, 0) if view.is_loading() => self.complain("No issue is linked to this so far; still fetching"),
            (0, 0) => self.complain("No issue is linked to this. I drafts a new one; 4 lists every reference"),
            (0, _) => self.pick_issue("None is linked to this row. Others that comments blame", others, open),
            _ => self.take_or_pick_issue("Open an issue", own, open),
        }
    }

    fn browse(&mut self, link: Option<Link>, otherwise: &str) {
        match link {
            Some(link) => self.effect(Effect::Browse(link)),
            None => self.complain(otherwise),
        }
    }

    /// The job's page, or the issue's.
    fn row_link(&self) -> Option<Link> {
        let row = self.board.as_ref()?.row();
        match (self.log.as_ref().map(|log| &log.check).or(row.job), row.reference) {
            (Some(job), _) => job.url.clone(),
            (None, reference) => reference?.url,
        }
    }

    pub(in crate::tui) fn open_job(&mut self) {
        self.browse(self.row_link(), "This has no page of its own");
    }

    pub(in crate::tui) fn open_pull(&mut self) {
        self.browse(self.view().and_then(|view| view.listing.url()), "This has no page of its own");
    }

    pub(in crate::tui) fn copy_link(&mut self) {
        match self.row_link() {
            Some(link) => self.copy(link.to_string()),
            None => self.complain("This has no page of its own"),
        }
    }

    pub(in crate::tui) fn copy_text(&mut self) {
        let Some(board) = &self.board else { return };
        let row = board.row();
        let text = match (&self.log, row.findings.first(), row.job, row.reference) {
            (Some(log), ..) => log.text().map(|text| text.to_string()),
            (_, Some(finding), ..) if board.tab() == Tab::Findings => {
                Some(words::title(finding, &board.view().listing).as_str().to_owned())
            }
            (_, _, Some(job), _) => Some(job.name.to_string()),
            (.., reference) => reference.map(|reference| reference.id.to_string()),
        };
        text.into_iter().for_each(|text| self.copy(text));
    }

    fn copy(&mut self, text: String) {
        self.say(format!("Copied {text}"));
        self.effect(Effect::Copy(text));
    }

    pub(in crate::tui) fn draft_issue(&mut self) {
        let Some(board) = &self.board else { return };
        let draft =
            board.row().findings.first().and_then(|finding| report::issue_draft(finding, &board.view().listing));
        self.browse(draft, "Select a failure to draft an issue for");
    }
}
