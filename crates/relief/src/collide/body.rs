//! A character's size and abilities, and the limits that follow from them.

use super::world::World;
use crate::geom::{Capsule, UpAxis, Vec3};

/// The radius over the linear slop. Too large, and rounding snags the capsule on seams; too small, and it sinks in.
const RADIUS_IN_SLOPS: f64 = 5000.0;
/// The radius over the greatest depth at which a character may end, with room for the rounding of a caller's own test.
pub(super) const RADIUS_IN_ALLOWANCES: f64 = 3000.0;
/// Taken off the cosine of the steepest slope, so that a ramp of exactly that slope still counts when its corners have
/// been rounded to `f32`.
const SLOPE_ALLOWANCE: f64 = 1e-5;

/// A character's size and what it can do. The defaults suit a person, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// The capsule's radius.
    pub radius: f64,
    /// From its feet to the top of its head; at least twice the radius.
    pub height: f64,
    /// The tallest ledge climbed without jumping. Too low and stairs stop it; too high and it walks over tables.
    pub step: f64,
    /// The steepest ground that it stands on, in degrees from 0 to 89.
    pub slope: f64,
    /// How high a jump lifts it.
    pub jump: f64,
    /// How fast it gains speed when falling, per second squared.
    pub gravity: f64,
    /// The layers of the obstacles and other characters that block it, and of the triggers that it sets off.
    pub mask: u32,
    /// A bit for each layer that it is on itself, for rays and other characters.
    pub layers: u32,
    /// The axis along which it stands. A world with y up has its terrain as a mesh, since a [`Ground`](super::Ground)
    /// always has z up.
    pub up: UpAxis,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            step: 0.4,
            slope: 45.0,
            jump: 1.0,
            gravity: 9.81,
            mask: World::ALL,
            layers: World::ALL,
            up: UpAxis::Z,
        }
    }
}

impl Body {
    /// With this [`radius`](Self::radius) and [`height`](Self::height).
    pub fn with_size(self, radius: f64, height: f64) -> Self {
        Self { radius, height, ..self }
    }

    /// With this [`step`](Self::step).
    pub fn with_step(self, step: f64) -> Self {
        Self { step, ..self }
    }

    /// With this [`slope`](Self::slope).
    pub fn with_slope(self, slope: f64) -> Self {
        Self { slope, ..self }
    }

    /// With this [`jump`](Self::jump).
    pub fn with_jump(self, jump: f64) -> Self {
        Self { jump, ..self }
    }

    /// With this [`gravity`](Self::gravity).
    pub fn with_gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// With this [`mask`](Self::mask).
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// With these [`layers`](Self::layers).
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// With this axis [`up`](Self::up).
    pub fn with_up(self, up: UpAxis) -> Self {
        Self { up, ..self }
    }

    /// The room that it takes with its feet here.
    #[inline]
    pub fn capsule(&self, feet: Vec3) -> Capsule {
        let up = self.up.vector();
        Capsule::new([feet + up * self.radius, feet + up * (self.height - self.radius)], self.radius)
    }

    /// Says which setting, if any, makes no character.
    pub fn validate(&self) -> Result<(), BodyError> {
        let rules = [
            ("radius", self.radius, 1e-6..=1e6, "from 0.000001 to a million"),
            ("height", self.height, 2.0 * self.radius..=1e7, "from twice the radius to ten million"),
            ("step", self.step, 0.0..=1e7, "from 0 to ten million"),
            ("slope", self.slope, 0.0..=89.0, "from 0 to 89 degrees"),
            ("jump", self.jump, 0.0..=1e7, "from 0 to ten million"),
            ("gravity", self.gravity, 1e-6..=1e9, "from 0.000001 to a billion"),
        ];
        let broken = rules.into_iter().find(|(_, value, range, _)| !range.contains(value));
        broken.map_or(Ok(()), |(setting, value, _, rule)| Err(BodyError { setting, value, rule }))
    }
}

/// Why a [`Body`] makes no character.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("a character's {setting} must be {rule}, not {value}")]
#[non_exhaustive]
pub struct BodyError {
    /// The name of the setting at fault.
    pub setting: &'static str,
    /// Its value.
    pub value: f64,
    pub(super) rule: &'static str,
}

/// What follows from a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The least z of a normal that it stands on.
    pub level: f64,
    /// The greatest rise per unit walked.
    pub climb: f64,
    /// The linear slop: the penetration depth to which a move may graze something without being stopped by it.
    pub slop: f64,
}

impl Limits {
    pub fn of(body: &Body) -> Self {
        let (sin, cos) = body.slope.to_radians().sin_cos();
        Self { level: cos - SLOPE_ALLOWANCE, climb: sin / cos, slop: body.radius / RADIUS_IN_SLOPS }
    }
}
