//! The ways in which a request can go wrong.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::message::Reply;

#[derive(Clone, Debug)]
pub enum Fault {
    /// This reply, and nothing is done.
    Reply(Reply),
    /// An HTML page with this status, as from a proxy.
    Page(u16),
    /// The connection closes, and nothing is done.
    Hangup,
    /// The request is carried out, and then the connection closes.
    LostReply,
    /// The connection closes halfway through the body.
    Cut,
    /// No reply ever comes.
    Stall,
    /// The body comes a byte at a time, with this pause after each.
    Drip(Duration),
    /// The right reply, with its JSON changed.
    Edit(fn(&mut Value)),
    /// The right reply, with this header.
    Header(&'static str, String),
}

impl Fault {
    pub fn refusal(status: u16, message: &str) -> Self {
        Self::Reply(Reply::refusal(status, message))
    }

    pub fn quota_spent() -> Self {
        let reply = Reply::refusal(403, "API rate limit exceeded for user ID 1.").header("x-ratelimit-limit", 5000);
        let reset = Timestamp::now().as_second() + 1800;
        Self::Reply(reply.header("x-ratelimit-remaining", 0).header("x-ratelimit-reset", reset))
    }

    pub fn secondary_limit(seconds: u32) -> Self {
        Self::Reply(Reply::refusal(403, "You have exceeded a secondary rate limit.").header("retry-after", seconds))
    }

    pub fn single_sign_on() -> Self {
        let reply = Reply::refusal(403, "Resource protected by organization SAML enforcement.");
        Self::Reply(reply.header("x-github-sso", "required; url=https://github.com/orgs/acme/sso?request=1"))
    }

    /// GraphQL's success that holds an error, and lists with their last items missing.
    pub fn partial_data() -> Self {
        fn spoil(value: &mut Value) {
            match value {
                Value::Object(fields) => fields.values_mut().for_each(spoil),
                Value::Array(items) if items.len() > 1 => drop(items.pop()),
                Value::Array(items) => items.iter_mut().for_each(spoil),
                _ => {}
            }
        }
        Self::Edit(|reply| {
            spoil(reply);
            *reply = json!({ "data": reply["data"], "errors": [{ "message": "Something went wrong." }] });
        })
    }
}

/// How a reply goes over the wire.
pub(super) enum Delivery {
    Whole(Reply),
    Cut(Reply),
    Drip(Reply, Duration),
    Hangup,
    Never,
}

impl Delivery {
    /// `answer` carries the request out, and `finish` is applied to a reply that gets through whole.
    pub(super) fn under(
        fault: Option<Fault>,
        answer: impl FnOnce() -> Reply,
        finish: impl FnOnce(Reply) -> Reply,
    ) -> Self {
        match fault {
            None => Self::Whole(finish(answer())),
            Some(Fault::Reply(reply)) => Self::Whole(reply),
            Some(Fault::Page(status)) => Self::Whole(
                Reply::new(status, "<html><body><h1>Please try again</h1></body></html>")
                    .header("content-type", "text/html"),
            ),
            Some(Fault::Hangup) => Self::Hangup,
            Some(Fault::LostReply) => {
                answer();
                Self::Hangup
            }
            Some(Fault::Cut) => Self::Cut(finish(answer())),
            Some(Fault::Stall) => Self::Never,
            Some(Fault::Drip(pause)) => Self::Drip(answer(), pause),
            Some(Fault::Edit(edit)) => {
                let mut reply = answer();
                if let Ok(mut value) = serde_json::from_slice(&reply.body) {
                    edit(&mut value);
                    reply.body = value.to_string().into();
                }
                Self::Whole(finish(reply))
            }
            Some(Fault::Header(name, value)) => Self::Whole(finish(answer()).header(name, value)),
        }
    }

    pub(super) fn status(&self) -> Option<u16> {
        match self {
            Self::Whole(reply) | Self::Cut(reply) | Self::Drip(reply, _) => Some(reply.status),
            Self::Hangup | Self::Never => None,
        }
    }
}
