//! `checksift list`

use crate::answer::list;
use crate::support::{GitHub, Job, User};

#[test]
fn every_page_is_read_with_few_requests_at_once() {
    let github = GitHub::start(|pull| {
        pull.run("CI", [Job::failed("oldest", "")]).run("Matrix", Job::many("job", 2_500));
    });
    github.delay(std::time::Duration::from_millis(50));
    let answer = list(&User::of(&github));
    assert_eq!((answer.checks.len(), &*answer.checks[0].name), (2_501, "oldest"));
    assert!((2..=16).contains(&github.most_at_once()), "{}", github.most_at_once());
}
