//! Bulk loading, in a biased randomised insertion order (BRIO, after Amenta, Choi and Rote), with regular samples.
//!
//! 1. Store the points along a Hilbert curve.
//! 2. Join them to the mesh in rounds of ever finer samples, each from its neighbour on the curve. Walks are then
//!    short, and no insertion faces a long bare edge.
//! 3. Merge those that repeat an x and y, in the order given, and close the holes in the numbering.

use super::tin::{Terrain, TerrainError, checked, distance_squared};
use super::topology::{Topology, Vertex, own_faces};
use crate::geom::{Mesh, Vec3};
use crate::terrain::hilbert;
use crate::terrain::predicates::{Lifted, flushed, in_circle_estimate};

/// Each round joins this many times the vertices of the round before.
const GROWTH: u32 = 8;
/// The samples of a round that are finished together.
const BLOCK: u32 = 512;
/// How far to walk from a neighbour on the curve before asking the hints.
const SHORT_WALK: u32 = 32;

/// A stored vertex that was not joined, and the one at its position, which came earlier.
#[derive(Clone, Copy)]
struct Repeat {
    vertex: u32,
    of: u32,
}

impl Topology {
    /// Joins one stored vertex if a short walk from the face `near` finds a circumcircle that holds it beyond doubt.
    /// Then it repeats no vertex, and the face need not be the very one that it lies in.
    #[inline(never)]
    fn try_join(&mut self, vertex: u32, near: u32) -> bool {
        let xy = self.xy(vertex);
        let Some(face) = self.walk_roughly(near, xy, SHORT_WALK) else { return false };
        let [a, b, c] = self.faces[face].corners;
        let lift = |corner: u32| Lifted::new(self.xy(corner), xy);
        let (value, error) = in_circle_estimate(lift(a), lift(b), lift(c));
        if value > error {
            self.link::<false>(vertex, face, own_faces(vertex), |_, _| {});
        }
        value > error
    }
}

/// The Delaunay mesh of `points` in plan. Its vertices are the points in their order, less those that repeat an
/// earlier x and y. It has no faces if they all lie on one line.
pub fn triangulate(points: &[Vec3]) -> Result<Mesh, TerrainError> {
    Ok(Terrain::from_points(points)?.to_mesh())
}

impl Terrain {
    /// The terrain of these points.
    pub fn from_points(points: &[Vec3]) -> Result<Self, TerrainError> {
        let mut terrain = Self::new();
        terrain.extend(points)?;
        Ok(terrain)
    }

    /// Adds many points and returns how many it kept. The result is that of inserting them one by one, but it takes
    /// them in an order of its own, which is several times faster.
    pub fn extend(&mut self, mut points: &[Vec3]) -> Result<usize, TerrainError> {
        self.check_room(points.len())?;
        points.iter().try_for_each(|&point| checked(point).map(drop))?;
        let before = self.vertex_count();
        while let (false, Some((&first, rest))) = (self.has_faces(), points.split_first()) {
            self.insert(first)?;
            points = rest;
        }
        if !points.is_empty() {
            let first = self.topology.vertices.len();
            self.store(points);
            let mut repeats = self.join_all(first);
            repeats.sort_unstable_by_key(|repeat| self.topology.vertices[repeat.vertex].rank);
            for &Repeat { vertex, of } in &repeats {
                self.merge_repeat(of, self.topology.vertices[vertex].z);
            }
            self.discard(first, repeats.iter().map(|repeat| repeat.vertex).collect());
            let vertices = &self.topology.vertices;
            let mut bounds = self.bounds;
            for vertex in first..vertices.len() {
                bounds = bounds.including(vertices[vertex].position());
                // These were joined last, so their own faces still lie beside them.
                if (vertex - first) % 2 == 1 || vertex == first {
                    self.hints.record(vertex, 2, vertices);
                }
            }
            self.bounds = bounds;
        }
        Ok(self.vertex_count() - before)
    }

    /// Appends checked points as vertices that are not yet in the mesh, with room for their faces.
    fn store(&mut self, points: &[Vec3]) {
        let first_rank = self.vertex_count() as u32;
        let order = hilbert::order(points.len(), |i| [points[i].x, points[i].y]);
        let mut fetched = Vec::new();
        for run in order.chunks(hilbert::GATHER) {
            fetched.clear();
            fetched.extend(run.iter().map(|&i| points[i as usize]));
            for (&i, &Vec3 { x, y, z }) in run.iter().zip(&fetched) {
                self.topology.push(Vertex { xy: flushed([x, y]), z, face: 0, rank: first_rank + i });
            }
        }
        drop(order);
        self.topology.faces.resize(own_faces(self.topology.vertices.len()));
    }

    /// Joins the vertices from `first` on, and returns those that it left out because they repeat an x and y.
    fn join_all(&mut self, first: u32) -> Vec<Repeat> {
        let end = self.topology.vertices.len();
        let mut repeats = Vec::new();
        self.join(first, self.cursor.face, &mut repeats);
        for stride in (0..=(end - first).ilog(GROWTH)).rev().map(|round| GROWTH.pow(round)) {
            // Within a block that fits the cache, halving the gaps keeps the mesh even and the cavities small.
            let samples = (end - first).div_ceil(stride);
            for block in (0..samples).step_by(BLOCK as usize) {
                for gap in [GROWTH / 2, GROWTH / 4, 1] {
                    for nth in (block + gap..samples.min(block + BLOCK)).step_by(2 * gap as usize) {
                        let vertex = first + nth * stride;
                        if gap == 1 && nth + BLOCK < samples {
                            self.topology.fetch_own(vertex + (BLOCK - 1) * stride);
                            self.topology.fetch_own(vertex + BLOCK * stride);
                        }
                        let near = self.topology.vertices[vertex - gap * stride].face;
                        if !self.topology.try_join(vertex, near) {
                            self.join(vertex, near, &mut repeats);
                        }
                    }
                }
            }
        }
        repeats
    }

    /// Joins one stored vertex, which is probably close to the face `near`, unless it is a repeat.
    #[inline(never)]
    fn join(&mut self, vertex: u32, near: u32, repeats: &mut Vec<Repeat>) {
        let topology = &self.topology;
        let new = self.topology.vertices[vertex];
        let home = topology.walk(near, new.xy, SHORT_WALK).unwrap_or_else(|| {
            // The hints know only the vertices from before this batch.
            let distance = |vertex: u32| distance_squared(topology.xy(vertex), new.xy);
            let hint =
                self.hints.near(new.xy).filter(|&hint| distance(hint) < distance(topology.faces[near].corners[0]));
            topology
                .walk(hint.map_or(near, |hint| topology.vertices[hint].face), new.xy, u32::MAX)
                .expect("a walk ends")
        });
        let Some(other) = topology.corner_at(home, new.xy) else {
            return self.topology.link::<false>(vertex, home, own_faces(vertex), |_, _| {});
        };
        repeats.push(Repeat { vertex, of: other });
        let vertices = &mut self.topology.vertices;
        vertices[vertex].face = home;
        if new.rank < vertices[other].rank {
            vertices[vertex].rank = std::mem::replace(&mut vertices[other].rank, new.rank);
            vertices[vertex].z = std::mem::replace(&mut vertices[other].z, new.z);
        }
    }

    /// Removes the `repeats` from among the vertices from `first` on, leaving no hole in their indices or ranks.
    fn discard(&mut self, first: u32, mut repeats: Vec<u32>) {
        if repeats.is_empty() {
            return;
        }
        let topology = &mut self.topology;
        let mut end = topology.vertices.len();
        let first_rank = first - 1;
        // A bit for each dropped rank, and how many were dropped before each word of them.
        let mut words = vec![(0u64, 0u32); (end - first).div_ceil(64) as usize];
        for nth in repeats.iter().map(|&vertex| (topology.vertices[vertex].rank - first_rank) as usize) {
            words[nth / 64].0 |= 1 << (nth % 64);
        }
        words.iter_mut().fold(0, |sum, (bits, earlier)| {
            *earlier = sum;
            sum + bits.count_ones()
        });
        repeats.sort_unstable();
        for &hole in repeats.iter().rev() {
            end -= 1;
            if hole != end {
                topology.renumber(end, hole);
            }
        }
        topology.vertices.resize(end);
        topology.faces.resize(own_faces(end));
        for vertex in first..end {
            let rank = &mut topology.vertices[vertex].rank;
            let nth = (*rank - first_rank) as usize;
            let (bits, earlier) = words[nth / 64];
            *rank -= earlier + (bits & ((1 << (nth % 64)) - 1)).count_ones();
        }
    }
}
