//! The note: reading, editing, writing, copying and posting it.

use std::sync::Arc;

use ratatui::prelude::*;

use crate::model::{Listing, Text};
use crate::report::{self, LONGEST_NOTE, words};
use crate::session::View;
use crate::tui::App;
use crate::tui::message::{Effect, NoteFile, Replacing, Request, Write};
use crate::tui::overlay::{Content, Overlay, Prompt, Reader};
use crate::tui::widgets::theme;

/// The note as the user has edited it. It no longer follows the triage.
#[derive(Clone)]
pub struct Draft {
    pub(in crate::tui) note: String,
    /// What it was made from, so that it is never posted for a later commit.
    listing: Arc<Listing>,
    /// The gist of the note before the edits.
    basis: String,
    is_kept: bool,
}

fn generated(view: &View) -> String {
    report::note(&view.listing, &view.triage, view.is_loading())
}

/// What a note says, whenever it was fetched.
fn gist(note: &str, view: &View) -> String {
    note.replace(&words::utc(view.listing.fetched), "")
}

impl App {
    fn note(&self) -> Option<(String, Arc<Listing>)> {
        if let Some(draft) = &self.draft {
            return Some((draft.note.clone(), draft.listing.clone()));
        }
        let view = self.view()?;
        Some((generated(&view), view.listing.clone()))
    }

    fn is_draft_outdated(&self) -> bool {
        self.draft.as_ref().zip(self.view()).is_some_and(|(draft, view)| draft.basis != gist(&generated(&view), &view))
    }

    /// Asks first if the edited note no longer says what the screen does.
    fn unless_outdated(&mut self, go_ahead: impl FnOnce(&mut App) + 'static) {
        if !self.is_draft_outdated() {
            return go_ahead(self);
        }
        let why = "The checks or your marks have changed since you edited the note, and it does not show that. \
                   To bring it up to date, say no and press x.";
        self.confirm("Use the outdated note?", vec![Line::styled(why, theme::BAD)], go_ahead);
    }

    fn note_reader(&self) -> Option<Reader> {
        let title = match self.draft {
            None => "Triage note",
            Some(_) if self.is_draft_outdated() => "Triage note, edited and now OUT OF DATE (x starts afresh)",
            Some(_) => "Triage note, as you edited it (x starts afresh)",
        };
        Some(Reader::new(title, Content::Note(self.note()?.0)))
    }

    pub(in crate::tui) fn show_note(&mut self) {
        self.overlays.extend(self.note_reader().map(Overlay::Reader));
    }

    /// Brings the note up to date, if it is on the screen.
    pub(in crate::tui) fn renew_note(&mut self) {
        let at = self.overlays.iter().position(|overlay| matches!(overlay, Overlay::Reader(one) if one.is_note()));
        if let Some((at, newer)) = at.and_then(|at| Some((at, self.note_reader()?)))
            && let Overlay::Reader(reader) = &mut self.overlays[at]
        {
            reader.replace(newer);
        }
    }

    pub(in crate::tui) fn edit_note(&mut self) {
        let fresh = |view: Arc<View>| {
            let note = generated(&view);
            Draft { basis: gist(&note, &view), note, listing: view.listing.clone(), is_kept: false }
        };
        let draft = self.draft.clone().or_else(|| self.view().map(fresh));
        draft.into_iter().for_each(|draft| self.effect(Effect::EditNote(draft)));
    }

    /// `before` is what went into the editor. The triage may have moved on since.
    pub(in crate::tui) fn take_edited_note(&mut self, before: Draft, edited: String) {
        if edited != before.note {
            self.draft = Some(Draft { note: edited, is_kept: false, ..before });
            self.renew_note();
        }
    }

    pub(in crate::tui) fn discard_edits(&mut self) {
        self.unless_edits_are_lost("Start afresh", |app| {
            app.draft = None;
            app.renew_note();
        });
    }

    /// Asks first if the edited note is nowhere else.
    pub(in crate::tui) fn unless_edits_are_lost(&mut self, verb: &str, go_ahead: impl FnOnce(&mut App) + 'static) {
        if self.draft.as_ref().is_none_or(|draft| draft.is_kept) {
            return go_ahead(self);
        }
        let why = "You have edited the note, and not written, copied or posted it since.";
        self.confirm(format!("{verb}, and lose your edits?"), vec![why.into()], go_ahead);
    }

    pub(in crate::tui) fn note_was_kept(&mut self, words: Text) {
        self.draft.iter_mut().for_each(|draft| draft.is_kept = true);
        self.say(words);
    }

    pub(in crate::tui) fn copy_note(&mut self) {
        self.unless_outdated(|app| {
            let (Some(view), Some((note, _))) = (app.view(), app.note()) else { return };
            app.effect(Effect::Copy(note));
            app.note_was_kept("Copied the note. If your terminal does not allow that, w writes it to a file".into());
            if view.is_loading() {
                app.complain("Copied an unfinished note: evidence is still arriving");
            }
        });
    }

    pub(in crate::tui) fn write_note(&mut self) {
        let Some(listing) = self.view().map(|view| view.listing.clone()) else { return };
        let subject =
            listing.target.number().map_or_else(|| listing.commit.short().into(), |number| number.to_string());
        let name = format!("triage-{}-{subject}.md", listing.repo().name());
        let prompt = Prompt::new("Write the note to", name, "", |app, typed| {
            let path = Some(typed.trim()).filter(|path| !path.is_empty()).ok_or("Give the file a name")?.into();
            let (note, _) = app.note().ok_or("There is no note yet")?;
            let is_final = app.draft.is_some() || app.view().is_some_and(|view| !view.is_loading());
            app.effect(Effect::WriteNote(NoteFile { path, note, is_final }, Replacing::Nothing));
            Ok(())
        });
        self.unless_outdated(|app| app.overlays.push(Overlay::Prompt(prompt)));
    }

    pub(in crate::tui) fn take_note_file(&mut self, file: NoteFile) {
        let rest =
            if file.is_final { "" } else { ". Evidence is still arriving: stay, and the file is brought up to date" };
        self.note_was_kept(format!("Wrote {}{rest}", file.path.display()).into());
        self.unfinished_file = Some(file).filter(|file| !file.is_final);
        self.finish_note_file();
    }

    /// Writes a note again that was written before its evidence was in, once that is.
    pub(in crate::tui) fn finish_note_file(&mut self) {
        let Some(view) = self.view().filter(|view| !view.is_loading()) else { return };
        if let Some(NoteFile { path, note, .. }) = self.unfinished_file.take() {
            self.effect(Effect::WriteNote(
                NoteFile { path, note: generated(&view), is_final: true },
                Replacing::Only(note),
            ));
        }
    }

    pub(in crate::tui) fn confirm_replacing(&mut self, file: NoteFile) {
        let why = Text::line(&format!("{} already exists.", file.path.display())).to_string();
        self.confirm("Replace the file?", vec![why.into()], |app| {
            app.effect(Effect::WriteNote(file, Replacing::Anything))
        });
    }

    pub(in crate::tui) fn post_note(&mut self) {
        let (Some(view), Some((note, listing))) = (self.view(), self.note()) else { return };
        let refusal = view.freshness.why_read_only().or(match listing.target.number() {
            None => Some("there is no pull request to post to"),
            Some(_) if listing.commit != view.listing.commit => {
                Some("you edited it for an earlier commit; x starts afresh")
            }
            Some(_) if view.abilities.advice.is_some() => Some("that needs a token"),
            Some(_) if note.trim().is_empty() => Some("the note is empty"),
            Some(_) => (note.chars().count() > LONGEST_NOTE).then_some("the note is longer than a comment may be"),
        });
        if let Some(refusal) = refusal {
            return self.complain(format!("Cannot post: {refusal}"));
        }
        let mut lines = vec![Line::from("It becomes your comment there, or replaces the note that you posted before.")];
        let warning = "Evidence is still arriving, so the note is not final.";
        lines.extend(view.is_loading().then(|| Line::styled(warning, theme::DOUBT)));
        self.unless_outdated(|app| {
            let question = format!("Post the note to {}?", listing.target);
            app.confirm(question, lines, |app| app.write(Write::Post, Request::Post(listing, note)));
        });
    }
}
