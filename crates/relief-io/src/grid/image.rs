//! Heights from the pixels of an image: grey, Terrain-RGB, or painted in a few colours.

use std::collections::BTreeMap;
use std::io::Cursor;

use relief::terrain::Material;

use super::gdal_xml::GdalMetadata;
use super::raw::{Band, RawGrid, check_size};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::{Error, ReadOptions, Result, limits, memory};

/// The share of an image that its two or three paints must cover; the rest is the soft edge of a brush.
const PAINTED_SHARE: f64 = 0.85;
/// A paint covers at least one pixel in this many.
const PAINT_RARITY: usize = 50;
/// An image with more colours than this is not painted, whatever its edges.
const MOST_STRAY_COLORS: usize = 4096;
/// The channels of a grey differ by at most white over this, which allows for lossy copies.
const GREY_SLACK: u16 = 32;
/// Terrain-RGB counts tenths of a metre from this far below sea level.
const TERRAIN_RGB_FLOOR: f64 = 100_000.0;
/// What the decoder may take for its own work.
const DECODER_BYTES: usize = 1 << 28;
/// The materials of a painted image from the lowest level up, with the colours they take if it is grey.
const MATERIALS: [(&str, [u8; 3]); 3] =
    [("grass", [96, 140, 72]), ("cement", [186, 184, 176]), ("pavement", [104, 106, 112])];

/// Pixels, top row first.
pub(crate) struct Image {
    pub columns: usize,
    /// Grey, grey and opacity, RGB, or RGB and opacity.
    pub channels: usize,
    pub white: u16,
    pub samples: Vec<u16>,
    /// The colour that counts as transparent.
    pub no_data: Option<[u16; 3]>,
}

impl Image {
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: DECODER_BYTES });
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = guarded("PNG", || decoder.read_info())?;
        let (columns, rows) = reader.info().size();
        check_size(columns.max(2).into(), rows.max(2).into())?;
        if reader.info().raw_bytes() / limits::DEFLATE_RATIO > bytes.len() {
            return Err(Error::cut_short(format!(
                "it is too short for the {columns} × {rows} pixels that it promises"
            )));
        }
        let length = reader.output_buffer_size().unwrap_or(0);
        let mut pixels = memory::filled(0, length)?;
        let frame =
            guarded("PNG", || reader.next_frame(&mut pixels).and_then(|frame| reader.finish().map(|()| frame)))?;
        if (frame.width, frame.height) != (columns, rows) {
            return Err(Error::damaged("its first frame does not fill it"));
        }
        let is_deep = frame.bit_depth == png::BitDepth::Sixteen;
        let samples = if is_deep {
            memory::collect(pixels.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)))?
        } else {
            memory::collect(pixels.into_iter().map(u16::from))?
        };
        let white = if is_deep { u16::MAX } else { 255 };
        Ok(Self { columns: columns as usize, channels: frame.color_type.samples(), white, samples, no_data: None })
    }

    /// Red, green, blue and opacity.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = [u16; 4]> + Clone {
        let pixels = self.samples.chunks_exact(self.channels).map(|pixel| match *pixel {
            [red, green, blue, opacity] => [red, green, blue, opacity],
            [red, green, blue] => [red, green, blue, self.white],
            [grey, opacity] => [grey, grey, grey, opacity],
            _ => [pixel[0], pixel[0], pixel[0], self.white],
        });
        pixels.map(|[red, green, blue, opacity]| {
            [red, green, blue, if self.no_data == Some([red, green, blue]) { 0 } else { opacity }]
        })
    }

    pub fn to_byte(&self, sample: u16) -> u8 {
        (if self.white == 255 { sample } else { sample >> 8 }) as u8
    }

    /// The colours of the pixels that are not transparent.
    fn colors(&self) -> impl Iterator<Item = [u16; 3]> {
        self.pixels().filter(|pixel| pixel[3] > 0).map(|[red, green, blue, _]| [red, green, blue])
    }

    /// The two or three colours that it is painted in, darkest first. With `strays`, other pixels are allowed.
    fn paints(&self, strays: bool) -> Option<Vec<[u16; 3]>> {
        let mut counts = BTreeMap::new();
        for color in self.colors() {
            *counts.entry(color).or_insert(0usize) += 1;
            if counts.len() > if strays { MOST_STRAY_COLORS } else { 3 } {
                return None;
            }
        }
        let total: usize = counts.values().sum();
        let mut paints: Vec<([u16; 3], usize)> = counts.into_iter().collect();
        paints.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        if paints.len() > 3 {
            paints.retain(|&(_, count)| count * PAINT_RARITY >= total);
        }
        let covered: usize = paints.iter().map(|(_, count)| count).sum();
        let mut paints: Vec<[u16; 3]> = paints.into_iter().map(|(color, _)| color).collect();
        paints.sort_by(|&a, &b| brightness(a).total_cmp(&brightness(b)));
        (matches!(paints.len(), 2 | 3) && covered as f64 >= PAINTED_SHARE * total as f64).then_some(paints)
    }

    /// `no_data_color` has GDAL's no-data value for each channel, if the band's does not serve for all.
    pub(super) fn into_grid(mut self, band: &Band, no_data_color: &[f64], options: &ReadOptions) -> Result<RawGrid> {
        let count = self.samples.len() / self.channels;
        check_size(self.columns as u64, (count / self.columns) as u64)?;
        let no_data = no_data_color.first_chunk().copied().or(band.no_data.map(|value| [value; 3]));
        let is_color = |color: &[f64; 3]| color.iter().all(|part| (0.0..=self.white.into()).contains(part));
        self.no_data = no_data.filter(is_color).map(|color| color.map(|part| part as u16));
        let heights = |height: &dyn Fn([u16; 3]) -> f64| {
            let of_pixel =
                |[red, green, blue, opacity]: [u16; 4]| if opacity > 0 { height([red, green, blue]) } else { f64::NAN };
            memory::collect(self.pixels().map(of_pixel))
        };
        let mut grid = RawGrid { columns: self.columns, ..RawGrid::default() };
        if options.terrain_rgb && self.channels >= 3 && self.white == 255 {
            let tenths = |color: [u16; 3]| color.into_iter().fold(0.0, |sum, part| sum * 256.0 + f64::from(part));
            return Ok(RawGrid { heights: heights(&|color| (tenths(color) - TERRAIN_RGB_FLOOR) / 10.0)?, ..grid });
        } else if options.terrain_rgb {
            return Err(Error::new("it is no 8-bit colour image, as Terrain-RGB must be", "leave out `terrain_rgb`"));
        }
        let is_grey =
            |[red, green, blue]: [u16; 3]| red.abs_diff(green).max(blue.abs_diff(green)) <= self.white / GREY_SLACK;
        let is_grey = self.channels < 3 || self.colors().all(is_grey);
        let paints = self.paints(!is_grey).unwrap_or_default();
        let level = |color: [u16; 3]| {
            let distance =
                |&level: &usize| (0..3).map(|i| u64::from(color[i].abs_diff(paints[level][i])).pow(2)).sum::<u64>();
            (0..paints.len()).min_by_key(distance).unwrap_or(0)
        };
        if is_grey {
            let [low, high] = options.heights.unwrap_or([0.0, self.white.into()]);
            grid.heights = heights(&|color| low + brightness(color) * (high - low) / f64::from(self.white))?;
            if options.heights.is_none() {
                band.rescale(&mut grid.heights);
                grid.unit = band.unit.clone();
            }
        } else if paints.is_empty() {
            let way_out = "give `terrain_rgb` if that is its encoding, or else save it in grey or paint it in two or three colours";
            return Err(Error::new("its colours say nothing of heights", way_out));
        } else {
            let top = (paints.len() - 1) as f64;
            let [low, high] = options.heights.unwrap_or([0.0, top]);
            grid.heights = heights(&|color| low + level(color) as f64 * (high - low) / top)?;
        }
        if !paints.is_empty() {
            grid.painted = memory::collect(self.pixels().map(|[red, green, blue, _]| level([red, green, blue]) as u8))?;
            let colors = paints.iter().map(|paint| paint.map(|part| self.to_byte(part)));
            grid.materials = materials(colors.collect(), is_grey);
        }
        Ok(grid)
    }
}

/// Green paint is grass, wherever it lies; of the others the lighter is cement. Grey levels go by their order.
fn materials(colors: Vec<[u8; 3]>, is_grey: bool) -> Vec<Material> {
    if is_grey {
        return MATERIALS[..colors.len()].iter().map(|&(name, color)| Material::new(name, color)).collect();
    }
    let greenness = |&level: &usize| i32::from(colors[level][1]) - i32::from(colors[level][0].max(colors[level][2]));
    let grass = (0..colors.len()).max_by_key(greenness);
    let cement = (0..colors.len()).rfind(|&level| Some(level) != grass);
    let name = |level| MATERIALS[[grass, cement].iter().position(|&found| found == Some(level)).unwrap_or(2)].0;
    colors.iter().enumerate().map(|(level, &color)| Material::new(name(level), color)).collect()
}

/// Rec. 601's weights, in whole numbers so that a grey keeps its value exactly.
fn brightness([red, green, blue]: [u16; 3]) -> f64 {
    f64::from(299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue)) / 1000.0
}

pub(super) fn read_png(mut bytes: Bytes, aux: &GdalMetadata, options: &ReadOptions) -> Result<RawGrid> {
    Image::from_png(bytes.take_all()?)?.into_grid(&aux.band, &aux.no_data_color, options)
}
