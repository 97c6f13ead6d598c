//! A commit's checks, with the pull request that they belong to.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Check, IssueRef, Link, Repo, Sha, State, Target, Text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pull {
    pub number: u64,
    pub title: Text,
    pub body: Text,
    pub author: Option<Text>,
    pub created: Option<Timestamp>,
    pub url: Option<Link>,
    pub head: Sha,
    /// The base branch's commit as the pull request last saw it.
    pub base: Option<Sha>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The forge's web root, ending in a slash.
    pub site: Url,
    /// Under the repository's current name.
    pub target: Target,
    pub pull: Option<Pull>,
    /// The pull request's base, else the default branch.
    pub base_branch: Text,
    pub commit: Sha,
    /// When CI first saw the commit.
    pub pushed: Option<Timestamp>,
    pub fetched: Timestamp,
    /// Red first.
    pub checks: Vec<Check>,
    /// While pages are still arriving: about how many checks there will be.
    pub awaiting: Option<usize>,
    /// Why checks may be absent or out of date. With any of these, the listing is never good news.
    pub gaps: Vec<Text>,
    /// What else could not be fetched.
    pub problems: Vec<Text>,
    /// `.checksift.toml` from the default branch.
    pub config: Option<String>,
}

impl Listing {
    /// Whether more went unread than in `earlier`. What did may be the very checks that are still running.
    pub fn has_more_gaps_than(&self, earlier: &Self) -> bool {
        self.gaps.len() > earlier.gaps.len()
    }

    pub fn repo(&self) -> &Repo {
        &self.target.repo
    }

    /// The pull request's head, when it is no longer the commit shown.
    pub fn moved_on_to(&self) -> Option<&Sha> {
        self.pull.as_ref().map(|pull| &pull.head).filter(|head| **head != self.commit)
    }

    /// A page of the repository on the forge's web site.
    pub fn page(&self, repo: &Repo, path: &str) -> Option<Link> {
        Link::from_url(self.site.join(&format!("{repo}/{path}")).ok()?)
    }

    pub fn url(&self) -> Option<Link> {
        match &self.pull {
            Some(pull) => pull.url.clone(),
            None => self.page(self.repo(), &format!("commit/{}", self.commit)),
        }
    }

    pub fn issue_url(&self, issue: &IssueRef) -> Option<Link> {
        match issue {
            IssueRef::Forge { repo, number } => self.page(repo, &format!("issues/{number}")),
            IssueRef::Tracker(_) => None,
        }
    }

    pub fn counts(&self) -> Counts {
        self.checks.iter().collect()
    }
}

/// How many checks are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts([usize; State::ALL.len()]);

impl Counts {
    pub fn add(&mut self, state: State) {
        self.0[state as usize] += 1;
    }

    pub fn of(&self, state: State) -> usize {
        self.0[state as usize]
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    pub fn red(&self) -> usize {
        self.of(State::Failed) + self.of(State::Cancelled)
    }

    pub fn awaited(&self) -> usize {
        self.occurring().filter(|(state, _)| state.is_awaited()).map(|(_, count)| count).sum()
    }

    /// The states that occur, red first.
    pub fn occurring(self) -> impl DoubleEndedIterator<Item = (State, usize)> {
        State::ALL.into_iter().zip(self.0).filter(|(_, count)| *count > 0)
    }
}

impl<'a> FromIterator<&'a Check> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a Check>>(checks: I) -> Self {
        let mut counts = Self::default();
        checks.into_iter().for_each(|check| counts.add(check.state));
        counts
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.occurring().map(|(state, count)| format!("{count} {state}")).format(", ").fmt(formatter)
    }
}

/// A row of the pull request picker.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenPull {
    pub number: u64,
    pub title: Text,
    pub author: Option<Text>,
    /// Its checks taken together, where the forge says.
    pub state: Option<State>,
    pub awaits_review: bool,
}
