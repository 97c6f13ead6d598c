//! An issue about one platform excuses nothing on another.

use checksift::model::Need;
use checksift::triage::Doubt;

use crate::jobs::*;
use crate::pull::{Pr, assert_each, pr};

fn held_against((job, title, body): &(&str, &str, &str)) -> Pr {
    pr([fails(job, &["Pool.Grows"])]).claiming(issue(1, &format!("Pool.Grows {title}"), body))
}

#[test]
fn another_platform_is_a_doubt() {
    let rows = [
        (LINUX, "fails on Windows", ""),
        (LINUX, "fails with gcc-12", ""),
        (LINUX, "fails on CUDA", ""),
        (LINUX, "fails on arm64", ""),
        (LINUX, "fails under ASan", ""),
        (LINUX, "fails everywhere except Linux", ""),
        (LINUX, "is flaky", "Seen on Windows."),
        (LINUX, "is flaky", "It fails only on HIP."),
        (LINUX, "is flaky", "It fails on Windows, not on Linux."),
        (LINUX, "is flaky", "Platforms: mac, win"),
        (LINUX, "is flaky", "Platforms: slow"),
        (LINUX, "and others are flaky", "- `Pool.Grows` on Windows\n- `Pool.Fills` on Linux"),
        (LINUX, "and others are flaky", "| Test | Where |\n|-|-|\n| Pool.Grows | Windows |\n| Pool.Fills | Linux |"),
        ("test (ubuntu-24.04)", "fails with MSVC", ""),
        ("test", "fails on Windows", ""),
        ("test (CUDA, ubuntu-24.04)", "fails on HIP", ""),
        (LINUX, "fails on Windows", "Also seen on macOS."),
        (LINUX, "fails on Windows", "Pool.Fills also fails on Linux."),
        (LINUX, "fails on Windows", "Also seen on Linux with CUDA."),
        (LINUX, "fails on CUDA", "Also seen on Linux."),
        (LINUX, "is flaky", "Seen on Windows. It is not seen on all platforms."),
        (LINUX, "is flaky", "It fails not only on Windows but also on macOS."),
    ];
    assert_each("claimed", rows, held_against);
    assert_eq!(held_against(&rows[0]).doubts(), [Doubt::OtherPlatform("windows".into())]);
}

#[test]
fn the_same_platform_or_none_is_not() {
    let rows = [
        (LINUX, "fails on Linux", ""),
        (LINUX, "fails on Windows and Linux", ""),
        (LINUX, "fails with GCC on x86_64", ""),
        (LINUX, "is flaky", "I saw it on Ubuntu 22.04, in a build with CUDA."),
        (LINUX, "is flaky", "Platforms: linux, rocm"),
        (LINUX, "is flaky", "Platforms: all"),
        ("slow tests (ubuntu-24.04)", "is flaky", "Platforms: slow"),
        (LINUX, "and others are flaky", "- `Pool.Grows` on Linux\n- `Pool.Fills` on Windows"),
        ("test (windows-2022)", "fails with MSVC", ""),
        ("test (HIP, ubuntu-24.04)", "fails on ROCm", ""),
        (LINUX, "fails on Windows", "Update: also seen on Linux."),
        (LINUX, "fails on all platforms", "First seen on Windows."),
        (LINUX, "is flaky", "It fails on every platform, most often on Windows."),
        (LINUX, "is flaky", "This is not only on Windows."),
        (WINDOWS, "is flaky", "Not specific to Windows."),
    ];
    assert_each("known-issue", rows, held_against);
}

#[test]
fn words_inside_a_tests_name_name_no_platform() {
    let pr = pr([failed(LINUX, &lit("Windows/cuda_interop.cpp"))]);
    assert_eq!(pr.claiming(issue(1, "Windows/cuda_interop.cpp is flaky", "")).causes(), "known-issue");
}

#[test]
fn a_label_says_where_an_issue_happens() {
    let with = |label: &&str| {
        pr([fails(LINUX, &["Pool.Grows"])]).claiming(labelled(label, issue(1, "Pool.Grows is flaky", "")))
    };
    assert_each("claimed", ["os: windows"], with);
    assert_each("known-issue", ["bug", "linux", "cuda"], with);
}

#[test]
fn a_label_for_a_whole_project_is_no_platform() {
    let with = |label: &&str| {
        let job = fails("test (HIP, ubuntu-24.04)", &["Pool.Grows"]);
        pr([job]).claiming(labelled(label, issue(1, "Pool.Grows is flaky", "")))
    };
    assert_each("claimed", ["cuda"], with);
    assert_each("known-issue", ["SYCL", "openmp"], with);
}

#[test]
fn an_excuse_on_linux_does_not_cover_windows() {
    let pr = pr([LINUX, WINDOWS].map(|name| fails(name, &["Pool.Grows"]))).claiming(issue(
        1,
        "Pool.Grows fails on Linux",
        "",
    ));
    assert_eq!(pr.causes(), "unexplained known-issue");
    assert_eq!(pr.triage().findings[0].checks().collect::<Vec<_>>(), [1]);
}

#[test]
fn a_runner_that_is_not_known_cannot_be_held_against_a_system() {
    let pr = held_against(&("test", "is flaky", "Seen on Windows."));
    assert_eq!(pr.clone().without(Need::RunnerLabels(pr.id(0))).doubts(), [Doubt::Unchecked]);
}

#[test]
fn a_list_of_combinations_covers_no_other_mix_of_their_values() {
    let issues = [
        ("fails on Windows CUDA and Linux HIP", ""),
        ("fails on Windows/CUDA, Linux/HIP", ""),
        ("fails (Windows, CUDA) or (Linux, HIP)", ""),
        ("is flaky", "It fails only on Windows with CUDA and on Linux with HIP."),
        ("is flaky", "| Pool.Grows | Windows | CUDA |\n| Pool.Grows | Linux | HIP |"),
    ];
    assert_each("claimed", issues, |(title, body)| held_against(&("test (CUDA, ubuntu-24.04)", title, body)));
    assert_each("known-issue", issues, |(title, body)| held_against(&("test (HIP, ubuntu-24.04)", title, body)));
    let products =
        ["fails on CUDA and HIP on Linux", "fails on Windows and Linux with CUDA", "fails on Linux HIP and CUDA"];
    assert_each("known-issue", products, |title| held_against(&("test (CUDA, ubuntu-24.04)", title, "")));
}
