//! The log viewer.

use crate::driver::Driver;
use crate::support::{GitHub, Job};

fn long_log() -> Driver {
    let noise = |range: std::ops::Range<u32>| {
        range.map(|step| format!("[{step}/9000] Building object {step}\n")).collect::<String>()
    };
    let output = format!(
        "##[group]Configure\n-- Found a \x1b[1mNeedle\x1b[0m here\n##[endgroup]\n{}a.c:1:2: error: first trouble\n{}b.c:3:4: error: second trouble {}the end\n",
        noise(0..4000),
        noise(4000..8000),
        "and more ".repeat(20),
    );
    let mut driver = Driver::of(&GitHub::start(|pull| _ = pull.run("CI", [Job::failed("build", &output)])), 80, 24);
    driver.press("\n");
    driver
}

#[test]
fn it_opens_at_the_failure_and_steps_through_errors() {
    let mut log = long_log();
    log.selects("4008 ✗ a.c:1:2: error: first trouble").press("]").selects("second trouble");
    log.press("[").selects("first trouble").press("Y\x1b").shows("1 Findings");
    assert_eq!(log.handed_over, ["a.c:1:2: error: first trouble"]);
}

#[test]
fn groups_are_folded_until_opened_or_found() {
    let mut log = long_log();
    log.press("gj").selects("▸ Configure  1 line").hides("Needle").press("j").selects("[0/9000]");
    log.press("k\n").shows("Needle").press("\n").hides("Needle");
    log.press("G/a needle\n").selects("Found a Needle here");
    log.press("/a NEEDLE\n").shows("No line of this log has that");
}

#[test]
fn matches_go_both_ways_and_round_the_end() {
    long_log()
        .press("/object 799\n")
        .selects("object 7990")
        .press("N")
        .selects("object 799 ")
        .press("N")
        .selects("object 7999");
}

#[test]
fn wrapping_and_times_can_be_switched() {
    long_log().press("]").shows("the end").press("w").hides("the end").hides("10:01:00").press("t").shows("10:01:00");
}
