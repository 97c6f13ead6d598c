//! What people wrote: comments, the issues that they mention, and how they mention them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{IssueRef, Link, Text};

/// A conversation comment, a review or an inline review comment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comment {
    pub id: u64,
    /// Absent for a deleted account.
    pub author: Option<Text>,
    pub body: Text,
    pub url: Option<Link>,
    pub created: Option<Timestamp>,
    pub minimized: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IssueState {
    Open,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    /// Where it lives now, which differs from what was asked for once it has been transferred.
    pub id: IssueRef,
    pub title: Text,
    #[serde(default)]
    pub body: Text,
    pub state: IssueState,
    pub url: Option<Link>,
    pub author: Option<Text>,
    pub created: Option<Timestamp>,
    #[serde(default)]
    pub labels: Vec<Text>,
}

/// What the words around a reference say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Offers it as the tracker, cause or fix of a CI failure.
    Claims,
    /// Could be a claim ("see #12", a bare link): the issue itself decides.
    Ambiguous,
    /// Says that this pull request fixes it.
    Closes,
    /// Says that the failure is not this issue.
    Denies,
    /// A dependency, a quotation, background.
    Unrelated,
}

/// One reference in one comment.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub issue: IssueRef,
    /// The address as written, or from a configured tracker. Absent for `#12` and unconfigured keys.
    pub url: Option<Link>,
    pub stance: Stance,
    /// The sentence, list item or table row, as plain text, to show.
    pub said: Text,
    /// The words that say which jobs or tests this reference is about: its clause, row or heading.
    pub about: Text,
}

/// Outside trackers by project key, each with an address that holds `{key}`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trackers(pub BTreeMap<String, String>);

impl Trackers {
    pub fn link(&self, key: &str) -> Option<Link> {
        let (project, _) = key.split_once('-')?;
        let (_, address) = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(project))?;
        Link::parse(&address.replace("{key}", key))
    }
}
