//! Adjacency: which half-edges are twins, and which faces lie around a vertex. Both come from counting sorts.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x8};

use crate::geom::Mesh;

/// The half-edges at a vertex are compared all at once if they are at most this many, and otherwise sorted.
const FEW: usize = 16;

/// The half-edges of faces. Half-edge `3 * face + k` runs from corner `k` to the next.
pub(crate) struct HalfEdges {
    /// How many half-edges lie on the same edge, up to 255.
    pub sharing: Vec<u8>,
    /// The next half-edge on the same edge, in a ring: the twin where two lie on it, and itself on a border.
    pub twins: Vec<u32>,
}

/// Where a half-edge starts and ends.
#[inline]
pub(crate) fn ends(faces: &[[u32; 3]], half_edge: usize) -> [u32; 2] {
    [faces[half_edge / 3][half_edge % 3], faces[half_edge / 3][(half_edge + 1) % 3]]
}

impl HalfEdges {
    /// A face with two equal corners has no edges: its half-edges share none.
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Self {
        let is_sound = |&(_, &[a, b, c]): &(usize, &[u32; 3])| a != b && b != c && c != a;
        let sound = || faces.iter().enumerate().filter(is_sound);
        let mut next = vec![0u32; vertex_count + 1];
        for (_, &[a, b, c]) in sound() {
            [a.min(b), b.min(c), c.min(a)].into_iter().for_each(|low| next[low as usize + 1] += 1);
        }
        (0..vertex_count).for_each(|vertex| next[vertex + 1] += next[vertex]);
        // The half-edges in the order of their lower ends, and the higher end of each.
        let mut sorted = vec![0u32; 3 * faces.len()];
        let mut highs = vec![0u32; 3 * faces.len() + FEW];
        for (face, &[a, b, c]) in sound() {
            for (corner, [from, to]) in [[a, b], [b, c], [c, a]].into_iter().enumerate() {
                let next = &mut next[from.min(to) as usize];
                sorted[*next as usize] = (3 * face + corner) as u32;
                highs[*next as usize] = from.max(to);
                *next += 1;
            }
        }
        let mut half_edges = Self { sharing: vec![0; sorted.len()], twins: (0..sorted.len() as u32).collect() };
        dispatch!(Level::new(), simd => {
            let mut start = 0;
            for end in next[..vertex_count].iter().map(|&end| end as usize) {
                match end - start {
                    0..=FEW => half_edges.link_few(simd, &sorted[start..end], &highs[start..start + FEW]),
                    _ => half_edges.link_many(&sorted[start..end], &highs[start..end]),
                }
                start = end;
            }
        });
        half_edges
    }

    /// Links half-edges that have one lower end, by their higher ends. Those beyond their number mean nothing.
    #[inline(always)]
    fn link_few<S: Simd>(&mut self, simd: S, half_edges: &[u32], highs: &[u32]) {
        let first = u32x8::from_slice(simd, &highs[..8]);
        let second = u32x8::from_slice(simd, &highs[8..]);
        let used = (1 << half_edges.len()) - 1;
        for (nth, (&half_edge, &high)) in half_edges.iter().zip(highs).enumerate() {
            let same = (first.simd_eq(high).to_bitmask() | second.simd_eq(high).to_bitmask() << 8) & used;
            // The first after it, or else the first of all.
            let next = ((same & (!1 << nth)) | same << FEW).trailing_zeros() as usize % FEW;
            self.sharing[half_edge as usize] = same.count_ones() as u8;
            self.twins[half_edge as usize] = half_edges[next];
        }
    }

    #[inline(never)]
    fn link_many(&mut self, half_edges: &[u32], highs: &[u32]) {
        let mut around: Vec<(u32, u32)> = highs.iter().copied().zip(half_edges.iter().copied()).collect();
        around.sort_unstable();
        for edge in around.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, half_edge), &(_, next)) in edge.iter().zip(edge.iter().cycle().skip(1)) {
                self.sharing[half_edge as usize] = edge.len().min(255) as u8;
                self.twins[half_edge as usize] = next;
            }
        }
    }

    pub fn of_face(&self, face: usize) -> &[u8] {
        &self.sharing[3 * face..3 * face + 3]
    }
}

/// The faces around each vertex.
pub(crate) struct VertexFaces {
    starts: Vec<u32>,
    faces: Vec<u32>,
}

impl VertexFaces {
    pub fn new(mesh: &Mesh) -> Self {
        let mut starts = vec![0; mesh.vertices().len() + 2];
        mesh.faces().as_flattened().iter().for_each(|&vertex| starts[vertex as usize + 2] += 1);
        (2..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut faces = vec![0; 3 * mesh.faces().len()];
        for (&corners, face) in mesh.faces().iter().zip(0..) {
            for vertex in corners {
                faces[starts[vertex as usize + 1] as usize] = face;
                starts[vertex as usize + 1] += 1;
            }
        }
        Self { starts, faces }
    }

    pub fn around(&self, vertex: usize) -> &[u32] {
        &self.faces[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_rings_hold_the_half_edges_that_a_search_of_all_finds() {
        let mut random = Random::new(1);
        for vertex_count in [5, 30, 200] {
            let faces: Vec<[u32; 3]> = (0..150).map(|_| [0; 3].map(|_| random.below(vertex_count) as u32)).collect();
            let found = HalfEdges::new(&faces, vertex_count);
            let edge = |half_edge: usize| {
                let [a, b, c] = faces[half_edge / 3];
                let [from, to] = ends(&faces, half_edge);
                (a != b && b != c && c != a).then_some([from.min(to), from.max(to)])
            };
            for own in 0..450 {
                let same: Vec<_> = (0..450).filter(|&other| edge(own).is_some() && edge(other) == edge(own)).collect();
                let next = same.iter().find(|&&other| other > own).or(same.first()).unwrap_or(&own);
                assert_eq!((usize::from(found.sharing[own]), found.twins[own] as usize), (same.len(), *next));
            }
        }
    }
}
