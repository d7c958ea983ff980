//! Ground as a height over each position in plan: the height grid (DEM), the constrained Delaunay TIN, the scanner that
//! thins points into it, and what a surveyor does with it: finding the ground, boundaries, contours and volumes.

mod boundary;
mod contours;
mod delaunay;
mod earthwork;
mod grid;
mod ground;
mod height;
mod hilbert;
mod hull;
mod overhang;
mod palette;
mod predicates;
mod scanner;
mod spikes;
#[cfg(test)]
mod survey_tests;
#[cfg(test)]
mod tests;
mod thinning;

pub use boundary::{Boundary, PlanPolygon, RimError, outline};
pub use contours::{Contour, ContourError, contours, join_contours};
pub use delaunay::{Changes, IndexedTin, Keep, Repeats, Terrain, TerrainError, TriangleId, grid_heights, triangulate};
pub use earthwork::Earthwork;
pub use grid::{GridError, HeightGrid, Material};
pub use ground::{GroundFilter, PointClass, point_spacing};
pub use overhang::{face_up, has_overhang};
pub use palette::{Gradient, GradientError, Palette};
pub use scanner::Scanner;
pub use spikes::find_spikes;
pub use thinning::Thinning;
