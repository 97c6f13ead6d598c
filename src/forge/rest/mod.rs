//! The REST calls that GitHub and Gitea answer alike.

mod head;
pub mod rows;
pub mod wire;

use std::sync::Arc;

use futures_util::future::try_join;
use http::Method;
use serde_json::json;
use url::Url;

pub use self::head::Head;
use super::error::optional;
use super::http::{Body, Client, Pager, Pages, decode};
use super::{Error, Result};
use crate::model::{Comment, Issue, Link, MOST_COMMENTS, Partial, Repo, Sha, Text};

const MOST_LABELLED_ISSUES: usize = 1_000;

/// GitHub lists no more, and does not say that it stopped.
const MOST_CHANGED_FILES: usize = 3_000;

pub struct Rest {
    pub client: Client,
    pub site: Url,
    /// The largest page that the server allows.
    pub page_size: usize,
}

impl Rest {
    pub fn url(&self, repo: &Repo, path: &str, query: &[(&str, &str)]) -> Url {
        self.client.url(format!("repos/{repo}/{path}").trim_end_matches('/'), query)
    }

    pub async fn get<T: serde::de::DeserializeOwned>(
        &self,
        repo: &Repo,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<T> {
        self.client.get(&self.url(repo, path, query)).await
    }

    pub fn pager<B: Body>(&self, repo: &Repo, path: &str, query: &[(&str, &str)], most: usize) -> Pager<'_, B> {
        Pager::new(&self.client, self.url(repo, path, query), self.page_size, most)
    }

    /// A private repository answers "not found" too, so the advice covers both.
    pub fn no_such(&self, what: String) -> impl FnOnce(Error) -> Error {
        let access = if self.client.has_token() {
            "that the token can read the repository".into()
        } else {
            format!("if the repository is private, {}", self.client.needs_token())
        };
        move |error| match error {
            Error::NotFound | Error::Refused { status: 422, .. } => {
                Error::NoSuch(format!("found no {what}; check the name, and {access}").into())
            }
            other => other,
        }
    }

    pub async fn repository(&self, repo: &Repo) -> Result<wire::Repository> {
        self.get(repo, "", &[]).await.map_err(self.no_such(format!("repository {repo}")))
    }

    pub async fn pull(&self, repo: &Repo, number: u64) -> Result<wire::Pull> {
        self.get(repo, &format!("pulls/{number}"), &[])
            .await
            .map_err(self.no_such(format!("pull request {repo}#{number}")))
    }

    /// The open pull requests that changed last.
    pub async fn recent_pulls(&self, repo: &Repo, order: &[(&str, &str)]) -> Result<Vec<wire::Pull>> {
        let query = [&[("state", "open")], order].concat();
        let page = self.pager::<Vec<wire::Pull>>(repo, "pulls", &query, self.page_size).page(1).await;
        Ok(page.map_err(self.no_such(format!("repository {repo}")))?.items)
    }

    pub async fn history(&self, repo: &Repo, from: &str, query: &[(&str, &str)]) -> Result<Vec<Sha>> {
        let commits: Vec<wire::Commit> = self.get(repo, "commits", &[&[("sha", from)], query].concat()).await?;
        Ok(commits.into_iter().map(|commit| commit.sha).collect())
    }

    pub async fn comment_list(&self, repo: &Repo, path: &str) -> Result<Pages<wire::Comment>> {
        self.pager::<Vec<wire::Comment>>(repo, path, &[], MOST_COMMENTS).all().await
    }

    pub async fn changed_files(&self, repo: &Repo, number: u64) -> Result<Arc<[Text]>> {
        let pager =
            self.pager::<Vec<wire::ChangedFile>>(repo, &format!("pulls/{number}/files"), &[], MOST_CHANGED_FILES);
        let files = pager.all().await?.whole()?;
        if files.len() >= MOST_CHANGED_FILES {
            return Err(Error::other(format!("there are more than the limit of {MOST_CHANGED_FILES}")));
        }
        Ok(files
            .iter()
            .flat_map(|file| std::iter::once(&file.filename).chain(&file.previous_filename))
            .map(|path| Text::line(path))
            .collect())
    }

    pub async fn issue(&self, repo: &Repo, number: u64) -> Result<Option<Arc<Issue>>> {
        let issue = optional(self.get::<wire::Issue>(repo, &format!("issues/{number}"), &[]).await)?;
        Ok(issue.map(|issue| issue.into_model(repo)))
    }

    pub async fn open_issues(&self, repo: &Repo, query: &[(&str, &str)]) -> Result<Vec<Arc<Issue>>> {
        let query = [&[("state", "open")], query].concat();
        // A repository with its issues turned off has none.
        let pages = optional(self.pager::<Vec<wire::Issue>>(repo, "issues", &query, MOST_LABELLED_ISSUES).all().await)?;
        let listed = pages.map_or(Ok(Vec::new()), Pages::whole)?.into_iter();
        Ok(listed.filter(|issue| issue.pull_request.is_none()).map(|issue| issue.into_model(repo)).collect())
    }

    pub async fn viewer(&self) -> Result<Text> {
        if !self.client.has_token() {
            return Err(self.client.needs_token());
        }
        let user: wire::User = self.client.get(&self.client.url("user", &[])).await?;
        wire::line(&user.login).ok_or_else(|| Error::Garbled("the token's owner has no name".into()))
    }

    pub async fn write_comment(
        &self,
        repo: &Repo,
        number: u64,
        replacing: Option<u64>,
        body: &str,
    ) -> Result<Option<Link>> {
        let (method, path) = match replacing {
            Some(id) => (Method::PATCH, format!("issues/comments/{id}")),
            None => (Method::POST, format!("issues/{number}/comments")),
        };
        let reply = match self.client.write(method, &self.url(repo, &path, &[]), &json!({ "body": body })).await {
            // The pull request was read a moment ago, so this is how a lack of access is put.
            Err(Error::NotFound) if replacing.is_none() => return Err(Error::Forbidden("not found".into())),
            written => written?,
        };
        Ok(wire::link(&decode::<wire::Comment>(&reply)?.html_url))
    }
}

/// Fails unless every comment was read, since the one that matters may be among the rest.
pub async fn comments_by(
    author: impl Future<Output = Result<Text>>,
    comments: impl Future<Output = Result<Pages<wire::Comment>>>,
) -> Result<Vec<Comment>> {
    let (author, comments) = try_join(author, comments).await?;
    let comments = comments.whole()?.into_iter().map(|comment| comment.to_model());
    Ok(comments.filter(|comment| comment.author.as_ref() == Some(&author)).collect())
}

/// Joins lists of comments, each with what to call it. Fails only when none of them could be read.
pub fn merge_comments(lists: Vec<(&str, Result<Pages<wire::Comment>>)>) -> Result<Partial<wire::Comment>> {
    let errors = || lists.iter().filter_map(|(_, list)| list.as_ref().err());
    if let Some(error) = errors().find(|error| error.is_fatal() || errors().count() == lists.len()) {
        return Err(error.clone());
    }
    let mut merged = Partial::from(Vec::new());
    for (kind, list) in lists {
        let Pages { items, shortfall } =
            list.unwrap_or_else(|error| Pages { items: Vec::new(), shortfall: Some(error) });
        merged.items.extend(items.into_iter().filter(|comment| !comment.is_draft()));
        merged.gaps.extend(shortfall.map(|error| format!("Not all {kind} were read: {error}").into()));
    }
    merged.items.sort_by_key(|comment| comment.created_at.or(comment.submitted_at));
    Ok(merged)
}

impl wire::Tree {
    /// The files' paths, each behind `prefix`.
    pub fn files(self, prefix: &str) -> Vec<String> {
        let files = self.tree.into_iter().flatten().filter(|entry| entry.kind == "blob");
        files.map(|entry| format!("{prefix}/{}", entry.path).trim_start_matches('/').to_owned()).collect()
    }
}
