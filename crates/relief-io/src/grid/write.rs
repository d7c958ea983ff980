//! Writing a grid in any format.

use relief::terrain::HeightGrid;

use super::{ascii, geotiff, prj, sidecar};
use crate::{Error, GridSpace, Output, Result, limits};

/// Heights up to this keep a thousandth of a unit in `f32`; beyond it GeoTIFF gets `f64`.
const SINGLE_PRECISION: f64 = 16384.0;

impl Output {
    /// Writes a grid as GeoTIFF (`.tif`, `.tiff`), or as an ESRI ASCII grid (`.asc`) with its system in a `.prj` file.
    ///
    /// `space` is what its x and y mean: a [`Georeference`](crate::Georeference), or a [`GridSpace`] made from one.
    pub fn write_grid(&self, grid: &HeightGrid, space: impl Into<GridSpace>) -> Result<()> {
        let encoding = space.into().encoding();
        match self.extension() {
            "tif" | "tiff" => {
                let size @ [columns, rows] = [grid.columns(), grid.rows()];
                let greatest = encoding.height(grid.bounds().min.z.abs().max(grid.bounds().max.z.abs())).abs();
                let width = if greatest <= SINGLE_PRECISION { size_of::<f32>() } else { size_of::<f64>() };
                let layout = geotiff::Layout { origin: grid.origin(), cell: grid.cell(), size, width, encoding };
                layout.write(self, &mut |row, heights| {
                    heights.copy_from_slice(&grid.samples()[(rows - 1 - row) * columns..][..columns]);
                    Ok::<(), Error>(())
                })?;
            }
            "asc" => {
                let change = prj::plan(self, &encoding.crs)?;
                self.write_with(|out| ascii::write(out, grid, &encoding))?;
                change.apply()?;
            }
            _ => return Err(self.error(Error::new("its extension names no grid format", "end it in .tif or .asc"))),
        }
        self.remove_stale_sidecars()
    }

    /// Writes a GeoTIFF of `f32` row by row, so that memory need not follow its size. `origin` is the south-west
    /// sample and `size` the columns and rows. `fill` gets each row's number, from the north, and its heights,
    /// all NaN for no data until it sets them.
    pub fn write_grid_rows<E: From<Error>>(
        &self,
        origin: [f64; 2],
        cell: [f64; 2],
        size: [usize; 2],
        space: impl Into<GridSpace>,
        mut fill: impl FnMut(usize, &mut [f64]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        if !size.iter().all(|count| (1..=limits::GRID_SIDE).contains(count)) {
            let cause = format!("{} × {} samples make no grid", size[0], size[1]);
            let way_out = format!("give from 1 to {} along a side", limits::GRID_SIDE);
            return Err(self.error(Error::new(cause, way_out)).into());
        }
        let encoding = space.into().encoding();
        geotiff::Layout { origin, cell, size, width: size_of::<f32>(), encoding }.write(self, &mut fill)?;
        Ok(self.remove_stale_sidecars()?)
    }

    /// GDAL's metadata and mask of the file that was replaced would outrank what the new one says.
    fn remove_stale_sidecars(&self) -> Result<()> {
        let stale = ["aux.xml", "msk"].into_iter().filter_map(|extension| sidecar::appended(self.path(), extension));
        stale.into_iter().try_for_each(|path| {
            std::fs::remove_file(&path).map_err(|error| Error::from(error).in_file(&crate::text::name_of(&path)))
        })
    }
}
