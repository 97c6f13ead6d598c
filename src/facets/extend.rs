//! Facets, values and words from config.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::table::{Meaning, Role, Sense, Table, Value};
use super::{NO_VALUE, RESERVED_KEYS, Rules, is_key};
use crate::model::{Text, facet};

/// Facet, then value, then the words that stand for it.
pub type ExtraWords = BTreeMap<String, BTreeMap<String, Vec<String>>>;

const MAX_FACETS: usize = 32;
const MAX_VALUES: usize = 1_000;
const MAX_WORDS: usize = 100;
const MAX_LENGTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("[facets.{facet}]: {fault}")]
pub struct RuleError {
    pub facet: String,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("filters already use this key; give the facet another name")]
    Reserved,
    #[error("name the facet with up to {MAX_LENGTH} letters, digits, `-` or `_`, starting with a letter")]
    FacetName,
    #[error("`{NO_VALUE}` means \"no value\" in a filter; give the value another name")]
    ValueIsNone,
    #[error("`{0}` cannot be a value or a word; use up to {MAX_LENGTH} characters, with a letter or digit among them")]
    Spelling(Text),
    #[error("there can be at most {MAX_FACETS} facets and {MAX_VALUES} values in all; remove some")]
    TooManyValues,
    #[error("`{0}` has more than {MAX_WORDS} words; remove some")]
    TooManyWords(Text),
}

impl Rules {
    /// These rules, plus new facets, new values, or new words for a value.
    pub fn extended(&self, extra: &ExtraWords) -> Result<Self, RuleError> {
        if extra.is_empty() {
            return Ok(self.clone());
        }
        let mut table = Table::clone(&self.0);
        for (name, values) in extra {
            let added = table.add_words(&name.to_lowercase(), values);
            added.map_err(|fault| RuleError { facet: quotable(name).to_string(), fault })?;
        }
        Ok(Self(Arc::new(table)))
    }
}

impl Table {
    fn add_words(&mut self, facet: &str, values: &BTreeMap<String, Vec<String>>) -> Result<(), Fault> {
        let facet = self.find_or_add_facet(facet)?;
        for (name, words) in values {
            let value = self.find_or_add_value(facet, spelling(name)?.into())?;
            if words.len() > MAX_WORDS {
                return Err(Fault::TooManyWords(quotable(name)));
            }
            // Nothing says that a user's word is not also ordinary English.
            let meaning = Meaning::Names(Sense { value, role: Role::Everyday, kind: None });
            for word in words {
                let word = spelling(word)?;
                self.lexicon.add_literal(&word, &meaning);
                self.values[value].aliases.push(word);
            }
        }
        Ok(())
    }

    fn find_or_add_facet(&mut self, name: &str) -> Result<usize, Fault> {
        if RESERVED_KEYS.contains(&name) || name == facet::WORKFLOW {
            return Err(Fault::Reserved);
        }
        if !is_key(name) || name.chars().count() > MAX_LENGTH {
            return Err(Fault::FacetName);
        }
        let known = self.facet_index(name);
        known.map_or_else(|| push_within(&mut self.facets, name.into(), MAX_FACETS), Ok)
    }

    fn find_or_add_value(&mut self, facet: usize, name: Text) -> Result<usize, Fault> {
        if name.as_str() == NO_VALUE {
            return Err(Fault::ValueIsNone);
        }
        let known = self.values.iter().position(|value| value.facet == facet && value.name == name);
        known.map_or_else(|| push_within(&mut self.values, Value { facet, name, ..Value::default() }, MAX_VALUES), Ok)
    }
}

fn push_within<T>(items: &mut Vec<T>, item: T, limit: usize) -> Result<usize, Fault> {
    if items.len() == limit {
        return Err(Fault::TooManyValues);
    }
    items.push(item);
    Ok(items.len() - 1)
}

fn spelling(raw: &str) -> Result<String, Fault> {
    let word = Text::line(raw).trim().to_lowercase();
    let is_valid = word.contains(char::is_alphanumeric) && word.chars().count() <= MAX_LENGTH;
    is_valid.then_some(word).ok_or_else(|| Fault::Spelling(quotable(raw)))
}

/// A repository's config is remote text, of any length.
fn quotable(raw: &str) -> Text {
    raw.chars().take(MAX_LENGTH).collect::<String>().into()
}
