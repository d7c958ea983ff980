//! Bowyer–Watson insertion within a range of vertices and faces, which one thread has to itself.
//!
//! Vertices are stored along a Hilbert curve and faces stay beside their owners, so a range of both is a patch of ground.
//!
//! 1. Walk to the vertex, and find its cavity depth first, changing nothing.
//! 2. If that met nothing outside the range, join the vertex to the cavity's rim. Otherwise leave it for a wider range.

use super::topology::{Face, HalfEdge, INFINITE, Rim, Topology, Vertex, own_faces};
use crate::slab::Window;
use crate::terrain::predicates::{Grain, Lifted, Xy, in_circle, in_circle_estimate, lattice_tie};

/// How far to walk from a neighbour on the curve.
const SHORT_WALK: u32 = 32;
/// Room for a cavity's edges. A larger cavity is left to the general insertion.
const ROOM: usize = 32;

pub(super) struct Shard<'a> {
    vertices: Window<'a, Vertex>,
    faces: Window<'a, Face>,
    grain: Grain,
}

/// An edge of a cavity's rim as the face outside has it, the vertex where it starts, and the slot for the new face on it.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Edge {
    outside: HalfEdge,
    vertex: u32,
    slot: u32,
}

/// The working space of one insertion.
#[derive(Default)]
pub(super) struct Cavity {
    /// As [`Topology::waiting`].
    waiting: [(HalfEdge, Rim); ROOM],
    /// Counter-clockwise.
    rim: [Edge; ROOM],
}

impl Topology {
    /// All of it as one shard.
    pub fn shard(&mut self) -> Shard<'_> {
        Shard { vertices: self.vertices.window(), faces: self.faces.window(), grain: self.grain }
    }
}

impl Shard<'_> {
    /// The parts before and after about this vertex.
    pub fn split(&mut self, vertex: u32) -> [Shard<'_>; 2] {
        let grain = self.grain;
        let [first_vertices, last_vertices] = self.vertices.split(vertex);
        let [first_faces, last_faces] = self.faces.split(own_faces(vertex));
        [
            Shard { vertices: first_vertices, faces: first_faces, grain },
            Shard { vertices: last_vertices, faces: last_faces, grain },
        ]
    }

    /// Starts to fetch a vertex and its own faces.
    #[inline(always)]
    pub fn fetch_own(&self, vertex: u32) {
        self.vertices.fetch(vertex);
        self.faces.fetch(own_faces(vertex));
        self.faces.fetch(own_faces(vertex) + 2);
    }

    /// Joins a stored vertex, starting from a `neighbour`, and says whether it could. If not, the vertex is given a
    /// face near it, so that it can serve as a neighbour too.
    #[inline(always)]
    pub fn join(&mut self, vertex: u32, neighbour: u32, cavity: &mut Cavity) -> bool {
        let Some(near) = self.vertices.get(neighbour).map(|neighbour| neighbour.face) else { return false };
        let Some(own) = self.vertices.get_mut(vertex) else { return false };
        own.face = near;
        let point = own.xy;
        let rim = self.walk(near, point).and_then(|home| self.find_cavity(vertex, point, home, cavity));
        rim.and_then(|count| self.fill_cavity(vertex, count, cavity)).is_some()
    }

    #[inline(always)]
    fn xy(&self, vertex: u32) -> Option<Xy> {
        self.vertices.get(vertex).map(|vertex| vertex.xy)
    }

    /// A visibility walk, which rounding may end in a face beside the right one.
    #[inline(always)]
    fn walk(&self, from: u32, [x, y]: Xy) -> Option<u32> {
        let is_beyond = |a: Xy, b: Xy| (a[0] - x) * (b[1] - y) < (a[1] - y) * (b[0] - x);
        let face = self.faces.get(from)?;
        let [p, q, r] = [self.xy(face.corners[0])?, self.xy(face.corners[1])?, self.xy(face.corners[2])?];
        let (mut edge, mut a, mut b) = if is_beyond(q, r) {
            (face.twins[0], r, q)
        } else if is_beyond(r, p) {
            (face.twins[1], p, r)
        } else if is_beyond(p, q) {
            (face.twins[2], q, p)
        } else {
            return Some(from);
        };
        for _ in 0..SHORT_WALK {
            let face = self.faces.get(edge.face())?;
            let [apex, start, end] = edge.corners();
            let c = self.xy(face.corners[apex])?;
            if is_beyond(b, c) {
                edge = face.twins[start];
                a = c;
            } else if is_beyond(c, a) {
                edge = face.twins[end];
                b = c;
            } else {
                return Some(edge.face());
            }
        }
        None
    }

    /// Lists the rim of the vertex's cavity and returns its length, if the circumcircle of `home` holds the vertex
    /// beyond doubt. Then it repeats no other, and `home` need not be the very face that it lies in.
    #[inline(always)]
    fn find_cavity(&self, vertex: u32, point: Xy, home: u32, cavity: &mut Cavity) -> Option<usize> {
        let Cavity { waiting, rim } = cavity;
        let fresh = own_faces(vertex);
        self.faces.get(fresh).and(self.faces.get(fresh + 1))?;
        let face = self.faces.get(home)?;
        let corner = |k: usize, slot: u32| {
            let vertex = face.corners[k];
            Some(Rim { vertex, slot, lifted: Lifted::new(self.xy(vertex)?, point) })
        };
        let mut start = corner(0, home)?;
        let mut end = corner(1, fresh)?;
        let last = corner(2, fresh + 1)?;
        let (value, error) = in_circle_estimate(start.lifted, end.lifted, last.lifted);
        (value > error).then_some(())?;

        waiting[0] = (face.twins[1], start);
        waiting[1] = (face.twins[0], last);
        let mut outside = face.twins[2];
        let mut depth = 2;
        let mut count = 0;
        loop {
            let face = self.faces.get(outside.face())?;
            let [apex, first, second] = outside.corners();
            let far = face.corners[apex];
            let lifted = Lifted::new(self.xy(far)?, point);
            let (value, error) = in_circle_estimate(start.lifted, lifted, end.lifted);
            let conflicts = if value.abs() > error {
                value > 0.0
            } else if let Some(conflicts) = lattice_tie([start.lifted, lifted, end.lifted], error, self.grain) {
                conflicts
            } else {
                self.conflicts_exactly([start.vertex, far, end.vertex], point)?
            };
            if conflicts {
                *waiting.get_mut(depth)? = (face.twins[second], end);
                depth += 1;
                end = Rim { vertex: far, slot: outside.face(), lifted };
                outside = face.twins[first];
                continue;
            }
            *rim.get_mut(count)? = Edge { outside, vertex: start.vertex, slot: start.slot };
            count += 1;
            if depth == 0 {
                return Some(count);
            }
            depth -= 1;
            start = end;
            (outside, end) = waiting[depth % ROOM];
        }
    }

    /// `None` at the hull, which is left to the general insertion.
    #[cold]
    #[inline(never)]
    fn conflicts_exactly(&self, [a, apex, b]: [u32; 3], point: Xy) -> Option<bool> {
        (apex != INFINITE).then_some(())?;
        Some(in_circle(self.xy(a)?, self.xy(apex)?, self.xy(b)?, point))
    }

    /// Makes a face on each edge of the rim. The search has seen all that this touches, so it cannot fail.
    #[inline(always)]
    fn fill_cavity(&mut self, vertex: u32, count: usize, cavity: &Cavity) -> Option<()> {
        let mut before = cavity.rim[(count - 2) % ROOM].slot;
        let mut start = cavity.rim[(count - 1) % ROOM];
        for &end in &cavity.rim[..count] {
            let Edge { outside, slot, .. } = start;
            self.faces.get_mut(outside.face())?.twins[outside.corners()[0]] = HalfEdge::new(slot, 0);
            *self.faces.get_mut(slot)? = Face {
                corners: [vertex, start.vertex, end.vertex],
                twins: [outside, HalfEdge::new(end.slot, 2), HalfEdge::new(before, 1)],
            };
            self.vertices.get_mut(start.vertex)?.face = slot;
            before = slot;
            start = end;
        }
        self.vertices.get_mut(vertex)?.face = own_faces(vertex);
        Some(())
    }
}
