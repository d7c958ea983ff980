//! Wall thickness along the inward normal (the ray method), exact over whole faces.
//!
//! A ray counts if it leaves the solid squarely: through a face within 45° of opposite, or through the tip of a notch,
//! which the least rounding would turn into such a face. So a sharp edge is no thin wall, and a groove is.
//!
//! 1. All rays of a face fill a prism. Walk the BVH for the faces in it that look the other way.
//! 2. Clip each to the prism. The rays' length is linear over what is left, so the least is at a corner.
//! 3. Cast that one ray, and count its crossings, to see that it really leaves the solid there. If a face that does
//!    not count is in its way, halve what is left to find the shortest ray beside that.

use std::f64::consts::FRAC_1_SQRT_2;

use rayon::prelude::*;

use crate::geom::{ConvexPolygon, Triangle, Vec3};
use crate::index::Bvh;
use crate::index::bvh::Node;

/// The cosine of 45°, and a trace more, so that rounding makes no wall of an edge of just that angle.
const SQUARE: f64 = FRAC_1_SQRT_2 + 1e-4;
/// A notch's tip is felt with a ball whose radius is this share of the ray's length.
const BALL: f64 = 0.02;
/// A ray is cast this share of the way from its corner to the middle of the clipped face, to be clear of all edges.
const INSET: f64 = 0.01;
/// A face that is partly hidden is halved so often, which finds the outline to about a thirtieth of its width.
const HALVINGS: u32 = 10;
/// Rays that meet a face at a smaller cosine than this slide along it.
const GRAZING: f64 = 1e-3;
/// Rays that end on a face are sought at most this steeply beside it, as a cosine: about 81°.
const WIDEST: f64 = 0.15;
/// Lengths below this share of the mesh's size are the rounding of a 32-bit file, or seams between abutting shells.
const ROUNDING: f64 = 5e-6;

/// A ray through a wall, from one side to the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thickness {
    pub distance: f64,
    /// Its end on the face that was asked about.
    pub from: Vec3,
    /// The unit vector from there through the wall.
    pub through: Vec3,
    /// The face on the other side.
    pub behind: u32,
}

/// Which rays belong to a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rays {
    /// Those that start on it. Over all faces that is every ray.
    Starting,
    /// Also those that end on it: all that change when it moves.
    StartingOrEnding,
}

/// The shortest ray of a face of a mesh that is wound outward, if that is shorter than `limit`.
pub(crate) fn thickness(bvh: &Bvh, face: usize, rays: Rays, limit: f64) -> Option<Thickness> {
    face_thickness(bvh, bvh.mesh().triangle(face), rays, limit)
}

/// The same for a triangle that lies on the mesh's surface.
pub(crate) fn face_thickness(bvh: &Bvh, face: Triangle, rays: Rays, limit: f64) -> Option<Thickness> {
    let mut search = Search { walls: Walls::new(bvh), prism: Prism::behind(face)?, limit, best: None };
    search.starting();
    // Without a bound, as on an open scan with nothing behind it, all of the mesh would be searched.
    if rays == Rays::StartingOrEnding && search.limit.is_finite() {
        search.ending_under(bvh.root());
    }
    search.best
}

/// The shortest ray of any of these triangles, which lie on the mesh's surface.
pub(crate) fn least_thickness(bvh: &Bvh, faces: &[Triangle], rays: Rays) -> Option<Thickness> {
    let thinner = |least: Option<Thickness>, face: &Triangle, rays: Rays| {
        face_thickness(bvh, *face, rays, least.map_or(f64::INFINITY, |least| least.distance)).or(least)
    };
    let least_of = |bound: Option<Thickness>, rays: Rays| {
        let runs = faces.par_chunks(256).map(|run| run.iter().fold(bound, |least, face| thinner(least, face, rays)));
        runs.flatten_iter().collect::<Vec<_>>().into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    };
    // A few faces set a bound that makes the search from all the others short.
    let few = faces.iter().step_by(faces.len() / 256 + 1);
    let least = least_of(few.fold(None, |least, face| thinner(least, face, Rays::Starting)), Rays::Starting);
    if rays == Rays::Starting { least } else { least_of(Some(least?), rays) }
}

/// The length of one ray from a point of the surface, if it counts. The mesh must have no faces inside its solid.
pub(crate) fn thickness_along(bvh: &Bvh, from: Vec3, inward: Vec3) -> Option<f64> {
    let skip = Walls::new(bvh).rounding;
    let (face, length) = bvh.first_hit(from + inward * skip, inward, f64::INFINITY)?;
    (bvh.mesh().triangle(face as usize).area_normal().normalized()?.dot(inward) > SQUARE).then_some(length + skip)
}

/// The rays of a face.
struct Prism {
    face: Triangle,
    inward: Vec3,
    /// For each edge, a vector square to it and to the rays, toward the face's middle.
    sides: [Vec3; 3],
}

impl Prism {
    fn behind(face: Triangle) -> Option<Self> {
        let normal = face.area_normal().normalized()?;
        let [a, b, c] = face.0;
        Some(Self { face, inward: -normal, sides: [normal.cross(b - a), normal.cross(c - b), normal.cross(a - c)] })
    }

    #[inline]
    fn depth(&self, point: Vec3) -> f64 {
        (point - self.face.0[0]).dot(self.inward)
    }

    fn shallowest(&self, points: impl Iterator<Item = Vec3>) -> Option<Vec3> {
        points.min_by(|&a, &b| self.depth(a).total_cmp(&self.depth(b)))
    }
}

/// A mesh as the walls that rays go through.
#[derive(Clone, Copy)]
struct Walls<'a> {
    bvh: &'a Bvh,
    rounding: f64,
}

impl<'a> Walls<'a> {
    fn new(bvh: &'a Bvh) -> Self {
        Self { bvh, rounding: ROUNDING * bvh.bounds().size().length() }
    }

    /// Where the shortest of the prism's rays that count leaves through `exit`, if it is shorter than `limit`.
    fn shortest(&self, prism: &Prism, exit: Triangle, limit: f64) -> Option<Vec3> {
        let area_normal = exit.area_normal();
        let facing = area_normal.dot(prism.inward);
        if facing <= 0.0 || exit.0.iter().all(|&corner| prism.depth(corner) >= limit) {
            return None;
        }
        let cosine = Some(facing / area_normal.length()).filter(|&cosine| cosine > GRAZING)?;
        let mut polygon = ConvexPolygon::new(exit);
        (0..3).for_each(|k| polygon.clip(|point| (point - prism.face.0[k]).dot(prism.sides[k])));
        polygon.clip(|point| prism.depth(point));
        // A face that only touches the prism's side is met by no ray.
        if polygon.corners().len() < 3
            || polygon.area_normal().length() * cosine <= self.rounding * polygon.sphere().radius
        {
            return None;
        }
        if cosine > SQUARE {
            return self.shortest_in_sight(prism, &polygon, limit, HALVINGS);
        }
        let is_tip = |&corner: &Vec3| {
            prism.depth(corner) < limit
                && self.is_notch(corner, prism.inward, prism.depth(corner))
                && self.leaves_at(prism, corner.lerp(polygon.center(), INSET))
        };
        prism.shallowest(polygon.corners().iter().copied().filter(is_tip))
    }

    /// The shallowest point of a polygon in the prism that no other face hides, if it is less deep than `limit`.
    fn shortest_in_sight(&self, prism: &Prism, polygon: &ConvexPolygon, limit: f64, halvings: u32) -> Option<Vec3> {
        let corners = polygon.corners().iter().copied();
        let is_in_sight = |place: &Vec3| self.leaves_at(prism, place.lerp(polygon.center(), INSET));
        let first = prism.shallowest(corners.clone()).filter(|&first| prism.depth(first) < limit)?;
        if is_in_sight(&first) {
            return Some(first);
        }
        let seen = prism.shallowest(corners.chain([polygon.center()]).filter(is_in_sight))?;
        let mut best = Some(seen).filter(|&seen| prism.depth(seen) < limit);
        for half in polygon.halves().iter().filter(|_| halvings > 0) {
            best = self
                .shortest_in_sight(prism, half, best.map_or(limit, |best| prism.depth(best)), halvings - 1)
                .or(best);
        }
        best
    }

    /// Whether the surface about `exit` keeps out of the cone of 45° around a ray of this length that ends there.
    fn is_notch(&self, exit: Vec3, inward: Vec3, length: f64) -> bool {
        let radius = BALL * length;
        radius > self.rounding && self.bvh.nearest(exit - inward * radius, SQUARE * radius).is_none()
    }

    /// Whether the prism's ray to `exit` stays in the solid until there, and no other shell goes on beyond.
    fn leaves_at(&self, prism: &Prism, exit: Vec3) -> bool {
        let length = prism.depth(exit);
        let mut crossings = Vec::new();
        let margin = self.rounding.min(length / 4.0);
        self.bvh.crossings(exit - prism.inward * length, prism.inward, margin..=length + margin, |face, along| {
            let leaves = self.bvh.mesh().triangle(face as usize).area_normal().dot(prism.inward) > 0.0;
            // Entries go first, so that shells that abut are one.
            crossings.push(if leaves { (along + margin, -1) } else { (along, 1) });
        });
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut shells = 1;
        let outside = crossings.iter().find(|crossing| {
            shells += crossing.1;
            shells == 0
        });
        outside.is_some_and(|crossing| crossing.0 >= length)
    }
}

struct Search<'a> {
    walls: Walls<'a>,
    prism: Prism,
    limit: f64,
    best: Option<Thickness>,
}

impl Search<'_> {
    fn starting(&mut self) {
        let bvh = self.walls.bvh;
        bvh.faces_in_prism(self.prism.face, self.prism.inward, self.limit, &mut |face| {
            if let Some(exit) = self.walls.shortest(&self.prism, bvh.mesh().triangle(face as usize), self.limit) {
                let distance = self.prism.depth(exit);
                let through = self.prism.inward;
                self.keep(Thickness { distance, from: exit - through * distance, through, behind: face });
            }
            self.limit
        });
    }

    fn ending_under(&mut self, node: Node) {
        let bvh = self.walls.bvh;
        let own = self.prism.face;
        if node.level == 0 {
            for &face in bvh.faces(node.index) {
                let other = bvh.mesh().triangle(face as usize);
                let prism = Some(other).filter(|other| other.area_normal().dot(self.prism.inward) > 0.0);
                let Some(prism) = prism.and_then(Prism::behind) else { continue };
                if let Some(from) = self.walls.shortest(&prism, own, self.limit) {
                    self.keep(Thickness { distance: prism.depth(from), from, through: -prism.inward, behind: face });
                }
            }
            return;
        }
        let sphere = ConvexPolygon::new(own).sphere();
        for child in bvh.children(node) {
            let bounds = bvh.node_bounds(child);
            let distance = bounds.distance_squared(sphere.center).sqrt() - sphere.radius;
            let depth = self.prism.depth(bounds.center()) + self.prism.inward.abs().dot(bounds.size()) / 2.0;
            if distance < self.limit && depth > WIDEST * distance.max(0.0) {
                self.ending_under(child);
            }
        }
    }

    fn keep(&mut self, found: Thickness) {
        self.limit = found.distance.max(0.0);
        self.best = Some(Thickness { distance: self.limit, ..found });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Aabb, Mesh, Pose, Rotation, shapes};
    use crate::mesh::refine;
    use crate::random::Random;

    /// The prism of an outline that runs counter-clockwise in x and z, without its ends.
    fn extruded(outline: &[[f64; 2]]) -> Bvh {
        let point = |column: u32, row: u32| {
            let [x, z] = outline[row as usize % outline.len()];
            Vec3::new(x, 10.0 * f64::from(column), z)
        };
        Bvh::new(shapes::sheet(2, outline.len() as u32 + 1, point).unwrap())
    }

    fn least(bvh: &Bvh) -> Option<f64> {
        least_thickness(bvh, &bvh.mesh().triangles().collect::<Vec<_>>(), Rays::Starting).map(|wall| wall.distance)
    }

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
                let found = |limit: f64| thickness(&bvh, face, Rays::StartingOrEnding, limit);
                assert!((found(f64::INFINITY).unwrap().distance - across).abs() < 1e-9);
                assert!(found(across - 1e-6).is_none());
            }
        }
    }

    #[test]
    fn no_single_ray_is_shorter_than_its_face_s_least() {
        let mut random = Random::new(6);
        let (vertices, faces) = shapes::sphere(Vec3::ZERO, 1.0, 12).unwrap().into_parts();
        let lumpy = |point: Vec3| Vec3::new(point.x, point.y, point.z * 0.4) * random.between(0.95, 1.05);
        let bvh = Bvh::new(Mesh::new(vertices.into_iter().map(lumpy).collect(), faces).unwrap());
        let mut compared = 0;
        for (face, triangle) in bvh.mesh().triangles().enumerate() {
            let Some(normal) = triangle.area_normal().normalized() else { continue };
            let starts = (0..60).map(|_| triangle.point_at([random.between(0.0, 1.0), random.between(0.0, 1.0)]));
            let Some(sampled) = starts.filter_map(|from| thickness_along(&bvh, from, -normal)).reduce(f64::min) else {
                continue;
            };
            let exact = thickness(&bvh, face, Rays::Starting, f64::INFINITY).unwrap().distance;
            assert!((sampled - 0.15..sampled + 2e-3).contains(&exact), "{exact} against {sampled}");
            compared += 1;
        }
        assert!(compared > 200);
    }

    #[test]
    fn the_tree_finds_the_ray_that_trying_every_face_finds() {
        let mut random = Random::new(7);
        let (vertices, faces) = shapes::sphere(Vec3::ZERO, 1.0, 10).unwrap().into_parts();
        let lumpy = |point: Vec3| point * random.between(0.97, 1.03) + Vec3::splat(1e5);
        let bvh = Bvh::new(Mesh::new(vertices.into_iter().map(lumpy).collect(), faces).unwrap());
        let mut found = 0;
        for prism in bvh.mesh().triangles().filter_map(Prism::behind) {
            let limit = random.between(1.8, 2.1);
            let exits = bvh.mesh().triangles().filter_map(|exit| Walls::new(&bvh).shortest(&prism, exit, limit));
            let plain = exits.map(|exit| prism.depth(exit)).reduce(f64::min);
            assert_eq!(face_thickness(&bvh, prism.face, Rays::Starting, limit).map(|wall| wall.distance), plain);
            found += usize::from(plain.is_some());
        }
        assert!(found > 50);
    }

    #[test]
    fn a_sharp_edge_is_no_thin_wall_but_a_groove_and_a_blade_are() {
        let chisel = extruded(&[[0.0, 0.0], [9.0, 0.0], [9.0, 3.0], [2.5, 3.0]]);
        assert!((least(&chisel).unwrap() - 3.0).abs() < 1e-9);
        let grooved = extruded(&[[0.0, 0.0], [4.7, 0.0], [5.0, 2.3], [5.3, 0.0], [9.0, 0.0], [9.0, 3.0], [0.0, 3.0]]);
        assert!((least(&grooved).unwrap() - 0.7).abs() < 1e-9);
        let groove_side = thickness(&grooved, 2, Rays::StartingOrEnding, 3.0).unwrap();
        assert!((groove_side.distance - 0.7).abs() < 1e-9);
        assert!(least(&extruded(&[[0.0, 0.0], [9.0, 0.0], [9.0, 3.0]])).unwrap() < 1e-9);
    }
}
