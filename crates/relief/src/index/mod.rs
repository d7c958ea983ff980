//! Structures that find things in space quickly.

pub(crate) mod bvh;
pub(crate) mod hash_grid;
mod kd_tree;
mod point_tree;
pub(crate) mod sphere_tree;
mod tiled_kd_tree;

pub use bvh::{Bvh, Nearest};
pub(crate) use point_tree::PointTree;
pub use sphere_tree::SphereTree;
pub(crate) use tiled_kd_tree::TiledKdTree;
