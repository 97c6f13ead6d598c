//! Tests an issue against a failure. Any doubt keeps the failure open.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;

use super::naming::Names;
use super::quoting::QuotedErrors;
use super::signatures::DisabledTest;
use super::whereabouts::{IssuePlatforms, Places};
use super::{Failure, Identity, blame};
use crate::facets::{Platforms, Rules};
use crate::model::{Check, Issue, IssueRef, IssueState, Pull, Text};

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
            Self::Disputed => "a comment disputes it",
            Self::Unchecked => "evidence needed to confirm it could not be fetched",
        })
    }
}

/// What one issue says, worked out once however many failures it is held against.
pub struct Reading {
    /// The failing tests that it is about, each with the platforms that it lists beside that test.
    pub tests: HashMap<Text, Places>,
    pub disabled: Option<DisabledTest>,
    errors: OnceCell<QuotedErrors>,
    platforms: OnceCell<IssuePlatforms>,
}

impl Reading {
    pub fn disables(&self, test: &str) -> bool {
        self.disabled.as_ref().is_some_and(|disabled| {
            disabled.is(test) || (disabled.is_function_of(test) && self.tests.contains_key(test))
        })
    }
}

pub struct IssueReader<'a> {
    rules: &'a Rules,
    failures: &'a [&'a Failure],
    tests: OnceCell<Names<'a>>,
    errors: OnceCell<Vec<&'a Failure>>,
    readings: RefCell<HashMap<IssueRef, Rc<Reading>>>,
}

impl<'a> IssueReader<'a> {
    pub fn new(rules: &'a Rules, failures: &'a [&'a Failure]) -> Self {
        Self { rules, failures, tests: OnceCell::new(), errors: OnceCell::new(), readings: RefCell::default() }
    }

    /// The tests that fail on this commit.
    pub fn tests(&self) -> &Names<'a> {
        self.tests
            .get_or_init(|| Names::of_tests(self.failures.iter().filter_map(|failure| Some(&failure.test()?.name))))
    }

    pub fn reading(&self, issue: &Issue) -> Rc<Reading> {
        let mut readings = self.readings.borrow_mut();
        let read = || {
            let blamed = blame::blamed(issue, self.tests()).into_iter();
            Rc::new(Reading {
                tests: blamed
                    .map(|(test, rows)| {
                        (test, Places::new(&rows.join("\n").replace('`', ""), |text| self.platforms_in(text)))
                    })
                    .collect(),
                disabled: DisabledTest::of(issue),
                errors: OnceCell::new(),
                platforms: OnceCell::new(),
            })
        };
        readings.entry(issue.id.clone()).or_insert_with(read).clone()
    }

    pub fn is_about_any_failure(&self, issue: &Issue) -> bool {
        let errors = || {
            let errors = self.failures.iter().copied().filter(|failure| matches!(failure.identity, Identity::Error(_)));
            errors.unique_by(|failure| &failure.identity).collect()
        };
        !self.reading(issue).tests.is_empty()
            || self.errors.get_or_init(errors).iter().any(|failure| self.mismatch(issue, failure).is_none())
    }

    /// Why `issue` is not about `failure`; `None` when it names its test or quotes its error.
    pub fn mismatch(&self, issue: &Issue, failure: &Failure) -> Option<Doubt> {
        let reading = self.reading(issue);
        match (&failure.identity, &failure.error) {
            (Identity::Test(name), _) => {
                (!reading.tests.contains_key(name) && !reading.disables(name)).then_some(Doubt::OtherTest)
            }
            (Identity::Error(signature), Some(error)) => {
                let quoted = reading.errors.get_or_init(|| QuotedErrors::new(&issue.title, &issue.body));
                (!quoted.include(error, signature)).then_some(Doubt::OtherError)
            }
            _ if failure.awaited => Some(Doubt::Checking),
            _ if failure.has_log() => Some(Doubt::NothingSpecific),
            _ => Some(Doubt::NoLog),
        }
    }

    /// The doubts that hold even if `issue` is about the failure.
    pub fn standing_doubts(&self, issue: &Issue, pull: Option<&Pull>, failure: &Failure, check: &Check) -> Vec<Doubt> {
        let is_authors_own = pull.is_some_and(|pull| {
            let predates_pull =
                issue.created.zip(pull.created).is_some_and(|(opened, pull_opened)| opened < pull_opened);
            issue.author.is_some() && issue.author == pull.author && !predates_pull
        });
        let reading = self.reading(issue);
        let row = failure.test().and_then(|test| reading.tests.get(&test.name));
        let elsewhere = self.platforms(&reading, issue).elsewhere(row.unwrap_or(&Places::default()), check);
        let doubts = [
            (issue.state == IssueState::Closed).then_some(Doubt::Closed),
            elsewhere.map(Doubt::OtherPlatform),
            is_authors_own.then_some(Doubt::OpenedByAuthor),
        ];
        doubts.into_iter().flatten().collect()
    }

    pub fn names_a_system(&self, issue: &Issue) -> bool {
        self.platforms(&self.reading(issue), issue).names_a_system()
    }

    fn platforms<'r>(&self, reading: &'r Reading, issue: &Issue) -> &'r IssuePlatforms {
        reading.platforms.get_or_init(|| IssuePlatforms::new(issue, self.rules, |text| self.platforms_in(text)))
    }

    fn platforms_in(&self, text: &str) -> Platforms {
        self.rules.in_prose(&self.tests().removed_from(text))
    }
}
