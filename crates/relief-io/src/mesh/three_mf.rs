//! 3MF: the items of the build, with their components, which slicers keep in further parts of the archive.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};

use quick_xml::events::{BytesStart, Event};
use relief::geom::Vec3;
use zip::ZipArchive;

use super::affine::Affine;
use super::{RawMesh, check_copies, check_count};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::text::{count, decode, number, quote, unescape, words};
use crate::{Error, Metadata, Result};

/// Components within components; real files have one or two levels, and a ring has no end.
const DEPTH: usize = 32;

/// A part of the archive, in lower case, and an object's id in it.
type Key = (String, u64);

#[derive(Default)]
struct Object {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    components: Vec<(Key, Affine)>,
}

struct Package {
    archive: ZipArchive<BufReader<File>>,
    objects: BTreeMap<Key, Object>,
    /// The parts that have been named, of which the first is the root.
    parts: Vec<String>,
    build: Vec<(Key, Affine)>,
    unit: String,
}

fn part_name(path: &[u8]) -> String {
    unescape(&decode(path)).trim_start_matches('/').to_lowercase()
}

/// The values of these attributes, whatever their prefix.
fn attributes<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> [Option<Cow<'a, [u8]>>; N] {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false).flatten() {
        if let Some(index) = names.iter().position(|name| *name == attribute.key.local_name().as_ref()) {
            values[index] = Some(match attribute.value {
                Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
                Cow::Owned(text) => Cow::Owned(text.into_bytes()),
            });
        }
    }
    values
}

/// Calls `each` for every opening tag of a part.
fn read_tags(
    archive: &mut ZipArchive<BufReader<File>>,
    part: &str,
    mut each: impl FnMut(&BytesStart) -> Result<()>,
) -> Result<()> {
    let index = (0..archive.len()).find(|&i| {
        archive.name_for_index(i).and_then(|name| name.ok()).is_some_and(|name| part_name(name.as_bytes()) == part)
    });
    let index = index.ok_or_else(|| Error::damaged(format!("its part {} is missing", quote(part.as_bytes()))))?;
    let entry = guarded("ZIP", || archive.by_index(index))?;
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(entry.take(u64::MAX))), Vec::new());
    let mut open = 0usize;
    loop {
        buffer.clear();
        reader.get_mut().get_mut().set_limit(crate::limits::LINE_BYTES as u64);
        match guarded("XML", || reader.read_event_into(&mut buffer))? {
            Event::Start(tag) => {
                open += 1;
                each(&tag)?;
            }
            Event::Empty(tag) => each(&tag)?,
            Event::End(_) => open = open.saturating_sub(1),
            Event::Eof if open > 0 => return Err(Error::cut_short("its XML ends too early")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

impl Package {
    fn open(file: File) -> Result<Self> {
        let mut archive = guarded("ZIP", || ZipArchive::new(BufReader::new(file)))?;
        let names: Vec<String> = archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
        let mut root = names.iter().filter(|name| name.ends_with(".model")).min_by_key(|name| name.len()).cloned();
        if root.is_none() {
            return Err(if names.iter().any(|name| name.starts_with("xl/") || name == "content.xml") {
                Error::new("spreadsheet workbooks are not supported", "save the sheet as CSV")
            } else {
                Error::new("it is a ZIP archive without a 3MF model", "unpack it first")
            });
        }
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
                    object.vertices.push(Vec3::new(x?, y?, z?));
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
                    object.faces.push(face.map(|corner| corner as u32));
                    check_count(object.faces.len() as u64)?;
                }
                ("object", _) => objects.push((count(attributes(tag, ["id"])[0].as_deref())?, Object::default())),
                ("component", Some(object)) => object.components.push(reference(tag, &part, &mut self.parts)?),
                ("item", _) if index == 0 => self.build.push(reference(tag, &part, &mut self.parts)?),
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

pub(super) fn read(bytes: Bytes, metadata: &mut Metadata) -> Result<RawMesh> {
    let mut package = Package::open(bytes.into_file()?)?;
    let mut done = 0;
    while done < package.parts.len() {
        package.read_part(done)?;
        done += 1;
    }
    let (mut known, mut total) = (BTreeMap::new(), 0);
    for (key, _) in &package.build {
        total += package.size(key, 0, &mut known)?;
        check_copies(total)?;
    }
    let mut mesh = RawMesh::default();
    let mut stack: Vec<(&Key, Affine)> = package.build.iter().rev().map(|(key, place)| (key, *place)).collect();
    while let Some((key, place)) = stack.pop() {
        let (object, first) = (&package.objects[key], mesh.vertices.len() as u32);
        mesh.vertices.extend(object.vertices.iter().map(|&vertex| place.apply(vertex)));
        mesh.faces.extend(object.faces.iter().map(|face| place.wind(face.map(|corner| corner + first))));
        stack.extend(object.components.iter().rev().map(|(key, own)| (key, place.after(*own))));
    }
    match package.unit.as_str() {
        "" | "millimeter" => {}
        "meter" => mesh.stored.horizontal = Some(1.0),
        "foot" => mesh.stored.horizontal = Some(0.3048),
        other => metadata.warn(format!("its unit is {}, and stays so; `scale` converts it", quote(other.as_bytes()))),
    }
    Ok(mesh)
}
