//! Ground as a height over each position in plan: the height grid (DEM), the Delaunay TIN, the scanner that thins
//! points into it, and its colours.

mod delaunay;
mod grid;
mod height;
mod hilbert;
mod hull;
mod overhang;
mod palette;
mod predicates;
mod scanner;
#[cfg(test)]
mod tests;

pub use delaunay::{Changes, IndexedTin, Keep, Repeats, Terrain, TerrainError, TriangleId, triangulate};
pub use grid::{GridError, HeightGrid, Material};
pub use overhang::{face_up, has_overhang};
pub use palette::{Gradient, GradientError, Palette};
pub use scanner::{Scanner, Thinning};
