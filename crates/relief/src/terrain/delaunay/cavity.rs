//! Bowyer–Watson insertion of one vertex.
//!
//! 1. Find the cavity: the faces whose circumcircles hold the vertex.
//! 2. Join the vertex to each edge of the cavity's rim.
//!
//! The cavity's faces form a tree, so a depth-first search meets the rim in order and does both at once, writing each
//! new face over one that it has passed.

use super::topology::{Face, HalfEdge, INFINITE, Rim, Topology, Vertex};
use crate::slab::Slab;
use crate::terrain::predicates::{Lifted, Xy, in_circle, in_circle_estimate, lattice_tie, orient};

impl Topology {
    /// Joins `vertex`, which lies inside the circumcircle of the face `home`, to the mesh, and tells `removed` of each
    /// face it ends. `fresh` and the slot after it are unused. `COLD` says that the mesh there may not be in the cache.
    ///
    /// A slot stays beside the corner that was farthest from the vertex, so slots hardly wander.
    #[inline(always)]
    pub fn link<const COLD: bool>(&mut self, vertex: u32, home: u32, fresh: u32, removed: impl FnMut(u32, &Face)) {
        self.link_within::<COLD>(vertex, home, fresh, |_| false, removed);
    }

    /// The same with a cavity that stops at the edges that are fixed.
    #[inline(always)]
    pub fn link_within<const COLD: bool>(
        &mut self,
        vertex: u32,
        home: u32,
        fresh: u32,
        is_fixed: impl Fn([u32; 2]) -> bool,
        mut removed: impl FnMut(u32, &Face),
    ) {
        let mut waiting = std::mem::take(&mut self.waiting);
        let point = self.vertices[vertex].xy;
        let face = self.faces[home];
        removed(home, &face);
        let rim = |corner: usize, slot: u32| {
            let vertex = face.corners[corner];
            Rim { vertex, slot, lifted: Lifted::new(self.vertices[vertex].xy, point) }
        };
        // The first of the vertex's own faces is to lie west of the second.
        let swap = u32::from(COLD && self.vertices[face.corners[0]].xy[0] < self.vertices[face.corners[1]].xy[0]);
        let mut start = rim(0, home);
        let mut end = rim(1, fresh + swap);
        let mut outside = face.twins[2];
        waiting.extend_from_slice(&[(face.twins[1], start), (face.twins[0], rim(2, fresh + 1 - swap))]);
        let mut previous = home;
        loop {
            let slot = outside.face();
            let [apex, first, second] = outside.corners();
            let face = &mut self.faces[slot];
            let far = face.corners[apex];
            let lifted = Lifted::new(self.vertices[far].xy, point);
            let (value, error) = in_circle_estimate(start.lifted, lifted, end.lifted);
            let conflicts = if value.abs() > error {
                value > 0.0
            } else if let Some(conflicts) = lattice_tie([start.lifted, lifted, end.lifted], error, self.grain) {
                conflicts
            } else {
                conflicts_exactly(&self.vertices, [start.vertex, far, end.vertex], point)
            };
            if conflicts && !is_fixed([start.vertex, end.vertex]) {
                removed(slot, face);
                let later = face.twins[second];
                waiting.push((later, end));
                outside = face.twins[first];
                end = Rim { vertex: far, slot, lifted };
                if COLD {
                    self.fetch_past(outside);
                    self.fetch_past(later);
                }
                continue;
            }
            face.twins[apex] = HalfEdge::new(start.slot, 0);
            self.faces[start.slot] = Face {
                corners: [vertex, start.vertex, end.vertex],
                twins: [outside, HalfEdge::new(end.slot, 2), HalfEdge::new(previous, 1)],
            };
            self.vertices[start.vertex].face = start.slot;
            previous = start.slot;
            start = end;
            let Some(next) = waiting.pop() else { break };
            (outside, end) = next;
        }
        self.faces[home].twins[2] = HalfEdge::new(previous, 1);
        self.vertices[vertex].face = fresh;
        self.waiting = waiting;
    }
}

/// Whether inserting `point` ends the face with these corners, which is entered between the first and the last.
#[cold]
#[inline(never)]
pub(super) fn conflicts_exactly(vertices: &Slab<Vertex>, corners: [u32; 3], point: Xy) -> bool {
    let [a, apex, b] = corners.map(|corner| vertices[corner].xy);
    let [from, to] = match corners {
        [INFINITE, _, _] => [apex, b],
        [_, INFINITE, _] => [b, a],
        [_, _, INFINITE] => [a, apex],
        _ => return in_circle(a, apex, b, point),
    };
    // A ghost's circle is the open half-plane beyond its hull edge, and the inside of that edge.
    let side = orient(from, to, point);
    side > 0.0 || (side == 0.0 && (from < point) == (point < to))
}
