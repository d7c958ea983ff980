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
mod candidate;
mod carry;
mod character;
mod crowd;
mod depenetration;
mod drop_sphere;
mod foothold;
mod ground;
mod move_and_slide;
mod moving;
mod narrow_phase;
mod nearby;
mod obstacle;
mod open_ground;
mod queries;
mod report;
mod shape_cast;
mod slide;
mod stance;
mod stepper;
#[cfg(test)]
mod tests;
mod time_of_impact;
mod triggers;
mod volume;
mod world;

pub use areas::{AreaId, BuildingId};
pub(crate) use body::Limits;
pub use body::{Body, BodyError};
pub use broad_phase::PairFinder;
pub use character::Character;
pub use crowd::Crowd;
pub(crate) use drop_sphere::Edge;
pub(crate) use foothold::Prober;
pub use ground::Ground;
pub use moving::Velocity;
pub use narrow_phase::CapsuleContact;
pub use obstacle::{Obstacle, Shape};
pub use queries::{Struck, WorldHit};
pub use report::{Footing, Impact, StepReport};
pub use stance::{Intent, Pinch, Stance};
pub use triggers::TriggerEvent;
pub use volume::{Hit, Volume};
pub use world::{ObstacleKey, World, WorldError};
