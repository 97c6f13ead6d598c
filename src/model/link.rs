//! Web addresses that are safe to open.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

/// An absolute `http` or `https` address, normalised to printable ASCII and without credentials.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Link(Arc<str>);

impl Link {
    pub fn parse(raw: &str) -> Option<Self> {
        Self::from_url(Url::parse(raw).ok()?)
    }

    pub fn from_url(mut url: Url) -> Option<Self> {
        if !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        url.set_username("").and(url.set_password(None)).ok()?;
        Some(Self(url.as_str().into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Link {
    type Error = &'static str;

    fn try_from(raw: String) -> Result<Self, Self::Error> {
        Self::parse(&raw).ok_or("not an http or https address")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_addresses_are_links() {
        for raw in ["javascript:alert(1)", "file:///etc/passwd", "--help", "/relative"] {
            assert_eq!(Link::parse(raw), None, "{raw}");
        }
    }

    #[test]
    fn credentials_and_control_characters_do_not_survive() {
        let link = Link::parse("https://me:secret@example.com/a\x1b b").unwrap();
        assert_eq!(link.as_str(), "https://example.com/a%1B%20b");
    }
}
