//! A list to choose from. Typing narrows it.

use std::collections::BTreeSet;

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::prelude::*;

use super::{Typing, clear_middle};
use crate::tui::App;
use crate::tui::widgets::{Cursor, Motion, Pane, fit, theme};

const NARROWEST: usize = 44;

pub struct Choice {
    /// What typing is compared with.
    pub name: String,
    pub label: Line<'static>,
    /// Stands against the right edge.
    pub aside: Line<'static>,
}

impl Choice {
    pub fn new(name: impl Into<String>, aside: impl Into<Line<'static>>) -> Self {
        let name = name.into();
        Self { label: name.clone().into(), name, aside: aside.into() }
    }
}

type Accept = dyn FnOnce(&mut App, &[usize]);
type IsAlias = dyn Fn(&str, &str) -> bool;

pub struct Picker {
    title: String,
    choices: Vec<Choice>,
    typing: Typing,
    /// The choices that the typed text leaves.
    left: Vec<usize>,
    cursor: Cursor,
    /// Present if several can be taken at once.
    toggled: Option<BTreeSet<usize>>,
    is_alias: Box<IsAlias>,
    accept: Box<Accept>,
}

impl Picker {
    /// `accept` gets the index of the choice.
    pub fn of_one(
        title: impl Into<String>,
        choices: Vec<Choice>,
        accept: impl FnOnce(&mut App, usize) + 'static,
    ) -> Self {
        Self { toggled: None, ..Self::of_several(title, choices, |app, taken| accept(app, taken[0])) }
    }

    /// `accept` gets the indices of one choice or more.
    pub fn of_several(
        title: impl Into<String>,
        choices: Vec<Choice>,
        accept: impl FnOnce(&mut App, &[usize]) + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            left: (0..choices.len()).collect(),
            choices,
            typing: Typing::default(),
            cursor: Cursor::default(),
            toggled: Some(BTreeSet::new()),
            is_alias: Box::new(|_, _| false),
            accept: Box::new(accept),
        }
    }

    /// `is_alias` says whether a choice's name also answers to the typed text.
    pub fn with_aliases(self, is_alias: impl Fn(&str, &str) -> bool + 'static) -> Self {
        Self { is_alias: Box::new(is_alias), ..self }
    }

    pub fn type_in(&mut self, event: &Event) {
        if self.typing.take(event) {
            self.narrow();
        }
    }

    fn narrow(&mut self) {
        let typed = self.typing.text().to_lowercase();
        let closeness = |choice: &Choice| {
            let name = choice.name.to_lowercase();
            let ways =
                [name == typed, name.starts_with(&typed), (self.is_alias)(&choice.name, &typed), name.contains(&typed)];
            ways.into_iter().position(|holds| holds)
        };
        let ranked = self.choices.iter().enumerate().filter_map(|(index, choice)| Some((closeness(choice)?, index)));
        self.left = ranked.sorted().map(|(_, index)| index).collect();
        self.cursor.at = 0;
    }

    pub fn go(&mut self, motion: Motion) {
        self.cursor.go(motion, self.left.len());
    }

    /// Returns whether to accept: a click takes its choice, unless several are being toggled.
    pub fn click(&mut self, position: Position) -> bool {
        let is_on_choice = self.cursor.click(position, self.left.len()).is_some();
        let is_toggling = self.toggled.as_ref().is_some_and(|toggled| !toggled.is_empty());
        if is_on_choice && is_toggling {
            self.toggle();
        }
        is_on_choice && !is_toggling
    }

    pub fn can_toggle(&self) -> bool {
        self.toggled.is_some()
    }

    /// Also forgets the typed text, to make way for the next value's.
    pub fn toggle(&mut self) {
        let (Some(toggled), Some(&index)) = (&mut self.toggled, self.left.get(self.cursor.at)) else { return };
        if !toggled.remove(&index) {
            toggled.insert(index);
        }
        self.typing = Typing::default();
        self.narrow();
        self.cursor.at = index;
    }

    /// The toggled choices, else the highlighted one.
    pub fn taken(&self) -> Vec<usize> {
        let toggled = self.toggled.iter().flatten().copied().collect_vec();
        if toggled.is_empty() { Vec::from_iter(self.left.get(self.cursor.at).copied()) } else { toggled }
    }

    pub fn accept(self, app: &mut App) {
        let taken = self.taken();
        if !taken.is_empty() {
            (self.accept)(app, &taken);
        }
    }

    pub(super) fn draw(&mut self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        let widths = self.choices.iter().map(|choice| choice.label.width() + choice.aside.width() + 7);
        let width = widths.chain([NARROWEST, self.title.len()]).max().unwrap_or_default() + 4;
        let place = clear_middle(buffer, area, width, self.choices.len() + 3);
        let title = format!(" {} ", fit::clip_middle(&self.title, place.width.saturating_sub(4).into()));
        let block = theme::frame(true).title(title.bold());
        let [typed, list] = block.inner(place).layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        block.render(place, buffer);
        let window = self.cursor.window(list, self.left.len());
        let lines = self.left[window].iter().map(|index| {
            let tick = self.toggled.iter().map(|toggled| theme::tick(toggled.contains(index), true));
            let choice = &self.choices[*index];
            fit::spread(tick.chain(choice.label.clone()).collect(), choice.aside.clone(), list.width.into())
        });
        self.cursor.draw(buffer, lines);
        if self.left.is_empty() {
            Line::styled("Nothing here has that name", theme::FAINT).render(list, buffer);
        } else if self.left.len() > list.height.into() {
            Pane::draw_scrollbar(buffer, place, self.cursor.at, self.left.len() - 1);
        }
        self.typing.draw(buffer, typed, "type to narrow")
    }
}
