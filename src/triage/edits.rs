//! Whether the pull request changes the test or source file that fails.

use std::collections::HashMap;

use itertools::Itertools;

use super::Failure;
use crate::model::Text;
use crate::scan;

/// The changed paths, by the subject of their file's name.
pub struct ChangedFiles<'a>(HashMap<String, Vec<&'a Text>>);

impl<'a> ChangedFiles<'a> {
    pub fn new(paths: &'a [Text]) -> Self {
        let mut by_subject: HashMap<_, Vec<_>> = HashMap::new();
        paths.iter().for_each(|path| by_subject.entry(subject(stem(path))).or_default().push(path));
        Self(by_subject)
    }

    /// The changed file that holds the failing test or, where no test failed, the error.
    pub fn behind(&self, failure: &Failure) -> Option<&'a Text> {
        if self.0.is_empty() {
            return None;
        }
        let Some(test) = failure.test() else {
            return self.at(scan::source_file(failure.error.as_ref()?)?);
        };
        let whole = scan::whole_name(&test.name);
        let named = scan::source_file(&test.name);
        let own_file = self.at(whole).or_else(|| self.at(named?));
        if own_file.is_some() || (named.is_some() && whole != test.name.as_str()) {
            return own_file;
        }
        // The name holds no path, so go by where its assertion failed, or by a test file named after its class.
        let places =
            test.excerpt.iter().chain(&test.error).filter_map(|line| scan::source_file(&line.text)).collect_vec();
        // Rust keeps unit tests in the file that they test.
        let holds_tests = |path: &&Text| is_test_file(path) || (path.ends_with(".rs") && whole.contains("tests::"));
        let located = places.iter().filter_map(|place| self.at(place)).find(holds_tests);
        let parts = whole.split(|character: char| !character.is_alphanumeric() && character != '_');
        let is_elsewhere = places.iter().any(|place| is_test_file(place));
        let mut namesakes = parts.flat_map(|part| {
            let files = self.0.get(&subject(part)).into_iter().flatten().copied();
            files.filter(move |path| !subject(part).is_empty() && (!is_elsewhere || stem(path) == part))
        });
        located.or_else(|| namesakes.find(|path| is_test_file(path)))
    }

    /// Logs print paths absolute, or relative to a test folder, so either may be the tail of the other.
    fn at(&self, logged: &str) -> Option<&'a Text> {
        let is_same = |changed: &str| components(logged).zip(components(changed)).all(|(one, other)| one == other);
        self.0.get(&subject(stem(logged)))?.iter().copied().find(|changed| is_same(changed))
    }
}

/// From the file name outwards, as far as the path is spelled out.
fn components(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).take_while(|component| !matches!(*component, "" | "." | ".."))
}

fn stem(path: &str) -> &str {
    components(path).next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

/// The same for `pool_test`, `TestPool` and `Pool`.
fn subject(name: &str) -> String {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let bare = ["unittests", "unittest", "tests", "test", "spec"].iter().find_map(|word| name.strip_suffix(word));
    bare.unwrap_or(&name).trim_start_matches("test").into()
}

fn is_test_file(path: &str) -> bool {
    let path = path.to_lowercase();
    path.contains("test") || path.contains("spec")
}
