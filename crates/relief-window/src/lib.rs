//! The window of `relief view` and `relief play`, and its input devices.

pub mod play;
pub mod view;

mod input;
mod shell;

pub use relief_gpu::render::Quality;
pub use shell::WindowOptions;
