//! The base colours and textures of glTF materials.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;

use serde_json::Value;

use super::document::{Document, numbers, whole};
use crate::error::guarded;
use crate::grid::Image;
use crate::{Error, Metadata, Result, Texture, limits};

/// What a material says of its surface's own colour.
pub(super) struct Material<'a> {
    pub color: [f32; 4],
    /// The reference to its texture, or null.
    pub texture: &'a Value,
}

impl<'a> Material<'a> {
    pub fn of(document: &'a Document, primitive: &Value) -> Self {
        let material = document.entry("materials", &primitive["material"]).unwrap_or(&Value::Null);
        let (color, texture) = match material["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
            Some(older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
            None => ["baseColorFactor", "baseColorTexture"].map(|key| &material["pbrMetallicRoughness"][key]).into(),
        };
        Self { color: numbers(color, [1.0; 4]).map(|part| part as f32), texture }
    }

    /// The attribute that holds the texture's coordinates, and the map that they go through.
    pub fn mapping(&self) -> (String, impl Fn([f64; 2]) -> [f32; 2] + use<>) {
        let transform = &self.texture["extensions"]["KHR_texture_transform"];
        let set = whole(&transform["texCoord"]).or(whole(&self.texture["texCoord"])).unwrap_or(0);
        let ([du, dv], [su, sv]) = (numbers(&transform["offset"], [0.0; 2]), numbers(&transform["scale"], [1.0; 2]));
        let (sin, cos) = transform["rotation"].as_f64().unwrap_or(0.0).sin_cos();
        let map = move |[u, v]: [f64; 2]| {
            [du + cos * su * u + sin * sv * v, dv - sin * su * u + cos * sv * v].map(|part| part as f32)
        };
        (format!("TEXCOORD_{set}"), map)
    }
}

/// The images that are in use, each decoded once.
#[derive(Default)]
pub(super) struct Textures {
    pub decoded: Vec<Texture>,
    by_image: BTreeMap<usize, Option<usize>>,
}

impl Textures {
    /// The index of a material's texture. One that cannot be had costs a warning, not the mesh.
    pub fn index(&mut self, document: &Document, material: &Material, metadata: &mut Metadata) -> Option<usize> {
        let texture = document.entry("textures", &material.texture["index"]).ok()?;
        let source = texture.get("source").unwrap_or(&texture["extensions"]["EXT_texture_webp"]["source"]);
        *self.by_image.entry(whole(source)?).or_insert_with(|| {
            let bytes = document.entry("images", source).and_then(|image| match image["uri"].as_str() {
                Some(uri) => document.fetch(uri).map(Cow::Owned),
                None => document.view(&image["bufferView"]).map(Cow::Borrowed),
            });
            let texture = bytes.and_then(|bytes| decode(&bytes));
            self.decoded.push(
                texture.map_err(|error| metadata.warn(format!("a texture is left out: {}", error.cause()))).ok()?,
            );
            Some(self.decoded.len() - 1)
        })
    }
}

impl Texture {
    /// Reads a PNG, JPEG or WebP file.
    pub fn read(path: &std::path::Path) -> Result<Self> {
        let decoded = std::fs::read(path).map_err(Error::from).and_then(|bytes| decode(&bytes));
        decoded.map_err(|error| error.in_file(&crate::text::name_of(path)))
    }
}

fn decode(bytes: &[u8]) -> Result<Texture> {
    let check = |width: usize, height: usize| match width.max(height) {
        1..=limits::TEXTURE_SIDE => Ok(()),
        _ => Err(Error::new(format!("{width} × {height} pixels are beyond the limit"), "make it smaller")),
    };
    let (width, height, pixels) = if bytes.starts_with(b"\x89PNG") {
        let image = Image::from_png(bytes)?;
        let rgba: Vec<u8> = image.pixels().flatten().map(|part| image.to_byte(part)).collect();
        (image.columns, rgba.len() / 4 / image.columns, rgba)
    } else if bytes.starts_with(b"RIFF") {
        let mut decoder = guarded("WebP", || image_webp::WebPDecoder::new(Cursor::new(bytes)))?;
        let (width, height) = decoder.dimensions();
        check(width as usize, height as usize)?;
        let mut pixels = vec![0; decoder.output_buffer_size().unwrap_or(0)];
        guarded("WebP", || decoder.read_image(&mut pixels))?;
        (width as usize, height as usize, pixels)
    } else {
        let mut decoder = zune_jpeg::JpegDecoder::new(Cursor::new(bytes));
        let pixels = guarded("JPEG", || decoder.decode())?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        (width, height, pixels)
    };
    check(width, height)?;
    let rgba = match pixels.len().checked_div(width * height) {
        Some(4) => pixels,
        Some(3) => pixels.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect(),
        Some(1) => pixels.into_iter().flat_map(|grey| [grey, grey, grey, 255]).collect(),
        _ => return Err(Error::damaged("its pixels are neither grey nor RGB")),
    };
    Ok(Texture { width, height, rgba })
}
