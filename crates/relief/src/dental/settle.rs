//! Closing two jaws by themselves: a quasi-static rigid body under one force, with friction.
//!
//! 1. Shift the lower jaw along the closing direction until it just touches. The force acts at the middle of where the
//!    jaws are near each other.
//! 2. Each vertex of either jaw that is near the other gives a linear limit on the next small motion.
//! 3. Project the free motion onto those limits (`step_limits`), and make that step.
//!    Halve the steps once the jaw gets no farther. If it is then balanced on an edge, tip it.
//! 4. Measure on the triangles. Where edges cross between vertices, add that place to the limits and go back to 2.

use rayon::prelude::*;

use super::bite::Bite;
use super::step_limits::{StepLimit, project};
use crate::align::icp::dot;
use crate::gap::options::not_negative;
use crate::gap::{CpuMaps, GapError, GapOptions, Part, Study};
use crate::geom::{Moments, Pose, Rotation, Vec3};
use crate::progress::{Progress, report};
use crate::query::PreparedMesh;

/// The jaws are near each other within this share of the smaller one's diameter: about 3 mm.
const NEAR: f64 = 0.04;
/// The first and the last length of a step, in the same shares: about 0.1 mm and 1 µm.
const FIRST_STEP: f64 = 1.5e-3;
const LAST_STEP: f64 = 1.5e-5;
/// The free motion, in steps. A jaw that pivots on one cusp makes only a small part of it.
const PUSH: f64 = 6.0;
/// Steps are halved when so many of them together move the jaw by less than one,
const PATIENCE: usize = 6;
/// and it has not come to rest if that takes more than so many at one length.
const MOST_STEPS: usize = 300;
/// A jaw that turns by more degrees than this was not nearly in place, or has tipped over.
const MOST_TURN: f64 = 20.0;
/// The places that bear must spread at least this share of the near region's radius in their narrow way.
const LEAST_SUPPORT: f64 = 0.04;
/// Places bear if they have at most this many last steps of room.
const TOUCHING: f64 = 4.0;
/// A jaw that friction balances on one or two places is tipped, by moving the force aside by this share of the near
/// region's radius, at most so many times.
const TIP: f64 = 0.15;
const TIPS: usize = 4;
/// How often crossing edges are added to the limits.
const PROOFS: usize = 5;

/// Why a jaw found no rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsettled {
    /// It would never touch the other.
    #[error("the jaws do not face each other")]
    NotFacing,
    /// It tips over or slides off, or is balanced on one or two places.
    #[error("the lower jaw finds no stable rest on three contacts near where it is")]
    Unstable,
}

/// Where the lower jaw comes to rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settlement {
    /// Takes it there.
    pub pose: Pose,
    /// Why that is no rest, if it is none.
    pub unsettled: Option<Unsettled>,
}

/// Closes the lower jaw, which is nearly in place, until it rests on the upper and sinks at most `overlap` into it.
/// `direction` is the way from the upper to the lower; by default it is found as for a gap.
pub fn settle(
    upper: Part,
    lower: Part,
    overlap: f64,
    direction: Option<Vec3>,
    progress: Progress,
) -> Result<Settlement, GapError> {
    not_negative("overlap", Some(overlap))?;
    let bite = Bite::find(upper.bvh().mesh(), lower.bvh().mesh());
    let direction = direction.or(bite.map(|bite| bite.direction));
    let study = Study::new(upper, lower, &GapOptions { direction, ..GapOptions::default() })?;
    let size = study.fixed().diameter().min(study.moving().diameter());
    let opening = study.settings().direction;
    let not_facing = Ok(Settlement { pose: Pose::IDENTITY, unsettled: Some(Unsettled::NotFacing) });
    let map = study.draw_main(size, &CpuMaps, progress)?;
    let Some(least) = map.cells().map(|sample| f64::from(sample.gap)).reduce(f64::min) else { return not_facing };
    let mut near = Moments::default();
    for sample in map.cells().filter(|sample| f64::from(sample.gap) <= least + NEAR * size) {
        near.add(map.frame().center_of(sample.cell, sample.height.into()));
    }
    let [x, y, z] = near.covariance();
    let pose = Pose::shift(opening * -least);
    let middle = map.frame().world(near.mean());
    let level = |point: Vec3| point + opening * opening.dot(middle - point);
    let mut jaws = Jaws {
        upper: Feelers::new(study.fixed(), study.moving()),
        lower: Feelers::new(study.moving(), study.fixed()),
        center: pose.inverse().apply(bite.map_or(middle, |bite| level(bite.center))),
        radius: (x.x + y.y + z.z).sqrt().max(FIRST_STEP * size),
        size: study.moving().size(),
        closing: -opening,
        overlap,
        pose,
        travel: 0.0,
    };

    let last_step = LAST_STEP * size;
    let mut is_at_rest = jaws.close(FIRST_STEP * size, last_step, progress)?;
    for _ in 0..TIPS {
        let Some(aside) = jaws.way_to_tip(TOUCHING * last_step).filter(|_| is_at_rest) else { break };
        jaws.center += jaws.pose.rotation.inverse().apply(aside) * (TIP * jaws.radius);
        is_at_rest = jaws.close(FIRST_STEP * size, last_step, progress)?;
    }
    let is_supported = jaws.way_to_tip(TOUCHING * last_step).is_none();
    let measure = |pose: Pose| study.at(pose).pair().min_distance(progress);
    let mut closest = measure(jaws.pose)?;
    for _ in 0..PROOFS {
        let excess = -closest.distance - overlap;
        if !is_at_rest || excess <= 2.0 * last_step {
            break;
        }
        jaws.upper.add_near(closest.at);
        jaws.lower.add_near(jaws.pose.inverse().apply(closest.at));
        is_at_rest = jaws.close(2.0 * excess, last_step, progress)?;
        closest = measure(jaws.pose)?;
    }
    let is_stable = is_at_rest && is_supported;
    // What is left of the excess is opened away. On a slope that takes several times its length.
    let mut lift = 0.0;
    while is_stable && closest.distance < -overlap && lift < NEAR * size {
        lift = (1.5 * lift).max(-closest.distance - overlap).max(last_step / 4.0);
        jaws.pose = Pose::shift(opening * lift) * jaws.pose;
        closest = measure(jaws.pose)?;
    }
    Ok(Settlement { pose: jaws.pose, unsettled: (!is_stable).then_some(Unsettled::Unstable) })
}

/// A place where the jaws are near each other, in the coordinates of the jaw that was measured against.
struct Touch {
    point: Vec3,
    /// The way out of that jaw.
    normal: Vec3,
    gap: f64,
}

/// The points of one jaw that feel for the other.
struct Feelers<'a> {
    own: &'a PreparedMesh,
    other: &'a PreparedMesh,
    /// Each point, and how far the jaws must have travelled in all before it can touch. Most are never asked again.
    points: Vec<(Vec3, f64)>,
}

impl<'a> Feelers<'a> {
    fn new(own: &'a PreparedMesh, other: &'a PreparedMesh) -> Self {
        let vertices = own.vertices_of(own.bvh.root()).iter().map(|&vertex| own.mesh().vertices()[vertex as usize]);
        Self { own, other, points: vertices.map(|point| (point, f64::NEG_INFINITY)).collect() }
    }

    fn add_near(&mut self, point: Vec3) {
        self.points.extend(self.own.bvh.nearest(point, f64::INFINITY).map(|near| (near.point, f64::NEG_INFINITY)));
    }

    /// The points that `pose` takes to within `reach` of the other jaw or into it. None is deeper than `depth`.
    fn touches(&mut self, pose: Pose, reach: f64, depth: f64, travel: f64) -> Vec<Touch> {
        let other = self.other;
        let sight = depth + NEAR / 4.0 * other.size();
        let feel = |(own, clear_until): &mut (Vec3, f64)| {
            let point = pose.apply(*own);
            let Some(nearest) = other.bvh.nearest(point, sight) else {
                *clear_until = travel + sight;
                return None;
            };
            let is_inside = nearest.distance <= depth && other.enclosure(point, Some(&nearest)) > 0.5;
            let gap = if is_inside { -nearest.distance } else { nearest.distance };
            *clear_until = travel + gap;
            let normal = if nearest.distance > 1e-3 * reach.abs() {
                (point - nearest.point) / gap
            } else {
                other.normal(nearest.face)
            };
            (gap <= reach).then_some(Touch { point, normal, gap })
        };
        self.points
            .par_iter_mut()
            .with_min_len(4096)
            .filter(|point| point.1 <= travel + reach)
            .filter_map(feel)
            .collect()
    }
}

/// Steps are a shift, and a turn about the centre times the radius.
struct Jaws<'a> {
    upper: Feelers<'a>,
    lower: Feelers<'a>,
    /// Where the force acts, in the lower jaw's own coordinates.
    center: Vec3,
    radius: f64,
    /// The lower jaw's.
    size: f64,
    closing: Vec3,
    overlap: f64,
    pose: Pose,
    /// No point of the lower jaw has gone farther than this since the start.
    travel: f64,
}

impl Jaws<'_> {
    /// Whether the jaw came to rest.
    fn close(&mut self, mut length: f64, last_length: f64, progress: Progress) -> Result<bool, GapError> {
        loop {
            let mut poses = Vec::new();
            while poses.len() < PATIENCE || self.moved_since(poses[poses.len() - PATIENCE]) > length {
                report(progress, 0.0)?;
                if poses.len() > MOST_STEPS || self.pose.rotation.degrees() > MOST_TURN {
                    return Ok(false);
                }
                poses.push(self.pose);
                self.step(length);
            }
            if length <= last_length {
                return Ok(true);
            }
            length /= 2.0;
        }
    }

    fn moved_since(&self, earlier: Pose) -> f64 {
        let turn = (self.pose.rotation * earlier.rotation.inverse()).degrees().to_radians();
        self.pose.apply(self.center).distance(earlier.apply(self.center)).hypot(turn * self.radius)
    }

    /// Those that a step of this length can run into.
    fn limits(&mut self, length: f64) -> Vec<StepLimit> {
        let Self { pose, overlap, travel, .. } = *self;
        let center = pose.apply(self.center);
        let limit = |at: Vec3, opening: Vec3, gap: f64| {
            let torque = (at - center).cross(opening) / self.radius;
            StepLimit { row: [opening.x, opening.y, opening.z, torque.x, torque.y, torque.z], room: gap + overlap, at }
        };
        let reach = 3.0 * length - overlap;
        let depth = overlap + FIRST_STEP * self.size + 3.0 * length;
        let below = self.lower.touches(pose, reach, depth, travel).into_iter();
        let above = self.upper.touches(pose.inverse(), reach, depth, travel).into_iter();
        let below = below.map(|touch| limit(touch.point, touch.normal, touch.gap));
        below
            .chain(above.map(|touch| limit(pose.apply(touch.point), -pose.rotation.apply(touch.normal), touch.gap)))
            .collect()
    }

    fn step(&mut self, length: f64) {
        let step = project(self.closing, PUSH * length, &self.limits(length));
        let share = (length / dot(&step, &step).sqrt()).min(1.0);
        let shift = Vec3::new(step[0], step[1], step[2]) * share;
        let turn = Vec3::new(step[3], step[4], step[5]) * (share / self.radius);
        self.pose = Pose::shift(shift)
            * Pose::turn_about(self.pose.apply(self.center), Rotation::from_vector(turn))
            * self.pose;
        self.travel += shift.length() + turn.length() * self.size;
    }

    /// If the places that have at most `room` left lie on one line, the level unit vector from that toward the force.
    fn way_to_tip(&mut self, room: f64) -> Option<Vec3> {
        let center = self.pose.apply(self.center);
        let closing = self.closing;
        let without = |way: Vec3, along: Vec3| way - along * way.dot(along);
        let bearing = self.limits(room).into_iter().filter(|limit| limit.room <= room);
        let places: Vec<Vec3> = bearing.map(|limit| without(limit.at - center, closing)).collect();
        let farthest = |length: &dyn Fn(Vec3) -> f64| {
            places.iter().copied().max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or_default()
        };
        let start = farthest(&Vec3::length);
        let line = farthest(&|place| place.distance(start)) - start;
        let along = line.normalized().unwrap_or(closing.tangents()[0]);
        let off_line = |place: Vec3| without(place - start, along).length();
        let across = along.cross(closing);
        (off_line(farthest(&off_line)) < LEAST_SUPPORT * self.radius).then(|| across * -across.dot(start).signum())
    }
}
