//! The main screen: four views of one triage, under one filter.

mod checks;
mod entry;
mod evidence;
mod findings;
mod issues;
pub mod labels;
mod layout;
mod matrix;
mod sheet;
mod sifted;

use std::sync::Arc;

use ratatui::prelude::*;

pub use self::matrix::{Axis, Matrix};
pub use self::sheet::{Chosen, Row, Selection, Sheet};
pub use self::sifted::Sifted;
use super::keys::Scope;
use super::widgets::{Motion, Pane, Way};
use crate::session::View;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Findings,
    Checks,
    Matrix,
    Issues,
}

#[derive(Default)]
struct Sheets {
    findings: findings::Findings,
    checks: checks::Checks,
    matrix: Matrix,
    issues: issues::Issues,
}

impl Sheets {
    fn get_mut(&mut self, tab: Tab) -> &mut dyn Sheet {
        match tab {
            Tab::Findings => &mut self.findings,
            Tab::Checks => &mut self.checks,
            Tab::Matrix => &mut self.matrix,
            Tab::Issues => &mut self.issues,
        }
    }
}

pub struct Board {
    pub sifted: Sifted,
    tab: Tab,
    sheets: Sheets,
    /// The row's detail, then its issue where there is room for that.
    panes: [Pane; 2],
    /// The pane that scrolls with the keys. Else the list has them.
    focus: Option<usize>,
    /// Until the first key or the end of loading, the selection stays on whatever matters most so far.
    is_pinned_to_top: bool,
    tab_labels: Vec<(Rect, Tab)>,
}

impl Board {
    pub fn new(view: Arc<View>, query: String) -> Self {
        let mut board = Self {
            is_pinned_to_top: view.is_loading(),
            sifted: Sifted::new(view, query),
            tab: Tab::Findings,
            sheets: Sheets::default(),
            panes: Default::default(),
            focus: None,
            tab_labels: Vec::new(),
        };
        board.rebuild(Selection::Top);
        board
    }

    pub fn view(&self) -> &Arc<View> {
        &self.sifted.view
    }

    pub fn tab(&self) -> Tab {
        self.tab
    }

    /// The keys that act on the selection.
    pub fn scope(&self) -> Scope {
        if self.tab == Tab::Matrix { Scope::Matrix } else { Scope::Row }
    }

    pub fn sheet(&self) -> &dyn Sheet {
        match self.tab {
            Tab::Findings => &self.sheets.findings,
            Tab::Checks => &self.sheets.checks,
            Tab::Matrix => &self.sheets.matrix,
            Tab::Issues => &self.sheets.issues,
        }
    }

    pub fn row(&self) -> Row<'_> {
        self.sheet().row(&self.sifted)
    }

    pub fn chosen(&self) -> Chosen<'_> {
        self.sheet().chosen(&self.sifted)
    }

    pub fn matrix(&self) -> &Matrix {
        &self.sheets.matrix
    }

    pub fn set_axis(&mut self, axis: Axis, facet: &str) {
        self.sheets.matrix.set_axis(axis, facet);
        self.rebuild(Selection::Top);
    }

    pub fn set_view(&mut self, view: Arc<View>, selection: Selection) {
        let selection = if self.is_pinned_to_top { Selection::Top } else { selection };
        self.is_pinned_to_top &= view.is_loading();
        self.sifted.set_view(view);
        self.rebuild(selection);
    }

    pub fn unpin(&mut self) {
        self.is_pinned_to_top = false;
    }

    pub fn set_query(&mut self, query: String, is_typing: bool) {
        self.sifted.set_query(query, is_typing);
        // What a filter leaves is read from the top; going back to everything keeps the place.
        self.rebuild(if self.sifted.is_filtered() { Selection::Top } else { Selection::Follows });
    }

    /// Takes the typed query as it stands, and leaves the selection where the user has moved it.
    pub fn finish_query(&mut self) {
        self.sifted.set_query(self.sifted.query.trim().into(), false);
        self.rebuild(Selection::Follows);
    }

    pub fn show(&mut self, tab: Tab) {
        (self.tab, self.focus) = (tab, None);
        self.steer(|sheet, sifted| sheet.rebuild(sifted, Selection::Follows));
    }

    fn rebuild(&mut self, selection: Selection) {
        self.sheets.get_mut(self.tab).rebuild(&self.sifted, selection);
        if selection != Selection::Follows {
            self.panes = Default::default();
        }
    }

    /// Runs something that may change the selection, whose detail is then read from its start.
    pub fn steer<T>(&mut self, change: impl FnOnce(&mut dyn Sheet, &Sifted) -> T) -> T {
        self.panes.iter_mut().for_each(|pane| pane.go(Motion::First));
        change(self.sheets.get_mut(self.tab), &self.sifted)
    }

    pub fn go(&mut self, motion: Motion) {
        self.go_in(self.focus, motion);
    }

    pub fn scroll_at(&mut self, position: Position, motion: Motion) {
        self.go_in(self.pane_at(position), motion);
    }

    fn go_in(&mut self, pane: Option<usize>, motion: Motion) {
        match pane {
            Some(pane) => self.panes[pane].go(motion),
            None => self.steer(|sheet, sifted| sheet.go(motion, sifted)),
        }
    }

    /// Returns whether the filter leaves an open finding.
    pub fn go_to_open(&mut self, way: Way) -> bool {
        if matches!(self.tab, Tab::Matrix | Tab::Issues) {
            self.show(Tab::Findings);
        }
        self.steer(|sheet, sifted| sheet.go_to_open(way, sifted))
    }

    /// Selects the job's failure, or the job itself if it has none.
    pub fn go_to_job(&mut self, job: u64) {
        let Some(check) = self.sifted.checks().iter().find(|check| check.job_id() == Some(job)).cloned() else {
            return;
        };
        self.unpin();
        self.sheets.findings.aim_at(&check);
        self.sheets.checks.aim_at(&check);
        self.show(if check.state.is_red() { Tab::Findings } else { Tab::Checks });
    }

    pub fn change_pane(&mut self, way: Way) {
        let stops = 1 + self.panes.iter().filter(|pane| !pane.area.is_empty()).count();
        let next = way.around(self.focus.map_or(0, |pane| pane + 1), stops).next();
        self.focus = next.and_then(|stop| stop.checked_sub(1));
    }

    fn pane_at(&self, position: Position) -> Option<usize> {
        self.panes.iter().position(|pane| pane.area.contains(position))
    }

    /// Returns whether the click was on the row that was already selected.
    pub fn click(&mut self, position: Position) -> bool {
        if let Some((_, tab)) = self.tab_labels.iter().find(|(area, _)| area.contains(position)) {
            self.show(*tab);
            return false;
        }
        self.focus = self.pane_at(position);
        self.focus.is_none() && self.steer(|sheet, sifted| sheet.click(position, sifted))
    }

    /// Esc: first the toggled rows go, then the filter, then the focus.
    pub fn back(&mut self) {
        if self.sheet().toggled() > 0 {
            self.steer(|sheet, _| sheet.clear_toggled());
        } else if !self.sifted.query.is_empty() {
            self.set_query(String::new(), false);
        } else {
            self.focus = None;
        }
    }
}
