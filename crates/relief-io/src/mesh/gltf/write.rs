//! One mesh as GLB, or as glTF with its buffer inside.

use std::io::{self, Write};

use base64::Engine;
use relief::geom::{Aabb, Vec3};
use serde_json::json;

use super::{BINARY_CHUNK, JSON_CHUNK};
use crate::write::{Prepared, in_blocks};
use crate::{MeshAsset, Submesh, Texture};

/// Vertices are stored less `offset`, which the node adds back.
pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared, offset: Vec3, binary: bool) -> io::Result<()> {
    let position = |vertex: Vec3| (vertex - offset).to_array().map(|value| value as f32);
    let bounds = Aabb::around(mesh.vertices().map(|vertex| position(vertex).map(f64::from).into()));
    let count = mesh.vertex_count;
    let plain = MeshAsset::default();
    let looks = mesh.looks.unwrap_or(&plain);
    let images = looks.textures.iter().map(png_of).collect::<io::Result<Vec<_>>>()?;
    let arrays = [12 * count, 12 * mesh.face_count, 8 * mesh.colors.len(), 8 * looks.uvs.len()];
    let sizes = arrays.into_iter().chain(images.iter().map(Vec::len));
    let total: usize = sizes.clone().map(|size| size.next_multiple_of(4)).sum();
    if mesh.face_count == 0 || total > u32::MAX as usize - (1 << 20) {
        return Err(io::Error::other("glTF holds from one triangle to 4 GiB; write PLY instead"));
    }
    let mut views = Vec::new();
    let mut start = 0;
    for (nth, size) in sizes.enumerate().filter(|&(_, size)| size > 0) {
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": size });
        if nth < arrays.len() {
            view["target"] = if nth == 1 { 34963 } else { 34962 }.into();
        }
        views.push(view);
        start += size.next_multiple_of(4);
    }

    let mut attributes = json!({ "POSITION": 0 });
    let mut accessors = vec![json!({ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": count,
        "min": bounds.min.to_array(), "max": bounds.max.to_array() })];
    if !mesh.colors.is_empty() {
        attributes["COLOR_0"] = accessors.len().into();
        accessors.push(
            json!({ "bufferView": 2, "componentType": 5123, "normalized": true, "type": "VEC4", "count": count }),
        );
    }
    if !looks.uvs.is_empty() {
        attributes["TEXCOORD_0"] = accessors.len().into();
        let view = accessors.len() + 1;
        accessors.push(json!({ "bufferView": view, "componentType": 5126, "type": "VEC2", "count": count }));
    }
    let whole = [Submesh::new(0..mesh.face_count, [1.0; 4], None)];
    let parts = if looks.parts.is_empty() { &whole[..] } else { &looks.parts };
    let parts = parts.iter().filter(|part| !part.faces.is_empty());
    let mut primitives = Vec::new();
    for (nth, Submesh { faces, .. }) in parts.clone().enumerate() {
        primitives.push(json!({ "attributes": attributes, "indices": accessors.len(), "material": nth }));
        accessors.push(json!({ "bufferView": 1, "byteOffset": 12 * faces.start, "componentType": 5125,
            "type": "SCALAR", "count": 3 * faces.len() }));
    }
    let materials: Vec<_> = parts.map(|part| material(part, !looks.uvs.is_empty())).collect();
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Relief", "extras": { "relief": mesh.notes.join(" ") } },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": offset.to_array() }],
        "meshes": [{ "primitives": primitives }],
        "materials": materials,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": total }],
    });
    if !images.is_empty() {
        let image = |view| json!({ "bufferView": view, "mimeType": "image/png" });
        document["images"] = (views.len() - images.len()..views.len()).map(image).collect();
        document["textures"] = (0..images.len()).map(|nth| json!({ "source": nth })).collect();
    }

    let linear: [u16; 256] = std::array::from_fn(|level| (super::linear(level as u8) * 65535.0).round() as u16);
    let buffer = |out: &mut dyn Write| {
        in_blocks(out, count, |v, block| {
            block.extend_from_slice(position(mesh.vertex(v)).map(f32::to_le_bytes).as_flattened())
        })?;
        in_blocks(out, mesh.face_count, |f, block| {
            block.extend_from_slice(mesh.face(f).map(u32::to_le_bytes).as_flattened())
        })?;
        in_blocks(out, mesh.colors.len(), |v, block| {
            let [red, green, blue] = mesh.colors[v].map(|level| linear[usize::from(level)]);
            block.extend_from_slice([red, green, blue, u16::MAX].map(u16::to_le_bytes).as_flattened());
        })?;
        in_blocks(out, looks.uvs.len(), |v, block| {
            block.extend_from_slice(looks.uvs[v].map(f32::to_le_bytes).as_flattened())
        })?;
        images.iter().try_for_each(|image| {
            out.write_all(image)?;
            out.write_all(&[0; 3][..image.len().next_multiple_of(4) - image.len()])
        })
    };
    if !binary {
        let mut bytes = Vec::with_capacity(total);
        buffer(&mut bytes)?;
        let text = base64::engine::general_purpose::STANDARD.encode(bytes);
        document["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{text}").into();
        return Ok(serde_json::to_writer(out, &document)?);
    }
    write_container(out, &document, total, buffer)
}

fn material(part: &Submesh, has_uvs: bool) -> serde_json::Value {
    let mut surface = json!({ "baseColorFactor": part.color, "metallicFactor": 0.0, "roughnessFactor": 0.9 });
    if let Some(texture) = part.texture.filter(|_| has_uvs) {
        surface["baseColorTexture"] = json!({ "index": texture });
    }
    let alpha_mode = if part.color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
    json!({ "doubleSided": true, "alphaMode": alpha_mode, "pbrMetallicRoughness": surface })
}

fn png_of(texture: &Texture) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, texture.width as u32, texture.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&texture.rgba)?;
    Ok(bytes)
}

/// A GLB file of a document and of the `total` bytes that `buffer` writes.
pub(crate) fn write_container(
    out: &mut dyn Write,
    document: &serde_json::Value,
    total: usize,
    buffer: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut text = serde_json::to_vec(document)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let head = [u32::from_le_bytes(*b"glTF"), 2, (28 + text.len() + total) as u32, text.len() as u32, JSON_CHUNK];
    out.write_all(head.map(u32::to_le_bytes).as_flattened())?;
    out.write_all(&text)?;
    out.write_all([total as u32, BINARY_CHUNK].map(u32::to_le_bytes).as_flattened())?;
    buffer(out)
}
