//! A run of lines of one rank, and how likely it is to be the cause.

use super::boilerplate::is_stock_phrase;
use super::line::Line;
use super::rank::Rank;
use super::shapes::is_deeper_cause;
use crate::model::LogLine;

/// Lines of one rank that are no further apart than this tell one story.
const BURST_GAP: u64 = 12;
/// Harmless output is full of hints, so only neighbours belong together.
const HINT_GAP: u64 = 3;
/// A chain of exceptions has a traceback between each link.
const CHAIN_GAP: u64 = 40;
pub const MOST_DIAGNOSTICS: usize = 50;
const MOST_OTHERS: usize = 6;

/// The first line usually states the cause, and the rest follow from it.
pub struct Burst {
    pub rank: Rank,
    pub first: LogLine,
    /// The lines before and after `first`.
    pub context: Vec<LogLine>,
    /// Later lines with other words, up to one more than can be reported.
    pub others: Vec<LogLine>,
    /// Of the burst, or of the stack or diff under it.
    pub last_line: u64,
    /// A build tool gave up on the command that printed it, so it is what stopped the build, however much else went on.
    pub stopped_build: bool,
    /// `first` is the exception under a Python traceback.
    pub ends_traceback: bool,
}

impl Burst {
    pub fn new(line: &Line, context: Vec<LogLine>) -> Self {
        let (rank, first, last_line) = (line.rank, line.stored(), line.number);
        Self { rank, first, context, others: Vec::new(), last_line, stopped_build: false, ends_traceback: false }
    }

    /// Each such line is a fault of its own, which stands however much output follows it.
    pub fn is_lasting(&self) -> bool {
        matches!(self.rank, Rank::Finding | Rank::Lint | Rank::Diagnostic | Rank::User)
    }

    /// The further from the step's `end`, the likelier that the step survived it.
    pub fn score(&self, end: u64) -> i64 {
        let weight = match self.rank {
            Rank::Recovery | Rank::Quoted | Rank::Noise | Rank::Warning | Rank::Plain | Rank::Generic => {
                return i64::MIN;
            }
            Rank::Hint => 14,
            Rank::Target => 28,
            Rank::Finding => 36,
            Rank::Error => 40,
            Rank::Specific => 50,
            Rank::Lint => 60,
            Rank::Assertion => 64,
            Rank::Crash => 72,
            Rank::Fatal => 74,
            Rank::Diagnostic => 78,
            Rank::Stated | Rank::User => 200,
        };
        let doublings = (1 + end.saturating_sub(self.last_line) / 8).ilog2().min(9);
        let doubt = match self.rank {
            _ if self.stopped_build => 0,
            Rank::Lint | Rank::Diagnostic | Rank::User => 3,
            _ => 5,
        };
        weight - i64::from(doublings) * doubt
    }

    pub fn takes(&self, line: &Line) -> bool {
        let gap = match self.rank {
            Rank::Hint => HINT_GAP,
            Rank::Specific => CHAIN_GAP,
            _ => BURST_GAP,
        };
        self.is_lasting() || self.stopped_build || line.number.saturating_sub(self.last_line) <= gap
    }

    /// Whether `line` is further along a chain of errors than `first`, and so nearer to the cause.
    pub fn yields_to(&self, line: &Line, ends_traceback: bool) -> bool {
        let has_message = || !is_stock_phrase(line.text.split_once(": ").map_or("", |(_, message)| message));
        // Gradle nests each reason under the last.
        let is_nested = || {
            line.trimmed.starts_with("> ")
                && self.first.text.trim_start().starts_with("> ")
                && line.indent() > self.first.text.len() - self.first.text.trim_start().len()
        };
        self.rank == Rank::Specific
            && ((ends_traceback && self.ends_traceback && has_message()) || is_deeper_cause(line.text) || is_nested())
    }

    pub fn extend(&mut self, line: &Line) {
        self.last_line = self.last_line.max(line.number);
        let most = if self.is_lasting() { MOST_DIAGNOSTICS + 1 } else { MOST_OTHERS };
        let is_known = |known: &LogLine| &*known.text == line.text;
        if self.others.len() < most && !is_known(&self.first) && !self.others.iter().any(is_known) {
            self.others.push(line.stored());
        }
    }
}
