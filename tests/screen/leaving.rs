//! However the program ends or pauses, the terminal is left as it was found.

use rustix::process::{Pid, Signal, kill_process};

use crate::pty::Pty;
use crate::support::{Fault, GitHub, Job, PROGRAM, PULL, User};

fn user() -> (GitHub, User) {
    let github = GitHub::start(|pull| _ = pull.run("CI", [Job::passed("lint")]));
    let user = User::of(&github);
    (github, user)
}

#[test]
fn signals_end_it_cleanly() {
    let (_github, user) = user();
    for (signal, code) in [(Signal::TERM, 143), (Signal::INT, 130), (Signal::HUP, 129)] {
        let mut screen = Pty::start(&user, &["--demo"]);
        let process = screen.shows("158 checks").child.process_id().and_then(|id| Pid::from_raw(id.cast_signed()));
        kill_process(process.unwrap(), signal).unwrap();
        screen.exits(code);
    }
}

#[test]
fn ctrl_c_quits_from_a_prompt_and_from_a_stalled_fetch() {
    let (github, user) = user();
    Pty::start(&user, &["--demo"]).shows("158 checks").press("/q").shows("Filter").press("\x03").exits(0);
    github.fail("", Fault::Stall);
    Pty::start(&user, &[PULL]).shows("Fetching the checks").press("\x03").exits(0);
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_until_fg() {
    let (_github, user) = user();
    let job = format!("set -m; '{PROGRAM}' --demo; echo in the shell; read -r line; fg");
    let mut screen = Pty::of("sh", &user, &["-c", &job]);
    screen.shows("158 checks").press("\x1a").shows("in the shell").is_restored();
    screen.press("\r").shows("158 checks").press("f").shows("23 of 158").press("q").exits(0);
}

#[test]
fn bad_input_leaves_one_line_and_exit_2() {
    let (_github, user) = user();
    for (arguments, words) in [
        (&["acme/widgets#404"][..], "404"),
        (&[], "not a git repository"),
        (&[PULL, "--filter", "adaptr:hip"], "did you mean `adapter`?"),
    ] {
        let mut screen = Pty::start(&user, arguments);
        let left = screen.exits(2).look(|seen| seen.screen().contents());
        assert!(left.starts_with("checksift: ") && left.contains(words) && left.trim().lines().count() == 1, "{left}");
    }
}
