//! The terminal UI. A [`Message`] changes the [`App`] and may ask for [`Effect`]s; only `runtime` carries those out.

mod app;
mod board;
mod flows;
mod header;
mod input;
mod keys;
mod log;
mod message;
mod overlay;
mod runtime;
mod screen;
mod status;
mod widgets;

pub use app::App;
pub use keys::reference as key_reference;
pub use log::LogFile;
pub use message::{Effect, Message, Request};
pub use runtime::{Options, run};
