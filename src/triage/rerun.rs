//! What re-running some checks would really run.

use std::collections::HashSet;

use itertools::Itertools;

use crate::model::{Check, CheckId, Listing, Origin, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RerunScope {
    /// One job, and the jobs that depend on it.
    Job(u64),
    /// Re-running one job blocks its run's others, so several can only go as all of its red jobs.
    RedJobs,
    /// The run has no red job to pick.
    WholeRun,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rerun {
    pub run: u64,
    pub workflow: Text,
    pub scope: RerunScope,
    /// What will run, each with whether it was asked for.
    pub jobs: Vec<(Text, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RerunPlan {
    pub reruns: Vec<Rerun>,
    /// A line for each thing that cannot be re-run, with the reason.
    pub refusals: Vec<Text>,
}

impl RerunPlan {
    /// Plans for the red ones among `chosen`.
    pub fn new<'a>(listing: &'a Listing, chosen: impl IntoIterator<Item = &'a Check>) -> Self {
        let chosen = chosen.into_iter().filter(|check| check.state.is_red()).collect_vec();
        let asked: HashSet<&CheckId> = chosen.iter().map(|check| &check.id).collect();
        let outside = chosen.iter().filter(|check| check.run.is_none());
        let mut plan = Self {
            reruns: Vec::new(),
            refusals: outside
                .map(|check| format!("{} is reported by another service: re-run it there", check.name).into())
                .collect(),
        };
        let red_by_run =
            listing.checks.iter().filter(|check| check.state.is_red()).into_group_map_by(|check| check.run_id());
        for (run, first) in
            chosen.iter().filter_map(|check| Some((check.run.as_ref()?, check))).unique_by(|(run, _)| run.id)
        {
            let workflow = first.workflow.clone().unwrap_or_else(|| first.name.clone());
            if !run.finished {
                plan.refusals.push(format!("{workflow} is still running: its jobs can be re-run once it ends").into());
                continue;
            }
            let red = red_by_run.get(&Some(run.id)).map_or(&[][..], Vec::as_slice);
            let is_only_choice = red.iter().filter(|check| asked.contains(&check.id)).count() == 1;
            let (scope, jobs) = match first.origin {
                Origin::Job(job) if is_only_choice => (RerunScope::Job(job), std::slice::from_ref(first)),
                Origin::Job(_) => (RerunScope::RedJobs, red),
                _ => (RerunScope::WholeRun, red),
            };
            let jobs = jobs.iter().map(|check| (check.name.clone(), asked.contains(&check.id))).collect();
            plan.reruns.push(Rerun { run: run.id, workflow, scope, jobs });
        }
        plan
    }

    /// The confirmation's text.
    pub fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for rerun in &self.reruns {
            lines.push(match rerun.scope {
                RerunScope::Job(_) => format!("{}: one job, and any that depend on it", rerun.workflow),
                RerunScope::RedJobs => {
                    format!("{}: all {} red jobs, and any that depend on them", rerun.workflow, rerun.jobs.len())
                }
                RerunScope::WholeRun => format!("{}: the whole run", rerun.workflow),
            });
            lines.extend(
                rerun
                    .jobs
                    .iter()
                    .map(|(name, asked)| format!("  {name}{}", if *asked { "" } else { "  (not selected)" })),
            );
        }
        lines
    }
}
