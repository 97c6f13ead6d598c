//! The terminal UI: its frames, drawn in memory, and journeys of the built program in a real pseudo-terminal.

#[path = "../support/mod.rs"]
mod support;

mod driver;
mod frames;
#[cfg(unix)]
mod journeys;
mod keys;
#[cfg(unix)]
mod leaving;
#[cfg(unix)]
mod pty;
mod viewer;
