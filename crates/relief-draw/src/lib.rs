//! Pictures and reports, drawn without a GPU.

mod animation;
mod canvas;
pub mod curves;
pub mod exhibit;
pub mod gap;
pub mod hud;
pub mod legend;
pub mod plan;
pub mod report;
mod text;
pub mod view;

pub use animation::Animation;
pub use canvas::{Canvas, Color};
pub use text::{Align, Text};
