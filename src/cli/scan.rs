//! `checksift scan`

use std::fs::File;
use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::args::Scan;
use super::{Exit, console};
use crate::model::{LARGEST_LOG, LogReport};
use crate::report::{json, words};
use crate::scan;
use crate::store::{Config, Folders};

pub fn run(arguments: &Scan) -> Result<Exit> {
    let patterns = Config::load_patterns(&Folders::of_user()?.config)?;
    let is_piped = arguments.file.as_os_str() == "-";
    let name = if is_piped { "the input".into() } else { arguments.file.to_string_lossy() };
    let too_large =
        || format!("{name} is larger than the limit of 2 GB; scan its end, as in `tail -c 1G FILE | checksift scan -`");
    let source: Box<dyn Read> = if is_piped {
        Box::new(io::stdin().lock())
    } else {
        let file = File::open(&arguments.file).with_context(|| format!("could not open {name}"))?;
        ensure!(file.metadata()?.len() <= LARGEST_LOG, too_large());
        Box::new(file)
    };
    // A pipe has no size to check beforehand.
    let mut source = source.take(LARGEST_LOG + 1);
    // Windows PowerShell saves redirected output as UTF-16.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(&mut source);
    let report = scan::scan(text, &patterns).with_context(|| format!("could not read {name}"))?;
    ensure!(source.limit() > 0, too_large());
    console::print(if arguments.json { console::json(&json::scan(&report))? } else { as_text(&report) })
}

fn as_text(report: &LogReport) -> String {
    let Some(error) = &report.error else { return "No failure found\n".into() };
    let mut lines = vec![error.text.trim().to_owned(), String::new()];
    if !report.tests.is_empty() {
        lines.push(format!("{}:", words::count(report.tests.len(), "failing test")));
        lines.extend(report.tests.iter().map(|test| format!("  {}", test.name)));
        lines.push(String::new());
    }
    let width = report.excerpt.last().map_or(0, |last| last.line.to_string().len());
    lines.extend(report.excerpt.iter().map(|line| {
        format!("{} {:>width$}  {}", if line.line == error.line { '>' } else { ' ' }, line.line, line.text)
    }));
    lines.extend(
        report.leftovers.iter().map(|leftover| format!("\nAlso, at line {}: {}", leftover.line(), leftover.describe())),
    );
    lines.join("\n") + "\n"
}
