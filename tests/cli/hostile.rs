//! Anyone who can open a pull request writes its names, comments, annotations and logs. They stay text.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::answer::list;
use crate::support::{GitHub, Issue, Job, PULL, Scenario, User, files_in};

const ESCAPES: &str = "\x1b]0;title\x07\x1b[2J\u{9b}\u{202e}\r\tend\nline";
const MARKUP: &str = "`` ` | @octocat Fixes #9 <img src=x> [here](javascript:run) <!-- 日本語";

fn hostile(pull: &mut Scenario) {
    let text = format!("{MARKUP} {ESCAPES}");
    let jobs = [
        Job::failed(&format!("build {text}"), &format!("src/a.c:1:1: error: {text}")),
        Job::failed("../../escape", "").annotation(&text).deploying(&text, &text),
        Job::failing("test", &["Queue.Flush"]),
    ];
    pull.run(&text, jobs).status(&format!("status {text}"), "failure", &text).title = text.clone();
    pull.statuses[0].url = "javascript:run()".into();
    pull.protected.push(format!("required {text}"));
    pull.issue(Issue::closed(101, &format!("Queue.Flush {text}")));
    pull.comment("contributor", &format!("The Queue.Flush failure is a known issue: #101 {text}"));
}

#[test]
fn nothing_printed_can_act_on_a_terminal() {
    let github = GitHub::start(hostile);
    let user = User::of(&github);
    let commands: [&[&str]; 6] = [
        &["list", PULL],
        &["list", PULL, "--json"],
        &["note", PULL],
        &["note", PULL, "--json"],
        &["mark", PULL, &format!("build {MARKUP}"), "--as", "real"],
        &["rerun", PULL, "--yes"],
    ];
    for command in commands {
        let output = user.run(command).says("日本語");
        let text = output.stdout + &output.stderr;
        let acts = |character: char| character == '\u{202e}' || (character.is_control() && !"\t\n".contains(character));
        assert!(!text.contains(acts) && !text.contains("\\u001b"), "{command:?}: {text:?}");
    }
    assert!(files_in(user.home()).iter().all(|file| file.starts_with(user.cache())));
}

#[test]
fn a_name_cannot_add_a_row_or_a_column_or_carry_a_script() {
    let github = GitHub::start(hostile);
    let user = User::of(&github);
    let table = user.run(&["list", PULL]).stdout;
    assert_eq!(table.lines().map(|row| row.split('\t').count()).collect::<Vec<_>>(), [6; 5], "{table}");
    assert!(list(&user).checks.iter().flat_map(|check| &check.url).all(|url| url.starts_with("https://")));
}

#[test]
fn the_note_mentions_nobody_closes_nothing_and_embeds_nothing() {
    let github = GitHub::start(hostile);
    let note = User::of(&github).run(&["note", PULL]).says("@octocat").stdout;
    let (_marker, visible) = note.split_once('\n').unwrap();
    for event in Parser::new_ext(visible, Options::ENABLE_TABLES) {
        match event {
            Event::Text(live) => assert!(!live.contains('@') && !live.contains("#9"), "{live} in {note}"),
            Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("https://github.com/"), "{note}"),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => panic!("{event:?} in {note}"),
            _ => {}
        }
    }
}

#[test]
fn the_note_quotes_no_credential_from_a_log() {
    let github = GitHub::start(|pull| {
        let line = "error: ghp_0123456789abcdefghij was refused by https://files.example.com/a.zip?sig=0123abcd";
        pull.run("CI", [Job::failed("fetch", line)]);
    });
    let note = User::of(&github).run(&["note", PULL]).says("was refused").stdout;
    assert!(!note.contains("0123"), "{note}");
}

#[test]
fn a_tests_name_is_no_search_syntax() {
    let github = GitHub::start(|pull| {
        let name = format!("quotes\" OR repo:other/secrets is:closed \"{}", " and more".repeat(40));
        pull.run("CI", [Job::failed("test", &format!("TAP version 13\nnot ok 1 - {name}\n1..1"))]);
    });
    User::of(&github).run(&["note", PULL]).exits(0);
    let queries: Vec<_> = github.requests().iter().filter_map(|request| request.parameter("q")).collect();
    assert!(!queries.is_empty());
    for query in queries {
        let phrase = query.strip_prefix("repo:acme/widgets is:issue is:open \"").unwrap().strip_suffix('"').unwrap();
        assert!(!phrase.contains(['"', ':', '\\']) && phrase.len() <= 256, "{query}");
    }
}
