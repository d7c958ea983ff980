//! Fetching a part of the mesh ahead of its use. In a large mesh, a point at a random place spends most of its time
//! waiting for memory, once for each ring of faces that it passes.

use super::predicates::Xy;
use super::topology::{Edge, Topology, own_faces};
use crate::memory::prefetch;

impl Topology {
    /// The nearer of a vertex's own two faces. They are known without a look-up, and nearly always lie close to it.
    #[inline(always)]
    pub fn own_face_toward(&self, vertex: u32, to: Xy) -> u32 {
        let first = own_faces(vertex.max(2));
        prefetch(&self.faces[first]);
        prefetch(&self.faces[first + 1].twins[2]);
        first + u32::from(to[0] > self.xy(vertex)[0])
    }

    /// Starts to fetch the face that has `edge`, which may lie across two cache lines.
    #[inline(always)]
    pub fn fetch(&self, edge: Edge) {
        let face = &self.faces[edge.face()];
        prefetch(face);
        prefetch(&face.twins[2]);
    }

    /// Reads these vertices and their own faces in one go, which fetches them faster than meeting them one by one.
    pub fn warm(&self, vertices: impl Iterator<Item = u32>) {
        let read = |vertex: u32| {
            let [first, second] = [&self.faces[own_faces(vertex)], &self.faces[own_faces(vertex) + 1]];
            self.vertices[vertex].rank ^ first.corners[0] ^ second.twins[2].face()
        };
        std::hint::black_box(vertices.fold(0, |sum, vertex| sum ^ read(vertex)));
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
    pub fn fetch_past(&self, edge: Edge) -> [Edge; 2] {
        let (face, [apex, start, end]) = (&self.faces[edge.face()], edge.corners());
        prefetch(&self.vertices[face.corners[apex]]);
        let further = [face.twins[start], face.twins[end]];
        self.fetch(further[0]);
        self.fetch(further[1]);
        further
    }
}
