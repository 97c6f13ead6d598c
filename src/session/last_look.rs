//! What was fetched last, kept for `--offline` and for the screen's first frame.

use crate::model::{Facts, Listing, Locator, Repo, Target};
use crate::store::Cache;

fn key(kind: &str, repo: &Repo, rest: &impl serde::Serialize) -> String {
    format!("{kind} {} {}", repo.to_string().to_lowercase(), serde_json::to_string(rest).unwrap_or_default())
}

/// What `locator` turned out to mean the last time.
pub fn target(cache: &Cache, repo: &Repo, locator: &Locator) -> Option<Target> {
    locator.as_target(repo).or_else(|| cache.read(&key("target", repo, locator)))
}

pub fn store_target(cache: &Cache, repo: &Repo, locator: &Locator, target: &Target) {
    if locator.as_target(repo).is_none() {
        cache.write(&key("target", repo, locator), target);
    }
}

pub fn listing(cache: &Cache, target: &Target) -> Option<Listing> {
    cache.read(&key("listing", &target.repo, &target.subject))
}

pub fn store_listing(cache: &Cache, target: &Target, listing: &Listing) {
    cache.write(&key("listing", &target.repo, &target.subject), listing);
}

/// They may be older than the listing, which is safe: a fact that depends on a commit is keyed by it.
pub fn facts(cache: &Cache, target: &Target) -> Facts {
    cache.read(&key("facts", &target.repo, &target.subject)).unwrap_or_default()
}

pub fn store_facts(cache: &Cache, target: &Target, facts: &Facts) {
    cache.write(&key("facts", &target.repo, &target.subject), facts);
}
