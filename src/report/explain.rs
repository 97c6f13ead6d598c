//! A finding's evidence as sentences, in pieces that the note and the screen each set in their own way.

use itertools::Itertools;

use super::words;
use crate::model::{IssueRef, Link, Listing, Mark, Text};
use crate::triage::{BaseResult, Cause, Finding, Identity, IssueLink, Search, Standing};

/// One finding must not fill the note.
const MOST_ISSUES: usize = 8;

pub enum Piece {
    Ours(String),
    /// A name, path or log line.
    Code(Text),
    /// Somebody's words.
    Words(Text),
    Issue(IssueRef, Option<Link>),
    Link(Text, Option<Link>),
}

/// How a sentence bears on the pull request.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Against,
    Doubtful,
    Excusing,
    Neutral,
}

pub struct Sentence {
    pub tone: Tone,
    pub pieces: Vec<Piece>,
}

impl Sentence {
    /// What is said about an issue is long enough for a line of its own.
    pub fn names_issue(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Issue(..)))
    }
}

fn ours(words: impl Into<String>) -> Piece {
    Piece::Ours(words.into())
}

fn sentence(tone: Tone, pieces: impl IntoIterator<Item = Piece>) -> Sentence {
    Sentence { tone, pieces: pieces.into_iter().collect() }
}

pub fn explain(finding: &Finding, listing: &Listing) -> Vec<Sentence> {
    let mut sentences = Vec::from_iter(finding.mark.as_deref().map(|mark| of_mark(mark, finding, listing)));
    if finding.cause != Cause::Marked {
        sentences.extend(finding.links.iter().take(MOST_ISSUES).map(|link| of_link(link, listing)));
        if let more @ 1.. = finding.links.len().saturating_sub(MOST_ISSUES) {
            sentences.push(sentence(Tone::Neutral, [ours(format!("And {}.", words::count(more, "more issue")))]));
        }
    }
    sentences.extend(of_cause(finding));
    sentences.extend(finding.lapsed.iter().map(|(mark, lapse)| {
        sentence(Tone::Doubtful, [ours(format!("It was marked {}, but {lapse}.", mark.verdict.name()))])
    }));
    sentences.extend(finding.pattern.iter().map(|pattern| {
        sentence(
            Tone::Neutral,
            [ours("Only "), Piece::Words(pattern.label().into()), ours(format!(": {}.", pattern.tally()))],
        )
    }));
    let has_other_excuse = matches!(finding.cause, Cause::KnownIssue | Cause::Marked | Cause::Infrastructure);
    let base = finding
        .base
        .as_ref()
        .filter(|base| !has_other_excuse || !matches!(base, BaseResult::NotRun | BaseResult::Checking))
        // Without a pull request, the commit may well be on the base branch itself.
        .filter(|base| listing.pull.is_some() || **base != BaseResult::NotRun);
    sentences.extend(base.map(|base| of_base(base, listing, has_other_excuse)));
    sentences.extend(
        finding
            .edited
            .iter()
            .map(|path| sentence(Tone::Against, [ours("This PR edits "), Piece::Code(path.clone()), ours(".")])),
    );
    sentences.extend(finding.suggested.iter().take(MOST_ISSUES).map(|link| {
        let doubts = if link.doubts.is_empty() {
            "; nobody has linked it.".into()
        } else {
            format!("; but {}.", link.doubts.iter().join("; "))
        };
        sentence(Tone::Doubtful, [ours("Possibly ")].into_iter().chain(issue(link, listing)).chain([ours(doubts)]))
    }));
    sentences.extend(finding.markers.iter().take(MOST_ISSUES).map(|marker| {
        let place =
            [ours("Listed in "), Piece::Code(marker.file.clone()), ours(" as "), Piece::Words(marker.effect.clone())];
        let issue = [ours(" ("), Piece::Issue(marker.issue.clone(), marker.url.clone()), ours(").")];
        sentence(Tone::Neutral, place.into_iter().chain(issue))
    }));
    if finding.search == Search::NotDone {
        sentences.push(sentence(Tone::Doubtful, [ours("Issues were not searched for it.")]));
    }
    sentences
}

/// An issue with its title. Another repository may be private, so its titles are left out.
fn issue(link: &IssueLink, listing: &Listing) -> Vec<Piece> {
    let is_here = |id: &IssueRef| matches!(id, IssueRef::Forge { repo, .. } if repo == listing.repo());
    let title = link
        .issue
        .iter()
        .filter(|issue| is_here(&issue.id))
        .flat_map(|issue| [ours(" ("), Piece::Words(issue.title.clone()), ours(")")]);
    [Piece::Issue(link.id.clone(), link.url.clone())].into_iter().chain(title).collect()
}

fn of_link(link: &IssueLink, listing: &Listing) -> Sentence {
    let is_confirmed = link.doubts.is_empty();
    let mut pieces = vec![ours(if is_confirmed { "Known issue " } else { "Claimed to be " })];
    pieces.extend(issue(link, listing));
    match &link.remark {
        Some(remark) => {
            pieces.push(ours(if is_confirmed { ", linked by " } else { " by " }));
            pieces.push(Piece::Link(
                remark.author.clone().unwrap_or_else(|| "a deleted account".into()),
                remark.url.clone(),
            ));
            pieces.extend(remark.created.map(|created| ours(created.strftime(" on %Y-%m-%d").to_string())));
            pieces.extend(remark.predates_push.then(|| ours(", before the last push")));
        }
        None => pieces.push(ours(", which a maintainer labelled to match it")),
    }
    pieces.push(ours(if is_confirmed {
        ".".into()
    } else {
        format!(". Unconfirmed: {}.", link.doubts.iter().join("; "))
    }));
    Sentence { tone: if is_confirmed { Tone::Excusing } else { Tone::Doubtful }, pieces }
}

fn of_mark(mark: &Mark, finding: &Finding, listing: &Listing) -> Sentence {
    let mut pieces = vec![ours(format!("Marked {}", mark.verdict.name()))];
    pieces.extend(finding.links.iter().flat_map(|link| [ours(" as ")].into_iter().chain(issue(link, listing))));
    pieces.extend(
        mark.comment.clone().map_or_else(|| vec![ours(".")], |comment| vec![ours(": "), Piece::Words(comment)]),
    );
    Sentence { tone: if finding.standing() == Standing::Open { Tone::Against } else { Tone::Excusing }, pieces }
}

fn of_cause(finding: &Finding) -> Option<Sentence> {
    let first = finding.first();
    let (tone, words) = match (finding.cause, &first.identity) {
        (Cause::Gate, _) => {
            (Tone::Excusing, "A summary job: it has no failure of its own, and mirrors red jobs in its run.")
        }
        (Cause::Infrastructure, _) => (Tone::Neutral, "A fault in the CI system ended the job, and no test failed."),
        (Cause::Unexplained | Cause::Claimed, _) if finding.is_awaited() => (Tone::Neutral, "Fetching the evidence…"),
        (Cause::Unexplained | Cause::Claimed, Identity::Stopped) => {
            (Tone::Doubtful, "Without the reason, it may have been a timeout.")
        }
        (Cause::Unexplained, _) if !first.has_log() => (Tone::Doubtful, "There is no log to go by."),
        _ => return None,
    };
    Some(sentence(tone, [ours(words)]))
}

fn of_base(base: &BaseResult, listing: &Listing, has_other_excuse: bool) -> Sentence {
    let branch = || Piece::Code(listing.base_branch.clone());
    let (tone, before) = match base {
        BaseResult::Same { commit, job, url } => {
            let at = ours(format!(" at {}, in ", commit.short()));
            return sentence(
                Tone::Excusing,
                [ours("Also fails on "), branch(), at, Piece::Link(job.clone(), url.clone()), ours(".")],
            );
        }
        BaseResult::Different => (Tone::Doubtful, "A job like it fails, but not in this way, on "),
        BaseResult::Passed => (if has_other_excuse { Tone::Neutral } else { Tone::Against }, "Passes on "),
        BaseResult::NotRun => (Tone::Neutral, "Not run on "),
        BaseResult::Checking => (Tone::Neutral, "Still comparing with "),
        BaseResult::Unknown => (Tone::Doubtful, "Could not be compared with "),
    };
    sentence(tone, [ours(before), branch(), ours(".")])
}
