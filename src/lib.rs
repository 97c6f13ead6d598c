//! Triage of a pull request's checks. `docs/architecture.md` maps the modules and the flow between them.

pub mod cli;
pub mod facets;
pub mod filter;
pub mod forge;
pub mod model;
pub mod refs;
pub mod report;
pub mod scan;
pub mod session;
pub mod store;
mod tokens;
pub mod triage;
pub mod tui;
