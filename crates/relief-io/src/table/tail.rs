//! A summary that no known label marks, found by its arithmetic: one of the last rows is a statistic of the rows above,
//! to its last digit. It could be a point all the same, so the table is refused.

use relief::geom::{Aabb, Vec3};

use crate::{Error, Result};

/// The rows at the end that may be summaries, and the fewest above them that tell.
const ROWS: usize = 12;
const FEWEST: f64 = 5.0;
/// A match within the site counts if a point would make it by chance less often than this.
const CHANCE: f64 = 1e-7;
/// No more decimals than these matter,
const DECIMALS: i32 = 6;
/// and a large number may be shown only to this share of itself.
const SHOWN: f64 = 1e-5;

/// Of the rows above some place.
#[derive(Clone, Copy)]
struct Sums {
    count: f64,
    /// The first row. The sums are of the ways from there, which keeps their digits.
    first: Vec3,
    sum: Vec3,
    squares: Vec3,
    bounds: Aabb,
}

pub(super) struct Tail {
    above: Sums,
    /// With their lines.
    rows: Vec<(u64, Vec3)>,
}

/// What the last digit of a value stands for.
fn last_digit(value: f64) -> f64 {
    let finest = 10f64.powi(-DECIMALS);
    let is_round = |unit: &f64| ((value / unit).round() * unit - value).abs() < 0.01 * finest;
    (0..DECIMALS).map(|decimals| 10f64.powi(-decimals)).find(is_round).unwrap_or(finest)
}

/// Whether a row is a value, to so many of its last digits and this share.
fn shows(row: Vec3, value: Vec3, digits: f64, share: f64) -> bool {
    (0..3).all(|axis| (row[axis] - value[axis]).abs() <= digits * last_digit(row[axis]) + share * value[axis].abs())
}

impl Sums {
    #[inline]
    fn with(self, point: Vec3) -> Self {
        let first = if self.count == 0.0 { point } else { self.first };
        let way @ Vec3 { x, y, z } = point - first;
        let squares = self.squares + Vec3::new(x * x, y * y, z * z);
        Self { count: self.count + 1.0, first, sum: self.sum + way, squares, bounds: self.bounds.including(point) }
    }

    /// What one of these rows is to those above, with its line.
    fn summary_among(&self, rows: &[(u64, Vec3)]) -> Option<(u64, &'static str)> {
        let Self { count, first, sum, squares, bounds } = *self;
        let mean = first + sum / count;
        let deviation = |freedom: f64| {
            Vec3::from([0, 1, 2].map(|axis| ((squares[axis] - sum[axis].powi(2) / count).max(0.0) / freedom).sqrt()))
        };
        let is_no_chance = |row: Vec3, value: Vec3| {
            let chances = [0, 1, 2].map(|axis| last_digit(row[axis]) / bounds.size()[axis]);
            shows(row, value, 1.0, 0.0) && chances.iter().product::<f64>() < CHANCE
        };
        // Points that go on along a line through the origin reach the sum too, but step by step.
        let mut before = bounds;
        rows.iter().enumerate().find_map(|(nth, &(line, row))| {
            let is_far = before.distance_squared(row) > before.size().length_squared();
            before = before.including(row);
            let follows = |value: Vec3| nth > 0 && is_no_chance(rows[nth - 1].1, value);
            let is_extreme = |[own, other]: [Vec3; 2]| is_no_chance(row, own) && follows(other);
            let is_deviation = |freedom: f64| shows(row, deviation(freedom), 1.0, SHOWN);
            let tests = [
                (is_far && shows(row, mean * count, count.sqrt(), SHOWN), "sum"),
                (is_far && row == Vec3::splat(count), "count"),
                (is_far && (is_deviation(count) || is_deviation(count - 1.0)), "standard deviation"),
                // A regular layout may well end with its middle.
                (is_no_chance(row, mean) && !shows(row, bounds.center(), 1.0, 0.0), "mean"),
                (is_extreme([bounds.max, bounds.min]), "maximum"),
                (is_extreme([bounds.min, bounds.max]), "minimum"),
            ];
            tests.into_iter().find_map(|(holds, what)| holds.then_some((line, what)))
        })
    }
}

impl Tail {
    pub fn new() -> Self {
        let above = Sums { count: 0.0, first: Vec3::ZERO, sum: Vec3::ZERO, squares: Vec3::ZERO, bounds: Aabb::EMPTY };
        Self { above, rows: Vec::new() }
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
