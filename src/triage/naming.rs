//! Whether a text names a test, a check or an error: wholly, and never as part of a longer name.

use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use itertools::Itertools;

use crate::model::Text;
use crate::scan;

/// Finds any of many names in one pass over a text.
pub struct Names {
    finder: Option<AhoCorasick>,
    /// For each spelling in the finder, the name that it stands for.
    names: Vec<Text>,
}

impl Names {
    /// A test is named as its runner prints it, or without the runner's prefix.
    pub fn of_tests<'a>(tests: impl Iterator<Item = &'a Text>) -> Self {
        Self::new(
            tests.unique().flat_map(|test| {
                [test.as_str(), scan::whole_name(test)].into_iter().dedup().map(move |spelling| (spelling, test))
            }),
            false,
        )
    }

    pub fn of_checks<'a>(checks: impl Iterator<Item = &'a Text>) -> Self {
        Self::new(checks.unique().map(|name| (name.as_str(), name)), true)
    }

    fn new<'a>(spellings: impl Iterator<Item = (&'a str, &'a Text)>, any_case: bool) -> Self {
        let (spellings, names): (Vec<_>, Vec<_>) = spellings
            .filter(|(spelling, _)| !spelling.is_empty())
            .map(|(spelling, name)| (spelling, name.clone()))
            .unzip();
        // The texts are short and the names may be many, so building fast matters more than matching fast.
        let mut builder = AhoCorasick::builder();
        let finder = builder
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .ascii_case_insensitive(any_case)
            .build(spellings)
            .ok();
        Self { finder, names }
    }

    fn occurrences<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a Text, Range<usize>)> {
        let matches = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        matches
            .filter(|found| stands_alone(text, found.range()))
            .map(|found| (&self.names[found.pattern().as_usize()], found.range()))
    }

    pub fn found_in(&self, text: &str) -> HashSet<Text> {
        self.occurrences(text).map(|(name, _)| name.clone()).collect()
    }

    /// Like `found_in`, for a long text where a name that is also an everyday word counts only as code.
    pub fn found_in_body(&self, text: &str) -> HashSet<Text> {
        let is_meant = |range: &Range<usize>| {
            let is_word = text[range.clone()].chars().skip(1).all(|letter| letter.is_lowercase());
            !is_word || text[..range.start].ends_with('`')
        };
        self.occurrences(text).filter(|(_, range)| is_meant(range)).map(|(name, _)| name.clone()).collect()
    }

    /// `text` with the names blanked out, since words inside a test's name say nothing about platforms.
    pub fn removed_from(&self, text: &str) -> String {
        let mut rest = text.to_owned();
        for (_, range) in self.occurrences(text) {
            rest.replace_range(range.clone(), &" ".repeat(range.len()));
        }
        rest
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether the characters next to a match, read away from it, carry its name on.
fn continues_name(mut neighbours: impl Iterator<Item = char>) -> bool {
    match neighbours.next() {
        Some('.' | '/' | '\\' | '-' | '#' | '$') => neighbours.next().is_some_and(is_word_character),
        Some(':') => neighbours.next() == Some(':') && neighbours.next().is_some_and(is_word_character),
        next => next.is_some_and(is_word_character),
    }
}

fn stands_alone(text: &str, range: Range<usize>) -> bool {
    let after = &text[range.end..];
    let has_parameters = after.starts_with('[') || (after.starts_with('<') && !after.starts_with("</"));
    !has_parameters && !continues_name(after.chars()) && !continues_name(text[..range.start].chars().rev())
}

/// An issue's lines, normalised as errors are.
pub struct QuotedErrors(Vec<(String, Option<String>)>);

impl QuotedErrors {
    /// Fewer words than this, without a file name, fit too many errors.
    const LEAST_WORDS: usize = 4;

    pub fn new(title: &str, body: &str) -> Self {
        let lines = std::iter::once(title).chain(body.lines()).filter(|line| !line.trim().is_empty());
        Self(lines.map(|line| (scan::signature(line), file_name(line))).collect())
    }

    /// Whether a line quotes `error` whole, or quotes its message and blames no other file.
    pub fn include(&self, error: &str) -> bool {
        let whole = scan::signature(error);
        let message = message_of(&whole).filter(|message| message.split_whitespace().count() >= Self::LEAST_WORDS);
        let file = file_name(error);
        let holds = |line: &str, part: &str| {
            line.match_indices(part).any(|(start, _)| stands_alone(line, start..start + part.len()))
        };
        self.0.iter().any(|(line, blamed)| {
            holds(line, &whole)
                || message.is_some_and(|message| holds(line, message) && (blamed.is_none() || *blamed == file))
        })
    }
}

fn file_name(line: &str) -> Option<String> {
    Some(scan::source_file(line)?.rsplit(['/', '\\']).next()?.to_owned())
}

/// What follows `error:` or `error C2039:` in a diagnostic.
pub fn message_of(error: &str) -> Option<&str> {
    let start = error.to_ascii_lowercase().match_indices("error").map(|(start, _)| start).find(|start| {
        let label = error[*start..].split(':').next().unwrap_or_default();
        !error[..*start].ends_with(is_word_character)
            && label.len() <= "error LNK0000 ".len()
            && !label.contains(['.', '/', '\\', '_'])
    })?;
    Some(error[start..].split_once(": ")?.1.trim()).filter(|message| !message.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(test: &str, text: &str) -> bool {
        !Names::of_tests([Text::from(test)].iter()).found_in_body(text).is_empty()
    }

    #[test]
    fn a_whole_name_is_found_among_punctuation() {
        for text in [
            "Cache.Evicts is flaky",
            "(`Cache.Evicts`)",
            "It is Cache.Evicts.",
            "Cache.Evicts: again",
            "<b>Cache.Evicts</b>",
        ] {
            assert!(names("Cache.Evicts", text), "{text}");
        }
        assert!(names("SYCL :: Queue/wait.cpp", "Queue/wait.cpp hangs"));
        assert!(names("tests/test_io.py::test_read", "FAILED tests/test_io.py::test_read - boom"));
    }

    #[test]
    fn part_of_a_longer_name_is_not() {
        for text in [
            "Cache.EvictsAll",
            "LruCache.Evicts",
            "Cache.Evicts/3",
            "Big/Cache.Evicts",
            "Cache.Evicts_2",
            "Cache.Evicts-slow",
        ] {
            assert!(!names("Cache.Evicts", text), "{text}");
        }
        assert!(!names("SYCL :: Queue/wait.cpp", "Graph/Queue/wait.cpp hangs"));
        assert!(!names("tests/test_io.py::test_read", "tests/test_net.py::test_read"));
        assert!(!names("tests/test_io.py::test_read", "test_read[gzip]"));
    }

    #[test]
    fn an_everyday_word_names_a_test_only_as_code() {
        assert!(!names("basic", "A basic problem with the queue"));
        assert!(names("basic", "The test `basic` hangs"));
    }

    #[test]
    fn an_error_is_quoted_by_its_message_unless_another_file_is_blamed() {
        let error = "/work/src/queue.cpp:12:3: error: no member named 'flush' in 'queue_t'";
        assert!(QuotedErrors::new("Build: no member named 'flush' in 'queue_t'", "").include(error));
        assert!(
            QuotedErrors::new("Broken", "```\n/x/queue.cpp:99:1: error: no member named 'flush' in 'queue_t'\n```")
                .include(error)
        );
        assert!(
            !QuotedErrors::new("Broken", "/x/other.cpp:1:1: error: no member named 'flush' in 'queue_t'")
                .include(error)
        );
        assert!(!QuotedErrors::new("no member named 'drain' in 'queue_t'", "").include(error));
    }
}
