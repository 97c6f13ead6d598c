//! One consistent picture of a session, for the screen or a report.

use std::sync::Arc;

use crate::forge::Abilities;
use crate::model::{IssueRef, Link, Listing, Mark};
use crate::refs;
use crate::store::Settings;
use crate::triage::{Changes, Triage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freshness {
    Live,
    /// Some of it is from the last look, and is being confirmed.
    Stored,
    Offline,
    Demo,
}

impl Freshness {
    /// Why nothing can be posted or re-run, if so.
    pub fn why_read_only(self) -> Option<&'static str> {
        match self {
            Self::Live | Self::Stored => None,
            Self::Offline => Some("that needs the network; leave out --offline"),
            Self::Demo => Some("the demo changes nothing; name a real pull request"),
        }
    }
}

/// What changed since an earlier listing: the last look, or the last one before a push.
pub struct Since {
    pub listing: Arc<Listing>,
    pub changes: Changes,
}

pub struct View {
    pub listing: Arc<Listing>,
    pub triage: Triage,
    pub settings: Arc<Settings>,
    pub marks: Vec<Arc<Mark>>,
    /// How many facts are still on their way.
    pub waiting: usize,
    pub freshness: Freshness,
    pub since: Option<Since>,
    pub abilities: Abilities,
}

impl View {
    /// Whether the findings may still change without anything new happening on the forge.
    pub fn is_loading(&self) -> bool {
        self.waiting > 0 || self.listing.awaiting.is_some() || self.freshness == Freshness::Stored
    }

    /// An issue as a user types it: `12`, `#12`, `owner/repo#12`, its address, or a tracker's key.
    pub fn parse_issue(&self, typed: &str) -> Option<IssueRef> {
        let typed = typed.trim();
        if let Ok(number @ 1..) = typed.trim_start_matches('#').parse() {
            return Some(IssueRef::Forge { repo: self.listing.repo().clone(), number });
        }
        let context =
            refs::Context { repo: self.listing.repo(), site: &self.listing.site, trackers: &self.settings.trackers };
        let by_address = || Some(refs::mentions(Link::parse(typed)?.as_str(), &context).pop()?.issue);
        typed.parse().ok().or_else(|| IssueRef::tracker(&typed.to_uppercase())).or_else(by_address)
    }

    /// `since`, when there is something to tell.
    pub fn news(&self) -> Option<&Since> {
        self.since.as_ref().filter(|since| since.changes.has_news() || since.listing.commit != self.listing.commit)
    }
}
