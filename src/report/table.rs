//! Checks as lines of text.

use crossterm::style::Stylize;
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

use super::words;
use crate::model::{Check, State};

/// A longer name pushes its own row's columns along, not every row's.
const WIDEST_COLUMN: usize = 70;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Aligned and coloured, with links for what is not green.
    Terminal,
    /// State, name, workflow, duration, link and remarks, parted by tabs.
    Piped,
}

pub fn table(checks: &[&Check], layout: Layout) -> String {
    let workflow = |check: &Check| check.workflow.clone().unwrap_or_default();
    let widest = |width: &dyn Fn(&Check) -> usize| {
        checks.iter().map(|check| width(check)).max().unwrap_or_default().min(WIDEST_COLUMN)
    };
    let widths = (widest(&|check| check.name.width()), widest(&|check| workflow(check).width()));
    let pad = |text: &str, width: usize| text.unicode_pad(width, Alignment::Left, false).into_owned();
    let mut table = String::new();
    for check in checks {
        let duration = check.duration().map(words::duration).unwrap_or_default();
        let (url, remarks) = (check.url.as_ref().map_or("", |url| url.as_str()), words::remarks(check).join(", "));
        let row = if layout == Layout::Piped {
            format!("{}\t{}\t{}\t{duration}\t{url}\t{remarks}", check.state, check.name, workflow(check))
        } else {
            let state = format!("{} {:9}", check.state.symbol(), check.state);
            let state = match check.state {
                State::Failed => state.dark_red(),
                State::Passed => state.dark_green(),
                State::Skipped => state.dim(),
                _ => state.dark_yellow(),
            };
            let url = if matches!(check.state, State::Passed | State::Skipped) { "" } else { url };
            let tail = format!("{remarks}{}{url}", if remarks.is_empty() { "" } else { "  " });
            format!(
                "{state}  {}  {}  {duration:>5}  {tail}",
                pad(&check.name, widths.0),
                pad(&workflow(check), widths.1)
            )
            .trim_end()
            .to_owned()
        };
        table.push_str(&row);
        table.push('\n');
    }
    table
}
