//! What goes into a character's step, what it carries to the next, and what comes out.

use crate::geom::Vec3;

/// What a character wants to do during a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The velocity along x and y. It is taken at once, in the air too.
    pub velocity: [f64; 2],
    /// Whether to jump, if it is on the ground.
    pub jump: bool,
}

impl Intent {
    /// To move at this velocity along x and y.
    pub fn new(velocity: [f64; 2]) -> Self {
        Self { velocity, jump: false }
    }

    /// With this [`jump`](Self::jump).
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}

/// All that a character carries from step to step: restore it, repeat the intents, and the same steps follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stance {
    /// The capsule's lowest point.
    pub feet: Vec3,
    /// How fast it is rising; zero on the ground.
    pub rise: f64,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The height of the point that it last stood on. On the edge of a step that is above its feet.
    pub foothold: f64,
    /// How much that surface climbs per unit of x and of y.
    pub gradient: [f64; 2],
    /// Whether it has been set down in the world. If not, the next step does that first.
    pub placed: bool,
    /// Whether it came under the terrain by a hole or past its edge, and so is not to be lifted onto it.
    pub underground: bool,
}

impl Stance {
    /// Not yet set down, with its feet here.
    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }
}

/// What a step came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// How many spheres, boxes and triangles were near enough to be tested.
    pub tests: u32,
    /// Whether it began inside something and was pushed clear.
    pub pushed: bool,
    /// Whether a move failed its check and was undone.
    pub undone: bool,
}
