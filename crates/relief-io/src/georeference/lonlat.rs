use relief::geom::Vec3;

/// Whether this can be a longitude, from -180 to 180 or from 0 to 360, and a latitude.
pub(crate) fn is_lonlat([lon, lat]: [f64; 2]) -> bool {
    lon.abs() <= 360.0 && lat.abs() <= 90.0
}

/// The same angle from -180 to 180.
#[inline]
fn wrapped(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { (degrees + 180.0).rem_euclid(360.0) - 180.0 }
}

/// The equirectangular projection with WGS 84's radii of curvature at its origin.
///
/// It keeps a grid in degrees a grid, so points and grids stay in register exactly. The price is that
/// east-west lengths are off by tan(latitude) × 0.016% for each kilometre north or south of the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub origin: [f64; 2],
    pub metres_per_degree: [f64; 2],
}

impl Projection {
    pub fn new(origin: [f64; 2]) -> Self {
        const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
        const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
        let (sin, cos) = origin[1].to_radians().sin_cos();
        let w = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
        let across = EQUATORIAL_RADIUS / w.sqrt();
        let along = across * (1.0 - ECCENTRICITY_SQUARED) / w;
        Self { origin, metres_per_degree: [(across * cos).to_radians(), along.to_radians()] }
    }

    #[inline]
    pub fn to_metres(self, point: Vec3) -> Vec3 {
        let ([lon, lat], [east, north]) = (self.origin, self.metres_per_degree);
        Vec3::new(wrapped(point.x - lon) * east, (point.y - lat) * north, point.z)
    }

    #[inline]
    pub fn to_degrees(self, point: Vec3) -> Vec3 {
        let ([lon, lat], [east, north]) = (self.origin, self.metres_per_degree);
        Vec3::new(lon + point.x / east, lat + point.y / north, point.z)
    }
}

/// The range of some longitudes and latitudes. Longitudes count from the first, so they may cross the date line.
#[derive(Default)]
pub(crate) struct Extent {
    first: f64,
    range: Option<[Vec3; 2]>,
}

impl Extent {
    pub fn around(points: &[Vec3]) -> Self {
        let mut extent = Self::default();
        extent.include(points);
        extent
    }

    /// Passes over (0, 0), which receivers log while they have no fix.
    pub fn include(&mut self, points: &[Vec3]) {
        for point in points.iter().filter(|p| is_lonlat([p.x, p.y]) && [p.x, p.y] != [0.0; 2]) {
            if self.range.is_none() {
                self.first = point.x;
            }
            let point = Vec3::new(wrapped(point.x - self.first), point.y, 0.0);
            self.range = Some(self.range.map_or([point; 2], |[low, high]| [low.min(point), high.max(point)]));
        }
    }

    /// The middle, rounded to a tenth of a millimetre so that it is short to print and to store.
    pub fn center(&self) -> Option<[f64; 2]> {
        let middle = self.range.map(|[low, high]| low.lerp(high, 0.5))?;
        Some([wrapped(self.first + middle.x), middle.y].map(|degrees| (degrees * 1e9).round() / 1e9))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_degree_has_its_published_length() {
        let [east, north] = Projection::new([7.0, 45.0]).metres_per_degree;
        assert_eq!([east.round(), north.round()], [78_847.0, 111_132.0]);
    }

    #[test]
    fn the_date_line_and_the_zero_meridian_are_no_edge() {
        for (west, east, middle) in [(179.9, -179.7, -179.9), (359.9, 0.3, 0.1)] {
            let ends = [Vec3::new(west, 0.0, 0.0), Vec3::new(east, 0.0, 0.0)];
            let origin = Extent::around(&ends).center().unwrap();
            assert_eq!(origin, [middle, 0.0]);
            assert_eq!(ends.map(|end| Projection::new(origin).to_metres(end).x.round()), [-22_264.0, 22_264.0]);
        }
    }
}
