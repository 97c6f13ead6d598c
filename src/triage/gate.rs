//! Recognises a summary job that is red only because other jobs in its run are.

use jiff::SignedDuration;

use super::phrases::{has_any, words};
use super::{Failure, Identity};
use crate::model::{Check, LogLine};
use crate::scan;

const SUMMARY_WORDS: [&str; 20] = [
    "ci",
    "summary",
    "gate",
    "green",
    "status",
    "result",
    "results",
    "required",
    "conclusion",
    "all",
    "done",
    "pass",
    "passed",
    "success",
    "complete",
    "completed",
    "finish",
    "final",
    "merge",
    "ok",
];

const WORDS_FOR_OTHER_JOBS: [&str; 6] = ["job", "jobs", "needs", "dependency", "dependencies", "upstream"];

#[rustfmt::skip]
const RESULT_WORDS: [&str; 17] = [
    "failure", "failed", "cancelled", "result", "status", "conclusion", "error", "required", "some", "the", "with", "was",
    "has", "have", "finished", "ended", "completed",
];

pub fn mirrors(failure: &Failure) -> bool {
    matches!(failure.identity, Identity::Alone(_))
        && failure.report.as_ref().is_some_and(|report| report.mirrors_other_jobs && report.leftovers.is_empty())
}

/// `red_siblings` are the run's red jobs that do not themselves mirror others.
pub fn is_gate(failure: &Failure, check: &Check, red_siblings: &[&Check]) -> bool {
    let is_named_so = has_any(check.name.rsplit(" / ").next().unwrap_or_default(), &SUMMARY_WORDS);
    let speaks_of_jobs = failure.error.as_ref().is_some_and(|error| has_any(error, &WORDS_FOR_OTHER_JOBS));
    let ended_before = |sibling: &&Check| {
        sibling.id != check.id && sibling.finished.zip(check.started).is_some_and(|(ended, started)| ended <= started)
    };
    let mut waited_for = red_siblings.iter().copied().filter(ended_before);
    if !is_named_so && !speaks_of_jobs {
        false
    } else if mirrors(failure) {
        // A job that fails in silence also mirrors, so two of three signs must agree: its name, words and timing.
        (is_named_so && speaks_of_jobs && !red_siblings.is_empty()) || waited_for.next().is_some()
    } else {
        only_lists_results(failure, waited_for.clone()) || (only_exits(failure, check) && waited_for.next().is_some())
    }
}

/// Whether a job that is named as nothing but a summary ended at once, without a word of its own.
fn only_exits(failure: &Failure, check: &Check) -> bool {
    const AT_ONCE: SignedDuration = SignedDuration::from_secs(30);
    let is_summary = |word| has_any(word, &SUMMARY_WORDS) || has_any(word, &["check", "checks", "jobs", "tests"]);
    matches!(failure.identity, Identity::Alone(_))
        && failure.report.as_ref().is_some_and(|report| report.leftovers.is_empty() && report.further_errors.is_empty())
        && words(check.name.rsplit(" / ").next().unwrap_or_default()).all(is_summary)
        && check.finished.zip(check.started).is_some_and(|(ended, started)| ended.duration_since(started) <= AT_ONCE)
}

/// Whether all that went wrong in the log is the result of a job in `red`, by name: `test: failure`.
fn only_lists_results<'a>(failure: &Failure, red: impl Iterator<Item = &'a Check> + Clone) -> bool {
    let is_plain = matches!(failure.identity, Identity::Alone(_) | Identity::Error(_));
    let Some(report) = failure.report.as_ref().filter(|it| is_plain && it.tests.is_empty() && it.leftovers.is_empty())
    else {
        return false;
    };
    let is_result = |LogLine { text, .. }: &LogLine| {
        let is_about_jobs = has_any(text, &WORDS_FOR_OTHER_JOBS) && has_any(text, &["failed"]);
        (is_about_jobs || has_any(text, &["failure", "cancelled"]))
            && red.clone().filter_map(|job| words(&job.name).next()).any(|job| {
                let is_known = |word: &str| {
                    word.eq_ignore_ascii_case(job)
                        || has_any(word, &RESULT_WORDS)
                        || has_any(word, &WORDS_FOR_OTHER_JOBS)
                };
                has_any(text, &[job]) && words(text).all(is_known)
            })
    };
    let is_trouble = |line: &&LogLine| !scan::is_generic(&line.text) && scan::looks_like_error(line.text.as_bytes());
    let mut troubles = report.excerpt.iter().filter(is_trouble).chain(&report.further_errors);
    report.excerpt.iter().any(is_result) && troubles.all(is_result)
}
