//! Comments and issue searches.

use std::sync::Arc;

use futures_util::future::{join3, try_join_all};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::graphql::Nodes;
use crate::forge::rest::{merge_comments, wire};
use crate::forge::{Error, Result};
use crate::model::{Comment, Issue, Partial, Repo};
use crate::refs::may_hold_reference;

const MINIMIZED: &str = "query Minimized($ids: [ID!]!) { nodes(ids: $ids) { ... on Minimizable { isMinimized } } }";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Minimizable {
    #[serde(default)]
    is_minimized: bool,
}

#[derive(Deserialize)]
struct SearchResults {
    #[serde(default)]
    incomplete_results: bool,
    items: Vec<wire::Issue>,
}

impl GitHub {
    /// By REST, whose pages come in parallel and cost nothing when unchanged.
    pub(super) async fn fetch_comments(&self, repo: &Repo, number: u64) -> Result<Partial<Comment>> {
        let list = |path: String| async move { self.rest.comment_list(repo, &path).await };
        let (conversation, reviews, inline) = join3(
            list(format!("issues/{number}/comments")),
            list(format!("pulls/{number}/reviews")),
            list(format!("pulls/{number}/comments")),
        )
        .await;
        let Partial { mut items, mut gaps } =
            merge_comments(vec![("comments", conversation), ("reviews", reviews), ("inline comments", inline)])?;
        if let Err(error) = self.find_minimized(&mut items).await {
            gaps.push(format!("Could not tell which comments are hidden: {error}").into());
        }
        Ok(Partial { items: items.iter().map(wire::Comment::to_model).collect(), gaps })
    }

    /// REST does not say whether a review or inline comment is hidden. It matters only for one that may hold a link.
    async fn find_minimized(&self, comments: &mut [wire::Comment]) -> Result<()> {
        let is_unsure = |comment: &&mut wire::Comment| {
            self.rest.client.has_token()
                && comment.minimized.is_none()
                && comment.node_id.is_some()
                && comment.body.as_deref().is_some_and(may_hold_reference)
        };
        let mut unsure = comments.iter_mut().filter(is_unsure).collect_vec();
        let batches = unsure.chunks_mut(100).map(|batch| async {
            let ids = batch.iter().map(|comment| &comment.node_id).collect_vec();
            let found: Nodes<Minimizable> = self.graphql(MINIMIZED, json!({ "ids": ids })).await?;
            batch.iter_mut().zip(found.nodes).for_each(|(comment, node)| comment.minimized = Some(node.is_minimized));
            Ok(())
        });
        try_join_all(batches.collect_vec()).await.map(drop)
    }

    pub(super) async fn search(&self, repo: &Repo, phrase: &str) -> Result<Vec<Arc<Issue>>> {
        let client = &self.rest.client;
        let query = format!("repo:{repo} is:issue is:open \"{phrase}\"");
        let results: SearchResults =
            client.get(&client.url("search/issues", &[("q", &query), ("per_page", "30")])).await?;
        if results.incomplete_results {
            return Err(Error::other("the search timed out"));
        }
        Ok(results.items.into_iter().map(|issue| issue.into_model(repo)).collect())
    }
}
