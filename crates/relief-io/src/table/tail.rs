//! A summary that no known label marks, found by its arithmetic: one of the last rows is the sum, the mean or the
//! extremes of the rows above, to its last digit. It could be a point all the same, so the table is refused.

use relief::geom::{Aabb, Vec3};

use crate::{Error, Result};

/// The rows at the end that may be summaries, and the fewest above them that tell.
const ROWS: usize = 12;
const FEWEST: f64 = 3.0;
/// A match counts if a point of the site would make it by chance less often than this.
const CHANCE: f64 = 1e-7;
/// A spreadsheet shows at least so many decimals of a value that has them, and no more than so many matter.
const DECIMALS: [i32; 2] = [2, 6];

/// Of the rows above some place.
#[derive(Clone, Copy)]
struct Sums {
    count: f64,
    sum: Vec3,
    bounds: Aabb,
}

pub(super) struct Tail {
    above: Sums,
    /// With their lines.
    rows: Vec<(u64, Vec3)>,
}

/// What the last digit of a value stands for.
fn last_digit(value: f64) -> f64 {
    let is_round = |unit: &f64| ((value / unit).round() * unit - value).abs() < 1e-3 * 10f64.powi(-DECIMALS[1]);
    (0..DECIMALS[1]).map(|decimals| 10f64.powi(-decimals)).find(is_round).unwrap_or(10f64.powi(-DECIMALS[1]))
}

impl Sums {
    #[inline]
    fn with(self, point: Vec3) -> Self {
        Self { count: self.count + 1.0, sum: self.sum + point, bounds: self.bounds.including(point) }
    }

    /// What one of these rows is to those above, with its line.
    fn summary_among(&self, rows: &[(u64, Vec3)]) -> Option<(u64, &'static str)> {
        let size = self.bounds.size();
        let mean = self.sum / self.count;
        let is_rounded = |row: Vec3, value: Vec3, digits: f64| {
            let allowed = |axis: usize| digits * last_digit(row[axis]).min(10f64.powi(-DECIMALS[0]));
            (0..3).all(|axis| (row[axis] - value[axis]).abs() <= allowed(axis) + 1e-12 * value[axis].abs())
        };
        let line_of = |value: Vec3, digits: f64| {
            let is_far = self.bounds.distance_squared(value) > size.length_squared();
            let chance =
                |row: Vec3| (0..3).map(|axis| (digits * last_digit(row[axis]) / size[axis]).min(1.0)).product::<f64>();
            rows.iter()
                .find(|row| is_rounded(row.1, value, digits) && (is_far || chance(row.1) < CHANCE))
                .map(|row| row.0)
        };
        // A regular layout may well end with its middle.
        let is_regular =
            |&line: &u64| rows.iter().any(|row| row.0 == line && is_rounded(row.1, self.bounds.center(), 1.0));
        let found = [
            (line_of(self.sum, self.count.sqrt()), "sum"),
            (line_of(mean, 1.0).filter(|line| !is_regular(line)), "mean"),
            (line_of(self.bounds.min, 1.0).and(line_of(self.bounds.max, 1.0)), "maximum"),
        ];
        found.into_iter().find_map(|(line, what)| Some((line?, what)))
    }
}

impl Tail {
    pub fn new() -> Self {
        Self { above: Sums { count: 0.0, sum: Vec3::ZERO, bounds: Aabb::EMPTY }, rows: Vec::new() }
    }

    /// Takes rows of consecutive lines.
    pub fn extend(&mut self, rows: &[[f64; 3]], first_line: u64) {
        let (early, late) = rows.split_at(rows.len().saturating_sub(ROWS));
        self.rows.extend((first_line + early.len() as u64..).zip(late.iter().map(|&row| row.into())));
        let passed = self.rows.drain(..self.rows.len().saturating_sub(ROWS)).map(|row| row.1);
        self.above = passed.chain(early.iter().map(|&row| row.into())).fold(self.above, Sums::with);
    }

    pub fn check(&self) -> Result<()> {
        let mut above = self.above;
        for (nth, &(_, row)) in self.rows.iter().enumerate() {
            if let Some((line, what)) = above.summary_among(&self.rows[nth..]).filter(|_| above.count >= FEWEST) {
                let cause = format!("the row is the {what} of rows above it, so it may be a summary and no point");
                return Err(Error::new(cause, "begin each line of a summary with #, or move a point up").at_line(line));
            }
            above = above.with(row);
        }
        Ok(())
    }
}
