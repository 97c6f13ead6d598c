//! Marks, and each way in which one lapses.

use checksift::model::{Mark, State, Verdict};
use checksift::triage::{Decision, Lapse, MarkEdit, Standing};

use crate::jobs::*;
use crate::pull::{Pr, pr};

pub fn decision(verdict: Verdict) -> Decision {
    Decision { verdict, issue: (verdict == Verdict::Known).then(|| number(1)), comment: None }
}

/// Marks the first finding. Returns the edit that undoes it.
pub fn mark(pr: &mut Pr, decision: Option<&Decision>, minute: i64) -> MarkEdit {
    MarkEdit::of_findings(&pr.triage().findings[..1], &pr.listing, decision, at(minute)).apply(&mut pr.marks)
}

fn marked(job: Job, verdict: Verdict) -> Pr {
    let mut pr = pr([job]).issue(issue(1, "Something else", ""));
    mark(&mut pr, Some(&decision(verdict)), 50);
    pr
}

fn grows(job: &str, error: &str) -> Job {
    failed(job, &gtest(&["Pool.Grows"], error))
}

fn lapse(pr: &Pr) -> Option<Lapse> {
    pr.triage().findings[0].lapsed.as_ref().map(|(_, lapse)| *lapse)
}

#[test]
fn each_verdict_has_its_standing() {
    for (verdict, standing, untested) in [
        (Verdict::Known, Standing::Explained, 0),
        (Verdict::Flaky, Standing::Explained, 0),
        (Verdict::Infra, Standing::Untested, 1),
        (Verdict::Real, Standing::Open, 0),
    ] {
        let pr = marked(grows(LINUX, "no room"), verdict);
        let got = (pr.causes(), pr.finding().standing(), pr.triage().untested.len());
        assert_eq!(got, ("marked".into(), standing, untested));
    }
}

#[test]
fn a_mark_outranks_a_known_issue() {
    let pr = marked(grows(LINUX, "no room"), Verdict::Real).claiming(issue(2, "Pool.Grows is flaky", ""));
    assert_eq!(pr.finding().standing(), Standing::Open);
}

#[test]
fn a_mark_survives_a_push_and_covers_only_its_failure() {
    let pr = marked(grows(LINUX, "bad handle 0x55d00a400"), Verdict::Flaky);
    let next =
        failed("renamed (ubuntu-26.04, gcc-15)", &gtest(&["Pool.Grows", "Pool.Leaks"], "bad handle 0x7f3100b10"));
    assert_eq!(pr.pushed([next]).causes(), "unexplained marked");

    let pr = marked(failed(LINUX, COMPILE_ERROR), Verdict::Flaky);
    assert_eq!(pr.clone().pushed([failed(LINUX, &COMPILE_ERROR.replace(":12:", ":40:"))]).causes(), "marked");
    assert_eq!(pr.pushed([failed(LINUX, &COMPILE_ERROR.replace("flush", "drain"))]).causes(), "unexplained");
}

#[test]
fn a_mark_lapses_when_the_error_changes() {
    let values = |name| format!("Expected equality of these values:\n  {name}\n    Which is: 3\n  4");
    for (before, after) in [("no room".into(), "double free".into()), (values("pool.size()"), values("pool.owner()"))] {
        let pr = marked(grows(LINUX, &before), Verdict::Flaky);
        assert_eq!(pr.clone().pushed([grows(LINUX, &before)]).causes(), "marked");
        let pr = pr.pushed([grows(LINUX, &after)]);
        assert_eq!((pr.causes().as_str(), lapse(&pr)), ("unexplained", Some(Lapse::ErrorChanged)), "{after}");
    }
}

#[test]
fn a_mark_does_not_reach_a_new_platform_until_it_is_widened() {
    let mut pr =
        marked(grows(LINUX, "no room"), Verdict::Flaky).pushed([LINUX, WINDOWS].map(|job| grows(job, "no room")));
    assert_eq!((pr.causes().as_str(), lapse(&pr)), ("unexplained marked", Some(Lapse::NewPlatform)));
    let undo = mark(&mut pr, Some(&decision(Verdict::Flaky)), 70);
    assert_eq!((pr.causes().as_str(), pr.marks.len()), ("marked", 1));
    undo.apply(&mut pr.marks);
    assert_eq!(pr.causes(), "unexplained marked");
}

#[test]
fn a_mark_lapses_when_its_issue_closes() {
    let pr = marked(grows(LINUX, "no room"), Verdict::Known).issue(closed(issue(1, "Something else", "")));
    assert_eq!((pr.causes().as_str(), lapse(&pr)), ("unexplained", Some(Lapse::IssueClosed)));
}

#[test]
fn a_mark_on_a_whole_check_lapses_at_the_next_push() {
    let mut named = pr([fails(LINUX, &["Pool.Grows"])]);
    MarkEdit::of_checks(&named.listing.checks, &named.listing, Some(&decision(Verdict::Flaky)), at(50))
        .apply(&mut named.marks);
    for pr in [named, marked(job(LINUX, State::Failed), Verdict::Flaky)] {
        assert_eq!(pr.causes(), "marked");
        let pr = pr.pushed([fails(LINUX, &["Pool.Grows"])]);
        assert_eq!((pr.causes().as_str(), lapse(&pr)), ("unexplained", Some(Lapse::Pushed)));
    }
}

#[test]
fn clearing_a_mark_can_be_undone() {
    let mut pr = marked(grows(LINUX, "no room"), Verdict::Flaky);
    let before = pr.marks.clone();
    pr.marks.extend(before.clone());
    let undo = mark(&mut pr, None, 70);
    assert_eq!(pr.marks, []);
    undo.apply(&mut pr.marks);
    assert_eq!(pr.marks, before);
}

#[test]
fn the_documented_format_is_read_and_written_unchanged() {
    let json = include_str!("../../docs/marks.md").split("```json").nth(1).unwrap().split("```").next().unwrap();
    let file: serde_json::Value = serde_json::from_str(json).unwrap();
    let mut pr = pr([grows(LINUX, "no room")]).issue(issue(1, "Pool sizes", ""));
    pr.marks = serde_json::from_value::<Vec<Mark>>(file["marks"].clone()).unwrap();
    assert_eq!(serde_json::to_value(&pr.marks).unwrap(), file["marks"]);
    assert_eq!(pr.causes(), "marked");
}
