//! Cuts lines into sentences, each with its plain words and its runs of references.

use std::cell::OnceCell;
use std::ops::Range;

use super::line::{Line, Role, Token, first_bytes, last_bytes};
use super::reference::Reference;
use super::words::{self, Topic};

/// How far a cue can stand from its reference, in bytes. The bound keeps a sentence of many references linear.
pub const REACH: usize = 200;

/// References that stand together, as in "#1, #2 and #3", and so share what is said of them.
pub struct Run<'a> {
    pub references: Vec<&'a Reference>,
    /// Its place in the sentence's text.
    pub text: Range<usize>,
    /// Where its sign stands in the sentence's words.
    pub word: usize,
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub words: String,
    pub runs: Vec<Run<'a>>,
    pub withdrawn: Vec<&'a Reference>,
    pub role: Role,
    pub line: usize,
    /// The last sentence of the line that introduces this one.
    pub lead: Option<usize>,
    topic: OnceCell<Topic>,
}

impl<'a> Sentence<'a> {
    pub fn topic(&self) -> Topic {
        *self.topic.get_or_init(|| Topic::of(&self.words))
    }

    pub fn opening(&self) -> &str {
        first_bytes(&self.words, REACH)
    }

    pub fn closing(&self) -> &str {
        last_bytes(&self.words, REACH)
    }

    fn new(line: &'a Line, range: Range<usize>, tokens: &'a [(Range<usize>, Token)]) -> Self {
        let mut words = String::from(" ");
        let (mut runs, mut withdrawn) = (Vec::<Run>::new(), Vec::new());
        let mut done = range.start;
        for (place, token) in tokens {
            let between = &line.text[done..place.start];
            let inside = place.start - range.start..place.end - range.start;
            if let (Token::Reference(reference), Some(run)) = (token, runs.last_mut())
                && run.text.end + range.start == done
                && only_joins(between)
            {
                run.references.push(reference);
                run.text.end = inside.end;
                done = place.end;
                continue;
            }
            words::push_text(&mut words, between);
            match token {
                Token::Reference(reference) => {
                    runs.push(Run { references: vec![reference], text: inside, word: words.len() });
                    words::push(&mut words, words::REFERENCE);
                }
                Token::Withdrawn(reference) => withdrawn.push(reference),
                Token::Code => words::push_name(&mut words, &line.text[place.clone()]),
                Token::Address => words::push_address(&mut words, &line.text[place.clone()]),
            }
            done = place.end;
        }
        words::push_text(&mut words, &line.text[done..range.end]);
        let text = &line.text[range];
        Self { text, words, runs, withdrawn, role: line.role, line: 0, lead: None, topic: OnceCell::new() }
    }
}

fn only_joins(between: &str) -> bool {
    between.split([' ', ',', '/', '&', '+']).all(|word| matches!(word, "" | "and" | "or" | "nor"))
}

pub fn sentences(lines: &[Line]) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut last_of_line = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        let lead = line.lead.and_then(|lead| last_of_line.get(lead).copied());
        let (mut start, mut tokens) = (0, line.tokens.as_slice());
        for end in ends(line) {
            let (own, rest) = tokens.split_at(tokens.partition_point(|(place, _)| place.end <= end));
            sentences.push(Sentence { line: index, lead, ..Sentence::new(line, start..end, own) });
            (start, tokens) = (end, rest);
        }
        last_of_line.push(sentences.len() - 1);
    }
    sentences
}

/// Where each sentence of a line ends. No token holds a space, so none is cut.
fn ends(line: &Line) -> impl Iterator<Item = usize> {
    let text = line.text.trim_end();
    let is_whole = matches!(line.role, Role::Row | Role::Code);
    let is_end = move |&at: &usize| {
        let before = &text[..at];
        let abbreviations = ["e.g.", "i.e.", " eg.", " ie.", " cf.", "Cf.", " vs.", "..", " ref.", "Ref."];
        before.ends_with(['.', '!', '?']) && !abbreviations.iter().any(|short| before.ends_with(short))
    };
    let spaces = memchr::memchr_iter(b' ', if is_whole { b"" } else { text.as_bytes() });
    spaces.filter(is_end).chain([line.text.len()])
}

/// A sentence among its neighbours.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub all: &'a [Sentence<'a>],
    pub index: usize,
}

impl<'a> Place<'a> {
    pub fn sentence(self) -> &'a Sentence<'a> {
        &self.all[self.index]
    }

    /// The sentences before this one, nearest first.
    pub fn earlier(self) -> impl Iterator<Item = &'a Sentence<'a>> {
        self.all[..self.index].iter().rev()
    }

    pub fn next(self) -> Option<&'a Sentence<'a>> {
        self.all.get(self.index + 1)
    }

    /// What introduces this sentence, nearest first: a parent item, a lead-in, a heading.
    pub fn leads(self) -> impl Iterator<Item = &'a Sentence<'a>> {
        let lead_of = move |sentence: &Sentence| self.all.get(sentence.lead?);
        std::iter::successors(lead_of(self.sentence()), move |&sentence| lead_of(sentence)).take(3)
    }
}
