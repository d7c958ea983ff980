//! The surface that is being adjusted: the part's faces, split where the work is, and where their vertices are now.

use std::collections::{BTreeSet, BinaryHeap};
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::geom::{Mesh, Triangle, Vec3};
use crate::index::Bvh;
use crate::mesh::adjacency::{HalfEdges, VertexFaces, ends};
use crate::mesh::{Refinement, refine_delaunay};
use crate::query::PreparedMesh;
use crate::query::self_intersection::faces_crossing;
use crate::union_find::UnionFind;

/// Splitting ends after this many faces, which bounds time and memory. Faces that stay coarse move whole.
const MAX_ADDED_FACES: usize = 1_000_000;

pub(super) struct Surface<'a> {
    pub part: &'a PreparedMesh,
    /// The part's shape as given, on the faces that it has now.
    pub rest: Refinement,
    pub positions: Vec<Vec3>,
    /// Whether a vertex is on an open border or on the underside, and so stays unless it has to move.
    pub pinned: Vec<bool>,
    /// For each face of the part.
    underside: Vec<bool>,
    /// The part came in 32 bits. It stays so, and what is proved of it then holds for its file too.
    single_precision: bool,
    rounding: f64,
    keeps_edges: bool,
    fans: VertexFaces,
    half_edges: HalfEdges,
    bvh: OnceLock<Bvh>,
    overlaps: BTreeSet<[u32; 2]>,
}

fn in_32_bits(point: Vec3) -> Vec3 {
    point.to_array().map(|value| f64::from(value as f32)).into()
}

impl<'a> Surface<'a> {
    /// `direction` is the way to the opposing part, from which the underside looks away.
    pub fn new(part: &'a PreparedMesh, direction: Vec3, rounding: f64, keeps_edges: bool) -> Self {
        let mesh = part.mesh();
        let half_edges = HalfEdges::new(mesh.faces(), mesh.vertices().len());
        let farthest = part.bvh.bounds().min.abs().max(part.bvh.bounds().max.abs()).max_element();
        let mut surface = Self {
            part,
            rest: Refinement::none(mesh),
            positions: mesh.vertices().to_vec(),
            pinned: Vec::new(),
            underside: underside(part, &half_edges, direction),
            single_precision: farthest * f64::from(f32::EPSILON) / 2.0 <= rounding
                && mesh.vertices().iter().all(|&vertex| in_32_bits(vertex) == vertex),
            rounding,
            keeps_edges,
            fans: VertexFaces::new(mesh),
            half_edges,
            bvh: OnceLock::from(Bvh::clone(&part.bvh)),
            overlaps: overlapping_shells(part),
        };
        surface.pin();
        surface
    }

    fn pin(&mut self) {
        let faces = self.rest.mesh.faces();
        self.pinned = vec![false; self.positions.len()];
        for half_edge in 0..3 * faces.len() {
            let source = self.rest.source_faces[half_edge / 3];
            if self.half_edges.sharing[half_edge] == 1 || self.underside[source as usize] {
                ends(faces, half_edge).into_iter().for_each(|vertex| self.pinned[vertex as usize] = true);
            }
        }
    }

    /// Splits faces, judged by their shape at rest. Returns the old face of each new one, unless none was split.
    pub fn refine(&mut self, too_coarse: impl Fn(usize, &Triangle) -> bool + Sync) -> Option<Vec<u32>> {
        let added = self.faces().len() - self.part.mesh().faces().len();
        let moved = (0..self.positions.len()).map(|vertex| self.has_moved(vertex)).collect();
        let room = MAX_ADDED_FACES.saturating_sub(added);
        let groups = self.keeps_edges.then_some(&self.rest.source_faces[..]);
        let step = refine_delaunay(&self.rest.mesh, room, 2.0 * self.rounding, moved, groups, too_coarse);
        if step.between.is_empty() {
            return None;
        }
        let known = self.positions.len();
        step.interpolate(&mut self.positions, |a, b| a * 0.5 + b * 0.5);
        let (mut vertices, faces) = step.mesh.into_parts();
        if self.single_precision {
            let new = vertices[known..].iter_mut().chain(&mut self.positions[known..]);
            new.for_each(|point| *point = in_32_bits(*point));
        }
        self.half_edges = HalfEdges::new(&faces, vertices.len());
        self.rest.mesh = Mesh::trusted(vertices, faces);
        self.rest.between.extend(step.between);
        self.rest.source_faces = step.source_faces.iter().map(|&face| self.rest.source_faces[face as usize]).collect();
        self.fans = VertexFaces::new(&self.rest.mesh);
        self.bvh = OnceLock::new();
        self.pin();
        Some(step.source_faces)
    }

    /// Whether no more faces may be added.
    pub fn is_full(&self) -> bool {
        self.faces().len() >= self.part.mesh().faces().len() + MAX_ADDED_FACES
    }

    /// Puts the vertices where the mesh of `bvh` has them.
    pub fn move_to(&mut self, bvh: Bvh) {
        self.positions = bvh.mesh().vertices().to_vec();
        self.bvh = OnceLock::from(bvh);
    }

    /// The surface as it is now.
    pub fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| Bvh::new(Mesh::trusted(self.positions.clone(), self.faces().to_vec())))
    }

    /// The nearest position that the part's precision can hold.
    pub fn rounded(&self, point: Vec3) -> Vec3 {
        if self.single_precision { in_32_bits(point) } else { point }
    }

    pub fn faces(&self) -> &[[u32; 3]] {
        self.rest.mesh.faces()
    }

    pub fn corners(&self, face: usize) -> [usize; 3] {
        self.faces()[face].map(|vertex| vertex as usize)
    }

    /// A face, with the vertices at `positions`.
    pub fn triangle(&self, face: usize, positions: &[Vec3]) -> Triangle {
        Triangle(self.corners(face).map(|vertex| positions[vertex]))
    }

    /// From a vertex's place at rest to where it is now.
    pub fn displacement(&self, vertex: usize) -> Vec3 {
        self.positions[vertex] - self.rest.mesh.vertices()[vertex]
    }

    pub fn has_moved(&self, vertex: usize) -> bool {
        self.displacement(vertex) != Vec3::ZERO
    }

    pub fn faces_around(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.fans.around(vertex).iter().map(|&face| face as usize)
    }

    /// The faces that have one of these vertices, in order.
    pub fn faces_around_any(&self, vertices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut faces: Vec<usize> = vertices.into_iter().flat_map(|vertex| self.faces_around(vertex)).collect();
        faces.sort_unstable();
        faces.dedup();
        faces
    }

    /// The faces across those edges that only two share.
    pub fn faces_beside(&self, face: usize) -> impl Iterator<Item = usize> + '_ {
        let shared = (3 * face..3 * face + 3).filter(|&half_edge| self.half_edges.sharing[half_edge] == 2);
        shared.map(|half_edge| self.half_edges.twins[half_edge] as usize / 3)
    }

    /// The other corners of the faces around a vertex; most come twice.
    pub fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.faces_around(vertex).flat_map(|face| self.corners(face)).filter(move |&corner| corner != vertex)
    }

    /// The sum of the area normals around a vertex.
    pub fn area_normal(&self, vertex: usize) -> Vec3 {
        self.faces_around(vertex).map(|face| self.triangle(face, &self.positions).area_normal()).sum()
    }

    /// The shell of the part that a face belongs to.
    pub fn shell(&self, face: usize) -> u32 {
        self.part.shell_of_face[self.rest.source_faces[face] as usize]
    }

    /// Whether two shells crossed in the given part, as bodies that were never united do. They may go on doing so.
    pub fn shells_overlap(&self, first: u32, second: u32) -> bool {
        self.overlaps.contains(&[first.min(second), first.max(second)])
    }

    /// The nearest point of the part as it was given, if `point` is outside it.
    pub fn stands_out(&self, point: Vec3) -> Option<Vec3> {
        /// With the cosine to the nearest face's normal beyond this, the side of that face is the side of the part.
        const SQUARELY: f64 = 0.9;
        /// An open part has no winding number to settle the rest, and a point beside its border is not outside.
        const BESIDE: f64 = 0.3;
        let part = self.part;
        let nearest = part.bvh.nearest(point, f64::INFINITY).filter(|nearest| nearest.distance > self.rounding)?;
        let cosine = part.normal(nearest.face).dot((point - nearest.point).normalized()?);
        let is_outside = match part.closed {
            false => cosine > BESIDE,
            true if cosine < -SQUARELY => false,
            true => (cosine > SQUARELY && part.shells.len() == 1) || part.bvh.winding_number(point) < 0.5,
        };
        is_outside.then_some(nearest.point)
    }

    /// For each vertex, the greatest of a source's value times the `falloff` from there to its offset, and that
    /// source. Values spread along the surface, and so never through a thin wall.
    pub fn spread(&self, sources: &[f64], falloff: impl Fn(usize, Vec3) -> f64) -> (Vec<f64>, Vec<usize>) {
        let mut values = sources.to_vec();
        let mut origins: Vec<usize> = (0..sources.len()).collect();
        // Numbers that are not negative order as their bits do.
        let entry = |(vertex, value): (usize, &f64)| (*value > 0.0).then(|| (value.to_bits(), vertex, vertex));
        let mut front: BinaryHeap<_> = sources.iter().enumerate().filter_map(entry).collect();
        while let Some((bits, vertex, source)) = front.pop() {
            if bits < values[vertex].to_bits() && vertex != source {
                continue;
            }
            for other in self.neighbours(vertex) {
                let value = sources[source] * falloff(source, self.positions[other] - self.positions[source]);
                if value > values[other] {
                    values[other] = value;
                    origins[other] = source;
                    front.push((value.to_bits(), other, source));
                }
            }
        }
        (values, origins)
    }

    /// The connected groups of chosen vertices.
    pub fn groups(&self, chosen: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::new(self.positions.len());
        let mut members: Vec<usize> = (0..self.positions.len()).filter(|&vertex| chosen(vertex)).collect();
        for &vertex in &members {
            self.neighbours(vertex)
                .filter(|&other| chosen(other))
                .for_each(|other| _ = sets.union(vertex as u32, other as u32));
        }
        members.sort_by_cached_key(|&vertex| sets.find(vertex as u32));
        members.chunk_by(|&a, &b| sets.find(a as u32) == sets.find(b as u32)).map(<[usize]>::to_vec).collect()
    }
}

/// Which faces lie in connected patches that look away from the other part and have much area that does so squarely.
/// The undercuts of a scan's teeth have too little.
fn underside(part: &PreparedMesh, half_edges: &HalfEdges, direction: Vec3) -> Vec<bool> {
    let count = part.mesh().faces().len();
    let facing: Vec<f64> = (0..count as u32).map(|face| part.normal(face).dot(direction)).collect();
    let away = |face: usize| facing[face] < -0.05;
    let mut patches = UnionFind::new(count);
    for half_edge in (0..3 * count).filter(|&half_edge| {
        half_edges.sharing[half_edge] == 2 && away(half_edge / 3) && away(half_edges.twins[half_edge] as usize / 3)
    }) {
        patches.union(half_edge as u32 / 3, half_edges.twins[half_edge] / 3);
    }
    let mut squarely = vec![0.0; count];
    for face in (0..count).filter(|&face| facing[face] < -0.7) {
        squarely[patches.find(face as u32) as usize] += part.mesh().triangle(face).area_normal().length();
    }
    let enough = 0.1 * squarely.iter().copied().fold(0.0, f64::max).max(0.05 * part.area());
    (0..count).map(|face| away(face) && squarely[patches.find(face as u32) as usize] > enough).collect()
}

/// The pairs of shells that cross, the lesser first.
fn overlapping_shells(part: &PreparedMesh) -> BTreeSet<[u32; 2]> {
    let shell_of_face = &part.shell_of_face;
    let largest = (0..part.shells.len()).max_by(|&a, &b| part.shells[a].area.total_cmp(&part.shells[b].area));
    let crossed = |face: usize| {
        let own = shell_of_face[face];
        let mut others = Vec::new();
        faces_crossing(&part.bvh, &part.mesh().triangle(face), 0.0, |other| others.push(shell_of_face[other as usize]));
        others.into_iter().filter(move |&other| other != own).map(move |other| [own.min(other), own.max(other)])
    };
    let of_lesser =
        (0..shell_of_face.len()).into_par_iter().filter(|&face| Some(shell_of_face[face] as usize) != largest);
    of_lesser.flat_map_iter(crossed).collect()
}
