//! A few hundred points of one part, each with the nearest point of the other: a quick look at how the two lie.

use crate::geom::{Pose, Vec3};
use crate::index::Nearest;
use crate::query::PreparedMesh;
use crate::random::Random;

pub(super) const SAMPLES: usize = 256;
/// So many faces stand for a large mesh as well as all of them.
const FACES: usize = 4096;

/// A point of one part in the other's coordinates, and the other's point nearest to it.
#[derive(Clone, Copy)]
pub(super) struct SurfaceSample {
    pub point: Vec3,
    pub nearest: Nearest,
    /// The index of the pose that put it there.
    pub pose: usize,
}

/// Finds the nearest points of `to` from points spread evenly over `from`, which takes these poses at random.
pub(super) fn sample(from: &PreparedMesh, to: &PreparedMesh, poses: &[Pose]) -> Vec<SurfaceSample> {
    let mut random = Random::new(1);
    let mesh = from.mesh();
    let mut samples = Vec::with_capacity(SAMPLES);
    let faces = || (0..mesh.faces().len()).step_by((mesh.faces().len() / FACES) | 1).map(|face| mesh.triangle(face));
    let share = faces().map(|triangle| triangle.area_normal().length()).sum::<f64>() / SAMPLES as f64;
    let mut owed = share / 2.0;
    for triangle in faces() {
        owed += triangle.area_normal().length();
        while owed > share && samples.len() < SAMPLES {
            owed -= share;
            let point = triangle.point_at([random.between(0.0, 1.0), random.between(0.0, 1.0)]);
            let pose = random.below(poses.len());
            let point = poses[pose].apply(point);
            samples.extend(to.bvh.nearest(point, f64::INFINITY).map(|nearest| SurfaceSample { point, nearest, pose }));
        }
    }
    samples
}
