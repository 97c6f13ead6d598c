//! The short forms of findings, checks and issues that several views share.

use ratatui::prelude::*;

use super::Sifted;
use crate::model::{Issue, IssueRef, IssueState, Listing, State};
use crate::report::words;
use crate::triage::{BaseResult, Cause, Finding, Identity, Standing};
use crate::tui::widgets::{fit, theme};

pub fn standing_style(standing: Standing) -> Style {
    match standing {
        Standing::Open => theme::BAD,
        Standing::Explained => theme::GOOD,
        Standing::Untested => theme::DOUBT,
    }
}

pub fn standing_symbol(standing: Standing) -> Span<'static> {
    let symbol = match standing {
        Standing::Open => "✗ ",
        Standing::Explained => "● ",
        Standing::Untested => "○ ",
    };
    Span::styled(symbol, standing_style(standing))
}

pub fn finding_title(finding: &Finding, sifted: &Sifted, width: usize) -> Line<'static> {
    let title = words::title(finding, &sifted.view.listing);
    let check = &sifted.checks()[finding.first().check];
    match finding.first().identity {
        _ if title.as_str() == check.name.as_str() => sifted.name(check, width),
        Identity::Unread { .. } => sifted.name(check, width),
        Identity::Test(_) => fit::clip_middle(title.as_str(), width).into(),
        _ => fit::clip(&words::brief_error(title.as_str()), width).into(),
    }
}

/// Its cause, in a word or two. A question mark stands for "unconfirmed".
pub fn verdict(finding: &Finding, listing: &Listing) -> Span<'static> {
    let issue = |id: &IssueRef| id.relative_to(listing.repo());
    let link = finding.links.first().map(|link| issue(&link.id));
    let mark = finding.mark.as_ref().map_or("marked", |mark| mark.verdict.name());
    let settled = standing_style(finding.standing());
    match (finding.cause, link, finding.suggested.first()) {
        (Cause::Claimed, Some(link), _) => Span::styled(format!("{link}?"), theme::DOUBT),
        (Cause::Unexplained | Cause::Claimed, ..) if finding.is_awaited() => Span::styled("reading…", theme::FAINT),
        (Cause::Unexplained, _, Some(link)) => Span::styled(format!("maybe {}", issue(&link.id)), theme::DOUBT),
        (Cause::Unexplained, ..) if matches!(finding.base, Some(BaseResult::Passed)) => {
            Span::styled("new", settled.bold())
        }
        (Cause::Unexplained | Cause::Claimed, ..) => Span::styled("unexplained", settled),
        (Cause::Marked, Some(link), _) => Span::styled(format!("{mark} {link}"), settled),
        (Cause::Marked, None, _) => Span::styled(mark, settled),
        (Cause::KnownIssue, link, _) => Span::styled(link.unwrap_or_default(), settled),
        (Cause::FailsOnBase, ..) => Span::styled(format!("on {}", listing.base_branch), settled),
        (Cause::Gate, ..) => Span::styled("gate", settled),
        (Cause::Infrastructure, ..) => Span::styled("infra", settled),
        (Cause::FailFast, ..) => Span::styled("fail-fast", settled),
        (Cause::Superseded, ..) => Span::styled("superseded", settled),
        (Cause::Cancelled, ..) => Span::styled(State::Cancelled.name(), settled),
    }
}

pub fn issue_state(issue: Option<&Issue>) -> Span<'static> {
    match issue.map(|issue| issue.state) {
        Some(IssueState::Open) => Span::styled("open", theme::GOOD),
        Some(IssueState::Closed) => Span::styled("closed", theme::BAD),
        None => Span::styled("?", theme::FAINT),
    }
}

pub fn issue_heading(id: &IssueRef, issue: Option<&Issue>, listing: &Listing) -> Line<'static> {
    let moved = issue.filter(|issue| issue.id != *id).map(|issue| format!(", now {}", issue.id)).unwrap_or_default();
    vec![
        Span::styled(id.relative_to(listing.repo()), theme::LINK.bold()),
        format!("{moved} ").into(),
        issue_state(issue),
    ]
    .into()
}

/// A heading, ruled to the right edge.
pub fn rule(mut heading: Line<'static>, width: usize) -> Line<'static> {
    let length = width.saturating_sub(heading.width() + 1);
    heading.push_span(Span::styled(format!(" {}", "─".repeat(length)), theme::FAINT));
    heading
}

/// Pads a span to a column's width.
pub fn cell(span: Span<'static>, width: usize) -> Span<'static> {
    Span::styled(
        if width == 0 { String::new() } else { format!(" {} ", fit::column(&span.content, width)) },
        span.style,
    )
}
