//! The window of `relief view` and `relief play`, and its input devices.
//!
//! This crate is a part of the `relief` program. It has no public API: what it exports may change in any release.

#![doc(hidden)]

pub mod play;
pub mod view;

mod input;
mod shell;

pub use shell::WindowOptions;
