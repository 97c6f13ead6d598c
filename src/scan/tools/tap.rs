//! The Test Anything Protocol, and the result lines of Automake, Meson and Bazel.

use super::run::Run;
use super::{Claim, Tool, after_number};
use crate::scan::ledger::Ledger;
use crate::scan::line::Line;
use crate::scan::patterns::Lazy;
use crate::scan::rank::Rank;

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
        if let Some(name) = (line.rank >= Rank::Hint).then(|| harness_failure(text)).flatten() {
            self.run.report(name, line, ledger);
            self.run.current = None;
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

fn harness_failure(text: &str) -> Option<&str> {
    static MESON: Lazy = Lazy::new(r"^\d+/\d+ +(.+?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\d.]+s");
    static BAZEL: Lazy = Lazy::new(r"^(//\S+) +(?:FAILED|TIMEOUT) in ");
    let pattern = match text.as_bytes() {
        [b'0'..=b'9', ..] if text.split(' ').next()?.contains('/') => &MESON,
        [b'/', b'/', ..] => &BAZEL,
        _ => return text.strip_prefix("FAIL: ").filter(|name| !name.contains(' ')),
    };
    pattern.groups(text).map(|[name]| name)
}
