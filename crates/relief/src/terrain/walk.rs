//! Finding the face that holds a place, by walking toward it.

use super::predicates::{Xy, orient};
use super::topology::{INFINITE, Topology};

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

    /// As `walk`, but rounding may end it in a face beside the right one.
    #[inline(always)]
    pub fn walk_roughly(&self, from: u32, [x, y]: Xy, steps: u32) -> Option<u32> {
        self.walk_in::<false>(from, steps, |a, b| (a[0] - x) * (b[1] - y) < (a[1] - y) * (b[0] - x))
    }

    /// `is_beyond` says whether the goal lies to the right of the edge between two places.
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
            let (face, [apex, start, end]) = (&self.faces[edge.face()], edge.corners());
            if face.corners[apex] == INFINITE {
                return Some(edge.face());
            }
            let c = self.xy(face.corners[apex]);
            if COLD {
                self.fetch_past(face.twins[start]);
                self.fetch_past(face.twins[end]);
            }
            if is_beyond(b, c) {
                (edge, a) = (face.twins[start], c);
            } else if is_beyond(c, a) {
                (edge, b) = (face.twins[end], c);
            } else {
                return Some(edge.face());
            }
            steps = steps.checked_sub(1)?;
        }
    }
}
