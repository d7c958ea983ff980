//! What goes into a character's step, and what it carries to the next.

use super::world::ObstacleKey;
use crate::geom::{UpAxis, Vec3};

/// What a character wants to do during a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The velocity along x and y, or with y up along x and z. It is taken at once, in the air too, and adds to that of
    /// what the character stands on.
    pub velocity: [f64; 2],
    /// Whether to jump, if it is on the ground.
    pub jump: bool,
    /// If given, it moves freely, as on a ladder, in water or in flight: upward at this speed, without gravity, and
    /// sliding along whatever it meets.
    pub rise: Option<f64>,
    /// Whether the rim of a drop of more than a step stops it, as a wall would.
    pub avoids_drops: bool,
    /// Whether its own time stands still, as a server wants for a player whose input is late. It is carried and
    /// pushed, but neither walks nor falls.
    pub waits: bool,
}

impl Intent {
    /// To move at this level [`velocity`](Self::velocity).
    pub fn new(velocity: [f64; 2]) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// To [wait](Self::waits).
    pub fn waiting() -> Self {
        Self { waits: true, ..Self::default() }
    }

    /// With this [`jump`](Self::jump).
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// With this [`avoids_drops`](Self::avoids_drops).
    pub fn avoiding_drops(self, avoids_drops: bool) -> Self {
        Self { avoids_drops, ..self }
    }

    /// Moving freely, with this [`rise`](Self::rise).
    pub fn with_rise(self, rise: f64) -> Self {
        Self { rise: Some(rise), ..self }
    }

    /// The level velocity with z up. One that is not finite counts as none.
    #[inline]
    pub(super) fn upright(&self, up: UpAxis) -> Vec3 {
        let velocity = up.upright(up.flat(self.velocity));
        if velocity.length_squared().is_finite() { velocity } else { Vec3::ZERO }
    }
}

/// A moving obstacle that crushes a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinch {
    /// The obstacle.
    pub by: ObstacleKey,
    /// The unit vector along which it began to push. A face that gets past the axis must not push the other way.
    pub way: Vec3,
}

/// All that a character carries from step to step: restore it, repeat the intents, and the same steps follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stance {
    /// The capsule's lowest point.
    pub feet: Vec3,
    /// How fast it is rising, beyond its [`ride`](Self::ride); zero on the ground.
    pub rise: f64,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The height of the point that it last stood on. On the edge of a step that is above its feet.
    pub foothold: f64,
    /// How much its feet climb there per unit of x and of y, in the frame with z up.
    pub gradient: [f64; 2],
    /// The same for the surface itself, which on the edge of a step is level.
    pub incline: [f64; 2],
    /// Whether it has been set down in the world. If not, the next step does that first.
    pub placed: bool,
    /// Whether it is under the terrain by rights, as in a cellar, and so is not to be lifted onto it.
    pub underground: bool,
    /// The posed obstacle that it stands on.
    pub support: Option<ObstacleKey>,
    /// The velocity of what it stands on, or last stood on. It keeps that in the air.
    pub ride: Vec3,
    /// Whether it is inside something, with no room on its own side.
    pub crushed: bool,
    /// What crushes it, if that is a posed obstacle.
    pub pinch: Option<Pinch>,
}

impl Stance {
    /// Not yet set down, with its feet here.
    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }

    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        let slopes = self.gradient[0] + self.gradient[1] + self.incline[0] + self.incline[1];
        let way = self.pinch.map_or(Vec3::ZERO, |pinch| pinch.way);
        self.feet.is_finite() && (self.rise + self.foothold + slopes + (self.ride + way).length_squared()).is_finite()
    }
}
