//! Writing OBJ: a new mesh, or the copy of a file in another place.

use std::io::{self, Write};

use relief::geom::Vec3;

use super::whole_statement;
use crate::Result;
use crate::bytes::Bytes;
use crate::mesh::Texturing;
use crate::mesh::original::Relocation;
use crate::text::{number, push_number, words};
use crate::write::{Prepared, in_blocks};

fn write_notes(out: &mut dyn Write, notes: &[String]) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "# relief {note}"))
}

#[inline]
fn push_numbers(block: &mut Vec<u8>, values: impl IntoIterator<Item = f64>) {
    for value in values {
        block.push(b' ');
        push_number(block, value);
    }
}

pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared) -> io::Result<()> {
    write_notes(out, mesh.notes)?;
    let none = Texturing::default();
    let Texturing { libraries, materials, uvs, faces } = mesh.texturing.unwrap_or(&none);
    libraries.iter().try_for_each(|line| out.write_all(&[line, &b"\n"[..]].concat()))?;
    in_blocks(out, uvs.len(), |place, block| {
        block.extend(format!("vt {} {}\n", uvs[place][0], uvs[place][1]).bytes())
    })?;
    in_blocks(out, mesh.vertex_count, |vertex, block| {
        block.push(b'v');
        let color = mesh.colors.get(vertex).into_iter().flatten();
        let color = color.map(|&part| (f64::from(part) / 255.0 * 1e4).round() / 1e4);
        push_numbers(block, mesh.vertex(vertex).to_array().into_iter().chain(color));
        block.push(b'\n');
    })?;
    in_blocks(out, mesh.face_count, |face, block| {
        let before = mesh.named_parts.partition_point(|part| part.faces.end < face);
        if let Some(part) = mesh.named_parts.iter().skip(before).take(2).find(|part| part.faces.start == face) {
            block.extend(format!("o {}\n", part.name.replace(char::is_control, " ")).bytes());
        } else if mesh.named_parts.get(before).is_some_and(|part| part.faces.end == face) {
            block.extend(b"o\n");
        }
        let material = |face: usize| faces.get(face)?.material;
        if let Some(own) = material(face).filter(|&own| face == 0 || material(face - 1) != Some(own)) {
            block.extend(materials[own as usize].iter().chain(b"\n"));
        }
        block.push(b'f');
        let places = faces.get(face).and_then(|face| face.corners);
        for (nth, corner) in mesh.face(face).into_iter().enumerate() {
            push_numbers(block, [f64::from(corner) + 1.0]);
            if let Some(places) = places {
                block.push(b'/');
                push_number(block, f64::from(places[nth]) + 1.0);
            }
        }
        block.push(b'\n');
    })
}

/// Changes only the positions and the normals.
pub(in crate::mesh) fn copy(mut bytes: Bytes, relocation: &mut Relocation, out: &mut dyn Write) -> Result<()> {
    write_notes(out, relocation.mesh.notes)?;
    let mut joined = Vec::new();
    let mut block = Vec::new();
    while let Some(line) = bytes.line()? {
        let Some(line) = whole_statement(line, &mut joined) else { continue };
        block.clear();
        push_statement(&mut block, line, relocation);
        block.push(b'\n');
        out.write_all(&block)?;
        joined.clear();
    }
    Ok(())
}

fn push_statement(block: &mut Vec<u8>, line: &[u8], relocation: &mut Relocation) {
    let mut rest = words(line);
    let keyword = rest.next().unwrap_or_default();
    let mut vector =
        || Some(Vec3::from([number(rest.next()).ok()?, number(rest.next()).ok()?, number(rest.next()).ok()?]));
    let moved = match keyword {
        b"v" | b"V" => vector().map(|stored| relocation.next_vertex(stored)),
        b"vn" | b"VN" => vector().map(|normal| relocation.turn(normal)),
        _ => None,
    };
    if let Some(moved) = moved.filter(|moved| moved.is_finite()) {
        block.extend(keyword);
        push_numbers(block, moved.to_array());
        rest.for_each(|word| block.extend(b" ".iter().chain(word)));
    } else if !line.starts_with(b"# relief ") {
        block.extend(line);
    }
}
