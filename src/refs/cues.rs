//! The phrases that tell what a sentence says, from `assets/claim-cues.toml`, which describes each of them.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

const TABLE: &str = include_str!("../../assets/claim-cues.toml");

pub static CUES: LazyLock<Cues> = LazyLock::new(|| toml::from_str(TABLE).expect("the bundled cues are valid"));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Cues {
    pub not_trackers: HashSet<String>,
    pub counted: HashSet<String>,
    pub faulty: HashSet<String>,
    pub fillers: HashSet<String>,
    pub anywhere: Anywhere,
    pub before: Before,
    pub after: After,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Anywhere {
    pub failure: Cue<ANYWHERE>,
    pub harmless: Cue<ANYWHERE>,
    pub trouble: Cue<ANYWHERE>,
    pub ci: Cue<ANYWHERE>,
    pub platform: Cue<ANYWHERE>,
    pub excuse: Cue<ANYWHERE>,
    pub disowns: Cue<ANYWHERE>,
    pub question: Cue<ANYWHERE>,
    pub retraction: Cue<ANYWHERE>,
    pub housekeeping: Cue<ANYWHERE>,
    pub grammar: Cue<ANYWHERE>,
    pub contrast: Cue<ANYWHERE>,
    pub failure_label: Cue<ANYWHERE>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Before {
    pub closes: Cue<BEFORE>,
    pub closes_not: Cue<BEFORE>,
    pub fixed_elsewhere: Cue<BEFORE>,
    pub denies: Cue<RIGHT_BEFORE>,
    pub background: Cue<BEFORE>,
    pub blames: Cue<BEFORE>,
    pub offers: Cue<BEFORE>,
    pub points: Cue<BEFORE>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct After {
    pub closes: Cue<AFTER>,
    pub denies: Cue<AFTER>,
    pub background: Cue<AFTER>,
    pub offers: Cue<AFTER>,
    pub verbs: Cue<AFTER>,
    pub points: Cue<AFTER>,
}

const ANYWHERE: u8 = 0;
const BEFORE: u8 = 1;
const RIGHT_BEFORE: u8 = 2;
const AFTER: u8 = 3;

/// Phrases to look for in one place, compiled when first needed.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Cue<const PLACE: u8> {
    phrases: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl<const PLACE: u8> Cue<PLACE> {
    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(&self.phrases, PLACE))
    }

    /// `words` is in the form that `words::plain` gives.
    pub fn is_in(&self, words: &str) -> bool {
        self.regex().is_match(words.as_bytes())
    }
}

fn compile(phrases: &[String], place: u8) -> Regex {
    let phrases = phrases.join("|").replace("~ ", "(?:[a-z0-9]+ ){0,4}");
    let pattern = match place {
        BEFORE => format!(r"(?:^| )(?:{phrases}) (?:[:(] )*(?:(?:issue|pr|pull request|ticket|here) (?:[:(] )*)?$"),
        RIGHT_BEFORE => format!(r"(?:^| )(?:{phrases}) (?:(?:issue|pr|pull request|ticket) )?$"),
        AFTER => format!(r"^ (?:[),] )*(?:(?:which|that) )?(?:{phrases}) "),
        _ => format!(r"(?:^| )(?:{phrases}) "),
    };
    RegexBuilder::new(&pattern).unicode(false).build().expect("the bundled cues are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_compiles_and_needs_words() {
        let table: toml::Table = toml::from_str(TABLE).unwrap();
        for (section, place) in [("anywhere", ANYWHERE), ("before", BEFORE), ("after", AFTER)] {
            for (name, phrases) in table[section].as_table().unwrap() {
                let phrases: Vec<String> = phrases.clone().try_into().unwrap();
                assert!(!compile(&phrases, place).is_match(b" zebra "), "{section}.{name}");
            }
        }
    }
}
