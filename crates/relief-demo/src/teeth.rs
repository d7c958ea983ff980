//! A pair of tooth-like arches in occlusion, a crown that is too high, and its die. Lengths are in millimetres;
//! z is up, y is forward, and the lower teeth reach to about z = 0.

use std::f64::consts::{PI, TAU};

use relief::geom::{Mesh, MeshError, Vec3, shapes};
use relief::index::Bvh;
use relief::random::Random;
use relief_io::NamedPart;

const RINGS: u32 = 48;
const SECTORS: u32 = 76;
const HEIGHT: f64 = 9.0;
/// The tooth that gets the crown, counted from the midline.
const FIRST_MOLAR: usize = 5;

struct Kind {
    /// Its width along the arch in the lower and the upper jaw.
    widths: [f64; 2],
    /// Its width across the arch.
    depth: f64,
    /// The share of that which is left at the top.
    edge: f64,
    /// Each cusp's position along the arch and outward, as shares of the half widths, and its height.
    cusps: &'static [[f64; 3]],
}

const PREMOLAR: &[[f64; 3]] = &[[0.0, 0.45, 1.5], [0.0, -0.5, 1.0]];
const MOLAR: &[[f64; 3]] = &[[-0.48, 0.5, 1.5], [0.44, 0.54, 1.35], [-0.44, -0.52, 1.45], [0.5, -0.48, 1.2]];
const KINDS: [Kind; 7] = [
    Kind { widths: [5.4, 8.4], depth: 6.6, edge: 0.22, cusps: &[] },
    Kind { widths: [5.9, 6.6], depth: 6.4, edge: 0.22, cusps: &[] },
    Kind { widths: [6.9, 7.6], depth: 7.8, edge: 0.42, cusps: &[[0.0, 0.0, 1.9]] },
    Kind { widths: [7.0, 7.0], depth: 8.4, edge: 1.0, cusps: PREMOLAR },
    Kind { widths: [7.1, 6.8], depth: 8.8, edge: 1.0, cusps: PREMOLAR },
    Kind { widths: [11.0, 10.4], depth: 10.8, edge: 1.0, cusps: MOLAR },
    Kind { widths: [10.5, 9.4], depth: 10.4, edge: 1.0, cusps: MOLAR },
];

/// A maximum whose crease is rounded over about `width`.
fn soft_max(a: f64, b: f64, width: f64) -> f64 {
    (a + b + (a - b).hypot(width)) / 2.0
}

/// The point of the lower arch at this length from the midline, positive to the right, and the way outward there.
fn arch(length: f64) -> (Vec3, Vec3) {
    let heading = |along: f64| 1.32 * (along / 22.0).tanh();
    let step = |nth: u32| {
        let (sin, cos) = heading(length * (f64::from(nth) + 0.5) / 32.0).sin_cos();
        Vec3::new(cos, -sin, 0.0) * (length / 32.0)
    };
    let (sin, cos) = heading(length).sin_cos();
    ((0..32).map(step).sum::<Vec3>() + Vec3::Y * 22.0, Vec3::new(sin, cos, 0.0))
}

/// One jaw, as if its teeth pointed up.
#[derive(Clone, Copy)]
struct Jaw {
    /// Which of a kind's widths it takes.
    index: usize,
    /// How far its teeth stand outside the lower arch.
    offset: f64,
    /// Its length along the lower arch, for each unit of its own.
    stretch: f64,
}

const LOWER: Jaw = Jaw { index: 0, offset: 0.0, stretch: 1.0 };
const UPPER: Jaw = Jaw { index: 1, offset: 2.0, stretch: 0.95 };

impl Jaw {
    /// How far along the lower arch a tooth starts.
    fn start(self, nth: usize) -> f64 {
        KINDS[..nth].iter().map(|kind| kind.widths[self.index]).sum::<f64>() * self.stretch
    }

    /// A point of a tooth: `down` runs from 0 at the middle of its top to 1 at its neck, and `turn` around it.
    fn tooth_point(self, nth: usize, side: f64, down: f64, turn: f64) -> Vec3 {
        let mut profile = [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0], [1.16, 0.0], [1.02, 0.45], [0.8, 1.0]];
        for last in (1..profile.len()).rev() {
            (0..last)
                .for_each(|k| profile[k] = [0, 1].map(|c| profile[k][c] + (profile[k + 1][c] - profile[k][c]) * down));
        }
        let [radius, drop] = profile[0];
        let kind = &KINDS[nth];
        let (sin, cos) = turn.sin_cos();
        let squarish = radius / (sin.abs().powf(2.8) + cos.abs().powf(2.8)).powf(1.0 / 2.8);
        let half = [kind.widths[self.index] / 2.0 * 1.03, kind.depth / 2.0];
        let along = cos * squarish * half[0];
        let outward = sin * squarish * half[1] * (kind.edge + (1.0 - kind.edge) * (drop * 1.5).min(1.0).powf(0.8));
        let cone = |&[a, b, height]: &[f64; 3]| {
            height - 0.72 * ((along * side - a * half[0]).hypot(outward - b * half[1]).hypot(0.9) - 0.9)
        };
        let cusps = kind.cusps.iter().map(cone).reduce(|a, b| soft_max(a, b, 0.1)).unwrap_or(1.5);
        let (center, out) = arch(side * self.start(nth).midpoint(self.start(nth + 1)));
        let top = cusps * (1.0 - drop).powi(2) - HEIGHT * drop;
        center + out.cross(Vec3::Z) * along + out * (outward + self.offset) + Vec3::Z * top
    }

    fn tooth(self, nth: usize, side: f64) -> Result<Mesh, MeshError> {
        revolved(RINGS, |ring, turn| self.tooth_point(nth, side, f64::from(ring) / f64::from(RINGS), turn))
    }

    fn gum(self) -> Result<Mesh, MeshError> {
        let columns = 320;
        let rows = 32;
        let length = self.start(KINDS.len()) + 4.0;
        shapes::sheet(columns + 1, rows + 1, |column, row| {
            let along = (f64::from(column) / f64::from(columns) * 2.0 - 1.0) * length;
            let (sin, cos) = ((f64::from(row) / f64::from(rows) - 0.5) * 2.7).sin_cos();
            let between = (0..=KINDS.len()).map(|nth| (along.abs() - self.start(nth)).abs()).fold(9.0, f64::min);
            let end = (1.0 - ((along.abs() - length + 6.0).max(0.0) / 6.2).powi(2)).sqrt();
            let papilla = 1.5 * (-(between / 1.6).powi(2)).exp() * cos * cos;
            let (center, out) = arch(along);
            let across = sin * (5.4 + 2.4 * along.abs() / length) * end;
            center + out * (across + self.offset) + Vec3::Z * ((7.5 * cos + papilla) * end - 14.2)
        })
    }
}

/// A surface that winds around an axis, from one point at ring 0.
fn revolved(rings: u32, point: impl Fn(u32, f64) -> Vec3) -> Result<Mesh, MeshError> {
    let turn = |sector: u32| TAU * f64::from(sector % SECTORS) / f64::from(SECTORS);
    shapes::sheet(rings + 1, SECTORS + 1, |ring, sector| point(ring, if ring == 0 { 0.0 } else { turn(sector) }))
}

fn teeth() -> impl Iterator<Item = (usize, f64)> {
    (0..KINDS.len()).flat_map(|nth| [(nth, -1.0), (nth, 1.0)])
}

/// The upper and the lower jaw. Each upper tooth is worn against the lower ones, so that it meets them in facets.
pub(super) fn jaws() -> Result<[Mesh; 2], MeshError> {
    let mut lower = LOWER.gum()?;
    teeth().try_for_each(|(nth, side)| LOWER.tooth(nth, side).map(|tooth| lower.append(&tooth)))?;
    let below = Bvh::new(lower.clone());
    let floor = |point: &Vec3| {
        below.first_hit(Vec3::new(point.x, point.y, 9.0), -Vec3::Z, 30.0).map_or(-21.0, |hit| 9.0 - hit.1)
    };
    let turned_over = |mesh: Mesh| {
        let (vertices, faces) = mesh.into_parts();
        let vertices: Vec<Vec3> = vertices.into_iter().map(|point| Vec3::new(point.x, point.y, -point.z)).collect();
        (vertices, faces.into_iter().map(|[a, b, c]| [a, c, b]).collect::<Vec<_>>())
    };
    let (vertices, faces) = turned_over(UPPER.gum()?);
    let mut upper = Mesh::new(vertices.into_iter().map(|point| point + Vec3::Z * 0.2).collect(), faces)?;
    let mut random = Random::new(4);
    for (nth, side) in teeth() {
        let (mut vertices, faces) = turned_over(UPPER.tooth(nth, side)?);
        let floors: Vec<f64> = vertices.iter().map(floor).collect();
        let touch = vertices.iter().zip(&floors).map(|(point, floor)| floor - point.z).fold(-1.5, f64::max);
        let (wear, gap) = if nth < 3 { (0.0, random.between(0.0, 0.3)) } else { (0.3, random.between(-0.03, 0.06)) };
        for (point, floor) in vertices.iter_mut().zip(floors) {
            point.z = soft_max(point.z + touch - wear + gap, floor + gap - 0.03, 0.25);
        }
        upper.append(&Mesh::new(vertices, faces)?);
    }
    Ok([upper, lower])
}

/// The lower jaw's gum, and its teeth by their FDI numbers.
pub(super) fn lower_names(lower: &Mesh) -> Vec<NamedPart> {
    let each = 2 * (RINGS * SECTORS) as usize;
    let gum = lower.faces().len() - each * teeth().count();
    let tooth = |(order, (nth, side)): (usize, (usize, f64))| {
        let first = gum + order * each;
        NamedPart::new(format!("{}{}", if side < 0.0 { 3 } else { 4 }, nth + 1), first..first + each)
    };
    [NamedPart::new("gum", 0..gum)].into_iter().chain(teeth().enumerate().map(tooth)).collect()
}

/// A point of the crown's outside, from the middle of its top at ring 0 to its margin.
fn crown_outside(ring: u32, turn: f64) -> Vec3 {
    let down = f64::from(ring) / f64::from(RINGS);
    let point = LOWER.tooth_point(FIRST_MOLAR, 1.0, 0.92 * down, turn);
    // Its two outer cusps are the high ones.
    point + Vec3::Z * (0.4 * turn.sin().max(0.0) * (down * PI).sin().powi(2) - 0.04)
}

/// A point of its fitting surface, from the margin at 0 `up` to the middle of its roof at 1, less `spacer`.
fn crown_inside(up: f64, turn: f64, spacer: f64) -> Vec3 {
    let margin = crown_outside(RINGS, turn);
    let roof = Vec3 { z: -2.6 - spacer, ..crown_outside(0, 0.0) };
    let outward = Vec3 { z: 0.0, ..margin - roof };
    let share = (0.9 - spacer / outward.length()) * (1.0 - up.powi(3));
    roof + outward * share + Vec3::Z * ((margin.z - roof.z) * (1.0 - up).powi(3))
}

/// A closed crown for the lower right first molar, hollow for its stump.
pub(super) fn crown() -> Result<Mesh, MeshError> {
    revolved(RINGS + RINGS / 2, |ring, turn| match ring.saturating_sub(RINGS) {
        0 => crown_outside(ring, turn),
        back => crown_inside(f64::from(back) / f64::from(RINGS / 2), turn, 0.0),
    })
}

/// That stump. It leaves little room for cement at the margin, and more toward the top.
pub(super) fn die() -> Result<Mesh, MeshError> {
    let rings = RINGS / 2;
    revolved(rings, |ring, turn| {
        let up = f64::from(rings - ring) / f64::from(rings);
        crown_inside(up, turn, 0.025 + 0.06 * up)
    })
}
