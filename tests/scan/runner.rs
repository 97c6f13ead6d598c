//! Steps, echoed scripts and the other marks of a CI runner.

use super::*;

#[test]
fn scripts_inputs_and_clean_up_are_not_causes() {
    let action = "##[group]Run a/b@v1\nwith:\n  text: error: from an input\nenv:\n  A: fatal: from here\n##[endgroup]";
    let script = step("make || echo 'a.c:1:1: error: echoed'", &["error: the real one", EXIT]);
    let report = read(&job(&[action.into(), script]));
    assert_eq!(error(&report), "error: the real one");
    assert_eq!((report.leftovers, report.further_errors), (vec![], vec![]));
}

#[test]
fn a_group_that_a_script_calls_run_is_output() {
    let report = failing(&["##[group]Run the build", "a.c:1:1: error: no such type", "##[endgroup]"]);
    assert_eq!(error(&report), "a.c:1:1: error: no such type");
}

#[test]
fn errors_of_steps_that_passed_or_were_tolerated_are_not_the_cause() {
    let passed = step("./probe", &["a.c:1:1: error: probing", FAILING_TEST]);
    let tolerated = step("./warm-cache", &["error: cache is cold", EXIT]);
    let report = read(&job(&[passed, tolerated, step("./deploy", &["error: no target named web", EXIT])]));
    assert_eq!(error(&report), "error: no target named web");
    assert_eq!((report.tests, report.leftovers), (vec![], vec![]));
}

#[test]
fn an_upload_that_fails_afterwards_is_not_the_cause() {
    let upload = "##[group]Run actions/upload-artifact@v4\nwith:\n##[endgroup]\n##[error]No files were found";
    let report = read(&job(&[step("make", &["error: bad flag", EXIT]), upload.into()]));
    assert_eq!((error(&report), &report.leftovers), ("error: bad flag", &vec![]));
}

#[test]
fn a_failure_that_a_later_step_passes_on_is_found() {
    let report = read(&job(&[step("./test || touch failed", &[FAILING_TEST]), step("exit 1", &[EXIT])]));
    assert_eq!((names(&report), report.mirrors_other_jobs), (vec!["Pool.Grows"], false));
}

#[test]
fn only_the_last_attempt_of_a_step_counts() {
    let report = failing(&[FAILING_TEST, "##[warning]Attempt 1 failed. Reason: exit 1", "error: bad flag"]);
    assert_eq!((error(&report), names(&report)), ("error: bad flag", vec![]));
    let steps = [step("./test", &[FAILING_TEST, EXIT]), step("./test", &["ok"]), step("./pack", &["error: big", EXIT])];
    assert_eq!(names(&read(&job(&steps))), [""; 0]);
}

#[test]
fn lines_are_counted_by_line_feeds() {
    let report = read("one\r\n10%\r50%\r\x1b[31merror:\x1b[0m cannot unpack\r\n\u{feff}last");
    assert_eq!(report.error.map(|it| (it.line, it.text)), Some((2, "error: cannot unpack".into())));
}

#[test]
fn gh_and_act_logs_are_read() {
    let lines = stamped(&step("./test", &[FAILING_TEST, EXIT]));
    let gh: String = lines.lines().map(|line| format!("linux\tTest\t{}\n", line.replace('\x1b', "^["))).collect();
    assert_eq!(error(&read(&gh)), "size is 3");
    let annotation = format!("linux\tTest\t{}linux\tTest\terror: no icon\n", stamped("##[error]Build failed"));
    assert_eq!(error(&read(&annotation)), "error: no icon");
    let act = [
        "⭐ Run Main make",
        "  | error: bad flag",
        "  ❌  Failure - Main make",
        "⭐ Run Post checkout",
        "  | fatal: x y",
    ];
    assert_eq!(error(&read(&act.map(|line| format!("[CI/build] {line}\n")).concat())), "error: bad flag");
    let gitea = "::group::Run make\nmake || echo error: no\nshell: bash\n::endgroup::\n::error::bad flag\n  ❌  Failure - Main make";
    assert_eq!(error(&read(&stamped(gitea))), "bad flag");
}

#[test]
fn the_first_merge_is_the_runs_own() {
    let merge = |head: &str| format!("HEAD is now at 1234567 Merge {} into {}", head.repeat(40), "b".repeat(40));
    let merged = failing(&["HEAD is now at 7654321 Fix a typo", &merge("a"), &merge("c")]).merged_with.unwrap();
    assert_eq!((merged.head.as_str(), merged.base.as_str()), (&*"a".repeat(40), &*"b".repeat(40)));
}
