//! Keeps track of the posts and re-runs under way, so that none is doubled, or cut off by quitting.

use crate::model::Text;
use crate::tui::App;
use crate::tui::message::{Effect, Request, Write};

#[derive(Default)]
pub struct Writes {
    under_way: Vec<Write>,
    /// The user has asked to quit.
    are_last: bool,
}

impl App {
    pub(super) fn write(&mut self, write: Write, request: Request) {
        let words = match write {
            Write::Post if self.writes.under_way.contains(&write) => {
                return self.complain("The note is still being posted");
            }
            Write::Post => "Posting…",
            Write::Rerun => "Asking for the re-run…",
        };
        self.writes.under_way.push(write);
        self.say(words);
        self.ask(request);
    }

    pub(in crate::tui) fn take_written(&mut self, write: Write, outcome: Result<Text, Text>) {
        let Writes { under_way, are_last } = &mut self.writes;
        under_way.iter().position(|own| *own == write).map(|at| under_way.remove(at));
        // A failure has to be read first.
        *are_last &= outcome.is_ok();
        match outcome {
            Ok(words) if write == Write::Post => self.note_was_kept(words),
            Ok(words) => self.say(words),
            Err(words) => self.complain(words),
        }
        if self.writes.are_last {
            self.quit();
        }
    }

    pub(in crate::tui) fn quit(&mut self) {
        self.writes.are_last = !self.writes.under_way.is_empty();
        if self.writes.are_last {
            return self.say("Quitting once the server has answered. Ctrl-c quits now");
        }
        self.unless_edits_are_lost("Quit", |app| app.effect(Effect::Quit));
    }
}
