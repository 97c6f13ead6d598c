//! The Matrix view: two facets as a grid of red over total.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ratatui::prelude::*;

use super::sheet::{Detail, Selection, Sheet};
use super::{Sifted, evidence};
use crate::facets::NO_VALUE;
use crate::filter;
use crate::model::{Check, Counts, Text, facet};
use crate::tui::widgets::{Cursor, Motion, Way, fit, theme};

const WIDEST_ROW_LABEL: usize = 28;
const WIDEST_COLUMN: usize = 18;

#[derive(Clone, Copy, Debug)]
pub enum Axis {
    Rows,
    Columns,
}

/// A facet's value, ordered so that having none comes last.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Value<T> {
    Named(T),
    Lacking,
}

impl Value<Text> {
    fn as_str(&self) -> &str {
        if let Self::Named(name) = self { name } else { NO_VALUE }
    }
}

fn values<'a>(check: &'a Check, facet: &'a str) -> impl Iterator<Item = Value<&'a Text>> {
    check.facets.values(facet).map(Value::Named).pad_using(1, |_| Value::Lacking)
}

fn owned(value: Value<&Text>) -> Value<Text> {
    if let Value::Named(name) = value { Value::Named(name.clone()) } else { Value::Lacking }
}

#[derive(Default)]
struct Cell {
    counts: Counts,
    positions: Vec<usize>,
}

/// A row's cells, by column.
type Cells = BTreeMap<Value<Text>, Cell>;

#[derive(Default)]
pub struct Matrix {
    /// The rows' facet and the columns'.
    facets: [String; 2],
    is_chosen: bool,
    rows: Vec<(Value<Text>, Cells)>,
    columns: Vec<Value<Text>>,
    cursor: Cursor,
    column: usize,
    /// Each column that was last drawn, with where it ended.
    drawn: Vec<(usize, u16)>,
}

impl Matrix {
    pub fn set_axis(&mut self, axis: Axis, facet: &str) {
        if self.facets.iter().any(|own| own == facet) && self.facets[axis as usize] != facet {
            self.facets.reverse();
        }
        (self.facets[axis as usize], self.is_chosen) = (facet.into(), true);
    }

    /// `query`, narrowed to the selected cell.
    pub fn narrow(&self, query: &str) -> Option<String> {
        let values = self.selected()?;
        Some(
            self.facets
                .iter()
                .zip(values)
                .fold(query.into(), |query, (facet, value)| filter::with_values(&query, facet, &[value.as_str()])),
        )
    }

    fn selected(&self) -> Option<[&Value<Text>; 2]> {
        Some([&self.rows.get(self.cursor.at)?.0, self.columns.get(self.column)?])
    }

    /// The first two facets on which the checks differ.
    fn telling_facets(sifted: &Sifted) -> [String; 2] {
        let varies = |facet: &&str| !sifted.checks().iter().flat_map(|check| values(check, facet)).all_equal();
        let facets = sifted.view.settings.rules.facet_names().filter(varies);
        let mut facets = facets.chain([facet::WORKFLOW, facet::OS]).unique().map(String::from);
        [(); 2].map(|()| facets.next().unwrap_or_default())
    }
}

impl Sheet for Matrix {
    fn rebuild(&mut self, sifted: &Sifted, selection: Selection) {
        if !self.is_chosen {
            self.facets = Self::telling_facets(sifted);
        }
        let former = self.selected().map(|values| values.map(Value::clone)).filter(|_| selection == Selection::Follows);
        let [row_facet, column_facet] = &self.facets;
        let mut grid: BTreeMap<_, BTreeMap<_, Cell>> = BTreeMap::new();
        for (position, check) in sifted.before_choosing(&[row_facet, column_facet]) {
            for row in values(check, row_facet) {
                let cells = grid.entry(row).or_default();
                for column in values(check, column_facet) {
                    let cell = cells.entry(column).or_default();
                    cell.counts.add(check.state);
                    cell.positions.push(position);
                }
            }
        }
        let own_cells =
            |cells: BTreeMap<_, Cell>| cells.into_iter().map(|(value, cell)| (owned(value), cell)).collect();
        self.rows = grid.into_iter().map(|(row, cells)| (owned(row), own_cells(cells))).collect();
        let columns: BTreeSet<_> = self.rows.iter().flat_map(|(_, cells)| cells.keys().cloned()).collect();
        self.columns = columns.into_iter().collect();

        let cells =
            self.rows.iter().flat_map(|(row, cells)| cells.iter().map(move |(column, cell)| (row, column, cell)));
        let reddest = cells.min_by_key(|(.., cell)| std::cmp::Reverse(cell.counts.red()));
        let Some([row, column]) = former.or(reddest.map(|(row, column, _)| [row.clone(), column.clone()])) else {
            return;
        };
        self.cursor.follow(self.rows.iter().position(|(own, _)| *own == row), self.rows.len());
        self.column = self.columns.iter().position(|own| *own == column).unwrap_or_default();
    }

    fn height(&self) -> usize {
        self.rows.len() + 1
    }

    fn place(&self) -> (usize, usize) {
        (self.cursor.at, self.rows.len())
    }

    fn go(&mut self, motion: Motion, _: &Sifted) {
        self.cursor.go(motion, self.rows.len());
    }

    fn go_sideways(&mut self, way: Way, _: &Sifted) {
        self.column = self.column.saturating_add_signed(way.motion().rows(0)).min(self.columns.len().saturating_sub(1));
    }

    fn click(&mut self, position: Position, _: &Sifted) -> bool {
        let Some(&(column, _)) = self.drawn.iter().find(|(_, end)| position.x < *end) else { return false };
        let was_column =
            std::mem::replace(&mut self.column, column.min(self.columns.len().saturating_sub(1))) == column;
        self.cursor.click(position, self.rows.len()) == Some(true) && was_column
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect, _: &Sifted) {
        let [head, body] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let corner = self.facets.join(" \\ ");
        let widest = |labels: &mut dyn Iterator<Item = &str>| labels.map(str::len).max().unwrap_or_default();
        let label_width =
            widest(&mut self.rows.iter().map(|(row, _)| row.as_str()).chain([&*corner])).min(WIDEST_ROW_LABEL);
        let cells = self.rows.iter().flat_map(|(_, cells)| cells.values());
        let tally_width = cells.map(|cell| theme::tally(cell.counts).width()).max().unwrap_or_default();
        let width = widest(&mut self.columns.iter().map(Value::as_str)).min(WIDEST_COLUMN).max(tally_width);
        let fitting = (usize::from(area.width).saturating_sub(label_width + 2) / (width + 2)).max(1);
        let first = self.drawn.first().map_or(0, |(first, _)| *first).min(self.columns.len().saturating_sub(fitting));
        let first = first.clamp((self.column + 1).saturating_sub(fitting), self.column);
        let shown = first..(first + fitting).min(self.columns.len());
        let end_of = |column: usize| area.x + (label_width + 1 + (column + 1 - first) * (width + 2)) as u16;
        self.drawn = shown.clone().map(|column| (column, end_of(column))).collect();

        let padded = |text: &str, style: Style| Span::styled(format!(" {} ", fit::column(text, width)), style);
        let more = |is_more: bool, arrow: &'static str| Span::styled(if is_more { arrow } else { " " }, theme::ACCENT);
        let mut heading =
            Line::from(vec![Span::styled(fit::column(&corner, label_width), theme::FAINT), more(first > 0, "←")]);
        heading.extend(self.columns[shown.clone()].iter().map(|column| padded(column.as_str(), theme::STRONG)));
        heading.push_span(more(shown.end < self.columns.len(), "→"));
        heading.render(head, buffer);
        for (row, place) in self.cursor.window(body, self.rows.len()).zip(body.rows()) {
            let (label, cells) = &self.rows[row];
            let mut line = Line::from(Span::styled(fit::column(label.as_str(), label_width) + " ", theme::STRONG));
            line.extend(shown.clone().map(|column| {
                let tally = theme::tally(cells.get(&self.columns[column]).map(|cell| cell.counts).unwrap_or_default());
                padded(
                    &tally.content,
                    if (row, column) == (self.cursor.at, self.column) { theme::SELECTED } else { tally.style },
                )
            }));
            line.render(place, buffer);
        }
    }

    fn detail(&self, sifted: &Sifted, room: Size) -> Detail {
        let Some([row, column]) = self.selected() else { return Detail::default() };
        let mut title = Line::from(format!("{} + {}", row.as_str(), column.as_str()).bold());
        let Some(cell) = self.rows[self.cursor.at].1.get(column) else {
            return Detail { title, lines: vec!["No check runs on this combination.".into()] };
        };
        title.push_span(format!(": {}", cell.counts));
        Detail { title, lines: evidence::of_jobs(&cell.positions, None, sifted, room.width.into()) }
    }
}
