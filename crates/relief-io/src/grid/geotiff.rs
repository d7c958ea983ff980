//! Writing GeoTIFF.

use std::io::{self, Write};

use rayon::prelude::*;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::tiff::GDAL_METADATA;
use crate::georeference::{GeoKeys, GridEncoding};
use crate::{Error, Output, OutputFile};

/// Samples in a strip, and strips compressed at a time.
const STRIP: usize = 1 << 16;
const STRIPS_AT_ONCE: usize = 16;
/// Offsets in a plain TIFF end at 4 GiB, and noise does not compress. Beyond this many bytes it becomes a BigTIFF.
const PLAIN_BYTES: usize = 4_000_000_000;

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

impl Layout {
    pub fn write<E: From<Error>>(&self, output: &Output, fill: Fill<E>) -> Result<(), E> {
        let mut file = output.create()?;
        let written = if self.size[0].saturating_mul(self.size[1]).saturating_mul(self.width) < PLAIN_BYTES {
            self.encode::<TiffKindStandard, E>(&mut file, fill)
        } else {
            self.encode::<TiffKindBig, E>(&mut file, fill)
        };
        written.map_err(|error| match error {
            TiffError::IoError(error) => output.error(error.into()),
            other => {
                output.error(Error::new(format!("the grid does not fit a TIFF ({other})"), "give it larger cells"))
            }
        })??;
        Ok(file.finish()?)
    }

    fn encode<K: TiffKind, E>(&self, file: &mut OutputFile, fill: Fill<E>) -> TiffResult<Result<(), E>> {
        let [columns, rows] = self.size;
        let mut encoder = TiffEncoder::<_, K>::new_generic(file)?;
        let mut tags = encoder.image_directory()?;
        tags.write_tag(Tag::ImageWidth, u32::try_from(columns)?)?;
        tags.write_tag(Tag::ImageLength, u32::try_from(rows)?)?;
        let strip_rows = (STRIP / columns).clamp(1, rows);
        let mut offsets = Vec::new();
        let mut sizes = Vec::new();
        let mut heights = Vec::new();
        for first in (0..rows).step_by(strip_rows * STRIPS_AT_ONCE) {
            heights.clear();
            heights.resize((rows - first).min(strip_rows * STRIPS_AT_ONCE) * columns, f64::NAN);
            if let Err(error) = heights.chunks_mut(columns).zip(first..).try_for_each(|(row, number)| fill(number, row))
            {
                return Ok(Err(error));
            }
            for strip in heights
                .par_chunks(strip_rows * columns)
                .map(|strip| self.compress(strip))
                .collect::<io::Result<Vec<_>>>()?
            {
                offsets.push(K::convert_offset(tags.write_data(&strip[..])?)?);
                sizes.push(K::convert_offset(strip.len() as u64)?);
            }
        }
        tags.write_tag(Tag::RowsPerStrip, strip_rows as u32)?;
        tags.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
        tags.write_tag(Tag::StripByteCounts, K::convert_slice(&sizes))?;
        // One band of floats, black at zero, deflated after the floating-point predictor.
        for (tag, value) in [
            (Tag::BitsPerSample, 8 * self.width as u16),
            (Tag::SamplesPerPixel, 1),
            (Tag::SampleFormat, 3),
            (Tag::PhotometricInterpretation, 1),
            (Tag::Compression, 8),
            (Tag::Predictor, 3),
        ] {
            tags.write_tag(tag, value)?;
        }
        self.write_georeference(&mut tags)?;
        tags.finish().map(Ok)
    }

    /// The predictor of TIFF Technical Note 3 sorts a row's bytes by significance, then takes their differences.
    fn compress(&self, heights: &[f64]) -> io::Result<Vec<u8>> {
        let columns = self.size[0];
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        let mut bytes = vec![0u8; columns * self.width];
        for row in heights.chunks(columns) {
            for (column, &height) in row.iter().enumerate() {
                let height = if height.is_nan() { height } else { self.encoding.height(height) };
                let bits = if self.width == 4 { u64::from((height as f32).to_bits()) << 32 } else { height.to_bits() };
                (0..self.width).for_each(|plane| bytes[plane * columns + column] = bits.to_be_bytes()[plane]);
            }
            let mut before = 0;
            bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut before, *byte)));
            encoder.write_all(&bytes)?;
        }
        encoder.finish()
    }

    fn write_georeference<K: TiffKind>(&self, tags: &mut DirectoryEncoder<&mut OutputFile, K>) -> TiffResult<()> {
        let GridEncoding { crs, description, height_unit, .. } = &self.encoding;
        let [dx, dy] = self.encoding.cell(self.cell);
        let corner = [self.origin[0] - self.cell[0] / 2.0, self.origin[1] + (self.size[1] as f64 - 0.5) * self.cell[1]];
        let [west, north] = self.encoding.position(corner);
        tags.write_tag(Tag::ImageDescription, description.as_str())?;
        let dz = if crs.vertical.is_some() { 1.0 } else { 0.0 };
        tags.write_tag(Tag::ModelPixelScaleTag, &[dx, dy, dz][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..])?;
        tags.write_tag(Tag::GdalNodata, "nan")?;
        let unit = height_unit.map(|name| format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{name}</Item>"#));
        let metadata = format!("<GDALMetadata>{}</GDALMetadata>", unit.unwrap_or_default());
        tags.write_tag(Tag::Unknown(GDAL_METADATA), metadata.as_str())?;
        if crs.is_empty() {
            return Ok(());
        }
        let keys = GeoKeys::of(crs);
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, keys.text.as_str())?;
        }
        Ok(())
    }
}
