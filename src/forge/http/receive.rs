//! Reads a reply's body, within limits of size and of time.

use std::io::Write;
use std::time::Duration;

use http::header::CONTENT_LENGTH;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{Response, header, root_cause};
use crate::forge::{Error, Result};

/// The longest wait for a reply to begin, and then for each `PROGRESS` of it.
pub const STALL: Duration = Duration::from_secs(30);

/// Less than this in a whole `STALL` is a stall too, or a server that drips could hold a request for ever.
const PROGRESS: u64 = 32 << 10;

pub async fn body(response: Response, from: &Url, sink: &mut (impl Write + Send), limit: u64) -> Result<()> {
    body_within(STALL, response, from, sink, limit).await
}

async fn body_within(
    patience: Duration,
    response: Response,
    from: &Url,
    sink: &mut (impl Write + Send),
    limit: u64,
) -> Result<()> {
    let too_large = || Error::other(format!("it is larger than the limit of {} MB", limit >> 20));
    if header::<u64>(response.headers(), CONTENT_LENGTH.as_str()).is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    let mut body = response.into_body();
    let (mut received, mut due, mut deadline) = (0, PROGRESS, Instant::now() + patience);
    while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(|_| stalled(from))? {
        let chunk = frame.map_err(|error| broken(from, &error))?.into_data().unwrap_or_default();
        received += chunk.len() as u64;
        if received > limit {
            return Err(too_large());
        }
        sink.write_all(&chunk)?;
        if received >= due {
            (due, deadline) = (received + PROGRESS, Instant::now() + patience);
        }
    }
    Ok(())
}

pub fn stalled(url: &Url) -> Error {
    network_error(url, format!("it stalled for {} seconds", STALL.as_secs()))
}

pub fn broken(url: &Url, error: &octocrab::Error) -> Error {
    network_error(url, root_cause(error))
}

fn network_error(url: &Url, cause: String) -> Error {
    Error::Network { host: url.host_str().unwrap_or_default().into(), cause: cause.into() }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use futures_util::{StreamExt, stream};
    use http_body_util::StreamBody;
    use hyper::body::Frame;

    use super::*;

    /// Reads a body with no end, which comes `size` bytes each millisecond.
    async fn endless(size: usize, patience: Duration) -> Error {
        let chunks = stream::repeat(Bytes::from(vec![b'x'; size])).then(|chunk| async {
            tokio::time::sleep(Duration::from_millis(1)).await;
            Ok(Frame::data(chunk))
        });
        let response = Response::new(BodyExt::boxed(StreamBody::new(chunks)));
        let from = "https://forge.test/".parse().unwrap();
        body_within(patience, response, &from, &mut std::io::sink(), 8 << 20).await.unwrap_err()
    }

    #[tokio::test]
    async fn a_body_that_drips_is_a_stall_and_worth_a_retry() {
        let error = endless(1, Duration::from_millis(50)).await;
        assert!(error.is_transient() && error.to_string().contains("stalled"), "{error}");
    }

    #[tokio::test]
    async fn a_body_that_keeps_coming_may_take_long_but_not_pass_its_limit() {
        let error = endless(PROGRESS as usize, Duration::from_millis(100)).await;
        assert_eq!(error.to_string(), "it is larger than the limit of 8 MB");
    }
}
