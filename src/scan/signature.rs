//! An error without what differs from one machine or commit to the next.

use std::borrow::Cow;

use itertools::Itertools;

use super::patterns::Lazy;

/// Applied in order: literals of which the text must hold one, a pattern, and its replacement.
#[rustfmt::skip]
static REWRITES: [(&str, Lazy, &str); 15] = [
    ("20|:0|:1|:2|:3|:4|:5", Lazy::new(r"\b\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?)?|(^|[ \[(])\d\d:\d\d:\d\d([.,]\d+)?"), "${5}<time>"),
    ("-", Lazy::new(r"\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b"), "<id>"),
    // A URL's path says what was fetched, so only its query goes.
    ("://", Lazy::new(r#"(://[^\s?'"]+)\?[^\s'"]*"#), "$1"),
    ("tmp|cc|.o", Lazy::new(r"([/\\])(\.?tmp[._-]?\w{6,10}\b|cc\w{6}(\.(o|s|ltrans))|\w+-[0-9a-f]{6}(\.o))"), "${1}TEMP$3$5"),
    ("Program Files", Lazy::new(r"\b[A-Za-z]:\\Program Files( \(x86\))?\\([\w .]+\\)*"), ""),
    ("/|\\", Lazy::new(r#"(^|[\s'"`(\[=,<]|‘)([A-Za-z]:[/\\]|[/\\]|\.\.?[/\\])([^\s/\\'"`:()<>]*[/\\])*"#), "$1"),
    ("/|\\", Lazy::new(r#"(^|[\s(\[])([\w.+@~-]+[/\\])+([\w.+-]+\.[A-Za-z][\w+]*)"#), "$1$3"),
    (":|(", Lazy::new(r"(\.[A-Za-z][\w+]*|Makefile|>)(:\d+(:\d+)?|\(\d+(, ?\d+)*\) ?|:\[\d+,\d+\])"), "$1"),
    (":|>|line |column ", Lazy::new(r"^\d+(:\d+ |>)|\b(line|column) \d+(: +\d+ )?"), "$2 "),
    // A short number, or an NTSTATUS or HRESULT, is a value rather than an address.
    ("0x", Lazy::new(r"\b0x([cC]0000[[:xdigit:]]{3}|8[0-9]{3}[[:xdigit:]]{4})\b"), "0X$1"),
    ("0x", Lazy::new(r"\b0x[[:xdigit:]]{7,}\b|\+0x[[:xdigit:]]+"), "<address>"),
    ("s", Lazy::new(r"\b(\d+h ?)?(\d+m ?)?\d+(\.\d+)? ?(ns|us|ms|s|secs?|seconds?|milliseconds?|minutes?)\b"), "<duration>"),
    ("==|id|ID|rocess|hread|routine", Lazy::new(r"(?i)==\d+==|\b(pid|tid|process|thread|goroutine)[ =:]+T?\d+|(') \(\d+\)"), "$1$2"),
    ("localhost|127.", Lazy::new(r"(localhost|127\.0\.0\.1):\d{5}\b"), "$1"),
    ("proj]", Lazy::new(r" \[[^\]]+\.(vcx|cs|fs)proj\]$"), ""),
];

static HEXADECIMAL: Lazy = Lazy::new(r"\b[0-9a-f]{7,}\b");

/// Equal for one error on two machines or commits; different for another identifier, file name, status or value.
pub fn signature(error: &str) -> String {
    let original = error.trim().replace(['‘', '’'], "'");
    let mut text = original.clone().into_bytes();
    for (literals, pattern, replacement) in &REWRITES {
        if literals.split('|').any(|literal| original.contains(literal))
            && let Cow::Owned(rewritten) = pattern.regex().replace_all(&text, replacement.as_bytes())
        {
            text = rewritten;
        }
    }
    let text = HEXADECIMAL.regex().replace_all(&text, |found: &regex::bytes::Captures| {
        let is_hash = found[0].iter().any(u8::is_ascii_digit) && found[0].iter().any(u8::is_ascii_alphabetic);
        if is_hash { b"<hash>".to_vec() } else { found[0].to_vec() }
    });
    String::from_utf8_lossy(&text).split_whitespace().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn one_error_on_two_machines_is_equal() {
        let pairs = [
            (
                r"D:\a\1\src\event.cpp(212,9): error: no member 'x'",
                "/home/ci/src/event.cpp:219:3: error: no member 'x'",
            ),
            ("src/a.c:1:2: error: ‘x’ undeclared", "../../src/a.c:8:2: error: 'x' undeclared"),
            ("==41==ERROR: use after free at 0x602000000010", "==977==ERROR: use after free at 0x6030000a1f40"),
            ("2026-01-02T03:04:05Z gave up after 1.5s", "2026-02-03T14:15:16Z gave up after 2m 3s"),
            ("cannot open /tmp/tmpab12cd_x/out.bin", "cannot open /var/tmp/tmp9zk1qq0p/out.bin"),
            ("ld: /tmp/ccAb12Cd.o: bad reloc", "ld: /tmp/ccZz99Yy.o: bad reloc"),
            ("a.cpp:(.text+0x1f): undefined reference to `f'", "a.cpp:(.text+0x2b0): undefined reference to `f'"),
            ("bad object 3f2a9c1d77", "bad object 9e8d7c6b5a"),
            ("./ci.sh: line 4:  771 Killed ./app", "./ci.sh: line 9: 12345 Killed ./app"),
            ("thread 'main' (71) panicked at src/a.rs:1:2", "thread 'main' (9) panicked at src/a.rs:7:2"),
        ];
        for (one, other) in pairs {
            assert_eq!(signature(one), signature(other));
        }
    }

    #[test]
    fn different_errors_stay_different() {
        let pairs = [
            ("a.c:1:1: error: no 'x'", "a.c:1:1: error: no 'y'"),
            ("src/a.c:1:1: error: no 'x'", "src/b.c:1:1: error: no 'x'"),
            ("HTTP 503", "HTTP 404"),
            ("expected 4096, got 0", "expected 2048, got 0"),
            ("expected 0x10", "expected 0x20"),
            ("expected 12345678", "expected 12345679"),
            ("exception 0xC0000005", "exception 0xC0000135"),
            ("error C2065: x", "error C2039: x"),
            ("cannot find 'left/index.js'", "cannot find 'right/index.js'"),
            ("GET https://a.example/left failed", "GET https://a.example/right failed"),
            ("no member named template_a.", "no member named template_b."),
            ("unknown name tmp_buffer in f", "unknown name tmp_length in f"),
            ("no tag python:3.12", "no tag python:3.13"),
        ];
        for (one, other) in pairs {
            assert_ne!(signature(one), signature(other));
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn folder_and_position_never_matter(folder in "(/[a-z0-9_.-]{1,8}){1,4}", line in 1..9999u32, words in "\\PC{0,40}") {
            let moved = signature(&format!("{folder}/a.cpp:{line}:7: error: {words}"));
            prop_assert_eq!(moved, signature(&format!("/src/a.cpp:1:1: error: {words}")));
        }
    }
}
