//! The faces of two parts that come within some distance during a stretch of the path.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::faces::{Approach, FacePair};
use crate::gap::pairs::{self, Boxes, Corners, Question, normals, separations};
use crate::gap::path::Stretch;
use crate::gap::{Carry, Part, Study};
use crate::geom::{Pose, Vec3};
use crate::lanes::Vec3x8;

/// A search through the path. It works where the motion is given: one part rests and the other is carried.
pub(in crate::gap) struct Sweep<'a> {
    study: &'a Study,
    resting: &'a Part,
    carried: &'a Part,
    /// Stretches in which the part strays no farther than this are searched in one walk of the trees.
    stride: f64,
}

impl<'a> Sweep<'a> {
    pub fn new(study: &'a Study) -> Self {
        let (resting, carried) = match study.path.carry {
            Carry::Moving => (&*study.fixed, &*study.moving),
            Carry::Fixed => (&*study.moving, &*study.fixed),
        };
        Self { study, resting, carried, stride: resting.grain().max(carried.grain()) }
    }

    /// Calls `visit` with the resting and carried face and the approach of each pair that comes nearer than `limit`
    /// or crosses. It returns the limit from then on, or `None` to stop. Places near `first` go first.
    pub fn each(
        &self,
        stretch: Stretch,
        first: f64,
        limit: &mut f64,
        visit: &mut dyn FnMut([u32; 2], Approach) -> Option<f64>,
    ) -> ControlFlow<()> {
        let (path, tolerance) = (&*self.study.path, self.study.tolerance);
        let (middle, stray) = path.middle(stretch);
        let Some((_, sag)) =
            path.sag(stretch).filter(|&(_, sag)| stray <= self.stride && sag <= self.study.settings.cell / 8.0)
        else {
            let mut any = Near { reach: *limit - tolerance + stray, visit: &mut |_, _| None };
            if self.search([middle], &mut any) {
                let mut halves = path.halves(stretch);
                halves.rotate_left(usize::from(first > middle));
                halves.into_iter().try_for_each(|half| self.each(half, first, limit, visit))?;
            }
            return ControlFlow::Continue(());
        };
        let mut near = Near {
            reach: *limit - tolerance + sag,
            visit: &mut |one: u32, other: u32| {
                let (resting, carried) =
                    (self.resting.mesh().triangle(one as usize), self.carried.mesh().triangle(other as usize));
                let pair =
                    FacePair { resting, carried, path, tolerance, solid: self.resting.closed && self.carried.closed };
                if let Some(approach) = pair.nearest(stretch, *limit) {
                    *limit = visit([one, other], approach)?;
                }
                Some(*limit - tolerance + sag)
            },
        };
        let stopped = if stray == 0.0 { self.search([middle], &mut near) } else { self.search(stretch, &mut near) };
        if stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Whether the search was stopped.
    fn search<const N: usize>(&self, places: [f64; N], near: &mut Near) -> bool {
        let poses = places.map(|place| self.study.path.carried(place));
        let smaller_rests = self.resting.size() < self.carried.size();
        let centred = Pose::shift(-if smaller_rests {
            self.resting.tree.origin()
        } else {
            poses[0].apply(self.carried.tree.origin())
        });
        pairs::search(
            (&self.resting.tree, centred),
            (&self.carried.tree, poses.map(|pose| centred * pose)),
            near,
            usize::MAX,
        );
        near.reach.is_nan()
    }
}

struct Near<'a> {
    /// NaN once `visit` has stopped the search.
    reach: f64,
    visit: &'a mut dyn FnMut(u32, u32) -> Option<f64>,
}

impl Question for Near<'_> {
    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, first: Boxes<S>, second: Boxes<S>) -> f32x8<S> {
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
