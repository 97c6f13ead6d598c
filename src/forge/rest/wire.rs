//! The payloads that GitHub and Gitea shape alike. Anything that may be null or absent is optional.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::{self, IssueRef, IssueState, Link, Repo, Sha, Text};

/// Lets a list of these be checked for repeats by the named field.
macro_rules! keyed {
    ($($name:ty => $field:ident: $key:ty),*) => {$(
        impl $crate::forge::http::Keyed for $name {
            type Key = $key;

            fn key(&self) -> $key {
                self.$field.clone()
            }
        }
    )*};
}
pub(in crate::forge) use keyed;

keyed!(Pull => number: u64, Comment => id: u64, Issue => number: u64, ChangedFile => filename: String);

pub fn line(raw: &Option<String>) -> Option<Text> {
    raw.as_deref().map(Text::line).filter(|text| !text.trim().is_empty())
}

pub fn link(raw: &Option<String>) -> Option<Link> {
    Link::parse(raw.as_deref()?)
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub login: Option<String>,
}

pub fn login(user: &Option<User>) -> Option<Text> {
    line(&user.as_ref()?.login)
}

#[derive(Clone, Deserialize)]
pub struct Repository {
    pub full_name: Repo,
    pub default_branch: Option<String>,
    pub parent: Option<Box<Repository>>,
}

#[derive(Clone, Deserialize)]
pub struct Side {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: Sha,
    pub repo: Option<Repository>,
}

#[derive(Clone, Deserialize)]
pub struct Pull {
    pub number: u64,
    pub title: Option<String>,
    pub body: Option<Text>,
    pub state: Option<String>,
    pub user: Option<User>,
    pub created_at: Option<Timestamp>,
    pub html_url: Option<String>,
    pub head: Side,
    pub base: Side,
    pub requested_reviewers: Option<Vec<Option<User>>>,
    pub merge_commit_sha: Option<String>,
    /// Only Gitea sends this.
    pub merge_base: Option<String>,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state.as_deref() == Some("open")
    }

    pub fn to_model(&self) -> model::Pull {
        model::Pull {
            number: self.number,
            title: line(&self.title).unwrap_or_default(),
            body: self.body.clone().unwrap_or_default(),
            author: login(&self.user),
            created: self.created_at,
            url: link(&self.html_url),
            head: self.head.sha.clone(),
            base: Some(self.base.sha.clone()),
        }
    }

    pub fn to_row(&self, viewer: Option<&Text>) -> model::OpenPull {
        let mut reviewers = self.requested_reviewers.iter().flatten().filter_map(login);
        let model::Pull { number, title, author, .. } = self.to_model();
        model::OpenPull {
            number,
            title,
            author,
            state: None,
            awaits_review: reviewers.any(|reviewer| Some(&reviewer) == viewer),
        }
    }
}

/// A conversation comment, a review or an inline comment.
#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    pub node_id: Option<String>,
    pub body: Option<Text>,
    pub user: Option<User>,
    pub html_url: Option<String>,
    pub created_at: Option<Timestamp>,
    pub submitted_at: Option<Timestamp>,
    /// A review's state.
    pub state: Option<String>,
    /// How many inline comments a Gitea review has.
    pub comments_count: Option<u64>,
    /// Absent where the server does not say; null where it says that the comment is shown.
    #[serde(default, deserialize_with = "stated")]
    pub minimized: Option<bool>,
}

fn stated<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    Ok(Some(Option::<serde::de::IgnoredAny>::deserialize(deserializer)?.is_some()))
}

impl Comment {
    /// A review that its author has not submitted, and that only they can see.
    pub fn is_draft(&self) -> bool {
        self.state.as_deref() == Some("PENDING")
    }

    pub fn to_model(&self) -> model::Comment {
        model::Comment {
            id: self.id,
            author: login(&self.user),
            body: self.body.clone().unwrap_or_default(),
            url: link(&self.html_url),
            created: self.created_at.or(self.submitted_at),
            minimized: self.minimized == Some(true),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Named { name: Option<String> },
    Bare(Option<String>),
}

#[derive(Deserialize)]
pub struct Issue {
    number: u64,
    title: Option<String>,
    body: Option<Text>,
    state: Option<String>,
    html_url: Option<String>,
    user: Option<User>,
    created_at: Option<Timestamp>,
    labels: Option<Vec<Label>>,
    /// Lists of issues hold pull requests too, marked by this.
    pub pull_request: Option<serde::de::IgnoredAny>,
}

impl Issue {
    /// `asked_in` is its repository unless its address shows that it was transferred.
    pub fn into_model(self, asked_in: &Repo) -> Arc<model::Issue> {
        let home = self.html_url.as_deref().and_then(|url| {
            let mut segments = url.rsplit('/').skip(2);
            let (name, owner) = (segments.next()?, segments.next()?);
            Repo::new(owner, name)
        });
        let labels = self.labels.iter().flatten().filter_map(|(Label::Named { name } | Label::Bare(name))| line(name));
        Arc::new(model::Issue {
            id: IssueRef::Forge { repo: home.unwrap_or_else(|| asked_in.clone()), number: self.number },
            title: line(&self.title).unwrap_or_default(),
            state: if self.state.as_deref() == Some("open") { IssueState::Open } else { IssueState::Closed },
            url: link(&self.html_url),
            author: login(&self.user),
            created: self.created_at,
            labels: labels.collect(),
            body: self.body.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
}

#[derive(Deserialize)]
pub struct Commit {
    pub sha: Sha,
}

#[derive(Deserialize)]
pub struct Tree {
    pub tree: Option<Vec<TreeEntry>>,
    #[serde(default)]
    pub truncated: bool,
}

#[derive(Deserialize)]
pub struct TreeEntry {
    pub path: String,
    #[serde(rename = "type")]
    pub kind: String,
}
