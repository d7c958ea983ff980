//! Point location, by jump and walk.
//!
//! 1. Jump: start where the previous search ended while searches are close together, and otherwise at a hint.
//! 2. Walk: cross any edge that has the goal beyond it, until none has (a visibility walk). Among fixed edges that can
//!    circle, so a long walk there tries the edges in a random order (Devillers, Pion and Teillaud's stochastic walk).

use super::tin::{Cursor, Terrain, distance_squared, line_key};
use super::topology::{INFINITE, Topology};
use crate::random::Random;
use crate::terrain::predicates::{Xy, orient};

/// How many faces to walk from the previous position before asking the hints instead.
const SHORT_WALK: u32 = 8;
/// Searches are coherent if the previous position is within this many times the distance to a corner of the face
/// that was found, and so about a short walk away.
const COHERENT: f64 = 8.0;

impl Topology {
    /// Walks from the face `from` to one that holds `to`, or to a ghost whose hull edge has it strictly outside.
    /// Gives up after about `steps` faces. In a Delaunay mesh such a walk cannot circle.
    #[inline(always)]
    pub fn walk(&self, from: u32, to: Xy, steps: u32) -> Option<u32> {
        self.walk_in::<false>(from, steps, |a, b| orient(a, b, to) < 0.0)
    }

    /// As `walk`, through a part of the mesh that is probably not in the cache.
    #[inline(always)]
    pub fn walk_cold(&self, from: u32, to: Xy, steps: u32) -> Option<u32> {
        self.walk_in::<true>(from, steps, |a, b| orient(a, b, to) < 0.0)
    }

    /// As `walk`, in any triangulation.
    #[cold]
    fn walk_at_random(&self, from: u32, to: Xy) -> u32 {
        let mut random = Random::new(1);
        let start = &self.faces[from];
        let mut slot = if start.is_ghost() { start.twins[start.corner_of(INFINITE)].face() } else { from };
        while !self.faces[slot].is_ghost() {
            let face = &self.faces[slot];
            let corner = |k: usize| self.xy(face.corners[k % 3]);
            let first = random.below(3);
            let Some(exit) = (first..first + 3).find(|&k| orient(corner(k + 1), corner(k + 2), to) < 0.0) else {
                break;
            };
            slot = face.twins[exit % 3].face();
        }
        slot
    }

    /// `is_beyond` says whether the goal lies to the right of the edge between two positions.
    #[inline(always)]
    fn walk_in<const COLD: bool>(&self, from: u32, mut steps: u32, is_beyond: impl Fn(Xy, Xy) -> bool) -> Option<u32> {
        let mut slot = from;
        let mut face = &self.faces[slot];
        if face.is_ghost() {
            slot = face.twins[face.corner_of(INFINITE)].face();
            face = &self.faces[slot];
        }
        if COLD {
            for edge in face.twins {
                self.fetch(edge);
            }
        }
        let [p, q, r] = [self.xy(face.corners[0]), self.xy(face.corners[1]), self.xy(face.corners[2])];
        if COLD {
            for edge in face.twins {
                self.fetch_past(edge);
            }
        }
        // The edge being crossed runs from `a` to `b` in the face beyond it.
        let (mut edge, mut a, mut b) = if is_beyond(q, r) {
            (face.twins[0], r, q)
        } else if is_beyond(r, p) {
            (face.twins[1], p, r)
        } else if is_beyond(p, q) {
            (face.twins[2], q, p)
        } else {
            return Some(slot);
        };
        loop {
            let face = &self.faces[edge.face()];
            let [apex, start, end] = edge.corners();
            if face.corners[apex] == INFINITE {
                return Some(edge.face());
            }
            let c = self.xy(face.corners[apex]);
            if COLD {
                self.fetch_past(face.twins[start]);
                self.fetch_past(face.twins[end]);
            }
            if is_beyond(b, c) {
                edge = face.twins[start];
                a = c;
            } else if is_beyond(c, a) {
                edge = face.twins[end];
                b = c;
            } else {
                return Some(edge.face());
            }
            steps = steps.checked_sub(1)?;
        }
    }
}

impl Terrain {
    /// The face that holds `xy`, or a ghost that faces it. There must be faces.
    #[inline]
    pub(super) fn locate(&self, xy: Xy) -> u32 {
        let hint = self.hints().near(xy);
        let mut start = hint.map_or(self.cursor.face, |vertex| self.topology.own_face_toward(vertex, xy));
        // Among long, thin triangles an own face can stray far; then one that still has the vertex is the better start.
        let mut steps = 2 * SHORT_WALK;
        loop {
            if let Some(face) = self.topology.walk_cold(start, xy, steps) {
                return face;
            }
            start = hint.map_or(start, |vertex| self.topology.vertices[vertex].face);
            if self.constraints.are_active() {
                return self.topology.walk_at_random(start, xy);
            }
            steps = u32::MAX;
        }
    }

    /// As `locate`, but from where the previous search ended while that pays.
    #[inline]
    pub(super) fn locate_from(&self, cursor: &mut Cursor, xy: Xy) -> u32 {
        let near = if cursor.coherent { self.topology.walk(cursor.face, xy, SHORT_WALK) } else { None };
        cursor.face = near.unwrap_or_else(|| {
            let face = self.locate(xy);
            let corner = self.topology.xy(self.topology.faces[face].corners[0]);
            cursor.coherent =
                distance_squared(cursor.position, xy) < COHERENT * COHERENT * distance_squared(corner, xy);
            face
        });
        cursor.position = xy;
        cursor.face
    }

    /// As `locate_from`, with the terrain's own cursor.
    #[inline]
    pub(in crate::terrain) fn seek(&mut self, xy: Xy) -> u32 {
        let mut cursor = self.cursor;
        let face = self.locate_from(&mut cursor, xy);
        self.cursor = cursor;
        face
    }

    /// Whether a vertex stands at `xy`.
    pub(in crate::terrain) fn has_vertex_at(&mut self, xy: Xy) -> bool {
        if !self.has_faces() {
            return self.line.contains_key(&line_key(xy));
        }
        self.spans(xy) && {
            let face = self.seek(xy);
            self.topology.corner_at(face, xy).is_some()
        }
    }
}
