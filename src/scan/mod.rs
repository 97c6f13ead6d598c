//! A log, as a stream of bytes, to the failures in it. `docs/logs.md` says what is understood.
//!
//! Bytes are split into lines (`scanner`), freed of the runner's dress (`runner_line`, `wrappers`, `line`) and ranked by how well
//! they state a cause (`ranker`, `rank`, `rules`, `shapes`). `job` cuts them into steps. Within a `step`, the test runners in `tools` write
//! failing tests to the `ledger`, and `causes` keeps the best of the other lines. `verdict` weighs the steps.

mod boilerplate;
mod burst;
mod causes;
mod excerpt;
mod gate;
mod infrastructure;
mod job;
mod ledger;
mod line;
mod names;
mod needles;
mod passage;
mod patterns;
mod rank;
mod ranker;
mod rules;
mod runner_line;
mod scanner;
mod shapes;
mod signature;
mod step;
mod tools;
mod verdict;
mod warnings;
mod wrappers;

pub use infrastructure::is_infrastructure;
pub use names::{source_file, source_file_name, whole_name};
pub use patterns::{PatternError, Patterns};
pub use rank::{is_generic, looks_like_error};
pub use runner_line::{RunnerLine, RunnerMarker};
pub use scanner::{Scanner, scan};
pub use signature::signature;
