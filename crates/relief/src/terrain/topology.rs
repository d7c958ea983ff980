//! The Delaunay triangulation itself: its records, the walk that finds a place, and the insertion.
//!
//! Every hull edge has a ghost face outside it, whose third corner is the vertex at infinity. So every face has
//! three neighbours, and a point outside the hull is inserted like any other.

use super::predicates::{Lifted, Xy, in_circle, in_circle_estimate, orient};
use crate::geom::{Triangle, Vec3};
use crate::memory::prefetch;
use crate::pages::Pages;

/// The vertex at infinity. Its coordinates are NaN, which fails every filter and so needs no test on the fast path.
pub(super) const INFINITE: u32 = 0;

/// Each vertex adds two faces. This is the first of the two slots that the vertex with this index brings.
#[inline(always)]
pub(super) fn own_faces(vertex: u32) -> u32 {
    2 * vertex - 4
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Vertex {
    pub xy: Xy,
    pub z: f64,
    /// One of the faces around it.
    pub face: u32,
    /// Its place among the vertices in input order, which differs from its index after a batch.
    pub rank: u32,
}

impl Vertex {
    #[inline]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.xy[0], self.xy[1], self.z)
    }
}

/// The side of a face that lies opposite one of its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Edge(u32);

impl Edge {
    #[inline(always)]
    pub fn new(face: u32, corner: usize) -> Self {
        Self(face << 2 | corner as u32)
    }

    #[inline(always)]
    pub fn face(self) -> u32 {
        self.0 >> 2
    }

    /// The corner opposite, then the two at which the edge starts and ends.
    #[inline(always)]
    pub fn corners(self) -> [usize; 3] {
        // An enum shows the compiler that no index exceeds 2.
        #[derive(Clone, Copy)]
        enum Corner {
            A,
            B,
            C,
        }
        static RING: [Corner; 6] = [Corner::A, Corner::B, Corner::C, Corner::A, Corner::B, Corner::C];
        let first = (self.0 & 3) as usize;
        [RING[first] as usize, RING[first + 1] as usize, RING[first + 2] as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Face {
    /// Counter-clockwise. The first is the vertex whose insertion made the face.
    pub corners: [u32; 3],
    /// For the edge opposite each corner, the same edge in the neighbouring face.
    pub twins: [Edge; 3],
}

impl Face {
    #[inline(always)]
    pub fn is_ghost(&self) -> bool {
        (self.corners[1] == INFINITE) | (self.corners[2] == INFINITE)
    }

    /// Which corner `vertex` is. It must be one.
    #[inline(always)]
    pub fn corner_of(&self, vertex: u32) -> usize {
        usize::from(self.corners[1] == vertex) + 2 * usize::from(self.corners[2] == vertex)
    }
}

/// A vertex on the rim of a cavity, and the slot for the new face on the edge that starts there.
#[derive(Clone, Copy, Debug)]
struct Rim {
    vertex: u32,
    slot: u32,
    lifted: Lifted,
}

#[derive(Clone, Debug)]
pub(super) struct Topology {
    pub vertices: Pages<Vertex>,
    pub faces: Pages<Face>,
    /// The edges of a cavity that are still to be examined, as the faces outside have them, and where they end.
    waiting: Vec<(Edge, Rim)>,
}

impl Default for Topology {
    fn default() -> Self {
        let mut vertices = Pages::default();
        vertices.push(Vertex { xy: [f64::NAN; 2], z: f64::NAN, face: 0, rank: u32::MAX });
        Self { vertices, faces: Pages::default(), waiting: Vec::new() }
    }
}

impl Topology {
    #[inline(always)]
    pub fn xy(&self, vertex: u32) -> Xy {
        self.vertices[vertex].xy
    }

    #[inline]
    pub fn triangle(&self, face: &Face) -> Triangle {
        Triangle(face.corners.map(|corner| self.vertices[corner].position()))
    }

    /// The faces around `vertex`, each as its edge opposite that vertex.
    pub fn around(&self, vertex: u32) -> impl Iterator<Item = Edge> {
        let opposite = move |face: u32| Edge::new(face, self.faces[face].corner_of(vertex));
        let first = self.vertices[vertex].face;
        std::iter::successors(Some(opposite(first)), move |edge| {
            let next = self.faces[edge.face()].twins[edge.corners()[1]].face();
            (next != first).then(|| opposite(next))
        })
    }

    /// Makes the first triangle, of three vertices that run counter-clockwise, and its ghosts.
    pub fn begin(&mut self, corners: [u32; 3]) {
        self.faces.push(Face { corners, twins: [1, 2, 3].map(|ghost| Edge::new(ghost, 2)) });
        for k in 0..3 {
            let (next, previous) = ((k + 1) % 3, (k + 2) % 3);
            self.faces.push(Face {
                corners: [corners[previous], corners[next], INFINITE],
                twins: [Edge::new(previous as u32 + 1, 1), Edge::new(next as u32 + 1, 0), Edge::new(0, k)],
            });
            self.vertices[corners[k]].face = 0;
        }
        self.vertices[INFINITE].face = 1;
    }

    /// Walks from the face `from` to one that holds `to`, or to a ghost whose hull edge has it strictly outside.
    /// Gives up after about `steps` faces. In a Delaunay mesh such a walk cannot circle.
    #[inline(always)]
    pub fn walk(&self, from: u32, to: Xy, steps: u32) -> Option<u32> {
        self.walk_in::<false>(from, to, steps)
    }

    /// As `walk`, through a part of the mesh that is probably not in the cache.
    #[inline(always)]
    pub fn walk_cold(&self, from: u32, to: Xy, steps: u32) -> Option<u32> {
        self.walk_in::<true>(from, to, steps)
    }

    #[inline(always)]
    fn fetch_beyond<const COLD: bool>(&self, edges: &[Edge]) {
        if COLD {
            for edge in edges {
                // A face may lie across two cache lines.
                let face = &self.faces[edge.face()];
                prefetch(face);
                prefetch(&face.twins[2]);
            }
        }
    }

    #[inline(always)]
    fn walk_in<const COLD: bool>(&self, from: u32, to: Xy, mut steps: u32) -> Option<u32> {
        let mut slot = from;
        let mut face = &self.faces[slot];
        if face.is_ghost() {
            slot = face.twins[face.corner_of(INFINITE)].face();
            face = &self.faces[slot];
        }
        self.fetch_beyond::<COLD>(&face.twins);
        let [p, q, r] = face.corners.map(|corner| self.xy(corner));
        // The edge being crossed runs from `a` to `b` in the face beyond it.
        let (mut edge, mut a, mut b) = if orient(q, r, to) < 0.0 {
            (face.twins[0], r, q)
        } else if orient(r, p, to) < 0.0 {
            (face.twins[1], p, r)
        } else if orient(p, q, to) < 0.0 {
            (face.twins[2], q, p)
        } else {
            return Some(slot);
        };
        loop {
            let (face, [apex, start, end]) = (&self.faces[edge.face()], edge.corners());
            if face.corners[apex] == INFINITE {
                return Some(edge.face());
            }
            self.fetch_beyond::<COLD>(&[face.twins[start], face.twins[end]]);
            let c = self.xy(face.corners[apex]);
            if orient(b, c, to) < 0.0 {
                (edge, a) = (face.twins[start], c);
            } else if orient(c, a, to) < 0.0 {
                (edge, b) = (face.twins[end], c);
            } else {
                return Some(edge.face());
            }
            steps = steps.checked_sub(1)?;
        }
    }

    /// The corner of this face that stands exactly at `xy`.
    #[inline(always)]
    pub fn corner_at(&self, face: u32, xy: Xy) -> Option<u32> {
        self.faces[face].corners.into_iter().find(|&corner| self.xy(corner) == xy)
    }

    /// Reads these vertices and their own faces in one go, which fetches them faster than meeting them one by one.
    pub fn warm(&self, vertices: impl Iterator<Item = u32>) {
        let read = |vertex: u32| {
            let [first, second] = [&self.faces[own_faces(vertex)], &self.faces[own_faces(vertex) + 1]];
            self.vertices[vertex].rank ^ first.corners[0] ^ second.twins[2].0
        };
        std::hint::black_box(vertices.fold(0, |sum, vertex| sum ^ read(vertex)));
    }

    /// Fetches the two rings of faces around `home` and their vertices, all at once. An insertion there would wait
    /// for them one after the other.
    #[inline(always)]
    pub fn fetch_around(&self, home: u32) {
        let [a, b, c] = self.faces[home].twins;
        for &edge in [self.fetch_past(a), self.fetch_past(b), self.fetch_past(c)].as_flattened() {
            self.fetch_past(edge);
        }
    }

    /// Fetches the corner opposite `edge` and the faces beyond the other two edges, which it returns.
    #[inline(always)]
    fn fetch_past(&self, edge: Edge) -> [Edge; 2] {
        let (face, [apex, start, end]) = (&self.faces[edge.face()], edge.corners());
        prefetch(&self.vertices[face.corners[apex]]);
        let further = [face.twins[start], face.twins[end]];
        self.fetch_beyond::<true>(&further);
        further
    }

    /// Gives the vertex `from` the index `to`, and moves the faces in its own slots to those of `to`, which are unused.
    pub fn renumber(&mut self, from: u32, to: u32) {
        for edge in self.around(from).collect::<Vec<_>>() {
            self.faces[edge.face()].corners[edge.corners()[0]] = to;
        }
        self.vertices[to] = self.vertices[from];
        for (old, slot) in [0, 1].map(|nth| (own_faces(from) + nth, own_faces(to) + nth)) {
            let face = self.faces[old];
            self.faces[slot] = face;
            for (k, twin) in face.twins.into_iter().enumerate() {
                self.faces[twin.face()].twins[twin.corners()[0]] = Edge::new(slot, k);
                self.vertices[face.corners[k]].face = slot;
            }
        }
    }

    /// Joins `vertex`, which the walk found in the face `home`, to the mesh, and tells `removed` of each face it ends.
    /// `fresh` and the slot after it are unused.
    ///
    /// This is Bowyer and Watson's insertion. The faces whose circumcircles hold the vertex form a tree, so a
    /// depth-first search meets the cavity's rim in order and can write each new face over one that it has passed.
    /// A slot stays beside the corner that was farthest from the vertex, so slots hardly wander.
    #[inline(always)]
    pub fn link(&mut self, vertex: u32, home: u32, fresh: u32, mut removed: impl FnMut(u32, &Face)) {
        let (mut waiting, Self { vertices, faces, .. }) = (std::mem::take(&mut self.waiting), &mut *self);
        let (point, face) = (vertices[vertex].xy, faces[home]);
        removed(home, &face);
        let rim = |corner: usize, slot: u32| {
            let vertex = face.corners[corner];
            Rim { vertex, slot, lifted: Lifted::new(vertices[vertex].xy, point) }
        };
        let (mut start, mut end, mut outside) = (rim(0, home), rim(1, fresh), face.twins[2]);
        waiting.extend_from_slice(&[(face.twins[1], start), (face.twins[0], rim(2, fresh + 1))]);
        let mut previous = home;
        loop {
            let (slot, [apex, first, second]) = (outside.face(), outside.corners());
            let face = &mut faces[slot];
            let far = face.corners[apex];
            let lifted = Lifted::new(vertices[far].xy, point);
            let (value, error) = in_circle_estimate(start.lifted, lifted, end.lifted);
            let conflicts = if value.abs() > error {
                value > 0.0
            } else {
                conflicts_exactly(vertices, [start.vertex, far, end.vertex], point)
            };
            if conflicts {
                removed(slot, face);
                waiting.push((face.twins[second], end));
                (outside, end) = (face.twins[first], Rim { vertex: far, slot, lifted });
                continue;
            }
            face.twins[apex] = Edge::new(start.slot, 0);
            faces[start.slot] = Face {
                corners: [vertex, start.vertex, end.vertex],
                twins: [outside, Edge::new(end.slot, 2), Edge::new(previous, 1)],
            };
            vertices[start.vertex].face = start.slot;
            (previous, start) = (start.slot, end);
            let Some(next) = waiting.pop() else { break };
            (outside, end) = next;
        }
        faces[home].twins[2] = Edge::new(previous, 1);
        vertices[vertex].face = fresh;
        self.waiting = waiting;
    }
}

/// Whether inserting `point` ends the face with these corners, which is entered between the first and the last.
#[cold]
#[inline(never)]
pub(super) fn conflicts_exactly(vertices: &Pages<Vertex>, corners: [u32; 3], point: Xy) -> bool {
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
