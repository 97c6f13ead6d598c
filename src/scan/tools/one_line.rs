//! Runners of which one line is read for each failure.

use super::run::Run;
use super::{Claim, Tool};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::patterns::Lazy;
use crate::scan::rank::Rank;
use crate::scan::runner_line::RunnerMarker;

/// A literal that the line must hold, and a pattern with the test's name and, if it is there, the reason.
#[rustfmt::skip]
static FORMS: [(&str, Lazy); 13] = [
    // Automake
    ("FAIL: ", Lazy::new(r"^FAIL: (\S+)$")),
    // Boost.Test
    ("error: in \"", Lazy::new(r#"error: in "([^"]+)": (.*)"#)),
    // Qt Test
    ("FAIL!  : ", Lazy::new(r"^FAIL!  : (\S+\(.*?\))(?: (.*))?$")),
    // Unity
    (":FAIL", Lazy::new(r"^\S+:\d+:(\w+):FAIL(?:: ?(.*))?")),
    // XCTest
    ("] : ", Lazy::new(r": error: (-\[.+?\]) : (.*)")),
    ("Test Case '", Lazy::new(r"^Test Case '(.+)' failed")),
    // Swift Testing
    ("recorded an issue", Lazy::new(r"Test (.+?) recorded an issue(?:.*?:\d+:\d+: (.*))?")),
    // ScalaTest
    ("*** FAILED ***", Lazy::new(r"^(?:\[info\] +)?- (.+) \*\*\* FAILED \*\*\*")),
    // Bun
    ("(fail) ", Lazy::new(r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$")),
    // Karma
    (") ", Lazy::new(r"^(?:Chrome|Chromium|Headless|Firefox|Safari|Edge)[\w .]*\([^)]*\) (.+) FAILED$")),
    // Dart and Flutter, and their reporter for Actions
    (" [E]", Lazy::new(r"^\d\d:\d\d \+\d+(?: ~\d+)? -\d+: (.+) \[E\]$")),
    (" (failed)", Lazy::new(r"^❌ (.+) \(failed\)$")),
    // Deno
    (" ... FAILED (", Lazy::new(r"^(.+) \.\.\. FAILED \(\d+m?s\)$")),
];

#[derive(Default)]
pub struct OneLine(Run);

impl Tool for OneLine {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        if line.rank < Rank::Hint && line.marker != Some(RunnerMarker::Group) {
            return Claim::None;
        }
        let mut forms = FORMS.iter().filter(|(literal, _)| line.text.contains(literal));
        let Some([name, reason]) = forms.find_map(|(_, pattern)| pattern.groups(line.trimmed)) else {
            return Claim::None;
        };
        self.0.report(name, line, ledger);
        if !reason.is_empty() {
            self.0.note(&line.ranked(Rank::Stated), ledger);
        }
        Claim::Own
    }
}
