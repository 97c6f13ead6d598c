//! `dotnet test`, on VSTest or Microsoft.Testing.Platform.

use super::run::Run;
use super::{Claim, Tool, before_last, count_after};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::rank::Rank;

#[derive(Default)]
pub struct VsTest {
    run: Run,
    message_follows: bool,
}

impl Tool for VsTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.trimmed;
        if let Some(name) = failed_test(text) {
            self.run.report(name, line, ledger);
            self.message_follows = true;
            return Claim::Own;
        }
        if text.starts_with("Failed!  - ") {
            // Assemblies run side by side, so their summaries are checked together.
            self.run.count(line, count_after(text, "Failed:").unwrap_or(0));
        }
        if self.run.current.is_none() {
            return Claim::None;
        }
        if ["Passed", "Failed!", "Skipped ", "Test Run ", "Test run ", "Results File"]
            .iter()
            .any(|it| text.starts_with(it))
        {
            self.run.current = None;
        }
        let is_message = self.message_follows && !line.is_blank() && !text.ends_with(':');
        self.message_follows &= !is_message;
        self.run.note(&if is_message { line.ranked(Rank::Stated) } else { *line }, ledger)
    }

    fn finish(&mut self, ledger: &mut Ledger, _: bool) {
        self.run.close(ledger);
    }
}

/// `Failed Name [21 ms]` or `failed Name (21ms)`
fn failed_test(text: &str) -> Option<&str> {
    let (rest, opening) = match text.strip_prefix("Failed ") {
        Some(rest) => (rest.strip_suffix("s]").or_else(|| rest.strip_suffix(" m]"))?, " ["),
        None => (text.strip_prefix("failed ")?.strip_suffix("ms)")?, " ("),
    };
    let name = before_last(rest, opening);
    let is_timed =
        rest[name.len()..].trim_start_matches([' ', '[', '(', '<']).starts_with(|it: char| it.is_ascii_digit());
    (is_timed && !name.starts_with("to ")).then_some(name)
}
