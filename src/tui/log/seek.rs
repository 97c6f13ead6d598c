//! Looks through a log for the next match or error, away from the screen's thread.

use std::ops::Range;
use std::sync::{Arc, Weak};

use regex::bytes::{Regex, RegexBuilder};

use super::file::{Chunk, LogFile};
use super::line;
use crate::scan::RunnerLine;
use crate::tui::widgets::Way;

const ESCAPE: u8 = 0x1b;

/// Text to look for. Case counts only if it has a capital.
#[derive(Clone)]
pub struct Needle {
    pub typed: String,
    pattern: Regex,
}

impl Needle {
    pub fn new(typed: &str) -> Option<Self> {
        let pattern =
            RegexBuilder::new(&regex::escape(typed)).case_insensitive(!typed.contains(char::is_uppercase)).build();
        Some(Self { typed: typed.into(), pattern: pattern.ok().filter(|_| !typed.is_empty())? })
    }

    pub fn find_in(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.pattern.find_iter(text.as_bytes()).map(|found| found.range())
    }

    /// A colour code may stand in the middle of a match.
    fn is_in(&self, bytes: &[u8]) -> bool {
        match memchr::memchr(ESCAPE, bytes) {
            Some(_) => self.pattern.is_match(&anstream::adapter::strip_bytes(bytes).into_vec()),
            None => self.pattern.is_match(bytes),
        }
    }

    fn may_be_in(&self, chunk: &Chunk) -> bool {
        memchr::memchr(ESCAPE, &chunk.bytes).is_some() || self.pattern.is_match(&chunk.bytes)
    }
}

pub enum Wanted {
    Error,
    Match(Needle),
}

pub struct Seek {
    pub(super) file: Arc<LogFile>,
    pub(super) from: u64,
    pub(super) way: Way,
    /// Gone once the viewer no longer waits for the answer.
    pub(super) wanted: Weak<Wanted>,
}

pub struct Found {
    pub(super) line: Option<u64>,
    pub(super) wanted: Weak<Wanted>,
}

impl Seek {
    /// Goes round the log once.
    pub fn run(self) -> Found {
        let home = self.file.chunk_of(self.from);
        let is_ahead = |line: u64| if self.way == Way::Forward { line > self.from } else { line < self.from };
        let rest = || {
            self.way
                .around(home, self.file.chunks())
                .map_while(|chunk| Some(self.search(chunk, &*self.wanted.upgrade()?, |_| true)))
        };
        let near = self.wanted.upgrade().and_then(|wanted| self.search(home, &wanted, is_ahead));
        Found { line: near.or_else(|| rest().flatten().next()), wanted: self.wanted }
    }

    fn search(&self, chunk: usize, wanted: &Wanted, counts: impl Fn(u64) -> bool) -> Option<u64> {
        let chunk = self.file.read_chunk(chunk);
        if matches!(wanted, Wanted::Match(needle) if !needle.may_be_in(&chunk)) {
            return None;
        }
        let mut hits = chunk.lines().filter(|(number, raw)| {
            counts(*number)
                && match wanted {
                    Wanted::Error => line::is_error(RunnerLine::parse(raw)),
                    Wanted::Match(needle) => needle.is_in(RunnerLine::parse(raw).body),
                }
        });
        if self.way == Way::Forward { hits.next() } else { hits.next_back() }.map(|(number, _)| number)
    }
}
