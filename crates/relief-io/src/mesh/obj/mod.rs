//! Wavefront OBJ.

mod texturing;
mod write;

use relief::geom::Vec3;
pub(super) use texturing::read_texturing;
pub(super) use write::copy;
pub(crate) use write::write;

use super::polygon::Faces;
use super::{PartNames, RawMesh};
use crate::ahead::{Ahead, Rest};
use crate::bytes::Bytes;
use crate::georeference::Notes;
use crate::text::{decode, number, quote, words};
use crate::{Error, Result, memory};

/// For the vertices without a colour in a file where others have one.
const GREY: [u8; 3] = [200; 3];

#[derive(Default)]
struct Parser {
    vertices: Vec<Vec3>,
    colors: Vec<[u8; 3]>,
    faces: Faces,
    corners: Vec<u32>,
    notes: Notes,
    objects: PartNames,
    groups: PartNames,
    /// The largest vertex number that a face has named, counting from 1, and its line.
    highest: (u64, u64),
    /// Whether the last face lacked corners, or part of its last one. That is harmless unless the file ends there.
    looks_cut: bool,
    has_free_form: bool,
}

/// The usual kinds of line.
enum Plain {
    Vertex(Vec3, Option<[u8; 3]>),
    /// Up to four corners, counting from 0, and how many there are.
    Face([u32; 4], u8),
    /// A normal, or a place in a texture.
    Unused,
}

impl Plain {
    #[inline]
    fn of(line: &[u8]) -> Option<Self> {
        let mut rest = Rest(line.get(1..)?);
        match line[..] {
            [b'v', b'n' | b't', b' ', .., b'0'..=b'9'] if !line.contains(&0) => Some(Self::Unused),
            [b'v', ..] => {
                rest.gap()?;
                let point = Vec3::new(rest.word()?, rest.word()?, rest.word()?);
                let color =
                    if rest.0.is_empty() { None } else { Some(levels([rest.word()?, rest.word()?, rest.word()?])) };
                rest.end().map(|()| Self::Vertex(point, color))
            }
            [b'f', ..] => {
                rest.gap()?;
                let mut corners = [0; 4];
                let mut count = 0;
                while !rest.0.is_empty() {
                    *corners.get_mut(count)? = rest.index()?.checked_sub(1)?;
                    rest.pass(|byte| matches!(byte, b'/'..=b'9'));
                    rest.gap()?;
                    count += 1;
                }
                (count >= 3).then_some(Self::Face(corners, count as u8))
            }
            _ => None,
        }
    }
}

/// A colour's parts run to 1, or in some files to 255.
fn levels(color: [f64; 3]) -> [u8; 3] {
    let full = if color.iter().any(|&part| part > 1.001) { 1.0 } else { 255.0 };
    color.map(|part| (part * full + 0.5) as u8)
}

/// The statement that ends with this line, or `None` if a backslash continues it. `joined` holds its earlier lines.
fn whole_statement<'a>(line: &'a [u8], joined: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let start = line.trim_ascii_end().strip_suffix(b"\\");
    if let Some(start) = start.filter(|_| matches!(line[0], b'v' | b'f') || !joined.is_empty()) {
        joined.extend(start.iter().chain(b" "));
        return None;
    } else if joined.is_empty() {
        return Some(line);
    }
    joined.extend(line);
    Some(joined)
}

pub(super) fn read(mut bytes: Bytes) -> Result<RawMesh> {
    let mut parser = Parser::default();
    let mut joined = Vec::new();
    let mut ahead = Ahead::new();
    loop {
        let line_number = bytes.line_number() + 1;
        let lines = if joined.is_empty() { ahead.take(&mut bytes, u64::MAX, Plain::of)? } else { Vec::new() };
        if !lines.is_empty() {
            lines.into_iter().zip(line_number..).try_for_each(|(line, number)| parser.take(line, number))?;
            continue;
        }
        let Some(line) = bytes.line()? else { break };
        let Some(line) = whole_statement(line, &mut joined) else { continue };
        parser.statement(line, line_number).map_err(|error| error.at_line(line_number))?;
        joined.clear();
    }
    let Parser {
        vertices,
        mut colors,
        faces,
        notes,
        objects,
        groups,
        highest: (highest, line),
        looks_cut,
        has_free_form,
        ..
    } = parser;
    if !joined.is_empty() || (!bytes.line_was_ended() && looks_cut) {
        return Err(Error::cut_short("it ends in the middle of a face").at_line(bytes.line_number()));
    }
    if highest > vertices.len() as u64 {
        return Err(
            Error::cut_short(format!("a face names vertex {highest}, but there are {}", vertices.len())).at_line(line)
        );
    }
    if has_free_form {
        return Err(Error::new("it holds free-form surfaces, which are not supported", "export it as a polygon mesh"));
    }
    if !colors.is_empty() {
        memory::resize(&mut colors, vertices.len(), GREY)?;
    }
    let mut mesh = RawMesh { faces: faces.finish(&vertices)?, vertices, stored: notes.into(), ..RawMesh::default() };
    mesh.looks.colors = colors;
    if !objects.is_empty() {
        mesh.place_solids(&objects, &groups)?;
    }
    mesh.names = if objects.is_empty() { groups } else { objects };
    Ok(mesh)
}

impl Parser {
    #[inline]
    fn take(&mut self, line: Plain, line_number: u64) -> Result<()> {
        match line {
            Plain::Vertex(point, color) => {
                if let Some(color) = color {
                    memory::resize(&mut self.colors, self.vertices.len(), GREY)?;
                    memory::push(&mut self.colors, color)?;
                }
                memory::push(&mut self.vertices, point)?;
            }
            Plain::Face(corners, count) => {
                self.name(corners.into_iter().max().unwrap_or(0).into(), line_number);
                self.faces.push(&corners[..count.into()])?;
                self.looks_cut = false;
            }
            Plain::Unused => {}
        }
        Ok(())
    }

    #[inline]
    fn name(&mut self, vertex: u64, line_number: u64) {
        if vertex >= self.highest.0 {
            self.highest = (vertex + 1, line_number);
        }
    }

    #[inline]
    fn statement(&mut self, line: &[u8], line_number: u64) -> Result<()> {
        let mut words = words(line).take_while(|word| word[0] != b'#');
        match words.next() {
            Some(b"v" | b"V") => {
                let point = Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?);
                let color = match [words.next(), words.next(), words.next()] {
                    [red, green, blue @ Some(_)] => Some(levels([number(red)?, number(green)?, number(blue)?])),
                    _ => None,
                };
                self.take(Plain::Vertex(point, color), line_number)?;
            }
            Some(b"f" | b"F" | b"fo") => {
                let slashes =
                    |word: Option<&[u8]>| word.map_or(0, |word| word.iter().filter(|&&byte| byte == b'/').count());
                let mut first = None;
                let mut last = None;
                self.corners.clear();
                for word in words {
                    let corner = self.corner(word, line_number)?;
                    self.corners.push(corner);
                    first = first.or(Some(word));
                    last = Some(word);
                }
                self.looks_cut = self.corners.len() < 3 || slashes(first) != slashes(last);
                self.faces.push(&self.corners)?;
            }
            Some(b"surf") => self.has_free_form = true,
            Some(_) if line.contains(&0) => return Err(Error::damaged("it holds binary data")),
            Some(b"o") => self.objects.begin(&line.trim_ascii_start()[1..], self.faces.count()),
            Some(b"g") => self.groups.begin(&line.trim_ascii_start()[1..], self.faces.count()),
            Some(_) => {}
            None => {
                if let Some(comment) = line.strip_prefix(b"# ").filter(|comment| comment.starts_with(b"relief ")) {
                    self.notes.read_comment(&decode(comment));
                }
            }
        }
        Ok(())
    }

    /// The vertex of `7`, `7/2`, `7//3` or `-1/2/3`.
    #[inline]
    fn corner(&mut self, word: &[u8], line_number: u64) -> Result<u32> {
        let digits = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
        let length = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let value = digits[..length.min(12)].iter().fold(0, |value, &digit| value * 10 + u64::from(digit - b'0'));
        let index =
            if word[0] == b'-' { (self.vertices.len() as u64).checked_sub(value) } else { value.checked_sub(1) };
        match index.filter(|_| value > 0 && length <= 12 && matches!(digits.get(length), None | Some(b'/'))) {
            Some(index) => {
                self.name(index, line_number);
                Ok(index as u32)
            }
            None => Err(Error::damaged(format!("{} names no vertex", quote(word)))),
        }
    }
}
