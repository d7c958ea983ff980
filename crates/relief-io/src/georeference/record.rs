use std::fmt::{self, Write};

use relief::geom::Vec3;

use super::Crs;

/// The unit of x and y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// `m`
    Metre,
    /// `ft`: 0.3048 m.
    Foot,
    /// `us-ft`: 1200/3937 m.
    UsFoot,
    /// `deg` of longitude and latitude.
    Degree,
}

impl Unit {
    const ALL: [Self; 4] = [Self::Metre, Self::Foot, Self::UsFoot, Self::Degree];

    /// The short name that results and files use.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metre => "m",
            Self::Foot => "ft",
            Self::UsFoot => "us-ft",
            Self::Degree => "deg",
        }
    }

    /// Its length in metres, which a degree does not have.
    pub fn metres(self) -> Option<f64> {
        match self {
            Self::Metre => Some(1.0),
            Self::Foot => Some(0.3048),
            Self::UsFoot => Some(1200.0 / 3937.0),
            Self::Degree => None,
        }
    }

    /// The two feet differ by two parts in a million, so the match must be closer than that.
    pub(crate) fn of_length(metres: f64) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.metres().is_some_and(|own| (metres / own - 1.0).abs() < 5e-7))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

/// What coordinates mean, as far as that is known. Readers give it and writers store it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Georeference {
    /// The unit of length.
    pub unit: Option<Unit>,
    /// The reference system.
    pub crs: Option<Crs>,
    /// The longitude and latitude of x = 0, y = 0, if x and y are metres east and north of it.
    pub origin: Option<[f64; 2]>,
}

impl Georeference {
    /// A name for the horizontal system that is equal for inputs which can be laid over each other.
    pub(crate) fn system(&self) -> Option<String> {
        if self.origin.is_some() { Some("longitude and latitude".into()) } else { self.crs.as_ref()?.name() }
    }

    /// Short `key=value` words of plain ASCII, for the comments of any format.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        notes.extend(self.origin.map(|[lon, lat]| format!("origin={lon},{lat}")));
        notes.extend(self.unit.map(|unit| format!("unit={unit}")));
        if let Some(crs) = &self.crs {
            notes.extend(crs.epsg.map(|code| format!("epsg={code}")));
            // Some PLY readers fail on long lines.
            let letters: Vec<char> = crs.wkt.iter().flat_map(|wkt| wkt.chars()).collect();
            notes.extend(letters.chunks(100).map(|piece| format!("wkt={}", escape(&String::from_iter(piece)))));
        }
        notes
    }

    /// Takes in a comment, if it is `relief` followed by some of [`Self::notes`]. Returns the offset, if it gives one.
    pub(crate) fn read_comment(&mut self, comment: &str) -> Option<Vec3> {
        let mut offset = None;
        let notes = comment.trim().strip_prefix("relief ").unwrap_or_default().split_whitespace();
        for (key, value) in notes.filter_map(|note| note.split_once('=')) {
            match key {
                "unit" => self.unit = Unit::ALL.into_iter().find(|unit| unit.symbol() == value),
                "origin" => self.origin = parse_numbers(value).filter(|&origin| super::is_lonlat(origin)),
                "epsg" => self.crs.get_or_insert_default().epsg = value.parse().ok(),
                "wkt" => *self.crs.get_or_insert_default().wkt.get_or_insert_default() += &crate::text::unescape(value),
                "offset" => offset = parse_numbers(value).map(Vec3::from),
                _ => {}
            }
        }
        offset
    }
}

fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |word: &str| word.parse().ok().filter(|value: &f64| value.is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn escape(text: &str) -> String {
    text.bytes().fold(String::new(), |mut escaped, byte| {
        if byte.is_ascii_graphic() && byte != b'%' {
            escaped.push(byte.into());
        } else {
            write!(escaped, "%{byte:02X}").expect("a string takes any text");
        }
        escaped
    })
}
