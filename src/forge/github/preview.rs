//! Shows the pages of check runs that have arrived while the others are on their way.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::GitHub;
use super::assemble::Assembly;
use super::surroundings::Surroundings;
use super::wire::CheckRun;
use crate::forge::Preview;
use crate::forge::rest::Head;
use crate::model::Listing;

pub struct Previewer<'a> {
    github: &'a GitHub,
    head: &'a Head,
    preview: Preview<'a>,
    expected: Option<usize>,
    pub surroundings: OnceLock<Surroundings>,
    /// The check runs so far, and how many there were when last shown.
    arrived: Mutex<(Vec<CheckRun>, usize)>,
}

impl<'a> Previewer<'a> {
    pub fn new(github: &'a GitHub, head: &'a Head, preview: Preview<'a>, expected: Option<usize>) -> Self {
        Self { github, head, preview, expected, surroundings: OnceLock::new(), arrived: Mutex::default() }
    }

    pub fn show(&self, page: &[CheckRun]) {
        let Some(preview) = self.preview else { return };
        let (check_runs, shown) = &mut *self.arrived.lock().unwrap_or_else(PoisonError::into_inner);
        check_runs.extend_from_slice(page);
        // Showing only after growth by a fixed share keeps the work in step with the size of the list.
        let Some(surroundings) = self.surroundings.get().filter(|_| check_runs.len() > *shown + *shown / 8) else {
            return;
        };
        *shown = check_runs.len();
        let assembly = Assembly {
            surroundings,
            check_runs,
            attempts: &HashMap::new(),
            deployments: &HashMap::new(),
            is_complete: false,
        };
        let listing = self.github.listing_of(self.head, &assembly);
        preview(Listing { awaiting: Some(self.expected.unwrap_or_default().max(listing.checks.len())), ..listing });
    }
}
