//! How a job ended, as the CI service's own annotations tell it.

use std::sync::LazyLock;

use jiff::SignedDuration;
use regex::Regex;

use super::phrases::cue;
use crate::model::{Annotation, Check, Text};
use crate::scan;

/// Ordered by precedence: a timeout also carries a cancellation's wording, and must not be excused by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// No runner took the job, so it has no log and no test can have failed.
    NeverStarted,
    TimedOut,
    Superseded,
    FailFast,
    CancelledByPerson,
    RunnerFault,
}

/// The service's wording is undocumented and has changed, so each entry is a fragment common to its forms.
const WORDING: [(&str, Ending); 10] = [
    ("while awaiting a runner", Ending::NeverStarted),
    ("was not acquired by Runner", Ending::NeverStarted),
    ("The job was not started because", Ending::NeverStarted),
    ("exceeded the maximum execution time", Ending::TimedOut),
    ("has timed out", Ending::TimedOut),
    ("higher priority waiting request", Ending::Superseded),
    ("configuration was canceled because", Ending::FailFast),
    ("The job was canceled because", Ending::FailFast),
    ("was canceled by", Ending::CancelledByPerson),
    ("was canceled forcefully by", Ending::CancelledByPerson),
];

/// The ending that `message` states, if it is one of the service's sentences.
pub fn of_words(message: &str) -> Option<Ending> {
    // The service speaks in whole sentences; a test that quotes one of them does not start this way.
    let openings = [
        "The ",
        "Canceling ",
        "Cancelling ",
        "System.IO.",
        "Unhandled exception",
        "Operating system",
        "Failed to resolve action",
        "Failed to download archive",
    ];
    if !openings.iter().any(|opening| message.starts_with(opening)) {
        return None;
    }
    let spelled = message.replace("cancelled", "canceled");
    // Programs too say that "the request has timed out".
    let is_about_the_job = ["The job", "The action", "The step"].iter().any(|opening| message.starts_with(opening));
    let mut listed = WORDING.iter().filter(|(_, ending)| is_about_the_job || *ending != Ending::TimedOut);
    (listed.find(|(fragment, _)| spelled.contains(fragment)).map(|(_, ending)| *ending))
        .or_else(|| scan::is_infrastructure(message).then_some(Ending::RunnerFault))
}

/// The ending that `annotations` state, and their words for it.
pub fn stated(annotations: &[Annotation]) -> Option<(Ending, &Text)> {
    let about_the_job = annotations.iter().filter(|annotation| annotation.path.is_none());
    let ending = |it: &Annotation| of_words(&it.message).filter(|ending| !it.minor || *ending != Ending::RunnerFault);
    about_the_job.filter_map(|it| Some((ending(it)?, &it.message))).min_by_key(|(ending, _)| *ending)
}

/// Whether a step failed by itself, whatever happened to the job afterwards.
pub fn has_failed_step(annotations: &[Annotation]) -> bool {
    /// What a shell returns when it is interrupted, killed or terminated.
    const SIGNALLED: [&str; 3] = ["130", "137", "143"];
    annotations.iter().filter(|annotation| !annotation.minor).any(|Annotation { message, path, .. }| {
        let code = message.strip_prefix("Process completed with exit code ").map(|code| code.trim_end_matches('.'));
        code.map_or(path.is_some(), |code| !SIGNALLED.contains(&code))
    })
}

/// The errors that are about the job, and not about a file.
pub fn errors_of_job(annotations: &[Annotation]) -> impl Iterator<Item = &Text> {
    annotations.iter().filter(|it| !it.minor && it.path.is_none()).map(|it| &it.message)
}

/// The service's words for a job whose image could not be pulled, whether the registry or the workflow is at fault.
pub fn failed_pull(annotations: &[Annotation]) -> Option<&Text> {
    errors_of_job(annotations).find(|message| message.starts_with("Docker pull failed with exit code"))
}

/// Whether the job ran for as long as the service allows by default, which then ends it with or without a word.
pub fn used_all_its_time(check: &Check) -> bool {
    const DEFAULT_LIMIT: SignedDuration = SignedDuration::from_hours(6);
    check.job_id().and(check.duration()).is_some_and(|ran| ran >= DEFAULT_LIMIT)
}

/// Whether a cancellation's words, though none that we know, say that time ran out.
pub fn speaks_of_time(words: &str) -> bool {
    let words = words.to_lowercase();
    ["timeout", "timed out", "time limit", "execution time", "deadline"].iter().any(|phrase| words.contains(phrase))
}

/// An error's signature, without the name of the runner that the service speaks of.
pub fn signature(error: &str) -> String {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| cue("runner.*? (lost comm|has exceeded)"));
    scan::signature(&if error.contains("runner") { NAMED.replace(error, "runner $1") } else { error.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ending(messages: &[&str]) -> Option<Ending> {
        let annotations: Vec<_> =
            messages.iter().map(|&message| Annotation { message: message.into(), minor: false, path: None }).collect();
        stated(&annotations).map(|(ending, _)| ending)
    }

    #[test]
    fn old_and_new_wordings_agree() {
        assert_eq!(ending(&["The job was canceled because \"linux\" failed."]), Some(Ending::FailFast));
        assert_eq!(ending(&["The strategy configuration was canceled because \"a.b\" failed"]), Some(Ending::FailFast));
        assert_eq!(ending(&["The hosted runner: r1 lost communication with the server."]), Some(Ending::RunnerFault));
    }

    #[test]
    fn waiting_for_a_runner_is_no_timeout() {
        let message = "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s";
        assert_eq!(ending(&[message]), Some(Ending::NeverStarted));
    }

    #[test]
    fn a_timeout_outranks_a_cancellation() {
        let messages = ["The run was canceled by @someone.", "The job has exceeded the maximum execution time of 5m0s"];
        assert_eq!(ending(&messages), Some(Ending::TimedOut));
    }

    #[test]
    fn a_test_that_quotes_the_service_states_nothing() {
        assert_eq!(ending(&["AssertionError: wanted 'lost communication with the server'"]), None);
        assert_eq!(ending(&["The operation was canceled."]), None);
    }
}
