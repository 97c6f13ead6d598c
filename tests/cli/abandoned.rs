//! Replies that never end. This waits out the real limit of 30 seconds, so it is named to run first, beside the rest.

use std::time::Duration;

use crate::faults::assert_clean;
use crate::pulls::mixed;
use crate::support::{Fault, GitHub};

#[test]
fn a_stalled_or_dripping_reply_is_given_up_and_asked_for_again() {
    let github = GitHub::start(mixed);
    github.fail_times("/pulls/7/reviews", 1, Fault::Stall);
    github.fail_times("/issues/7/comments", 1, Fault::Drip(Duration::from_secs(1)));
    assert_clean(&github);
    assert_eq!([github.count("/pulls/7/reviews"), github.count("/issues/7/comments")], [2, 2]);
}
