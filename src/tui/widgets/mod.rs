//! The parts that every view is drawn from.

mod cursor;
pub mod fit;
pub mod markdown;
mod names;
mod pane;
pub mod theme;

pub use cursor::{Cursor, Motion, Way};
pub use names::NameShortener;
pub use pane::Pane;
