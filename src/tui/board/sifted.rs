//! A view, and the checks that the filter leaves of it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use ratatui::prelude::*;

use crate::filter::{self, Filter, FilterError};
use crate::model::{Check, Counts, Text};
use crate::report::words;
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
    /// The findings that the query names, when it names no check.
    named_findings: Option<HashSet<usize>>,
    findings_by_check: OnceCell<HashMap<usize, Vec<usize>>>,
    shortener: OnceCell<NameShortener>,
    /// What tells a check from the others of its name.
    qualifiers: OnceCell<HashMap<usize, Text>>,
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
            named_findings: None,
            findings_by_check: OnceCell::new(),
            shortener: OnceCell::new(),
            qualifiers: OnceCell::new(),
        };
        sifted.sift();
        sifted
    }

    pub fn set_view(&mut self, view: Arc<View>) {
        if !Arc::ptr_eq(&view.listing, &self.view.listing) {
            self.shortener.take();
            self.qualifiers.take();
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
        self.named_findings = None;
        if !self.is_shown.contains(&true) && self.filter.name_words().next().is_some() {
            self.sift_by_failure();
        }
        self.shown = self.positions().map(|position| &self.checks()[position]).collect();
    }

    /// Words that are in no job's name may be in a failing test's, or in an error.
    fn sift_by_failure(&mut self) {
        let (listing, mut named) = (&self.view.listing, HashSet::new());
        for (index, finding) in self.view.triage.findings.iter().enumerate() {
            let title = words::title(finding, listing);
            for position in
                finding.checks().filter(|&at| self.filter.matches_named(&listing.checks[at], title.as_str()))
            {
                self.is_shown[position] = true;
                named.insert(index);
            }
        }
        self.named_findings = Some(named);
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

    pub fn shows_finding(&self, index: usize) -> bool {
        match &self.named_findings {
            Some(named) => named.contains(&index),
            None => self.view.triage.findings[index].checks().any(|position| self.shows(position)),
        }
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
        let position = self.checks().element_offset(check);
        let qualifier =
            position.and_then(|position| self.qualifiers.get_or_init(|| qualifiers(self.checks())).get(&position));
        let qualifier = qualifier.map(|words| Span::styled(fit::clip(&format!(" · {words}"), width / 2), theme::FAINT));
        let width = width - qualifier.as_ref().map_or(0, Span::width);
        let position = position.filter(|_| check.name.len() > width);
        let name = position.map_or_else(|| check.name.to_string(), |position| shortener().shorten(position, width));
        let lower = name.to_ascii_lowercase();
        let found = self.filter.name_words().filter_map(|word| lower.find(word).map(|start| start..start + word.len()));
        let mut line = fit::highlight(&Line::from(name), found.sorted_by_key(|range| range.start), theme::MATCH);
        line.extend(qualifier);
        line
    }
}

/// For the checks that share a name: their workflow or else their event, whichever differs.
fn qualifiers(checks: &[Check]) -> HashMap<usize, Text> {
    let ways: [fn(&Check) -> Option<&Text>; 2] =
        [|check| check.workflow.as_ref(), |check| Some(&check.run.as_ref()?.event)];
    let namesakes = (0..checks.len()).into_group_map_by(|&position| &checks[position].name).into_values();
    let told_apart = namesakes.filter_map(|group| {
        let way = ways.into_iter().find(|way| !group.iter().map(|&position| way(&checks[position])).all_equal())?;
        Some(group.into_iter().filter_map(move |position| Some((position, way(&checks[position])?.clone()))))
    });
    told_apart.flatten().collect()
}
