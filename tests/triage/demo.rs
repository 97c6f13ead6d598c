//! The bundled pull request.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

fn note(options: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_checksift"));
    command.args(["note", "--demo"]).args(options).env_clear().env("HOME", home.path());
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
fn the_demos_note() {
    insta::assert_snapshot!(note(&[]));
}

#[test]
fn the_demo_shows_every_cause_and_lacks_no_evidence() {
    let note: Value = serde_json::from_str(&note(&["--json"])).unwrap();

    assert_eq!(note["problems"], json!([]));
    assert!(note["checks"].as_array().unwrap().len() >= 100);
    let causes = note["findings"].as_array().unwrap().iter().map(|finding| finding["cause"].as_str().unwrap());
    assert_eq!(
        causes.dedup().join(" "),
        "unexplained claimed marked known-issue fails-on-base gate infrastructure fail-fast superseded cancelled"
    );
}
