//! `bazel test`, which prints the output of failed attempts before it says which targets failed in the end.

use std::collections::HashMap;
use std::ops::Range;

use super::{Claim, Tool};
use crate::scan::ledger::{Ledger, TestId};
use crate::scan::line::Line;
use crate::scan::passage::Passage;

const MOST_TARGETS: usize = 100;

#[derive(Default)]
struct Output {
    passage: Passage,
    /// The failures that other runners found in each attempt or shard.
    cases: Vec<Range<TestId>>,
    /// One of those named no case, so the cases do not tell the whole story.
    has_unnamed_failure: bool,
}

#[derive(Default)]
pub struct Bazel {
    outputs: HashMap<String, Output>,
    /// The target whose output is being printed, and where the ledger stood when it began.
    open: Option<(String, TestId)>,
}

impl Tool for Bazel {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let text = line.text;
        if let Some(rest) = text.strip_prefix("==================== Test output for ") {
            let target = rest.split(' ').next().unwrap_or(rest).trim_end_matches(':');
            if self.outputs.len() < MOST_TARGETS {
                self.outputs.entry(target.to_owned()).or_default();
            }
            self.open = Some((target.to_owned(), ledger.next_id()));
        } else if text.starts_with("FAIL: //") {
            // One attempt, of which there may be more.
            return Claim::Enclosed;
        } else if let Some((target, first)) = &self.open {
            let is_end = text.len() == 80 && line.is_ruler(b'=', 80);
            match self.outputs.get_mut(target) {
                Some(output) if is_end => {
                    output.has_unnamed_failure |= !ledger.has_failures_since(*first);
                    output.cases.extend(Some(*first..ledger.next_id()).filter(|cases| !cases.is_empty()));
                }
                Some(output) => output.passage.push(line),
                None => {}
            }
            self.open.take_if(|_| is_end);
        } else if text.starts_with("//") {
            return self.read_result(line, ledger);
        }
        Claim::None
    }
}

impl Bazel {
    /// `//cart:adds    FAILED in 0.2s`
    fn read_result(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let Some((target, status)) = line.text.split_once(' ') else { return Claim::None };
        let (status, output) = (status.trim_start(), self.outputs.remove(target).unwrap_or_default());
        if status.starts_with("FLAKY, ") {
            output.cases.into_iter().for_each(|cases| ledger.withdraw_all(cases));
        } else if status.starts_with("FAILED in ") || status.starts_with("TIMEOUT in ") {
            let is_told = status.starts_with('F') && !output.cases.is_empty() && !output.has_unnamed_failure;
            if !is_told && let Some(id) = ledger.add(target, line) {
                ledger.attach(id, output.passage);
            }
        } else {
            return Claim::None;
        }
        Claim::Own
    }
}
