//! The state of a fact that has to be fetched.

use serde::{Deserialize, Serialize};

use super::Text;

/// Keeps "not fetched" apart from "empty", so that missing evidence never reads as good news.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fetched<T> {
    #[default]
    Pending,
    Present(T),
    /// Holds the reason.
    Unavailable(Text),
}

impl<T> Fetched<T> {
    pub fn present(&self) -> Option<&T> {
        match self {
            Self::Present(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }

    pub fn why_unavailable(&self) -> Option<&Text> {
        match self {
            Self::Unavailable(reason) => Some(reason),
            _ => None,
        }
    }
}

impl<T, E: std::fmt::Display> From<Result<T, E>> for Fetched<T> {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(|error| Self::Unavailable(error.to_string().into()), Self::Present)
    }
}
