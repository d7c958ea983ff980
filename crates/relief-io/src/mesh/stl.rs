//! STL, binary and text. It repeats each vertex in every triangle, so equal corners are joined again.

use std::io::{self, Write};

use relief::geom::Vec3;

use super::polygon::Faces;
use super::{PartNames, RawMesh, check_count};
use crate::ahead::{Ahead, Rest};
use crate::bytes::{Bytes, array_at};
use crate::format::{STL_HEADER, STL_TRIANGLE, binary_stl_length, is_binary};
use crate::georeference::Notes;
use crate::text::{decode, number, quote, words};
use crate::write::Prepared;
use crate::{Error, Result, memory};

/// Gives equal points one number, in order of first appearance.
struct Welder {
    vertices: Vec<Vec3>,
    /// Open addressing, at most half full.
    slots: Vec<u32>,
}

impl Welder {
    const FREE: u32 = u32::MAX;

    fn with_room_for(count: usize) -> Result<Self> {
        let mut vertices = Vec::new();
        memory::reserve(&mut vertices, count)?;
        Ok(Self { vertices, slots: memory::filled(Self::FREE, (2 * count + 64).next_power_of_two())? })
    }

    /// Makes sure that `count` more points can be numbered.
    #[inline]
    fn reserve(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.vertices, count)?;
        while (self.vertices.len() + count) * 2 > self.slots.len() {
            self.grow()?;
        }
        Ok(())
    }

    /// The slot that holds `point`, or the free one where it belongs.
    #[inline]
    fn slot(&self, point: Vec3) -> usize {
        let bits = |point: Vec3| point.to_array().map(f64::to_bits);
        let mix =
            |hash: u64, word: u64| (hash.rotate_left(29) ^ word ^ (word >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (bits(point).into_iter().fold(0, mix) >> (64 - self.slots.len().trailing_zeros())) as usize;
        while self.slots[slot] != Self::FREE && bits(self.vertices[self.slots[slot] as usize]) != bits(point) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// Room must have been reserved.
    #[inline]
    fn number(&mut self, point: Vec3) -> u32 {
        // Adding zero turns -0 into 0.
        let point = point + Vec3::ZERO;
        let slot = self.slot(point);
        if self.slots[slot] == Self::FREE {
            self.slots[slot] = self.vertices.len() as u32;
            self.vertices.push(point);
        }
        self.slots[slot]
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        self.slots = memory::filled(Self::FREE, self.slots.len() * 4)?;
        for (number, &vertex) in self.vertices.iter().enumerate() {
            let slot = self.slot(vertex);
            self.slots[slot] = number as u32;
        }
        Ok(())
    }
}

pub(super) fn read(mut bytes: Bytes) -> Result<RawMesh> {
    let length = bytes.length();
    let head = bytes.peek(1024)?;
    if is_binary(head) || (length.is_some() && binary_stl_length(head) == length) {
        read_binary(bytes)
    } else {
        read_text(&mut bytes).map_err(|error| error.at_line(bytes.line_number()))
    }
}

fn read_binary(mut bytes: Bytes) -> Result<RawMesh> {
    let header: [u8; STL_HEADER] = array_at(bytes.take(STL_HEADER)?, 0);
    let mut count = u64::from(u32::from_le_bytes(array_at(&header, 80)));
    let size = STL_TRIANGLE as u64;
    if let Some(body) = bytes.length().map(|length| length.saturating_sub(STL_HEADER as u64)) {
        if count * size > body {
            let cause = format!("its header promises {count} triangles, but it has room for {}", body / size);
            return Err(Error::cut_short(cause).at_offset(80));
        }
        // Programs that stream their output may never go back to fill in the count.
        if count == 0 && body.is_multiple_of(size) {
            count = body / size;
        }
    }
    check_count(count)?;
    let room = bytes.room_for(count, STL_TRIANGLE);
    // A closed mesh has half as many vertices as triangles.
    let mut welder = Welder::with_room_for(room / 2 + room / 16)?;
    let mut faces = Vec::new();
    memory::reserve(&mut faces, room)?;
    while (faces.len() as u64) < count {
        let records = bytes.take_records(STL_TRIANGLE, count - faces.len() as u64)?.as_chunks::<STL_TRIANGLE>().0;
        welder.reserve(3 * records.len())?;
        memory::reserve(&mut faces, records.len())?;
        for record in records {
            let value = |at| f64::from(f32::from_le_bytes(array_at(record, at)));
            faces.push([12, 24, 36].map(|at| welder.number(Vec3::new(value(at), value(at + 4), value(at + 8)))));
        }
    }
    let rest = bytes.peek(4096)?;
    if rest.len() >= STL_TRIANGLE && is_binary(rest) && rest.iter().any(|&byte| byte != 0) {
        let cause = format!("more data follows the {count} triangles that its header promises");
        return Err(Error::new(cause, "export it again, one part to a file").at_offset(bytes.offset()));
    }
    let mut notes = Notes::default();
    let mut vertices = welder.vertices;
    if let Some(offset) = notes.read_comment(&decode(&header[..80])) {
        vertices.iter_mut().for_each(|vertex| *vertex += offset);
    }
    Ok(RawMesh { vertices, faces, stored: notes.into(), ..RawMesh::default() })
}

/// The lines of a facet as most programs write them.
enum Plain {
    Vertex(Vec3),
    EndLoop,
    EndFacet,
    Unused,
}

impl Plain {
    #[inline]
    fn of(line: &[u8]) -> Option<Self> {
        let point = |text: &[u8]| {
            let mut rest = Rest(text.trim_ascii_start());
            let point = Vec3::new(rest.word()?, rest.word()?, rest.word()?);
            rest.end().map(|()| point)
        };
        match line.trim_ascii() {
            b"outer loop" => Some(Self::Unused),
            b"endloop" => Some(Self::EndLoop),
            b"endfacet" => Some(Self::EndFacet),
            line => match line.strip_prefix(b"facet normal ") {
                // With no letter but an exponent's, no further word of STL follows on the line.
                Some(normal) => normal.iter().all(|&byte| byte <= b'9' || byte | 32 == b'e').then_some(Self::Unused),
                None => point(line.strip_prefix(b"vertex ")?).map(Self::Vertex),
            },
        }
    }
}

#[inline]
fn close(corners: &mut Vec<u32>, faces: &mut Faces) -> Result<()> {
    if corners.len() < 3 {
        return Err(Error::damaged(format!("a facet has {} corners", corners.len())));
    }
    faces.push(corners)?;
    corners.clear();
    Ok(())
}

fn read_text(bytes: &mut Bytes) -> Result<RawMesh> {
    let mut welder = Welder::with_room_for(0)?;
    let mut faces = Faces::default();
    let mut corners = Vec::new();
    let mut in_solid = false;
    let mut names = PartNames::default();
    let mut ahead = Ahead::new();
    loop {
        let first = bytes.line_number() + 1;
        let lines = ahead.take(bytes, u64::MAX, Plain::of)?;
        for (line, number) in lines.iter().zip(first..) {
            match *line {
                Plain::Vertex(point) => {
                    welder.reserve(1)?;
                    corners.push(welder.number(point));
                    in_solid = true;
                }
                Plain::EndFacet if corners.is_empty() => {}
                Plain::EndLoop | Plain::EndFacet => {
                    close(&mut corners, &mut faces).map_err(|error| error.at_line(number))?
                }
                Plain::Unused => {}
            }
        }
        if !lines.is_empty() {
            continue;
        }
        let Some(line) = bytes.line()? else { break };
        let mut words = words(line);
        let mut in_name = false;
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") && !in_name {
                let point = Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?);
                welder.reserve(1)?;
                corners.push(welder.number(point));
                in_solid = true;
            } else if is("normal") && (!in_name || words.clone().any(|word| word.eq_ignore_ascii_case(b"outer"))) {
                // It follows from the winding, and exporters write all sorts of things for it.
                words.nth(2);
                in_name = false;
            } else if in_name {
                in_solid &= !is("endsolid");
            } else if is("endloop") || (is("endfacet") && !corners.is_empty()) {
                close(&mut corners, &mut faces)?;
            } else if is("solid") {
                let name: Vec<&[u8]> = words.clone().take_while(|word| !word.eq_ignore_ascii_case(b"facet")).collect();
                names.begin(&name.join(&b' '), faces.count());
                in_solid = true;
                in_name = true;
            } else if is("endsolid")
                || (is("end") && words.clone().next().is_some_and(|w| w.eq_ignore_ascii_case(b"solid")))
            {
                in_solid = false;
                break;
            } else if is("color") || word[0] == b'#' {
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                return Err(Error::cut_short(format!("{} is no word of STL", quote(word))));
            }
        }
    }
    if in_solid || !corners.is_empty() {
        return Err(Error::cut_short("it ends without endsolid"));
    }
    Ok(RawMesh { faces: faces.finish(&welder.vertices)?, vertices: welder.vertices, names, ..RawMesh::default() })
}

/// Writes binary STL, less `offset`. The header says so, and as much else as fits.
pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared, offset: Vec3) -> io::Result<()> {
    let shift = (offset != Vec3::ZERO).then(|| format!("offset={},{},{}", offset.x, offset.y, offset.z));
    let mut header = String::from("relief");
    for note in shift.into_iter().chain(mesh.notes.iter().cloned()).filter(|note| !note.starts_with("wkt")) {
        if header.len() + note.len() < 80 {
            header = format!("{header} {note}");
        }
    }
    write!(out, "{header:80}")?;
    out.write_all(&(mesh.face_count as u32).to_le_bytes())?;
    crate::write::in_blocks(out, mesh.face_count, |face, block| {
        let [a, b, c] = mesh.face(face).map(|v| mesh.vertex(v as usize) - offset);
        let mut record = [0; STL_TRIANGLE];
        let values = [(b - a).cross(c - a).normalized().unwrap_or_default(), a, b, c].map(Vec3::to_array);
        for (bytes, &value) in record.as_chunks_mut().0.iter_mut().zip(values.as_flattened()) {
            *bytes = (value as f32).to_le_bytes();
        }
        block.extend_from_slice(&record);
    })
}
