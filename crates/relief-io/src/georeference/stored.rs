//! What a file says about its own coordinates.

use relief::geom::Vec3;

use super::crs::{Crs, GeoKeys, GeographicCrs, HorizontalCrs, Statement, may_be_same_length};
use super::extent::Extent;
use super::space::{LocalPlane, Space};

const FOOT: f64 = 0.3048;

#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub degrees: bool,
    /// Metres in a unit of x and y.
    pub horizontal: Option<f64>,
    /// Metres in a unit of z, if the file states it apart.
    pub vertical: Option<f64>,
    pub crs: Option<Crs>,
    /// The plane that x and y lie in. If they are degrees, the one that Relief made them from.
    pub plane: Option<LocalPlane>,
    pub y_up: bool,
    pub downward: bool,
    /// What is amiss with the system that it states.
    pub warning: Option<String>,
}

impl From<Statement> for Stored {
    fn from(statement: Statement) -> Self {
        let warning = match &statement.horizontal {
            Some(HorizontalCrs::Projected(system)) if system.metres.is_none() => {
                Some(format!("the unit of its system, \"{}\", is not known", system.name))
            }
            _ => None,
        };
        Self {
            degrees: statement.is_geographic(),
            horizontal: statement.horizontal_unit(),
            vertical: statement.vertical.as_ref().and_then(|system| system.metres),
            downward: statement.vertical.as_ref().is_some_and(|system| system.downward),
            crs: statement.crs(),
            warning,
            ..Self::default()
        }
    }
}

impl Stored {
    /// Longitudes and latitudes from a satellite receiver.
    pub fn wgs84() -> Self {
        Statement { horizontal: Some(HorizontalCrs::Geographic(GeographicCrs::wgs84())), ..Statement::default() }.into()
    }

    /// For a format that is in metres with z up, whatever the unit of the system that it may name.
    pub fn in_metres(system: Option<&str>) -> Self {
        let crs =
            system.and_then(Statement::parse).filter(|stated| !stated.is_geographic()).and_then(|stated| stated.crs());
        Self { horizontal: Some(1.0), crs, ..Self::default() }
    }

    /// What keys and well-known text say. Where both speak, the keys win unless `text_first`.
    pub fn from_system(keys: Option<GeoKeys>, wkt: Option<String>, text_first: bool) -> Self {
        // Some writers put an empty pair of quotes.
        let wkt = wkt.filter(|text| text.contains(char::is_alphanumeric));
        let from_text = wkt.as_deref().map(Statement::parse);
        let is_damaged = matches!(from_text, Some(None));
        let from_text = from_text.flatten().unwrap_or_default();
        let from_keys = keys.as_ref().map(GeoKeys::statement).unwrap_or_default();
        let mut stored = Self::from(if text_first { from_text.or(from_keys) } else { from_keys.or(from_text) });
        if is_damaged && stored.horizontal_crs().is_none() {
            stored.warning = Some("the text of its reference system is damaged, so it has none but `crs`".into());
        }
        stored
    }

    /// In this system, but with heights that count upward in the unit of x and y. A datum of depths is dropped, since
    /// the first release, which wrote such files, had not turned them over.
    pub fn with_plain_heights(mut statement: Statement) -> Self {
        statement.vertical = statement.vertical.filter(|system| !system.downward);
        Self { vertical: None, ..statement.into() }
    }

    /// Takes a unit of z that has only a name, in which "feet" may be either foot.
    pub fn set_height_unit(&mut self, metres: f64) {
        let stated =
            self.vertical.or(self.horizontal).filter(|&stated| metres == FOOT && may_be_same_length(stated, metres));
        self.vertical = stated.or(Some(metres));
    }

    pub fn horizontal_crs(&self) -> Option<&HorizontalCrs> {
        self.crs.as_ref()?.horizontal.as_ref()
    }

    pub(super) fn space(&self) -> Space {
        Space::new(self.horizontal_crs().cloned(), self.degrees, self.plane)
    }

    /// The middle of these points in plan.
    pub fn center_of(&self, points: &[Vec3]) -> Option<[f64; 2]> {
        let mut extent = Extent::default();
        points.iter().for_each(|&point| extent.include(&[upright(point, self.y_up)]));
        extent.center()
    }
}

/// A point with z up.
#[inline]
pub(crate) fn upright(point: Vec3, y_up: bool) -> Vec3 {
    if y_up { Vec3::new(point.x, 0.0 - point.z, point.y) } else { point }
}

/// The way back from [`upright`].
#[inline]
pub(crate) fn in_file_axes(point: Vec3, y_up: bool) -> Vec3 {
    if y_up { Vec3::new(point.x, point.z, 0.0 - point.y) } else { point }
}
