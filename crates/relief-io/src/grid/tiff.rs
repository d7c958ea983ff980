//! Reading TIFF, with GeoTIFF's place and reference system.

use std::io::Cursor;

use rayon::prelude::*;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffResult};

use super::image::Image;
use super::{RawGrid, check_size, place_of};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::{GeoKeys, Stored};
use crate::{Error, Georeference, ReadOptions, Result};

const GDAL_METADATA: u16 = 42112;
/// LZW, the densest compression that is read, shrinks nothing by more than this.
const RATIO: usize = 4096;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

/// Guards a call, and names the way out for a flavour of TIFF that the library does not know.
fn call<T>(work: impl FnOnce() -> TiffResult<T>) -> Result<T> {
    guarded("TIFF", || match work() {
        Err(TiffError::UnsupportedError(what)) => Ok(Err(Error::new(
            format!("this kind of TIFF is not supported ({what})"),
            "convert it with gdal_translate -b 1 -co COMPRESS=DEFLATE",
        ))),
        other => other.map(Ok),
    })?
}

fn open(bytes: &[u8]) -> Result<Tiff<'_>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = bytes.len().saturating_mul(RATIO).max(1 << 24);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    limits.ifd_value_size = bytes.len();
    call(|| Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits)))
}

fn to_doubles(chunk: DecodingResult) -> Vec<f64> {
    macro_rules! convert {
        ($($kind:ident)*) => {
            match chunk {
                DecodingResult::F64(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f64::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f64).collect(),)*
            }
        };
    }
    convert!(U8 U16 U32 U64 I8 I16 I32 I64 F32)
}

/// The first `kept` of each pixel's `channels`, row by row. The result grows only as strips or tiles decode.
fn samples(
    bytes: &[u8],
    tiff: &mut Tiff,
    [columns, rows]: [usize; 2],
    channels: usize,
    kept: usize,
) -> Result<Vec<f64>> {
    let sample_size = usize::from(call(|| tiff.colortype())?.bit_depth() / 8);
    let (width, height) = tiff.chunk_dimensions();
    let (width, height) = (width.max(1) as usize, height.max(1) as usize);
    let (across, down) = (columns.div_ceil(width), rows.div_ceil(height));
    let band = |tiff: &mut Result<Tiff>, band: usize| {
        let tiff = tiff.as_mut().map_err(|error| error.clone())?;
        // A tile on the edge is read with its padding: row by row, tiff 0.11 fails on sound LZW data.
        let read = |index: usize| {
            let mut chunk = DecodingResult::U8(Vec::new());
            call(|| tiff.read_chunk_to_buffer(&mut chunk, index as u32, width * channels * sample_size))?;
            Ok(to_doubles(chunk))
        };
        let chunks = (band * across..(band + 1) * across).map(read).collect::<Result<Vec<_>>>()?;
        let mut samples = Vec::with_capacity(chunks.iter().map(Vec::len).sum::<usize>() / channels * kept);
        for row in 0..height.min(rows - band * height) {
            for (index, chunk) in chunks.iter().enumerate() {
                let length = width.min(columns - index * width) * channels;
                let line = chunk
                    .get(row * width * channels..row * width * channels + length)
                    .ok_or_else(|| Error::damaged("a strip or tile is too small"))?;
                line.chunks_exact(channels).for_each(|pixel| samples.extend_from_slice(&pixel[..kept]));
            }
        }
        Ok(samples)
    };
    let (mut all, at_once) = (Vec::new(), ((4 << 20) / (columns * height)).max(rayon::current_num_threads()));
    for first in (0..down).step_by(at_once) {
        let bands =
            (first..down.min(first + at_once)).into_par_iter().with_min_len(at_once / rayon::current_num_threads());
        let bands: Vec<Result<Vec<f64>>> = bands.map_init(|| open(bytes), band).collect();
        for band in bands {
            all.append(&mut band?);
        }
    }
    Ok(all)
}

pub(super) fn read(mut bytes: Bytes, options: &ReadOptions) -> Result<RawGrid> {
    let bytes = bytes.take_all()?;
    let mut tiff = open(bytes)?;
    let ((columns, rows), color) = call(|| Ok((tiff.dimensions()?, tiff.colortype()?)))?;
    check_size(columns.into(), rows.into())?;
    let size = [columns as usize, rows as usize];
    let mut first =
        |tag| call(|| tiff.find_tag_unsigned_vec::<u16>(tag)).map(|found| found.and_then(|all| all.first().copied()));
    let (is_planar, is_unsigned) =
        (first(Tag::PlanarConfiguration)? == Some(2), first(Tag::SampleFormat)?.unwrap_or(1) == 1);
    let (bits, channels) = (color.bit_depth(), usize::from(color.num_samples()));
    let is_color = matches!(color, ColorType::RGB(8 | 16) | ColorType::RGBA(8 | 16)) && is_unsigned && !is_planar;
    let is_band = matches!(color, ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. }) && bits >= 8;
    if !is_color && !is_band {
        return Err(Error::new(format!("its pixels ({color:?}) are no heights"), "save it with one band of heights"));
    }
    let samples =
        samples(bytes, &mut tiff, size, if is_planar { 1 } else { channels }, if is_color { channels } else { 1 })?;

    // A text may be missing or in an odd encoding, but one that is cut off could have held the scale.
    let mut text = |tag| {
        call(|| match tiff.get_tag_ascii_string(tag) {
            Err(cut @ TiffError::IoError(_)) => Err(cut),
            other => Ok(other.unwrap_or_default()),
        })
    };
    let (no_data, description) = (text(Tag::GdalNodata)?, text(Tag::ImageDescription)?);
    let (metadata, key_text) = (text(Tag::Unknown(GDAL_METADATA))?, text(Tag::GeoAsciiParamsTag)?);
    let mut doubles =
        |tag| call(|| tiff.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()).map(Option::unwrap_or_default);
    let (scale, tie, matrix) =
        (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?, doubles(Tag::ModelTransformationTag)?);
    let doubles = doubles(Tag::GeoDoubleParamsTag)?;
    let directory = call(|| tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag))?.unwrap_or_default();
    let keys = GeoKeys { directory, doubles, text: key_text };
    // Where a pixel is an area, whole raster coordinates name its corner.
    let half = if keys.get(GeoKeys::RASTER) == Some(2) { 0.0 } else { 0.5 };
    let place = match (&scale[..], &tie[..], &matrix[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 => {
            Some([[x + (half - column) * dx, y - (half - row) * dy.abs()], [dx, -dy.abs()]])
        }
        (.., &[a, b, _, x, d, e, _, y, ..]) => Some(place_of([a, d, b, e, x + half * a, y + half * e])?),
        (_, [], _) => None,
        _ => return Err(Error::new("it is placed only by control points", "turn it north up with gdalwarp")),
    };

    let is_image =
        is_color || (is_unsigned && bits <= 16 && (place.is_none() || options.heights.is_some()) && no_data.is_empty());
    let mut grid = if is_image {
        let (channels, white) = (if is_color { channels } else { 1 }, if bits == 8 { 255 } else { u16::MAX });
        Image { columns: size[0], channels, white, samples: samples.into_iter().map(|sample| sample as u16).collect() }
            .into_grid(options)?
    } else {
        let no_data: f64 = no_data.trim().parse().unwrap_or(f64::NAN);
        let no_data = if bits == 32 && no_data.fract() != 0.0 { f64::from(no_data as f32) } else { no_data };
        let (scale, offset) =
            (band_value(&metadata, "scale").unwrap_or(1.0), band_value(&metadata, "offset").unwrap_or(0.0));
        let heights = samples.into_iter().map(|value| if value == no_data { f64::NAN } else { value * scale + offset });
        RawGrid { columns: size[0], heights: heights.collect(), ..RawGrid::default() }
    };
    let mut own = Georeference::default();
    own.read_comment(&description);
    (grid.place, grid.origin, grid.stored) = (place, own.origin, Stored::from_system(Some(keys), None, false));
    if grid.stored.crs.is_none() && place.is_some() {
        grid.stored = own.into();
    }
    Ok(grid)
}

/// The first band's number in GDAL's `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn band_value(metadata: &str, role: &str) -> Option<f64> {
    let item = metadata
        .split("<Item")
        .find(|item| item.contains(&format!("role=\"{role}\"")) && item.contains("sample=\"0\""))?;
    item.split(['>', '<']).nth(1)?.trim().parse().ok()
}
