//! Issues that name their failure in a form that a tool can match, and that a maintainer has labelled.

use pulldown_cmark::{Event, Tag, TagEnd};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::markdown::events;
use crate::model::{Issue, Text};

pub const KNOWN_BUILD_ERROR: &str = "Known Build Error";

pub const MOST_PARTS: usize = 16;
const PATTERN_BYTES: usize = 4096;
const COMPILED_BYTES: usize = 2 << 20;
/// A block has a handful of brackets; many more could only be there to exhaust the parser's stack.
const MOST_BRACKETS: usize = 128;

#[derive(Clone, Debug)]
pub enum Signature {
    DisabledTest { test: Text, class: Option<Text> },
    KnownBuildError(ErrorMatcher),
}

pub fn signature(issue: &Issue) -> Option<Signature> {
    let is_build_error = issue.labels.iter().any(|label| label.trim().eq_ignore_ascii_case(KNOWN_BUILD_ERROR));
    let matcher = is_build_error.then(|| ErrorMatcher::in_body(&issue.body)).flatten();
    matcher.map(Signature::KnownBuildError).or_else(|| disabled_test(&issue.title).filter(|_| !issue.labels.is_empty()))
}

fn disabled_test(title: &str) -> Option<Signature> {
    let named = title.trim().strip_prefix("DISABLED ")?.trim_start();
    let (test, suite) = named.split_once(' ').unwrap_or((named, ""));
    // Anything else after the name makes it a sentence or a job's name: "DISABLED pull / linux".
    let class = match suite.trim() {
        "" => None,
        suite => {
            let path = suite.strip_prefix('(')?.strip_suffix(')').filter(|path| !path.contains(' '))?;
            path.rsplit('.').find(|part| *part != test && !matches!(*part, "" | "__main__"))
        }
    };
    Some(Signature::DisabledTest { test: test.into(), class: class.map(Text::from) })
}

/// The error that a `Known Build Error` issue describes: one or more parts, for lines in that order.
#[derive(Clone, Debug)]
pub struct ErrorMatcher(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Message(String),
    Pattern(Regex),
}

impl Part {
    fn pattern(source: &str) -> Option<Self> {
        let compile = || RegexBuilder::new(source).size_limit(COMPILED_BYTES).build().ok();
        (source.len() <= PATTERN_BYTES).then(compile)?.map(Self::Pattern)
    }

    fn matches(&self, line: &str) -> bool {
        match self {
            Self::Message(message) => line.contains(message),
            Self::Pattern(pattern) => pattern.is_match(line),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Block {
    #[serde(alias = "errorMessage")]
    error_message: Option<Strings>,
    #[serde(alias = "errorPattern")]
    error_pattern: Option<Strings>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Strings {
    One(String),
    Many(Vec<String>),
}

fn filled(strings: Option<Strings>) -> Vec<String> {
    let mut strings = match strings {
        Some(Strings::One(string)) => vec![string],
        Some(Strings::Many(strings)) => strings,
        None => Vec::new(),
    };
    strings.retain(|string| !string.trim().is_empty());
    strings
}

impl ErrorMatcher {
    /// Whether each part matches a later line than the part before it.
    pub fn matches(&self, lines: &[&str]) -> bool {
        let mut lines = lines.iter();
        self.0.iter().all(|part| lines.any(|line| part.matches(line)))
    }

    /// Whether every part matches this one line.
    pub fn matches_alone(&self, line: &str) -> bool {
        self.0.iter().all(|part| part.matches(line))
    }

    fn in_body(body: &str) -> Option<Self> {
        let json = code_blocks(body).into_iter().find(|code| {
            let code = code.to_ascii_lowercase();
            code.trim_start().starts_with('{') && (code.contains("errormessage") || code.contains("errorpattern"))
        })?;
        if json.matches(['[', '{']).count() > MOST_BRACKETS {
            return None;
        }
        let block: Block = json5::from_str(&json).ok()?;
        let (messages, patterns) = (filled(block.error_message), filled(block.error_pattern));
        let parts = match (messages.len(), patterns.len()) {
            (1..=MOST_PARTS, _) => messages.into_iter().map(Part::Message).collect(),
            (0, 1..=MOST_PARTS) => patterns.iter().map(|source| Part::pattern(source)).collect::<Option<_>>()?,
            _ => return None,
        };
        Some(Self(parts))
    }
}

fn code_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in events(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(text), Some(code)) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::{issue, seeded};
    use super::*;

    fn disabled(title: &str, labels: &[&str]) -> Option<String> {
        match signature(&issue(title, labels, ""))? {
            Signature::DisabledTest { test, class } => Some(format!("{test} in {}", class.unwrap_or_default())),
            Signature::KnownBuildError(_) => None,
        }
    }

    fn matcher(json: &str) -> Option<ErrorMatcher> {
        let body = format!("A log:\n```\nboom\n```\n<!-- fill this in -->\n```json\n{json}\n```");
        match signature(&issue("Restore breaks", &["known build error"], &body))? {
            Signature::KnownBuildError(matcher) => Some(matcher),
            Signature::DisabledTest { .. } => None,
        }
    }

    #[test]
    fn a_disabled_title_names_its_test_and_class() {
        assert_eq!(disabled("DISABLED test_sum (__main__.TestMath)", &["x"]).unwrap(), "test_sum in TestMath");
        assert_eq!(disabled("DISABLED test_sum (m.TestMath.test_sum)", &["x"]).unwrap(), "test_sum in TestMath");
        assert_eq!(disabled("DISABLED Cache.Evicts", &["x"]).unwrap(), "Cache.Evicts in ");
        assert_eq!(disabled("DISABLED nightly / linux / build", &["x"]), None);
    }

    #[test]
    fn a_signature_needs_its_label() {
        assert_eq!(disabled("DISABLED Cache.Evicts", &[]), None);
        assert!(signature(&issue("Oops", &["bug"], "```json\n{\"ErrorMessage\": \"boom\"}\n```")).is_none());
    }

    #[test]
    fn an_empty_message_gives_way_to_the_pattern() {
        let matcher = matcher(r#"{"ErrorMessage": "", "ErrorPattern": "code 4\\d+", "BuildRetry": true,}"#).unwrap();
        assert!(matcher.matches(&["start", "got code 429"]));
        assert!(!matcher.matches(&["got code 500"]));
    }

    #[test]
    fn a_list_matches_lines_in_order() {
        let matcher = matcher(r#"{"ErrorMessage": ["a.b", "lost"]}"#).unwrap();
        assert!(matcher.matches(&["in a.b", "noise", "lost it"]));
        assert!(!matcher.matches(&["lost it", "in a.b"]) && !matcher.matches(&["axb", "lost"]));
        assert!(!matcher.matches(&["a.b lost"]));
        assert!(matcher.matches_alone("a.b lost") && !matcher.matches_alone("lost"));
    }

    #[test]
    fn an_unusable_block_is_no_signature() {
        let deep = format!(r#"{{"ErrorMessage": {}}}"#, "[".repeat(60_000));
        for json in [
            r#"{"ErrorMessage": " ", "ErrorPattern": [""]}"#,
            r#"{"ErrorPattern": ["fine", "("]}"#,
            r#"{"ErrorPattern": "((a{999}){999}){999}"}"#,
            r#"{"ErrorMessage": 7}"#,
            r#"{"ErrorMessage": "#,
            &deep,
        ] {
            assert!(matcher(json).is_none(), "{json:.60}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_message_matches_the_line_that_holds_it(message in "[!-~][ -~]{0,40}") {
            let json = serde_json::json!({ "ErrorMessage": message }).to_string();
            let line = format!("error: {message}!");
            prop_assert!(matcher(&json).unwrap().matches(&[&line]));
        }

        #[test]
        fn no_block_gives_a_message_that_matches_an_empty_line(
            fields in r#"("ErrorMessage": ?|""|" "|"é"|"\\u12"|null|[\[\],]|//|/\*|\n){0,8}"#,
        ) {
            let json = format!("{{{fields}}}");
            prop_assert!(matcher(&json).is_none_or(|matcher| !matcher.matches_alone("")));
        }
    }
}
