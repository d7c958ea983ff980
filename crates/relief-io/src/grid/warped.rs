//! Grids that are not upright and even in the working coordinates.

use rayon::prelude::*;
use relief::geom::{Aabb, Mesh, Vec3};
use relief::terrain::HeightGrid;

use super::raw::{Geotransform, check_size};
use crate::georeference::Conversion;
use crate::{Error, Result, memory};

/// A position that comes back from a projection within this share of a cell of a row or a column lies on it.
const ON_LINE: f64 = 1e-5;

/// A height grid that is turned, or whose rows are bent by a projection, as those of a grid in degrees are.
///
/// It keeps the file's own samples, so its heights and its mesh are exact.
#[derive(Clone, Debug)]
pub struct WarpedGrid {
    /// Its x and y are columns and rows, and turn the same way as the working ones.
    pub(super) samples: HeightGrid,
    pub(super) geotransform: Geotransform,
    pub(super) conversion: Conversion,
    /// The file's, for messages.
    pub(super) name: String,
}

impl WarpedGrid {
    /// Its samples, with their column as x and their row as y.
    pub fn samples(&self) -> &HeightGrid {
        &self.samples
    }

    /// The column and row at a working x and y, with which to ask [`Self::samples`].
    pub fn locate(&self, x: f64, y: f64) -> Option<[f64; 2]> {
        let middle = self.geotransform.apply(self.last().map(|last| last / 2.0));
        let sample = self.geotransform.invert(self.conversion.stored_position([x, y], middle[0])?);
        Some(sample.map(|index| if (index - index.round()).abs() < ON_LINE { index.round() } else { index }))
    }

    /// The height at (x, y), blended bilinearly from its cell's corners, or `None` where there is no ground.
    pub fn height(&self, x: f64, y: f64) -> Option<f64> {
        self.locate(x, y).and_then(|[column, row]| self.samples.height(column, row))
    }

    /// The same on the two triangles of each cell.
    pub fn triangle_height(&self, x: f64, y: f64) -> Option<f64> {
        self.locate(x, y).and_then(|[column, row]| self.samples.triangle_height(column, row))
    }

    /// The mesh of [`Self::samples`], with each vertex where it belongs. Fails if lengths in it would not be true.
    pub fn to_mesh(&self) -> Result<Mesh> {
        let (mut vertices, faces) = self.samples.to_mesh().into_parts();
        self.convert(&mut vertices)?;
        Mesh::new(vertices, faces).map_err(|error| Error::damaged(error.to_string()).in_file(&self.name))
    }

    /// Moves points from columns and rows to the working coordinates.
    pub(super) fn convert(&self, points: &mut [Vec3]) -> Result<()> {
        const BLOCK: usize = 1 << 14;
        let convert = |point: &mut Vec3| {
            [point.x, point.y] = self.position([point.x, point.y])?;
            self.conversion.check_width([point.x, point.y])
        };
        let fault = points.par_chunks_mut(BLOCK).find_map_first(|block| block.iter_mut().try_for_each(convert).err());
        fault.map_or(Ok(()), |error| Err(error.in_file(&self.name)))
    }

    /// An upright grid of about the same pitch, whose heights are blended from the samples. It has no materials.
    pub fn resampled(&self) -> Result<HeightGrid> {
        let resample = || {
            let [column, row] = self.last().map(|last| last / 2.0);
            let [x, y] = self.position([column, row])?;
            let pitch = |sample| self.position(sample).map(|[to_x, to_y]| (to_x - x).hypot(to_y - y));
            let cell = pitch([column + 0.5, row])?.min(pitch([column, row + 0.5])?) * 2.0;
            let outline = self.outline()?;
            outline.iter().try_for_each(|point| self.conversion.check_width([point.x, point.y]))?;
            let Aabb { min, max } = Aabb::around(outline);
            let [columns, rows] = [max.x - min.x, max.y - min.y].map(|side| (side / cell).ceil() as u64 + 1);
            check_size(columns, rows)?;
            let columns = columns as usize;
            let mut heights = memory::filled(f64::NAN, columns * rows as usize)?;
            heights.par_iter_mut().enumerate().for_each(|(index, height)| {
                let found =
                    self.height(min.x + (index % columns) as f64 * cell, min.y + (index / columns) as f64 * cell);
                *height = found.unwrap_or(f64::NAN);
            });
            HeightGrid::new([min.x, min.y], [cell; 2], columns, heights)
                .map_err(|error| Error::damaged(error.to_string()))
        };
        resample().map_err(|error| error.in_file(&self.name))
    }

    /// The box around it.
    pub(super) fn bounds(&self) -> Result<Aabb> {
        let Aabb { min, max } = Aabb::around(self.outline()?);
        let heights = self.samples.bounds();
        Ok(Aabb::new(Vec3 { z: heights.min.z, ..min }, Vec3 { z: heights.max.z, ..max }))
    }

    /// The samples along its four sides, in plan.
    fn outline(&self) -> Result<Vec<Vec3>> {
        let [right, top] = self.last();
        let across = (0..self.samples.columns()).flat_map(|column| [[column as f64, 0.0], [column as f64, top]]);
        let along = (0..self.samples.rows()).flat_map(|row| [[0.0, row as f64], [right, row as f64]]);
        across.chain(along).map(|sample| self.position(sample).map(|[x, y]| Vec3::new(x, y, 0.0))).collect()
    }

    fn last(&self) -> [f64; 2] {
        [self.samples.columns(), self.samples.rows()].map(|count| (count - 1) as f64)
    }

    fn position(&self, sample: [f64; 2]) -> Result<[f64; 2]> {
        self.conversion.position(self.geotransform.apply(sample))
    }
}
