//! What changed between two looks at a pull request.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;

use crate::model::{Check, Listing, State, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    New,
    Fixed,
    StillFailing,
}

impl Change {
    pub fn is_news(self) -> bool {
        self != Self::StillFailing
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Fixed => "fixed",
            Self::StillFailing => "still failing",
        }
    }
}

/// A change, or none, for each check of the later listing.
#[derive(Debug, Default)]
pub struct Changes(Vec<Option<Change>>);

impl Changes {
    /// Checks are matched by workflow and name, since a push or a re-run changes their ids.
    pub fn between(before: &Listing, after: &Listing) -> Self {
        fn key(check: &Check) -> (&Option<Text>, &Text) {
            (&check.workflow, &check.name)
        }
        let worst: HashMap<_, State> =
            before.checks.iter().map(|check| (key(check), check.state)).into_grouping_map().min();
        let failing: HashMap<_, State> =
            after.checks.iter().map(|check| (key(check), check.state)).into_grouping_map().min();
        let change = |check: &Check| match (worst.get(&key(check)), check.state) {
            (Some(State::Failed), State::Failed) => Some(Change::StillFailing),
            (_, State::Failed) => Some(Change::New),
            (Some(State::Failed), State::Passed) if failing.get(&key(check)) == Some(&State::Passed) => {
                Some(Change::Fixed)
            }
            _ => None,
        };
        Self(after.checks.iter().map(change).collect())
    }

    pub fn of(&self, position: usize) -> Option<Change> {
        *self.0.get(position)?
    }

    pub fn count(&self, change: Change) -> usize {
        self.0.iter().filter(|found| **found == Some(change)).count()
    }

    pub fn has_news(&self) -> bool {
        self.0.iter().flatten().any(|change| change.is_news())
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [Change::New, Change::Fixed, Change::StillFailing]
            .map(|change| format!("{} {}", self.count(change), change.name()));
        formatter.write_str(&counts.join(", "))
    }
}
