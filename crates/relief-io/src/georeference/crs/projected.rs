//! Eastings and northings.

use proj_core::AxisOrder;

use super::database;
use super::geographic::{self, GeographicCrs};
use super::method;
use super::projection::Projection;
use super::unit::{is_same_length, length_of};
use super::wkt::{Node, length_unit, node};

pub(super) const KEYWORDS: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
/// A site's own grid, which nothing ties to the Earth.
pub(super) const LOCAL_KEYWORDS: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];

/// A projected system, or as much of one as a file tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ProjectedCrs {
    pub name: String,
    pub epsg: Option<u32>,
    pub base: Option<GeographicCrs>,
    pub projection: Option<Projection>,
    /// Metres in its unit.
    pub metres: Option<f64>,
    /// In place of a projection that is not understood: the whole system in well-known text of the first version.
    pub(super) foreign: Option<String>,
}

impl ProjectedCrs {
    /// A system in metres that has no code.
    pub fn new(name: String, base: GeographicCrs, projection: Projection) -> Self {
        Self { name, base: Some(base), projection: Some(projection), metres: Some(1.0), ..Self::default() }
    }

    pub(super) fn from_epsg(code: u32) -> Option<Self> {
        Some(Self::as_written(database::definition(code)?.child(KEYWORDS)?))
    }

    /// One of which only the code is known.
    pub(super) fn withdrawn(code: u32) -> Self {
        Self { name: format!("EPSG:{code}"), epsg: Some(code), ..Self::default() }
    }

    /// The database's definition of its code, unless the text was changed and the code left behind.
    pub(super) fn from_wkt(system: &Node) -> Self {
        let written = Self::as_written(system);
        let Some(known) = written.epsg.and_then(Self::from_epsg) else { return written };
        match (&written.projection, &known.projection) {
            (Some(own), Some(coded)) if !own.is_like(coded) && !written.is_sloppy_web_mercator(coded) => {
                Self { epsg: None, ..written }
            }
            _ => written.metres.and_then(|metres| known.in_unit(metres)).unwrap_or(known),
        }
    }

    /// Web Mercator is often written as the plain one, with only its code to tell.
    fn is_sloppy_web_mercator(&self, coded: &Projection) -> bool {
        let own = self.projection.as_ref().map(|own| own.method.name);
        coded.method.name == method::PSEUDO_MERCATOR && own == Some(method::MERCATOR_1SP)
    }

    fn as_written(system: &Node) -> Self {
        let base = system.child(geographic::KEYWORDS).and_then(GeographicCrs::from_wkt);
        let degrees = base.as_ref().map_or(1.0, |base| base.degrees);
        let metres = system.metres();
        let projection = Projection::from_wkt(system, degrees, metres.unwrap_or(1.0));
        let foreign = || {
            if system.keyword == "PROJCS" {
                return Some(system.to_text());
            }
            let directions =
                system.directions().into_iter().take(2).filter(|word| word.bytes().all(|b| b.is_ascii_lowercase()));
            let axes = directions.map(|direction| format!(r#",AXIS["{direction}",{}]"#, direction.to_uppercase()));
            let projection = Projection::foreign_wkt(system, metres?)?;
            let body = format!(
                ",{}{projection},{}{}",
                base.as_ref()?.in_degrees().to_wkt(),
                length_unit(metres?),
                axes.collect::<String>()
            );
            Some(node("PROJCS", system.name(), &body, system.epsg()))
        };
        let foreign = projection.is_none().then(foreign).flatten();
        Self { name: system.name().to_owned(), epsg: system.epsg(), base, projection, metres, foreign }
    }

    /// The same projection in another unit: surveys in feet often name the metric twin of their system.
    pub fn in_unit(&self, metres: f64) -> Option<Self> {
        match self.metres {
            Some(own) if is_same_length(own, metres) => Some(self.clone()),
            None => Some(Self { metres: Some(metres), ..self.clone() }),
            Some(_) if self.projection.is_none() => None,
            Some(_) => {
                let unit = length_of(metres).map_or("another unit", |unit| unit.names[0]);
                Some(Self { name: format!("{} ({unit})", self.name), epsg: None, metres: Some(metres), ..self.clone() })
            }
        }
    }

    /// Whether the two differ in nothing but their unit and their words.
    pub fn is_like(&self, other: &Self) -> bool {
        if self.epsg.is_some() && self.epsg == other.epsg {
            return true;
        }
        match (&self.base, &other.base, &self.projection, &other.projection) {
            (Some(base), Some(other_base), Some(own), Some(others)) => {
                own.is_like(others) && base.has_meridian_of(other_base) && base.has_datum_of(other_base)
            }
            (Some(_), Some(_), None, None) => self.foreign.is_some() && self.foreign == other.foreign,
            (None, None, ..) => self.name == other.name && self.projection == other.projection,
            _ => false,
        }
    }

    /// proj-core's form of its projection.
    pub fn formula(&self) -> Option<proj_core::ProjectionMethod> {
        if let Some(projection) = &self.projection {
            return projection.formula();
        }
        let code = self.epsg.filter(|&code| proj_core::lookup_authority_axis_order(code).is_some())?;
        Some(proj_core::lookup_epsg(code)?.as_projected()?.method())
    }

    /// The same with the codes that the file left out. Of twins, the one with the easting first is taken.
    pub(super) fn identified(&self) -> Self {
        let search = || {
            let metres = self.metres.filter(|_| self.epsg.is_none() && self.projection.is_some())?;
            let has_unit = |system: &proj_core::ProjectedCrsDef| is_same_length(system.linear_unit_to_meter(), metres);
            database::systems_on(self.base.as_ref()?.datum_code()?)
                .filter(|(_, system)| system.as_projected().is_some_and(has_unit))
                .filter_map(|(code, _)| Self::from_epsg(code).filter(|known| known.is_like(self)))
                .min_by_key(|known| {
                    known.epsg.and_then(proj_core::lookup_authority_axis_order) != Some(AxisOrder::EastNorth)
                })
        };
        search().unwrap_or_else(|| Self { base: self.base.as_ref().map(GeographicCrs::identified), ..self.clone() })
    }

    pub(super) fn to_wkt(&self) -> String {
        let unit = self.metres.map_or(String::new(), |metres| format!(",{}", length_unit(metres)));
        let Some((base, projection)) = self.base.as_ref().zip(self.projection.as_ref()) else {
            return self.foreign.clone().unwrap_or_else(|| node("LOCAL_CS", &self.name, &unit, self.epsg));
        };
        let axes = match projection.method.name {
            method::SOUTH_ORIENTATED => r#",AXIS["Westing",WEST],AXIS["Southing",SOUTH]"#,
            method::KROVAK_EAST_NORTH => r#",AXIS["Easting",EAST],AXIS["Northing",NORTH]"#,
            _ => "",
        };
        let projection = projection.to_wkt(self.metres.unwrap_or(1.0));
        node("PROJCS", &self.name, &format!(",{}{projection}{unit}{axes}", base.in_degrees().to_wkt()), self.epsg)
    }
}
