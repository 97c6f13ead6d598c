//! Reads GitHub Markdown, and the HTML that comments use, into lines that know what introduces them.

mod html;

use std::mem;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::Context;
use super::line::{Line, Role, Setting, Token};
use super::reference::{Reference, references};

/// The events of `markdown`, with its HTML turned into the events that it stands for.
pub fn events(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_GFM;
    TextMergeStream::new(html::translated(Parser::new_ext(markdown, options)))
}

pub fn lines(markdown: &str, context: &Context) -> Vec<Line> {
    let mut reader = Reader::default();
    for event in events(markdown) {
        match event {
            Event::Start(tag) => reader.start(tag, context),
            Event::End(tag) => reader.end(tag, context),
            Event::Text(text) => reader.text(&text, context),
            Event::Code(code) => reader.code(&code, context),
            Event::SoftBreak | Event::HardBreak => reader.line_break(),
            Event::Rule => (reader.heading, reader.lead_in) = (None, None),
            _ => {}
        }
    }
    reader.end_link(context);
    reader.end_line();
    reader.lines
}

/// Depths are counted, and never trusted to balance, since HTML tags need not.
#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    line: Line,
    quotes: usize,
    strikes: usize,
    /// The address and text of the open link.
    link: Option<(String, String)>,
    /// A line break that may only be wrapping a sentence.
    wrapped: bool,
    heading: Option<usize>,
    /// A line of this paragraph that ends in a colon, or the header of this table.
    lead_in: Option<usize>,
    /// For each open list, the line before it.
    lists: Vec<Option<usize>>,
    /// Where the latest list item starts in `lines`.
    item: Option<usize>,
    header: Vec<String>,
    in_header: bool,
    column: usize,
    cell_start: usize,
}

impl Reader {
    fn start(&mut self, tag: Tag, context: &Context) {
        match tag {
            Tag::Link { dest_url, .. } => {
                self.end_link(context);
                self.link = Some((dest_url.into_string(), String::new()));
            }
            Tag::Strikethrough => self.strikes += 1,
            Tag::TableCell => self.cell_start = self.line.text.len(),
            Tag::BlockQuote(None) => {
                self.end_line();
                self.quotes += 1;
            }
            Tag::List(_) => {
                self.end_line();
                let parent = self.item.filter(|&item| !self.lists.is_empty() && item < self.lines.len());
                self.lists.push(parent.or_else(|| self.last_prose()));
            }
            Tag::Item => {
                self.end_line();
                (self.item, self.lead_in) = (Some(self.lines.len()), None);
            }
            Tag::Table(_) => {
                self.end_line();
                self.lead_in = self.last_prose();
                self.header.clear();
            }
            Tag::TableHead | Tag::TableRow => {
                self.begin(Role::Row);
                (self.in_header, self.column) = (self.header.is_empty(), 0);
            }
            Tag::Heading { .. } => {
                self.begin(Role::Heading);
                (self.heading, self.lead_in) = (None, None);
            }
            Tag::CodeBlock(_) => self.begin(Role::Code),
            Tag::Paragraph => self.end_line(),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, context: &Context) {
        match tag {
            TagEnd::Link => self.end_link(context),
            TagEnd::Strikethrough => self.strikes = self.strikes.saturating_sub(1),
            TagEnd::TableCell => {
                if self.in_header {
                    self.header.push(self.line.text.get(self.cell_start..).unwrap_or_default().to_owned());
                }
                self.line.text.push_str(" | ");
                (self.column, self.cell_start) = (self.column + 1, self.line.text.len());
            }
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Image => {}
            _ => {
                self.end_link(context);
                self.end_block(tag);
            }
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        self.end_line();
        let last = self.lines.len().checked_sub(1);
        match tag {
            TagEnd::BlockQuote(None) => self.quotes = self.quotes.saturating_sub(1),
            TagEnd::List(_) => self.item = self.lists.pop().flatten(),
            TagEnd::Heading(_) => self.heading = last,
            TagEnd::TableHead | TagEnd::TableRow if self.in_header => self.lead_in = last,
            TagEnd::Paragraph | TagEnd::Table => self.lead_in = None,
            _ => {}
        }
    }

    fn text(&mut self, text: &str, context: &Context) {
        if let Some((_, label)) = &mut self.link {
            return label.push_str(text);
        }
        self.unwrap_or_break(text);
        self.push(text, self.line.role == Role::Code, context);
    }

    fn code(&mut self, code: &str, context: &Context) {
        if self.link.is_some() || self.strikes > 0 || code.contains(' ') {
            return self.literal(code, context);
        }
        self.unwrap_or_break("");
        match references(code, context).next() {
            Some(_) => self.push(code, true, context),
            None => self.line.push_token(code, Token::Code),
        }
    }

    fn literal(&mut self, text: &str, context: &Context) {
        match &mut self.link {
            Some((_, label)) => label.push_str(text),
            None => {
                self.unwrap_or_break("");
                self.push(text, true, context);
            }
        }
    }

    fn push(&mut self, text: &str, literal: bool, context: &Context) {
        let column = self.header.get(self.column).map_or("", String::as_str);
        self.line.push_text(text, Setting { struck: self.strikes > 0, literal, column }, context);
    }

    /// A link means where it leads, whatever its text claims.
    fn end_link(&mut self, context: &Context) {
        let Some((address, label)) = self.link.take() else { return };
        let Some(reference) = Reference::at(&address, context) else { return self.literal(&label, context) };
        self.unwrap_or_break("");
        if references(&label, context).next().is_none() {
            self.push(&format!("{label} "), true, context);
        }
        self.line.push_reference(reference, Setting { struck: self.strikes > 0, ..Setting::default() }, context);
    }

    fn line_break(&mut self) {
        match &mut self.link {
            Some((_, label)) => label.push(' '),
            None if matches!(self.line.role, Role::Row | Role::Code) => self.line.text.push(' '),
            None => self.wrapped = true,
        }
    }

    /// Comments keep their line breaks, so only a long line that stops mid-sentence runs on into `next`.
    fn unwrap_or_break(&mut self, next: &str) {
        if !mem::take(&mut self.wrapped) {
            return;
        }
        let unfinished =
            self.line.text.len() > 50 && self.line.text.ends_with(|last: char| last.is_lowercase() || last == ',');
        let has_reference = matches!(self.line.tokens.last(), Some((_, Token::Reference(_))));
        if unfinished && !has_reference && next.starts_with(|first: char| first.is_lowercase() || first == '#') {
            return self.line.text.push(' ');
        }
        let introduces = self.line.text.trim_end().ends_with(':');
        self.lead_in = self.lead_in.filter(|_| !introduces);
        self.end_line();
        if introduces {
            self.lead_in = self.lines.len().checked_sub(1);
        }
    }

    fn last_prose(&self) -> Option<usize> {
        self.lines.len().checked_sub(1).filter(|&last| self.lines[last].role != Role::Row)
    }

    fn begin(&mut self, role: Role) {
        self.end_line();
        self.line.role = role;
    }

    fn end_line(&mut self) {
        self.wrapped = false;
        let mut line = mem::take(&mut self.line);
        if line.text.trim().is_empty() && line.tokens.is_empty() {
            return;
        }
        if self.quotes > 0 {
            line.role = Role::Quote;
        }
        line.lead = self.lead_in.or(self.lists.last().copied().flatten()).or(self.heading);
        self.lines.push(line);
    }
}
