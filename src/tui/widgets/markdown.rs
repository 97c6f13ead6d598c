//! Markdown as wrapped lines, for reading an issue or the note in place. Links show their words alone.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::prelude::*;

use super::{fit, theme};
use crate::model::Text as Clean;

/// Deeper lists would leave no room for their words.
const DEEPEST: usize = 6;

#[derive(Default)]
struct Page {
    width: usize,
    rows: Vec<Line<'static>>,
    line: Line<'static>,
    styles: Vec<Style>,
    depth: usize,
    starts_item: bool,
}

impl Page {
    /// Cleans again, since the parser turns entities such as `&#27;` into characters.
    fn write(&mut self, text: &str, style: Style) {
        let style = self.styles.iter().fold(Style::new(), |all, style| all.patch(*style)).patch(style);
        for piece in text.split_inclusive('\n') {
            self.line.push_span(Span::styled(Clean::line(piece).to_string(), style));
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if !line.spans.is_empty() {
            let bullet = if std::mem::take(&mut self.starts_item) { "• " } else { "" };
            let gutter = format!("{bullet:>indent$}", indent = 2 * self.depth.min(DEEPEST));
            self.rows.extend(fit::wrap(Span::styled(gutter, theme::FAINT), &line, self.width));
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        if self.depth == 0 && self.rows.last().is_some_and(|row| !row.spans.is_empty()) {
            self.rows.push(Line::default());
        }
    }

    fn start(&mut self, tag: &Tag) {
        if matches!(tag, Tag::List(_) | Tag::CodeBlock(_)) {
            self.end_line();
        }
        self.depth += usize::from(matches!(tag, Tag::List(_)));
        self.starts_item |= matches!(tag, Tag::Item);
        self.styles.push(match tag {
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => theme::STRONG,
            Tag::Emphasis | Tag::BlockQuote(_) => Style::new().italic(),
            Tag::Strikethrough => Style::new().crossed_out(),
            Tag::CodeBlock(_) => theme::ACCENT,
            Tag::Link { .. } => Style::new().underlined(),
            _ => Style::new(),
        });
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::List(_) => {
                self.depth = self.depth.saturating_sub(1);
                self.end_block();
            }
            TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::Table | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow => self.end_line(),
            TagEnd::TableCell => self.write(" │ ", theme::FAINT),
            _ => {}
        }
    }
}

pub fn render(markdown: &str, width: usize) -> Vec<Line<'static>> {
    let mut page = Page { width, ..Page::default() };
    let mut is_in_comment = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => page.start(&tag),
            Event::End(tag) => page.end(tag),
            Event::Text(text) => page.write(&text, Style::new()),
            Event::Code(text) => page.write(&text, theme::ACCENT),
            // Issue templates leave their instructions behind as comments.
            Event::Html(html) | Event::InlineHtml(html) if is_in_comment || html.trim_start().starts_with("<!--") => {
                is_in_comment = !html.contains("-->");
            }
            Event::Html(html) | Event::InlineHtml(html) => page.write(&html, theme::FAINT),
            Event::SoftBreak | Event::HardBreak => page.end_line(),
            _ => {}
        }
    }
    page.rows.pop_if(|row| row.spans.is_empty());
    page.rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_shows_and_hidden_text_does_not() {
        let issue = "<!-- fill this in\nplease -->\n# Seen on\n- [one](https://example.com) two\n  - `three`\n\n```\na\n  b\n```\n&#27;[2J&#x202e;end";
        let rows: Vec<_> = render(issue, 40).iter().map(Line::to_string).collect();
        assert_eq!(rows, ["Seen on", "• one two", "  • three", "", "a", "  b", "", "[2Jend"]);
    }
}
