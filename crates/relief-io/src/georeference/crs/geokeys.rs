//! The keys of GeoTIFF 1.1, which LAS uses too, to and from a reference system.

use std::collections::BTreeMap;

use super::database;
use super::geographic::{Ellipsoid, GeographicCrs};
use super::method::{self, Method, Parameter};
use super::projected::ProjectedCrs;
use super::projection::{Given, Projection};
use super::system::{Crs, HorizontalCrs, Statement};
use super::unit::{DEGREE, GRAD, degrees_in, length_coded, length_of};
use super::vertical::VerticalCrs;
use super::wkt::{Node, simplified};

const MODEL: u16 = 1024;
const RASTER: u16 = 1025;
const CITATION: u16 = 1026;
const GEOGRAPHIC: u16 = 2048;
const GEOGRAPHIC_CITATION: u16 = 2049;
const DATUM: u16 = 2050;
const MERIDIAN: u16 = 2051;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR: u16 = 2057;
const SEMI_MINOR: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const MERIDIAN_LONGITUDE: u16 = 2061;
const TO_WGS84: u16 = 2062;
const PROJECTED: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const CONVERSION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;
const VERTICAL_DATUM: u16 = 4098;
const VERTICAL_UNIT: u16 = 4099;

/// Values of the keys above.
const USER_DEFINED: u16 = 32767;
const MODEL_PROJECTED: u16 = 1;
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const GREENWICH: u32 = 8901;
const UNIT_DEGREE: u16 = 9102;
const UNIT_GRAD: u16 = 9105;
const WGS84: u32 = 4326;
const WGS84_3D: u16 = 4979;
/// GeoTIFF 1.0 gave vertical systems the codes of their ellipsoids and datums.
const OLD_ELLIPSOIDS: std::ops::RangeInclusive<u32> = 5001..=5033;
const OLD_DATUMS: std::ops::RangeInclusive<u32> = 5100..=5106;
/// Begins a citation that is well-known text, for a system that keys cannot describe.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// The three TIFF tags that together hold the keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub text: String,
}

impl GeoKeys {
    pub const DIRECTORY_TAG: u16 = 34735;
    pub const DOUBLES_TAG: u16 = 34736;
    pub const TEXT_TAG: u16 = 34737;

    /// The range in the tag that holds a key's value. A value in the directory itself is the range's start.
    fn entry(&self, key: u16, tag: u16) -> Option<std::ops::Range<usize>> {
        let entries = self.directory.as_chunks::<4>().0.get(1..)?;
        let &[.., count, first] = entries.iter().find(|entry| entry[0] == key && entry[1] == tag)?;
        Some(first.into()..usize::from(first) + usize::from(count))
    }

    fn short(&self, key: u16) -> Option<u16> {
        self.entry(key, 0).map(|range| range.start as u16).filter(|&value| value != 0)
    }

    fn code(&self, key: u16) -> Option<u32> {
        self.short(key).map(u32::from).filter(|code| database::CODES.contains(code))
    }

    fn numbers(&self, key: u16) -> &[f64] {
        let found = self.entry(key, Self::DOUBLES_TAG).and_then(|range| self.doubles.get(range));
        found.filter(|numbers| numbers.iter().all(|number| number.is_finite())).unwrap_or_default()
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key).first().copied()
    }

    fn citation(&self, key: u16) -> Option<String> {
        let range = self.entry(key, Self::TEXT_TAG)?;
        let bytes = self.text.as_bytes().get(range.start..range.end.min(self.text.len()))?;
        let text = String::from_utf8_lossy(bytes).trim_end_matches(['|', '\0']).replace(char::is_control, " ");
        Some(text).filter(|text| !text.is_empty())
    }

    /// Whether whole raster coordinates name a pixel's centre rather than its corner.
    pub fn pixel_is_point(&self) -> bool {
        self.short(RASTER) == Some(PIXEL_IS_POINT)
    }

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

    /// Whether keys can describe this vertical system. One without a code can only count upward, in a unit with a code.
    pub fn can_hold(vertical: &VerticalCrs) -> bool {
        vertical.epsg.is_some()
            || (!vertical.downward && vertical.metres.is_none_or(|metres| length_of(metres).is_some()))
    }

    /// The keys for an identified system, in which a pixel is an area.
    pub fn of(crs: &Crs) -> Self {
        let mut keys = Builder::default();
        keys.short(RASTER, PIXEL_IS_AREA);
        match &crs.horizontal {
            Some(HorizontalCrs::Geographic(system)) => {
                keys.short(MODEL, MODEL_GEOGRAPHIC);
                keys.geographic(system);
            }
            Some(HorizontalCrs::Projected(system)) => keys.projected(system, crs),
            None => {}
        }
        if let Some(vertical) = &crs.vertical {
            keys.vertical(vertical, crs.horizontal.as_ref().and_then(HorizontalCrs::epsg));
        }
        keys.finish()
    }
}

#[derive(Default)]
struct Builder {
    /// For each key its tag, count, and value or index.
    entries: BTreeMap<u16, [u16; 3]>,
    keys: GeoKeys,
}

impl Builder {
    fn short(&mut self, key: u16, value: u16) {
        self.entries.insert(key, [0, 1, value]);
    }

    /// Returns whether there is a code that fits.
    fn code(&mut self, key: u16, code: Option<u32>) -> bool {
        let code = code.filter(|code| database::CODES.contains(code));
        self.short(key, code.map_or(USER_DEFINED, |code| code as u16));
        code.is_some()
    }

    fn numbers(&mut self, key: u16, numbers: &[f64]) {
        self.entries.insert(key, [GeoKeys::DOUBLES_TAG, numbers.len() as u16, self.keys.doubles.len() as u16]);
        self.keys.doubles.extend(numbers);
    }

    fn citation(&mut self, key: u16, text: &str) {
        const MOST_LETTERS: usize = 10_000;
        let ascii = |letter: char| if letter == ' ' || letter.is_ascii_graphic() { letter } else { '_' };
        let text: String = text.chars().take(MOST_LETTERS).map(ascii).chain(['|']).collect();
        self.entries.insert(key, [GeoKeys::TEXT_TAG, text.len() as u16, self.keys.text.len() as u16]);
        self.keys.text += &text;
    }

    fn geographic(&mut self, system: &GeographicCrs) {
        match system.degrees {
            1.0 => self.short(ANGULAR_UNIT, UNIT_DEGREE),
            GRAD => self.short(ANGULAR_UNIT, UNIT_GRAD),
            degrees => {
                self.short(ANGULAR_UNIT, USER_DEFINED);
                self.numbers(ANGULAR_UNIT_SIZE, &[degrees * DEGREE]);
            }
        }
        if self.code(GEOGRAPHIC, system.epsg) && system.epsg.and_then(GeographicCrs::from_epsg).is_some() {
            return;
        }
        self.citation(GEOGRAPHIC_CITATION, &format!("GCS Name = {}|Datum = {}|", system.name, system.datum));
        self.code(DATUM, system.datum_epsg);
        self.short(ELLIPSOID, USER_DEFINED);
        let Ellipsoid { semi_major, inverse_flattening } = system.ellipsoid;
        self.numbers(SEMI_MAJOR, &[semi_major]);
        if inverse_flattening == 0.0 {
            self.numbers(SEMI_MINOR, &[semi_major]);
        } else {
            self.numbers(INVERSE_FLATTENING, &[inverse_flattening]);
        }
        self.numbers(MERIDIAN_LONGITUDE, &[system.prime_meridian / system.degrees]);
        if !system.to_wgs84.is_empty() {
            self.numbers(TO_WGS84, &system.to_wgs84);
        }
    }

    fn projected(&mut self, system: &ProjectedCrs, whole: &Crs) {
        self.short(MODEL, MODEL_PROJECTED);
        let is_coded = self.code(PROJECTED, system.epsg);
        match system.metres.map(|metres| (metres, length_of(metres))) {
            Some((_, Some(unit))) => self.short(LINEAR_UNIT, unit.epsg),
            Some((metres, None)) if !is_coded => {
                self.short(LINEAR_UNIT, USER_DEFINED);
                self.numbers(LINEAR_UNIT_SIZE, &[metres]);
            }
            _ => {}
        }
        if is_coded {
            return;
        }
        let projection = system.projection.as_ref().filter(|projection| projection.method.geotiff != 0);
        let Some((base, projection)) = system.base.as_ref().zip(projection) else {
            self.short(MODEL, USER_DEFINED);
            return self
                .citation(PROJECTED_CITATION, &format!("{WKT_PREFIX}{}", whole.wkt_as_stated().replace('|', " ")));
        };
        self.citation(CITATION, &system.name);
        self.geographic(base);
        self.short(CONVERSION, USER_DEFINED);
        self.short(METHOD, projection.method.geotiff);
        for &(parameter, _, key) in projection.method.slots {
            let factor = parameter.key_factor(base.degrees, system.metres.unwrap_or(1.0));
            self.numbers(key, &[projection.value(parameter) / factor]);
        }
    }

    fn vertical(&mut self, system: &VerticalCrs, horizontal: Option<u32>) {
        if system.is_ellipsoidal() && horizontal == Some(WGS84) && system.metres == Some(1.0) {
            return self.short(VERTICAL, WGS84_3D);
        }
        if !self.code(VERTICAL, system.epsg) {
            self.citation(VERTICAL_CITATION, &format!("{} height", system.datum));
            self.code(VERTICAL_DATUM, system.datum_epsg);
        }
        if let Some(unit) = system.metres.and_then(length_of) {
            self.short(VERTICAL_UNIT, unit.epsg);
        }
    }

    /// GDAL reports a vertical system only from version 1.1 on.
    fn finish(self) -> GeoKeys {
        let head = [1, 1, u16::from(self.entries.contains_key(&VERTICAL)), self.entries.len() as u16];
        let entries = self.entries.into_iter().flat_map(|(key, [tag, count, value])| [key, tag, count, value]);
        GeoKeys { directory: head.into_iter().chain(entries).collect(), ..self.keys }
    }
}
