//! The Test Anything Protocol.

use super::run::Run;
use super::{Claim, Tool, after_number};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;

#[derive(Default)]
pub struct Tap {
    run: Run,
    /// Of the last failure. A less indented one that follows is its parent.
    indent: usize,
}

impl Tool for Tap {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if let Some(rest) = text.strip_prefix("not ok ") {
            let rest = after_number(rest, "").map_or(rest, |(_, rest)| rest).trim_start_matches([' ', '-']);
            let (name, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
            let is_expected = ["TODO", "SKIP"].iter().any(|word| directive.to_ascii_uppercase().starts_with(word));
            self.run.current = None;
            if !is_expected && std::mem::replace(&mut self.indent, line.indent()) <= line.indent() {
                self.run.report(if name.is_empty() { text } else { name }, line, ledger);
            }
            return Claim::Own;
        }
        if self.run.current.is_some() && line.indent() <= self.indent && !text.starts_with('#')
            || text.starts_with("ok ")
        {
            self.run.current = None;
        }
        self.run.note(line, ledger)
    }
}
