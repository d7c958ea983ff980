//! From working coordinates back to the Earth.

use super::crs::GeographicCrs;
use super::record::Georeference;
use super::reprojection::Reprojection;
use super::space::Space;

/// Tells the longitude and latitude on WGS 84 of a working x and y.
#[derive(Clone, Debug)]
pub struct Geolocator(Reprojection);

impl Geolocator {
    /// `None` unless the coordinates are placed on Earth, in a system that can be taken to WGS 84.
    pub fn new(georeference: &Georeference) -> Option<Self> {
        let degrees = Space::Degrees(Some(GeographicCrs::wgs84()));
        Reprojection::between(&georeference.space(), &degrees, "").ok().flatten().map(Self)
    }

    /// The longitude and latitude, in degrees.
    pub fn lonlat(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        self.0.lonlat(position).ok()
    }
}
