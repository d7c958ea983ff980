//! Poses in the order of a k-d tree, so that those which are alike are neighbours whenever they happen.
//!
//! A motion comes back to the same poses again and again. A search that halves this order drops them all at once, by
//! their spread, where one that halves time would meet each by itself.

use crate::geom::{Aabb, Pose, Vec3};

/// The steps of a trajectory, sorted.
pub(super) struct Clusters {
    /// Each pose with its step.
    pub poses: Vec<(Pose, u32)>,
    /// For the middle of each run that halving gives, how far any pose of that run puts the part from there.
    pub spreads: Vec<f64>,
}

impl Clusters {
    pub fn new(poses: impl Iterator<Item = Pose>, part: Aabb) -> Self {
        let mut poses: Vec<_> = poses.zip(0..).collect();
        let mut spreads = vec![0.0; poses.len()];
        sort(&mut poses, &mut spreads, &part.corners());
        Self { poses, spreads }
    }
}

fn sort(poses: &mut [(Pose, u32)], spreads: &mut [f64], corners: &[Vec3; 8]) {
    if poses.len() < 2 {
        return;
    }
    // Four corners that share no edge tell a pose. The one that moves most, along the axis on which it does, decides.
    let ranges =
        [0, 3, 5, 6].map(|k| (corners[k], Aabb::around(poses.iter().map(|pose| pose.0.apply(corners[k]))).size()));
    let widest = ranges.into_iter().max_by(|a, b| a.1.max_element().total_cmp(&b.1.max_element()));
    let (corner, range) = widest.unwrap_or(ranges[0]);
    let key = |pose: &(Pose, u32)| pose.0.apply(corner)[range.max_axis()];
    let middle = (poses.len() - 1) / 2;
    poses.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
    let (low, high) = poses.split_at_mut(middle + 1);
    let (low_spreads, high_spreads) = spreads.split_at_mut(middle + 1);
    sort(low, low_spreads, corners);
    sort(high, high_spreads, corners);
    let centers = corners.map(|corner| poses[middle].0.apply(corner));
    let moves = poses.iter().flat_map(|pose| (0..8).map(|k| (pose.0.apply(corners[k]) - centers[k]).length_squared()));
    spreads[middle] = moves.fold(0.0, f64::max).sqrt();
}
