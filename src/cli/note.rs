//! `checksift note`

use anyhow::{Context, Result};

use super::args::{Global, Note};
use super::{Exit, console, open};
use crate::report::{self, json};
use crate::session::Depth;

pub async fn run(note: Note, global: &Global) -> Result<Exit> {
    let opened = open::open(note.pull.pull.as_deref(), global)?;
    if note.post {
        opened.workspace.ensure_writable().context("cannot post")?;
        console::ensure_consent_possible(note.yes, "post")?;
    }
    let (_, view) = open::fetch(&opened, Depth::Findings).await?;
    let (listing, triage) = (&*view.listing, &view.triage);
    let text = if note.json {
        console::json(&json::note(listing, triage, &view.settings.rules))?
    } else {
        report::note(listing, triage, false)
    };

    if let Some(path) = &note.output {
        std::fs::write(path, &text).with_context(|| format!("could not write {}", path.display()))?;
    }
    if (note.post && !note.yes) || (!note.post && note.output.is_none()) {
        console::print(&text)?;
    }
    if note.post {
        if !note.yes && !console::confirm(&format!("\nPost this to {}?", listing.target))? {
            console::say("Nothing was posted");
            return Ok(Exit::Unanswered);
        }
        let posted = opened.workspace.post(listing, &text).await.context("could not post")?;
        console::print(format!("{posted}\n"))?;
    }
    Ok(if !note.exit_status {
        Exit::Clear
    } else if triage.open().next().is_some() {
        Exit::Failing
    } else if !triage.untested.is_empty() || !triage.problems.is_empty() || listing.checks.is_empty() {
        Exit::Incomplete
    } else {
        Exit::Clear
    })
}
