//! Proofs that a patch of one surface is nowhere deeper inside the other solid than some depth.
//!
//! - It stays within that depth of one face.
//! - It stays within that depth of one of two opposite faces, as when it passes through a wall.
//! - Shifted by that depth, it is wholly outside. This holds over any number of faces, so it ends the search where parts
//!   lie or scrape along each other at one depth.

use crate::geom::{ConvexPolygon, Triangle, Vec3};
use crate::index::bvh::Node;
use crate::motion::Sweep;
use crate::query::near_faces::near_faces;
use crate::query::prepared::PreparedMesh;
use crate::query::swept_polygon::SweptPolygon;
use crate::union_find::UnionFind;

/// A point is before a face, and not beside its rim, while the cosine to the normal is above this.
const BEFORE: f64 = 0.3;

/// How a point lies to a solid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// Negative outside.
    pub depth: f64,
    /// The nearest face, and the nearest point on it.
    pub face: u32,
    pub foot: Vec3,
    /// The unit vector along which the depth falls fastest.
    pub outward: Vec3,
    /// It is outside an open surface but not before it, so points near it may be inside with no face between.
    pub is_beside: bool,
}

impl Reading {
    /// The surface is known to be no farther than `within`.
    pub fn new(solid: &PreparedMesh, point: Vec3, within: f64, tolerance: f64) -> Option<Self> {
        let nearest = solid.bvh.nearest(point, within).or_else(|| solid.bvh.nearest(point, f64::INFINITY))?;
        let normal = solid.normal(nearest.face);
        let face = nearest.face;
        let foot = nearest.point;
        if nearest.distance <= tolerance / 16.0 {
            return Some(Self { depth: 0.0, face, foot, outward: normal, is_beside: false });
        }
        let is_inside = solid.enclosure(point, Some(&nearest)) > 0.5;
        let depth = if is_inside { nearest.distance } else { -nearest.distance };
        let outward = (foot - point) / depth;
        Some(Self {
            depth,
            face,
            foot,
            outward,
            is_beside: !is_inside && !solid.closed && outward.dot(normal) < BEFORE,
        })
    }

    /// The depth that `point` would have if the surface were flat.
    pub fn flat_depth(&self, point: Vec3) -> f64 {
        self.outward.dot(self.foot - point)
    }
}

/// One surface, and the solid that it may be in.
#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    pub surface: &'a PreparedMesh,
    pub solid: &'a PreparedMesh,
    pub tolerance: f64,
}

impl Prover<'_> {
    /// Whether a polygon stays within `depth`. The readings are of its middle, in the middle of the sweep, and of
    /// another of its points.
    pub fn polygon(&self, polygon: &ConvexPolygon, sweep: &Sweep, readings: [Reading; 2], depth: f64) -> bool {
        let swept = SweptPolygon::new(polygon, sweep);
        let is_near =
            |reading: &Reading| swept.farthest_from(&self.solid.mesh().triangle(reading.face as usize)) <= depth;
        if readings.iter().any(is_near) {
            return true;
        }
        if self.walls_around(readings[0], depth).is_some_and(|walls| swept.farthest_from_both(walls) <= depth) {
            return true;
        }
        if readings.iter().all(|reading| reading.depth < 0.0 && !reading.is_beside) && swept.misses_all(&self.solid.bvh)
        {
            return true;
        }
        let differ = readings[0].outward.distance(readings[1].outward) > 1e-6;
        readings[..1 + usize::from(differ)].iter().any(|reading| {
            let sweep = sweep.shifted(reading.outward * depth);
            SweptPolygon::new(polygon, &sweep).misses_all(&self.solid.bvh)
                && self.is_outside(sweep.poses[0].apply(polygon.center()))
        })
    }

    /// The face of a reading inside the solid and the one opposite, if they are about twice `depth` apart.
    fn walls_around(&self, reading: Reading, depth: f64) -> Option<[Triangle; 2]> {
        let across = (reading.depth > 0.0).then(|| reading.foot - reading.outward * (2.0 * depth))?;
        let opposite = self.solid.bvh.nearest(across, depth / 8.0)?;
        Some([reading.face, opposite.face].map(|face| self.solid.mesh().triangle(face as usize)))
    }

    /// Whether all the faces under a node stay within `depth`. The reading is of its middle.
    pub fn node(&self, node: Node, sweep: &Sweep, reading: Reading, depth: f64) -> bool {
        let sweep = sweep.shifted(reading.outward * depth);
        let reach = sweep.margin.length;
        let meets =
            near_faces(&self.solid.bvh, (&self.surface.bvh, node, sweep.poses), reach, None, &mut |wall, face| {
                let face = ConvexPolygon::new(self.surface.mesh().triangle(face as usize));
                SweptPolygon::new(&face, &sweep).misses(&self.solid.mesh().triangle(wall as usize)).then_some(reach)
            });
        !meets && self.one_vertex_of_each_piece(node).all(|vertex| self.is_outside(sweep.poses[0].apply(vertex)))
    }

    fn is_outside(&self, point: Vec3) -> bool {
        Reading::new(self.solid, point, f64::INFINITY, self.tolerance)
            .is_some_and(|found| found.depth < 0.0 && !found.is_beside)
    }

    /// Faces that hang together and meet no wall are all on one side of it.
    fn one_vertex_of_each_piece(&self, node: Node) -> impl Iterator<Item = Vec3> {
        let mesh = self.surface.mesh();
        let faces = self.surface.bvh.faces_of(node);
        let corners_of =
            |(&face, nth): (&u32, u64)| mesh.faces()[face as usize].map(|vertex| u64::from(vertex) << 32 | nth);
        let mut corners: Vec<u64> = faces.iter().zip(0..).flat_map(corners_of).collect();
        corners.sort_unstable();
        let mut pieces = UnionFind::new(faces.len());
        for pair in corners.windows(2).filter(|pair| pair[0] >> 32 == pair[1] >> 32) {
            pieces.union(pair[0] as u32, pair[1] as u32);
        }
        let firsts = (0..faces.len() as u32).filter(move |&nth| pieces.find(nth) == nth);
        firsts.map(move |nth| mesh.triangle(faces[nth as usize] as usize).0[0])
    }
}
