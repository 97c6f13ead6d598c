use proptest::prelude::*;

use super::*;
use crate::refs::testing::{context, issue, seeded};

#[track_caller]
fn assert_all(stance: Stance, bodies: &[&str]) {
    let is_right = |body: &str| {
        let found = mentions(body, &context());
        !found.is_empty() && found.iter().all(|mention| mention.stance == stance)
    };
    let wrong: Vec<_> = bodies.iter().filter(|body| !is_right(body)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn abouts(body: &str) -> Vec<String> {
    mentions(body, &context()).iter().map(|mention| mention.about.to_string()).collect()
}

#[test]
fn a_sentence_can_offer_a_tracker_a_cause_or_a_fix() {
    assert_all(
        Stance::Claims,
        &[
            "The macOS failure is #1.",
            "Known issue: #1, #2 and KIT-300",
            "Unrelated to this PR: the lint job was broken by a/b#1",
            "#1 should fix the docs build",
            "flaky test #1",
            "CI failure not related (#1)",
            "@bors retry #1",
            "@mergebot: test this, #1",
            "Restarted the lot (#1)",
            "The arm job didn't finish, which is #1",
            "Green save for #1",
            "Now I'm hitting #1",
            "Fuzzer (debug) - fixed in #1",
            "The docs job wants a newer theme, see https://github.com/a/b/issues/1",
            "This should fix the build: #1",
            "Green apart from #1",
            "That crash is unrelated to this PR. Fix: #1",
            "This is [the usual flake](https://github.com/a/b/issues/1).",
            "Cache.Evicts timed out once more. I opened #1 for it.",
            "Could you re-run it, the failure is just #1?",
            "/retest\n#1",
            "Nightly run #77 hit #1",
            "The red job will pass once #1 lands",
            "> Why is CI red?\n\nSee #1",
            "#1 fixes #2, which is why the tests fail here",
        ],
    );
}

#[test]
fn structure_lends_its_subject() {
    assert_all(
        Stance::Claims,
        &[
            "Failures:\n\n- [x] #1\n- [ ] storage\n  - #2",
            "### Red jobs\n\nfirst: #1\n\nsecond: #2",
            "| Failing job | Run | Issue |\n|-|-|-|\n| docs | #512 | #1 |",
            "<details><summary>Test failures</summary>\n<ul><li><a href=\"https://github.com/a/b/issues/1\">one</a></li></ul></details>",
            "```\nerror: linker not found\n```\nSame as #1",
            "test_cache_evicts - #1",
            "> Stress test: a signal in the log\n\n#1",
        ],
    );
}

#[test]
fn closing_words_are_about_this_change() {
    assert_all(
        Stance::Closes,
        &[
            "Fixes #1, closes: a/b#2",
            "Cache.Evicts is flaky (#1).\n\nFix: #1",
            "This PR addresses the flaky test in #1",
            "Fixes the flaky Cache.Evicts test (#1).",
            "This change should fix the race behind #1",
            "Resolves:\n- #1\n- #2",
            "#1 is fixed by this change",
        ],
    );
}

#[test]
fn a_denial_is_no_claim() {
    assert_all(
        Stance::Denies,
        &[
            "The crash isn't the known flake #1.",
            "This failure has nothing to do with #1",
            "I don't think the red job is #1",
            "#1 did not fix the Windows build",
            "The failure looks like #1, but the stack is different",
            "The failure is #1.\n\nEdit: it is not #1.",
        ],
    );
}

#[test]
fn other_mentions_are_unrelated() {
    assert_all(
        Stance::Unrelated,
        &[
            "Depends on #1",
            "CI is red. This is a follow-up to #1.",
            "Is this the known flake #1?",
            "> The failure is #1\n\nThanks.",
            "<blockquote>The failure is #1</blockquote>",
            "~~The failure is #1~~",
            "This doesn't close #1",
            "If the build fails we can go back to #1",
            "This reverts #1, which broke the build",
            "Conflicts with these:\n- #1 (fix a flaky test)",
            "```\nFAILED, see https://github.com/a/b/issues/1\n```",
            "The latest upstream changes (presumably #1) made this pull request unmergeable.",
        ],
    );
}

#[test]
fn the_subject_of_another_statement_is_no_claim() {
    assert_all(
        Stance::Ambiguous,
        &[
            "The test harness rewrite (#1) will take weeks",
            "CI is red. Meanwhile #1 is ready.",
            "Merged #1 and rebased on main",
            "CI is red. When I am back from my trip next week we can talk about the other idea (#1).",
        ],
    );
}

#[test]
fn what_the_forge_would_not_link_is_no_mention() {
    for body in [
        "Attempt #2 failed, as did build #512 and test #3",
        "12/40 Test #112: evicts ... Failed",
        "It crashes:\n#0 0x4005 in f\n#1 0x4010 in main",
        "Known failure `#1`\n```\nfailed #2\n```",
        "<!-- Known failure\n\n#1 -->",
        "Known failure [#1](https://evil.example/a/b/issues/1) [#2](javascript:alert(1))",
    ] {
        assert_eq!(mentions(body, &context()), [], "{body}");
    }
}

#[test]
fn a_link_means_where_it_leads() {
    let found = mentions("Flaky: [#1](https://github.com/octo/kit/issues/2#top), GPU-3 and #2.", &context());
    let urls: Vec<_> = found.iter().map(|mention| mention.url.as_ref().unwrap().as_str()).collect();
    assert_eq!(urls, ["https://github.com/octo/kit/issues/2#top", "https://bugs.example.com/GPU-3"]);
    assert_eq!(found[0].said.as_str(), "Flaky: #2, GPU-3 and #2.");
}

#[test]
fn each_reference_is_about_its_own_clause() {
    assert_eq!(abouts("Linux is #1, Windows is #2"), ["Linux is #1", "Windows is #2"]);
    assert_eq!(abouts("#1 on Linux and macOS, #2 on Windows"), ["#1 on Linux and macOS", "#2 on Windows"]);
    assert_eq!(abouts("Windows is my fault, but Linux is #1"), ["Linux is #1"]);
    assert_eq!(abouts("HIP and CUDA fail:\n- HIP: #1\n- CUDA: #2"), ["HIP: #1", "CUDA: #2"]);
    assert_eq!(abouts("HIP hit #1\nCUDA hit #1"), ["HIP hit #1; CUDA hit #1"]);
}

#[test]
fn a_clause_borrows_only_the_subject_that_it_lacks() {
    assert_eq!(abouts("## Windows\n- `a_test`: #1\n## Linux\n- #2"), ["Windows a_test: #1", "Linux #2"]);
    assert_eq!(abouts("Cache.Evicts failed. Tracked in #1."), ["Cache.Evicts failed. Tracked in #1."]);
    assert_eq!(abouts("Windows is a real failure. The other is #1."), ["The other is #1."]);
}

#[test]
fn the_issue_settles_only_what_is_ambiguous() {
    let offers =
        |body, title, labels| offers_known_issue(&mentions(body, &context())[0], Some(&issue(title, labels, "")));
    assert!(offers("See #1", "Cache.Evicts fails on Linux", &[]));
    assert!(offers("#1", "Eviction order", &["kind/flake"]));
    assert!(!offers("See #1", "Login fails with an empty password", &["bug"]));
    assert!(!offers("Depends on #1", "Cache.Evicts is flaky", &[]));
    assert!(!offers_known_issue(&mentions("See #1", &context())[0], None));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_comment_gives_distinct_mentions(
        body in r"(#[1-3]|KIT-12|https://github\.com/a/b/pull/4|</?(s|a|pre|td|tr|li|ul|table|blockquote)>|fails|\|-\||[é日>|`~*.,;:\[\]()\-]| but | |\n){0,60}",
    ) {
        let found = mentions(&body, &context());
        prop_assert!(itertools::Itertools::all_unique(&mut found.iter().map(|mention| &mention.issue)));
    }

    #[test]
    fn a_quotation_never_claims(line in "(the|failure|is|known|flake|#[1-9]|fixes|[ ,.:]){1,20}") {
        let found = mentions(&format!("> {line}"), &context());
        prop_assert!(found.iter().all(|mention| mention.stance == Stance::Unrelated));
    }
}
