//! Writing binary PLY, with positions in doubles.

use std::io::{self, Write};

use crate::bytes::Scalar;
use crate::mesh::Texturing;
use crate::write::{Prepared, in_blocks};

/// The type that holds such numbers, and its name. PLY has no whole numbers of 64 bits.
pub(crate) fn type_for(scalar: Scalar) -> (Scalar, &'static str) {
    match scalar {
        Scalar::I8 => (scalar, "char"),
        Scalar::U8 => (scalar, "uchar"),
        Scalar::I16 => (scalar, "short"),
        Scalar::U16 => (scalar, "ushort"),
        Scalar::I32 => (scalar, "int"),
        Scalar::U32 => (scalar, "uint"),
        Scalar::F32 => (scalar, "float"),
        Scalar::I64 | Scalar::U64 | Scalar::F64 => (Scalar::F64, "double"),
    }
}

/// Appends a value as the type that [`type_for`] gives.
#[inline]
pub(crate) fn push_value(block: &mut Vec<u8>, scalar: Scalar, value: f64) {
    let (scalar, _) = type_for(scalar);
    let mut bytes = [0; 8];
    scalar.write(value, &mut bytes);
    block.extend_from_slice(&bytes[..scalar.size()]);
}

pub(super) fn write_format(out: &mut dyn Write, notes: &[String]) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    notes.iter().try_for_each(|note| writeln!(out, "comment relief {note}"))
}

/// The header as far as the vertices' positions.
pub(crate) fn write_head(out: &mut dyn Write, notes: &[String], vertex_count: usize) -> io::Result<()> {
    write_format(out, notes)?;
    write_positions(out, vertex_count)
}

fn write_positions(out: &mut dyn Write, vertex_count: usize) -> io::Result<()> {
    writeln!(out, "element vertex {vertex_count}\nproperty double x\nproperty double y\nproperty double z")
}

pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared) -> io::Result<()> {
    write_format(out, mesh.notes)?;
    for line in mesh.texturing.iter().flat_map(|texturing| &texturing.libraries) {
        out.write_all(&[line, &b"\n"[..]].concat())?;
    }
    write_positions(out, mesh.vertex_count)?;
    if !mesh.colors.is_empty() {
        writeln!(out, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
    }
    mesh.properties.iter().try_for_each(|(name, _)| writeln!(out, "property float {name}"))?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices", mesh.face_count)?;
    if mesh.texturing.is_some() {
        writeln!(out, "property list uchar float texcoord\nproperty int texnumber")?;
    }
    writeln!(out, "end_header")?;
    in_blocks(out, mesh.vertex_count, |vertex, block| {
        block.extend_from_slice(mesh.vertex(vertex).to_array().map(f64::to_le_bytes).as_flattened());
        if let Some(color) = mesh.colors.get(vertex) {
            block.extend_from_slice(color);
        }
        mesh.properties.iter().for_each(|(_, values)| block.extend_from_slice(&values[vertex].to_le_bytes()));
    })?;
    in_blocks(out, mesh.face_count, |face, block| {
        let mut record = [3; 13];
        record[1..].copy_from_slice(mesh.face(face).map(u32::to_le_bytes).as_flattened());
        block.extend_from_slice(&record);
        if let Some(Texturing { uvs, faces, .. }) = mesh.texturing {
            let places = faces[face].corners.map_or([[0.0; 2]; 3], |corners| corners.map(|place| uvs[place as usize]));
            block.push(6);
            block.extend(places.as_flattened().iter().flat_map(|along| along.to_le_bytes()));
            block.extend(faces[face].material.unwrap_or(0).to_le_bytes());
        }
    })
}
