//! Shortens long job names so that they stay distinguishable.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::fit;

/// Shorter names fit wherever a list is usable, so they need not be counted.
const SHORTEST_COUNTED: usize = 32;

/// Knows how many names of each family hold each word. The names of a family start with the same word.
pub struct NameShortener {
    hasher: RandomState,
    frequency: HashMap<u64, usize>,
}

/// Each word with the separators that follow it.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| matches!(character, ' ' | ',' | '/' | '(' | ')' | '_');
    let mut rest = name;
    std::iter::from_fn(move || {
        let gap = rest.find(is_separator).unwrap_or(rest.len());
        let end = rest[gap..].find(|character| !is_separator(character)).map_or(rest.len(), |length| gap + length);
        let word;
        (word, rest) = rest.split_at(end);
        (!word.is_empty()).then_some(word)
    })
}

impl NameShortener {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let hasher = RandomState::new();
        let long = names.filter(|name| name.len() >= SHORTEST_COUNTED);
        let frequency = long.flat_map(|name| keys(&hasher, name)).counts();
        Self { hasher, frequency }
    }

    /// Leaves out the words that most of the name's family share, since those tell the least.
    pub fn shorten(&self, name: &str, width: usize) -> String {
        if name.width() <= width {
            return name.into();
        }
        let words = words(name).collect_vec();
        let frequency = keys(&self.hasher, name).map(|key| self.frequency.get(&key).copied().unwrap_or(1));
        let commonest = frequency.enumerate().skip(1).filter(|(_, names)| *names > 1);
        let mut is_kept = vec![true; words.len()];
        let mut short = name.to_owned();
        for (index, _) in commonest.sorted_by_key(|(_, names)| std::cmp::Reverse(*names)) {
            is_kept[index] = false;
            let kept = words.iter().zip(&is_kept).map(|(word, is_kept)| is_kept.then_some(*word));
            short = kept.dedup_by(|one, next| one.or(*next).is_none()).map(|word| word.unwrap_or("…")).collect();
            if short.width() <= width {
                break;
            }
        }
        fit::clip_middle(&short, width)
    }
}

fn keys(hasher: &RandomState, name: &str) -> impl Iterator<Item = u64> {
    let family = hasher.hash_one(words(name).next());
    words(name).map(move |word| family ^ hasher.hash_one(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_the_middle_stay_apart() {
        let names = itertools::iproduct!(["gcc", "clang"], ["Debug", "Release"], ["shared", "static"])
            .map(|(compiler, build, linking)| {
                format!("Adapters / Build and test on hardware ({compiler}, ubuntu-22.04, {build}, default options, {linking}, sanitizers off)")
            })
            .collect_vec();
        let shortener = NameShortener::new(names.iter().map(String::as_str));
        let short = names.iter().map(|name| shortener.shorten(name, 44)).collect_vec();
        assert!(short.iter().all_unique() && short.iter().all(|name| name.width() <= 44), "{short:#?}");
        assert_eq!(short[0], "Adapters / …gcc, …Debug, …shared, …off)");
    }
}
