//! Gives a written term its meaning, from the rules and from the checks at hand.

use std::collections::HashMap;

use itertools::Itertools;
use regex::RegexBuilder;

use super::error::Advice;
use super::syntax::Written;
use super::words::{self, IS, NAME, PROPERTIES, STATE, STATES, Vocabulary};
use super::{FilterError, Term, Test, has};
use crate::facets::{NO_VALUE, RESERVED_KEYS, Rules};
use crate::model::{Check, Text};

type ByLowerCase = HashMap<String, Vec<Text>>;

pub struct Resolver<'a> {
    pub rules: &'a Rules,
    pub checks: &'a [Check],
}

impl<'a> Resolver<'a> {
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.rules.facet_names().chain(RESERVED_KEYS)
    }

    pub fn finished(&self, term: &Written) -> Result<Term, FilterError> {
        let key = self.key_of(term)?;
        term.require_finished()?;
        let test = match key {
            NAME => name_test(&term.values)?,
            STATE => Test::State(select(STATE, STATES, &term.values)?),
            IS => Test::Is(select(IS, PROPERTIES, &term.values)?),
            facet => self.facet_test(facet, &term.values)?,
        };
        Ok(Term { negated: term.negated, test })
    }

    /// Reads the last value as the start of one. `None` while there is nothing to filter on.
    pub fn unfinished(&self, mut term: Written) -> Result<Option<Term>, FilterError> {
        let key = self.key_of(&term)?;
        term.has_open_quote = false;
        if let Some(last) = term.values.pop().filter(|last| !last.is_empty()) {
            let completions = if self.is_whole(key, &last) { Vec::new() } else { self.completions(key, &last) };
            if completions.is_empty() && !self.is_on_the_way(key, &last) {
                term.values.push(last);
            }
            term.values.extend(completions.into_iter().map(String::from));
        }
        if term.values.iter().all(String::is_empty) { Ok(None) } else { self.finished(&term).map(Some) }
    }

    /// `clang` does not go on to `clang-cl`, but `gcc-1` goes on to `gcc-12` unless a check has that very version.
    fn is_whole(&self, key: &str, typed: &str) -> bool {
        let is_base_value = |value: &Text| self.rules.values(key).contains(value);
        let is_in_use = |value: &Text| self.checks.iter().any(|check| has(check, key, value));
        let meant = self.meant(key, typed, &mut None);
        !typed.ends_with(['-', '.']) && meant.iter().any(|value| is_base_value(value) || is_in_use(value))
    }

    /// `gcc-9.` will be a fair question one key later, whatever the checks hold.
    fn is_on_the_way(&self, key: &str, typed: &str) -> bool {
        let is_known = |text: &str| !self.rules.canonical(key, text).is_empty();
        !is_known(typed) && typed.strip_suffix('.').is_some_and(is_known)
    }

    /// The values of `key` that `typed` could be the start of, those in use first.
    pub fn completions(&self, key: &str, typed: &str) -> Vec<&'a str> {
        match key {
            NAME => Vec::new(),
            STATE => words::starting_with(STATES, typed),
            IS => words::starting_with(PROPERTIES, typed),
            _ => self.choices(key).filter(|value| self.rules.answers_to(key, value, typed)).collect(),
        }
    }

    fn key_of(&self, term: &Written) -> Result<&'a str, FilterError> {
        let typed = term.key.as_deref().unwrap_or(NAME);
        let unknown = || FilterError::UnknownKey { key: typed.into(), advice: Advice::new(typed, self.keys()) };
        self.keys().find(|key| *key == typed).ok_or_else(unknown)
    }

    fn facet_test(&self, facet: &str, typed: &[String]) -> Result<Test, FilterError> {
        let (mut values, mut or_none, mut in_use) = (Vec::new(), false, None);
        for typed in typed {
            let meant = self.meant(facet, typed, &mut in_use);
            if typed.eq_ignore_ascii_case(NO_VALUE) {
                or_none = true;
            } else if meant.is_empty() {
                return Err(self.unknown_value(facet, typed));
            }
            values.extend(meant);
        }
        Ok(Test::Facet { facet: facet.into(), values: values.into_iter().unique().collect(), or_none })
    }

    /// `in_use` remembers the facet's values among the checks, by lower-case spelling, once they have been needed.
    fn meant(&self, facet: &str, typed: &str, in_use: &mut Option<ByLowerCase>) -> Vec<Text> {
        let known = self.rules.canonical(facet, typed);
        if !known.is_empty() {
            return known;
        }
        let in_use = in_use.get_or_insert_with(|| {
            self.in_use(facet).into_iter().map(|value| (value.to_lowercase(), value.clone())).into_group_map()
        });
        in_use.get(&typed.to_lowercase()).cloned().unwrap_or_default()
    }

    fn unknown_value(&self, facet: &str, typed: &str) -> FilterError {
        // A job named `gfx90a` would be `hip`, which makes that the nearest value.
        let advice = match self.rules.classify(typed, None, &[]).of(facet).next() {
            Some(tag) => Advice::Nearest(tag.exact().clone()),
            None => Advice::new(typed, self.choices(facet)),
        };
        FilterError::UnknownValue { key: facet.into(), value: typed.into(), advice }
    }

    fn choices(&self, facet: &str) -> impl Iterator<Item = &'a str> {
        let known = self.rules.values(facet).chain(self.rules.refinements(facet));
        self.in_use(facet).into_iter().chain(known).map(Text::as_str).chain([NO_VALUE]).unique()
    }

    /// The distinct values and refinements of `facet` among the checks, sorted.
    fn in_use(&self, facet: &str) -> Vec<&'a Text> {
        let tags = self.checks.iter().flat_map(|check| check.facets.of(facet));
        tags.flat_map(|tag| std::iter::once(&tag.value).chain(&tag.detail)).unique().sorted().collect()
    }
}

fn name_test(typed: &[String]) -> Result<Test, FilterError> {
    let typed = typed.iter().filter(|word| !word.is_empty());
    let alternatives = typed.clone().map(|word| regex::escape(word)).join("|");
    let pattern = RegexBuilder::new(&alternatives).case_insensitive(true).build().map_err(|_| FilterError::TooLong)?;
    Ok(Test::Name { words: typed.map(|word| word.to_lowercase()).collect(), pattern })
}

fn select<T: Copy>(key: &str, vocabulary: Vocabulary<T>, typed: &[String]) -> Result<Vec<T>, FilterError> {
    let mut selected = Vec::new();
    for typed in typed {
        let Some((_, meant)) = words::look_up(vocabulary, typed) else {
            // `is:failed` is a habit from GitHub's search.
            let advice = match words::look_up(STATES, typed) {
                Some((state, _)) => Advice::Term(format!("{STATE}:{state}").into()),
                None => Advice::new(typed, words::names(vocabulary)),
            };
            return Err(FilterError::UnknownValue { key: key.into(), value: typed.as_str().into(), advice });
        };
        selected.extend(meant);
    }
    Ok(selected)
}
