//! Frustum culling: what a camera can see of a [`SphereTree`](crate::index::SphereTree), within budgets of time and
//! triangles.
//!
//! ```
//! use relief::cull::{Budget, Model, Visible};
//! use relief::geom::{Camera, Vec3, shapes};
//! use relief::raster::Frame;
//!
//! let ground = shapes::sheet(100, 100, |x, y| Vec3::new(x.into(), y.into(), 0.0))?;
//! let model = Model::from_mesh(&ground, |_, _| [90, 140, 70]);
//! let camera = Camera::looking(Vec3::new(50.0, 50.0, 10.0), Vec3::new(50.0, 50.0, 0.0), 60.0, [64, 64])?;
//! let mut visible = Visible::default();
//! let mut frame = Frame::new(&camera);
//! visible.cull_within(model.tree(), &camera, &Budget::default());
//! model.draw(&visible, &mut frame);
//! assert!(visible.len() < model.len() / 20);
//! assert!((frame.at(5, 5).unwrap().1 - 10.0).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod model;
mod planes;
mod sliced;
#[cfg(test)]
mod tests;
mod visible;

pub use model::Model;
pub use sliced::{Slice, SlicedCull};
pub use visible::{Budget, Speck, Visible};
