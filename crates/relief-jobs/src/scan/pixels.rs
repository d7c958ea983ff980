//! The pixels of a grid to be written, whose edges lie at whole multiples of the cell.

use rayon::prelude::*;
use relief::geom::{Aabb, Vec3};
use relief::terrain::HeightGrid;
use relief_io::GridSpace;

use crate::{Error, Result};

/// The most samples of a grid: two gigabytes of them.
const MOST_SAMPLES: f64 = (1u64 << 28) as f64;

/// A rectangle of pixels. Pixel (0, 0) has its south-west corner at the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pixels {
    /// The first column and row, and how many there are.
    pub first: [f64; 2],
    pub size: [usize; 2],
    pub cell: f64,
}

/// The box around working points, in the plane of a grid.
pub(crate) fn bounds_in(space: &GridSpace, points: &[Vec3]) -> Aabb {
    let located = points.par_iter().map(|&point| located(space, point));
    located.fold(|| Aabb::EMPTY, Aabb::including).reduce(|| Aabb::EMPTY, Aabb::union)
}

pub(super) fn located(space: &GridSpace, point: Vec3) -> Vec3 {
    let [x, y] = space.locate([point.x, point.y]);
    Vec3::new(x, y, 0.0)
}

/// The first column and row of the pixels that `bounds` touch, and how many there are.
pub(crate) fn covering(Aabb { min, max }: Aabb, cell: f64) -> ([f64; 2], [f64; 2]) {
    let first = [min.x, min.y].map(|value| (value / cell).floor());
    (first, [0, 1].map(|axis| ((max[axis] / cell).ceil() - first[axis]).max(2.0)))
}

impl Pixels {
    /// Those that `bounds` touch, unless they are too many to hold.
    pub fn covering(bounds: Aabb, cell: f64) -> Result<Self> {
        let (first, [columns, rows]) = covering(bounds, cell);
        if !(0.0..=MOST_SAMPLES).contains(&(columns * rows)) {
            return Err(Error::invalid(format!(
                "cells of {cell} make a grid of {columns} by {rows}; give a larger `cell`"
            )));
        }
        Ok(Self { first, size: [columns as usize, rows as usize], cell })
    }

    /// The centre of the `nth` pixel along one axis.
    pub fn center(&self, axis: usize, nth: usize) -> f64 {
        (self.first[axis] + nth as f64 + 0.5) * self.cell
    }

    pub fn centers(&self, axis: usize) -> Vec<f64> {
        (0..self.size[axis]).map(|nth| self.center(axis, nth)).collect()
    }

    /// The grid of the heights at their centres, row by row from the south.
    pub fn grid(&self, heights: Vec<f64>) -> Result<HeightGrid> {
        let cell = self.cell;
        if heights.iter().all(|height| height.is_nan()) {
            return Err(Error::invalid(format!(
                "no cell of {cell} has its centre on the terrain; give a smaller `cell`"
            )));
        }
        HeightGrid::new([0, 1].map(|axis| self.center(axis, 0)), [cell; 2], self.size[0], heights)
            .map_err(Error::invalid)
    }
}
