//! Longitudes and latitudes, and the middle of some positions.

use relief::geom::{Aabb, Vec3};

/// Whether this can be a longitude, from -180 to 180 or from 0 to 360, and a latitude.
pub(crate) fn is_lonlat([lon, lat]: [f64; 2]) -> bool {
    lon.abs() <= 360.0 && lat.abs() <= 90.0
}

/// The same angle from -180 to 180.
#[inline]
pub(super) fn wrapped(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { (degrees + 180.0).rem_euclid(360.0) - 180.0 }
}

/// To a tenth of a millimetre, so that it is short to print and to store.
pub(super) fn rounded([lon, lat]: [f64; 2]) -> [f64; 2] {
    [wrapped(lon), lat].map(|degrees| (degrees * 1e9).round() / 1e9 + 0.0)
}

/// The range of some stored positions.
pub(crate) struct Extent {
    /// Of those that can be degrees. Longitudes count from the first, so that they may cross the date line.
    angles: Aabb,
    first_longitude: f64,
    /// Of the others.
    lengths: Aabb,
    /// How many more there are of the first kind.
    lead: i64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { angles: Aabb::EMPTY, first_longitude: 0.0, lengths: Aabb::EMPTY, lead: 0 }
    }
}

impl Extent {
    pub fn around(points: &[Vec3]) -> Self {
        let mut extent = Self::default();
        extent.include(points);
        extent
    }

    /// Passes over (0, 0), which receivers log while they have no fix.
    pub fn include(&mut self, points: &[Vec3]) {
        for point in points.iter().filter(|point| [point.x, point.y] != [0.0; 2]) {
            if !is_lonlat([point.x, point.y]) {
                self.lengths = self.lengths.including(Vec3::new(point.x, point.y, 0.0));
                self.lead -= 1;
                continue;
            }
            if self.angles.is_empty() {
                self.first_longitude = point.x;
            }
            self.angles = self.angles.including(Vec3::new(wrapped(point.x - self.first_longitude), point.y, 0.0));
            self.lead += 1;
        }
    }

    /// The middle of the kind of which there are more.
    pub fn center(&self) -> Option<[f64; 2]> {
        if self.lead < 0 {
            return Some([self.lengths.center().x, self.lengths.center().y]);
        }
        (!self.angles.is_empty()).then(|| [self.first_longitude + self.angles.center().x, self.angles.center().y])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_date_line_and_the_zero_meridian_are_no_edge() {
        for (west, east, middle) in [(179.9, -179.7, -179.9), (359.9, 0.3, 0.1)] {
            let ends = [Vec3::new(west, 0.0, 0.0), Vec3::new(east, 0.0, 0.0)];
            assert_eq!(Extent::around(&ends).center().map(rounded), Some([middle, 0.0]));
        }
    }
}
