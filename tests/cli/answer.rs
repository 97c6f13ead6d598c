//! The JSON of `list` and `note`, by the names that it promises to keep.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;

use crate::support::{Output, PULL, User};

#[derive(Debug, PartialEq, Deserialize)]
pub struct Answer {
    pub schema: u32,
    pub head: String,
    pub problems: Vec<String>,
    pub checks: Vec<Check>,
    #[serde(default)]
    pub untested: Vec<String>,
    #[serde(default)]
    pub references: Vec<Reference>,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Check {
    pub id: String,
    pub name: String,
    pub workflow: Option<String>,
    pub state: String,
    pub required: bool,
    pub url: Option<String>,
    pub facets: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Reference {
    pub issue: String,
    pub role: String,
    pub url: Option<String>,
    pub state: String,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Finding {
    pub cause: String,
    pub open: bool,
    pub checks: Vec<String>,
    pub tests: Vec<String>,
    pub error: Option<String>,
    pub issues: Vec<String>,
    pub suggested: Vec<String>,
    pub markers: Vec<Marker>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Marker {
    pub issue: Option<String>,
    pub file: String,
}

impl From<Output> for Answer {
    #[track_caller]
    fn from(output: Output) -> Self {
        serde_json::from_value(output.json()).unwrap()
    }
}

#[track_caller]
pub fn list(user: &User) -> Answer {
    user.run(&["list", PULL, "--json"]).into()
}

#[track_caller]
pub fn note(user: &User) -> Answer {
    user.run(&["note", PULL, "--json"]).into()
}

impl Answer {
    #[track_caller]
    pub fn check(&self, name: &str) -> &Check {
        self.checks.iter().find(|check| check.name == name).unwrap_or_else(|| panic!("no `{name}` in {self:#?}"))
    }

    pub fn names(&self, ids: &[String]) -> Vec<&str> {
        self.checks.iter().filter(|check| ids.contains(&check.id)).map(|check| &*check.name).sorted().collect()
    }

    #[track_caller]
    pub fn finding(&self, test: &str) -> &Finding {
        let of_test = self.findings.iter().filter(|finding| finding.tests.iter().any(|name| name == test));
        of_test.exactly_one().unwrap_or_else(|_| panic!("not one finding for `{test}` in {:#?}", self.findings))
    }

    /// Each check as its state and name, in the order given.
    pub fn rows(&self) -> Vec<String> {
        self.checks.iter().map(|check| format!("{} {}", check.state, check.name)).collect()
    }

    #[track_caller]
    pub fn assert_problem(&self, words: &str) {
        assert!(self.problems.iter().any(|problem| problem.contains(words)), "no `{words}` in {:#?}", self.problems);
    }

    /// Each finding as its cause and its checks' names, sorted.
    pub fn causes(&self) -> Vec<String> {
        let line = |finding: &Finding| format!("{}: {}", finding.cause, self.names(&finding.checks).join(", "));
        self.findings.iter().map(line).sorted().collect()
    }
}
