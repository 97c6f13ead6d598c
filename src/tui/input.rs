//! Sends each key and click to whatever is on top.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use super::board::{Axis, Tab};
use super::keys::{self, Action, Scope};
use super::log::LogView;
use super::message::{Effect, Notice, Request};
use super::overlay::{Content, Overlay, Prompt, Reader};
use super::widgets::Motion;

const ROWS_A_NOTCH: usize = 3;

fn is_alt_alone(modifiers: KeyModifiers) -> bool {
    cfg!(unix) && modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
}

impl App {
    /// Whether an event can change anything. Mere mouse movement must not cost a frame.
    pub fn heeds(event: &Event) -> bool {
        use MouseEventKind::{Down, ScrollDown, ScrollUp};
        match event {
            Event::Key(key) => key.kind != KeyEventKind::Release,
            Event::Mouse(mouse) => matches!(mouse.kind, Down(MouseButton::Left) | ScrollDown | ScrollUp),
            Event::Paste(_) | Event::Resize(..) => true,
            Event::FocusGained | Event::FocusLost => false,
        }
    }

    /// The keys that apply now, the most particular first.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        let own = match (self.overlays.last(), &self.log, &self.board) {
            (Some(overlay), ..) => return overlay.scopes().into(),
            (None, Some(_), _) => vec![Scope::Log],
            (None, None, Some(board)) => vec![Scope::Board, board.scope()],
            (None, None, None) => vec![],
        };
        own.into_iter().chain([Scope::Moving, Scope::General, Scope::Always]).collect()
    }

    pub(super) fn take_input(&mut self, event: &Event) {
        if matches!(event, Event::Resize(..)) {
            return;
        }
        self.notice = None;
        match event {
            Event::Mouse(mouse) => self.take_mouse(*mouse),
            // Over a slow link, Esc and the next letter arrive together, which reads as Alt with that letter.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), .. }) if is_alt_alone(key.modifiers) => {
                self.act(Action::Back);
                self.take_input(&Event::Key(KeyEvent { modifiers: key.modifiers - KeyModifiers::ALT, ..*key }));
            }
            Event::Key(key) => match keys::action(*key, &self.scopes()) {
                Some(Action::Toggle) if matches!(self.overlays.last(), Some(Overlay::Picker(one)) if !one.can_toggle()) =>
                {
                    self.type_in(event);
                }
                Some(action) => self.act(action),
                None => self.type_in(event),
            },
            _ => self.type_in(event),
        }
    }

    fn type_in(&mut self, event: &Event) {
        match self.overlays.last_mut() {
            Some(Overlay::Picker(picker)) => picker.type_in(event),
            Some(Overlay::Prompt(prompt)) => {
                prompt.type_in(event);
                self.filter_as_typed();
            }
            _ => {}
        }
    }

    fn take_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let motion = match mouse.kind {
            MouseEventKind::ScrollDown => Some(Motion::Down),
            MouseEventKind::ScrollUp => Some(Motion::Up),
            _ => None,
        };
        self.board.iter_mut().for_each(|board| board.unpin());
        let enters = match (motion, self.overlays.last_mut(), &mut self.log, &mut self.board) {
            (Some(motion), None, None, Some(board)) => return board.scroll_at(position, motion),
            (Some(motion), Some(Overlay::Picker(picker)), ..) => return picker.go(motion),
            (Some(motion), ..) => return (0..ROWS_A_NOTCH).for_each(|_| self.act(Action::Move(motion))),
            (None, Some(Overlay::Picker(picker)), ..) => picker.click(position),
            (None, None, Some(log), _) => return log.click(position),
            (None, None, None, Some(board)) => board.click(position),
            (None, ..) => false,
        };
        if enters {
            self.act(Action::Enter);
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Quit => self.quit(),
            Action::Abort => self.effect(Effect::Quit),
            Action::Suspend => self.effect(Effect::Suspend),
            Action::Repaint => self.effect(Effect::Repaint),
            Action::Help => self.toggle_help(),
            Action::Mouse => {
                self.capture_mouse(!self.has_mouse);
                self.say(if self.has_mouse { "The mouse clicks and scrolls" } else { "The mouse selects text" });
            }
            _ if !self.overlays.is_empty() => self.act_in_overlay(action),
            Action::OpenIssue => self.open_issue(),
            Action::OpenJob => self.open_job(),
            Action::CopyLink => self.copy_link(),
            Action::CopyText => self.copy_text(),
            _ if self.log.is_some() => self.act_in_log(action),
            _ => self.act_on_board(action),
        }
    }

    fn toggle_help(&mut self) {
        if self.overlays.pop_if(|top| matches!(top, Overlay::Reader(reader) if reader.is_help())).is_none() {
            let particular = self.scopes().into_iter().take_while(|scope| *scope != Scope::Moving).collect();
            self.overlays.push(Overlay::Reader(Reader::new("Keys", Content::Help(particular))));
        }
    }

    fn act_in_overlay(&mut self, action: Action) {
        match (action, self.overlays.last_mut()) {
            (Action::Move(motion), Some(Overlay::Picker(picker))) => picker.go(motion),
            (Action::Move(motion), Some(Overlay::Reader(reader) | Overlay::Confirm(reader, _))) => {
                reader.pane.go(motion)
            }
            (Action::Move(motion), Some(Overlay::Prompt(Prompt { former_query: Some(_), .. }))) => {
                self.board.iter_mut().for_each(|board| board.go(motion));
            }
            (Action::Toggle, Some(Overlay::Picker(picker))) => picker.toggle(),
            (Action::Enter, Some(Overlay::Picker(picker))) if picker.taken().is_empty() => {}
            (Action::Enter | Action::Yes, _) => self.accept_overlay(),
            (Action::Back, _) => self.close_overlay(),
            (Action::Complete, _) => self.complete_filter(),
            (Action::Write, _) => self.write_note(),
            (Action::CopyText, _) => self.copy_note(),
            (Action::Edit, _) => self.edit_note(),
            (Action::Post, _) => self.post_note(),
            (Action::Discard, _) => self.discard_edits(),
            _ => {}
        }
    }

    fn accept_overlay(&mut self) {
        match self.overlays.pop() {
            Some(Overlay::Picker(picker)) => picker.accept(self),
            Some(Overlay::Confirm(_, go_ahead)) => go_ahead(self),
            Some(Overlay::Prompt(mut prompt)) => {
                if let Err(problem) = (prompt.accept)(self, prompt.typing.text()) {
                    prompt.object(&problem);
                    self.overlays.push(Overlay::Prompt(prompt));
                }
            }
            Some(Overlay::Reader(_)) | None => {}
        }
    }

    fn close_overlay(&mut self) {
        match (self.overlays.pop(), &mut self.board) {
            (Some(Overlay::Prompt(Prompt { former_query: Some(query), .. })), Some(board)) => {
                board.set_query(query, false)
            }
            // Behind the first picker of pull requests there is nothing to go back to.
            (Some(Overlay::Picker(_)), None) => self.effect(Effect::Quit),
            _ => {}
        }
    }

    fn act_in_log(&mut self, action: Action) {
        let Some(log) = &mut self.log else { return };
        let mut seek = None;
        match action {
            Action::Back => self.log = None,
            Action::Move(motion) => log.go(motion),
            Action::Sideways(way) => log.go_sideways(way),
            Action::Toggle => log.toggle_fold(),
            Action::ToggleAll => log.toggle_all_folds(),
            Action::Wrap => log.toggle_wrap(),
            Action::Timestamps => log.toggle_times(),
            Action::NextMatch(way) => seek = log.seek_match(way),
            Action::NextError(way) => seek = log.seek_error(way),
            Action::Search => {
                self.overlays.push(Overlay::Prompt(Prompt::new("Search the log", String::new(), "", |app, typed| {
                    let seek = app.log.as_mut().and_then(|log| log.search(typed));
                    seek.into_iter().for_each(|seek| app.effect(Effect::SearchLog(seek)));
                    Ok(())
                })))
            }
            _ => {}
        }
        seek.into_iter().for_each(|seek| self.effect(Effect::SearchLog(seek)));
    }

    fn act_on_board(&mut self, action: Action) {
        let Some(board) = &mut self.board else { return };
        if !matches!(action, Action::Show(_) | Action::Filter | Action::PickFacet(_) | Action::RedOnly) {
            board.unpin();
        }
        match action {
            Action::Move(motion) => board.go(motion),
            Action::Sideways(way) => board.steer(|sheet, sifted| sheet.go_sideways(way, sifted)),
            Action::Show(tab) => board.show(tab),
            Action::Pane(way) => board.change_pane(way),
            Action::Back => board.back(),
            Action::Toggle => board.steer(|sheet, sifted| {
                sheet.toggle(sifted);
                sheet.go(Motion::Down, sifted);
            }),
            Action::ToggleAll => board.steer(|sheet, sifted| sheet.toggle_all(sifted)),
            Action::NextOpen(way) => {
                let has_found = board.go_to_open(way);
                self.notice = (!has_found).then(|| Notice::Done("No finding among these checks is open".into()));
            }
            Action::Enter => match board.tab() {
                Tab::Findings | Tab::Checks => self.open_log(),
                Tab::Matrix => self.filter_to_cell(),
                Tab::Issues => self.open_issue(),
            },
            Action::PickFacet(facet) => self.pick_values(facet),
            Action::PickAnyFacet => self.pick_facet("Filter by", Self::pick_values),
            Action::Rows => self.pick_axis(Axis::Rows),
            Action::Columns => self.pick_axis(Axis::Columns),
            Action::Filter => self.prompt_for_filter(),
            Action::RedOnly => self.toggle_red_only(),
            Action::OpenPull => self.open_pull(),
            Action::DraftIssue => self.draft_issue(),
            Action::Mark => self.mark(),
            Action::Accept => self.accept_issue(),
            Action::Undo => self.ask(Request::Undo),
            Action::Rerun => self.rerun(),
            Action::Note => self.show_note(),
            Action::Problems => self.show_problems(),
            Action::Refresh => self.ask(Request::Refresh),
            Action::SwitchPull => self.unless_edits_are_lost("Switch", |app| app.ask(Request::ListPulls)),
            _ => {}
        }
    }

    fn open_log(&mut self) {
        let Some(row) = self.board.as_ref().map(|board| board.row()) else { return };
        let (Some(check), line) = (row.job.cloned(), row.failure.and_then(|failure| failure.line)) else { return };
        if check.job_id().is_none() {
            return self.complain(match check.url {
                Some(_) => "This check has no log that can be read from here. o opens its page",
                None => "This check has no log",
            });
        }
        self.log = Some(LogView::new(check.clone(), line));
        self.ask(Request::OpenLog(Box::new(check)));
    }
}
