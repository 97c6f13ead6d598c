//! Notes about tests that are kept in the repository itself.

use serde::{Deserialize, Serialize};

use super::{IssueRef, Link, Text};

/// A test that the tree disables or expects to fail, with the issue given as the reason. Context, never an excuse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub test: Text,
    pub issue: IssueRef,
    /// The address as written, or from a configured tracker.
    pub url: Option<Link>,
    pub file: Text,
    /// What the marker does: "disabled on amd_windows", "XFAIL".
    pub effect: Text,
}

/// YAML files in the repository that list disabled tests.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestList {
    /// A glob, from the repository's root.
    pub files: String,
    /// The file that defines the anchors which `files` use.
    pub prelude: Option<String>,
}
