//! A character's size, abilities and state, and one step of its life.

use super::probe::{Fence, Probe};
use super::world::{Nearby, World};
use crate::geom::{Capsule, Vec3};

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
    /// The layers of the obstacles that block it.
    pub mask: u32,
}

impl Default for Body {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8, step: 0.4, slope: 45.0, jump: 1.0, gravity: 9.81, mask: World::ALL }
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
    rule: &'static str,
}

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

/// An upright capsule that walks, slides, climbs, jumps and falls in a [`World`].
///
/// At any speed and step length it passes through nothing, and ends no deeper in anything than a 3,000th of its radius.
/// That allowance is what lets it glide over seams and down a corridor of exactly its width.
///
/// ```
/// use relief::collide::{Body, Character, Intent, Obstacle, World};
/// use relief::geom::{Aabb, Vec3};
///
/// let mut world = World::new();
/// world.insert(Obstacle::new(Aabb::new(Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, 9.0, 0.0))))?;
/// world.insert(Obstacle::new(Aabb::new(Vec3::new(5.0, -9.0, 0.0), Vec3::new(5.01, 9.0, 3.0))))?;
/// let mut runner = Character::new(Body::default(), Vec3::ZERO)?;
/// runner.step(&world, Intent::new([30_000.0, 0.0]), 1.0 / 60.0);
/// assert!((runner.feet().x - 4.7).abs() < 0.001 && runner.is_grounded());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    body: Body,
    limits: Limits,
    stance: Stance,
    nearby: Nearby,
}

/// What follows from a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The least z of a normal that it stands on.
    pub level: f64,
    /// The greatest rise per unit walked.
    pub climb: f64,
    /// How deep a move may graze something without being stopped by it.
    pub slop: f64,
}

impl Character {
    /// A character with its feet here. Its first step pushes it clear of whatever it overlaps.
    pub fn new(body: Body, feet: Vec3) -> Result<Self, BodyError> {
        body.validate()?;
        if let Some(value) = feet.to_array().into_iter().find(|value| !value.is_finite()) {
            return Err(BodyError { setting: "position", value, rule: "finite" });
        }
        let (sin, cos) = body.slope.to_radians().sin_cos();
        // A ramp of exactly the limit still counts when its corners have been rounded to `f32`.
        let limits = Limits { level: cos - 1e-5, climb: sin / cos, slop: body.radius / 5000.0 };
        Ok(Self { body, limits, stance: Stance::at(feet), nearby: Nearby::default() })
    }

    /// Its size and abilities.
    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Its lowest point.
    #[inline]
    pub fn feet(&self) -> Vec3 {
        self.stance.feet
    }

    /// Whether it stands on something.
    #[inline]
    pub fn is_grounded(&self) -> bool {
        self.stance.grounded
    }

    /// The room that it takes.
    #[inline]
    pub fn capsule(&self) -> Capsule {
        Capsule::standing(self.stance.feet, self.body.radius, self.body.height)
    }

    /// Its whole state.
    #[inline]
    pub fn stance(&self) -> Stance {
        self.stance
    }

    /// Restores a state, or with [`Stance::at`] puts it somewhere else. One that is not finite is ignored.
    pub fn set_stance(&mut self, stance: Stance) {
        let Stance { feet, rise, foothold, gradient: [x, y], .. } = stance;
        if feet.is_finite() && [rise, foothold, x, y].iter().all(|value| value.is_finite()) {
            self.stance = stance;
        }
    }

    /// Moves it for `seconds`. A velocity that is not finite counts as none, and so does such a time or a negative one.
    pub fn step(&mut self, world: &World, intent: Intent, seconds: f64) -> StepReport {
        self.step_within(world, intent, seconds, &[])
    }

    pub(super) fn step_within(&mut self, world: &World, intent: Intent, seconds: f64, fences: &[Fence]) -> StepReport {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let velocity = Vec3::new(intent.velocity[0], intent.velocity[1], 0.0);
        let velocity = if velocity.length_squared().is_finite() { velocity } else { Vec3::ZERO };
        let buried = |feet: Vec3| world.ground().height(feet.x, feet.y).filter(|&z| z > feet.z + self.body.radius);
        let mut stance = self.stance;
        let lifted = buried(stance.feet).filter(|_| !stance.underground);
        if let Some(z) = lifted {
            stance = Stance::at(Vec3 { z, ..stance.feet });
        }

        // The step is worked out about the feet, so that survey coordinates behave as small ones do.
        let origin = stance.feet;
        (stance.feet, stance.foothold) = (Vec3::ZERO, stance.foothold - origin.z);
        let mut step = Probe::with(world, (&self.body, self.limits), origin, &mut self.nearby, fences, |probe| {
            probe.live(&mut stance, velocity, intent.jump, seconds)
        });
        (stance.feet, stance.foothold) = (origin + stance.feet, stance.foothold + origin.z);
        stance.underground = (stance.underground || !stance.grounded) && buried(stance.feet).is_some();
        step.pushed |= lifted.is_some();
        self.set_stance(stance);
        step
    }
}
