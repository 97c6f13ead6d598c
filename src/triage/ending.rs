//! How a job ended, as the CI service's own annotations tell it.

use crate::model::{Annotation, Text};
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
const WORDING: [(&str, Ending); 9] = [
    ("while awaiting a runner", Ending::NeverStarted),
    ("was not acquired by Runner", Ending::NeverStarted),
    ("The job was not started because", Ending::NeverStarted),
    ("exceeded the maximum execution time", Ending::TimedOut),
    ("has timed out", Ending::TimedOut),
    ("higher priority waiting request", Ending::Superseded),
    ("configuration was canceled because", Ending::FailFast),
    ("The job was canceled because", Ending::FailFast),
    ("was canceled by @", Ending::CancelledByPerson),
];

fn of_annotation(Annotation { message, minor, .. }: &Annotation) -> Option<Ending> {
    // The service speaks in whole sentences; a test that quotes one of them does not start this way.
    let is_from_service = ["The ", "Canceling ", "System.IO.", "Unhandled exception", "Operating system"]
        .iter()
        .any(|opening| message.starts_with(opening));
    let listed = WORDING.iter().find(|(fragment, _)| message.contains(fragment)).map(|(_, ending)| *ending);
    listed
        .or_else(|| (!minor && scan::is_infrastructure(message)).then_some(Ending::RunnerFault))
        .filter(|_| is_from_service)
}

/// The ending that `annotations` state, and their words for it.
pub fn stated(annotations: &[Annotation]) -> Option<(Ending, &Text)> {
    let about_the_job = annotations.iter().filter(|annotation| annotation.path.is_none());
    about_the_job
        .filter_map(|annotation| Some((of_annotation(annotation)?, &annotation.message)))
        .min_by_key(|(ending, _)| *ending)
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
