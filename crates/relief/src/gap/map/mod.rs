//! Cumulative distance maps, and how they are drawn.

pub(super) mod bins;
mod cpu;
mod distance_map;
mod draw;
mod fragments;
mod hi_z;
mod live;
mod plan;
#[doc(hidden)]
pub mod protocol;

pub use cpu::CpuMaps;
pub use distance_map::{DistanceMap, Maps, Moment, Sample};
pub use live::LiveMap;
pub use protocol::MapBackend;
