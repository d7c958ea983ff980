//! From working coordinates back to the Earth.

use super::crs::GeographicCrs;
use super::extent::wrapped;
use super::record::Georeference;
use super::reprojection::Reprojection;
use super::space::{Space, metres_per_degree};

/// Tells the longitude and latitude of a working x and y.
#[derive(Clone, Debug)]
pub struct Geolocator(Reprojection);

impl Geolocator {
    /// On WGS 84. `None` unless the coordinates are placed on Earth, in a system that can be taken there.
    pub fn new(georeference: &Georeference) -> Option<Self> {
        let degrees = Space::Degrees(Some(GeographicCrs::wgs84()));
        Reprojection::between(&georeference.space(), &degrees, "").ok().flatten().map(Self)
    }

    /// The longitude and latitude, in degrees.
    pub fn lonlat(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        self.0.lonlat(position).ok()
    }
}

impl Georeference {
    /// The longitude and latitude of a working x and y, on the system's own datum, if the projection is known.
    pub fn own_geolocator(&self) -> Option<Geolocator> {
        let base = match self.space() {
            Space::Projected(system) => Some(system.base?.in_degrees_from_greenwich()),
            Space::Plane(_, base) => base.map(|base| base.in_degrees_from_greenwich()),
            Space::Degrees(_) | Space::Unstated => return None,
        };
        Reprojection::between(&self.space(), &Space::Degrees(base), "").ok().flatten().map(Geolocator)
    }

    /// How many times as large as on the Earth an area is at a working x and y, if the projection is known.
    pub fn area_scale(&self, [x, y]: [f64; 2]) -> Option<f64> {
        const STEP: f64 = 100.0;
        let geolocator = self.own_geolocator()?;
        let here = geolocator.lonlat([x, y])?;
        let [east, north] = metres_per_degree(here[1]);
        let way = |to: [f64; 2]| {
            geolocator.lonlat(to).map(|[lon, lat]| [wrapped(lon - here[0]) * east, (lat - here[1]) * north])
        };
        let [u, v] = [way([x + STEP, y])?, way([x, y + STEP])?];
        Some((STEP * self.metres()?).powi(2) / (u[0] * v[1] - u[1] * v[0]).abs())
    }
}
