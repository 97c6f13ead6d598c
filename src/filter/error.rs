//! What is wrong with a query, and what to type instead.

use std::fmt;

use itertools::Itertools;

use super::syntax::{MAX_LENGTH, quoted};
use crate::model::Text;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FilterError {
    #[error("the filter is longer than {MAX_LENGTH} bytes")]
    TooLong,
    #[error("a quote in the filter is never closed")]
    OpenQuote,
    #[error("`{0}` lacks a value; to search names for this text, put it in quotes")]
    NoValue(Text),
    #[error("unknown filter key `{key}`; {advice}")]
    UnknownKey { key: Text, advice: Advice },
    #[error("unknown value `{value}` for `{key}:`; {advice}")]
    UnknownValue { key: Text, value: Text, advice: Advice },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    Nearest(Text),
    /// The value belongs to another key: this is the whole term.
    Term(Text),
    /// Nothing is near: these are the choices, nearest first.
    Choices(Vec<Text>),
}

impl Advice {
    pub(super) fn new<'a>(typed: &str, choices: impl Iterator<Item = &'a str>) -> Self {
        const NEAR: f64 = 0.8;
        const MAX_CHOICES: usize = 16;
        let typed = typed.to_lowercase();
        // Jaro's measure finds nothing alike in a short word with two letters swapped.
        let is_one_slip =
            |choice: &str| typed.len() > 2 && typed.len() == choice.len() && strsim::osa_distance(&typed, choice) == 1;
        let likeness =
            |choice: &str| strsim::jaro_winkler(&typed, choice).max(if is_one_slip(choice) { NEAR } else { 0.0 });
        let scored = choices.unique().map(|choice| (likeness(&choice.to_lowercase()), choice));
        let ranked = scored.sorted_by(|one, other| other.0.total_cmp(&one.0)).take(MAX_CHOICES).collect_vec();
        match ranked.first() {
            Some((score, nearest)) if *score >= NEAR => Self::Nearest((*nearest).into()),
            _ => Self::Choices(ranked.into_iter().map(|(_, choice)| choice.into()).collect()),
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nearest(nearest) => write!(formatter, "did you mean `{}`?", quoted(nearest)),
            Self::Term(term) => write!(formatter, "did you mean `{term}`?"),
            Self::Choices(choices) => write!(formatter, "try {}", choices.iter().map(|text| quoted(text)).join(", ")),
        }
    }
}
