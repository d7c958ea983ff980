//! A whole scene as bytes, for a server to send: the text, and what its files held.
//!
//! Files travel as meshes and grids, so a client opens no path that a server names and writes nothing to disk.

use relief::geom::{Mesh, Vec3};
use relief::terrain::{HeightGrid, Material};
use relief_io::{MeshAsset, Submesh, Texture};
use serde::{Deserialize, Serialize};

use super::{Asset, Scene, SceneError};

#[derive(Serialize, Deserialize)]
struct Pack {
    name: String,
    text: String,
    assets: Vec<Packed>,
}

#[derive(Serialize, Deserialize)]
enum Packed {
    Model {
        vertices: Vec<[f64; 3]>,
        faces: Vec<[u32; 3]>,
        colors: Vec<[u8; 3]>,
        uvs: Vec<[f32; 2]>,
        /// Where each part's faces end, its colour and its texture.
        parts: Vec<(usize, [f32; 4], Option<usize>)>,
        /// Each texture's width and pixels.
        textures: Vec<(usize, Vec<u8>)>,
    },
    Grid {
        origin: [f64; 2],
        cell: [f64; 2],
        columns: usize,
        heights: Vec<f64>,
        materials: Vec<(String, [u8; 3])>,
        painted: Vec<u8>,
    },
}

impl Packed {
    fn of(asset: &Asset) -> Self {
        match asset {
            Asset::Model(model) => Self::Model {
                vertices: model.mesh.vertices().iter().map(|vertex| vertex.to_array()).collect(),
                faces: model.mesh.faces().to_vec(),
                colors: model.colors.clone(),
                uvs: model.uvs.clone(),
                parts: model.parts.iter().map(|part| (part.faces.end, part.color, part.texture)).collect(),
                textures: model.textures.iter().map(|texture| (texture.width, texture.rgba.clone())).collect(),
            },
            Asset::Grid(grid) => Self::Grid {
                origin: grid.origin(),
                cell: grid.cell(),
                columns: grid.columns(),
                heights: grid.samples().to_vec(),
                materials: grid.materials().iter().map(|material| (material.name.clone(), material.color)).collect(),
                painted: grid.material_indices().to_vec(),
            },
        }
    }

    /// `None` if it breaks a promise that the types make to whoever draws them.
    fn into_asset(self) -> Option<Asset> {
        match self {
            Self::Model { vertices, faces, colors, uvs, parts, textures } => {
                let count = vertices.len();
                let mut start = 0;
                let mut model = MeshAsset::from(Mesh::new(vertices.into_iter().map(Vec3::from).collect(), faces).ok()?);
                for (end, color, texture) in parts {
                    (start <= end && texture.is_none_or(|index| index < textures.len())).then_some(())?;
                    model.parts.push(Submesh::new(std::mem::replace(&mut start, end)..end, color, texture));
                }
                model.textures =
                    textures.into_iter().map(|(width, rgba)| Texture::new(width, rgba)).collect::<Option<_>>()?;
                let covered = model.parts.is_empty() || start == model.mesh.faces().len();
                let sound = covered && [colors.len(), uvs.len()].iter().all(|&length| length == 0 || length == count);
                model.colors = colors;
                model.uvs = uvs;
                sound.then(|| model.into())
            }
            Self::Grid { origin, cell, columns, heights, materials, painted } => {
                let grid = HeightGrid::new(origin, cell, columns, heights).ok()?;
                let materials: Vec<_> = materials.into_iter().map(|(name, color)| Material::new(name, color)).collect();
                Some(if materials.is_empty() { grid } else { grid.with_materials(materials, painted).ok()? }.into())
            }
        }
    }
}

impl Scene {
    /// The most bytes, before compression, of a scene that is sent.
    pub(crate) const MOST_PACKED: usize = 512 << 20;

    /// The scene and all that its files held, compressed; `None` if that is too much.
    pub(crate) fn pack(&self) -> Option<Vec<u8>> {
        let bytes = Some(self.encode()).filter(|bytes| bytes.len() <= Self::MOST_PACKED)?;
        Some(miniz_oxide::deflate::compress_to_vec(&bytes, 1))
    }

    /// The scene that [`pack`](Self::pack) made these bytes of. They are checked as a file would be.
    pub(crate) fn unpack(bytes: &[u8]) -> Result<Self, SceneError> {
        Self::decode(&miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, Self::MOST_PACKED).unwrap_or_default())
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let assets = self.assets.iter().map(Packed::of).collect();
        let pack = Pack { name: self.name.clone(), text: self.text.clone(), assets };
        postcard::to_allocvec(&pack).expect("a pack holds only numbers, text and lists")
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, SceneError> {
        const DAMAGED: &str = "it is damaged";
        let damaged = |_| SceneError { file: "the scene".into(), line: None, cause: DAMAGED.into() };
        let pack = postcard::from_bytes::<Pack>(bytes).map_err(damaged)?;
        let mut assets = pack.assets.into_iter();
        Self::parse(&pack.name, pack.text.as_bytes(), |_, _| {
            assets.next().and_then(Packed::into_asset).ok_or(DAMAGED.into())
        })
    }
}
