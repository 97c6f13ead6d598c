//! Sends GraphQL queries. Every caller has a REST route to fall back on, or can do without.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::GitHub;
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

impl GitHub {
    /// A reply can be a success that holds errors and part of the data. Such a part is never used.
    pub(super) async fn graphql<T: DeserializeOwned>(&self, query: &str, variables: serde_json::Value) -> Result<T> {
        let client = &self.rest.client;
        if !client.has_token() {
            return Err(client.needs_token());
        }
        let mut url = client.url("graphql", &[]);
        url.set_path(&url.path().replace("/api/v3/graphql", "/api/graphql"));
        let reply: Reply = client.query(&url, &json!({ "query": query, "variables": variables })).await?;
        let data = reply.data.filter(|_| reply.errors.is_none_or(|errors| errors.is_empty()));
        data.and_then(|data| serde_json::from_value(data).ok())
            .ok_or_else(|| Error::other("GraphQL answered with errors"))
    }
}
