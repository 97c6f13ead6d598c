//! The two things that change a forge: posting the note and re-running jobs. Neither is ever repeated blindly.

use std::sync::Arc;
use std::time::Duration;

use super::Workspace;
use crate::forge::{self, Forge};
use crate::model::{Comment, Link, Listing, Sha, Text};
use crate::triage::{NOTE_MARKER, RerunPlan};

/// GitHub asks for this much between writes.
const BETWEEN_WRITES: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum ActionError {
    #[error("the pull request has moved on to {}; triage that commit first", .0.short())]
    HeadMoved(Sha),
    #[error("there is no pull request to post to")]
    NoPull,
    #[error("{0}; the note is not there yet, and posting again will not double it")]
    Unsure(forge::Error),
    #[error("the token may not comment here; it needs write access to pull requests ({0})")]
    MayNotComment(Text),
    #[error(transparent)]
    Forge(#[from] forge::Error),
}

pub struct Posted {
    pub url: Option<Link>,
    pub updated: bool,
}

impl std::fmt::Display for Posted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verb = if self.updated { "Updated" } else { "Posted" };
        write!(formatter, "{verb} the note{}", self.url.as_ref().map(|url| format!(": {url}")).unwrap_or_default())
    }
}

impl Workspace {
    /// Fails under `--demo` and `--offline`, saying why.
    pub fn ensure_writable(&self) -> Result<(), ActionError> {
        Ok(self.connect().map(drop)?)
    }

    async fn forge_at_triaged_head(&self, listing: &Listing) -> Result<Arc<dyn Forge>, ActionError> {
        let forge = self.connect()?;
        let Some(number) = listing.target.number() else { return Ok(forge) };
        match forge.head(listing.repo(), number).await? {
            head if head == listing.commit => Ok(forge),
            head => Err(ActionError::HeadMoved(head)),
        }
    }

    /// Creates our one comment, or updates it in place.
    pub async fn post(&self, listing: &Listing, note: &str) -> Result<Posted, ActionError> {
        let number = listing.target.number().ok_or(ActionError::NoPull)?;
        let forge = self.forge_at_triaged_head(listing).await?;
        // An editor may have dropped or moved the marker. Without it the next post would double this one.
        let note = format!("{NOTE_MARKER}\n{}", note.replace(NOTE_MARKER, "").trim());
        let ours = async || -> forge::Result<Option<Comment>> {
            Ok(forge
                .own_comments(listing.repo(), number)
                .await?
                .into_iter()
                .find(|comment| comment.body.trim_start().starts_with(NOTE_MARKER)))
        };
        let existing = ours().await?.map(|comment| comment.id);
        let url = match forge.write_comment(listing.repo(), number, existing, &note).await {
            Ok(url) => url,
            // The reply was lost, so look whether the comment was not.
            Err(error) if error.is_transient() => {
                let landed =
                    ours().await.ok().flatten().filter(|comment| comment.body.trim() == Text::block(&note).trim());
                landed.ok_or(ActionError::Unsure(error))?.url
            }
            Err(forge::Error::Forbidden(message)) => return Err(ActionError::MayNotComment(message)),
            Err(error) => return Err(error.into()),
        };
        Ok(Posted { url, updated: existing.is_some() })
    }

    /// Returns a line for each run that was refused.
    pub async fn rerun(&self, listing: &Listing, plan: &RerunPlan) -> Result<Vec<Text>, ActionError> {
        let forge = self.forge_at_triaged_head(listing).await?;
        let mut refusals = Vec::new();
        for (index, rerun) in plan.reruns.iter().enumerate() {
            if index > 0 {
                tokio::time::sleep(BETWEEN_WRITES).await;
            }
            match forge.rerun(listing.repo(), rerun).await {
                Ok(()) => {}
                Err(error) if error.is_transient() => {
                    refusals.push(format!("{} may not have been re-run: {error}", rerun.workflow).into())
                }
                Err(error) => refusals.push(format!("{} was not re-run: {error}", rerun.workflow).into()),
            }
        }
        Ok(refusals)
    }
}
