//! Whether a foot on the other surface stands for another part of the reference than the point that found it.

use super::between::crosses;
use super::deviation::{ALONG, FACING, Other, TOUCHING};
use crate::geom::{Aabb, Vec3};
use crate::index::Nearest;
use crate::query::PreparedMesh;

/// A foot belongs to another part of the reference if that is this many times as near to it,
pub(super) const NEARER: f64 = 2.0;
/// and lies within this cosine of parallel. The side of a broken post is near its new top, but no match for it.
pub(super) const PARALLEL: f64 = 0.5;
/// At this many times, an oblique foot does whichever way that part lies.
const FAR_NEARER: f64 = 16.0;
/// Behind a nearest face that is no match, one is sought within this share of the reference's size.
const BESIDE: f64 = 0.01;
/// Points lie in two sheets if they are this many times a cloud's noise apart.
const SHEETS_APART: f64 = 8.0;

/// A point of the reference, and what it has found on the other surface.
pub(super) struct Claim {
    pub point: Vec3,
    pub normal: Vec3,
    pub way: Vec3,
    /// Of a cloud, the point whose plane the way ends on.
    pub foot: Vec3,
    /// The other surface's normal there.
    pub facing: Vec3,
    pub is_straight: bool,
}

impl Other<'_> {
    /// The way to a point's own foot leaves to the side of its deviation, meets no other part, and ends on that side.
    pub fn belongs_elsewhere(&self, reference: &PreparedMesh, claim: &Claim) -> bool {
        let &Claim { point, normal, way, foot, facing, is_straight } = claim;
        let distance = way.length();
        let Some(nearer) = reference.bvh.nearest(foot, distance / NEARER) else { return false };
        let side = way.dot(facing).signum();
        let is_far = distance > BESIDE * reference.size();
        let start = point + way * (TOUCHING * reference.size() / distance);
        way.dot(normal) * side < 0.0
            || self.is_match(reference, &nearer, foot, facing, distance)
            || (!is_straight && nearer.distance * FAR_NEARER < distance)
            || ((!is_straight || is_far) && crosses(reference, start, point + way))
            || (is_far && side > 0.0 && reference.is_behind(foot, &nearer))
    }

    /// Whether another part of the reference lies along the other surface at `foot`, much nearer than `distance`.
    /// `nearest` is the reference's closest point to the foot.
    pub fn is_match(
        &self,
        reference: &PreparedMesh,
        nearest: &Nearest,
        foot: Vec3,
        facing: Vec3,
        distance: f64,
    ) -> bool {
        let reach = distance / NEARER;
        let normal = reference.normal(nearest.face);
        // The nearest face may be the side of an edge or the far side of a slit, and hide one that matches.
        let is_beside_one = |is_along: fn(f64) -> bool| {
            let radius = reach.min(BESIDE * reference.size());
            let mut is_found = false;
            reference.bvh.faces_in(Aabb::new(foot, foot).grown(radius), |face| {
                let distance = || reference.mesh().triangle(face as usize).closest_point(foot).distance(foot);
                is_found = is_found || (is_along(reference.normal(face).dot(facing)) && distance() < radius);
            });
            is_found
        };
        match self {
            Self::Mesh { mesh, .. } => {
                // The floor of a deep pocket is near the back of its wall, and that of a step near its sides.
                let own = mesh.bvh.nearest(nearest.point, distance).filter(|_| normal.dot(facing) > FACING);
                own.is_some_and(|own| mesh.normal(own.face).dot(normal) > PARALLEL)
                    || is_beside_one(|cosine| cosine > PARALLEL)
            }
            Self::Cloud(cloud) => {
                // The back of a wall that has points of its own has no claim to the floor of a pocket.
                let has_own_points = || {
                    let own = cloud.nearest(nearest.point, reach).filter(|own| own.is_under(nearest.point));
                    let height = |point: Vec3| (point - nearest.point).dot(normal);
                    own.is_some_and(|own| {
                        let apart = height(own.surfel.point) - height(foot);
                        apart > (NEARER * height(own.surfel.point).abs()).max(SHEETS_APART * cloud.noise)
                    })
                };
                let is_along =
                    || facing.dot(normal).abs() > PARALLEL || is_beside_one(|cosine| cosine.abs() > PARALLEL);
                // At an edge, the plane of a point that lies on one face can lean toward the other.
                let is_on_it = nearest.distance < 3.0 * cloud.noise && distance > SHEETS_APART * cloud.noise;
                // Both faces of a thin wall can pass for one noisy sheet, so the noise says nothing of its back.
                let is_back = facing.dot(normal) < -ALONG;
                is_on_it || if is_back { !has_own_points() } else { distance > 3.0 * cloud.noise && is_along() }
            }
        }
    }
}
