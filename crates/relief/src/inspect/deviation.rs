//! The way from one point of the reference to the other surface, and whether that covers the point.
//!
//! The deviation is the distance to the closest point. Over a steep pocket that lies on its edge, and the way there
//! sweeps none of its volume, so the way is then taken along the normal, to the floor.

use super::matching::{Claim, NEARER, PARALLEL};
use crate::align::surface::ScanSurface;
use crate::geom::{Mesh, Vec3};
use crate::query::PreparedMesh;

/// Surfaces face the same way if the cosine between their normals is above this. Square ones do not.
pub(super) const FACING: f64 = 0.05;
/// A cloud's plane has to lie within this cosine of the reference's. Otherwise it is that of another face.
pub(super) const ALONG: f64 = 0.85;
/// A foot that lies this straight over its point, as a cosine, and within this share of the reference's size, is its
/// own. Another part could only be so near behind a wall that is thinner still.
const STRAIGHT: f64 = 0.9;
const CLOSE: f64 = 0.002;
/// Below this share of the reference's size, any foot is its point's own.
pub(super) const TOUCHING: f64 = 2e-4;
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

    pub fn way(&self) -> Option<Vec3> {
        if let Self::Covered(way, _) = self { Some(*way) } else { None }
    }

    /// The length of the way, with the sign of the deviation.
    pub fn height(&self) -> Option<f64> {
        Some(self.way()?.length().copysign(self.deviation()?))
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
                    // That is quick, but can be wrong at a sharp corner, which matters from afar.
                    let is_behind = if nearest.distance > CLOSE * size {
                        mesh.is_behind(point, &nearest)
                    } else {
                        way.dot(smooth) > 0.0
                    };
                    facing = way / if is_behind { nearest.distance } else { -nearest.distance };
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
        let claim = Claim { point, normal, way, foot, facing, is_straight };
        if agreement <= FACING || (may_be_another_s && self.belongs_elsewhere(reference, &claim)) {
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
        let is_clear = next_face(reference, point, direction, length).is_none();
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
}

/// How far a ray from a point of the reference goes until it meets that again, if that is within `limit`.
pub(super) fn next_face(reference: &PreparedMesh, point: Vec3, direction: Vec3, limit: f64) -> Option<f64> {
    let skip = (TOUCHING * reference.size()).min(limit / 4.0);
    Some(skip + reference.bvh.first_hit(point + direction * skip, direction, limit - skip)?.1)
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
