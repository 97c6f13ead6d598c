//! Issues that maintainers have labelled to match failures by themselves, with no comment needed.

use std::sync::Arc;

use itertools::Itertools;

use super::{Failure, Identity};
use crate::model::{Issue, Text};
use crate::refs::{self, ErrorMatcher, Signature};
use crate::scan;

/// A pattern that matches any of these would excuse any failure.
const GENERIC_LINES: [&str; 10] = [
    "",
    "Process completed with exit code 1.",
    "##[error]Process completed with exit code 1.",
    "The operation was canceled.",
    "ninja: build stopped: subcommand failed.",
    "make: *** [Makefile:2: all] Error 2",
    "1 error generated.",
    "Build FAILED.",
    "error: test failed",
    "Failure",
];

/// The search API refuses a query longer than 256 characters.
const LONGEST_PHRASE: usize = 200;

pub struct KnownBuildError<'a> {
    pub issue: &'a Arc<Issue>,
    matcher: ErrorMatcher,
}

impl<'a> KnownBuildError<'a> {
    pub fn of(issue: &'a Arc<Issue>) -> Option<Self> {
        match refs::signature(issue)? {
            Signature::KnownBuildError(matcher) if !GENERIC_LINES.iter().any(|line| matcher.matches_alone(line)) => {
                Some(Self { issue, matcher })
            }
            _ => None,
        }
    }

    pub fn matches(&self, failure: &Failure) -> bool {
        let matches_nothing_generic = || {
            !failure.excerpt().iter().any(|line| self.matcher.matches_alone(&line.text) && scan::is_generic(&line.text))
        };
        let matches = match (failure.test(), &failure.identity, &failure.error) {
            (Some(test), ..) => {
                let output = test.excerpt.iter().chain(&test.error).map(|line| line.text.as_str());
                self.matcher.matches(&std::iter::once(test.name.as_str()).chain(output).collect_vec())
            }
            // The lines around an error may be another matter, such as a download that a retry overcame.
            (None, Identity::Error(_), Some(error)) => {
                let lines = |with_error: bool| {
                    let kept = failure.excerpt().iter().filter(|line| with_error || Some(line.line) != failure.line);
                    kept.map(|line| line.text.as_str()).collect_vec()
                };
                self.matcher.matches(&[error])
                    || (self.matcher.matches(&lines(true)) && !self.matcher.matches(&lines(false)))
            }
            _ => false,
        };
        matches && matches_nothing_generic()
    }
}

/// Whether `issue` is a labelled `DISABLED` issue for the test printed as `name`.
pub fn disables(issue: &Issue, name: &str) -> bool {
    let Some(Signature::DisabledTest { test, class }) = refs::signature(issue) else { return false };
    let has_part = |wanted: &str| name.split([' ', '(', ')', '.', ':']).any(|part| part == wanted);
    scan::whole_name(name) == test.as_str() || class.is_some_and(|class| has_part(&test) && has_part(&class))
}

/// The words to search issues for. Python's runners and `DISABLED` titles place a test's class differently, so there
/// it is the function alone.
pub fn search_phrase(test: &str) -> Option<Text> {
    let name = scan::whole_name(test);
    let name = match name.split_once(" (") {
        Some((function, _)) if function.starts_with("test") => function,
        _ if test.contains(".py::") => name.split('[').next()?.rsplit("::").next()?,
        _ => name,
    };
    let mut length = 0;
    let words = name.split(|character: char| !character.is_alphanumeric() && !"_./-".contains(character));
    let phrase = words.filter(|word| !word.is_empty()).take_while(|word| {
        length += word.len() + 1;
        length <= LONGEST_PHRASE
    });
    Some(Text::from(phrase.collect_vec().join(" "))).filter(|phrase| phrase.contains(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_phrase_holds_no_search_syntax() {
        assert_eq!(search_phrase("a\" repo:other/x \"b").unwrap().as_str(), "a repo other/x b");
        assert_eq!(search_phrase("t/test_a.py::TestA::test_b[x::y]").unwrap().as_str(), "test_b");
        assert_eq!(search_phrase("\"\" ::"), None);
        assert!(search_phrase(&"word ".repeat(200)).unwrap().len() <= LONGEST_PHRASE);
    }
}
