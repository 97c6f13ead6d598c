//! Every way to narrow the checks. Each one edits the text of the one query.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::prelude::*;

use crate::facets::NO_VALUE;
use crate::filter::{self, Filter};
use crate::model::Counts;
use crate::tui::App;
use crate::tui::board::{Axis, Board, Sifted, Tab};
use crate::tui::overlay::{Choice, Overlay, Picker, Prompt, Typing};
use crate::tui::widgets::theme;

const ANY_VALUE: &str = "any";
const COMPLETIONS_SHOWN: usize = 12;

/// A facet's values in the checks that the rest of the filter leaves: the reddest first, each with its versions.
fn tallies<'a>(facet: &'a str, sifted: &'a Sifted) -> Vec<(&'a str, bool, Counts)> {
    let mut values: BTreeMap<&str, (Counts, BTreeMap<&str, Counts>)> = BTreeMap::new();
    for (_, check) in sifted.before_choosing(&[facet]) {
        for value in check.facets.values(facet).map(|value| value.as_str()).pad_using(1, |_| NO_VALUE) {
            values.entry(value).or_default().0.add(check.state);
        }
        for (value, detail) in check.facets.of(facet).filter_map(|tag| Some((&tag.value, tag.detail.as_ref()?))) {
            values.entry(value).or_default().1.entry(detail).or_default().add(check.state);
        }
    }
    let ordered = values.into_iter().sorted_by_key(|(value, (counts, _))| (*value == NO_VALUE, Reverse(counts.red())));
    let rows = ordered.flat_map(|(value, (counts, details))| {
        let details = details.into_iter().filter(move |(_, own)| *own != counts).map(|(name, own)| (name, true, own));
        [(value, false, counts)].into_iter().chain(details)
    });
    rows.collect()
}

impl App {
    fn edit_query(&mut self, edit: impl FnOnce(&Sifted) -> String) {
        if let Some(board) = &mut self.board {
            board.set_query(edit(&board.sifted), false);
        }
    }

    pub(in crate::tui) fn pick_values(&mut self, facet: &str) {
        let Some(sifted) = self.board.as_ref().map(|board| &board.sifted) else { return };
        let rules = sifted.view.settings.rules.clone();
        let current = filter::values_of(&sifted.query, facet, &rules);
        let choices = tallies(facet, sifted).into_iter().map(|(value, is_detail, counts)| {
            let in_use = if current.iter().any(|own| own == value) { "  in use" } else { "" };
            let label = vec![
                format!("{}{value}", if is_detail { "  " } else { "" }).into(),
                Span::styled(in_use, theme::ACCENT),
            ];
            Choice { label: label.into(), ..Choice::new(value, theme::tally(counts)) }
        });
        let mut choices = choices.collect_vec();
        let values = choices.iter().map(|choice| choice.name.clone()).collect_vec();
        choices.extend((!current.is_empty()).then(|| Choice::new(ANY_VALUE, "")));

        let (key, aliased) = (facet.to_owned(), facet.to_owned());
        let picker = Picker::of_several(format!("{facet}: red/total"), choices, move |app, taken| {
            let taken: Option<Vec<_>> = taken.iter().map(|&index| values.get(index).map(String::as_str)).collect();
            app.edit_query(|sifted| filter::with_values(&sifted.query, &key, &taken.unwrap_or_default()));
        });
        self.overlays
            .push(Overlay::Picker(picker.with_aliases(move |value, typed| rules.answers_to(&aliased, value, typed))));
    }

    pub(in crate::tui) fn pick_facet(&mut self, title: &str, then: impl FnOnce(&mut App, &str) + 'static) {
        let Some(view) = self.view() else { return };
        let is_used = |facet: &&str| view.listing.checks.iter().any(|check| !check.facets.lacks(facet));
        let facets = view.settings.rules.facet_names().filter(is_used).map(String::from).collect_vec();
        let choices = facets.iter().map(|facet| Choice::new(facet, "")).collect();
        self.overlays
            .push(Overlay::Picker(Picker::of_one(title, choices, move |app, index| then(app, &facets[index]))));
    }

    pub(in crate::tui) fn pick_axis(&mut self, axis: Axis) {
        self.pick_facet(&format!("{axis:?}"), move |app, facet| {
            app.board.iter_mut().for_each(|board| board.set_axis(axis, facet))
        });
    }

    pub(in crate::tui) fn filter_to_cell(&mut self) {
        let Some(board) = &mut self.board else { return };
        let Some(query) = board.matrix().narrow(&board.sifted.query) else { return };
        board.show(Tab::Checks);
        board.set_query(query, false);
    }

    pub(in crate::tui) fn toggle_red_only(&mut self) {
        self.edit_query(|sifted| {
            let is_on = filter::values_of(&sifted.query, "state", &sifted.view.settings.rules) == ["red"];
            filter::with_values(&sifted.query, "state", if is_on { &[] } else { &["red"] })
        });
    }

    pub(in crate::tui) fn prompt_for_filter(&mut self) {
        let Some(query) = self.board.as_ref().map(|board| board.sifted.query.clone()) else { return };
        let text = if query.is_empty() { String::new() } else { format!("{query} ") };
        let mut prompt = Prompt::new(
            "Filter",
            text,
            "a word of the name, or adapter:hip,cuda -os:windows is:required",
            |app, typed| {
                let Some(view) = app.view() else { return Ok(()) };
                Filter::parse(typed, &view.settings.rules, &view.listing.checks).map_err(|error| error.to_string())?;
                app.board.iter_mut().for_each(|board| board.finish_query());
                Ok(())
            },
        );
        prompt.former_query = Some(query);
        self.overlays.push(Overlay::Prompt(prompt));
        self.advise_on_filter();
    }

    /// The filter's prompt, if it is on top.
    fn filter_prompt(&mut self) -> Option<(&mut Prompt, &mut Board)> {
        match self.overlays.last_mut()? {
            Overlay::Prompt(prompt) if prompt.former_query.is_some() => Some((prompt, self.board.as_mut()?)),
            _ => None,
        }
    }

    pub(in crate::tui) fn filter_as_typed(&mut self) {
        let Some((prompt, board)) = self.filter_prompt() else { return };
        board.set_query(prompt.typing.text().into(), true);
        self.advise_on_filter();
    }

    fn advise_on_filter(&mut self) {
        let Some((prompt, board)) = self.filter_prompt() else { return };
        if let Some(error) = &board.sifted.error {
            return prompt.object(&error.to_string());
        }
        let start = prompt.typing.text().rfind([' ', ':', ',']).map_or(0, |separator| separator + 1);
        let whole = completions(prompt, &board.sifted);
        let words = whole.iter().take(COMPLETIONS_SHOWN).filter_map(|query| query.get(start..)).join(" ");
        prompt.advice =
            Line::from_iter((!words.is_empty()).then(|| Span::styled(format!(" Tab {words} "), Style::reset().dim())));
    }

    pub(in crate::tui) fn complete_filter(&mut self) {
        let Some((prompt, board)) = self.filter_prompt() else { return };
        let Some(query) = completions(prompt, &board.sifted).into_iter().find(|query| query != prompt.typing.text())
        else {
            return;
        };
        prompt.typing = Typing::new(query);
        self.filter_as_typed();
    }
}

fn completions(prompt: &Prompt, sifted: &Sifted) -> Vec<String> {
    filter::complete(prompt.typing.text(), &sifted.view.settings.rules, sifted.checks())
}
