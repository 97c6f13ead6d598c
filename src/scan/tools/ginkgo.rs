//! Ginkgo, whose suite runs inside one Go test.

use super::count_before;
use super::run::Run;
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::passage::Passage;
use crate::scan::rank::Rank;

const MOST_OUTPUTS: usize = 100;
const OPENINGS: [&str; 6] = ["• [FAILED]", "• [PANICKED]", "• [TIMEDOUT]", "• Failure", "•! Panic", "•... Timeout"];
const LISTED: [&str; 6] = ["[FAIL] ", "[Fail] ", "[PANICKED!] ", "[Panic!] ", "[TIMEDOUT] ", "[Timeout...] "];

#[derive(Default)]
pub struct Ginkgo {
    specs: Run,
    /// Failures are printed in the order in which the summary names them.
    outputs: Vec<Passage>,
    is_in_spec: bool,
    panic_follows: bool,
    /// The Go test that ran a failed suite is no further failure.
    pub suite_failed: bool,
}

impl Ginkgo {
    /// Whether `line` is Ginkgo's.
    #[inline]
    pub fn read(&mut self, line: &Line, ledger: &mut Ledger) -> bool {
        let text = line.trimmed;
        if text.starts_with('•') && OPENINGS.iter().any(|opening| text.starts_with(opening)) {
            self.is_in_spec = self.outputs.len() < MOST_OUTPUTS;
            self.outputs.extend(self.is_in_spec.then(Passage::default));
        } else if text.starts_with("Summarizing ") && text.contains(" Failure") {
            (self.suite_failed, self.is_in_spec) = (true, false);
        } else if self.is_in_spec {
            self.read_output(line);
        } else if !self.suite_failed {
            return false;
        } else if let Some(name) = LISTED.iter().find_map(|status| text.strip_prefix(status)) {
            self.specs.report(name, line, ledger);
            if let Some(id) = self.specs.current.filter(|_| !self.outputs.is_empty()) {
                ledger.attach(id, self.outputs.remove(0));
            }
        } else if text.starts_with("FAIL! -- ") {
            self.specs.end(line, count_before(text, " Failed").unwrap_or(0), ledger);
            self.outputs.clear();
        } else {
            return false;
        }
        true
    }

    fn read_output(&mut self, line: &Line) {
        let text = line.trimmed;
        self.is_in_spec = !line.is_ruler(b'-', 30);
        let is_place = text.starts_with("[FAILED] in [") || text.starts_with("In [");
        let rank = if is_place || line.is_blank() {
            Rank::Generic
        } else if std::mem::replace(&mut self.panic_follows, text.ends_with("Test Panicked")) {
            Rank::Stated
        } else {
            line.rank
        };
        if let Some(output) = self.outputs.last_mut() {
            output.push(&line.ranked(rank));
        }
    }
}
