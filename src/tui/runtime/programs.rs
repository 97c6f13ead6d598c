//! The user's browser, editor and files.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::model::Link;
use crate::tui::message::{Message, NoteFile, Replacing};

const DEFAULT_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// The command in the first of `variables` that is set. It is split as a shell would, but no shell runs it.
fn configured(variables: &[&str]) -> Result<Option<Command>> {
    let set = |name: &&str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let Some(value) = variables.iter().find_map(set) else { return Ok(None) };
    // Splitting would eat the backslashes of a Windows path.
    let words =
        if Path::new(&value).is_file() { vec![value.clone()] } else { shlex::split(&value).unwrap_or_default() };
    let (program, arguments) = words.split_first().with_context(|| format!("`{value}` is not a command"))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(Some(command))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("could not run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

/// Without the query, which for a drafted issue is its whole text.
pub fn brief(link: &Link) -> &str {
    link.as_str().split('?').next().unwrap_or_default()
}

pub fn browse(link: &Link) -> Result<()> {
    let opened = match configured(&["GH_BROWSER", "BROWSER"])? {
        Some(mut browser) => {
            run(browser.arg(link.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
        }
        None => webbrowser::open(link.as_str()).map_err(Into::into),
    };
    opened.with_context(|| format!("Could not open {} (BROWSER names the program)", brief(link)))
}

pub fn edit(note: &str) -> Result<String> {
    let edited = || {
        let mut editor = configured(&["GH_EDITOR", "GIT_EDITOR", "VISUAL", "EDITOR"])?
            .unwrap_or_else(|| Command::new(DEFAULT_EDITOR));
        let path = tempfile::Builder::new().prefix("triage-").suffix(".md").tempfile()?.into_temp_path();
        fs::write(&path, note)?;
        run(editor.arg(&path))?;
        anyhow::Ok(String::from_utf8_lossy(&fs::read(&path)?).trim_start_matches('\u{feff}').to_owned())
    };
    edited().context("The note is unchanged")
}

pub fn write_note(file: NoteFile, replacing: Replacing) -> Result<Message> {
    let at_home = file.path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    let path = at_home.unwrap_or_else(|| file.path.clone());
    let opened = match replacing {
        Replacing::Nothing => File::create_new(&path),
        Replacing::Only(ours) if fs::read(&path).is_ok_and(|held| held == ours.as_bytes()) => File::create(&path),
        Replacing::Only(_) => {
            bail!("{} has changed since it was written, so it was not brought up to date", path.display())
        }
        Replacing::Anything => File::create(&path),
    };
    match opened.and_then(|mut opened| opened.write_all(file.note.as_bytes())) {
        Ok(()) => Ok(Message::NoteWritten(file)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(Message::FileExists(file)),
        Err(error) => Err(error).with_context(|| format!("Could not write {}", path.display())),
    }
}
