//! The lines and polygons of GeoJSON, with the `crs` member of its first specification, which GIS programs still write.

use geojson::{Feature, GeoJson, Geometry, GeometryValue, JsonObject, Position};
use relief::geom::Vec3;

use super::{Linework, RawLines};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::{Statement, Stored};
use crate::text::quote;
use crate::{Error, Result, decode_text};

pub(super) fn read(mut bytes: Bytes) -> Result<RawLines> {
    let text = decode_text(bytes.take_all()?);
    let (features, members) = match guarded("GeoJSON", || text.parse::<GeoJson>())? {
        GeoJson::FeatureCollection(collection) => (collection.features, collection.foreign_members),
        GeoJson::Feature(feature) => (vec![feature.clone()], feature.foreign_members),
        GeoJson::Geometry(geometry) => (vec![Feature::from(geometry.clone())], geometry.foreign_members),
    };
    let mut lines = RawLines { stored: system(members)?, ..RawLines::default() };
    for Feature { geometry, properties, .. } in features {
        let property = |key: &str| {
            properties.iter().flatten().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value)
        };
        let text = |key: &str| match property(key) {
            Some(serde_json::Value::String(text)) => text.clone(),
            other => other.filter(|value| value.is_number()).map(ToString::to_string).unwrap_or_default(),
        };
        let blank = Linework { name: text("name"), layer: text("layer"), ..Linework::default() };
        let elevation = property("elevation").and_then(|value| value.as_f64()).unwrap_or(f64::NAN);
        geometry.iter().try_for_each(|geometry| add(&mut lines.items, geometry, &blank, elevation))?;
    }
    Ok(lines)
}

fn system(members: Option<JsonObject>) -> Result<Option<Stored>> {
    let Some(crs) = members.as_ref().and_then(|members| members.get("crs")).filter(|crs| !crs.is_null()) else {
        return Ok(None);
    };
    let properties = &crs["properties"];
    let name = properties["name"].as_str().map_or_else(|| properties["code"].to_string(), str::to_owned);
    let upper = name.to_uppercase();
    // As in urn:ogc:def:crs:EPSG::25833, or urn:ogc:def:crs,crs:EPSG::25833,crs:EPSG::5941 with heights.
    let codes = upper.split(',').filter(|part| part.contains("EPSG")).filter_map(|part| part.rsplit([':', '/']).next());
    let spelled = match () {
        () if upper.ends_with("CRS84") => "4326".to_owned(),
        () if upper.starts_with("URN:") || upper.starts_with("HTTP") => codes.collect::<Vec<_>>().join("+"),
        () => name.clone(),
    };
    let statement = Statement::parse(&spelled).ok_or_else(|| {
        Error::new(
            format!("its system {} is not known", quote(name.as_bytes())),
            "export it in one that has an EPSG code",
        )
    })?;
    Ok(Some(statement.into()))
}

/// Appends a geometry's lines as copies of `blank`. Positions without a height are at `elevation`.
fn add(items: &mut Vec<Linework>, geometry: &Geometry, blank: &Linework, elevation: f64) -> Result<()> {
    let point = |position: &Position| match *position.as_slice() {
        [x, y] => Ok(Vec3::new(x, y, elevation)),
        [x, y, z, ..] => Ok(Vec3::new(x, y, z)),
        _ => Err(Error::damaged("a position has fewer than two numbers")),
    };
    let points = |line: &Vec<Position>| line.iter().map(point).collect::<Result<Vec<Vec3>>>();
    let line = |line: &Vec<Position>| Ok(Linework { points: points(line)?, ..blank.clone() });
    let polygon = |rings: &Vec<Vec<Position>>| {
        let mut rings = rings.iter().map(|ring| {
            // Some programs leave out the last position, which repeats the first.
            let mut points = points(ring)?;
            points.extend(points.first().copied().filter(|_| ring.first() != ring.last()));
            Ok::<_, Error>(points)
        });
        Ok(Linework {
            points: rings.next().transpose()?.unwrap_or_default(),
            holes: Some(rings.collect::<Result<_>>()?),
            ..blank.clone()
        })
    };
    let found: Result<Vec<Linework>> = match &geometry.value {
        GeometryValue::LineString { coordinates } => [coordinates].into_iter().map(line).collect(),
        GeometryValue::MultiLineString { coordinates } => coordinates.iter().map(line).collect(),
        GeometryValue::Polygon { coordinates } => [coordinates].into_iter().map(polygon).collect(),
        GeometryValue::MultiPolygon { coordinates } => coordinates.iter().map(polygon).collect(),
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().try_for_each(|part| add(items, part, blank, elevation));
        }
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => return Ok(()),
    };
    items.extend(found?);
    Ok(())
}
