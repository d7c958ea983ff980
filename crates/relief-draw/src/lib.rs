//! Pictures and reports, drawn without a GPU.

mod animation;
mod canvas;
pub mod hud;
pub mod gap;
pub mod legend;
pub mod report;
pub mod plan;
mod text;
pub mod view;

pub use animation::Animation;
pub use canvas::{Canvas, Color};
pub use text::{Align, Text};
