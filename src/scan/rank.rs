//! How well a line states a cause.

use std::sync::LazyLock;

use super::boilerplate::is_stock_phrase;
use super::line::{Line, is_progress, plain_text};
use super::needles::{Needle, Needles, Owners};
use super::patterns::Lazy;
use super::rules::{RULES, Rule, Test};
use super::wrappers::without_wrapper;

/// From worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Says that earlier trouble was overcome, or is about to be tried again.
    Recovery,
    /// Has the words of an error without being one: a stack frame, a passing test, quoted source.
    Noise,
    Warning,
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
    const { assert!(RULES.len() <= Owners::BITS as usize) };
    Needles::new(RULES.iter().enumerate().flat_map(|(owner, rule)| {
        rule.needles.split('|').map(move |text| Needle {
            text,
            owner,
            is_whole_word: matches!(rule.test, Test::WholeWord),
        })
    }))
});

fn rule_for(text: &str) -> Option<&'static Rule> {
    let text = text.trim_ascii();
    let mut owners = NEEDLES.owners(text.as_bytes());
    while owners != 0 {
        let rule = &RULES[owners.trailing_zeros() as usize];
        let is_match = match &rule.test {
            Test::Pattern(pattern) => pattern.is_match(text),
            Test::Function(function) => function(text),
            Test::WholeWord => true,
        };
        if is_match {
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
    /// The indentation of an open Python traceback, to which its exception returns.
    traceback: Option<usize>,
}

impl Ranker {
    pub fn rank(&mut self, line: &Line) -> Rank {
        if line.is_blank() {
            return Rank::Plain;
        }
        let announced = self.announced.take();
        let is_exception = self.traceback.take_if(|indent| line.indent() <= *indent).is_some();
        match rule_for(line.trimmed) {
            Some(rule) if rule.is_heading => {
                self.announced = Some(rule.rank.max(announced.unwrap_or_default()));
                Rank::Target
            }
            Some(rule) if rule.rank == Rank::Generic => {
                self.traceback = line.trimmed.starts_with("Traceback (").then(|| line.indent());
                Rank::Generic
            }
            rule => match rule.map_or(Rank::Plain, |rule| rule.rank) {
                Rank::Plain | Rank::Hint | Rank::Error if is_exception => Rank::Specific,
                rank => rank.max(announced.unwrap_or(Rank::Recovery)),
            },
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
        _ => is_stock_phrase(line),
    }
}

/// Whether a reader who is looking for errors would stop at a line with this body.
pub fn looks_like_error(body: &[u8]) -> bool {
    let mut scratch = Vec::new();
    let text = plain_text(body, &mut scratch);
    let text = without_wrapper(&text);
    !is_progress(text) && Rank::of(text) >= Rank::Target
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_asks_for_something() {
        for rule in &RULES {
            if let Test::Pattern(pattern) = &rule.test {
                assert_eq!(pattern.is_match(""), pattern.regex().as_str().is_empty(), "{}", rule.needles);
            }
        }
    }

    #[test]
    fn what_any_job_prints_is_generic() {
        let lines = [
            "",
            "-----",
            "##[error]Process completed with exit code 1.",
            "ninja: build stopped: subcommand failed.",
            "make[2]: *** [src/Makefile:12: all] Error 2",
            "To reproduce this failure locally, follow the steps below",
            "BUILD FAILED in 3m 2s",
            "1 error generated.",
            "The operation was canceled.",
            "===== 1 failed, 80 passed in 9.12s =====",
            "99% tests passed, 1 tests failed out of 590",
            "collect2: error: ld returned 1 exit status",
            "error: could not compile `demo` (lib) due to 2 previous errors",
            "One or more jobs that this one needs did not succeed.",
            "Segmentation fault (core dumped)",
            "The process '/usr/bin/git' failed with exit code 128",
            "# error: command failed with exit status: 1",
        ];
        assert_eq!(lines.into_iter().filter(|line| !is_generic(line)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_line_with_its_own_facts_is_not() {
        let lines = [
            "error: feed returned HTTP 503 for package x",
            "Expected 1, got 2",
            "a.c:1:1: error: too few arguments",
            "FAILED: src/a.o",
            "make: *** No rule to make target 'a.h'.  Stop.",
            "error: the key has expired. See the log above",
        ];
        assert_eq!(lines.into_iter().filter(|line| is_generic(line)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn the_viewer_stops_at_errors_only() {
        for line in [
            "\x1b[1ma.c:1:1: \x1b[31merror: \x1b[0mno type",
            "[  FAILED  ] A.B (1 ms)",
            "a.cc:8: Failure",
            "FAIL: A :: b.c (1 of 2)",
        ] {
            assert!(looks_like_error(line.as_bytes()), "{line}");
        }
        for line in [
            "cc -Werror -c error_codes.c",
            "a.c:1:1: warning: unused 'error'",
            "-- Performing Test X - Failed",
            "XFAIL: A :: b.c (1 of 2)",
        ] {
            assert!(!looks_like_error(line.as_bytes()), "{line}");
        }
    }
}
