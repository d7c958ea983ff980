//! The half-edge structure of the triangulation. Half-edges are implicit: one is a face and a corner, so only its twin
//! is stored.
//!
//! Every hull edge has a ghost face outside it, whose third corner is the vertex at infinity. So every face has
//! three neighbours, and a point outside the hull is inserted like any other.

use crate::geom::{Triangle, Vec3};
use crate::slab::Slab;
use crate::terrain::predicates::{Grain, Lifted, Xy};

/// The vertex at infinity. Its coordinates are NaN, which fails every filter and so needs no test on the fast path.
pub(super) const INFINITE: u32 = 0;

/// Each vertex adds two faces. This is the first of the two slots that the vertex with this index brings.
#[inline(always)]
pub(super) fn own_faces(vertex: u32) -> u32 {
    2 * vertex - 4
}

/// The vertex that brought the slot `face`. It is nearly always a corner of that face or of one close by.
#[inline(always)]
pub(super) fn owner(face: u32) -> u32 {
    face / 2 + 2
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Vertex {
    pub xy: Xy,
    pub z: f64,
    /// One of the faces around it.
    pub face: u32,
    /// Its number among the vertices in input order, which differs from its index after a bulk load.
    pub rank: u32,
}

impl Vertex {
    #[inline]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.xy[0], self.xy[1], self.z)
    }
}

/// The side of a face that lies opposite one of its corners, directed counter-clockwise about that face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct HalfEdge(u32);

impl HalfEdge {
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
    /// For the half-edge opposite each corner, its twin in the neighbouring face.
    pub twins: [HalfEdge; 3],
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
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rim {
    pub vertex: u32,
    pub slot: u32,
    pub lifted: Lifted,
}

#[derive(Clone, Debug)]
pub(super) struct Topology {
    pub vertices: Slab<Vertex>,
    pub faces: Slab<Face>,
    /// Divides every x and y of the vertices.
    pub grain: Grain,
    /// The edges of a cavity that are still to be examined, as the faces outside have them, and where they end.
    pub waiting: Vec<(HalfEdge, Rim)>,
}

impl Default for Topology {
    fn default() -> Self {
        let mut vertices = Slab::default();
        vertices.push(Vertex { xy: [f64::NAN; 2], z: f64::NAN, face: 0, rank: u32::MAX });
        Self { vertices, faces: Slab::default(), grain: Grain::default(), waiting: Vec::new() }
    }
}

impl Topology {
    /// Stores a vertex that no face has yet, and returns its index.
    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex) -> u32 {
        self.grain.include(vertex.xy);
        self.vertices.push(vertex)
    }

    #[inline(always)]
    pub fn xy(&self, vertex: u32) -> Xy {
        self.vertices[vertex].xy
    }

    #[inline]
    pub fn triangle(&self, face: &Face) -> Triangle {
        let [a, b, c] = face.corners;
        Triangle([self.vertices[a].position(), self.vertices[b].position(), self.vertices[c].position()])
    }

    /// The faces around `vertex`, each as its edge opposite that vertex.
    pub fn around(&self, vertex: u32) -> impl Iterator<Item = HalfEdge> {
        let opposite = move |face: u32| HalfEdge::new(face, self.faces[face].corner_of(vertex));
        let first = self.vertices[vertex].face;
        std::iter::successors(Some(opposite(first)), move |edge| {
            let next = self.faces[edge.face()].twins[edge.corners()[1]].face();
            (next != first).then(|| opposite(next))
        })
    }

    /// Makes the first triangle, of three vertices that run counter-clockwise, and its ghosts.
    pub fn begin(&mut self, corners: [u32; 3]) {
        self.faces.push(Face { corners, twins: [1, 2, 3].map(|ghost| HalfEdge::new(ghost, 2)) });
        for k in 0..3 {
            let next = (k + 1) % 3;
            let previous = (k + 2) % 3;
            self.faces.push(Face {
                corners: [corners[previous], corners[next], INFINITE],
                twins: [HalfEdge::new(previous as u32 + 1, 1), HalfEdge::new(next as u32 + 1, 0), HalfEdge::new(0, k)],
            });
            self.vertices[corners[k]].face = 0;
        }
        self.vertices[INFINITE].face = 1;
    }

    /// The corner of this face that stands exactly at `xy`.
    #[inline(always)]
    pub fn corner_at(&self, face: u32, xy: Xy) -> Option<u32> {
        self.faces[face].corners.into_iter().find(|&corner| self.xy(corner) == xy)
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
                self.faces[twin.face()].twins[twin.corners()[0]] = HalfEdge::new(slot, k);
                self.vertices[face.corners[k]].face = slot;
            }
        }
    }
}
