//! What a re-run would really run.

use std::sync::Arc;

use checksift::model::{Origin, State};
use checksift::triage::{RerunPlan, RerunScope};

use crate::jobs::*;
use crate::pull::{Pr, pr};

fn three_red() -> Pr {
    pr([job("a", State::Failed), job("b", State::Failed), job("c", State::Cancelled), passed("d")])
}

fn plan(pr: &Pr, names: &str) -> RerunPlan {
    RerunPlan::new(&pr.listing, pr.listing.checks.iter().filter(|check| names.contains(check.name.as_str())))
}

#[test]
fn one_red_job_runs_alone_and_a_green_one_not_at_all() {
    assert_eq!(plan(&three_red(), "b d").describe(), ["Run 1: one job, and any that depend on it", "  b"]);
    assert_eq!(plan(&three_red(), "b").reruns[0].scope, RerunScope::Job(1));
    assert_eq!(plan(&three_red(), "d"), RerunPlan::default());
}

#[test]
fn several_jobs_take_the_runs_other_red_ones_along() {
    let wanted = ["Run 1: all 3 red jobs, and any that depend on them", "  a", "  b", "  c  (not selected)"];
    assert_eq!(plan(&three_red(), "a b").describe(), wanted);
}

#[test]
fn each_run_gets_its_own_request() {
    let mut pr = pr([job("a", State::Failed), job("b", State::Failed).in_run(2)]);
    pr.listing.checks[1].origin = Origin::Run;
    let scopes: Vec<_> = plan(&pr, "a b").reruns.iter().map(|rerun| (rerun.run, rerun.scope)).collect();
    assert_eq!(scopes, [(1, RerunScope::Job(0)), (2, RerunScope::WholeRun)]);
}

#[test]
fn what_cannot_be_rerun_is_refused_with_the_reason() {
    let mut pr = three_red();
    pr.listing.checks[0].run = None;
    Arc::make_mut(pr.listing.checks[1].run.as_mut().unwrap()).finished = false;
    let plan = plan(&pr, "a b");
    assert_eq!(plan.reruns, []);
    assert!(plan.refusals[0].contains("another service") && plan.refusals[1].contains("still running"));
}
