//! Bulk loading, in a biased randomised insertion order (BRIO, after Amenta, Choi and Rote), with regular samples.
//!
//! 1. Store the points along a Hilbert curve.
//! 2. Join them to the mesh in rounds of ever finer samples, each from its neighbour on the curve. Walks are then
//!    short, and no insertion faces a long bare edge.
//!    Each round is cut into shards for all threads. What a shard has to leave, at its border, is tried again in one
//!    four times as large, and at last in the whole mesh. The cuts never depend on the threads.
//! 3. Merge those that repeat an x and y, in the order given, and close the holes in the numbering.

use std::ops::Range;

use rayon::prelude::*;

use super::shard::{Cavity, Shard};
use super::tin::{Terrain, TerrainError, checked, distance_squared};
use super::topology::{Face, Vertex, own_faces};
use crate::geom::{Aabb, Mesh, Vec3};
use crate::terrain::hilbert;
use crate::terrain::predicates::{Grain, flushed};

/// Each round joins this many times the vertices of the round before.
const GROWTH: u32 = 8;
/// The samples of a round that are finished together.
const BLOCK: u32 = 512;
/// How far to walk from a neighbour on the curve before asking the hints.
const SHORT_WALK: u32 = 32;
/// A round has at most so many shards, of at least so many samples. Smaller ones leave too much at their borders.
const MOST_SHARDS: u32 = 32;
const SMALLEST_SHARD: u32 = 1 << 14;
/// The points that one thread checks at a time.
const RUN: usize = 1 << 14;
/// A batch that has so many times the vertices of the mesh before it leaves the hints to be made when they are needed.
const OUTGROWN: u32 = 16;

/// A stored vertex that was not joined, and the one at its position, which came earlier.
#[derive(Clone, Copy)]
struct Repeat {
    vertex: u32,
    of: u32,
}

/// The new vertices that one round joins: sample `nth` is the vertex `first + nth * stride`. Every [`GROWTH`]th sample
/// is in the mesh already.
#[derive(Clone, Copy)]
struct Round {
    first: u32,
    stride: u32,
}

impl Round {
    #[inline(always)]
    fn vertex(self, nth: u32) -> u32 {
        self.first + nth * self.stride
    }

    /// The vertex of the nearest sample before this one that has its turn earlier.
    #[inline(always)]
    fn neighbour(self, nth: u32) -> u32 {
        self.vertex(nth & (nth - 1))
    }

    /// Joins the samples of a shard, in pieces that come from halving it `depth` times. Returns those that are left.
    fn join(self, shard: &mut Shard, samples: Range<u32>, depth: u32) -> Vec<u32> {
        if depth == 0 {
            return self.join_blocks(shard, samples);
        }
        let middle = samples.start.midpoint(samples.end).next_multiple_of(BLOCK);
        let [mut first, mut second] = shard.split(self.vertex(middle));
        let (mut left, mut more) = rayon::join(
            || self.join(&mut first, samples.start..middle, depth - 1),
            || self.join(&mut second, middle..samples.end, depth - 1),
        );
        left.append(&mut more);
        if depth.is_multiple_of(2) {
            let mut cavity = Cavity::default();
            left.retain(|&nth| !shard.join(self.vertex(nth), self.neighbour(nth), &mut cavity));
        }
        left
    }

    fn join_blocks(self, shard: &mut Shard, samples: Range<u32>) -> Vec<u32> {
        let mut cavity = Cavity::default();
        let mut left = Vec::new();
        // Within a block that fits the cache, halving the gaps keeps the mesh even and the cavities small.
        for block in samples.clone().step_by(BLOCK as usize) {
            for gap in [GROWTH / 2, GROWTH / 4, 1] {
                for nth in (block + gap..samples.end.min(block + BLOCK)).step_by(2 * gap as usize) {
                    if gap == 1 && nth + BLOCK < samples.end {
                        shard.fetch_own(self.vertex(nth + BLOCK - 1));
                        shard.fetch_own(self.vertex(nth + BLOCK));
                    }
                    if !shard.join(self.vertex(nth), self.neighbour(nth), &mut cavity) {
                        left.push(nth);
                    }
                }
            }
        }
        left
    }
}

/// The box around the points and their grain, or the first point that is out of range.
fn survey(points: &[Vec3]) -> Result<(Aabb, Grain), TerrainError> {
    let of_run = |run: &[Vec3]| {
        let mut bounds = Aabb::EMPTY;
        let mut grain = Grain::default();
        for &point in run {
            let point = checked(point)?;
            bounds = bounds.including(point);
            grain.include(point.xy());
        }
        Ok((bounds, grain))
    };
    let runs: Vec<Result<(Aabb, Grain), TerrainError>> = points.par_chunks(RUN).map(of_run).collect();
    let union =
        |all: (Aabb, Grain), run: Result<(Aabb, Grain), _>| run.map(|run| (all.0.union(run.0), all.1.union(run.1)));
    runs.into_iter().try_fold((Aabb::EMPTY, Grain::default()), union)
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
    /// them in an order of its own, which is several times faster, and on all threads.
    pub fn extend(&mut self, mut points: &[Vec3]) -> Result<usize, TerrainError> {
        self.check_room(points.len())?;
        let (bounds, grain) = survey(points)?;
        if self.constraints.are_active() {
            return self.extend_constrained(points);
        }
        let before = self.vertex_count();
        let repeated = self.repeats.count;
        while let (false, Some((&first, rest))) = (self.has_faces(), points.split_first()) {
            self.insert(first)?;
            points = rest;
        }
        if !points.is_empty() {
            let first = self.topology.vertices.len();
            self.topology.grain = self.topology.grain.union(grain);
            if first < points.len() as u32 / OUTGROWN {
                self.hints.take();
            }
            self.store(points);
            let mut repeats = self.join_all(first);
            repeats.sort_unstable_by_key(|repeat| self.topology.vertices[repeat.vertex].rank);
            for &Repeat { vertex, of } in &repeats {
                self.merge_repeat(of, self.topology.vertices[vertex].z);
            }
            self.discard(first, repeats.iter().map(|repeat| repeat.vertex).collect());
            let vertices = &self.topology.vertices;
            self.hints.get_mut().into_iter().for_each(|hints| hints.record_batch(first, vertices));
            // A repeat's height counts only if it was kept.
            let kept = (first..vertices.len()).into_par_iter().with_min_len(RUN).map(|new| vertices[new].position());
            let of_kept = || kept.fold(|| Aabb::EMPTY, Aabb::including).reduce(|| Aabb::EMPTY, Aabb::union);
            self.bounds = self.bounds.union(if self.repeats.count == repeated { bounds } else { of_kept() });
        }
        Ok(self.vertex_count() - before)
    }

    /// Appends checked points as vertices that are not yet in the mesh, with room for their faces.
    fn store(&mut self, points: &[Vec3]) {
        let first_rank = self.vertex_count() as u32;
        let order = hilbert::order(points.len(), |i| [points[i].x, points[i].y]);
        let Self { topology, .. } = self;
        topology.vertices.extend_with(order.len() as u32, |nth| {
            let number = order[nth as usize];
            let Vec3 { x, y, z } = points[number as usize];
            Vertex { xy: flushed([x, y]), z, face: 0, rank: first_rank + number }
        });
        drop(order);
        topology.faces.extend_with(own_faces(topology.vertices.len()) - topology.faces.len(), |_| Face::default());
    }

    /// Joins the vertices from `first` on, and returns those that it left out because they repeat an x and y.
    fn join_all(&mut self, first: u32) -> Vec<Repeat> {
        let end = self.topology.vertices.len();
        let mut repeats = Vec::new();
        self.join(first, self.cursor.face, &mut repeats);
        for stride in (0..=(end - first).ilog(GROWTH)).rev().map(|round| GROWTH.pow(round)) {
            let round = Round { first, stride };
            let samples = (end - first).div_ceil(stride);
            let depth = (samples / SMALLEST_SHARD).clamp(1, MOST_SHARDS).ilog2();
            for nth in round.join(&mut self.topology.shard(), 0..samples, depth) {
                self.join(round.vertex(nth), self.topology.vertices[round.neighbour(nth)].face, &mut repeats);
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
            let hint = self.hints.get().and_then(|hints| hints.near(new.xy));
            let hint = hint.filter(|&hint| distance(hint) < distance(topology.faces[near].corners[0]));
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
        topology.vertices.change_from(first, |Vertex { rank, .. }| {
            let nth = (*rank - first_rank) as usize;
            let (bits, earlier) = words[nth / 64];
            *rank -= earlier + (bits & ((1 << (nth % 64)) - 1)).count_ones();
        });
    }
}
