//! Move and slide (also called collide and slide): how a character walks, climbs, jumps and falls.
//!
//! A step first pushes the capsule out of what it overlaps. It is then cut into strides no longer than the radius, so
//! that it follows the ground at any speed. That is for behaviour only: every move is a true sweep, and safe at any
//! length. Each stride goes through these:
//!
//! 1. Sweep along the ground, and clip what is left of the motion against each plane that is hit.
//! 2. If a ledge was in the way, try a step up: up, across and down. Keep whichever got farther.
//! 3. Snap down to the ground; or, in the air, rise or fall along whatever is too steep to stand on.
//! 4. Check the penetration depth, and undo the stride if it is too great.

use super::depenetration::{FIRST_SNAP, Fit};
use super::shape_cast::{DEEPEST, LEEWAY};
use super::slide::USUAL_SNAP;
use super::stance::{Intent, Stance};
use super::stepper::Stepper;
use crate::geom::Vec3;

/// The most strides in a step. It is beyond any real move, and only keeps an absurd one from hanging the caller.
const MOST_STRIDES: u32 = 1 << 18;
/// From this stride on, one in the air that makes less than that share of its way is pinned to a wall.
const PINNED_AFTER: u32 = 16;
const PINNED_PROGRESS: f64 = 1e-4;
/// From this stride on, strides grow where there are at most that many candidates.
const HURRY_AFTER: u32 = 2048;
const FEW_CANDIDATES: usize = 8;
/// A step up must gain this share of the stride over sliding, or rounding would lift it along every wall.
const LEAST_GAIN: f64 = 1e-3;
/// A step up that ends this many strides away has slid off the ledge's side, and would be faster than walking.
const MOST_PROGRESS: f64 = 1.01;
/// With this share of the stride made, no higher step is tried.
const FULL_PROGRESS: f64 = 0.99;
/// A free move is cut into strides of this many radii, but no more than that many, so that each gathers little.
const FREE_STRIDE: f64 = 4.0;
const MOST_FREE_STRIDES: f64 = 4096.0;

impl Stepper<'_> {
    /// Pushes it clear, and the first time puts it on the ground just below.
    #[inline]
    pub fn set_down(&mut self, stance: &mut Stance) -> Fit {
        let fit = self.recover(stance, true);
        if !stance.placed {
            stance.placed = true;
            stance.foothold = stance.feet.z;
            self.settle(stance, stance.feet, self.body.radius * FIRST_SNAP, 0.0);
        }
        fit
    }

    /// The character's own move. `velocity` is the level one, and stands in for the intent's.
    pub fn move_and_slide(&mut self, stance: &mut Stance, velocity: Vec3, intent: &Intent, seconds: f64) {
        let time = seconds.min(self.body.radius / velocity.length());
        self.look_ahead(stance, velocity * time, time);
        let depth = match self.set_down(stance) {
            Fit::Clear => DEEPEST,
            Fit::Crushed(depth) => depth + DEEPEST,
            Fit::Held => return,
        };
        if intent.waits {
            return;
        } else if let Some(rise) = intent.rise {
            let z = if (rise * rise).is_finite() { rise } else { 0.0 };
            return self.float(stance, Vec3 { z, ..velocity }, seconds, depth);
        } else if intent.jump && stance.grounded && !stance.crushed && self.body.jump > 0.0 && seconds > 0.0 {
            stance.rise = (2.0 * self.body.gravity * self.body.jump).sqrt() + self.climb_rate(stance, velocity, time);
            stance.grounded = false;
        }
        self.stride_out(stance, velocity, intent, seconds, depth);
    }

    /// Walks and flies for `seconds`, ending no stride deeper in anything than `depth` slops.
    fn stride_out(&mut self, stance: &mut Stance, velocity: Vec3, intent: &Intent, seconds: f64, depth: f64) {
        let shortest = self.body.radius / velocity.length();
        let mut stride = shortest;
        let mut left = seconds;
        let mut pause = 0.0;
        for count in 0..MOST_STRIDES {
            let before = *stance;
            let to_apex = if stance.rise > 0.0 { stance.rise / self.body.gravity } else { f64::INFINITY };
            let time = left.min(stride + pause).min(to_apex);
            let wanted = velocity * time.min(stride);
            if count > 0 {
                self.look_ahead(stance, wanted, time);
            }
            self.pace = velocity + stance.ride + Vec3::Z * stance.rise;
            if stance.grounded {
                self.walk(stance, wanted);
                if intent.avoids_drops && !stance.grounded {
                    self.follow_rim(stance, &before, wanted);
                }
            } else {
                self.fly(stance, wanted, time);
                if time == to_apex {
                    stance.rise = 0.0;
                }
            }
            if !self.check(stance, &before, depth) {
                break;
            }
            left -= time;
            let at_rest = || before.grounded && stance.grounded && stance.feet.distance(before.feet) < self.limits.slop;
            if left <= 0.0 || at_rest() {
                break;
            }
            // Pinned to a wall in the air, it lets ever more time pass between tries.
            let pinned = count >= PINNED_AFTER
                && (stance.feet - before.feet).dot(wanted) < PINNED_PROGRESS * wanted.length_squared();
            pause = if pinned { 2.0 * pause + stride } else { 0.0 };
            if count >= HURRY_AFTER {
                // A move of thousands of strides crosses empty stretches in ever longer ones.
                stride =
                    if self.candidates.len() <= FEW_CANDIDATES { stride * 2.0 } else { shortest.max(stride / 2.0) };
            }
        }
    }

    /// Undoes a stride that ended too deep in something, and says whether it stands.
    #[inline]
    fn check(&mut self, stance: &mut Stance, before: &Stance, depth: f64) -> bool {
        let is_sound = stance.feet.is_finite() && self.deepest(stance.feet, depth).is_none();
        if !is_sound {
            *stance = *before;
            self.report.undone = true;
        }
        is_sound
    }

    /// Gathers at once what a stride is likely to need.
    fn look_ahead(&mut self, stance: &Stance, wanted: Vec3, time: f64) {
        let climb = (wanted.x.abs() + wanted.y.abs()) * self.limits.climb;
        let mut region = self.swept(stance.feet, stance.feet + wanted);
        if stance.grounded {
            region.min.z -= USUAL_SNAP * self.body.radius + climb;
            region.max.z += climb;
        } else {
            let rise = (stance.rise - 0.5 * self.body.gravity * time) * time;
            region.min.z += rise.min(0.0);
            region.max.z += rise.max(0.0);
        }
        self.cover(region);
    }

    /// How fast the surface that it walks on lifts it, as a trial slide of `time` shows.
    fn climb_rate(&mut self, stance: &Stance, velocity: Vec3, time: f64) -> f64 {
        let noted = self.impacts.len();
        let made = self.slide(stance.feet, velocity * time, stance.gradient, None).feet - stance.feet;
        self.impacts.truncate(noted);
        ((made.x * stance.incline[0] + made.y * stance.incline[1]) / time).max(0.0)
    }

    /// One stride on the ground.
    fn walk(&mut self, stance: &mut Stance, wanted: Vec3) {
        let start = stance.feet;
        let length = wanted.length();
        let highest = stance.foothold + self.body.step + LEEWAY * self.limits.slop;
        let lowest = start.z - self.body.step - length * self.limits.climb - LEEWAY * self.limits.slop;
        let noted_before = self.impacts.len();
        // Over an edge its round foot dips, though the surface does not. That must not aim it downward.
        let rise = |[x, y]: [f64; 2]| x * wanted.x + y * wanted.y;
        let gradient =
            if rise(stance.gradient) < rise(stance.incline).min(0.0) { stance.incline } else { stance.gradient };
        let level = self.slide(start, wanted, gradient, Some(highest).filter(|_| !stance.crushed));
        let noted_level = self.impacts.len();
        let progress = |feet: Vec3| (feet - start).dot(wanted) / (length * length);
        let mut best = progress(level.feet);
        let mut climbed = None;
        // First just over the ledge, which fits under a low lintel, and then as high as it can step.
        let lifts = level.ledge.map(|top| [Some(top + self.limits.slop).filter(|&top| top < highest), Some(highest)]);
        for lift in lifts.into_iter().flatten().flatten().filter(|&lift| lift > start.z) {
            let up = Vec3::Z * (lift - start.z);
            let raised = start + up * self.sweep(start, up).map_or(1.0, |hit| hit.share);
            let over = self.slide(raised, wanted, [0.0; 2], None).feet;
            if progress(over) > best + LEAST_GAIN
                && let (feet, Some(landing)) = self.glide(over, lowest - over.z, Some(start.z))
                && landing.height <= highest
                && progress(feet) > best + LEAST_GAIN
                && (feet - start).in_plan().length() <= length * MOST_PROGRESS
            {
                best = progress(feet);
                climbed = Some((feet, landing));
            }
            if best > FULL_PROGRESS {
                break;
            }
        }
        // A ledge that it steps onto is nothing that it ran into.
        self.impacts.truncate(if climbed.is_some() && best > FULL_PROGRESS { noted_before } else { noted_level });
        match climbed {
            Some((feet, landing)) => self.land(stance, feet, &landing),
            None => self.settle(stance, level.feet, level.feet.z - lowest.min(level.feet.z - self.body.step), length),
        }
    }

    /// Takes a stride again that went over a rim: along the rim, or else not at all.
    fn follow_rim(&mut self, stance: &mut Stance, before: &Stance, wanted: Vec3) {
        let inward = Vec3::new(before.gradient[0] - before.incline[0], before.gradient[1] - before.incline[1], 0.0);
        let along = inward.normalized().map(|inward| wanted - inward * inward.dot(wanted));
        for way in along.into_iter().chain([Vec3::ZERO]) {
            *stance = *before;
            self.walk(stance, way);
            if stance.grounded {
                break;
            }
        }
    }

    /// Puts it at `from`, and on the ground if there is some within `reach` below and `drift` to the side. That ground
    /// is no more than a step below its foothold, unless a slope leads there.
    pub fn settle(&mut self, stance: &mut Stance, from: Vec3, reach: f64, drift: f64) {
        let leeway = LEEWAY * self.limits.slop;
        let (feet, landing) = self.glide(from, -reach, stance.grounded.then_some(stance.feet.z));
        let is_near = (feet - from).in_plan().length_squared() <= (drift + self.limits.slop).powi(2);
        let is_sloping = stance.feet.z - feet.z <= drift * self.limits.climb + leeway;
        let lowest = if stance.grounded && !is_sloping { stance.foothold - self.body.step - leeway } else { f64::MIN };
        match landing {
            Some(landing) if is_near && landing.height >= lowest => self.land(stance, feet, &landing),
            _ => {
                stance.feet = from;
                stance.grounded = false;
                stance.rise = 0.0;
            }
        }
    }

    /// One stride through the air. It rises before it moves across and falls after, so that no slope adds to a jump.
    fn fly(&mut self, stance: &mut Stance, wanted: Vec3, time: f64) {
        let rise = (stance.rise - 0.5 * self.body.gravity * time) * time;
        if rise <= 0.0 {
            stance.feet = self.slide(stance.feet, wanted, [0.0; 2], None).feet;
        }
        let (feet, stop) = self.glide(stance.feet, rise, None);
        if let Some(stop) = &stop {
            let square = stance.rise * stance.rise + 2.0 * self.body.gravity * (stance.feet.z - feet.z);
            self.pace.z = stance.ride.z + square.max(0.0).sqrt().copysign(rise);
            self.note_landing(stop);
        }
        stance.feet = feet;
        stance.rise -= self.body.gravity * time;
        match stop {
            Some(landing) if rise < 0.0 => self.land(stance, feet, &landing),
            Some(_) => stance.rise = stance.rise.min(0.0),
            None => {}
        }
        if rise > 0.0 {
            stance.feet = self.slide(stance.feet, wanted, [0.0; 2], None).feet;
        }
    }

    /// A free move. It stands on the ground only if it touches it.
    fn float(&mut self, stance: &mut Stance, velocity: Vec3, seconds: f64, depth: f64) {
        let motion = velocity * seconds;
        let strides = (motion.length() / (FREE_STRIDE * self.body.radius)).ceil().clamp(1.0, MOST_FREE_STRIDES);
        self.pace = velocity + stance.ride;
        for _ in 0..strides as u32 {
            let before = *stance;
            stance.feet = self.slide_freely(stance.feet, motion / strides);
            if !self.check(stance, &before, depth) {
                break;
            }
        }
        stance.grounded = false;
        stance.rise = 0.0;
        stance.ride = Vec3::ZERO;
        if velocity.z <= 0.0 {
            self.settle(stance, stance.feet, LEEWAY * self.limits.slop, 0.0);
        }
    }
}
