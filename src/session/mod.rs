//! Runs the loop that the screen and the subcommands share: judge, fetch what the judgement needs, judge again.

mod actions;
mod demo;
mod depth;
mod dispatch;
mod fetch;
mod last_look;
mod ledger;
mod logs;
mod markers;
mod marks;
mod pace;
mod view;
mod workspace;

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

pub use self::actions::{ActionError, Posted};
pub use self::depth::Depth;
use self::fetch::Delivery;
use self::ledger::Ledger;
pub use self::pace::Pace;
pub use self::view::{Freshness, Since, View};
pub use self::workspace::{Connection, Opened, Workspace};
use crate::forge::{self, Usage};
use crate::model::{CheckId, Facts, Listing, Mark, Need, Snapshot, Target, Text};
use crate::store::Settings;
use crate::triage::{self, Case, Changes};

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

    pub fn target(&self) -> &Target {
        &self.target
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
        let wants_previews = self.listing.is_none() && self.depth.reads_logs();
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
}
