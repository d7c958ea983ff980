//! Reading TIFF, with GeoTIFF's position and reference system, as GDAL reads it.

use tiff_reader::{Ifd, OpenOptions, RasterLayout, TiffError, TiffFile};

use super::gdal_xml::GdalMetadata;
use super::image::Image;
use super::raw::{Band, Geotransform, Precision, RawGrid, check_size};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::{GeoKeys, Notes, Stored};
use crate::text::number;
use crate::{Error, ReadOptions, Result, foreign_message, memory};

const SUBFILE_TYPE: u16 = 254;
const DESCRIPTION: u16 = 270;
const EXTRA_SAMPLES: u16 = 338;
const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
pub(super) const GDAL_METADATA: u16 = 42112;
const GDAL_NO_DATA: u16 = 42113;

/// Values of the tags for the kind of subfile, the photometric interpretation, extra samples and the sample format.
const MASK: u64 = 4;
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const ALPHAS: [u64; 2] = [1, 2];
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

/// Samples decoded at a time, unless one row of strips or tiles has more.
const WINDOW: usize = 1 << 20;
/// A strip or a row of tiles may unpack to this many bytes, or to `RATIO` times the file's size if that is more.
const WINDOW_BYTES: usize = 256 << 20;
const RATIO: usize = 4096;

const CONVERT: &str = "convert it with gdal_translate -co COMPRESS=DEFLATE, and for 16-bit floats -co NBITS=32";
const LERC: u16 = 34887;

/// Guards a call, and names the way out for a flavour of TIFF that the library does not know.
fn call<T>(work: impl FnOnce() -> std::result::Result<T, TiffError>) -> Result<T> {
    guarded("TIFF", || match work() {
        Err(TiffError::DecodeOutputAllocationFailed { .. }) => Ok(Err(memory::exhausted())),
        Err(
            error @ (TiffError::UnsupportedCompression(_)
            | TiffError::UnsupportedBitsPerSample(_)
            | TiffError::UnsupportedSampleFormat(_)
            | TiffError::DecodeOutputTooLarge { .. }),
        ) => Ok(Err(Error::new(format!("this kind of TIFF is not supported ({})", foreign_message(error)), CONVERT))),
        other => other.map(Ok),
    })?
}

fn open(bytes: Vec<u8>) -> Result<TiffFile> {
    let decode_output_bytes = bytes.len().saturating_mul(RATIO).max(WINDOW_BYTES);
    // Windows end where strips and tiles do, so none is decoded twice.
    let options = OpenOptions { decode_output_bytes, block_cache_bytes: 0, ..OpenOptions::default() };
    call(|| TiffFile::from_bytes_with_options(bytes, options))
}

/// One image of a file.
struct Page<'a> {
    file: &'a TiffFile,
    ifd: &'a Ifd,
    layout: RasterLayout,
}

impl<'a> Page<'a> {
    fn new(file: &'a TiffFile, index: usize) -> Result<Self> {
        call(|| {
            let ifd = file.ifd(index)?;
            Ok(Self { file, ifd, layout: ifd.raster_layout()? })
        })
    }

    fn text(&self, tag: u16) -> &str {
        self.ifd.tag(tag).and_then(|tag| tag.value.as_str()).unwrap_or_default()
    }

    fn doubles(&self, tag: u16) -> Vec<f64> {
        self.ifd.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
    }

    fn integers(&self, tag: u16) -> Vec<u64> {
        self.ifd.tag(tag).and_then(|tag| tag.value.as_u64_vec()).unwrap_or_default()
    }

    fn count(&self) -> usize {
        self.layout.width * self.layout.height
    }

    /// The columns and rows of a strip or tile.
    fn block(&self) -> [usize; 2] {
        let strip = [self.ifd.width(), self.ifd.rows_per_strip()];
        let tile = self.ifd.tile_width().zip(self.ifd.tile_height()).map(<[u32; 2]>::from);
        tile.unwrap_or(strip).map(|side| side.max(1) as usize)
    }

    /// Hands a band's values to `each` a few rows at a time, with the index of the first.
    fn visit(&self, band: usize, mut each: impl FnMut(usize, &[f64]) -> Result<()>) -> Result<()> {
        let RasterLayout { width, height, sample_format, bytes_per_sample, .. } = self.layout;
        let step = (WINDOW / width).max(1).next_multiple_of(self.block()[1]);
        let mut values = Vec::new();
        for first in (0..height).step_by(step) {
            let rows = step.min(height - first);
            let bytes = call(|| self.file.read_band_window_bytes_from_ifd(self.ifd, band, first, 0, rows, width))?;
            values.clear();
            memory::reserve(&mut values, rows * width)?;
            macro_rules! convert {
                ($kind:ty) => {
                    values.extend(bytes.as_chunks().0.iter().map(|&bytes| <$kind>::from_ne_bytes(bytes) as f64))
                };
            }
            match (sample_format, bytes_per_sample) {
                (FLOAT, 4) => convert!(f32),
                (FLOAT, _) => values.extend(bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes))),
                (SIGNED, 1) => convert!(i8),
                (SIGNED, 2) => convert!(i16),
                (SIGNED, 4) => convert!(i32),
                (SIGNED, _) => convert!(i64),
                (_, 1) => convert!(u8),
                (_, 2) => convert!(u16),
                (_, 4) => convert!(u32),
                _ => convert!(u64),
            }
            each(first * width, &values)?;
        }
        Ok(())
    }

    /// The first band. Memory is asked for only once some of it has proved to decode.
    fn values(&self) -> Result<Vec<f64>> {
        let mut all = Vec::new();
        self.visit(0, |first, values| {
            memory::reserve(&mut all, self.count() - first)?;
            all.extend_from_slice(values);
            Ok(())
        })?;
        Ok(all)
    }

    /// Its first `channels` bands as an image.
    fn image(&self, channels: usize) -> Result<Image> {
        let white = if self.layout.bits_per_sample <= 8 { 255 } else { u16::MAX };
        let is_inverted = self.ifd.photometric_interpretation() == Some(WHITE_IS_ZERO);
        let top = u16::MAX >> (16 - self.layout.bits_per_sample);
        let mut samples = Vec::new();
        for channel in 0..channels {
            self.visit(channel, |first, values| {
                memory::resize(&mut samples, self.count() * channels, 0)?;
                for (pixel, &value) in samples[first * channels..].chunks_exact_mut(channels).zip(values) {
                    pixel[channel] = if is_inverted && channel == 0 { top - value as u16 } else { value as u16 };
                }
                Ok(())
            })?;
        }
        Ok(Image { columns: self.layout.width, channels, white, samples, no_data: None })
    }

    /// The band that gives each pixel's opacity.
    fn alpha(&self) -> Option<usize> {
        let extras = self.integers(EXTRA_SAMPLES);
        let first = self.layout.samples_per_pixel.checked_sub(extras.len()).filter(|&first| first > 0)?;
        extras.iter().position(|kind| ALPHAS.contains(kind)).map(|index| first + index)
    }

    /// Makes heights NaN where a band is zero.
    fn mask(&self, band: usize, heights: &mut [f64]) -> Result<()> {
        self.visit(band, |first, opacities| {
            let hidden = heights[first..].iter_mut().zip(opacities).filter(|(_, opacity)| **opacity == 0.0);
            hidden.for_each(|(height, _)| *height = f64::NAN);
            Ok(())
        })
    }

    /// Makes heights NaN in the strips and tiles that a sparse file leaves out.
    fn mask_unwritten(&self, heights: &mut [f64]) {
        let offsets = self.ifd.tile_offsets().or_else(|| self.ifd.strip_offsets()).unwrap_or_default();
        let sizes = self.ifd.tile_byte_counts().or_else(|| self.ifd.strip_byte_counts()).unwrap_or_default();
        let is_unwritten = |block: usize| offsets.get(block) == Some(&0) || sizes.get(block) == Some(&0);
        let [block_width, block_height] = self.block();
        let across = self.layout.width.div_ceil(block_width);
        for (row, heights) in heights.chunks_mut(self.layout.width).enumerate() {
            let pieces = heights.chunks_mut(block_width).zip(row / block_height * across..);
            pieces.filter(|&(_, block)| is_unwritten(block)).for_each(|(piece, _)| piece.fill(f64::NAN));
        }
    }

    fn keys(&self) -> GeoKeys {
        GeoKeys {
            directory: self.integers(GeoKeys::DIRECTORY_TAG).into_iter().map(|value| value as u16).collect(),
            doubles: self.doubles(GeoKeys::DOUBLES_TAG),
            text: self.text(GeoKeys::TEXT_TAG).to_owned(),
        }
    }

    fn geotransform(&self, keys: &GeoKeys) -> Result<Option<Geotransform>> {
        let [scale, ties, matrix] = [PIXEL_SCALE, TIE_POINTS, TRANSFORMATION].map(|tag| self.doubles(tag));
        let corner = match (&scale[..], &ties[..], &matrix[..]) {
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 => {
                Geotransform::upright([x, y], [dx, -dy.abs()]).starting_at([-column, -row])
            }
            (.., &[a, b, _, x, d, e, _, y, ..]) => Geotransform { first: [x, y], by_column: [a, d], by_row: [b, e] },
            (_, [], _) => return Ok(None),
            _ => return Err(Error::new("it is placed only by control points", "turn it north up with gdalwarp")),
        };
        Ok(Some(if keys.pixel_is_point() { corner } else { corner.starting_at([0.5; 2]) }))
    }

    /// Beside a vertical system, GDAL keeps the band's scale and offset in the third axis of the geotransform.
    fn vertical_scale(&self) -> Band {
        match (&self.doubles(PIXEL_SCALE)[..], &self.doubles(TIE_POINTS)[..]) {
            (&[_, _, scale, ..], &[_, _, value, _, _, height, ..])
                if scale != 0.0 && self.layout.samples_per_pixel == 1 =>
            {
                Band { scale: Some(scale), offset: Some(height - value * scale), ..Band::default() }
            }
            _ => Band::default(),
        }
    }

    fn stored(&self, keys: GeoKeys, has_geotransform: bool) -> Stored {
        let mut notes = Notes::default();
        notes.read_comment(self.text(DESCRIPTION));
        let noted = Stored::from(notes);
        // The first release cited an input's text whole, though it had converted the heights and left depths alone.
        if let Some(cited) =
            keys.cited().filter(|cited| cited.vertical.is_some() && self.text(GDAL_METADATA).is_empty())
            && self.text(DESCRIPTION).starts_with("relief ")
        {
            return Stored::with_plain_heights(cited);
        }
        let stated = Stored::from_system(Some(keys), None, false);
        match stated.horizontal_crs() {
            None if has_geotransform && !stated.degrees => {
                Stored { horizontal: stated.horizontal.or(noted.horizontal), ..stated }
            }
            _ => Stored { plane: noted.plane.filter(|_| stated.degrees), ..stated },
        }
    }
}

pub(super) fn read(mut bytes: Bytes, aux: &GdalMetadata, options: &ReadOptions) -> Result<RawGrid> {
    let file = open(bytes.take_all()?.to_vec())?;
    drop(bytes);
    let page = Page::new(&file, 0)?;
    let RasterLayout { width, height, bits_per_sample, sample_format, .. } = page.layout;
    check_size(width as u64, height as u64)?;
    let is_small_unsigned = sample_format == UNSIGNED && bits_per_sample <= 16;
    let is_color = match page.ifd.photometric_interpretation().unwrap_or(BLACK_IS_ZERO) {
        RGB if is_small_unsigned => true,
        WHITE_IS_ZERO | BLACK_IS_ZERO => false,
        _ => return Err(Error::new("its pixels are colours that give no heights", "save it with one band of heights")),
    };

    if page.ifd.compression() == LERC
        && bits_per_sample == 8
        && page.layout.planar_configuration == 1
        && page.alpha().is_some()
    {
        return Err(Error::new("an alpha band inside LERC is not supported", CONVERT));
    }

    let keys = page.keys();
    let geotransform = page.geotransform(&keys)?;
    let stored = page.stored(keys, geotransform.is_some());
    let mut own = GdalMetadata::parse(page.text(GDAL_METADATA))?;
    let no_data = Some(page.text(GDAL_NO_DATA).trim()).filter(|text| !text.is_empty());
    own.band.no_data = no_data.map(|text| number(Some(text.as_bytes()))).transpose()?;
    let mut band = aux.band.clone().or(own.band);
    if band.scale.or(band.offset).is_none() && stored.crs.as_ref().is_some_and(|crs| crs.vertical.is_some()) {
        band = band.or(page.vertical_scale());
    }

    let is_bare = geotransform.is_none() && band.no_data.is_none();
    let mut grid = if is_color || (is_small_unsigned && (is_bare || options.heights.is_some())) {
        let image =
            page.image(if is_color { 3 } else { 1 } + usize::from(page.alpha() == Some(if is_color { 3 } else { 1 })))?;
        let color = if aux.no_data_color.is_empty() { &own.no_data_color } else { &aux.no_data_color };
        image.into_grid(&band, color, options)?
    } else {
        let mut heights = page.values()?;
        let precision = match (sample_format, bits_per_sample) {
            (FLOAT, 32) => Precision::Single,
            (FLOAT, _) => Precision::Double,
            _ => Precision::Whole,
        };
        band.blank(&mut heights, precision);
        band.rescale(&mut heights);
        RawGrid { columns: width, heights, unit: band.unit.clone(), ..RawGrid::default() }
    };
    if let Some(alpha) = page.alpha() {
        page.mask(alpha, &mut grid.heights)?;
    }
    // Without a no-data value, GDAL leaves out only what is all zero.
    if band.no_data.is_some() {
        page.mask_unwritten(&mut grid.heights);
    }
    let is_mask = |ifd: &Ifd| {
        ifd.tag(SUBFILE_TYPE).and_then(|tag| tag.value.as_u64()) == Some(MASK)
            && [ifd.width(), ifd.height()] == [page.ifd.width(), page.ifd.height()]
    };
    if let Some(index) = file.ifds().iter().skip(1).position(is_mask) {
        Page::new(&file, index + 1)?.mask(0, &mut grid.heights)?;
    }
    Ok(RawGrid { geotransform, stored, ..grid })
}

/// Makes heights NaN where GDAL's external mask is zero.
pub(super) fn apply_mask_file(bytes: Vec<u8>, columns: usize, heights: &mut [f64]) -> Result<()> {
    let file = open(bytes)?;
    let page = Page::new(&file, 0)?;
    if [page.layout.width, page.layout.height] != [columns, heights.len() / columns] {
        return Err(Error::new("this mask is not of its grid's size", "remove it if it is left from another grid"));
    }
    page.mask(0, heights)
}
