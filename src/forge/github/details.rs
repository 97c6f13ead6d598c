//! Facts about many checks at once: their annotations and their runners' labels.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::graphql::{Connection, Nodes};
use super::wire::Job;
use crate::forge::http::Keyed;
use crate::forge::rest::wire::line;
use crate::forge::{Error, Result};
use crate::model::{Annotation, Check, Repo, Text};

/// GitHub takes 100 ids in a query, but a smaller one is further from its time limit.
const ANNOTATION_BATCH: usize = 50;

/// When a batch fails, no more than this many of its checks are asked about one by one.
const MOST_SINGLE_REQUESTS: usize = 10;

const MOST_ANNOTATIONS: usize = 1_000;

/// Up to this many jobs of a run are quicker to fetch singly than as the run's whole list.
const FEW_JOBS: usize = 3;

const ANNOTATIONS: &str = "query Annotations($ids: [ID!]!) {
  nodes(ids: $ids) { ... on CheckRun { annotations(first: 100) { totalCount nodes { annotationLevel message path } } } }
}";

#[derive(Deserialize)]
struct Annotated {
    annotations: Connection<WireAnnotation>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct WireAnnotation {
    #[serde(alias = "annotationLevel")]
    annotation_level: Option<String>,
    message: Option<Text>,
    path: Option<String>,
}

impl Keyed for WireAnnotation {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }
}

fn to_model(annotations: Vec<WireAnnotation>) -> Arc<[Annotation]> {
    let convert = |annotation: WireAnnotation| {
        Some(Annotation {
            message: annotation.message?,
            minor: annotation
                .annotation_level
                .is_some_and(|level| ["notice", "warning"].contains(&&*level.to_lowercase())),
            // What is about the job as a whole is pinned to the workflows' folder.
            path: line(&annotation.path).filter(|path| !path.starts_with(".github")),
        })
    };
    annotations.into_iter().filter_map(convert).collect()
}

impl GitHub {
    pub(super) async fn fetch_annotations(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Annotation]>>> {
        let batches = checks.chunks(ANNOTATION_BATCH).map(|batch| self.annotation_batch(repo, batch)).collect_vec();
        join_all(batches).await.into_iter().flatten().collect()
    }

    async fn annotation_batch(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Annotation]>>> {
        let ids = checks.iter().map(|check| &check.annotations_key).collect_vec();
        let error = match self.graphql::<Nodes<Annotated>>(ANNOTATIONS, json!({ "ids": ids })).await {
            Ok(found) if found.nodes.len() == checks.len() => {
                let completed = found.nodes.into_iter().zip(checks).map(|(node, check)| async move {
                    match node.annotations.whole() {
                        Some(all) => Ok(to_model(all)),
                        None => self.annotations_of(repo, check).await,
                    }
                });
                return join_all(completed.collect_vec()).await;
            }
            Ok(_) => Error::Garbled("not an answer for each check".into()),
            Err(error) => error,
        };
        let singly = checks.iter().take(MOST_SINGLE_REQUESTS).map(|check| self.annotations_of(repo, check));
        let mut answers = join_all(singly.collect_vec()).await;
        let error = answers.iter().find_map(|answer| answer.clone().err()).unwrap_or(error);
        answers.resize(checks.len(), Err(error));
        answers
    }

    /// All of them or none: the one that says why the job ended tends to come last.
    async fn annotations_of(&self, repo: &Repo, check: &Check) -> Result<Arc<[Annotation]>> {
        let path = format!("check-runs/{}/annotations", check.id);
        self.rest.pager::<Vec<WireAnnotation>>(repo, &path, &[], MOST_ANNOTATIONS).all().await?.whole().map(to_model)
    }

    pub(super) async fn fetch_runner_labels(&self, repo: &Repo, checks: &[Check]) -> Vec<Result<Arc<[Text]>>> {
        let by_run = checks.iter().filter_map(|check| Some((check.run_id(), check.job_id()?))).into_group_map();
        let found =
            join_all(by_run.into_iter().map(|(run, jobs)| self.labels_in_run(repo, run, jobs)).collect_vec()).await;
        let found: HashMap<u64, _> = found.into_iter().flatten().collect();
        checks
            .iter()
            .map(|check| check.job_id().and_then(|job| found.get(&job).cloned()).unwrap_or(Err(Error::NotFound)))
            .collect()
    }

    async fn labels_in_run(&self, repo: &Repo, run: Option<u64>, wanted: Vec<u64>) -> Vec<(u64, Result<Arc<[Text]>>)> {
        let labels = |job: &Job| job.labels.iter().flatten().map(|label| Text::line(label)).collect();
        let listed: Result<HashMap<u64, Job>> = match run.filter(|_| wanted.len() > FEW_JOBS) {
            Some(run) => {
                self.jobs(repo, run, wanted.len()).await.map(|jobs| jobs.into_iter().map(|job| (job.id, job)).collect())
            }
            None => Ok(HashMap::new()),
        };
        let listed = &listed;
        let of_job = |id: u64| async move {
            let found = match listed.as_ref().map(|jobs| jobs.get(&id)) {
                Ok(Some(job)) => Ok(labels(job)),
                Ok(None) => {
                    self.rest.get::<Job>(repo, &format!("actions/jobs/{id}"), &[]).await.map(|job| labels(&job))
                }
                Err(error) => Err(error.clone()),
            };
            (id, found)
        };
        join_all(wanted.into_iter().map(of_job).collect_vec()).await
    }
}
