//! The last line: how many checks are shown, what the filter hides, and the keys that work here.

use ratatui::prelude::*;

use super::App;
use super::board::Board;
use super::keys::{self, Action, Hint, Scope};
use super::overlay::Overlay;
use super::widgets::{fit, theme};
use crate::report::words;

pub fn line(app: &App, width: usize) -> Line<'static> {
    let mut hints = hints(app);
    let help = theme::hints(hints.pop_if(|(_, word)| *word == "help"), width / 6);
    let room = width.saturating_sub(help.width() + 1);
    let mut line = fit::clip_line(app.board.as_ref().map(counts).unwrap_or_default(), room);
    line.extend(theme::hints(hints, room - line.width()));
    fit::spread(line, help, width)
}

fn counts(board: &Board) -> Line<'static> {
    let sifted = &board.sifted;
    let mut line =
        Line::from(format!(" {} of {} ", sifted.shown.total(), words::count(sifted.all.total(), "check")).bold());
    let mut add =
        |words: String, style: Style| line.extend([Span::styled("· ", theme::FAINT), Span::styled(words + " ", style)]);
    if let hidden @ 1.. = sifted.all.red() - sifted.shown.red() {
        add(format!("{hidden} red hidden"), theme::DOUBT);
    }
    if let toggled @ 1.. = board.sheet().toggled() {
        add(format!("{toggled} selected"), theme::STRONG);
    }
    if !sifted.query.trim().is_empty() {
        add(sifted.query.trim().into(), if sifted.error.is_some() { theme::BAD } else { theme::LINK });
    }
    line
}

/// The help's comes last.
fn hints(app: &App) -> Vec<Hint> {
    let is_filtered = app.board.as_ref().is_some_and(|board| !board.sifted.query.is_empty());
    let mut scopes = app.scopes();
    // These keys are on their own pane's frame.
    scopes.retain(|scope| !matches!(scope, Scope::Row | Scope::Matrix | Scope::Log | Scope::Note));
    scopes.sort_by_key(|scope| *scope == Scope::General);
    let is_on_board = app.overlays.is_empty() && app.log.is_none();
    let applies = |action| match action {
        Action::Back => !is_on_board,
        Action::Toggle => !matches!(app.overlays.last(), Some(Overlay::Picker(picker)) if !picker.can_toggle()),
        _ => true,
    };
    let mut hints = Vec::from_iter((is_on_board && is_filtered).then(|| ("Esc".into(), "clear")));
    hints.extend(keys::hints(&scopes, applies));
    hints
}
