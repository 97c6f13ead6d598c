//! What reaches the screen, and what it asks for in return.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::Event;

use super::flows::Draft;
use super::log::{Found, LogFile, Seek};
use crate::model::{Check, CheckId, Link, Listing, OpenPull, Repo, Target, Text};
use crate::session::View;
use crate::triage::{MarkEdit, RerunPlan};

pub enum Message {
    Input(Event),
    /// Whatever was shown before is about something else. The view is the last look at this, if there was one.
    Opening(Option<Target>, Option<Arc<View>>),
    /// The command line named this job.
    NamedJob(u64),
    /// The config turns the mouse off.
    LeaveMouse,
    Pulls(Repo, Vec<OpenPull>),
    View(Arc<View>),
    Refreshing(bool),
    /// The server has yet to answer the first request.
    Slow,
    /// The view after a mark, and what the mark was.
    Marked(Arc<View>, Text),
    LogOpened(CheckId, Result<Arc<LogFile>, Text>),
    LogSearched(Found),
    NoteEdited(Draft, String),
    NoteWritten(NoteFile),
    /// How a write to the forge ended, in words.
    Written(Write, Result<Text, Text>),
    /// The note was not written, because that would replace this file.
    FileExists(NoteFile),
    Notice(Notice),
}

impl Message {
    pub(super) fn done(words: impl Display) -> Self {
        Self::Notice(Notice::Done(words.to_string().into()))
    }

    pub(super) fn trouble(error: impl Display) -> Self {
        Self::Notice(Notice::Trouble(format!("{error:#}").into()))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    Post,
    Rerun,
}

/// One line of feedback, shown until the next key.
pub enum Notice {
    Done(Text),
    Trouble(Text),
}

pub struct NoteFile {
    pub path: PathBuf,
    pub note: String,
    /// No evidence was still on its way.
    pub is_final: bool,
}

/// What a file may hold for the note to be written over it.
pub enum Replacing {
    Nothing,
    Only(String),
    Anything,
}

pub enum Effect {
    Quit,
    /// End with this error.
    Fail(Text),
    Suspend,
    Repaint,
    Bell,
    CaptureMouse(bool),
    Browse(Link),
    Copy(String),
    EditNote(Draft),
    WriteNote(NoteFile, Replacing),
    SearchLog(Seek),
    Ask(Request),
}

/// Work for the task that holds the session.
pub enum Request {
    ListPulls,
    SwitchTo(Target),
    Refresh,
    /// Read this check's log before the others.
    Prefer(CheckId),
    OpenLog(Box<Check>),
    /// The words say what the edit does.
    Mark(MarkEdit, Text),
    Undo,
    Post(Arc<Listing>, String),
    Rerun(Arc<Listing>, RerunPlan),
}
