//! What coordinates mean, and the notes in which meshes record it.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use relief::geom::Vec3;

use super::crs::{Crs, HorizontalCrs, Statement, VerticalCrs};
use super::extent::is_lonlat;
use super::space::{LocalPlane, PlaneKind, Space};
use super::stored::Stored;
use super::unit::Unit;

/// Letters of well-known text in one note: some PLY readers fail on long lines.
const NOTE_LETTERS: usize = 100;
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

/// What coordinates mean, as far as that is known. Readers give it and writers store it.
///
/// Heights count upward in the unit of x and y, whatever the unit and direction of the vertical system.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Georeference {
    /// The unit of length.
    pub unit: Option<Unit>,
    /// The reference system. Beside an origin it is the geographic one, and if missing WGS 84.
    pub crs: Option<Crs>,
    /// The longitude and latitude of x = 0, y = 0, if x and y are metres east and north of it.
    pub origin: Option<[f64; 2]>,
    pub(super) plane_kind: PlaneKind,
}

impl Georeference {
    pub(super) fn new(space: &Space, metres: Option<f64>, vertical: Option<VerticalCrs>) -> Self {
        let unit = match space {
            Space::Degrees(base) => base.as_ref().is_none_or(|base| base.degrees == 1.0).then_some(Unit::Degree),
            _ => metres.and_then(Unit::of_length),
        };
        Self {
            unit,
            crs: Some(Crs { horizontal: space.horizontal(), vertical }).filter(|crs| !crs.is_empty()),
            origin: space.plane().map(|plane| plane.origin),
            plane_kind: space.plane().map(|plane| plane.kind).unwrap_or_default(),
        }
    }

    pub(super) fn space(&self) -> Space {
        let horizontal = self.crs.as_ref().and_then(|crs| crs.horizontal.clone());
        let plane = self.origin.map(|origin| LocalPlane { origin, kind: self.plane_kind });
        Space::new(horizontal, self.unit == Some(Unit::Degree), plane)
    }

    /// Whether it says where on Earth x and y lie.
    pub fn is_placed(&self) -> bool {
        self.space() != Space::Unstated
    }

    /// Metres in the unit of length, which may be one that [`Unit`] has no name for.
    pub fn metres(&self) -> Option<f64> {
        let of_system = || match &self.crs.as_ref()?.horizontal {
            Some(HorizontalCrs::Projected(system)) => system.metres,
            _ => None,
        };
        self.unit.and_then(Unit::metres).or_else(of_system).or(self.origin.map(|_| 1.0))
    }

    /// Short `key=value` words of plain ASCII, for the comments of any format, the most needed first.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.origin_note());
        notes.extend(self.unit.map(|unit| format!("unit={unit}")));
        let Some(mut crs) = self.crs.clone() else { return notes };
        crs.vertical =
            crs.vertical.map(|system| self.metres().map_or(system.clone(), |metres| system.heights_in(metres)));
        let crs = crs.identified();
        let codes = [crs.horizontal.as_ref().map(HorizontalCrs::epsg), crs.vertical.as_ref().map(|system| system.epsg)];
        notes.extend(codes[0].flatten().map(|code| format!("epsg={code}")));
        notes.extend(codes[1].flatten().map(|code| format!("vertical={code}")));
        if codes.contains(&Some(None)) || codes[0].flatten().is_some_and(|code| Statement::from_epsg(code).is_none()) {
            let letters: Vec<char> = crs.wkt_as_stated().chars().collect();
            let pieces = letters.chunks(NOTE_LETTERS).map(String::from_iter);
            notes.extend(pieces.map(|piece| format!("wkt={}", utf8_percent_encode(&piece, ESCAPED))));
        }
        notes
    }

    /// The key tells the projection, so that no cut can part the two.
    pub(crate) fn origin_note(&self) -> Option<String> {
        let key = if self.plane_kind == PlaneKind::Stereographic { "center" } else { "origin" };
        self.origin.map(|[lon, lat]| format!("{key}={lon},{lat}"))
    }

    /// The one whose [`notes`](Self::notes) these are.
    pub fn from_notes(notes: &[String]) -> Self {
        let mut read = Notes::default();
        read.read_comment(&format!("relief {}", notes.join(" ")));
        Stored::from(read).georeference()
    }
}

/// The notes that have been read from a file's comments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    unit: Option<Unit>,
    plane: Option<LocalPlane>,
    epsg: Option<u32>,
    vertical: Option<u32>,
    wkt: String,
}

impl Notes {
    /// Takes in a comment, if it is `relief` followed by notes. Returns the offset, if it gives one.
    pub fn read_comment(&mut self, comment: &str) -> Option<Vec3> {
        let mut offset = None;
        let notes = comment.trim().strip_prefix("relief ").unwrap_or_default().split_whitespace();
        for (key, value) in notes.filter_map(|note| note.split_once('=')) {
            let plane = |kind| {
                parse_numbers(value).filter(|&origin| is_lonlat(origin)).map(|origin| LocalPlane { origin, kind })
            };
            match key {
                "unit" => self.unit = Unit::ALL.into_iter().find(|unit| unit.symbol() == value),
                "center" => self.plane = plane(PlaneKind::Stereographic),
                "origin" => self.plane = plane(PlaneKind::Equirectangular),
                "epsg" => self.epsg = value.parse().ok(),
                "vertical" => self.vertical = value.parse().ok(),
                "wkt" => self.wkt += &crate::text::unescape(value),
                "offset" => offset = parse_numbers(value).map(Vec3::from),
                _ => {}
            }
        }
        offset
    }
}

impl From<Notes> for Stored {
    fn from(notes: Notes) -> Self {
        let coded = |code: Option<u32>| code.and_then(Statement::from_epsg).unwrap_or_default();
        let written = Statement::from_wkt(&notes.wkt).or(notes.epsg.map(Statement::withdrawn)).unwrap_or_default();
        let metres = notes.unit.and_then(Unit::metres);
        let mut statement = coded(notes.epsg).or(coded(notes.vertical)).or(written).in_unit(metres);
        statement.degrees |= notes.unit == Some(Unit::Degree);
        let stored = Self { plane: notes.plane, ..Self::with_plain_heights(statement) };
        if notes.plane.is_some() { Self { degrees: false, horizontal: Some(1.0), ..stored } } else { stored }
    }
}

impl Stored {
    /// What its coordinates mean if they are left as they are.
    pub(super) fn georeference(&self) -> Georeference {
        Georeference::new(&self.space(), self.horizontal, self.crs.as_ref().and_then(|crs| crs.vertical.clone()))
    }
}

fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |word: &str| word.parse().ok().filter(|value: &f64| value.is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}
