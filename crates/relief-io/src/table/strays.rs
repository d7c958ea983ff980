//! Rows that stand for no point: 0, 0 from an instrument without a fix, a grid's no-data mark as a height, and
//! the numbers 0, 1, 2 that pandas writes for headings.
//!
//! Each could be a real point, so it is one if others lie near it. Until that shows, it is held back.

use relief::geom::{Aabb, Vec3};

use crate::text::counted;
use crate::{Metadata, Result, memory, no_data};

/// A site's own origin is at most this many diagonals from the box around its other points.
const NEAR_ORIGIN: f64 = 2.0;
/// Few points say little of a site's size, so this, over their count, is added to that.
const DOUBT_OF_FEW: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
enum Stray {
    NoFix,
    NoData,
    ColumnNumbers,
}

pub(super) struct Strays {
    /// Around the points that are no suspects.
    bounds: Aabb,
    count: u64,
    /// Degrees have a rule of their own for a lost fix.
    suspects_zeros: bool,
    held: Vec<(u64, Vec3)>,
}

impl Strays {
    /// `first` are the first points of the table, which will be offered in their turn.
    pub fn new(first: impl Iterator<Item = Vec3>, in_degrees: bool) -> Self {
        let mut strays = Self { bounds: Aabb::EMPTY, count: 0, suspects_zeros: !in_degrees, held: Vec::new() };
        for point in first {
            if strays.suspicion(point).is_none() {
                strays.include(point);
            }
        }
        strays
    }

    #[inline]
    fn include(&mut self, point: Vec3) {
        self.bounds = self.bounds.including(point);
        self.count += 1;
    }

    #[inline]
    fn suspicion(&self, point: Vec3) -> Option<Stray> {
        if no_data::is_mark(point.z) {
            Some(Stray::NoData)
        } else if point.x != 0.0 {
            None
        } else if point.y == 0.0 {
            self.suspects_zeros.then_some(Stray::NoFix)
        } else {
            (point == Vec3::new(0.0, 1.0, 2.0)).then_some(Stray::ColumnNumbers)
        }
    }

    fn is_far(&self, point: Vec3) -> bool {
        if no_data::is_mark(point.z) {
            return no_data::is_far(point.z, self.bounds.min.z);
        }
        let reach = (NEAR_ORIGIN + DOUBT_OF_FEW / self.count as f64) * self.bounds.size().length();
        let in_plan = Vec3 { z: self.bounds.center().z, ..point };
        let nearest = if point.z == 0.0 { point } else { in_plan };
        self.count >= 3 && self.bounds.distance_squared(nearest) > reach * reach
    }

    /// Whether the point on this line may pass now.
    #[inline]
    pub fn admits(&mut self, point: Vec3, line: u64) -> Result<bool> {
        if self.suspicion(point).is_none() {
            self.include(point);
            return Ok(true);
        }
        let is_far = self.is_far(point);
        if is_far {
            memory::push(&mut self.held, (line, point))?;
        }
        Ok(!is_far)
    }

    /// At the end: the points that proved real after all, with their lines. The others are counted and reported.
    pub fn finish(&mut self, metadata: &mut Metadata) -> Vec<(u64, Vec3)> {
        let mut held = std::mem::take(&mut self.held);
        for (kind, what) in [
            (Stray::NoFix, "at x = 0, y = 0, far from the rest"),
            (Stray::NoData, "with a no-data mark as z"),
            (Stray::ColumnNumbers, "that only numbers the columns"),
        ] {
            let mut strays =
                held.extract_if(.., |(_, point)| self.suspicion(*point) == Some(kind) && self.is_far(*point));
            if let Some((line, _)) = strays.next() {
                let count = 1 + strays.count() as u64;
                metadata.skipped += count;
                metadata.warn(format!("skipped {} {what}, the first at line {line}", counted(count, "row")));
            }
        }
        held
    }
}
