//! Which line is the cause, where no test failed.

use super::*;

#[test]
fn the_cause_of_an_unknown_tool_is_found() {
    let logs: [(&[&str], usize); 6] = [
        (&["packing 3 files", "zorp: ERROR manifest lacks a name", "tidying up", "Build failed."], 1),
        (&["checking links", "docs/a.md: link to b.md is broken", "1 problem found"], 1),
        (&["reading the list", "sort: options '-hn' are exclusive"], 1),
        (&["src/main.go"], 0),
        (
            &[
                "rc: Error in ICON statement",
                "make[2]: *** [a.res] Error 1",
                &"copying\n".repeat(300),
                "config not found",
            ],
            0,
        ),
        (
            &[
                "Traceback (most recent call last):",
                "  File \"a.py\", line 1",
                "    raise KeyError(x)",
                "KeyError: 'name'",
            ],
            3,
        ),
    ];
    for (log, cause) in logs {
        assert_eq!(error(&failing(log)), log[cause]);
    }
}

#[test]
fn the_error_is_generic_only_for_want_of_better() {
    assert!(is_generic(error(&failing(&["Running the checks", "ninja: build stopped: subcommand failed."]))));
}

#[test]
fn the_users_patterns_win() {
    let patterns = Patterns::new(&["^OOPS".into()], &["harmless".into()]).unwrap();
    let report = scan(&b"OOPS 17\na.c:1:1: error: real\na.c:2:2: error: harmless\n"[..], &patterns).unwrap();
    assert_eq!((error(&report), report.excerpt.len()), ("OOPS 17", 2));
    for bad in ["(", "x*", r"(\w{999}){999}"] {
        assert_eq!(Patterns::new(&[], &[bad.into()]).unwrap_err().pattern, bad);
    }
}
