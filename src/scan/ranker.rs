//! Ranks lines in order, since some take their meaning from those above them.

use super::line::Line;
use super::rank::{Rank, rule_for};
use super::tools::after_number;

/// Lines that belong together, under the one that opened them.
#[derive(Clone, Copy, Default)]
enum Block {
    #[default]
    None,
    /// Python's, whose exception returns to this indentation.
    Traceback { indent: usize },
    /// The lines under `diff --git`, which name the file again.
    DiffHeader,
    /// Of a unified diff, with this many lines of each side to come.
    Hunk { old: u32, new: u32 },
    /// Gradle's `What went wrong`, in which each reason begins with `>`.
    Reasons,
    /// PowerShell's quotation of a script line, with the message under it.
    ScriptError,
    /// What the code under test wrote to a JavaScript runner's console.
    Console { indent: usize },
}

#[derive(Default)]
pub struct Ranker {
    /// The rank that a heading such as `CMake Error at x:` passes to the message below it.
    announced: Option<Rank>,
    block: Block,
}

impl Ranker {
    pub fn rank(&mut self, line: &Line) -> Rank {
        if self.is_in_hunk(line) {
            return Rank::Quoted;
        }
        if line.is_blank() {
            return Rank::Plain;
        }
        let rank = self.rank_alone(line);
        let (rank, goes_on) = match self.block {
            Block::None | Block::Hunk { .. } => (rank, false),
            Block::Traceback { indent } if line.indent() > indent => (rank, true),
            Block::Traceback { .. } if matches!(rank, Rank::Plain | Rank::Hint | Rank::Error) => {
                (Rank::Specific, false)
            }
            Block::DiffHeader
                if ["index ", "--- ", "+++ ", "new ", "deleted "].iter().any(|it| line.text.starts_with(it)) =>
            {
                (Rank::Quoted, true)
            }
            Block::Reasons if is_reason(line.trimmed) => {
                (if matches!(rank, Rank::Plain | Rank::Hint | Rank::Error) { Rank::Specific } else { rank }, true)
            }
            Block::Reasons => (rank, !line.text.starts_with("* ") && !line.text.starts_with("BUILD ")),
            Block::ScriptError => match line.trimmed.strip_prefix("| ") {
                Some(message) if !message.trim_start().starts_with('~') => (rank.max(Rank::Error), false),
                _ => (rank, line.trimmed.contains('|')),
            },
            Block::Console { indent } if line.indent() > indent && rank < Rank::Lint => (rank.min(Rank::Hint), true),
            Block::Traceback { .. } | Block::Console { .. } | Block::DiffHeader => (rank, false),
        };
        if !goes_on {
            self.block = Block::opened_by(line);
        }
        rank
    }

    fn rank_alone(&mut self, line: &Line) -> Rank {
        let announced = self.announced.take();
        match rule_for(line.trimmed) {
            Some(rule) if rule.is_heading => {
                self.announced = Some(rule.rank.max(announced.unwrap_or_default()));
                Rank::Target
            }
            Some(rule) if rule.rank == Rank::Generic => {
                let is_heading = line.text.ends_with(':') && line.trimmed.to_ascii_lowercase().starts_with("error");
                self.announced = is_heading.then_some(Rank::Error);
                Rank::Generic
            }
            // Its message is on the next line, which tells one such error from another.
            Some(rule) if rule.rank == Rank::Error && announced.is_none() && introduces_message(line.text) => {
                self.announced = Some(Rank::Error);
                Rank::Target
            }
            rule => rule.map_or(Rank::Plain, |rule| rule.rank).max(announced.unwrap_or(Rank::Recovery)),
        }
    }

    fn is_in_hunk(&mut self, line: &Line) -> bool {
        let Block::Hunk { old, new } = self.block else { return false };
        let left = match line.text.as_bytes().first().filter(|_| line.marker.is_none()) {
            Some(b'-') => old.checked_sub(1).zip(Some(new)),
            Some(b'+') => Some(old).zip(new.checked_sub(1)),
            Some(b' ') => old.checked_sub(1).zip(new.checked_sub(1)),
            None if line.is_blank() => old.checked_sub(1).zip(new.checked_sub(1)),
            _ => None,
        };
        self.block = left.map_or(Block::None, |(old, new)| Block::Hunk { old, new });
        left.is_some()
    }
}

impl Block {
    fn opened_by(line: &Line) -> Self {
        let indent = line.indent();
        match line.trimmed.as_bytes().first() {
            Some(b'T') if line.trimmed.starts_with("Traceback (") => Self::Traceback { indent },
            Some(b'L') if line.text == "Line |" => Self::ScriptError,
            Some(b'c') if matches!(line.trimmed, "console.error" | "console.warn" | "console.log") => {
                Self::Console { indent }
            }
            Some(b'd') if line.text.starts_with("diff --git ") => Self::DiffHeader,
            Some(b'*') if line.trimmed == "* What went wrong:" => Self::Reasons,
            Some(b'@') => Self::hunk(line.text).unwrap_or_default(),
            _ => Self::None,
        }
    }

    /// `@@ -10,7 +10,8 @@`
    fn hunk(text: &str) -> Option<Self> {
        let length = |range: &str| range.split_once(',').map_or(Some(1), |(_, it)| Some(after_number(it, "")?.0));
        let (old, new) = text.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
        Some(Self::Hunk { old: length(old)?, new: length(new)? })
    }
}

fn introduces_message(text: &str) -> bool {
    ["occurred:", "failed:", "message:"].iter().any(|ending| text.ends_with(ending))
}

fn is_reason(text: &str) -> bool {
    text.strip_prefix("> ").is_some_and(|it| it.starts_with(char::is_alphabetic) && !it.starts_with("Task "))
}
