//! `checksift note --post`

use serde_json::json;

use crate::answer::note;
use crate::pulls::{RED_JOB, RED_TEST, mixed, one_red};
use crate::support::{Access, Fault, GitHub, Job, PULL, Reply, User};

const POST: [&str; 4] = ["note", PULL, "--post", "--yes"];
const CREATE: &str = "POST /repos/acme/widgets/issues/7/comments";

fn bodies(github: &GitHub) -> Vec<String> {
    github.scenario().comments.into_iter().map(|comment| comment.body).collect()
}

#[test]
fn one_comment_is_updated_in_place_by_a_person_or_an_actions_job() {
    for access in [Access::Write, Access::ActionsJob] {
        let github = GitHub::start(one_red);
        github.change(|pull| pull.access = access);
        let user = User::of(&github);
        user.run(&POST).exits(0).says("Posted the note: https://");
        github.change(|pull| {
            pull.push().run("CI", [Job::failing(RED_JOB, &["Pool.Grow"])]);
        });
        user.run(&POST).exits(0).says("Updated");
        let bodies = bodies(&github);
        assert!(bodies.len() == 1 && bodies[0].contains("Pool.Grow") && !bodies[0].contains(RED_TEST), "{bodies:#?}");
    }
}

#[test]
fn a_copy_of_the_note_by_someone_else_is_left_alone() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    let copy = user.run(&["note", PULL]).stdout;
    github.change(|pull| {
        pull.comment("colleague", &copy);
    });
    user.run(&POST).exits(0);
    assert_eq!(github.writes(), [CREATE]);
}

#[test]
fn a_posted_note_is_not_evidence() {
    let github = GitHub::start(mixed);
    let user = User::of(&github);
    user.run(&POST).exits(0);
    github.change(|pull| drop(pull.comments.drain(..2)));
    let answer = note(&user);
    assert_eq!((&*answer.finding("Event.Wait").cause, answer.references.len()), ("unexplained", 0));
}

#[test]
fn a_note_that_opens_a_new_page_of_comments_is_not_doubled() {
    let github = GitHub::start(|pull| {
        one_red(pull);
        for _ in 0..100 {
            pull.comment("contributor", "Rebased");
        }
    });
    let user = User::of(&github);
    user.run(&POST).exits(0);
    user.run(&POST).exits(0);
    assert_eq!(bodies(&github).len(), 101);
}

#[test]
fn a_lost_reply_does_not_double_the_comment() {
    for fault in [Fault::LostReply, Fault::Cut] {
        let github = GitHub::start(one_red);
        github.fail(CREATE, fault);
        User::of(&github).run(&POST).exits(0).says("Posted");
        assert_eq!((github.writes().len(), bodies(&github).len()), (1, 1));
    }
}

#[test]
fn a_post_that_fails_says_why_and_is_not_repeated() {
    let invalid = json!({ "message": "Validation Failed", "errors": [{ "message": "Body is too long" }] });
    for (fault, words) in [
        (Fault::Page(502), "not there yet"),
        (Fault::Hangup, "not there yet"),
        (Fault::secondary_limit(1), "pause"),
        (Fault::refusal(404, "Not Found"), "write access"),
        (Fault::Reply(Reply::json(422, &invalid)), "Body is too long"),
    ] {
        let github = GitHub::start(one_red);
        github.fail(CREATE, fault);
        User::of(&github).run(&POST).refuses(words);
        assert_eq!(github.writes(), [CREATE]);
    }
}

#[test]
fn nothing_is_posted_while_an_earlier_note_could_be_hiding() {
    let github = GitHub::start(one_red);
    github.fail("GET /repos/acme/widgets/issues/7/comments", Fault::refusal(403, "Forbidden"));
    User::of(&github).run(&POST).exits(2);
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn nothing_is_posted_without_consent_or_after_a_push() {
    let github = GitHub::start(one_red);
    let user = User::of(&github);
    user.run(&POST[..3]).refuses("--yes");
    user.run(&["note", PULL, "--post", "--yes", "--offline"]).refuses("--offline");
    user.run(&["note", "--post", "--yes", "--demo"]).refuses("demo");
    user.run(&["note", "acme/widgets@main", "--post", "--yes"]).refuses("no pull request");
    github.intercept(|request, pull| {
        if request.line().contains("/logs") {
            pull.push();
        }
        None
    });
    user.run(&POST).refuses("moved on");
    assert_eq!(github.writes(), [""; 0]);
}
