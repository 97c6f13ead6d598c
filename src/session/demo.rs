//! The bundled pull request. It is stored as fetched; facets, logs and findings are worked out as for a live one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use serde::Deserialize;

use crate::model::{CheckId, Facts, Fetched, Listing, Mark, Target};
use crate::scan::{self, Patterns};

macro_rules! logs {
    ($($name:literal,)*) => { &[$(($name, include_bytes!(concat!("../../assets/demo/", $name, ".log")))),*] };
}

const PULL: &str = include_str!("../../assets/demo/pull.json");
const LOGS: &[(&str, &[u8])] = logs![
    "build-cuda",
    "build-hip",
    "build-level-zero",
    "build-native-cpu",
    "build-opencl",
    "conformance-hip-clang",
    "conformance-hip-gcc-12",
    "conformance-hip-gcc-14",
    "conformance-level-zero-gcc",
    "conformance-level-zero-icx",
    "conformance-native-cpu",
    "conformance-opencl",
    "e2e-cuda-a100",
    "e2e-cuda-l4",
    "gate",
    "main-level-zero-gcc",
    "main-level-zero-icx",
    "python-cuda",
];

#[derive(Deserialize)]
struct Pull {
    listing: Listing,
    facts: Facts,
    marks: Vec<Mark>,
    /// Each job's name in `LOGS`.
    logs: HashMap<CheckId, String>,
}

fn pull() -> Option<Pull> {
    serde_json::from_str(PULL).ok()
}

fn log(name: &str) -> Option<&'static [u8]> {
    LOGS.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}

pub fn target() -> Option<Target> {
    Some(pull()?.listing.target)
}

pub fn load(patterns: &Patterns) -> Option<(Listing, Facts, Vec<Mark>)> {
    let Pull { listing, mut facts, marks, logs } = pull()?;
    for (check, name) in logs {
        let report = scan::scan(log(&name)?, patterns).ok()?;
        facts.logs.set(check, Fetched::Present(Some(Arc::new(report))));
    }
    Some((listing, facts, marks))
}

pub fn log_file(check: &CheckId) -> Option<io::Result<File>> {
    let bytes = log(pull()?.logs.get(check)?)?;
    Some(tempfile::tempfile().and_then(|mut file| file.write_all(bytes).and_then(|()| file.rewind()).map(|()| file)))
}
