//! A value for each pixel of a map: its usual range, its hill shading and its contours.

use relief::geom::Vec3;
use relief::terrain::{Contour, HeightGrid, contours};

/// Every so many pixels are sampled. A prime keeps out of step with the rows.
const STRIDE: usize = 61;
/// One pixel in this many, at each end of the range, may be a false echo's or a tree's.
const STRAYS: usize = 200;
/// Flat ground is shaded as if it were so many times as steep, at most, until a tenth of it has this slope.
const MOST_EXAGGERATION: f64 = 6.0;
const TELLING_SLOPE: f64 = 0.35;
/// Toward the light: from the north-west and 45° up.
const LIGHT: Vec3 = Vec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);
/// Contours are traced on the means of so many pixels a side, which smooths away what is too fine to see.
const BLOCK: usize = 3;

/// Row by row from the top, with NaN where there is none.
pub(super) struct Field {
    pub values: Vec<f64>,
    pub columns: usize,
}

/// The values of a sample in order, without those that are not finite.
pub(super) fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The least, the median and the greatest of these values, strays aside.
pub(super) fn usual(values: &[f64]) -> [f64; 3] {
    let values = sorted(values.iter().step_by(if values.len() > 1 << 16 { STRIDE } else { 1 }).copied());
    let strays = values.len() / STRAYS;
    [strays, values.len() / 2, values.len().wrapping_sub(strays + 1)].map(|nth| values.get(nth).copied().unwrap_or(0.0))
}

impl Field {
    #[inline]
    pub fn at(&self, column: usize, row: usize) -> f64 {
        if column < self.columns {
            self.values.get(row.saturating_mul(self.columns).saturating_add(column)).copied().unwrap_or(f64::NAN)
        } else {
            f64::NAN
        }
    }

    /// How much it rises over a pixel, toward the east and the north.
    #[inline]
    pub fn rise(&self, column: usize, row: usize) -> [f64; 2] {
        let here = self.at(column, row);
        let between = |before: f64, after: f64| match (before.is_nan(), after.is_nan()) {
            (false, false) => (after - before) / 2.0,
            (false, true) => here - before,
            (true, false) => after - here,
            (true, true) => 0.0,
        };
        let east = between(self.at(column.wrapping_sub(1), row), self.at(column + 1, row));
        [east, between(self.at(column, row + 1), self.at(column, row.wrapping_sub(1)))]
    }

    /// The light on each pixel, which is 1 on level ground. `strength`, from 0 to 1, is how much slopes may change it.
    pub fn shading(&self, pixel: f64, strength: f64) -> impl Fn(usize, usize) -> f32 + Sync {
        let slope = |nth: usize| {
            self.rise(nth % self.columns, nth / self.columns).into_iter().map(f64::abs).sum::<f64>() / pixel
        };
        let slopes =
            sorted((0..self.values.len()).step_by(STRIDE).filter(|&nth| self.values[nth].is_finite()).map(slope));
        let steep = slopes.get(slopes.len() * 9 / 10).copied().unwrap_or(0.0);
        let per_rise = (TELLING_SLOPE / steep).clamp(1.0, MOST_EXAGGERATION) / pixel;
        move |column, row| {
            let [east, north] = self.rise(column, row);
            let normal = Vec3::new(-east * per_rise, -north * per_rise, 1.0);
            let light = (normal.dot(LIGHT) / (normal.length() * LIGHT.z)).max(0.0);
            (1.0 + strength * (light - 1.0) * if light > 1.0 { 0.5 } else { 1.0 }) as f32
        }
    }

    /// Its contours, in pixels from the top left. Where they would crowd, as on walls and trees, there are none.
    pub fn contours(&self, interval: f64) -> Vec<Contour> {
        let [columns, rows] = [self.columns / BLOCK, self.values.len() / self.columns / BLOCK];
        let mean = |nth: usize| {
            let block = (0..BLOCK * BLOCK)
                .map(|at| self.at(nth % columns * BLOCK + at % BLOCK, nth / columns * BLOCK + at / BLOCK));
            let (low, high) = block
                .clone()
                .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
            if high - low > 1.2 * interval { f64::NAN } else { block.sum::<f64>() / (BLOCK * BLOCK) as f64 }
        };
        let side = BLOCK as f64;
        let grid = HeightGrid::new([side / 2.0; 2], [side; 2], columns, (0..columns * rows).map(mean).collect());
        grid.ok().and_then(|grid| contours(&grid.to_mesh(), interval).ok()).unwrap_or_default()
    }
}
