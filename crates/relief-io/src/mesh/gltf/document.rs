//! A glTF file's JSON and buffers, and the numbers that its accessors describe.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use serde_json::Value;

use super::{BINARY_CHUNK, JSON_CHUNK};
use crate::bytes::{Scalar, array_at};
use crate::text::{quote, unescape};
use crate::{Error, Result};

/// A count or an index.
pub(super) fn whole(value: &Value) -> Option<usize> {
    value.as_f64().filter(|value| (0.0..1e15).contains(value) && value.fract() == 0.0).map(|value| value as usize)
}

/// The items of an array that may be missing.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An array of numbers, with `default` for those that are missing.
pub(super) fn numbers<const N: usize>(value: &Value, default: [f64; N]) -> [f64; N] {
    std::array::from_fn(|index| value[index].as_f64().unwrap_or(default[index]))
}

pub(super) struct Document<'a> {
    pub json: Value,
    buffers: Vec<Result<Cow<'a, [u8]>>>,
    folder: Option<&'a Path>,
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut = || Error::cut_short("it ends before the data that its header promises").at_offset(bytes.len() as u64);
    let word = |at: usize| bytes.get(at..at + 4).map(|word| u32::from_le_bytes(array_at(word, 0))).ok_or_else(cut);
    if word(4)? != 2 {
        return Err(Error::new(format!("glTF {} is not supported", word(4)?), "export it as glTF 2"));
    }
    let mut json = None;
    let mut binary = None;
    let mut at = 12;
    while at < word(8)? as usize {
        let end = at + 8 + word(at)? as usize;
        let body = Some(bytes.get(at + 8..end).ok_or_else(cut)?);
        match word(at + 4)? {
            JSON_CHUNK => json = json.or(body),
            BINARY_CHUNK => binary = binary.or(body),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| Error::damaged("it has no JSON chunk"))?, binary))
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self> {
        let (text, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let json: Value = serde_json::from_str(crate::decode_text(text).trim_end_matches('\0'))
            .map_err(|error| Error::cut_short(format!("its JSON cannot be read ({error})")))?;
        if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
            return Err(Error::new("it is JSON, but not glTF 2", "export a mesh as glTF 2, or points as CSV"));
        }
        let mut document = Self { json, buffers: Vec::new(), folder };
        let load = |buffer: &Value| match buffer["uri"].as_str() {
            Some(uri) => document.fetch(uri).map(Cow::Owned),
            None => binary.map(Cow::Borrowed).ok_or_else(|| Error::cut_short("a buffer has no data")),
        };
        document.buffers = items(&document.json["buffers"]).iter().map(load).collect();
        Ok(document)
    }

    /// The bytes in a data URI, or in a file named relative to this one. Nothing is fetched from a network.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some((_, text)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
            return engine
                .decode(text.trim_end_matches('='))
                .map_err(|_| Error::damaged("its embedded data is not base64"));
        }
        let is_relative = |name: &String| !name.starts_with('/') && !name.contains(':');
        let names = [unescape(uri), uri.to_owned()].map(|name| name.replace('\\', "/"));
        let path = names
            .into_iter()
            .filter(is_relative)
            .filter_map(|name| Some(self.folder?.join(name)))
            .find(|path| path.is_file());
        path.and_then(|path| std::fs::read(path).ok()).ok_or_else(|| {
            Error::new(
                format!("it needs {}, which is not beside it", quote(uri.as_bytes())),
                "keep the two together, or export one GLB file",
            )
        })
    }

    /// The entry that `index` names in one of the top arrays.
    pub fn entry(&self, array: &str, index: &Value) -> Result<&Value> {
        let found = whole(index).and_then(|index| self.json[array].get(index));
        found.ok_or_else(|| Error::damaged(format!("it refers to an entry that its {array} do not have")))
    }

    /// The bytes of a buffer view.
    pub fn view(&self, index: &Value) -> Result<&[u8]> {
        let view = self.entry("bufferViews", index)?;
        let buffer = whole(&view["buffer"]).and_then(|index| self.buffers.get(index));
        let buffer = buffer.ok_or_else(|| Error::damaged("a view names no buffer"))?.as_ref().map_err(Error::clone)?;
        let start = whole(&view["byteOffset"]).unwrap_or(0);
        let bytes = whole(&view["byteLength"]).and_then(|length| buffer.get(start..start + length));
        bytes.ok_or_else(|| Error::cut_short("a buffer ends before the data that is promised in it"))
    }

    /// The accessor at `index`, or `None` if that is null.
    pub fn accessor(&self, index: &Value) -> Result<Option<Accessor<'_>>> {
        if index.is_null() {
            return Ok(None);
        }
        let json = self.entry("accessors", index)?;
        let width = width(json)?;
        let mut accessor = self.array(json, json, width, whole(&json["count"]).unwrap_or(0))?;
        if let Some(count) = whole(&json["sparse"]["count"]) {
            let indices = self.array(&json["sparse"]["indices"], &json["sparse"]["indices"], 1, count)?;
            let values = self.array(&json["sparse"]["values"], json, width, count)?;
            let entry = |i: usize| (indices.get(i, [0.0])[0] as usize, values.element(i).to_vec());
            accessor.replaced = (0..count).map(entry).collect();
        }
        Ok(Some(accessor))
    }

    /// The accessor at `index` over values that `decode` gives, so many for each element.
    pub fn decoded(
        &self,
        index: &Value,
        decode: impl FnOnce(usize) -> Result<Vec<f32>>,
    ) -> Result<Option<Accessor<'_>>> {
        let json = self.entry("accessors", index)?;
        let width = width(json)?;
        let (_, full) = component(json)?;
        let bytes: Cow<[u8]> = decode(width)?.into_iter().flat_map(f32::to_le_bytes).collect();
        let stride = 4 * width;
        let replaced = BTreeMap::new();
        Ok(Some(Accessor { count: bytes.len() / stride, width, scalar: Scalar::F32, full, bytes, stride, replaced }))
    }

    /// `count` elements where `place` says, of the type that `kind` says.
    fn array(&self, place: &Value, kind: &Value, width: usize, count: usize) -> Result<Accessor<'_>> {
        let (scalar, full) = component(kind)?;
        let size = width * scalar.size();
        let mut accessor = Accessor {
            count,
            width,
            scalar,
            full,
            bytes: Cow::Borrowed(&[0; 64]),
            stride: 0,
            replaced: BTreeMap::new(),
        };
        // Without a view it is all zeros, and can sensibly be no longer than the data that it goes with.
        let mut room = self.buffers.iter().flatten().map(|buffer| buffer.len()).sum::<usize>();
        if let Some(view) = place.get("bufferView") {
            accessor.stride = whole(&self.entry("bufferViews", view)?["byteStride"]).unwrap_or(0).max(size);
            accessor.bytes =
                self.view(view)?.get(whole(&place["byteOffset"]).unwrap_or(0)..).unwrap_or_default().into();
            room = accessor.bytes.len().checked_sub(size).map_or(0, |rest| rest / accessor.stride + 1);
        }
        if count <= room { Ok(accessor) } else { Err(Error::cut_short("an accessor reaches beyond its buffer")) }
    }
}

/// The components in one of an accessor's elements.
fn width(accessor: &Value) -> Result<usize> {
    let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
    let found = widths.into_iter().find(|(name, _)| accessor["type"] == *name);
    found.map(|(_, width)| width).ok_or_else(|| Error::damaged("an accessor has no known type"))
}

/// The type of an accessor's components, and the stored value that means 1.
fn component(accessor: &Value) -> Result<(Scalar, f64)> {
    let (scalar, full) = match whole(&accessor["componentType"]) {
        Some(5120) => (Scalar::I8, 127.0),
        Some(5121) => (Scalar::U8, 255.0),
        Some(5122) => (Scalar::I16, 32767.0),
        Some(5123) => (Scalar::U16, 65535.0),
        Some(5125) => (Scalar::U32, 1.0),
        Some(5126) => (Scalar::F32, 1.0),
        _ => return Err(Error::damaged("an accessor has no known component type")),
    };
    Ok((scalar, if accessor["normalized"] == true { full } else { 1.0 }))
}

/// An array of small vectors, all of which are known to be there.
pub(super) struct Accessor<'a> {
    pub count: usize,
    width: usize,
    scalar: Scalar,
    /// The stored value that means 1.
    full: f64,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that a sparse accessor has in place of its base's.
    replaced: BTreeMap<usize, Vec<u8>>,
}

impl Accessor<'_> {
    #[inline]
    fn element(&self, index: usize) -> &[u8] {
        self.replaced
            .get(&index)
            .map(|bytes| &bytes[..])
            .unwrap_or_else(|| &self.bytes[index * self.stride..][..self.width * self.scalar.size()])
    }

    /// The element at `index`, laid over `default`, which stays where there is no such element or component.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize, mut default: [f64; N]) -> [f64; N] {
        if index < self.count {
            let bytes = self.element(index);
            for (component, value) in default.iter_mut().enumerate().take(self.width) {
                let stored = self.scalar.read(&bytes[component * self.scalar.size()..], false);
                *value = if self.full == 1.0 { stored } else { (stored / self.full).max(-1.0) };
            }
        }
        default
    }
}
