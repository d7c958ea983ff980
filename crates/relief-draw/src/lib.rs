//! Pictures and reports, drawn without a GPU.

mod canvas;
pub mod legend;
pub mod plan;
mod text;
pub mod view;

pub use canvas::{Canvas, Color};
pub use text::{Align, Text};
