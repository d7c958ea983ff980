//! Two faces, one of them on the move.

use crate::geom::{Triangle, Vec3};
use crate::motion::{Interval, Trajectory};

/// How near two faces come, and when.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    pub distance: f64,
    /// They pass through each other by more than the tolerance.
    pub crossing: bool,
    pub parameter: f64,
    /// The nearest point of the part at rest, and of the carried one where it is at that parameter.
    pub points: [Vec3; 2],
}

pub(crate) struct FacePair<'a> {
    pub resting: Triangle,
    pub carried: Triangle,
    pub trajectory: &'a Trajectory,
    pub tolerance: f64,
    /// Both bound solids, so that lying on each other and looking the same way means that the solids overlap.
    pub solid: bool,
}

/// How far `second` lies beyond `first` along `axis`.
fn separation(axis: Vec3, first: &Triangle, second: &Triangle) -> f64 {
    let along = |triangle: &Triangle| triangle.0.map(|corner| axis.dot(corner - first.0[0]));
    let [a, b, c] = along(first);
    let [d, e, f] = along(second);
    d.min(e).min(f) - a.max(b).max(c)
}

impl FacePair<'_> {
    pub fn carried_at(&self, parameter: f64) -> Triangle {
        let pose = self.trajectory.carried(parameter);
        Triangle(self.carried.0.map(|corner| pose.apply(corner)))
    }

    /// For faces that meet: the axis along which the least shift parts them, and minus that shift.
    fn way_out(&self, carried: &Triangle) -> (Vec3, f64) {
        let faces = [&self.resting, carried];
        let [first, second] = faces.map(|face| face.edges().map(|[from, to]| to - from));
        let [Some(normal), Some(other_normal)] = faces.map(|face| face.area_normal().normalized()) else {
            // A face without area lies along its neighbours' edges, which speak for it.
            return (Vec3::ZERO, 0.0);
        };
        let in_plane = carried.0.iter().all(|&corner| normal.dot(corner - self.resting.0[0]).abs() <= self.tolerance);
        let mut axes: Vec<Vec3> =
            first.iter().map(|edge| edge.cross(normal)).chain(second.map(|edge| edge.cross(other_normal))).collect();
        if !(self.solid && in_plane && normal.dot(other_normal) > 0.9999) {
            axes.extend([normal, other_normal]);
            axes.extend(first.iter().flat_map(|edge| second.map(|other| edge.cross(other))));
        }
        let both_ways = axes.into_iter().filter_map(Vec3::normalized).flat_map(|axis| [axis, -axis]);
        let ways = both_ways.map(|axis| (axis, separation(axis, &self.resting, carried)));
        ways.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Vec3::ZERO, 0.0))
    }

    /// The nearest approach within an interval of one segment, if it is less than `limit` or a crossing.
    pub fn nearest(&self, interval: Interval, mut limit: f64) -> Option<Approach> {
        let mut best = None;
        // Halving never goes deeper than a float has bits.
        let mut stack = [interval; 64];
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            let interval = stack[waiting];
            let (parameter, motion_bound) = self.trajectory.middle(interval);
            let carried = self.carried_at(parameter);
            let points = self.resting.closest_points(&carried);
            let distance = points[0].distance(points[1]);
            let (axis, apart) = if distance > self.tolerance {
                ((points[1] - points[0]) / distance, distance)
            } else {
                self.way_out(&carried)
            };
            let crossing = apart < -self.tolerance;
            if crossing {
                return Some(Approach { distance: 0.0, crossing, parameter, points });
            } else if distance < limit {
                best = Some(Approach { distance, crossing, parameter, points });
                limit = distance;
            }
            let enough = limit - self.tolerance;
            if apart - motion_bound >= enough
                || motion_bound <= self.tolerance / 2.0
                || axis == Vec3::ZERO
                || waiting + 2 > stack.len()
            {
                continue;
            }
            // The axis that parts them here still parts them over all the interval, less what the trajectory bends.
            let sagitta = self.trajectory.sagitta(interval).map_or(motion_bound, |margin| margin.along(axis));
            if interval.iter().any(|&end| separation(axis, &self.resting, &self.carried_at(end)) - sagitta < enough) {
                stack[waiting..waiting + 2].copy_from_slice(&self.trajectory.halves(interval));
                waiting += 2;
            }
        }
        best
    }
}
