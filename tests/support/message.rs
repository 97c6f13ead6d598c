//! Requests as the simulated GitHub records them, and its replies.

use bytes::Bytes;
use serde_json::{Value, json};
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Api,
    /// Where logs are served from. No token belongs here.
    Storage,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub origin: Origin,
    pub method: String,
    pub url: Url,
    pub authorization: Option<String>,
    pub etag: Option<String>,
    pub body: Value,
    /// What it was answered with, if anything.
    pub status: Option<u16>,
}

impl Request {
    /// Such as `GET /repos/acme/widgets/pulls/7?page=1`, or `POST /graphql Overview`.
    pub fn line(&self) -> String {
        let target = &self.url[url::Position::BeforePath..];
        format!("{} {target} {}", self.method, self.operation().unwrap_or_default()).trim_end().into()
    }

    /// The name of its GraphQL query.
    pub fn operation(&self) -> Option<&str> {
        self.body["query"].as_str()?.split([' ', '(']).nth(1)
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && self.operation().is_none()
    }

    /// Whether it counts against a rate limit.
    pub fn is_charged(&self) -> bool {
        self.origin == Origin::Api && (self.status != Some(304) || self.authorization.is_none())
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Bytes>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, body.to_string()).header("content-type", "application/json; charset=utf-8")
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::json(status, &json!({ "message": message }))
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::new(status, "").header("location", to)
    }

    /// Replaces any header of this name.
    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.retain(|(present, _)| *present != name);
        self.headers.push((name, value.to_string()));
        self
    }

    /// Adds an ETag. A 304 repeats no other header.
    pub(super) fn conditional(self, request: &Request) -> Self {
        if request.method != "GET" || self.status != 200 {
            return self;
        }
        let etag = format!("W/\"{}\"", blake3::hash(&self.body));
        if request.etag.as_ref() == Some(&etag) { Self::new(304, "") } else { self }.header("etag", etag)
    }
}
