//! Regular expressions: the user's, checked up front, and our own, compiled on first use.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::util::syntax;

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
    matcher: OnceLock<Box<Matcher>>,
}

/// Says only whether there is a match, for which it needs a fraction of what a `Regex` builds.
struct Matcher {
    automaton: DFA,
    caches: Pool<Cache, Box<dyn Fn() -> Cache + Send + Sync>>,
}

impl Matcher {
    fn new(source: &str) -> Self {
        let automaton = DFA::builder()
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
            .build(source)
            .expect("a built-in pattern is valid");
        let shared = automaton.clone();
        Self { automaton, caches: Pool::new(Box::new(move || shared.create_cache())) }
    }

    fn is_match(&self, text: &str) -> bool {
        // A search fails only on a quit byte or past a limit on clearing the cache, and neither is set.
        matches!(self.automaton.try_search_fwd(&mut self.caches.get(), &Input::new(text).earliest(true)), Ok(Some(_)))
    }
}

fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("a built-in pattern is valid")
}

impl Lazy {
    pub const fn new(source: &'static str) -> Self {
        Self { source, regex: OnceLock::new(), anchored: OnceLock::new(), matcher: OnceLock::new() }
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
        self.source.is_empty() || self.matcher.get_or_init(|| Box::new(Matcher::new(self.source))).is_match(text)
    }

    /// The first `N` groups; one that took no part in the match is empty.
    pub fn groups<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        let captures = self.anchored().captures(text.as_bytes())?;
        let group = |index: usize| captures.get(index + 1).and_then(|group| text.get(group.range()));
        Some(std::array::from_fn(|index| group(index).unwrap_or_default()))
    }
}
