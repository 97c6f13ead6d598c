//! `meson test`.

use super::run::Run;
use super::{Claim, Tool};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::patterns::Lazy;
use crate::scan::rank::Rank;

static FAILURE: Lazy = Lazy::new(r"^\d+/\d+ +(.+?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\d.]+s");

#[derive(Default)]
pub struct Meson {
    run: Run,
    /// Between the two rulers that frame a failed test's output.
    is_in_output: bool,
}

impl Tool for Meson {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if line.rank >= Rank::Hint
            && text.starts_with(|first: char| first.is_ascii_digit())
            && let Some([name]) = FAILURE.groups(text)
        {
            self.run.report(name, line, ledger);
            self.is_in_output = false;
        } else if self.run.current.is_none() {
            return Claim::None;
        } else if text.starts_with("――") {
            self.is_in_output = text.contains('✀');
            self.run.current = self.run.current.filter(|_| self.is_in_output);
        } else if self.is_in_output {
            return self.run.note(line, ledger);
        } else if !text.starts_with(">>> ") {
            self.run.current = None;
            return Claim::None;
        }
        Claim::Own
    }
}
