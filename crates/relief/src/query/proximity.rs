//! The faces of two meshes that come within some distance during an interval of the trajectory: continuous collision
//! detection by halving the interval until its motion bound is about a face long.

use std::ops::ControlFlow;

use super::face_pair::{Approach, FacePair};
use super::near_faces::{Flats, near_faces};
use super::pair::MeshPair;
use super::prepared::PreparedMesh;
use crate::motion::{Carry, Interval, Margin, Sweep};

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
        let between_ends = |margin| Sweep { poses: interval.map(|end| trajectory.carried(end)), margin };
        let sweep = trajectory.sagitta(interval).map(between_ends);
        let is_short = |sweep: &Sweep| motion_bound <= self.stride && sweep.margin.length <= self.pair.resolution / 8.0;
        let Some(sweep) = sweep.filter(is_short) else {
            let around = Sweep {
                margin: Margin { length: motion_bound, axis: None },
                ..Sweep::still(trajectory.carried(middle))
            };
            if self.search(around, *limit - tolerance, &mut |_, _| None) {
                let mut halves = trajectory.halves(interval);
                halves.rotate_left(usize::from(first > middle));
                halves.into_iter().try_for_each(|half| self.each(half, first, limit, visit))?;
            }
            return ControlFlow::Continue(());
        };
        let solid = self.resting.closed && self.carried.closed;
        let stopped = self.search(sweep, *limit - tolerance, &mut |one: u32, other: u32| {
            let resting = self.resting.mesh().triangle(one as usize);
            let carried = self.carried.mesh().triangle(other as usize);
            let faces = FacePair { resting, carried, trajectory, tolerance, solid };
            if let Some(approach) = faces.nearest(interval, *limit) {
                *limit = visit([one, other], approach)?;
            }
            Some(*limit - tolerance + sweep.margin.length)
        });
        if stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// What parts whole nodes of slivers while the carried part goes between these poses.
    fn flats(&self, sweep: Sweep) -> Option<Flats<'a>> {
        let extents = [self.resting.extents()?, self.carried.extents()?];
        let axis = extents[0].axis;
        let is_reversed = sweep.poses[0].rotation.apply(extents[1].axis).dot(axis) < 0.0;
        let own_axis = if is_reversed { -extents[1].axis } else { extents[1].axis };
        let [first, second] = sweep.poses.map(|pose| {
            let offset = axis.dot(pose.apply(self.carried.bvh.origin()) - self.resting.bvh.origin());
            let tilt = pose.rotation.apply(own_axis).distance(axis) * self.carried.size() / 2.0;
            [offset - tilt - sweep.margin.along(axis), offset + tilt + sweep.margin.along(axis)]
        });
        let offsets = [first[0].min(second[0]), first[1].max(second[1])];
        Some(Flats { extents, is_reversed, offsets, tolerance: self.pair.tolerance, bulge: sweep.margin.length })
    }

    /// Shows `visit` the faces within `reach` during a sweep, and says whether it stopped the search.
    fn search(&self, sweep: Sweep, reach: f64, visit: &mut dyn FnMut(u32, u32) -> Option<f64>) -> bool {
        let carried = (&*self.carried.bvh, self.carried.bvh.root(), sweep.poses);
        near_faces(&self.resting.bvh, carried, reach + sweep.margin.length, self.flats(sweep), visit)
    }
}
