//! Gathers every issue that the description and comments mention.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::evidence::{Evidence, Seen};
use crate::model::{Comment, Issue, IssueRef, Link, Listing, Mention, Stance, Text, Trackers};
use crate::refs;

/// Opens every note that we write. A comment that holds it is never read as evidence.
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

    /// Whether the last word on it is that the failure is something else.
    pub(super) fn is_disputed(&self) -> bool {
        let mut stances = self.remarks.iter().rev().map(|remark| remark.mention.stance);
        stances.find(|stance| matches!(stance, Stance::Claims | Stance::Denies)) == Some(Stance::Denies)
    }

    fn may_be_offered(&self) -> bool {
        self.remarks.iter().any(|remark| matches!(remark.mention.stance, Stance::Claims | Stance::Ambiguous))
    }
}

/// `names_a_failure` settles a bare link: an issue about a test that fails here is linked for that reason.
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
        let is_about_a_failure = reference.may_be_offered() && issue.is_some_and(&names_a_failure);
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
        let own_words = comment.body.split(NOTE_MARKER).next().unwrap_or_default();
        for mention in refs::mentions(own_words, &context).into_iter().filter(|mention| mention.issue != itself) {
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
