//! Turns what GitHub returned into rows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::current::{self, Attempts};
use super::surroundings::Surroundings;
use super::wire::{CheckRun, Status, WorkflowRun};
use crate::forge::rest::rows;
use crate::forge::rest::wire::{line, link};
use crate::model::{Check, CheckId, Deployment, Origin, Run, State, Text};

pub struct Assembly<'a> {
    pub surroundings: &'a Surroundings,
    pub check_runs: &'a [CheckRun],
    /// By run.
    pub attempts: &'a HashMap<u64, Attempts>,
    /// The state of each deployment, by its id.
    pub deployments: &'a HashMap<u64, Text>,
    /// Until every page is in, an absence means nothing, and a re-run job's failure may be an old one.
    pub is_complete: bool,
}

impl Assembly<'_> {
    pub fn rows(&self) -> Vec<Check> {
        let mut by_suite = self.check_runs.iter().unique_by(|check| check.id).into_group_map_by(|check| check.suite());
        let mut take =
            |run: &WorkflowRun| run.check_suite_id.and_then(|suite| by_suite.remove(&Some(suite))).unwrap_or_default();
        let mut rows = Vec::new();
        for (run, older_runs) in current::runs(&self.surroundings.runs) {
            let replaced = older_runs.into_iter().flat_map(&mut take).collect();
            rows.extend(self.rows_of_run(run, take(run), replaced));
        }
        for suite in by_suite.into_values() {
            // Without its run, nothing tells an Actions job's attempts from its namesakes.
            let (current, replaced) =
                if suite.iter().any(|check| check.is_job()) { (suite, Vec::new()) } else { current::of_app(&suite) };
            let failed = failed_names(&replaced);
            rows.extend(current.into_iter().map(|check| self.row(check, None, &failed)));
        }
        rows.extend(
            self.surroundings.statuses.iter().unique_by(|status| &status.context).map(|status| self.status_row(status)),
        );
        if self.is_complete {
            let reported: HashSet<Text> = rows.iter().filter(|row| row.required).map(|row| row.name.clone()).collect();
            let required =
                self.surroundings.required.iter().map(|requirement| Text::line(&requirement.context)).unique();
            rows.extend(required.filter(|name| !reported.contains(name)).map(|name| rows::missing(&name)));
        }
        rows
    }

    fn rows_of_run<'a>(
        &'a self,
        wire: &WorkflowRun,
        mut check_runs: Vec<&'a CheckRun>,
        mut replaced: Vec<&'a CheckRun>,
    ) -> Vec<Check> {
        let attempts = self.attempts.get(&wire.id);
        if let Some(attempts) = attempts {
            let (current, earlier) = current::after_rerun(&check_runs, &attempts.latest);
            check_runs = current;
            replaced.extend(earlier);
        } else if wire.attempt() > 1 && !self.is_complete {
            check_runs.retain(|check| !check.state().is_red());
        }
        let mut failed = failed_names(&replaced);
        let previous = attempts.iter().flat_map(|attempts| &attempts.previous);
        failed.extend(previous.filter(|job| job.progress.state() == State::Failed).map(|job| &job.name));

        let workflow = line(&wire.name).or_else(|| line(&wire.path)).unwrap_or_else(|| "Unnamed workflow".into());
        let run = Arc::new(Run {
            id: wire.id,
            event: line(&wire.event).unwrap_or_default(),
            attempt: wire.attempt(),
            finished: wire.progress.is_finished(),
            url: link(&wire.html_url),
        });
        let mut rows =
            check_runs.into_iter().map(|check| self.row(check, Some((&workflow, &run)), &failed)).collect_vec();
        if let Some((state, summary)) = self.unshown_state(wire.progress.state(), &rows) {
            rows.push(Check {
                id: CheckId(format!("run:{}", wire.id).into()),
                name: workflow.clone(),
                workflow: Some(workflow),
                state,
                url: run.url.clone(),
                origin: Origin::Run,
                run: Some(run),
                summary: Some(summary.into()),
                started: wire.created_at,
                ..Check::default()
            });
        }
        rows
    }

    /// The run's own state and what it means, where none of its jobs shows it.
    fn unshown_state(&self, run: State, jobs: &[Check]) -> Option<(State, &'static str)> {
        let is_shown = jobs.iter().any(|job| job.state.is_awaited() || (run.is_red() && job.state.is_red()));
        let meaning = match (run, self.surroundings.lacks_jobs) {
            (State::Failed, true) => "The run failed, and not all of its jobs could be read",
            (State::Failed, false) => "The run failed outside any job, often from an invalid workflow file",
            // A row would pass for a harmless cancellation, when an unread job may have timed out.
            (State::Cancelled, true) => return None,
            (State::Cancelled, false) => "The run was cancelled before its jobs started",
            (State::Blocked, _) => "The run awaits approval",
            (State::Pending, _) => "The run has more jobs to come",
            (State::Missing | State::Skipped | State::Passed, _) => return None,
        };
        (self.is_complete && !is_shown).then_some((run, meaning))
    }

    fn row(
        &self,
        check: &CheckRun,
        run: Option<(&Text, &Arc<Run>)>,
        failed_before: &HashSet<&Option<String>>,
    ) -> Check {
        let (state, is_job) = (check.state(), run.is_some() || check.is_job());
        let app = check.app.as_ref();
        let may_have_annotations = check.output.as_ref().and_then(|output| output.annotations_count) != Some(0);
        let deployment = check.deployment.as_ref().map(|deployment| Deployment {
            environment: line(&deployment.environment).unwrap_or_default(),
            state: self.deployments.get(&deployment.id).cloned().unwrap_or_else(|| "unknown".into()),
        });
        Check {
            id: CheckId(check.id.to_string().into()),
            name: line(&check.name).unwrap_or_else(|| "Unnamed check".into()),
            workflow: run.map(|(workflow, _)| workflow.clone()).or_else(|| line(&app.filter(|_| !is_job)?.name)),
            state,
            required: self.is_required(check.name.as_deref(), app.and_then(|app| app.id)),
            url: link(&check.html_url).or_else(|| link(&check.details_url)),
            origin: if is_job { Origin::Job(check.job_id()) } else { Origin::External },
            run: run.map(|(_, run)| run.clone()),
            summary: check.output.as_ref().and_then(|output| line(&output.title)),
            started: check.started_at,
            finished: check.completed_at,
            deployment,
            passed_on_retry: state == State::Passed && failed_before.contains(&check.name),
            timed_out: check.timed_out(),
            annotations_key: (may_have_annotations && state.is_red()).then(|| line(&check.node_id).unwrap_or_default()),
            ..Check::default()
        }
    }

    fn status_row(&self, status: &Status) -> Check {
        Check {
            id: CheckId(format!("status:{}", status.context).into()),
            name: Text::line(&status.context),
            state: rows::status_state(
                status.state.as_deref().unwrap_or_default(),
                status.description.as_deref().unwrap_or_default(),
            ),
            required: self.is_required(Some(&status.context), None),
            url: link(&status.target_url),
            summary: line(&status.description),
            finished: status.created_at,
            ..Check::default()
        }
    }

    fn is_required(&self, name: Option<&str>, app: Option<u64>) -> bool {
        self.surroundings.required.iter().any(|requirement| {
            // An id of -1 stands for any app.
            let wanted = requirement.app_id.and_then(|id| u64::try_from(id).ok());
            name == Some(&requirement.context) && wanted.zip(app).is_none_or(|(wanted, app)| wanted == app)
        })
    }
}

fn failed_names<'a>(check_runs: &[&'a CheckRun]) -> HashSet<&'a Option<String>> {
    check_runs.iter().filter(|check| check.state() == State::Failed).map(|check| &check.name).collect()
}
