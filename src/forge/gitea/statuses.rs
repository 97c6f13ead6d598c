//! Turns Gitea's commit statuses into rows. Its Actions jobs are statuses named `Workflow / job (event)`.

use std::collections::HashMap;
use std::sync::Arc;

use globset::GlobBuilder;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

use crate::forge::http::Body;
use crate::forge::rest::rows;
use crate::forge::rest::wire::{keyed, line};
use crate::model::{Check, CheckId, Link, Origin, Run, Sha, State, Text};

const EVENTS: [&str; 9] = [
    "push",
    "pull_request",
    "pull_request_target",
    "pull_request_review",
    "pull_request_review_comment",
    "release",
    "schedule",
    "workflow_dispatch",
    "workflow_run",
];

#[derive(Deserialize)]
pub struct Status {
    /// Counts from 1 again on each commit.
    id: u64,
    context: String,
    status: Option<String>,
    description: Option<String>,
    target_url: Option<String>,
    pub created_at: Option<Timestamp>,
}

keyed!(Status => context: String);

/// One page of a combined status. Its own state and count describe that page only, so neither is read.
#[derive(Deserialize)]
pub struct Combined {
    statuses: Option<Vec<Status>>,
}

impl Body for Combined {
    type Item = Status;

    fn items_and_total(self) -> (Vec<Status>, Option<usize>) {
        (self.statuses.unwrap_or_default(), None)
    }
}

/// The commit that a row from `to_rows` is on.
pub fn commit_of(check: &Check) -> Option<&str> {
    Some(check.id.0.split_once(':')?.0)
}

impl Status {
    fn state(&self) -> State {
        rows::status_state(self.status.as_deref().unwrap_or_default(), self.description.as_deref().unwrap_or_default())
    }

    /// The run's number in the repository, from `…/actions/runs/N/jobs/POSITION`.
    fn run_number(&self) -> Option<u64> {
        self.target_url.as_deref()?.split_once("/actions/runs/")?.1.split('/').next()?.parse().ok()
    }
}

/// The workflow, job and event in a status's context.
fn split(context: &str) -> Option<(&str, &str, &str)> {
    let (rest, event) = context.strip_suffix(')')?.rsplit_once(" (").filter(|(_, event)| EVENTS.contains(event))?;
    let (workflow, job) = rest.split_once(" / ")?;
    Some((workflow, job, event))
}

/// `required` holds names or patterns such as `ci/*`.
pub fn to_rows(commit: &Sha, statuses: &[Status], required: &[String], site: &Url) -> Vec<Check> {
    let matchers = required
        .iter()
        .map(|pattern| GlobBuilder::new(pattern).build().ok().map(|glob| glob.compile_matcher()))
        .collect_vec();
    let meets = |index: usize, context: &str| {
        required[index] == context || matchers[index].as_ref().is_some_and(|glob| glob.is_match(context))
    };
    let is_finished: HashMap<u64, bool> = statuses
        .iter()
        .filter_map(|status| Some((status.run_number()?, !status.state().is_awaited())))
        .into_grouping_map()
        .min();
    let row = |status: &Status| {
        // Actions gives its links without the host.
        let url = status
            .target_url
            .as_deref()
            .filter(|url| !url.is_empty())
            .and_then(|url| Link::from_url(site.join(url).ok()?));
        let parts = split(&status.context);
        let run = status.run_number().zip(parts).map(|(id, (_, _, event))| {
            Arc::new(Run {
                id,
                event: event.into(),
                attempt: 1,
                finished: is_finished.get(&id) == Some(&true),
                url: None,
            })
        });
        Check {
            id: CheckId(format!("{commit}:{}", status.id).into()),
            name: parts.map_or(&*status.context, |(_, job, _)| job).into(),
            workflow: parts.map(|(workflow, ..)| workflow.into()),
            state: status.state(),
            required: (0..required.len()).any(|index| meets(index, &status.context)),
            url,
            origin: if run.is_some() { Origin::Job(status.id) } else { Origin::External },
            run,
            summary: line(&status.description),
            finished: status.created_at.filter(|_| !status.state().is_awaited()),
            ..Check::default()
        }
    };
    let unmet = (0..required.len()).filter(|index| !statuses.iter().any(|status| meets(*index, &status.context)));
    statuses.iter().map(row).chain(unmet.map(|index| rows::missing(&Text::line(&required[index])))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rows_of(required: &[&str]) -> Vec<Check> {
        let statuses = json!([
            { "id": 1, "context": "Nightly / build / linux (gcc) (push)", "status": "failure", "description": "Canceled after 3s", "target_url": "/o/r/actions/runs/7/jobs/0" },
            { "id": 2, "context": "ci/lint (strict)", "status": "success", "target_url": "" },
        ]);
        let required = required.iter().map(ToString::to_string).collect_vec();
        to_rows(
            &"a".repeat(40).parse().unwrap(),
            &serde_json::from_value::<Vec<Status>>(statuses).unwrap(),
            &required,
            &"https://tea.test/".parse().unwrap(),
        )
    }

    #[test]
    fn workflow_and_event_are_split_from_the_name() {
        let rows = rows_of(&[]);
        assert_eq!(
            (rows[0].workflow.as_deref(), rows[0].name.as_str(), rows[0].state),
            (Some("Nightly"), "build / linux (gcc)", State::Cancelled)
        );
        assert_eq!(rows[0].url.as_ref().unwrap().as_str(), "https://tea.test/o/r/actions/runs/7/jobs/0");
        assert_eq!(
            (rows[1].workflow.as_deref(), rows[1].name.as_str(), &rows[1].url),
            (None, "ci/lint (strict)", &None)
        );
    }

    #[test]
    fn a_required_pattern_marks_its_matches_or_is_missing() {
        let rows = rows_of(&["ci/*", "deploy/*"]);
        let required = rows.iter().filter(|row| row.required).map(|row| (row.name.as_str(), row.state)).collect_vec();
        assert_eq!(required, [("ci/lint (strict)", State::Passed), ("deploy/*", State::Missing)]);
    }
}
