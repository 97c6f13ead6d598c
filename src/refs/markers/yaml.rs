//! The one place that knows the YAML library: a tree whose keys know their lines, and the comments by line.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::granit_parser::{self, Event, Parser};
use serde_saphyr::{DuplicateKeyPolicy, MessageFormatter, Spanned, UserMessageFormatter};

pub enum Node {
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// An absent value is a false one.
    Flag(bool),
}

pub struct Entry {
    pub key: String,
    /// Counted from 1.
    pub line: usize,
    pub value: Node,
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rfind(|entry| entry.key.eq_ignore_ascii_case(key)).map(|entry| &entry.value)
    }

    /// Its text, or that of its items.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let items = if let Self::List(items) = self { items } else { std::slice::from_ref(self) };
        items.iter().filter_map(|item| if let Self::Text(text) = item { Some(text.as_str()) } else { None })
    }
}

pub struct Invalid {
    pub line: Option<usize>,
    pub cause: String,
}

pub fn parse(yaml: &str) -> Result<Node, Invalid> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        strict_booleans: true,
        emit_comments: false,
        budget: serde_saphyr::budget! {
            // Every test merges one of a few anchors. What the aliases expand to is bounded instead.
            enforce_alias_anchor_ratio: false,
            max_aliases: 100_000,
            max_merge_keys: 100_000,
            max_nodes: 500_000,
            max_total_scalar_bytes: 16 << 20,
        },
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| Invalid {
        line: error.location().map(|location| location.line() as usize),
        cause: UserMessageFormatter.format_message(error.original_error()).into_owned(),
    })
}

pub fn comments(yaml: &str) -> BTreeMap<usize, String> {
    // The file's size is bounded already, and a long run of comments must not hide the ones after it.
    let options = granit_parser::options! { max_buffered_comment_events: usize::MAX };
    let events = Parser::new_from_str_with_options(yaml, options).map_while(Result::ok);
    events
        .filter_map(|(event, span)| match event {
            Event::Comment { value, .. } => Some((span.start.line(), value.into_owned())),
            _ => None,
        })
        .collect()
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

macro_rules! numbers_as_text {
    ($($visit:ident: $number:ty),*) => {$(
        fn $visit<E>(self, number: $number) -> Result<Node, E> {
            Ok(Node::Text(number.to_string()))
        }
    )*};
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_bool<E>(self, is_true: bool) -> Result<Node, E> {
        Ok(Node::Flag(is_true))
    }

    numbers_as_text!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Flag(false))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push(Entry { line: key.referenced.line() as usize, key: key.value, value });
        }
        Ok(Node::Map(entries))
    }
}
