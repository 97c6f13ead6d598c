//! Something to read: the note, the help, a list of problems, a question.

use itertools::Itertools;
use ratatui::prelude::*;

use super::clear_middle;
use crate::tui::keys::{self, Scope};
use crate::tui::widgets::{Pane, fit, markdown, theme};

const WIDEST: u16 = 120;
const WIDEST_PLAIN: u16 = 90;
const HELP_KEYS_WIDTH: usize = 18;

pub enum Content {
    Note(String),
    /// The keys, with those of these scopes first.
    Help(Vec<Scope>),
    Lines(Vec<Line<'static>>),
}

pub struct Reader {
    title: String,
    content: Content,
    /// The content as last wrapped, and for what width.
    wrapped: Option<(usize, Vec<Line<'static>>)>,
    pub pane: Pane,
}

impl Reader {
    pub fn new(title: impl Into<String>, content: Content) -> Self {
        Self { title: title.into(), content, wrapped: None, pane: Pane::default() }
    }

    pub fn is_note(&self) -> bool {
        matches!(self.content, Content::Note(_))
    }

    pub fn is_help(&self) -> bool {
        matches!(self.content, Content::Help(_))
    }

    /// Keeps the place that the reader has scrolled to.
    pub fn replace(&mut self, newer: Self) {
        *self = Self { pane: std::mem::take(&mut self.pane), ..newer };
    }

    pub(super) fn draw(&mut self, buffer: &mut Buffer, area: Rect, footer: Line) {
        let outer = usize::from(area.width.min(if self.is_note() { WIDEST } else { WIDEST_PLAIN }));
        let width = outer.saturating_sub(4);
        self.wrapped.take_if(|(former, _)| *former != width);
        let (_, lines) = self.wrapped.get_or_insert_with(|| (width, self.content.wrap(width)));
        let place = clear_middle(buffer, area, outer, lines.len() + 2);
        let block = theme::frame(true).title(format!(" {} ", fit::clip(&self.title, width)).bold());
        self.pane.draw(buffer, place, block.title_bottom(footer.right_aligned()), lines);
    }
}

impl Content {
    fn wrap(&self, width: usize) -> Vec<Line<'static>> {
        match self {
            Self::Note(note) => markdown::render(note, width),
            Self::Help(first) => help(first, width),
            Self::Lines(lines) => lines.iter().flat_map(|line| fit::paragraph(line.clone(), width)).collect(),
        }
    }
}

fn help(first: &[Scope], width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let sections = keys::KEYMAP.iter().sorted_by_key(|(scope, _)| !first.contains(scope));
    for (title, scopes) in &sections.chunk_by(|(scope, _)| scope.title()) {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(title.bold().into());
        for binding in scopes.flat_map(|(_, bindings)| *bindings) {
            let keys = Span::styled(format!("  {:HELP_KEYS_WIDTH$}", binding.keys().join(" ")), theme::ACCENT);
            lines.extend(fit::wrap(keys, &binding.help.into(), width));
        }
    }
    lines
}
