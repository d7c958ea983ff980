//! Handing models that were read from files to the renderer.

use relief_gpu::render::{MeshView, Submesh, Texels};
use relief_io::MeshAsset;

pub(crate) fn mesh_view(model: &MeshAsset) -> MeshView<'_> {
    let parts = model.parts.iter();
    let images = model.textures.iter();
    MeshView {
        mesh: &model.mesh,
        colors: &model.colors,
        uvs: &model.uvs,
        submeshes: parts
            .map(|part| Submesh { faces: part.faces.clone(), color: part.color, texture: part.texture })
            .collect(),
        textures: images.map(|image| Texels { size: [image.width, image.height], rgba: &image.rgba }).collect(),
    }
}
