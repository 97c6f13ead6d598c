//! The user's own decisions about failures. These types are the stored format: see `docs/marks.md`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{IssueRef, Sha, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Known,
    Flaky,
    Infra,
    Real,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Known => "known",
            Self::Flaky => "flaky",
            Self::Infra => "infra",
            Self::Real => "real",
        }
    }
}

/// What a mark is on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Marked {
    Test {
        name: Text,
    },
    /// The line is kept as logged, so that a release which normalises errors differently still reads it.
    Error {
        line: Text,
    },
    Check {
        name: Text,
        workflow: Option<Text>,
        commit: Sha,
    },
}

/// Where and how the failure showed when it was marked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sighting {
    pub check: Text,
    /// `facet:value` pairs.
    pub platform: Vec<Text>,
    pub error: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub on: Marked,
    pub verdict: Verdict,
    pub issue: Option<IssueRef>,
    /// Free words: the likely cause, the fixing pull request, who is looking.
    pub comment: Option<Text>,
    pub seen: Vec<Sighting>,
    pub made: Timestamp,
}
