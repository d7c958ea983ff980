//! The way from one point of the reference to the other surface, and whether that covers the point.
//!
//! The deviation is the distance to the closest point. Over a steep pocket that lies on its edge, and the way there
//! sweeps none of its volume, so the way is then taken along the normal, to the floor.

use crate::align::surface::ScanSurface;
use crate::geom::{Aabb, Mesh, Vec3};
use crate::index::Nearest;
use crate::query::PreparedMesh;

/// Surfaces face the same way if the cosine between their normals is above this. Square ones do not.
const FACING: f64 = 0.05;
/// A cloud's plane has to lie within this cosine of the reference's. Otherwise it is that of another face.
const ALONG: f64 = 0.85;
/// A foot belongs to another part of the reference if that is this many times as near to it,
const NEARER: f64 = 2.0;
/// and lies within this cosine of parallel. The side of a broken post is near its new top, but no match for it.
const PARALLEL: f64 = 0.5;
/// Behind a nearest face that is no match, one is sought within this share of the reference's size.
const BESIDE: f64 = 0.01;
/// A foot that lies this straight over its point, as a cosine, and within this share of the reference's size, is its
/// own. Another part could only be so near behind a wall that is thinner still.
const STRAIGHT: f64 = 0.9;
const CLOSE: f64 = 0.002;
/// Below this share of the reference's size, any foot is its point's own.
pub(super) const TOUCHING: f64 = 2e-4;
/// Points lie in two sheets if they are this many times a cloud's noise apart.
const SHEETS_APART: f64 = 8.0;
/// A corner's weight is none below this.
const ON_EDGE: f64 = 1e-6;

/// What lies across from a point of the reference.
#[derive(Clone, Copy, Debug)]
pub(super) enum Across {
    /// The way to the other surface, and the signed distance to its closest point.
    Covered(Vec3, f64),
    /// A surface at this distance that faces the other way,
    Reversed(f64),
    /// or that stands square, or for another part of the reference.
    Unmatched(f64),
    Nothing,
}

impl Across {
    pub fn deviation(&self) -> Option<f64> {
        if let Self::Covered(_, deviation) = self { Some(*deviation) } else { None }
    }
}

/// The other surface.
pub(super) enum Other<'a> {
    Mesh { mesh: PreparedMesh, normals: Vec<Vec3>, is_on_rim: Vec<bool> },
    Cloud(ScanSurface<'a>),
}

impl Other<'_> {
    /// `visible` is the `whole` mesh without the faces inside its solid, whose seams are no rim.
    pub fn of_mesh(whole: &PreparedMesh, visible: &PreparedMesh) -> Self {
        let mut is_on_rim = rim(whole.mesh());
        is_on_rim.resize(visible.mesh().vertices().len(), false);
        Self::Mesh { mesh: visible.clone(), normals: visible.mesh().vertex_normals(), is_on_rim }
    }

    /// `normal` is the reference's at `point`. `last` is a point of the other surface, which bounds the search and is
    /// replaced with the foot.
    pub fn across(&self, reference: &PreparedMesh, point: Vec3, normal: Vec3, last: &mut Option<Vec3>) -> Across {
        let size = reference.size();
        let bound = last.map_or(f64::INFINITY, |last| last.distance(point) + 1e-9 * size);
        let (foot, way, facing) = match self {
            Self::Cloud(cloud) => {
                let Some(foot) = cloud.nearest(point, bound) else { return Across::Nothing };
                let nearest = *last.insert(foot.surfel.point);
                if !foot.is_under(point) || !foot.surfel.is_flat || foot.surfel.normal.dot(normal).abs() < ALONG {
                    return Across::Nothing;
                }
                let facing = foot.surfel.normal * foot.surfel.normal.dot(normal).signum();
                (nearest, facing * facing.dot(nearest - point), facing)
            }
            Self::Mesh { mesh, normals, is_on_rim } => {
                let Some(nearest) = mesh.bvh.nearest(point, bound) else { return Across::Nothing };
                let way = *last.insert(nearest.point) - point;
                let mut facing = mesh.normal(nearest.face);
                if way.cross(facing).length_squared() > (ON_EDGE * size).powi(2) {
                    // The foot is on an edge or a corner, where the face is any of several.
                    let weights = mesh.mesh().triangle(nearest.face as usize).barycentric(nearest.point);
                    let corners = mesh.mesh().faces()[nearest.face as usize].into_iter().zip(weights);
                    let corners = corners.filter(|&(_, weight)| weight > ON_EDGE);
                    if corners.clone().all(|(vertex, _)| is_on_rim[vertex as usize]) {
                        return Across::Nothing;
                    }
                    let smooth = corners.map(|(vertex, weight)| normals[vertex as usize] * weight).sum::<Vec3>();
                    facing = way / nearest.distance * way.dot(smooth).signum();
                } else if nearest.distance <= ON_EDGE * size && facing.dot(normal) > -PARALLEL {
                    return Across::Covered(way, way.dot(normal));
                }
                (nearest.point, way, facing)
            }
        };
        let distance = way.length();
        let side = way.dot(facing).signum();
        let agreement = facing.dot(normal);
        let is_straight = matches!(self, Self::Mesh { .. }) && agreement > STRAIGHT;
        if agreement < -PARALLEL {
            return Across::Reversed(distance);
        } else if !is_straight && distance > size * TOUCHING {
            // An edge that is level with the point does not always tell the side.
            let mut sides = [side, -side].into_iter().take(if agreement.abs() <= FACING { 2 } else { 1 });
            let along =
                |side: f64| Some(Across::Covered(self.along_normal(reference, point, normal, side)?, distance * side));
            if let Some(covered) = sides.find_map(along) {
                return covered;
            }
        }
        let may_be_another_s = distance > size * if is_straight { CLOSE } else { TOUCHING };
        let has_nearer_match = || {
            let nearer = reference.bvh.nearest(foot, distance / NEARER);
            nearer.is_some_and(|nearer| self.is_match(reference, &nearer, foot, facing, distance))
        };
        if agreement <= FACING || (may_be_another_s && has_nearer_match()) {
            return Across::Unmatched(distance);
        }
        Across::Covered(way, distance * side)
    }

    /// The way from `point`, outward if `side` is 1 and inward if it is -1, to a face of the other mesh that stands for
    /// the point's own.
    fn along_normal(&self, reference: &PreparedMesh, point: Vec3, normal: Vec3, side: f64) -> Option<Vec3> {
        let Self::Mesh { mesh, .. } = self else { return None };
        let direction = normal * side;
        let (face, length) = mesh.bvh.first_hit(point, direction, f64::INFINITY)?;
        let facing = Some(mesh.normal(face)).filter(|facing| facing.dot(normal) > FACING)?;
        let skip = TOUCHING * reference.size();
        let is_clear = reference.bvh.first_hit(point + direction * skip, direction, length - skip).is_none();
        let way = direction * length;
        // At an edge of the part, the volume is left to the face from which the way is shorter.
        let is_own = || {
            reference.bvh.nearest(point + way, length / NEARER).is_none_or(|nearer| {
                reference.normal(nearer.face).dot(facing) < -PARALLEL
                    && !self.is_match(reference, &nearer, point + way, facing, length)
            })
        };
        (is_clear && is_own()).then_some(way)
    }

    /// Whether another part of the reference lies along the other surface at `foot`, much nearer than `distance`.
    /// `nearest` is the reference's closest point to the foot.
    fn is_match(&self, reference: &PreparedMesh, nearest: &Nearest, foot: Vec3, facing: Vec3, distance: f64) -> bool {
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
                distance > 3.0 * cloud.noise
                    && !(facing.dot(normal) < -ALONG && has_own_points())
                    && (facing.dot(normal).abs() > PARALLEL || is_beside_one(|cosine| cosine.abs() > PARALLEL))
            }
        }
    }
}

/// Whether each vertex is on a border. Around any other, each neighbour comes once before it and once after.
fn rim(mesh: &Mesh) -> Vec<bool> {
    let hash = |vertex: u32| {
        let mixed = (u64::from(vertex) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 29
    };
    let mut balances = vec![0u64; mesh.vertices().len()];
    for &[a, b, c] in mesh.faces() {
        for [own, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
            balances[own as usize] = balances[own as usize].wrapping_add(hash(next)).wrapping_sub(hash(previous));
        }
    }
    balances.into_iter().map(|balance| balance != 0).collect()
}
