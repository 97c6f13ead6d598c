//! Whole commands against the simulated GitHub, whose every reply takes one round trip.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode};

use crate::inputs;
use crate::support::{PULL, User};

const ROUND_TRIP: Duration = Duration::from_millis(150);

pub fn all(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("command");
    group.sampling_mode(SamplingMode::Flat);
    for checks in [30, 250, 1_000, 10_000] {
        let github = LazyCell::new(|| {
            let github = inputs::pull(checks, 500_000);
            github.delay(ROUND_TRIP);
            github
        });
        let returning = LazyCell::new(|| {
            let user = User::of(&github);
            user.run(&["note", PULL]).exits(0);
            user
        });
        for (command, code) in [("list", 1), ("note", 0)] {
            let run = |user: &User| user.run(&[command, PULL]).exits(code);
            group.bench_function(format!("{checks}/{command}, empty cache"), |bench| {
                bench.iter_batched_ref(|| User::of(&github), |user| run(user), BatchSize::PerIteration);
            });
            group.bench_function(format!("{checks}/{command}, again"), |bench| {
                let user = &*returning;
                bench.iter(|| run(user));
            });
        }
        #[cfg(unix)]
        {
            let first_checks = |user: &User| {
                let mut screen = crate::pty::Pty::start(user, &[PULL]);
                screen.shows(" 1 Findings ");
                screen
            };
            group.bench_function(format!("{checks}/first checks on screen, empty cache"), |bench| {
                bench.iter_batched_ref(|| User::of(&github), |user| first_checks(user), BatchSize::PerIteration);
            });
            group.bench_function(format!("{checks}/first checks on screen, again"), |bench| {
                bench.iter_batched(|| &*returning, first_checks, BatchSize::PerIteration);
            });
        }
    }
    group.finish();
}
