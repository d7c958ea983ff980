//! Writing cloud-optimised GeoTIFF: tiles with overviews, and all directories before any data, so that a viewer can fetch
//! just what it shows.
//!
//! Rows come from the north. Each level gathers a band of them, compresses its tiles into a spool, and hands their means
//! to the next. Once all sizes are known, the directories are written and the spools copied, the coarsest first.

use std::io::{self, Seek, Write};

use rayon::prelude::*;
use tempfile::SpooledTempFile;
use tiff::tags::Tag;

use super::directory::{Directory, Value};
use super::tiff::GDAL_METADATA;
use crate::georeference::{GeoKeys, GridEncoding};
use crate::{Error, Output};

/// Samples along a tile's side, and the most along the side of the coarsest level.
const TILE: usize = 256;
const COARSEST: usize = 512;
/// Bytes of a level that are kept in memory.
const SPOOLED: usize = 64 << 20;
/// Offsets in a plain TIFF end at 4 GiB. Beyond this many bytes of tiles it becomes a BigTIFF.
const PLAIN_BYTES: u64 = 4_000_000_000;
/// How GDAL is told of the layout. Each tile has its size before it, and its last four bytes again after it.
const STRUCTURE: &str = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                         BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";

/// Fills the row with this number, counting from the north.
type Fill<'a, E> = &'a mut dyn FnMut(usize, &mut [f64]) -> Result<(), E>;

/// A grid without its heights.
pub(super) struct Layout {
    pub origin: [f64; 2],
    pub cell: [f64; 2],
    pub size: [usize; 2],
    /// Bytes in a sample: 4 or 8.
    pub width: usize,
    pub encoding: GridEncoding,
}

/// The grid itself, or an overview.
struct Level {
    size: [usize; 2],
    /// The rows that are not yet in tiles.
    band: Vec<f64>,
    spool: SpooledTempFile,
    /// The bytes of each tile so far.
    lengths: Vec<u64>,
}

impl Level {
    fn bytes(&self) -> u64 {
        self.lengths.iter().map(|length| length + 8).sum()
    }
}

impl Layout {
    pub fn write<E: From<Error>>(&self, output: &Output, fill: Fill<E>) -> Result<(), E> {
        let failed = |error: io::Error| output.error(error.into());
        let halved = |size: &[usize; 2]| (size[0].max(size[1]) > COARSEST).then(|| size.map(|count| count.div_ceil(2)));
        let level = |size| Level { size, band: Vec::new(), spool: SpooledTempFile::new(SPOOLED), lengths: Vec::new() };
        let mut levels: Vec<Level> = std::iter::successors(Some(self.size), halved).map(level).collect();
        let [columns, rows] = self.size;
        for row in 0..rows {
            let band = &mut levels[0].band;
            let start = band.len();
            band.resize(start + columns, f64::NAN);
            fill(row, &mut band[start..])?;
            self.flush(&mut levels, row + 1 == rows).map_err(failed)?;
        }
        Ok(output.write_with(|out| self.assemble(out, levels))?)
    }

    /// Turns each band that is full, or the last of its level, into tiles.
    fn flush(&self, levels: &mut [Level], is_last: bool) -> io::Result<()> {
        let Some((level, coarser)) = levels.split_first_mut() else { return Ok(()) };
        let columns = level.size[0];
        if level.band.len() < TILE * columns && !is_last {
            return Ok(());
        }
        let tiles =
            (0..columns.div_ceil(TILE)).into_par_iter().map(|nth| self.compress(&level.band, columns, nth * TILE));
        for tile in tiles.collect::<io::Result<Vec<_>>>()? {
            level
                .spool
                .write_all(&[&(tile.len() as u32).to_le_bytes(), &tile[..], &tile[tile.len() - 4..]].concat())?;
            level.lengths.push(tile.len() as u64);
        }
        if let Some(next) = coarser.first_mut() {
            for rows in level.band.chunks(2 * columns) {
                let pairs = rows[..columns].chunks(2).zip(rows[rows.len() - columns..].chunks(2));
                next.band.extend(pairs.map(|(upper, lower)| mean(upper.iter().chain(lower))));
            }
        }
        level.band.clear();
        self.flush(coarser, is_last)
    }

    /// The predictor of TIFF Technical Note 3 sorts a row's bytes by significance, then takes their differences.
    fn compress(&self, band: &[f64], columns: usize, first: usize) -> io::Result<Vec<u8>> {
        let mut tile = vec![0u8; TILE * TILE * self.width];
        for (bytes, row) in tile.chunks_mut(TILE * self.width).zip(band.chunks(columns)) {
            for (column, &height) in row[first..].iter().take(TILE).enumerate() {
                let height = if height.is_nan() { f64::NAN } else { self.encoding.height(height) };
                let bits = if self.width == 4 { u64::from((height as f32).to_bits()) << 32 } else { height.to_bits() };
                (0..self.width).for_each(|plane| bytes[plane * TILE + column] = bits.to_be_bytes()[plane]);
            }
            let mut before = 0;
            bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut before, *byte)));
        }
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&tile)?;
        encoder.finish()
    }

    fn assemble(&self, out: &mut dyn Write, mut levels: Vec<Level>) -> io::Result<()> {
        let is_big = levels.iter().map(Level::bytes).sum::<u64>() > PLAIN_BYTES;
        let note = format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{STRUCTURE}", STRUCTURE.len());
        let directories = |data_at: u64| -> Vec<Directory> {
            let start = |nth: usize| data_at + levels[nth + 1..].iter().map(Level::bytes).sum::<u64>();
            (0..levels.len()).map(|nth| self.directory(&levels[nth], nth > 0, start(nth))).collect()
        };
        // The offsets do not change the size of the front, so a first draft of it tells where the data begin.
        let data_at = Directory::front(&directories(0), &note, is_big).len() as u64;
        out.write_all(&Directory::front(&directories(data_at), &note, is_big))?;
        levels
            .iter_mut()
            .rev()
            .try_for_each(|level| level.spool.rewind().and_then(|()| io::copy(&mut level.spool, out).map(drop)))
    }

    /// That of a level whose spool is copied to `at`.
    fn directory(&self, level: &Level, is_overview: bool, at: u64) -> Directory {
        let offsets =
            level.lengths.iter().scan(at + 4, |next, length| Some(std::mem::replace(next, *next + length + 8)));
        let short = |value: usize| Value::Shorts(vec![value as u16]);
        // One band of floats, black at zero, deflated after the floating-point predictor.
        let mut tags = vec![
            (Tag::NewSubfileType, Value::Long(is_overview.into())),
            (Tag::ImageWidth, Value::Long(level.size[0] as u32)),
            (Tag::ImageLength, Value::Long(level.size[1] as u32)),
            (Tag::BitsPerSample, short(8 * self.width)),
            (Tag::Compression, short(8)),
            (Tag::PhotometricInterpretation, short(1)),
            (Tag::SamplesPerPixel, short(1)),
            (Tag::PlanarConfiguration, short(1)),
            (Tag::Predictor, short(3)),
            (Tag::TileWidth, short(TILE)),
            (Tag::TileLength, short(TILE)),
            (Tag::TileOffsets, Value::Offsets(offsets.collect())),
            (Tag::TileByteCounts, Value::Offsets(level.lengths.clone())),
            (Tag::SampleFormat, short(3)),
            (Tag::GdalNodata, Value::Text("nan".into())),
        ];
        if !is_overview {
            tags.extend(self.georeference());
        }
        Directory::new(tags)
    }

    fn georeference(&self) -> Vec<(Tag, Value)> {
        let GridEncoding { crs, description, height_unit, .. } = &self.encoding;
        let [dx, dy] = self.encoding.cell(self.cell);
        let dz = if crs.vertical.is_some() { 1.0 } else { 0.0 };
        let corner = [self.origin[0] - self.cell[0] / 2.0, self.origin[1] + (self.size[1] as f64 - 0.5) * self.cell[1]];
        let [west, north] = self.encoding.position(corner);
        let unit = height_unit.map(|name| format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{name}</Item>"#));
        let mut tags = vec![
            (Tag::ImageDescription, Value::Text(description.clone())),
            (Tag::ModelPixelScaleTag, Value::Doubles(vec![dx, dy, dz])),
            (Tag::ModelTiepointTag, Value::Doubles(vec![0.0, 0.0, 0.0, west, north, 0.0])),
            (
                Tag::Unknown(GDAL_METADATA),
                Value::Text(format!("<GDALMetadata>{}</GDALMetadata>", unit.unwrap_or_default())),
            ),
        ];
        if !crs.is_empty() {
            let GeoKeys { directory, doubles, text } = GeoKeys::of(crs);
            tags.push((Tag::GeoKeyDirectoryTag, Value::Shorts(directory)));
            tags.extend((!doubles.is_empty()).then_some((Tag::GeoDoubleParamsTag, Value::Doubles(doubles))));
            tags.extend((!text.is_empty()).then_some((Tag::GeoAsciiParamsTag, Value::Text(text))));
        }
        tags
    }
}

/// The mean of the samples that have data, or NaN.
fn mean<'a>(samples: impl Iterator<Item = &'a f64>) -> f64 {
    let (sum, count) =
        samples.filter(|sample| !sample.is_nan()).fold((0.0, 0.0), |(sum, count), sample| (sum + sample, count + 1.0));
    sum / count
}
