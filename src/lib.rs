//! Triage of a pull request's checks. `docs/architecture.md` maps the modules and the flow between them.

pub mod facets;
pub mod filter;
pub mod model;
pub mod refs;
pub mod scan;
