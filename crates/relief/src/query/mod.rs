//! Questions about prepared meshes: minimum distance, penetration depth, common volume and inside tests,
//! at rest or along a trajectory.
//!
//! ```
//! use relief::geom::{Pose, Vec3, shapes};
//! use relief::motion::Trajectory;
//! use relief::query::{MeshPair, PreparedMesh};
//!
//! let ball = PreparedMesh::new(&shapes::sphere(Vec3::ZERO, 1.0, 16)?)?;
//! let above = Trajectory::still(Pose::shift(Vec3::Z * 2.5));
//! let found = MeshPair::new(&ball, &ball, &above, 0.01).min_distance(&|_| true)?;
//! assert!((found.distance - 0.5).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coincidence;
mod cut;
pub(crate) mod distance;
mod exposed;
pub(crate) mod face_pair;
mod inside;
mod intersection;
mod near_faces;
pub(crate) mod near_surface;
mod pair;
mod penetration;
mod prepared;
pub(crate) mod proximity;
pub(crate) mod self_intersection;
pub(crate) mod signed_distance;
pub(crate) mod spans;
mod swept_polygon;
pub(crate) mod thickness;
mod within;

pub use distance::Distance;
pub use pair::MeshPair;
pub use prepared::{PrepareError, PreparedMesh};
