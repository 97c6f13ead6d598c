//! Keeps credentials out of what is exported. Logs print them more often than they should.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::tokens::tokens_in_environment;

/// Each keeps its first group and loses the rest of its match.
const SECRETS: [&str; 6] = [
    r"()\b(?:gh[pousr]_\w{8,}|github_pat_\w{8,}|glpat-[\w-]{8,}|xox[a-z]-[\w-]{8,}|(?:hf|npm)_[A-Za-z0-9]{20,}|pypi-[\w-]{30,}|A[KS]IA[0-9A-Z]{16}|sk-[\w-]{20,})",
    r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?i)(\bbearer +|\bauthorization: *(?:basic +|token +|bearer +)?)[\w.~+/=-]{8,}",
    r"(?i)(\b\w*(?:token|secret|password|passwd|api_?key|access_?key)=)[\w.~+/%=-]{6,}",
    r"(://)[\w.%~-]+:[\w.%~!$*+=-]+@",
    r"(?i)(https?://[!->@-~]+\?)(?:[!-~]*&)?[\w-]*(?:sig|signature|token|jwt|key|credential)=[!-~]*",
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    // The user's own token need not look like one. A very short value is a placeholder, and may be a word too.
    let own =
        tokens_in_environment().filter(|token| token.len() >= 8).map(|token| format!("(){}", regex::escape(&token)));
    let patterns = SECRETS.into_iter().map(String::from).chain(own);
    patterns.filter_map(|pattern| RegexBuilder::new(&pattern).unicode(false).build().ok()).collect()
});

pub fn redact(text: &str) -> Cow<'_, str> {
    PATTERNS.iter().fold(text.into(), |text, pattern| match pattern.replace_all(&text, "${1}***") {
        Cow::Borrowed(_) => text,
        Cow::Owned(redacted) => redacted.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_removed() {
        assert!(SECRETS.iter().all(|secret| PATTERNS.iter().any(|pattern| pattern.as_str() == *secret)));
        for (text, wanted) in [
            ("bad ghp_0123456789abcdefghij here", "bad *** here"),
            ("Authorization: Bearer abcdef123456", "Authorization: Bearer ***"),
            ("NPM_TOKEN=abcdef123456 npm ci", "NPM_TOKEN=*** npm ci"),
            ("clone https://bot:hunter22@git.test/x", "clone https://***git.test/x"),
            (
                "403 for https://blob.test/a.zip?se=2026&sig=AbC%2B&sp=r (retrying)",
                "403 for https://blob.test/a.zip?*** (retrying)",
            ),
            ("GET https://s3.test/k?X-Amz-Signature=00ff", "GET https://s3.test/k?***"),
        ] {
            assert_eq!(redact(text), wanted);
        }
    }

    #[test]
    fn ordinary_errors_are_left_alone() {
        for text in ["error: expected token ';'", "Lexer.TokenKinds", "https://ci.test/job/7?check_suite_focus=true"] {
            assert_eq!(redact(text), text);
        }
    }
}
