//! How well a line states a cause.

use std::sync::LazyLock;

use super::line::{is_progress, plain_text, without_wrapper};
use super::needles::Needles;
use super::patterns::Lazy;
use super::rules::{RULES, Rule};

/// From worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Says that earlier trouble was overcome, or is about to be tried again.
    Recovery,
    /// Has the words of an error without being one: a warning, a stack frame, a passing test, quoted source.
    Noise,
    #[default]
    Plain,
    /// Any failed job might print it.
    Generic,
    /// Sounds like trouble.
    Hint,
    /// Says what failed, but not why.
    Target,
    /// Calls itself an error.
    Error,
    /// A known kind of cause: an exception, a missing command or package, a network fault.
    Specific,
    /// A finding of a linter or formatter.
    Lint,
    /// A test's failed expectation.
    Assertion,
    /// A compiler's, linker's or type checker's error.
    Diagnostic,
    Crash,
    /// The runner stopped the step, or the disk is full.
    Fatal,
    /// The test runner points at this line as the reason.
    Stated,
    /// Matches a pattern of the user's.
    User,
}

impl Rank {
    pub fn of(text: &str) -> Self {
        rule_for(text).map_or(Self::Plain, |rule| rule.rank)
    }
}

static NEEDLES: LazyLock<Needles> = LazyLock::new(|| {
    Needles::new(RULES.iter().enumerate().flat_map(|(index, rule)| rule.needles.split('|').map(move |it| (it, index))))
});

fn rule_for(text: &str) -> Option<&'static Rule> {
    let text = text.trim_ascii();
    let mut owners = NEEDLES.owners(text.as_bytes());
    while owners != 0 {
        let rule = &RULES[owners.trailing_zeros() as usize];
        if rule.pattern.is_match(text) {
            return Some(rule);
        }
        owners &= owners - 1;
    }
    None
}

/// Ranks lines in order, so that a heading such as `CMake Error at x:` can pass its rank to the message below it.
#[derive(Default)]
pub struct Ranker {
    announced: Option<Rank>,
}

impl Ranker {
    pub fn rank(&mut self, text: &str) -> Rank {
        if text.is_empty() {
            return Rank::Plain;
        }
        let announced = self.announced.take();
        match rule_for(text) {
            Some(rule) if rule.is_heading => {
                self.announced = Some(rule.rank.max(announced.unwrap_or_default()));
                Rank::Target
            }
            Some(rule) if rule.rank == Rank::Generic => Rank::Generic,
            rule => rule.map_or(Rank::Plain, |rule| rule.rank).max(announced.unwrap_or(Rank::Recovery)),
        }
    }
}

/// Whether any failed job might print `line`, so that it identifies nothing.
pub fn is_generic(line: &str) -> bool {
    /// Worth reporting, but one bare signal is not the same failure as another.
    static BARE_SIGNAL: Lazy = Lazy::new(
        r"^(Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Killed|Terminated)(: \d+)?( +\(core dumped\))?$",
    );
    let line = line.trim();
    let line = line.strip_prefix("##[error]").unwrap_or(line);
    match Rank::of(line) {
        Rank::Generic => true,
        Rank::Crash => BARE_SIGNAL.is_match(line),
        _ => !line.chars().any(char::is_alphabetic),
    }
}

/// Whether a reader who is looking for errors would stop at a line with this body.
pub fn looks_like_error(body: &[u8]) -> bool {
    let mut scratch = Vec::new();
    let text = plain_text(body, &mut scratch);
    let text = without_wrapper(&text);
    !is_progress(text) && Rank::of(text) >= Rank::Target
}
