//! The character controller, and one step of it.

use super::body::{Body, BodyError, Limits};
use super::mover::{Fence, Mover};
use super::stance::{Intent, Stance, StepReport};
use super::world::{Nearby, World};
use crate::geom::{Capsule, Vec3};

/// A kinematic character controller: an upright capsule that walks, slides, climbs, jumps and falls in a [`World`].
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

impl Character {
    /// A character with its feet here. Its first step pushes it clear of whatever it overlaps.
    pub fn new(body: Body, feet: Vec3) -> Result<Self, BodyError> {
        body.validate()?;
        if let Some(value) = feet.to_array().into_iter().find(|value| !value.is_finite()) {
            return Err(BodyError { setting: "position", value, rule: "finite" });
        }
        Ok(Self { body, limits: Limits::of(&body), stance: Stance::at(feet), nearby: Nearby::default() })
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
        stance.feet = Vec3::ZERO;
        stance.foothold -= origin.z;
        let mut step = Mover::with(world, (&self.body, self.limits), origin, &mut self.nearby, fences, |mover| {
            mover.move_and_slide(&mut stance, velocity, intent.jump, seconds)
        });
        stance.feet = origin + stance.feet;
        stance.foothold += origin.z;
        stance.underground = (stance.underground || !stance.grounded) && buried(stance.feet).is_some();
        step.pushed |= lifted.is_some();
        self.set_stance(stance);
        step
    }
}
