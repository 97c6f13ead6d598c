//! What an issue says in its author's own words.

use itertools::Itertools;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown::events;

/// One line for each line of a paragraph, item or table row, without code, quotes, comments and addresses.
pub fn prose_of(markdown: &str) -> String {
    let mut prose = String::new();
    let mut hidden = 0_usize;
    for event in events(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(None) | Tag::Strikethrough) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(None) | TagEnd::Strikethrough) => {
                hidden = hidden.saturating_sub(1);
            }
            Event::Text(text) if hidden == 0 => prose.push_str(&text),
            Event::Code(_) | Event::End(TagEnd::TableCell) => prose.push(' '),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::End(_) | Event::Start(Tag::Item | Tag::Paragraph) | Event::SoftBreak | Event::HardBreak => {
                prose.push('\n')
            }
            _ => {}
        }
    }
    let lines = prose.lines().map(|line| line.split_whitespace().filter(|word| !word.contains("://")).join(" "));
    lines.filter(|line| !line.is_empty()).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_authors_words_remain() {
        let body = "## Seen on\r\n**Linux** only, `win32` aside\nsee https://ci.example/macos and [a log](https://x.example)\n\n\
                    <!-- Windows?\n\nmacOS? -->\n> FreeBSD too\n\n```\nandroid\n```\n- one\n  - two\n\n|a|b|\n|-|-|\n|c|d|";
        assert_eq!(prose_of(body), "Seen on\nLinux only, aside\nsee and a log\none\ntwo\na b\nc d");
    }
}
