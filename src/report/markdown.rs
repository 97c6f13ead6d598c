//! Sets remote text in GitHub Markdown so that it stays text: no markup, mention or closing keyword.

use itertools::Itertools;

use super::explain::Piece;
use super::redact::redact;
use crate::model::{IssueRef, Link, Repo, Text};

const LONGEST_TEXT: usize = 1_000;
const CLOSING_KEYWORDS: [&str; 9] =
    ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"];

fn prepared(text: &str) -> String {
    let text = Text::line(&redact(text));
    let end = text.floor_char_boundary(LONGEST_TEXT);
    format!("{}{}", text[..end].trim_end(), if end < text.len() { "…" } else { "" })
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or_default()
}

/// Nothing acts inside a code span.
pub fn code(text: &str) -> String {
    let text = prepared(text.trim_start());
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub fn code_block<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text = lines.map(prepared).join("\n");
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// Somebody's sentence. Plain words stay as they are, and any that could act go in a code span.
pub fn prose(text: &str) -> String {
    let text = prepared(text);
    let mut follows_keyword = false;
    let is_inert = |word: &&str| {
        let is_keyword = |part: &str| CLOSING_KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(part));
        let has_keyword = word.split(|character: char| !character.is_alphanumeric()).any(is_keyword);
        let would_close =
            (follows_keyword || has_keyword) && word.contains(|character: char| character.is_ascii_digit());
        follows_keyword = has_keyword;
        // An underscore inside a word is no emphasis.
        let has_edge_underscore = word
            .split(|character: char| !character.is_alphanumeric() && character != '_')
            .any(|part| part.starts_with('_') || part.ends_with('_'));
        let is_plain = word
            .trim_end_matches(':')
            .chars()
            .all(|character| character.is_alphanumeric() || ".,;'\"()?!-+%#/…_".contains(character));
        // A reference to another repository would leave a trace there, and `www.` makes a link.
        let would_link = (word.contains('/') && word.contains('#')) || word.to_lowercase().contains("www.");
        // Titles open with tags such as `[CUDA][HIP]`, and brackets make no link without an address.
        let is_tag = |tag: &str| tag.len() > 1 && tag.chars().all(|it| it.is_alphanumeric() || it == '-');
        let tags = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        (is_plain || tags.is_some_and(|tags| tags.split("][").all(is_tag)))
            && !has_edge_underscore
            && !would_close
            && !would_link
    };
    let runs = text.split_whitespace().chunk_by(is_inert);
    runs.into_iter()
        .map(|(is_inert, mut words)| if is_inert { words.join(" ") } else { code(&words.join(" ").replace('`', "")) })
        .join(" ")
}

/// `label` is Markdown already. A signed address is left out.
pub fn link(label: String, url: Option<&Link>) -> String {
    match url.map(Link::as_str).filter(|url| url.len() <= LONGEST_TEXT && redact(url) == *url) {
        Some(url) => format!(
            "[{label}]({})",
            ["(", ")", "\\", "`", "|"].iter().fold(url.to_owned(), |url, unsafe_part| url
                .replace(unsafe_part, &format!("%{:02X}", unsafe_part.as_bytes()[0])))
        ),
        None => label,
    }
}

pub fn piece(piece: &Piece, home: &Repo) -> String {
    match piece {
        Piece::Ours(words) => words.clone(),
        Piece::Code(text) => code(text),
        Piece::Words(text) => prose(text),
        Piece::Issue(id @ IssueRef::Forge { .. }, _) => id.relative_to(home),
        Piece::Issue(id, url) => link(id.to_string(), url.as_ref()),
        Piece::Link(label, url) => link(code(label), url.as_ref()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn prose_keeps_plain_words_and_disarms_the_rest() {
        assert_eq!(prose("Likely the new allocator, see #12"), "Likely the new allocator, see #12");
        assert_eq!(prose("@dana is on it. Fixes: #12 <b>"), "`@dana` is on it. Fixes: `#12 <b>`");
        assert_eq!(prose("It needs `checks: read` here"), "It needs `checks: read` here");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_becomes_markup(words in prop::collection::vec("[a`@<>\\[\\]()*_~|#!&\\\\\n:1 -]{1,4}|Fixes |javascript:", 0..12)) {
            let text = words.concat();
            let markdown = format!("Said {} and {}.", prose(&text), code(&text));
            for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) | Event::Code(_) => {}
                    Event::Text(live) => prop_assert!(!live.contains('@') && !live.contains("Fixes #1"), "{markdown}"),
                    other => prop_assert!(false, "{other:?} in {markdown}"),
                }
            }
        }
    }
}
