//! Pictures of a gap: the mapped part, its course in time, and a section.

mod cells;
mod charts;
pub(crate) mod colors;
mod map;
mod plan;
mod section;

pub use charts::{contact_area_chart, gap_chart};
pub use colors::{GapScale, PICTURE_RANGES, SURFACE, gap_color};
pub use map::{Layer, MapSheet};
pub use section::section;
