//! The one keymap. Dispatch, the hints, the help and `docs/screen.md` are all made from it.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;

use super::board::Tab;
use super::widgets::{Motion, Way};
use crate::model::facet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Motion),
    Sideways(Way),
    Enter,
    Back,
    Quit,
    Abort,
    Suspend,
    Repaint,
    Help,
    Mouse,
    Show(Tab),
    Pane(Way),
    NextOpen(Way),
    PickFacet(&'static str),
    PickAnyFacet,
    Filter,
    RedOnly,
    OpenIssue,
    OpenJob,
    OpenPull,
    CopyLink,
    CopyText,
    Mark,
    Accept,
    Toggle,
    ToggleAll,
    Undo,
    DraftIssue,
    Rerun,
    Refresh,
    Problems,
    SwitchPull,
    Rows,
    Columns,
    Note,
    Write,
    Edit,
    Post,
    Discard,
    Search,
    NextMatch(Way),
    NextError(Way),
    Wrap,
    Timestamps,
    Complete,
    Yes,
}

/// Where a key applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Board,
    Row,
    Matrix,
    Log,
    Note,
    Moving,
    Picker,
    Prompt,
    Confirm,
    /// Wherever letters are not being typed.
    General,
    Always,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Self::Board => "Views and filters",
            Self::Row => "The selected row",
            Self::Matrix => "Matrix",
            Self::Log => "Log",
            Self::Note => "Note",
            Self::Moving => "Moving",
            Self::Picker => "Pickers",
            Self::Prompt => "Prompts",
            Self::Confirm => "Confirmations",
            Self::General | Self::Always => "Anywhere",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Plain(KeyCode),
    Control(KeyCode),
}

const fn letter(character: char) -> Key {
    Key::Plain(KeyCode::Char(character))
}

const fn control(character: char) -> Key {
    Key::Control(KeyCode::Char(character))
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Control(code) => write!(formatter, "Ctrl-{}", Self::Plain(code)),
            Self::Plain(KeyCode::Up) => formatter.write_str("↑"),
            Self::Plain(KeyCode::Down) => formatter.write_str("↓"),
            Self::Plain(KeyCode::Left) => formatter.write_str("←"),
            Self::Plain(KeyCode::Right) => formatter.write_str("→"),
            Self::Plain(KeyCode::BackTab) => formatter.write_str("Shift-Tab"),
            Self::Plain(KeyCode::Char(' ')) => formatter.write_str("Space"),
            Self::Plain(KeyCode::Char(character)) => character.fmt(formatter),
            Self::Plain(code) => write!(formatter, "{code:?}"),
        }
    }
}

/// One line of the help.
pub struct Binding {
    keys: &'static [(Key, Action)],
    /// The footer's word for it, or nothing.
    hint: &'static str,
    pub help: &'static str,
}

impl Binding {
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.keys.iter().map(|(key, _)| key.to_string())
    }
}

const fn bind(keys: &'static [(Key, Action)], hint: &'static str, help: &'static str) -> Binding {
    Binding { keys, hint, help }
}

#[rustfmt::skip]
pub const KEYMAP: &[(Scope, &[Binding])] = {
    use Action::*;
    use Key::Plain;
    use KeyCode as Code;
    use Way::{Backward, Forward};
    &[
        (Scope::Board, &[
            bind(&[(letter('1'), Show(Tab::Findings)), (letter('2'), Show(Tab::Checks)), (letter('3'), Show(Tab::Matrix)), (letter('4'), Show(Tab::Issues))], "", "Findings, Checks, Matrix, Issues"),
            bind(&[(letter('a'), PickFacet(facet::ADAPTER))], "adapter", "filter by adapter"),
            bind(&[(letter('c'), PickFacet(facet::COMPILER))], "compiler", "filter by compiler"),
            bind(&[(letter('s'), PickFacet(facet::OS))], "system", "filter by operating system"),
            bind(&[(letter('F'), PickAnyFacet)], "", "filter by any other facet"),
            bind(&[(letter('/'), Filter)], "filter", "filter as you type"),
            bind(&[(letter('f'), RedOnly)], "", "red checks only"),
            bind(&[(letter('n'), NextOpen(Forward)), (letter('N'), NextOpen(Backward))], "", "next and previous open finding"),
            bind(&[(Plain(Code::Tab), Pane(Forward)), (Plain(Code::BackTab), Pane(Backward))], "", "change pane"),
            bind(&[(letter('e'), Note)], "note", "the triage note"),
            bind(&[(letter('u'), Undo)], "", "undo the last mark"),
            bind(&[(letter('r'), Refresh)], "refresh", "refresh"),
            bind(&[(letter('!'), Problems)], "", "what could not be fetched"),
            bind(&[(letter('O'), OpenPull)], "", "open the pull request in the browser"),
            bind(&[(letter('P'), SwitchPull)], "", "switch to another open pull request"),
        ]),
        (Scope::Row, &[
            bind(&[(Plain(Code::Enter), Enter)], "log", "the log, at this failure"),
            bind(&[(letter('i'), OpenIssue)], "issue", "open its known or claimed issue"),
            bind(&[(letter('o'), OpenJob)], "job", "open the job in the browser"),
            bind(&[(letter('m'), Mark)], "mark", "mark it known, flaky, infra or real"),
            bind(&[(letter('A'), Accept)], "accept", "accept its claimed or suggested issue"),
            bind(&[(letter('R'), Rerun)], "re-run", "re-run it, after a confirmation"),
            bind(&[(letter('I'), DraftIssue)], "", "draft a new issue for it in the browser"),
            bind(&[(letter('y'), CopyLink), (letter('Y'), CopyText)], "", "copy its link; copy its name"),
            bind(&[(letter(' '), Toggle), (letter('*'), ToggleAll)], "", "select it, or all, to mark or re-run"),
        ]),
        (Scope::Matrix, &[
            bind(&[(Plain(Code::Enter), Enter)], "filter to it", "filter to the cell"),
            bind(&[(letter('z'), Rows)], "rows", "choose the rows' facet"),
            bind(&[(letter('x'), Columns)], "columns", "choose the columns' facet"),
        ]),
        (Scope::Log, &[
            bind(&[(letter('/'), Search)], "search", "search; a capital makes case count"),
            bind(&[(letter('n'), NextMatch(Forward)), (letter('N'), NextMatch(Backward))], "", "next and previous match"),
            bind(&[(letter(']'), NextError(Forward)), (letter('['), NextError(Backward))], "errors", "next and previous error"),
            bind(&[(Plain(Code::Enter), Toggle), (letter(' '), Toggle)], "fold", "fold or unfold the group"),
            bind(&[(letter('z'), ToggleAll)], "", "fold or unfold all groups"),
            bind(&[(letter('w'), Wrap)], "wrap", "wrap long lines"),
            bind(&[(letter('t'), Timestamps)], "times", "show timestamps"),
            bind(&[(letter('o'), OpenJob), (letter('i'), OpenIssue)], "", "open the job; open the issue"),
            bind(&[(letter('y'), CopyLink), (letter('Y'), CopyText)], "", "copy the job's link; copy the line"),
        ]),
        (Scope::Note, &[
            bind(&[(letter('w'), Write)], "write", "write it to a file"),
            bind(&[(letter('y'), CopyText)], "copy", "copy it"),
            bind(&[(letter('v'), Edit)], "edit", "edit it in your editor"),
            bind(&[(letter('p'), Post)], "post", "post it, after a confirmation"),
            bind(&[(letter('x'), Discard)], "", "discard your edits"),
        ]),
        (Scope::Moving, &[
            bind(&[(letter('j'), Move(Motion::Down)), (letter('k'), Move(Motion::Up)), (Plain(Code::Down), Move(Motion::Down)), (Plain(Code::Up), Move(Motion::Up))], "", "down and up"),
            bind(&[(letter('h'), Sideways(Backward)), (letter('l'), Sideways(Forward)), (Plain(Code::Left), Sideways(Backward)), (Plain(Code::Right), Sideways(Forward))], "", "a finding's other jobs; sideways"),
            bind(&[(letter('g'), Move(Motion::First)), (letter('G'), Move(Motion::Last)), (Plain(Code::Home), Move(Motion::First)), (Plain(Code::End), Move(Motion::Last))], "", "first and last"),
            bind(&[(Plain(Code::PageDown), Move(Motion::PageDown)), (Plain(Code::PageUp), Move(Motion::PageUp))], "", "a page"),
            bind(&[(control('d'), Move(Motion::HalfDown)), (control('u'), Move(Motion::HalfUp))], "", "half a page"),
        ]),
        (Scope::Picker, &[
            bind(&[(Plain(Code::Enter), Enter)], "apply", "take the toggled values, else the highlighted"),
            bind(&[(letter(' '), Toggle)], "toggle", "toggle a facet's value"),
        ]),
        (Scope::Prompt, &[
            bind(&[(Plain(Code::Enter), Enter)], "accept", "accept what is typed; readline keys edit it"),
            bind(&[(Plain(Code::Tab), Complete)], "", "complete a filter's key or value"),
            bind(&[(Plain(Code::Down), Move(Motion::Down)), (Plain(Code::Up), Move(Motion::Up)), (control('n'), Move(Motion::Down)), (control('p'), Move(Motion::Up))], "", "move in the list while typing"),
        ]),
        (Scope::Confirm, &[
            bind(&[(letter('y'), Yes), (letter('Y'), Yes)], "yes", "yes"),
            bind(&[(letter('n'), Back), (letter('N'), Back), (letter('q'), Back), (Plain(Code::Enter), Back)], "no", "no"),
        ]),
        (Scope::General, &[
            bind(&[(letter('?'), Help)], "help", "this help"),
            bind(&[(letter('M'), Mouse)], "", "leave the mouse to the terminal, or take it back"),
            bind(&[(letter('q'), Quit)], "", "quit"),
        ]),
        (Scope::Always, &[
            bind(&[(Plain(Code::Esc), Back)], "back", "close the overlay or log, else clear the selected rows or filter"),
            bind(&[(control('c'), Abort)], "", "quit, even from a prompt"),
            bind(&[(control('z'), Suspend), (control('l'), Repaint)], "", "suspend; repaint"),
        ]),
    ]
};

fn bindings(scopes: &[Scope]) -> impl Iterator<Item = &'static Binding> {
    scopes.iter().flat_map(|scope| KEYMAP.iter().filter(move |(own, _)| own == scope).flat_map(|(_, list)| *list))
}

/// The first of `scopes` that binds the key wins.
pub fn action(event: KeyEvent, scopes: &[Scope]) -> Option<Action> {
    // Windows reports AltGr, which many layouts need for `[` and `]`, as Control with Alt.
    let pressed = match (event.modifiers.contains(KeyModifiers::CONTROL), event.modifiers.contains(KeyModifiers::ALT)) {
        (true, false) => Key::Control(event.code),
        (false, true) => return None,
        _ => Key::Plain(event.code),
    };
    bindings(scopes).flat_map(|binding| binding.keys).find(|(key, _)| *key == pressed).map(|(_, action)| *action)
}

/// A key, and a word for what it does.
pub type Hint = (String, &'static str);

pub fn hints(scopes: &[Scope], applies: impl Fn(Action) -> bool) -> Vec<Hint> {
    let hinted = bindings(scopes).filter(|binding| !binding.hint.is_empty() && applies(binding.keys[0].1));
    hinted.map(|binding| (binding.keys[0].0.to_string(), binding.hint)).unique_by(|(key, _)| key.clone()).collect()
}

/// The keymap as a Markdown table.
pub fn reference() -> String {
    let mut table = String::from("| Where | Keys | Does |\n|---|---|---|\n");
    for (title, scopes) in &KEYMAP.iter().chunk_by(|(scope, _)| scope.title()) {
        for (index, binding) in scopes.flat_map(|(_, list)| *list).enumerate() {
            let keys = binding.keys().map(|key| format!("`{key}`")).join(" ");
            table += &format!("| {} | {keys} | {} |\n", if index == 0 { title } else { "" }, binding.help);
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice_where_scopes_apply_together() {
        let everywhere = [Scope::Moving, Scope::General, Scope::Always];
        for own in [&[Scope::Board, Scope::Row][..], &[Scope::Board, Scope::Matrix], &[Scope::Log], &[Scope::Note]] {
            let keys = bindings(&[own, &everywhere].concat()).flat_map(Binding::keys).duplicates().collect_vec();
            assert_eq!(keys, Vec::<String>::new(), "{own:?}");
        }
    }
}
