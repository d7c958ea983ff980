//! Changing faces without adding a vertex: Lawson's edge flips, and Anglada's retriangulation along a new edge.
//!
//! Anglada, "An improved incremental algorithm for constructing restricted Delaunay triangulations" (1997):
//!
//! 1. Remove the faces that the edge crosses, which leaves a polygon on each side of it.
//! 2. On a polygon's base, build the triangle whose circumcircle holds none of its other corners.
//! 3. Do the same on that triangle's two other sides.

use super::cavity::conflicts_exactly;
use super::tin::Terrain;
use super::topology::{HalfEdge, INFINITE};

impl Terrain {
    /// The vertex opposite a half-edge, and those at which it starts and ends.
    #[inline]
    pub(super) fn vertices_of(&self, edge: HalfEdge) -> [u32; 3] {
        let face = &self.topology.faces[edge.face()];
        edge.corners().map(|corner| face.corners[corner])
    }

    #[inline]
    pub(super) fn twin(&self, edge: HalfEdge) -> HalfEdge {
        self.topology.faces[edge.face()].twins[edge.corners()[0]]
    }

    /// The half-edge from one vertex to another, if they are joined.
    pub(super) fn half_edge(&self, [from, to]: [u32; 2]) -> Option<HalfEdge> {
        let opposite = self.topology.around(from).find(|&edge| self.vertices_of(edge)[1] == to)?;
        Some(previous(opposite))
    }

    fn pair(&mut self, edge: HalfEdge, twin: HalfEdge) {
        self.topology.faces[edge.face()].twins[edge.corners()[0]] = twin;
        self.topology.faces[twin.face()].twins[twin.corners()[0]] = edge;
    }

    /// Puts a new triangle in a slot. Its twins are still to be set.
    fn rewrite(&mut self, slot: u32, corners: [u32; 3]) {
        self.constraints.renew(slot);
        self.topology.faces[slot].corners = corners;
        corners.into_iter().for_each(|corner| self.topology.vertices[corner].face = slot);
    }

    /// Flips edges, from these on, until each is fixed or locally Delaunay.
    pub(super) fn legalize(&mut self, mut suspects: Vec<HalfEdge>) {
        while let Some(edge) = suspects.pop() {
            let twin = self.twin(edge);
            let [near, from, to] = self.vertices_of(edge);
            let far = self.vertices_of(twin)[0];
            let vertices = &self.topology.vertices;
            if [near, from, to, far].contains(&INFINITE)
                || self.constraints.is_fixed([from, to])
                || !conflicts_exactly(vertices, [from, far, to], vertices[near].xy)
            {
                continue;
            }
            let outside = [next(twin), previous(edge), next(edge), previous(twin)].map(|side| self.twin(side));
            self.rewrite(edge.face(), [near, from, far]);
            self.rewrite(twin.face(), [far, to, near]);
            let inside = [(edge, 0), (edge, 2), (twin, 0), (twin, 2)].map(|(of, k)| HalfEdge::new(of.face(), k));
            inside.into_iter().zip(outside).for_each(|(inside, outside)| self.pair(inside, outside));
            self.pair(HalfEdge::new(edge.face(), 1), HalfEdge::new(twin.face(), 1));
            suspects.extend(outside);
        }
    }

    /// Joins two vertices by an edge. `crossed` are the half-edges in its way, in order, each from its right to its left.
    pub(super) fn retriangulate(&mut self, crossed: &[HalfEdge]) {
        let last = self.twin(crossed[crossed.len() - 1]);
        let mut right = vec![previous(crossed[0])];
        let mut left = vec![next(crossed[0])];
        for pair in crossed.windows(2) {
            if pair[1] == previous(self.twin(pair[0])) {
                right.push(previous(pair[1]));
            } else {
                left.push(next(pair[1]));
            }
        }
        right.push(next(last));
        left.push(previous(last));

        // The rim runs counter-clockwise: up the right side and down the left.
        let turn = right.len();
        let rim: Vec<HalfEdge> = right.into_iter().chain(left.into_iter().rev()).collect();
        let outside: Vec<HalfEdge> = rim.iter().map(|&edge| self.twin(edge)).collect();
        let ring: Vec<u32> = rim.iter().chain(&rim[..1]).map(|&edge| self.vertices_of(edge)[1]).collect();
        let mut slots: Vec<u32> = crossed.iter().chain([&last]).map(|edge| edge.face()).collect();
        slots.sort_unstable();

        let mut inside = rim.clone();
        let mut unused = slots.iter().copied();
        let bases = [0..turn, turn..rim.len()]
            .map(|side| self.fill_polygon(&ring[side.start..=side.end], &mut unused, &mut inside[side]));
        self.pair(bases[0], bases[1]);
        for (&edge, &twin) in inside.iter().zip(&outside) {
            // An edge that juts into the polygon is on its rim twice.
            let again = slots.binary_search(&twin.face()).ok().and_then(|_| rim.iter().position(|&old| old == twin));
            self.pair(edge, again.map_or(twin, |nth| inside[nth]));
        }
    }

    /// Triangulates a polygon whose base runs from its last corner to its first. Returns the half-edge on that base, and
    /// puts those on the other sides in `sides`.
    fn fill_polygon(
        &mut self,
        corners: &[u32],
        slots: &mut impl Iterator<Item = u32>,
        sides: &mut [HalfEdge],
    ) -> HalfEdge {
        let mut base = HalfEdge::default();
        let mut open = vec![(0, corners.len() - 1, None)];
        while let Some((first, last, parent)) = open.pop() {
            if let Some(parent) = parent.filter(|_| last == first + 1) {
                sides[first] = parent;
                continue;
            }
            let vertices = &self.topology.vertices;
            let end = vertices[corners[last]].xy;
            let better = |best: usize, other: usize| {
                let stays = conflicts_exactly(vertices, [corners[first], corners[best], corners[other]], end);
                if stays { best } else { other }
            };
            let apex = (first + 2..last).fold(first + 1, better);
            let slot = slots.next().expect("the polygons take as many faces as were removed");
            self.rewrite(slot, [corners[first], corners[apex], corners[last]]);
            match parent {
                Some(parent) => self.pair(parent, HalfEdge::new(slot, 1)),
                None => base = HalfEdge::new(slot, 1),
            }
            open.push((first, apex, Some(HalfEdge::new(slot, 2))));
            open.push((apex, last, Some(HalfEdge::new(slot, 0))));
        }
        base
    }
}

/// The half-edge that follows in the same face.
#[inline]
pub(super) fn next(edge: HalfEdge) -> HalfEdge {
    HalfEdge::new(edge.face(), edge.corners()[1])
}

/// The half-edge that comes before in the same face.
#[inline]
pub(super) fn previous(edge: HalfEdge) -> HalfEdge {
    HalfEdge::new(edge.face(), edge.corners()[2])
}
