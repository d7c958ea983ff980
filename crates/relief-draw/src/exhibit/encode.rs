//! An exhibit as the page's script reads it: a description in JSON, and the meshes as deflated varints.
//!
//! For each part the varints are, for each corner of each face, how many vertices ago that one was first used; each
//! vertex's steps from the last along x, then y, then z; and for each scale, the steps of each value from the last,
//! plus one, or zero for no value. Steps are zigzag coded. Positions are relative to the scene's origin, so that
//! 32-bit floats serve at survey coordinates. A part that has the mesh of an earlier one names that, and has no varints.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use relief::geom::{Aabb, Pose, Vec3};
use serde_json::{Value, json};

use super::thin::thinned;
use super::{ColorScale, Exhibit, ExhibitPart, Finding};
use crate::Color;

/// All parts together keep at most so many faces, which make a page of about 5 MB.
const MOST_FACES: usize = 700_000;
/// The steps across a part: under a micrometre on a jaw.
const POSITION_STEPS: f64 = 131_072.0;

impl Exhibit {
    /// The description and the meshes.
    pub(crate) fn encode(&self) -> (String, Vec<u8>) {
        let home = self.orientation(self.toward_eye);
        let seen = self.seen_bounds(home);
        let origin = home.apply(seen.center());
        let mut firsts = HashMap::new();
        let original = |(index, part): (usize, &ExhibitPart)| match part.values.is_empty() {
            true => *firsts.entry(Arc::as_ptr(&part.mesh)).or_insert(index),
            false => index,
        };
        let originals: Vec<usize> = self.parts.iter().enumerate().map(original).collect();
        let stored = (0..originals.len()).filter(|&index| originals[index] == index);
        let all_faces: usize = stored.map(|index| self.parts[index].mesh.faces().len()).sum();
        let kept_share = (MOST_FACES as f64 / all_faces as f64).min(1.0);
        let mut varints = Vec::new();
        let mut meshes: Vec<(Value, Vec3)> = Vec::new();
        for (index, (part, &original)) in self.parts.iter().zip(&originals).enumerate() {
            let copy = (original < index).then(|| (json!({ "copyOf": original }), meshes[original].1));
            meshes.push(copy.unwrap_or_else(|| self.encode_mesh(part, kept_share, &mut varints)));
        }
        let parts: Vec<Value> =
            self.parts.iter().zip(meshes).map(|(part, mesh)| encode_part(part, mesh, origin)).collect();
        let finding = |finding: &Finding| {
            json!({
                "text": finding.text,
                "at": (finding.at - origin).to_array(),
                "orientation": self.orientation(finding.toward_eye).quaternion(),
                "radius": finding.radius,
                "time": finding.time,
                "parts": finding.parts,
            })
        };
        let scene = json!({
            "origin": origin.to_array(),
            "orientation": home.quaternion(),
            "size": seen.size().to_array(),
            "isThinned": kept_share < 1.0,
            "times": self.times,
            "firstTime": self.first_time,
            "isGhosted": self.is_ghosted,
            "key": self.key.iter().map(|(color, text)| (color.to_rgb(), text)).collect::<Vec<_>>(),
            "scales": self.scales.iter().map(encode_scale).collect::<Vec<_>>(),
            "findings": self.findings.iter().map(finding).collect::<Vec<_>>(),
            "parts": parts,
        });
        let mut deflated = ZlibEncoder::new(Vec::new(), Compression::new(3));
        let meshes = deflated.write_all(&varints).and_then(|()| deflated.finish());
        (scene.to_string(), meshes.expect("memory takes any bytes"))
    }

    /// The description of a part's mesh, and the point that its positions are taken from.
    fn encode_mesh(&self, part: &ExhibitPart, kept_share: f64, varints: &mut Vec<u8>) -> (Value, Vec3) {
        let notability = |vertex: usize| match self.scales.first().zip(part.values.first()) {
            Some((scale, values)) => (f64::from(values[vertex]) - scale.calm).abs(),
            None => f64::NAN,
        };
        // Small parts of a large assembly are left whole.
        let most = ((part.mesh.faces().len() as f64 * kept_share).ceil() as usize).max(2000);
        let faces = thinned(&part.mesh, most, notability);
        let mut numbers: Vec<Option<u32>> = vec![None; part.mesh.vertices().len()];
        let mut used: Vec<usize> = Vec::new();
        for &vertex in faces.as_flattened() {
            let before = used.len() as u32;
            let number = *numbers[vertex as usize].get_or_insert(before);
            used.extend((number == before).then_some(vertex as usize));
            push_varint(varints, (before - number).into());
        }

        let points = || used.iter().map(|&vertex| part.mesh.vertices()[vertex]);
        let bounds = Aabb::around(points());
        let step = (bounds.size().max_element() / POSITION_STEPS).max(f64::MIN_POSITIVE);
        for axis in 0..3 {
            let mut last = 0;
            points()
                .for_each(|point| push_varint(varints, zigzag_step(&mut last, (point - bounds.center())[axis] / step)));
        }
        for (scale, values) in self.scales.iter().zip(&part.values) {
            let mut last = 0;
            for value in used.iter().map(|&vertex| f64::from(values[vertex]) / value_step(scale)) {
                push_varint(varints, if value.is_nan() { 0 } else { zigzag_step(&mut last, value) + 1 });
            }
        }

        let description = json!({
            "faceCount": faces.len(),
            "vertexCount": used.len(),
            "valueCount": part.values.len().min(self.scales.len()),
            "step": step,
            "radius": bounds.size().length() / 2.0,
        });
        (description, bounds.center())
    }
}

/// Adds a part's own keys to the description of its mesh.
fn encode_part(part: &ExhibitPart, (mut description, center): (Value, Vec3), origin: Vec3) -> Value {
    let placed = |pose: &Pose| {
        let pose = Pose::shift(-origin) * *pose * Pose::shift(center);
        [&pose.translation.to_array()[..], &pose.rotation.quaternion()].concat().iter().map(short).collect::<Vec<_>>()
    };
    let poses = if part.poses.is_empty() { &[Pose::IDENTITY] } else { &part.poses[..] };
    description["name"] = json!(part.name);
    description["color"] = json!(part.color.to_rgb());
    description["look"] = json!(part.look);
    description["poses"] = poses.iter().map(placed).collect();
    description
}

fn encode_scale(scale: &ColorScale) -> Value {
    let hex = |&Color([red, green, blue, _]): &Color| format!("{red:02x}{green:02x}{blue:02x}");
    json!({
        "name": scale.name,
        "title": scale.title(),
        "unit": scale.unit,
        "absent": scale.absent,
        "stops": scale.stops,
        "ticks": scale.ticks(),
        "decimals": scale.decimals(),
        "step": value_step(scale),
        "colors": scale.colors.iter().map(hex).collect::<String>(),
    })
}

/// A quarter of the last decimal that is shown.
fn value_step(scale: &ColorScale) -> f64 {
    0.25 / 10f64.powi(scale.decimals() as i32)
}

/// The number with the few digits of a 32-bit float.
fn short(&number: &f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

/// The step from `last` to the whole number nearest to `value`, with its sign in the lowest bit.
fn zigzag_step(last: &mut i64, value: f64) -> u64 {
    // The script's numbers are whole up to 2⁵³.
    let next = (value + 0.5f64.copysign(value)).clamp(-1e15, 1e15) as i64;
    let step = next - std::mem::replace(last, next);
    (step << 1 ^ step >> 63) as u64
}

fn push_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
