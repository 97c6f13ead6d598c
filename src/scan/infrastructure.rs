//! Faults of the runner, its disk or a public registry. These excuse a failure, so every doubt counts against them.

use std::collections::VecDeque;

use itertools::Itertools;

use super::line::Line;
use super::patterns::Lazy;
use super::rank::Rank;
use crate::model::LogLine;

const RUNNER_FAULTS: [&str; 13] = [
    "lost communication with the server",
    "the runner has received a shutdown signal",
    "operating system is shutting down for computer",
    "the job was not acquired by runner",
    "while awaiting a runner",
    "the job was not started because recent account payments",
    "the job was not started because your account is locked",
    "the job was not started because an actions budget",
    "internal server error. correlation id",
    "no space left on device",
    "not enough space on the disk",
    "you are running out of disk space",
    "you have reached your pull rate limit",
];

/// Public services that a change cannot break, and the runner's own downloads. A host must end where its name does.
static SERVICE: Lazy = Lazy::new(concat!(
    r#"(^|[\s/'"(=.@])(github\.com|githubusercontent\.com|ghcr\.io|docker\.(io|com)|quay\.io|gcr\.io|nvcr\.io"#,
    r"|registry\.k8s\.io|mcr\.microsoft\.com|packages\.microsoft\.com|public\.ecr\.aws|pypi\.org|pythonhosted\.org",
    r"|npmjs\.(org|com)|yarnpkg\.com|nodejs\.org|crates\.io|rust-lang\.org|golang\.org|maven\.org|maven\.apache\.org",
    r"|gradle\.org|nuget\.org|rubygems\.org|anaconda\.(org|com)|ubuntu\.com|debian\.org|alpinelinux\.org",
    r#"|fedoraproject\.org|chocolatey\.org)\.?($|[\s/'":,;)])|failed to (resolve action download|download action)"#,
));

static OUTAGE: Lazy = Lazy::new(concat!(
    r"bad gateway|service (temporarily )?unavailable|gateway time-?out|internal server error|too ?many ?requests",
    r"|rate limit|(http|status|error|code|got|response)[^\w/]{0,3}(code:? )?(429|50[0234])\b|could(n't| not) resolve host",
    r"|temporary failure (in name resolution|resolving)|no such host|name or service not known|dns error",
    r"|failed to lookup address|enotfound|eai_again|tls handshake timeout|i/o timeout",
));

/// Signs that the change asked for the wrong thing, or that the words belong to a test.
static DOUBT: Lazy = Lazy::new(concat!(
    r"\b40[0134]\b|not found|manifest unknown|unauthorized|denied|unable to resolve action|localhost|127\.0\.0\.1",
    r"|retrying|will retry|assert|expected|/dev/(full|shm)",
));

/// What tools say after a download or a write has failed.
static CONSEQUENCE: Lazy = Lazy::new(concat!(
    r"(?i)(fail\w*|error|unable|could ?n.t|cannot)\b.{0,40}\b(download|fetch|pull|clon|writ|copy|solve|request|connect)",
    r"|(download|fetch|pull|clone|write|request)\w* .{0,40}(failed|error)|^caused by:|^npm (error|ERR!) network",
    r"|^FAILED: |exit (code|status)",
));

/// Whether `line` reports a fault of the runner, its disk, a public registry or the account's billing.
pub fn is_infrastructure(line: &str) -> bool {
    let line = line.trim().to_ascii_lowercase();
    let is_fault = RUNNER_FAULTS.iter().any(|fault| line.contains(fault))
        || line == "failed to resolve action download info."
        || (line.contains(['.', ':']) && OUTAGE.is_match(&line) && SERVICE.is_match(&line));
    is_fault && !DOUBT.is_match(&line)
}

const TRAIL_LINES: usize = 12;
/// A step that printed more than this after a fault outlived it.
const MOST_LINES_AFTER: u64 = 30;
/// Tools spread one error over a few lines: the address on one, the reason on another.
const LINES_OF_ONE_ERROR: u64 = 5;

/// The last troubles of a step that nothing has been seen to overcome.
#[derive(Default)]
pub struct Trail(VecDeque<(Rank, LogLine)>);

impl Trail {
    pub fn read(&mut self, line: &Line) {
        let is_reason = line.trimmed.starts_with("Caused by:");
        if line.rank == Rank::Recovery {
            self.clear();
        } else if line.rank > Rank::Generic || is_reason {
            if self.0.len() == TRAIL_LINES {
                self.0.pop_front();
            }
            self.0.push_back((line.rank, line.stored()));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The fault that ended the step at line `end`: one that only its own consequences follow.
    pub fn fault(&self, end: u64) -> Option<LogLine> {
        for (index, (rank, line)) in self.0.iter().enumerate().rev() {
            // A warning that the disk is nearly full ends nothing.
            if end.saturating_sub(line.line) > MOST_LINES_AFTER || line.text.contains("running out of disk") {
                return None;
            }
            if is_infrastructure(&line.text) || self.ends_outage_report(index) {
                // An error just before a network fault may be the real cause, and the download only part of tidying up.
                let is_alone = *rank == Rank::Fatal || self.0.range(..index).all(|it| is_related(it, line));
                return is_alone.then(|| line.clone());
            }
            if !CONSEQUENCE.is_match(line.text.trim()) || DOUBT.is_match(&line.text.to_ascii_lowercase()) {
                return None;
            }
        }
        None
    }

    fn ends_outage_report(&self, index: usize) -> bool {
        let last = &self.0[index].1;
        let report = self.0.range(..=index).filter(|(_, line)| last.line - line.line <= LINES_OF_ONE_ERROR);
        last.text.trim().starts_with("Caused by:")
            && OUTAGE.is_match(&last.text.to_ascii_lowercase())
            && is_infrastructure(&report.map(|(_, line)| &line.text).join(" "))
    }
}

fn is_related((rank, earlier): &(Rank, LogLine), fault: &LogLine) -> bool {
    *rank < Rank::Error
        || fault.line - earlier.line > MOST_LINES_AFTER
        || CONSEQUENCE.is_match(earlier.text.trim())
        || OUTAGE.is_match(&earlier.text.to_ascii_lowercase())
}
