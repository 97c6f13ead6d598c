//! Rules for rows that hold on every forge.

use crate::model::{Check, CheckId, Listing, Origin, State, Text};

/// A commit status has no state for "cancelled" or "skipped" on every forge, so its description says so.
pub fn status_state(state: &str, description: &str) -> State {
    let description = description.to_lowercase();
    let says = |words: &[&str]| {
        let rest = ["has been ", "was ", "build ", "job ", "pipeline "]
            .iter()
            .fold(description.as_str(), |rest, filler| rest.trim_start_matches(filler).trim_start_matches("was "));
        rest.split(|character: char| !character.is_alphanumeric() && character != '_')
            .next()
            .is_some_and(|first| words.contains(&first))
    };
    match state.to_lowercase().as_str() {
        "failure" | "error" if says(&["canceled", "cancelled"]) => State::Cancelled,
        "failure" | "error" | "warning" => State::Failed,
        "success" if says(&["skipped"]) => State::Skipped,
        "success" => State::Passed,
        "skipped" => State::Skipped,
        "expected" => State::Missing,
        _ => State::Pending,
    }
}

/// Whether a run that `event` started says anything about its commit. One started by a comment, by hand or by another
/// workflow is listed under the default branch, yet may have checked out the very pull request that is being judged.
pub fn tests_its_own_commit(event: &str) -> bool {
    matches!(event, "push" | "schedule" | "merge_group")
}

/// The row for a required check that nothing reported.
pub fn missing(name: &Text) -> Check {
    Check {
        id: CheckId(format!("required:{name}").into()),
        name: name.clone(),
        state: State::Missing,
        required: true,
        origin: Origin::Requirement,
        summary: Some("Required, and never reported".into()),
        ..Check::default()
    }
}

/// Red first, then in an order that a refresh does not disturb.
pub fn sort(listing: &mut Listing) {
    listing
        .checks
        .sort_by_cached_key(|check| (check.state, check.workflow.clone(), check.name.clone(), check.id.clone()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_can_mean_cancelled() {
        for description in ["Canceled after 0s", "Has been cancelled", "Build was canceled"] {
            assert_eq!(status_state("failure", description), State::Cancelled, "{description}");
        }
    }

    #[test]
    fn a_failure_that_only_mentions_cancelling_stays_a_failure() {
        for description in ["test_cancel_order failed", "3 failed, 1 cancelled", "Failing after 5s"] {
            assert_eq!(status_state("failure", description), State::Failed, "{description}");
        }
    }

    #[test]
    fn an_unknown_state_is_never_green() {
        assert_eq!(status_state("quarantined", ""), State::Pending);
    }
}
