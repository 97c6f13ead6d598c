//! Which commit a target stands for.

use futures_util::future::try_join;
use jiff::Timestamp;
use url::Url;

use super::Rest;
use crate::forge::{Error, Result};
use crate::model::{Listing, Pull, Sha, Subject, Target, Text};

/// A target, pinned to a commit. Everything after this is fetched by that commit, so a push cannot mix two.
#[derive(Clone)]
pub struct Head {
    pub target: Target,
    pub pull: Option<Pull>,
    pub commit: Sha,
    pub base_branch: Text,
    /// The open pull request's trial merge.
    pub trial_merge: Option<Sha>,
}

impl Head {
    /// A listing with no checks yet.
    pub fn listing(&self, site: &Url) -> Listing {
        Listing {
            site: site.clone(),
            target: self.target.clone(),
            pull: self.pull.clone(),
            base_branch: self.base_branch.clone(),
            commit: self.commit.clone(),
            pushed: None,
            fetched: Timestamp::now(),
            checks: Vec::new(),
            awaiting: None,
            gaps: Vec::new(),
            problems: Vec::new(),
            config: None,
        }
    }
}

impl Rest {
    /// `one_commit` is the query that limits a list of commits to its first.
    pub async fn head(&self, target: &Target, one_commit: &[(&str, &str)]) -> Result<Head> {
        match &target.subject {
            Subject::Pull { number, at } => {
                let pull = self.pull(&target.repo, *number).await?;
                let repo = pull.base.repo.as_ref().map_or(&target.repo, |repo| &repo.full_name).clone();
                let trial_merge = pull.merge_commit_sha.as_ref().filter(|_| pull.is_open() && at.is_none());
                Ok(Head {
                    target: Target { repo, subject: target.subject.clone() },
                    commit: at.clone().unwrap_or_else(|| pull.head.sha.clone()),
                    base_branch: Text::line(&pull.base.branch),
                    trial_merge: trial_merge.and_then(|sha| sha.parse().ok()),
                    pull: Some(pull.to_model()),
                })
            }
            Subject::Ref(name) => {
                let commit = async {
                    let newest = self
                        .history(&target.repo, name, one_commit)
                        .await
                        .and_then(|commits| commits.into_iter().next().ok_or(Error::NotFound));
                    newest.map_err(self.no_such(format!("branch or commit {target}")))
                };
                let (repository, commit) = try_join(self.repository(&target.repo), commit).await?;
                Ok(Head {
                    target: Target::reference(repository.full_name, name.clone()),
                    pull: None,
                    commit,
                    base_branch: repository.default_branch.unwrap_or_default().into(),
                    trial_merge: None,
                })
            }
        }
    }
}
