//! The scanner and the readers of names and comments, on one core.

use checksift::facets::Rules;
use checksift::model::Trackers;
use checksift::refs;
use checksift::scan::{self, Patterns};
use criterion::{Criterion, Throughput};
use itertools::Itertools;

use crate::inputs;
use crate::support::job_log;

pub fn all(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scan");
    let log = job_log(&inputs::build_noise(50 << 20));
    group.throughput(Throughput::BytesDecimal(log.len() as u64));
    group.bench_function("build noise", |bench| bench.iter(|| scan::scan(log.as_bytes(), &Patterns::default())));
    let keywords = regex::Regex::new("(?i)error|fail").unwrap();
    group.bench_function("baseline: two keywords", |bench| bench.iter(|| keywords.find_iter(&log).count()));
    group.finish();

    let (rules, names) = (Rules::built_in(), inputs::names().take(10_000).collect_vec());
    criterion.bench_function("names/10000", |bench| {
        bench.iter(|| names.iter().map(|name| rules.classify(name, Some("CI"), &[])).collect_vec());
    });

    let comment =
        |number| format!("Thanks! The **HIP** failure is unrelated, see #{number}.\n\n- `Queue.Flush` passes here");
    let comments = (1..=5_000).map(comment).collect_vec();
    let (repo, site) = ("acme/widgets".parse().unwrap(), "https://github.com".parse().unwrap());
    let context = refs::Context { repo: &repo, site: &site, trackers: &Trackers::default() };
    criterion.bench_function("comments/5000", |bench| {
        bench.iter(|| comments.iter().map(|comment| refs::mentions(comment, &context)).collect_vec());
    });
}
