//! Issues that maintainers have labelled to match failures by themselves, with no comment needed.

use std::sync::Arc;

use itertools::Itertools;

use super::{Failure, Identity, naming};
use crate::model::{Issue, Text};
use crate::refs::{self, ErrorMatcher, Signature};
use crate::scan;

/// A pattern that matches any of these would excuse any failure.
const GENERIC_LINES: [&str; 18] = [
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
    "a.cpp:1:1: error: ",
    "a.cpp(1,1): fatal error ",
    "Error: ",
    "Expected equality of these values:",
    "Assertion failed",
    "AssertionError: ",
    "Traceback (most recent call last):",
    "Segmentation fault (core dumped)",
];

/// The search API refuses a query longer than 256 characters.
const LONGEST_PHRASE: usize = 200;

pub struct KnownBuildError<'a> {
    pub issue: &'a Arc<Issue>,
    matcher: ErrorMatcher,
}

impl<'a> KnownBuildError<'a> {
    pub fn of(issue: &'a Arc<Issue>) -> Option<Self> {
        let Signature::KnownBuildError(matcher) = refs::signature(issue)? else { return None };
        // Each part of a list may take a line from its own copy.
        (!matcher.matches(&GENERIC_LINES.repeat(refs::MOST_PARTS))).then_some(Self { issue, matcher })
    }

    /// Those of `known` whose pattern matches the failure's own lines, and no generic one.
    pub fn matching<'k>(known: &'k [Self], failure: &Failure) -> Vec<&'k Self> {
        if known.is_empty() {
            return Vec::new();
        }
        let excerpt = failure.excerpt();
        let (lines, around) = match (failure.test(), &failure.identity) {
            (Some(test), _) => {
                let error = test.error.iter().filter(|error| !test.excerpt.iter().any(|line| line.line == error.line));
                let output = test.excerpt.iter().chain(error).map(|line| line.text.as_str());
                (std::iter::once(test.name.as_str()).chain(output).collect_vec(), Vec::new())
            }
            // The lines around an error may be another matter, such as a download that a retry overcame.
            (None, Identity::Error(_)) => (
                excerpt.iter().map(|line| line.text.as_str()).collect(),
                excerpt.iter().filter(|line| Some(line.line) != failure.line).map(|line| line.text.as_str()).collect(),
            ),
            _ => return Vec::new(),
        };
        let matches = |Self { matcher, .. }: &&Self| {
            (failure.error.as_ref().is_some_and(|error| matcher.matches_alone(error))
                || (matcher.matches(&lines) && !matcher.matches(&around)))
                && !excerpt.iter().any(|line| matcher.matches_alone(&line.text) && scan::is_generic(&line.text))
        };
        known.iter().filter(matches).collect()
    }
}

/// The test that a labelled `DISABLED` issue is about.
pub struct DisabledTest {
    test: Text,
    class: Option<Text>,
}

impl DisabledTest {
    pub fn of(issue: &Issue) -> Option<Self> {
        match refs::signature(issue)? {
            Signature::DisabledTest { test, class } => Some(Self { test, class }),
            Signature::KnownBuildError(_) => None,
        }
    }

    /// Whether the title gives the test's function, and no class.
    pub fn is_function_of(&self, name: &str) -> bool {
        self.class.is_none() && naming::method_of(name) == Some(&self.test)
    }

    /// Whether it is the test printed as `name`.
    pub fn is(&self, name: &str) -> bool {
        let has_part = |wanted: &str| name.split([' ', '(', ')', '.', ':']).any(|part| part == wanted);
        name.contains(self.test.as_str())
            && (scan::whole_name(name) == self.test.as_str()
                || self.class.as_ref().is_some_and(|class| has_part(&self.test) && has_part(class)))
    }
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
