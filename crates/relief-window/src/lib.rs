//! The window of `relief view` and `relief play`, and its input devices.

pub mod input;
pub mod play;
pub mod view;

mod shell;

pub use relief_gpu::render::Quality;
pub use shell::WindowOptions;
