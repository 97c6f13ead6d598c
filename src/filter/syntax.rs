//! Splits a query into terms. It accepts anything, since a query is read at every key press.

use std::borrow::Cow;
use std::ops::Range;

use super::FilterError;
use crate::facets::is_key;

pub const MAX_LENGTH: usize = 4096;

/// `[-][key:]value[,value...]`
#[derive(Debug)]
pub struct Written<'a> {
    pub span: Range<usize>,
    source: &'a str,
    pub negated: bool,
    /// In lower case.
    pub key: Option<String>,
    /// Without their quotes. At least one, which may be empty.
    pub values: Vec<String>,
    /// Where the last value starts in the query.
    pub last_value_at: usize,
    pub has_open_quote: bool,
}

impl Written<'_> {
    pub fn require_finished(&self) -> Result<(), FilterError> {
        // A stray comma is harmless in words pasted from a job's name.
        let empty = self.values.iter().filter(|value| value.is_empty()).count();
        if self.has_open_quote {
            Err(FilterError::OpenQuote)
        } else if empty == self.values.len() || empty > 0 && self.key.is_some() {
            Err(FilterError::NoValue(self.source.into()))
        } else {
            Ok(())
        }
    }

    pub fn selects(&self, key: &str) -> bool {
        !self.negated && self.key.as_deref() == Some(key)
    }

    /// The term as typed, with any open quote closed so that other terms can follow it.
    pub fn closed(&self) -> Cow<'_, str> {
        if !self.has_open_quote {
            return self.source.into();
        }
        let head = &self.source[..self.last_value_at - self.span.start];
        format!("{head}{}", self.values.last().map(|value| quoted(value)).unwrap_or_default()).into()
    }
}

/// The terms of a query that is short enough to run.
pub fn terms(query: &str) -> Result<Vec<Written<'_>>, FilterError> {
    if query.len() > MAX_LENGTH { Err(FilterError::TooLong) } else { Ok(split(query).collect()) }
}

pub fn split(query: &str) -> impl Iterator<Item = Written<'_>> {
    std::iter::successors(term_after(query, 0), |term| term_after(query, term.span.end))
}

fn term_after(query: &str, offset: usize) -> Option<Written<'_>> {
    let start = offset + query[offset..].find(|c: char| !c.is_whitespace())?;
    let negated = query[start..].starts_with('-');
    let body = start + usize::from(negated);
    let key = key_of(&query[body..]);
    let values_at = body + key.map_or(0, |key| key.len() + 1);

    let (mut values, mut value) = (Vec::new(), String::new());
    let (mut last_value_at, mut end, mut in_quotes) = (values_at, query.len(), false);
    let mut characters = query[values_at..].char_indices().peekable();
    while let Some((index, character)) = characters.next() {
        match character {
            '"' => in_quotes = !in_quotes,
            '\\' if in_quotes => {
                value.push(characters.next_if(|(_, c)| matches!(c, '"' | '\\')).map_or('\\', |(_, c)| c))
            }
            ',' if !in_quotes => {
                values.push(std::mem::take(&mut value));
                last_value_at = values_at + index + 1;
            }
            _ if character.is_whitespace() && !in_quotes => {
                end = values_at + index;
                break;
            }
            _ => value.push(character),
        }
    }
    values.push(value);
    Some(Written {
        span: start..end,
        source: &query[start..end],
        negated,
        key: key.map(str::to_lowercase),
        values,
        last_value_at,
        has_open_quote: in_quotes,
    })
}

/// `Linux::release` is a name, not a key.
fn key_of(term: &str) -> Option<&str> {
    let (key, rest) = term.split_at(term.find(|c: char| c == ':' || c.is_whitespace())?);
    (is_key(key) && rest.starts_with(':') && !rest.starts_with("::")).then_some(key)
}

/// `value` as it must be typed after a key.
pub fn quoted(value: &str) -> Cow<'_, str> {
    if value.is_empty() || value.contains(|c: char| c.is_whitespace() || matches!(c, '"' | ',' | ':')) {
        format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")).into()
    } else {
        value.into()
    }
}
