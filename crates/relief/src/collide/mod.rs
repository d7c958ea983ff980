//! Collision detection: a world of buildings and obstacles, ray casts and shape casts in it, the character controller
//! that walks there, and crowds.
//!
//! The broad phase is a BVH of spheres for a [`World`], and a grid for things that all move ([`PairFinder`]).
//! The narrow phase and the time of impact are those of a capsule against a [`Volume`]. A [`Character`] moves and
//! slides by them.

mod areas;
mod body;
mod broad_phase;
mod buildings;
mod character;
mod crowd;
mod ground;
mod move_and_slide;
mod mover;
mod narrow_phase;
mod obstacle;
mod queries;
mod stance;
#[cfg(test)]
mod tests;
mod time_of_impact;
mod volume;
mod world;

pub use areas::{AreaId, BuildingId};
pub use body::{Body, BodyError};
pub use broad_phase::PairFinder;
pub use character::Character;
pub use crowd::Crowd;
pub use ground::Ground;
pub use narrow_phase::CapsuleContact;
pub use obstacle::{Obstacle, Shape};
pub use queries::{Struck, WorldHit};
pub use stance::{Intent, Stance, StepReport};
pub use volume::{Hit, Volume};
pub use world::{ObstacleKey, World, WorldError};
