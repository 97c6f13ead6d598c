//! Whether an issue quotes an error.

use super::ending::signature;
use super::naming::{is_word_character, stands_alone};
use crate::scan;

/// An issue's lines, normalised as errors are.
pub struct QuotedErrors(Vec<(String, Option<String>)>);

impl QuotedErrors {
    /// Fewer words than this, without a file name, fit too many errors.
    const LEAST_WORDS: usize = 4;

    pub fn new(title: &str, body: &str) -> Self {
        let lines = std::iter::once(title).chain(body.lines()).filter(|line| !line.trim().is_empty());
        Self(lines.map(|line| (signature(line), scan::source_file_name(line).map(str::to_owned))).collect())
    }

    /// Whether a line holds `whole`, which is `error`'s signature, or quotes its message and blames no other file.
    pub fn include(&self, error: &str, whole: &str) -> bool {
        let message = message_of(whole).filter(|message| message.split_whitespace().count() >= Self::LEAST_WORDS);
        let message = message.or_else(|| telling_end(whole));
        let holds = |line: &str, part: &str| {
            line.match_indices(part).any(|(start, _)| stands_alone(line, start..start + part.len()))
        };
        self.0.iter().any(|(line, blamed)| {
            holds(line, whole)
                || message.is_some_and(|message| {
                    holds(line, message) && (blamed.is_none() || blamed.as_deref() == scan::source_file_name(error))
                })
        })
    }
}

/// What follows the names of tools, files and exceptions, provided that it holds a name of its own.
fn telling_end(error: &str) -> Option<&str> {
    let mut rest = error;
    while let Some((_, more)) = rest.split_once(": ").filter(|(label, _)| !label.contains(' ')) {
        rest = more;
    }
    let is_name = |word: &str| {
        let is_quoted = word.starts_with(['\'', '"', '`']) && word.contains(char::is_alphabetic);
        is_quoted || word.contains('_') || word.contains("::")
    };
    (rest.split(' ').count() >= 3 && rest.split(' ').any(is_name)).then_some(rest)
}

/// What follows `error:` or `error C2039:` in a diagnostic.
pub fn message_of(error: &str) -> Option<&str> {
    let start = error.to_ascii_lowercase().match_indices("error").map(|(start, _)| start).find(|start| {
        let label = error[*start..].split(':').next().unwrap_or_default();
        !error[..*start].ends_with(is_word_character)
            && label.len() <= "error LNK0000 ".len()
            && !label.contains(['.', '/', '\\', '_'])
    })?;
    Some(error[start..].split_once(": ")?.1.trim()).filter(|message| !message.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_quoted_by_its_message_unless_another_file_is_blamed() {
        let error = "/work/src/queue.cpp:12:3: error: no member named 'flush' in 'queue_t'";
        let quotes = |title, body| QuotedErrors::new(title, body).include(error, &signature(error));
        assert!(quotes("Build: no member named 'flush' in 'queue_t'", ""));
        assert!(quotes("Broken", "```\n/x/queue.cpp:99:1: error: no member named 'flush' in 'queue_t'\n```"));
        assert!(!quotes("Broken", "/x/other.cpp:1:1: error: no member named 'flush' in 'queue_t'"));
        assert!(!quotes("no member named 'drain' in 'queue_t'", ""));
    }

    #[test]
    fn a_message_may_go_without_its_tool_only_if_it_names_something() {
        for (error, title, wanted) in [
            ("ld: a.o: undefined reference to `pool_grow'", "undefined reference to `pool_grow' on main", true),
            ("ModuleNotFoundError: No module named 'yaml'", "CI: No module named 'yaml'", true),
            ("ModuleNotFoundError: No module named 'toml'", "CI: No module named 'yaml'", false),
            ("cp: my_file: No such file or directory", "tar: No such file or directory", false),
        ] {
            assert_eq!(QuotedErrors::new(title, "").include(error, &signature(error)), wanted, "{error}");
        }
    }
}
