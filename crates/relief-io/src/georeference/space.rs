//! What x and y can be.

use super::crs::{GeographicCrs, HorizontalCrs, ProjectedCrs, Projection};

/// The stereographic projection stretches lengths by (d / 2R)² at a distance d from its origin, which is 0.1% here.
pub(super) const PLANE_RADIUS: f64 = 400e3;

/// How longitudes and latitudes become metres east and north of an origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PlaneKind {
    #[default]
    Stereographic,
    /// With WGS 84's radii of curvature at the origin. It keeps a grid in degrees a grid, but east-west lengths are off
    /// by tan(latitude) × 0.016% for each kilometre north or south. The first release stored its meshes in it.
    Equirectangular,
}

/// Metres east and north of an origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LocalPlane {
    /// Degrees from Greenwich and the equator.
    pub origin: [f64; 2],
    pub kind: PlaneKind,
}

/// East and north, at a latitude on WGS 84.
pub(crate) fn metres_per_degree(latitude: f64) -> [f64; 2] {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
    let (sin, cos) = latitude.to_radians().sin_cos();
    let w = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let across = EQUATORIAL_RADIUS / w.sqrt();
    let along = across * (1.0 - ECCENTRICITY_SQUARED) / w;
    [(across * cos).to_radians(), along.to_radians()]
}

impl LocalPlane {
    /// East and north, at the origin.
    pub fn metres_per_degree(self) -> [f64; 2] {
        metres_per_degree(self.origin[1])
    }

    /// The stereographic plane as a projected system.
    pub fn projected(self, base: GeographicCrs) -> ProjectedCrs {
        let [lon, lat] = self.origin;
        let projection = Projection::stereographic([lon - base.prime_meridian, lat]);
        ProjectedCrs::new(format!("Stereographic about {lon} {lat}"), base, projection)
    }
}

/// A datum that is missing is WGS 84, unless another input tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Space {
    #[default]
    Unstated,
    Degrees(Option<GeographicCrs>),
    Plane(LocalPlane, Option<GeographicCrs>),
    Projected(ProjectedCrs),
}

impl Space {
    pub fn new(horizontal: Option<HorizontalCrs>, degrees: bool, plane: Option<LocalPlane>) -> Self {
        let base = match horizontal {
            Some(HorizontalCrs::Projected(system)) => return Self::Projected(system),
            Some(HorizontalCrs::Geographic(system)) => Some(system),
            None => None,
        };
        match plane {
            Some(plane) if !degrees => Self::Plane(plane, base),
            _ if degrees || base.is_some() => Self::Degrees(base),
            _ => Self::Unstated,
        }
    }

    /// The system that its files name. For a plane that is the geographic one.
    pub fn horizontal(&self) -> Option<HorizontalCrs> {
        match self {
            Self::Unstated => None,
            Self::Degrees(base) | Self::Plane(_, base) => base.clone().map(HorizontalCrs::Geographic),
            Self::Projected(system) => Some(HorizontalCrs::Projected(system.clone())),
        }
    }

    pub fn plane(&self) -> Option<LocalPlane> {
        if let Self::Plane(plane, _) = self { Some(*plane) } else { None }
    }

    /// The datum of degrees, or of the plane that they became.
    pub fn base_mut(&mut self) -> Option<&mut Option<GeographicCrs>> {
        match self {
            Self::Degrees(base) | Self::Plane(_, base) => Some(base),
            Self::Unstated | Self::Projected(_) => None,
        }
    }

    pub fn label(&self) -> String {
        self.horizontal().map_or("longitude and latitude".into(), |system| format!("\"{}\"", system.label()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_degree_has_its_published_length() {
        let plane = LocalPlane { origin: [7.0, 45.0], kind: PlaneKind::Equirectangular };
        assert_eq!(plane.metres_per_degree().map(f64::round), [78_847.0, 111_132.0]);
    }
}
