//! Adjacency: which half-edges are twins, and which faces lie around a vertex. Both come from counting sorts.

use crate::geom::Mesh;

/// The half-edges of faces. Half-edge `3 * face + k` runs from corner `k` to the next.
pub(crate) struct HalfEdges {
    /// How many half-edges lie on the same edge, up to 255.
    pub sharing: Vec<u8>,
    /// The other half-edge, where exactly two do.
    pub twins: Vec<u32>,
}

/// Where a half-edge starts and ends.
#[inline]
pub(crate) fn ends(faces: &[[u32; 3]], half_edge: usize) -> [u32; 2] {
    [faces[half_edge / 3][half_edge % 3], faces[half_edge / 3][(half_edge + 1) % 3]]
}

impl HalfEdges {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Self {
        let edges = |&[a, b, c]: &[u32; 3]| [(a, b), (b, c), (c, a)].map(|(a, b)| (a.min(b) as usize, a.max(b)));
        let mut next = vec![0u32; vertex_count + 1];
        faces.iter().flat_map(edges).for_each(|(low, _)| next[low + 1] += 1);
        (0..vertex_count).for_each(|vertex| next[vertex + 1] += next[vertex]);
        let mut by_low_end = vec![0u64; faces.len() * 3];
        for (half_edge, (low, high)) in faces.iter().flat_map(edges).enumerate() {
            by_low_end[next[low] as usize] = u64::from(high) << 32 | half_edge as u64;
            next[low] += 1;
        }
        let mut half_edges = Self { sharing: vec![0; by_low_end.len()], twins: vec![0; by_low_end.len()] };
        let mut start = 0;
        for &end in &next[..vertex_count] {
            let around = &mut by_low_end[std::mem::replace(&mut start, end as usize)..end as usize];
            around.sort_unstable();
            for edge in around.chunk_by(|a, b| a >> 32 == b >> 32) {
                for (&half_edge, &twin) in edge.iter().zip(edge.iter().rev()) {
                    half_edges.sharing[half_edge as u32 as usize] = edge.len().min(255) as u8;
                    half_edges.twins[half_edge as u32 as usize] = twin as u32;
                }
            }
        }
        half_edges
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
