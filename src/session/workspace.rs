//! Where a session's facts come from, and where its results go.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use tokio::sync::OwnedMutexGuard;
use url::Url;

use super::{Depth, Freshness, demo, last_look};
use crate::forge::{self, Abilities, Error, Forge, Host};
use crate::model::{Allowance, Facts, IssueRef, IssueState, Listing, Locator, Mark, OpenPull, Repo, Target};
use crate::store::{Cache, Config, Folders, MarkFile};

pub enum Connection {
    Live(Host),
    /// The last fetch from this host.
    Offline(Host),
    Demo,
}

/// What the user asked to see, and the means to fetch it.
pub struct Opened {
    pub workspace: Workspace,
    pub repo: Repo,
    pub locator: Locator,
}

impl Opened {
    pub fn demo(config: Config, folders: &Folders) -> Option<Self> {
        let target = demo::target()?;
        let locator = Locator::Pull(target.number()?);
        Some(Self { workspace: Workspace::new(Connection::Demo, config, folders), repo: target.repo, locator })
    }
}

struct Shared {
    connection: Connection,
    config: Config,
    cache: Arc<Cache>,
    state: PathBuf,
    /// Made on first use: loading the system's certificates must not delay the first frame.
    forge: OnceLock<forge::Result<Arc<dyn Forge>>>,
    turns: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

#[derive(Clone)]
pub struct Workspace(Arc<Shared>);

impl Workspace {
    pub fn new(connection: Connection, config: Config, folders: &Folders) -> Self {
        let cache = match &connection {
            Connection::Live(host) | Connection::Offline(host) => {
                Cache::open(&folders.cache, host.api(), &host.account())
            }
            Connection::Demo => Cache::default(),
        };
        let state = folders.state.clone();
        Self(Arc::new(Shared {
            connection,
            config,
            cache: Arc::new(cache),
            state,
            forge: OnceLock::new(),
            turns: Mutex::default(),
        }))
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub(super) fn cache(&self) -> &Arc<Cache> {
        &self.0.cache
    }

    /// Starts at once, on a thread of its own.
    pub fn prune_cache(&self) -> tokio::task::JoinHandle<()> {
        let cache = self.0.cache.clone();
        tokio::task::spawn_blocking(move || cache.prune())
    }

    pub(super) fn connection(&self) -> &Connection {
        &self.0.connection
    }

    pub fn is_live(&self) -> bool {
        matches!(self.0.connection, Connection::Live(_))
    }

    pub(super) fn freshness(&self) -> Freshness {
        match self.0.connection {
            Connection::Live(_) => Freshness::Live,
            Connection::Offline(_) => Freshness::Offline,
            Connection::Demo => Freshness::Demo,
        }
    }

    pub(super) fn connect(&self) -> forge::Result<Arc<dyn Forge>> {
        match &self.0.connection {
            Connection::Live(host) => {
                self.0.forge.get_or_init(|| forge::connect(host.clone(), self.0.cache.clone())).clone()
            }
            _ => Err(Error::Other(self.freshness().why_read_only().unwrap_or_default().into())),
        }
    }

    /// `None` until connected.
    pub(super) fn forge(&self) -> Option<Arc<dyn Forge>> {
        self.0.forge.get()?.clone().ok()
    }

    pub(super) fn abilities(&self) -> Abilities {
        self.forge()
            .map_or(Abilities { allowance: Allowance::FULL, no_rerun: None, advice: None }, |forge| forge.abilities())
    }

    pub(super) fn allowance(&self) -> Option<Allowance> {
        self.is_live().then(|| self.abilities().allowance)
    }

    /// What `locator` meant the last time, without asking the forge.
    pub fn remembered(&self, repo: &Repo, locator: &Locator) -> Option<Target> {
        last_look::target(&self.0.cache, repo, locator)
    }

    /// `None` when the checked-out branch has no pull request.
    pub async fn locate(&self, repo: &Repo, locator: &Locator) -> forge::Result<Option<Target>> {
        if !self.is_live() || locator.as_target(repo).is_some() {
            return self.remembered(repo, locator).map(Some).ok_or_else(|| never_fetched(repo));
        }
        let target = self.connect()?.locate(repo, locator).await?;
        Ok(target.inspect(|target| last_look::store_target(&self.0.cache, repo, locator, target)))
    }

    /// Those that await the user's review come first.
    pub async fn open_pulls(&self, repo: &Repo) -> forge::Result<Vec<OpenPull>> {
        let mut pulls = self.connect()?.open_pulls(repo).await?;
        pulls.sort_by_key(|pull| !pull.awaits_review);
        Ok(pulls)
    }

    /// `None` when it cannot be told.
    pub async fn issue_state(&self, issue: &IssueRef) -> Option<IssueState> {
        let IssueRef::Forge { repo, number } = issue else { return None };
        Some(self.forge()?.issue(repo, *number).await.ok()??.state)
    }

    /// The last fetch, with the marks that come with it and not from the user's files.
    pub(super) fn stored(&self, target: &Target) -> Option<(Listing, Facts, Vec<Mark>)> {
        match self.0.connection {
            Connection::Demo => demo::load(&self.0.config.patterns),
            _ => {
                Some((last_look::listing(&self.0.cache, target)?, last_look::facts(&self.0.cache, target), Vec::new()))
            }
        }
    }

    pub(super) fn store(&self, target: &Target, listing: &Listing, facts: &Facts, depth: Depth) {
        last_look::store_listing(&self.0.cache, target, listing);
        if depth == Depth::Findings {
            last_look::store_facts(&self.0.cache, target, facts);
        } else if facts.runner_labels.values().next().is_some() {
            // A shallower look adds its labels, and leaves the deeper one's evidence in place.
            let mut merged = last_look::facts(&self.0.cache, target);
            merged.runner_labels.extend(&facts.runner_labels);
            last_look::store_facts(&self.0.cache, target, &merged);
        }
    }

    /// `None` in the demo, whose marks are not kept.
    pub(super) fn mark_file(&self, site: &Url, target: &Target) -> Option<MarkFile> {
        (!matches!(self.0.connection, Connection::Demo)).then(|| MarkFile::new(&self.0.state, site, target))
    }

    /// Waits until no other task of this process is working on the cache entry `key`.
    pub(super) async fn turn_for(&self, key: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut turns = self.0.turns.lock().unwrap_or_else(PoisonError::into_inner);
            turns.retain(|_, lock| lock.strong_count() > 0);
            let lock = turns.get(key).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(key.to_owned(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}

pub(super) fn never_fetched(what: &impl std::fmt::Display) -> Error {
    Error::NoSuch(
        format!("the cache has nothing to show for {what}; run once without --offline, with the same token").into(),
    )
}
