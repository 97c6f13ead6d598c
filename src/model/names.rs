//! Validated names of repositories, commits and issues. Each is safe in a URL path and a file name.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// `owner/name`, compared without regard to case, as forges do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Repo {
    owner: Arc<str>,
    name: Arc<str>,
}

impl Repo {
    pub fn new(owner: &str, name: &str) -> Option<Self> {
        let valid = |part: &str| {
            (1..=100).contains(&part.len())
                && !matches!(part, "." | "..")
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        (valid(owner) && valid(name)).then(|| Self { owner: owner.into(), name: name.into() })
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn folded(&self) -> impl Iterator<Item = u8> {
        self.owner.bytes().chain([b'/']).chain(self.name.bytes()).map(|byte| byte.to_ascii_lowercase())
    }
}

impl PartialEq for Repo {
    fn eq(&self, other: &Self) -> bool {
        self.folded().eq(other.folded())
    }
}

impl Eq for Repo {}

impl Ord for Repo {
    fn cmp(&self, other: &Self) -> Ordering {
        self.folded().cmp(other.folded())
    }
}

impl PartialOrd for Repo {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Repo {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded().for_each(|byte| state.write_u8(byte));
    }
}

impl FromStr for Repo {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/').and_then(|(owner, name)| Self::new(owner, name)).ok_or("expected owner/repo")
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}

/// A commit's hash in lower case, whole or abbreviated.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Sha(Arc<str>);

impl Sha {
    const SHORT: usize = 7;

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..Self::SHORT]
    }

    /// Whether both name one commit, allowing for either to be abbreviated.
    pub fn is_same_commit(&self, other: &Self) -> bool {
        self.0.starts_with(&*other.0) || other.0.starts_with(&*self.0)
    }
}

impl FromStr for Sha {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let valid = (Self::SHORT..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        valid.then(|| Self(text.to_ascii_lowercase().into())).ok_or("expected a commit hash")
    }
}

impl fmt::Display for Sha {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// An issue or pull request on the forge, or a ticket in an outside tracker.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum IssueRef {
    Forge {
        repo: Repo,
        number: u64,
    },
    /// A key such as `PROJ-242`.
    Tracker(Arc<str>),
}

impl IssueRef {
    pub fn tracker(key: &str) -> Option<Self> {
        let (project, number) = key.split_once('-')?;
        let valid = project.starts_with(|first: char| first.is_ascii_uppercase())
            && project.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            && !number.is_empty()
            && number.bytes().all(|byte| byte.is_ascii_digit());
        valid.then(|| Self::Tracker(key.into()))
    }

    /// The shortest form that is unambiguous inside `home`: `#12`, `owner/repo#12` or `PROJ-12`.
    pub fn relative_to(&self, home: &Repo) -> String {
        match self {
            Self::Forge { repo, number } if repo == home => format!("#{number}"),
            _ => self.to_string(),
        }
    }
}

impl FromStr for IssueRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let on_forge =
            |(repo, number): (&str, &str)| Some(Self::Forge { repo: repo.parse().ok()?, number: number.parse().ok()? });
        text.split_once('#')
            .map_or_else(|| Self::tracker(text), on_forge)
            .ok_or("expected owner/repo#N or a key such as PROJ-12")
    }
}

impl fmt::Display for IssueRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forge { repo, number } => write!(formatter, "{repo}#{number}"),
            Self::Tracker(key) => key.fmt(formatter),
        }
    }
}

/// Lets serde store these types as the text that they print, and validate them on the way back.
macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_text!(Repo, Sha, IssueRef);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repositories_ignore_case_and_refuse_path_tricks() {
        assert_eq!("ACME/Widgets".parse::<Repo>(), "acme/widgets".parse());
        for bad in ["../x", "a/..", "a/b/c", "a/b?x", "a/", "a b/c"] {
            assert!(bad.parse::<Repo>().is_err(), "{bad}");
        }
    }

    #[test]
    fn issue_references_round_trip() {
        for text in ["acme/widgets#12", "PROJ-242"] {
            assert_eq!(text.parse::<IssueRef>().unwrap().to_string(), text);
        }
        assert!("proj-242".parse::<IssueRef>().is_err());
    }
}
