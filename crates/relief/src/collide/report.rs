//! What comes out of a character's step.

use super::queries::Struck;
use crate::geom::Vec3;

/// What a step came to. What it ran into is in [`Character::impacts`](super::Character::impacts).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// How many spheres, boxes, capsules and triangles were near enough to be tested.
    pub tests: u32,
    /// Whether it was pushed: clear of what it began in, or ahead of what moved into it.
    pub pushed: bool,
    /// Whether a move failed its check and was undone.
    pub undone: bool,
    /// Whether it ends inside something, because there is no room on its own side.
    pub crushed: bool,
    /// What it ends up standing on.
    pub ground: Option<Footing>,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footing {
    /// The terrain or an obstacle.
    pub what: Struck,
    /// The index of the face, if that obstacle is a mesh.
    pub face: Option<u32>,
    /// Where the capsule touches it.
    pub point: Vec3,
    /// The surface's own unit normal. On the edge of a step it is the tread's, so it stays upright on stairs.
    pub normal: Vec3,
    /// How fast the surface moves there.
    pub velocity: Vec3,
}

/// A wall, ceiling or other character that stopped a move, the ground that ended a fall, or a thing that pushed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// What it was.
    pub what: Struck,
    /// The index of the face, if it is a mesh.
    pub face: Option<u32>,
    /// Where they touched.
    pub point: Vec3,
    /// The unit vector from there toward the character.
    pub normal: Vec3,
    /// How fast the two closed along the normal. Another character counts as standing still.
    pub speed: f64,
}
