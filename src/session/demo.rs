//! The bundled pull request. It is stored as fetched; facets, logs and findings are worked out as for a live one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use serde::Deserialize;

use crate::model::{CheckId, Facts, Fetched, Listing, Mark, Target};
use crate::scan::{self, Patterns};

const PULL: &str = include_str!("../../assets/demo/pull.json");
const LOGS: &str = include_str!("../../assets/demo/logs.json");

#[derive(Deserialize)]
struct Pull {
    listing: Listing,
    facts: Facts,
    marks: Vec<Mark>,
}

/// Each job's lines.
fn logs() -> Option<HashMap<CheckId, Vec<String>>> {
    serde_json::from_str(LOGS).ok()
}

pub fn target() -> Option<Target> {
    Some(serde_json::from_str::<Pull>(PULL).ok()?.listing.target)
}

pub fn load(patterns: &Patterns) -> Option<(Listing, Facts, Vec<Mark>)> {
    let Pull { listing, mut facts, marks } = serde_json::from_str(PULL).ok()?;
    for (check, lines) in logs()? {
        let report = scan::scan(lines.join("\n").as_bytes(), patterns).ok()?;
        facts.logs.set(check, Fetched::Present(Some(Arc::new(report))));
    }
    Some((listing, facts, marks))
}

pub fn log_file(check: &CheckId) -> Option<io::Result<File>> {
    let lines = logs()?.remove(check)?;
    Some(
        tempfile::tempfile().and_then(|mut file| {
            file.write_all(lines.join("\n").as_bytes()).and_then(|()| file.rewind()).map(|()| file)
        }),
    )
}
