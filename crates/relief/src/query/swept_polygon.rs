//! Whether a moving polygon can touch a mesh, by separating axes on the convex hull of its two ends.

use crate::geom::{ConvexPolygon, Triangle, Vec3};
use crate::index::Bvh;
use crate::index::bvh::Slab;
use crate::motion::{Margin, Sweep};

pub(super) struct SweptPolygon {
    /// The corners at one end and then, if it moves, at the other; from `origin`.
    points: [Vec3; 16],
    count: usize,
    corners: usize,
    origin: Vec3,
    margin: Margin,
}

impl SweptPolygon {
    pub fn new(polygon: &ConvexPolygon, sweep: &Sweep) -> Self {
        let corners = polygon.corners();
        let origin = sweep.poses[0].apply(corners[0]);
        let ends = if sweep.is_one_pose() { 1 } else { 2 };
        let mut points = [Vec3::ZERO; 16];
        for (points, pose) in points.chunks_mut(corners.len()).zip(&sweep.poses[..ends]) {
            points.iter_mut().zip(corners).for_each(|(point, &corner)| *point = pose.apply(corner) - origin);
        }
        Self { points, count: ends * corners.len(), corners: corners.len(), origin, margin: sweep.margin }
    }

    fn points(&self) -> &[Vec3] {
        &self.points[..self.count]
    }

    fn edges(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        (0..self.corners).map(|corner| self.points[(corner + 1) % self.corners] - self.points[corner])
    }

    fn normal(&self) -> Vec3 {
        self.points[1..self.corners].windows(2).map(|pair| pair[0].cross(pair[1])).sum()
    }

    /// The way that it goes, if it does.
    fn way(&self) -> Option<Vec3> {
        (self.count > self.corners).then(|| self.points[self.corners])
    }

    /// The least and the most that it reaches along a vector.
    fn extent(&self, axis: Vec3) -> [f64; 2] {
        let [low, high] = extent(self.points(), axis);
        let margin = self.margin.along(axis);
        [low - margin, high + margin]
    }

    /// No point of it is farther than this from `face`, as the distance to a convex set is convex.
    pub fn farthest_from(&self, face: &Triangle) -> f64 {
        let face = Triangle(face.0.map(|corner| corner - self.origin));
        let squares = self.points().iter().map(|&point| (face.closest_point(point) - point).length_squared());
        squares.fold(0.0, f64::max).sqrt() + self.margin.length
    }

    /// No point of it is farther than this from both faces, as the mean of its two distances is convex too.
    pub fn farthest_from_both(&self, faces: [Triangle; 2]) -> f64 {
        let faces = faces.map(|face| Triangle(face.0.map(|corner| corner - self.origin)));
        let sum = |&point: &Vec3| faces.iter().map(|face| face.closest_point(point).distance(point)).sum::<f64>();
        self.points().iter().map(sum).fold(0.0, f64::max) / 2.0 + self.margin.length
    }

    /// Whether it surely never touches `face`.
    pub fn misses(&self, face: &Triangle) -> bool {
        let face = Triangle(face.0.map(|corner| corner - self.origin));
        let separates = |axis: Vec3| {
            let [low, high] = self.extent(axis);
            let [face_low, face_high] = extent(&face.0, axis);
            low > face_high || face_low > high
        };
        let normals = [face.area_normal(), self.normal()];
        let sides = face.edges().map(|[from, to]| to - from);
        normals.into_iter().any(separates)
            || sides.iter().any(|side| self.edges().chain(self.way()).any(|edge| separates(edge.cross(*side))))
            || sides.iter().any(|side| separates(side.cross(normals[0])))
            || self.edges().any(|edge| separates(edge.cross(normals[1])))
            || self.way().is_some_and(|way| self.edges().chain([normals[1]]).any(|edge| separates(edge.cross(way))))
    }

    /// Whether it surely never touches any face.
    pub fn misses_all(&self, bvh: &Bvh) -> bool {
        let normal = self.normal();
        let across = self.edges().take(4).map(|edge| edge.cross(normal));
        let axes = [Vec3::X, Vec3::Y, Vec3::Z, normal].into_iter().chain(self.way().map(|way| way.cross(normal)));
        let mut slabs = [Slab::default(); 9];
        let mut count = 0;
        for axis in axes.chain(across).filter_map(Vec3::normalized) {
            let [low, high] = self.extent(axis).map(|end| end + axis.dot(self.origin - bvh.origin()));
            slabs[count] = Slab { axis, low, high };
            count += 1;
        }
        !bvh.any_face_in(&slabs[..count], &mut |face| !self.misses(&bvh.mesh().triangle(face as usize)))
    }
}

#[inline]
fn extent(points: &[Vec3], axis: Vec3) -> [f64; 2] {
    let mut extent = [f64::INFINITY, f64::NEG_INFINITY];
    for along in points.iter().map(|point| point.dot(axis)) {
        extent[0] = if along < extent[0] { along } else { extent[0] };
        extent[1] = if along > extent[1] { along } else { extent[1] };
    }
    extent
}
