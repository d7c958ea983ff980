//! Height grids: each format gives a [`RawGrid`], which is completed from the files beside it and converted in one way.

mod ascii;
mod directory;
mod gdal_xml;
mod geotiff;
mod image;
pub(crate) mod prj;
mod raw;
pub(crate) mod sidecar;
mod tiff;
mod warped;
mod write;

use std::path::Path;

use gdal_xml::GdalMetadata;
pub(crate) use image::Image;
use raw::{Geotransform, RawGrid, mirror_rows};
use relief::geom::Vec3;
use relief::terrain::HeightGrid;
pub use warped::WarpedGrid;

use crate::bytes::Bytes;
use crate::georeference::{Context, Conversion, Statement, Stored, check_reach, length_named};
use crate::text::{counted, name_of, quote};
use crate::{Error, Format, Metadata, Result, memory, no_data};

/// A grid in the working coordinates.
pub(crate) enum Raster {
    Upright(HeightGrid),
    Warped(Box<WarpedGrid>),
}

pub(crate) fn read(bytes: Bytes, path: Option<&Path>, context: &Context, metadata: &mut Metadata) -> Result<Raster> {
    // As in GDAL, an `.aux.xml` file outranks the grid's own tags, and they outrank a world file and a `.prj` file.
    let aux = path.map_or_else(|| Ok(GdalMetadata::default()), sidecar::read_aux_xml)?;
    let mut raw = match metadata.format {
        Format::AsciiGrid => ascii::read(bytes, &aux.band)?,
        Format::Png => image::read_png(bytes, &aux, &context.options)?,
        _ => tiff::read(bytes, &aux, &context.options)?,
    };
    if metadata.format != Format::AsciiGrid {
        raw.geotransform = aux.geotransform.or(raw.geotransform);
    }
    if let Some(stated) = aux.system.as_deref().and_then(Statement::parse) {
        raw.stored = stated.into();
    }
    if let Some(path) = path {
        raw.complete_from_sidecars(path, context, metadata)?;
    }
    raw.converted(context, metadata)
}

impl RawGrid {
    fn complete_from_sidecars(&mut self, path: &Path, context: &Context, metadata: &mut Metadata) -> Result<()> {
        if let Some(mask) = sidecar::appended(path, "msk") {
            let bytes = std::fs::read(&mask).map_err(Error::from);
            let masked = bytes.and_then(|bytes| tiff::apply_mask_file(bytes, self.columns, &mut self.heights));
            masked.map_err(|error| error.in_file(&name_of(&mask)))?;
        }
        if self.geotransform.is_none() && context.options.pixel_size.is_none() {
            let world = sidecar::world_file(path, if metadata.format == Format::Png { "png" } else { "tif" });
            self.geotransform = world.as_deref().map(sidecar::read_world_file).transpose()?;
        }
        let lacks_system = self.geotransform.is_some() && self.stored.horizontal_crs().is_none();
        match sidecar::beside(path, &["prj"]).filter(|_| lacks_system).as_deref().map(sidecar::read_prj) {
            Some(Ok(stated))
                if stated.is_geographic() || stated.crs().is_some() || stated.horizontal_unit().is_some() =>
            {
                self.stored = stated.into();
            }
            Some(Ok(_)) if context.options.crs.is_none() => {
                metadata.warn("its .prj file names no system; `crs` gives one")
            }
            Some(Err(error)) if context.options.crs.is_none() => return Err(error),
            _ => {}
        }
        Ok(())
    }

    fn converted(mut self, context: &Context, metadata: &mut Metadata) -> Result<Raster> {
        let context = if self.geotransform.is_some() { context.clone() } else { context.clone().without_degrees() };
        let geotransform = self.put_in_order(context.options.pixel_size.unwrap_or(1.0))?;
        let half = [self.columns, self.heights.len() / self.columns].map(|count| (count - 1) as f64 / 2.0);
        let middle = geotransform.apply(half);
        let conversion = Conversion::new(&self.stated(&context, metadata)?, &context, metadata, || Some(middle))?;

        self.blank_undeclared_marks(metadata);
        self.heights.iter_mut().for_each(|height| *height = conversion.height(*height));
        metadata.read = self.heights.len() as u64;
        metadata.skipped = self.heights.iter().filter(|height| !height.is_finite()).count() as u64;
        if metadata.read == metadata.skipped {
            return Err(Error::new("none of its samples has a height", "check its no-data value and its extent"));
        }
        let raster = match conversion.stretch().filter(|_| !geotransform.is_turned()) {
            Some(stretch) => {
                let cell = [geotransform.by_column[0] * stretch[0], geotransform.by_row[1] * stretch[1]];
                let mut origin = conversion.position(geotransform.first)?;
                // A longitude may have wrapped, and a grid wider than half the globe must stay in one piece.
                let west = conversion.position(middle)?[0] - half[0] * cell[0];
                if (origin[0] - west).abs() > cell[0] {
                    origin[0] = west;
                }
                let grid = self.into_grid(origin, cell)?;
                metadata.bounds = grid.bounds();
                grid.bounds().corners().iter().try_for_each(|corner| conversion.check_width([corner.x, corner.y]))?;
                Raster::Upright(grid)
            }
            None => {
                let samples = self.into_grid([0.0; 2], [1.0; 2])?;
                let grid = WarpedGrid { samples, geotransform, conversion, name: metadata.name.clone() };
                metadata.bounds = grid.bounds()?;
                Raster::Warped(Box::new(grid))
            }
        };
        check_reach(metadata.bounds.min.abs().max(metadata.bounds.max.abs()))?;
        metadata.check_for_degrees(&context)?;
        Ok(raster)
    }

    fn blank_undeclared_marks(&mut self, metadata: &mut Metadata) {
        if !self.heights.iter().any(|&height| no_data::is_mark(height)) {
            return;
        }
        let others = self.heights.iter().filter(|&&height| height.is_finite() && !no_data::is_mark(height));
        let lowest = others.copied().fold(f64::INFINITY, f64::min);
        let marks =
            self.heights.iter_mut().filter(|height| no_data::is_mark(**height) && no_data::is_far(**height, lowest));
        let count = marks.map(|mark| *mark = f64::NAN).count();
        if count > 0 {
            metadata.warn(format!(
                "skipped {} with a no-data mark that it does not declare",
                counted(count as u64, "cell")
            ));
        }
    }

    /// Reorders the samples so that the columns run eastward and the rows to the left of them.
    fn put_in_order(&mut self, pixel_size: f64) -> Result<Geotransform> {
        let last_column = (self.columns - 1) as f64;
        let last_row = (self.heights.len() / self.columns - 1) as f64;
        let of_image = Geotransform::upright([0.0, last_row * pixel_size], [pixel_size, -pixel_size]);
        let mut geotransform = self.geotransform.unwrap_or(of_image);
        if self.counts_rows_from_last {
            mirror_rows(&mut self.heights, self.columns);
        }
        if !geotransform.is_sound() {
            return Err(Error::damaged("its pixels have no size, or no position"));
        }
        if geotransform.by_column[0] < 0.0 {
            geotransform = geotransform.starting_at([last_column, 0.0]);
            geotransform.by_column = geotransform.by_column.map(|step| -step);
            self.heights.chunks_exact_mut(self.columns).for_each(<[f64]>::reverse);
            self.painted.chunks_exact_mut(self.columns).for_each(<[u8]>::reverse);
        }
        if geotransform.determinant() < 0.0 {
            geotransform = geotransform.starting_at([0.0, last_row]);
            geotransform.by_row = geotransform.by_row.map(|step| -step);
            mirror_rows(&mut self.heights, self.columns);
            mirror_rows(&mut self.painted, self.columns);
        }
        Ok(geotransform)
    }

    /// What it says of its coordinates. The band's unit outranks that of the vertical system.
    fn stated(&self, context: &Context, metadata: &mut Metadata) -> Result<Stored> {
        let mut stored = self.stored.clone();
        stored.downward |= context.options.depth;
        let Some(name) = self.unit.as_deref().filter(|name| name.contains(char::is_alphabetic)) else {
            return Ok(stored);
        };
        // Such as "metres above sea level".
        match length_named(name).or_else(|| length_named(name.split_whitespace().next()?)) {
            Some(metres) => stored.set_height_unit(metres),
            None if ["unknown", "unspecified"].contains(&name.to_lowercase().as_str()) => {}
            None => {
                let cause = format!("its band's unit, {}, is no known length", quote(name.as_bytes()));
                let way_out = "correct it with gdal_edit, or add `scale=1` if the heights have the unit of x and y";
                metadata.doubt(context, cause, way_out)?;
            }
        }
        Ok(stored)
    }

    fn into_grid(self, origin: [f64; 2], cell: [f64; 2]) -> Result<HeightGrid> {
        let mut grid = HeightGrid::new(origin, cell, self.columns, self.heights);
        if !self.materials.is_empty() {
            grid = grid.and_then(|grid| grid.with_materials(self.materials, self.painted));
        }
        grid.map_err(|error| Error::damaged(error.to_string()))
    }
}

impl Raster {
    /// The samples that have a height.
    pub fn points(&self) -> Result<Vec<Vec3>> {
        let grid = match self {
            Self::Upright(grid) => grid,
            Self::Warped(warped) => warped.samples(),
        };
        let [west, south] = grid.origin();
        let [width, depth] = grid.cell();
        let rows = grid.samples().chunks_exact(grid.columns()).enumerate();
        let all = rows.flat_map(|(row, heights)| {
            let y = south + row as f64 * depth;
            heights.iter().enumerate().map(move |(column, &z)| Vec3::new(west + column as f64 * width, y, z))
        });
        let count = grid.samples().iter().filter(|height| height.is_finite()).count();
        let mut points = Vec::new();
        memory::reserve(&mut points, count)?;
        points.extend(all.filter(|point| point.is_finite()));
        if let Self::Warped(warped) = self {
            warped.convert(&mut points)?;
        }
        Ok(points)
    }
}
