//! Wall thickness: the least distance from anywhere on a face to the surface behind it.
//!
//! The BVH is walked nearest first, within a cone behind the face. A face there counts if it looks the other way and
//! the line between the nearest points of the two meets the surface squarely. So a ridge or a groove between vertices
//! is found, while the side wall at a square edge, which is near but meets no such line, makes nothing thin.
//!
//! A search without a limit also skips the nodes that no such line can meet, by a hierarchy of normal cones (Johnson
//! and Cohen, 2001).

use rayon::prelude::*;

use crate::geom::{Aabb, Triangle, Vec3};
use crate::index::Bvh;
use crate::index::bvh::Node;

/// The cosine of the cone's half angle. At a half, a wedge of less than 60° is a thin wall.
const CONE: f64 = 0.5;
/// Faces look the other way if the cosine between the normals is below this, which rounding leaves square ones above.
const OPPOSED: f64 = -1e-3;
/// A line meets an edge or a corner squarely if a ball this share of its length, resting on its end, touches nothing
/// else.
const BALL: f64 = 0.02;
/// The ball may sink in a little, which lets the line be this many radians off square.
const ASKEW: f64 = 0.045;

/// How thick a wall is behind a face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thickness {
    pub distance: f64,
    /// The unit vector through the wall, from the face.
    pub through: Vec3,
    /// The face on the other side.
    pub behind: u32,
}

/// The thickness behind a face of a mesh that is wound outward, if it is less than `limit`.
pub(crate) fn thickness(bvh: &Bvh, face: usize, limit: f64) -> Option<Thickness> {
    search(bvh, &[], face, limit)
}

/// The least thickness behind any of these faces.
pub(crate) fn least_thickness(bvh: &Bvh, faces: &[usize]) -> Option<f64> {
    let cones = if faces.is_empty() { Vec::new() } else { normal_cones(bvh) };
    let thinner = |least: f64, &face: &usize| search(bvh, &cones, face, least).map_or(least, |wall| wall.distance);
    // A few faces set a bound that makes the search from all the others short.
    let bound = faces.iter().step_by(faces.len().div_ceil(64).max(1)).fold(f64::INFINITY, thinner);
    let least = faces.par_chunks(256).map(|faces| faces.iter().fold(bound, thinner)).reduce(|| bound, f64::min);
    least.is_finite().then_some(least)
}

/// The unit vectors that are no farther than `spread` from `axis`.
#[derive(Clone, Copy)]
struct NormalCone {
    axis: Vec3,
    spread: f64,
}

impl NormalCone {
    fn around(cones: impl Iterator<Item = Self> + Clone) -> Self {
        let axis = cones.clone().map(|cone| cone.axis).sum::<Vec3>().normalized().unwrap_or_default();
        let spread = cones.map(|cone| cone.axis.distance(axis) + cone.spread).fold(0.0, f64::max);
        // What lies between normals that are more than a right angle from the axis can point anywhere.
        Self { axis, spread: if spread < std::f64::consts::SQRT_2 { spread } else { 2.0 } }
    }
}

/// For each node of each level, a cone around the normals of its faces and of their edges and corners.
fn normal_cones(bvh: &Bvh) -> Vec<Vec<NormalCone>> {
    let mesh = bvh.mesh();
    let mut at_vertices: Vec<_> =
        mesh.vertex_normals().into_iter().map(|axis| NormalCone { axis, spread: 0.0 }).collect();
    for (corners, triangle) in mesh.faces().iter().zip(mesh.triangles()) {
        let Some(normal) = triangle.area_normal().normalized() else { continue };
        for &vertex in corners {
            let cone = &mut at_vertices[vertex as usize];
            cone.spread = cone.spread.max(cone.axis.distance(normal));
        }
    }
    let of_batch = |faces: &[u32]| {
        let corners = faces.iter().flat_map(|&face| mesh.faces()[face as usize]);
        NormalCone::around(corners.map(|vertex| at_vertices[vertex as usize]))
    };
    let batches: Vec<_> = bvh.arranged_faces().chunks(8).map(of_batch).collect();
    let parents = |level: &Vec<NormalCone>| {
        (level.len() > 1).then(|| level.chunks(8).map(|cones| NormalCone::around(cones.iter().copied())).collect())
    };
    std::iter::successors(Some(batches), parents).collect()
}

/// `cones` may be empty.
fn search(bvh: &Bvh, cones: &[Vec<NormalCone>], face: usize, limit: f64) -> Option<Thickness> {
    let triangle = bvh.mesh().triangle(face);
    let center = triangle.centroid();
    let mut search = Search {
        bvh,
        cones,
        triangle,
        normal: triangle.area_normal().normalized()?,
        center,
        radius: triangle.0.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max),
        limit,
        best: None,
    };
    search.under(bvh.root());
    search.best
}

struct Search<'a> {
    bvh: &'a Bvh,
    cones: &'a [Vec<NormalCone>],
    triangle: Triangle,
    normal: Vec3,
    /// The sphere around the face.
    center: Vec3,
    radius: f64,
    limit: f64,
    best: Option<Thickness>,
}

impl Search<'_> {
    fn under(&mut self, node: Node) {
        if node.level == 0 {
            return self.bvh.faces(node.index).iter().for_each(|&face| self.try_face(face));
        }
        let mut children = [(f64::INFINITY, node); 8];
        for (slot, child) in children.iter_mut().zip(self.bvh.children(node)) {
            let bounds = self.bvh.node_bounds(child);
            let distance = bounds.distance_squared(self.center).sqrt() - self.radius;
            let depth = self.normal.dot(self.center - bounds.center()) + self.normal.abs().dot(bounds.size()) / 2.0;
            if distance < self.limit && depth > CONE * distance.max(0.0) && self.may_meet_squarely(child, bounds) {
                *slot = (distance, child);
            }
        }
        children.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (distance, child) in children {
            if distance < self.limit {
                self.under(child);
            }
        }
    }

    fn may_meet_squarely(&self, node: Node, bounds: Aabb) -> bool {
        let Some(level) = self.cones.get(node.level as usize) else { return true };
        let cone = level[node.index as usize];
        let toward = bounds.center() - self.center;
        // The unit vectors from the face to the box lie within twice this of the one between their middles.
        let sine = (self.radius + bounds.size().length() / 2.0) / toward.length();
        toward.normalized().is_none_or(|toward| toward.distance(cone.axis) <= cone.spread + 2.0 * sine + ASKEW)
    }

    fn try_face(&mut self, face: u32) {
        let other = self.bvh.mesh().triangle(face as usize);
        let other_normal = other.area_normal();
        if self.normal.dot(other_normal) >= OPPOSED * other_normal.length()
            || other.closest_point(self.center).distance(self.center) - self.radius >= self.limit
        {
            return;
        }
        let [near, far] = self.triangle.closest_points(&other);
        let distance = near.distance(far);
        if distance <= self.bvh.slack() || distance >= self.limit {
            return;
        }
        let through = (far - near) / distance;
        let radius = BALL * distance;
        let is_square = || {
            other_normal.dot(through) > ASKEW.cos() * other_normal.length()
                || self.bvh.nearest(far - through * radius, ASKEW.cos() * radius).is_none()
        };
        if -self.normal.dot(through) > CONE && is_square() {
            self.limit = distance;
            self.best = Some(Thickness { distance, through, behind: face });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Mesh, Pose, Rotation, shapes};
    use crate::mesh::refine;
    use crate::random::Random;

    #[test]
    fn a_block_is_as_thick_at_its_edges_as_in_the_middle() {
        let mut random = Random::new(5);
        for _ in 0..5 {
            let size = random.point(1.0, 3.0);
            let block = shapes::cuboid(Aabb::new(Vec3::ZERO, size)).unwrap();
            let block = refine(&block, 300, |_| true).mesh;
            let turn = Pose::new(Rotation::about(random.direction(), 50.0), random.point(-9.0, 9.0));
            let bvh = Bvh::new(block.posed(turn));
            for (face, triangle) in block.triangles().enumerate() {
                let across = size[triangle.area_normal().abs().max_axis()];
                assert!((thickness(&bvh, face, f64::INFINITY).unwrap().distance - across).abs() < 1e-9);
                assert!(thickness(&bvh, face, across - 1e-6).is_none());
            }
        }
    }

    #[test]
    fn normal_cones_hide_no_wall() {
        let mut random = Random::new(6);
        let (vertices, faces) = shapes::sphere(Vec3::ZERO, 1.0, 12).unwrap().into_parts();
        let lumpy = |point: Vec3| Vec3::new(point.x, point.y, point.z * 0.4) * random.between(0.9, 1.1);
        let bvh = Bvh::new(Mesh::new(vertices.into_iter().map(lumpy).collect(), faces).unwrap());
        for face in (0..bvh.mesh().faces().len()).step_by(5) {
            let plain = thickness(&bvh, face, f64::INFINITY).map(|wall| wall.distance);
            assert_eq!(least_thickness(&bvh, &[face]), plain);
        }
    }

    #[test]
    fn a_steep_ridge_is_found_between_the_corners() {
        let top = [[-5.0, -5.0, 0.0], [5.0, -5.0, 0.0], [0.0, 5.0, 0.0]];
        let ridge = [[0.0, -9.0, -0.7], [0.0, 9.0, -0.7], [-0.3, 0.0, -3.0], [0.3, 0.0, -3.0]];
        let vertices = top.into_iter().chain(ridge).map(Vec3::from).collect();
        let bvh = Bvh::new(Mesh::new(vertices, vec![[0, 1, 2], [4, 3, 5], [3, 4, 6]]).unwrap());
        assert!((thickness(&bvh, 0, 9.0).unwrap().distance - 0.7).abs() < 1e-12);
    }
}
