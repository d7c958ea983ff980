//! Pictures and reports, drawn without a GPU.

pub mod exhibit;
pub mod hud;
pub mod report;
pub mod view;

// The figures of Relief's own jobs and window. They may change in any release.
#[doc(hidden)]
pub mod curves;
#[doc(hidden)]
pub mod gap;
#[doc(hidden)]
pub mod legend;
#[doc(hidden)]
pub mod plan;

mod animation;
mod canvas;
mod chart;
mod color;
mod normals;
mod text;

pub use animation::Animation;
pub use canvas::Canvas;
pub use color::Color;
pub use text::{Align, Text};
