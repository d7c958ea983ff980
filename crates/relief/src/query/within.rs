//! Questions that look no farther than a reach, as those about the many pairs of an assembly do.

use super::distance::{Distance, intervals};
use super::face_pair::Approach;
use super::pair::MeshPair;
use super::penetration::{self, Deepest};
use super::proximity::ProximitySearch;
use crate::geom::Vec3;
use crate::motion::{Carry, Interval};
use crate::progress::{Progress, Stopped, report};

impl MeshPair<'_> {
    /// The nearest approach of the faces, if it is less than `reach`, or else their first crossing that is found. Of
    /// equal ones, it is that at the parameter `start`.
    pub(crate) fn nearest_within(
        self,
        start: f64,
        reach: f64,
        progress: Progress,
    ) -> Result<Option<Distance>, Stopped> {
        debug_assert_eq!(self.trajectory.carry, Carry::Moving);
        let search = ProximitySearch::new(self);
        let intervals = if self.trajectory.is_still() { Vec::new() } else { intervals(self) };
        // Single poses come first, since each bounds all that follow.
        let poses = [start].into_iter().chain(intervals.iter().map(|&[from, to]| from.midpoint(to)));
        let mut best = None::<Approach>;
        let mut limit = reach;
        for interval in poses.map(|parameter| [parameter; 2]).chain(intervals.iter().copied()) {
            report(progress, 0.0)?;
            let first = best.map_or(start, |best| best.parameter);
            let outcome = search.each(interval, first, &mut limit, &mut |_, approach| {
                let is_rounding = |best: Approach| best.distance - approach.distance < self.tolerance / 1e3;
                if approach.crossing || !best.is_some_and(is_rounding) {
                    best = Some(approach);
                }
                (!approach.crossing).then_some(approach.distance)
            });
            if outcome.is_break() {
                break;
            }
        }
        Ok(best.map(|Approach { distance, crossing, parameter, points }| Distance {
            distance,
            intersecting: crossing,
            at: points[0].lerp(points[1], 0.5),
            parameter,
        }))
    }

    /// Some parameter of an interval at which faces cross or are nearer than `reach`.
    pub(crate) fn approach_within(self, interval: Interval, mut reach: f64) -> Option<f64> {
        let mut found = None;
        _ = ProximitySearch::new(self).each(interval, interval[0], &mut reach, &mut |_, approach| {
            found = Some(approach.parameter);
            None
        });
        found
    }

    /// Whether at a parameter some shell of one mesh may lie inside a solid of the other.
    pub(crate) fn has_buried_shell(self, parameter: f64) -> bool {
        [false, true].into_iter().any(|of_moving| {
            let [mesh, other] = self.meshes(of_moving);
            let pose = self.trajectory.relative(parameter, of_moving);
            let is_inside =
                |vertex: u32| other.enclosure(pose.apply(mesh.mesh().vertices()[vertex as usize]), None) > 0.5;
            other.shells.iter().any(|shell| shell.closed) && mesh.shells.iter().any(|shell| is_inside(shell.vertex))
        })
    }

    /// The deepest point at any of these parameters, if the meshes intersect at one.
    pub(crate) fn depth_at(self, parameters: &[f64], progress: Progress) -> Result<Option<Distance>, Stopped> {
        let pair = self.exposed();
        let mut found = None;
        for &parameter in parameters {
            found = penetration::deepest(pair, [parameter; 2], found, progress)?;
        }
        Ok(found.map(|found| penetration::polished(pair, found.parameter, found).into()))
    }

    /// Some parameter of an interval at which a point is deeper than `depth`.
    pub(crate) fn deeper_than(
        self,
        interval: Interval,
        depth: f64,
        progress: Progress,
    ) -> Result<Option<f64>, Stopped> {
        let depth = depth.max(self.tolerance);
        let floor = Deepest { depth, parameter: interval[0], at: Vec3::ZERO };
        let found = penetration::deepest(self.exposed(), interval, Some(floor), progress)?;
        Ok(found.filter(|found| found.depth > depth).map(|found| found.parameter))
    }
}
