//! A coarse, even set of points with smooth normals, the same for a mesh and for a cloud of any density.
//!
//! 1. Take points about a third of the pitch apart: samples of a mesh, or the means of a cloud's points in each voxel.
//! 2. Go through them in random order, and keep each that has no kept one within the pitch (Poisson-disk sampling).
//! 3. Fit a plane to the points within the pitch of each. Strays have too few.

use std::collections::HashMap;

use super::surface::ScanSurface;
use crate::geom::{Moments, Vec3};
use crate::index::PointTree;
use crate::random::Random;

/// The area that each keypoint stands for, in squared pitches.
pub(super) const AREA_EACH: f64 = 1.6;
/// The points of step 1 on a squared pitch. A whole disc then holds about thirty.
const DENSITY: f64 = 9.0;
const FEWEST_NEIGHBOURS: usize = 9;
/// A keypoint's neighbours vary along its normal by at most this share of what they do across their narrow way.
const FLATNESS: f64 = 0.6;
/// The bits of a voxel's number along each axis.
const BITS: u32 = 21;

#[derive(Clone, Copy, Debug)]
pub(super) struct Keypoint {
    pub point: Vec3,
    /// A unit vector, to either side.
    pub normal: Vec3,
}

pub(super) fn keypoints(surface: &ScanSurface, pitch: f64) -> Vec<Keypoint> {
    let points = match surface.cloud() {
        Some(cloud) => voxel_means(cloud.points(), surface.center, pitch / DENSITY.sqrt()),
        None => {
            let count = (DENSITY * surface.area() / (pitch * pitch)) as usize;
            surface.surfels(count).iter().map(|surfel| surfel.point).collect()
        }
    };
    let tree = PointTree::new(&points);
    let mut slots: Vec<usize> = (0..points.len()).collect();
    Random::new(1).shuffle(&mut slots);
    let mut is_covered = vec![false; points.len()];
    let mut neighbours = Vec::new();
    let mut keypoints = Vec::new();
    for slot in slots {
        if is_covered[slot] {
            continue;
        }
        let point = points[tree.order()[slot] as usize];
        let mut moments = Moments::default();
        neighbours.clear();
        tree.within(point, pitch, |other, way| {
            moments.add(way);
            neighbours.push(other);
        });
        let Some(plane) = moments.plane().filter(|_| moments.count >= FEWEST_NEIGHBOURS) else { continue };
        if plane.variances[0] < FLATNESS * plane.variances[1] {
            neighbours.iter().for_each(|&other| is_covered[other] = true);
            keypoints
                .push(Keypoint { point: point + plane.normal * plane.normal.dot(plane.center), normal: plane.normal });
        }
    }
    keypoints
}

/// It is fastest if points that follow each other often share a voxel.
fn voxel_means(points: impl Iterator<Item = Vec3>, center: Vec3, side: f64) -> Vec<Vec3> {
    let half = f64::from(1 << (BITS - 1));
    let per_side = 1.0 / side;
    let number = |length: f64| u64::from((length * per_side + half).clamp(0.0, 2.0 * half - 1.0) as u32);
    let voxel = |Vec3 { x, y, z }: Vec3| (number(x) << BITS | number(y)) << BITS | number(z);
    let mut indices = HashMap::new();
    // The sum of each voxel's points, and their number.
    let mut sums: Vec<(Vec3, f64)> = Vec::new();
    let mut last = None;
    let mut index = 0;
    for point in points.map(|point| point - center) {
        let own = voxel(point);
        if last.replace(own) != Some(own) {
            index = *indices.entry(own).or_insert(sums.len());
            sums.resize(indices.len(), (Vec3::ZERO, 0.0));
        }
        sums[index].0 += point;
        sums[index].1 += 1.0;
    }
    sums.iter().map(|&(sum, count)| center + sum / count).collect()
}
