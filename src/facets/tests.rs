use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{Facets, Text};

fn shown(facets: &Facets) -> String {
    facets.tags().iter().map(|tag| tag.exact()).join(" ")
}

#[track_caller]
fn assert_names(rules: &Rules, cases: &[(&str, &str)]) {
    for (name, expected) in cases {
        assert_eq!(shown(&rules.classify(name, None, &[])), *expected, "{name}");
    }
}

#[track_caller]
fn assert_prose(cases: &[(&str, &str, &str)]) {
    for (text, named, excluded) in cases {
        let platforms = Rules::built_in().in_prose(text);
        assert_eq!((&*shown(&platforms.named), &*shown(&platforms.excluded)), (*named, *excluded), "{text}");
    }
}

fn extended(config: &str) -> Result<Rules, RuleError> {
    Rules::built_in().extended(&toml::from_str(config).unwrap())
}

#[test]
fn words_are_found_however_they_are_joined() {
    let cases = [
        ("unit (Level Zero)", "level-zero"),
        ("unit_level_zero", "level-zero"),
        ("LevelZeroTests", "level-zero"),
        ("UbuntuClangDebug", "clang ubuntu debug"),
        ("gccx64make", "gcc x86-64"),
        ("testlinux", "linux"),
        ("riscv64gc-unknown-linux-musl", "linux riscv"),
        ("armv7-linux-androideabi", "android arm"),
        ("测试Windows构建", "windows"),
    ];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn parts_of_other_words_and_tools_name_nothing() {
    let names =
        ["macro tests", "ship", "scenarios", "CLAssistant", "clang-tidy-19", "ClangFormat", "llvm-cov", "9a100f"];
    assert_names(&Rules::built_in(), &names.map(|name| (name, "")));
}

#[test]
fn the_longest_word_wins() {
    let cases = [("clang-cl", "clang-cl windows"), ("OpenCL", "opencl"), ("x86_64", "x86-64"), ("bare-metal", "")];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn versions_and_distributions_refine_a_value() {
    let cases = [
        ("CTK12.9 GCC14 C++23", "cuda-12.9 gcc-14 c++23"),
        ("wheel-cuda11_8", "cuda-11.8"),
        ("(gcc, g++-13, gcc-13.2)", "gcc-13.2"),
        ("noble", "ubuntu-24.04"),
        ("ubuntu2204", "ubuntu-22.04"),
        ("macos-latest", "macos-latest"),
        ("VS 2022", "msvc-2022 windows"),
    ];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn other_numbers_are_not_versions() {
    let cases = [("gcc 32-bit", "gcc"), ("clang 1/4", "clang"), ("linux-24", "linux"), ("ubuntu-8-core", "ubuntu")];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn a_hint_gives_way_to_a_word() {
    let cases = [
        ("bench on H100", "cuda"),
        ("OpenCL on H100", "opencl"),
        ("blas (gfx1201)", "hip"),
        ("mingw", "gcc windows"),
        ("SYCL with HIP", "hip"),
        ("test (fedora, intel)", "intel fedora"),
        ("Intel graphics", ""),
    ];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn a_vendor_by_itself_is_a_compiler_but_not_as_hardware_or_in_a_triple() {
    let cases = [
        ("el9-intel-mpich", "intel rhel"),
        ("gnu_serial", "gcc"),
        ("macos-15-intel", "macos-15"),
        ("smoke-intel-gpu", ""),
        ("s390x-unknown-linux-gnu", "linux s390x"),
    ];
    assert_names(&Rules::built_in(), &cases);
}

#[test]
fn clang_cl_is_neither_of_the_compilers_that_it_resembles() {
    assert_names(
        &Rules::built_in(),
        &[("VS2022 ClangCL", "clang-cl windows"), ("(clang, clang-cl)", "clang-cl windows")],
    );
}

#[test]
fn what_is_switched_off_is_not_a_value() {
    let names = ["no-cuda", "image without ROCm", "-DWITH_VULKAN=OFF", "!debug", "cuda_compiler_versionNonepython3.13"];
    assert_names(&Rules::built_in(), &names.map(|name| (name, "")));
    assert_names(&Rules::built_in(), &[("wheel_cuda_off", ""), ("cuda-offload", "cuda"), ("cuda, no nvcc", "cuda")]);
    assert!(Rules::built_in().classify("no cuda", Some("CUDA"), &[]).lacks("adapter"));
}

#[test]
fn the_stump_of_a_cut_name_is_not_trusted() {
    assert_names(&Rules::built_in(), &[("test (debian, cl...", "debian"), ("test (gcc-1...", "gcc")]);
}

#[test]
fn each_facet_comes_from_the_first_source_that_has_it() {
    let labels = ["macos-15", "ARM64", "gcc"].map(Text::from);
    let facets = Rules::built_in().classify("clang", Some("Windows with MSVC"), &labels);
    assert_eq!(shown(&facets), "clang windows arm64 Windows with MSVC");
    assert!(facets.has("workflow", "Windows with MSVC"));
}

#[test]
fn every_spelling_in_the_table_leads_back_to_its_value() {
    let rules = Rules::built_in();
    for value in &rules.0.values {
        let facet = &rules.0.facets[value.facet];
        for spelling in value.aliases.iter().map(String::as_str).chain([value.name.as_str()]) {
            assert!(rules.canonical(facet, spelling).contains(&value.name), "{facet}:{spelling}");
        }
    }
}

#[test]
fn a_picker_finds_a_value_by_its_aliases() {
    let rules = Rules::built_in();
    for typed in ["", "L0", "lev", "level_z"] {
        assert!(rules.answers_to("adapter", "level-zero", typed), "{typed}");
    }
    assert!(!rules.answers_to("adapter", "cuda", "l0"));
    assert!(rules.answers_to("workflow", "Nightly", "ni"));
}

#[test]
fn config_adds_facets_values_and_words() {
    let rules =
        extended("GPU.Arc = ['Arc A770', 'DG2']\nos.haiku = ['haiku']\nadapter.hip = ['Équipe rouge']").unwrap();
    assert_eq!(rules.facet_names().skip(5).collect_vec(), ["std", "gpu", "workflow"]);
    assert_names(&rules, &[("arc_a770 on HAIKU", "haiku arc"), ("ÉQUIPE ROUGE dg2", "hip arc"), ("search", "")]);
    assert_eq!(rules.canonical("gpu", "dg2"), [Text::from("arc")]);
    assert_names(&Rules::built_in(), &[("dg2", "")]);
}

#[test]
fn a_word_from_config_overrides_an_ignored_phrase() {
    assert_names(&extended("compiler.clang = ['clang-tidy']").unwrap(), &[("clang-tidy", "clang")]);
}

#[test]
fn bad_config_names_its_facet_and_the_fix() {
    let too_many_words = format!("gpu.arc = {:?}", (0..101).map(|n| format!("w{n}")).collect_vec());
    let too_many_values = (0..1000).map(|n| format!("gpu.v{n} = []")).join("\n");
    for (config, facet, fix) in [
        ("State.x = ['x']", "State", "another name"),
        ("workflow.x = ['x']", "workflow", "another name"),
        ("'my gpu'.x = ['x']", "my gpu", "starting with a letter"),
        ("gpu.none = ['x']", "gpu", "another name"),
        ("gpu.arc = ['--']", "gpu", "a letter or digit"),
        (&too_many_words, "gpu", "remove some"),
        (&too_many_values, "gpu", "remove some"),
    ] {
        let error = extended(config).unwrap_err();
        assert_eq!(error.facet, facet);
        assert!(error.to_string().contains(fix), "{error}");
    }
}

#[test]
fn prose_names_platforms() {
    assert_prose(&[
        ("Queue.Drains fails on HIP", "hip", ""),
        ("[L0][CUDA] flush hangs", "level-zero cuda", ""),
        ("Windows-only crash", "windows", ""),
        ("Platforms: slow, win, rocm, dynamo, mac", "windows hip macos", ""),
        ("crash on _Windows_.", "windows", ""),
        ("only with C++20", "c++20", ""),
        ("hangs on gfx90a", "hip", ""),
        ("times out on CUDA/HIP.", "cuda hip", ""),
        ("flaky in linux-clang17-tests", "linux clang-17", ""),
        ("does not work correctly on Windows", "windows", ""),
        ("no longer passes with MSVC", "msvc", ""),
        ("fails to pass on Metal", "metal", ""),
        ("passes everywhere except macOS", "macos", ""),
    ]);
}

#[test]
fn prose_excludes_platforms() {
    assert_prose(&[
        ("passes on Linux", "", "linux"),
        ("not on CUDA", "", "cuda"),
        ("flaky on non-Windows hosts", "", "windows"),
        ("fails everywhere but macOS", "", "macos"),
        ("can't reproduce it on Linux or macOS", "", "linux macos"),
        ("Linux and macOS are not affected", "", "linux macos"),
        ("fails on Windows, Linux is fine", "windows", "linux"),
        ("fails with gcc-12 but not gcc-13", "gcc-12", "gcc-13"),
        ("fails on gfx90a but not on gfx942", "hip", ""),
    ]);
}

#[test]
fn everyday_words_and_code_name_no_platform() {
    let texts = [
        "this is a win",
        "only on bare metal",
        "two windows overlap",
        "release the lock in debug output",
        "started with CL 1234",
        "Intel has a fix",
        "C++20 modules are slow",
        "test_add_cuda fails",
        "hipMemcpy hangs",
        "torch.cuda.init() hangs",
        "Adapters/cuda/interop.cpp is flaky",
        "test_sum[cuda] fails",
        "cuda::span is slow",
        "see https://example.com/linux",
        "SYCL and OpenMP reductions",
    ];
    assert_prose(&texts.map(|text| (text, "", "")));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_distinct_tags(text in r"(cuda|gcc|ubuntu|win|level|zero|x86|not|on|12|[-_. ,:/()!=]|\PC){0,30}") {
        let rules = Rules::built_in();
        let platforms = rules.in_prose(&text);
        for facets in [rules.classify(&text, None, &[]), platforms.named.clone(), platforms.excluded.clone()] {
            prop_assert!(facets.tags().iter().all_unique());
        }
        prop_assert!(platforms.named.tags().iter().all(|tag| !platforms.excluded.tags().contains(tag)));
    }

    #[test]
    fn a_word_from_config_is_found_in_a_name(word in "[a-zA-Z0-9é]{1,8}([-_ /][a-zA-Z0-9]{1,8}){0,4}") {
        let rules = extended(&format!("site.here = ['{word}']")).unwrap();
        let name = format!("job ({})", word.to_uppercase());
        prop_assert!(rules.classify(&name, None, &[]).has("site", "here"));
    }
}
