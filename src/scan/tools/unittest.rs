//! Python's unittest.

use super::run::Run;
use super::{Claim, Tool, count_after};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::rank::Rank;

const RULER: usize = 70;

#[derive(Default)]
pub struct Unittest {
    run: Run,
    follows_ruler: bool,
    is_in_traceback: bool,
    /// The first ruler under a test's name opens its output; the second closes it.
    rulers: u8,
}

impl Tool for Unittest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if std::mem::replace(&mut self.follows_ruler, line.is_ruler(b'=', RULER))
            && let Some(name) =
                ["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "].iter().find_map(|it| text.strip_prefix(it))
        {
            // Subtests follow the name with their parameters.
            self.run.report(name.find(") ").map_or(name, |end| &name[..=end]), line, ledger);
            self.rulers = 0;
            return Claim::Own;
        }
        if text.starts_with("FAILED (") && text.contains('=') {
            let counts = ["(failures=", "errors="].map(|word| count_after(text, word).unwrap_or(0));
            self.run.end(line, counts[0].saturating_add(counts[1]), ledger);
        }
        if self.run.current.is_none() {
            return Claim::None;
        }
        if line.is_ruler(b'-', RULER) || self.follows_ruler {
            self.rulers += 1;
            self.run.current = self.run.current.filter(|_| self.rulers == 1 && !self.follows_ruler);
            return Claim::Own;
        }
        let is_exception = self.is_in_traceback && line.indent() == 0 && !line.is_blank();
        self.is_in_traceback = text.starts_with("Traceback (") || (self.is_in_traceback && !is_exception);
        self.run.note(&if is_exception { line.ranked(Rank::Stated) } else { *line }, ledger)
    }
}
