//! The lines and polygons of a shapefile, in the system of its `.prj` file.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use relief::geom::Vec3;
use shapefile::record::traits::HasXY;
use shapefile::{PointZ, PolygonRing, Shape, ShapeReader};

use super::{Linework, RawLines};
use crate::bytes::{Bytes, array_at};
use crate::error::guarded;
use crate::georeference::Stored;
use crate::grid::sidecar::{beside, read_prj};
use crate::text::name_of;
use crate::{Error, Result};

/// The bytes of the file's header, of a record's, and of a shape's type and box.
const HEADER: usize = 100;
const RECORD_HEADER: usize = 8;
const BEFORE_COUNTS: usize = 36;
/// Where the header has the file's length, in words of two bytes.
const LENGTH_AT: usize = 24;

/// The library takes memory for whatever a record's counts promise, so they are first held against its size.
fn check_counts(file: &[u8]) -> Option<()> {
    let mut rest = file.get(HEADER..)?;
    // It would stop at the stated length, and say nothing of shapes beyond.
    let length = 2 * u32::from_be_bytes(array_at(file, LENGTH_AT)) as usize;
    (file.len() < length + RECORD_HEADER).then_some(())?;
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

/// Which of the first `count` rows of a `.dbf` file are marked as deleted. An editor leaves their shapes until it packs
/// the file.
fn deleted_rows(table: &Path, count: usize) -> Result<Vec<bool>> {
    let mut file = BufReader::new(File::open(table)?);
    let mut head = [0; 12];
    if file.read_exact(&mut head).is_err() {
        return Ok(Vec::new());
    }
    let [header, row] = [8, 10].map(|at| i64::from(u16::from_le_bytes(array_at(&head, at))));
    file.seek_relative(header - head.len() as i64)?;
    let mut deleted = Vec::new();
    let mut mark = [0];
    while deleted.len() < count && row > 0 && file.read(&mut mark)? == 1 {
        deleted.push(mark == *b"*");
        file.seek_relative(row - 1)?;
    }
    Ok(deleted)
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
    let mut shapes = guarded("shapefile", || ShapeReader::new(whole)?.read())?;
    if let Some(table) = path.and_then(|path| beside(path, &["dbf"])) {
        let mut deleted =
            deleted_rows(&table, shapes.len()).map_err(|error| error.in_file(&name_of(&table)))?.into_iter();
        shapes.retain(|_| deleted.next() != Some(true));
    }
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
