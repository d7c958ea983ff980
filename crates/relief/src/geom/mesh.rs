use rayon::prelude::*;

use super::{Aabb, Pose, Triangle, Vec3};

/// Triangles that share vertices. Every vertex is finite and every index names one.
///
/// Nothing else is assumed: it may be open, have several shells, or hold degenerate faces.
/// A face's front is the side from which its corners run counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
}

/// Why vertices and faces make no [`Mesh`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// The vertex with this index is infinite or NaN.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// A face names a vertex that does not exist.
    #[error("face {face} names vertex {vertex}, but there are only {count}")]
    NoSuchVertex {
        /// The face's index.
        face: usize,
        /// The index that it holds.
        vertex: u32,
        /// How many vertices there are.
        count: usize,
    },
}

impl Mesh {
    /// The mesh of these vertices and faces, both kept in their order.
    pub fn new(vertices: Vec<Vec3>, faces: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        if let Some(vertex) = vertices.iter().position(|v| !v.is_finite()) {
            return Err(MeshError::NotFinite(vertex));
        }
        let count = vertices.len();
        if let Some(corner) = faces.as_flattened().iter().position(|&v| v as usize >= count) {
            return Err(MeshError::NoSuchVertex { face: corner / 3, vertex: faces.as_flattened()[corner], count });
        }
        Ok(Self { vertices, faces })
    }

    /// For callers that made the vertices finite and the indices valid themselves.
    pub(crate) fn trusted(vertices: Vec<Vec3>, faces: Vec<[u32; 3]>) -> Self {
        debug_assert!(faces.as_flattened().iter().all(|&v| (v as usize) < vertices.len()));
        Self { vertices, faces }
    }

    /// The vertices.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each face's three vertex indices.
    #[inline]
    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// Gives up the vertices and faces.
    pub fn into_parts(self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        (self.vertices, self.faces)
    }

    /// The corners of the face with this index, which must exist.
    #[inline]
    pub fn triangle(&self, face: usize) -> Triangle {
        let [a, b, c] = self.faces[face];
        Triangle([self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]])
    }

    /// The corners of every face, in order.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        (0..self.faces.len()).map(|face| self.triangle(face))
    }

    /// The least box around the vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.vertices.iter().copied())
    }

    /// A copy moved by `pose`.
    pub fn posed(&self, pose: Pose) -> Self {
        Self { vertices: self.vertices.iter().map(|&v| pose.apply(v)).collect(), faces: self.faces.clone() }
    }

    /// Adds the vertices and faces of `other` after its own.
    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend_from_slice(&other.vertices);
        self.faces.extend(other.faces.iter().map(|face| face.map(|v| v + first)));
    }

    /// Each vertex's unit normal: the mean of its faces', weighted by area. Zero where they cancel or there are none.
    pub fn vertex_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        // Each thread goes through all faces for a run of the vertices, so the sums are the same on any number.
        let run = sums.len().div_ceil(rayon::current_num_threads().min(4)).max(1 << 15);
        sums.par_chunks_mut(run).enumerate().for_each(|(nth, sums)| {
            for (face, corners) in self.faces.iter().enumerate() {
                let places = corners.map(|vertex| (vertex as usize).wrapping_sub(nth * run));
                if places[0].min(places[1]).min(places[2]) < run {
                    let normal = self.triangle(face).area_normal();
                    places.into_iter().filter(|&place| place < run).for_each(|place| sums[place] += normal);
                }
            }
            sums.iter_mut().for_each(|sum| *sum = sum.normalized().unwrap_or_default());
        });
        sums
    }
}

#[cfg(test)]
mod tests {
    use crate::geom::{Vec3, shapes};
    use crate::random::Random;

    #[test]
    fn normals_are_the_plain_sums_on_any_number_of_threads() {
        let mut random = Random::new(1);
        let bumpy = |column: u32, row: u32| Vec3::new(column.into(), row.into(), random.between(0.0, 1.0));
        let mesh = shapes::sheet(301, 251, bumpy).unwrap();
        let mut sums = vec![Vec3::ZERO; mesh.vertices().len()];
        for (corners, triangle) in mesh.faces().iter().zip(mesh.triangles()) {
            corners.iter().for_each(|&vertex| sums[vertex as usize] += triangle.area_normal());
        }
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let normals = pool.install(|| mesh.vertex_normals());
            assert!(normals.into_iter().eq(sums.iter().map(|sum| sum.normalized().unwrap())));
        }
    }
}
