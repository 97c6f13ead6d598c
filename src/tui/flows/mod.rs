//! What the keys set going: each file takes one kind of task from its first key to its last effect.

mod filtering;
mod links;
mod marking;
mod note;
mod pulls;
mod rerun;
mod writes;

use ratatui::prelude::*;

pub use self::note::Draft;
pub use self::writes::Writes;
use super::App;
use super::overlay::{Content, Overlay, Reader};
use super::widgets::theme;

impl App {
    /// Anything but `y` is a no.
    fn confirm(
        &mut self,
        question: impl Into<String>,
        lines: Vec<Line<'static>>,
        go_ahead: impl FnOnce(&mut App) + 'static,
    ) {
        self.overlays.push(Overlay::Confirm(Reader::new(question, Content::Lines(lines)), Box::new(go_ahead)));
    }

    pub(super) fn show_problems(&mut self) {
        let Some(view) = self.view() else { return };
        let problems = view
            .triage
            .problems
            .iter()
            .map(|problem| Line::from(vec![Span::styled("! ", theme::DOUBT), problem.to_string().into()]));
        let lines: Vec<_> = problems.chain(view.abilities.advice.map(Line::from)).collect();
        if lines.is_empty() {
            return self.say(if view.is_loading() { "No fetch has failed so far" } else { "Everything was fetched" });
        }
        self.overlays.push(Overlay::Reader(Reader::new("Could not be fetched", Content::Lines(lines))));
    }
}
