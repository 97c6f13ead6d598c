//! Keeps the client polite: few requests at once, and none after the server has said to stop.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::HeaderMap;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Semaphore, SemaphorePermit};
use url::Url;

use super::header;
use crate::forge::{Error, Result};

/// One under the promised 16: the server may still count a request that we have just seen end.
const AT_ONCE: usize = 15;
const SEARCHES_A_MINUTE: usize = 30;

/// A longer `Retry-After` is reported, not waited out.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// Each has a rate limit of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Core,
    Search,
    GraphQl,
}

impl Resource {
    pub fn of(url: &Url) -> Self {
        match url.path().trim_start_matches("/api/v3") {
            "/search/issues" => Self::Search,
            "/graphql" | "/api/graphql" => Self::GraphQl,
            _ => Self::Core,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    pub limit: u64,
    pub remaining: u64,
    pub resets: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Requests so far that counted against a rate limit.
    pub charged: u64,
    /// The hourly quota that is nearest to running out.
    pub quota: Option<Quota>,
}

#[derive(Default)]
struct State {
    charged: u64,
    quotas: HashMap<Resource, Quota>,
    searches: Vec<Timestamp>,
    stops: HashMap<Resource, (Timestamp, Error)>,
}

pub struct Throttle {
    slots: Semaphore,
    state: Mutex<State>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { slots: Semaphore::new(AT_ONCE), state: Mutex::default() }
    }
}

impl Throttle {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn usage(&self) -> Usage {
        let state = self.state();
        Usage { charged: state.charged, quota: state.quotas.values().copied().min_by_key(|quota| quota.remaining) }
    }

    /// Waits for a free slot and for any short pause; fails at once while a longer stop holds.
    pub async fn admit(&self, resource: Resource) -> Result<SemaphorePermit<'_>> {
        let slot = self.slots.acquire().await.map_err(|_| Error::other("shutting down"))?;
        let stop = self
            .state()
            .stops
            .get(&resource)
            .filter(|(until, _)| *until > Timestamp::now())
            .map(|(_, error)| error.clone());
        if let Some(error) = stop {
            tokio::time::sleep(short_pause(&error).ok_or(error)?).await;
        }
        if resource == Resource::Search {
            let (now, searches) = (Timestamp::now(), &mut self.state().searches);
            searches.retain(|sent| now.duration_since(*sent) < SignedDuration::from_mins(1));
            if searches.len() >= SEARCHES_A_MINUTE {
                return Err(Error::SearchesSpent);
            }
            searches.push(now);
        }
        Ok(slot)
    }

    pub fn record(&self, resource: Resource, is_free: bool, headers: &HeaderMap) {
        let quota = || {
            let resets = Timestamp::from_second(header(headers, "x-ratelimit-reset")?).ok()?;
            Some(Quota {
                limit: header(headers, "x-ratelimit-limit")?,
                remaining: header(headers, "x-ratelimit-remaining")?,
                resets,
            })
        };
        let mut state = self.state();
        state.charged += u64::from(!is_free);
        state.quotas.extend(quota().filter(|_| resource != Resource::Search).map(|quota| (resource, quota)));
    }

    /// Remembers a refusal that would meet the next request too. Repeating a bad token gets an address locked out.
    pub fn note_refusal(&self, resource: Resource, error: Error, is_from_api: bool) -> Error {
        let in_a_minute = Timestamp::now() + SignedDuration::from_mins(1);
        let until = match &error {
            Error::QuotaSpent { until, .. } | Error::SlowDown { until } => Some(*until),
            Error::SearchesSpent | Error::BadToken { .. } => Some(in_a_minute),
            _ => None,
        };
        self.state().stops.extend(until.filter(|_| is_from_api).map(|until| (resource, (until, error.clone()))));
        error
    }
}

/// How long to wait before trying again, where the server asked for a wait that is worth making.
pub fn short_pause(error: &Error) -> Option<Duration> {
    let Error::SlowDown { until } = error else { return None };
    Some(Duration::try_from(until.duration_since(Timestamp::now())).unwrap_or_default())
        .filter(|pause| *pause <= LONGEST_PAUSE)
}
