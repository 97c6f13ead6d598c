//! Which needs have been asked for, and when an answer is too old to keep.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::model::Need;

/// Issues, searches and the base branch change seldom, so a watch asks about them only this often.
const SLOW_REFRESH: Duration = Duration::from_secs(300);

/// A job's log can be missing for a moment after the job ends, so a failure is asked about again on this many refreshes.
const QUICK_RETRIES: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    UnderWay,
    Answered { at: Instant, failed: bool },
    Expired,
}

struct Entry {
    status: Status,
    times_asked: u32,
}

#[derive(Default)]
pub struct Ledger {
    entries: HashMap<Need, Entry>,
    logs_under_way: usize,
}

impl Ledger {
    /// Notes that `need` is being fetched. False when it already is, or has a good enough answer.
    pub fn ask(&mut self, need: &Need) -> bool {
        if self.entries.get(need).is_some_and(|entry| entry.status != Status::Expired) {
            return false;
        }
        let entry = self.entries.entry(need.clone()).or_insert(Entry { status: Status::Expired, times_asked: 0 });
        *entry = Entry { status: Status::UnderWay, times_asked: entry.times_asked + 1 };
        self.logs_under_way += usize::from(matches!(need, Need::Log(_)));
        true
    }

    pub fn answer(&mut self, need: &Need, failed: bool) {
        if let Some(entry) = self.entries.get_mut(need) {
            entry.status = Status::Answered { at: Instant::now(), failed };
            self.logs_under_way -= usize::from(matches!(need, Need::Log(_)));
        }
    }

    pub fn is_answered(&self, need: &Need) -> bool {
        self.entries.get(need).is_some_and(|entry| matches!(entry.status, Status::Answered { .. }))
    }

    pub fn logs_under_way(&self) -> usize {
        self.logs_under_way
    }

    /// Lets the answers that may have changed be asked for again.
    pub fn expire(&mut self, in_full: bool) {
        for (need, entry) in &mut self.entries {
            let Status::Answered { at, failed } = entry.status else { continue };
            let is_due = in_full || at.elapsed() >= SLOW_REFRESH;
            let has_expired = match need {
                _ if failed => is_due || entry.times_asked <= QUICK_RETRIES,
                Need::Comments => true,
                Need::Issue(_)
                | Need::Search(_)
                | Need::KnownBuildErrors
                | Need::BaseChecks(_)
                | Need::MergeBase(_) => is_due,
                Need::TestLists | Need::TestSource(_) | Need::ChangedFiles(_) => in_full,
                Need::RunnerLabels(_) | Need::Annotations(_) | Need::Log(_) | Need::History(_) => false,
            };
            if has_expired {
                entry.status = Status::Expired;
            }
        }
    }

    pub fn retain(&mut self, wanted: impl Fn(&Need) -> bool) {
        self.entries.retain(|need, entry| entry.status == Status::UnderWay || wanted(need));
    }
}
