//! Splits a stream of bytes into lines.

use std::io::{self, Read};

use super::job::Job;
use super::patterns::Patterns;
use crate::model::LogReport;

/// Of a longer line only the start is read. This leaves room for prefixes and colour around what is stored.
const MOST_LINE_BYTES: usize = 4096;

/// Reads a log piece by piece, in constant memory. The report does not depend on where the pieces are cut.
pub struct Scanner {
    job: Job,
    line_feeds: u64,
    /// The start of a line whose end has not arrived.
    partial: Vec<u8>,
    /// A carriage return also ends a line, but the line keeps its number.
    follows_return: bool,
    last_number: u64,
    last: Vec<u8>,
}

impl Scanner {
    pub fn new(patterns: &Patterns) -> Self {
        let (partial, last) = Default::default();
        Self { job: Job::new(patterns), line_feeds: 0, partial, follows_return: false, last_number: 0, last }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let mut start = 0;
        let mut last = None;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let number = self.line_feeds + 1;
            let line = &bytes[start..end.min(start + MOST_LINE_BYTES)];
            if !self.partial.is_empty() {
                self.hold(line);
                self.read_partial();
            } else if !line.is_empty() {
                self.job.read(number, line);
                (self.last_number, last) = (number, Some(line));
            } else if !self.follows_return {
                self.job.read(number, line);
            }
            self.follows_return = bytes[end] == b'\r';
            self.line_feeds += u64::from(!self.follows_return);
            start = end + 1;
        }
        if let Some(line) = last {
            line.clone_into(&mut self.last);
        }
        self.hold(&bytes[start..]);
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.partial.extend_from_slice(&bytes[..bytes.len().min(MOST_LINE_BYTES - self.partial.len())]);
    }

    fn read_partial(&mut self) {
        self.last_number = self.line_feeds + 1;
        self.job.read(self.last_number, &self.partial);
        std::mem::swap(&mut self.last, &mut self.partial);
        self.partial.clear();
    }

    pub fn finish(mut self) -> LogReport {
        if !self.partial.is_empty() {
            self.read_partial();
        }
        self.job.finish(self.last_number, &self.last)
    }
}

/// Scans everything that `reader` gives.
pub fn scan(mut reader: impl Read, patterns: &Patterns) -> io::Result<LogReport> {
    let mut scanner = Scanner::new(patterns);
    let mut buffer = vec![0; 64 << 10];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(scanner.finish()),
            Ok(count) => scanner.feed(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
