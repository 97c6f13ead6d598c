//! Pull requests that several files use.

use crate::support::{Issue, Job, Scenario};

/// One failure of each kind, among enough passing jobs to need several pages.
pub fn mixed(pull: &mut Scenario) {
    let disk_full = "System.IO.IOException: No space left on device";
    pull.run(
        "Test",
        [
            Job::failing("test (ubuntu, gcc, cuda)", &["Queue.Flush"]),
            Job::failing("test (ubuntu, clang, hip)", &["Event.Wait"]),
            Job::failing("test (windows, msvc)", &["Pool.Grow"]),
            Job::failing("test (macos, clang)", &["Cache.Evict"]),
            Job::stopped_by_fail_fast("test (freebsd, clang)"),
        ],
    );
    pull.run("Package", [Job::failed("package", disk_full).annotation(disk_full)]);
    pull.run("Build", Job::many("build", 90)).status("docs", "success", "Built");
    pull.base_run("Test", [Job::failing("test (windows, msvc)", &["Pool.Grow"])]);
    pull.issue(Issue::open(101, "Event.Wait fails now and then")).issue(Issue::closed(102, "Cache.Evict fails"));
    pull.comment("maintainer", "The Event.Wait failure is a known issue: #101");
    pull.comment("contributor", "The Cache.Evict failure is unrelated, see #102");
}

pub const MIXED_CAUSES: [&str; 6] = [
    "claimed: test (macos, clang)",
    "fail-fast: test (freebsd, clang)",
    "fails-on-base: test (windows, msvc)",
    "infrastructure: package",
    "known-issue: test (ubuntu, clang, hip)",
    "unexplained: test (ubuntu, gcc, cuda)",
];

pub const RED_JOB: &str = "test (ubuntu, gcc)";
pub const RED_TEST: &str = "Queue.Flush";

/// One job with one failing test, and one that passed.
pub fn one_red(pull: &mut Scenario) {
    pull.run("CI", [Job::passed("lint"), Job::failing(RED_JOB, &[RED_TEST])]);
}

pub fn green(pull: &mut Scenario) {
    pull.run("CI", [Job::passed("lint")]);
}
