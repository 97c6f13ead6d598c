//! Finds known words in text, whatever their case and however they are joined: `Level Zero`, `level_zero`, `LevelZero`.

use std::ops::Range;

/// Trie symbols beside lower-case characters. Text cannot produce `ANY_DIGIT`.
const JOIN: char = ' ';
const BREAK: char = ',';
const ANY_DIGIT: char = '\0';

/// Each join in a phrase may be left out, which doubles its spellings. Past this many, the rest are required.
const MAX_SPELLINGS: usize = 8;

const AT_BOUNDARY: usize = 0;
const MID_WORD: usize = 1;

/// Words of up to this many bytes (`cl`, `l0`) turn up by chance, so they must stand apart from other letters.
const TINY: usize = 2;

#[derive(Clone, Debug)]
struct Entry<T> {
    meaning: T,
    runs_on: bool,
}

#[derive(Clone, Debug)]
struct Node<T> {
    children: Vec<(char, usize)>,
    entries: Vec<Entry<T>>,
}

impl<T> Node<T> {
    fn new() -> Self {
        Self { children: Vec::new(), entries: Vec::new() }
    }

    fn child(&self, symbol: char) -> Option<usize> {
        self.children.iter().find(|(known, _)| *known == symbol).map(|(_, node)| *node)
    }
}

/// A trie with two roots: one for words that start at a boundary, one for the few that may start anywhere.
#[derive(Clone, Debug)]
pub struct Lexicon<T> {
    nodes: Vec<Node<T>>,
}

impl<T: Clone> Lexicon<T> {
    pub fn new() -> Self {
        Self { nodes: vec![Node::new(), Node::new()] }
    }

    /// Adds a word of the built-in table, in which `#` is a digit and `*` lets letters run on.
    pub fn add_pattern(&mut self, pattern: &str, meaning: &T) {
        let root = if pattern.starts_with('*') { MID_WORD } else { AT_BOUNDARY };
        let symbols = pattern.trim_matches('*').chars().map(|c| match c {
            '#' => ANY_DIGIT,
            JOIN => JOIN,
            _ if is_separator(c) => BREAK,
            _ => c,
        });
        self.add(root, symbols, &Entry { meaning: meaning.clone(), runs_on: pattern.ends_with('*') });
    }

    pub fn add_literal(&mut self, word: &str, meaning: &T) {
        let word = word.trim_matches(is_separator);
        let symbols = std::iter::successors(symbol_at(word, 0), |(_, next)| symbol_at(word, *next));
        self.add(AT_BOUNDARY, symbols.map(|(symbol, _)| symbol), &Entry { meaning: meaning.clone(), runs_on: false });
    }

    fn add(&mut self, root: usize, symbols: impl Iterator<Item = char>, entry: &Entry<T>) {
        let mut spellings = vec![root];
        for symbol in symbols {
            let count = spellings.len();
            if symbol == JOIN && count < MAX_SPELLINGS {
                spellings.extend_from_within(..);
            }
            for node in &mut spellings[..count] {
                *node = self.grow(*node, symbol);
            }
        }
        for node in spellings {
            self.nodes[node].entries.push(entry.clone());
        }
    }

    fn grow(&mut self, node: usize, symbol: char) -> usize {
        self.nodes[node].child(symbol).unwrap_or_else(|| {
            let child = self.nodes.len();
            self.nodes.push(Node::new());
            self.nodes[node].children.push((symbol, child));
            child
        })
    }

    /// Every occurrence of every word, by start and then longest first.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &T)> {
        let mut found = Vec::new();
        let mut before = None;
        for (start, first) in text.char_indices() {
            if !is_separator(first) {
                let earlier = found.len();
                self.walk(MID_WORD, text, start..start, &mut found);
                if before.is_none_or(|before| is_boundary(before, &text[start..])) {
                    self.walk(AT_BOUNDARY, text, start..start, &mut found);
                }
                found[earlier..].sort_by_key(|(span, _)| std::cmp::Reverse(span.end));
            }
            before = Some(first);
        }
        found
    }

    /// Follows `text` from the end of `span`, which led to `node`. It recurses only at a pattern's `#`.
    fn walk<'a>(&'a self, mut node: usize, text: &str, mut span: Range<usize>, found: &mut Vec<(Range<usize>, &'a T)>) {
        loop {
            for entry in &self.nodes[node].entries {
                if entry.runs_on || self.is_whole_word(text, &span) {
                    found.push((span.clone(), &entry.meaning));
                }
            }
            let Some((symbol, next)) = symbol_at(text, span.end) else { return };
            span.end = next;
            if symbol.is_ascii_digit()
                && let Some(child) = self.nodes[node].child(ANY_DIGIT)
            {
                self.walk(child, text, span.clone(), found);
            }
            let Some(child) = self.nodes[node].child(symbol) else { return };
            node = child;
        }
    }

    fn is_whole_word(&self, text: &str, span: &Range<usize>) -> bool {
        let (before, word, rest) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        if word.len() <= TINY && (before.ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphabetic)) {
            return false;
        }
        // `a100` and `c17` inside a commit hash.
        let is_hex =
            before.ends_with(|c: char| c.is_ascii_digit()) && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        !is_hex && (word.chars().next_back().is_some_and(|last| is_boundary(last, rest)) || self.opens_mid_word(rest))
    }

    /// A word that can start anywhere also ends the one before it: `gccx86`.
    fn opens_mid_word(&self, rest: &str) -> bool {
        let mut path = rest.chars().scan(MID_WORD, |node, c| {
            *node = self.nodes[*node].child(c.to_ascii_lowercase())?;
            Some(*node)
        });
        path.any(|node| !self.nodes[node].entries.is_empty())
    }
}

pub fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '+' | '#')
}

/// Punctuation that holds the parts of one name together.
pub fn is_joiner(c: char) -> bool {
    matches!(c, ' ' | '-' | '_' | '.' | '@')
}

/// The trie symbol at `offset`, and the offset after it. A run of separators is one symbol.
fn symbol_at(text: &str, offset: usize) -> Option<(char, usize)> {
    let rest = &text[offset..];
    let first = rest.chars().next()?;
    if first.is_ascii_alphanumeric() {
        return Some((first.to_ascii_lowercase(), offset + 1));
    }
    if !is_separator(first) {
        return Some((first.to_lowercase().next()?, offset + first.len_utf8()));
    }
    let length = rest.find(|c| !is_separator(c)).unwrap_or(rest.len());
    Some((if length == 1 && is_joiner(first) { JOIN } else { BREAK }, offset + length))
}

/// Whether one word can end with `before` and another start `rest`.
fn is_boundary(before: char, rest: &str) -> bool {
    let mut rest = rest.chars();
    match rest.next() {
        Some(next) if before.is_numeric() => !next.is_numeric(),
        Some(next) if is_cased(before) && is_cased(next) => {
            next.is_uppercase() && (before.is_lowercase() || rest.next().is_some_and(char::is_lowercase))
        }
        _ => true,
    }
}

/// Scripts without case tend to have no spaces either, so any of their characters can start a word.
fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}
