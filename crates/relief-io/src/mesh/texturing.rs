//! Where the corners of a mesh's faces lie in its textures. Unlike a place for each vertex, that holds across seams.

use relief::geom::Mesh;

use crate::{Error, Result, memory};

#[derive(Clone, Debug, Default)]
pub(crate) struct Texturing {
    /// The lines by which a PLY or OBJ file names its textures or its libraries of materials.
    pub libraries: Vec<Vec<u8>>,
    /// An OBJ file's `usemtl` lines.
    pub materials: Vec<Vec<u8>>,
    /// Places in textures, as the file has them.
    pub uvs: Vec<[f32; 2]>,
    pub faces: Vec<TexturedFace>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TexturedFace {
    /// Indices into the places.
    pub corners: Option<[u32; 3]>,
    /// An index into the materials, or a PLY file's number of the texture.
    pub material: Option<u32>,
}

impl Texturing {
    /// From a place for each vertex.
    pub fn by_vertex(mesh: &Mesh, uvs: Vec<[f32; 2]>) -> Self {
        let faces = mesh.faces().iter().map(|&corners| TexturedFace { corners: Some(corners), material: None });
        Self { faces: faces.collect(), uvs, ..Self::default() }
    }

    /// Adds the triangles that `mesh` has for the file's next polygon. Each corner is the file's number of a vertex,
    /// and its place. The mesh may have left vertices out, but keeps their order.
    pub fn push_polygon(
        &mut self,
        mesh: &Mesh,
        corners: &mut Vec<(i64, Option<u32>)>,
        material: Option<u32>,
    ) -> Result<()> {
        let differs = || Error::new("its faces are not those that were read", "read it again");
        let first = self.faces.len();
        let triangles = mesh.faces().get(first..first + corners.len().saturating_sub(2)).ok_or_else(differs)?;
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        corners.sort_unstable();
        corners.dedup_by_key(|corner| corner.0);
        for triangle in triangles {
            let place = |vertex: u32| corners.get(vertices.partition_point(|&other| other < vertex))?.1;
            let [a, b, c] = triangle.map(place);
            let corners = a.zip(b).zip(c).map(|((a, b), c)| [a, b, c]);
            memory::push(&mut self.faces, TexturedFace { corners, material })?;
        }
        Ok(())
    }

    /// `None` if it says nothing. It has to be of all the faces of `mesh`, and have each place that they name. But some
    /// programs number places although they write none.
    pub fn checked(mut self, mesh: &Mesh) -> Result<Option<Self>> {
        if self.uvs.is_empty() {
            self.faces.iter_mut().for_each(|face| face.corners = None);
        }
        if self.faces.is_empty() || (self.uvs.is_empty() && self.materials.is_empty()) {
            return Ok(None);
        }
        let mut named = self.faces.iter().filter_map(|face| face.corners).flatten();
        if self.faces.len() != mesh.faces().len() || named.any(|place| place as usize >= self.uvs.len()) {
            return Err(Error::new("its texture coordinates do not fit its faces", "write .stl for the bare shape"));
        }
        Ok(Some(self))
    }
}
