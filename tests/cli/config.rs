//! The user's `config.toml`, and a repository's `.checksift.toml`.

use crate::answer::{list, note};
use crate::pulls::{RED_TEST, one_red};
use crate::support::{Fault, GitHub, Job, PULL, Scenario, User};

const GPUS: &str = "[facets.gpu]\narc = [\"DG2\"]\n";

fn on_a_gpu(pull: &mut Scenario) {
    pull.run("CI", [Job::failing("e2e on DG2", &[RED_TEST]), Job::passed("lint")]);
}

fn as_windows_saves(text: &str) -> String {
    format!("\u{feff}# Réglages\n{text}").replace('\n', "\r\n")
}

#[test]
fn a_users_file_adds_facets_and_trackers_however_it_was_saved() {
    let github = GitHub::start(|pull| {
        on_a_gpu(pull);
        pull.comment("maintainer", "This failure is tracked in PROJ-12");
    });
    let text = format!("{GPUS}[trackers]\nPROJ = \"https://tracker.example.com/browse/{{key}}\"\n");
    for text in [as_windows_saves(&text), text] {
        let user = User::of(&github);
        user.configure(text);
        user.run(&["list", PULL, "--filter", "gpu:arc"]).exits(1).says("1 of 2");
        assert_eq!(note(&user).references[0].url.as_deref(), Some("https://tracker.example.com/browse/PROJ-12"));
    }
}

#[test]
fn an_error_in_a_users_file_names_the_file_and_line_before_anything_is_sent() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    for (text, words) in [
        (as_windows_saves("\n[facet.gpu]\n").into_bytes(), "config.toml, line 3: unknown field `facet`"),
        (b"mouse = false\n[trackers\n".into(), "config.toml, line 2"),
        (b"[trackers]\n\nPROJ = \"https://tracker.example.com\"\n".into(), "line 3: a tracker needs"),
        (b"# caf\xe9\n".into(), "UTF-8"),
        (format!("# {}", "é".repeat(600_000)).into(), "1 MB"),
    ] {
        user.configure(text);
        user.run(&["list", PULL]).refuses(words);
    }
    assert!(github.requests().is_empty());
}

#[test]
fn a_repositorys_file_comes_from_its_default_branch_by_either_route() {
    let github = GitHub::start(|pull| on_a_gpu(pull.file(".checksift.toml", &as_windows_saves(GPUS))));
    let filtered = || {
        let user = User::of(&github);
        user.write("work/.checksift.toml", "[facets.gpu]\narc = [\"lint\"]\n");
        user.run(&["list", PULL, "--filter", "gpu:arc"]).exits(1).says("1 of 2");
    };
    filtered();
    github.fail("Overview", Fault::Page(502));
    filtered();
    assert_eq!((github.count("/contents/.checksift.toml"), github.count("ref=")), (1, 0));
}

#[test]
fn a_broken_repository_file_is_only_a_problem() {
    for (text, words) in
        [("\n[facets.gpu\n", ".checksift.toml, line 2"), ("[logs]\nignore = [\"FAILED\"]\n", "only in a user's own")]
    {
        let github = GitHub::start(|pull| one_red(pull.file(".checksift.toml", text)));
        let user = User::of(&github);
        list(&user).assert_problem(words);
        assert_eq!(note(&user).finding(RED_TEST).cause, "unexplained");
    }
}

#[test]
fn an_in_tree_marker_is_context_and_no_excuse() {
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failing("test (linux)", &["Unit_Queue.Flush"])]);
        pull.file(".checksift.toml", "[[test-lists]]\nfiles = \"config/*.yaml\"\n");
        pull.file("config/queue.yaml", "queue:\n  Unit_Queue.Flush:\n    disabled: [amd_windows] # PROJ-12\n");
    });
    let answer = note(&User::of(&github));
    let finding = answer.finding("Unit_Queue.Flush");
    let markers: Vec<_> = finding.markers.iter().map(|marker| (marker.issue.as_deref(), &*marker.file)).collect();
    assert_eq!((finding.open, markers), (true, vec![(Some("PROJ-12"), "config/queue.yaml")]));
}
