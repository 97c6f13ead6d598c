//! The built program, run as a user runs it, against a simulated GitHub and a real Gitea.

#[path = "../support/mod.rs"]
mod support;

mod abandoned;
mod answer;
mod cache;
mod config;
mod credentials;
mod faults;
#[cfg(unix)]
mod gitea;
#[cfg(unix)]
mod gitea_server;
mod gitea_variants;
mod hostile;
mod limits;
mod list;
mod mark;
mod naming;
mod note;
mod paging;
mod post;
mod pulls;
mod random_faults;
mod rerun;
mod watch;

/// Runs `test` for all of `cases` at once. Most spend their time waiting out a back-off.
fn for_each<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| test(case));
        }
    });
}
