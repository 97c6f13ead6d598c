//! Turns the HTML that comments use into the Markdown events that mean the same.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};
use regex::Regex;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!--.*?(?:-->|$)|<(/?)([a-zA-Z][a-zA-Z0-9]*)([^<>]*)>|\n").expect("the pattern is valid")
});

pub fn translated<'a>(mut events: impl Iterator<Item = Event<'a>>) -> impl Iterator<Item = Event<'a>> {
    let mut pending = Vec::new().into_iter();
    std::iter::from_fn(move || {
        loop {
            if let Some(event) = pending.next() {
                return Some(event);
            }
            pending = match events.next()? {
                Event::InlineHtml(html) => translate(&html),
                // A block arrives line by line, and a tag or comment can span lines.
                Event::Start(Tag::HtmlBlock) => {
                    let block = events.by_ref().take_while(|event| *event != Event::End(TagEnd::HtmlBlock));
                    let lines = block.filter_map(|event| if let Event::Html(line) = event { Some(line) } else { None });
                    translate(&lines.fold(String::new(), |html, line| html + &line))
                }
                event => return Some(event),
            }
            .into_iter();
        }
    })
}

fn translate(html: &str) -> Vec<Event<'static>> {
    let text = |text: &str| (!text.trim().is_empty()).then(|| Event::Text(text.to_owned().into()));
    let mut events = Vec::new();
    let mut done = 0;
    for markup in MARKUP.captures_iter(html) {
        let whole = markup.get_match();
        events.extend(text(&html[done..whole.start()]));
        done = whole.end();
        let name = markup.get(2).map(|name| name.as_str().to_ascii_lowercase());
        events.extend(match name.as_deref() {
            None => (whole.as_str() == "\n").then_some(Event::SoftBreak),
            Some("br") => Some(Event::HardBreak),
            Some(name) if markup[1].is_empty() => tag(name, &markup[3]).map(Event::Start),
            Some(name) => tag(name, "").map(|tag| Event::End(tag.to_end())),
        });
    }
    events.extend(text(&html[done..]));
    events
}

fn tag(name: &str, attributes: &str) -> Option<Tag<'static>> {
    Some(match name {
        "a" => {
            let value = attributes.split_once("href=").map_or("", |(_, value)| value.trim_start_matches(['"', '\'']));
            let address = value.split(['"', '\'', ' ']).next().unwrap_or_default().to_owned();
            Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title: "".into(), id: "".into() }
        }
        "blockquote" => Tag::BlockQuote(None),
        "s" | "del" | "strike" => Tag::Strikethrough,
        "pre" => Tag::CodeBlock(CodeBlockKind::Indented),
        "ul" | "ol" => Tag::List(None),
        "li" => Tag::Item,
        "table" => Tag::Table(Vec::new()),
        "tr" => Tag::TableRow,
        "td" | "th" => Tag::TableCell,
        "p" | "div" | "details" => Tag::Paragraph,
        "summary" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
            Tag::Heading { level: HeadingLevel::H2, id: None, classes: Vec::new(), attrs: Vec::new() }
        }
        _ => return None,
    })
}
