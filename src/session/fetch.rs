//! Turns needs into requests, and their answers into facts.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use itertools::Itertools;

use super::ledger::Ledger;
use super::{Workspace, markers};
use crate::forge::{Error, Forge, Result};
use crate::model::{Annotation, Check, CheckId, Facts, IssueRef, Listing, Need, Repo};
use crate::refs::KNOWN_BUILD_ERROR;
use crate::store::Settings;

struct Answer {
    need: Need,
    error: Option<Error>,
    store: Box<dyn FnOnce(&mut Facts) + Send>,
}

fn answer<T: Send + 'static>(
    need: Need,
    result: Result<T>,
    store: impl FnOnce(&mut Facts, Result<T>) + Send + 'static,
) -> Answer {
    Answer { need, error: result.as_ref().err().cloned(), store: Box::new(|facts| store(facts, result)) }
}

/// The answers to the needs that one task fetched.
pub struct Delivery(Vec<Answer>);

impl From<Answer> for Delivery {
    fn from(answer: Answer) -> Self {
        Self(vec![answer])
    }
}

impl Delivery {
    pub fn needs(&self) -> impl Iterator<Item = &Need> {
        self.0.iter().map(|answer| &answer.need)
    }

    /// Stores every answer, failures included. Returns an error that would meet every further request too.
    pub fn store(self, facts: &mut Facts, ledger: &mut Ledger) -> Result<()> {
        let mut outcome = Ok(());
        for Answer { need, error, store } in self.0 {
            store(facts);
            ledger.answer(&need, error.is_some());
            outcome = error.filter(Error::is_fatal).map_or(outcome, Err);
        }
        outcome
    }
}

#[derive(Clone)]
pub struct Fetcher {
    pub forge: Arc<dyn Forge>,
    pub workspace: Workspace,
    pub settings: Arc<Settings>,
}

impl Fetcher {
    /// One future for each request, or batch of requests, that `needs` come to.
    pub fn fetch(
        &self,
        needs: Vec<Need>,
        listing: &Arc<Listing>,
        checks: &HashMap<&CheckId, &Check>,
    ) -> Vec<BoxFuture<'static, Delivery>> {
        let (mut annotated, mut labelled, mut tests, mut futures) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let check = |id: &CheckId| {
            checks.get(id).map_or_else(|| Check { id: id.clone(), ..Check::default() }, |check| Check::clone(check))
        };
        for need in needs {
            match need {
                Need::Annotations(id) => annotated.push(check(&id)),
                Need::RunnerLabels(id) => labelled.push(check(&id)),
                Need::TestSource(test) => tests.push(test),
                Need::Log(id) => futures.push(self.clone().log(listing.clone(), check(&id)).boxed()),
                need => futures.push(self.clone().single(listing.clone(), need).boxed()),
            }
        }
        futures.extend((!annotated.is_empty()).then(|| self.clone().annotations(listing.clone(), annotated).boxed()));
        futures.extend((!labelled.is_empty()).then(|| self.clone().runner_labels(listing.clone(), labelled).boxed()));
        futures.extend((!tests.is_empty()).then(|| self.clone().test_sources(listing.clone(), tests).boxed()));
        futures
    }

    pub async fn comments(&self, repo: &Repo, number: u64) -> Delivery {
        let comments = self.forge.comments(repo, number).await.map(Arc::new);
        answer(Need::Comments, comments, |facts, comments| facts.comments = comments.into()).into()
    }

    async fn single(self, listing: Arc<Listing>, need: Need) -> Delivery {
        let (forge, repo, number) = (&self.forge, listing.repo(), listing.target.number().unwrap_or_default());
        let answer = match need.clone() {
            Need::Comments => return self.comments(repo, number).await,
            Need::ChangedFiles(commit) => answer(need, forge.changed_files(repo, number).await, |facts, files| {
                facts.changed_files.set(commit, files)
            }),
            Need::Issue(id) => {
                let issue = match &id {
                    IssueRef::Forge { repo, number } => forge.issue(repo, *number).await,
                    IssueRef::Tracker(_) => Ok(None),
                };
                answer(need, issue, |facts, issue| facts.issues.set(id, issue))
            }
            Need::Search(phrase) => answer(need, forge.search_issues(repo, &phrase).await, |facts, issues| {
                facts.searches.set(phrase, issues)
            }),
            Need::KnownBuildErrors => {
                answer(need, forge.labelled_issues(repo, KNOWN_BUILD_ERROR).await, |facts, issues| {
                    facts.known_build_errors = issues.into()
                })
            }
            Need::MergeBase(commit) => {
                answer(need, forge.merge_base(&listing).await, |facts, base| facts.merge_base.set(commit, base))
            }
            Need::History(commit) => {
                answer(need, forge.history(repo, &commit).await, |facts, commits| facts.history.set(commit, commits))
            }
            Need::BaseChecks(commit) => {
                let checks = forge.branch_checks(repo, &listing.base_branch, &commit).await.map(Arc::new);
                answer(need, checks, |facts, checks| facts.base_checks.set(commit, checks))
            }
            Need::TestLists => {
                let markers = markers::in_test_lists(&**forge, &listing, &self.settings).await.map(Arc::new);
                answer(need, markers, |facts, markers| facts.test_lists = markers.into())
            }
            Need::RunnerLabels(_) | Need::Annotations(_) | Need::Log(_) | Need::TestSource(_) => {
                return Delivery(Vec::new());
            }
        };
        answer.into()
    }

    async fn log(self, listing: Arc<Listing>, check: Check) -> Delivery {
        let report = self.workspace.scan_log(listing.repo(), &check).await;
        let mut answer = answer(Need::Log(check.id.clone()), report, |facts, report| {
            let report = match report {
                Err(Error::NotFound) => Ok(None),
                other => other.map(|report| Some(Arc::new(report))),
            };
            facts.logs.set(check.id, report);
        });
        // A log is missing for a moment after its job ends. One that is still missing later is not worth asking for.
        let is_long_over =
            check.finished.is_some_and(|finished| listing.fetched.duration_since(finished).as_mins() >= 10);
        answer.error.take_if(|error| is_long_over && matches!(error, Error::NotFound | Error::Gone));
        answer.into()
    }

    /// A finished check's annotations do not change, so they are fetched once.
    async fn annotations(self, listing: Arc<Listing>, checks: Vec<Check>) -> Delivery {
        let cache = self.workspace.cache();
        let entry = format!("annotations {} {}", listing.repo(), listing.commit);
        let key = |check: &Check| format!("{} {:?}", check.id, check.finished);
        let read = || cache.read::<HashMap<String, Arc<[Annotation]>>>(&entry).unwrap_or_default();
        let known = read();
        let (cached, wanted): (Vec<_>, Vec<_>) = checks.into_iter().partition(|check| known.contains_key(&key(check)));
        let fetched =
            if wanted.is_empty() { Vec::new() } else { self.forge.annotations(listing.repo(), &wanted).await };
        if fetched.iter().any(Result::is_ok) {
            let _turn = self.workspace.turn_for(&entry).await;
            let fresh = wanted
                .iter()
                .zip(&fetched)
                .filter_map(|(check, annotations)| Some((key(check), annotations.clone().ok()?)));
            cache.write(&entry, &read().into_iter().chain(fresh).collect::<HashMap<_, _>>());
        }
        let from_cache = cached.iter().filter_map(|check| Some((check, Ok(known.get(&key(check))?.clone()))));
        let answers = from_cache.chain(wanted.iter().zip(fetched)).map(|(check, annotations)| {
            let id = check.id.clone();
            answer(Need::Annotations(id.clone()), annotations, |facts, annotations| {
                facts.annotations.set(id, annotations)
            })
        });
        Delivery(answers.collect())
    }

    async fn runner_labels(self, listing: Arc<Listing>, checks: Vec<Check>) -> Delivery {
        let labels = self.forge.runner_labels(listing.repo(), &checks).await;
        let answers = checks.into_iter().zip(labels).map(|(Check { id, .. }, labels)| {
            answer(Need::RunnerLabels(id.clone()), labels, |facts, labels| facts.runner_labels.set(id, labels))
        });
        Delivery(answers.collect_vec())
    }

    async fn test_sources(self, listing: Arc<Listing>, tests: Vec<crate::model::Text>) -> Delivery {
        let found = markers::in_lit_tests(&*self.forge, &listing, &self.settings, &tests).await;
        let answers = tests.into_iter().zip(found).map(|(test, markers)| {
            answer(Need::TestSource(test.clone()), markers, |facts, markers| facts.test_sources.set(test, markers))
        });
        Delivery(answers.collect())
    }
}
