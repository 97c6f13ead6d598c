//! Sends GraphQL queries. Every caller has a REST route to fall back on, or can do without.

use http::Method;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::GitHub;
use crate::forge::http::{decode, with_retries};
use crate::forge::{Error, Result};

#[derive(Deserialize)]
struct Reply {
    data: Option<serde_json::Value>,
    errors: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
pub struct Nodes<T> {
    pub nodes: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection<T> {
    pub total_count: usize,
    #[serde(default = "Vec::new")]
    nodes: Vec<T>,
}

impl<T> Connection<T> {
    /// `None` when there are more than were sent.
    pub fn whole(self) -> Option<Vec<T>> {
        (self.nodes.len() >= self.total_count).then_some(self.nodes)
    }
}

impl GitHub {
    /// A query changes nothing, so it is retried like any read.
    pub(super) async fn graphql<T: DeserializeOwned>(&self, query: &str, variables: serde_json::Value) -> Result<T> {
        with_retries(|| self.graphql_once(query, &variables)).await
    }

    /// A reply can be a success that holds errors and part of the data. Such a part is never used.
    pub(super) async fn graphql_once<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: &serde_json::Value,
    ) -> Result<T> {
        let client = &self.rest.client;
        if !client.has_token() {
            return Err(client.needs_token());
        }
        let mut url = client.url("graphql", &[]);
        url.set_path(&url.path().replace("/api/v3/graphql", "/api/graphql"));
        let reply: Reply =
            match client.write(Method::POST, &url, &json!({ "query": query, "variables": variables })).await {
                // REST has a quota of its own, so this one ends nothing.
                Err(Error::QuotaSpent { .. }) => return Err(Error::other("GraphQL's rate limit is spent")),
                sent => decode(&sent?)?,
            };
        let data = reply.data.filter(|_| reply.errors.is_none_or(|errors| errors.is_empty()));
        data.and_then(|data| serde_json::from_value(data).ok())
            .ok_or_else(|| Error::other("GraphQL answered with errors"))
    }
}
