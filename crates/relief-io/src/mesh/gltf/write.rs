//! One mesh as GLB, or as glTF with its buffer inside.

use std::io::{self, Write};

use base64::Engine;
use relief::geom::{Aabb, Vec3};
use serde_json::json;

use super::{BINARY_CHUNK, JSON_CHUNK};
use crate::write::{Prepared, in_blocks};

/// Vertices are stored less `offset`, which the node adds back.
pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared, offset: Vec3, binary: bool) -> io::Result<()> {
    let position = |vertex: Vec3| (vertex - offset).to_array().map(|value| value as f32);
    let bounds = Aabb::around(mesh.vertices().map(|vertex| position(vertex).map(f64::from).into()));
    let count = mesh.vertex_count;
    let sizes = [12 * count, 12 * mesh.face_count, 8 * mesh.colors.len()];
    let total: usize = sizes.iter().sum();
    if mesh.face_count == 0 || total > u32::MAX as usize - (1 << 20) {
        return Err(io::Error::other("glTF holds from one triangle to 4 GiB; write PLY instead"));
    }
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Relief", "extras": { "relief": mesh.notes.join(" ") } },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": offset.to_array() }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0.0, "roughnessFactor": 0.9 } }],
        "buffers": [{ "byteLength": total }],
    });
    let mut accessors = vec![
        json!({ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": count,
                "min": bounds.min.to_array(), "max": bounds.max.to_array() }),
        json!({ "bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3 * mesh.face_count }),
    ];
    if !mesh.colors.is_empty() {
        accessors.push(
            json!({ "bufferView": 2, "componentType": 5123, "normalized": true, "type": "VEC4", "count": count }),
        );
        document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 2.into();
    }
    let view = |index: usize| {
        let start = sizes[..index].iter().sum::<usize>();
        let target = if index == 1 { 34963 } else { 34962 };
        json!({ "buffer": 0, "byteOffset": start, "byteLength": sizes[index], "target": target })
    };
    document["bufferViews"] = (0..accessors.len()).map(view).collect();
    document["accessors"] = accessors.into();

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
