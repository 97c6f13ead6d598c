//! A reviewer's work, from launch to quit.

use std::fs;

use crate::pty::Pty;
use crate::support::{Fault, GitHub, Issue, Job, NUMBER, Outcome, PULL, REPO, User};

fn red_pull() -> GitHub {
    GitHub::start(|pull| {
        pull.run("CI", [Job::failing("test (hip, linux)", &["Queue.Flush"]), Job::passed("test (cuda, linux)")]);
        pull.issue(Issue::open(101, "Queue.Flush is flaky"))
            .comment("maintainer", "The failure is the known issue #101");
    })
}

/// Runs `body` with its argument as `$1`.
fn script(user: User, variable: &str, body: &str) -> User {
    let path = user.write(variable, body);
    user.with(variable, format!("sh '{}'", path.display()))
}

#[test]
fn filter_open_the_issue_and_write_the_note() {
    let github = red_pull();
    let user = script(User::of(&github), "BROWSER", "printf 'asked for %s' \"$1\" > /dev/tty");
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("ahip\r").shows("1 of 2 checks").press("i");
    screen.until("the browser", |seen| seen.has_sent("asked for https://github.com/acme/widgets/issues/101"));
    screen.press("\x0cew\r").shows("Wrote triage-widgets-7.md");
    let note = user.folder().join("triage-widgets-7.md");
    assert!(fs::read_to_string(&note).unwrap().contains("Queue.Flush"));

    fs::write(&note, "mine").unwrap();
    screen.press("w\r").shows("Replace the file?").press("\ry").shows("Copied the note");
    assert_eq!(fs::read_to_string(&note).unwrap(), "mine", "Enter is a no");
    screen.until("the clipboard", |seen| seen.has_sent("\x1b]52;c;")).press("q").exits(0);
}

#[test]
fn an_edited_note_is_posted_after_a_yes_and_not_lost_by_accident() {
    let github = red_pull();
    let user = script(User::of(&github), "EDITOR", "echo 'Words of my own' > \"$1\"");
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("ev").shows("Words of my own").press("q").shows("lose your edits?");
    screen.press("np").shows("Post the note to acme/widgets#7?");
    assert_eq!(github.writes(), Vec::<String>::new());
    screen.press("y").shows("Posted the note").press("q").exits(0);
    assert!(github.scenario().comments.last().unwrap().body.ends_with("Words of my own"));
}

#[test]
fn an_edited_note_that_the_triage_has_overtaken_needs_a_second_yes() {
    let github = red_pull();
    let user = script(User::of(&github), "EDITOR", "echo 'Words of my own' >> \"$1\"");
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("ev").shows("as you edited it").press("\x1b");
    screen
        .press("mr\r\r")
        .shows("u undoes it")
        .press("e")
        .shows("OUT OF DATE")
        .press("p")
        .shows("Use the outdated note?");
}

#[test]
fn edits_outlive_ctrl_c_and_a_push_in_the_editor_but_are_not_posted_for_the_new_commit() {
    let github = red_pull();
    let editor = "trap 'echo mine > \"$1\"; echo interrupted' INT; echo editing; read -r key; read -r key; true";
    let user = script(User::of(&github), "EDITOR", editor);
    let mut screen = Pty::start(&user, &[PULL, "--interval", "1"]);
    screen.settled().press("ev").shows("editing").press("\x03").shows("interrupted");
    github.change(|pull| _ = pull.push().run("CI", [Job::failing("later", &["Pool.Leaks"])]));
    github.wait_for("/blobs/", 2);
    screen.press("\r\r").shows("OUT OF DATE").press("p").shows("for an earlier commit");
}

#[test]
fn a_note_written_too_early_is_finished_when_the_evidence_is_in() {
    let github = red_pull();
    let user = User::of(&github);
    github.delay(std::time::Duration::from_millis(400));
    let mut screen = Pty::start(&user, &[PULL]);
    screen.shows("1 Findings").press("ew\r").settled().press("q").exits(0);
    let note = fs::read_to_string(user.folder().join("triage-widgets-7.md")).unwrap();
    assert!(note.contains("Known issue") && !note.contains("still arriving"), "{note}");
}

#[test]
fn a_re_run_needs_a_yes() {
    let github = red_pull();
    let user = User::of(&github);
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("R").shows("Re-run 1 job?").press("\rRy").shows("Started 1 re-run");
    assert_eq!(github.writes().len(), 1);
}

#[test]
fn quitting_waits_for_a_post_and_a_second_post_cannot_double_it() {
    let github = red_pull();
    let user = User::of(&github);
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled();
    github.delay(std::time::Duration::from_millis(200));
    screen.press("epypyq").exits(0);
    assert_eq!(github.writes().len(), 1);
}

#[test]
fn marks_are_undone_and_the_last_is_kept_even_if_the_next_key_quits() {
    let github = red_pull();
    let user = User::of(&github);
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("mi\r\ru").shows("Undid the last mark").shows("Known issue #101");
    screen.press("mr\rmy doing\rq").exits(0);
    user.run(&["note", PULL]).says("Marked real: my doing");
}

#[test]
fn a_watch_outlives_a_502_and_rings_when_the_last_check_ends() {
    let github = GitHub::start(|pull| _ = pull.run("CI", [Job::running("test")]));
    let user = User::of(&github);
    let mut screen = Pty::start(&user, &[PULL, "--interval", "1"]);
    screen.settled().shows("1 pending");
    github.fail("", Fault::Page(502));
    screen.shows("The last refresh failed").shows("1 pending");
    assert!(!screen.look(|seen| seen.has_sent("\x07")));
    github.change(|pull| _ = pull.finish(Job::failing("test", &["Pool.Leaks"])));
    github.heal();
    screen.shows("Pool.Leaks").until("the bell", |seen| seen.has_sent("\x07"));
}

#[test]
fn a_second_look_shows_the_last_one_at_once_and_says_so() {
    let github = red_pull();
    let user = User::of(&github);
    user.run(&["note", PULL]).exits(0);
    github.fail("", Fault::Stall);
    Pty::start(&user, &[PULL]).shows("Queue.Flush").shows("unconfirmed").press("q").exits(0);
    Pty::start(&user, &[PULL, "--offline"]).shows("offline, from").press("\r").shows("line ").press("q").exits(0);
}

#[test]
fn with_no_pull_request_named_one_is_picked() {
    let github = red_pull();
    let user = User::of(&github);
    Pty::start(&user, &["-R", REPO]).shows(&format!("#{NUMBER} Flush the queue")).press("\r").shows("2 of 2 checks");
}

#[test]
fn the_picker_does_not_show_a_run_that_awaits_approval_as_green() {
    let github =
        GitHub::start(|pull| _ = pull.run("Lint", [Job::passed("lint")]).empty_run("CI", Outcome::AwaitingApproval));
    Pty::start(&User::of(&github), &["-R", REPO]).shows(&format!("! #{NUMBER}"));
}

#[test]
fn the_link_of_a_job_selects_its_failure() {
    let github = GitHub::start(|pull| {
        _ = pull.run("CI", [Job::failing("one", &["A.First"]), Job::failing("two", &["B.Second"])])
    });
    let (user, run) = (User::of(&github), github.scenario().runs.remove(0));
    let link = format!("https://github.com/{REPO}/actions/runs/{}/job/{}", run.id, run.jobs[1].id);
    Pty::start(&user, &[&link]).settled().shows("╭ two ");
}

#[test]
fn remote_text_reaches_the_terminal_as_text() {
    let hostile = "\x1b]0;pwned\x07\x1b[2J\u{202e}日本語";
    let github = GitHub::start(|pull| {
        pull.title = hostile.into();
        pull.run(hostile, [Job::failed(hostile, &format!("a.c:1:1: error: {hostile}"))]);
        pull.issue(Issue::open(101, hostile).body("&#27;]0;entity&#7;&#x202e;"))
            .comment("someone", &format!("Known CI failure #101 {hostile}"));
    });
    let user = User::of(&github);
    let mut screen = Pty::start(&user, &[PULL]);
    screen.settled().press("\r").shows("line ").press("\x1b").shows("1 Findings").press("234").shows("entity");
    screen.press("e").shows("Triage note").press("q").exits(0);
    assert!(!screen.look(|seen| seen.has_sent("\x1b]") || seen.has_sent("\x07") || seen.has_sent("\u{202e}")));
}

#[test]
fn no_color_leaves_reverse_video_and_no_colour() {
    let github = red_pull();
    let user = User::of(&github).with("NO_COLOR", "1");
    let mut screen = Pty::start(&user, &["--demo"]);
    screen.shows("158 of 158 checks").look(|seen| {
        let cells = || itertools::iproduct!(0..24, 0..80).filter_map(|(row, column)| seen.screen().cell(row, column));
        assert!(cells().all(|cell| cell.fgcolor() == vt100::Color::Default));
        assert!(cells().filter(|cell| cell.inverse()).count() > 70);
    });
}
