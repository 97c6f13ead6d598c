//! Edits to the text of a query, for pickers and for Tab. Terms that an edit is not about stay as typed.

use std::borrow::Cow;

use itertools::Itertools;

use super::resolve::Resolver;
use super::syntax::{self, quoted};
use super::words::{self, IS, PROPERTIES, STATE, STATES};
use crate::facets::{NO_VALUE, Rules};
use crate::model::Check;

/// Replaces the positive terms of `key` with one that selects `values`, or with none if there are no values.
pub fn with_values(query: &str, key: &str, values: &[&str]) -> String {
    let key = key.to_lowercase();
    let mut new = (!values.is_empty()).then(|| format!("{key}:{}", values.iter().map(|text| quoted(text)).join(",")));
    let terms = syntax::split(query).collect_vec();
    let kept =
        terms.iter().map(|term| if term.selects(&key) { new.take().map(Cow::from) } else { Some(term.closed()) });
    let kept = kept.flatten().collect_vec();
    kept.into_iter().chain(new.map(Cow::from)).join(" ")
}

/// The values that the positive terms of `key` select, in their canonical spelling where they have one.
pub fn values_of(query: &str, key: &str, rules: &Rules) -> Vec<String> {
    let key = key.to_lowercase();
    let typed = syntax::split(query).filter(|term| term.selects(&key)).flat_map(|term| term.values);
    typed.filter(|value| !value.is_empty()).flat_map(|value| canonical(&key, value, rules)).unique().collect()
}

fn canonical(key: &str, typed: String, rules: &Rules) -> Vec<String> {
    let known: Vec<String> = match key {
        STATE => words::look_up(STATES, &typed).map(|(name, _)| name.to_owned()).into_iter().collect(),
        IS => words::look_up(PROPERTIES, &typed).map(|(name, _)| name.to_owned()).into_iter().collect(),
        _ if typed.eq_ignore_ascii_case(NO_VALUE) => vec![NO_VALUE.to_owned()],
        _ => rules.canonical(key, &typed).iter().map(ToString::to_string).collect(),
    };
    if known.is_empty() { vec![typed] } else { known }
}

/// Whole queries that complete the key or value at the end of `query`, the values in use first.
pub fn complete(query: &str, rules: &Rules, checks: &[Check]) -> Vec<String> {
    let resolver = Resolver { rules, checks };
    let Some(mut term) = syntax::split(query).last().filter(|term| term.span.end == query.len()) else {
        return resolver.keys().map(|key| format!("{query}{key}:")).collect();
    };
    let (head, typed) = (&query[..term.last_value_at], term.values.pop().unwrap_or_default());
    match &term.key {
        Some(key) if resolver.keys().contains(key.as_str()) => {
            let values = resolver.completions(key, &typed).into_iter();
            let unused = values.filter(|value| !term.values.iter().any(|chosen| chosen.eq_ignore_ascii_case(value)));
            unused.map(|value| format!("{head}{}", quoted(value))).collect()
        }
        None if term.values.is_empty() && !term.has_open_quote => {
            let typed = typed.to_lowercase();
            resolver.keys().filter(|key| key.starts_with(&typed)).map(|key| format!("{head}{key}:")).collect()
        }
        _ => Vec::new(),
    }
}
