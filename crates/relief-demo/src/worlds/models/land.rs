//! Ground.

use std::ops::Range;

use relief::geom::{Vec3, shapes};

use super::Kit;
use super::kit::rgb;

pub const GRASS: [u8; 3] = [112, 160, 74];

/// From zero before `range` smoothly to one after it. It may run backward.
fn ramp(value: f64, range: Range<f64>) -> f64 {
    let share = ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Between −1 and 1, in patches of about this size.
fn waves(x: f64, y: f64, size: f64) -> f64 {
    let (x, y) = (x / size, y / size);
    0.6 * (x + 1.3 * (0.7 * y).sin() + 1.0).sin() * (y + (0.9 * x).cos()).cos() + 0.4 * (1.9 * x - 1.3 * y + 2.0).sin()
}

fn mix(from: [u8; 3], to: u32, share: f64) -> [u8; 3] {
    [0, 1, 2].map(|k| (f64::from(from[k]) * (1.0 - share) + f64::from(rgb(to)[k]) * share).round() as u8)
}

/// Hills that begin at `start` from the middle, and grow to mountains.
fn rim(x: f64, y: f64, start: f64) -> f64 {
    let out = x.abs().max(y.abs());
    let hills = ramp(out, start..start + 70.0) * (13.0 + 9.0 * waves(x, y, 26.0));
    hills + ramp(out, 150.0..290.0) * (44.0 + 30.0 * waves(y, x, 52.0) + 6.0 * waves(x, y, 15.0))
}

/// Grass, in patches where `wild` is one, with dark woods and then rock higher up.
fn meadow(at: Vec3, wild: f64) -> [u8; 3] {
    let dry = mix(GRASS, 0xa4b45a, wild * 0.6 * ramp(waves(at.x, at.y, 9.0), -0.2..1.0));
    let wooded = mix(dry, 0x47754a, ramp(at.z + 12.0 * waves(at.y, at.x, 17.0), 16.0..34.0));
    mix(wooded, 0x94968e, ramp(at.z, 56.0..76.0))
}

/// Just under the compound's grass, where that ends.
pub fn hills_height(x: f64, y: f64) -> f64 {
    1.45 + rim(x, y, 64.0)
}

/// The country around the compound.
pub(super) fn hills(kit: &mut Kit) {
    let point = |column, row| {
        let [x, y] = [column, row].map(|index| 8.0 * f64::from(index) - 304.0);
        Vec3::new(x, y, hills_height(x, y))
    };
    let (vertices, mut faces) = shapes::sheet(77, 77, point).unwrap_or_default().into_parts();
    let out = |at: Vec3| at.x.abs().max(at.y.abs());
    faces.retain(|face| face.iter().any(|&vertex| out(vertices[vertex as usize]) > 60.0));
    kit.add((vertices, faces), |at| meadow(at, ramp(out(at), 64.0..90.0)));
}

/// A level farmyard with its track, a knoll for the mill and a hollow for the pond.
pub(super) fn farmland(kit: &mut Kit) {
    let pond = |x: f64, y: f64| (x + 17.0).hypot(y + 26.0);
    let point = |column, row| {
        // The mesh is fine on the farm, and coarse in the distance.
        let [x, y] = [column, row].map(|index| f64::from(index) / 64.0 - 1.0).map(|u| 50.0 * u + 250.0 * u.powi(7));
        let knoll = 2.2 * ramp(x.hypot(y - 31.0), 11.0..3.5);
        Vec3::new(x, y, rim(x, y, 44.0) + knoll - 0.75 * ramp(pond(x, y), 7.0..2.5))
    };
    kit.add(shapes::sheet(129, 129, point).unwrap_or_default().into_parts(), |at| {
        let Vec3 { x, y, .. } = at;
        let ragged = 0.5 * waves(at.x, at.y, 1.3);
        let yard = ramp((x / 1.5).hypot(y - 4.0) + ragged, 8.0..6.6);
        let track = ramp((x - 1.5 * (y / 9.0).sin() - 1.5).abs() + 0.5 * ragged, 2.3..1.2) * ramp(y, 29.0..25.0);
        let field = ramp((x - 12.7).abs() - 8.0, 0.8..0.0) * ramp((y + 10.5).abs() - 6.2, 0.8..0.0);
        let bare = yard.max(track * ramp(y, -90.0..-60.0)).max(ramp(pond(x, y) + ragged, 6.6..5.4));
        mix(mix(meadow(at, 1.0), 0xcfb07c, bare), 0x7d5c3c, field)
    });
}

pub(super) fn pond(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[0.0, -0.1], [6.0, -0.1], [6.0, 0.0], [0.0, 0.0]], 24, 0x5c9fc8);
    for [x, y] in [[1.5, 2.0], [2.3, 1.2], [-2.0, -1.5], [0.4, -2.8]] {
        kit.rod([x, y, 0.0], [x, y, 0.02], [0.35; 2], 0x4f9a4c);
    }
}
