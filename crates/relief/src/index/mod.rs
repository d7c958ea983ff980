//! Structures that find things in space quickly.

pub(crate) mod bvh;
pub(crate) mod hash_grid;
mod kd_tree;
pub(crate) mod sphere_tree;

pub use bvh::{Bvh, Nearest};
pub use kd_tree::{KdTree, NearestPoint};
pub use sphere_tree::SphereTree;
