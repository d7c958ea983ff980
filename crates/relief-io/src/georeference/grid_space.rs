//! The coordinates in which a grid is laid out and written.

use super::crs::{Crs, GeoKeys, GeographicCrs, HorizontalCrs, is_same_length, length_of, length_unit};
use super::record::Georeference;
use super::reprojection::Reprojection;
use super::space::{LocalPlane, PlaneKind, Space};

/// The plane in which the pixels of a grid to be written are square.
///
/// It is the working one, unless that was made from degrees and the grid is to go back to them. Then the pixels must
/// be even in longitude and latitude, so the plane is the equirectangular one about the same origin.
#[derive(Clone, Debug)]
pub struct GridSpace {
    georeference: Georeference,
    /// The plane that goes back to degrees, and the way from it to the working one if they differ.
    rectangular: Option<LocalPlane>,
    to_working: Option<Reprojection>,
}

impl GridSpace {
    /// The working coordinates themselves.
    pub fn working(georeference: &Georeference) -> Self {
        let rectangular = georeference.space().plane().filter(|plane| plane.kind == PlaneKind::Equirectangular);
        Self { georeference: georeference.clone(), rectangular, to_working: None }
    }

    /// The working coordinates as lengths, whatever they were made from.
    pub(crate) fn projected(georeference: &Georeference) -> Self {
        Self { georeference: georeference.clone(), rectangular: None, to_working: None }
    }

    /// As [`Self::working`], but metres that were made from degrees go back to them.
    pub fn geographic(georeference: &Georeference) -> Self {
        let working = georeference.space();
        let Space::Plane(plane, base) = &working else { return Self::working(georeference) };
        let rectangular = LocalPlane { kind: PlaneKind::Equirectangular, ..*plane };
        match Reprojection::between(&Space::Plane(rectangular, base.clone()), &working, "") {
            Ok(to_working) => Self { georeference: georeference.clone(), rectangular: Some(rectangular), to_working },
            Err(_) => Self::working(georeference),
        }
    }

    /// Whether its x and y are the working ones.
    pub fn is_working(&self) -> bool {
        self.to_working.is_none()
    }

    /// The working x and y of a position in it. They are NaN beyond a pole.
    pub fn to_working(&self, position: [f64; 2]) -> [f64; 2] {
        self.to_working.as_ref().map_or(position, |way| way.forward(position).unwrap_or([f64::NAN; 2]))
    }

    /// The position in it of a working x and y.
    pub fn locate(&self, working: [f64; 2]) -> [f64; 2] {
        self.to_working.as_ref().map_or(working, |way| way.inverse(working).unwrap_or([f64::NAN; 2]))
    }

    /// What a file is to say and hold.
    pub(crate) fn encoding(&self) -> GridEncoding {
        let mut crs = self.georeference.crs.clone().unwrap_or_default();
        let mut shift = [0.0; 2];
        let mut factors = [1.0; 3];
        match self.georeference.space() {
            // No projection that other programs know has this plane's numbers.
            Space::Plane(plane, _) if plane.kind == PlaneKind::Equirectangular && self.rectangular.is_none() => {
                crs.horizontal = None;
            }
            Space::Plane(plane, base) => {
                let base = base.unwrap_or_else(GeographicCrs::wgs84);
                if let Some(rectangular) = self.rectangular {
                    shift = [plane.origin[0] - base.prime_meridian, plane.origin[1]].map(|angle| angle / base.degrees);
                    let [east, north] = rectangular.metres_per_degree();
                    factors = [1.0 / (east * base.degrees), 1.0 / (north * base.degrees), 1.0];
                    crs.horizontal = Some(HorizontalCrs::Geographic(base));
                } else {
                    crs.horizontal = Some(HorizontalCrs::Projected(plane.projected(base)));
                }
            }
            Space::Degrees(None) => crs.horizontal = Some(HorizontalCrs::Geographic(GeographicCrs::wgs84())),
            _ => {}
        }
        let mut crs = crs.identified();
        let metres = self.georeference.metres();
        if let Some(vertical) = crs.vertical.as_mut() {
            if !GeoKeys::can_hold(vertical) {
                *vertical = vertical.heights_in(1.0);
            }
            let unit = metres.zip(vertical.metres).filter(|&(own, to)| !is_same_length(own, to));
            factors[2] = unit.map_or(1.0, |(own, to)| own / to) * if vertical.downward { -1.0 } else { 1.0 };
        }
        let height_unit = crs.vertical.as_ref().and_then(|vertical| vertical.metres).or(metres);
        let mut notes = Vec::from_iter(self.georeference.origin_note().filter(|_| self.rectangular.is_some()));
        notes.extend(self.georeference.unit.map(|unit| format!("unit={unit}")));
        GridEncoding {
            crs: crs.identified(),
            metres,
            shift,
            factors,
            height_unit: height_unit.and_then(length_of).map(|unit| unit.names[0]),
            description: format!("relief {}", notes.join(" ")),
        }
    }
}

impl From<&Georeference> for GridSpace {
    fn from(georeference: &Georeference) -> Self {
        Self::working(georeference)
    }
}

impl From<&GridSpace> for GridSpace {
    fn from(space: &GridSpace) -> Self {
        space.clone()
    }
}

/// How a grid's file states its system, and the way from a [`GridSpace`] to the file's numbers.
pub(crate) struct GridEncoding {
    pub crs: Crs,
    metres: Option<f64>,
    shift: [f64; 2],
    factors: [f64; 3],
    pub height_unit: Option<&'static str>,
    /// What Relief needs beyond the system, to find the same metres again.
    pub description: String,
}

impl GridEncoding {
    /// Its system in well-known text, or else a nameless one in its unit.
    pub fn wkt(&self) -> Option<String> {
        let nameless = |metres: f64| format!(r#"LOCAL_CS["unknown",{}]"#, length_unit(metres));
        if self.crs.is_empty() { self.metres.map(nameless) } else { Some(self.crs.wkt()) }
    }

    pub fn position(&self, position: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.shift[axis] + position[axis] * self.factors[axis])
    }

    pub fn cell(&self, cell: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| cell[axis] * self.factors[axis])
    }

    #[inline]
    pub fn height(&self, height: f64) -> f64 {
        height * self.factors[2]
    }
}
