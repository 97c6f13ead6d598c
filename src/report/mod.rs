//! A triage in words: the note, JSON, the table, and the sentences that the screen shares with them.

mod draft;
pub mod explain;
pub mod json;
mod markdown;
mod note;
mod redact;
mod table;
pub mod words;

pub use draft::issue_draft;
pub use note::{LONGEST_NOTE, note};
pub use table::{Layout, table};
