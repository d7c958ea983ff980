//! The window of `relief view` and `relief play`, and its input devices.

pub mod input;
