//! A view, and the checks that the filter leaves of it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::prelude::*;

use crate::filter::{self, Filter, FilterError};
use crate::model::{Check, Counts};
use crate::session::View;
use crate::triage::Finding;
use crate::tui::widgets::{NameShortener, fit, theme};

pub struct Sifted {
    pub view: Arc<View>,
    pub query: String,
    /// What is wrong with a term of the query. The other terms still apply.
    pub error: Option<FilterError>,
    pub all: Counts,
    pub shown: Counts,
    filter: Filter,
    is_typing: bool,
    is_shown: Vec<bool>,
    findings_by_check: OnceCell<HashMap<usize, Vec<usize>>>,
    shortener: OnceCell<NameShortener>,
}

impl Sifted {
    pub fn new(view: Arc<View>, query: String) -> Self {
        let mut sifted = Self {
            all: view.listing.counts(),
            view,
            query,
            error: None,
            shown: Counts::default(),
            filter: Filter::default(),
            is_typing: false,
            is_shown: Vec::new(),
            findings_by_check: OnceCell::new(),
            shortener: OnceCell::new(),
        };
        sifted.sift();
        sifted
    }

    pub fn set_view(&mut self, view: Arc<View>) {
        if !Arc::ptr_eq(&view.listing, &self.view.listing) {
            self.shortener.take();
        }
        self.findings_by_check.take();
        (self.all, self.view) = (view.listing.counts(), view);
        self.sift();
    }

    pub fn set_query(&mut self, query: String, is_typing: bool) {
        (self.query, self.is_typing) = (query, is_typing);
        self.sift();
    }

    fn sift(&mut self) {
        (self.filter, self.error) = self.parse(&self.query);
        self.is_shown = self.checks().iter().map(|check| self.filter.matches(check)).collect();
        self.shown = self.positions().map(|position| &self.checks()[position]).collect();
    }

    fn parse(&self, query: &str) -> (Filter, Option<FilterError>) {
        // A space ends the last term, which would otherwise be read as half typed.
        let end = if self.is_typing { "" } else { " " };
        Filter::parse_partial(&format!("{query}{end}"), &self.view.settings.rules, self.checks())
    }

    pub fn checks(&self) -> &[Check] {
        &self.view.listing.checks
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.is_empty()
    }

    pub fn shows(&self, position: usize) -> bool {
        self.is_shown[position]
    }

    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.is_shown.iter().positions(|is_shown| *is_shown)
    }

    /// The checks that would be left with no choice made in `facets`: what a picker of those chooses from.
    pub fn before_choosing(&self, facets: &[&str]) -> impl Iterator<Item = (usize, &Check)> + use<'_> {
        let query = facets.iter().fold(self.query.clone(), |query, facet| filter::with_values(&query, facet, &[]));
        let (filter, _) = self.parse(&query);
        self.checks().iter().enumerate().filter(move |(_, check)| filter.matches(check))
    }

    /// Open ones first.
    pub fn findings_of(&self, position: usize) -> impl Iterator<Item = &Finding> {
        let findings = &self.view.triage.findings;
        let by_check = self.findings_by_check.get_or_init(|| {
            let pairs = findings.iter().enumerate().flat_map(|(index, one)| one.checks().map(move |at| (at, index)));
            pairs.into_group_map()
        });
        by_check.get(&position).into_iter().flatten().map(|&index| &findings[index])
    }

    /// A check's name, shortened to `width`, with the words that the filter looks for lit.
    pub fn name(&self, check: &Check, width: usize) -> Line<'static> {
        let shortener =
            || self.shortener.get_or_init(|| NameShortener::new(self.checks().iter().map(|check| check.name.clone())));
        let position = self.checks().element_offset(check).filter(|_| check.name.len() > width);
        let name = position.map_or_else(|| check.name.to_string(), |position| shortener().shorten(position, width));
        let lower = name.to_ascii_lowercase();
        let found = self.filter.name_words().filter_map(|word| lower.find(word).map(|start| start..start + word.len()));
        fit::highlight(&Line::from(name), found.sorted_by_key(|range| range.start), theme::MATCH)
    }
}
