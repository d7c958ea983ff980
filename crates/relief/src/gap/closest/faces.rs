//! Two faces, one of them on the move.

use crate::gap::path::{Path, Stretch};
use crate::geom::{Triangle, Vec3};

/// How near two faces come, and when.
#[derive(Clone, Copy, Debug)]
pub(in crate::gap) struct Approach {
    pub distance: f64,
    /// They pass through each other by more than the tolerance.
    pub crossing: bool,
    pub place: f64,
    /// The nearest point of the part at rest, and of the carried one where it is at that place.
    pub points: [Vec3; 2],
}

pub(in crate::gap) struct FacePair<'a> {
    pub resting: Triangle,
    pub carried: Triangle,
    pub path: &'a Path,
    pub tolerance: f64,
    /// Both bound solids, so that lying on each other and looking the same way means that the solids overlap.
    pub solid: bool,
}

/// How far `second` lies beyond `first` along `axis`.
fn separation(axis: Vec3, first: &Triangle, second: &Triangle) -> f64 {
    let along = |triangle: &Triangle| triangle.0.map(|corner| axis.dot(corner - first.0[0]));
    let ([a, b, c], [d, e, f]) = (along(first), along(second));
    d.min(e).min(f) - a.max(b).max(c)
}

impl FacePair<'_> {
    pub fn carried_at(&self, place: f64) -> Triangle {
        let pose = self.path.carried(place);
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

    /// The nearest approach within a stretch of one leg, if it is less than `limit` or a crossing.
    pub fn nearest(&self, stretch: Stretch, mut limit: f64) -> Option<Approach> {
        let mut best = None;
        // Halving never goes deeper than a float has bits.
        let (mut stack, mut waiting) = ([stretch; 64], 1);
        while waiting > 0 {
            waiting -= 1;
            let stretch = stack[waiting];
            let (place, stray) = self.path.middle(stretch);
            let carried = self.carried_at(place);
            let points = self.resting.closest_points(&carried);
            let distance = points[0].distance(points[1]);
            let (axis, apart) = if distance > self.tolerance {
                ((points[1] - points[0]) / distance, distance)
            } else {
                self.way_out(&carried)
            };
            let crossing = apart < -self.tolerance;
            if crossing {
                return Some(Approach { distance: 0.0, crossing, place, points });
            } else if distance < limit {
                (best, limit) = (Some(Approach { distance, crossing, place, points }), distance);
            }
            let enough = limit - self.tolerance;
            if apart - stray >= enough
                || stray <= self.tolerance / 2.0
                || axis == Vec3::ZERO
                || waiting + 2 > stack.len()
            {
                continue;
            }
            // The axis that parts them here still parts them over all the stretch, less what the path bends.
            let sag = self.path.sag(stretch).map_or(stray, |(turn, sag)| sag * axis.cross(turn).length());
            if stretch.iter().any(|&end| separation(axis, &self.resting, &self.carried_at(end)) - sag < enough) {
                stack[waiting..waiting + 2].copy_from_slice(&self.path.halves(stretch));
                waiting += 2;
            }
        }
        best
    }
}
