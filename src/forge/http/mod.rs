//! The HTTP client that both forges share: credentials, redirects, retries and conditional requests.

mod paging;
mod receive;
mod refusal;
mod throttle;

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, ETAG, IF_NONE_MATCH, LOCATION, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use http_body_util::combinators::BoxBody;
use octocrab::Octocrab;
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::paging::{Body, Counted, Keyed, Page, Pager, Pages};
pub use self::throttle::{Quota, Usage};
use self::throttle::{Resource, Throttle};
use super::host::Host;
use super::{Error, Result};
use crate::model::LARGEST_LOG;
use crate::store::Cache;

const CONNECT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;
const LARGEST_REPLY: u64 = 64 << 20;
const LARGEST_FILE: u64 = 1 << 20;
const JSON: &str = "application/vnd.github+json";

type Response = http::Response<BoxBody<Bytes, octocrab::Error>>;

/// What a reply's headers say about the other pages of a list.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Extent {
    /// The highest page that is known to exist.
    pub last_page: Option<usize>,
    pub total: Option<usize>,
}

/// Kept beside a cached body. A 304 repeats none of it.
#[derive(Serialize, Deserialize)]
struct Validator {
    etag: String,
    extent: Extent,
}

struct Request<'a> {
    method: Method,
    url: &'a Url,
    accept: &'static str,
    body: Option<&'a serde_json::Value>,
    etag: Option<&'a str>,
    /// Logs are served from outside the API. Nothing else may be.
    may_leave_api: bool,
}

impl<'a> Request<'a> {
    fn new(method: Method, url: &'a Url) -> Self {
        Self { method, url, accept: JSON, body: None, etag: None, may_leave_api: false }
    }
}

pub struct Client {
    octocrab: Octocrab,
    host: Host,
    throttle: Throttle,
    cache: Arc<Cache>,
}

impl Client {
    pub fn new(host: Host, cache: Arc<Cache>) -> Result<Self> {
        let mut transport =
            reqwest::Client::builder().connect_timeout(CONNECT).redirect(reqwest::redirect::Policy::none());
        if host.is_loopback() {
            // A proxy cannot reach this machine's loopback, and would see the token in the clear.
            transport = transport.no_proxy();
        }
        let unusable =
            |error: &dyn std::error::Error| Error::other(format!("could not set up HTTPS: {}", root_cause(error)));
        let transport = transport.build().map_err(|error| unusable(&error))?;
        // octocrab is given no token, so the one rule in `send` decides where it goes.
        let agent = concat!("checksift/", env!("CARGO_PKG_VERSION")).to_owned();
        let octocrab = Octocrab::builder()
            .add_header(USER_AGENT, agent)
            .build_with_reqwest(transport)
            .map_err(|error| unusable(&error))?;
        Ok(Self { octocrab, host, throttle: Throttle::default(), cache })
    }

    pub fn has_token(&self) -> bool {
        self.host.token.is_some()
    }

    pub fn needs_token(&self) -> Error {
        Error::NeedsToken { variable: self.host.variable }
    }

    pub fn usage(&self) -> Usage {
        self.throttle.usage()
    }

    /// An address under the API's root. Slashes in `path` part segments; everything else is escaped.
    pub fn url(&self, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = self.host.api.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    pub async fn get<T: DeserializeOwned>(&self, url: &Url) -> Result<T> {
        Ok(self.get_with_extent(url).await?.0)
    }

    async fn get_with_extent<T: DeserializeOwned>(&self, url: &Url) -> Result<(T, Extent)> {
        with_retries(|| self.get_once(url, JSON, LARGEST_REPLY, decode)).await
    }

    /// A file in the repository, as text.
    pub async fn get_file(&self, url: &Url) -> Result<String> {
        let as_text = |bytes: &[u8]| Ok(String::from_utf8_lossy(bytes).into_owned());
        Ok(with_retries(|| self.get_once(url, "application/vnd.github.raw+json", LARGEST_FILE, as_text)).await?.0)
    }

    async fn get_once<T>(
        &self,
        url: &Url,
        accept: &'static str,
        limit: u64,
        decode: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<(T, Extent)> {
        let cached: Option<(Validator, Vec<u8>)> = self.cache.read_with_body(url.as_str());
        let etag = cached.as_ref().map(|(validator, _)| validator.etag.as_str());
        let mut body = Vec::new();
        let (status, headers) =
            self.exchange(&Request { accept, etag, ..Request::new(Method::GET, url) }, &mut body, limit).await?;
        if let (StatusCode::NOT_MODIFIED, Some((validator, body))) = (status, &cached) {
            return Ok((decode(body)?, validator.extent));
        }
        let (value, extent) = (decode(&body)?, paging::extent(&headers));
        if let Some(etag) = header(&headers, ETAG.as_str()) {
            self.cache.write_with_body(url.as_str(), &Validator { etag, extent }, &body);
        }
        Ok((value, extent))
    }

    /// Sent once: a repeat could double what the first had done.
    pub async fn write(&self, method: Method, url: &Url, body: &serde_json::Value) -> Result<Vec<u8>> {
        let mut reply = Vec::new();
        self.exchange(&Request { body: Some(body), ..Request::new(method, url) }, &mut reply, LARGEST_REPLY).await?;
        Ok(reply)
    }

    /// Each try starts from `url` again, since the address that it redirects to lasts only a minute.
    pub async fn download(&self, url: &Url, file: &File) -> Result<()> {
        let request = Request { may_leave_api: true, ..Request::new(Method::GET, url) };
        with_retries(|| async {
            let mut file = file;
            file.set_len(0).and_then(|()| file.rewind())?;
            self.exchange(&request, &mut file, LARGEST_LOG).await.map(drop)
        })
        .await
    }

    /// One request, with its redirects. A successful reply's body goes to `sink`.
    async fn exchange(
        &self,
        request: &Request<'_>,
        sink: &mut (impl Write + Send),
        limit: u64,
    ) -> Result<(StatusCode, HeaderMap)> {
        let resource = Resource::of(request.url);
        let _slot = self.throttle.admit(resource).await?;
        let mut url = request.url.clone();
        let mut is_home = true;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(request, &url, is_home).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            if is_home {
                self.throttle.record(resource, status, self.has_token(), &headers);
            }
            if status.is_success() || status == StatusCode::NOT_MODIFIED {
                // A proxy's sign-in page must not pass for a log, a file or a write that worked.
                if header::<String>(&headers, CONTENT_TYPE.as_str()).is_some_and(|kind| kind.starts_with("text/html")) {
                    return Err(Error::Garbled("it is a web page, perhaps a proxy's".into()));
                }
                receive::body(response, &url, sink, limit).await?;
                return Ok((status, headers));
            }
            if !status.is_redirection() {
                let error = refusal::read(response, &url, resource, is_home.then_some(&self.host)).await;
                return Err(self.throttle.note_refusal(resource, error, is_home));
            }
            url = redirect_target(request, &url, status, &headers)?;
            // Once a chain has left the API, no later hop gets the token back. An Enterprise server keeps its logs on the
            // API's own origin, so the path counts too.
            is_home &= url.as_str().starts_with(self.host.api.as_str());
            if !is_home && !request.may_leave_api {
                return Err(Error::other(format!("refusing a redirect to {}", url.authority())));
            }
        }
        Err(Error::other("too many redirects"))
    }

    async fn send(&self, request: &Request<'_>, url: &Url, is_home: bool) -> Result<Response> {
        let mut builder =
            http::Request::builder().method(request.method.clone()).uri(url.as_str()).header(ACCEPT, request.accept);
        if let Some(etag) = request.etag {
            builder = builder.header(IF_NONE_MATCH, etag);
        }
        let bearer = self
            .host
            .token
            .as_ref()
            .filter(|_| is_home)
            .map(|token| format!("Bearer {}", token.secret.expose_secret()));
        if let Some(mut value) = bearer.and_then(|bearer| HeaderValue::try_from(bearer).ok()) {
            value.set_sensitive(true);
            builder = builder.header(AUTHORIZATION, value);
        }
        let built =
            self.octocrab.build_request(builder, request.body).map_err(|error| Error::other(root_cause(&error)))?;
        let began = Instant::now();
        let response = match tokio::time::timeout(receive::STALL, self.octocrab.execute(built)).await {
            Ok(response) => response.map_err(|error| receive::broken(url, &error)),
            Err(_) => Err(receive::stalled(url)),
        };
        // Another origin's address is signed, so only its host is logged.
        let shown = if is_home { url.as_str() } else { url.host_str().unwrap_or_default() };
        tracing::debug!(
            "{} {shown}: {:?} in {:?}",
            request.method,
            response.as_ref().map(Response::status),
            began.elapsed()
        );
        response
    }
}

pub async fn with_retries<T, F: Future<Output = Result<T>>>(attempt: impl FnMut() -> F) -> Result<T> {
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(150)).with_max_times(3).with_jitter();
    attempt
        .retry(pauses)
        .when(|error| error.is_transient() || throttle::short_pause(error).is_some())
        .adjust(|error, planned| planned.map(|planned| throttle::short_pause(error).unwrap_or(planned)))
        .await
}

fn redirect_target(request: &Request, from: &Url, status: StatusCode, headers: &HeaderMap) -> Result<Url> {
    let keeps_method = request.method == Method::GET
        || matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let to = header::<String>(headers, LOCATION.as_str()).and_then(|location| from.join(&location).ok());
    to.filter(|to| keeps_method && (to.scheme() == "https" || to.scheme() == from.scheme()))
        .ok_or_else(|| Error::other(format!("refusing an unsafe redirect (HTTP {})", status.as_u16())))
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    // serde's own message can quote the reply, which may be a proxy's page that echoes our headers.
    serde_json::from_slice(body)
        .map_err(|error| Error::Garbled(format!("not the JSON expected, at column {}", error.column()).into()))
}

fn header<T: std::str::FromStr>(headers: &HeaderMap, name: &str) -> Option<T> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

/// The outer layers of a transport error repeat the address, which may be signed.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
