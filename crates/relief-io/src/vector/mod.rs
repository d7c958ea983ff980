//! Lines and polygons: breaklines and boundaries are read, and contours written.

mod contours;
mod dxf;
mod geojson;
mod shapefile;

use std::path::Path;

pub use contours::CONTOUR_EXTENSIONS;
use relief::geom::{Aabb, Vec3};

use crate::bytes::Bytes;
use crate::georeference::{Context, Conversion, Stored, is_lonlat};
use crate::text::quote;
use crate::{Error, Format, Metadata, Result};

/// A line or a polygon of a drawing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Linework {
    /// What its file calls it; empty if nothing.
    pub name: String,
    /// The layer that it is on; empty if none.
    pub layer: String,
    /// The line, or a polygon's outer ring. A closed one ends with its first point. z is NaN if it has no heights.
    pub points: Vec<Vec3>,
    /// The rings of a polygon's holes; `None` if it is a line, even a closed one.
    pub holes: Option<Vec<Vec<Vec3>>>,
}

impl From<Vec<Vec3>> for Linework {
    fn from(points: Vec<Vec3>) -> Self {
        Self { points, ..Self::default() }
    }
}

impl Linework {
    /// Its line, or all its rings.
    pub fn lines(&self) -> impl Iterator<Item = &Vec<Vec3>> {
        std::iter::once(&self.points).chain(self.holes.iter().flatten())
    }
}

/// A file's lines as it has them.
#[derive(Default)]
struct RawLines {
    items: Vec<Linework>,
    /// The system that it names.
    stored: Option<Stored>,
    /// What Relief cannot follow, as its layer and its kind.
    unread: Vec<(String, &'static str)>,
}

/// Which lines of a file are wanted, and where.
#[derive(Clone, Copy, Debug)]
pub struct LineSelection<'a> {
    /// Only those on these layers, if there are any.
    pub layers: &'a [String],
    /// The option that names those, for messages. If it is empty the file is only described, and nothing is refused.
    pub option: &'a str,
    /// The box around the terrain that they belong to, which tells what coordinates a file is in that names no system.
    pub terrain: Aabb,
}

pub(crate) fn read(
    bytes: Bytes,
    path: Option<&Path>,
    selection: LineSelection,
    context: &Context,
    metadata: &mut Metadata,
) -> Result<Vec<Linework>> {
    let RawLines { mut items, stored, mut unread } = match metadata.format {
        Format::GeoJson => geojson::read(bytes)?,
        Format::Dxf => dxf::read(bytes)?,
        _ => shapefile::read(bytes, path)?,
    };
    let is_named = |layer: &str, wanted: &str| layer.to_lowercase() == wanted.to_lowercase();
    // A file without layers is all one.
    if !selection.layers.is_empty() && items.iter().any(|item| !item.layer.is_empty()) {
        let is_wanted = |layer: &str| selection.layers.iter().any(|wanted| is_named(layer, wanted));
        let mut layers: Vec<String> = items.iter().map(|item| quote(item.layer.as_bytes())).collect();
        layers.sort();
        layers.dedup();
        items.retain(|item| is_wanted(&item.layer));
        unread.retain(|(layer, _)| is_wanted(layer));
        if items.is_empty() && unread.is_empty() {
            return Err(Error::new(
                format!("`{}` names none of its layers with lines, {}", selection.option, layers.join(", ")),
                "name one of those",
            ));
        }
        // It may be a layer of another file.
        for wanted in selection.layers.iter().filter(|wanted| !items.iter().any(|item| is_named(&item.layer, wanted))) {
            metadata.warn(format!("it shows no lines on the layer {}", quote(wanted.as_bytes())));
        }
    }
    if let Some((layer, kind)) = unread.first().filter(|_| !selection.option.is_empty()) {
        let cause = format!("the layer {} has {kind}, which is not read", quote(layer.as_bytes()));
        return Err(Error::new(
            cause,
            format!("turn it into polylines, or choose other layers with `{}`", selection.option),
        ));
    }
    items.retain(|item| item.points.len() > 1);
    let points = || items.iter().flat_map(Linework::lines).flatten();
    if items.is_empty() {
        return Err(Error::new("it holds no lines or polygons", "check what was selected when it was exported"));
    } else if !points().all(|point| point.x.is_finite() && point.y.is_finite() && !point.z.is_infinite()) {
        return Err(Error::damaged("a coordinate is not finite"));
    }
    metadata.read = points().count() as u64;
    let own = Aabb::around(points().map(|&point| Vec3 { z: 0.0, ..point }));

    let context = context.for_lines();
    let stored = stored.unwrap_or_else(|| likely_system(own, selection.terrain, &context, metadata));
    if context.needs_origin(&stored) {
        let cause = "it holds longitudes and latitudes, but the terrain is not placed by them";
        return Err(Error::new(cause, "name the terrain's system as `crs`, or give the lines in its coordinates"));
    }
    let conversion = Conversion::new(&stored, &context, metadata, || None)?;
    for Linework { points, holes, .. } in &mut items {
        for point in holes.iter_mut().flatten().flatten().chain(points) {
            let has_height = !point.z.is_nan();
            *point = conversion.apply(Vec3 { z: if has_height { point.z } else { 0.0 }, ..*point })?;
            metadata.bounds = metadata.bounds.including(*point);
            point.z = if has_height { point.z } else { f64::NAN };
        }
    }
    Ok(items)
}

/// The system in which lines that name none lie on the terrain: degrees, the working one, or that of the terrain's own
/// file. If there is none, they are taken as they are.
fn likely_system(own: Aabb, terrain: Aabb, context: &Context, metadata: &Metadata) -> Stored {
    let lands = |stored: &Stored| {
        let conversion = Conversion::new(stored, context, &mut metadata.clone(), || None).ok()?;
        let corners = own.corners().map(|corner| conversion.position([corner.x, corner.y]).ok());
        let placed = Aabb::around(corners.into_iter().flatten().map(|[x, y]| Vec3::new(x, y, terrain.center().z)));
        placed.overlaps(terrain.grown(terrain.size().length())).then_some(())
    };
    let may_be_degrees = [own.min, own.max].iter().all(|corner| is_lonlat([corner.x, corner.y]));
    let degrees = may_be_degrees.then(|| Stored { degrees: true, ..Stored::default() });
    let systems = degrees.into_iter().chain([Stored::default()]).chain(context.first_system());
    systems
        .filter(|_| context.is_placed() && !terrain.is_empty())
        .find(|stored| lands(stored).is_some())
        .unwrap_or_default()
}
