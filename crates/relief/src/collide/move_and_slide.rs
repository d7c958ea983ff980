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

use super::mover::{Candidate, DEEPEST, Mover, SweepHit};
use super::stance::{Stance, StepReport};
use super::volume::Volume;
use crate::geom::{Capsule, Vec3};

/// Where a level move ended.
struct Slide {
    feet: Vec3,
    /// The top of something that was in the way and might be stepped onto.
    ledge: Option<f64>,
}

/// What a character came down on.
#[derive(Clone, Copy)]
struct Landing {
    height: f64,
    gradient: [f64; 2],
}

/// The most planes that one move slides along.
const PLANES: usize = 8;
/// Lengths that differ by fewer slops than this count as equal: each may be off by a resting gap and a graze.
const LEEWAY: f64 = 4.0;
/// A character that is set down within this many radii above the ground stands on it at once.
const FIRST_SNAP: f64 = 0.125;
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
/// A normal whose z is below this belongs to an overhang, which is no ledge.
const OVERHANG: f64 = -0.01;
/// A normal whose z is not above this touches the capsule's side, not its foot.
const UNDERFOOT: f64 = 0.02;
/// A clipped motion may go this share of its length into a plane, for rounding.
const CLIP_ROUNDING: f64 = 1e-12;
/// A motion whose square is clipped to this share is spent.
const SPENT: f64 = 1e-18;

impl Mover<'_> {
    /// One whole step.
    pub fn move_and_slide(&mut self, stance: &mut Stance, velocity: Vec3, jump: bool, seconds: f64) -> StepReport {
        let radius = self.body.radius;
        let gravity = self.body.gravity;
        let speed = velocity.length();
        let mut step = StepReport::default();
        let mut left = seconds;
        let mut stride = radius / speed;
        let mut pause = 0.0;
        self.look_ahead(stance, velocity * left.min(stride), left.min(stride));
        if let Some(feet) = self.depenetrate(stance.feet) {
            step.pushed = feet.distance(stance.feet) > LEEWAY * self.limits.slop;
            stance.foothold += feet.z - stance.feet.z;
            stance.feet = feet;
        }
        if !stance.placed {
            stance.placed = true;
            self.settle(stance, stance.feet, radius * FIRST_SNAP, 0.0);
        }
        if jump && stance.grounded && self.body.jump > 0.0 && seconds > 0.0 {
            stance.rise = (2.0 * gravity * self.body.jump).sqrt();
            stance.grounded = false;
        }
        for count in 0..MOST_STRIDES {
            let before = *stance;
            let to_apex = if stance.rise > 0.0 { stance.rise / gravity } else { f64::INFINITY };
            let time = left.min(stride + pause).min(to_apex);
            let wanted = velocity * time.min(stride);
            if count > 0 {
                self.look_ahead(stance, wanted, time);
            }
            if stance.grounded {
                self.walk(stance, wanted);
            } else {
                self.fly(stance, wanted, time);
                if time == to_apex {
                    stance.rise = 0.0;
                }
            }
            if !stance.feet.is_finite() || self.deepest(stance.feet, DEEPEST).is_some() {
                *stance = before;
                step.undone = true;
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
                stride = if self.candidates.len() <= FEW_CANDIDATES {
                    stride * 2.0
                } else {
                    (stride / 2.0).max(radius / speed)
                };
            }
        }
        StepReport { tests: self.tests, ..step }
    }

    /// Gathers at once what a stride is likely to need.
    fn look_ahead(&mut self, stance: &Stance, wanted: Vec3, time: f64) {
        let climb = (wanted.x.abs() + wanted.y.abs()) * self.limits.climb;
        let mut region = self.swept(stance.feet, stance.feet + wanted);
        if stance.grounded {
            region.min.z -= self.body.step + 2.0 * climb;
            region.max.z += climb;
        } else {
            let rise = (stance.rise - 0.5 * self.body.gravity * time) * time;
            region.min.z += rise.min(0.0);
            region.max.z += rise.max(0.0);
        }
        self.cover(region);
    }

    /// One stride on the ground.
    fn walk(&mut self, stance: &mut Stance, wanted: Vec3) {
        let start = stance.feet;
        let length = wanted.length();
        let highest = stance.foothold + self.body.step + LEEWAY * self.limits.slop;
        let lowest = start.z - self.body.step - length * self.limits.climb - LEEWAY * self.limits.slop;
        let level = self.slide(start, wanted, stance.gradient, Some(highest));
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
                && in_plan(feet - start).length() <= length * MOST_PROGRESS
            {
                best = progress(feet);
                climbed = Some((feet, landing));
            }
            if best > FULL_PROGRESS {
                break;
            }
        }
        match climbed {
            Some((feet, landing)) => land(stance, feet, landing),
            None => self.settle(stance, level.feet, level.feet.z - lowest.min(level.feet.z - self.body.step), length),
        }
    }

    /// Puts it at `from`, and on the ground if there is some within `reach` below and `drift` to the side.
    fn settle(&mut self, stance: &mut Stance, from: Vec3, reach: f64, drift: f64) {
        match self.glide(from, -reach, stance.grounded.then_some(stance.feet.z)) {
            (feet, Some(landing)) if in_plan(feet - from).length_squared() <= (drift + self.limits.slop).powi(2) => {
                land(stance, feet, landing);
            }
            _ => {
                stance.feet = from;
                stance.grounded = false;
                stance.rise = 0.0;
            }
        }
    }

    /// One stride through the air.
    fn fly(&mut self, stance: &mut Stance, wanted: Vec3, time: f64) {
        let across = self.slide(stance.feet, wanted, [0.0; 2], None).feet;
        let rise = (stance.rise - 0.5 * self.body.gravity * time) * time;
        let (feet, stop) = self.glide(across, rise, None);
        stance.feet = feet;
        stance.rise -= self.body.gravity * time;
        match stop {
            Some(landing) if rise < 0.0 => land(stance, feet, landing),
            Some(_) => stance.rise = stance.rise.min(0.0),
            None => {}
        }
    }

    /// Moves by `wanted` in plan. Ground that it can climb lifts it without slowing it, and anything else turns it
    /// aside without lifting it. With `highest`, it notes what it could clear with its feet that high.
    fn slide(&mut self, from: Vec3, mut wanted: Vec3, mut gradient: [f64; 2], highest: Option<f64>) -> Slide {
        let mut slide = Slide { feet: from, ledge: None };
        let mut walls = [Vec3::ZERO; PLANES];
        let mut count = 0;
        for _ in 0..2 * PLANES {
            // A wall as it cuts the plane that is walked on.
            let cuts =
                || walls[..count].iter().map(|n| Vec3::new(n.x + n.z * gradient[0], n.y + n.z * gradient[1], 0.0));
            let allowed = |way: &Vec3| cuts().all(|cut| cut.dot(*way) >= -CLIP_ROUNDING * wanted.abs().max_element());
            let along = cuts().filter(|cut| cut.dot(wanted) < 0.0).map(|cut| without(wanted, cut));
            let Some(way) = [wanted].into_iter().chain(along).find(allowed) else { break };
            if way.length_squared() <= SPENT * wanted.length_squared() {
                break;
            }
            let motion = Vec3 { z: way.x * gradient[0] + way.y * gradient[1], ..way };
            let Some(hit) = self.sweep(slide.feet, motion) else {
                slide.feet += motion;
                break;
            };
            slide.feet += motion * hit.share;
            wanted = wanted * (1.0 - hit.share);
            if hit.normal.z >= self.limits.level {
                gradient = gradient_of(hit.normal);
            } else if count < PLANES {
                walls[count] = hit.normal;
                count += 1;
                if let (Some(highest), Some(index)) = (highest, hit.candidate) {
                    let candidate = &self.candidates[index];
                    let lifted = self.capsule(Vec3 { z: highest, ..slide.feet });
                    if hit.normal.z > OVERHANG && candidate.contact(&lifted).gap > 2.0 * self.limits.slop {
                        slide.ledge = Some(candidate.bounds.max.z.max(slide.ledge.unwrap_or(f64::MIN)));
                    }
                }
            } else {
                break;
            }
        }
        slide
    }

    /// Moves up or down by `rise`, sliding along whatever is too steep to stop it, and says what did stop it.
    /// `stood` is the height of its feet before the stride, if it was on the ground then.
    fn glide(&mut self, from: Vec3, rise: f64, stood: Option<f64>) -> (Vec3, Option<Landing>) {
        let mut feet = from;
        let mut wanted = Vec3::Z * rise;
        let mut motion = wanted;
        let mut planes = [Vec3::ZERO; PLANES];
        for count in 1..=PLANES {
            let Some(hit) = self.sweep(feet, motion) else { return (feet + motion, None) };
            feet += motion * hit.share;
            wanted = wanted * (1.0 - hit.share);
            if hit.normal.z * -rise.signum() >= self.limits.level {
                return (feet, Some(Landing { height: hit.point.z, gradient: gradient_of(hit.normal) }));
            } else if rise < 0.0 && self.can_perch(feet, &hit, stood) {
                return (feet, Some(Landing { height: hit.point.z, gradient: [0.0; 2] }));
            }
            planes[count - 1] = hit.normal;
            let allowed = |way: &Vec3| planes[..count].iter().all(|n| n.dot(*way) >= -CLIP_ROUNDING * rise.abs());
            let creases = planes[..count - 1].iter().filter_map(|plane| plane.cross(hit.normal).normalized());
            let mut ways = [without(wanted, hit.normal)].into_iter().chain(creases.map(|c| c * c.dot(wanted)));
            motion = ways.find(allowed).unwrap_or_default();
            // A gully between two steep sides is ground if its bottom is gentle.
            let run = in_plan(motion).length_squared();
            if motion.z * motion.z <= run * self.limits.climb.powi(2) || run + motion.z * motion.z < SPENT * rise * rise
            {
                let gradient = [motion.x, motion.y].map(|step| if run > 0.0 { step * motion.z / run } else { 0.0 });
                return (feet, Some(Landing { height: feet.z, gradient }));
            }
        }
        (feet, Some(Landing { height: feet.z, gradient: [0.0; 2] }))
    }

    /// Whether it can stand where its rounded foot touches something steeply: on the edge of a step, or on a kerb,
    /// rail or stone lower than a step. On the edge of a drop or on a steep slope it cannot.
    fn can_perch(&mut self, feet: Vec3, hit: &SweepHit, stood: Option<f64>) -> bool {
        let Some(index) = hit.candidate.filter(|_| hit.normal.z > UNDERFOOT) else { return false };
        let top = self.candidates[index].bounds.max.z;
        let slop = self.limits.slop;
        let level = self.limits.level;
        let is_tread = |candidate: &Candidate| match &candidate.volume {
            Volume::Triangle(_) => candidate.normal.z.abs() >= level,
            Volume::Box(block) => (0..3).any(|axis| {
                let up = block.axes()[axis] * block.axes()[axis].z.signum();
                up.z >= level && (hit.point - block.center()).dot(up) >= block.half()[axis] - LEEWAY * slop
            }),
            Volume::Sphere(_) => false,
        };
        let point = Capsule::new([hit.point; 2], 0.0);
        let mut near =
            self.candidates.iter().filter(|candidate| candidate.bounds.grown(LEEWAY * slop).contains(hit.point));
        let on_tread = near.any(|candidate| is_tread(candidate) && candidate.contact(&point).gap <= LEEWAY * slop);
        if on_tread && stood.is_some_and(|z| feet.z >= z - slop) {
            return true;
        }
        let floor = if on_tread { hit.point.z - 2.0 * self.body.step } else { top - self.body.step } - LEEWAY * slop;
        if floor > feet.z {
            return false;
        }
        self.cover(self.swept(feet, Vec3 { z: floor, ..feet }));
        let mut below =
            self.candidates.iter().filter_map(|candidate| candidate.volume.cast_ray(feet, -Vec3::Z, feet.z - floor));
        below.any(|hit| hit.normal.z >= level)
    }
}

fn land(stance: &mut Stance, feet: Vec3, Landing { height, gradient }: Landing) {
    *stance = Stance { feet, rise: 0.0, grounded: true, foothold: height, gradient, ..*stance };
}

#[inline]
fn in_plan(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

/// `vector` without its component along `normal`.
#[inline]
fn without(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * (vector.dot(normal) / normal.length_squared())
}

#[inline]
fn gradient_of(normal: Vec3) -> [f64; 2] {
    [-normal.x / normal.z, -normal.y / normal.z]
}
