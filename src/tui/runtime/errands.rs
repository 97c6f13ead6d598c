//! What the worker does on the side, each as a task of its own.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use crate::forge;
use crate::model::{Check, Listing, Locator, OpenPull, Repo, Target};
use crate::report::words;
use crate::session::Workspace;
use crate::triage::RerunPlan;
use crate::tui::LogFile;
use crate::tui::message::{Message, Write};

pub enum Done {
    Located(Result<Located>),
    Tell(Message),
}

pub enum Located {
    Target(Target),
    /// The branch has no pull request, so these are offered.
    OneOf(Vec<OpenPull>),
}

pub async fn locate(workspace: Workspace, repo: Repo, locator: Locator) -> Done {
    Done::Located(match workspace.locate(&repo, &locator).await {
        Ok(Some(target)) => Ok(Located::Target(target)),
        Ok(None) => open_pulls(&workspace, &repo).await.map(Located::OneOf),
        // The last look is on the screen already, and says that it is unconfirmed.
        Err(error) if error.is_transient() => {
            workspace.remembered(&repo, &locator).map(Located::Target).ok_or_else(|| error.into())
        }
        Err(error) => Err(error.into()),
    })
}

async fn open_pulls(workspace: &Workspace, repo: &Repo) -> Result<Vec<OpenPull>> {
    let pulls = workspace.open_pulls(repo).await?;
    ensure!(!pulls.is_empty(), "{repo} has no open pull request; name a branch or commit as {repo}@REF");
    Ok(pulls)
}

pub async fn list_pulls(workspace: Workspace, repo: Repo) -> Done {
    let pulls = open_pulls(&workspace, &repo).await;
    Done::Tell(pulls.map_or_else(Message::trouble, |pulls| Message::Pulls(repo, pulls)))
}

pub async fn open_log(workspace: Workspace, repo: Repo, check: Check) -> Done {
    let index = async {
        let file = match workspace.log_file(&repo, &check).await {
            Err(forge::Error::NotFound) if check.state.is_awaited() => bail!("there is none until the job ends"),
            Err(forge::Error::NotFound) => bail!("the job has none"),
            file => file?,
        };
        Ok(Arc::new(tokio::task::spawn_blocking(|| LogFile::index(file)).await??))
    };
    let opened = index.await.map_err(|error| error.to_string().into());
    Done::Tell(Message::LogOpened(check.id, opened))
}

pub async fn post(workspace: Workspace, listing: Arc<Listing>, note: String) -> Done {
    let outcome = match workspace.post(&listing, &note).await {
        Ok(posted) => Ok(posted.to_string().into()),
        Err(error) => Err(format!("Could not post: {error}").into()),
    };
    Done::Tell(Message::Written(Write::Post, outcome))
}

pub async fn rerun(workspace: Workspace, listing: Arc<Listing>, plan: RerunPlan) -> Done {
    let outcome = match workspace.rerun(&listing, &plan).await {
        Ok(refusals) if refusals.is_empty() => {
            Ok(format!("Started {}", words::count(plan.reruns.len(), "re-run")).into())
        }
        Ok(refusals) => Err(refusals.iter().join(". ").into()),
        Err(error) => Err(format!("Could not re-run: {error}").into()),
    };
    Done::Tell(Message::Written(Write::Rerun, outcome))
}
