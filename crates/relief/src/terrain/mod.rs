//! Ground as a height over each place in plan: the height grid, the incremental Delaunay mesh, the scanner that thins
//! points into it, and its colours.

mod batch;
mod cavity;
mod delaunay;
mod fetch;
mod grid;
mod height;
mod hilbert;
mod hints;
mod inspect;
mod palette;
mod predicates;
mod query;
mod scanner;
#[cfg(test)]
mod tests;
mod topology;
mod walk;

pub use delaunay::{Changes, Terrain, TerrainError, TriangleId, triangulate};
pub use grid::{GridError, HeightGrid, Material};
pub use palette::{Gradient, GradientError, Palette};
pub use scanner::{Scanner, Thinning};
