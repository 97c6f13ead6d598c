//! The subcommands' standard streams. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::report::words;
use crate::session::{Freshness, View};

const CLEAR_LINE: &str = "\r\x1b[K";

/// A reader that has stopped reading, as `head` does, is no error.
pub fn print(output: impl AsRef<[u8]>) -> Result<Exit> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(output.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("could not write the output"),
        _ => Ok(Exit::Clear),
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

pub fn say(line: impl Display) {
    progress("");
    // With standard error gone there is nowhere left to complain.
    writeln!(io::stderr(), "{line}").ok();
}

/// Replaces the line of progress, on a terminal only.
pub fn progress(words: &str) {
    let mut stderr = io::stderr();
    if stderr.is_terminal() {
        write!(stderr, "{CLEAR_LINE}{words}").ok();
    }
}

/// What a reader must know before trusting the output, other than its problems.
pub fn say_caveats(view: &View) {
    let offline = (view.freshness == Freshness::Offline)
        .then(|| format!("Offline: as fetched at {}", words::utc(view.listing.fetched)));
    [offline, words::moved_on(&view.listing), view.abilities.advice.map(Into::into)]
        .into_iter()
        .flatten()
        .for_each(say);
}

/// Refuses early when `confirm` would have nobody to ask.
pub fn ensure_consent_possible(yes: bool, action: &str) -> Result<()> {
    if !(yes || (io::stdin().is_terminal() && io::stderr().is_terminal())) {
        bail!("there is no terminal to confirm on; pass --yes to {action}");
    }
    Ok(())
}

pub fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
