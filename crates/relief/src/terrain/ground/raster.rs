//! A block's cells, and rasters of heights on them.

use crate::geom::Vec3;

/// Square cells from x = 0, y = 0 on, numbered row by row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    pub side: f64,
    pub columns: usize,
    pub rows: usize,
}

impl Cells {
    /// Those that cover a box of this size.
    pub fn new(side: f64, size: Vec3) -> Self {
        Self { side, columns: (size.x / side) as usize + 1, rows: (size.y / side) as usize + 1 }
    }

    pub fn count(self) -> usize {
        self.columns * self.rows
    }

    #[inline]
    pub fn of(self, point: Vec3) -> usize {
        let per_unit = 1.0 / self.side;
        ((point.y * per_unit) as u32 as usize).min(self.rows - 1) * self.columns
            + ((point.x * per_unit) as u32 as usize).min(self.columns - 1)
    }

    /// The other cells that are at most `reach` columns and rows from one.
    pub fn around(self, cell: usize, reach: usize) -> impl Iterator<Item = usize> {
        let near = |at: usize, count: usize| at.saturating_sub(reach)..(at + reach + 1).min(count);
        let columns = near(cell % self.columns, self.columns);
        let rows = near(cell / self.columns, self.rows);
        rows.flat_map(move |row| columns.clone().map(move |column| row * self.columns + column))
            .filter(move |&other| other != cell)
    }

    /// Gives each cell that is infinite the height of about the nearest one that is not, by a chamfer distance transform.
    pub fn fill(self, heights: &mut [f32]) {
        let mut distances: Vec<u32> =
            heights.iter().map(|height| if height.is_finite() { 0 } else { u32::MAX / 2 }).collect();
        for _ in 0..2 {
            for (cell, column) in (0..heights.len()).zip((0..self.columns).cycle()) {
                if distances[cell] == 0 {
                    continue;
                }
                let behind = [
                    (column > 0, 1, 2),
                    (true, self.columns, 2),
                    (column > 0, self.columns + 1, 3),
                    (column + 1 < self.columns, self.columns - 1, 3),
                ];
                for (exists, back, step) in behind {
                    if exists && back <= cell && distances[cell - back] + step < distances[cell] {
                        distances[cell] = distances[cell - back] + step;
                        heights[cell] = heights[cell - back];
                    }
                }
            }
            heights.reverse();
            distances.reverse();
        }
    }
}
