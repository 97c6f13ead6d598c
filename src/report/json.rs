//! The JSON that `list`, `note` and `scan` print. `docs/json.md` describes each field.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::redact::redact;
use crate::facets::Rules;
use crate::model::{
    self, CheckId, Deployment, IssueRef, IssueState, Link, Listing, LogLine, LogReport, Sha, State, Text, Verdict,
};
use crate::triage::{self, BaseResult, Cause, Search, Standing, Triage};

const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct List<'a> {
    schema: u32,
    repository: String,
    number: Option<u64>,
    title: Option<&'a Text>,
    head: &'a Sha,
    moved_on_to: Option<&'a Sha>,
    fetched: Timestamp,
    problems: &'a [Text],
    checks: Vec<Check<'a>>,
}

#[derive(Serialize)]
struct Check<'a> {
    id: &'a CheckId,
    name: &'a Text,
    workflow: Option<&'a Text>,
    event: Option<&'a Text>,
    state: State,
    required: bool,
    url: Option<&'a Link>,
    facets: BTreeMap<&'a str, Vec<&'a Text>>,
    summary: Option<&'a Text>,
    started: Option<Timestamp>,
    finished: Option<Timestamp>,
    passed_on_retry: bool,
    deployment: Option<&'a Deployment>,
}

#[derive(Serialize)]
pub struct Note<'a> {
    #[serde(flatten)]
    list: List<'a>,
    untested: Vec<&'a CheckId>,
    references: Vec<Reference<'a>>,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Reference<'a> {
    issue: &'a IssueRef,
    role: &'static str,
    url: Option<&'a Link>,
    state: &'static str,
}

#[derive(Serialize)]
struct Finding<'a> {
    cause: Cause,
    open: bool,
    checks: Vec<&'a CheckId>,
    tests: Vec<&'a Text>,
    error: Option<Cow<'a, str>>,
    issues: Vec<&'a IssueRef>,
    suggested: Vec<&'a IssueRef>,
    markers: Vec<Marker<'a>>,
    pattern: BTreeMap<&'a Text, &'a Text>,
    doubts: Vec<String>,
    base: Option<&'static str>,
    edited: Option<&'a Text>,
    not_searched: bool,
    mark: Option<Mark<'a>>,
}

#[derive(Serialize)]
struct Marker<'a> {
    issue: &'a IssueRef,
    url: Option<&'a Link>,
    file: &'a Text,
}

#[derive(Serialize)]
struct Mark<'a> {
    #[serde(rename = "as")]
    verdict: Verdict,
    comment: Option<&'a Text>,
}

#[derive(Serialize)]
pub struct Scan<'a> {
    schema: u32,
    error: Option<&'a Text>,
    tests: Vec<&'a Text>,
    excerpt: &'a [LogLine],
}

pub fn list<'a>(
    listing: &'a Listing,
    checks: impl IntoIterator<Item = &'a model::Check>,
    problems: &'a [Text],
    rules: &'a Rules,
) -> List<'a> {
    let facets = rules.facet_names().collect_vec();
    let check = |check: &'a model::Check| Check {
        id: &check.id,
        name: &check.name,
        workflow: check.workflow.as_ref(),
        event: check.run.as_ref().map(|run| &run.event),
        state: check.state,
        required: check.required,
        url: check.url.as_ref(),
        facets: facets.iter().map(|&facet| (facet, check.facets.values(facet).collect())).collect(),
        summary: check.summary.as_ref(),
        started: check.started,
        finished: check.finished,
        passed_on_retry: check.passed_on_retry,
        deployment: check.deployment.as_ref(),
    };
    List {
        schema: SCHEMA,
        repository: listing.repo().to_string(),
        number: listing.target.number(),
        title: listing.pull.as_ref().map(|pull| &pull.title),
        head: &listing.commit,
        moved_on_to: listing.moved_on_to(),
        fetched: listing.fetched,
        problems,
        checks: checks.into_iter().map(check).collect(),
    }
}

pub fn note<'a>(listing: &'a Listing, triage: &'a Triage, rules: &'a Rules) -> Note<'a> {
    Note {
        list: list(listing, &listing.checks, &triage.problems, rules),
        untested: triage.untested.iter().map(|&position| &listing.checks[position].id).collect(),
        references: triage.references.iter().map(reference).collect(),
        findings: triage.findings.iter().map(|found| finding(found, listing)).collect(),
    }
}

fn reference(reference: &triage::Reference) -> Reference<'_> {
    Reference {
        issue: &reference.id,
        role: if reference.is_offered() { "known" } else { "other" },
        url: reference.url.as_ref(),
        state: match reference.issue.as_ref().map(|issue| issue.state) {
            Some(IssueState::Open) => "open",
            Some(IssueState::Closed) => "closed",
            None => "unknown",
        },
    }
}

fn finding<'a>(finding: &'a triage::Finding, listing: &'a Listing) -> Finding<'a> {
    Finding {
        cause: finding.cause,
        open: finding.standing() == Standing::Open,
        checks: finding.checks().map(|position| &listing.checks[position].id).collect(),
        tests: finding.failures.iter().filter_map(|failure| Some(&failure.test()?.name)).unique().collect(),
        error: finding.error().map(|error| redact(error)),
        issues: finding.links.iter().map(|link| &link.id).collect(),
        suggested: finding.suggested.iter().map(|link| &link.id).collect(),
        markers: finding
            .markers
            .iter()
            .map(|marker| Marker { issue: &marker.issue, url: marker.url.as_ref(), file: &marker.file })
            .collect(),
        pattern: finding
            .pattern
            .iter()
            .flat_map(|pattern| &pattern.values)
            .map(|(facet, value)| (facet, value))
            .collect(),
        doubts: finding
            .links
            .iter()
            .flat_map(|link| link.doubts.iter().map(|doubt| format!("{}: {doubt}", link.id)))
            .collect(),
        base: finding.base.as_ref().map(|base| match base {
            BaseResult::Same { .. } => "same",
            BaseResult::Different => "different",
            BaseResult::Passed => "passed",
            BaseResult::NotRun => "not-run",
            BaseResult::Checking | BaseResult::Unknown => "unknown",
        }),
        edited: finding.edited.as_ref(),
        not_searched: finding.search == Search::NotDone,
        mark: finding.mark.as_ref().map(|mark| Mark { verdict: mark.verdict, comment: mark.comment.as_ref() }),
    }
}

pub fn scan(report: &LogReport) -> Scan<'_> {
    Scan {
        schema: SCHEMA,
        error: report.error.as_ref().map(|error| &error.text),
        tests: report.tests.iter().map(|test| &test.name).collect(),
        excerpt: &report.excerpt,
    }
}
