//! The `.prj` files of ArcInfo, which ArcGIS still writes beside ASCII grids: lines such as `Projection UTM`.

use super::geographic::GeographicCrs;
use super::method::{self, Method, Parameter};
use super::projected::ProjectedCrs;
use super::projection::{Given, Projection};
use super::system::{HorizontalCrs, Statement};
use super::unit::length_named;

impl Statement {
    /// Geographic systems and UTM zones are understood. Any other is known only by its words, and by its unit.
    pub fn from_arcinfo(text: &str) -> Option<Self> {
        let value = |key: &str| {
            let mut lines = text.split(['\n', '\r']).map(str::split_whitespace);
            lines
                .find_map(|mut words| words.next()?.eq_ignore_ascii_case(key).then(|| words.next())?)
                .map(str::to_uppercase)
        };
        // ArcInfo's feet are US survey feet.
        let length = |key: &str| value(key).and_then(|name| length_named(if name == "FEET" { "ftUS" } else { &name }));
        let kind = value("Projection")?;
        let datum = value("Datum").and_then(|name| proj_core::lookup_datum_code_for_name(&name));
        let base = datum.and_then(GeographicCrs::of_datum);
        let mut statement = Self { degrees: kind == "GEOGRAPHIC", ..Self::default() };
        if statement.degrees {
            statement.horizontal = base.map(HorizontalCrs::Geographic);
        } else {
            let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let shifts = ["Xshift", "Yshift"].map(|key| value(key).and_then(|shift| shift.parse().ok()).unwrap_or(0.0));
            let zone = value("Zone").filter(|_| kind == "UTM").and_then(|zone| zone.parse().ok());
            let system = match base.zip(zone.and_then(|zone| utm(zone, shifts))) {
                Some((base, projection)) => ProjectedCrs::new(name, base, projection),
                None => ProjectedCrs { name, ..ProjectedCrs::default() },
            };
            statement.horizontal = Some(HorizontalCrs::Projected(system));
            statement = statement.in_unit(length("Units"));
        }
        Some(length("Zunits").into_iter().fold(statement, Self::with_height_unit))
    }
}

/// The south has negative zones, or else a shift of 10,000 km.
fn utm(zone: i32, [east, north]: [f64; 2]) -> Option<Projection> {
    let mut given = Given::default();
    given[Parameter::Longitude as usize] = Some(6.0 * f64::from(zone).abs() - 183.0);
    given[Parameter::Scale as usize] = Some(0.9996);
    given[Parameter::Easting as usize] = Some(500_000.0 + east);
    given[Parameter::Northing as usize] = Some(if zone < 0 { 1e7 } else { north });
    Projection::new(Method::named(method::TRANSVERSE_MERCATOR)?, given)
        .filter(|_| (1..=60).contains(&zone.unsigned_abs()))
}
