//! The task that holds the session, so that fetching and judging never delay a key.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::forge;
use crate::model::{Check, CheckId, Locator, OpenPull, Repo, State, Target, Text};
use crate::report::words;
use crate::session::{Depth, Opened, Pace, Session, Workspace};
use crate::tui::LogFile;
use crate::tui::message::{Message, Notice, Request};

/// How long quitting waits for the requests already made to be taken in.
pub const LAST_ORDERS: Duration = Duration::from_millis(150);
/// A row's log is fetched once the selection rests on it, not while it passes over.
const DWELL: Duration = Duration::from_millis(120);
/// A re-run's jobs take a moment to appear.
const AFTER_RERUN: Duration = Duration::from_secs(3);

struct Worker {
    workspace: Workspace,
    repo: Repo,
    session: Option<(Target, Session)>,
    pace: Pace,
    next_refresh: Option<Instant>,
    preferred: Option<(Instant, CheckId)>,
    /// Each gives its message, and whether the forge has changed.
    errands: JoinSet<(Message, bool)>,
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
        pace: Pace::new(interval),
        next_refresh: None,
        preferred: None,
        errands: JoinSet::new(),
        messages,
    };
    if !workspace.config().mouse {
        worker.send(Message::LeaveMouse);
    }
    if let Locator::Run { job: Some(job), .. } | Locator::CheckRun(job) = locator {
        worker.send(Message::NamedJob(job));
    }
    let remembered = workspace.remembered(&repo, &locator);
    remembered.clone().into_iter().for_each(|target| worker.show_stored(target));
    match (workspace.locate(&repo, &locator).await, remembered) {
        (Ok(Some(target)), _) => worker.start(target)?,
        (Err(error), Some(target)) if error.is_transient() => worker.start(target)?,
        (Err(error), _) => bail!(error),
        (Ok(None), _) => {
            worker.session = None;
            worker.send(Message::Opening(None));
            worker.send(Message::Pulls(repo.clone(), open_pulls(&workspace, &repo).await?));
        }
    }
    workspace.prune_cache();
    while worker.step(&mut orders).await? {}
    Ok(())
}

async fn open_pulls(workspace: &Workspace, repo: &Repo) -> Result<Vec<OpenPull>> {
    let pulls = workspace.open_pulls(repo).await?;
    ensure!(!pulls.is_empty(), "{repo} has no open pull request; name a branch or commit as {repo}@REF");
    Ok(pulls)
}

async fn at(moment: Option<Instant>) {
    match moment {
        Some(moment) => tokio::time::sleep_until(moment).await,
        None => pending().await,
    }
}

fn trouble(words: impl Into<Text>) -> Message {
    Message::Notice(Notice::Trouble(words.into()))
}

impl Worker {
    fn send(&self, message: Message) {
        // Nobody listens once the user has quit.
        self.messages.send(message).ok();
    }

    fn publish(&self) {
        let view = self.session.as_ref().and_then(|(_, session)| session.view().cloned());
        view.into_iter().for_each(|view| self.send(Message::View(view)));
    }

    fn show_stored(&mut self, target: Target) {
        if self.session.as_ref().is_some_and(|(shown, _)| *shown == target) {
            return;
        }
        self.send(Message::Opening(Some(target.clone())));
        let mut session = Session::new(self.workspace.clone(), target.clone(), Depth::Findings);
        session.show_stored();
        (self.session, self.next_refresh) = (Some((target, session)), None);
        self.publish();
    }

    fn start(&mut self, target: Target) -> Result<()> {
        self.show_stored(target);
        self.session.iter_mut().try_for_each(|(_, session)| Ok(session.start()?))
    }

    /// Returns whether to go on.
    async fn step(&mut self, orders: &mut UnboundedReceiver<Request>) -> Result<bool> {
        let advance = async {
            match &mut self.session {
                Some((_, session)) => session.advance().await,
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
                if let (Some((_, check)), Some((_, session))) = (self.preferred.take(), &mut self.session) {
                    session.prefer(check);
                }
            }
            Some(done) = self.errands.join_next() => {
                let (message, has_changed_forge) = done?;
                self.send(message);
                self.next_refresh = self.next_refresh.map(|due| if has_changed_forge { Instant::now() + AFTER_RERUN } else { due });
            }
            outcome = advance => self.take_progress(outcome)?,
            () = at(self.next_refresh) => self.refresh(false),
        }
        Ok(true)
    }

    fn take_progress(&mut self, outcome: forge::Result<()>) -> Result<()> {
        let Some((_, session)) = &self.session else { return Ok(()) };
        // Once there is a view, it reports the trouble itself, and the next refresh may do better.
        let Some(view) = session.view() else { return Ok(outcome?) };
        self.publish();
        if session.is_settled() && self.next_refresh.is_none() {
            let is_running = view.listing.checks.is_empty() || view.listing.counts().of(State::Pending) > 0;
            self.next_refresh = Some(Instant::now() + self.pace.pause(session.usage(), is_running, Timestamp::now()));
            self.send(Message::Refreshing(false));
        }
        Ok(())
    }

    fn refresh(&mut self, in_full: bool) {
        self.next_refresh = None;
        self.session.iter_mut().for_each(|(_, session)| session.refresh(in_full));
        // A refresh that nobody asked for shows only in what it changes.
        if in_full {
            self.send(Message::Refreshing(true));
        }
    }

    fn serve(&mut self, request: Request) -> Result<()> {
        let (workspace, repo) = (self.workspace.clone(), self.repo.clone());
        match (request, &mut self.session) {
            (Request::SwitchTo(target), _) => self.start(target)?,
            (Request::Prefer(check), _) => self.preferred = Some((Instant::now() + DWELL, check)),
            (Request::Refresh | Request::ListPulls, _) if !workspace.is_live() => {
                self.send(trouble("Nothing is fetched under --demo or --offline"));
            }
            (Request::Refresh, _) => self.refresh(true),
            (Request::ListPulls, _) => self.send_on_errand(async move {
                let pulls = open_pulls(&workspace, &repo).await;
                pulls.map_or_else(|error| trouble(error.to_string()), |pulls| Message::Pulls(repo, pulls))
            }),
            (Request::OpenLog(check), session) => {
                // The repository may have been renamed, and the scanner keeps logs under its present name.
                let view = session.as_ref().and_then(|(_, session)| session.view());
                let repo = view.map_or(repo, |view| view.listing.repo().clone());
                self.send_on_errand(async move {
                    let opened = open_log(&workspace, &repo, &check).await;
                    Message::LogOpened(check.id, opened.map_err(|error| error.to_string().into()))
                });
            }
            (Request::Post(listing, note), _) => self.send_on_errand(async move {
                let posted = workspace.post(&listing, &note).await;
                posted.map_or_else(
                    |error| trouble(format!("Could not post: {error}")),
                    |posted| Message::NoteKept(posted.to_string().into()),
                )
            }),
            (Request::Rerun(listing, plan), _) => drop(self.errands.spawn(async move {
                let message = match workspace.rerun(&listing, &plan).await {
                    Ok(refusals) if refusals.is_empty() => Message::Notice(Notice::Done(
                        format!("Started {}", words::count(plan.reruns.len(), "re-run")).into(),
                    )),
                    Ok(refusals) => trouble(refusals.iter().join(". ")),
                    Err(error) => trouble(format!("Could not re-run: {error}")),
                };
                (message, true)
            })),
            (Request::Mark(edit, words), Some((_, session))) => {
                let message = session
                    .edit_marks(edit)
                    .map(|undo| session.view().cloned().map(|view| Message::Marked { view, undo, words }));
                message
                    .unwrap_or_else(|error| Some(trouble(format!("Nothing was marked: {error}"))))
                    .into_iter()
                    .for_each(|message| self.send(message));
            }
            (Request::Undo(edit), Some((_, session))) => {
                let undone = session.edit_marks(edit);
                self.publish();
                self.send(undone.map_or_else(
                    |error| trouble(format!("Nothing was undone: {error}")),
                    |_| Message::Notice(Notice::Done("Undid the last mark".into())),
                ));
            }
            (Request::Mark(..) | Request::Undo(_), None) => {}
        }
        Ok(())
    }

    fn send_on_errand(&mut self, errand: impl Future<Output = Message> + Send + 'static) {
        self.errands.spawn(async { (errand.await, false) });
    }
}

async fn open_log(workspace: &Workspace, repo: &Repo, check: &Check) -> Result<Arc<LogFile>> {
    let file = match workspace.log_file(repo, check).await {
        Err(forge::Error::NotFound) if check.state.is_awaited() => bail!("there is none until the job ends"),
        Err(forge::Error::NotFound) => bail!("the job has none"),
        file => file?,
    };
    Ok(Arc::new(tokio::task::spawn_blocking(|| LogFile::index(file)).await??))
}
