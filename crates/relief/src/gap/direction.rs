//! The default direction from the fixed part toward the moving one. It comes from their shapes alone.
//!
//! 1. A terrain looks up, and two open scans look at each other.
//! 2. Parts that overlap go the shortest way apart.
//! 3. Otherwise it is the mean of the ways in which their nearest regions lie from each other.

use super::facing::outlook;
use super::surface_samples::{SAMPLES, SurfaceSample};
use crate::geom::{Pose, Vec3};
use crate::query::{MeshPair, PreparedMesh};

/// A mean of unit vectors that is shorter than this has no direction, as around a peg in its hole.
const AGREEMENT: f64 = 0.3;
/// The way between the two closest points replaces a mean of samples that is within this many degrees of it.
const SNAP: f64 = 20.0;
/// The most rounds of alternating projections in search of those points.
const PROJECTIONS: usize = 64;
/// Smaller components of a unit vector are rounding.
const ROUNDING: f64 = 1e-7;

/// The samples lie before the fixed part and the moving one, at these parameters of the trajectory.
pub(super) fn find_direction(
    pair: MeshPair,
    is_ground: bool,
    parameters: &[f64],
    samples: [&[SurfaceSample]; 2],
) -> Vec3 {
    if let Some(front) = pair.fixed.terrain.filter(|_| is_ground || pair.moving.terrain.is_none()) {
        return front;
    }
    let poses: Vec<Pose> = parameters.iter().map(|&parameter| pair.trajectory.pose(parameter)).collect();
    let outlooks =
        outlook(pair.fixed).unwrap_or_default() - poses[0].rotation.apply(outlook(pair.moving).unwrap_or_default());
    let mut ways: Vec<Way> = samples[0].iter().map(|sample| Way::new(pair.fixed, sample, None)).collect();
    ways.extend(samples[1].iter().map(|sample| Way::new(pair.moving, sample, Some(poses[sample.pose]))));
    ways.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    ways.truncate(SAMPLES / 2);
    let mean = ways.iter().map(|way| way.direction).sum::<Vec3>() / ways.len().max(1) as f64;
    let is_belied = |direction: &Vec3| mean.length() > 0.5 && direction.dot(mean) < 0.5 * mean.length();
    let by_outlooks = outlooks.normalized().filter(|direction| !is_belied(direction));
    let by_overlap = || parameters.iter().find_map(|&parameter| pair.way_out(parameter));
    let by_samples = || {
        let closest = closest_way(pair, ways.first()?, &poses);
        let agreed = mean.normalized().filter(|_| mean.length() > AGREEMENT);
        Some(agreed.filter(|mean| mean.dot(closest) < SNAP.to_radians().cos()).unwrap_or(closest))
    };
    // Only a mesh whose sampled faces all lack an area gives no sample, and any direction then serves as well.
    let found = by_outlooks.or_else(by_overlap).or_else(by_samples).unwrap_or(Vec3::Z);
    Vec3::from(found.to_array().map(|part| if part.abs() < ROUNDING { 0.0 } else { part }))
        .normalized()
        .unwrap_or(found)
}

/// How the moving part lies from a point of the fixed one, at one of the poses.
struct Way {
    from: Vec3,
    direction: Vec3,
    distance: f64,
    pose: usize,
}

impl Way {
    /// `pose` is that of `part`, if it is the moving one.
    fn new(part: &PreparedMesh, sample: &SurfaceSample, pose: Option<Pose>) -> Self {
        let normal = part.normal(sample.nearest.face);
        let away =
            (sample.point - sample.nearest.point).normalized().filter(|away| away.dot(normal) > 0.0).unwrap_or(normal);
        let (from, direction) = match pose {
            Some(pose) => (pose.apply(sample.point), -pose.rotation.apply(away)),
            None => (sample.nearest.point, away),
        };
        Self { from, direction, distance: sample.nearest.distance, pose: sample.pose }
    }
}

/// The way between the two points that are closest around a sample, or the normal there if the parts touch.
fn closest_way(pair: MeshPair, start: &Way, poses: &[Pose]) -> Vec3 {
    let pose = poses[start.pose];
    let mut from = start.from;
    let mut found = start.direction;
    for _ in 0..PROJECTIONS {
        let Some(to) = pair.moving.bvh.nearest(pose.inverse().apply(from), f64::INFINITY) else { break };
        let Some(back) = pair.fixed.bvh.nearest(pose.apply(to.point), f64::INFINITY) else { break };
        if back.distance <= pair.tolerance {
            return pair.fixed.normal(back.face).normalized().filter(|normal| normal.dot(found) > 0.0).unwrap_or(found);
        }
        found = (pose.apply(to.point) - back.point) / back.distance;
        if std::mem::replace(&mut from, back.point).distance(back.point) <= pair.tolerance {
            break;
        }
    }
    found
}
