//! What to triage: as the user named it, and as the forge resolved it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Repo, Sha, Text};

/// What the user named, within a repository.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Locator {
    Pull(u64),
    /// A commit or branch, whether or not it has a pull request.
    Ref(Text),
    /// A branch: its pull request if it has one, else the branch itself.
    Branch(BranchHead),
    /// The checked-out branch, under each name that it may have been pushed as. Empty on a detached head.
    Checkout(Vec<BranchHead>),
    Run {
        id: u64,
        job: Option<u64>,
    },
    CheckRun(u64),
}

impl Locator {
    /// The target, where the name alone says what it is.
    pub fn as_target(&self, repo: &Repo) -> Option<Target> {
        match self {
            Self::Pull(number) => Some(Target::pull(repo.clone(), *number)),
            Self::Ref(name) => Some(Target::reference(repo.clone(), name.clone())),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct BranchHead {
    /// The owner of the fork that holds it, when known.
    pub owner: Option<Text>,
    pub name: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// `at` holds it to a commit that is no longer its head.
    Pull {
        number: u64,
        at: Option<Sha>,
    },
    Ref(Text),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub repo: Repo,
    pub subject: Subject,
}

impl Target {
    pub fn pull(repo: Repo, number: u64) -> Self {
        Self { repo, subject: Subject::Pull { number, at: None } }
    }

    pub fn reference(repo: Repo, name: Text) -> Self {
        Self { repo, subject: Subject::Ref(name) }
    }

    pub fn number(&self) -> Option<u64> {
        match self.subject {
            Subject::Pull { number, .. } => Some(number),
            Subject::Ref(_) => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Pull { number, .. } => write!(formatter, "{}#{number}", self.repo),
            Subject::Ref(name) => write!(formatter, "{}@{name}", self.repo),
        }
    }
}
