//! The built program, run as a user runs it, against a simulated GitHub and a real Gitea.

#[path = "../support/mod.rs"]
mod support;

mod answer;
mod list;
mod note;
mod pulls;
