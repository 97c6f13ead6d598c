//! Whether the pull request changes the test or source file that fails.

use std::collections::HashMap;

use super::Failure;
use crate::model::Text;
use crate::scan;

/// The changed paths, by file name without its extension.
pub struct ChangedFiles<'a>(HashMap<&'a str, Vec<&'a Text>>);

impl<'a> ChangedFiles<'a> {
    pub fn new(paths: &'a [Text]) -> Self {
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        paths.iter().for_each(|path| by_stem.entry(stem(path)).or_default().push(path));
        Self(by_stem)
    }

    /// The changed file that holds the failing test or, where no test failed, the error.
    pub fn behind(&self, failure: &Failure) -> Option<&'a Text> {
        let Some(test) = failure.test() else {
            return self.at(scan::source_file(failure.error.as_ref()?)?);
        };
        if let Some(path) = scan::source_file(&test.name) {
            return self.at(path);
        }
        // The name holds no path, so go by where its assertion failed, or by a test file named after its class.
        let located = test.excerpt.iter().chain(&test.error).filter_map(|line| self.at(scan::source_file(&line.text)?));
        let parts = test.name.split(|character: char| !character.is_alphanumeric() && character != '_');
        let namesakes = parts
            .filter(|part| !matches!(*part, "test" | "tests"))
            .filter_map(|part| self.0.get(part))
            .flatten()
            .copied();
        located.chain(namesakes).find(|path| is_test_file(path))
    }

    /// Logs print paths absolute, or relative to a test folder, so either may be the tail of the other.
    fn at(&self, logged: &str) -> Option<&'a Text> {
        let is_same = |changed: &str| components(logged).zip(components(changed)).all(|(one, other)| one == other);
        self.0.get(stem(logged))?.iter().copied().find(|changed| is_same(changed))
    }
}

/// From the file name outwards, as far as the path is spelled out.
fn components(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).take_while(|component| !matches!(*component, "" | "." | ".."))
}

fn stem(path: &str) -> &str {
    components(path).next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

fn is_test_file(path: &str) -> bool {
    let path = path.to_lowercase();
    path.contains("test") || path.contains("spec")
}
