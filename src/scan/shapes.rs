//! Forms of line that many tools share, whatever their words.

use super::patterns::Lazy;

/// `a.c:3:1: warning: ...`, `[WARNING] ...` or `npm warn ...`; but not a sanitizer's report, nor a linker's error
/// that rustc passes on as a note.
pub fn is_warning(text: &str) -> bool {
    let is_level = |word: &str| {
        let level = word.strip_prefix("level=").unwrap_or(word).trim_matches(['[', ']', '(', ')', ':']);
        matches!(level, "warning" | "warn" | "WARNING" | "WARN" | "note" | "remark" | "DEBUG" | "debug" | "Warning")
    };
    let is_linkers = || text.starts_with("= note: ") && ["ld: ", "error LNK"].iter().any(|it| text.contains(it));
    let mut words = text.split_ascii_whitespace().take(3).take_while(|word| !word.eq_ignore_ascii_case("error:"));
    (text.starts_with('⚠') || words.any(is_level))
        && !text.contains("Sanitizer: ")
        && !text.starts_with("[warn] ")
        && !is_linkers()
}

pub fn is_passing_test(text: &str) -> bool {
    static PASSING: Lazy = Lazy::new(concat!(
        r"^(\[gw\d+\] .{0,8})?(--- )?(PASS|PASSED|XFAIL|SKIPPED)\b|^\[ +(OK|RUN) +\]|^=== RUN|^(✓|✔|√) ",
        r"|::\S+ (PASSED|XFAIL|SKIPPED)|Test +#\d+: .* Passed ",
    ));
    ["... ok", " PASSED", " SKIPPED"].iter().any(|ending| text.ends_with(ending)) || PASSING.is_match(text)
}

/// A long command line that a build echoes: a program, then options. Its paths and flags are full of alarming words.
#[inline]
pub fn is_command(text: &str) -> bool {
    const LEAST_BYTES: usize = 160;
    if text.len() < LEAST_BYTES {
        return false;
    }
    let bytes = text.as_bytes();
    let is_option = |space: usize| matches!(bytes[space + 1..], [b'-', b'-' | b'A'..=b'z', ..]);
    let mut spaces = memchr::memchr_iter(b' ', bytes).take(8).skip_while(|space| !is_option(*space));
    spaces.next().is_some()
        && spaces.filter(|space| is_option(*space)).count() >= 2
        && memchr::memchr_iter(b':', bytes).all(|colon| bytes.get(colon + 1) != Some(&b' '))
        && !text.starts_with(|first: char| first.is_ascii_uppercase() || first == '[' || first == '>')
}

/// A logger's line that is only for information.
pub fn is_information(text: &str) -> bool {
    let is_level = |word: &str| matches!(word.trim_matches(['[', ']', ':']), "INFO" | "level=info");
    text.split_ascii_whitespace().take(6).any(is_level)
}

/// A stack frame, a statement of source, a traced command or an archive's listing.
pub fn is_quotation(text: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: [&str; 20] = [
        "+ ", "++ ", "at ", "File \"", "raise ", "except ", "if ", "def ", "return ", "throw ", "import ", "from ", "// ",
        "copying ", "adding ", "creating ", "inflating: ", "Collecting ", "Requirement already", "| ",
    ];
    let is_frame = text
        .strip_prefix('#')
        .is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()) && rest.contains(" 0x"));
    let text = unnumbered(text);
    let is_rubys_frame = text.ends_with('\'') && text.contains(":in ");
    is_frame || is_rubys_frame || OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// `12 | source`, as compilers print it under a diagnostic.
pub fn is_listing(text: &str) -> bool {
    let rest = unnumbered(text);
    rest.len() < text.len() && rest.starts_with(['|', '│'])
}

fn unnumbered(text: &str) -> &str {
    text.trim_start_matches(|it: char| it.is_ascii_digit() || matches!(it, '>' | ' '))
}

/// `path:line: message`, as nearly every linter prints a finding; but not a frame, or a step on a compiler's way to one.
pub fn is_finding(text: &str) -> bool {
    static FINDING: Lazy = Lazy::new(r"^([A-Z]:)?[^\s:=]*([^\s:=]\.[A-Za-z][\w+]*|file):\d+(:\d+)?:? +\S+ +\S");
    static ASIDE: Lazy = Lazy::new(r"^\S+ +([Ii]n |required (from|by) |recursively |\w+Warning: |\+0x|Called )");
    let bytes = text.as_bytes();
    let ends_in_position = |space| matches!(bytes[..space], [.., b'0'..=b'9'] | [.., b'0'..=b'9', b':']);
    memchr::memchr(b' ', bytes).is_some_and(|space| ends_in_position(space) && bytes[..space].contains(&b':'))
        && FINDING.is_match(text)
        && !ASIDE.is_match(text)
}

/// The count in a closing line such as `Scanned 9 pages and found 2 errors`, unless it calls itself an error.
pub fn tally(text: &str) -> Option<u32> {
    static TALLY: Lazy = Lazy::new(r"(?:^|[ (])(\d+) (?:error|problem|issue|failure|violation|offense)s?\b[^:]*$");
    let is_error = || ["ERROR", "Error:", "error:"].iter().any(|label| text.contains(label));
    let [count] = (TALLY.is_match(text) && !is_error()).then(|| TALLY.groups(text))??;
    count.parse().ok()
}

/// Whether `text` gives the reason for the error above it, in words that can stand without that error.
pub fn is_deeper_cause(text: &str) -> bool {
    const LEAST_WORDS: usize = 4;
    let text = text.trim_ascii_start();
    let reason = ["Caused by: ", "[cause]: ", "---> "].iter().find_map(|link| text.strip_prefix(link));
    reason.is_some_and(|reason| reason.split_ascii_whitespace().count() >= LEAST_WORDS)
}

/// Whether `text` says what the program is doing, what it has counted or what the reader might do next.
pub fn is_commentary(text: &str) -> bool {
    static COMMENTARY: Lazy = Lazy::new(concat!(
        r"^\W*(\w+ing|[Dd]one|Finished|Completed|real|user|sys|Total|Elapsed|Time|Duration)\b|\.\.\.$|^[$>+] |^[\w ]+: https?://\S+$|^\W*(\w+ )?\d+ [a-z]",
        r"|(?i)^\W*(run|please|see|try|use|you (can|may)|hint|help|get help|tip|to \w+|for (more|help)|learn more|info)\b",
    ));
    COMMENTARY.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_has_a_place_and_a_message() {
        for line in ["a.md:3:4 - Unknown word (x)", r"D:\a\b.kt:3: Needless line", "Dockerfile:7 DL3008 Pin it"] {
            assert!(is_finding(line), "{line}");
        }
        for line in
            ["a.py:3: in f", "a.h:3:5:   required from here", "10:00:01 all is well", "a.c:3:", "a.go:9 +0x1d x"]
        {
            assert!(!is_finding(line), "{line}");
        }
    }
}
