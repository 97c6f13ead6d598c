//! Checks as lines of text.

use crossterm::style::Stylize;
use itertools::Itertools;
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

use super::words;
use crate::model::{Check, Counts, State};

/// A longer name pushes its own row's columns along, not every row's.
const WIDEST_COLUMN: usize = 70;
const STATE_WIDTH: usize = 11;
/// The summary and the shell's prompts.
const ROWS_BESIDES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Aligned and coloured, with as many columns as fit.
    Terminal { columns: usize, rows: usize },
    /// State, name, workflow, duration, link and remarks, parted by tabs.
    Piped,
}

pub fn table(checks: &[&Check], layout: Layout) -> String {
    let lines = match layout {
        Layout::Piped => checks.iter().map(|check| piped(check)).collect(),
        Layout::Terminal { columns, rows } => fitted(checks, columns, rows),
    };
    lines.into_iter().map(|line| line + "\n").collect()
}

/// Workflow, duration, link and remarks.
fn details(check: &Check) -> [String; 4] {
    [
        check.workflow.as_deref().unwrap_or_default().into(),
        check.duration().map(words::duration).unwrap_or_default(),
        check.url.iter().join(""),
        words::remarks(check).join(", "),
    ]
}

fn piped(check: &Check) -> String {
    format!("{}\t{}\t{}", check.state, check.name, details(check).join("\t"))
}

fn is_green(check: &Check) -> bool {
    matches!(check.state, State::Passed | State::Skipped)
}

fn fitted(checks: &[&Check], columns: usize, rows: usize) -> Vec<String> {
    // Hundreds of green rows would scroll the others out of sight.
    let folds = checks.len() + ROWS_BESIDES > rows && !checks.iter().all(|check| is_green(check));
    let (folded, listed): (Vec<&Check>, Vec<&Check>) = checks.iter().partition(|check| folds && is_green(check));
    let widest = |text: fn(&Check) -> &str| listed.iter().map(|check| text(check).width()).max().unwrap_or_default();
    let names = widest(|check| &check.name).min(WIDEST_COLUMN).min(columns.saturating_sub(STATE_WIDTH + 3));
    let workflows = widest(|check| check.workflow.as_deref().unwrap_or_default()).min(WIDEST_COLUMN);
    let pad = |text: &str, width: usize| text.unicode_pad(width, Alignment::Left, false).into_owned();
    let lines = listed.iter().map(|check| {
        let [workflow, duration, link, remarks] = details(check);
        let link = if is_green(check) { String::new() } else { link };
        let mut line = pad(&check.name, names);
        for cell in [pad(&workflow, workflows), format!("{duration:>5}"), remarks, link] {
            if !cell.is_empty() && STATE_WIDTH + line.width() + cell.width() + 4 <= columns {
                line = format!("{line}  {cell}");
            }
        }
        let state = pad(&format!("{} {}", check.state.symbol(), check.state), STATE_WIDTH);
        let state = match check.state {
            State::Failed => state.dark_red(),
            State::Passed => state.dark_green(),
            State::Skipped => state.dim(),
            _ => state.dark_yellow(),
        };
        format!("{state}  {}", line.trim_end())
    });
    let rest = (!folded.is_empty()).then(|| folded.into_iter().collect::<Counts>());
    lines.chain(rest.map(|rest| format!("… and {rest}; --filter state:passed,skipped lists them"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Link;

    #[test]
    fn a_small_terminal_keeps_the_red_rows_whole_and_in_sight() {
        let check = |state| Check {
            name: "test".into(),
            state,
            url: Link::parse("https://ci.example.com/a/long/way"),
            ..Check::default()
        };
        let checks = [vec![check(State::Failed)], vec![check(State::Passed); 30]].concat();
        let shown = |columns, rows| {
            anstream::adapter::strip_str(&table(&checks.iter().collect_vec(), Layout::Terminal { columns, rows }))
                .to_string()
        };
        assert_eq!(shown(40, 24), "✗ failed     test\n… and 30 passed; --filter state:passed,skipped lists them\n");
        assert!(shown(80, 50).contains("a/long/way") && shown(80, 50).lines().count() == 31);
    }
}
