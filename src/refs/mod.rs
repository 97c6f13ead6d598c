//! What people wrote about failures: issue links in comments, signature issues, and markers in the tree.
//!
//! A comment goes from `markdown` (lines that know their lead-in) through `sentence` (plain words) to `stance` (what
//! the words say of each reference) and `about` (which jobs they mean). `docs/links.md` gives the rules.

mod about;
mod cues;
mod line;
mod markdown;
mod markers;
mod mention;
mod neighbours;
mod prose;
mod reference;
mod sentence;
mod signature;
mod stance;
mod words;

use url::Url;

use crate::model::{Repo, Trackers};

pub use markers::{MarkerError, lit_markers, test_list_markers};
pub use mention::{mentions, offers_known_issue};
pub use prose::prose_of;
pub use reference::may_hold_reference;
pub use signature::{ErrorMatcher, KNOWN_BUILD_ERROR, MOST_PARTS, Signature, signature};

/// Where a text was written, which decides what its references mean.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub repo: &'a Repo,
    /// The forge's web root, such as `https://github.com/`.
    pub site: &'a Url,
    pub trackers: &'a Trackers,
}

#[cfg(test)]
mod testing {
    use std::sync::LazyLock;

    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::model::{Issue, IssueState};

    pub fn context() -> Context<'static> {
        static HOME: LazyLock<(Repo, Url, Trackers)> = LazyLock::new(|| {
            let trackers = Trackers([("GPU".into(), "https://bugs.example.com/{key}".into())].into());
            ("octo/kit".parse().unwrap(), "https://github.com/".parse().unwrap(), trackers)
        });
        Context { repo: &HOME.0, site: &HOME.1, trackers: &HOME.2 }
    }

    pub fn issue(title: &str, labels: &[&str], body: &str) -> Issue {
        Issue {
            id: "octo/kit#1".parse().unwrap(),
            title: title.into(),
            body: crate::model::Text::block(body),
            state: IssueState::Open,
            url: None,
            author: None,
            created: None,
            labels: labels.iter().map(|&label| label.into()).collect(),
        }
    }

    pub fn seeded() -> Config {
        Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
    }
}
