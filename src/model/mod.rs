//! The vocabulary that every other module shares. Imports nothing else of ours.

mod check;
mod discussion;
mod facets;
mod fetched;
mod link;
mod log;
mod marker;
mod names;
mod text;

pub use check::{Annotation, Check, CheckId, Deployment, Origin, Run, State};
pub use discussion::{Comment, Discussion, Issue, IssueState, Mention, Stance, Trackers};
pub use facets::{Facets, Tag, facet};
pub use fetched::Fetched;
pub use link::Link;
pub use log::{FailedTest, Leftover, LogLine, LogReport, MergedWith};
pub use marker::Marker;
pub use names::{IssueRef, Repo, Sha};
pub use text::Text;
