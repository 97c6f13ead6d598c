//! HTTP on a loopback port. It is hyper itself, since a mocking library cannot cut a body short or hang up.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::time::sleep;

use super::fault::Delivery;
use super::github::Shared;
use super::message::{Origin, Request};

type Body = StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>;

pub(super) async fn serve(listener: std::net::TcpListener, origin: Origin, shared: Arc<Shared>) {
    listener.set_nonblocking(true).unwrap();
    let listener = TcpListener::from_std(listener).unwrap();
    loop {
        let Ok((stream, _)) = listener.accept().await else { continue };
        stream.set_nodelay(true).ok();
        let shared = shared.clone();
        let service = service_fn(move |request| respond(request, origin, shared.clone()));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(
    request: http::Request<Incoming>,
    origin: Origin,
    shared: Arc<Shared>,
) -> io::Result<http::Response<Body>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let header = |name: &str| Some(head.headers.get(name)?.to_str().ok()?.to_owned());
    let request = Request {
        origin,
        method: head.method.to_string(),
        url: format!("{}{}", shared.address(origin), head.uri.path_and_query().unwrap())
            .parse()
            .map_err(io::Error::other)?,
        authorization: header("authorization"),
        etag: header("if-none-match"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        status: None,
    };
    let hangup = || io::Error::other("hanging up");
    let (reply, chunks) = match shared.handle(request).await {
        Delivery::Hangup => return Err(hangup()),
        Delivery::Never => std::future::pending().await,
        Delivery::Whole(reply) => (reply.clone(), stream::iter([Ok(reply.body)]).boxed()),
        Delivery::Cut(reply) => {
            // The pause lets the first half leave before the connection closes.
            let end = stream::once(sleep(Duration::from_millis(5))).map(move |()| Err(hangup()));
            (reply.clone(), stream::iter([Ok(reply.body.slice(..reply.body.len() / 2))]).chain(end).boxed())
        }
        Delivery::Drip(reply, pause) => {
            let drop_of = move |byte| async move {
                sleep(pause).await;
                Ok(Bytes::from(vec![byte]))
            };
            (reply.clone(), stream::iter(reply.body).then(drop_of).boxed())
        }
    };
    let response = http::Response::builder().status(reply.status).header("content-length", reply.body.len());
    let response = reply.headers.into_iter().fold(response, |response, (name, value)| response.header(name, value));
    response.body(StreamBody::new(chunks.map_ok(Frame::data).boxed())).map_err(io::Error::other)
}
