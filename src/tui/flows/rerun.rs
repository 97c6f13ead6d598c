//! Re-running the chosen jobs, after saying what will really run.

use itertools::Itertools;
use ratatui::prelude::*;

use crate::report::words;
use crate::session::Freshness;
use crate::triage::RerunPlan;
use crate::tui::App;
use crate::tui::board::Chosen;
use crate::tui::message::{Request, Write};
use crate::tui::widgets::theme;

impl App {
    pub(in crate::tui) fn rerun(&mut self) {
        let Some(board) = &self.board else { return };
        let view = board.view().clone();
        if let Some(reason) = view.abilities.no_rerun {
            return self.complain(reason);
        }
        let checks = match board.chosen() {
            Chosen::Checks(checks) => checks,
            Chosen::Findings(findings) => {
                let positions = findings.into_iter().flat_map(|finding| finding.checks()).unique();
                positions.filter(|&at| board.sifted.shows(at)).map(|at| &view.listing.checks[at]).collect()
            }
        };
        let plan = RerunPlan::new(&view.listing, checks);
        let unconfirmed = (view.freshness == Freshness::Stored)
            .then_some("these checks are from the last look, and not yet confirmed");
        let no_token = view.abilities.advice.map(|_| "that needs a token");
        if let Some(reason) = view.freshness.why_read_only().or(unconfirmed).or(no_token) {
            return self.complain(format!("Cannot re-run: {reason}"));
        }
        if plan.reruns.is_empty() {
            return self
                .complain(plan.refusals.first().cloned().unwrap_or_else(|| "Only red jobs can be re-run".into()));
        }
        let jobs = words::count(plan.reruns.iter().map(|rerun| rerun.jobs.len()).sum(), "job");
        let refusals = plan.refusals.iter().map(|refusal| Line::styled(refusal.to_string(), theme::DOUBT));
        let lines = refusals.chain(plan.describe().into_iter().map(Line::from)).collect();
        self.confirm(format!("Re-run {jobs}?"), lines, move |app| {
            app.board.iter_mut().for_each(|board| board.steer(|sheet, _| sheet.clear_toggled()));
            app.write(Write::Rerun, Request::Rerun(view.listing.clone(), plan));
        });
    }
}
