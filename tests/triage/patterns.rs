//! The facet values that separate failing jobs from passing ones.

use itertools::iproduct;

use crate::jobs::*;
use crate::pull::pr;

fn pattern(jobs: impl IntoIterator<Item = Job>) -> Option<String> {
    pr(jobs).triage().findings[0].pattern.as_ref().map(ToString::to_string)
}

fn in_matrix(is_red: impl Fn(&str) -> bool) -> Option<String> {
    let toolchains =
        ["ubuntu-22.04, gcc-12", "ubuntu-24.04, gcc-14", "ubuntu-24.04, clang-19", "windows-2022, clang-cl"];
    let names =
        iproduct!(["CUDA", "HIP", "OpenCL"], toolchains).map(|(adapter, tools)| format!("test ({adapter}, {tools})"));
    pattern(names.map(|name| if is_red(&name) { fails(&name, &["Pool.Grows"]) } else { passed(&name) }))
}

#[test]
fn the_fewest_and_plainest_values_win() {
    assert_eq!(in_matrix(|name| name.contains("HIP")).unwrap(), "hip: 4 of 4 fail, 0 of 8 others");
    assert_eq!(in_matrix(|name| name.contains("gcc")).unwrap(), "gcc: 6 of 6 fail, 0 of 6 others");
    assert_eq!(in_matrix(|name| name.contains("gcc-14")).unwrap(), "gcc-14: 3 of 3 fail, 0 of 9 others");
    let both = in_matrix(|name| name.contains("HIP") && name.contains("gcc"));
    assert_eq!(both.unwrap(), "hip + gcc: 2 of 2 fail, 0 of 10 others");
}

#[test]
fn there_is_none_where_nothing_separates() {
    assert_eq!(in_matrix(|_| true), None);
    assert_eq!(in_matrix(|name| name.contains("HIP, windows") || name.contains("CUDA, ubuntu-22")), None);
    assert_eq!(pattern([fails("test (HIP, 1/2)", &["Pool.Grows"]), passed("test (HIP, 2/2)")]), None);
}

#[test]
fn an_unlike_job_is_no_contrast() {
    assert_eq!(pattern([fails("test (HIP, ubuntu-24.04)", &["Pool.Grows"]), passed("lint")]), None);
    let against_plain = pattern([fails("test (HIP)", &["Pool.Grows"]), passed("test (cpu)")]);
    assert_eq!(against_plain.unwrap(), "hip: 1 of 1 fail, 0 of 1 other");
}

#[test]
fn siblings_may_be_in_other_workflows_and_cancelled_ones_do_not_count() {
    let jobs = [fails("Windows", &["Pool.Grows"]), passed("Linux").in_run(2), cancelled("macOS", "").in_run(2)];
    assert_eq!(pattern(jobs).unwrap(), "windows: 1 of 1 fail, 0 of 1 other");
    let jobs = [fails("e2e (HIP)", &["Pool.Grows"]), passed("build"), passed("e2e (CUDA)").in_run(2)];
    assert_eq!(pattern(jobs).unwrap(), "hip: 1 of 1 fail, 0 of 2 others");
}

#[test]
fn it_may_take_three_values() {
    let names = ["HIP, Windows, clang", "CUDA, Windows, clang", "HIP, Linux, clang", "HIP, Windows, gcc"];
    let jobs = [fails(names[0], &["Pool.Grows"])].into_iter().chain(names[1..].iter().map(|name| passed(name)));
    assert_eq!(pattern(jobs).unwrap(), "hip + clang + windows: 1 of 1 fail, 0 of 3 others");
}
