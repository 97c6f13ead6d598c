//! Which runs and check runs still count. Only a newer run or attempt replaces one.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::wire::{CheckRun, Job, WorkflowRun};
use crate::model::State;

/// What the Jobs API says about a run that has been re-run. Check runs carry no attempt number.
#[derive(Default)]
pub struct Attempts {
    pub latest: Vec<Job>,
    pub previous: Vec<Job>,
}

/// Each workflow's current run for each event, with the runs that it replaced.
pub fn runs(all: &[WorkflowRun]) -> Vec<(&WorkflowRun, Vec<&WorkflowRun>)> {
    let lineages = all.iter().into_group_map_by(|run| (run.workflow_id.ok_or(run.id), &run.event));
    let current = lineages.into_values().filter_map(|mut runs| {
        // A run that was skipped whole tested nothing, so it replaces nothing.
        runs.sort_by_key(|run| (run.progress.state() != State::Skipped, run.run_number, run.id));
        Some((runs.pop()?, runs))
    });
    current.sorted_by_key(|(run, _)| run.id).collect()
}

/// A re-run workflow's current check runs, and those that it replaced.
pub fn after_rerun<'a>(check_runs: &[&'a CheckRun], latest: &[Job]) -> (Vec<&'a CheckRun>, Vec<&'a CheckRun>) {
    let ids: HashSet<u64> = latest.iter().map(Job::check_run_id).collect();
    let newest = ids.iter().copied().max().unwrap_or_default();
    let jobs_by_name = latest.iter().into_group_map_by(|job| &job.name);
    let mut current = HashSet::new();
    for (name, namesakes) in check_runs.iter().copied().into_group_map_by(|check| &check.name) {
        let Some(jobs) = jobs_by_name.get(name) else {
            // A matrix that was cancelled before it expanded leaves a job named by its template.
            let is_template = name.as_ref().is_some_and(|name| name.contains("${{"));
            current.extend(namesakes.iter().filter(|_| !is_template).map(|check| check.id));
            continue;
        };
        // A job that is carried over gets a new id and keeps its start.
        let of_job = |job: &&Job| {
            let by_start = || {
                namesakes
                    .iter()
                    .filter(|check| check.started_at == job.started_at && check.state() == job.progress.state())
                    .max_by_key(|check| check.id)
            };
            namesakes.iter().find(|check| check.id == job.check_run_id()).or_else(by_start).map(|check| check.id)
        };
        match jobs.iter().map(of_job).collect::<Option<Vec<_>>>() {
            Some(matched) => current.extend(matched),
            None => current.extend(namesakes.iter().map(|check| check.id)),
        }
        // These began after the jobs were listed.
        current.extend(namesakes.iter().map(|check| check.id).filter(|id| *id > newest));
    }
    check_runs.iter().partition(|check| current.contains(&check.id))
}

/// Another app's current check runs, and those that it replaced. It re-runs a check by reporting the name again, so a
/// namesake replaces only one that was over, or abandoned, before it began.
pub fn of_app<'a>(check_runs: &[&'a CheckRun]) -> (Vec<&'a CheckRun>, Vec<&'a CheckRun>) {
    let newest: HashMap<_, &CheckRun> =
        check_runs.iter().map(|check| (&check.name, *check)).into_grouping_map().max_by_key(|_, check| check.id);
    check_runs.iter().partition(|check| {
        let is_after =
            |newest: &CheckRun| newest.started_at > check.started_at && newest.started_at >= check.completed_at;
        !newest.get(&check.name).is_some_and(|newest| newest.id != check.id && is_after(newest))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn entry(id: u64, name: &str, minute: u8, conclusion: &str) -> Value {
        let at = |minute: u8| format!("2026-01-01T00:{minute:02}:00Z");
        json!({ "id": id, "name": name, "status": "completed", "conclusion": conclusion, "started_at": at(minute), "completed_at": at(minute + 5) })
    }

    fn current(check_runs: &[Value], latest: Option<&[Value]>) -> Vec<u64> {
        let check_runs: Vec<CheckRun> = serde_json::from_value(check_runs.into()).unwrap();
        let check_runs = check_runs.iter().collect_vec();
        let (current, _) = match latest {
            Some(latest) => after_rerun(&check_runs, &serde_json::from_value::<Vec<Job>>(latest.into()).unwrap()),
            None => of_app(&check_runs),
        };
        current.iter().map(|check| check.id).collect()
    }

    #[test]
    fn re_running_one_namesake_leaves_the_other_red() {
        let all = [entry(1, "test", 0, "failure"), entry(2, "test", 0, "failure"), entry(3, "test", 20, "success")];
        assert_eq!(current(&all, Some(&[all[0].clone(), all[2].clone()])), [1, 3]);
    }

    #[test]
    fn a_carried_over_job_is_matched_by_its_start() {
        let all = [entry(1, "lint", 0, "failure"), entry(2, "test", 0, "failure"), entry(4, "test", 20, "success")];
        assert_eq!(current(&all, Some(&[entry(3, "lint", 0, "failure"), all[2].clone()])), [1, 4]);
    }

    #[test]
    fn an_apps_namesakes_are_two_checks_unless_one_follows_the_other() {
        assert_eq!(current(&[entry(1, "scan", 0, "failure"), entry(2, "scan", 2, "success")], None), [1, 2]);
        assert_eq!(current(&[entry(1, "scan", 0, "failure"), entry(2, "scan", 20, "success")], None), [2]);
    }
}
