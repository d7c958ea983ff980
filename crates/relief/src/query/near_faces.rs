//! The broad phase between two meshes: the pairs of faces that may be within some reach of each other.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use crate::geom::{Pose, Vec3};
use crate::index::Bvh;
use crate::index::bvh::Node;
use crate::index::bvh::extents::Extents;
use crate::index::bvh::pair_traversal::{Aabbx8, Corners, PairVisitor, normals, separations, traverse};
use crate::lanes::Vec3x8;

/// Calls `visit` with a face of the first BVH and one under a node of the second, wherever that may be within `reach`
/// somewhere between its two poses. It returns the reach from then on, or `None` to stop. Says whether it stopped.
pub(super) fn near_faces(
    first: &Bvh,
    (second, node, poses): (&Bvh, Node, [Pose; 2]),
    reach: f64,
    flats: Option<Flats>,
    visit: &mut dyn FnMut(u32, u32) -> Option<f64>,
) -> bool {
    // `f32` serves both best about the middle of the smaller.
    let is_smaller = first.bounds().size().length() < second.bounds().size().length();
    let centred = Pose::shift(-if is_smaller { first.origin() } else { poses[0].apply(second.origin()) });
    let mut near = Near { reach, flats, visit };
    if poses[0] == poses[1] {
        traverse((first, centred), (second, node, [centred * poses[0]]), &mut near, usize::MAX);
    } else {
        traverse((first, centred), (second, node, poses.map(|pose| centred * pose)), &mut near, usize::MAX);
    }
    near.reach.is_nan()
}

/// The extents of both meshes along the first one's axis.
pub(super) struct Flats<'a> {
    pub extents: [&'a Extents; 2],
    /// Whether the second's own axis points the other way.
    pub is_reversed: bool,
    /// What to add to the second's lows and highs.
    pub offsets: [f64; 2],
    pub tolerance: f64,
    /// The part of the reach that allows for a curved path, as the offsets already do.
    pub bulge: f64,
}

impl Flats<'_> {
    #[inline]
    fn are_apart(&self, nodes: [Node; 2], reach: f64) -> bool {
        let first = self.extents[0].of(nodes[0]);
        let second = self.extents[1].of(nodes[1]);
        let second = if self.is_reversed { second.reversed() } else { second };
        let [all, along, against] = [0, 1, 2].map(|k| {
            let [[low, high], [other_low, other_high]] = [first.0[k], second.0[k]];
            (other_low + self.offsets[0] - high).max(low - other_high - self.offsets[1])
        });
        // Faces that lie on each other and look the same way are an overlap.
        all >= reach - self.bulge && along.min(against) > self.tolerance
    }
}

struct Near<'a, 'b> {
    /// NaN once `visit` has stopped the search.
    reach: f64,
    flats: Option<Flats<'b>>,
    visit: &'a mut dyn FnMut(u32, u32) -> Option<f64>,
}

impl PairVisitor for Near<'_, '_> {
    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, first: Aabbx8<S>, second: Aabbx8<S>) -> f32x8<S> {
        let apart = (first.low - second.high).max(second.low - first.high).max(Vec3x8::splat(simd, Vec3::ZERO));
        apart.dot(apart)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        (self.reach.max(0.0).powi(2) as f32).min(f32::MAX)
    }

    #[inline(always)]
    fn rules_out<S: Simd>(&self, simd: S, first: &Corners<S>, second: &[Corners<S>], slack: f32) -> mask32x8<S> {
        let [ahead, behind] = separations(normals(simd, first), first, second);
        let [beyond, before] = separations(normals(simd, &second[0]), first, second);
        // Faces far apart are parted best along the line between them.
        let between = (second[0][0] - first[0]) + (second[0][1] - first[1]) + (second[0][2] - first[2]);
        let between = between * (f32x8::splat(simd, 1.0) / between.dot(between).sqrt().max(1e-18));
        let apart = ahead.max(behind).max(beyond).max(before).max(separations(between, first, second)[0]);
        apart.simd_gt(self.reach.max(0.0) as f32 * (1.0 + 5e-7) + slack)
    }

    #[inline(always)]
    fn skips(&self, nodes: [Node; 2]) -> bool {
        self.flats.as_ref().is_some_and(|flats| flats.are_apart(nodes, self.reach))
    }

    #[inline(never)]
    fn visit(&mut self, first: u32, second: u32) -> ControlFlow<()> {
        self.reach = (self.visit)(first, second).unwrap_or(f64::NAN);
        if self.reach.is_nan() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
