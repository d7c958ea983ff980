//! Structures that find things in space quickly.

pub(crate) mod hash_grid;
mod kd_tree;
pub(crate) mod sphere_tree;
pub(crate) mod triangle_tree;

pub use kd_tree::{KdTree, NearestPoint};
pub use sphere_tree::SphereTree;
pub use triangle_tree::{Nearest, TriangleTree};
