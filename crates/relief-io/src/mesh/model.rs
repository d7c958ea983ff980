use std::ops::Range;

use relief::geom::Mesh;

/// A mesh with what it takes to show it as its maker meant.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshAsset {
    /// The geometry.
    pub mesh: Mesh,
    /// Each vertex's red, green and blue in sRGB, or none at all. They multiply a part's colour.
    pub colors: Vec<[u8; 3]>,
    /// Each vertex's place in its part's texture, from the top left and repeating, or none at all.
    pub uvs: Vec<[f32; 2]>,
    /// Runs of faces with one material, in order and covering all faces, or none at all.
    pub parts: Vec<Submesh>,
    /// The images that parts name.
    pub textures: Vec<Texture>,
    /// Runs of faces that the file names, in order. Several may have one name, and some faces may be in none.
    pub named_parts: Vec<NamedPart>,
}

impl MeshAsset {
    /// Whether nothing gives it a colour. The parts of a glTF file without materials are plain white.
    pub fn is_plain(&self) -> bool {
        self.colors.is_empty() && self.parts.iter().all(|part| part.color == [1.0; 4] && part.texture.is_none())
    }
}

impl From<Mesh> for MeshAsset {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, ..Self::default() }
    }
}

/// Faces under one name: an OBJ object or else group, a glTF node, a 3MF object, or a solid of a text STL file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedPart {
    /// The name, of at most a hundred characters.
    pub name: String,
    /// Their indices.
    pub faces: Range<usize>,
}

impl NamedPart {
    /// These faces under this name.
    pub fn new(name: impl Into<String>, faces: Range<usize>) -> Self {
        Self { name: name.into(), faces }
    }
}

/// Faces of one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Submesh {
    /// Their indices.
    pub faces: Range<usize>,
    /// Linear red, green, blue and opacity, from 0 to 1, which multiply the texture.
    pub color: [f32; 4],
    /// An index into [`MeshAsset::textures`].
    pub texture: Option<usize>,
}

impl Submesh {
    /// These faces, in this colour and texture.
    pub fn new(faces: Range<usize>, color: [f32; 4], texture: Option<usize>) -> Self {
        Self { faces, color, texture }
    }
}

/// A decoded image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Four bytes for each pixel, in sRGB, top row first.
    pub rgba: Vec<u8>,
}

impl Texture {
    /// The image of these pixels, `width` to a row; `None` unless they make at least one row, and only whole ones.
    pub fn new(width: usize, rgba: Vec<u8>) -> Option<Self> {
        let height = rgba.len().checked_div(width)? / 4;
        (height > 0 && rgba.len() == 4 * width * height).then_some(Self { width, height, rgba })
    }
}
