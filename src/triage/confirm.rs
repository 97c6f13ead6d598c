//! Tests an issue against a failure. Any doubt keeps the failure open.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;

use super::naming::{Names, QuotedErrors};
use super::{Failure, Identity};
use crate::facets::{Platforms, Rules, refines};
use crate::model::{Facets, Issue, IssueRef, IssueState, Pull, Tag, Text, facet};
use crate::refs;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// Evidence is still on its way.
    Checking,
    Unreadable,
    OutsideTracker,
    Closed,
    NoLog,
    /// The log holds no test or specific error that an issue could name.
    NothingSpecific,
    OtherTest,
    OtherError,
    /// Holds the platforms that the issue is about.
    OtherPlatform(Text),
    OpenedByAuthor,
    FixedHere,
    TestEdited,
    Disputed,
    /// A fact that could have raised a doubt was not fetched.
    Unchecked,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Checking => "still being checked",
            Self::Unreadable => "the issue could not be read",
            Self::OutsideTracker => "it is in an outside tracker",
            Self::Closed => "the issue is no longer open",
            Self::NoLog => "there is no log to compare",
            Self::NothingSpecific => "there is no test or specific error to compare",
            Self::OtherTest => "the issue does not name this test",
            Self::OtherError => "the issue does not quote this error",
            Self::OtherPlatform(platforms) => {
                return write!(formatter, "the issue is about another platform ({platforms})");
            }
            Self::OpenedByAuthor => "the PR's author opened the issue after the PR",
            Self::FixedHere => "this PR says that it fixes the issue",
            Self::TestEdited => "this PR edits the test",
            Self::Disputed => "a later comment disputes it",
            Self::Unchecked => "evidence needed to confirm it could not be fetched",
        })
    }
}

/// The facets that say where something runs.
pub const PLATFORM_FACETS: [&str; 4] = [facet::ADAPTER, facet::COMPILER, facet::OS, facet::ARCH];

/// What one issue says, worked out once however many failures it is held against.
struct Reading {
    tests: HashSet<Text>,
    errors: OnceCell<QuotedErrors>,
    platforms: OnceCell<[Platforms; 2]>,
}

pub struct IssueReader<'a> {
    rules: &'a Rules,
    failures: &'a [&'a Failure],
    tests: OnceCell<Names>,
    readings: RefCell<HashMap<IssueRef, Rc<Reading>>>,
}

impl<'a> IssueReader<'a> {
    pub fn new(rules: &'a Rules, failures: &'a [&'a Failure]) -> Self {
        Self { rules, failures, tests: OnceCell::new(), readings: RefCell::default() }
    }

    /// The tests that fail on this commit.
    pub fn tests(&self) -> &Names {
        self.tests
            .get_or_init(|| Names::of_tests(self.failures.iter().filter_map(|failure| Some(&failure.test()?.name))))
    }

    fn reading(&self, issue: &Issue) -> Rc<Reading> {
        let mut readings = self.readings.borrow_mut();
        let read = || {
            let tests = self
                .tests()
                .found_in(&issue.title)
                .into_iter()
                .chain(self.tests().found_in_body(&issue.body))
                .collect();
            Rc::new(Reading { tests, errors: OnceCell::new(), platforms: OnceCell::new() })
        };
        readings.entry(issue.id.clone()).or_insert_with(read).clone()
    }

    pub fn names_any_test(&self, issue: &Issue) -> bool {
        !self.reading(issue).tests.is_empty()
    }

    /// Why `issue` is not about `failure`; `None` when it names its test or quotes its error.
    pub fn mismatch(&self, issue: &Issue, failure: &Failure) -> Option<Doubt> {
        let reading = self.reading(issue);
        match (&failure.identity, &failure.error) {
            (Identity::Test(name), _) => (!reading.tests.contains(name)).then_some(Doubt::OtherTest),
            (Identity::Error(_), Some(error)) => {
                let quoted = reading.errors.get_or_init(|| QuotedErrors::new(&issue.title, &issue.body));
                (!quoted.include(error)).then_some(Doubt::OtherError)
            }
            _ if failure.awaited => Some(Doubt::Checking),
            _ if failure.has_log() => Some(Doubt::NothingSpecific),
            _ => Some(Doubt::NoLog),
        }
    }

    /// The doubts that hold even if `issue` is about the failure.
    pub fn standing_doubts(&self, issue: &Issue, pull: Option<&Pull>, facets: &Facets) -> Vec<Doubt> {
        let is_authors_own = pull.is_some_and(|pull| {
            let predates_pull =
                issue.created.zip(pull.created).is_some_and(|(opened, pull_opened)| opened < pull_opened);
            issue.author.is_some() && issue.author == pull.author && !predates_pull
        });
        let reading = self.reading(issue);
        let [headline, body] = reading.platforms.get_or_init(|| self.platforms(issue));
        let elsewhere = PLATFORM_FACETS.iter().find_map(|name| other_platform(name, headline, body, facets));
        let doubts = [
            (issue.state == IssueState::Closed).then_some(Doubt::Closed),
            elsewhere,
            is_authors_own.then_some(Doubt::OpenedByAuthor),
        ];
        doubts.into_iter().flatten().collect()
    }

    /// What the title and any `Platforms:` line say, then what the rest of the prose says.
    fn platforms(&self, issue: &Issue) -> [Platforms; 2] {
        let prose = refs::prose_of(&issue.body);
        let declared = prose.lines().filter(|line| line.trim_start().to_lowercase().starts_with("platforms:"));
        let headline = std::iter::once(issue.title.as_str()).chain(declared).join("\n");
        [headline, prose].map(|text| self.rules.in_prose(&self.tests().removed_from(&text)))
    }
}

fn other_platform(name: &str, headline: &Platforms, body: &Platforms, check: &Facets) -> Option<Doubt> {
    // A version on one side alone decides nothing.
    let is_same = |one: &Tag, other: &Tag| {
        one.value == other.value
            && one.detail.iter().zip(&other.detail).all(|(one, other)| refines(one, other) || refines(other, one))
    };
    let runs_on =
        |platforms: &Facets| platforms.of(name).any(|platform| check.of(name).any(|own| is_same(platform, own)));
    let listed = |platforms: &Facets| platforms.of(name).map(Tag::exact).join(", ");
    if let Some(source) =
        [headline, body].into_iter().find(|source| runs_on(&source.excluded) && !runs_on(&source.named))
    {
        return Some(Doubt::OtherPlatform(format!("not {}", listed(&source.excluded)).into()));
    }
    // A title that names an adapter or system binds even a check that names none. A word in the body may only say where
    // the reporter happened to be, so it counts against another value but not another version.
    let (named, is_elsewhere) = if headline.named.lacks(name) {
        (&body.named, !check.lacks(name) && !body.named.values(name).any(|value| check.has(name, value)))
    } else {
        (
            &headline.named,
            (!check.lacks(name) || [facet::ADAPTER, facet::OS].contains(&name)) && !runs_on(&headline.named),
        )
    };
    (is_elsewhere && !named.lacks(name)).then(|| Doubt::OtherPlatform(listed(named).into()))
}
