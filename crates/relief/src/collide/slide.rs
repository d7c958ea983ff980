//! The three kinds of slide that a step is made of: in plan, up or down, and freely. Each sweeps, and clips what is
//! left of the motion against the planes that it has hit.

use super::foothold::{Landing, gradient_of};
use super::shape_cast::Blocker;
use super::stepper::Stepper;
use crate::geom::Vec3;

/// The most planes that one move slides along.
const PLANES: usize = 8;
/// A normal whose z is below this belongs to an overhang, which is no ledge.
const OVERHANG: f64 = -0.01;
/// The ground is nearly always within this many radii below the end of a stride.
pub(super) const USUAL_SNAP: f64 = 0.25;
/// A clipped motion may go this share of its length into a plane, for rounding.
const CLIP_ROUNDING: f64 = 1e-12;
/// A motion whose square is clipped to this share is spent.
const SPENT: f64 = 1e-18;

/// Where a level move ended.
pub(super) struct Slide {
    pub feet: Vec3,
    /// The top of something that was in the way and might be stepped onto.
    pub ledge: Option<f64>,
}

impl Stepper<'_> {
    /// Moves by `wanted` in plan. Ground that it can climb lifts it without slowing it, and anything else turns it
    /// aside without lifting it. With `highest`, it notes what it could clear with its feet that high.
    pub fn slide(&mut self, from: Vec3, mut wanted: Vec3, mut gradient: [f64; 2], highest: Option<f64>) -> Slide {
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
            if hit.contact.normal.z >= self.limits.level {
                gradient = gradient_of(hit.contact.normal);
            } else if count < PLANES {
                walls[count] = hit.contact.normal;
                count += 1;
                self.note(&hit.contact, hit.by);
                if let (Some(highest), Blocker::Candidate(index)) = (highest, hit.by) {
                    let candidate = &self.candidates[index];
                    let lifted = self.capsule(Vec3 { z: highest, ..slide.feet });
                    if hit.contact.normal.z > OVERHANG && candidate.contact(&lifted).gap > 2.0 * self.limits.slop {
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
    pub fn glide(&mut self, from: Vec3, rise: f64, stood: Option<f64>) -> (Vec3, Option<Landing>) {
        let mut feet = from;
        let mut wanted = Vec3::Z * rise;
        let mut motion = wanted;
        let mut planes = [Vec3::ZERO; PLANES];
        let mut count = 0;
        while let Some(hit) = self.sweep_near_first(feet, motion, USUAL_SNAP * self.body.radius) {
            let normal = hit.contact.normal;
            feet += motion * hit.share;
            wanted = wanted * (1.0 - hit.share);
            let mut landing = self.landing(&hit);
            if normal.z * -rise.signum() >= self.limits.level {
                landing.gradient = gradient_of(normal);
                return (feet, Some(landing));
            } else if rise < 0.0 && self.can_perch(feet, &hit, stood) {
                return (feet, Some(landing));
            }
            planes[count] = normal;
            count += 1;
            motion = clip(wanted, &planes[..count]);
            // A gully between two steep sides is ground if its bottom is gentle.
            let run = motion.in_plan().length_squared();
            let is_gentle = motion.z * motion.z <= run * self.limits.climb.powi(2);
            if is_gentle || motion.length_squared() < SPENT * rise * rise || count == PLANES {
                landing.height = feet.z;
                if is_gentle && run > 0.0 {
                    landing.gradient = [motion.x, motion.y].map(|step| step * motion.z / run);
                }
                return (feet, Some(landing));
            }
        }
        (feet + motion, None)
    }

    /// Moves by `wanted`, with no regard to up and down.
    pub fn slide_freely(&mut self, from: Vec3, mut wanted: Vec3) -> Vec3 {
        let mut feet = from;
        let mut motion = wanted;
        let mut planes = [Vec3::ZERO; PLANES];
        for count in 1..=PLANES {
            let Some(hit) = self.sweep(feet, motion) else { return feet + motion };
            self.note(&hit.contact, hit.by);
            feet += motion * hit.share;
            wanted = wanted * (1.0 - hit.share);
            planes[count - 1] = hit.contact.normal;
            motion = clip(wanted, &planes[..count]);
        }
        feet
    }
}

/// What is left of `wanted` along the last of the planes, or along its crease with another, that goes into none.
fn clip(wanted: Vec3, planes: &[Vec3]) -> Vec3 {
    let Some((&last, earlier)) = planes.split_last() else { return wanted };
    let rounding = CLIP_ROUNDING * wanted.abs().max_element();
    let creases = earlier.iter().filter_map(|plane| plane.cross(last).normalized());
    let mut ways = [without(wanted, last)].into_iter().chain(creases.map(|crease| crease * crease.dot(wanted)));
    ways.find(|way| planes.iter().all(|plane| plane.dot(*way) >= -rounding)).unwrap_or_default()
}

/// `vector` without its component along `normal`.
#[inline]
fn without(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * (vector.dot(normal) / normal.length_squared())
}
