//! Whether a text names a test or a check: wholly, and never as part of a longer name.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use crate::model::Text;
use crate::scan;

/// Finds any of many names in one pass over a text.
///
/// It is built for every judgement, over up to 50,000 names and for short texts, where an automaton costs too much.
#[derive(Default)]
pub struct Names<'a> {
    by_spelling: HashMap<Cow<'a, str>, Vec<&'a Text>>,
    /// The lengths of the spellings that open with each word or symbol.
    lengths: HashMap<String, BTreeSet<usize>>,
    any_case: bool,
}

impl<'a> Names<'a> {
    pub fn of_tests(tests: impl Iterator<Item = &'a Text>) -> Self {
        let mut names = Self::default();
        let mut by_method: HashMap<_, Vec<_>> = HashMap::new();
        for test in tests.unique() {
            method_of(test).into_iter().for_each(|method| by_method.entry(method).or_default().push(test));
            let whole = scan::whole_name(test);
            let plain = [test.as_str(), whole].into_iter().dedup().map(Cow::from);
            let portable = test.contains('\\').then(|| [test, whole].map(|name| name.replace('\\', "/")));
            let unspaced = test.contains(" :: ").then(|| test.replacen(" :: ", "::", 1));
            let others = portable.into_iter().flatten().chain(unspaced).chain(python_spellings(test, whole));
            plain.chain(others.map(Cow::from)).for_each(|spelling| names.add(spelling, test));
        }
        // A method alone names a test only where no other failing test has that name.
        for (method, tests) in by_method {
            if tests.iter().map(|test| scan::whole_name(test)).all_equal() && !names.by_spelling.contains_key(method) {
                tests.into_iter().for_each(|test| names.add(method.into(), test));
            }
        }
        names
    }

    pub fn of_checks(checks: impl Iterator<Item = &'a Text>) -> Self {
        let mut names = Self { any_case: true, ..Self::default() };
        checks.unique().for_each(|name| names.add(name.to_ascii_lowercase().into(), name));
        names
    }

    fn add(&mut self, spelling: Cow<'a, str>, name: &'a Text) {
        let Some((_, opening)) = tokens(&spelling).next() else { return };
        self.lengths.entry(opening.into()).or_default().insert(spelling.len());
        self.by_spelling.entry(spelling).or_default().push(name);
    }

    pub fn occurrences(&self, text: &str) -> Vec<(&'a Text, Range<usize>)> {
        let text = if self.any_case { Cow::from(text.to_ascii_lowercase()) } else { text.into() };
        let mut found = Vec::new();
        for (start, token) in tokens(&text) {
            for range in self.lengths.get(token).into_iter().flatten().map(|length| start..start + length) {
                let spelling = text.get(range.clone()).filter(|_| stands_alone(&text, range.clone()));
                let names = spelling.and_then(|spelling| self.by_spelling.get(spelling));
                found.extend(names.into_iter().flatten().map(|name| (*name, range.clone())));
            }
        }
        found
    }

    pub fn found_in(&self, text: &str) -> HashSet<Text> {
        self.occurrences(text).into_iter().map(|(name, _)| name.clone()).collect()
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

/// A pytest test's name without its class, if it has one.
pub fn method_of(test: &str) -> Option<&str> {
    let (_, whole) = test.split_once(".py::")?;
    Some(&whole[whole.split('[').next()?.rfind("::")? + 2..])
}

/// pytest and unittest each place a test's class in their own way, and people quote either.
fn python_spellings(test: &str, whole: &str) -> Vec<String> {
    let with_class =
        |class: &str, function: &str| vec![format!("{class}.{function}"), format!("{function} (__main__.{class})")];
    if let Some((path, _)) = test.split_once(".py::") {
        let mut spellings = whole.split_once("::").map(|(class, rest)| with_class(class, rest)).unwrap_or_default();
        spellings.extend(path.rsplit_once(['/', '\\']).map(|(_, file)| format!("{file}.py::{whole}")));
        return spellings;
    }
    let parts = test.strip_suffix(')').and_then(|test| test.split_once(" ("));
    let Some((function, path)) = parts.filter(|(function, _)| function.starts_with("test")) else { return Vec::new() };
    let path = path.strip_suffix(function).and_then(|path| path.strip_suffix('.')).unwrap_or(path);
    let Some((_, class)) = path.rsplit_once('.') else { return Vec::new() };
    [with_class(class, function), vec![format!("{path}.{function}"), format!("{class}::{function}")]].concat()
}

/// Each word, and each other character, with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &text[start..];
        let word = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
        let length = word.max(rest.chars().next()?.len_utf8());
        start += length;
        Some((start - length, &rest[..length]))
    })
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether the characters next to a match, read away from it, carry its name on.
fn continues_name(mut neighbours: impl Iterator<Item = char>) -> bool {
    match neighbours.next() {
        Some('.' | '/' | '\\' | '-' | '#' | '$' | '+') => neighbours.next().is_some_and(is_word_character),
        Some(':') => neighbours.next() == Some(':') && neighbours.next().is_some_and(is_word_character),
        next => next.is_some_and(is_word_character),
    }
}

pub fn stands_alone(text: &str, range: Range<usize>) -> bool {
    let after = &text[range.end..];
    let has_parameters =
        after.starts_with(['[', '<', '(']) && !["</", "<br", "()"].iter().any(|it| after.starts_with(it));
    !has_parameters && !continues_name(after.chars()) && !continues_name(text[..range.start].chars().rev())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(test: &str, text: &str) -> bool {
        !Names::of_tests([Text::from(test)].iter()).found_in(text).is_empty()
    }

    #[test]
    fn a_whole_name_is_found_among_punctuation() {
        for text in
            ["(`Cache.Evicts`)", "It is Cache.Evicts.", "Cache.Evicts: again", "<b>Cache.Evicts</b>", "é Cache.Evicts…"]
        {
            assert!(names("Cache.Evicts", text), "{text}");
        }
        assert!(names("SYCL :: Queue/wait.cpp", "Queue/wait.cpp hangs"));
        assert!(names(r"SYCL :: Queue\wait.cpp", "Queue/wait.cpp hangs"));
    }

    #[test]
    fn a_python_test_is_found_in_either_runners_spelling() {
        for test in ["tests/test_io.py::TestIo::test_read", "test_read (test_io.TestIo.test_read)"] {
            for text in ["TestIo::test_read", "TestIo.test_read", "test_read (__main__.TestIo)"] {
                assert!(names(test, text), "{test} in {text}");
            }
            assert!(!names(test, "TestNet.test_read"), "{test}");
        }
        assert!(names("tests/test_io.py::test_read", "FAILED test_io.py::test_read - boom"));
    }

    #[test]
    fn part_of_a_longer_name_is_not_found() {
        let longer = ["Cache.EvictsAll", "LruCache.Evicts", "Cache.Evicts/3", "Big/Cache.Evicts", "Cache.Evicts_2"];
        for text in longer.into_iter().chain(["Cache.Evicts-slow", "Cache.Evicts(size: 2)", "Cache.Evicts<int>"]) {
            assert!(!names("Cache.Evicts", text), "{text}");
        }
        assert!(!names("SYCL :: Queue/wait.cpp", "Graph/Queue/wait.cpp hangs"));
        assert!(!names("tests/test_io.py::test_read", "tests/test_net.py::test_read"));
        assert!(!names("tests/test_io.py::test_read", "test_read[gzip]"));
    }
}
