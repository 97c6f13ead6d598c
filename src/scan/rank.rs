//! How well a line states a cause.

use std::sync::LazyLock;

use super::boilerplate::is_stock_phrase;
use super::line::{is_progress, plain_text};
use super::needles::{Needle, Needles, Owners};
use super::patterns::Lazy;
use super::rules::{QUOTATION, RULES, Rule, Test};
use super::shapes::{is_command, is_information, is_listing, is_quotation};
use super::wrappers::without_wrapper;

/// From worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Says that earlier trouble was overcome, or is about to be tried again.
    Recovery,
    /// The inside of a diff.
    Quoted,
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
    /// Points at a place in a file, without calling that an error.
    Finding,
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

pub fn rule_for(text: &str) -> Option<&'static Rule> {
    let text = text.trim_ascii();
    if is_command(text) {
        return None;
    }
    let mut owners = NEEDLES.owners(text.as_bytes());
    while owners != 0 {
        let rule = &RULES[owners.trailing_zeros() as usize];
        let is_match = match &rule.test {
            Test::Pattern(pattern) => pattern.is_match(text),
            Test::Function(function) => function(text),
            Test::WholeWord => true,
        };
        if is_match {
            let is_quoted = match rule.rank {
                Rank::Hint => is_listing(text) || is_quotation(text) || is_information(text),
                Rank::Target | Rank::Error | Rank::Specific => is_listing(text) || is_quotation(text),
                rank => rank > Rank::Specific && is_listing(text),
            };
            return Some(if is_quoted { &QUOTATION } else { rule });
        }
        owners &= owners - 1;
    }
    None
}

/// Whether any failed job might print `line`, so that it identifies nothing.
pub fn is_generic(line: &str) -> bool {
    /// Worth reporting, but two jobs that print one of these need not have the same fault.
    static VAGUE: Lazy = Lazy::new(concat!(
        r"^(Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Killed|Terminated)(: \d+)?( +\(core dumped\))?$",
        r"|files were modified by this hook|[Tt]he following [\w ]*:$",
    ));
    /// Passes on the failure of another program.
    static HEARSAY: Lazy =
        Lazy::new(r"\bexit|[Cc]ommand failed|ERR_PNPM_RECURSIVE|failure occurred|Compilation error|\.{3}Failed$");
    let line = line.trim();
    let line = line.strip_prefix("##[error]").unwrap_or(line);
    match Rank::of(line) {
        Rank::Generic => true,
        Rank::Target => HEARSAY.is_match(line),
        Rank::Plain => is_stock_phrase(line),
        _ => VAGUE.is_match(line) || is_stock_phrase(line),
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
            "error: Recipe `docs` failed on line 4 with exit code 1",
            "- files were modified by this hook",
            "ruff format.......Failed",
            "Formatting violations found in the following files:",
            "Scanned 9 pages and found 2 errors",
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
