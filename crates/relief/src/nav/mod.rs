//! Navigation: a mesh of where a body can walk, paths across it, and crowds that follow them and give way.
//!
//! ```
//! use std::sync::Arc;
//!
//! use relief::collide::{Body, Character, Obstacle, World};
//! use relief::geom::{Aabb, Vec3};
//! use relief::nav::{Agent, NavMesh, Navigator, RouteState};
//!
//! let mut world = World::new();
//! world.insert(Obstacle::new(Aabb::new(Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, 9.0, 0.0))))?;
//! world.insert(Obstacle::new(Aabb::new(Vec3::new(0.0, -9.0, 0.0), Vec3::new(0.2, 4.0, 3.0))))?;
//! let mesh = Arc::new(NavMesh::new(&world, Body::default(), world.bounds())?);
//!
//! let mut characters = [Character::new(Body::default(), Vec3::X * -3.0)?];
//! let mut agents = [Agent::new(1.5)];
//! agents[0].go_to(&mesh, Vec3::X * 3.0);
//! let mut navigator = Navigator::new();
//! while agents[0].state() != RouteState::Arrived {
//!     navigator.step(&world, &mut characters, &mut agents, 1.0 / 60.0);
//! }
//! assert!(characters[0].feet().distance(Vec3::X * 3.0) < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod avoidance;
mod build;
mod columns;
mod funnel;
mod mesh;
mod navigator;
mod places;
mod route;
mod search;
mod sheet;
#[cfg(test)]
mod tests;
mod tile;

pub use agent::Agent;
pub use build::NavError;
pub use mesh::NavMesh;
pub use navigator::Navigator;
pub use route::RouteState;
