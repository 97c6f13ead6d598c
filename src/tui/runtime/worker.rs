//! The task that holds the session, so that fetching and judging never delay a key.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::errands::{self, Done, Located};
use crate::forge;
use crate::model::{CheckId, Locator, Repo, State, Target};
use crate::session::{Depth, Opened, Pace, Session, View, Workspace};
use crate::triage::MarkEdit;
use crate::tui::message::{Message, Request, Write};

/// How long quitting waits for the requests already made to be taken in.
pub const LAST_ORDERS: Duration = Duration::from_millis(150);
/// A row's log is fetched once the selection rests on it, not while it passes over.
const DWELL: Duration = Duration::from_millis(120);
/// A re-run's jobs take a moment to appear.
const AFTER_RERUN: Duration = Duration::from_secs(1);
/// A wait that is long enough to need a word.
const SLOW: Duration = Duration::from_secs(5);

struct Worker {
    workspace: Workspace,
    repo: Repo,
    session: Option<Session>,
    /// What to go back to if the first fetch of another pull request fails.
    former: Option<Target>,
    undo: Vec<MarkEdit>,
    pace: Pace,
    next_refresh: Option<Instant>,
    preferred: Option<(Instant, CheckId)>,
    /// When to say that the server is slow, unless it has answered by then.
    slow_at: Option<Instant>,
    errands: JoinSet<Done>,
    messages: UnboundedSender<Message>,
}

/// Ends when `orders` does, or with an error if there is nothing to show.
pub async fn run(
    open: impl FnOnce() -> Result<Opened> + Send + 'static,
    interval: Option<Duration>,
    mut orders: UnboundedReceiver<Request>,
    messages: UnboundedSender<Message>,
) -> Result<()> {
    let Opened { workspace, repo, locator } = tokio::task::spawn_blocking(open).await??;
    let mut worker = Worker {
        workspace: workspace.clone(),
        repo: repo.clone(),
        session: None,
        former: None,
        undo: Vec::new(),
        pace: Pace::new(interval),
        next_refresh: None,
        preferred: None,
        slow_at: workspace.is_live().then(|| Instant::now() + SLOW),
        errands: JoinSet::new(),
        messages,
    };
    if !workspace.config().mouse {
        worker.send(Message::LeaveMouse);
    }
    if let Locator::Run { job: Some(job), .. } | Locator::CheckRun(job) = locator {
        worker.send(Message::NamedJob(job));
    }
    workspace.remembered(&repo, &locator).into_iter().for_each(|target| worker.show_stored(target));
    worker.errands.spawn(errands::locate(workspace.clone(), repo, locator));
    workspace.prune_cache();
    while worker.step(&mut orders).await? {}
    Ok(())
}

async fn at(moment: Option<Instant>) {
    match moment {
        Some(moment) => tokio::time::sleep_until(moment).await,
        None => pending().await,
    }
}

impl Worker {
    fn send(&self, message: Message) {
        // Nobody listens once the user has quit.
        self.messages.send(message).ok();
    }

    fn view(&self) -> Option<Arc<View>> {
        self.session.as_ref()?.view().cloned()
    }

    fn show_stored(&mut self, target: Target) {
        if self.session.as_ref().is_some_and(|shown| *shown.target() == target) {
            return;
        }
        let mut session = Session::new(self.workspace.clone(), target.clone(), Depth::Findings);
        session.show_stored();
        self.send(Message::Opening(Some(target), session.view().cloned()));
        let former = self.session.replace(session).filter(|former| former.view().is_some());
        (self.former, self.next_refresh, self.undo) = (former.map(|former| former.target().clone()), None, Vec::new());
    }

    fn start(&mut self, target: Target) -> Result<()> {
        self.show_stored(target);
        self.session.iter_mut().try_for_each(|session| Ok(session.start()?))
    }

    /// Returns whether to go on.
    async fn step(&mut self, orders: &mut UnboundedReceiver<Request>) -> Result<bool> {
        let advance = async {
            match &mut self.session {
                Some(session) => session.advance().await,
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            order = orders.recv() => match order {
                Some(request) => self.serve(request)?,
                None => return Ok(false),
            },
            () = at(self.preferred.as_ref().map(|(moment, _)| *moment)) => {
                if let (Some((_, check)), Some(session)) = (self.preferred.take(), &mut self.session) {
                    session.prefer(check);
                }
            }
            Some(done) = self.errands.join_next() => self.take_errand(done?)?,
            outcome = advance => self.take_progress(outcome)?,
            () = at(self.slow_at) => {
                self.slow_at = None;
                self.send(Message::Slow);
            }
            () = at(self.next_refresh) => self.refresh(false),
        }
        Ok(true)
    }

    fn take_errand(&mut self, done: Done) -> Result<()> {
        match done {
            Done::Located(located) => match located? {
                Located::Target(target) => self.start(target)?,
                Located::OneOf(pulls) => {
                    (self.session, self.slow_at) = (None, None);
                    self.send(Message::Opening(None, None));
                    self.send(Message::Pulls(self.repo.clone(), pulls));
                }
            },
            Done::Tell(message) => {
                if matches!(message, Message::Written(Write::Rerun, _)) {
                    self.next_refresh = Some(Instant::now() + AFTER_RERUN);
                }
                self.send(message);
            }
        }
        Ok(())
    }

    fn take_progress(&mut self, outcome: forge::Result<()>) -> Result<()> {
        self.slow_at = None;
        let Some(session) = &self.session else { return Ok(()) };
        // Once there is a view, it reports the trouble itself, and the next refresh may do better.
        let Some(view) = session.view() else { return outcome.or_else(|error| self.go_back(error)) };
        self.send(Message::View(view.clone()));
        if session.is_settled() && self.next_refresh.is_none() {
            let is_running = view.listing.checks.is_empty() || view.listing.counts().of(State::Pending) > 0;
            self.next_refresh = Some(Instant::now() + self.pace.pause(session.usage(), is_running, Timestamp::now()));
            self.send(Message::Refreshing(false));
        }
        Ok(())
    }

    fn go_back(&mut self, error: forge::Error) -> Result<()> {
        let Some(former) = self.former.take() else { return Err(error.into()) };
        self.start(former)?;
        self.send(Message::trouble(format_args!("Could not open that pull request: {error}")));
        Ok(())
    }

    fn refresh(&mut self, in_full: bool) {
        self.next_refresh = None;
        self.session.iter_mut().for_each(|session| session.refresh(in_full));
        // A refresh that nobody asked for shows only in what it changes.
        if in_full {
            self.send(Message::Refreshing(true));
        }
    }

    fn serve(&mut self, request: Request) -> Result<()> {
        let workspace = self.workspace.clone();
        // The repository may have been renamed, and its logs are kept under its present name.
        let repo = self.view().map_or_else(|| self.repo.clone(), |view| view.listing.repo().clone());
        match request {
            Request::SwitchTo(target) => self.start(target)?,
            Request::Prefer(check) => self.preferred = Some((Instant::now() + DWELL, check)),
            Request::Refresh | Request::ListPulls if !workspace.is_live() => {
                self.send(Message::trouble("Nothing is fetched under --demo or --offline"));
            }
            Request::Refresh => self.refresh(true),
            Request::ListPulls => _ = self.errands.spawn(errands::list_pulls(workspace, repo)),
            Request::OpenLog(check) => _ = self.errands.spawn(errands::open_log(workspace, repo, *check)),
            Request::Post(listing, note) => _ = self.errands.spawn(errands::post(workspace, listing, note)),
            Request::Rerun(listing, plan) => _ = self.errands.spawn(errands::rerun(workspace, listing, plan)),
            Request::Mark(edit, words) => {
                if let Some((view, undo)) = self.edit_marks(edit) {
                    self.undo.push(undo);
                    self.send(Message::Marked(view, words));
                }
            }
            Request::Undo if self.undo.is_empty() => self.send(Message::trouble("There is no mark to undo")),
            Request::Undo => {
                if let Some((view, _)) = self.undo.pop().and_then(|edit| self.edit_marks(edit)) {
                    self.send(Message::View(view));
                    self.send(Message::done("Undid the last mark"));
                }
            }
        }
        Ok(())
    }

    /// Gives the view after the edit, and the edit that undoes it.
    fn edit_marks(&mut self, edit: MarkEdit) -> Option<(Arc<View>, MarkEdit)> {
        let edited = self.session.as_mut()?.edit_marks(edit);
        let undo = edited.map_err(|error| self.send(Message::trouble(format!("No mark was changed: {error}")))).ok()?;
        Some((self.view()?, undo))
    }
}
