//! A session's marks: from the user's file, or in memory for the demo.

use std::sync::Arc;

use super::{Session, Trouble};
use crate::model::{Mark, Target};
use crate::store::{MarkError, MarkFile};
use crate::triage::MarkEdit;

impl Session {
    /// Returns the edit that undoes it.
    pub fn edit_marks(&mut self, edit: MarkEdit) -> Result<MarkEdit, MarkError> {
        let undo = match self.mark_file()? {
            Some(file) => file.change(edit)?,
            None => {
                let mut marks = self.marks.iter().map(|mark| Mark::clone(mark)).collect();
                let undo = edit.apply(&mut marks);
                self.marks = marks.into_iter().map(Arc::new).collect();
                undo
            }
        };
        self.read_marks();
        self.judge();
        Ok(undo)
    }

    pub(super) fn read_marks(&mut self) {
        let Some(file) = self.depth.reads_logs().then(|| self.mark_file().transpose()).flatten() else { return };
        let read = file.and_then(|file| file.read());
        let trouble = read.as_ref().err().map(|error| format!("No marks are applied: {error}").into());
        self.set_trouble(Trouble::Marks, trouble);
        self.marks = read.unwrap_or_default().into_iter().map(Arc::new).collect();
    }

    fn mark_file(&self) -> Result<Option<MarkFile>, MarkError> {
        let Some(listing) = &self.listing else { return Ok(None) };
        let asked_for = Target { repo: self.target.repo.clone(), ..listing.target.clone() };
        let files = [&listing.target, &asked_for].map(|target| self.workspace.mark_file(&listing.site, target));
        let [Some(file), Some(former)] = files else { return Ok(None) };
        file.inherit(&former).map(|()| Some(file))
    }
}
