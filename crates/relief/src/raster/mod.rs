//! The depth rasteriser, for distance maps and for pictures.
//!
//! Corners snap to 1/256 of a cell and coverage is decided in integers, so a cell's centre on an edge that two
//! triangles share belongs to exactly one of them. Eight triangles are set up at once, and cells are filled in tiles
//! of four by two, on the widest vector instructions that the processor has.

mod depth_map;
mod frame;
mod large;
mod perspective;
mod projection;
mod select;
mod target;
#[cfg(test)]
mod tests;
mod tiles;

pub use depth_map::{DepthMap, SizeError};
pub use frame::Frame;
pub(crate) use perspective::Corners;
pub use projection::Projection;
pub(crate) use select::{Footprint, Selection};
pub(crate) use target::{Cover, Least, Sink, Target, Tile};
pub(crate) use tiles::Rasterizer;
