//! Longitude and latitude on a datum.

use super::database;
use super::wkt::{Node, angle_unit, node, simplified};

pub(super) const KEYWORDS: &[&str] = &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "BASEGEOGCRS", "BASEGEODCRS"];
const WGS84: u32 = 4326;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GeographicCrs {
    pub name: String,
    pub epsg: Option<u32>,
    pub datum: String,
    pub datum_epsg: Option<u32>,
    pub ellipsoid: Ellipsoid,
    /// Degrees east of Greenwich.
    pub prime_meridian: f64,
    /// Degrees in its unit.
    pub degrees: f64,
    /// The Helmert shift that a file gives for a datum of its own. It states no accuracy, so it is only passed on.
    pub to_wgs84: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ellipsoid {
    /// In metres.
    pub semi_major: f64,
    /// Zero for a sphere.
    pub inverse_flattening: f64,
}

impl Ellipsoid {
    pub(super) fn new(semi_major: f64, inverse_flattening: f64) -> Option<Self> {
        let is_sound = (1.0..1e9).contains(&semi_major) && (inverse_flattening == 0.0 || inverse_flattening > 2.0);
        is_sound.then_some(Self { semi_major, inverse_flattening })
    }

    pub(super) fn from_wkt(ellipsoid: &Node) -> Option<Self> {
        Self::new(ellipsoid.number(1)? * ellipsoid.metres().unwrap_or(1.0), ellipsoid.number(2)?)
    }

    /// To a few centimetres, which lets GRS 80 pass for WGS 84's.
    pub(super) fn is_like(self, other: Self) -> bool {
        (self.semi_major - other.semi_major).abs() < 0.05
            && (self.inverse_flattening - other.inverse_flattening).abs() < 1e-3
    }
}

impl GeographicCrs {
    pub fn wgs84() -> Self {
        Self::from_epsg(WGS84).expect("the database has WGS 84")
    }

    pub(super) fn from_epsg(code: u32) -> Option<Self> {
        let system = Self::as_written(database::definition(code)?.child(KEYWORDS)?)?;
        if system.epsg.is_some() { Some(system) } else { Self::of_datum(system.datum_epsg?) }
    }

    /// The usual system on the datum with this code.
    pub(super) fn of_datum(code: u32) -> Option<Self> {
        let (system, _) = database::systems_on(code).find(|(_, system)| system.is_geographic())?;
        Self::as_written(database::definition(system)?.child(KEYWORDS)?)
    }

    pub(super) fn from_wkt(system: &Node) -> Option<Self> {
        let written = Self::as_written(system);
        let Some(known) = system.epsg().and_then(Self::from_epsg) else { return written };
        match written {
            Some(written) if !written.counts_like(&known) => Some(Self { epsg: None, ..written }),
            _ => Some(known),
        }
    }

    fn as_written(system: &Node) -> Option<Self> {
        let datum = system.child(&["DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"])?;
        // A base system in the second version leaves its unit to the database.
        let is_base = system.keyword.starts_with("BASE");
        let degrees = system
            .degrees()
            .or_else(|| database::definition(system.epsg().filter(|_| is_base)?)?.child(KEYWORDS)?.degrees());
        // In the first version GDAL and ESRI give the meridian in degrees, whatever the unit.
        let meridian_unit = degrees.filter(|_| system.keyword != "GEOGCS");
        let meridian = system.child(&["PRIMEM", "PRIMEMERIDIAN"]);
        let meridian =
            meridian.and_then(|node| Some(node.number(1)? * node.degrees().or(meridian_unit).unwrap_or(1.0)));
        let shift =
            datum.child(&["TOWGS84"]).and_then(|shift| (0..shift.values.len()).map(|i| shift.number(i)).collect());
        Some(Self {
            name: system.name().to_owned(),
            epsg: system.epsg().filter(|_| system.directions().len() < 3),
            datum: datum.name().trim_end_matches(" ensemble").to_owned(),
            datum_epsg: datum.epsg(),
            ellipsoid: Ellipsoid::from_wkt(datum.child(&["SPHEROID", "ELLIPSOID"])?)?,
            prime_meridian: meridian.unwrap_or(0.0),
            degrees: degrees.unwrap_or(1.0),
            to_wgs84: shift.filter(|shift: &Vec<f64>| matches!(shift.len(), 3 | 7)).unwrap_or_default(),
        })
    }

    /// Whether the two give a position on one datum the same numbers.
    pub fn counts_like(&self, other: &Self) -> bool {
        self.degrees == other.degrees && self.has_meridian_of(other) && self.ellipsoid.is_like(other.ellipsoid)
    }

    pub(super) fn has_meridian_of(&self, other: &Self) -> bool {
        (self.prime_meridian - other.prime_meridian).abs() < 1e-7
    }

    /// The code of its datum, by name if the file gave none. One name may serve a datum and its twin on another meridian.
    pub(super) fn datum_code(&self) -> Option<u32> {
        if self.prime_meridian == 0.0 { self.greenwich_datum() } else { self.stated_datum() }
    }

    fn stated_datum(&self) -> Option<u32> {
        // The two databases are of different years, and a system may have been given another datum between them.
        let of_system = self.epsg.and_then(proj_core::lookup_datum_code_for_crs);
        of_system.or(self.datum_epsg).or_else(|| self.datum_named(&self.datum))
    }

    fn datum_named(&self, name: &str) -> Option<u32> {
        let names = [name, name.trim_start_matches("D_"), &format!("{name} ensemble")];
        let alias = names.into_iter().find_map(proj_core::lookup_datum_code_for_name)?;
        // The index of aliases drops the mark that tells CH1903+ from CH1903.
        let is_marked = Self::of_datum(alias).is_some_and(|known| known.name.ends_with('+'));
        let exact = || database::geographic_named(names[1]).and_then(proj_core::lookup_datum_code_for_crs);
        let code = is_marked.then(exact).flatten().unwrap_or(alias);
        let ellipsoid = proj_core::lookup_datum_epsg(code)?.ellipsoid();
        let ellipsoid = Ellipsoid::new(ellipsoid.semi_major_axis(), ellipsoid.inverse_flattening())?;
        self.ellipsoid.is_like(ellipsoid).then_some(code)
    }

    /// The code of its datum with longitudes from Greenwich: EPSG counts "NTF (Paris)" apart from "NTF".
    pub fn greenwich_datum(&self) -> Option<u32> {
        let code = self.stated_datum()?;
        let twin = || {
            let name = Self::of_datum(code).filter(|known| known.prime_meridian != 0.0)?.name;
            database::geographic_named(name.rsplit_once(" (")?.0).and_then(proj_core::lookup_datum_code_for_crs)
        };
        if self.epsg.is_some() && self.prime_meridian == 0.0 { Some(code) } else { twin().or(Some(code)) }
    }

    pub fn has_datum_of(&self, other: &Self) -> bool {
        if (self.datum_epsg.is_some() && self.datum_epsg == other.datum_epsg)
            || (self.epsg.is_some() && self.epsg == other.epsg)
        {
            return true;
        }
        match (self.greenwich_datum(), other.greenwich_datum()) {
            (None, None) => {
                let [own, others] = [self, other].map(|system| simplified(system.datum.trim_start_matches("D_")));
                own == others && self.ellipsoid.is_like(other.ellipsoid) && self.to_wgs84 == other.to_wgs84
            }
            (own, others) => own == others,
        }
    }

    /// The same in degrees. Programs disagree on the unit of a meridian beside grads, so text is written in these.
    pub(super) fn in_degrees(&self) -> Self {
        Self { epsg: self.epsg.filter(|_| self.degrees == 1.0), degrees: 1.0, ..self.clone() }
    }

    /// The same datum, with angles as a table or a receiver gives them.
    pub fn in_degrees_from_greenwich(&self) -> Self {
        let plain = || Self { epsg: None, degrees: 1.0, prime_meridian: 0.0, ..self.clone() };
        let twin = self.greenwich_datum().and_then(Self::of_datum);
        twin.filter(|twin| twin.degrees == 1.0 && twin.prime_meridian == 0.0).unwrap_or_else(plain)
    }

    /// Whether its datum is none of the database's, but has the ellipsoid of those that satellites give and no shift.
    pub fn is_unnamed_and_modern(&self) -> bool {
        let is_unshifted = self.to_wgs84.iter().all(|&value| value == 0.0);
        is_unshifted && self.ellipsoid.is_like(Self::wgs84().ellipsoid) && self.datum_code().is_none()
    }

    /// The database's system on its datum.
    pub fn on_same_datum(&self) -> Option<Self> {
        self.epsg.and_then(Self::from_epsg).or_else(|| Self::of_datum(self.datum_code()?))
    }

    /// The same with the codes that the file left out.
    pub(super) fn identified(&self) -> Self {
        let known = self.on_same_datum().filter(|known| known.counts_like(self));
        known.unwrap_or_else(|| Self { datum_epsg: self.datum_code(), ..self.clone() })
    }

    pub(super) fn to_wkt(&self) -> String {
        let Ellipsoid { semi_major, inverse_flattening } = self.ellipsoid;
        let mut body =
            format!(",{}", node("SPHEROID", "unnamed", &format!(",{semi_major},{inverse_flattening}"), None));
        if !self.to_wgs84.is_empty() {
            let numbers: Vec<String> = self.to_wgs84.iter().map(f64::to_string).collect();
            body += &format!(",TOWGS84[{}]", numbers.join(","));
        }
        let datum = node("DATUM", &self.datum, &body, self.datum_epsg);
        let meridian = if self.prime_meridian == 0.0 { "Greenwich" } else { "unnamed" };
        let meridian = node("PRIMEM", meridian, &format!(",{}", self.prime_meridian), None);
        node("GEOGCS", &self.name, &format!(",{datum},{meridian},{}", angle_unit(self.degrees)), self.epsg)
    }
}
