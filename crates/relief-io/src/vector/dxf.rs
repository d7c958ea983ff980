//! The lines of a DXF drawing's model space, on layers that are switched on and not frozen. Arcs become chords.

use std::collections::{HashMap, HashSet};
use std::f64::consts::{PI, TAU};

use dxf::entities::{Entity, EntityType};
use dxf::{Drawing, Point, Vector};
use relief::geom::Vec3;

use super::{Linework, RawLines};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::text::encoding_of;
use crate::{Error, Result, limits};

/// A chord spans at most a degree of its arc, and so leaves it by under 0.004% of the radius.
const CHORD: f64 = PI / 180.0;
/// The end of a drawing lies within so many bytes of the file's.
const LAST_BYTES: usize = 256;

/// The bit of a layer's group 70 that freezes it. The library does not read that, so such a layer is switched off, by a
/// negative colour in group 62.
const FROZEN: u8 = 1;

fn prepared_text(whole: &[u8]) -> Vec<u8> {
    // Programs that write fixed columns pad their lines with blanks, which the library would take for a part of a name.
    let lines: Vec<&[u8]> = whole.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect();
    let mut text = Vec::with_capacity(whole.len());
    let mut is_layer = false;
    let mut is_frozen = false;
    for group in lines.chunks(2) {
        match (group[0].trim_ascii_start(), group.get(1).map(|value| value.trim_ascii_start())) {
            (b"0", kind) => {
                if std::mem::take(&mut is_frozen) {
                    text.extend(b"62\n-7\n");
                }
                is_layer = kind == Some(b"LAYER");
            }
            // A digit is odd where its number is.
            (b"70", Some([.., digit])) if is_layer => is_frozen = digit & FROZEN != 0,
            _ => {}
        }
        group.iter().for_each(|line| text.extend(line.iter().chain(b"\n")));
    }
    text
}

/// In a layer the two groups follow a name, one after the other. Codes have one byte, or from release 13 on two.
fn prepared_binary(whole: &[u8]) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    let start = memchr::memmem::find(whole, b"\0LAYER\0").unwrap_or(whole.len());
    let end = start + memchr::memmem::find(&whole[start..], b"\0ENDTAB\0").unwrap_or(0);
    for at in start..end {
        let color_at = match whole[at..end] {
            [0, 70, 0, flags, 0, 62, 0, _, _, ..] if flags & FROZEN != 0 => at + 7,
            [0, 70, flags, 0, 62, _, _, ..] if flags & FROZEN != 0 => at + 5,
            _ => continue,
        };
        bytes[color_at..color_at + 2].copy_from_slice(&(-7i16).to_le_bytes());
    }
    bytes
}

pub(super) fn read(mut bytes: Bytes) -> Result<RawLines> {
    let whole = bytes.take_all()?;
    if memchr::memmem::find(&whole[whole.len().saturating_sub(LAST_BYTES)..], b"EOF").is_none() {
        return Err(Error::cut_short("it lacks the EOF that ends a drawing"));
    }
    let encoding = encoding_of(whole);
    let prepared = if whole.starts_with(b"AutoCAD Binary") { prepared_binary(whole) } else { prepared_text(whole) };
    let drawing = guarded("DXF", || Drawing::load_with_encoding(&mut &prepared[..], encoding))?;
    let layers_off: HashSet<String> =
        drawing.layers().filter(|layer| !layer.is_layer_on).map(|layer| layer.name.to_lowercase()).collect();
    let is_shown = |entity: &&Entity| {
        !entity.common.is_in_paper_space && !layers_off.contains(&entity.common.layer.to_lowercase())
    };
    let blocks_of_lines = blocks_of_lines(&drawing);
    let mut lines = RawLines::default();
    let mut courses = Vec::new();
    for entity in drawing.entities().filter(is_shown) {
        let layer = entity.common.layer.clone();
        match &entity.specific {
            EntityType::Spline(_) | EntityType::Helix(_) => lines.unread.push((layer, "a spline")),
            EntityType::Ellipse(_) => lines.unread.push((layer, "an ellipse")),
            EntityType::MLine(_) => lines.unread.push((layer, "a multiline")),
            EntityType::Insert(insert) if blocks_of_lines.contains(&insert.name.to_lowercase()) => {
                lines.unread.push((layer, "a block of 3D lines"));
            }
            _ => courses.extend(Course::of(entity).map(|course| (layer, course))),
        }
    }
    if courses.iter().map(|(_, course)| course.chords()).sum::<usize>() > limits::DRAWING_POINTS {
        let cause = format!("its lines come to more than the limit of {} points", limits::DRAWING_POINTS);
        return Err(Error::new(cause, "switch off the layers that are not needed"));
    }
    lines.items = courses.into_iter().map(|(layer, course)| Linework { layer, ..course.points().into() }).collect();
    Ok(lines)
}

/// The names, in lower case, of the blocks that hold lines with heights, or blocks that do. A symbol, such as a point's
/// cross or a tree, is flat.
fn blocks_of_lines(drawing: &Drawing) -> HashSet<String> {
    let mut holders: HashMap<String, Vec<String>> = HashMap::new();
    let mut waiting = Vec::new();
    for block in drawing.blocks() {
        for part in &block.entities {
            if let EntityType::Insert(inner) = &part.specific {
                holders.entry(inner.name.to_lowercase()).or_default().push(block.name.to_lowercase());
            }
        }
        if block.entities.iter().filter_map(Course::of).any(|course| course.has_heights()) {
            waiting.push(block.name.to_lowercase());
        }
    }
    let mut found = HashSet::new();
    while let Some(name) = waiting.pop() {
        waiting.extend(holders.remove(&name).unwrap_or_default());
        found.insert(name);
    }
    found
}

fn position(&Point { x, y, z }: &Point) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A line in an entity's own plane.
struct Course {
    /// Each with the bulge of the stretch after it: the tangent of a quarter of its arc's angle.
    corners: Vec<(Vec3, f64)>,
    /// The plane's axes in the world.
    axes: [Vec3; 3],
}

/// How many chords an arc with this bulge becomes.
fn chords(bulge: f64) -> u32 {
    ((4.0 * bulge.atan().abs() / CHORD).ceil() as u32).max(1)
}

impl Course {
    fn of(entity: &Entity) -> Option<Self> {
        let upright = Vector::z_axis();
        Some(match &entity.specific {
            EntityType::Line(line) => Self::new([&line.p1, &line.p2].map(|end| (position(end), 0.0)), false, &upright),
            EntityType::LwPolyline(line) => {
                let corners = line.vertices.iter().map(|at| (Vec3::new(at.x, at.y, entity.common.elevation), at.bulge));
                Self::new(corners, line.is_closed(), &line.extrusion_direction)
            }
            EntityType::Polyline(line) if line.is_polyface_mesh() || line.is_3d_polygon_mesh() => return None,
            EntityType::Polyline(line) => {
                let vertices = line.vertices().filter(|vertex| !vertex.is_spline_frame_control_point());
                if line.is_3d_polyline() {
                    let corners = vertices.map(|vertex| (position(&vertex.location), 0.0));
                    return Some(Self::new(corners, line.is_closed(), &upright));
                }
                // Some programs give the elevation with each vertex.
                let elevation = |own: f64| if line.location.z == 0.0 { own } else { line.location.z };
                let corners = vertices.map(|vertex| {
                    (Vec3 { z: elevation(vertex.location.z), ..position(&vertex.location) }, vertex.bulge)
                });
                Self::new(corners, line.is_closed(), &line.normal)
            }
            EntityType::Arc(arc) => {
                let sweep = (arc.end_angle - arc.start_angle).rem_euclid(360.0).to_radians();
                let is_whole = sweep == 0.0 && arc.end_angle != arc.start_angle;
                let angles = [arc.start_angle.to_radians(), if is_whole { TAU } else { sweep }];
                Self::arc(&arc.center, arc.radius, angles, &arc.normal)
            }
            EntityType::Circle(circle) => Self::arc(&circle.center, circle.radius, [0.0, TAU], &circle.normal),
            _ => return None,
        })
    }

    /// The plane follows from its normal by the arbitrary axis algorithm. A mirrored entity has its normal down.
    fn new(corners: impl IntoIterator<Item = (Vec3, f64)>, is_closed: bool, normal: &Vector) -> Self {
        const NEARLY_UPRIGHT: f64 = 1.0 / 64.0;
        let up = Vec3::new(normal.x, normal.y, normal.z).normalized().unwrap_or(Vec3::Z);
        let other = if up.x.abs() < NEARLY_UPRIGHT && up.y.abs() < NEARLY_UPRIGHT { Vec3::Y } else { Vec3::Z };
        let east = other.cross(up).normalized().unwrap_or(Vec3::X);
        let mut corners = Vec::from_iter(corners);
        corners.extend(corners.first().copied().filter(|_| is_closed));
        Self { corners, axes: [east, up.cross(east), up] }
    }

    /// It has two halves, since no one bulge makes a whole circle.
    fn arc(center: &Point, radius: f64, [start, sweep]: [f64; 2], normal: &Vector) -> Self {
        let corner =
            |angle: f64| (position(center) + Vec3::new(angle.cos(), angle.sin(), 0.0) * radius, (sweep / 8.0).tan());
        let end = if sweep == TAU { start } else { start + sweep };
        Self::new([start, start + sweep / 2.0, end].map(corner), false, normal)
    }

    fn in_world(&self, point: Vec3) -> Vec3 {
        let [east, north, up] = self.axes;
        east * point.x + north * point.y + up * point.z
    }

    fn has_heights(&self) -> bool {
        self.corners.iter().any(|corner| self.in_world(corner.0).z != 0.0)
    }

    fn chords(&self) -> usize {
        self.corners.windows(2).map(|stretch| chords(stretch[0].1) as usize).sum()
    }

    fn points(&self) -> Vec<Vec3> {
        let mut points = Vec::from_iter(self.corners.first().map(|corner| corner.0));
        for (&(from, bulge), &(to, _)) in self.corners.iter().zip(self.corners.iter().skip(1)) {
            let angle = 4.0 * bulge.atan();
            let chords = chords(bulge);
            let across = Vec3::Z.cross(to - from);
            for share in (1..chords).map(|nth| f64::from(nth) / f64::from(chords)) {
                // The chord to this point is turned from the whole one by half the angle that is still to come.
                let (sin, cos) = (angle * (share - 1.0) / 2.0).sin_cos();
                let length = (angle * share / 2.0).sin() / (angle / 2.0).sin();
                points.push(from + ((to - from) * cos + across * sin) * length);
            }
            points.push(to);
        }
        points.into_iter().map(|point| self.in_world(point)).collect()
    }
}
