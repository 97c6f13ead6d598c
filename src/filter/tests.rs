use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn check(name: &str, workflow: &str, state: State) -> Check {
    let facets = Rules::built_in().classify(name, Some(workflow), &[]);
    Check { name: name.into(), workflow: Some(workflow.into()), state, facets, ..Check::default() }
}

fn checks() -> Vec<Check> {
    vec![
        check("a (HIP, ubuntu-22.04, gcc-12.3)", "Build and test", State::Failed),
        check("b (CUDA, ubuntu-24.04, clang-18, ASan)", "Build and test", State::Cancelled),
        Check { passed_on_retry: true, ..check("c (L0, windows-2022, cl)", "Build", State::Passed) },
        check("d (L0, windows-2022, clang-cl)", "Build", State::Pending),
        Check { required: true, ..check("e Docs::Übersicht", "Lint", State::Passed) },
    ]
}

/// The first letters of the checks that match.
fn left_by(filter: &Filter) -> String {
    checks().iter().filter(|check| filter.matches(check)).map(|check| &check.name[..1]).collect()
}

fn parse(query: &str) -> Result<Filter, FilterError> {
    Filter::parse(query, &Rules::built_in(), &checks())
}

fn parse_partial(query: &str) -> (Filter, Option<FilterError>) {
    Filter::parse_partial(query, &Rules::built_in(), &checks())
}

#[track_caller]
fn assert_leaves(cases: &[(&str, &str)]) {
    for (query, expected) in cases {
        assert_eq!(left_by(&parse(query).unwrap()), *expected, "{query}");
    }
}

#[test]
fn terms_are_anded_commas_are_or_and_a_dash_negates() {
    assert_leaves(&[
        ("", "abcde"),
        ("adapter:hip,cuda", "ab"),
        ("ADAPTER:Hip,cuda -compiler:gcc", "b"),
        ("-adapter:hip,cuda", "cde"),
        ("adapter:none,hip", "ae"),
    ]);
}

#[test]
fn bare_words_and_phrases_match_the_name() {
    assert_leaves(&[
        ("WINDOWS -clang", "c"),
        ("\"l0, windows\"", "cd"),
        ("docs::übersicht", "e"),
        ("name:asan,docs", "be"),
        ("(hip,", "a"),
    ]);
}

#[test]
fn aliases_stand_for_their_values() {
    assert_leaves(&[
        ("adapter:l0", "cd"),
        ("adapter:level_zero", "cd"),
        ("adapter:ROCm", "a"),
        ("compiler:cl", "c"),
        ("compiler:clang", "b"),
        ("build:sanitizers", "b"),
        ("adapter:vulkan", ""),
    ]);
}

#[test]
fn a_refinement_matches_whole_numbers() {
    assert_leaves(&[
        ("compiler:gcc-12", "a"),
        ("compiler:g++12.3", "a"),
        ("compiler:gcc-1", ""),
        ("compiler:gcc-99", ""),
        ("os:ubuntu", "ab"),
        ("os:ubuntu-22.04", "a"),
        ("os:noble", "b"),
    ]);
}

#[test]
fn states_properties_and_workflows() {
    assert_leaves(&[
        ("state:red", "ab"),
        ("state:canceled,running", "bd"),
        ("is:required,retried", "ce"),
        ("-is:red", "cde"),
        ("workflow:build", "cd"),
        ("workflow:\"Build and test\"", "ab"),
    ]);
}

#[test]
fn mistakes_say_what_to_type() {
    for (query, advice) in [
        ("adaptor:hip", "did you mean `adapter`?"),
        ("os:widnows", "did you mean `windows`?"),
        ("adapter:gfx90a", "did you mean `hip`?"),
        ("workflow:\"build and tset\"", "did you mean `\"Build and test\"`?"),
        ("is:failed", "did you mean `state:failed`?"),
        ("is:xyz", "try required, red, retried"),
        ("os:linux,", "lacks a value"),
        ("\"open", "never closed"),
        ("adapter:hpi", "did you mean `hip`?"),
    ] {
        let error = parse(query).unwrap_err().to_string();
        assert!(error.contains(advice), "{query}: {error}");
    }
}

#[test]
fn syntax_is_checked_without_config_or_checks() {
    assert_eq!(check_syntax("gpu:arc workflow:x state:failed"), Ok(()));
    for query in ["gpu:", "-", "a \"b", "state:faild", "is:x", &"x".repeat(5000)] {
        assert!(check_syntax(query).is_err(), "{query}");
    }
}

#[test]
fn an_unfinished_last_term_is_no_error() {
    for (query, expected) in [
        ("os:", "abcde"),
        ("is:red -", "ab"),
        ("os:wind", "cd"),
        ("adapter:hip,", "a"),
        ("adapter:hip,cu", "ab"),
        ("compiler:clang", "b"),
        ("compiler:gcc-1", "a"),
        ("compiler:gcc-9.", "abcde"),
        ("state:pe", "d"),
        ("workflow:\"Build a", "ab"),
        ("\"l0, w", "cd"),
    ] {
        let (filter, error) = parse_partial(query);
        assert_eq!((&*left_by(&filter), error), (expected, None), "{query}");
    }
}

#[test]
fn while_typing_bad_terms_are_skipped_and_the_first_is_reported() {
    let (filter, error) = parse_partial("os:wind adapter:l0 nope:x");
    assert_eq!(left_by(&filter), "cd");
    assert!(matches!(error, Some(FilterError::UnknownValue { .. })));
    assert!(parse_partial("os:xyz").1.is_some());
}

#[test]
fn a_filter_describes_itself() {
    let filter = parse("Docs -slow name:A,b workflow:lint").unwrap();
    assert_eq!(filter.name_words().collect_vec(), ["docs", "a", "b"]);
    assert!(!filter.is_empty());
    assert!(parse("  ").unwrap().is_empty());
}

#[test]
fn a_picker_replaces_only_the_positive_terms_of_its_key() {
    assert_eq!(with_values("OS:mac x -os:ios os:win", "os", &["linux", "none"]), "os:linux,none x -os:ios");
    assert_eq!(with_values("x os:mac", "os", &[]), "x");
    assert_eq!(with_values("\"a b", "workflow", &["c, d"]), "\"a b\" workflow:\"c, d\"");
    let selected = values_of("adapter:L0,rocm -adapter:cuda adapter:hip,None", "adapter", &Rules::built_in());
    assert_eq!(selected, ["level-zero", "hip", "none"]);
}

#[test]
fn tab_completes_keys_and_values() {
    let complete = |query| complete(query, &Rules::built_in(), &checks());
    assert_eq!(complete("x -ad"), ["x -adapter:"]);
    assert_eq!(complete("adapter:hip,l0"), ["adapter:hip,level-zero"]);
    assert_eq!(complete("workflow:\"build a"), ["workflow:\"Build and test\""]);
    assert_eq!(complete("adapter:cuda,")[..2], ["adapter:cuda,hip", "adapter:cuda,level-zero"]);
    assert_eq!(complete("x ")[0], "x adapter:");
    assert!(complete("nope:").is_empty());
}

const QUERY: &str = r#"(os:|state:|workflow:|compiler:|linux|gcc|red|12|[-:," \\.]|\PC){0,12}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_finished_query_means_the_same_to_every_parser(query in QUERY) {
        let (partial, error) = parse_partial(&format!("{query} "));
        if let Ok(filter) = parse(&query) {
            prop_assert_eq!((left_by(&partial), error), (left_by(&filter), None));
            prop_assert_eq!(check_syntax(&query), Ok(()));
        }
        for completed in complete(&query, &Rules::built_in(), &checks()) {
            prop_assert_ne!(check_syntax(&completed), Err(FilterError::OpenQuote));
        }
    }

    #[test]
    fn any_value_survives_being_written_into_any_query(query in QUERY, value in r#"(\PC|[":, \\]){1,10}"#) {
        let edited = with_values(&query, "workflow", &[&value]);
        prop_assert_eq!(values_of(&edited, "workflow", &Rules::built_in()), [value]);
    }
}
