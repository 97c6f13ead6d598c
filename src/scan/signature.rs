//! An error without what differs from one machine or commit to the next.

use std::borrow::Cow;

use itertools::Itertools;

use super::patterns::Lazy;

/// Applied in order.
#[rustfmt::skip]
static REWRITES: [(Lazy, &str); 15] = [
    (Lazy::new(r"\b\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?)?|(^|[ \[(])\d\d:\d\d:\d\d([.,]\d+)?"), "${5}<time>"),
    (Lazy::new(r"\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b"), "<id>"),
    // A URL's path says what was fetched, so only its query goes.
    (Lazy::new(r#"(://[^\s?'"]+)\?[^\s'"]*"#), "$1"),
    (Lazy::new(r"\b[A-Za-z]:\\Program Files( \(x86\))?\\([\w .]+\\)*"), ""),
    (Lazy::new(r#"(^|[\s'"`(\[=,<]|‘)([A-Za-z]:[/\\]|[/\\]|\.\.?[/\\])([^\s/\\'"`:()<>]*[/\\])*"#), "$1"),
    (Lazy::new(r#"(^|[\s(\[])([\w.+@~-]+[/\\])+([\w.+-]+\.[A-Za-z][\w+]*)"#), "$1$3"),
    (Lazy::new(r"(\.[A-Za-z][\w+]*|Makefile|>)(:\d+(:\d+)?|\(\d+(, ?\d+)*\) ?|:\[\d+,\d+\])"), "$1"),
    (Lazy::new(r"^\d+(:\d+ |>)|\b(line|column) \d+(: +\d+ )?"), "$2 "),
    // A short number, or an NTSTATUS or HRESULT, is a value rather than an address.
    (Lazy::new(r"\b0x([cC]0000[[:xdigit:]]{3}|8[0-9]{3}[[:xdigit:]]{4})\b"), "0X$1"),
    (Lazy::new(r"\b0x[[:xdigit:]]{7,}\b|\+0x[[:xdigit:]]+"), "<address>"),
    (Lazy::new(r"\b(\d+h ?)?(\d+m ?)?\d+(\.\d+)? ?(ns|us|ms|s|secs?|seconds?|milliseconds?|minutes?)\b"), "<duration>"),
    (Lazy::new(r"(?i)==\d+==|\b(pid|tid|process|thread|goroutine)[ =:]+T?\d+|(') \(\d+\)"), "$1$2"),
    (Lazy::new(r"\b(tmp|temp)[._-]?\w{6,10}\b(\.|$|[^\w'])|\bcc\w{6}(\.)|-[0-9a-f]{6}(\.o)\b"), "<temp>$2$3$4"),
    (Lazy::new(r"(localhost|127\.0\.0\.1):\d{5}\b"), "$1"),
    (Lazy::new(r" \[[^\]]+\.(vcx|cs|fs)proj\]$"), ""),
];

static HEXADECIMAL: Lazy = Lazy::new(r"\b[0-9a-f]{7,}\b");

/// Equal for one error on two machines or commits; different for another identifier, file name, status or value.
pub fn signature(error: &str) -> String {
    let mut text = error.trim().replace(['‘', '’'], "'").into_bytes();
    for (pattern, replacement) in &REWRITES {
        if let Cow::Owned(rewritten) = pattern.regex().replace_all(&text, replacement.as_bytes()) {
            text = rewritten;
        }
    }
    let text = HEXADECIMAL.regex().replace_all(&text, |found: &regex::bytes::Captures| {
        let is_hash = found[0].iter().any(u8::is_ascii_digit) && found[0].iter().any(u8::is_ascii_alphabetic);
        if is_hash { b"<hash>".to_vec() } else { found[0].to_vec() }
    });
    String::from_utf8_lossy(&text).split_whitespace().join(" ")
}
