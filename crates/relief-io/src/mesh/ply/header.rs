//! The text on top of a PLY file.

use crate::bytes::{Bytes, Scalar};
use crate::georeference::Notes;
use crate::text::{count, decode, quote, words};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    Binary { big_endian: bool },
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub as_written: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub list: Option<Scalar>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub as_written: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

impl Element {
    /// The first property with one of these names that is a list, or is none.
    pub fn find(&self, names: &[&str], list: bool) -> Option<usize> {
        self.properties.iter().position(|p| names.contains(&p.name.as_str()) && p.list.is_some() == list)
    }

    /// Each property's offset in a binary record, then the record's size; `None` if lists make those vary.
    pub fn offsets(&self) -> Option<Vec<usize>> {
        let mut offsets = vec![0];
        for property in &self.properties {
            offsets.push(offsets[offsets.len() - 1] + property.list.is_none().then_some(property.scalar.size())?);
        }
        Some(offsets)
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    pub notes: Notes,
    /// The other comments, and each `obj_info`, as whole lines.
    pub remarks: Vec<Vec<u8>>,
}

fn scalar(word: Option<&[u8]>) -> Result<Scalar> {
    let word = word.unwrap_or_default();
    Ok(match &word.to_ascii_lowercase()[..] {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(Error::damaged(format!("{} is no type of PLY", quote(word)))),
    })
}

impl Header {
    pub fn read(bytes: &mut Bytes) -> Result<Self> {
        let mut encoding = None;
        let mut elements = Vec::<Element>::new();
        let mut notes = Notes::default();
        let mut remarks = Vec::new();
        loop {
            let line = bytes.line()?.ok_or_else(|| Error::cut_short("it ends inside its header"))?;
            let mut words = words(line);
            let name = |word: Option<&[u8]>| decode(word.unwrap_or_default()).to_lowercase();
            match name(words.next()).as_str() {
                "format" => {
                    encoding = Some(match name(words.next()).as_str() {
                        "ascii" => Encoding::Text,
                        "binary_little_endian" => Encoding::Binary { big_endian: false },
                        "binary_big_endian" => Encoding::Binary { big_endian: true },
                        other => {
                            return Err(Error::damaged(format!("{} is no encoding of PLY", quote(other.as_bytes()))));
                        }
                    });
                }
                "element" => {
                    let as_written = decode(words.next().unwrap_or_default()).to_string();
                    elements.push(Element {
                        name: as_written.to_lowercase(),
                        as_written,
                        count: count(words.next())?,
                        properties: Vec::new(),
                    });
                }
                "property" => {
                    let is_list = words.clone().next().is_some_and(|word| word.eq_ignore_ascii_case(b"list"));
                    let list = is_list.then(|| scalar(words.nth(1))).transpose()?;
                    let scalar = scalar(words.next())?;
                    let as_written = decode(words.next().unwrap_or_default()).to_string();
                    let property = Property { list, scalar, name: as_written.to_lowercase(), as_written };
                    let element =
                        elements.last_mut().ok_or_else(|| Error::damaged("a property belongs to no element"))?;
                    element.properties.push(property);
                }
                "comment" if words.next() == Some(b"relief") => {
                    notes.read_comment(&decode(&line.trim_ascii_start()["comment".len()..]));
                }
                "comment" | "obj_info" => remarks.push(line.trim_ascii().to_vec()),
                "end_header" => break,
                _ => {}
            }
        }
        bytes.finish_header()?;
        let encoding = encoding.ok_or_else(|| Error::damaged("its header names no format"))?;
        Ok(Self { encoding, elements, notes, remarks })
    }
}
