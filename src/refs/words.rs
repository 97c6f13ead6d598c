//! Reduces text to the plain words that cues match, and tells what those words are about.

use super::cues::CUES;

/// Stands for one reference, or a run of them.
pub const REFERENCE: &str = "@";
const NAME: &str = "xname";
pub const TEST_NAME: &str = "xtest";
pub const JOB_ADDRESS: &str = "xjob";

/// Lower-case words and signs, each with a space on either side.
pub fn plain(text: &str) -> String {
    let mut words = String::from(" ");
    push_text(&mut words, text);
    words
}

pub fn push(words: &mut String, word: &str) {
    words.push_str(word);
    words.push(' ');
}

pub fn push_text(words: &mut String, text: &str) {
    let in_token = |character: char| character.is_alphanumeric() || "_./:'’-@".contains(character);
    for piece in text.split_inclusive(|character| !in_token(character)) {
        let token = piece.trim_end_matches(|character| !in_token(character));
        push_token(words, token);
        match &piece[token.len()..] {
            sign @ ("," | ";" | "(" | ")" | "?") => push(words, sign),
            "|" | "=" | "–" | "—" | "→" | "➡" => push(words, ":"),
            "❌" | "✗" | "🔴" => push(words, "failed"),
            "❄" => push(words, "flake"),
            _ => {}
        }
    }
}

pub fn push_name(words: &mut String, name: &str) {
    let lower = name.to_ascii_lowercase().replace("latest", "");
    let is_suite_and_case = name.split_once('.').is_some_and(|(suite, case)| {
        [suite, case].iter().all(|part| part.starts_with(|first: char| first.is_ascii_uppercase()))
    });
    let is_test = is_suite_and_case || ["test", "e2e", ".spec", "_spec"].iter().any(|sign| lower.contains(sign));
    push(words, if is_test { TEST_NAME } else { NAME });
}

pub fn push_address(words: &mut String, address: &str) {
    let signs =
        ["/actions/runs/", "/job", "build", "/pipelines/", "/checks", "//ci.", "-ci.", "ci.com", "prow", "/logs/"];
    push(words, if signs.iter().any(|sign| address.contains(sign)) { JOB_ADDRESS } else { "xlink" });
}

fn push_token(words: &mut String, token: &str) {
    let core = token.trim_matches(|character: char| !character.is_alphanumeric());
    if core.is_empty() {
        if token.starts_with([':', '-']) {
            push(words, ":");
        }
        return;
    }
    if token.starts_with('@') {
        push(words, "xuser");
    } else if token.starts_with(':') && token.ends_with(':') {
        return;
    } else if is_name(core) {
        push_name(words, core);
    } else {
        if token.starts_with('/') {
            push(words, "/");
        }
        push_ordinary(words, &core.to_lowercase());
    }
    if token.ends_with(':') {
        push(words, ":");
    }
}

fn push_ordinary(words: &mut String, token: &str) {
    let (stem, ending) = match token.split_once(['\'', '’']) {
        Some(("can", "t")) => ("can", "not"),
        Some(("won", "t")) => ("will", "not"),
        Some((stem, "t")) => (stem.strip_suffix('n').unwrap_or(stem), "not"),
        Some((stem @ ("it" | "that" | "there" | "here" | "what" | "this"), "s")) => (stem, "is"),
        Some((stem, "re")) => (stem, "are"),
        Some((stem, "ll")) => (stem, "will"),
        Some((stem, "ve")) => (stem, "have"),
        Some((stem, "m")) => (stem, "am"),
        Some((stem, _)) => (stem, ""),
        None if token == "cannot" => ("can", "not"),
        None if matches!(token, "isnt" | "doesnt" | "dont" | "didnt" | "wasnt" | "arent") => {
            (&token[..token.len() - 2], "not")
        }
        None => (token, ""),
    };
    for word in stem.split(['-', '/', '.', ':']).chain([ending]) {
        if !word.is_empty() && !CUES.fillers.contains(word) {
            push(words, word);
        }
    }
}

/// An identifier or a path, whose parts say nothing: `test_failure_modes` reports no failure.
fn is_name(token: &str) -> bool {
    let pairs = || token.as_bytes().windows(2);
    let humps = pairs().filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    let is_dotted = token.len() > 5 && pairs().any(|pair| pair[0] == b'.' && pair[1].is_ascii_alphabetic());
    token.contains('_') || token.contains("::") || is_dotted || (humps > 0 && token.len() > 7)
}

/// What some words are about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Topic {
    /// Something is failing, flaky or red.
    pub failure: bool,
    /// Something is wrong, though perhaps in the product and not in CI.
    pub trouble: bool,
    pub ci: bool,
    pub platform: bool,
    pub name: bool,
    /// Words that people use only to explain a red check away.
    pub excuse: bool,
    /// The change under review is said not to be the cause.
    pub disowns: bool,
}

impl Topic {
    pub fn of(words: &str) -> Self {
        let cues = &CUES.anywhere;
        let meant = cues.harmless.regex().replace_all(words.as_bytes(), b" x ");
        let ci = cues.ci.is_in(words);
        let platform = cues.platform.is_in(words);
        let trouble = cues.trouble.regex().is_match(&meant);
        let disowns = cues.disowns.is_in(words);
        let excuse = disowns || cues.excuse.regex().is_match(&meant);
        let failure = excuse || (trouble && ci) || cues.failure.regex().is_match(&meant);
        Self {
            failure,
            trouble,
            ci,
            platform,
            excuse,
            disowns,
            name: words.contains(NAME) || words.contains(TEST_NAME),
        }
    }

    pub fn is_of_a_check(self) -> bool {
        self.ci || self.names_something()
    }

    pub fn names_something(self) -> bool {
        self.name || self.platform
    }
}
