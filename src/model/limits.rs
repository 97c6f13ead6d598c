//! The most that is read of one pull request. Past any of these, no issue excuses a failure.

pub const MOST_CHECKS: usize = 20_000;
pub const MOST_TESTS: usize = 50_000;
pub const MOST_COMMENTS: usize = 5_000;
