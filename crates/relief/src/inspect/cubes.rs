//! A grid of cubes with one random point in each. The count of those in a solid is its volume, without bias.

use crate::geom::{Aabb, Vec3};
use crate::random::Random;

/// The largest of several solids is measured with about so many cubes, the second with half as many, and so on.
const MOST: usize = 16_000;
const FEWEST: usize = 500;

pub(super) type Cell = [i32; 3];

#[derive(Clone, Copy)]
pub(super) struct Cubes {
    pub origin: Vec3,
    pub side: f64,
}

/// The side of the cubes for a solid of about this volume. The largest has the `rank` 1.
pub(super) fn side_for(volume: f64, rank: usize) -> f64 {
    (volume / (MOST / rank).max(FEWEST) as f64).cbrt()
}

pub(super) fn key_of(cell: Cell) -> u64 {
    cell.iter().fold(0, |key, &along| key << 21 | u64::from(along as u32 & 0x1f_ffff))
}

impl Cubes {
    pub fn volume(self, count: usize) -> f64 {
        count as f64 * self.side.powi(3)
    }

    pub fn point_of(self, cell: Cell) -> Vec3 {
        self.origin + (Vec3::from(cell.map(f64::from)) + Random::new(key_of(cell)).point(0.0, 1.0)) * self.side
    }

    pub fn cell_of(self, point: Vec3) -> Cell {
        ((point - self.origin) / self.side).to_array().map(|along| along.floor().clamp(-1e9, 1e9) as i32)
    }

    /// The cube of a point, and those that touch it.
    pub fn around(self, point: Vec3) -> impl Iterator<Item = Cell> {
        let [x, y, z] = self.cell_of(point);
        (0..27).map(move |nth| [x + nth % 3 - 1, y + nth / 3 % 3 - 1, z + nth / 9 - 1])
    }

    pub fn within(self, bounds: Aabb) -> impl Iterator<Item = Cell> {
        let [low, high] = [bounds.min, bounds.max].map(|corner| self.cell_of(corner));
        let along = move |axis: usize| low[axis]..=high[axis];
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
    }
}
