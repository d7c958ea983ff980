//! From one horizontal system to another: to longitude and latitude, to the other datum, and into the other projection.

use std::sync::Arc;

use proj_core::{CrsDef, Datum, DatumToWgs84, Ellipsoid, GeographicCrsDef, LinearUnit, ProjectedCrsDef, Transform};

use super::crs::{GeographicCrs, ProjectedCrs};
use super::datum::DatumShift;
use super::extent::{is_lonlat, wrapped};
use super::space::{PlaneKind, Space};
use crate::{Error, Result};

const REPROJECT_FIRST: &str = "reproject it first with GDAL or PDAL";

/// Between a system's coordinates and degrees from Greenwich on its own datum.
#[derive(Clone, Debug)]
enum Chart {
    /// Angles in any unit from any meridian, or the equirectangular plane.
    Rectangular { origin: [f64; 2], per_degree: [f64; 2] },
    /// `metres` are those in a unit, negative for westings and southings.
    Projected { forward: Arc<Transform>, inverse: Arc<Transform>, meridian: f64, metres: f64 },
}

impl Chart {
    /// The chart and its datum, or `None` if the space does not say enough.
    fn of(space: &Space) -> Option<(Self, GeographicCrs)> {
        let or_wgs84 = |base: &Option<GeographicCrs>| base.clone().unwrap_or_else(GeographicCrs::wgs84);
        match space {
            Space::Unstated => None,
            Space::Degrees(base) => {
                let base = or_wgs84(base);
                Some((
                    Self::Rectangular { origin: [base.prime_meridian, 0.0], per_degree: [1.0 / base.degrees; 2] },
                    base,
                ))
            }
            Space::Plane(plane, base) if plane.kind == PlaneKind::Equirectangular => Some((
                Self::Rectangular { origin: plane.origin, per_degree: plane.metres_per_degree() },
                or_wgs84(base),
            )),
            Space::Plane(plane, base) => Self::projected(&plane.projected(or_wgs84(base))),
            Space::Projected(system) => Self::projected(system),
        }
    }

    fn projected(system: &ProjectedCrs) -> Option<(Self, GeographicCrs)> {
        let base = system.base.clone()?;
        let ellipsoid = match base.ellipsoid.inverse_flattening {
            0.0 => Ellipsoid::sphere(base.ellipsoid.semi_major),
            inverse_flattening => Ellipsoid::from_a_rf(base.ellipsoid.semi_major, inverse_flattening),
        };
        // Both ends are on this one datum, so the library shifts nothing.
        let datum = Datum::new(ellipsoid.ok()?, DatumToWgs84::Identity).ok()?;
        let angles = CrsDef::Geographic(GeographicCrsDef::new(0, datum.clone(), ""));
        let lengths = CrsDef::Projected(ProjectedCrsDef::new(0, datum, system.formula()?, LinearUnit::metre(), ""));
        let forward = Transform::from_crs_defs(&angles, &lengths).ok()?;
        let is_turned_over = system.projection.as_ref().is_some_and(|projection| projection.is_turned_over());
        let chart = Self::Projected {
            inverse: forward.inverse().ok()?.into(),
            forward: forward.into(),
            meridian: base.prime_meridian,
            metres: system.metres? * if is_turned_over { -1.0 } else { 1.0 },
        };
        Some((chart, base))
    }

    #[inline]
    fn unproject(&self, [x, y]: [f64; 2]) -> std::result::Result<[f64; 2], Stray> {
        match self {
            Self::Rectangular { origin, per_degree } => {
                let [east, lat] = [x / per_degree[0], origin[1] + y / per_degree[1]];
                // The last row of a grid of the whole world may be rounded past the pole.
                let lat = if lat.abs() < 90.0 + 1e-6 { lat.clamp(-90.0, 90.0) } else { lat };
                // A grid that counts from 0 to 360 may run on across Greenwich.
                if is_lonlat([east / 2.0, lat]) { Ok([wrapped(origin[0] + east), lat]) } else { Err(Stray::NoLonLat) }
            }
            Self::Projected { inverse, meridian, metres, .. } => {
                let (lon, lat) = inverse.convert((x * metres, y * metres)).map_err(|_| Stray::OffProjection)?;
                Ok([wrapped(lon + meridian), lat])
            }
        }
    }

    #[inline]
    fn project(&self, [lon, lat]: [f64; 2]) -> std::result::Result<[f64; 2], Stray> {
        match self {
            Self::Rectangular { origin, per_degree } => {
                Ok([wrapped(lon - origin[0]) * per_degree[0], (lat - origin[1]) * per_degree[1]])
            }
            Self::Projected { forward, meridian, metres, .. } => {
                let (x, y) = forward.convert((wrapped(lon - meridian), lat)).map_err(|_| Stray::OffProjection)?;
                Ok([x / metres, y / metres])
            }
        }
    }
}

/// Why a position cannot be reprojected.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stray {
    NoLonLat,
    OffProjection,
    OffDatumShift,
}

#[derive(Clone, Debug)]
pub(super) struct Reprojection {
    from: Chart,
    shift: DatumShift,
    to: Chart,
    /// The two datums, for messages.
    datums: [String; 2],
}

impl Reprojection {
    /// `None` if the two are the same but for their unit. `whose` names the second system's source, for messages.
    pub fn between(from: &Space, to: &Space, whose: &str) -> Result<Option<Self>> {
        let is_same = match (from, to) {
            (Space::Unstated, _) | (_, Space::Unstated) => true,
            (Space::Projected(from), Space::Projected(to)) => from.is_like(to),
            _ => false,
        };
        if is_same {
            return Ok(None);
        }
        let chart = |space: &Space| {
            Chart::of(space).ok_or_else(|| {
                let [from, to, unknown] = [from, to, space].map(Space::label);
                let cause = format!(
                    "it is in {from} but {whose} in {to}, and Relief cannot compute the projection of {unknown}"
                );
                Error::new(cause, REPROJECT_FIRST)
            })
        };
        let (from_chart, from_base) = chart(from)?;
        let (to_chart, to_base) = chart(to)?;
        let datums = [&from_base, &to_base].map(|base| format!("\"{}\"", base.datum));
        let Some(shift) = DatumShift::between(&from_base, &to_base) else {
            let [from, to] = datums;
            let cause = format!(
                "its datum is {from} but that of {whose} is {to}, and no shift between them is good to a metre"
            );
            return Err(Error::new(cause, REPROJECT_FIRST));
        };
        let is_same = from.plane().is_some() && from.plane() == to.plane() && shift.is_none() && !shift.is_loose;
        Ok((!is_same).then_some(Self { from: from_chart, shift, to: to_chart, datums }))
    }

    /// The longitude and latitude of a position, on the second datum.
    pub fn lonlat(&self, position: [f64; 2]) -> std::result::Result<[f64; 2], Stray> {
        self.shift.forward(self.from.unproject(position)?).ok_or(Stray::OffDatumShift)
    }

    #[inline]
    pub fn forward(&self, position: [f64; 2]) -> std::result::Result<[f64; 2], Stray> {
        self.to.project(self.lonlat(position)?)
    }

    pub fn inverse(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        self.from.project(self.shift.inverse(self.to.unproject(position).ok()?)?).ok()
    }

    /// The x after which the first system's longitudes repeat, if it has them.
    pub fn period(&self) -> Option<f64> {
        if let Chart::Rectangular { per_degree, .. } = self.from { Some(360.0 * per_degree[0]) } else { None }
    }

    /// Its factors along x and y, if it keeps a grid a grid.
    pub fn stretch(&self) -> Option<[f64; 2]> {
        match (&self.from, &self.to) {
            (Chart::Rectangular { per_degree: from, .. }, Chart::Rectangular { per_degree: to, .. }) => {
                self.shift.is_none().then(|| [to[0] / from[0], to[1] / from[1]])
            }
            _ => None,
        }
    }

    pub fn shifts_datum(&self) -> bool {
        !self.shift.is_none()
    }

    pub fn warning(&self) -> Option<String> {
        let [from, to] = &self.datums;
        self.shift.is_loose.then(|| format!("the way from its datum, {from}, to {to} may be off by a metre or two"))
    }

    #[cold]
    pub fn refusal(&self, stray: Stray, [x, y]: [f64; 2]) -> Error {
        let [from, to] = &self.datums;
        match stray {
            Stray::NoLonLat => Error::new(
                format!("{x}, {y} is no longitude and latitude"),
                "give decimal degrees, longitude first, or leave out `lonlat` and name a projected system as `crs`",
            ),
            Stray::OffProjection => Error::new(
                format!("{x}, {y} lies outside what the projection can show"),
                "check the file's system, or choose another as `to_crs`",
            ),
            Stray::OffDatumShift => Error::new(
                format!("no shift from the datum {from} to {to} is good to a metre at {x}, {y}"),
                REPROJECT_FIRST,
            ),
        }
    }
}
