//! The faces of two parts that come within some distance during an interval of the trajectory.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::face_pair::{Approach, FacePair};
use super::pair::MeshPair;
use super::prepared::PreparedMesh;
use crate::geom::{Pose, Vec3};
use crate::index::bvh::pair_traversal::{Aabbx8, Corners, PairVisitor, normals, separations, traverse};
use crate::lanes::Vec3x8;
use crate::motion::{Carry, Interval};

/// A search through the trajectory. It works where the motion is given: one part rests and the other is carried.
pub(crate) struct ProximitySearch<'a> {
    pair: MeshPair<'a>,
    resting: &'a PreparedMesh,
    carried: &'a PreparedMesh,
    /// Intervals whose motion bound is at most this are searched in one walk of the trees.
    stride: f64,
}

impl<'a> ProximitySearch<'a> {
    pub fn new(pair: MeshPair<'a>) -> Self {
        let (resting, carried) = match pair.trajectory.carry {
            Carry::Moving => (pair.fixed, pair.moving),
            Carry::Fixed => (pair.moving, pair.fixed),
        };
        Self { pair, resting, carried, stride: resting.grain().max(carried.grain()) }
    }

    /// Calls `visit` with the resting and carried face and the approach of each pair that comes nearer than `limit`
    /// or crosses. It returns the limit from then on, or `None` to stop. Parameters near `first` go first.
    pub fn each(
        &self,
        interval: Interval,
        first: f64,
        limit: &mut f64,
        visit: &mut dyn FnMut([u32; 2], Approach) -> Option<f64>,
    ) -> ControlFlow<()> {
        let trajectory = self.pair.trajectory;
        let tolerance = self.pair.tolerance;
        let (middle, motion_bound) = trajectory.middle(interval);
        let Some((_, sagitta)) = trajectory
            .sagitta(interval)
            .filter(|&(_, sagitta)| motion_bound <= self.stride && sagitta <= self.pair.resolution / 8.0)
        else {
            let mut any = Near { reach: *limit - tolerance + motion_bound, visit: &mut |_, _| None };
            if self.search([middle], &mut any) {
                let mut halves = trajectory.halves(interval);
                halves.rotate_left(usize::from(first > middle));
                halves.into_iter().try_for_each(|half| self.each(half, first, limit, visit))?;
            }
            return ControlFlow::Continue(());
        };
        let mut near = Near {
            reach: *limit - tolerance + sagitta,
            visit: &mut |one: u32, other: u32| {
                let resting = self.resting.mesh().triangle(one as usize);
                let carried = self.carried.mesh().triangle(other as usize);
                let faces = FacePair {
                    resting,
                    carried,
                    trajectory,
                    tolerance,
                    solid: self.resting.closed && self.carried.closed,
                };
                if let Some(approach) = faces.nearest(interval, *limit) {
                    *limit = visit([one, other], approach)?;
                }
                Some(*limit - tolerance + sagitta)
            },
        };
        let stopped =
            if motion_bound == 0.0 { self.search([middle], &mut near) } else { self.search(interval, &mut near) };
        if stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Whether the search was stopped.
    fn search<const N: usize>(&self, parameters: [f64; N], near: &mut Near) -> bool {
        let poses = parameters.map(|parameter| self.pair.trajectory.carried(parameter));
        let smaller_rests = self.resting.size() < self.carried.size();
        let centred = Pose::shift(-if smaller_rests {
            self.resting.bvh.origin()
        } else {
            poses[0].apply(self.carried.bvh.origin())
        });
        traverse((&self.resting.bvh, centred), (&self.carried.bvh, poses.map(|pose| centred * pose)), near, usize::MAX);
        near.reach.is_nan()
    }
}

struct Near<'a> {
    /// NaN once `visit` has stopped the search.
    reach: f64,
    visit: &'a mut dyn FnMut(u32, u32) -> Option<f64>,
}

impl PairVisitor for Near<'_> {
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

    #[inline(never)]
    fn visit(&mut self, first: u32, second: u32) -> ControlFlow<()> {
        self.reach = (self.visit)(first, second).unwrap_or(f64::NAN);
        if self.reach.is_nan() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
