//! The vocabulary that every other module shares. Imports nothing else of ours.

mod check;
mod discussion;
mod facets;
mod fetched;
mod limits;
mod link;
mod listing;
mod log;
mod mark;
mod marker;
mod names;
mod snapshot;
mod target;
mod text;

pub use check::{Annotation, Check, CheckId, Deployment, Origin, Run, State};
pub use discussion::{Comment, Issue, IssueState, Mention, Stance, Trackers};
pub use facets::{Facets, Tag, facet};
pub use fetched::{FactMap, Fetched, Partial};
pub use limits::{MOST_CHECKS, MOST_COMMENTS, MOST_TESTS};
pub use link::Link;
pub use listing::{Counts, Listing, OpenPull, Pull};
pub use log::{FailedTest, LARGEST_LOG, Leftover, LogLine, LogReport, MergedWith};
pub use mark::{Mark, Marked, Sighting, Verdict};
pub use marker::{Marker, TestList};
pub use names::{IssueRef, Repo, Sha};
pub use snapshot::{Allowance, Facts, Need, Snapshot};
pub use target::{BranchHead, Locator, Subject, Target};
pub use text::Text;
