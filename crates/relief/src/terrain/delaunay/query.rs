//! What a terrain can be asked: heights, normals and triangles.

use std::collections::HashSet;

use rayon::prelude::*;

use super::tin::{Cursor, Terrain, TriangleId, distance_squared};
use super::topology::{HalfEdge, INFINITE};
use crate::geom::{Aabb, Triangle, Vec3};
use crate::terrain::height::interpolate;
use crate::terrain::hilbert;
use crate::terrain::predicates::{Xy, orient, plan};

/// The fewest positions that are worth a thread, and the most that one sorts at once, which bounds its memory.
const SMALLEST_SHARD: usize = 1 << 12;
const LARGEST_SHARD: usize = 1 << 19;

impl Terrain {
    /// The height at (x, y), or `None` outside the mesh. Its outline counts as inside.
    pub fn height(&self, x: f64, y: f64) -> Option<f64> {
        let xy = self.admitted(x, y)?;
        self.height_in(self.locate(xy), xy)
    }

    /// The height at each position. For many positions this is much faster than asking for each, and uses all threads.
    pub fn heights(&self, positions: &[[f64; 2]]) -> Vec<Option<f64>> {
        self.heights_within(positions, f64::INFINITY)
    }

    /// As `heights`, without the triangles that have an edge longer than `max_edge` in plan.
    pub(in crate::terrain) fn heights_within(&self, positions: &[[f64; 2]], max_edge: f64) -> Vec<Option<f64>> {
        let shard = positions.len().div_ceil(rayon::current_num_threads()).clamp(SMALLEST_SHARD, LARGEST_SHARD);
        let mut heights = vec![None; positions.len()];
        heights.par_chunks_mut(shard).zip(positions.par_chunks(shard)).for_each(|(heights, positions)| {
            let corner = [self.bounds().min.x, self.bounds().min.y];
            let order =
                hilbert::order(positions.len(), |i| if self.spans(positions[i]) { positions[i] } else { corner });
            let mut cursor = Cursor::default();
            let mut fetched = Vec::new();
            for run in order.chunks(hilbert::GATHER) {
                fetched.clear();
                fetched.extend(run.iter().map(|&i| positions[i as usize]));
                for (&i, &[x, y]) in run.iter().zip(&fetched) {
                    let Some(xy) = self.admitted(x, y) else { continue };
                    let face = self.locate_from(&mut cursor, xy);
                    if max_edge == f64::INFINITY || self.short_face_at(face, xy, max_edge).is_some() {
                        heights[i as usize] = self.height_in(face, xy);
                    }
                }
            }
        });
        heights
    }

    /// A face without an edge longer than `max_edge` that holds `xy`, which the walk found in `home`.
    fn short_face_at(&self, home: u32, xy: Xy, max_edge: f64) -> Option<u32> {
        let topology = &self.topology;
        let face = &self.topology.faces[home];
        let is_short = |&slot: &u32| {
            let face = &topology.faces[slot];
            !face.is_ghost() && edges_within(&topology.triangle(face), max_edge)
        };
        if face.is_ghost() || is_short(&home) {
            return Some(home).filter(is_short);
        } else if let Some(vertex) = topology.corner_at(home, xy) {
            return topology.around(vertex).map(HalfEdge::face).find(is_short);
        }
        let corner = |k: usize| topology.xy(face.corners[k % 3]);
        (0..3).filter(|&k| orient(corner(k + 1), corner(k + 2), xy) == 0.0).map(|k| face.twins[k].face()).find(is_short)
    }

    /// The upward unit normal of the triangle at (x, y), or `None` outside the mesh.
    pub fn normal(&self, x: f64, y: f64) -> Option<Vec3> {
        self.normal_within(x, y, f64::INFINITY)
    }

    /// As `normal`, without the triangles that have an edge longer than `max_edge` in plan.
    pub(in crate::terrain) fn normal_within(&self, x: f64, y: f64, max_edge: f64) -> Option<Vec3> {
        let xy = self.admitted(x, y)?;
        let face = self.short_face_at(self.locate(xy), xy, max_edge)?;
        let triangle = self.topology.triangle(&self.topology.faces[face]);
        let [a, b, c] = triangle.0.map(Vec3::xy);
        Vec3 { z: orient(a, b, c), ..(triangle.0[1] - triangle.0[0]).cross(triangle.0[2] - triangle.0[0]) }.normalized()
    }

    /// A triangle that holds (x, y) in plan, or `None` outside the mesh.
    pub fn triangle_at(&self, x: f64, y: f64) -> Option<TriangleId> {
        self.id(self.locate(self.admitted(x, y)?))
    }

    /// Replaces `found` with the triangles that touch `area` in plan, each once and in no particular order.
    /// The box's z is ignored.
    pub fn triangles_touching(&self, area: Aabb, found: &mut Vec<TriangleId>) {
        /// Up to this many triangles, searching the list beats hashing.
        const FEW: usize = 48;
        found.clear();
        let Some(window) = self.window(area) else { return };
        found.extend(self.first_touching(&window).and_then(|face| self.id(face)));
        let mut seen = HashSet::new();
        let mut done = 0;
        // The triangles that touch a convex window are joined by edges that touch it.
        while let Some(id) = found.get(done) {
            done += 1;
            for twin in self.topology.faces[id.slot].twins {
                let Some(next) = self.id(twin.face()) else { continue };
                let is_new = !found[..found.len().min(FEW)].contains(&next) && !seen.contains(&next.slot);
                if is_new && self.touches(next.slot, &window) {
                    if found.len() >= FEW {
                        seen.insert(next.slot);
                    }
                    found.push(next);
                }
            }
        }
    }

    /// The position, if the mesh might hold it.
    #[inline]
    pub(in crate::terrain) fn admitted(&self, x: f64, y: f64) -> Option<Xy> {
        plan(x, y).filter(|&xy| self.has_faces() && self.spans(xy))
    }

    #[inline]
    pub(in crate::terrain) fn height_in(&self, face: u32, xy: Xy) -> Option<f64> {
        let face = &self.topology.faces[face];
        (!face.is_ghost()).then(|| interpolate(self.topology.triangle(face).0, xy))
    }

    /// The part of `area` within the bounds, if there is one and there are faces.
    fn window(&self, area: Aabb) -> Option<Rectangle> {
        if !(self.has_faces() && area.min.x <= area.max.x && area.min.y <= area.max.y) {
            return None;
        }
        let low = area.min.max(self.bounds().min);
        let high = area.max.min(self.bounds().max);
        (low.x <= high.x && low.y <= high.y)
            .then_some(Rectangle { low: plan(low.x, low.y)?, high: plan(high.x, high.y)? })
    }

    fn first_touching(&self, window: &Rectangle) -> Option<u32> {
        let topology = &self.topology;
        let start = self.locate(window.low);
        if !topology.faces[start].is_ghost() {
            return Some(start);
        }
        // If the window meets the mesh, it meets a hull edge that its corner sees. Look both ways along those.
        let mut fronts = [Some(start); 2];
        while fronts != [None; 2] {
            for (way, front) in fronts.iter_mut().enumerate() {
                let Some(slot) = front.take() else { continue };
                let ghost = &topology.faces[slot];
                let [apex, from, to] = HalfEdge::new(slot, ghost.corner_of(INFINITE)).corners();
                let (a, b) = (topology.xy(ghost.corners[from]), topology.xy(ghost.corners[to]));
                if !window.reaches_left_of(b, a) {
                    return None;
                } else if self.touches(ghost.twins[apex].face(), window) {
                    return Some(ghost.twins[apex].face());
                } else if orient(a, b, window.low) > 0.0 {
                    *front = Some(ghost.twins[[from, to][way]].face());
                }
            }
        }
        None
    }

    #[inline]
    fn touches(&self, face: u32, window: &Rectangle) -> bool {
        let [a, b, c] = self.topology.faces[face].corners.map(|corner| self.topology.xy(corner));
        let overlaps = |axis: usize| {
            let low = window.low[axis];
            let high = window.high[axis];
            let [a, b, c] = [a[axis], b[axis], c[axis]];
            ((a <= high) | (b <= high) | (c <= high)) & ((a >= low) | (b >= low) | (c >= low))
        };
        overlaps(0) && overlaps(1) && [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| window.reaches_left_of(p, q))
    }
}

/// Looks up the triangles at positions that follow each other closely.
pub(in crate::terrain) struct Probe<'a> {
    terrain: &'a Terrain,
    cursor: Cursor,
}

impl<'a> Probe<'a> {
    pub fn new(terrain: &'a Terrain) -> Self {
        Self { terrain, cursor: Cursor::default() }
    }

    /// The corners of a triangle that holds (x, y), counter-clockwise.
    #[inline]
    pub fn triangle(&mut self, x: f64, y: f64) -> Option<Triangle> {
        let topology = &self.terrain.topology;
        let face = &topology.faces[self.terrain.locate_from(&mut self.cursor, self.terrain.admitted(x, y)?)];
        (!face.is_ghost()).then(|| topology.triangle(face))
    }
}

/// Whether no edge is longer than `limit` in plan.
pub(in crate::terrain) fn edges_within(triangle: &Triangle, limit: f64) -> bool {
    triangle.edges().iter().all(|[a, b]| distance_squared(a.xy(), b.xy()).sqrt() <= limit)
}

/// A rectangle in plan.
struct Rectangle {
    low: Xy,
    high: Xy,
}

impl Rectangle {
    /// Whether any of it lies on or to the left of the line from `a` to `b`.
    #[inline]
    fn reaches_left_of(&self, a: Xy, b: Xy) -> bool {
        let x = if b[1] > a[1] { self.low[0] } else { self.high[0] };
        let y = if b[0] > a[0] { self.high[1] } else { self.low[1] };
        orient(a, b, [x, y]) >= 0.0
    }
}
