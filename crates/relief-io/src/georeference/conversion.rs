use std::sync::{Arc, OnceLock};

use relief::geom::Vec3;

use super::lonlat::is_lonlat;
use super::{Crs, Georeference, Projection, Unit};
use crate::{Error, Metadata, ReadOptions, Result, limits};

/// What a file says about its own coordinates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub degrees: bool,
    /// Metres in a unit of x and y.
    pub horizontal: Option<f64>,
    /// Metres in a unit of z, if the file states it apart.
    pub vertical: Option<f64>,
    pub crs: Option<Crs>,
    pub origin: Option<[f64; 2]>,
    pub y_up: bool,
    pub downward: bool,
}

impl From<Georeference> for Stored {
    fn from(Georeference { unit, crs, origin }: Georeference) -> Self {
        let horizontal = unit.and_then(Unit::metres).or(origin.map(|_| 1.0));
        Self { degrees: unit == Some(Unit::Degree), horizontal, crs, origin, ..Self::default() }
    }
}

/// What one input needs to know of the command that reads it.
#[derive(Clone)]
pub(crate) struct Context {
    pub options: ReadOptions,
    pub scale: f64,
    /// Shared by all of the command's inputs, and set by the first that needs it.
    pub origin: Arc<OnceLock<[f64; 2]>>,
}

impl Context {
    pub fn in_degrees(&self, stored: &Stored) -> bool {
        stored.degrees || (self.options.lonlat && stored.horizontal.is_none() && stored.origin.is_none())
    }

    /// Whether reading this input would have to choose the origin.
    pub fn needs_origin(&self, stored: &Stored) -> bool {
        self.in_degrees(stored) && !self.options.as_stored && self.origin.get().is_none()
    }
}

/// Takes stored coordinates to z up, one unit on all axes, and metres in place of degrees.
#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    y_up: bool,
    /// How the file's own metres were made, if that was about another origin.
    from: Option<Projection>,
    to: Option<Projection>,
    factors: Vec3,
}

impl Conversion {
    /// Also notes the resulting georeference in `metadata`. `center` is asked only if the origin is still to be chosen.
    pub fn new(
        stored: &Stored,
        context: &Context,
        metadata: &mut Metadata,
        center: impl FnOnce() -> Option<[f64; 2]>,
    ) -> Result<Self> {
        let (scale, as_stored) = (context.scale, context.options.as_stored);
        let mut conversion = Self { y_up: stored.y_up, from: None, to: None, factors: Vec3::splat(scale) };
        let mut georeference = Georeference { unit: None, crs: stored.crs.clone(), origin: stored.origin };
        if context.in_degrees(stored) {
            conversion.factors = Vec3::new(1.0, 1.0, scale);
            georeference.unit = Some(Unit::Degree);
            if !as_stored {
                let origin = *context.origin.get_or_init(|| center().unwrap_or_default());
                conversion.to = Some(Projection::new(origin));
                conversion.factors.z *= stored.vertical.unwrap_or(1.0);
                georeference = Georeference { unit: Some(Unit::Metre), crs: None, origin: Some(origin) };
            }
        } else {
            georeference.unit = stored.horizontal.and_then(|metres| Unit::of_length(metres / scale));
            if let (Some(horizontal), Some(vertical)) = (stored.horizontal, stored.vertical)
                && (vertical / horizontal - 1.0).abs() > 5e-7
            {
                let ratio = vertical / horizontal;
                metadata.warn(format!("heights have a unit of their own, so jobs multiply them by {ratio:.7}"));
                conversion.factors.z *= if as_stored { 1.0 } else { ratio };
            }
            if scale != 1.0 {
                (georeference.crs, georeference.origin) = (None, None);
            } else if let Some(own) = stored.origin.filter(|_| !as_stored) {
                let shared = *context.origin.get_or_init(|| own);
                if shared != own {
                    (conversion.from, conversion.to) = (Some(Projection::new(own)), Some(Projection::new(shared)));
                    georeference.origin = Some(shared);
                }
            }
        }
        if stored.downward {
            conversion.factors.z *= -1.0;
        }
        metadata.georeference = georeference;
        Ok(conversion)
    }

    /// Whether `point` is the (0, 0) that a receiver logs without a fix, rather than a place off Ghana.
    #[inline]
    pub fn lacks_fix(&self, point: Vec3) -> bool {
        let far = |to: Projection| to.origin[0].abs().max(to.origin[1].abs()) > 5.0;
        point.x == 0.0 && point.y == 0.0 && self.from.is_none() && self.to.is_some_and(far)
    }

    /// Places a finite point.
    #[inline]
    pub fn apply(&self, stored: Vec3) -> Result<Vec3> {
        let mut point = if self.y_up { Vec3::new(stored.x, 0.0 - stored.z, stored.y) } else { stored };
        if let Some(to) = self.to {
            point = self.from.map_or(point, |from| from.to_degrees(point));
            if !is_lonlat([point.x, point.y]) {
                return Err(no_lonlat(point));
            }
            point = to.to_metres(point);
        }
        let placed = Vec3::new(point.x * self.factors.x, point.y * self.factors.y, point.z * self.factors.z);
        check_reach(placed).map(|()| placed)
    }

    /// For a grid with this south-west `corner` and `half` its size: the corner's place, and the factors for lengths.
    pub fn of_grid(&self, corner: [f64; 2], half: [f64; 2]) -> Result<([f64; 2], Vec3)> {
        let mut factors = self.factors;
        let Some(to) = self.to else { return Ok(([corner[0] * factors.x, corner[1] * factors.y], factors)) };
        let from = self.from.map_or([1.0; 2], |from| from.metres_per_degree);
        (factors.x, factors.y) = (to.metres_per_degree[0] / from[0], to.metres_per_degree[1] / from[1]);
        // The middle is placed, not the corner, so that a grid wider than half the globe stays in one piece.
        let middle = self.apply(Vec3::new(corner[0] + half[0], corner[1] + half[1], 0.0))?;
        Ok(([middle.x - half[0] * factors.x, middle.y - half[1] * factors.y], factors))
    }
}

/// Refuses a coordinate beyond the limit.
#[inline]
pub(crate) fn check_reach(point: Vec3) -> Result<()> {
    if point.abs().max_element() <= limits::COORDINATE { Ok(()) } else { Err(too_far(point)) }
}

#[cold]
fn no_lonlat(point: Vec3) -> Error {
    Error::new(
        format!("{}, {} is no longitude and latitude", point.x, point.y),
        "give decimal degrees, longitude first, or leave out `lonlat`",
    )
}

#[cold]
fn too_far(point: Vec3) -> Error {
    Error::new(
        format!("a coordinate of {:e} is beyond the limit of {:e}", point.abs().max_element(), limits::COORDINATE),
        "if it marks missing data, make it empty or NaN",
    )
}
