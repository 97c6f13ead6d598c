//! A line as the rest of the scanner sees it: plain text, cut short, with its rank.

use std::borrow::Cow;

use super::rank::Rank;
use super::runner_line::RunnerMarker;
use crate::model::{LogLine, Text};

const MOST_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: u64,
    pub marker: Option<RunnerMarker>,
    /// With its indentation.
    pub text: &'a str,
    pub trimmed: &'a str,
    pub rank: Rank,
}

impl<'a> Line<'a> {
    pub fn new(number: u64, marker: Option<RunnerMarker>, text: &'a str) -> Self {
        Self { number, marker, text, trimmed: text.trim_ascii_start(), rank: Rank::Plain }
    }

    /// The part of this line inside a runner's frame, which may have hidden its meaning.
    pub fn unframed(&self, text: &'a str) -> Self {
        Self::new(self.number, self.marker, text).ranked(match self.rank {
            Rank::User => Rank::User,
            _ => Rank::of(text),
        })
    }

    pub fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.trimmed.len()
    }

    pub fn is_blank(&self) -> bool {
        self.trimmed.is_empty()
    }

    /// Whether this is a ruler of at least `least` times `character`, and nothing else.
    pub fn is_ruler(&self, character: u8, least: usize) -> bool {
        self.trimmed.len() >= least && self.trimmed.bytes().all(|byte| byte == character)
    }

    pub fn stored(&self) -> LogLine {
        LogLine { line: self.number, text: Text::line(self.text) }
    }
}

/// `line` without its indentation, which means nothing once it stands alone.
pub fn unindented(line: &LogLine) -> LogLine {
    LogLine { line: line.line, text: Text::line(line.text.trim()) }
}

/// The text of a line's body, without colour. `scratch` holds it if there was colour to remove.
#[inline]
pub fn plain_text<'a>(body: &'a [u8], scratch: &'a mut Vec<u8>) -> Cow<'a, str> {
    let bytes = if memchr::memchr2(ESCAPE, b'^', body).is_some() { strip_colour(body, scratch) } else { body };
    let bytes = bytes[..bytes.len().min(MOST_BYTES)].trim_ascii_end();
    // `from_utf8` is several times faster than `from_utf8_lossy` on valid text.
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::from_utf8_lossy(bytes).into_owned();
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        Cow::Owned(text)
    })
}

const ESCAPE: u8 = 0x1b;

/// Removes CSI sequences, also where `gh` has spelt the escape as `^[`. [`Text`] removes the rarer kinds.
fn strip_colour<'a>(mut rest: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    while let Some(start) = memchr::memchr2(ESCAPE, b'^', rest) {
        plain.extend_from_slice(&rest[..start]);
        rest = match &rest[start..] {
            [ESCAPE, b'[', sequence @ ..] | [b'^', b'[', b'[', sequence @ ..] => {
                let parameters = sequence.iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
                sequence.get(parameters + 1..).unwrap_or_default()
            }
            other => {
                plain.push(other[0]);
                &other[1..]
            }
        };
    }
    plain.extend_from_slice(rest);
    plain
}

/// Whether a build tool is only saying what it does next. Most of a large log is such lines.
#[inline]
pub fn is_progress(text: &str) -> bool {
    #[rustfmt::skip]
    const VERBS: [&[u8]; 11] = [
        b"Building ", b"Compiling ", b"Linking ", b"Built target ", b"Generating ", b"Downloaded ", b"Downloading ",
        b"CC  ", b"AR  ", b"inflating: ", b"* [new ",
    ];
    const IDLE_TASKS: [&[u8]; 4] = [b" UP-TO-DATE", b" NO-SOURCE", b" FROM-CACHE", b" SKIPPED"];
    let is_action = |text: &[u8]| VERBS.iter().any(|verb| text.starts_with(verb));
    // wget's ` 1500K .......... .......... 77%`
    let is_dots =
        |text: &[u8]| text[text.iter().take_while(|it| it.is_ascii_digit()).count()..].starts_with(b"K .....");
    match text.as_bytes() {
        [b'[', rest @ ..] => {
            let counter = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'%' | b' ')).count();
            rest[counter..].strip_prefix(b"] ").is_some_and(is_action)
        }
        [b' ', rest @ ..] => is_action(rest.trim_ascii_start()) || is_dots(rest.trim_ascii_start()),
        text @ [b'1'..=b'9', ..] => is_dots(text),
        [b'>', b' ', b'T', b'a', b's', b'k', b' ', task @ ..] => IDLE_TASKS.iter().any(|it| task.ends_with(it)),
        _ => false,
    }
}
