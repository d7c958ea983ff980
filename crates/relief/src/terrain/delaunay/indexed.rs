//! A terrain as numbered vertices and faces, as files hold them, without a copy of either.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::query::edges_within;
use super::tin::Terrain;
use super::topology::{Face, INFINITE, Topology};
use crate::geom::{Mesh, Triangle, Vec3};

/// The fewest items that are worth a thread.
const SHARD: usize = 1 << 13;

/// The mesh of a [`Terrain`], read in place: the vertices in the order in which they came, and faces counter-clockwise
/// from above. It takes 4 bytes for each vertex, where a [`Mesh`] takes 48.
#[derive(Debug)]
pub struct IndexedTin<'a> {
    topology: &'a Topology,
    max_edge: f64,
    /// The index of the vertex of each rank.
    by_rank: Vec<AtomicU32>,
    face_count: usize,
    /// A face's number is its slot, but those in slots beyond the count fill the holes that are left by ghosts and by
    /// long faces. Both lists rise.
    holes: Vec<u32>,
    fillers: Vec<u32>,
}

impl Terrain {
    /// The mesh as it stands: the vertices in the order in which they came, and faces counter-clockwise from above.
    pub fn to_mesh(&self) -> Mesh {
        IndexedTin::new(self, f64::INFINITY).to_mesh()
    }
}

impl<'a> IndexedTin<'a> {
    /// It leaves out the triangles that have an edge longer than `max_edge` in plan.
    pub fn new(terrain: &'a Terrain, max_edge: f64) -> Self {
        let topology = &terrain.topology;
        let by_rank = (0..terrain.vertex_count()).into_par_iter().with_min_len(SHARD).map(|_| AtomicU32::new(0));
        let by_rank: Vec<AtomicU32> = by_rank.collect();
        let vertices = (1..topology.vertices.len()).into_par_iter().with_min_len(SHARD);
        vertices.for_each(|vertex| by_rank[topology.vertices[vertex].rank as usize].store(vertex, Relaxed));

        let mut tin = Self { topology, max_edge, by_rank, face_count: 0, holes: Vec::new(), fillers: Vec::new() };
        let slots = topology.faces.len();
        let mut holes: Vec<u32> = match slots > 0 && max_edge == f64::INFINITY {
            true => topology.around(INFINITE).map(|edge| edge.face()).collect(),
            false => (0..slots).into_par_iter().filter(|&slot| !tin.keeps(&topology.faces[slot])).collect(),
        };
        holes.sort_unstable();
        let count = slots - holes.len() as u32;
        holes.truncate(holes.partition_point(|&slot| slot < count));
        tin.fillers = (count..slots).filter(|&slot| tin.keeps(&topology.faces[slot])).collect();
        Self { face_count: count as usize, holes, ..tin }
    }

    #[inline]
    fn keeps(&self, face: &Face) -> bool {
        !face.is_ghost()
            && (self.max_edge == f64::INFINITY || edges_within(&self.topology.triangle(face), self.max_edge))
    }

    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.by_rank.len()
    }

    /// How many faces it has.
    pub fn face_count(&self) -> usize {
        self.face_count
    }

    /// The vertex with this number, which must exist.
    #[inline]
    pub fn vertex(&self, number: usize) -> Vec3 {
        self.topology.vertices[self.by_rank[number].load(Relaxed)].position()
    }

    #[inline]
    fn stored_face(&self, number: usize) -> &Face {
        let face = &self.topology.faces[number as u32];
        if self.keeps(face) {
            return face;
        }
        &self.topology.faces[self.fillers[self.holes.partition_point(|&slot| (slot as usize) < number)]]
    }

    /// The numbers of the corners of the face with this number, which must exist.
    #[inline]
    pub fn face(&self, number: usize) -> [u32; 3] {
        let [a, b, c] = self.stored_face(number).corners;
        let vertices = &self.topology.vertices;
        [vertices[a].rank, vertices[b].rank, vertices[c].rank]
    }

    /// The corners themselves.
    #[inline]
    pub fn triangle(&self, number: usize) -> Triangle {
        self.topology.triangle(self.stored_face(number))
    }

    /// A value for each vertex, from its position and the sum of the area normals of its faces.
    pub(crate) fn map_vertices<T: Copy + Send + Sync>(&self, value: impl Fn(Vec3, Vec3) -> T + Sync) -> Vec<T> {
        let topology = self.topology;
        let of_vertex = |vertex: u32| {
            let faces = (self.face_count > 0).then(|| topology.around(vertex)).into_iter().flatten();
            let kept = faces.map(|edge| &topology.faces[edge.face()]).filter(|face| self.keeps(face));
            value(topology.vertices[vertex].position(), kept.map(|face| topology.triangle(face).area_normal()).sum())
        };
        // In the order of storage, neighbours share their faces in the cache.
        let stored: Vec<T> = (1..topology.vertices.len()).into_par_iter().with_min_len(SHARD).map(of_vertex).collect();
        self.by_rank.par_iter().with_min_len(SHARD).map(|vertex| stored[vertex.load(Relaxed) as usize - 1]).collect()
    }

    /// A copy.
    pub fn to_mesh(&self) -> Mesh {
        let vertices = (0..self.vertex_count()).into_par_iter().with_min_len(SHARD).map(|number| self.vertex(number));
        let faces = (0..self.face_count).into_par_iter().with_min_len(SHARD).map(|number| self.face(number));
        Mesh::trusted(vertices.collect(), faces.collect())
    }
}
