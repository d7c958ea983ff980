//! Writing GeoTIFF.

use std::io::{self, Write};

use rayon::prelude::*;
use relief::geom::Vec3;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use crate::georeference::{GeoKeys, Projection};
use crate::{Error, Georeference, Output, OutputFile, Unit};

/// Samples in a strip, and strips compressed at a time.
const STRIP: usize = 1 << 16;
const STRIPS_AT_ONCE: usize = 16;

/// Fills the row with this number, counting from the north.
type Fill<'a, E> = &'a mut dyn FnMut(usize, &mut [f64]) -> Result<(), E>;

/// A grid without its heights.
pub(super) struct Layout {
    pub origin: [f64; 2],
    pub cell: [f64; 2],
    pub size: [usize; 2],
    /// Bytes in a sample: 4 or 8.
    pub width: usize,
}

impl Layout {
    pub fn write<E: From<Error>>(&self, output: &Output, georeference: &Georeference, fill: Fill<E>) -> Result<(), E> {
        let mut file = output.create()?;
        // Offsets in a plain TIFF end at 4 GiB, and noise does not compress.
        let written = if self.size[0].saturating_mul(self.size[1]).saturating_mul(self.width) < 4_000_000_000 {
            self.encode::<TiffKindStandard, E>(&mut file, georeference, fill)
        } else {
            self.encode::<TiffKindBig, E>(&mut file, georeference, fill)
        };
        written.map_err(|error| match error {
            TiffError::IoError(error) => output.error(error.into()),
            other => {
                output.error(Error::new(format!("the grid does not fit a TIFF ({other})"), "give it larger cells"))
            }
        })??;
        Ok(file.finish()?)
    }

    fn encode<K: TiffKind, E>(
        &self,
        file: &mut OutputFile,
        georeference: &Georeference,
        fill: Fill<E>,
    ) -> TiffResult<Result<(), E>> {
        let [columns, rows] = self.size;
        let mut encoder = TiffEncoder::<_, K>::new_generic(file)?;
        let mut tags = encoder.image_directory()?;
        tags.write_tag(Tag::ImageWidth, u32::try_from(columns)?)?;
        tags.write_tag(Tag::ImageLength, u32::try_from(rows)?)?;
        let strip_rows = (STRIP / columns).clamp(1, rows);
        let (mut offsets, mut sizes, mut heights) = (Vec::new(), Vec::new(), Vec::new());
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
        self.write_place(&mut tags, georeference)?;
        tags.finish().map(Ok)
    }

    /// The predictor of TIFF Technical Note 3 sorts a row's bytes by significance, then takes their differences.
    fn compress(&self, heights: &[f64]) -> io::Result<Vec<u8>> {
        let columns = self.size[0];
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        let mut bytes = vec![0u8; columns * self.width];
        for row in heights.chunks(columns) {
            for (column, &height) in row.iter().enumerate() {
                let bits = if self.width == 4 { u64::from((height as f32).to_bits()) << 32 } else { height.to_bits() };
                (0..self.width).for_each(|plane| bytes[plane * columns + column] = bits.to_be_bytes()[plane]);
            }
            let mut before = 0;
            bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut before, *byte)));
            encoder.write_all(&bytes)?;
        }
        encoder.finish()
    }

    fn write_place<K: TiffKind>(
        &self,
        tags: &mut DirectoryEncoder<&mut OutputFile, K>,
        georeference: &Georeference,
    ) -> TiffResult<()> {
        let [mut dx, mut dy] = self.cell;
        let mut corner = Vec3::new(self.origin[0] - dx / 2.0, self.origin[1] + (self.size[1] as f64 - 0.5) * dy, 0.0);
        if let Some(projection) = georeference.origin.map(Projection::new) {
            let [east, north] = projection.metres_per_degree;
            (corner, dx, dy) = (projection.to_degrees(corner), dx / east, dy / north);
        }
        let notes: Vec<String> = georeference.notes().into_iter().filter(|note| !note.starts_with("wkt")).collect();
        tags.write_tag(Tag::ImageDescription, format!("relief {}", notes.join(" ")).as_str())?;
        tags.write_tag(Tag::ModelPixelScaleTag, &[dx, dy, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
        tags.write_tag(Tag::GdalNodata, "nan")?;
        let Some(keys) = keys(georeference) else { return Ok(()) };
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.text.is_empty() {
            // Keys point into the text, so each letter keeps its place.
            let ascii = keys.text.replace('\0', "|").replace(|letter: char| !letter.is_ascii(), "_");
            tags.write_tag(Tag::GeoAsciiParamsTag, ascii.as_str())?;
        }
        Ok(())
    }
}

/// The input's own keys if it had any, else its code, else its well-known text in the way that GDAL reads.
fn keys(georeference: &Georeference) -> Option<GeoKeys> {
    let short = |key, value| [key, 0, 1, value];
    let crs = georeference.crs.as_ref();
    let own = crs
        .and_then(|crs| crs.keys.clone())
        .filter(|keys| keys.get(GeoKeys::PROJECTED).is_some() || keys.get(GeoKeys::METHOD).is_some());
    let code = crs.and_then(|crs| u16::try_from(crs.epsg?).ok()).filter(|&code| code < GeoKeys::USER_DEFINED);
    let mut keys = GeoKeys::default();
    let mut entries = if georeference.origin.is_some() || georeference.unit == Some(Unit::Degree) {
        vec![
            short(GeoKeys::MODEL, 2),
            short(GeoKeys::GEOGRAPHIC, code.filter(|_| georeference.origin.is_none()).unwrap_or(4326)),
        ]
    } else if let Some(own) = own {
        keys = own;
        // Heights have been brought to the horizontal unit, so the vertical system may no longer hold.
        let is_kept = |entry: &[u16; 4]| (GeoKeys::CITATION..GeoKeys::VERTICAL).contains(&entry[0]);
        keys.entries().iter().copied().filter(is_kept).chain([short(GeoKeys::MODEL, 1)]).collect()
    } else if let Some(code) = code {
        let unit = [Unit::Metre, Unit::Foot, Unit::UsFoot].iter().position(|&unit| Some(unit) == georeference.unit);
        let unit = unit.map(|index| short(GeoKeys::LINEAR_UNIT, 9001 + index as u16));
        [short(GeoKeys::MODEL, 1), short(GeoKeys::PROJECTED, code)].into_iter().chain(unit).collect()
    } else {
        keys.text = format!("{}{}|", GeoKeys::WKT_PREFIX, crs?.wkt.as_ref()?);
        let citation =
            [GeoKeys::PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), keys.text.len().try_into().ok()?, 0];
        vec![short(GeoKeys::MODEL, GeoKeys::USER_DEFINED), citation]
    };
    entries.push(short(GeoKeys::RASTER, 1));
    entries.sort_unstable();
    keys.directory = [1, 1, 0, entries.len() as u16].into_iter().chain(entries.into_iter().flatten()).collect();
    Some(keys)
}
