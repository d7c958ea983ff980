//! The keys of GeoTIFF 1.1, which LAS uses too, to and from a reference system.

mod read;
mod write;

use super::database;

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
}
