//! The part as the adjustment sees it: its neighbours, its margin and underside, and the way each vertex goes.

use std::collections::BinaryHeap;

use crate::gap::Study;
use crate::geom::{Mesh, Vec3};
use crate::index::Bvh;
use crate::mesh::adjacency::VertexFaces;
use crate::mesh::adjacency::{HalfEdges, ends};
use crate::query::PreparedMesh;
use crate::union_find::UnionFind;

pub(crate) struct Surface<'a> {
    part: &'a PreparedMesh,
    fans: VertexFaces,
    /// The unit vector against which each vertex moves.
    pub ways: Vec<Vec3>,
    /// Whether a vertex is on an open border or on the underside.
    pub guarded: Vec<bool>,
    underside: Option<Bvh>,
}

impl<'a> Surface<'a> {
    pub fn new(study: &'a Study) -> Self {
        let part = &*study.fixed;
        let direction = study.settings.direction;
        let vertices = part.mesh().vertices();
        let faces = part.mesh().faces();
        let half_edges = HalfEdges::new(faces, vertices.len());
        let mut guarded = vec![false; vertices.len()];
        for half_edge in (0..half_edges.sharing.len()).filter(|&half_edge| half_edges.sharing[half_edge] == 1) {
            ends(faces, half_edge).into_iter().for_each(|vertex| guarded[vertex as usize] = true);
        }
        let underside = underside(part, &half_edges, direction);
        underside.as_flattened().iter().for_each(|&vertex| guarded[vertex as usize] = true);
        let underside = (!underside.is_empty()).then(|| Bvh::new(Mesh::trusted(vertices.to_vec(), underside)));
        let mut surface = Self {
            part,
            fans: VertexFaces::new(part.mesh()),
            ways: vec![direction; vertices.len()],
            guarded,
            underside,
        };
        if study.looks_around() {
            // A surface's least distance is found along its normal, or the direction nearest to that. Smoothing keeps
            // the ways of neighbours from crossing.
            let nearest = |normal: Vec3| {
                let all = study.projections.iter().copied().chain([direction]);
                all.max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal))).filter(|_| !study.exact).unwrap_or(normal)
            };
            surface.ways = part.mesh().vertex_normals().into_iter().map(nearest).collect();
            for _ in 0..((0.75 * study.settings.range / part.grain()).powi(2) as usize).min(40) {
                let mean =
                    |vertex| surface.neighbours(vertex).map(|other| surface.ways[other]).sum::<Vec3>().normalized();
                surface.ways = (0..vertices.len()).map(|vertex| mean(vertex).unwrap_or(direction)).collect();
            }
        }
        surface
    }

    pub fn points(&self) -> &'a [Vec3] {
        self.part.mesh().vertices()
    }

    pub fn grain(&self) -> f64 {
        self.part.grain()
    }

    pub fn has_underside(&self) -> bool {
        self.underside.is_some()
    }

    /// The other corners of the faces around a vertex; most come twice.
    pub fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        let corners = self.fans.around(vertex).iter().flat_map(|&face| self.part.mesh().faces()[face as usize]);
        corners.map(|corner| corner as usize).filter(move |&corner| corner != vertex)
    }

    /// For each vertex, the greatest of a source's value times `falloff` of the share of `radius` that it is away.
    /// Values spread along the surface, and so never through a thin wall.
    pub fn spread(&self, sources: &[f64], radius: f64, falloff: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut values = sources.to_vec();
        // Numbers that are not negative order as their bits do.
        let entry = |(vertex, value): (usize, &f64)| (*value > 0.0).then(|| (value.to_bits(), vertex, vertex));
        let mut front: BinaryHeap<_> = sources.iter().enumerate().filter_map(entry).collect();
        while let Some((bits, vertex, source)) = front.pop() {
            if bits < values[vertex].to_bits() && vertex != source {
                continue;
            }
            for other in self.neighbours(vertex) {
                let share = self.points()[other].distance(self.points()[source]) / radius;
                let value = if share < 1.0 { sources[source] * falloff(share) } else { 0.0 };
                if value > values[other] {
                    values[other] = value;
                    front.push((value.to_bits(), other, source));
                }
            }
        }
        values
    }

    /// The connected groups of chosen vertices.
    pub fn groups(&self, chosen: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::new(self.points().len());
        let mut members: Vec<usize> = (0..self.points().len()).filter(|&vertex| chosen(vertex)).collect();
        for &vertex in &members {
            self.neighbours(vertex)
                .filter(|&other| chosen(other))
                .for_each(|other| _ = sets.union(vertex as u32, other as u32));
        }
        members.sort_by_cached_key(|&vertex| sets.find(vertex as u32));
        members.chunk_by(|&a, &b| sets.find(a as u32) == sets.find(b as u32)).map(<[usize]>::to_vec).collect()
    }

    /// How far a vertex can go, up to `wanted`, and stay `thickness` from the underside.
    pub fn room(&self, vertex: usize, wanted: f64, thickness: f64, tolerance: f64) -> f64 {
        let Some(underside) = &self.underside else { return wanted };
        let start = self.points()[vertex];
        let back = -self.ways[vertex];
        if thickness == 0.0 {
            let hit = underside.first_hit(start + back * tolerance, back, wanted + 8.0 * tolerance);
            return hit.map_or(wanted, |(_, far)| (far - 8.0 * tolerance).clamp(0.0, wanted));
        }
        let mut gone = 0.0;
        for _ in 0..64 {
            let Some(nearest) = underside.nearest(start + back * gone, thickness + wanted - gone) else {
                return wanted;
            };
            if nearest.distance <= thickness + tolerance {
                break;
            }
            gone += nearest.distance - thickness;
        }
        gone.min(wanted)
    }
}

/// The connected patches that look away from the other part and have much area that does so squarely. The undercuts
/// of a scan's teeth have too little.
fn underside(part: &PreparedMesh, half_edges: &HalfEdges, direction: Vec3) -> Vec<[u32; 3]> {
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
    let chosen = (0..count).filter(|&face| away(face) && squarely[patches.find(face as u32) as usize] > enough);
    chosen.map(|face| part.mesh().faces()[face]).collect()
}
