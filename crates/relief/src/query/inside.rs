//! Whether a point is inside a prepared mesh.
//!
//! The generalised winding number decides, so that holes and overlapping shells do no harm. It is slow near the surface,
//! where most questions are asked, so the faces at the nearest point answer wherever they are sure.

use std::f64::consts::PI;

use super::prepared::PreparedMesh;
use crate::geom::{Triangle, Vec3};
use crate::index::Nearest;
use crate::index::bvh::Slab;

/// A point is squarely before or behind a face while the cosine between the normal and the way to it is above this.
const SQUARELY: f64 = 0.9;
/// Above this cosine its nearest point lies amid the face, and not on the edge of a blade.
pub(super) const AMID: f64 = 1.0 - 1e-9;
/// With more shells than this, a winding number is quicker than looking at all their boxes.
const FEW_SHELLS: usize = 64;
/// A rim that is this many times as far as the surface no longer matters: a flat disc then wraps a point by 0.38.
const FAR_RIM: f64 = 4.0;

impl PreparedMesh {
    /// Whether `point` is inside.
    pub fn contains(&self, point: Vec3) -> bool {
        self.enclosure(point, self.bvh.nearest(point, f64::INFINITY).as_ref()) > 0.5
    }

    /// How far inside `point` is, from 0 to 1 or more; above ½ is inside. `nearest` is its nearest point, if known.
    pub(crate) fn enclosure(&self, point: Vec3, nearest: Option<&Nearest>) -> f64 {
        if let Some(front) = self.terrain {
            return f64::from(self.bvh.first_hit(point, front, f64::INFINITY).is_some());
        }
        let whole = self.whole.as_ref().unwrap_or(&self.bvh);
        let by_winding = || if self.bvh.bounds().contains(point) { whole.winding_number(point) } else { 0.0 };
        let Some(nearest) = nearest else { return by_winding() };
        let facing = self.normal(nearest.face).dot(point - nearest.point) / nearest.distance;
        let own = self.shell_of_face[nearest.face as usize] as usize;
        let shell = &self.shells[own];
        let is_sure = || {
            (self.rim.is_empty() || !self.rim_bvh().reaches(point, FAR_RIM * nearest.distance))
                && (facing.abs() > AMID || self.all_faces_agree(point, nearest, facing))
        };
        if facing < 0.0 {
            let encloses = shell.encloses(self.speck());
            if (encloses && facing < -AMID) || ((encloses || !shell.closed) && is_sure()) {
                return 1.0;
            }
            // A flat scan wraps what lies behind it by half at the most.
            return if facing < -SQUARELY && !shell.closed { 2.0 * whole.winding_number(point) } else { by_winding() };
        }
        // In front of the nearest face is outside, unless another shell could lie around both.
        let mut others = self.shells.iter().enumerate().filter(|&(nth, _)| nth != own);
        let is_alone = self.shells.len() <= FEW_SHELLS && others.all(|(_, shell)| !shell.bounds.contains(point));
        if is_alone && (facing > SQUARELY || (facing > 0.0 && is_sure())) { 0.0 } else { by_winding() }
    }

    /// Whether `point` lies behind the surface at its nearest point, however little an open scan wraps it. On an edge or
    /// a corner the angle-weighted normal decides.
    pub(crate) fn is_behind(&self, point: Vec3, nearest: &Nearest) -> bool {
        let way = point - nearest.point;
        let facing = self.normal(nearest.face).dot(way);
        if self.rim.is_empty() {
            return self.enclosure(point, Some(nearest)) > 0.5;
        } else if facing.abs() > AMID * nearest.distance {
            return facing < 0.0;
        }
        let mut normal = Vec3::ZERO;
        self.any_face_near(nearest.point, &mut |triangle| {
            if !self.holds(triangle, nearest.point) {
                return false;
            }
            let [a, b, c] = triangle.0;
            let corner = [[a, b, c], [b, c, a], [c, a, b]]
                .into_iter()
                .find(|turn| turn[0].distance(nearest.point) <= self.bvh.slack());
            let angle = corner.map_or(PI, |[a, b, c]| (b - a).cross(c - a).length().atan2((b - a).dot(c - a)));
            normal += triangle.area_normal().normalized().unwrap_or_default() * angle;
            false
        });
        normal.dot(way) < 0.0
    }

    /// Whether `point` lies on the `side` of that sign of every face that meets at its nearest point. Then it lies on
    /// that side of their angle-weighted normal too, which decides (Bærentzen and Aanæs, 2005).
    fn all_faces_agree(&self, point: Vec3, nearest: &Nearest, side: f64) -> bool {
        !self.any_face_near(nearest.point, &mut |triangle| {
            triangle.area_normal().dot(point - nearest.point) * side <= 0.0 && self.holds(triangle, nearest.point)
        })
    }

    fn holds(&self, triangle: &Triangle, point: Vec3) -> bool {
        triangle.closest_point(point).distance(point) <= self.bvh.slack()
    }

    /// Whether one of the faces that may hold a point passes a test.
    fn any_face_near(&self, point: Vec3, test: &mut dyn FnMut(&Triangle) -> bool) -> bool {
        let local = point - self.bvh.origin();
        let slabs = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Slab { axis, low: axis.dot(local), high: axis.dot(local) });
        self.bvh.any_face_in(&slabs, &mut |face| test(&self.mesh().triangle(face as usize)))
    }
}
