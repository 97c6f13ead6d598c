//! The text of the detail panes: why a finding has its cause, what a job ran on, what an issue says.

use itertools::Itertools;
use ratatui::prelude::*;

use super::{Sifted, labels};
use crate::model::{Check, Issue, Listing, Text as Clean};
use crate::report::explain::{Piece, Sentence, explain};
use crate::report::words;
use crate::triage::{Failure, Finding, Remark};
use crate::tui::widgets::{fit, markdown, theme};

/// A pane is laid out anew for each frame, so what it lists is bounded.
pub const MOST_LISTED: usize = 100;
const LONGEST_ISSUE: usize = 16_000;

type Lines = Vec<Line<'static>>;

/// The reasons, then the log around `failure`, cut so that its error shows within `height` rows.
pub fn of_finding(finding: &Finding, failure: &Failure, listing: &Listing, width: usize, height: usize) -> Lines {
    let (about_issues, rest): (Vec<_>, Vec<_>) = explain(finding, listing).into_iter().partition(Sentence::names_issue);
    let paragraphs = about_issues.chunks(1).chain((!rest.is_empty()).then_some(&rest[..]));
    let mut lines = paragraphs.flat_map(|sentences| fit::paragraph(set(sentences, listing), width)).collect_vec();
    if !lines.is_empty() && height > 12 {
        lines.push(Line::default());
    }
    lines.extend(excerpt(failure, width, height.saturating_sub(lines.len())));
    let remarks = finding.issues().filter_map(|link| link.remark.as_deref());
    for remark in remarks.unique_by(|remark| (&remark.url, &remark.mention.said)) {
        lines.push(Line::default());
        lines.extend(of_remark(remark, width));
    }
    lines
}

fn set(sentences: &[Sentence], listing: &Listing) -> Line<'static> {
    let spans = sentences.iter().flat_map(|sentence| {
        let tone = theme::tone(sentence.tone);
        let pieces = sentence.pieces.iter().map(move |piece| match piece {
            Piece::Ours(words) => Span::styled(words.clone(), tone),
            Piece::Code(text) => Span::styled(text.to_string(), tone.bold()),
            Piece::Words(text) | Piece::Link(text, _) => Span::raw(text.to_string()),
            Piece::Issue(id, _) => Span::styled(id.relative_to(listing.repo()), theme::LINK.bold()),
        });
        pieces.chain([" ".into()])
    });
    spans.collect()
}

fn excerpt(failure: &Failure, width: usize, height: usize) -> Lines {
    let excerpt = failure.excerpt();
    let Some(last) = excerpt.last() else {
        let error = failure.error.iter().map(|error| Span::styled(error.trim().to_owned(), theme::STRONG));
        return error.flat_map(|error| fit::paragraph(error, width)).collect();
    };
    let digits = last.line.to_string().len();
    let is_error = |line: u64| Some(line) == failure.line;
    let mut error_rows = 0..0;
    let mut lines = Lines::new();
    for line in excerpt {
        let number = Span::styled(format!("{:>digits$} ", line.line), theme::FAINT);
        if is_error(line.line) {
            let start = lines.len();
            lines.extend(fit::wrap(number, &Line::styled(line.text.as_str(), theme::BAD.bold()), width));
            error_rows = start..lines.len();
        } else {
            lines.push(fit::clip_line(vec![number, line.text.to_string().into()].into(), width));
        }
    }
    // What follows an error usually says more than what leads up to it.
    let rows_before = height.saturating_sub(error_rows.len()) / 3;
    lines.split_off(error_rows.start.saturating_sub(rows_before).min(lines.len().saturating_sub(height)))
}

pub fn of_remark(remark: &Remark, width: usize) -> Lines {
    let author = remark.author.as_deref().unwrap_or("A deleted account");
    let date = remark.created.map(|created| created.strftime(", %Y-%m-%d").to_string()).unwrap_or_default();
    let age = if remark.predates_push { ", before the last push" } else { "" };
    let words = vec![
        Span::styled(author.to_owned(), theme::STRONG),
        Span::styled(format!("{date}{age}: "), theme::FAINT),
        Span::raw(format!("“{}”", remark.mention.said)),
    ];
    fit::paragraph(words, width)
}

/// Where and how long a job ran.
pub fn of_job(check: &Check, failure: Option<&Failure>, width: usize) -> Lines {
    let attempt = check.run.iter().filter(|run| run.attempt > 1).map(|run| format!("attempt {}", run.attempt));
    let facts = check.workflow.iter().map(ToString::to_string).chain(attempt);
    let facts = facts.chain(check.duration().map(words::duration)).chain(words::remarks(check));
    let line = vec![
        Span::styled(check.state.name(), theme::state(check.state)),
        Span::styled(facts.map(|fact| format!(" · {fact}")).join(""), theme::FAINT),
        Span::styled(words::platform(check).map(|value| format!("  {value}")).join(""), theme::ACCENT),
    ];
    let mut lines = fit::paragraph(line, width);
    let is_news = |summary: &&Clean| failure.is_none_or(|failure| failure.error.as_ref() != Some(summary));
    lines.extend(check.summary.iter().filter(is_news).flat_map(|summary| fit::paragraph(summary.to_string(), width)));
    lines
}

/// A line for each check. The one at `current` stands out.
pub fn of_jobs(positions: &[usize], current: Option<usize>, sifted: &Sifted, width: usize) -> Lines {
    let line = |&position: &usize| {
        let check = &sifted.checks()[position];
        let mut line = Line::from(theme::symbol(check.state));
        let style = if Some(position) == current { theme::STRONG } else { Style::new() };
        line.extend(sifted.name(check, width.saturating_sub(2)).into_iter().map(|span| span.patch_style(style)));
        line
    };
    positions.iter().take(MOST_LISTED).map(line).chain(more(positions.len(), MOST_LISTED)).collect()
}

pub fn more(total: usize, listed: usize) -> Option<Line<'static>> {
    (total > listed).then(|| Line::styled(format!("and {} more", total - listed), theme::FAINT))
}

/// A finding's title and cause, on one line.
pub fn headline(finding: &Finding, sifted: &Sifted, width: usize) -> Line<'static> {
    let verdict = Line::from(labels::verdict(finding, &sifted.view.listing));
    let mut title = Line::from(labels::standing_symbol(finding.standing()));
    title.extend(labels::finding_title(finding, sifted, width.saturating_sub(verdict.width() + 3)));
    fit::spread(title, verdict, width)
}

pub fn of_issue(issue: &Issue, width: usize) -> Lines {
    let author = issue.author.iter().map(|author| format!("by {author}"));
    let created = issue.created.map(|created| created.strftime("%Y-%m-%d").to_string());
    let facts = author.chain(created).chain(issue.labels.iter().map(ToString::to_string)).join(" · ");
    let body = &issue.body[..issue.body.floor_char_boundary(LONGEST_ISSUE)];
    let mut lines = fit::paragraph(Span::styled(issue.title.to_string(), theme::STRONG), width);
    lines.extend(fit::paragraph(Span::styled(facts, theme::FAINT), width));
    lines.extend(markdown::render(body, width));
    lines.extend((body.len() < issue.body.len()).then(|| Line::styled("… i opens the rest", theme::FAINT)));
    lines
}
