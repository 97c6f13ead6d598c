//! The fixed words of the language: the values of `state:` and `is:`.

use crate::facets::RESERVED_KEYS;
use crate::model::{Check, State};

pub const STATE: &str = RESERVED_KEYS[0];
pub const IS: &str = RESERVED_KEYS[1];
pub const NAME: &str = RESERVED_KEYS[2];

#[derive(Clone, Copy, Debug)]
pub enum Property {
    Required,
    Red,
    Retried,
}

impl Property {
    pub fn holds_for(self, check: &Check) -> bool {
        match self {
            Self::Required => check.required,
            Self::Red => check.state.is_red(),
            Self::Retried => check.passed_on_retry,
        }
    }
}

/// Spellings, the canonical one first, and what they select.
pub type Vocabulary<T> = &'static [(&'static [&'static str], &'static [T])];

pub const STATES: Vocabulary<State> = &[
    (&["failed", "fail", "failing", "failure", "error"], &[State::Failed]),
    (&["cancelled", "canceled", "cancel"], &[State::Cancelled]),
    (&["red"], &[State::Failed, State::Cancelled]),
    (&["passed", "pass", "passing", "success", "ok", "green"], &[State::Passed]),
    (&["pending", "running", "queued", "in-progress", "in_progress"], &[State::Pending]),
    (&["skipped", "skip", "skipping"], &[State::Skipped]),
    (&["blocked", "action_required"], &[State::Blocked]),
    (&["missing", "expected"], &[State::Missing]),
];

pub const PROPERTIES: Vocabulary<Property> =
    &[(&["required"], &[Property::Required]), (&["red"], &[Property::Red]), (&["retried"], &[Property::Retried])];

pub fn names<T>(vocabulary: Vocabulary<T>) -> impl Iterator<Item = &'static str> {
    vocabulary.iter().map(|(spellings, _)| spellings[0])
}

/// The canonical spelling of `typed`, and what it selects.
pub fn look_up<T>(vocabulary: Vocabulary<T>, typed: &str) -> Option<(&'static str, &'static [T])> {
    let is_typed = |spelling: &&str| spelling.eq_ignore_ascii_case(typed);
    let (spellings, selected) = vocabulary.iter().find(|(spellings, _)| spellings.iter().any(is_typed))?;
    Some((spellings[0], selected))
}

/// The canonical spellings of every entry that has a spelling starting with `typed`.
pub fn starting_with<T>(vocabulary: Vocabulary<T>, typed: &str) -> Vec<&'static str> {
    let typed = typed.to_lowercase();
    let entries = vocabulary.iter().filter(|(spellings, _)| spellings.iter().any(|word| word.starts_with(&typed)));
    entries.map(|(spellings, _)| spellings[0]).collect()
}
