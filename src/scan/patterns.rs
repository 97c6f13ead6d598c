//! Regular expressions: the user's, checked up front, and our own, compiled on first use.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

const MOST_USER_PATTERNS: usize = 100;
const MOST_COMPILED_BYTES: usize = 1 << 20;

/// The user's additions to the built-in rules.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    errors: Vec<regex::Regex>,
    ignore: Vec<regex::Regex>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the log pattern `{pattern}` cannot be used: {reason}")]
pub struct PatternError {
    pub pattern: String,
    pub reason: String,
}

impl Patterns {
    /// `errors` match lines that state a cause; `ignore` match lines that are never reported.
    pub fn new(errors: &[String], ignore: &[String]) -> Result<Self, PatternError> {
        Ok(Self { errors: compile_all(errors)?, ignore: compile_all(ignore)? })
    }

    pub(super) fn states_cause(&self, text: &str) -> bool {
        self.errors.iter().any(|pattern| pattern.is_match(text))
    }

    pub(super) fn ignores(&self, text: &str) -> bool {
        self.ignore.iter().any(|pattern| pattern.is_match(text))
    }
}

fn compile_all(patterns: &[String]) -> Result<Vec<regex::Regex>, PatternError> {
    let refuse = |pattern: &String, reason: String| PatternError { pattern: pattern.clone(), reason };
    if let Some(extra) = patterns.get(MOST_USER_PATTERNS) {
        return Err(refuse(extra, format!("a list holds at most {MOST_USER_PATTERNS} patterns")));
    }
    let compile = |pattern: &String| {
        let regex = regex::RegexBuilder::new(pattern)
            .size_limit(MOST_COMPILED_BYTES)
            .dfa_size_limit(MOST_COMPILED_BYTES / 8)
            .build()
            .map_err(|error| refuse(pattern, error.to_string()))?;
        if regex.is_match("") { Err(refuse(pattern, "it matches the empty text".to_owned())) } else { Ok(regex) }
    };
    patterns.iter().map(compile).collect()
}

/// A built-in pattern. Compiling them all takes longer than scanning most logs, so callers try a literal first, and
/// classes such as `\w` are ASCII.
pub(super) struct Lazy {
    source: &'static str,
    regex: OnceLock<Regex>,
    anchored: OnceLock<Regex>,
}

fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("a built-in pattern is valid")
}

impl Lazy {
    pub const fn new(source: &'static str) -> Self {
        Self { source, regex: OnceLock::new(), anchored: OnceLock::new() }
    }

    /// For finding where a match begins.
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| compile(self.source))
    }

    /// Anchoring spares `regex` the building of a prefilter, which takes longer than it saves on a few short lines.
    fn anchored(&self) -> &Regex {
        self.anchored.get_or_init(|| compile(&format!("^(?s:.*?)(?:{})", self.source)))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.source.is_empty() || self.anchored().is_match(text.as_bytes())
    }

    /// The first `N` groups; one that took no part in the match is empty.
    pub fn groups<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        let captures = self.anchored().captures(text.as_bytes())?;
        let group = |index: usize| captures.get(index + 1).and_then(|group| text.get(group.range()));
        Some(std::array::from_fn(|index| group(index).unwrap_or_default()))
    }
}
