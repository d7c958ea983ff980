//! Units of length and angle by their names and codes.

/// Radians in a degree, and degrees in a grad.
pub(super) const DEGREE: f64 = std::f64::consts::PI / 180.0;
pub(super) const GRAD: f64 = 0.9;

/// A unit that files name without giving its size. Any other comes with its size, or from the database.
pub(crate) struct Length {
    pub epsg: u16,
    pub metres: f64,
    /// EPSG's name, then other spellings.
    pub names: &'static [&'static str],
}

const US_FOOT_NAMES: &[&str] =
    &["US survey foot", "US survey feet", "Foot_US", "feet US", "US foot", "US feet", "ftUS", "US-ft", "survey feet"];

static LENGTHS: [Length; 7] = [
    Length { epsg: 9001, metres: 1.0, names: &["metre", "metres", "meter", "meters", "m"] },
    Length { epsg: 9002, metres: 0.3048, names: &["foot", "feet", "ft", "international foot", "international feet"] },
    Length { epsg: 9003, metres: 1200.0 / 3937.0, names: US_FOOT_NAMES },
    Length { epsg: 9014, metres: 1.8288, names: &["fathom", "fathoms"] },
    Length { epsg: 9036, metres: 1000.0, names: &["kilometre", "kilometres", "kilometer", "kilometers", "km"] },
    Length { epsg: 1033, metres: 0.01, names: &["centimetre", "centimetres", "centimeter", "centimeters", "cm"] },
    Length { epsg: 1025, metres: 0.001, names: &["millimetre", "millimetres", "millimeter", "millimeters", "mm"] },
];

/// Whether two sizes are those of one unit. The two feet differ by two parts in a million, and the foot of 1936 from
/// the US survey foot by less than a quarter of that.
pub(crate) fn is_same_length(first: f64, second: f64) -> bool {
    (first / second - 1.0).abs() < 2e-7
}

/// The same where a file's "ft" may be either foot.
pub(crate) fn may_be_same_length(first: f64, second: f64) -> bool {
    (first / second - 1.0).abs() < 1e-5
}

pub(crate) fn length_of(metres: f64) -> Option<&'static Length> {
    LENGTHS.iter().find(|unit| is_same_length(unit.metres, metres))
}

pub(super) fn length_coded(epsg: u16) -> Option<f64> {
    LENGTHS.iter().find(|unit| unit.epsg == epsg).map(|unit| unit.metres)
}

/// Metres in the unit of this name, in any case and with any marks between its words.
pub(crate) fn length_named(name: &str) -> Option<f64> {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
    }
    let is_meant = |unit: &&Length| unit.names.iter().any(|own| letters(own).eq(letters(name)));
    LENGTHS.iter().find(is_meant).map(|unit| unit.metres)
}

/// Degrees in a unit of so many radians, which files round to as few as four digits.
pub(super) fn degrees_in(radians: f64) -> f64 {
    let degrees = radians / DEGREE;
    [1.0, GRAD].into_iter().find(|known| (degrees / known - 1.0).abs() < 1e-3).unwrap_or(degrees)
}
