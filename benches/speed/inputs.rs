//! Made-up pull requests and logs of any size.

use itertools::iproduct;

use crate::support::{GitHub, Issue, Job, gtest_log};

/// A matrix's job names, long as real ones are.
pub fn names() -> impl Iterator<Item = String> {
    let adapters = ["CUDA", "HIP", "Level Zero", "OpenCL", "Native CPU"];
    let platforms = [
        "ubuntu-24.04, gcc-14",
        "ubuntu-22.04, clang-19",
        "windows-2022, cl",
        "windows-2022, clang-cl",
        "macos-15, clang",
    ];
    let matrix = move |shard| iproduct!(adapters, platforms, ["Debug", "Release"], [shard]);
    (1..).flat_map(matrix).map(|(adapter, platform, build, shard): (_, _, _, u32)| {
        format!("Adapters / Build and test on hardware ({adapter}, {platform}, {build}, shard {shard})")
    })
}

/// About this many bytes of a build's progress, with a warning now and then.
pub fn build_noise(bytes: usize) -> String {
    let line = |step: usize| match step % 50 {
        0 => format!("src/part_{step}.cpp:12:7: warning: unused variable 'error' [-Wunused-variable]\n"),
        _ => format!("[{step}/900000] Building CXX object src/CMakeFiles/runtime.dir/part_{step}.cpp.o\n"),
    };
    (0..bytes / 108).map(line).collect()
}

/// One check in fifty fails a test of its own, after `noise` bytes of log. A comment blames an issue for the first.
pub fn pull(checks: usize, noise: usize) -> GitHub {
    let noise = build_noise(noise);
    GitHub::start(|pull| {
        let job = |(index, name): (usize, String)| match index % 50 {
            7 => Job::failed(&name, &(noise.clone() + &gtest_log(&[&format!("Suite.Case{index}")]))),
            _ => Job::passed(&name),
        };
        pull.run("Build and test", names().take(checks).enumerate().map(job));
        pull.issue(Issue::open(101, "Suite.Case7 is flaky"))
            .comment("maintainer", "Suite.Case7 is a known failure: #101");
    })
}
