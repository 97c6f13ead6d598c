//! hip-tests' YAML lists: groups of tests, some `disabled` on some targets, with the reason in a field or a comment.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::yaml::{self, Entry, Invalid, Node};
use super::{MarkerError, markers};
use crate::model::Marker;
use crate::refs::Context;
use crate::refs::line::first_bytes;
use crate::refs::reference::references;

const FILE_BYTES: usize = 1 << 20;
const NAME_BYTES: usize = 1000;
const STATES: [&str; 2] = ["disabled", "unsupported"];

/// The markers in one list. `prelude` is the text of the file that defines its anchors.
pub fn test_list_markers(
    file: &str,
    yaml: &str,
    prelude: Option<&str>,
    context: &Context,
) -> Result<Vec<Marker>, MarkerError> {
    let prelude = prelude.unwrap_or_default();
    for (name, text) in [(file.to_owned(), yaml), (format!("the prelude of {file}"), prelude)] {
        if text.len() > FILE_BYTES {
            return Err(MarkerError::TooLarge { file: name.into() });
        }
    }
    let offset = document_lines(prelude).count();
    let lines: Vec<_> = document_lines(prelude).chain(document_lines(yaml)).collect();
    let whole = lines.join("\n");
    let root = yaml::parse(&whole).map_err(|Invalid { line, cause }| {
        let (file, cause) = (file.into(), cause.into());
        match line.unwrap_or(offset + 1) {
            line if line > offset => MarkerError::Invalid { file, line: line - offset, cause },
            line => MarkerError::InvalidPrelude { file, line, cause },
        }
    })?;
    let mut comments = Comments { by_line: yaml::comments(&whole), lines, asked: HashSet::new() };
    let own = root.entries().iter().filter(|group| group.line > offset);
    let mut found = Vec::new();
    for test in own.flat_map(|group| std::iter::once(group).chain(group.value.entries())) {
        for state in STATES {
            let Some(entry) = test.value.get(state) else { continue };
            let Some(effect) = effect(state, entry) else { continue };
            let remarks = comments.take(test);
            let reasons = entry.get("reason").or_else(|| test.value.get("reason")).into_iter().flat_map(Node::texts);
            let texts = reasons.chain(remarks.iter().map(String::as_str));
            let name = first_bytes(&test.key, NAME_BYTES);
            found.extend(markers(file, name, &effect, texts.flat_map(|text| references(text, context))));
        }
    }
    Ok(found)
}

/// Anchors do not outlive their document, so the lines that would part the prelude from the file are blanked.
fn document_lines(text: &str) -> impl Iterator<Item = &str> {
    let parts_documents = |line: &str| matches!(line.split([' ', '\t']).next(), Some("---" | "..." | "%YAML"));
    // YAML also ends a line at a lone carriage return, and comments are matched to tests by the line's number.
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    lines.map(move |line| if parts_documents(line) { "" } else { line })
}

/// Nothing for an entry that switches the test off nowhere.
fn effect(state: &str, entry: &Node) -> Option<String> {
    let targets = entry.get("targets").unwrap_or(entry);
    match (targets, targets.texts().join(", ")) {
        (Node::Flag(true) | Node::Map(_), _) => Some(state.to_owned()),
        (_, targets) => (!targets.is_empty()).then(|| format!("{state} on {targets}")),
    }
}

struct Comments<'a> {
    by_line: BTreeMap<usize, String>,
    lines: Vec<&'a str>,
    asked: HashSet<usize>,
}

impl Comments<'_> {
    /// The comments right above a test's name, beside it, and in its block. Each is given out once.
    fn take(&mut self, test: &Entry) -> Vec<String> {
        let Some((above, [own, below @ ..])) = self.lines.split_at_checked(test.line.saturating_sub(1)) else {
            return Vec::new();
        };
        if !self.asked.insert(test.line) {
            return Vec::new();
        }
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        let heading = || above.iter().rev().take_while(|line| is_comment(line) && indent(line) <= indent(own));
        let is_a_test_commented_out = heading().any(|line| line.contains("disabled: [") || line.ends_with("disabled:"));
        let first = test.line - if is_a_test_commented_out { 0 } else { heading().count() };
        let is_inside = |line: &str| indent(line) > indent(own) && !line.trim().is_empty();
        let block = below.iter().take_while(|line| is_inside(line) || is_comment(line) || line.trim().is_empty());
        let last = test.line + block.positions(|line| is_inside(line)).last().map_or(0, |index| index + 1);
        self.by_line.extract_if(first..=last, |_, _| true).map(|(_, comment)| comment).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::refs::testing::{context, seeded};

    const PRELUDE: &str = "\u{feff}---\nshared:\n  quick: &quick\n    level: [0]\n  off: &off\n    \
                           disabled: {targets: [wsl], reason: GPU-9}\n";

    fn read(yaml: &str) -> Result<Vec<String>, String> {
        let found =
            test_list_markers("list.yaml", yaml, Some(PRELUDE), &context()).map_err(|error| error.to_string())?;
        Ok(found.iter().map(|marker| format!("{} {} {}", marker.test, marker.issue, marker.effect)).collect())
    }

    #[test]
    fn both_schemas_give_markers() {
        let yaml = "\u{feff}---\r\nmemory:\r\n  Copy:\r\n    <<: *quick\r\n    # Waits for GPU-1\r\n    disabled: [linux, wsl]\r\n\
                    \x20 Fill:\r\n    disabled: [wsl] # https://github.com/a/b/issues/2\r\n  Free:\r\n    disabled:\r\n\
                    \x20     targets: [windows]\r\n      reason: \"hangs, see #3\"\r\n  Map: *off\r\n  Pin: *quick\r\n";
        assert_eq!(
            read(yaml).unwrap(),
            [
                "Copy GPU-1 disabled on linux, wsl",
                "Fill a/b#2 disabled on wsl",
                "Free octo/kit#3 disabled on windows",
                "Map GPU-9 disabled on wsl"
            ]
        );
    }

    #[test]
    fn a_comment_belongs_only_to_its_own_test() {
        let yaml = "g:\n  A:\n    disabled: [x]\n  # GPU-1\n  B:\n    disabled: [x]\n    # GPU-2\n  C:\n    disabled: [x]\n  \
                    D:\n    # GPU-3\n    disabled: []\n  # Old:\n  #   disabled: [x] GPU-4\n  E:\n    disabled: [x]\n    \
                    tags: ['a # GPU-5']";
        assert_eq!(read(yaml).unwrap(), ["B GPU-1 disabled on x", "B GPU-2 disabled on x"]);
    }

    #[test]
    fn the_way_a_file_is_saved_changes_nothing() {
        let clean = "---\ng:\n  A:\n    # Café, GPU-1\n    disabled: [x]\n  B:\n    disabled: [y]\n    reason: GPU-2\n";
        for (plain, saved) in [
            ("\n", "\r\n"),
            ("\n", "\r"),
            ("\n", "\n\n"),
            ("---", "---\t"),
            ("disabled", "Disabled"),
            ("reason", "REASON"),
        ] {
            let found = read(&clean.replace(plain, saved)).unwrap();
            assert_eq!(found, ["A GPU-1 disabled on x", "B GPU-2 disabled on y"], "{saved:?}");
        }
    }

    #[test]
    fn a_reason_is_read_only_to_its_first_references() {
        let yaml = format!("g:\n  A:\n    disabled: [x]\n    reason: {}GPU-2", "GPU-1 ".repeat(100));
        assert_eq!(read(&yaml).unwrap(), ["A GPU-1 disabled on x"]);
    }

    #[test]
    fn duplicate_keys_and_empty_files_are_tolerated() {
        let yaml = "g:\n  A: *quick\n  A:\n    disabled: [x]\n    disabled: [y] # GPU-1\n";
        assert_eq!(read(yaml).unwrap(), ["A GPU-1 disabled on y"]);
        assert_eq!(test_list_markers("list.yaml", "", None, &context()), Ok(Vec::new()));
    }

    #[test]
    fn an_error_gives_the_files_own_line() {
        let error = read("---\ng:\n  A: *missing\n").unwrap_err();
        assert!(error.starts_with("list.yaml, line 3: ") && error.matches("line").count() == 1, "{error}");
        let error = test_list_markers("list.yaml", "g: 1", Some("a: 1\nb: *c\n"), &context()).unwrap_err();
        assert!(matches!(error, MarkerError::InvalidPrelude { line: 2, .. }), "{error}");
    }

    #[test]
    fn size_and_aliases_are_bounded() {
        assert_eq!(read(&"# padding\n".repeat(110_000)).unwrap_err(), "list.yaml is larger than 1 MB");
        let levels = (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
        assert!(read(&format!("a0: &a0 [x]\n{}", levels.collect::<String>())).is_err());
        assert!(read(&format!("a: &a {}\nb: [{}]", "x".repeat(200_000), "*a,".repeat(1000))).is_err());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_gives_markers_of_its_own_or_an_error(
            yaml in r"( {0,4}(A:|g:|disabled:|- x|<<:|é)? ?(\[x\]|\*off|\{|# GPU-1|\|)?\r?\n){0,12}",
        ) {
            for marker in read(&yaml).unwrap_or_default() {
                prop_assert!(marker.contains(" GPU-"), "{}", marker);
            }
        }
    }
}
