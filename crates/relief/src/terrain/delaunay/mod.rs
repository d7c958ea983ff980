//! The TIN: an incremental Delaunay triangulation in plan, on half-edges and exact predicates.
//!
//! Each file uses only those before it: `topology`, `prefetch`, `hints`, `cavity`, `tin`, `locate`, `insert`, `query`,
//! `indexed`, `rasterize`, `shard`, `bulk`, `inspect`.

mod bulk;
mod cavity;
mod hints;
mod indexed;
mod insert;
mod inspect;
mod locate;
mod prefetch;
mod query;
mod rasterize;
mod shard;
mod tin;
mod topology;

pub use bulk::triangulate;
pub use indexed::IndexedTin;
pub(super) use query::edges_within;
pub use tin::{Changes, Keep, Repeats, Terrain, TerrainError, TriangleId};
pub(super) use tin::{checked, line_key};
