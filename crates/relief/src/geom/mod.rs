//! Vectors, boxes, poses, the triangle mesh and closed-form distances.

mod aabb;
#[cfg(feature = "glam")]
mod glam_interop;
mod lattice;
mod mesh;
mod motion;
mod pose;
pub mod shapes;
mod triangle;
mod vec3;

pub use aabb::Aabb;
pub use lattice::{Lattice, LatticeError};
pub use mesh::{Mesh, MeshError};
pub use motion::{Motion, MotionError};
pub use pose::{Pose, Rotation};
pub use triangle::{Triangle, closest_between_segments, closest_on_segment};
pub use vec3::Vec3;
