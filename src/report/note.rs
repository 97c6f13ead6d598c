//! The triage note: GitHub Markdown that reads well unrendered and fits in a comment.

use itertools::Itertools;

use super::explain::{Piece, Sentence, explain};
use super::markdown::{self, code, code_block, link, prose};
use super::words::{self, Title, count};
use crate::model::{Check, Listing, State};
use crate::triage::{Cause, Finding, NOTE_MARKER, Standing, Triage};

/// GitHub's limit in characters. It is applied to bytes, which are never fewer.
pub const LONGEST_NOTE: usize = 65_536;

/// What each later section keeps for itself, however long the earlier ones are.
const SECTION_RESERVE: usize = 4_000;
const JOBS_NAMED: usize = 5;

struct Section<'a> {
    heading: &'static str,
    total: usize,
    entries: Box<dyn Iterator<Item = String> + 'a>,
}

impl<'a> Section<'a> {
    fn new<T: 'a>(heading: &'static str, items: Vec<T>, entry: impl Fn(T) -> String + 'a) -> Self {
        Self { heading, total: items.len(), entries: Box::new(items.into_iter().map(entry)) }
    }
}

/// `is_loading` is for a note made before all the evidence was in.
pub fn note(listing: &Listing, triage: &Triage, is_loading: bool) -> String {
    let findings = |standing: Standing, claimed: bool| {
        triage
            .findings
            .iter()
            .filter(|finding| finding.standing() == standing && (finding.cause == Cause::Claimed) == claimed)
            .collect_vec()
    };
    let entry = |finding| of_finding(finding, listing);
    let by_state = triage.untested_without_finding(listing).into_iter().map(|group| of_untested(group, listing));
    let untested = findings(Standing::Untested, false).into_iter().map(entry).chain(by_state).collect_vec();
    let retried = listing.checks.iter().filter(|check| check.passed_on_retry).collect_vec();
    let loading = is_loading.then_some("This note was made while evidence was still arriving");
    let problems = loading.into_iter().chain(triage.problems.iter().map(|problem| problem.as_str())).collect_vec();
    let sections = [
        Section::new("Open", findings(Standing::Open, false), entry),
        Section::new("Open, with an unconfirmed claim", findings(Standing::Open, true), entry),
        Section::new("Explained", findings(Standing::Explained, false), entry),
        Section::new("Passed on retry", retried, |check| format!("- {}\n", job(check))),
        Section::new("Not tested", untested, |entry| entry),
        Section::new("Could not be fetched", problems, |problem| format!("- {}\n", prose(problem))),
    ];

    let mut note = opening(listing, triage);
    let sections = sections.into_iter().filter(|section| section.total > 0).collect_vec();
    for (later, Section { heading, total, entries }) in (0..sections.len()).rev().zip(sections) {
        note += &format!("\n### {heading}\n\n");
        let limit = LONGEST_NOTE - later * SECTION_RESERVE - 200;
        let written = entries.take_while(|entry| {
            let fits = note.len() + entry.len() <= limit;
            note += if fits { entry } else { "" };
            fits
        });
        if let left_out @ 1.. = total - written.count() {
            note += &format!("- … and {left_out} more, left out so that the note fits in a comment\n");
        }
    }
    note
}

fn opening(listing: &Listing, triage: &Triage) -> String {
    let name = link(code(&listing.target.to_string()), listing.url().as_ref());
    let title = listing.pull.as_ref().map(|pull| format!("{}\n\n", code(&pull.title))).unwrap_or_default();
    let counts = listing.counts();
    let checks = if counts.total() == 0 {
        "No checks have reported".into()
    } else {
        format!("{}: {counts}", count(counts.total(), "check"))
    };
    let of = |standing: Standing| triage.findings.iter().filter(|finding| finding.standing() == standing).count();
    let tally = [
        Some(match of(Standing::Open) {
            0 => "No open findings".into(),
            open => count(open, "open finding"),
        }),
        Some(of(Standing::Explained)).filter(|total| *total > 0).map(|total| format!("{total} explained")),
        Some(triage.untested.len()).filter(|total| *total > 0).map(|total| count(total, "check") + " not tested"),
    ];
    let gaps = if triage.problems.is_empty() { "" } else { " Some evidence could not be fetched." };
    format!(
        "{NOTE_MARKER}\n## CI triage of {name}\n\n{title}Commit {}, as of {}.{} {checks}.\n\n**{}.**{gaps}\n",
        listing.commit.short(),
        words::utc(listing.fetched),
        words::moved_on(listing).map(|words| format!(" {words}.")).unwrap_or_default(),
        tally.iter().flatten().join(", "),
    )
}

fn job(check: &Check) -> String {
    let deployment = check
        .deployment
        .iter()
        .map(|deployment| format!(" (deployment to {}: {})", code(&deployment.environment), prose(&deployment.state)));
    link(code(&check.name), check.url.as_ref()) + &deployment.collect::<String>()
}

/// A wall of jobs is a count, and a link to each one's run.
fn jobs<'a>(checks: impl Iterator<Item = &'a Check> + Clone, name_them: bool) -> String {
    let total = checks.clone().count();
    if name_them || total <= JOBS_NAMED {
        let more = total.checked_sub(JOBS_NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
        return checks.take(JOBS_NAMED).map(job).chain(more).join(", ");
    }
    let runs = checks
        .filter_map(|check| Some((check.workflow.as_ref()?, check.run.as_ref()?.url.as_ref())))
        .unique()
        .take(JOBS_NAMED);
    let runs = runs.map(|(workflow, url)| link(code(workflow), url)).join(", ");
    format!("{}{}{runs}", count(total, "job"), if runs.is_empty() { "" } else { " in " })
}

fn of_finding(finding: &Finding, listing: &Listing) -> String {
    let checks = || finding.checks().map(|position| &listing.checks[position]);
    let total = checks().count();
    let title = words::title(finding, listing);
    let sentences = explain(finding, listing);
    let statement = finding.failures.iter().find_map(|failure| failure.statement());
    let says_more = statement.as_deref().filter(|error| error.trim() != title.as_str());
    let (headline, details) = match (&title, finding.cause) {
        (_, Cause::Gate) => {
            let gates = jobs(checks(), true);
            (format!("Summary job, red only because other jobs in its run are: {gates}"), Vec::new())
        }
        (_, Cause::Infrastructure) => {
            let headline =
                format!("Ended by a fault in the CI system, with no failing test: {}", jobs(checks(), false));
            (headline, Vec::from_iter(statement.as_deref().map(code)))
        }
        (Title::Ours(words), _) => (format!("{words}: {}", jobs(checks(), false)), evidence(&sentences, listing)),
        (Title::Theirs(text), _) => {
            let first = jobs(checks().take(1), true);
            let subject = if finding.test().is_some() { text } else { words::without_folders(text) };
            let headline = match total {
                1 if checks().all(|check| check.name == *text) => first,
                1 => format!("**{}** in {first}", code(subject)),
                _ => format!("**{}** in {first} and {}", code(subject), count(total - 1, "more job")),
            };
            let others = (total > 1).then(|| format!("Other jobs: {}", jobs(checks().skip(1), true)));
            (headline, says_more.map(quoted).into_iter().chain(evidence(&sentences, listing)).chain(others).collect())
        }
    };
    format!("- {headline}\n{}", details.iter().map(|detail| format!("  - {detail}\n")).join(""))
}

/// An error as a detail of a finding.
fn quoted(error: &str) -> String {
    if error.contains('\n') { code_block(error.lines()).replace('\n', "\n    ") } else { code(error) }
}

/// A line for each sentence about an issue or a mark, then one for all the short ones.
fn evidence(sentences: &[Sentence], listing: &Listing) -> Vec<String> {
    let is_long =
        |sentence: &&Sentence| sentence.names_issue() || matches!(sentence.pieces.last(), Some(Piece::Words(_)));
    let (long, short): (Vec<_>, Vec<_>) = sentences.iter().partition(is_long);
    let set = |sentence: &Sentence| sentence.pieces.iter().map(|piece| markdown::piece(piece, listing.repo())).join("");
    let short = (!short.is_empty()).then(|| short.into_iter().map(set).join(" "));
    long.into_iter().map(set).chain(short).collect()
}

fn of_untested((state, positions): (State, Vec<usize>), listing: &Listing) -> String {
    let checks = positions.iter().map(|&position| &listing.checks[position]);
    format!("- {}: {}\n", words::why_untested(state), jobs(checks, state == State::Missing))
}
