//! A mesh and its looks as the renderer takes them, borrowed from whatever holds them.

use std::ops::Range;

use relief::geom::Mesh;

/// A mesh with its colours, materials and textures. Any of those may be empty.
#[derive(Clone, Debug)]
pub struct MeshView<'a> {
    /// The geometry.
    pub mesh: &'a Mesh,
    /// Each vertex's colour in sRGB, which multiplies its submesh's.
    pub colors: &'a [[u8; 3]],
    /// Each vertex's texture coordinates, from the top left and repeating.
    pub uvs: &'a [[f32; 2]],
    /// Runs of faces with one material.
    pub submeshes: Vec<Submesh>,
    /// The images that submeshes name.
    pub textures: Vec<Texels<'a>>,
}

impl<'a> From<&'a Mesh> for MeshView<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self { mesh, colors: &[], uvs: &[], submeshes: Vec::new(), textures: Vec::new() }
    }
}

/// Faces of one material.
#[derive(Clone, Debug)]
pub struct Submesh {
    /// Their indices.
    pub faces: Range<usize>,
    /// Linear red, green, blue and opacity, from 0 to 1, which multiply the texture.
    pub color: [f32; 4],
    /// An index into [`MeshView::textures`].
    pub texture: Option<usize>,
}

/// The pixels of a texture.
#[derive(Clone, Copy, Debug)]
pub struct Texels<'a> {
    /// Columns and rows.
    pub size: [usize; 2],
    /// Four bytes for each pixel, in sRGB, top row first.
    pub rgba: &'a [u8],
}
