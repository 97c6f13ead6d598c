//! What can go wrong in talking to a forge. Each message is one line, and never holds a token or a signed address.

use jiff::Timestamp;

use crate::model::{Link, Text};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{host} rejected the token from {origin}; renew or unset it")]
    BadToken { host: Text, origin: Text },
    #[error("this needs a token; set {variable}")]
    NeedsToken { variable: &'static str },
    #[error("the organisation requires single sign-on; authorise the token{}", at(.0))]
    SingleSignOn(Option<Link>),
    #[error("the API rate limit is spent until {}{}", clock(*.until), if *.anonymous { "; a token raises it from 60 to 5,000 an hour" } else { "" })]
    QuotaSpent { until: Timestamp, anonymous: bool },
    #[error("the search rate limit is spent for this minute")]
    SearchesSpent,
    #[error("the server asks for a pause (secondary rate limit); try again at {}", clock(*.until))]
    SlowDown { until: Timestamp },
    #[error("not allowed: {0}")]
    Forbidden(Text),
    #[error("not found")]
    NotFound,
    /// A thing that the user named does not exist; says what to try.
    #[error("{0}")]
    NoSuch(Text),
    #[error("it has expired or was deleted")]
    Gone,
    #[error("the server refused with HTTP {status}: {message}")]
    Refused { status: u16, message: Text },
    #[error("the server failed with HTTP {0}; try again shortly")]
    Server(u16),
    #[error("could not reach {host}: {cause}; check the network and any proxy settings")]
    Network { host: Text, cause: Text },
    #[error("the server's reply could not be read: {0}")]
    Garbled(Text),
    #[error("{0}")]
    Other(Text),
}

impl Error {
    /// Whether the same read may succeed a moment later. After such an error a write may or may not have happened.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Server(_) | Self::Network { .. } | Self::Garbled(_))
    }

    /// Whether every further request would fail in the same way.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::BadToken { .. } | Self::QuotaSpent { .. })
    }

    pub(super) fn other(message: impl Into<Text>) -> Self {
        Self::Other(message.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::other(format!("could not store it: {error}"))
    }
}

/// Turns "not found" into an answer.
pub(super) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::NotFound | Error::Gone) => Ok(None),
        other => other.map(Some),
    }
}

fn at(link: &Option<Link>) -> String {
    link.as_ref().map(|link| format!(" at {link}")).unwrap_or_default()
}

fn clock(time: Timestamp) -> String {
    time.strftime("%H:%M:%S UTC").to_string()
}
