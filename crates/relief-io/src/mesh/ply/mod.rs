//! PLY in its three encodings, as a mesh or as points in chunks.

mod copy;
mod header;
mod records;
mod texturing;
mod write;

use header::{Element, Header};
use records::Records;
use relief::geom::Vec3;
pub(crate) use write::{push_value, type_for, write, write_head};

use super::polygon::Faces;
use super::{RawMesh, check_count};
use crate::bytes::{Bytes, Scalar};
use crate::cloud::{Cloud, Field, Sink};
use crate::georeference::Stored;
use crate::{Error, Result, limits, memory};

const CORNERS: &[&str] = &["vertex_indices", "vertex_index", "vertex_ids", "indices"];

/// A file whose header has been read.
pub(crate) struct Ply {
    records: Records,
    elements: Vec<Element>,
    /// The header's lines for other programs.
    remarks: Vec<Vec<u8>>,
    stored: Stored,
}

fn axes(element: &Element) -> Result<[usize; 3]> {
    match ["x", "y", "z"].map(|name| element.find(&[name], false)) {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(Error::new("its vertices have no x, y and z", "export it again with positions")),
    }
}

impl Ply {
    pub fn open(mut bytes: Bytes) -> Result<Self> {
        let Header { encoding, elements, notes, remarks } =
            Header::read(&mut bytes).map_err(|error| error.at_line(bytes.line_number()))?;
        let records = Records::new(bytes, encoding);
        records.check_room(&elements)?;
        Ok(Self { records, elements, remarks, stored: notes.into() })
    }

    pub fn has_faces(&self) -> bool {
        self.elements.iter().any(|element| ["face", "tristrips"].contains(&element.name.as_str()) && element.count > 0)
    }

    pub fn read_mesh(mut self) -> Result<RawMesh> {
        let mut mesh = RawMesh { stored: self.stored, ..RawMesh::default() };
        let mut faces = Faces::default();
        for element in &self.elements {
            match element.name.as_str() {
                "vertex" => read_vertices(&mut self.records, element, &mut mesh)?,
                "face" | "tristrips" if element.count > 0 => read_faces(&mut self.records, element, &mut faces)?,
                _ => self.records.skip(element)?,
            }
        }
        self.records.check_end()?;
        mesh.faces = faces.finish(&mesh.vertices)?;
        Ok(mesh)
    }

    pub fn into_cloud(mut self, y_up: bool) -> Result<PlyCloud> {
        let vertex = self.elements.iter().position(|element| element.name == "vertex");
        let vertex = vertex.ok_or_else(|| Error::new("it has no vertices", "export it again with positions"))?;
        self.elements.drain(..vertex).try_for_each(|element| self.records.skip(&element))?;
        self.stored.y_up = y_up;
        Ok(PlyCloud { axes: axes(&self.elements[0])?, left: self.elements[0].count, ply: self, chunk: Vec::new() })
    }
}

fn read_vertices(records: &mut Records, element: &Element, mesh: &mut RawMesh) -> Result<()> {
    check_count(element.count)?;
    let [x, y, z] = axes(element)?;
    memory::reserve(&mut mesh.vertices, records.room_for(element))?;
    let names = [["red", "r", "diffuse_red"], ["green", "g", "diffuse_green"], ["blue", "b", "diffuse_blue"]];
    let [Some(red), Some(green), Some(blue)] = names.map(|names| element.find(&names, false)) else {
        return records
            .scalars(element, element.count, [x, y, z], |point| memory::push(&mut mesh.vertices, point.into()));
    };
    let full = match element.properties[red].scalar {
        Scalar::F32 | Scalar::F64 => 255.0,
        Scalar::U16 => 1.0 / 257.0,
        _ => 1.0,
    };
    mesh.looks.colors.resize(mesh.vertices.len(), [0; 3]);
    records.scalars(element, element.count, [x, y, z, red, green, blue], |[x, y, z, color @ ..]| {
        memory::push(&mut mesh.vertices, Vec3::new(x, y, z))?;
        memory::push(&mut mesh.looks.colors, color.map(|part| (part * full + 0.5) as u8))
    })
}

fn corner_list(element: &Element) -> Result<usize> {
    let list = element.find(CORNERS, true).or_else(|| element.properties.iter().position(|p| p.list.is_some()));
    list.ok_or_else(|| Error::damaged("its faces have no list of vertices"))
}

fn read_faces(records: &mut Records, element: &Element, faces: &mut Faces) -> Result<()> {
    check_count(element.count)?;
    let list = corner_list(element)?;
    faces.reserve(records.room_for(element))?;
    let mut left = element.count;
    let mut corners = Vec::new();
    let mut values = Vec::new();
    while left > 0 {
        let plain = if element.name == "face" { records.plain_triangles(element, left, faces)? } else { 0 };
        if plain > 0 {
            left -= plain;
            continue;
        }
        records.record(element, Some(list), &mut Vec::new(), &mut values)?;
        left -= 1;
        for run in values.split(|&value| value == -1.0 && element.name != "face") {
            corners.clear();
            corners.extend(run.iter().map(|&value| value as u32));
            if let Some((bad, _)) = run.iter().zip(&corners).find(|&(&value, &corner)| value != f64::from(corner)) {
                return Err(records.here(Error::damaged(format!("a face names vertex {bad}"))));
            }
            if element.name == "face" {
                faces.push(&corners)?;
            } else {
                faces.extend(super::strip(&corners))?;
            }
        }
    }
    Ok(())
}

/// A file without faces, whose first element left is its vertices.
pub(crate) struct PlyCloud {
    ply: Ply,
    axes: [usize; 3],
    left: u64,
    chunk: Vec<Vec3>,
}

impl Cloud for PlyCloud {
    fn stored(&self) -> Stored {
        self.ply.stored.clone()
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        let Ply { records, elements, .. } = &mut self.ply;
        let count = self.left.min(limits::CHUNK_POINTS as u64);
        self.chunk.clear();
        let properties = &elements[0].properties;
        let is_other = |nth: &usize| !self.axes.contains(nth) && properties[*nth].list.is_none();
        let others: Vec<usize> = (0..properties.len()).filter(is_other).collect();
        if let Some(fields) = sink.fields().filter(|_| !others.is_empty()) {
            if fields.numbers.is_empty() {
                let field = |&nth: &usize| Field::empty(&properties[nth].as_written, properties[nth].scalar);
                fields.numbers = others.iter().map(field).collect();
            }
            let mut values = vec![0.0; properties.len()];
            for _ in 0..count {
                records.record(&elements[0], None, &mut values, &mut Vec::new())?;
                memory::push(&mut self.chunk, self.axes.map(|nth| values[nth]).into())?;
                fields.push_row(others.iter().map(|&nth| values[nth]))?;
            }
        } else {
            records.scalars(&elements[0], count, self.axes, |point| memory::push(&mut self.chunk, point.into()))?;
        }
        sink.push_sweep(&self.chunk)?;
        self.left -= count;
        if self.left == 0 {
            elements[1..].iter().try_for_each(|element| records.skip(element))?;
            records.check_end()?;
        }
        Ok(self.left > 0)
    }

    fn progress(&self) -> Option<f64> {
        Some(1.0 - self.left as f64 / self.ply.elements[0].count.max(1) as f64)
    }
}
