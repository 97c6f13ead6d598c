//! lit's `XFAIL-TRACKER:` and `UNSUPPORTED-TRACKER:` lines.

use super::markers;
use crate::model::Marker;
use crate::refs::Context;
use crate::refs::line::first_bytes;
use crate::refs::reference::references;

/// The issues that `source` tracks, each with the `XFAIL` or `UNSUPPORTED` condition that stands before it.
pub fn lit_markers(file: &str, test: &str, source: &str, context: &Context) -> Vec<Marker> {
    let mut conditions = [("XFAIL", ""), ("UNSUPPORTED", "")];
    let mut found = Vec::new();
    for line in source.lines() {
        let Some((start, value)) = line.split_once(':') else { continue };
        // Whatever the language's comment sign is, only it may stand before a directive.
        let directive = start.trim_start_matches(|character: char| !character.is_alphanumeric());
        for (keyword, condition) in &mut conditions {
            match directive.strip_prefix(*keyword) {
                Some("") => {
                    *condition = first_bytes(value.trim().trim_end_matches("*/").trim_end(), super::EFFECT_BYTES)
                }
                Some("-TRACKER") => {
                    let effect =
                        if condition.is_empty() { keyword.to_string() } else { format!("{keyword}: {condition}") };
                    found.extend(markers(file, test, &effect, references(value, context)));
                }
                _ => {}
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::refs::testing::{context, seeded};

    #[test]
    fn each_tracker_takes_the_condition_before_it() {
        let source = "\u{feff}// XFAIL: hip && linux\r\n// UNSUPPORTED: windows\r\n// XFAIL-TRACKER: #4, GPU-5\r\n\
                      // UNSUPPORTED-TRACKER: https://github.com/a/b/issues/6\r\n; XFAIL: *\n; XFAIL-TRACKER: a/b#7\n\
                      // UNSUPPORTED-INTENDED: see #8\n// never write XFAIL-TRACKER: #9\n// XFAIL-TRACKER: TBD";
        let found = lit_markers("t/a.cpp", "a.cpp", source, &context());
        let found: Vec<_> = found.iter().map(|marker| format!("{} {}", marker.issue, marker.effect)).collect();
        assert_eq!(
            found,
            [
                "octo/kit#4 XFAIL: hip && linux",
                "GPU-5 XFAIL: hip && linux",
                "a/b#6 UNSUPPORTED: windows",
                "a/b#7 XFAIL: *"
            ]
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_a_tracker_line_gives_markers(source in r"(// |XFAIL|XFAIL-TRACKER|: |#1|\*/|é|\r?\n){0,20}") {
            let found = lit_markers("a.cpp", "a", &source, &context());
            prop_assert!(found.is_empty() || source.contains("XFAIL-TRACKER: "));
            prop_assert!(found.iter().all(|marker| marker.effect.starts_with("XFAIL")));
        }
    }
}
