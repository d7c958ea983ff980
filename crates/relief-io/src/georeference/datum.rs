//! Shifts between geodetic datums.
//!
//! Only EPSG's own operations are used, where EPSG gives them an accuracy of a metre or better, and only inside their
//! areas of use. Those that need a grid file are passed over. Two may be chained through ETRS89, WGS 84 or NAD83.

use std::sync::Arc;

use proj_core::{AreaOfUse, Coord, CrsDef, Datum, DatumToWgs84, GeographicCrsDef, SelectionOptions, Transform};

use super::crs::GeographicCrs;

/// In metres.
const WORST_ACCURACY: f64 = 1.0;

/// Datums that have many realisations, each named after it. They lie within a few metres of each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Etrs89,
    Wgs84,
    Nad83,
}

impl Family {
    /// Each with the code of its datum, and the start of its members' names.
    const ALL: [(Self, u32, &str); 3] =
        [(Self::Etrs89, 6258, "ETR"), (Self::Wgs84, 6326, "WGS 84"), (Self::Nad83, 6269, "NAD83")];

    fn of(system: &GeographicCrs) -> Option<Self> {
        let name = system.on_same_datum()?.name;
        Self::ALL.into_iter().find(|(.., start)| name.starts_with(start)).map(|(family, ..)| family)
    }
}

/// Whether a receiver's longitudes and latitudes hold on this datum, to a few metres.
pub(super) fn is_near_wgs84(system: &GeographicCrs) -> bool {
    let is_flagged = |code| proj_core::lookup_datum_epsg(code).is_some_and(|datum| datum.is_wgs84_compatible());
    system.datum_epsg == Some(6326) || Family::of(system).is_some() || system.greenwich_datum().is_some_and(is_flagged)
}

/// One operation, both ways.
#[derive(Clone, Debug)]
struct Leg {
    forward: Arc<Transform>,
    inverse: Arc<Transform>,
    area: AreaOfUse,
    accuracy: f64,
}

impl Leg {
    fn between(from: u32, to: u32) -> Vec<Self> {
        // The library would take many modern datums for WGS 84 itself, GDA2020 among them.
        let system = |code| {
            let datum = Datum::new(proj_core::lookup_datum_epsg(code)?.ellipsoid(), DatumToWgs84::Unknown).ok()?;
            Some(CrsDef::Geographic(GeographicCrsDef::new(0, datum.with_epsg(code), "")))
        };
        let Some((from, to)) = system(from).zip(system(to)) else { return Vec::new() };
        let usable = |found: proj_core::CoordinateOperationMetadata| {
            let accuracy = found.accuracy?.meters;
            if found.deprecated || found.uses_grids || accuracy > WORST_ACCURACY {
                return None;
            }
            let options = SelectionOptions::new().with_operation(found.id?);
            let forward = Transform::from_crs_defs_with_selection_options(&from, &to, options).ok()?;
            Some(Self {
                inverse: forward.inverse().ok()?.into(),
                forward: forward.into(),
                area: found.area_of_use?,
                accuracy,
            })
        };
        proj_core::operation_candidates_between(&from, &to).into_iter().flatten().filter_map(usable).collect()
    }

    fn apply(&self, transform: &Transform, [lon, lat]: [f64; 2]) -> Option<[f64; 2]> {
        let shifted = self.area.contains_point(Coord::new(lon, lat)).then(|| transform.convert((lon, lat)).ok())??;
        Some(shifted.into())
    }
}

/// The way from one datum to another.
#[derive(Clone, Debug, Default)]
pub(super) struct DatumShift {
    /// The most accurate first. None at all where no shift is needed.
    routes: Vec<Vec<Leg>>,
    /// It takes one family for another, or one realisation for another.
    pub is_loose: bool,
}

impl DatumShift {
    /// `None` if there is no way that is good to a metre anywhere.
    pub fn between(from: &GeographicCrs, to: &GeographicCrs) -> Option<Self> {
        if from.has_datum_of(to) {
            return Some(Self::default());
        }
        let families = [from, to].map(Family::of);
        if let [Some(first), Some(second)] = families {
            // All of ETRS89 agrees to a decimetre.
            return Some(Self { routes: Vec::new(), is_loose: first != Family::Etrs89 || second != Family::Etrs89 });
        }
        let datums = [from.greenwich_datum()?, to.greenwich_datum()?];
        let direct: Vec<Vec<Leg>> = Leg::between(datums[0], datums[1]).into_iter().map(|leg| vec![leg]).collect();
        [false, true].into_iter().find_map(|is_loose| {
            let mut routes = direct.clone();
            for (family, hub, _) in Family::ALL {
                let [first, second] = [0, 1].map(|end| {
                    let is_etrs89 = family == Family::Etrs89 && families[end] == Some(family);
                    if datums[end] == hub || is_etrs89 || (is_loose && families[end].is_some()) {
                        return vec![None];
                    }
                    let legs = if end == 0 { Leg::between(datums[0], hub) } else { Leg::between(hub, datums[1]) };
                    legs.into_iter().map(Some).collect()
                });
                routes.extend(
                    first.iter().flat_map(|a| second.iter().map(move |b| a.iter().chain(b).cloned().collect())),
                );
            }
            let accuracy = |route: &Vec<Leg>| route.iter().map(|leg| leg.accuracy).sum::<f64>();
            routes.retain(|route| accuracy(route) <= WORST_ACCURACY);
            routes.sort_by(|a, b| accuracy(a).total_cmp(&accuracy(b)));
            (!routes.is_empty()).then_some(Self { routes, is_loose })
        })
    }

    pub fn is_none(&self) -> bool {
        self.routes.is_empty()
    }

    /// `None` outside the area of every route.
    pub fn forward(&self, lonlat: [f64; 2]) -> Option<[f64; 2]> {
        let follow = |route: &Vec<Leg>| route.iter().try_fold(lonlat, |at, leg| leg.apply(&leg.forward, at));
        if self.is_none() { Some(lonlat) } else { self.routes.iter().find_map(follow) }
    }

    pub fn inverse(&self, lonlat: [f64; 2]) -> Option<[f64; 2]> {
        let follow = |route: &Vec<Leg>| route.iter().try_rfold(lonlat, |at, leg| leg.apply(&leg.inverse, at));
        if self.is_none() { Some(lonlat) } else { self.routes.iter().find_map(follow) }
    }
}
