//! From a key press to a finished 200x60 frame in memory. Each figure is the mean of the keys named.

use std::cell::LazyCell;
use std::time::Instant;

use criterion::Criterion;

use crate::driver::Driver;
use crate::inputs;

/// A name, the keys that lead there, and keys that end where they began.
const JOURNEYS: [(&str, &str, &str); 9] = [
    ("move in Findings", "1", "jk"),
    ("move in Checks", "2", "jk"),
    ("show Checks", "2", "2"),
    ("show Matrix", "3", "3"),
    ("type a filter in Findings", "1/os:linux ", "hip\x08\x08\x08"),
    ("type a filter in Checks", "2/os:linux ", "hip\x08\x08\x08"),
    ("pick a compiler", "2", "c\n\x1b"),
    ("open the note", "1", "e\x1b"),
    ("move in a log", "1\n", "kj"),
];

pub fn all(criterion: &mut Criterion) {
    for checks in [250, 10_000] {
        let mut driver = LazyCell::new(|| Driver::of(&inputs::pull(checks, 100_000), 200, 60));
        for (name, way_in, keys) in JOURNEYS {
            criterion.bench_function(&format!("key/{checks}/{name}"), |bench| {
                driver.press("\x1b\x1b").press(way_in);
                bench.iter_custom(|rounds| {
                    let start = Instant::now();
                    (0..rounds).for_each(|_| _ = driver.press(keys));
                    start.elapsed() / keys.len() as u32
                });
            });
        }
    }
}
