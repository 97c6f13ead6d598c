//! `checksift note`

use crate::answer::note;
use crate::pulls::{MIXED_CAUSES, mixed};
use crate::support::{GitHub, User};

#[test]
fn each_failure_gets_the_cause_that_its_evidence_supports() {
    let github = GitHub::start(mixed);
    let answer = note(&User::of(&github));
    assert_eq!(answer.causes(), MIXED_CAUSES);
    assert_eq!(answer.problems, [""; 0]);
    assert_eq!(answer.check("docs").state, "passed");
    assert_eq!(answer.finding("Event.Wait").issues, ["acme/widgets#101"]);
    assert_eq!(answer.names(&answer.untested), ["package", "test (freebsd, clang)"]);
}
