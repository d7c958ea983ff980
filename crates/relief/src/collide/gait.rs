//! How a character walks, climbs, jumps and falls, in terms of its probe's sweeps.
//!
//! A step is cut into strides no longer than the radius, so that it follows the ground at any speed. That is for
//! behaviour only: every move is a true sweep, and safe at any length.

use super::character::{Stance, StepReport};
use super::probe::{Probe, Touch};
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

impl Probe<'_> {
    /// One whole step.
    pub fn live(&mut self, stance: &mut Stance, velocity: Vec3, jump: bool, seconds: f64) -> StepReport {
        let (radius, gravity, speed) = (self.body.radius, self.body.gravity, velocity.length());
        let mut step = StepReport::default();
        let (mut left, mut stride, mut pause) = (seconds, radius / speed, 0.0);
        self.look_ahead(stance, velocity * left.min(stride), left.min(stride));
        if let Some(feet) = self.clear_place(stance.feet) {
            step.pushed = feet.distance(stance.feet) > 4.0 * self.limits.slop;
            stance.foothold += feet.z - stance.feet.z;
            stance.feet = feet;
        }
        if !stance.placed {
            stance.placed = true;
            self.settle(stance, stance.feet, radius / 8.0, 0.0);
        }
        if jump && stance.grounded && self.body.jump > 0.0 && seconds > 0.0 {
            (stance.rise, stance.grounded) = ((2.0 * gravity * self.body.jump).sqrt(), false);
        }
        // The bound is beyond any real move: it only keeps an absurd one from hanging the caller.
        for count in 0..1 << 18 {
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
            if !stance.feet.is_finite() || self.deepest(stance.feet, 1.5).is_some() {
                (*stance, step.undone) = (before, true);
                break;
            }
            left -= time;
            let at_rest = || before.grounded && stance.grounded && stance.feet.distance(before.feet) < self.limits.slop;
            if left <= 0.0 || at_rest() {
                break;
            }
            // Pinned to a wall in the air, it lets ever more time pass between tries.
            let pinned = count >= 16 && (stance.feet - before.feet).dot(wanted) < 1e-4 * wanted.length_squared();
            pause = if pinned { 2.0 * pause + stride } else { 0.0 };
            if count >= 2048 {
                // A move of thousands of strides crosses empty stretches in ever longer ones.
                stride = if self.parts.len() <= 8 { stride * 2.0 } else { (stride / 2.0).max(radius / speed) };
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
        let (start, length) = (stance.feet, wanted.length());
        let highest = stance.foothold + self.body.step + 4.0 * self.limits.slop;
        let lowest = start.z - self.body.step - length * self.limits.climb - 4.0 * self.limits.slop;
        let level = self.slide(start, wanted, stance.gradient, Some(highest));
        let progress = |feet: Vec3| (feet - start).dot(wanted) / (length * length);
        let (mut best, mut climbed) = (progress(level.feet), None);
        // First just over the ledge, which fits under a low lintel, and then as high as it can step.
        let lifts = level.ledge.map(|top| [Some(top + self.limits.slop).filter(|&top| top < highest), Some(highest)]);
        for lift in lifts.into_iter().flatten().flatten().filter(|&lift| lift > start.z) {
            let up = Vec3::Z * (lift - start.z);
            let raised = start + up * self.sweep(start, up).map_or(1.0, |touch| touch.share);
            let over = self.slide(raised, wanted, [0.0; 2], None).feet;
            if progress(over) > best + 1e-3
                && let (feet, Some(landing)) = self.glide(over, lowest - over.z, Some(start.z))
                && landing.height <= highest
                && progress(feet) > best + 1e-3
                && in_plan(feet - start).length() <= length * 1.01
            {
                (best, climbed) = (progress(feet), Some((feet, landing)));
            }
            if best > 0.99 {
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
            _ => (stance.feet, stance.grounded, stance.rise) = (from, false, 0.0),
        }
    }

    /// One stride through the air.
    fn fly(&mut self, stance: &mut Stance, wanted: Vec3, time: f64) {
        let across = self.slide(stance.feet, wanted, [0.0; 2], None).feet;
        let rise = (stance.rise - 0.5 * self.body.gravity * time) * time;
        let (feet, stop) = self.glide(across, rise, None);
        (stance.feet, stance.rise) = (feet, stance.rise - self.body.gravity * time);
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
        let (mut walls, mut count) = ([Vec3::ZERO; PLANES], 0);
        for _ in 0..2 * PLANES {
            // A wall as it cuts the plane that is walked on.
            let cuts =
                || walls[..count].iter().map(|n| Vec3::new(n.x + n.z * gradient[0], n.y + n.z * gradient[1], 0.0));
            let allowed = |way: &Vec3| cuts().all(|cut| cut.dot(*way) >= -1e-12 * wanted.abs().max_element());
            let along = cuts().filter(|cut| cut.dot(wanted) < 0.0).map(|cut| without(wanted, cut));
            let Some(way) = [wanted].into_iter().chain(along).find(allowed) else { break };
            if way.length_squared() <= 1e-18 * wanted.length_squared() {
                break;
            }
            let motion = Vec3 { z: way.x * gradient[0] + way.y * gradient[1], ..way };
            let Some(touch) = self.sweep(slide.feet, motion) else {
                slide.feet += motion;
                break;
            };
            (slide.feet, wanted) = (slide.feet + motion * touch.share, wanted * (1.0 - touch.share));
            if touch.normal.z >= self.limits.level {
                gradient = gradient_of(touch.normal);
            } else if count < PLANES {
                (walls[count], count) = (touch.normal, count + 1);
                if let (Some(highest), Some(index)) = (highest, touch.part) {
                    let (part, lifted) = (&self.parts[index], self.capsule(Vec3 { z: highest, ..slide.feet }));
                    if touch.normal.z > -0.01 && part.contact(&lifted).gap > 2.0 * self.limits.slop {
                        slide.ledge = Some(part.bounds.max.z.max(slide.ledge.unwrap_or(f64::MIN)));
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
        let (mut feet, mut wanted) = (from, Vec3::Z * rise);
        let (mut motion, mut planes) = (wanted, [Vec3::ZERO; PLANES]);
        for count in 1..=PLANES {
            let Some(touch) = self.sweep(feet, motion) else { return (feet + motion, None) };
            (feet, wanted) = (feet + motion * touch.share, wanted * (1.0 - touch.share));
            if touch.normal.z * -rise.signum() >= self.limits.level {
                return (feet, Some(Landing { height: touch.point.z, gradient: gradient_of(touch.normal) }));
            } else if rise < 0.0 && self.can_perch(feet, &touch, stood) {
                return (feet, Some(Landing { height: touch.point.z, gradient: [0.0; 2] }));
            }
            planes[count - 1] = touch.normal;
            let allowed = |way: &Vec3| planes[..count].iter().all(|n| n.dot(*way) >= -1e-12 * rise.abs());
            let creases = planes[..count - 1].iter().filter_map(|plane| plane.cross(touch.normal).normalized());
            let mut ways = [without(wanted, touch.normal)].into_iter().chain(creases.map(|c| c * c.dot(wanted)));
            motion = ways.find(allowed).unwrap_or_default();
            // A gully between two steep sides is ground if its bottom is gentle.
            let run = in_plan(motion).length_squared();
            if motion.z * motion.z <= run * self.limits.climb.powi(2) || run + motion.z * motion.z < 1e-18 * rise * rise
            {
                let gradient = [motion.x, motion.y].map(|step| if run > 0.0 { step * motion.z / run } else { 0.0 });
                return (feet, Some(Landing { height: feet.z, gradient }));
            }
        }
        (feet, Some(Landing { height: feet.z, gradient: [0.0; 2] }))
    }

    /// Whether it can stand where its rounded foot touches something steeply: on the edge of a step, or on a kerb,
    /// rail or stone lower than a step. On the edge of a drop or on a steep slope it cannot.
    fn can_perch(&mut self, feet: Vec3, touch: &Touch, stood: Option<f64>) -> bool {
        let Some(index) = touch.part.filter(|_| touch.normal.z > 0.02) else { return false };
        let (top, slop, level) = (self.parts[index].bounds.max.z, self.limits.slop, self.limits.level);
        let on_tread =
            self.parts.iter().filter(|part| part.bounds.grown(4.0 * slop).contains(touch.point)).any(|part| {
                let is_tread = match &part.volume {
                    Volume::Triangle(_) => part.normal.z.abs() >= level,
                    Volume::Box(block) => (0..3).any(|axis| {
                        let up = block.axes()[axis] * block.axes()[axis].z.signum();
                        up.z >= level && (touch.point - block.center()).dot(up) >= block.half()[axis] - 4.0 * slop
                    }),
                    Volume::Sphere(_) => false,
                };
                is_tread && part.contact(&Capsule::new([touch.point; 2], 0.0)).gap <= 4.0 * slop
            });
        if on_tread && stood.is_some_and(|z| feet.z >= z - slop) {
            return true;
        }
        let floor = if on_tread { touch.point.z - 2.0 * self.body.step } else { top - self.body.step } - 4.0 * slop;
        if floor > feet.z {
            return false;
        }
        self.cover(self.swept(feet, Vec3 { z: floor, ..feet }));
        let mut below = self.parts.iter().filter_map(|part| part.volume.cast_ray(feet, -Vec3::Z, feet.z - floor));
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

/// `vector` without its part along `normal`.
#[inline]
fn without(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * (vector.dot(normal) / normal.length_squared())
}

#[inline]
fn gradient_of(normal: Vec3) -> [f64; 2] {
    [-normal.x / normal.z, -normal.y / normal.z]
}
