//! Vectors, boxes, poses, the triangle mesh and closed-form distances.

mod aabb;
pub(crate) mod camera;
mod capsule;
mod eigen;
mod frustum;
#[cfg(feature = "glam")]
mod glam_interop;
mod lattice;
mod matrix;
mod median;
mod mesh;
#[cfg(feature = "mint")]
mod mint_interop;
mod moments;
mod motion;
mod oriented_box;
mod polygon;
mod pose;
mod rigid_fit;
mod round;
pub mod shapes;
mod sphere;
mod triangle;
mod turns;
mod up_axis;
mod vec3;

pub use aabb::Aabb;
pub use camera::{Camera, CameraError, Window};
pub use capsule::Capsule;
pub(crate) use eigen::eigen;
pub use frustum::{DepthRange, Frustum, Plane};
#[cfg(feature = "glam")]
pub use glam_interop::NotRigid;
pub use lattice::{Lattice, LatticeError};
pub use matrix::Matrix;
pub use median::median;
pub(crate) use median::{median_point, quantile};
pub use mesh::{Mesh, MeshError};
pub(crate) use moments::{Moments, PlaneFit};
pub use motion::{Motion, MotionError};
pub use oriented_box::OrientedBox;
pub(crate) use oriented_box::{eigenvectors, principal_axes};
pub(crate) use polygon::ConvexPolygon;
pub use pose::{Pose, Rotation};
pub use rigid_fit::rigid_fit;
pub(crate) use round::{round_length, round_length_down};
pub use sphere::Sphere;
pub use triangle::{Triangle, closest_between_segments, closest_on_segment};
pub(crate) use turns::Turn;
pub use up_axis::UpAxis;
pub use vec3::Vec3;
