//! Shortens long job names so that they stay distinguishable.

use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::fit;
use crate::model::Text;

/// A name is told apart from this many on each side. Alike names are listed together, so the others differ anyway.
const NEIGHBOURS: usize = 100;

/// A set of a name's words, a bit for each.
type Words = u64;

pub struct NameShortener {
    hasher: RandomState,
    /// Each name, with its words' hashes once they are needed.
    names: Vec<(Text, OnceCell<Vec<u64>>)>,
}

/// Each word with the separators that follow it. The last that a set can hold takes all the rest.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| matches!(character, ' ' | ',' | '/' | '(' | ')' | '_');
    let mut rest = name;
    (1..=Words::BITS).map_while(move |number| {
        let gap = rest.find(is_separator).filter(|_| number < Words::BITS).unwrap_or(rest.len());
        let end = rest[gap..].find(|character| !is_separator(character)).map_or(rest.len(), |length| gap + length);
        let word;
        (word, rest) = rest.split_at(end);
        (!word.is_empty()).then_some(word)
    })
}

impl NameShortener {
    pub fn new(names: impl Iterator<Item = Text>) -> Self {
        Self { hasher: RandomState::new(), names: names.map(|name| (name, OnceCell::new())).collect() }
    }

    /// Leaves out the words that tell the least, but never the last one that sets the name apart from a neighbour.
    pub fn shorten(&self, index: usize, width: usize) -> String {
        let name = self.names[index].0.as_str();
        if name.width() <= width {
            return name.into();
        }
        let words = words(name).map(|word| (word, word.width())).collect_vec();
        let spell = |kept: Words| {
            let words = words.iter().enumerate().map(move |(bit, word)| (kept >> bit & 1 == 1).then_some(*word));
            words.dedup_by(|one, next| one.or(*next).is_none()).map(|word| word.unwrap_or(("…", 1)))
        };
        let fits = |kept: Words| spell(kept).map(|(_, width)| width).sum::<usize>() <= width;
        let differences = self.differences(index);
        let tells = |bit: &usize| differences.iter().filter(|difference| *difference >> bit & 1 == 1).count();

        let mut kept = Words::MAX;
        for bit in (1..words.len()).rev().sorted_by_cached_key(tells) {
            let without = kept & !(1 << bit);
            if !fits(kept) && differences.iter().all(|difference| difference & without != 0) {
                kept = without;
            }
        }
        // A long word may have made more room than was needed.
        let kept = (1..words.len()).fold(kept, |kept, bit| if fits(kept | 1 << bit) { kept | 1 << bit } else { kept });
        fit::clip_middle(&spell(kept).map(|(word, _)| word).collect::<String>(), width)
    }

    /// For each neighbour that starts with the same word: the words of this name that it does not share.
    fn differences(&self, index: usize) -> Vec<Words> {
        let own = self.hashes(index);
        let neighbours =
            (index.saturating_sub(NEIGHBOURS)..self.names.len().min(index + NEIGHBOURS)).map(|at| self.hashes(at));
        let differences = neighbours.filter(|other| other.first() == own.first()).map(|other| {
            // In names of one shape the place counts too: `(ON, OFF)` is not `(OFF, ON)`.
            let differs = |bit: &usize| {
                if other.len() == own.len() { other[*bit] != own[*bit] } else { !other.contains(&own[*bit]) }
            };
            (0..own.len()).filter(differs).fold(0, |words, bit| words | 1 << bit)
        });
        differences.filter(|difference| *difference != 0).collect()
    }

    fn hashes(&self, index: usize) -> &[u64] {
        let (name, hashes) = &self.names[index];
        hashes.get_or_init(|| words(name).map(|word| self.hasher.hash_one(word)).collect())
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    fn shortened(names: impl Iterator<Item = String>, width: usize) -> Vec<String> {
        let shortener = NameShortener::new(names.map(Text::from));
        let short = (0..shortener.names.len()).map(|index| shortener.shorten(index, width)).collect_vec();
        assert!(short.iter().all_unique() && short.iter().all(|name| name.width() <= width), "{short:#?}");
        short
    }

    #[test]
    fn names_that_differ_in_the_middle_stay_apart() {
        let names = iproduct!(["gcc", "clang"], ["ON", "OFF"], ["ON", "OFF"]).map(|(compiler, shared, checked)| {
            format!(
                "Adapters / Build and test on hardware ({compiler}, ubuntu-22.04, {shared}, {checked}, default options)"
            )
        });
        assert_eq!(shortened(names, 44)[0], "Adapters / Build and test …gcc, …ON, ON, …");
    }

    #[test]
    fn a_common_word_stays_if_nothing_else_tells_two_names_apart() {
        let names = iproduct!(["11.8", "12.4"], 7..19, ["14", "17"], ["Build", "Test"]).map(|(toolkit, gcc, standard, step)| {
            format!("Library CUDA{toolkit}-gcc / build and test linux ({standard}, {toolkit}, amd64, gcc, {gcc}) / {step} amd64/gcc{gcc}/C++{standard}")
        });
        assert_eq!(shortened(names, 50).len(), 96);
    }
}
