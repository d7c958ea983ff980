//! From a system to its keys.

use std::collections::BTreeMap;

use super::{
    ANGULAR_UNIT, ANGULAR_UNIT_SIZE, CITATION, CONVERSION, DATUM, ELLIPSOID, GEOGRAPHIC, GEOGRAPHIC_CITATION, GeoKeys,
    INVERSE_FLATTENING, LINEAR_UNIT, LINEAR_UNIT_SIZE, MERIDIAN_LONGITUDE, METHOD, MODEL, MODEL_GEOGRAPHIC,
    MODEL_PROJECTED, PIXEL_IS_AREA, PROJECTED, PROJECTED_CITATION, RASTER, SEMI_MAJOR, SEMI_MINOR, TO_WGS84,
    UNIT_DEGREE, UNIT_GRAD, USER_DEFINED, VERTICAL, VERTICAL_CITATION, VERTICAL_DATUM, VERTICAL_UNIT, WGS84, WGS84_3D,
    WKT_PREFIX,
};
use crate::georeference::crs::database;
use crate::georeference::crs::geographic::{Ellipsoid, GeographicCrs};
use crate::georeference::crs::projected::ProjectedCrs;
use crate::georeference::crs::system::{Crs, HorizontalCrs};
use crate::georeference::crs::unit::{DEGREE, GRAD, length_of};
use crate::georeference::crs::vertical::VerticalCrs;

impl GeoKeys {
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
