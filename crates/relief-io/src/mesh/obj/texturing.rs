//! An OBJ file's materials and texture coordinates, which are read only to be written with a reshaped mesh.

use relief::geom::Mesh;

use super::whole_statement;
use crate::bytes::Bytes;
use crate::mesh::texturing::Texturing;
use crate::text::{number, words};
use crate::{Result, memory};

/// `mesh` was read from the same bytes.
pub(in crate::mesh) fn read_texturing(mut bytes: Bytes, mesh: &Mesh) -> Result<Option<Texturing>> {
    let mut found = Texturing::default();
    let mut vertex_count = 0;
    let mut joined = Vec::new();
    while let Some(line) = bytes.line()? {
        let Some(line) = whole_statement(line, &mut joined) else { continue };
        take(line, &mut found, &mut vertex_count, mesh)?;
        joined.clear();
    }
    found.checked(mesh)
}

fn take(line: &[u8], found: &mut Texturing, vertex_count: &mut i64, mesh: &Mesh) -> Result<()> {
    let mut words = words(line).take_while(|word| word[0] != b'#');
    match &words.next().unwrap_or_default().to_ascii_lowercase()[..] {
        b"v" => *vertex_count += 1,
        b"vt" => {
            let place = [number(words.next())?, words.next().map_or(Ok(0.0), |word| number(Some(word)))?];
            memory::push(&mut found.uvs, place.map(|along| along as f32))?;
        }
        b"mtllib" => memory::push(&mut found.libraries, line.trim_ascii().to_vec())?,
        b"usemtl" => memory::push(&mut found.materials, line.trim_ascii().to_vec())?,
        b"f" | b"fo" => {
            let mut corners = Vec::new();
            for word in words {
                let mut numbers = word.split(|&byte| byte == b'/');
                let vertex = index(numbers.next(), *vertex_count).unwrap_or(0);
                let place = index(numbers.next(), found.uvs.len() as i64);
                corners.push((vertex, place.map(|place| u32::try_from(place).unwrap_or(u32::MAX))));
            }
            let material = found.materials.len().checked_sub(1).map(|last| last as u32);
            found.push_polygon(mesh, &mut corners, material)?;
        }
        _ => {}
    }
    Ok(())
}

/// Counting from 0. A negative number counts back from `so_far`, and some programs write 0 for none.
fn index(word: Option<&[u8]>, so_far: i64) -> Option<i64> {
    let value = Some(number(word).ok()? as i64).filter(|&value| value != 0)?;
    Some(if value < 0 { so_far + value } else { value - 1 })
}
