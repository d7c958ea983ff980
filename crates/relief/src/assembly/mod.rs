//! Many parts and their joints: which of them clash or come near, how deep, where and first when, with nothing missed
//! between the rows of a motion.
//!
//! ```
//! use relief::assembly::{Assembly, AssemblyPart, ClashOptions};
//! use relief::geom::{Aabb, Pose, Vec3, shapes};
//! use relief::motion::{Joint, JointKind, JointMotion, Link, Mechanism};
//! use relief::query::PreparedMesh;
//!
//! let cube = PreparedMesh::new(&shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::splat(1.0)))?)?;
//! let slide = Joint::new("slide", JointKind::Prismatic, Vec3::X);
//! let mechanism = Mechanism::new(vec![Link { joint: Some(0), ..Link::default() }], vec![slide])?;
//! let post = AssemblyPart::new("post", cube.clone(), Pose::shift(Vec3::new(5.0, 0.9, 0.5)));
//! let carriage = AssemblyPart::new("carriage", cube, Pose::IDENTITY).on_link(0);
//! let assembly = Assembly::new(vec![post, carriage], mechanism)?;
//!
//! let stroke = JointMotion::new(assembly.mechanism(), vec![0.0, 10.0], [(0, vec![0.0, 10.0])])?;
//! let clashes = assembly.clashes(&stroke, &ClashOptions::default(), &|_| true)?;
//! assert!((clashes[0].closest + 0.1).abs() < 1e-4 && (clashes[0].first_time.unwrap() - 4.0).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod broad_phase;
mod clash;
mod course;
mod narrow_phase;
mod parts;
#[cfg(test)]
mod tests;

pub use clash::{Clash, ClashOptions};
pub use parts::{Assembly, AssemblyError, AssemblyPart};
