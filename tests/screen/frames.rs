//! What the views show, and what keys do to them.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use insta::assert_snapshot;

use crate::driver::Driver;
use crate::support::{Fault, GitHub, Issue, Job, gtest_log, job_log};

#[test]
fn each_view_fits_a_small_terminal() {
    let mut driver = Driver::demo(80, 24);
    for (keys, name) in
        [("1", "findings"), ("2n", "checks"), ("3", "matrix"), ("4", "issues"), ("1c", "picker"), ("\x1b\n", "log")]
    {
        assert_snapshot!(name, driver.press(keys).text());
    }
}

#[test]
fn a_wide_terminal_sets_a_claimed_issue_beside_its_failure() {
    assert_snapshot!("claim", Driver::demo(120, 36).press("N").text());
}

fn three_platforms() -> GitHub {
    GitHub::start(|pull| {
        let jobs = [
            Job::failing("test (cuda, linux, gcc-12)", &["Queue.Flush", "Pool.Grows"]),
            Job::failing("test (hip, windows, msvc)", &["Queue.Flush"]),
            Job::passed("test (level zero, linux, clang)"),
            Job::passed("test (opencl, windows, clang-cl)"),
        ];
        pull.run("CI", jobs)
            .issue(Issue::open(101, "Pool.Grows is flaky"))
            .issue(Issue::closed(102, "Queue.Flush hangs"));
    })
}

#[test]
fn pickers_take_aliases_exact_names_and_several_values() {
    let mut driver = Driver::of(&three_platforms(), 80, 24);
    driver.press("al0\n").shows("1 of 4 checks · 2 red hidden · adapter:level-zero");
    driver.press("acuda hip \n").shows("2 of 4 checks · adapter:cuda,hip");
    driver.press("aany\n").shows("4 of 4 checks");
    driver.press("cclang\n").shows("1 of 4 checks · 2 red hidden · compiler:clang ");
    driver.press("\x1bf").shows("2 of 4 checks · state:red").press("f").shows("4 of 4 checks");
}

#[test]
fn the_filter_applies_as_it_is_typed_and_esc_takes_it_back() {
    let mut driver = Driver::of(&three_platforms(), 80, 24);
    driver.press("/os:win").shows("2 of 4 checks").press("\t\n").shows("· os:windows");
    driver.press("/adapter:cdua").press("\n").shows("did you mean `cuda`?").press("\x1b").shows("2 of 4 checks");
}

#[test]
fn a_word_in_no_name_finds_a_failure() {
    Driver::of(&three_platforms(), 80, 24).press("/grows").selects("Pool.Grows").hides("Queue.Flush").shows("1 of 4");
}

#[test]
fn checks_of_one_name_are_told_apart() {
    let github =
        GitHub::start(|pull| _ = pull.run("Linux", [Job::passed("build")]).run("Windows", [Job::passed("build")]));
    Driver::of(&github, 80, 24).press("2").shows("build · Linux").shows("build · Windows");
}

#[test]
fn a_cell_of_the_matrix_filters_the_checks() {
    Driver::of(&three_platforms(), 80, 24)
        .press("3xos\njl\n")
        .selects("test (hip, windows, msvc)")
        .shows("adapter:hip os:windows");
}

#[test]
fn a_mark_covers_only_the_jobs_that_the_filter_shows() {
    let mut driver = Driver::of(&three_platforms(), 100, 30);
    driver
        .press("swin\n")
        .selects("Queue.Flush")
        .selects("1/2 jobs")
        .press("mf\nseen twice\n")
        .shows("Marked flaky: seen twice");
    driver.press("\x1bg").selects("✗").shows("2 open");
}

#[test]
fn a_mark_on_a_cancellation_does_not_cover_the_test_that_failed_before_it() {
    let stopped = Job::stopped_by_fail_fast("test (b)").log(&job_log(&gtest_log(&["Pool.Grows"])));
    let github = GitHub::start(|pull| _ = pull.run("CI", [stopped.annotation("Process completed with exit code 1.")]));
    Driver::of(&github, 80, 24)
        .shows("1 open")
        .press("G")
        .selects("fail-fast")
        .press("mi\n\n")
        .shows("Marked")
        .shows("1 open");
}

#[test]
fn several_findings_are_marked_at_once() {
    Driver::of(&three_platforms(), 80, 24)
        .press("  ")
        .shows("2 selected")
        .press("mi\n\n")
        .shows("0 open")
        .hides("selected");
}

#[test]
fn one_key_accepts_a_suggested_issue_but_never_a_closed_one() {
    let github = three_platforms();
    github.change(|pull| _ = pull.comment("maintainer", "The Queue.Flush failure is the known issue #102"));
    let mut driver = Driver::of(&github, 80, 24);
    driver.selects("maybe #101").press("A").shows("known #101").selects("Queue.Flush");
    driver.press("A").shows("#102 is closed").shows("1 open");
}

#[test]
fn a_suggestion_that_somebody_ruled_out_says_so() {
    let github = three_platforms();
    github.change(|pull| _ = pull.comment("maintainer", "No, this failure is not #101."));
    Driver::of(&github, 160, 40)
        .press("/grows\n")
        .shows("a comment disputes it")
        .shows("“No, this failure is not #101.”");
}

#[test]
fn links_open_the_job_on_show_and_draft_an_issue() {
    let github = three_platforms();
    let mut driver = Driver::of(&github, 80, 24);
    driver.selects("Queue.Flush").press("loYI");
    let job = github.scenario().job("test (hip, windows, msvc)").id;
    let [opened, copied, draft] = &driver.handed_over[..] else { panic!("{:?}", driver.handed_over) };
    assert!(opened.ends_with(&format!("/job/{job}")), "{opened}");
    assert_eq!(copied, "Queue.Flush");
    assert!(draft.contains("/acme/widgets/issues/new?title=Queue.Flush+fails"), "{draft}");
}

#[test]
fn the_selection_and_the_filter_outlive_a_push() {
    let github = three_platforms();
    let mut driver = Driver::of(&github, 80, 24);
    driver.press("slin\n").press("j").selects("Pool.Grows");
    github.change(|pull| {
        let jobs = [
            Job::failing("build (linux)", &["A.First", "B.Second"]),
            Job::failing("test (cuda, linux, gcc-12)", &["Pool.Grows"]),
        ];
        pull.push().run("CI", jobs);
    });
    driver.refresh();
    driver.selects("Pool.Grows").shows("os:linux").shows("New push").shows("1 new");
}

#[test]
fn what_could_not_be_fetched_is_never_good_news() {
    let github = GitHub::start(|pull| _ = pull.run("CI", [Job::passed("lint")]));
    github.fail("/issues/7/comments", Fault::refusal(403, "No comments for you"));
    Driver::of(&github, 80, 24).shows("not all could be").press("!").shows("No comments for you");
}

#[test]
fn the_mouse_changes_view_and_selects_and_pasted_text_is_no_command() {
    let mut driver = Driver::of(&three_platforms(), 80, 24);
    for (column, row) in [(16, 2), (10, 4)] {
        let kind = MouseEventKind::Down(MouseButton::Left);
        driver.send(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
    }
    driver.send(Event::Paste("Ry".into()));
    driver.selects("test (hip, windows, msvc)").hides("Re-run");
}
