//! Cutting a terrain to a boundary, without changing its surface.
//!
//! 1. Keep or drop each face that the boundary does not touch.
//! 2. Make one constrained triangulation, in plan, of the boundary and the edges of the faces that it does touch.
//! 3. Keep those of its triangles that lie inside the boundary and on such a face, and lift them onto that face.

use std::collections::HashMap;

use rayon::prelude::*;

use super::region::Boundary;
use crate::geom::{Aabb, Mesh, Triangle, Vec3};
use crate::index::Bvh;
use crate::mesh::crop::compacted;
use crate::terrain::delaunay::{Terrain, TerrainError};
use crate::terrain::height::interpolate;
use crate::terrain::predicates::{Xy, orient};

/// The fewest faces that are worth a thread.
const SHARD: usize = 1 << 12;
/// Places that are this share of the coordinates apart may be one, but for the rounding of crossings.
const ROUNDING: f64 = 256.0 * f64::EPSILON;
/// Heights at one place that differ by less than this share of the terrain's size are one, and no wall.
const SAME_HEIGHT: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Inside,
    Outside,
    Touched,
}

/// How far `at` lies to the left of a line.
fn offset([from, to]: [Xy; 2], at: Xy) -> f64 {
    orient(from, to, at) / Vec3::from_xy(from).distance(Vec3::from_xy(to))
}

impl Boundary {
    /// The part of a terrain that lies inside, with faces split where an outline crosses them. The mesh must have no
    /// overhang, and faces that run counter-clockwise from above. Its vertices keep their order, and new ones follow.
    pub fn clip(&self, mesh: &Mesh) -> Result<Mesh, TerrainError> {
        let bounds = mesh.bounds();
        let rounding = ROUNDING * bounds.min.abs().max(bounds.max.abs()).in_plan().max_element();
        let faces = (0..mesh.faces().len()).into_par_iter().with_min_len(SHARD);
        let fates: Vec<Fate> = faces.map(|face| self.fate(&mesh.triangle(face), rounding)).collect();
        let with_fate = |wanted: Fate| mesh.faces().iter().zip(&fates).filter(move |(_, fate)| **fate == wanted);
        let mut faces: Vec<[u32; 3]> = with_fate(Fate::Inside).map(|(&face, _)| face).collect();
        let touched: Vec<[u32; 3]> = with_fate(Fate::Touched).map(|(&face, _)| face).collect();

        let mut vertices = mesh.vertices().to_vec();
        // The vertices at each place in plan, of which a wall has several.
        let mut stacks: HashMap<[u64; 2], Vec<u32>> = HashMap::new();
        let key = |point: Vec3| point.xy().map(|value| (value + 0.0).to_bits());
        for &corner in touched.as_flattened() {
            let stack = stacks.entry(key(vertices[corner as usize])).or_default();
            stack.extend((!stack.contains(&corner)).then_some(corner));
        }
        let same_height = SAME_HEIGHT * bounds.size().max_element();
        for piece in self.pieces(&compacted(mesh.vertices(), touched).0, rounding)? {
            faces.push(piece.0.map(|corner| {
                let stack = stacks.entry(key(corner)).or_default();
                let is_same = |&vertex: &u32| (vertices[vertex as usize].z - corner.z).abs() <= same_height;
                stack.iter().copied().find(is_same).unwrap_or_else(|| {
                    stack.push(vertices.len() as u32);
                    vertices.push(corner);
                    vertices.len() as u32 - 1
                })
            }));
        }
        Ok(compacted(&vertices, faces).0)
    }

    #[inline]
    fn fate(&self, triangle: &Triangle, rounding: f64) -> Fate {
        let own = triangle.bounds().grown(rounding);
        if (0..2).any(|axis| own.min[axis] > self.bounds.max[axis] || own.max[axis] < self.bounds.min[axis]) {
            return Fate::Outside;
        }
        let meets = |side: [Xy; 2]| {
            let offsets = triangle.0.map(|corner| offset(side, corner.xy()));
            offsets.iter().any(|&offset| offset <= rounding) && offsets.iter().any(|&offset| offset >= -rounding)
        };
        let middle = triangle.centroid();
        if self.sides_near(own).any(meets) {
            Fate::Touched
        } else if self.contains(middle.x, middle.y) {
            Fate::Inside
        } else {
            Fate::Outside
        }
    }

    /// The triangles that cover what lies inside of these faces.
    fn pieces(&self, patch: &Mesh, rounding: f64) -> Result<Vec<Triangle>, TerrainError> {
        let flat: Vec<Vec3> = patch.vertices().iter().map(|&vertex| vertex.in_plan()).collect();
        let flat = Mesh::trusted(flat, patch.faces().to_vec());
        let mut overlay = Terrain::from_points(flat.vertices())?;
        let reach = flat.bounds().grown(rounding);
        let near = self
            .sides
            .iter()
            .map(|side| side.ends.map(Vec3::from_xy))
            .filter(|&ends| Aabb::around(ends).overlaps(reach));
        // A shared edge goes in once: crossings move it by a rounding, so a second copy would not lie on the first.
        let mut edges: Vec<[u64; 4]> = flat.triangles().flat_map(|face| face.edges()).chain(near).map(bits).collect();
        edges.sort_unstable();
        edges.dedup();
        for [x, y, other_x, other_y] in edges.into_iter().map(|edge| edge.map(f64::from_bits)) {
            overlay.insert_edges(&[Vec3::from_xy([x, y]), Vec3::from_xy([other_x, other_y])])?;
        }

        let tree = Bvh::new(flat);
        let lifted = |(_, piece): (_, Triangle)| {
            let middle = Some(piece.centroid()).filter(|middle| self.contains(middle.x, middle.y))?;
            let holds = |face: &Triangle| {
                let is_left = |[from, to]: [Vec3; 2]| orient(from.xy(), to.xy(), middle.xy()) >= 0.0;
                face.area_normal().z > 0.0 && face.edges().into_iter().all(is_left)
            };
            let mut under = None;
            tree.faces_in(Aabb::new(middle, middle), |face| {
                under = under.or(Some(patch.triangle(face as usize)).filter(holds))
            });
            let face = under?;
            Some(Triangle(piece.0.map(|corner| Vec3 { z: height_on(&face, corner.xy(), rounding), ..corner })))
        };
        Ok(overlay.triangles().filter_map(lifted).collect())
    }
}

/// The same key for an edge in either direction.
fn bits(edge: [Vec3; 2]) -> [u64; 4] {
    let [from, to] = edge.map(|end| end.xy().map(|value| (value + 0.0).to_bits()));
    let [[x, y], [other_x, other_y]] = [from.min(to), from.max(to)];
    [x, y, other_x, other_y]
}

/// The height of a face at a place that is on it but for rounding. Along an edge only that edge counts, so that the
/// faces on both sides agree.
fn height_on(face: &Triangle, at: Xy, rounding: f64) -> f64 {
    let edges = face.edges();
    let offsets = edges.map(|edge| offset(edge.map(Vec3::xy), at).abs());
    let nearest = (0..3).min_by(|&a, &b| offsets[a].total_cmp(&offsets[b])).unwrap_or(0);
    if let Some(corner) = face.0.iter().find(|&&corner| corner.xy() == at) {
        corner.z
    } else if offsets[nearest] <= rounding {
        let [from, to] = edges[nearest];
        let along = (to - from).in_plan();
        from.z + (to.z - from.z) * ((Vec3::from_xy(at) - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)
    } else {
        interpolate(face.0, at)
    }
}
