//! Notes in the repository that tie a disabled or expectedly failing test to an issue.

mod lit;
mod test_list;
mod yaml;

use itertools::Itertools;

use super::reference::Reference;
use crate::model::{Marker, Text};

pub use lit::lit_markers;
pub use test_list::test_list_markers;

/// Keeps the result in step with the input, however often an alias repeats a long reason.
const MOST_ISSUES: usize = 8;
const MOST_REFERENCES: usize = 32;
const EFFECT_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MarkerError {
    #[error("{file} is larger than 1 MB")]
    TooLarge { file: Text },
    #[error("{file}, line {line}: {cause}")]
    Invalid { file: Text, line: usize, cause: Text },
    #[error("the prelude of {file}, line {line}: {cause}")]
    InvalidPrelude { file: Text, line: usize, cause: Text },
}

fn markers(file: &str, test: &str, effect: &str, references: impl Iterator<Item = Reference>) -> Vec<Marker> {
    let distinct = references.take(MOST_REFERENCES).unique_by(|reference| reference.issue.clone()).take(MOST_ISSUES);
    let effect = super::line::first_bytes(effect, EFFECT_BYTES);
    distinct
        .map(|Reference { issue, url, .. }| Marker {
            test: test.into(),
            issue,
            url,
            file: file.into(),
            effect: effect.into(),
        })
        .collect()
}
