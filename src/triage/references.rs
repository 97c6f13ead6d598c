//! Gathers every issue that the description and comments mention.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::evidence::{Evidence, Seen};
use crate::model::{Comment, Issue, IssueRef, Link, Listing, Mention, Stance, Text, Trackers};
use crate::refs;

/// Opens every note that we write. Nothing after it is read as evidence.
pub const NOTE_MARKER: &str = "<!-- checksift:note -->";

/// One person's words about one issue.
#[derive(Debug)]
pub struct Remark {
    pub mention: Mention,
    pub author: Option<Text>,
    pub url: Option<Link>,
    pub created: Option<Timestamp>,
    /// It may be about an earlier commit's failures.
    pub predates_push: bool,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub id: IssueRef,
    pub url: Option<Link>,
    pub issue: Option<Arc<Issue>>,
    /// Its look-up is still on its way.
    pub awaited: bool,
    /// Oldest first.
    pub remarks: Vec<Arc<Remark>>,
    /// The remarks that offer it as the tracker, cause or fix of a CI failure.
    pub offers: Vec<Arc<Remark>>,
    /// The pull request's author says that it fixes this issue.
    pub fixed_here: bool,
}

impl Reference {
    pub fn is_offered(&self) -> bool {
        !self.offers.is_empty()
    }

    fn may_be_offered(&self) -> bool {
        self.remarks.iter().any(|remark| matches!(remark.mention.stance, Stance::Claims | Stance::Ambiguous))
    }
}

/// `names_a_failure` settles a bare link: an issue about something that fails here is linked for that reason.
pub fn gather(
    listing: &Listing,
    trackers: &Trackers,
    evidence: &Evidence,
    names_a_failure: impl Fn(&Issue) -> bool,
) -> Vec<Reference> {
    let mut references = mentioned(listing, trackers, evidence);
    // Claims go first, so that a limit on look-ups is not spent on background reading.
    references.sort_by_key(|reference| !reference.may_be_offered());
    for reference in &mut references {
        let seen = evidence.issue(&reference.id);
        reference.awaited = seen == Seen::Awaited;
        reference.issue = seen.known().flatten().cloned();
        let issue = reference.issue.as_deref();
        if let Some(url) = issue.and_then(|issue| issue.url.clone()) {
            reference.url = Some(url);
        }
        let is_ambiguous = reference.remarks.iter().any(|remark| remark.mention.stance == Stance::Ambiguous);
        let is_about_a_failure = is_ambiguous && issue.is_some_and(&names_a_failure);
        let offers = |mention: &Mention| {
            refs::offers_known_issue(mention, issue) || (mention.stance == Stance::Ambiguous && is_about_a_failure)
        };
        reference.offers = reference.remarks.iter().filter(|remark| offers(&remark.mention)).cloned().collect();
    }
    references.sort_by_key(|reference| !reference.is_offered());
    references
}

fn mentioned(listing: &Listing, trackers: &Trackers, evidence: &Evidence) -> Vec<Reference> {
    let Some(pull) = &listing.pull else { return Vec::new() };
    let description = Comment {
        author: pull.author.clone(),
        body: Text::block(&format!("{}\n\n{}", pull.title, pull.body)),
        url: pull.url.clone(),
        created: pull.created,
        ..Comment::default()
    };
    let comments = evidence.comments().known().unwrap_or_default();
    let context = refs::Context { repo: listing.repo(), site: &listing.site, trackers };
    let itself = IssueRef::Forge { repo: listing.repo().clone(), number: pull.number };

    let mut references: Vec<Reference> = Vec::new();
    let mut positions = HashMap::new();
    for comment in std::iter::once(&description).chain(comments).filter(|comment| !comment.minimized) {
        for mention in own_mentions(&comment.body, &context).filter(|mention| mention.issue != itself) {
            let position = *positions.entry(mention.issue.clone()).or_insert_with(|| {
                references.push(Reference {
                    id: mention.issue.clone(),
                    url: listing.issue_url(&mention.issue),
                    issue: None,
                    awaited: false,
                    remarks: Vec::new(),
                    offers: Vec::new(),
                    fixed_here: false,
                });
                references.len() - 1
            });
            let reference = &mut references[position];
            reference.url = reference.url.take().or_else(|| mention.url.clone());
            reference.fixed_here |= mention.stance == Stance::Closes && comment.author == pull.author;
            reference.remarks.push(Arc::new(Remark {
                mention,
                author: comment.author.clone(),
                url: comment.url.clone(),
                created: comment.created,
                predates_push: comment.created.zip(listing.pushed).is_some_and(|(written, pushed)| written < pushed),
            }));
        }
    }
    references
}

/// Leaves out a note of ours. A reply that quotes one is read, since a quotation makes no claim.
fn own_mentions(body: &str, context: &refs::Context) -> impl Iterator<Item = Mention> + use<> {
    let is_quoted = |start: usize| body[..start].rsplit('\n').next().is_some_and(|line| line.trim().starts_with('>'));
    let start = body.match_indices(NOTE_MARKER).map(|(start, _)| start).find(|start| !is_quoted(*start));
    let (own, note) = body.split_at(start.unwrap_or(body.len()));
    // No note closes an issue, so "Fixes #1" below one is its author's.
    let closing = refs::mentions(note, context).into_iter().filter(|mention| mention.stance == Stance::Closes);
    refs::mentions(own, context).into_iter().chain(closing)
}
