//! How moving obstacles carry and push a character, before it makes its own move.
//!
//! The obstacles' moves are run again from their start, by conservative advancement. In each substep:
//!
//! 1. Take as much time as lets no obstacle get more than a quarter of the radius into the capsule. None then reaches
//!    its axis, so every contact normal points to the side that the character was on.
//! 2. Move the capsule with what it stands on, or in the air with what it last stood on, sliding along all that is still.
//! 3. Push it out of what has moved into it. That too is a sweep, so it may be crushed but never passes through.

use super::moving::KinematicMove;
use super::stance::Stance;
use super::stepper::Stepper;
use crate::geom::Vec3;

/// How deep an obstacle may get in one substep, in radii. Beyond a half, the seams of a mesh would push sideways.
const BITE: f64 = 0.25;
/// How far around the capsule obstacles are looked for, in radii. Farther, and more of a mesh is gathered in vain.
const LOOKOUT: f64 = 2.0;
/// The most substeps, which at 60 Hz suffice for 70 km/s. It only keeps an absurd move from hanging the caller.
const MOST_SUBSTEPS: f64 = 16_384.0;

impl<'a> Stepper<'a> {
    /// Lets the obstacles make the last `seconds` of their moves.
    pub fn carry(&mut self, stance: &mut Stance, seconds: f64) {
        self.rewind(Some(seconds));
        self.set_down(stance);
        let mut left = seconds;
        while left > 0.0 {
            let support = self.support(stance);
            if stance.grounded {
                stance.ride = support.map_or(Vec3::ZERO, |(slot, _)| self.velocity_of(slot, stance.feet));
            }
            self.pace = stance.ride;
            let time = self.safe_time(stance, left).max(seconds / MOST_SUBSTEPS).min(left);
            let shift = support.map_or(stance.ride * time, |(_, movement)| {
                let feet = self.in_world(stance.feet);
                let aboard = movement.pose_before(left).inverse().apply(feet);
                self.body.up.upright(movement.pose_before(left - time).apply(aboard) - feet)
            });
            left -= time;
            self.rewind(Some(left));
            self.drift(stance, shift, time);
            self.recover(stance, false);
        }
    }

    /// The slot and move of what carries it. What crushes it from below does not, or it would never come free.
    fn support(&self, stance: &Stance) -> Option<(u32, &'a KinematicMove)> {
        let key = stance.support.filter(|&key| stance.grounded && stance.pinch.is_none_or(|pinch| pinch.by != key))?;
        self.world.get(key)?;
        Some((key.slot, self.world.movement(key.slot)?))
    }

    /// For how long the obstacles may go on, with `left` seconds of their moves to come.
    fn safe_time(&mut self, stance: &Stance, left: f64) -> f64 {
        let radius = self.body.radius;
        let around = self.swept(stance.feet, stance.feet);
        let watched = self.box_in_world(around.grown(LOOKOUT * radius));
        let mut fastest = 0.0f64;
        self.world.movements_in(watched, self.body.mask, |_, movement| {
            let lever = watched.size().length() / 2.0 + movement.velocity.linear.length() * left;
            fastest =
                fastest.max(movement.velocity_at(watched.center(), left).length() + movement.spin().length() * lever);
        });
        let closing = fastest + stance.ride.length();
        if closing * left <= BITE * radius {
            return left;
        }
        let lookout = (closing * left).min(LOOKOUT * radius);
        self.cover(around.grown(lookout));
        let capsule = self.capsule(stance.feet);
        let moving = self.candidates.iter().filter(|candidate| candidate.moves);
        let gap = moving.map(|candidate| candidate.contact(&capsule).gap).fold(lookout, f64::min);
        (gap.max(0.0) + BITE * radius) / closing
    }

    /// Moves it by `shift` as far as still things let it. In the air it loses the ride that they stop.
    fn drift(&mut self, stance: &mut Stance, shift: Vec3, time: f64) {
        if shift == Vec3::ZERO || !shift.is_finite() {
            return;
        }
        self.ignores_moving = true;
        let made = self.slide_freely(stance.feet, shift) - stance.feet;
        self.ignores_moving = false;
        stance.feet += made;
        stance.foothold += made.z;
        if !stance.grounded && made.distance(shift) > self.limits.slop {
            // Its own move deals with floors and ceilings.
            stance.rise += stance.ride.z;
            stance.ride = (made / time).in_plan();
        }
    }
}
