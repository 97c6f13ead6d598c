//! Remote text, cleaned once where it enters.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

/// Text that cannot act on a terminal: no escape sequences, control characters or direction overrides.
///
/// It is still untrusted in Markdown, search queries and file names, which escape it themselves.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Text(Arc<str>);

impl Text {
    /// Cleans `raw` into a single line: line breaks and tabs become spaces.
    pub fn line(raw: &str) -> Self {
        Self::clean(raw, false)
    }

    /// Cleans `raw`, keeping its line breaks and tabs, which carry meaning in Markdown.
    pub fn block(raw: &str) -> Self {
        Self::clean(raw, true)
    }

    fn clean(raw: &str, keep_layout: bool) -> Self {
        // Unlike `all`, a fold has no early exit, and so is vectorised.
        if raw.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
            return Self(raw.into());
        }
        let mut cleaned = String::with_capacity(raw.len());
        // Line by line, so that an unterminated escape sequence cannot swallow the rest of the text.
        for (index, line) in raw.lines().enumerate() {
            if index > 0 {
                cleaned.push(if keep_layout { '\n' } else { ' ' });
            }
            let characters = anstream::adapter::strip_str(line).flat_map(str::chars);
            cleaned.extend(characters.filter_map(|character| match character {
                '\t' if keep_layout => Some('\t'),
                '\t' | '\r' | '\u{2028}' | '\u{2029}' => Some(' '),
                _ if Self::is_unsafe(character) => None,
                _ => Some(character),
            }));
        }
        Self(cleaned.into())
    }

    /// Whether a terminal would act on `character`, or let it reorder or hide what stands around it.
    pub fn is_unsafe(character: char) -> bool {
        character.is_control()
            || matches!(
                character,
                '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
                    | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
            )
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(raw: &str) -> Self {
        Self::line(raw)
    }
}

impl From<String> for Text {
    fn from(raw: String) -> Self {
        Self::line(&raw)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::block(&String::deserialize(deserializer)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_and_overrides_are_removed() {
        let hostile = "a\x1b]0;title\x07\x1b[2Jb\u{202e}c\u{9b}d 日本語";
        assert_eq!(Text::line(hostile).as_str(), "abcd 日本語");
    }

    #[test]
    fn only_a_block_keeps_its_layout() {
        assert_eq!(Text::line("a\r\n\tb").as_str(), "a  b");
        assert_eq!(Text::block("a\r\n\tb").as_str(), "a\n\tb");
    }

    #[test]
    fn an_unterminated_sequence_costs_only_its_line() {
        assert_eq!(Text::block("a\x1b]0;never ends\nb").as_str(), "a\nb");
    }
}
