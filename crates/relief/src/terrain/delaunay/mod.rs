//! The TIN: an incremental, constrained Delaunay triangulation in plan, on half-edges and exact predicates.
//!
//! Each file uses only those before it: `topology`, `prefetch`, `hints`, `cavity`, `fixed`, `tin`, `locate`, `insert`,
//! `rewire`, `segments`, `breaklines`, `query`, `indexed`, `rasterize`, `shard`, `bulk`, `inspect`.

mod breaklines;
mod bulk;
mod cavity;
mod fixed;
mod hints;
mod indexed;
mod insert;
mod inspect;
mod locate;
mod prefetch;
mod query;
mod rasterize;
mod rewire;
mod segments;
mod shard;
mod tin;
mod topology;

pub use bulk::triangulate;
pub use indexed::IndexedTin;
pub(super) use query::{Probe, edges_within};
pub use rasterize::grid_heights;
pub use tin::{Changes, Keep, Repeats, Terrain, TerrainError, TriangleId};
pub(super) use tin::{checked, line_key};
