//! `checksift mark`

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::args::{self, Global};
use super::{Exit, console, open};
use crate::model::{IssueRef, IssueState, Marked, Text, Verdict};
use crate::report::words;
use crate::scan;
use crate::session::{Depth, View};
use crate::triage::{Decision, MarkEdit};

pub async fn run(mark: args::Mark, global: &Global) -> Result<Exit> {
    ensure!(!global.demo, "the demo keeps no marks; try `m` in `checksift --demo`");
    let verdict = match mark.verdict {
        args::Verdict::Known => Some(Verdict::Known),
        args::Verdict::Flaky => Some(Verdict::Flaky),
        args::Verdict::Infra => Some(Verdict::Infra),
        args::Verdict::Real => Some(Verdict::Real),
        args::Verdict::None => None,
    };
    let opened = open::open(Some(&mark.pull), global)?;
    let (mut session, view) = open::fetch(&opened, Depth::Failures).await?;
    let issue = mark
        .issue
        .as_deref()
        .map(|issue| view.parse_issue(issue).context("--issue takes N, owner/repo#N, a URL or a key such as PROJ-12"))
        .transpose()?;
    let comment = mark.comment.as_deref().map(Text::line).filter(|comment| !comment.trim().is_empty());
    let decision = verdict.map(|verdict| Decision { verdict, issue: issue.clone(), comment });

    let (edit, what) = edit_for(mark.failure.trim(), decision.as_ref(), &view)?;
    session.edit_marks(edit)?;
    if let Some(issue @ IssueRef::Forge { .. }) = &issue {
        match opened.workspace.issue_state(issue).await {
            Some(IssueState::Open) => {}
            Some(IssueState::Closed) => {
                console::say(format_args!("{issue} is closed, so this mark holds only once that is reopened"))
            }
            None => console::say(format_args!("{issue} could not be read; check the number")),
        }
    }
    console::print(match verdict {
        Some(verdict) => format!("Marked {what} as {}\n", verdict.name()),
        None => format!("Removed the mark on {what}\n"),
    })
}

/// The edit for whatever `name` names, and how to call that. The most exact reading of the name wins.
fn edit_for(name: &str, decision: Option<&Decision>, view: &View) -> Result<(MarkEdit, String)> {
    let listing = &*view.listing;
    let red = || listing.checks.iter().filter(|check| check.state.is_red());
    let readings: [&dyn Fn(&str) -> bool; 3] = [
        &|candidate| candidate == name,
        &|candidate| {
            scan::whole_name(candidate) == name || scan::whole_name(candidate).rsplit("::").next() == Some(name)
        },
        &|candidate| candidate.eq_ignore_ascii_case(name) || scan::whole_name(candidate).eq_ignore_ascii_case(name),
    ];
    for is_named in readings {
        if decision.is_none() {
            let marked = view.marks.iter().map(|mark| &mark.on).filter(|on| {
                let (Marked::Test { name } | Marked::Check { name, .. } | Marked::Error { line: name }) = on;
                is_named(name)
            });
            let edit = MarkEdit::clearing(marked.cloned());
            if !edit.is_empty() {
                return Ok((edit, Text::line(name).to_string()));
            }
        }
        let findings = view
            .triage
            .findings
            .iter()
            .filter(|finding| finding.test().is_some_and(|test| is_named(test)))
            .collect_vec();
        match findings.iter().filter_map(|finding| finding.test()).unique().collect_vec()[..] {
            [] => {}
            [test] => {
                let jobs = words::count(findings.iter().flat_map(|finding| finding.checks()).count(), "job");
                return Ok((
                    MarkEdit::of_findings(findings, listing, decision, Timestamp::now()),
                    format!("{test} ({jobs})"),
                ));
            }
            [one, other, ..] => bail!("`{name}` could be `{one}` or `{other}`; give the whole name"),
        }
        let checks = red().filter(|check| is_named(&check.name)).collect_vec();
        if let Some(check) = checks.first() {
            let what = format!("the check {} (until the next push)", check.name);
            return Ok((MarkEdit::of_checks(checks, listing, decision, Timestamp::now()), what));
        }
    }
    let names = view.triage.findings.iter().filter_map(|finding| finding.test()).chain(red().map(|check| &check.name));
    let likeness = |candidate: &&Text| {
        (strsim::jaro_winkler(scan::whole_name(candidate), &name[..name.floor_char_boundary(300)]) * 1000.0) as u32
    };
    let hint = match (view.triage.problems.first(), names.max_by_key(likeness)) {
        (Some(problem), _) => format!(" that could be read ({problem})"),
        (None, Some(nearest)) => format!("; the nearest is `{nearest}`"),
        (None, None) => ": nothing is red".into(),
    };
    bail!("`{name}` is not a failing test or a red check in {}{hint}", listing.target)
}
