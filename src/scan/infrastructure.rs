//! Faults of the runner, its disk or a public registry. These excuse a failure, so every doubt counts against them.

use std::collections::VecDeque;

use itertools::Itertools;

use super::line::Line;
use super::patterns::Lazy;
use super::rank::Rank;
use super::shapes::{is_information, tally};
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

/// Public services that a change cannot break, and the runner's own downloads. Hosts are
/// matched whole, since a mistyped one fails to resolve too.
static SERVICE: Lazy = Lazy::new(concat!(
    r#"(^|[\s/'"(=@])((api|www|codeload|raw|objects|release-assets|pkg-containers|registry|registry-1|auth|index|static"#,
    r"|files|proxy|sum|repo|repo1|services|plugins|conda|azure|archive|security|ports|deb|dl-cdn|download|mirrors",
    r"|community|production\.cloudflare)\.)*",
    r"(github\.com|githubusercontent\.com|ghcr\.io|docker\.(io|com)|quay\.io|gcr\.io|nvcr\.io|k8s\.io",
    r"|(mcr|packages)\.microsoft\.com|public\.ecr\.aws|pypi\.org|pythonhosted\.org|npmjs\.(org|com)|yarnpkg\.com",
    r"|nodejs\.org|crates\.io|rust-lang\.org|golang\.org|maven\.org|maven\.apache\.org|gradle\.org|nuget\.org",
    r"|rubygems\.org|anaconda\.(org|com)|ubuntu\.com|debian\.org|alpinelinux\.org|fedoraproject\.org|chocolatey\.org)",
    r#"\.?($|[\s/'":,;)])|failed to (resolve action download|download action)"#,
    r"|error response from daemon: (toomanyrequests|received unexpected http status: 5)",
));

static OUTAGE: Lazy = Lazy::new(concat!(
    r"bad gateway|service (temporarily )?unavailable|gateway time-?out|internal server error|too ?many ?requests",
    r"|rate limit|(http|status|error|code|got|response)[^\w/]{0,3}(code:? )?(429|50[0234])\b|could(n't| not) resolve host",
    r"|temporary failure (in name resolution|resolving)|no such host|unknown host|name or service not known|dns error",
    r"|failed to lookup address|enotfound|eai_again|tls handshake timeout|i/o timeout",
));

/// Signs that the change asked for the wrong thing, or that the words belong to a test.
static DOUBT: Lazy = Lazy::new(concat!(
    r"\b40[0134]\b|not found|manifest unknown|unauthorized|denied|unable to resolve action|localhost|127\.0\.0\.1",
    r"|retrying|will retry|assert|\bexpected|/dev/(full|shm)",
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
        || (line.starts_with("failed to download archive '") && line.ends_with(" attempts."))
        || (line.contains(['.', ':']) && OUTAGE.is_match(&line) && SERVICE.is_match(&line));
    is_fault && !DOUBT.is_match(&line)
}

const TRAIL_LINES: usize = 12;
/// Trouble that is further than this from a fault has nothing to do with it.
const LINES_OF_ONE_STORY: u64 = 30;
/// A step that went on to other things outlived a fault; but on a full disk its parallel jobs end one by one.
const MOST_LINES_AFTER_FULL_DISK: u64 = 3;
/// Tools spread one error over a few lines: the address on one, the reason on another.
const LINES_OF_ONE_ERROR: u64 = 5;

struct Trouble {
    rank: Rank,
    line: LogLine,
    ordinary_lines_before: u64,
}

/// The last troubles of a step that nothing has been seen to overcome.
#[derive(Default)]
pub struct Trail {
    troubles: VecDeque<Trouble>,
    ordinary_lines: u64,
}

impl Trail {
    pub fn read(&mut self, line: &Line) {
        if line.rank == Rank::Recovery {
            self.clear();
        } else if line.rank > Rank::Generic || line.trimmed.starts_with("Caused by:") {
            if self.troubles.len() == TRAIL_LINES {
                self.troubles.pop_front();
            }
            let ordinary_lines_before = self.ordinary_lines;
            self.troubles.push_back(Trouble { rank: line.rank, line: line.stored(), ordinary_lines_before });
        } else if !self.troubles.is_empty() && goes_on(line) {
            self.ordinary_lines += 1;
        }
    }

    pub fn clear(&mut self) {
        self.troubles.clear();
    }

    /// The fault that ended the step at line `end`: one that only its own consequences follow.
    pub fn fault(&self, end: u64) -> Option<LogLine> {
        for (index, Trouble { rank, line, ordinary_lines_before }) in self.troubles.iter().enumerate().rev() {
            let allowed = if *rank == Rank::Fatal { MOST_LINES_AFTER_FULL_DISK } else { 0 };
            let is_outlived =
                self.ordinary_lines - ordinary_lines_before > allowed || end - line.line > LINES_OF_ONE_STORY;
            // A warning that the disk is nearly full ends nothing.
            if is_outlived || line.text.contains("running out of disk") {
                return None;
            }
            if is_infrastructure(&line.text) || self.ends_outage_report(index) {
                // An error just before a network fault may be the real cause, and the download only part of tidying up.
                let is_alone = *rank == Rank::Fatal || self.troubles.range(..index).all(|it| it.fits_outage_at(line));
                return is_alone.then(|| line.clone());
            }
            if !CONSEQUENCE.is_match(line.text.trim()) || DOUBT.is_match(&line.text.to_ascii_lowercase()) {
                return None;
            }
        }
        None
    }

    fn ends_outage_report(&self, index: usize) -> bool {
        let last = &self.troubles[index].line;
        let lines = self.troubles.range(..=index).map(|trouble| &trouble.line);
        let report = lines.filter(|line| last.line - line.line <= LINES_OF_ONE_ERROR);
        last.text.trim().starts_with("Caused by:")
            && OUTAGE.is_match(&last.text.to_ascii_lowercase())
            && is_infrastructure(&report.map(|line| &line.text).join(" "))
    }
}

/// Whether `line` shows that there is more to the step than the trouble before it.
fn goes_on(line: &Line) -> bool {
    match line.rank {
        Rank::Plain => line.indent() == 0 && line.text.starts_with(char::is_alphanumeric),
        Rank::Noise => is_information(line.text),
        Rank::Generic => tally(line.text) > Some(1),
        _ => false,
    }
}

impl Trouble {
    fn fits_outage_at(&self, fault: &LogLine) -> bool {
        self.rank < Rank::Finding
            || fault.line - self.line.line > LINES_OF_ONE_STORY
            || CONSEQUENCE.is_match(self.line.text.trim())
            || OUTAGE.is_match(&self.line.text.to_ascii_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn annotations_are_told_apart() {
        let annotations = [
            ("The hosted runner: a-1 lost communication with the server.", true),
            ("The job was not started because your account is locked due to a billing issue.", true),
            ("The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s", true),
            ("Failed to resolve action download info.", true),
            ("The job has exceeded the maximum execution time of 15m0s", false),
            ("Unable to resolve action `a/b@v9`, unable to find version `v9`", false),
            ("Docker pull failed with exit code 1", false),
            ("AssertionError: expected 'No space left on device'", false),
        ];
        for (annotation, is_fault) in annotations {
            assert_eq!(is_infrastructure(annotation), is_fault, "{annotation}");
        }
    }
}
