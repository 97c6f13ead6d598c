//! The note stays text, keeps secrets, and fits in a comment.

use checksift::model::{Issue, Need, Verdict};
use checksift::report::{LONGEST_NOTE, issue_draft};
use checksift::triage::Decision;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::jobs::*;
use crate::marks::mark;
use crate::pull::{Pr, pr};

/// Puts `text` everywhere that remote words reach the note.
fn carrying(text: &str) -> Pr {
    let jobs = [
        failed(
            &format!("a {text}"),
            &gtest(&["Pool.Grows", "Pool.Leaks", "Pool.Fills"], &format!("got {text}\n  {text}\n  ```")),
        ),
        failed("b", &ctest(&format!("named {text}"))),
        failed("c", &format!("a.cpp:1:1: error: cannot use {text}")),
        cancelled(&format!("d {text}"), "The run was canceled by @maintainer."),
    ];
    let mut pr = pr(jobs).claiming(issue(1, &format!("Pool.Leaks: {text}"), "")).issue(issue(2, text, "Pool.Fills"));
    mark(&mut pr, Some(&Decision { verdict: Verdict::Real, issue: None, comment: Some(text.into()) }), 50);
    pr.comments[0].author = Some(text.into());
    pr.listing.pull.as_mut().unwrap().title = text.into();
    pr.listing.base_branch = text.into();
    pr.listing.problems.push(format!("No log for {text}").into());
    pr
}

/// The note's markup, and the text outside its code spans.
fn rendered(note: &str) -> (Vec<String>, String) {
    let (mut markup, mut live) = (Vec::new(), String::new());
    let mut is_code = false;
    for event in Parser::new_ext(note, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_code = !is_code,
            Event::Text(_) if is_code => {}
            Event::Text(text) => live += &text,
            Event::Code(_) | Event::End(_) => live += " ¶ ",
            Event::Start(Tag::Link { dest_url, .. }) => markup.push(dest_url.to_string()),
            other => markup.push(format!("{other:?}")),
        }
    }
    (markup, live)
}

#[test]
fn hostile_text_adds_no_markup_mention_or_closing_keyword() {
    let (plain, _) = rendered(&carrying("plain words").note());
    let hostile = [
        "@everyone and @octo/team",
        "Fixes #77",
        "auto-closes: #77",
        "resolves octo/kit#77",
        "fixed https://github.com/octo/kit/issues/77",
        "<img src=x> </details> <!-- hide",
        "[click](javascript:alert(1)) ![x](https://evil.example/x.png)",
        "[tag] (https://evil.example) [tag]: https://evil.example",
        "`` ` **bold** _it_ ~~no~~ $x$",
        "a | b |---| # c",
        "www.evil.example &#64;everyone",
        "\x1b]0;title\x07 back\\",
    ];
    for text in hostile {
        let note = carrying(text).note();
        let (markup, live) = rendered(&note);
        assert_eq!(markup, plain, "{note}");
        assert!(!["@", "77", "evil", "\x1b"].iter().any(|it| live.contains(it)), "{live}");
    }
}

#[test]
fn no_secret_reaches_the_note_or_a_drafted_issue() {
    let secrets = [
        "ghp_s3cr3t0123456789abcdef",
        "Authorization: Bearer s3cr3t0123456789",
        "https://blob.example/log.txt?se=2027&sig=s3cr3t",
        "https://bot:s3cr3t@git.example/kit",
        "DEPLOY_TOKEN=s3cr3t0123",
    ];
    for secret in secrets {
        let pr = carrying(secret);
        let drafts = pr.triage().findings.into_iter().map(|it| issue_draft(&it, &pr.listing).unwrap().to_string());
        for text in drafts.chain([pr.note()]) {
            assert!(!text.contains("s3cr3t"), "{text}");
        }
    }
}

#[test]
fn another_repositorys_words_are_left_out() {
    let private = Issue {
        id: "octo/private#5".parse().unwrap(),
        ..issue(5, "Pool.Grows fails on the unannounced chip", "Platforms: unannounced")
    };
    let red = pr([fails(LINUX, &["Pool.Grows"])]);
    for pr in [red.clone().claiming(private.clone()), red.comment("Known flake: #5").issue_at(number(5), private)] {
        assert!(pr.note().contains("#5") && !pr.note().contains("unannounced"), "{}", pr.note());
    }
}

#[test]
fn what_could_not_be_fetched_is_said_at_the_top_and_listed() {
    let note = pr([passed(LINUX)]).without(Need::Comments).note();
    assert!(note.contains("**No open findings.** Some evidence could not be fetched."), "{note}");
    assert!(note.ends_with("### Could not be fetched\n\n- Comments not read: HTTP 502\n"), "{note}");
}

#[test]
fn a_wall_of_cancellations_is_one_line() {
    let reason = "Canceling since a higher priority waiting request for ci exists";
    let note = pr((0..210).map(|index| cancelled(&format!("job {index}"), reason))).note();
    let line = "- Cancelled for a newer run: 210 jobs in [`Run 1`](https://github.com/octo/kit/actions/runs/1)\n";
    assert!(note.ends_with(&format!("### Not tested\n\n{line}")), "{note}");
}

#[test]
fn fifty_thousand_tests_fit_and_the_rest_are_counted() {
    let tests: Vec<_> = (0..50_000).map(|index| format!("Suite.Case{index}")).collect();
    let jobs = [fails(LINUX, &tests.iter().map(String::as_str).collect::<Vec<_>>()), cancelled(WINDOWS, "")];
    let note = pr(jobs).claiming(issue(1, "Suite.Case7 is flaky", "")).note();
    assert!(note.len() <= LONGEST_NOTE);
    let open = note.split("### ").nth(1).unwrap();
    let left_out = 49_999 - open.matches("\n- **`Suite.Case").count();
    assert!(open.contains(&format!("- … and {left_out} more, left out")));
    for later in ["49999 open findings", "### Explained\n\n- **`Suite.Case7`", "### Not tested", "### Could not be"] {
        assert!(note.contains(later), "{later}");
    }
}
