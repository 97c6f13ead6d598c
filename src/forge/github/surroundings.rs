//! What stands around a commit's check runs: workflow runs, statuses, requirements and config. This is the REST route.

use futures_util::future::{OptionFuture, join, join5};
use serde::Deserialize;

use super::GitHub;
use super::wire::{CheckRun, Requirement, Rule, Status, WorkflowRun};
use crate::forge::error::optional;
use crate::forge::http::{Counted, Pages};
use crate::forge::rest::Head;
use crate::forge::{Error, REPO_CONFIG, Result};
use crate::model::{MOST_CHECKS, Repo, Sha, Text};

/// GitHub lists no more runs than this for a commit, and the check runs of no more suites.
const MOST_RUNS: usize = 1_000;
const MOST_RULES: usize = 2_000;

#[derive(Default)]
pub struct Surroundings {
    pub runs: Vec<WorkflowRun>,
    /// Either the server has no Actions, or the token may not see them.
    pub runs_not_found: bool,
    /// Some jobs were not read, so a run that shows none may have had some.
    pub lacks_jobs: bool,
    /// Where a context repeats, the first counts: the trial merge's statuses take precedence over the head's.
    pub statuses: Vec<Status>,
    pub required: Vec<Requirement>,
    pub config: Option<String>,
    pub gaps: Vec<Text>,
    pub problems: Vec<Text>,
}

impl Surroundings {
    /// The items that were read. A fatal error ends the listing; any other becomes a gap in it.
    pub fn accept<T>(&mut self, what: &str, list: Result<Pages<T>>) -> Result<Vec<T>> {
        let Pages { items, shortfall } = match list {
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => Pages { items: Vec::new(), shortfall: Some(error) },
            Ok(pages) => pages,
        };
        self.gaps.extend(shortfall.map(|error| format!("Not all {what} were read: {error}").into()));
        Ok(items)
    }

    pub fn accept_jobs(&mut self, what: &str, list: Result<Pages<CheckRun>>) -> Result<Vec<CheckRun>> {
        self.lacks_jobs |= !list.as_ref().is_ok_and(|pages| pages.shortfall.is_none());
        self.accept(what, list)
    }

    pub fn require(&mut self, list: Result<Pages<Requirement>>) -> Result<()> {
        let required = self.accept("required checks", list)?;
        self.required.extend(required);
        Ok(())
    }
}

#[derive(Deserialize)]
struct Branch {
    protection: Option<Protection>,
}

#[derive(Deserialize)]
struct Protection {
    required_status_checks: Option<RequiredChecks>,
}

#[derive(Deserialize)]
struct RequiredChecks {
    enforcement_level: Option<String>,
    contexts: Option<Vec<String>>,
    checks: Option<Vec<Requirement>>,
}

impl GitHub {
    pub(super) async fn surroundings(&self, head: &Head) -> Result<Surroundings> {
        let repo = &head.target.repo;
        let merge_statuses = OptionFuture::from(head.trial_merge.as_ref().map(|merge| self.statuses(repo, merge)));
        let required = OptionFuture::from(
            head.pull.as_ref().map(|_| join(self.required_by_protection(head), self.required_by_rules(head))),
        );
        let config_url = self.rest.url(repo, &format!("contents/{REPO_CONFIG}"), &[]);
        let (runs, merge_statuses, statuses, required, config) = join5(
            self.runs(repo, &head.commit),
            merge_statuses,
            self.statuses(repo, &head.commit),
            required,
            self.rest.client.get_file(&config_url),
        )
        .await;

        let mut found = Surroundings::default();
        match optional(runs).transpose() {
            Some(runs) => found.runs = found.accept("workflow runs", runs)?,
            None => found.runs_not_found = true,
        }
        for list in merge_statuses.into_iter().chain([statuses]) {
            let statuses = found.accept("commit statuses", list)?;
            found.statuses.extend(statuses);
        }
        for list in required.into_iter().flat_map(<[_; 2]>::from) {
            found.require(list)?;
        }
        match optional(config) {
            Ok(config) => found.config = config,
            Err(error) => found.problems.push(format!("{REPO_CONFIG} was not read: {error}").into()),
        }
        Ok(found)
    }

    pub(super) async fn runs(&self, repo: &Repo, commit: &Sha) -> Result<Pages<WorkflowRun>> {
        let query = [("head_sha", commit.as_str()), ("exclude_pull_requests", "true")];
        self.rest.pager::<Counted<WorkflowRun>>(repo, "actions/runs", &query, MOST_RUNS).all().await
    }

    async fn statuses(&self, repo: &Repo, commit: &Sha) -> Result<Pages<Status>> {
        self.rest.pager::<Counted<Status>>(repo, &format!("commits/{commit}/status"), &[], MOST_CHECKS).all().await
    }

    /// This route needs no admin rights.
    pub(super) async fn required_by_protection(&self, head: &Head) -> Result<Pages<Requirement>> {
        let path = format!("branches/{}", head.base_branch);
        let branch = optional(self.rest.get::<Branch>(&head.target.repo, &path, &[]).await)?;
        let required = branch.and_then(|branch| branch.protection?.required_status_checks);
        let Some(required) = required.filter(|required| required.enforcement_level.as_deref() != Some("off")) else {
            return Ok(Vec::new().into());
        };
        let by_name = || required.contexts.unwrap_or_default().into_iter().map(Requirement::from).collect();
        Ok(required.checks.filter(|checks| !checks.is_empty()).unwrap_or_else(by_name).into())
    }

    async fn required_by_rules(&self, head: &Head) -> Result<Pages<Requirement>> {
        let path = format!("rules/branches/{}", head.base_branch);
        match self.rest.pager::<Vec<Rule>>(&head.target.repo, &path, &[], MOST_RULES).all().await {
            Ok(Pages { items, shortfall }) => {
                Ok(Pages { items: items.into_iter().flat_map(Rule::requirements).collect(), shortfall })
            }
            // An older server, or a plan without rulesets.
            Err(Error::NotFound) => Ok(Vec::new().into()),
            Err(Error::Forbidden(message)) if message.starts_with("Upgrade to") => Ok(Vec::new().into()),
            Err(error) => Err(error),
        }
    }
}
