//! Prefetching a part of the mesh. In a large mesh, a point at a random position spends most of its time waiting for
//! memory, once for each ring of faces that it passes.

use super::topology::{HalfEdge, Topology, own_faces, owner};
use crate::memory::prefetch;
use crate::terrain::predicates::Xy;

impl Topology {
    /// The nearer of a vertex's own two faces. They are known without a look-up, and nearly always lie close to it.
    #[inline(always)]
    pub fn own_face_toward(&self, vertex: u32, to: Xy) -> u32 {
        let first = own_faces(vertex.max(2));
        self.fetch_faces(first, first + 1);
        first + u32::from(to[0] > self.xy(vertex)[0])
    }

    /// Starts to fetch the face that has `edge`, which may lie across two cache lines, and a guess at its corners.
    #[inline(always)]
    pub fn fetch(&self, edge: HalfEdge) {
        self.fetch_faces(edge.face(), edge.face());
        self.vertices.fetch(owner(edge.face()));
    }

    /// Starts to fetch the cache lines in which the face `first` begins and the face `last` ends.
    #[inline(always)]
    fn fetch_faces(&self, first: u32, last: u32) {
        self.faces.fetch(first);
        prefetch(self.faces.address(last).wrapping_add(1).wrapping_byte_sub(1));
    }

    /// Fetches the two rings of faces around `home` and their vertices, all at once. An insertion there would wait
    /// for them one after the other. `meanwhile` is work to do while the first ring comes.
    #[inline(always)]
    pub fn fetch_around(&self, home: u32, meanwhile: impl FnOnce()) {
        let [a, b, c] = self.faces[home].twins;
        let ring = [self.fetch_past(a), self.fetch_past(b), self.fetch_past(c)];
        meanwhile();
        for &edge in ring.as_flattened() {
            self.fetch_past(edge);
        }
    }

    /// Fetches the corner opposite `edge` and the faces beyond the other two edges, which it returns.
    #[inline(always)]
    pub fn fetch_past(&self, edge: HalfEdge) -> [HalfEdge; 2] {
        let face = &self.faces[edge.face()];
        let [apex, start, end] = edge.corners();
        self.vertices.fetch(face.corners[apex]);
        let further = [face.twins[start], face.twins[end]];
        self.fetch(further[0]);
        self.fetch(further[1]);
        further
    }
}
