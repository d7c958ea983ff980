//! From keys to the system that they state.

use super::{
    ANGULAR_UNIT, ANGULAR_UNIT_SIZE, CITATION, CONVERSION, DATUM, ELLIPSOID, GEOGRAPHIC, GEOGRAPHIC_CITATION,
    GREENWICH, GeoKeys, INVERSE_FLATTENING, LINEAR_UNIT, LINEAR_UNIT_SIZE, MERIDIAN, MERIDIAN_LONGITUDE, METHOD, MODEL,
    MODEL_GEOGRAPHIC, MODEL_PROJECTED, PROJECTED, PROJECTED_CITATION, SEMI_MAJOR, SEMI_MINOR, TO_WGS84, UNIT_DEGREE,
    UNIT_GRAD, USER_DEFINED, VERTICAL, VERTICAL_CITATION, VERTICAL_DATUM, VERTICAL_UNIT, WKT_PREFIX,
};
use crate::georeference::crs::database;
use crate::georeference::crs::geographic::{Ellipsoid, GeographicCrs};
use crate::georeference::crs::method::{self, Method, Parameter};
use crate::georeference::crs::projected::ProjectedCrs;
use crate::georeference::crs::projection::{Given, Projection};
use crate::georeference::crs::system::{HorizontalCrs, Statement};
use crate::georeference::crs::unit::{DEGREE, GRAD, degrees_in, length_coded};
use crate::georeference::crs::vertical::VerticalCrs;
use crate::georeference::crs::wkt::{Node, simplified};

/// GeoTIFF 1.0 gave vertical systems the codes of their ellipsoids and datums.
const OLD_ELLIPSOIDS: std::ops::RangeInclusive<u32> = 5001..=5033;
const OLD_DATUMS: std::ops::RangeInclusive<u32> = 5100..=5106;

impl GeoKeys {
    /// The system that a citation gives in well-known text.
    pub fn cited(&self) -> Option<Statement> {
        Statement::from_wkt(self.text.split_once(WKT_PREFIX)?.1.split('|').next()?)
    }

    pub fn statement(&self) -> Statement {
        let code = self.code(PROJECTED);
        let metres =
            self.length(LINEAR_UNIT).or(self.number(LINEAR_UNIT_SIZE).filter(|size| (1e-9..1e9).contains(size)));
        let degrees = match self.short(MODEL) {
            Some(MODEL_GEOGRAPHIC) => true,
            Some(MODEL_PROJECTED) => false,
            _ => {
                [PROJECTED, METHOD, LINEAR_UNIT].iter().all(|&key| self.short(key).is_none())
                    && self.short(GEOGRAPHIC).is_some()
            }
        };
        let mut statement = Statement { degrees, vertical: self.vertical(), ..Statement::default() };
        if degrees {
            statement.horizontal = self.geographic().map(HorizontalCrs::Geographic);
            statement.vertical = statement.vertical.or_else(|| Statement::from_epsg(self.code(GEOGRAPHIC)?)?.vertical);
            return statement.or(self.cited().unwrap_or_default());
        }
        let horizontal =
            code.and_then(Statement::from_epsg).or_else(|| self.cited()).or_else(|| self.projected(metres));
        statement.or(horizontal.or(code.map(Statement::withdrawn)).unwrap_or_default()).in_unit(metres)
    }

    fn length(&self, key: u16) -> Option<f64> {
        let from_database = || database::part(&["LENGTHUNIT"], self.code(key)?)?.number(1);
        length_coded(self.short(key)?).or_else(from_database)
    }

    /// Degrees in the unit of angles.
    fn angle(&self) -> Option<f64> {
        match self.short(ANGULAR_UNIT)? {
            UNIT_DEGREE | 9122 => Some(1.0),
            UNIT_GRAD | 9106 => Some(GRAD),
            9101 => Some(1.0 / DEGREE),
            9103 => Some(1.0 / 60.0),
            9104 => Some(1.0 / 3600.0),
            USER_DEFINED => self.number(ANGULAR_UNIT_SIZE).filter(|size| (1e-9..1e3).contains(size)).map(degrees_in),
            _ => None,
        }
    }

    fn geographic(&self) -> Option<GeographicCrs> {
        let coded = self.code(GEOGRAPHIC).and_then(GeographicCrs::from_epsg);
        let is_coded = coded.is_some();
        let mut system =
            coded.or_else(|| GeographicCrs::of_datum(self.code(DATUM)?)).or_else(|| self.own_geographic())?;
        let degrees = self.angle().unwrap_or(system.degrees);
        let coded_meridian = || match self.code(MERIDIAN)? {
            GREENWICH => Some(0.0),
            code => database::part(&["PRIMEM"], code).and_then(|node| Some(node.number(1)? * node.degrees()?)),
        };
        let meridian = || self.number(MERIDIAN_LONGITUDE).map(|angle| angle * degrees).or_else(coded_meridian);
        let prime_meridian = (!is_coded).then(meridian).flatten().unwrap_or(system.prime_meridian);
        let stated = GeographicCrs { degrees, prime_meridian, epsg: None, ..system.clone() };
        if !stated.counts_like(&system) {
            system = stated;
        }
        Some(system)
    }

    /// One that the database lacks. GDAL puts the names into the citation: `GCS Name = a|Datum = b|`.
    fn own_geographic(&self) -> Option<GeographicCrs> {
        let by_axes = || {
            let major = self.number(SEMI_MAJOR)?;
            let from_minor =
                || self.number(SEMI_MINOR).map(|minor| if minor == major { 0.0 } else { major / (major - minor) });
            Ellipsoid::new(major, self.number(INVERSE_FLATTENING).or_else(from_minor)?)
        };
        let by_code = || Ellipsoid::from_wkt(&database::part(&["ELLIPSOID"], self.code(ELLIPSOID)?)?);
        // With only a withdrawn code to go by, any ellipsoid gives lengths that are true enough.
        let epsg = self.code(GEOGRAPHIC);
        let ellipsoid = by_axes().or_else(by_code).or_else(|| epsg.map(|_| GeographicCrs::wgs84().ellipsoid))?;
        let citation =
            self.citation(GEOGRAPHIC_CITATION).or(epsg.map(|code| format!("EPSG:{code}"))).unwrap_or("unknown".into());
        let field = |name: &str| citation.split('|').find_map(|field| field.strip_prefix(name)).map(str::to_owned);
        let name = field("GCS Name = ").unwrap_or_else(|| citation.clone());
        Some(GeographicCrs {
            datum: field("Datum = ").unwrap_or_else(|| name.clone()),
            name,
            epsg,
            datum_epsg: self.code(DATUM),
            ellipsoid,
            prime_meridian: 0.0,
            degrees: self.angle().unwrap_or(1.0),
            to_wgs84: Some(self.numbers(TO_WGS84))
                .filter(|shift| matches!(shift.len(), 3 | 7))
                .unwrap_or_default()
                .to_vec(),
        })
    }

    /// A system given by its parts.
    fn projected(&self, metres: Option<f64>) -> Option<Statement> {
        let base = self.geographic()?;
        let by_parameters = || {
            let mut method = Method::coded(self.short(METHOD)?)?;
            if method.name == method::MERCATOR_1SP && self.number(Parameter::Parallel1.keys()[0]).is_some() {
                method = Method::named(method::MERCATOR_2SP)?;
            }
            let mut given = Given::default();
            for &(parameter, _, key) in method.slots {
                let value = self.number(key).or_else(|| parameter.keys().iter().find_map(|&key| self.number(key)));
                given[parameter as usize] =
                    value.map(|value| value * parameter.key_factor(base.degrees, metres.unwrap_or(1.0)));
            }
            Projection::new(method, given)
        };
        let by_code = |conversion: Node| Projection::from_wkt(&conversion, 1.0, 1.0);
        let projection = by_parameters().or_else(|| by_code(database::part(&["CONVERSION"], self.code(CONVERSION)?)?));
        let name = self.citation(PROJECTED_CITATION).or_else(|| self.citation(CITATION));
        let name = name.as_deref().and_then(|name| name.split('|').next()).unwrap_or("unknown");
        let name = name.trim_start_matches("PCS Name = ").to_owned();
        let system = match projection {
            Some(projection) => ProjectedCrs::new(name, base, projection),
            None if self.short(METHOD).is_some() => ProjectedCrs { name, ..ProjectedCrs::default() },
            None => return None,
        };
        let system = ProjectedCrs { epsg: self.code(PROJECTED), metres: metres.or(system.metres), ..system };
        Some(Statement { horizontal: Some(HorizontalCrs::Projected(system)), ..Statement::default() })
    }

    fn vertical(&self) -> Option<VerticalCrs> {
        let by_code = |code| match code {
            _ if OLD_DATUMS.contains(&code) => VerticalCrs::of_datum(code),
            _ => Statement::from_epsg(code)
                .and_then(|found| found.vertical)
                .or_else(|| OLD_ELLIPSOIDS.contains(&code).then(|| VerticalCrs::ellipsoidal(None))),
        };
        // Surveyors cite such as "NAVD88 - Geoid12B (Feet)", and GDAL cites `VCS Name = a|`.
        let by_citation = || {
            let citation = self.citation(VERTICAL_CITATION)?;
            let citation = citation.trim_start_matches("VCS Name = ").split('|').next()?;
            if simplified(citation).starts_with("ellipsoid") {
                return Some(VerticalCrs::ellipsoidal(None));
            }
            let datum = citation.rsplit_once(" height").map_or(citation, |(datum, _)| datum);
            let known = VerticalCrs::named(datum).or_else(|| VerticalCrs::named(citation.split([' ', ',']).next()?));
            match known {
                Some(known) => VerticalCrs::of_datum(known.datum_epsg?),
                None => (self.short(VERTICAL) == Some(USER_DEFINED)).then(|| VerticalCrs::on_datum(datum, None)),
            }
        };
        let system = self.code(VERTICAL).and_then(by_code);
        let system = system.or_else(|| VerticalCrs::of_datum(self.code(VERTICAL_DATUM)?)).or_else(by_citation);
        match self.length(VERTICAL_UNIT) {
            Some(metres) => Some(system.unwrap_or_else(|| VerticalCrs::on_datum("", None)).in_unit(metres)),
            None => system,
        }
    }
}
