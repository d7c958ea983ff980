//! The one system that all inputs of a command are brought into.
//!
//! It is the one that `to_crs` names. Otherwise each part of it, horizontal system, unit and height datum, is that of
//! the first input to state it, and degrees become metres in a local plane.

use super::crs::{GeographicCrs, HorizontalCrs, Statement, VerticalCrs, is_same_length, may_be_same_length};
use super::datum::is_near_wgs84;
use super::extent::rounded;
use super::record::Georeference;
use super::reprojection::Reprojection;
use super::space::{LocalPlane, PlaneKind, Space};
use super::stored::Stored;
use crate::{Error, ErrorKind, Metadata, Result};

const TARGET: &str = "`to_crs`";

/// What an input is to its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Something in which lengths are measured.
    #[default]
    Surface,
    /// Positions to look up or to move through. Without a system of their own they are in the working one.
    Positions,
    /// A part of a scene, which places it by its own numbers. So a system or a unit moves nothing, and degrees keep
    /// the equirectangular plane, in which scene files give positions and in which a grid stays a grid.
    Asset,
}

/// An input's system, once the options have filled in what it leaves open.
pub(super) struct Source {
    pub space: Space,
    /// Metres in its unit of length.
    pub metres: Option<f64>,
    pub vertical: Option<VerticalCrs>,
    /// The plane that it was written from, if it is in degrees.
    pub home: Option<LocalPlane>,
    /// The system that it lost by being scaled.
    pub unscaled: Option<HorizontalCrs>,
    pub purpose: Purpose,
}

fn plane_at(origin: [f64; 2], purpose: Purpose) -> LocalPlane {
    LocalPlane {
        origin,
        kind: if purpose == Purpose::Asset { PlaneKind::Equirectangular } else { PlaneKind::Stereographic },
    }
}

#[derive(Debug, Default)]
pub(crate) struct Working {
    /// `Degrees` only until the first input gives the plane its origin.
    space: Space,
    metres: Option<f64>,
    vertical: Option<VerticalCrs>,
    /// What `origin` says.
    origin: Option<[f64; 2]>,
    /// `to_crs` named the horizontal system, and the vertical one.
    is_named: bool,
    is_vertical_named: bool,
    /// An input states the named system itself, so one that states none is taken to be in it too.
    is_confirmed: bool,
    /// For messages: the first input, and the sources of the horizontal system and of the height datum.
    first: Option<String>,
    horizontal_source: String,
    vertical_source: String,
    unscaled: Option<(String, HorizontalCrs)>,
    /// What the first surface that has a system stated.
    pub(super) first_system: Option<Stored>,
}

impl Working {
    pub fn new(origin: Option<[f64; 2]>, target: Option<Statement>) -> Self {
        let Some(target) = target else { return Self { origin, ..Self::default() } };
        let vertical = target.crs().and_then(|crs| crs.vertical);
        Self {
            metres: target.horizontal_unit().or(target.is_geographic().then_some(1.0)),
            space: Space::new(target.horizontal, false, None),
            is_named: true,
            is_vertical_named: vertical.is_some(),
            vertical,
            origin,
            horizontal_source: TARGET.into(),
            vertical_source: TARGET.into(),
            ..Self::default()
        }
    }

    /// Goes on in the system of earlier work, which `name` stands for in messages.
    pub fn resume(&mut self, earlier: &Georeference, name: &str) -> Result<()> {
        let space = earlier.space();
        let vertical = earlier.crs.as_ref().and_then(|crs| crs.vertical.clone());
        if space != Space::Unstated {
            let is_same =
                self.space.horizontal().zip(space.horizontal()).is_some_and(|(own, other)| own.is_like(&other));
            let has_unit = self.metres.zip(earlier.metres()).is_none_or(|(own, other)| is_same_length(own, other));
            if self.is_named && !(is_same && has_unit) {
                let cause = format!("{name} is in {}, and cannot be moved", space.label());
                return Err(Error::new(cause, "leave out `to_crs`").of_kind(ErrorKind::Usage));
            }
            self.space = space;
            self.horizontal_source = name.to_owned();
        }
        self.metres = self.metres.or(earlier.metres());
        self.is_vertical_named |= vertical.is_some() && self.metres.is_some();
        self.admit_vertical(vertical.as_ref(), name)
    }

    /// Forgets that the input of this name came first. False if another did, and has no place on Earth.
    pub fn withdraw(&mut self, name: &str) -> bool {
        self.first.take_if(|first| first == name).is_some() || self.space != Space::Unstated
    }

    pub fn origin(&self) -> Option<[f64; 2]> {
        self.space
            .plane()
            .map(|plane| plane.origin)
            .or(self.origin.filter(|_| !matches!(self.space, Space::Projected(_))))
    }

    /// Whether the next input would have to give the origin, by its centre.
    pub fn needs_origin(&self, in_degrees: bool, has_system: bool) -> bool {
        self.origin.is_none()
            && match self.space {
                Space::Unstated => in_degrees,
                Space::Degrees(_) => in_degrees || has_system,
                Space::Plane(..) | Space::Projected(_) => false,
            }
    }

    pub(super) fn space(&self) -> &Space {
        &self.space
    }

    pub(super) fn metres(&self) -> Option<f64> {
        self.metres
    }

    pub fn georeference(&self) -> Georeference {
        let mut vertical = self.vertical.clone();
        if let Some(system) = vertical.as_mut().filter(|_| !self.is_vertical_named) {
            *system = system.heights_in(self.metres.or(system.metres).unwrap_or(1.0));
        }
        // `origin` also says where a mesh in plain metres lies, but cannot move one that knows where it is.
        match self.origin.filter(|_| self.space == Space::Unstated && self.metres.is_none_or(|metres| metres == 1.0)) {
            Some(origin) => {
                Georeference::new(&Space::Plane(plane_at(origin, Purpose::Surface), None), Some(1.0), vertical)
            }
            None => Georeference::new(&self.space, self.metres, vertical),
        }
    }

    /// Takes from an input whatever is still open, and returns the way from its system, if it needs one. `center` is
    /// asked only if the origin is still to be chosen.
    pub(super) fn admit(
        &mut self,
        source: &mut Source,
        metadata: &mut Metadata,
        center: impl FnOnce() -> Option<[f64; 2]>,
    ) -> Result<Option<Reprojection>> {
        self.check_unscaled(source, &metadata.name)?;
        if source.space == Space::Unstated {
            self.admit_unstated(source)?;
        }
        let is_assumed = self.settle_datum(source, metadata);
        let advise = |error: Error| {
            if !is_assumed {
                return error;
            }
            Error::new(error.cause(), "it was taken to be on WGS 84; if it is on the other datum, give that as `crs`")
        };
        if source.space != Space::Unstated && matches!(self.space, Space::Unstated | Space::Degrees(_)) {
            self.choose(source, &metadata.name, center).map_err(advise)?;
        }
        let reprojection =
            Reprojection::between(&source.space, &self.space, &self.horizontal_source).map_err(advise)?;
        self.is_confirmed |= source.space != Space::Unstated && reprojection.is_none();
        if let Some(reprojection) = &reprojection {
            self.check(source, reprojection, is_assumed, metadata)?;
        }
        self.admit_vertical(source.vertical.as_ref(), &metadata.name)?;
        self.metres = self.metres.or(source.metres);
        self.first.get_or_insert_with(|| metadata.name.clone());
        Ok(reprojection)
    }

    /// Scaled inputs have no system to be joined in, so they must have had the same one.
    fn check_unscaled(&mut self, source: &Source, name: &str) -> Result<()> {
        let Some(own) = source.unscaled.as_ref().filter(|_| source.space == Space::Unstated) else { return Ok(()) };
        let (first, system) = self.unscaled.get_or_insert_with(|| (name.to_owned(), own.clone()));
        if system.is_like(own) {
            return Ok(());
        }
        let cause = format!("it is in \"{}\" but {first} in \"{}\"", own.label(), system.label());
        Err(Error::new(cause, "leave out `scale`, and it is reprojected"))
    }

    fn admit_unstated(&self, source: &mut Source) -> Result<()> {
        let has_origin = !matches!(self.space, Space::Degrees(_));
        if !self.is_named || self.is_confirmed || (source.purpose == Purpose::Positions && has_origin) {
            return Ok(());
        }
        let Some(origin) = self.origin else {
            let cause = "it states no reference system, so there is no way from it to `to_crs`";
            return Err(Error::new(cause, "name the one that it is in as `crs`"));
        };
        source.space = Space::Plane(plane_at(origin, source.purpose), None);
        Ok(())
    }

    /// Degrees of no stated datum take that of other degrees. Beside a projected system, or under `to_crs`, they are a
    /// receiver's. Returns whether this input was so taken to be on WGS 84.
    fn settle_datum(&mut self, source: &mut Source, metadata: &mut Metadata) -> bool {
        if let (Space::Projected(system), Space::Degrees(unstated @ None)) = (&self.space, &mut source.space)
            && let Some(base) = system.base.as_ref().filter(|base| base.is_unnamed_and_modern())
        {
            *unstated = Some(base.in_degrees_from_greenwich());
            metadata.warn(format!("its degrees are taken to be on the unknown datum of {}", self.horizontal_source));
            return false;
        }
        let is_projected = matches!(source.space, Space::Projected(_));
        let (stated, unstated) = match (self.space.base_mut(), source.space.base_mut()) {
            (Some(Some(own)), Some(other @ None)) if !self.is_named => {
                (other.insert(own.clone()), metadata.name.clone())
            }
            (Some(own @ None), Some(Some(other))) => (own.insert(other.clone()), self.horizontal_source.clone()),
            (Some(own @ None), None) if is_projected => {
                *own = Some(GeographicCrs::wgs84());
                return false;
            }
            (own, Some(None)) => return own.is_none_or(|own| own.is_some()) && self.space != Space::Unstated,
            _ => return false,
        };
        if !is_near_wgs84(stated) {
            metadata.warn(format!(
                "the degrees of {unstated} state no datum, and are taken to be on \"{}\"; a receiver's need `crs=EPSG:4326`",
                stated.datum
            ));
        }
        // Only the datum is taken over: the unit stays the degree, and the meridian Greenwich.
        if stated.degrees != 1.0 || stated.prime_meridian != 0.0 {
            *stated = stated.in_degrees_from_greenwich();
        }
        false
    }

    /// Sets the horizontal system by the first input that has one.
    fn choose(&mut self, source: &Source, name: &str, center: impl FnOnce() -> Option<[f64; 2]>) -> Result<()> {
        let first = self.first.clone().unwrap_or_default();
        let wrong_unit = || {
            let cause = format!("its unit is not that of {first}, which states no reference system");
            Error::new(cause, "give it first, or name the other's system as `crs`")
        };
        let base = match (&self.space, &source.space) {
            (Space::Degrees(base), _) | (_, Space::Degrees(base) | Space::Plane(_, base)) => base.clone(),
            (_, Space::Projected(system)) => {
                let earlier =
                    self.metres.filter(|&earlier| system.metres.is_none_or(|own| !may_be_same_length(earlier, own)));
                let system =
                    earlier.map_or(Some(system.clone()), |metres| system.in_unit(metres)).ok_or_else(wrong_unit)?;
                self.metres = system.metres;
                self.space = Space::Projected(system);
                self.horizontal_source = name.to_owned();
                return Ok(());
            }
            (_, Space::Unstated) => return Ok(()),
        };
        if self.metres.is_some_and(|metres| metres != 1.0) {
            return Err(wrong_unit());
        }
        let own = source.space.plane().or(source.home);
        let plane = match (own, self.origin) {
            (Some(own), origin) if origin.is_none_or(|origin| origin == own.origin) => own,
            (_, Some(origin)) => plane_at(origin, source.purpose),
            _ if self.first.is_some() && source.purpose == Purpose::Surface => {
                let cause = format!("it holds longitudes and latitudes, but nothing says where on Earth {first} lies");
                return Err(Error::new(
                    cause,
                    "name that file's system as `crs`, or give its zero as `origin=LON,LAT`",
                ));
            }
            _ => plane_at(self.lonlat_of(source, &base, center())?, source.purpose),
        };
        if !self.is_named {
            self.horizontal_source = name.to_owned();
        }
        self.space = Space::Plane(plane, base);
        self.metres = Some(1.0);
        Ok(())
    }

    fn lonlat_of(&self, source: &Source, base: &Option<GeographicCrs>, at: Option<[f64; 2]>) -> Result<[f64; 2]> {
        let way = Reprojection::between(&source.space, &Space::Degrees(base.clone()), &self.horizontal_source)?;
        let Some((way, at)) = way.zip(at) else { return Ok([0.0; 2]) };
        way.lonlat(at).map(rounded).map_err(|stray| way.refusal(stray, at))
    }

    /// Refuses what a reprojection would spoil, and warns of what it leaves uncertain.
    fn check(&self, source: &Source, way: &Reprojection, is_assumed: bool, metadata: &mut Metadata) -> Result<()> {
        if way.shifts_datum() && source.vertical.as_ref().is_some_and(VerticalCrs::is_ellipsoidal) {
            let cause =
                format!("its heights are above the ellipsoid of another datum than that of {}", self.horizontal_source);
            return Err(Error::new(cause, "reproject it first with GDAL or PDAL"));
        }
        if let Some(warning) = way.warning() {
            metadata.warn(warning);
        } else if is_assumed && way.shifts_datum() {
            metadata.warn("its degrees state no datum, and are taken to be on WGS 84; `crs` names another");
        }
        let is_rectangular = self.space.plane().is_some_and(|plane| plane.kind == PlaneKind::Equirectangular);
        if is_rectangular && source.purpose == Purpose::Surface && self.first.is_some() {
            metadata.warn(format!(
                "it joins the equirectangular plane of {}, where lengths drift by 0.1% in about 6 km; `to_crs` avoids that",
                self.horizontal_source
            ));
        }
        Ok(())
    }

    fn admit_vertical(&mut self, vertical: Option<&VerticalCrs>, name: &str) -> Result<()> {
        match (&self.vertical, vertical) {
            (Some(own), Some(other)) if !own.has_datum_of(other) => Err(Error::new(
                format!(
                    "its height datum is \"{}\" but that of {} is \"{}\"",
                    other.datum, self.vertical_source, own.datum
                ),
                "bring the heights to one datum first, with GDAL or PDAL and a geoid model",
            )),
            (None, Some(other)) => {
                self.vertical = Some(other.clone());
                self.vertical_source = name.to_owned();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
