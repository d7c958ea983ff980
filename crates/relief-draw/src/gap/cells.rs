//! A map's cells as values on a picture's dots.
//!
//! Cells larger than a pixel are interpolated bilinearly, so that the edges of the colour bands are curves. Where the
//! value jumps, as at the outline of the other part, a dot first takes a side, by the quadratic B-spline weights of the
//! nine cells around it, and is then interpolated among the cells of that side alone. Slopes that run out of the
//! map are first continued by a cell, so that the outermost edge is a curve too.

use rayon::prelude::*;
use relief::gap::{DistanceMap, Sample};

use super::plan::{DOTS, Plan};

/// The lesser side of a jump wins with this share of the weight, which draws a lone cell at about its true size.
const LESSER_SHARE: f32 = 0.4;

/// How the values of a layer behave.
#[derive(Clone, Copy)]
pub(super) struct Blending {
    /// Neighbours that differ by more are not blended.
    pub jump: f32,
    /// Values end here, and nothing is known of a cell that has this or more.
    pub limit: f32,
}

/// A value for each dot of a plan, or infinity.
pub(super) enum Dots<'a> {
    /// Cells smaller than a pixel, row by row.
    Pooled { columns: usize, values: Vec<f32> },
    /// Larger cells. `first` is the middle of the first dot among them, and `step` a dot's length. `is_bare` tells for
    /// each cell that no value reaches a pixel whose first dot lies there.
    Blended { grid: CellGrid, is_bare: Vec<bool>, first: [f32; 2], step: f32 },
    /// Minus the value of each vertex, blended across the faces.
    OfVertices(&'a Plan<'a>, &'a [f64]),
}

impl Dots<'_> {
    /// Whether all dots of a pixel are quickly seen to have no value, as most are.
    #[inline]
    pub fn is_bare(&self, x: usize, y: usize) -> bool {
        let Self::Blended { grid, is_bare, first, step } = self else { return false };
        let column = (first[0] + (x * DOTS) as u32 as f32 * step) as u32 as usize;
        let row = (first[1] - (y * DOTS) as u32 as f32 * step) as u32 as usize;
        is_bare.get(row * grid.columns + column) == Some(&true)
    }

    #[inline]
    pub fn at(&self, [column, row]: [usize; 2], is_on_part: bool) -> f32 {
        match self {
            Self::Pooled { columns, values } => values[row * columns + column],
            _ if !is_on_part => f32::INFINITY,
            Self::Blended { grid, first, step, .. } => {
                let value = grid.at([first[0] + column as u32 as f32 * step, first[1] - row as u32 as f32 * step]);
                if value < grid.blending.limit { value } else { f32::INFINITY }
            }
            Self::OfVertices(plan, values) => {
                let part = |(vertex, share): (usize, f64)| values.get(vertex).map_or(0.0, |value| value * share);
                plan.shares(column, row).map_or(0.0, |shares| -shares.map(part).iter().sum::<f64>() as f32)
            }
        }
    }
}

/// For each dot the `value` of the cells there. No cell that is less than its neighbours is lost, however small.
pub(super) fn on_dots<'a>(
    plan: &Plan,
    map: &DistanceMap,
    blending: Blending,
    value: impl Fn(&Sample) -> f32,
) -> Dots<'a> {
    if map.frame().cell() < DOTS as f64 * plan.dot {
        return Dots::Pooled { columns: plan.depths.columns(), values: least_of_cells(plan, map, value) };
    }
    let frame = map.frame();
    let [left, top] = frame.cell_of(plan.local(0, 0));
    let [right, bottom] = frame.cell_of(plan.local(plan.depths.columns(), plan.depths.rows()));
    // With a border of one cell.
    let first = [left - 1, bottom - 1];
    let columns = (right - left + 3) as usize;
    let rows = (top - bottom + 3) as usize;
    let unmapped = |index: usize| {
        let cell = [first[0] + (index % columns) as i32, first[1] + (index / columns) as i32];
        let [x, y] = plan.place(frame.center_of(cell, 0.0));
        let is_on_part = x >= 0.0 && y >= 0.0 && plan.depths.face(x as usize, y as usize).is_some();
        if is_on_part { f32::INFINITY } else { f32::NAN }
    };
    let mut grid = CellGrid { columns, blending, values: (0..columns * rows).into_par_iter().map(unmapped).collect() };
    for sample in map.cells() {
        let [column, row] = [0, 1].map(|axis| sample.cell[axis].wrapping_sub(first[axis]) as usize);
        if column < columns && row < rows {
            grid.values[row * columns + column] =
                Some(value(sample)).filter(|&value| value < blending.limit).unwrap_or(f32::INFINITY);
        }
    }
    grid.continue_slopes();
    let at = plan.local(0, 0) / frame.cell();
    let first = [at.x - f64::from(first[0]) - 0.5, at.y - f64::from(first[1]) - 0.5].map(|cells| cells as f32);
    Dots::Blended { is_bare: grid.bare_cells(), grid, first, step: (plan.dot / frame.cell()) as f32 }
}

fn least_of_cells(plan: &Plan, map: &DistanceMap, value: impl Fn(&Sample) -> f32) -> Vec<f32> {
    let columns = plan.depths.columns();
    let rows = plan.depths.rows();
    let half = map.frame().cell() / plan.dot / 2.0;
    let mut values = vec![f32::INFINITY; columns * rows];
    for sample in map.cells() {
        let center = plan.place(map.frame().center_of(sample.cell, 0.0));
        let [across, down] = [(center[0], columns), (center[1], rows)].map(|(center, count)| {
            let first = (center - half).round();
            (first as usize).min(count)..((center + half).round().max(first + 1.0) as usize).min(count)
        });
        for row in down {
            values[row * columns..][across.clone()].iter_mut().for_each(|least| *least = least.min(value(sample)));
        }
    }
    values
}

/// Values at whole coordinates: infinity where nothing is near, and NaN beside the part.
pub(super) struct CellGrid {
    columns: usize,
    blending: Blending,
    values: Vec<f32>,
}

impl CellGrid {
    #[inline]
    fn get(&self, column: usize, row: usize) -> f32 {
        self.values.get(row * self.columns + column).copied().unwrap_or(f32::NAN)
    }

    /// Gives each cell beyond the limit the mean of the slopes that rise into it and about reach the limit there.
    fn continue_slopes(&mut self) {
        let columns = self.columns as isize;
        let limit = self.blending.limit;
        let continued = |index: usize| {
            if self.values[index] != f32::INFINITY {
                return self.values[index];
            }
            let away = |step: isize| self.values.get(index.wrapping_add_signed(step)).filter(|value| value.is_finite());
            let slope = |step: isize| {
                let near = away(step)?;
                let rise = near - away(2 * step)?;
                (rise > 0.0 && near + 2.0 * rise >= limit).then_some(near + rise)
            };
            let steps = [1, columns - 1, columns, columns + 1].into_iter().flat_map(|step| [step, -step]);
            let (sum, count) =
                steps.filter_map(slope).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            if count > 0.0 { limit.max(sum / count) } else { f32::INFINITY }
        };
        self.values = (0..self.values.len()).into_par_iter().map(continued).collect();
    }

    /// For each cell, whether there is no value up to two cells to its right and one above or below.
    fn bare_cells(&self) -> Vec<bool> {
        let mut is_bare = vec![true; self.values.len()];
        for index in (0..self.values.len()).filter(|&index| self.values[index].is_finite()) {
            for middle in [index.saturating_sub(self.columns), index, (index + self.columns).min(is_bare.len() - 1)] {
                is_bare[middle.saturating_sub(2)..=middle].fill(false);
            }
        }
        is_bare
    }

    /// The value at a place that is at least half a cell inside the grid.
    #[inline]
    fn at(&self, [x, y]: [f32; 2]) -> f32 {
        let [column, row] = [x as u32 as usize, y as u32 as usize];
        let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[across, up]| self.get(column + across, row + up));
        if !corners.iter().any(|value| value.is_finite()) {
            return f32::INFINITY;
        }
        if !corners.iter().all(|value| (value - corners[0]).abs() <= self.blending.jump / 2.0) {
            return self.beside_jump([x, y]);
        }
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let across = x - column as u32 as f32;
        mix(mix(corners[0], corners[1], across), mix(corners[2], corners[3], across), y - row as u32 as f32)
    }

    #[inline(never)]
    fn beside_jump(&self, [x, y]: [f32; 2]) -> f32 {
        let tent = |offset: f32| (1.0 - offset.abs()).max(0.0);
        let spline =
            |offset: f32| if offset.abs() < 0.5 { 0.75 - offset * offset } else { (1.5 - offset.abs()).powi(2) / 2.0 };
        let [left, bottom] = [x, y].map(|at| (at - 0.5) as usize);
        let mut around: [_; 9] = std::array::from_fn(|nth| {
            let [column, row] = [left + nth % 3, bottom + nth / 3];
            let [across, up] = [x - column as f32, y - row as f32];
            let value = self.get(column, row);
            let vote = if value.is_nan() { 0.0 } else { spline(across) * spline(up) };
            // A trace of the vote, in case none of the four nearest is on the side that wins.
            Neighbour { value, vote, weight: tent(across) * tent(up) + 1e-3 * vote }
        });
        around.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let mut wanted = LESSER_SHARE * around.iter().map(|cell| cell.vote).sum::<f32>();
        let side = around.iter().find(|cell| {
            wanted -= cell.vote;
            wanted < 0.0
        });
        let Some(side) = side.filter(|side| side.value.is_finite()) else { return f32::INFINITY };
        let same = || around.iter().filter(|cell| (cell.value - side.value).abs() <= self.blending.jump);
        same().map(|cell| cell.value * cell.weight).sum::<f32>() / same().map(|cell| cell.weight).sum::<f32>()
    }
}

struct Neighbour {
    value: f32,
    /// In the choice of a side.
    vote: f32,
    /// In the interpolation.
    weight: f32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gap::plan::dots_of;

    fn grid(value: impl Fn(f32, f32) -> f32) -> CellGrid {
        CellGrid {
            columns: 9,
            blending: Blending { jump: 1.0, limit: 9.0 },
            values: (0..81).map(|nth| value((nth % 9) as f32, (nth / 9) as f32)).collect(),
        }
    }

    #[test]
    fn a_slope_has_no_steps_and_a_diagonal_edge_no_stairs() {
        let slope = |x: f32, y: f32| 0.1 * x - 0.2 * y;
        let cut = grid(|x, y| if x > y { 5.0 } else { slope(x, y) });
        for along in (20..60).map(|tenths| tenths as f32 / 10.0) {
            assert!((grid(slope).at([along, 3.3]) - slope(along, 3.3)).abs() < 1e-6);
            assert!(cut.at([along + 0.5, along]) < 0.0);
            assert!((cut.at([along + 0.85, along]) - 5.0).abs() < 1e-5);
        }
    }

    #[test]
    fn a_slope_meets_the_limit_between_cells() {
        let slope = |x: f32, y: f32| 8.0 + 0.2 * x + 0.05 * y;
        let mut known = grid(|x, y| if slope(x, y) < 9.0 { slope(x, y) } else { f32::INFINITY });
        known.continue_slopes();
        for y in (20..60).map(|tenths| tenths as f32 / 10.0) {
            assert!((known.at([5.0 - y / 4.0, y]) - 9.0).abs() < 1e-3, "at {y}");
        }
    }

    #[test]
    fn no_pixel_with_a_value_is_taken_for_bare() {
        let speck = grid(|x, y| if x == 4.0 && y == 4.0 { -0.5 } else { f32::INFINITY });
        let dots = Dots::Blended { is_bare: speck.bare_cells(), grid: speck, first: [0.7, 7.3], step: 0.4 };
        let pixels = (0..64).map(|nth| [nth % 8, nth / 8]);
        let bare: Vec<[usize; 2]> = pixels.filter(|&[x, y]| dots.is_bare(x, y)).collect();
        assert!((40..64).contains(&bare.len()));
        assert!(bare.iter().flat_map(|&[x, y]| dots_of(x, y)).all(|dot| dots.at(dot, true) == f32::INFINITY));
    }

    #[test]
    fn a_lone_cell_keeps_its_value_and_its_size() {
        let speck = grid(|x, y| if x == 4.0 && y == 4.0 { -0.5 } else { f32::INFINITY });
        assert_eq!([4.0, 4.4, 4.6].map(|x| speck.at([x, 4.0])), [-0.5, -0.5, f32::INFINITY]);
    }
}
