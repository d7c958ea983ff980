//! The lines and polygons of a shapefile, in the system of its `.prj` file.

use std::io::Cursor;
use std::path::Path;

use relief::geom::Vec3;
use shapefile::record::traits::HasXY;
use shapefile::{PointZ, PolygonRing, Shape, ShapeReader};

use super::{Linework, RawLines};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::Stored;
use crate::grid::sidecar::{beside, read_prj};
use crate::{Error, Result};

/// The bytes of the file's header, of a record's, and of a shape's type and box.
const HEADER: usize = 100;
const RECORD_HEADER: usize = 8;
const BEFORE_COUNTS: usize = 36;

/// The library takes memory for whatever a record's counts promise, so they are first held against its size.
fn check_counts(file: &[u8]) -> Option<()> {
    let mut rest = file.get(HEADER..)?;
    while let Some((&[.., a, b, c, d], after)) = rest.split_first_chunk::<RECORD_HEADER>() {
        let record;
        (record, rest) = after.split_at_checked(2 * u32::from_be_bytes([a, b, c, d]) as usize)?;
        let number = |at: usize| Some(u32::from_le_bytes(*record.get(at..)?.first_chunk()?) as usize);
        // Single points have no count, and several have one. Other shapes have two, and then their parts' starts.
        let counts = match number(0)? {
            0 | 1 | 11 | 21 => 0,
            8 | 18 | 28 => 1,
            _ => 2 + number(BEFORE_COUNTS)?,
        };
        let numbers = || (0..counts).map(|nth| number(BEFORE_COUNTS + 4 * nth));
        let fits = numbers().all(|number| number.is_some_and(|number| number < record.len()));
        (fits && numbers().skip(2).is_sorted() && numbers().skip(2).all(|start| start <= number(BEFORE_COUNTS + 4)))
            .then_some(())?;
    }
    Some(())
}

fn flat(point: &impl HasXY) -> Vec3 {
    Vec3::new(point.x(), point.y(), f64::NAN)
}

fn raised(point: &PointZ) -> Vec3 {
    Vec3::new(point.x, point.y, point.z)
}

fn lines<P>(parts: &[Vec<P>], point: fn(&P) -> Vec3) -> Vec<Linework> {
    parts.iter().map(|part| part.iter().map(point).collect::<Vec<_>>().into()).collect()
}

/// A polygon's rings come in any order, so only where one is outer is it sure whose the holes are. Others are left as
/// closed lines, which nest.
fn polygons<P>(rings: &[PolygonRing<P>], point: fn(&P) -> Vec3) -> Vec<Linework> {
    let points = |ring: &PolygonRing<P>| ring.points().iter().map(point).collect::<Vec<_>>();
    let (outer, holes): (Vec<_>, Vec<_>) = rings.iter().partition(|ring| matches!(ring, PolygonRing::Outer(_)));
    match outer[..] {
        [only] => vec![Linework { holes: Some(holes.into_iter().map(points).collect()), ..points(only).into() }],
        _ => rings.iter().map(|ring| points(ring).into()).collect(),
    }
}

pub(super) fn read(mut bytes: Bytes, path: Option<&Path>) -> Result<RawLines> {
    let whole = bytes.take_all()?;
    check_counts(whole).ok_or_else(|| Error::damaged("a shape's counts do not fit its size"))?;
    let whole = Cursor::new(whole);
    let shapes = guarded("shapefile", || ShapeReader::new(whole)?.read())?;
    let items = shapes.iter().flat_map(|shape| match shape {
        Shape::Polyline(line) => lines(line.parts(), flat),
        Shape::PolylineM(line) => lines(line.parts(), flat),
        Shape::PolylineZ(line) => lines(line.parts(), raised),
        Shape::Polygon(polygon) => polygons(polygon.rings(), flat),
        Shape::PolygonM(polygon) => polygons(polygon.rings(), flat),
        Shape::PolygonZ(polygon) => polygons(polygon.rings(), raised),
        _ => Vec::new(),
    });
    let prj = path.and_then(|path| beside(path, &["prj"])).map(|prj| read_prj(&prj)).transpose()?;
    let stored = prj.filter(|statement| statement.horizontal.is_some()).map(Stored::from);
    Ok(RawLines { items: items.collect(), stored, unread: Vec::new() })
}
