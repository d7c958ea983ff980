//! The window of `relief view` and `relief play`, and its input devices.
