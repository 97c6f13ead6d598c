//! One line of a comment as plain text, with its references, names and addresses set apart.

use std::ops::Range;

use super::Context;
use super::cues::CUES;
use super::reference::{Form, Found, Reference, scan};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Prose,
    Heading,
    Row,
    /// Quoted or struck out: not what the author says now.
    Quote,
    /// A whole code block.
    Code,
}

/// A stretch of a line that is read as one thing, not as words.
#[derive(Debug)]
pub enum Token {
    Reference(Reference),
    /// A reference that is struck out.
    Withdrawn(Reference),
    Code,
    Address,
}

#[derive(Debug, Default)]
pub struct Line {
    pub text: String,
    /// In order, and never overlapping.
    pub tokens: Vec<(Range<usize>, Token)>,
    pub role: Role,
    /// The earlier line that introduces this one: a list's lead-in, a table's header, a heading.
    pub lead: Option<usize>,
}

/// How the markup around a piece of text changes its reading.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    pub struck: bool,
    /// The forge links no `#12` here: it is code, or the text of a link to somewhere else.
    pub literal: bool,
    /// The header of the table column.
    pub column: &'a str,
}

impl Line {
    pub fn has_reference(&self) -> bool {
        self.tokens.iter().any(|(_, token)| matches!(token, Token::Reference(_) | Token::Withdrawn(_)))
    }

    pub fn push_text(&mut self, text: &str, setting: Setting, context: &Context) {
        let mut done = 0;
        for (range, found) in scan(text, context) {
            self.push_words(&text[done..range.start], setting);
            done = range.end;
            match found {
                Found::Address if setting.struck => {}
                Found::Address => self.push_token(&text[range], Token::Address),
                Found::Reference(Reference { form: Form::Number, .. })
                    if setting.literal || self.counts(&text[range.start..], setting.column) =>
                {
                    self.push_words(&text[range], setting);
                }
                Found::Reference(reference) => self.push_reference(reference, setting, context),
            }
        }
        self.push_words(&text[done..], setting);
    }

    pub fn push_reference(&mut self, reference: Reference, setting: Setting, context: &Context) {
        if setting.struck {
            self.push_token("", Token::Withdrawn(reference));
        } else {
            self.push_token(&reference.issue.relative_to(context.repo), Token::Reference(reference));
        }
    }

    pub fn push_token(&mut self, text: &str, token: Token) {
        let start = self.text.len();
        self.text.push_str(text);
        self.tokens.push((start..self.text.len(), token));
    }

    fn push_words(&mut self, text: &str, setting: Setting) {
        if !setting.struck {
            self.text.push_str(text);
        }
    }

    /// Whether the `#2` that opens `rest` counts something ("attempt #2"), as it does not in "flaky test #2".
    fn counts(&self, rest: &str, column: &str) -> bool {
        let tail = last_bytes(&self.text, 40).trim_end();
        let starts_cell = self.role == Role::Row && (tail.is_empty() || tail.ends_with('|'));
        let tail = if starts_cell { last_bytes(column, 40).trim_end() } else { tail }.to_ascii_lowercase();
        let mut words = tail.rsplit([' ', '(', '[']);
        let Some(noun) = words.next().filter(|noun| CUES.counted.contains(*noun)) else { return false };
        if tail.ends_with("retry") && tail.contains('@') {
            // A bot's command, with the reason after it.
            return false;
        }
        // Only a runner numbers its tests into the hundreds, and it goes on to name them: "Test #412: name".
        let after_number = rest[1..].trim_start_matches(|digit: char| digit.is_ascii_digit());
        if noun == "test" && rest.len() - after_number.len() > 3 && !after_number.starts_with(':') {
            return false;
        }
        let can_name_an_issue = matches!(noun, "test" | "job" | "check");
        !(can_name_an_issue && (starts_cell || words.take(2).any(|word| CUES.faulty.contains(word))))
    }
}

pub fn first_bytes(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

pub fn last_bytes(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}
