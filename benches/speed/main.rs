//! `cargo bench` repeats the figures of `docs/performance.md`. An argument picks benchmarks by name.

// The benchmarks use only part of the tests' tools.
#![allow(dead_code)]

#[path = "../../tests/screen/driver.rs"]
mod driver;
#[cfg(unix)]
#[path = "../../tests/screen/pty.rs"]
mod pty;
#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod inputs;
mod readers;
mod screen;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let mut criterion = quick.measurement_time(Duration::from_secs(2)).configure_from_args();
    readers::all(&mut criterion);
    screen::all(&mut criterion);
    commands::all(&mut criterion);
    criterion.final_summary();
}
