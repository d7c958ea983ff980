//! 3MF: the items of the build, with their components, which slicers keep in further parts of the archive.

mod archive;
mod slicer;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;

use archive::{Archive, attributes, part_name, read_tags};
use quick_xml::events::BytesStart;
use relief::geom::{Aabb, Vec3};
use slicer::{Usage, Volumes};

use super::affine::Affine;
use super::{Detail, RawMesh, check_copies, check_count, keep_used};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::text::{count, decode, number, quote, words};
use crate::{Error, Result, memory};

/// Components within components; real files have one or two levels, and a ring has no end.
const DEPTH: usize = 32;

/// A part of the archive, in lower case, and an object's id in it.
type Key = (String, u64);

#[derive(Default)]
struct Object {
    name: Vec<u8>,
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    components: Vec<(Key, Affine)>,
    /// It is printed to hold up another, and then broken off.
    is_support: bool,
}

struct Package {
    archive: Archive,
    objects: BTreeMap<Key, Object>,
    /// The parts that have been named, of which the first is the root.
    parts: Vec<String>,
    build: Vec<(Key, Affine)>,
    unit: String,
}

impl Package {
    fn open(file: File) -> Result<Self> {
        let mut archive = guarded("ZIP", || Archive::new(BufReader::new(file)))?;
        let names: Vec<String> = archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
        let mut root = names.iter().filter(|name| name.ends_with(".model")).min_by_key(|name| name.len()).cloned();
        if names.iter().any(|name| name == "_rels/.rels") {
            read_tags(&mut archive, "_rels/.rels", |tag| {
                if let [Some(kind), Some(target)] = attributes(tag, ["Type", "Target"])
                    && kind.ends_with(b"/3dmodel")
                {
                    root = Some(part_name(&target));
                }
                Ok(())
            })?;
        }
        Ok(Self {
            archive,
            objects: BTreeMap::new(),
            parts: root.into_iter().collect(),
            build: Vec::new(),
            unit: String::new(),
        })
    }

    fn read_part(&mut self, index: usize) -> Result<()> {
        let part = self.parts[index].clone();
        let mut objects: Vec<(u64, Object)> = Vec::new();
        read_tags(&mut self.archive, &part, |tag| {
            let object = objects.last_mut().map(|(_, object)| object);
            match (tag.local_name().as_ref(), object) {
                ("vertex", Some(object)) => {
                    let [x, y, z] =
                        attributes(tag, ["x", "y", "z"]).map(|text| number(text.as_deref().map(<[u8]>::trim_ascii)));
                    memory::push(&mut object.vertices, Vec3::new(x?, y?, z?))?;
                    check_count(object.vertices.len() as u64)?;
                }
                ("triangle", Some(object)) => {
                    let [a, b, c] =
                        attributes(tag, ["v1", "v2", "v3"]).map(|text| count(text.as_deref().map(<[u8]>::trim_ascii)));
                    let face = [a?, b?, c?];
                    if let Some(corner) = face.iter().find(|&&corner| corner >= object.vertices.len() as u64) {
                        return Err(Error::damaged(format!(
                            "a face names vertex {corner}, but there are {}",
                            object.vertices.len()
                        )));
                    }
                    memory::push(&mut object.faces, face.map(|corner| corner as u32))?;
                    check_count(object.faces.len() as u64)?;
                }
                ("object", _) => {
                    let [id, kind, name] = attributes(tag, ["id", "type", "name"]);
                    let name = decode(name.as_deref().unwrap_or_default());
                    let name = quick_xml::escape::unescape(&name).unwrap_or(name.clone()).as_bytes().into();
                    let is_support = kind.is_some_and(|kind| kind.ends_with(b"support"));
                    memory::push(
                        &mut objects,
                        (count(id.as_deref())?, Object { name, is_support, ..Object::default() }),
                    )?;
                }
                ("component", Some(object)) => {
                    memory::push(&mut object.components, reference(tag, &part, &mut self.parts)?)?
                }
                ("item", _) if index == 0 => memory::push(&mut self.build, reference(tag, &part, &mut self.parts)?)?,
                ("model", _) if index == 0 => {
                    self.unit = decode(attributes(tag, ["unit"])[0].as_deref().unwrap_or_default()).into()
                }
                ("beamlattice" | "booleanshape" | "displacementmesh" | "levelset", _) => {
                    return Err(Error::new(
                        "it has lattices or implicit shapes, which are not supported",
                        "export a plain mesh",
                    ));
                }
                _ => {}
            }
            Ok(())
        })?;
        self.objects.extend(objects.into_iter().map(|(id, object)| ((part.clone(), id), object)));
        Ok(())
    }

    /// Takes out of an object of the root model what a slicer keeps in it beside its solids.
    fn remove_helpers(&mut self, id: u64, volumes: &Volumes) -> Result<()> {
        let key = (self.parts[0].clone(), id);
        let Some(mut object) = self.objects.remove(&key) else { return Ok(()) };
        let mut usages = memory::filled(Usage::Solid, object.faces.len())?;
        let mut negatives = Vec::new();
        let bounds_of =
            |faces: &[[u32; 3]]| Aabb::around(faces.as_flattened().iter().map(|&v| object.vertices[v as usize]));
        for (range, usage) in volumes.ranges(object.faces.len()).filter(|(range, _)| !range.is_empty()) {
            usages[range.clone()].fill(usage);
            negatives.extend((usage == Usage::Negative).then(|| bounds_of(&object.faces[range])));
        }
        if usages.iter().any(|&usage| usage != Usage::Solid) {
            let mut usages = usages.into_iter();
            object.faces.retain(|_| usages.next() == Some(Usage::Solid));
            let used = keep_used(object.faces.as_flattened_mut());
            object.vertices = used.into_iter().map(|vertex| object.vertices[vertex as usize]).collect();
        }
        let mut solid = Aabb::around(object.vertices.iter().copied());
        object.components.retain(|(component, place)| {
            let vertices = self.objects.get(component).into_iter().flat_map(|component| &component.vertices);
            let bounds = Aabb::around(vertices.map(|&vertex| place.apply(vertex)));
            let usage = volumes.usage_of_component(component.1);
            match usage {
                Usage::Solid => solid = solid.union(bounds),
                Usage::Negative => negatives.push(bounds),
                Usage::Helper => {}
            }
            usage == Usage::Solid
        });
        if negatives.iter().any(|negative| negative.overlaps(solid)) {
            return Err(Error::new(
                format!("object {id} has a negative volume, which only a slicer cuts out of it"),
                "delete that volume, or export the part from the slicer as STL with the cut made",
            ));
        }
        self.objects.insert(key, object);
        Ok(())
    }

    /// The triangles and vertices that an object comes to with all its components. It also checks every reference.
    fn size<'a>(&'a self, key: &'a Key, depth: usize, known: &mut BTreeMap<&'a Key, u64>) -> Result<u64> {
        if let Some(&size) = known.get(key) {
            return Ok(size);
        }
        let object = self.objects.get(key).filter(|_| depth < DEPTH);
        let object =
            object.ok_or_else(|| Error::damaged(format!("object {} is missing, or a component of itself", key.1)))?;
        let mut size = object.faces.len().max(object.vertices.len()).max(1) as u64;
        for (component, _) in &object.components {
            size += self.size(component, depth + 1, known)?;
            check_copies(size)?;
        }
        known.insert(key, size);
        Ok(size)
    }
}

/// The object and the place that an item or a component names. A part that is new is added to `parts`.
fn reference(tag: &BytesStart, own_part: &str, parts: &mut Vec<String>) -> Result<(Key, Affine)> {
    let [id, path, transform] = attributes(tag, ["objectid", "path", "transform"]);
    let part = path.map_or_else(|| own_part.to_owned(), |path| part_name(&path));
    if !parts.contains(&part) {
        parts.push(part.clone());
    }
    let numbers =
        words(transform.as_deref().unwrap_or_default()).map(|word| number(Some(word))).collect::<Result<Vec<_>>>()?;
    let place = match numbers.len() {
        0 => Affine::IDENTITY,
        12 => Affine::from_columns(&numbers, 3),
        found => return Err(Error::damaged(format!("a transform has {found} numbers, not 12"))),
    };
    Ok(((part, count(id.as_deref())?), place))
}

pub(super) fn read(bytes: Bytes, detail: Detail) -> Result<RawMesh> {
    let mut package = Package::open(bytes.into_file()?)?;
    let mut done = 0;
    while done < package.parts.len() {
        package.read_part(done)?;
        done += 1;
    }
    for (id, volumes) in slicer::read(&mut package.archive)? {
        package.remove_helpers(id, &volumes)?;
    }
    let mut known = BTreeMap::new();
    let mut total = 0;
    for (key, _) in &package.build {
        total += package.size(key, 0, &mut known)?;
        check_copies(total)?;
    }
    let mut mesh = RawMesh::default();
    let mut stored = BTreeMap::new();
    let mut stack: Vec<(&Key, Affine, &[u8])> =
        package.build.iter().rev().map(|(key, place)| (key, *place, &[][..])).collect();
    while let Some((key, place, outer_name)) = stack.pop() {
        let object = &package.objects[key];
        if object.is_support {
            continue;
        }
        let name = if object.name.is_empty() { outer_name } else { &object.name };
        let faces = match (detail, stored.get(key)) {
            (Detail::Instances, Some(faces)) => Range::clone(faces),
            (Detail::Instances, None) => mesh.append(&object.vertices, &object.faces, Affine::IDENTITY)?,
            _ => {
                mesh.names.begin(name, mesh.faces.len());
                mesh.append(&object.vertices, &object.faces, place)?
            }
        };
        stored.insert(key, faces.clone());
        mesh.place(name, faces, place)?;
        stack.extend(object.components.iter().rev().map(|(key, own)| (key, place.after(*own), name)));
    }
    mesh.stored.horizontal = Some(match package.unit.as_str() {
        "" | "millimeter" => 1e-3,
        "micron" => 1e-6,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "meter" => 1.0,
        "foot" => 0.3048,
        other => return Err(Error::damaged(format!("{} is no unit of 3MF", quote(other.as_bytes())))),
    });
    Ok(mesh)
}
