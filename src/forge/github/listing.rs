//! Fetches a commit's checks in as few rounds as GitHub allows.
//!
//! Round one is the GraphQL overview beside the first page of check runs. Round two is every other page at once.

use std::collections::HashMap;

use futures_util::future::{BoxFuture, OptionFuture, Shared, join_all, try_join3};
use futures_util::{FutureExt, TryFutureExt};
use itertools::Itertools;

use super::GitHub;
use super::assemble::Assembly;
use super::current::{self, Attempts};
use super::preview::Previewer;
use super::surroundings::Surroundings;
use super::wire::{CheckRun, DeploymentStatus, Job, WorkflowRun};
use crate::forge::error::optional;
use crate::forge::http::{Counted, Page, Pager, Pages};
use crate::forge::rest::{Head, rows, wire::line};
use crate::forge::{Error, Preview, Result};
use crate::model::{Check, Listing, MOST_CHECKS, Repo, Sha, Subject, Target, Text};

/// A page's delay grows with its size, so a list that fits in a few small pages is read in those.
const SMALL_PAGE: usize = 40;
const MOST_SMALL_PAGES: usize = 8;

/// Each deployment's state costs a request.
const MOST_DEPLOYMENTS: usize = 20;

type EarlyPage<'a> = Shared<BoxFuture<'a, Result<Page<CheckRun>>>>;

impl GitHub {
    pub(super) async fn fetch_listing(&self, target: &Target, preview: Preview<'_>) -> Result<Listing> {
        let reference = match &target.subject {
            Subject::Pull { number, at: None } => format!("refs/pull/{number}/head"),
            Subject::Pull { at: Some(commit), .. } => commit.to_string(),
            Subject::Ref(name) => name.to_string(),
        };
        let early_pager = self.check_run_pager(&target.repo, &reference, self.first_page_size());
        let early = early_pager.page(1).boxed().shared();
        // The early page is only driven here: if it turns out to be of no use, nothing waits for it.
        tokio::select! {
            listing = self.listing_beside(target, early.clone(), preview) => listing,
            never = early.then(|_| std::future::pending()) => never,
        }
    }

    async fn listing_beside(&self, target: &Target, early: EarlyPage<'_>, preview: Preview<'_>) -> Result<Listing> {
        let overview = match target.subject {
            Subject::Pull { number, at: None } => self.overview(&target.repo, number).await?,
            _ => None,
        };
        let may_lack_protection = overview.as_ref().is_some_and(|overview| overview.may_lack_protection);
        let (head, known, count) = match overview {
            Some(overview) => (overview.head, Some(overview.surroundings), Some(overview.check_runs)),
            None => (self.rest.head(target, &[("per_page", "1")]).await?, None, None),
        };
        let repo = &head.target.repo;
        let previewer = Previewer::new(self, &head, preview, count);
        let around = async {
            let found = match known {
                Some(surroundings) => surroundings,
                None => self.surroundings(&head).await?,
            };
            let surroundings = previewer.surroundings.get_or_init(|| found);
            previewer.show(&[]);
            Ok(self.latest_jobs(repo, &surroundings.runs).await)
        };
        let show = |page: &[CheckRun]| previewer.show(page);
        let check_runs = self.check_runs(&head, count, early, &show).map(|result| match result {
            Err(Error::Forbidden(_)) => Ok(None),
            other => other.map(Some),
        });
        let protection = OptionFuture::from(may_lack_protection.then(|| self.required_by_protection(&head)));
        let (jobs, check_runs, protection) = try_join3(around, check_runs, protection.map(Ok)).await?;

        let mut surroundings = previewer.surroundings.into_inner().unwrap_or_default();
        protection.map_or(Ok(()), |required| surroundings.require(required))?;
        let (check_runs, attempts) = self.complete(repo, &mut surroundings, check_runs, jobs).await?;
        let deployments = self.deployment_states(repo, &check_runs, &mut surroundings).await;
        let assembly = Assembly {
            surroundings: &surroundings,
            check_runs: &check_runs,
            attempts: &attempts,
            deployments: &deployments,
            is_complete: true,
        };
        Ok(self.listing_of(&head, &assembly))
    }

    pub(super) async fn fetch_branch_checks(&self, repo: &Repo, branch: &str, commit: &Sha) -> Result<Vec<Check>> {
        let mut runs = optional(self.runs(repo, commit).await)?.map_or(Ok(Vec::new()), Pages::whole)?;
        runs.retain(|run| {
            let ran_for = run.head_branch.as_deref().unwrap_or_default();
            run.event.as_deref().is_some_and(rows::tests_its_own_commit)
                && (ran_for == branch || ran_for.starts_with(&format!("gh-readonly-queue/{branch}/")))
        });
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let mut surroundings = Surroundings { runs, ..Surroundings::default() };
        let pager = self.check_run_pager(repo, commit.as_str(), self.rest.page_size);
        let (check_runs, jobs) = tokio::join!(pager.all(), self.latest_jobs(repo, &surroundings.runs));
        let check_runs = match check_runs {
            Err(Error::Forbidden(_)) => self.jobs_as_check_runs(repo, &mut surroundings).await?.into(),
            other => other?,
        };
        let (check_runs, attempts) = self.complete(repo, &mut surroundings, Some(check_runs), jobs).await?;
        if let Some(gap) = surroundings.gaps.pop() {
            return Err(Error::Other(gap));
        }
        let assembly = Assembly {
            surroundings: &surroundings,
            check_runs: &check_runs,
            attempts: &attempts,
            deployments: &HashMap::new(),
            is_complete: true,
        };
        Ok(assembly.rows().into_iter().filter(|row| row.run.is_some()).collect())
    }

    pub(super) fn listing_of(&self, head: &Head, assembly: &Assembly) -> Listing {
        let Surroundings { runs, statuses, config, gaps, problems, .. } = assembly.surroundings;
        let first_signs = runs.iter().map(|run| run.created_at).chain(statuses.iter().map(|status| status.created_at));
        let mut listing = Listing {
            pushed: first_signs.chain(assembly.check_runs.iter().map(|check| check.started_at)).flatten().min(),
            checks: assembly.rows(),
            gaps: gaps.clone(),
            problems: problems.clone(),
            config: config.clone(),
            ..head.listing(&self.rest.site)
        };
        rows::sort(&mut listing);
        listing
    }

    /// Without a token every request counts, so pages are as large as they can be.
    fn first_page_size(&self) -> usize {
        if self.rest.client.has_token() { SMALL_PAGE } else { self.rest.page_size }
    }

    /// The default filter keeps one check run for each name, which would hide a job behind its namesake.
    fn check_run_pager(&self, repo: &Repo, reference: &str, size: usize) -> Pager<'_, Counted<CheckRun>> {
        let url = self.rest.url(repo, &format!("commits/{reference}/check-runs"), &[("filter", "all")]);
        Pager::new(&self.rest.client, url, size, MOST_CHECKS)
    }

    async fn check_runs(
        &self,
        head: &Head,
        count: Option<usize>,
        early: EarlyPage<'_>,
        show: &(dyn Fn(&[CheckRun]) + Sync),
    ) -> Result<Pages<CheckRun>> {
        // The early page was asked for by a name, which may have meant another commit at that moment.
        let is_for_head = |page: &Page<CheckRun>| {
            page.items.first().map_or(count == Some(0), |check| check.head_sha.as_ref() == Some(&head.commit))
        };
        let early = early.map(|page| page.ok().filter(is_for_head)).shared();
        let expected = match count {
            Some(count) => count,
            None => early.clone().await.and_then(|page| page.extent.total).unwrap_or_default(),
        };
        let size = if expected > SMALL_PAGE * MOST_SMALL_PAGES { self.rest.page_size } else { self.first_page_size() };
        let pager = self.check_run_pager(&head.target.repo, head.commit.as_str(), size).expecting(expected);
        if size == self.first_page_size() {
            let first = async {
                match early.await {
                    Some(page) => Ok(page),
                    None => pager.page(1).await,
                }
            };
            return pager.all_from(first.boxed(), show).await;
        }
        let show_early = early.map(|page| page.inspect(|page| show(&page.items)));
        tokio::select! {
            all = pager.all_from(pager.page(1).boxed(), show) => all,
            never = show_early.then(|_| std::future::pending()) => never,
        }
    }

    pub(super) async fn jobs(&self, repo: &Repo, run: u64, expected: usize) -> Result<Vec<Job>> {
        let pager = self.rest.pager::<Counted<Job>>(
            repo,
            &format!("actions/runs/{run}/jobs"),
            &[("filter", "latest")],
            MOST_CHECKS,
        );
        pager.expecting(expected).all().await?.whole()
    }

    /// The current jobs of each run that has been re-run.
    async fn latest_jobs(&self, repo: &Repo, runs: &[WorkflowRun]) -> Vec<(WorkflowRun, Result<Vec<Job>>)> {
        let rerun =
            current::runs(runs).into_iter().map(|(run, _)| run.clone()).filter(|run| run.attempt() > 1).collect_vec();
        // The count takes in every attempt, and a matrix holds at most 256 jobs.
        let jobs = join_all(rerun.iter().map(|run| self.jobs(repo, run.id, run.job_count.min(256)))).await;
        rerun.into_iter().zip(jobs).collect()
    }

    /// Settles the check runs and the attempts that they belong to. `check_runs` is `None` where they are forbidden.
    async fn complete(
        &self,
        repo: &Repo,
        surroundings: &mut Surroundings,
        check_runs: Option<Pages<CheckRun>>,
        latest_jobs: Vec<(WorkflowRun, Result<Vec<Job>>)>,
    ) -> Result<(Vec<CheckRun>, HashMap<u64, Attempts>)> {
        let check_runs = match check_runs {
            Some(pages) => surroundings.accept_jobs("checks", Ok(pages))?,
            None => {
                let gap = "This token cannot use the Checks API (no fine-grained token can, and a job's needs `checks: read`), so checks from apps other than Actions are hidden";
                surroundings.gaps.push(gap.into());
                self.jobs_as_check_runs(repo, surroundings).await?
            }
        };
        if surroundings.runs_not_found && check_runs.iter().any(CheckRun::is_job) {
            surroundings.gaps.push("The workflow runs were not found; the token needs read access to Actions".into());
        }
        let by_suite = check_runs.iter().map(CheckRun::suite).counts();
        let with_previous = latest_jobs.into_iter().map(|(run, latest)| async {
            let (run, latest) = (run, latest?);
            // Where old attempts do not linger among the check runs, only their own list shows what passed on retry.
            let lingers = by_suite.get(&run.check_suite_id).is_some_and(|count| *count > latest.len());
            let mut attempts = Attempts { latest, previous: Vec::new() };
            if !lingers && self.rest.client.has_token() {
                let path = format!("actions/runs/{}/attempts/{}/jobs", run.id, run.attempt() - 1);
                let pager =
                    self.rest.pager::<Counted<Job>>(repo, &path, &[], MOST_CHECKS).expecting(attempts.latest.len());
                attempts.previous = pager.all().await.map(|pages| pages.items).unwrap_or_default();
            }
            Ok(Pages::from(vec![(run.id, attempts)]))
        });
        let mut attempts = HashMap::new();
        for found in join_all(with_previous.collect_vec()).await {
            attempts.extend(surroundings.accept("re-run jobs", found)?);
        }
        Ok((check_runs, attempts))
    }

    async fn jobs_as_check_runs(&self, repo: &Repo, surroundings: &mut Surroundings) -> Result<Vec<CheckRun>> {
        let runs = current::runs(&surroundings.runs)
            .into_iter()
            .filter_map(|(run, _)| Some((run.id, run.check_suite_id?)))
            .collect_vec();
        let of_run = |(run, suite): (u64, u64)| {
            self.jobs(repo, run, 0)
                .map_ok(move |jobs| Pages::from(jobs.into_iter().map(|job| job.into_check_run(suite)).collect_vec()))
        };
        let mut check_runs = Vec::new();
        for jobs in join_all(runs.into_iter().map(of_run).collect_vec()).await {
            check_runs.extend(surroundings.accept_jobs("jobs", jobs)?);
        }
        Ok(check_runs)
    }

    async fn deployment_states(
        &self,
        repo: &Repo,
        check_runs: &[CheckRun],
        surroundings: &mut Surroundings,
    ) -> HashMap<u64, Text> {
        let red_first =
            check_runs.iter().filter(|check| check.deployment.is_some()).sorted_by_key(|check| check.state());
        let most = if self.rest.client.has_token() { MOST_DEPLOYMENTS } else { 2 };
        let ids = red_first.filter_map(|check| Some(check.deployment.as_ref()?.id)).unique().take(most).collect_vec();
        let newest_status = |id: u64| async move {
            self.rest
                .get::<Vec<DeploymentStatus>>(repo, &format!("deployments/{id}/statuses"), &[("per_page", "1")])
                .await
        };
        let mut states = HashMap::new();
        for (id, statuses) in ids.iter().zip(join_all(ids.iter().copied().map(newest_status).collect_vec()).await) {
            match statuses {
                Ok(statuses) => {
                    states.extend(statuses.first().and_then(|status| line(&status.state)).map(|state| (*id, state)))
                }
                Err(error) => surroundings.problems.push(format!("A deployment's state was not read: {error}").into()),
            }
        }
        states
    }
}
