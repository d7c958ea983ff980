//! Ground as a height over each position in plan: the height grid (DEM), the Delaunay TIN, the scanner that thins
//! points into it, and its colours.

mod delaunay;
mod grid;
mod height;
mod hilbert;
mod palette;
mod predicates;
mod scanner;
#[cfg(test)]
mod tests;

pub use delaunay::{Changes, Terrain, TerrainError, TriangleId, triangulate};
pub use grid::{GridError, HeightGrid, Material};
pub use palette::{Gradient, GradientError, Palette};
pub use scanner::{Scanner, Thinning};
