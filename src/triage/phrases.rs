//! Looks for words and built-in cues in prose.

use regex::Regex;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn has_any(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| wanted.iter().any(|one| one.eq_ignore_ascii_case(word)))
}

/// `pattern` is built in, never outside input.
pub fn cue(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the built-in cues are valid")
}
