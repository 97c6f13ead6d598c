//! Recognises a summary job that is red only because other jobs in its run are.

use super::{Failure, Identity};
use crate::model::Check;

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

pub fn mirrors(failure: &Failure) -> bool {
    matches!(failure.identity, Identity::Alone(_))
        && failure.report.as_ref().is_some_and(|report| report.mirrors_other_jobs && report.leftovers.is_empty())
}

/// `red_siblings` are the run's red jobs that do not themselves mirror others.
///
/// A job that fails in silence also mirrors, so two of three signs must agree: its name, its words and its timing.
pub fn is_gate(failure: &Failure, check: &Check, red_siblings: &[&Check]) -> bool {
    let has_any = |text: &str, wanted: &[&str]| {
        text.split(|character: char| !character.is_alphanumeric())
            .any(|word| wanted.iter().any(|one| one.eq_ignore_ascii_case(word)))
    };
    let signs = || {
        let own_name = check.name.rsplit(" / ").next().unwrap_or_default();
        let waited_for = |sibling: &&Check| {
            sibling.finished.zip(check.started).is_some_and(|(finished, started)| finished <= started)
        };
        [
            has_any(own_name, &SUMMARY_WORDS),
            failure.error.as_ref().is_some_and(|error| has_any(error, &WORDS_FOR_OTHER_JOBS)),
            red_siblings.iter().any(waited_for),
        ]
    };
    mirrors(failure) && !red_siblings.is_empty() && signs().iter().filter(|sign| **sign).count() >= 2
}
