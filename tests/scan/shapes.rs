//! The cause among lines that no rule for a particular tool knows.

use super::*;

/// In each log, the line that begins with `→` is the cause.
fn assert_causes(logs: &[&str]) {
    for log in logs {
        let cause = log.lines().find_map(|line| line.strip_prefix('→')).unwrap();
        assert_eq!(error(&failing(&[&log.replace('→', "")])), cause.trim(), "{log}");
    }
}

fn further(report: &LogReport) -> Vec<&str> {
    report.further_errors.iter().map(|line| &*line.text).collect()
}

#[test]
fn a_finding_beats_its_tally_and_the_advice_after_it() {
    assert_causes(&[
        "→site.yml:4:9: key `colour` is repeated\n  |\n4 | colour: red\nFound 1 problem in 9 files",
        "→Dockerfile:3 XY100 pin the base image\nPlease run the fixer",
        "→✖ the title has no ticket\n✖ found 1 problems, 0 warnings\nGet help: https://example.com/rules",
        "→ui/a.ts:1:2 lint/style/noVar ━━━━━━\n\n  ✖ Use let.\n\nci ━━━━━━\n  ✖ Some errors were emitted",
        "→[FAIL] ledger balances\n[PASS] ledger opens\nThe gate does not pass.",
        "→No manifest in this folder.\nPlease add one, as the guide describes.",
    ]);
}

#[test]
fn every_finding_is_a_failure_of_its_own() {
    let report = failing(&["a.md:1:2 - Unknown word (teh)", "b.md:3:4 - Unknown word (adn)"]);
    assert_eq!(further(&report), ["b.md:3:4 - Unknown word (adn)"]);
    let report = failing(&["[warn] a.js", "[warn] b.js", "[warn] Code style issues found in 2 files."]);
    assert_eq!((error(&report), further(&report)), ("[warn] a.js", vec!["[warn] b.js"]));
    let report =
        failing(&["a.rst:1: WARNING: no label x", "b.rst:2: WARNING: no label y", "build finished with problems"]);
    assert_eq!(
        (error(&report), further(&report)),
        ("a.rst:1: WARNING: no label x", vec!["b.rst:2: WARNING: no label y"])
    );
}

#[test]
fn a_diff_is_reported_by_its_file_whatever_it_quotes() {
    let hunk = format!(
        "@@ -1,401 +1,401 @@\n-die(\"error: no input\")\n+die( \"Segmentation fault\" )\n{}",
        " x\n".repeat(400)
    );
    assert_causes(&[
        &format!("→diff --git a/a.c b/a.c\nindex 1..2 100644\n--- a/a.c\n+++ b/a.c\n{hunk}"),
        &format!("--- a.c\n→+++ a.c\n{hunk}"),
        "@@ -1 +1 @@\n-a\n+b\n→  error: the hunk has ended",
    ]);
    assert_eq!(further(&failing(&["diff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c"])), [""; 0]);
}

#[test]
fn quoted_source_and_echoed_commands_are_not_causes() {
    let command = format!("/usr/bin/cc -DON_FAIL=abort -DTEXT='Segmentation fault' {}-c a.c", "-Iinclude ".repeat(20));
    assert_causes(&[
        "  12 | puts(\"Segmentation fault\");\n→error: no licence header",
        "    raise Oops(\"No module named x\")\n→error: no licence header",
        &format!("{command}\n→error: no licence header"),
        "PASS a.test.js\n    console.error\n      TypeError: on purpose\n→error: the bundle is too big",
    ]);
}

#[test]
fn a_chain_of_errors_is_followed_to_its_reason() {
    let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1\n";
    assert_causes(&[
        "* What went wrong:\nExecution failed for task ':a'.\n> Could not apply.\n→   > This plug-in needs Java 17.",
        "Error: release web is undone: 1 error occurred:\n→\t* the host name ends in a dot",
        "java.lang.IllegalStateException: no context\n\tat a.B.c(B.java:1)\n→Caused by: java.io.IOException: port 80 is taken",
        &format!("{traceback}ImportError: no fast parser\nusing the slow one\n{traceback}→KeyError: 'name'"),
        &format!(
            "{traceback}→KeyError: 'name'\nThe above exception was the direct cause of the following exception:\n{traceback}RuntimeError: page 3 is bad"
        ),
        "→Shop::NotFound: nothing on shelf 4\n/a.rb:5:in `<main>'\n(See full trace by running task with --trace)",
        "Error:\n→the chart has no name\n1 2 3",
        "Copy-Item: D:\\a.ps1:3\nLine |\n   3 |  Copy-Item a b\n     |  ~~~~~~~~~~~~~\n→     | The path is too odd.",
    ]);
}

#[test]
fn what_a_failed_command_said_beats_the_news_of_its_failure() {
    let recipe = " RUN step\n".repeat(12);
    assert_causes(&[
        "FAILED: table.h\npython gen.py\n→gen: row 12 has 3 columns\n[4/9] Building C object a.o\nninja: build stopped: subcommand failed.",
        &format!("→pack: no icon\n#9 ERROR: process \"pack\" did not complete successfully: exit code: 2\n{recipe}"),
        "→the bundle is 12 kB over its budget\nerror: Recipe `size` failed on line 4 with exit code 1",
        "error: linking with `cc` failed: exit status: 1\n→  = note: /usr/bin/ld: cannot find -lring",
    ]);
}

#[test]
fn a_last_warning_is_the_cause_for_want_of_better() {
    assert_causes(&[
        "→⚠️ the upload was answered with 403\nretrying...\n##[error]Too many retries.",
        "⚠️ feed error: status 401\n→ERROR: the digest is empty",
        "→WARNING: a key was found in dist",
        "→a.c:4:3: warning: p may be null [nullPointer]\n *p = 1;\n2/2 files checked",
        "a.c:4:3: warning: unused p [-Wunused]\n→pack: the icon is 3 pixels wide",
        "WARNING: the cache is cold\n→error: no target named web",
    ]);
}

#[test]
fn a_step_that_only_announces_a_failure_points_back() {
    let announce = |words: &str| step(&format!("echo '{words}'\nexit 1"), &[&format!("##[error]{words}"), EXIT]);
    let lint = step("./lint", &["a.c:1:1: error: no `x`", EXIT]);
    assert_eq!(error(&read(&job(&[lint, announce("tidy is unhappy")]))), "a.c:1:1: error: no `x`");
    let tests = step("./test || true", &[FAILING_TEST]);
    assert_eq!(names(&read(&job(&[tests.clone(), announce("GPU tests failed")]))), ["Pool.Grows"]);
    assert_eq!(names(&read(&job(&[tests, announce("Add a changelog entry")]))), [""; 0]);
}
