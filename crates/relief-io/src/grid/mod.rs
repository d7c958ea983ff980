//! Height grids: each format gives a [`RawGrid`], which is placed in one way.

mod ascii;
mod geotiff;
mod image;
mod tiff;

use std::path::Path;

pub(crate) use image::Image;
use relief::geom::Vec3;
use relief::terrain::{HeightGrid, Material};

use crate::bytes::Bytes;
use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::{Error, Format, Georeference, Metadata, Output, Result, limits};

/// Heights up to this keep a thousandth of a unit in `f32`; beyond it GeoTIFF gets `f64`.
const SINGLE_PRECISION: f64 = 16384.0;

/// A grid as its file has it.
#[derive(Default)]
struct RawGrid {
    columns: usize,
    /// Row by row, with NaN for no data.
    heights: Vec<f64>,
    /// The x and y of the first sample, and the steps to the next column and the next row, which may be negative.
    /// Without them it is an image, placed by the options.
    place: Option<[[f64; 2]; 2]>,
    stored: Stored,
    /// Where x and y were zero before Relief wrote them as degrees.
    origin: Option<[f64; 2]>,
    materials: Vec<Material>,
    /// Each sample's index into `materials`, if there are any.
    painted: Vec<u8>,
}

/// Refuses a size that makes no grid, or that is beyond the limit.
fn check_size(columns: u64, rows: u64) -> Result<()> {
    if columns.min(rows) < 2 {
        return Err(Error::new(format!("{columns} × {rows} samples make no surface"), "give at least 2 × 2"));
    }
    if columns.saturating_mul(rows) > limits::GRID_SAMPLES {
        let cause = format!("{columns} × {rows} samples are beyond the limit of {}", limits::GRID_SAMPLES);
        return Err(Error::new(cause, "export it again if it is damaged, or else crop or resample it"));
    }
    Ok(())
}

/// The text of the small file beside `path` that has one of these extensions.
fn sidecar(path: Option<&Path>, extensions: &[&str]) -> Option<String> {
    let names = extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    let mut paths = names.filter_map(|extension| Some(path?.with_extension(extension)));
    let found = paths.find(|path| path.metadata().is_ok_and(|found| found.is_file() && found.len() < 1 << 20))?;
    Some(crate::decode_text(&std::fs::read(found).ok()?).into_owned())
}

/// The place that an affine map from a pixel's column and row to its centre gives.
fn place_of([x_by_column, y_by_column, x_by_row, y_by_row, x, y]: [f64; 6]) -> Result<[[f64; 2]; 2]> {
    if x_by_row.abs().max(y_by_column.abs()) > 1e-9 * x_by_column.abs() {
        return Err(Error::new("its rows do not run from west to east", "turn it north up with gdalwarp"));
    }
    Ok([[x, y], [x_by_column, y_by_row]])
}

pub(crate) fn read(
    bytes: Bytes,
    path: Option<&Path>,
    context: &Context,
    metadata: &mut Metadata,
) -> Result<HeightGrid> {
    let mut raw = match metadata.format {
        Format::AsciiGrid => ascii::read(bytes)?,
        Format::Png => image::read_png(bytes, &context.options)?,
        _ => tiff::read(bytes, &context.options)?,
    };
    if raw.place.is_none() && context.options.pixel_size.is_none() {
        let world = sidecar(
            path,
            if metadata.format == Format::Png { &["pgw", "pngw", "wld"] } else { &["tfw", "tifw", "wld"] },
        );
        let numbers =
            world.and_then(|text| text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>());
        raw.place = numbers.and_then(|numbers| numbers.try_into().ok()).map(place_of).transpose()?;
    }
    if let Some(text) = sidecar(path, &["prj"]).filter(|_| raw.place.is_some() && raw.stored.crs.is_none()) {
        let is_old_geographic =
            text.split_whitespace().nth(1).is_some_and(|word| word.eq_ignore_ascii_case("geographic"));
        raw.stored = Stored::from_system(None, Some(text.trim().to_owned()), true);
        raw.stored.degrees |= is_old_geographic;
    }
    raw.converted(context, metadata)
}

impl RawGrid {
    fn converted(mut self, context: &Context, metadata: &mut Metadata) -> Result<HeightGrid> {
        let size = [self.columns, self.heights.len() / self.columns];
        let pixel = context.options.pixel_size.unwrap_or(1.0);
        let [mut corner, mut cell] = self.place.unwrap_or([[0.0, (size[1] - 1) as f64 * pixel], [pixel, -pixel]]);
        for axis in [0, 1] {
            if cell[axis] < 0.0 {
                (corner[axis], cell[axis]) = (corner[axis] + (size[axis] - 1) as f64 * cell[axis], -cell[axis]);
                mirror(&mut self.heights, self.columns, axis);
                mirror(&mut self.painted, self.columns, axis);
            }
        }
        self.stored.downward = context.options.depth;
        // `lonlat` cannot mean an image, whose pixels count from zero.
        let mut context = context.clone();
        context.options.lonlat &= self.place.is_some();
        let half = [0, 1].map(|axis| (size[axis] - 1) as f64 * cell[axis] / 2.0);
        let middle = Vec3::new(corner[0] + half[0], corner[1] + half[1], 0.0);
        let conversion =
            Conversion::new(&self.stored, &context, metadata, || self.origin.or(Extent::around(&[middle]).center()))?;
        let (origin, factors) = conversion.of_grid(corner, half)?;
        let mut missing = 0;
        for height in &mut self.heights {
            // The lowest and highest floats mark no data, whether or not the file says so.
            let is_missing = height.is_nan() || height.abs() >= 1e30;
            *height = if is_missing { f64::NAN } else { *height * factors.z };
            missing += u64::from(is_missing);
        }
        (metadata.read, metadata.skipped) = (self.heights.len() as u64, missing);
        if metadata.read == missing {
            return Err(Error::new("none of its samples has a height", "check its no-data value and its extent"));
        }
        let cell = [cell[0] * factors.x, cell[1] * factors.y];
        let mut grid = HeightGrid::new(origin, cell, self.columns, self.heights);
        if !self.materials.is_empty() {
            grid = grid.and_then(|grid| grid.with_materials(self.materials, self.painted));
        }
        let grid = grid.map_err(|error| Error::damaged(error.to_string()))?;
        metadata.bounds = grid.bounds();
        crate::georeference::check_reach(grid.bounds().min.abs().max(grid.bounds().max.abs()))?;
        metadata.warn_if_degrees();
        if let Some(mark) =
            [-9999.0, -32767.0, -32768.0, -99999.0].into_iter().find(|mark| mark * factors.z == grid.bounds().min.z)
        {
            metadata.warn(format!("its lowest height, {mark}, may mean no data; if so, declare it in the file"));
        }
        Ok(grid)
    }
}

/// Reverses the order of the columns (axis 0) or of the rows (axis 1).
fn mirror<T>(samples: &mut [T], columns: usize, axis: usize) {
    let mut rows = samples.chunks_exact_mut(columns);
    if axis == 0 {
        return rows.for_each(<[T]>::reverse);
    }
    while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
        first.swap_with_slice(last);
    }
}

/// The samples that have a height, as points.
pub(crate) fn samples(grid: &HeightGrid) -> impl Iterator<Item = Vec3> {
    let ([x, y], [width, depth], columns) = (grid.origin(), grid.cell(), grid.columns());
    let point =
        move |(i, &z): (usize, &f64)| Vec3::new(x + (i % columns) as f64 * width, y + (i / columns) as f64 * depth, z);
    grid.samples().iter().enumerate().map(point).filter(|point| point.is_finite())
}

impl Output {
    /// Writes a grid as GeoTIFF (`.tif`, `.tiff`) or as an ESRI ASCII grid (`.asc`).
    ///
    /// GeoTIFF keeps the georeference; a grid whose metres were made from degrees goes back to degrees.
    pub fn write_grid(&self, grid: &HeightGrid, georeference: &Georeference) -> Result<()> {
        match self.extension() {
            "tif" | "tiff" => {
                let ([columns, rows], bounds) = ([grid.columns(), grid.rows()], grid.bounds());
                let width = if bounds.min.z.abs().max(bounds.max.z.abs()) <= SINGLE_PRECISION { 4 } else { 8 };
                let layout = geotiff::Layout { origin: grid.origin(), cell: grid.cell(), size: [columns, rows], width };
                layout.write(self, georeference, &mut |row, heights| {
                    heights.copy_from_slice(&grid.samples()[(rows - 1 - row) * columns..][..columns]);
                    Ok(())
                })
            }
            "asc" => self.write_with(|out| ascii::write(out, grid)),
            _ => Err(self.error(Error::new("its extension names no grid format", "end it in .tif or .asc"))),
        }
    }

    /// Writes a GeoTIFF of `f32` row by row, so that memory need not follow its size. `origin` is the south-west
    /// sample and `size` the columns and rows. `fill` gets each row's number, from the north, and its heights,
    /// all NaN for no data until it sets them.
    pub fn write_grid_rows<E: From<Error>>(
        &self,
        origin: [f64; 2],
        cell: [f64; 2],
        size: [usize; 2],
        georeference: &Georeference,
        mut fill: impl FnMut(usize, &mut [f64]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        if !size.iter().all(|count| (1..=limits::GRID_SIDE).contains(count)) {
            let cause = format!("{} × {} samples make no grid", size[0], size[1]);
            return Err(self
                .error(Error::new(cause, format!("give from 1 to {} along a side", limits::GRID_SIDE)))
                .into());
        }
        geotiff::Layout { origin, cell, size, width: 4 }.write(self, georeference, &mut fill)
    }
}
