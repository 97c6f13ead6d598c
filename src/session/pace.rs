//! How long a watch waits between refreshes.

use std::time::Duration;

use jiff::Timestamp;

use crate::forge::Usage;

const WHILE_RUNNING: Duration = Duration::from_secs(15);
const WHILE_IDLE: Duration = Duration::from_secs(60);

/// A reserve and its refill that together stay under 1,000 charged requests in any hour.
const RESERVE: f64 = 250.0;
const REFILL_A_SECOND: f64 = 700.0 / 3600.0;

/// A quota this small, as without a token, is spread over its hour from the start.
const SMALL_QUOTA: u64 = 100;

pub struct Pace {
    interval: Option<Duration>,
    reserve: f64,
    /// When the last refresh ended, and how much had been charged by then.
    last: Option<(Timestamp, u64)>,
}

impl Pace {
    /// `interval` is the user's wish. It is stretched only to protect the quota.
    pub fn new(interval: Option<Duration>) -> Self {
        Self { interval, reserve: RESERVE, last: None }
    }

    /// Call once each time that a refresh has ended.
    pub fn pause(&mut self, usage: Usage, has_running_checks: bool, now: Timestamp) -> Duration {
        let wished = self.interval.unwrap_or(if has_running_checks { WHILE_RUNNING } else { WHILE_IDLE });
        // The first load reads every log, and says nothing about what a refresh costs.
        let cost = self.last.map_or(0, |(_, charged)| usage.charged.saturating_sub(charged));
        let elapsed = self.last.map_or(0.0, |(then, _)| now.duration_since(then).as_secs_f64().max(0.0));
        self.last = Some((now, usage.charged));
        self.reserve = (self.reserve + elapsed * REFILL_A_SECOND).min(RESERVE) - cost as f64;
        let to_refill = -self.reserve.min(0.0) / REFILL_A_SECOND;

        let to_spare_quota = usage
            .quota
            .filter(|quota| quota.remaining <= quota.limit / 10 || quota.limit <= SMALL_QUOTA)
            .map_or(0.0, |quota| {
                let until_reset = quota.resets.duration_since(now).as_secs_f64().clamp(0.0, 3600.0);
                // Half of what is left stays for the user's other tools.
                let refreshes_left = (quota.remaining / 2 / cost.max(4)).max(1);
                (until_reset / refreshes_left as f64).max(wished.as_secs_f64() * 4.0)
            });
        wished.max(Duration::try_from_secs_f64(to_refill.max(to_spare_quota)).unwrap_or(wished))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::Quota;

    #[test]
    fn an_eager_watch_stays_under_a_thousand_requests_an_hour() {
        let mut pace = Pace::new(Some(Duration::from_secs(1)));
        let (start, mut elapsed, mut charged) = (Timestamp::UNIX_EPOCH, Duration::ZERO, 0);
        while elapsed < Duration::from_secs(3600) {
            charged += 12;
            elapsed += pace.pause(Usage { charged, quota: None }, true, start + elapsed);
        }
        assert!((900..=1000).contains(&charged), "{charged}");
    }

    #[test]
    fn it_slows_down_at_a_tenth_of_the_quota() {
        let now = Timestamp::UNIX_EPOCH;
        let pause = |remaining| {
            let quota = Quota { limit: 5000, remaining, resets: now + Duration::from_secs(1800) };
            Pace::new(None).pause(Usage { charged: 0, quota: Some(quota) }, true, now)
        };
        assert_eq!([pause(501), pause(500), pause(0)], [15, 60, 1800].map(Duration::from_secs));
    }
}
