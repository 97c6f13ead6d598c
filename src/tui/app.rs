//! The screen's state, and how news from outside changes it.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::board::{Board, Selection};
use super::flows::{Draft, Writes};
use super::log::LogView;
use super::message::{Effect, Message, NoteFile, Notice, Request};
use super::overlay::Overlay;
use crate::filter::Filter;
use crate::model::{CheckId, State, Target, Text};
use crate::session::{Freshness, View};

pub struct App {
    pub(super) opening: Option<Target>,
    /// Absent until there are checks to show.
    pub(super) board: Option<Board>,
    pub(super) log: Option<LogView>,
    /// The last has the keys.
    pub(super) overlays: Vec<Overlay>,
    pub(super) notice: Option<Notice>,
    pub(super) draft: Option<Draft>,
    pub(super) unfinished_file: Option<NoteFile>,
    pub(super) writes: Writes,
    pub(super) is_refreshing: bool,
    pub(super) is_slow: bool,
    pub(super) has_mouse: bool,
    pub(super) zone: TimeZone,
    /// The command line's filter, until a complete listing has shown that it is valid.
    given_query: Option<String>,
    /// The job to select once it is listed.
    named_job: Option<u64>,
    preferred: Option<CheckId>,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(query: String, has_mouse: bool, zone: TimeZone) -> Self {
        Self {
            opening: None,
            board: None,
            log: None,
            overlays: Vec::new(),
            notice: None,
            draft: None,
            unfinished_file: None,
            writes: Writes::default(),
            is_refreshing: false,
            is_slow: false,
            has_mouse,
            zone,
            given_query: Some(query),
            named_job: None,
            preferred: None,
            effects: Vec::new(),
        }
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Input(event) => self.take_input(&event),
            Message::Opening(target, stored) => {
                self.start_over(target);
                stored.into_iter().for_each(|view| self.show(view, Selection::Top));
            }
            Message::NamedJob(job) => self.named_job = Some(job),
            Message::LeaveMouse => self.capture_mouse(false),
            Message::Pulls(repo, pulls) => self.pick_pull(repo, pulls),
            Message::View(view) => self.show(view, Selection::Follows),
            Message::Slow => self.is_slow = true,
            Message::Refreshing(is_refreshing) => self.is_refreshing = is_refreshing,
            Message::Marked(view, words) => {
                self.show(view, Selection::Stays);
                self.say(format!("{words}. u undoes it"));
            }
            Message::LogOpened(check, opened) => {
                match (self.log.as_mut().filter(|log| log.check.id == check && !log.is_open()), opened) {
                    (Some(log), Ok(file)) => self.effects.extend(log.open(file).map(Effect::SearchLog)),
                    (Some(_), Err(error)) => {
                        self.log = None;
                        self.complain(format!("Could not open the log: {error}"));
                    }
                    (None, _) => {}
                }
            }
            Message::LogSearched(found) => {
                if let Some(words) = self.log.as_mut().and_then(|log| log.take(found)) {
                    self.complain(words);
                }
            }
            Message::NoteEdited(before, edited) => self.take_edited_note(before, edited),
            Message::NoteWritten(file) => self.take_note_file(file),
            Message::Written(write, outcome) => self.take_written(write, outcome),
            Message::FileExists(file) => self.confirm_replacing(file),
            Message::Notice(notice) => self.notice = Some(notice),
        }
        self.prefer_selected_log();
        std::mem::take(&mut self.effects)
    }

    fn start_over(&mut self, opening: Option<Target>) {
        let (given_query, named_job) = (self.given_query.take(), self.named_job);
        *self = Self {
            opening,
            given_query,
            named_job,
            writes: std::mem::take(&mut self.writes),
            ..Self::new(String::new(), self.has_mouse, self.zone.clone())
        };
    }

    fn show(&mut self, view: Arc<View>, selection: Selection) {
        let is_complete = view.listing.awaiting.is_none() && view.freshness != Freshness::Stored;
        match &mut self.board {
            None => self.board = Some(Board::new(view.clone(), self.given_query.clone().unwrap_or_default())),
            Some(board) => {
                let was_running = board.sifted.all.of(State::Pending) > 0 && board.view().freshness == Freshness::Live;
                let is_complete = is_complete && !view.listing.has_more_gaps_than(&board.view().listing);
                board.set_view(view.clone(), selection);
                let counts = board.sifted.all;
                if was_running && is_complete && counts.total() > 0 && counts.of(State::Pending) == 0 {
                    self.effect(Effect::Bell);
                    self.say(format!("The last check has ended: {counts}"));
                }
            }
        }
        if let (Some(board), Some(job)) = (&mut self.board, self.named_job.take_if(|_| is_complete)) {
            board.go_to_job(job);
        }
        if let Some(query) = self.given_query.take_if(|_| is_complete)
            && let Err(error) = Filter::parse(&query, &view.settings.rules, &view.listing.checks)
        {
            self.effect(Effect::Fail(error.to_string().into()));
        }
        self.renew_note();
        self.finish_note_file();
    }

    fn prefer_selected_log(&mut self) {
        let Some(row) = self.board.as_ref().map(Board::row) else { return };
        let lacks_log = row.failure.is_some_and(|failure| !failure.has_log());
        let wanted = row.job.filter(|job| lacks_log && job.state == State::Failed).map(|job| job.id.clone());
        if wanted != self.preferred {
            self.effects.extend(wanted.clone().map(|check| Effect::Ask(Request::Prefer(check))));
            self.preferred = wanted;
        }
    }

    pub(super) fn capture_mouse(&mut self, captures: bool) {
        self.has_mouse = captures;
        self.effect(Effect::CaptureMouse(captures));
    }

    pub(super) fn view(&self) -> Option<Arc<View>> {
        Some(self.board.as_ref()?.view().clone())
    }

    pub(super) fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub(super) fn ask(&mut self, request: Request) {
        self.effect(Effect::Ask(request));
    }

    pub(super) fn say(&mut self, words: impl Into<Text>) {
        self.notice = Some(Notice::Done(words.into()));
    }

    pub(super) fn complain(&mut self, words: impl Into<Text>) {
        self.notice = Some(Notice::Trouble(words.into()));
    }
}
