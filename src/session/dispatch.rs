//! Sends out what a judgement needs, and lets go of what it no longer does.

use std::collections::HashSet;

use super::fetch::Fetcher;
use super::{Arrival, Session};
use crate::model::{Check, CheckId, Need, State};

/// Leaves request slots free for the small facts while large logs download.
const LOGS_AT_ONCE: usize = 10;

impl Session {
    pub(super) fn fetcher(&self) -> Option<Fetcher> {
        Some(Fetcher {
            forge: self.workspace.forge()?,
            workspace: self.workspace.clone(),
            settings: self.settings.clone(),
        })
    }

    /// Sends out every need that has not been asked for yet.
    pub(super) fn dispatch(&mut self) {
        let (Some(view), Some(fetcher), false) = (self.view.clone(), self.fetcher(), self.is_unconfirmed) else {
            return;
        };
        let has_log = |check: &&Check| {
            check.state == State::Failed && check.job_id().is_some() && view.abilities.allowance.logs > 0
        };
        let preferred = self
            .preferred
            .take()
            .filter(|id| view.listing.checks.iter().filter(has_log).any(|check| check.id == *id))
            .map(Need::Log);
        let mut needs = Vec::new();
        for need in preferred.iter().chain(&view.triage.needs) {
            let must_wait = match need {
                Need::Log(_) => self.ledger.logs_under_way() >= LOGS_AT_ONCE && preferred.as_ref() != Some(need),
                // One request can answer for a whole run, once all of its jobs are known.
                Need::RunnerLabels(_) => view.listing.awaiting.is_some(),
                // A short allowance is not spent before it is clear what matters most.
                _ => view.listing.awaiting.is_some() && view.abilities.allowance.shortage.is_some(),
            };
            if !must_wait && self.ledger.ask(need) {
                if let Need::Log(check) = need {
                    self.facts.logs.expect(check);
                }
                needs.push(need.clone());
            }
        }
        if needs.is_empty() {
            return;
        }
        let base_checks = self.facts.base_checks.values().flat_map(|checks| checks.iter());
        let checks = view.listing.checks.iter().chain(base_checks).map(|check| (&check.id, check)).collect();
        for delivery in fetcher.fetch(needs, &view.listing, &checks) {
            self.tasks.spawn(async { Arrival::Facts(delivery.await) });
        }
    }

    /// Drops every fact but those about present checks and those that `is_needed` names.
    pub(super) fn forget(&mut self, is_needed: impl Fn(&Need) -> bool) {
        let own = self.listing.iter().flat_map(|listing| &listing.checks);
        let checks: HashSet<CheckId> = own
            .chain(self.facts.base_checks.values().flat_map(|checks| checks.iter()))
            .map(|check| check.id.clone())
            .collect();
        let is_wanted = |need: &Need| is_needed(need) || need.check().is_some_and(|check| checks.contains(check));
        self.facts.retain(|need| is_wanted(&need));
        self.ledger.retain(is_wanted);
    }

    /// Stores what the judgement rests on, for the next look.
    pub(super) fn wrap_up(&mut self) {
        let Some(view) = self.view.clone() else { return };
        let needs: HashSet<&Need> = view.triage.needs.iter().collect();
        self.forget(|need| needs.contains(need));
        self.workspace.store(&self.target, &view.listing, &self.facts, self.depth);
    }
}
