//! One line of typed text.

use crossterm::event::Event;
use ratatui::prelude::*;
use ratatui::widgets::{Clear, Paragraph};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use crate::model::Text as Clean;
use crate::tui::App;
use crate::tui::widgets::{fit, theme};

/// A longer paste is no answer to any prompt.
const LONGEST_PASTE: usize = 4_000;

#[derive(Default)]
pub struct Typing(Input);

impl Typing {
    pub fn new(text: String) -> Self {
        Self(Input::new(text))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// Returns whether the text changed.
    pub fn take(&mut self, event: &Event) -> bool {
        let requests: Vec<_> = match event {
            Event::Paste(text) => Clean::line(text).chars().take(LONGEST_PASTE).map(InputRequest::InsertChar).collect(),
            event => Vec::from_iter(to_input_request(event)),
        };
        requests.into_iter().filter_map(|request| self.0.handle(request)).filter(|change| change.value).count() > 0
    }

    /// Returns where the cursor is.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, placeholder: &str) -> Option<Position> {
        let scroll = self.0.visual_scroll(area.width.saturating_sub(1).into());
        let text = if self.text().is_empty() { Span::styled(placeholder, theme::FAINT) } else { self.text().into() };
        Paragraph::new(text).scroll((0, scroll as u16)).render(area, buffer);
        let column = self.0.visual_cursor().saturating_sub(scroll) as u16;
        Some(Position::new(area.x.saturating_add(column), area.y)).filter(|cursor| area.contains(*cursor))
    }
}

/// An error keeps the prompt open.
type Accept = dyn Fn(&mut App, &str) -> Result<(), String>;

pub struct Prompt {
    label: String,
    placeholder: &'static str,
    pub typing: Typing,
    /// What is wrong with the text, or what could follow it.
    pub advice: Line<'static>,
    pub accept: Box<Accept>,
    /// For the filter's prompt, which applies as it is typed: the query that Esc goes back to.
    pub former_query: Option<String>,
}

impl Prompt {
    pub fn new(
        label: impl Into<String>,
        text: String,
        placeholder: &'static str,
        accept: impl Fn(&mut App, &str) -> Result<(), String> + 'static,
    ) -> Self {
        let (typing, advice) = (Typing::new(text), Line::default());
        Self { label: label.into(), placeholder, typing, advice, accept: Box::new(accept), former_query: None }
    }

    pub fn type_in(&mut self, event: &Event) {
        self.typing.take(event);
        self.advice = Line::default();
    }

    pub fn object(&mut self, problem: &str) {
        self.advice = Span::styled(format!(" {} ", Clean::line(problem)), theme::BAD).into();
    }

    /// Along the bottom of `area`, where it hides the least.
    pub(super) fn draw(&self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        let [_, place] = area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(3)]));
        let room = usize::from(place.width.saturating_sub(4));
        let block = theme::frame(true).title(format!(" {} ", fit::clip(&self.label, room)).bold());
        let block = block.title_bottom(fit::clip_line(self.advice.clone(), room));
        let inner = block.inner(place);
        Clear.render(place, buffer);
        block.render(place, buffer);
        self.typing.draw(buffer, inner, self.placeholder)
    }
}
