//! The lines of a DXF drawing's model space, on layers that are switched on. Arcs become chords.

use std::f64::consts::{PI, TAU};

use dxf::entities::{Entity, EntityType};
use dxf::{Drawing, Point, Vector};
use relief::geom::Vec3;

use super::{Linework, RawLines};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::text::encoding_of;
use crate::{Error, Result};

/// A chord spans at most a degree of its arc, and so leaves it by under 0.004% of the radius.
const CHORD: f64 = PI / 180.0;
/// The end of a drawing lies within so many bytes of the file's.
const LAST_BYTES: usize = 256;

pub(super) fn read(mut bytes: Bytes) -> Result<RawLines> {
    let mut whole = bytes.take_all()?;
    if memchr::memmem::find(&whole[whole.len().saturating_sub(LAST_BYTES)..], b"EOF").is_none() {
        return Err(Error::cut_short("it lacks the EOF that ends a drawing"));
    }
    let encoding = encoding_of(whole);
    // Programs that write fixed columns pad their lines with blanks, which the library would take for a part of a name.
    let trimmed: Vec<u8>;
    if !whole.starts_with(b"AutoCAD Binary") {
        trimmed = whole.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect::<Vec<_>>().join(&b'\n');
        whole = &trimmed;
    }
    let drawing = guarded("DXF", || Drawing::load_with_encoding(&mut whole, encoding))?;
    let is_off = |name: &str| drawing.layers().any(|layer| !layer.is_layer_on && layer.name.eq_ignore_ascii_case(name));
    let has_lines = |name: &str| {
        let mut parts = drawing.blocks().filter(|block| block.name == name).flat_map(|block| &block.entities);
        // A symbol, such as a point's cross or a tree, is flat.
        parts.any(|part| course(part).is_some_and(|points| points.iter().any(|point| point.z != 0.0)))
    };
    let mut lines = RawLines::default();
    for entity in drawing.entities().filter(|entity| !entity.common.is_in_paper_space && !is_off(&entity.common.layer))
    {
        let layer = entity.common.layer.clone();
        match &entity.specific {
            EntityType::Spline(_) => lines.unread.push((layer, "a spline")),
            EntityType::Ellipse(_) => lines.unread.push((layer, "an ellipse")),
            EntityType::Insert(insert) if has_lines(&insert.name) => lines.unread.push((layer, "a block of 3D lines")),
            _ => lines.items.extend(course(entity).map(|points| Linework { layer, points, ..Linework::default() })),
        }
    }
    Ok(lines)
}

fn position(&Point { x, y, z }: &Point) -> Vec3 {
    Vec3::new(x, y, z)
}

fn course(entity: &Entity) -> Option<Vec<Vec3>> {
    let arc = |center: &Point, radius: f64, start: f64, sweep: f64| {
        [start, start + sweep / 2.0, start + sweep]
            .map(|angle| (position(center) + Vec3::new(angle.cos(), angle.sin(), 0.0) * radius, (sweep / 8.0).tan()))
    };
    Some(match &entity.specific {
        EntityType::Line(line) => vec![position(&line.p1), position(&line.p2)],
        EntityType::LwPolyline(line) => {
            let corners = line.vertices.iter().map(|at| (Vec3::new(at.x, at.y, entity.common.elevation), at.bulge));
            placed(bent(corners.collect(), line.is_closed()), &line.extrusion_direction)
        }
        EntityType::Polyline(line) if line.is_polyface_mesh() || line.is_3d_polygon_mesh() => return None,
        EntityType::Polyline(line) => {
            let vertices = line.vertices().filter(|vertex| !vertex.is_spline_frame_control_point());
            if line.is_3d_polyline() {
                return Some(bent(
                    vertices.map(|vertex| (position(&vertex.location), 0.0)).collect(),
                    line.is_closed(),
                ));
            }
            // Some programs give the elevation with each vertex.
            let elevation = |own: f64| if line.location.z == 0.0 { own } else { line.location.z };
            let corners = vertices
                .map(|vertex| (Vec3 { z: elevation(vertex.location.z), ..position(&vertex.location) }, vertex.bulge));
            placed(bent(corners.collect(), line.is_closed()), &line.normal)
        }
        EntityType::Arc(own) => {
            let sweep = (own.end_angle - own.start_angle).rem_euclid(360.0).to_radians();
            placed(bent(arc(&own.center, own.radius, own.start_angle.to_radians(), sweep).into(), false), &own.normal)
        }
        EntityType::Circle(own) => placed(bent(arc(&own.center, own.radius, 0.0, TAU)[..2].into(), true), &own.normal),
        _ => return None,
    })
}

/// The line through corners, each with the bulge of the stretch after it: the tangent of a quarter of its arc's angle.
fn bent(mut corners: Vec<(Vec3, f64)>, is_closed: bool) -> Vec<Vec3> {
    corners.extend(corners.first().copied().filter(|_| is_closed));
    let mut points = Vec::from_iter(corners.first().map(|corner| corner.0));
    for (&(from, bulge), &(to, _)) in corners.iter().zip(corners.iter().skip(1)) {
        let angle = 4.0 * bulge.atan();
        let chords = (angle.abs() / CHORD).ceil() as u32;
        let across = Vec3::Z.cross(to - from);
        for share in (1..chords).map(|nth| f64::from(nth) / f64::from(chords)) {
            // The chord to this point is turned from the whole one by half the angle that is still to come.
            let (sin, cos) = (angle * (share - 1.0) / 2.0).sin_cos();
            points
                .push(from + ((to - from) * cos + across * sin) * ((angle * share / 2.0).sin() / (angle / 2.0).sin()));
        }
        points.push(to);
    }
    points
}

/// From an entity's own plane to the world, by the arbitrary axis algorithm. A mirrored entity has its normal down.
fn placed(points: Vec<Vec3>, normal: &Vector) -> Vec<Vec3> {
    const NEARLY_UPRIGHT: f64 = 1.0 / 64.0;
    let up = Vec3::new(normal.x, normal.y, normal.z).normalized().unwrap_or(Vec3::Z);
    let other = if up.x.abs() < NEARLY_UPRIGHT && up.y.abs() < NEARLY_UPRIGHT { Vec3::Y } else { Vec3::Z };
    let east = other.cross(up).normalized().unwrap_or(Vec3::X);
    points.into_iter().map(|point| east * point.x + up.cross(east) * point.y + up * point.z).collect()
}
