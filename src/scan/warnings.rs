//! A step's latest warnings, in case they turn out to be why it failed.

use std::collections::VecDeque;

use super::burst::MOST_DIAGNOSTICS;
use super::line::Line;
use super::names::source_file;
use super::patterns::Lazy;
use super::rank::Rank;

/// More than a burst can list, so that it says that there are more.
const MOST_WARNINGS: usize = MOST_DIAGNOSTICS + 2;

const LINES_BETWEEN_TOOLS: u64 = 40;

static ROUTINE: Lazy = Lazy::new(r"(?i)deprecat|^npm warn|\bdebug\b|remark:");

#[derive(Default)]
pub struct Warnings(VecDeque<(u64, String)>);

impl Warnings {
    pub fn read(&mut self, line: &Line) {
        if line.text.contains("note:") {
            return;
        }
        let oldest = if self.0.len() == MOST_WARNINGS { self.0.pop_front() } else { None };
        let (_, mut text) = oldest.unwrap_or_default();
        line.text.clone_into(&mut text);
        self.0.push_back((line.number, text));
    }

    /// Whether `line` says that the warnings so far fail the step.
    pub fn are_condemned_by(&self, line: &Line) -> bool {
        static VERDICT: Lazy = Lazy::new(concat!(
            r"warnings treated as errors|too many warnings|warnings found and -Werror|warnings in strict mode",
            r"|finished with problems|found WARNINGs|Checkstyle violation|did not pass lint",
        ));
        const WORDS: [&str; 4] = ["warning", "WARNING", "Checkstyle", "pass lint"];
        line.rank <= Rank::Specific
            && !self.0.is_empty()
            && WORDS.iter().any(|word| line.text.contains(word))
            && VERDICT.is_match(line.text)
    }

    /// The line of the last warning, unless it is of a kind that fails nothing without saying so.
    pub fn last_suspect(&self) -> Option<u64> {
        static COMPILERS: Lazy = Lazy::new(r"^warning: |\[-W|warning [A-Z]+\d{4}");
        let (number, text) = self.0.back()?;
        (!COMPILERS.is_match(text) && !ROUTINE.is_match(text)).then_some(*number)
    }

    /// Gives each warning to `take`, at `rank`. Those about a file stand for the rest, which installers and the like
    /// print; and those of the last tool to speak come first.
    pub fn drain(&mut self, rank: Rank, mut take: impl FnMut(&Line)) {
        let mut warnings = std::mem::take(&mut self.0);
        let names_file = |(_, text): &(u64, String)| source_file(text).is_some();
        let is_break = |at: &usize| warnings[*at].0 - warnings[at - 1].0 > LINES_BETWEEN_TOOLS;
        let last_run = (1..warnings.len()).rfind(is_break).unwrap_or(0);
        let has_files = warnings.range(last_run..).any(names_file);
        warnings.rotate_left(last_run);
        if has_files {
            warnings.retain(names_file);
        } else {
            warnings.retain(|(_, text)| !ROUTINE.is_match(text));
        }
        warnings.iter().for_each(|(number, text)| take(&Line::new(*number, None, text).ranked(rank)));
    }
}
