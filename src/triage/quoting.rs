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
        Self(lines.map(|line| (signature(line), file_name(line))).collect())
    }

    /// Whether a line holds `whole`, which is `error`'s signature, or quotes its message and blames no other file.
    pub fn include(&self, error: &str, whole: &str) -> bool {
        let message = message_of(whole).filter(|message| message.split_whitespace().count() >= Self::LEAST_WORDS);
        let holds = |line: &str, part: &str| {
            line.match_indices(part).any(|(start, _)| stands_alone(line, start..start + part.len()))
        };
        self.0.iter().any(|(line, blamed)| {
            holds(line, whole)
                || message
                    .is_some_and(|message| holds(line, message) && (blamed.is_none() || *blamed == file_name(error)))
        })
    }
}

fn file_name(line: &str) -> Option<String> {
    Some(scan::source_file(line)?.rsplit(['/', '\\']).next()?.to_owned())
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
}
