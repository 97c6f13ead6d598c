//! Everything about the screen that touches the world: the terminal, the session's task, files and other programs.

mod errands;
mod programs;
mod signals;
mod terminal;
mod worker;

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use crossterm::event::EventStream;
use futures_util::StreamExt;
use jiff::tz::TimeZone;
use tokio::sync::mpsc::{self, UnboundedSender};

use self::signals::Signals;
use self::terminal::Screen;
use super::App;
use super::message::{Effect, Message, Request};
use crate::session::Opened;

/// What the first frame waits for a cached view, so that a second look does not flash an empty screen.
const FIRST_FRAME: Duration = Duration::from_millis(15);

pub struct Options {
    pub query: String,
    pub interval: Option<Duration>,
    pub mouse: bool,
}

/// Runs until the user quits or a signal arrives, whose number it then returns.
///
/// `open` may run `git` and `gh`, so the first frame does not wait for it.
pub async fn run(open: impl FnOnce() -> Result<Opened> + Send + 'static, options: Options) -> Result<Option<u8>> {
    let (messages, mut inbox) = mpsc::unbounded_channel();
    let (requests, orders) = mpsc::unbounded_channel();
    let mut worker = tokio::spawn(worker::run(open, options.interval, orders, messages.clone()));
    let signals = Signals::new()?;
    let mut app = App::new(options.query, options.mouse, TimeZone::system());
    let mut arrived = Vec::new();
    let first_view = async {
        while !matches!(arrived.last(), Some(Message::Opening(..))) {
            arrived.extend(inbox.recv().await);
        }
    };
    tokio::select! {
        // An error in the command line ends here, before the terminal is touched.
        ended = &mut worker => return ended?.map(|()| None),
        _ = tokio::time::timeout(FIRST_FRAME, first_view) => {}
    }

    let screen = Screen::enter(options.mouse).context("could not use the terminal")?;
    let mut runtime = Runtime { screen, signals, events: Some(EventStream::new()), messages, requests };
    loop {
        for effect in arrived.drain(..).flat_map(|message| app.update(message)) {
            if runtime.carry_out(effect)?.is_break() {
                drop(runtime);
                // A mark made just before quitting is still stored.
                tokio::time::timeout(worker::LAST_ORDERS, worker).await.ok();
                return Ok(None);
            }
        }
        runtime.screen.draw(&mut app)?;
        let events = runtime.events.get_or_insert_with(EventStream::new);
        while arrived.is_empty() {
            tokio::select! {
                biased;
                signal = runtime.signals.ending() => return Ok(Some(signal)),
                event = events.next() => arrived.extend(input(event)?),
                _ = inbox.recv_many(&mut arrived, 64) => {}
                ended = &mut worker => return ended?.map(|()| None),
            }
        }
    }
}

fn input(event: Option<std::io::Result<crossterm::event::Event>>) -> Result<Option<Message>> {
    let event = event.context("the terminal has gone")?.context("could not read the terminal")?;
    Ok(App::heeds(&event).then_some(Message::Input(event)))
}

struct Runtime {
    screen: Screen,
    signals: Signals,
    /// Absent while another program has the keyboard.
    events: Option<EventStream>,
    messages: UnboundedSender<Message>,
    requests: UnboundedSender<Request>,
}

impl Runtime {
    fn carry_out(&mut self, effect: Effect) -> Result<ControlFlow<()>> {
        match effect {
            Effect::Quit => return Ok(ControlFlow::Break(())),
            Effect::Fail(error) => bail!(error),
            Effect::Ask(request) => drop(self.requests.send(request)),
            Effect::Bell => self.screen.ring()?,
            Effect::Copy(text) => self.screen.copy(&text)?,
            Effect::CaptureMouse(captures) => self.screen.capture_mouse(captures)?,
            Effect::Repaint => self.screen.lend(|| ())?,
            Effect::Suspend => self.lend(signals::suspend)?,
            Effect::EditNote(draft) => {
                let edited = self.lend(|| programs::edit(&draft.note))?;
                self.signals.forget_keyboard()?;
                self.messages
                    .send(edited.map_or_else(Message::trouble, |edited| Message::NoteEdited(draft, edited)))
                    .ok();
            }
            // On this thread, so that the file is whole even if the next key quits.
            Effect::WriteNote(file, replacing) => {
                self.messages.send(programs::write_note(file, replacing).unwrap_or_else(Message::trouble)).ok();
            }
            Effect::Browse(link) => {
                self.messages.send(Message::done(format_args!("Opening {}", programs::brief(&link)))).ok();
                self.in_background(move || programs::browse(&link).err().map(Message::trouble));
            }
            Effect::SearchLog(seek) => self.in_background(|| Some(Message::LogSearched(seek.run()))),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> std::io::Result<T> {
        self.events = None;
        self.screen.lend(borrower)
    }

    fn in_background(&self, work: impl FnOnce() -> Option<Message> + Send + 'static) {
        let messages = self.messages.clone();
        tokio::task::spawn_blocking(move || work().map(|message| messages.send(message).ok()));
    }
}
