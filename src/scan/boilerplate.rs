//! Lines that say nothing by themselves.

use super::patterns::Lazy;

/// The words of which exit reports and count summaries are made.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "abort", "aborted", "aborting", "above", "action", "all", "an", "and", "assertions", "at", "bash", "build",
    "builds", "cases", "check", "checked", "checks", "child", "ci", "cmake", "code", "collect2", "command",
    "compilation", "compile", "complete", "completed", "deselected", "details", "detected", "done", "during",
    "elifecycle", "encountered", "ended", "err", "error", "errors", "examples", "executed", "execution", "exit",
    "exitcode", "exited", "exiting", "fail", "failed", "failing", "failure", "failures", "fatal", "file", "files",
    "filtered", "finished", "flakes", "for", "found", "generated", "h", "had", "has", "have", "ignored", "in", "info",
    "issue", "issues", "job", "ld", "lint", "linting", "log", "logs", "m", "measured", "min", "more", "ms", "non",
    "npm", "occurred", "of", "ok", "one", "or", "out", "output", "overall", "passed", "pending", "please", "problem",
    "problems", "process", "ran", "rerun", "result", "results", "return", "returned", "run", "runs", "s", "script",
    "sec", "seconds", "see", "skipped", "skips", "snapshots", "some", "source", "status", "step", "subcommand",
    "subprocess", "suite", "suites", "summary", "task", "tasks", "test", "tests", "the", "there", "to", "todo", "total",
    "unsuccessfully", "warning", "warnings", "was", "were", "with", "xfailed", "xpassed", "zero",
];

/// Whether `text` holds only numbers and the words of any failure: `BUILD FAILED in 3s`, `2 errors generated.`
pub fn is_stock_phrase(text: &str) -> bool {
    let is_stock = |word: &str| {
        let word = word.trim_start_matches(|character: char| character.is_ascii_digit());
        let compare = |known: &&str| known.bytes().cmp(word.bytes().map(|byte| byte.to_ascii_lowercase()));
        word.is_empty() || WORDS.binary_search_by(compare).is_ok()
    };
    text.split(|character: char| !character.is_alphanumeric() && character != '_').all(is_stock)
}

/// Whether `text` is an assertion library's fixed opening, which leaves the values to the lines below.
pub fn is_formula(text: &str) -> bool {
    static FORMULA: Lazy =
        Lazy::new(r"^(Error: )?(expect|assert\.\w+)\((received|jest\.fn)|^assertion `left .. right` failed$");
    text.ends_with(':')
        || text == "[FAILED] Expected"
        || ((text.contains("expect") || text.contains("assert")) && FORMULA.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_sorted_for_searching() {
        assert!(WORDS.is_sorted());
    }

    #[test]
    fn one_word_of_its_own_makes_a_line_specific() {
        assert!(is_stock_phrase("BUILD FAILED in 2m 3s"));
        assert!(!is_stock_phrase("test_build FAILED"));
        assert!(!is_stock_phrase("error: 构建"));
    }
}
