//! ANSI colours on the terminal's own background, so that light and dark themes both work. A colour never stands
//! alone: a symbol or a word says the same.

use ratatui::prelude::*;
use ratatui::widgets::{Block, BorderType, Padding};

use crate::model::{Counts, State};
use crate::report::explain::Tone;
use crate::tui::keys::Hint;

pub const BAD: Style = Style::new().fg(Color::Red);
pub const DOUBT: Style = Style::new().fg(Color::Yellow);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const LINK: Style = Style::new().fg(Color::Magenta);
pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const MATCH: Style = Style::new().add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED));
pub const SELECTED: Style =
    Style::new().fg(Color::Reset).bg(Color::Reset).add_modifier(Modifier::REVERSED).remove_modifier(Modifier::DIM);

pub fn state(state: State) -> Style {
    match state {
        State::Failed => BAD,
        State::Cancelled | State::Missing | State::Blocked => DOUBT,
        State::Pending => ACCENT,
        State::Skipped => FAINT,
        State::Passed => GOOD,
    }
}

/// The first column of a row that can be toggled. It appears once any is.
pub fn tick(is_toggled: bool, any_toggled: bool) -> Span<'static> {
    Span::raw(match (is_toggled, any_toggled) {
        (true, _) => "[x] ",
        (false, true) => "[ ] ",
        (false, false) => "",
    })
}

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Against => BAD,
        Tone::Doubtful => DOUBT,
        Tone::Excusing => GOOD,
        Tone::Neutral => Style::new(),
    }
}

pub fn symbol(of: State) -> Span<'static> {
    Span::styled(format!("{} ", of.symbol()), state(of))
}

/// Red checks over all checks, behind the worst state's symbol. Skipped ones beside passed ones are no worse.
pub fn tally(counts: Counts) -> Span<'static> {
    let mut states = counts.occurring().map(|(state, _)| state);
    match states.find(|state| *state != State::Skipped || counts.of(State::Passed) == 0) {
        Some(worst) => Span::styled(format!("{} {}/{}", worst.symbol(), counts.red(), counts.total()), state(worst)),
        None => Span::styled("·", FAINT),
    }
}

pub fn frame(has_focus: bool) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(if has_focus { ACCENT } else { FAINT })
        .title_style(Style::reset())
        .padding(Padding::horizontal(1))
}

/// As many hints as fit, in order.
pub fn hints(hints: impl IntoIterator<Item = Hint>, width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (key, word) in hints {
        let hint = Line::from(vec![Span::styled(format!(" {key}"), ACCENT), Span::raw(format!(" {word} "))]);
        if line.width() + hint.width() > width {
            break;
        }
        line.extend(hint);
    }
    line
}

/// For `NO_COLOR`. Bold and reverse video stay.
pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}
