//! Keeps the client polite: few requests at once, and none after the server has said to stop.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::{HeaderMap, StatusCode};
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

/// A pause that keeps being asked for doubles from a minute, this many times.
const MOST_DOUBLINGS: u32 = 5;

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
    /// How many long pauses have been asked for with no success in between.
    strikes: HashMap<Resource, u32>,
}

impl State {
    fn stop(&self, resource: Resource, now: Timestamp) -> Option<&(Timestamp, Error)> {
        self.stops.get(&resource).filter(|(until, _)| *until > now)
    }

    /// Returns the error to report, which may name a later time than the server did.
    fn note_refusal(&mut self, resource: Resource, mut error: Error, now: Timestamp) -> Error {
        let is_long_and_new = short_pause(&error).is_none() && self.stop(resource, now).is_none();
        if let (Error::SlowDown { until }, true) = (&mut error, is_long_and_new) {
            let strikes = self.strikes.entry(resource).or_default();
            if *strikes > 0 {
                *until = (now + SignedDuration::from_mins(1 << (*strikes).min(MOST_DOUBLINGS))).max(*until);
            }
            *strikes += 1;
        }
        let (until, stopped) = match &error {
            // REST and GraphQL share the secondary limits.
            Error::SlowDown { until } if resource != Resource::Search => {
                (*until, &[Resource::Core, Resource::GraphQl][..])
            }
            Error::QuotaSpent { until, .. } | Error::SlowDown { until } => (*until, &[resource][..]),
            Error::SearchesSpent | Error::BadToken { .. } => (now + SignedDuration::from_mins(1), &[resource][..]),
            _ => return error,
        };
        for &resource in stopped {
            if self.stop(resource, until).is_none() {
                self.stops.insert(resource, (until, error.clone()));
            }
        }
        error
    }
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
        let stop = self.state().stop(resource, Timestamp::now()).map(|(_, error)| error.clone());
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

    pub fn record(&self, resource: Resource, status: StatusCode, has_token: bool, headers: &HeaderMap) {
        let quota = || {
            let resets = Timestamp::from_second(header(headers, "x-ratelimit-reset")?).ok()?;
            Some(Quota {
                limit: header(headers, "x-ratelimit-limit")?,
                remaining: header(headers, "x-ratelimit-remaining")?,
                resets,
            })
        };
        let mut state = self.state();
        state.charged += u64::from(status != StatusCode::NOT_MODIFIED || !has_token);
        if status.is_success() {
            state.strikes.remove(&resource);
        }
        let Some(quota) = quota().filter(|_| resource != Resource::Search) else { return };
        state.quotas.insert(resource, quota);
        // GraphQL refuses with HTTP 200, so only its headers tell.
        if resource == Resource::GraphQl && quota.remaining == 0 {
            state.note_refusal(resource, Error::QuotaSpent { until: quota.resets, anonymous: false }, Timestamp::now());
        }
    }

    /// Remembers a refusal that would meet the next request too. Repeating a bad token gets an address locked out.
    pub fn note_refusal(&self, resource: Resource, error: Error, is_from_api: bool) -> Error {
        if is_from_api { self.state().note_refusal(resource, error, Timestamp::now()) } else { error }
    }
}

/// How long to wait before trying again, where the server asked for a wait that is worth making.
pub fn short_pause(error: &Error) -> Option<Duration> {
    let Error::SlowDown { until } = error else { return None };
    Some(Duration::try_from(until.duration_since(Timestamp::now())).unwrap_or_default())
        .filter(|pause| *pause <= LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slow_down(state: &mut State, now: Timestamp, minutes: i64) -> Timestamp {
        state.note_refusal(Resource::Core, Error::SlowDown { until: now + SignedDuration::from_mins(minutes) }, now);
        state.stops[&Resource::GraphQl].0
    }

    #[test]
    fn a_pause_that_is_asked_for_again_doubles() {
        let (mut state, mut now) = (State::default(), Timestamp::now());
        let minutes = [(); 8].map(|()| {
            let began = now;
            // The second refusal is of a request that was already on its way.
            now = slow_down(&mut state, began, 1).max(slow_down(&mut state, began, 1));
            now.duration_since(began).as_mins()
        });
        assert_eq!(minutes, [1, 2, 4, 8, 16, 32, 32, 32]);
    }

    #[test]
    fn a_short_pause_does_not_end_a_long_one() {
        let (mut state, now) = (State::default(), Timestamp::now());
        assert_eq!(slow_down(&mut state, now, 10), slow_down(&mut state, now, 0));
    }
}
