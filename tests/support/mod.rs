//! A simulated GitHub on loopback, and a user who runs the built program against it.
//!
//! ```ignore
//! let github = GitHub::start(|pull| {
//!     pull.run("CI", [Job::passed("lint"), Job::failing("test (linux)", &["Queue.Flush"])]);
//!     pull.issue(Issue::open(101, "Queue.Flush is flaky")).comment("maintainer", "The failure is #101");
//! });
//! github.fail_times("check-runs", 1, Fault::Page(502));
//! assert_eq!(User::of(&github).run(&["list", PULL]).code, 1);
//! ```

// Each test binary and benchmark uses its own part of this.
#![allow(dead_code, unused_imports)]

mod fault;
mod github;
mod graphql;
mod job;
mod message;
mod payload;
mod rest;
mod scenario;
mod server;
mod user;

pub use fault::Fault;
pub use github::GitHub;
pub use job::{Job, Outcome, gtest_log, job_log};
pub use message::{Origin, Reply, Request};
pub use scenario::{Access, BASE, Comment, CommentKind, Issue, NUMBER, PULL, REPO, Run, Scenario, TOKEN, VIEWER, sha};
pub use user::{Output, PROGRAM, Running, User, files_in};
