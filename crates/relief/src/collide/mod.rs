//! What things hit: tests between volumes, a world of buildings and obstacles, the character that walks in it, and
//! crowds.

mod areas;
mod character;
mod contact;
mod crowd;
mod gait;
mod ground;
mod pairs;
mod probe;
mod queries;
#[cfg(test)]
mod tests;
mod volume;
mod world;

pub use areas::{AreaId, BuildingId};
pub use character::{Body, BodyError, Character, Intent, Stance, StepReport};
pub use contact::CapsuleContact;
pub use crowd::Crowd;
pub use ground::Ground;
pub use pairs::PairFinder;
pub use queries::{Struck, WorldHit};
pub use volume::{Hit, Volume};
pub use world::{Obstacle, ObstacleKey, Shape, World, WorldError};
