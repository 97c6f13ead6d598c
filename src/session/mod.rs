//! Runs the loop that the screen and the subcommands share: judge, fetch what the judgement needs, judge again.

mod actions;
mod demo;
mod fetch;
mod last_look;
mod ledger;
mod logs;
mod markers;
mod pace;
mod view;
mod workspace;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

pub use self::actions::{ActionError, Posted};
use self::fetch::{Delivery, Fetcher};
use self::ledger::Ledger;
pub use self::pace::Pace;
pub use self::view::{Freshness, Since, View};
pub use self::workspace::{Connection, Opened, Workspace};
use crate::forge::{self, Usage};
use crate::model::{Check, CheckId, Facts, Listing, Mark, Need, Snapshot, State, Target, Text};
use crate::store::{MarkError, Settings};
use crate::triage::{self, Case, Changes, MarkEdit};

/// Leaves request slots free for the small facts while large logs download.
const LOGS_AT_ONCE: usize = 10;

/// How much to fetch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Checks,
    /// Also the runner labels that complete the checks' facets.
    Facets,
    /// Also what each red check's failures are, but not what explains them.
    Failures,
    Findings,
}

impl Depth {
    fn takes_in(self, need: &Need) -> bool {
        match self {
            Self::Checks => false,
            Self::Facets | Self::Failures => need.check().is_some(),
            Self::Findings => true,
        }
    }
}

enum Arrival {
    Listing(forge::Result<Box<Listing>>),
    Facts(Delivery),
}

pub struct Session {
    workspace: Workspace,
    target: Target,
    depth: Depth,
    settings: Arc<Settings>,
    listing: Option<Arc<Listing>>,
    facts: Facts,
    marks: Vec<Arc<Mark>>,
    freshness: Freshness,
    /// The listing that changes are counted from.
    baseline: Option<Arc<Listing>>,
    /// The session's own problems: config, marks, a refresh that failed.
    troubles: HashMap<Trouble, Text>,
    view: Option<Arc<View>>,
    ledger: Ledger,
    is_listing: bool,
    /// The listing is the stored one, which the forge has yet to confirm.
    is_unconfirmed: bool,
    preferred: Option<CheckId>,
    tasks: JoinSet<Arrival>,
    previews: (mpsc::UnboundedSender<Listing>, mpsc::UnboundedReceiver<Listing>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Trouble {
    Refresh,
    Marks,
    Config,
}

impl Session {
    /// Nothing is fetched until `start`.
    pub fn new(workspace: Workspace, target: Target, depth: Depth) -> Self {
        Self {
            settings: Arc::new(workspace.config().settings.clone()),
            freshness: workspace.freshness(),
            marks: Vec::new(),
            workspace,
            target,
            depth,
            listing: None,
            facts: Facts::default(),
            baseline: None,
            troubles: HashMap::new(),
            view: None,
            ledger: Ledger::default(),
            is_listing: false,
            is_unconfirmed: false,
            preferred: None,
            tasks: JoinSet::new(),
            previews: mpsc::unbounded_channel(),
        }
    }

    pub fn view(&self) -> Option<&Arc<View>> {
        self.view.as_ref()
    }

    pub fn usage(&self) -> Usage {
        self.workspace.forge().map(|forge| forge.usage()).unwrap_or_default()
    }

    /// Shows the last fetch, if there is one, marked as such until the forge has confirmed it.
    pub fn show_stored(&mut self) {
        let Some((listing, facts, marks)) = self.workspace.stored(&self.target) else { return };
        (self.facts, self.marks) = (facts, marks.into_iter().map(Arc::new).collect());
        if self.freshness == Freshness::Live {
            (self.freshness, self.is_unconfirmed) = (Freshness::Stored, true);
        }
        self.take_listing(listing);
        self.judge();
    }

    pub fn start(&mut self) -> forge::Result<()> {
        if self.workspace.is_live() {
            self.workspace.connect()?;
            self.refresh(true);
            return Ok(());
        }
        if self.view.is_none() {
            self.show_stored();
        }
        self.view.as_ref().map(drop).ok_or_else(|| workspace::never_fetched(&self.target))
    }

    /// Fetches the listing again, with whatever else may have changed. `in_full` takes in what seldom does.
    pub fn refresh(&mut self, in_full: bool) {
        let Some(forge) = self.workspace.forge().filter(|_| !self.is_listing) else { return };
        self.is_listing = true;
        self.ledger.expire(in_full);
        let wants_previews = self.listing.is_none() && matches!(self.depth, Depth::Failures | Depth::Findings);
        let (target, previews) = (self.target.clone(), self.previews.0.clone());
        self.tasks.spawn(async move {
            let preview = move |listing| drop(previews.send(listing));
            Arrival::Listing(forge.listing(&target, wants_previews.then_some(&preview)).await.map(Box::new))
        });
        // Comments depend on nothing, so they go out beside the first round.
        if let (Depth::Findings, Some(number), Some(fetcher)) = (self.depth, self.target.number(), self.fetcher())
            && self.ledger.ask(&Need::Comments)
        {
            let repo = self.target.repo.clone();
            self.tasks.spawn(async move { Arrival::Facts(fetcher.comments(&repo, number).await) });
        }
    }

    /// Has this check's log read before any other, and even if it is past the limit.
    pub fn prefer(&mut self, check: CheckId) {
        self.preferred = Some(check);
        self.dispatch();
    }

    /// Returns the edit that undoes it.
    pub fn edit_marks(&mut self, edit: MarkEdit) -> Result<MarkEdit, MarkError> {
        let undo = match self.listing.as_ref().and_then(|listing| self.workspace.mark_file(listing)) {
            Some(file) => file.change(edit)?,
            None => {
                let mut marks = self.marks.iter().map(|mark| Mark::clone(mark)).collect();
                let undo = edit.apply(&mut marks);
                self.marks = marks.into_iter().map(Arc::new).collect();
                undo
            }
        };
        self.read_marks();
        self.judge();
        Ok(undo)
    }

    /// Whether everything that the judgement needs has been answered.
    pub fn is_settled(&self) -> bool {
        !self.is_listing && self.view.as_ref().is_some_and(|view| view.waiting == 0)
    }

    /// Waits for something to arrive, takes in all that has, and judges again. Safe to cancel.
    ///
    /// After an error the session can go on: its view keeps what was known, and reports the problem.
    pub async fn advance(&mut self) -> forge::Result<()> {
        let mut arrivals = Vec::new();
        let mut preview = None;
        tokio::select! {
            Some(arrival) = self.tasks.join_next() => arrivals.push(arrival),
            arrived = self.previews.1.recv() => preview = arrived,
        }
        arrivals.extend(std::iter::from_fn(|| self.tasks.try_join_next()));
        let preview = std::iter::from_fn(|| self.previews.1.try_recv().ok()).last().or(preview);
        if let Some(preview) = preview.filter(|_| self.is_listing) {
            self.take_listing(preview);
        }
        let mut outcome = Ok(());
        for arrival in arrivals {
            let taken = arrival
                .map_err(|error| forge::Error::Other(format!("internal error: {error}").into()))
                .and_then(|arrival| self.take(arrival));
            outcome = outcome.and(taken);
        }
        self.judge();
        if self.is_settled() && !self.is_unconfirmed {
            self.wrap_up();
        }
        outcome
    }

    /// Fetches until nothing more is needed. `progress` hears of each step.
    pub async fn settle(&mut self, mut progress: impl FnMut(&View)) -> forge::Result<Arc<View>> {
        loop {
            match &self.view {
                Some(view) if self.is_settled() => return Ok(view.clone()),
                Some(view) => progress(view),
                None => {}
            }
            self.advance().await?;
        }
    }

    fn take(&mut self, arrival: Arrival) -> forge::Result<()> {
        match arrival {
            Arrival::Listing(result) => {
                self.is_listing = false;
                let trouble = result.as_ref().err().map(|error| format!("The last refresh failed: {error}").into());
                self.set_trouble(Trouble::Refresh, trouble);
                self.take_listing(*result?);
                self.is_unconfirmed = false;
                Ok(())
            }
            Arrival::Facts(delivery) => {
                let changes_facets =
                    delivery.needs().any(|need| matches!(need, Need::RunnerLabels(_) | Need::BaseChecks(_)));
                let outcome = delivery.store(&mut self.facts, &mut self.ledger);
                if changes_facets {
                    self.classify();
                }
                outcome
            }
        }
    }

    fn take_listing(&mut self, listing: Listing) {
        let former = self.listing.take();
        if former.as_ref().is_none_or(|former| former.config != listing.config) {
            let own = &self.workspace.config().settings;
            let extended = listing.config.as_ref().map(|config| own.with_repository(config)).transpose();
            self.settings = Arc::new(extended.as_ref().ok().and_then(Option::as_ref).unwrap_or(own).clone());
            self.set_trouble(Trouble::Config, extended.err().map(|error| format!("Ignoring {error}").into()));
        }
        let is_complete = listing.awaiting.is_none();
        let before_push = former.filter(|former| former.commit != listing.commit && former.awaiting.is_none());
        self.listing = Some(Arc::new(listing));
        if is_complete {
            self.forget(|need| need.check().is_none());
        }
        self.classify();
        self.baseline = before_push.or(self.baseline.take()).or_else(|| self.listing.clone().filter(|_| is_complete));
        self.read_marks();
    }

    fn classify(&mut self) {
        let Facts { runner_labels, base_checks, .. } = &mut self.facts;
        let own = self.listing.iter_mut().flat_map(|listing| &mut Arc::make_mut(listing).checks);
        for check in own.chain(base_checks.values_mut().flat_map(Arc::make_mut)) {
            let labels = runner_labels.present(&check.id).map_or(&[][..], |labels| labels);
            check.facets = self.settings.rules.classify(&check.name, check.workflow.as_deref(), labels);
        }
    }

    fn read_marks(&mut self) {
        let wants_marks = matches!(self.depth, Depth::Failures | Depth::Findings);
        let Some(file) =
            self.listing.as_ref().filter(|_| wants_marks).and_then(|listing| self.workspace.mark_file(listing))
        else {
            return;
        };
        let read = file.read();
        self.set_trouble(
            Trouble::Marks,
            read.as_ref().err().map(|error| format!("No marks are applied: {error}").into()),
        );
        self.marks = read.unwrap_or_default().into_iter().map(Arc::new).collect();
    }

    fn set_trouble(&mut self, trouble: Trouble, words: Option<Text>) {
        self.troubles.remove(&trouble);
        self.troubles.extend(words.map(|words| (trouble, words)));
    }

    fn judge(&mut self) {
        let Some(listing) = self.listing.clone() else { return };
        let snapshot = Snapshot { listing: listing.clone(), facts: std::mem::take(&mut self.facts) };
        let case = Case {
            snapshot: &snapshot,
            marks: &self.marks,
            rules: &self.settings.rules,
            trackers: &self.settings.trackers,
            has_test_lists: !self.settings.test_lists.is_empty(),
            allowance: self.workspace.allowance(),
        };
        let mut triage = match self.depth {
            Depth::Checks | Depth::Facets => triage::survey(&case, self.depth == Depth::Facets),
            Depth::Failures | Depth::Findings => triage::judge(&case),
        };
        self.facts = snapshot.facts;
        triage.needs.retain(|need| self.depth.takes_in(need));
        let mut troubles: Vec<_> = self.troubles.iter().collect();
        troubles.sort();
        triage.problems.splice(0..0, troubles.into_iter().map(|(_, words)| words.clone()));

        let waiting = if self.is_unconfirmed {
            0
        } else {
            triage.needs.iter().filter(|need| !self.ledger.is_answered(need)).count()
        };
        if self.freshness == Freshness::Stored && !self.is_unconfirmed && waiting == 0 {
            self.freshness = Freshness::Live;
        }
        let since = self
            .baseline
            .as_ref()
            .filter(|_| listing.awaiting.is_none())
            .map(|baseline| Since { changes: Changes::between(baseline, &listing), listing: baseline.clone() });
        self.view = Some(Arc::new(View {
            listing,
            triage,
            settings: self.settings.clone(),
            marks: self.marks.clone(),
            waiting,
            freshness: self.freshness,
            since,
            abilities: self.workspace.abilities(),
        }));
        self.dispatch();
    }

    fn fetcher(&self) -> Option<Fetcher> {
        Some(Fetcher {
            forge: self.workspace.forge()?,
            workspace: self.workspace.clone(),
            settings: self.settings.clone(),
        })
    }

    /// Sends out every need that has not been asked for yet.
    fn dispatch(&mut self) {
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
    fn forget(&mut self, is_needed: impl Fn(&Need) -> bool) {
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
    fn wrap_up(&mut self) {
        let Some(view) = self.view.clone() else { return };
        let needs: HashSet<&Need> = view.triage.needs.iter().collect();
        self.forget(|need| needs.contains(need));
        self.workspace.store(&self.target, &view.listing, &self.facts, self.depth);
    }
}
