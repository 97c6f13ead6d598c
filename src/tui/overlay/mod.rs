//! What can stand over the board: a picker, a prompt, a confirmation, or something to read.
//!
//! Each holds what to do with the answer, so that a flow of several steps is written in one place, in `flows`.

mod picker;
mod prompt;
mod reader;

use ratatui::prelude::*;
use ratatui::widgets::Clear;

pub use self::picker::{Choice, Picker};
pub use self::prompt::{Prompt, Typing};
pub use self::reader::{Content, Reader};
use super::App;
use super::keys::{self, Scope};
use super::widgets::theme;

pub enum Overlay {
    Picker(Picker),
    Prompt(Prompt),
    Reader(Reader),
    /// The reader is the question, and the closure runs on a yes.
    Confirm(Reader, Box<dyn FnOnce(&mut App)>),
}

impl Overlay {
    pub fn scopes(&self) -> &'static [Scope] {
        match self {
            Self::Picker(_) => &[Scope::Picker, Scope::Prompt, Scope::Always],
            Self::Prompt(_) => &[Scope::Prompt, Scope::Always],
            Self::Reader(reader) if reader.is_note() => &[Scope::Note, Scope::Moving, Scope::General, Scope::Always],
            Self::Reader(_) => &[Scope::Moving, Scope::General, Scope::Always],
            Self::Confirm(..) => &[Scope::Confirm, Scope::Moving, Scope::Always],
        }
    }

    /// Whether what is behind it stops mattering. A prompt is about what is behind it.
    pub fn is_modal(&self) -> bool {
        !matches!(self, Self::Prompt(_))
    }

    /// Returns where the text cursor belongs, if it has one.
    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        match self {
            Self::Picker(picker) => return picker.draw(buffer, area),
            Self::Prompt(prompt) => return prompt.draw(buffer, area),
            Self::Reader(reader) if reader.is_note() => {
                reader.draw(buffer, area, theme::hints(keys::hints(&[Scope::Note], |_| true), area.width.into()));
            }
            Self::Reader(reader) => reader.draw(buffer, area, Line::default()),
            Self::Confirm(reader, _) => reader.draw(buffer, area, " [y/N] ".bold().into()),
        }
        None
    }
}

/// Clears a place of at most this size in the middle of `area`.
fn clear_middle(buffer: &mut Buffer, area: Rect, width: usize, height: usize) -> Rect {
    let [width, height] = [width, height].map(|length| Constraint::Length(u16::try_from(length).unwrap_or(u16::MAX)));
    let place = area.centered(width, height);
    // One column more, so that no wide character reaches in from the left.
    Clear.render(place.outer(Margin::new(1, 0)).intersection(area), buffer);
    place
}
