//! A grid as its file has it.

use relief::terrain::Material;

use crate::georeference::Stored;
use crate::{Error, Result, limits};

#[derive(Default)]
pub(super) struct RawGrid {
    pub columns: usize,
    /// Row by row, with NaN for no data.
    pub heights: Vec<f64>,
    /// Without one it is an image, laid out by the options.
    pub geotransform: Option<Geotransform>,
    /// The geotransform starts at the last row, which is the one whose position the file gives exactly.
    pub counts_rows_from_last: bool,
    pub stored: Stored,
    /// The name of the heights' unit.
    pub unit: Option<String>,
    pub materials: Vec<Material>,
    /// Each sample's index into `materials`, if there are any.
    pub painted: Vec<u8>,
}

/// The affine map from a sample's column and row to its x and y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Geotransform {
    /// The x and y of the first sample, which is its pixel's centre.
    pub first: [f64; 2],
    /// What they change by from one column to the next, and from one row to the next.
    pub by_column: [f64; 2],
    pub by_row: [f64; 2],
}

impl Geotransform {
    /// Rounding leaves cross terms below this share of a cell in a grid that is not turned.
    const UNTURNED: f64 = 1e-9;

    pub fn upright(first: [f64; 2], [dx, dy]: [f64; 2]) -> Self {
        Self { first, by_column: [dx, 0.0], by_row: [0.0, dy] }
    }

    pub fn apply(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.first[axis] + column * self.by_column[axis] + row * self.by_row[axis])
    }

    pub fn invert(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x, y] = [x - self.first[0], y - self.first[1]];
        [x * self.by_row[1] - y * self.by_row[0], y * self.by_column[0] - x * self.by_column[1]]
            .map(|value| value / self.determinant())
    }

    /// The same with the sample at this column and row as its first.
    pub fn starting_at(self, sample: [f64; 2]) -> Self {
        Self { first: self.apply(sample), ..self }
    }

    pub fn determinant(&self) -> f64 {
        self.by_column[0] * self.by_row[1] - self.by_column[1] * self.by_row[0]
    }

    pub fn is_sound(&self) -> bool {
        self.determinant().is_normal() && self.first.iter().all(|value| value.is_finite())
    }

    pub fn is_turned(&self) -> bool {
        self.by_column[1].abs().max(self.by_row[0].abs()) > Self::UNTURNED * self.by_column[0].abs()
    }
}

/// What GDAL keeps beside a band's values.
#[derive(Clone, Debug, Default)]
pub(super) struct Band {
    pub no_data: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit: Option<String>,
}

/// The type in which a file holds its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    Whole,
    Single,
    Double,
}

impl Band {
    pub fn or(self, other: Self) -> Self {
        Self {
            no_data: self.no_data.or(other.no_data),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
        }
    }

    /// Makes the no-data value NaN. It is stored as text and often rounded, so like GDAL this allows a fraction the
    /// last few bits of a single-precision number.
    pub fn blank(&self, values: &mut [f64], precision: Precision) {
        let Some(mark) = self.no_data.filter(|mark| mark.is_finite()) else { return };
        let mark = match precision {
            Precision::Whole => mark.trunc(),
            Precision::Single => f64::from(mark as f32),
            Precision::Double => mark,
        };
        let slack = if precision == Precision::Whole { 0.0 } else { 4.0 * f64::from(f32::EPSILON) * mark.abs() };
        for value in values.iter_mut().filter(|value| (**value - mark).abs() <= slack) {
            *value = f64::NAN;
        }
    }

    /// Takes values to heights. The lowest and highest floats mark no data, whether or not the file says so.
    pub fn rescale(&self, values: &mut [f64]) {
        const HUGE: f64 = 1e30;
        let scale = self.scale.unwrap_or(1.0);
        let offset = self.offset.unwrap_or(0.0);
        for value in values {
            *value = if value.abs() >= HUGE { f64::NAN } else { *value * scale + offset };
        }
    }
}

/// Refuses a size that makes no grid, or that is beyond the limit.
pub(super) fn check_size(columns: u64, rows: u64) -> Result<()> {
    if columns.min(rows) < 2 {
        return Err(Error::new(format!("{columns} × {rows} samples make no surface"), "give at least 2 × 2"));
    }
    if columns.saturating_mul(rows) > limits::GRID_SAMPLES {
        let cause = format!("{columns} × {rows} samples are beyond the limit of {}", limits::GRID_SAMPLES);
        return Err(Error::new(cause, "export it again if it is damaged, or else crop or resample it"));
    }
    Ok(())
}

/// Reverses the order of the rows.
pub(super) fn mirror_rows<T>(samples: &mut [T], columns: usize) {
    let mut rows = samples.chunks_exact_mut(columns);
    while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
        first.swap_with_slice(last);
    }
}
