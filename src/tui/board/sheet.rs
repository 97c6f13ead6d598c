//! What the board asks of each of its four views.

use ratatui::prelude::*;

use super::Sifted;
use crate::model::{Check, Issue, IssueRef};
use crate::triage::{Cause, Failure, Finding, IssueLink, Reference};
use crate::tui::widgets::{Motion, Way};

/// What the selected row stands for.
#[derive(Default)]
pub struct Row<'a> {
    pub findings: Vec<&'a Finding>,
    /// The job whose evidence is on the screen, and the failure in it.
    pub job: Option<&'a Check>,
    pub failure: Option<&'a Failure>,
    pub reference: Option<Reference>,
}

impl<'a> Row<'a> {
    /// Known and claimed issues, then suggested ones.
    pub fn links(&self) -> impl Iterator<Item = &'a IssueLink> {
        let linked = self.findings.iter().flat_map(|finding| &finding.links);
        linked.chain(self.findings.iter().flat_map(|finding| &finding.suggested))
    }

    /// The issues that await the user's verdict.
    pub fn offers(&self) -> impl Iterator<Item = &'a IssueLink> {
        let undecided = self.findings.iter().filter(|one| matches!(one.cause, Cause::Unexplained | Cause::Claimed));
        undecided.flat_map(|finding| finding.issues())
    }

    /// The issue to read beside the failure.
    pub fn issue(&self) -> Option<(&'a IssueRef, &'a Issue)> {
        self.links().find_map(|link| Some((&link.id, link.issue.as_deref()?)))
    }
}

/// What a mark or a re-run applies to: the toggled rows, else the selected one.
pub enum Chosen<'a> {
    Findings(Vec<&'a Finding>),
    Checks(Vec<&'a Check>),
}

/// The pane that tells more about the selected row.
#[derive(Default)]
pub struct Detail {
    pub title: Line<'static>,
    pub lines: Vec<Line<'static>>,
}

pub trait Sheet {
    /// Lists its rows anew. Nothing else may be called between a change to `sifted` and this.
    fn rebuild(&mut self, sifted: &Sifted, selection: Selection);

    /// How many lines the list would like.
    fn height(&self) -> usize {
        self.place().1
    }

    /// The selected row's index, and how many there are.
    fn place(&self) -> (usize, usize);

    fn go(&mut self, motion: Motion, sifted: &Sifted);

    fn go_sideways(&mut self, _way: Way, _sifted: &Sifted) {}

    /// Returns whether there is one.
    fn go_to_open(&mut self, _way: Way, _sifted: &Sifted) -> bool {
        false
    }

    /// Returns whether the row there was already selected.
    fn click(&mut self, position: Position, sifted: &Sifted) -> bool;

    fn toggle(&mut self, _sifted: &Sifted) {}

    fn toggle_all(&mut self, _sifted: &Sifted) {}

    /// How many rows are toggled.
    fn toggled(&self) -> usize {
        0
    }

    fn clear_toggled(&mut self) {}

    fn row<'a>(&self, _sifted: &'a Sifted) -> Row<'a> {
        Row::default()
    }

    fn chosen<'a>(&self, _sifted: &'a Sifted) -> Chosen<'a> {
        Chosen::Checks(Vec::new())
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect, sifted: &Sifted);

    /// What is further down than the last drawing reached, where that matters.
    fn below(&self, _sifted: &Sifted) -> Line<'static> {
        Line::default()
    }

    /// What to say in place of an empty list, when the filter does leave checks.
    fn emptiness(&self, _sifted: &Sifted) -> &'static str {
        ""
    }

    fn detail(&self, sifted: &Sifted, room: Size) -> Detail;
}

/// Where the selection goes when the rows are listed anew.
#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    /// With its row, wherever that now is.
    Follows,
    /// Nowhere, so that the next row takes the place of one that has been dealt with.
    Stays,
    Top,
}

impl Selection {
    /// `find` looks for the row that was selected.
    pub fn row(self, find: impl FnOnce() -> Option<usize>) -> Option<usize> {
        match self {
            Self::Follows => find(),
            Self::Stays => None,
            Self::Top => Some(0),
        }
    }
}
