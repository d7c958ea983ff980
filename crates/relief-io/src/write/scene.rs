//! An assembly as GLB: a named node for each part, and each mesh once.

use std::collections::HashMap;
use std::io::{self, Write};

use relief::geom::{Aabb, Mesh, Pose, Rotation, Vec3};
use serde_json::{Value, json};

use crate::mesh::gltf::{linear, write_container};
use crate::{Georeference, Output, Result};

/// A part as [`Output::write_assembly`] takes it.
#[derive(Clone, Copy, Debug)]
pub struct PartExport<'a> {
    /// What it is called.
    pub name: &'a str,
    /// Its shape, which is stored once for all parts that refer to the same one.
    pub mesh: &'a Mesh,
    /// Where it stands.
    pub pose: Pose,
    /// Red, green and blue in sRGB.
    pub color: [u8; 3],
}

impl Output {
    /// Writes parts as GLB, with y up.
    pub fn write_assembly(&self, parts: &[PartExport], georeference: &Georeference) -> Result<()> {
        let to_y_up = Pose::new(Rotation::about(Vec3::X, -90.0), Vec3::ZERO);
        let mut buffer = Buffer::default();
        let mut shapes = HashMap::new();
        let mut looks = HashMap::new();
        let [mut nodes, mut meshes, mut materials] = [const { Vec::<Value>::new() }; 3];
        let mut colors = HashMap::new();
        for part in parts {
            let (accessor, center) =
                *shapes.entry(std::ptr::from_ref(part.mesh)).or_insert_with(|| buffer.add(part.mesh));
            let material = *colors.entry(part.color).or_insert_with(|| {
                let [red, green, blue] = part.color.map(linear);
                let surface =
                    json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0.7 });
                materials.push(json!({ "doubleSided": true, "pbrMetallicRoughness": surface }));
                materials.len() - 1
            });
            let mesh = *looks.entry([accessor, material]).or_insert_with(|| {
                let primitive =
                    json!({ "attributes": { "POSITION": accessor }, "indices": accessor + 1, "material": material });
                meshes.push(json!({ "primitives": [primitive] }));
                meshes.len() - 1
            });
            let Pose { rotation, translation } = to_y_up * part.pose * Pose::shift(center);
            let translation = translation.to_array();
            nodes.push(json!({ "name": part.name, "mesh": mesh, "rotation": rotation.quaternion(), "translation": translation }));
        }
        let document = json!({
            "asset": { "version": "2.0", "generator": "Relief", "extras": { "relief": georeference.notes().join(" ") } },
            "scene": 0,
            "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
            "nodes": nodes,
            "meshes": meshes,
            "materials": materials,
            "accessors": buffer.accessors,
            "bufferViews": buffer.views,
            "buffers": [{ "byteLength": buffer.bytes.len() }],
        });
        self.write_with(|out| {
            if buffer.bytes.len() > i32::MAX as usize {
                return Err(io::Error::other("the parts come to more than 2 GiB, which is too much for GLB"));
            }
            write_container(out, &document, buffer.bytes.len(), |out: &mut dyn Write| out.write_all(&buffer.bytes))
        })
    }
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Adds a mesh's positions from its centre, and then its faces. Returns the first accessor and that centre.
    fn add(&mut self, mesh: &Mesh) -> (usize, Vec3) {
        let center = mesh.bounds().center();
        let positions = mesh.vertices().iter().map(|&vertex| (vertex - center).to_array().map(|length| length as f32));
        let bounds = Aabb::around(positions.clone().map(|position| position.map(f64::from).into()));
        let first = self.accessors.len();
        self.view(positions.flatten().flat_map(f32::to_le_bytes), 34962);
        self.view(mesh.faces().as_flattened().iter().flat_map(|corner| corner.to_le_bytes()), 34963);
        self.accessors.extend([
            json!({ "bufferView": first, "componentType": 5126, "type": "VEC3", "count": mesh.vertices().len(),
                    "min": bounds.min.to_array(), "max": bounds.max.to_array() }),
            json!({ "bufferView": first + 1, "componentType": 5125, "type": "SCALAR", "count": 3 * mesh.faces().len() }),
        ]);
        (first, center)
    }

    fn view(&mut self, bytes: impl Iterator<Item = u8>, target: u32) {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start, "target": target }),
        );
    }
}
