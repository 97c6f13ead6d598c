//! Follows the runner through a job: where steps begin, what is only an echo of the workflow, and how the log ends.

use std::mem;

use super::ledger::Ledger;
use super::line::{Line, is_progress, plain_text};
use super::patterns::Patterns;
use super::rank::Rank;
use super::ranker::Ranker;
use super::runner_line::{RunnerLine, RunnerMarker};
use super::step::Step;
use super::verdict::Verdict;
use super::wrappers::{go_event_output, without_wrapper};
use crate::model::{Leftover, LogLine, LogReport, MergedWith, Text};

/// The runner opens each step with a group that echoes its script, inputs and environment.
#[derive(Default, PartialEq)]
enum Header {
    #[default]
    Outside,
    /// A `Run ...` group has opened, which the job's own script may have printed.
    Possible(String),
    Script,
    Settings,
}

#[derive(Default)]
pub struct Job {
    patterns: Patterns,
    ranker: Ranker,
    ledger: Ledger,
    step: Step,
    verdict: Verdict,
    header: Header,
    /// `gh run view`'s `job TAB step` on the last line that had one.
    origin: Vec<u8>,
    merged_with: Option<MergedWith>,
    /// The runner has opened a job, and has not been seen to close it.
    is_open: bool,
    scratch: Vec<u8>,
}

impl Job {
    pub fn new(patterns: &Patterns) -> Self {
        Self { patterns: patterns.clone(), ..Self::default() }
    }

    pub fn read(&mut self, number: u64, bytes: &[u8]) {
        let (origin, mut parts) = RunnerLine::parse_with_origin(bytes);
        // The further lines of an annotation have `gh`'s prefix, but no timestamp.
        if origin.is_empty() && !self.origin.is_empty() {
            let rest = parts.body.strip_prefix(&*self.origin).and_then(|rest| rest.strip_prefix(b"\t"));
            parts.body = rest.unwrap_or(parts.body);
        }
        if !origin.is_empty() && origin != self.origin {
            self.enter_origin(origin, number);
        }
        let mut scratch = mem::take(&mut self.scratch);
        let text = plain_text(parts.body, &mut scratch);
        let line = Line::new(number, parts.marker, without_wrapper(&text));
        if self.header == Header::Outside || !self.read_header(&line, parts.body) {
            self.read_output(line, parts.timestamp.is_some());
        }
        self.scratch = scratch;
    }

    fn enter_origin(&mut self, origin: &[u8], number: u64) {
        origin.clone_into(&mut self.origin);
        self.header = Header::Outside;
        self.begin_step("", number);
    }

    fn begin_step(&mut self, title: &str, number: u64) {
        let ended = mem::take(&mut self.step).close(&mut self.ledger, false);
        self.verdict.add(ended);
        self.step = Step::new(title, number, &self.ledger);
        self.ranker = Ranker::default();
    }

    /// Whether `line` is part of a step's header.
    fn read_header(&mut self, line: &Line, body: &[u8]) -> bool {
        let is_setting = matches!(line.text, "with:" | "env:") || line.text.starts_with("shell: ");
        if let Header::Possible(title) = &self.header {
            let is_echo = body.starts_with(b"\x1b[36;1m") || title.strip_prefix("Run ") == Some(line.trimmed);
            let is_bare_action = line.marker == Some(RunnerMarker::EndGroup) && title.contains(['@', '/']);
            if !(is_setting || is_echo || is_bare_action || line.is_blank() && line.marker.is_none()) {
                self.header = Header::Outside;
                return false;
            }
            if line.is_blank() && line.marker.is_none() && !is_echo {
                return true;
            }
            self.begin_step(&title.clone(), line.number);
            self.header = Header::Script;
        }
        match line.marker {
            Some(RunnerMarker::EndGroup) => self.header = Header::Outside,
            Some(RunnerMarker::Group | RunnerMarker::Error) => {
                self.header = Header::Outside;
                return false;
            }
            _ if is_setting => self.header = Header::Settings,
            _ => self.step.read_header(line, self.header == Header::Script),
        }
        true
    }

    fn read_output(&mut self, line: Line, is_stamped: bool) {
        if self.read_structure(&line, is_stamped) || self.patterns.ignores(line.text) {
            return;
        }
        if self.step.has_exited() && line.marker != Some(RunnerMarker::Error) && !line.is_blank() {
            self.begin_step("", line.number);
        }
        let rank = if self.patterns.states_cause(line.text) {
            Rank::User
        } else if is_progress(line.text) {
            return self.step.read_progress(line.number);
        } else {
            match (self.ranker.rank(&line), line.marker) {
                (Rank::Generic, _) => Rank::Generic,
                (Rank::Target, Some(RunnerMarker::Error)) if line.text.contains(" exit") => Rank::Target,
                (rank, Some(RunnerMarker::Error)) if !line.is_blank() => rank.max(Rank::Error),
                (Rank::Recovery, _) => Rank::Recovery,
                (_, Some(RunnerMarker::Warning)) => Rank::Warning,
                (_, Some(_)) => Rank::Noise,
                (rank, None) => rank,
            }
        };
        self.step.read(&line.ranked(rank), &mut self.ledger);
    }

    /// Whether `line` is the runner's own book-keeping.
    fn read_structure(&mut self, line: &Line, is_stamped: bool) -> bool {
        let text = line.trimmed;
        match (line.marker, text.as_bytes().first()) {
            (Some(RunnerMarker::Group), _) if text.starts_with("Run ") => {
                self.header = Header::Possible(text.to_owned())
            }
            (Some(RunnerMarker::EndGroup | RunnerMarker::Debug), _) => {}
            (Some(RunnerMarker::Warning), _) if text.starts_with("Attempt ") && text.contains(" failed") => {
                self.step.restart(line.number, &mut self.ledger);
            }
            (None, Some(b'C')) if is_stamped && text.starts_with("Current runner version: ") => {
                self.is_open = true;
                self.begin_step("Set up job", line.number);
                self.verdict.begin_job();
            }
            (None, Some(b'C' | b'P')) if matches!(text, "Post job cleanup." | "Cleaning up orphan processes") => {
                self.is_open = false;
                self.begin_step("Post job", line.number);
            }
            (None, Some(b'H')) if self.merged_with.is_none() && text.starts_with("HEAD is now at ") => {
                self.merged_with = merge_in(text);
            }
            (None, Some(b'{')) => return self.read_go_event(line),
            (None, Some(0x80..)) => return self.read_act(line),
            _ => return false,
        }
        true
    }

    fn read_go_event(&mut self, line: &Line) -> bool {
        let Some(printed) = go_event_output(line.text) else { return false };
        self.read_output(Line::new(line.number, None, printed.trim_ascii_end()), false);
        true
    }

    /// The same for act, on which Gitea's runner is built.
    fn read_act(&mut self, line: &Line) -> bool {
        let Some((symbol, words)) = line.trimmed.split_once(' ') else { return false };
        match (symbol, words.trim_start()) {
            ("⭐", words) if words.starts_with("Run ") => {
                let title = words.strip_prefix("Run Main ").map(|command| format!("Run {command}"));
                self.begin_step(title.as_deref().unwrap_or(&words["Run ".len()..]), line.number);
            }
            ("❌", words) if words.starts_with("Failure - ") => {
                self.step.fail();
                self.step.read(&line.ranked(Rank::Generic), &mut self.ledger);
                self.begin_step("", line.number + 1);
            }
            ("✅", words) if words.starts_with("Success - ") => self.begin_step("", line.number + 1),
            ("🏁", words) if words.starts_with("Job ") => self.is_open = false,
            _ => return false,
        }
        true
    }

    /// `last` is the log's last line that is not empty.
    pub fn finish(mut self, last_number: u64, last: &[u8]) -> LogReport {
        let is_cut_off = self.is_open && !self.step.has_ended();
        self.verdict.add(self.step.close(&mut self.ledger, is_cut_off));
        let mut report = self.verdict.report(self.ledger);
        report.merged_with = self.merged_with;
        if is_cut_off {
            let text = Text::line(&plain_text(RunnerLine::parse(last).body, &mut self.scratch));
            report.leftovers.push(Leftover::CutOff { last: LogLine { line: last_number, text } });
            report.mirrors_other_jobs = false;
            report.infrastructure = None;
        }
        report
    }
}

fn merge_in(text: &str) -> Option<MergedWith> {
    let (head, base) = text.split_once(" Merge ")?.1.split_once(" into ")?;
    Some(MergedWith { head: head.parse().ok()?, base: base.parse().ok()? })
}
