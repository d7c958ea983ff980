//! glTF and GLB: the default scene, flattened into one mesh as it stands before any animation.

mod document;
mod looks;
mod write;

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::path::Path;

use document::{Accessor, Document, items, numbers, whole};
use looks::{Material, Textures};
use relief::geom::Vec3;
use serde_json::Value;
pub(crate) use write::{write, write_container};

use super::affine::Affine;
use super::draco::Draco;
use super::{Detail, RawMesh, Submesh, check_copies, keep_used};
use crate::bytes::Bytes;
use crate::georeference::{Notes, Stored};
use crate::text::quote;
use crate::{Error, Metadata, Result, memory};

const JSON_CHUNK: u32 = u32::from_le_bytes(*b"JSON");
const BINARY_CHUNK: u32 = u32::from_le_bytes(*b"BIN\0");
const DRACO: &str = "KHR_draco_mesh_compression";
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// An sRGB level as linear light.
pub(crate) fn linear(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Linear light as an sRGB level.
fn level(light: f64) -> u8 {
    (255.0 * if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

fn check_extensions(json: &Value) -> Result<()> {
    let is_harmless = |name: &str| {
        [DRACO, INSTANCING, "KHR_mesh_quantization"].contains(&name)
            || ["texture", "material", "light", "animation"].iter().any(|topic| name.contains(topic))
    };
    match items(&json["extensionsRequired"]).iter().filter_map(Value::as_str).find(|name| !is_harmless(name)) {
        None => Ok(()),
        Some(name) => Err(Error::new(
            format!("it needs the extension {}, which is not supported", quote(name.as_bytes())),
            "export it without compression, or convert it with gltf-transform copy",
        )),
    }
}

/// Each node's place in the world, and the nodes of the default scene in their order.
fn walk(document: &Document) -> Result<(Vec<Affine>, Vec<usize>)> {
    let json = &document.json;
    let nodes = items(&json["nodes"]);
    let indices = |list: &Value| items(list).iter().map(|index| whole(index).unwrap_or(usize::MAX)).collect::<Vec<_>>();
    let roots = match json["scenes"].get(whole(&json["scene"]).unwrap_or(0)) {
        Some(scene) => indices(&scene["nodes"]),
        None => {
            let children: std::collections::BTreeSet<usize> =
                nodes.iter().flat_map(|node| indices(&node["children"])).collect();
            (0..nodes.len()).filter(|node| !children.contains(node)).collect()
        }
    };
    let mut places = vec![None; nodes.len()];
    let mut order = Vec::new();
    let mut stack: Vec<(usize, Affine)> = roots.into_iter().rev().map(|root| (root, Affine::IDENTITY)).collect();
    while let Some((index, parent)) = stack.pop() {
        let Some(place @ None) = places.get_mut(index) else {
            return Err(Error::damaged("its nodes do not form a tree"));
        };
        let node = &nodes[index];
        let own = match node.get("matrix") {
            Some(matrix) => Affine::from_columns(&numbers(matrix, [f64::NAN; 16]), 4),
            None => Affine::from_parts(
                numbers(&node["translation"], [0.0; 3]),
                numbers(&node["rotation"], [0.0; 4]),
                numbers(&node["scale"], [1.0; 3]),
            ),
        };
        let world = *place.insert(parent.after(own));
        stack.extend(indices(&node["children"]).into_iter().rev().map(|child| (child, world)));
        order.push(index);
    }
    Ok((places.into_iter().map(|place| place.unwrap_or(Affine::IDENTITY)).collect(), order))
}

/// One primitive in its own space, with only the vertices that it uses if it shares them with others.
#[derive(Default)]
struct Shape {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    colors: Vec<[u8; 3]>,
    uvs: Vec<[f32; 2]>,
}

struct Builder<'a> {
    document: &'a Document<'a>,
    places: Vec<Affine>,
    with_looks: bool,
    textures: Textures,
    mesh: RawMesh,
    /// Those of primitives without faces, which count only if there are no others.
    points: Vec<Vec3>,
}

pub(super) fn read(
    mut bytes: Bytes,
    folder: Option<&Path>,
    detail: Detail,
    metadata: &mut Metadata,
) -> Result<RawMesh> {
    let document = Document::parse(bytes.take_all()?, folder)?;
    let json = &document.json;
    check_extensions(json)?;
    let (places, order) = walk(&document)?;
    let mut uses = Vec::new();
    for (index, node) in
        order.into_iter().map(|index| (index, &json["nodes"][index])).filter(|(_, node)| node.get("mesh").is_some())
    {
        uses.push((document.entry("meshes", &node["mesh"])?, node, places[index]));
    }
    if places.is_empty() {
        uses.extend(items(&json["meshes"]).iter().map(|mesh| (mesh, &Value::Null, Affine::IDENTITY)));
    }
    let count = |index: &Value| {
        document.entry("accessors", index).ok().and_then(|found| whole(&found["count"])).unwrap_or(0) as u64
    };
    let size = |primitive: &Value| match count(&primitive["indices"]) {
        0 => count(&primitive["attributes"]["POSITION"]).max(1),
        corners => corners.div_ceil(3),
    };
    let mut total = 0u64;
    for (mesh, node, _) in &uses {
        let copies = node["extensions"][INSTANCING]["attributes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, index)| count(index));
        let each = items(&mesh["primitives"]).iter().map(size).fold(0, u64::saturating_add);
        total = total.saturating_add(each.saturating_mul(copies.max().unwrap_or(1)));
        check_copies(total)?;
    }

    let mut builder = Builder {
        document: &document,
        places,
        with_looks: detail == Detail::Looks,
        textures: Textures::default(),
        mesh: RawMesh::default(),
        points: Vec::new(),
    };
    // OpenCASCADE writes a mesh entry for each copy of a part, all with the same accessors.
    let key = |mesh: &Value| format!("{}{}", mesh["primitives"], mesh["weights"]);
    let mut stored: HashMap<String, Range<usize>> = HashMap::new();
    for (mesh, node, place) in uses {
        let name = [node, mesh].into_iter().find_map(|named| named["name"].as_str().filter(|name| !name.is_empty()));
        let name = name.unwrap_or_default().as_bytes();
        let first = builder.mesh.faces.len();
        // A node that deforms its mesh is placed here, as one part with all its copies.
        let is_deformed = node.get("skin").or(node.get("weights")).is_some();
        let is_shared = detail == Detail::Instances && !is_deformed;
        builder.mesh.names.begin(name, first);
        if !is_shared {
            builder.add(mesh, node, place, metadata)?;
        } else if let Entry::Vacant(entry) = stored.entry(key(mesh)) {
            builder.add(mesh, &Value::Null, Affine::IDENTITY, metadata)?;
            entry.insert(first..builder.mesh.faces.len());
        }
        let faces = if is_shared { stored[&key(mesh)].clone() } else { first..builder.mesh.faces.len() };
        for place in if is_deformed { vec![Affine::IDENTITY] } else { builder.copies(node, place)? } {
            builder.mesh.place(name, faces.clone(), place)?;
        }
    }
    let Builder { mut mesh, textures, points, .. } = builder;
    if mesh.faces.is_empty() {
        mesh.vertices = points;
    }
    if !mesh.looks.colors.is_empty() {
        memory::resize(&mut mesh.looks.colors, mesh.vertices.len(), [255; 3])?;
    }
    if !mesh.looks.uvs.is_empty() {
        memory::resize(&mut mesh.looks.uvs, mesh.vertices.len(), [0.0; 2])?;
    }
    let mut notes = Notes::default();
    notes.read_comment(&format!("relief {}", json["asset"]["extras"]["relief"].as_str().unwrap_or_default()));
    mesh.stored = Stored { y_up: true, ..notes.into() };
    mesh.looks.textures = textures.decoded;
    Ok(mesh)
}

impl Builder<'_> {
    fn add(&mut self, mesh: &Value, node: &Value, place: Affine, metadata: &mut Metadata) -> Result<()> {
        let primitives = items(&mesh["primitives"]);
        // A skin's joints place the vertices, in place of the node.
        let joints = node.get("skin").map(|skin| self.joints(skin)).transpose()?;
        let weights = items(node.get("weights").unwrap_or(&mesh["weights"]));
        for primitive in primitives.iter().filter(|primitive| !primitive["attributes"]["POSITION"].is_null()) {
            let joints = joints.as_deref().filter(|_| primitive["attributes"].get("JOINTS_0").is_some());
            let material = Material::of(self.document, primitive);
            let shape = self.shape(primitive, &material, weights, joints)?;
            let first_face = self.mesh.faces.len();
            for place in self.copies(node, if joints.is_some() { Affine::IDENTITY } else { place })? {
                self.append(&shape, place)?;
            }
            if self.with_looks && !shape.faces.is_empty() {
                let texture = self.textures.index(self.document, &material, metadata).filter(|_| !shape.uvs.is_empty());
                self.mesh.looks.parts.push(Submesh {
                    faces: first_face..self.mesh.faces.len(),
                    color: material.color,
                    texture,
                });
            }
        }
        Ok(())
    }

    fn append(&mut self, shape: &Shape, place: Affine) -> Result<()> {
        let first = self.mesh.vertices.len();
        super::check_count((first + self.points.len() + shape.vertices.len()) as u64)?;
        if shape.faces.is_empty() {
            memory::reserve(&mut self.points, shape.vertices.len())?;
            self.points.extend(shape.vertices.iter().map(|&vertex| place.apply(vertex)));
            return Ok(());
        }
        self.mesh.append(&shape.vertices, &shape.faces, place)?;
        let looks = &mut self.mesh.looks;
        if !shape.colors.is_empty() {
            memory::resize(&mut looks.colors, first, [255; 3])?;
            memory::reserve(&mut looks.colors, shape.colors.len())?;
            looks.colors.extend(&shape.colors);
        }
        if !shape.uvs.is_empty() {
            memory::resize(&mut looks.uvs, first, [0.0; 2])?;
            memory::reserve(&mut looks.uvs, shape.uvs.len())?;
            looks.uvs.extend(&shape.uvs);
        }
        Ok(())
    }

    fn copies(&self, node: &Value, place: Affine) -> Result<Vec<Affine>> {
        let attribute = |name| self.document.accessor(&node["extensions"][INSTANCING]["attributes"][name]);
        let parts = [attribute("TRANSLATION")?, attribute("ROTATION")?, attribute("SCALE")?];
        let Some(count) = parts.iter().flatten().map(|part| part.count).max() else { return Ok(vec![place]) };
        let copy = |i| {
            Affine::from_parts(get(&parts[0], i, [0.0; 3]), get(&parts[1], i, [0.0; 4]), get(&parts[2], i, [1.0; 3]))
        };
        memory::collect((0..count).map(|index| place.after(copy(index))))
    }

    fn joints(&self, skin: &Value) -> Result<Vec<Affine>> {
        let skin = self.document.entry("skins", skin)?;
        let unbind = self.document.accessor(&skin["inverseBindMatrices"])?;
        let identity = std::array::from_fn::<f64, 16, _>(|index| f64::from(index % 5 == 0));
        let joint = |(index, node): (usize, &Value)| {
            let place = whole(node)
                .and_then(|node| self.places.get(node))
                .ok_or_else(|| Error::damaged("a joint is no node"))?;
            Ok(place.after(Affine::from_columns(&get(&unbind, index, identity), 4)))
        };
        items(&skin["joints"]).iter().enumerate().map(joint).collect()
    }

    fn shape(
        &self,
        primitive: &Value,
        material: &Material,
        weights: &[Value],
        joints: Option<&[Affine]>,
    ) -> Result<Shape> {
        let packed = primitive["extensions"].get(DRACO);
        let draco = packed.map(|packed| Draco::decode(self.document.view(&packed["bufferView"])?)).transpose()?;
        let attribute =
            |name: &str| match draco.as_ref().zip(packed.and_then(|packed| whole(&packed["attributes"][name]))) {
                Some((draco, id)) => {
                    self.document.decoded(&primitive["attributes"][name], |width| draco.attribute(id, width))
                }
                None => self.document.accessor(&primitive["attributes"][name]),
            };
        let positions = attribute("POSITION")?;
        let count = positions.as_ref().map_or(0, |positions| positions.count);
        let mut corners: Vec<u32> = match &draco {
            Some(draco) => draco.corners(),
            None => match self.document.accessor(&primitive["indices"])? {
                Some(indices) => memory::collect((0..indices.count).map(|index| indices.get(index, [0.0])[0] as u32))?,
                None => memory::collect(0..count as u32)?,
            },
        };
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
            return Err(Error::damaged(format!("a face names vertex {corner}, but there are {count}")));
        }
        let used = if self.shares_vertices(primitive) { keep_used(&mut corners) } else { (0..count as u32).collect() };
        let used = || used.iter().map(|&vertex| vertex as usize);
        let mut shape = Shape {
            vertices: memory::collect(used().map(|v| get(&positions, v, [0.0; 3]).into()))?,
            ..Shape::default()
        };
        shape.faces = match whole(&primitive["mode"]).filter(|_| draco.is_none()).unwrap_or(4) {
            4 => memory::collect(corners.as_chunks().0.iter().copied())?,
            5 => super::strip(&corners).collect(),
            6 => (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]).collect(),
            _ => Vec::new(),
        };
        for (target, weight) in items(&primitive["targets"]).iter().zip(weights) {
            let Some(weight) = weight.as_f64().filter(|&weight| weight != 0.0) else { continue };
            let shifts = self.document.accessor(&target["POSITION"])?;
            shape
                .vertices
                .iter_mut()
                .zip(used())
                .for_each(|(vertex, v)| *vertex += Vec3::from(get(&shifts, v, [0.0; 3])) * weight);
        }
        if let Some(joints) = joints {
            let indices = attribute("JOINTS_0")?;
            let shares = attribute("WEIGHTS_0")?;
            for (vertex, v) in shape.vertices.iter_mut().zip(used()) {
                let indices = get(&indices, v, [0.0; 4]);
                let shares = get(&shares, v, [1.0, 0.0, 0.0, 0.0]);
                let pull = |i: usize| {
                    joints.get(indices[i] as usize).map_or(*vertex, |joint| joint.apply(*vertex)) * shares[i]
                };
                *vertex = (0..4).map(pull).sum::<Vec3>() / shares.iter().sum::<f64>().max(1e-9);
            }
        }
        if self.with_looks {
            if let Some(colors) = attribute("COLOR_0")? {
                shape.colors = used().map(|v| colors.get(v, [1.0; 3]).map(level)).collect();
            }
            let (name, map) = material.mapping();
            if let Some(uvs) = attribute(&name)?.filter(|_| !material.texture.is_null()) {
                shape.uvs = used().map(|v| map(uvs.get(v, [0.0; 2]))).collect();
            }
        }
        Ok(shape)
    }

    /// A lone primitive keeps its vertices in their order, used or not, as a map must match its mesh.
    fn shares_vertices(&self, primitive: &Value) -> bool {
        !matches!(items(&self.document.json["meshes"]), [only] if items(&only["primitives"]).len() == 1)
            && primitive.get("indices").is_some()
    }
}

fn get<const N: usize>(accessor: &Option<Accessor>, index: usize, default: [f64; N]) -> [f64; N] {
    accessor.as_ref().map_or(default, |accessor| accessor.get(index, default))
}
