//! Turns an unsuccessful reply into the error that names its cause.

use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use secrecy::ExposeSecret;
use serde::Deserialize;
use url::Url;

use super::throttle::Resource;
use super::{Response, header, receive};
use crate::forge::Error;
use crate::forge::host::Host;
use crate::model::{Link, Text};

const LONGEST_BODY: u64 = 64 << 10;
const LONGEST_MESSAGE: usize = 300;

/// What GitHub advises when it names no time.
const UNSTATED_PAUSE: i32 = 60;

#[derive(Deserialize)]
struct Body {
    message: String,
    /// What "Validation Failed" means. Its shape varies.
    #[serde(default)]
    errors: serde_json::Value,
}

impl Body {
    fn words(self) -> String {
        match self.errors[0]["message"].as_str() {
            Some(detail) => format!("{}: {detail}", self.message),
            None => self.message,
        }
    }
}

/// `home` is absent when the reply came from log storage, which knows nothing of tokens or quotas.
pub async fn read(response: Response, from: &Url, resource: Resource, home: Option<&Host>) -> Error {
    let (status, headers) = (response.status(), &response.headers().clone());
    let mut body = Vec::new();
    // The status says enough without it.
    receive::body(response, from, &mut body, LONGEST_BODY).await.ok();
    let token = home.and_then(|host| host.token.as_ref());
    let mut message = serde_json::from_slice::<Body>(&body)
        .map_or_else(|_| status.canonical_reason().unwrap_or_default().into(), Body::words);
    if let Some(token) = token {
        message = message.replace(token.secret.expose_secret(), "[token]");
    }
    let message = Text::from(message.chars().take(LONGEST_MESSAGE).collect::<String>());
    let after = |seconds: i32| Timestamp::now() + SignedDuration::from_secs(seconds.into());
    let retry_after = header::<i32>(headers, "retry-after");
    let is_throttled = matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS);
    let is_spent = is_throttled && header::<u64>(headers, "x-ratelimit-remaining") == Some(0);
    let sign_on = header::<String>(headers, "x-github-sso").filter(|value| value.starts_with("required"));

    match (status, home) {
        (StatusCode::NOT_FOUND, _) if sign_on.is_none() => Error::NotFound,
        (StatusCode::GONE, _) => Error::Gone,
        (StatusCode::UNAUTHORIZED, Some(host)) => match token {
            Some(token) => Error::BadToken { host: host.api.authority().into(), origin: token.origin.clone() },
            None => Error::NeedsToken { variable: host.variable },
        },
        _ if is_spent && resource == Resource::Search => Error::SearchesSpent,
        _ if is_spent && retry_after.is_none() => {
            let reset = header(headers, "x-ratelimit-reset").and_then(|seconds| Timestamp::from_second(seconds).ok());
            Error::QuotaSpent { until: reset.unwrap_or_else(|| after(UNSTATED_PAUSE)), anonymous: token.is_none() }
        }
        _ if retry_after.is_some()
            || (home.is_some()
                && is_throttled
                && (status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit"))) =>
        {
            Error::SlowDown { until: after(retry_after.unwrap_or(UNSTATED_PAUSE)) }
        }
        _ if sign_on.is_some() => {
            Error::SingleSignOn(sign_on.and_then(|value| Link::parse(value.split_once("url=")?.1)))
        }
        (StatusCode::FORBIDDEN, Some(_)) => Error::Forbidden(message),
        // Storage refuses an address that has expired in the queue, and the next try gets a fresh one.
        (_, None) => Error::Server(status.as_u16()),
        _ if status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED => Error::Server(status.as_u16()),
        _ => Error::Refused { status: status.as_u16(), message },
    }
}
