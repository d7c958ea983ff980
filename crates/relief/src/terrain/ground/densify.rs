//! Progressive densification of the ground's mesh, after Axelsson.
//!
//! In rounds, a candidate joins the mesh if it lies close to the triangle under it. At the edge of a bank that triangle
//! spans the drop, so it also joins if it continues the ground behind the nearest corner, as its mirror image there tells.

use crate::geom::{Triangle, Vec3};
use crate::terrain::delaunay::{Probe, Terrain};

/// A candidate may lie so many metres from its triangle, and this share of its distance to the nearest corner, but
/// never more than `HIGHEST_STEP`.
const ROUGHNESS: f64 = 0.15;
const BEND: f64 = 0.1;
const HIGHEST_STEP: f64 = 1.0;
/// Ground is continued over at most so many cells at a time, and is missed by at most so many metres and this share of
/// the distance.
const STRIDE: f64 = 2.5;
const MISS: f64 = 0.15;
const MISS_PER_METRE: f64 = 0.05;
/// The steepest slope at which ground is continued, or counts as a plane to measure across.
const STEEPEST: f64 = 1.0;
/// The most rounds. Each carries the ground a stride further up a heap, but also out along a bridge.
const ROUNDS: usize = 5;
/// A vertex is a bush or a car if it stands so many metres, and this share of their distance, above most neighbours.
const BUMP: f64 = 0.3;
const BUMP_PER_METRE: f64 = 0.1;
/// It is noise if it lies so many metres under most of them, and this share of their distance.
const HOLE: f64 = 1.0;
const HOLE_SLOPE: f64 = 0.5;

/// How a point lies to a triangle's plane.
pub(super) struct PlaneOffset {
    /// How far the point is above it, vertically.
    pub above: f64,
    /// The plane's rise over run.
    pub slope: f64,
}

impl PlaneOffset {
    #[inline]
    pub fn new(Triangle([a, b, c]): Triangle, point: Vec3) -> Self {
        let normal = (b - a).cross(c - a);
        let per_z = 1.0 / normal.z;
        Self {
            above: (point - a).dot(normal) * per_z,
            slope: (normal.x * normal.x + normal.y * normal.y).sqrt() * per_z,
        }
    }
}

fn plan_distance_squared(a: Vec3, b: Vec3) -> f64 {
    (a.x - b.x).powi(2) + (a.y - b.y).powi(2)
}

fn mesh(points: &[Vec3]) -> Terrain {
    Terrain::from_points(points).expect("a block's points are finite, and no more than its cells")
}

fn joins(probe: &mut Probe, point: Vec3, cell: f64) -> bool {
    let Some(triangle) = probe.triangle(point.x, point.y) else { return false };
    let PlaneOffset { above, slope } = PlaneOffset::new(triangle, point);
    let nearer =
        |a: Vec3, b: Vec3| if plan_distance_squared(a, point) <= plan_distance_squared(b, point) { a } else { b };
    let corner = nearer(nearer(triangle.0[0], triangle.0[1]), triangle.0[2]);
    let distance = plan_distance_squared(corner, point).sqrt();
    if above <= (ROUGHNESS + BEND * distance).min(HIGHEST_STEP) * (1.0 + slope.min(STEEPEST).powi(2)).sqrt() {
        return true;
    }
    let miss = MISS + MISS_PER_METRE * distance;
    if distance > STRIDE * cell || point.z - corner.z > STEEPEST * distance + miss {
        return false;
    }
    let image = corner * 2.0 - point;
    point.z - corner.z <= miss
        || probe.triangle(image.x, image.y).is_some_and(|behind| PlaneOffset::new(behind, image).above.abs() <= miss)
}

/// The seeds without those that stand alone over their neighbours or lie alone under them.
fn without_strays(points: &[Vec3], candidates: &mut Vec<Vec3>) -> Vec<Vec3> {
    let mesh = mesh(points).to_mesh();
    let vertices = mesh.vertices();
    // For each: how many neighbours it has, how many it stands over, and how many it lies under.
    let mut counts = vec![[0u32; 3]; vertices.len()];
    for &[a, b, c] in mesh.faces() {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let own = vertices[from as usize];
            let other = vertices[to as usize];
            let counts = &mut counts[from as usize];
            counts[0] += 1;
            if (own.z - other.z).abs() > BUMP {
                let distance = plan_distance_squared(own, other).sqrt();
                counts[1] += u32::from(own.z - other.z > BUMP + BUMP_PER_METRE * distance);
                counts[2] += u32::from(other.z - own.z > HOLE + HOLE_SLOPE * distance);
            }
        }
    }
    let mut kept = Vec::with_capacity(vertices.len());
    for (&vertex, [all, over, under]) in vertices.iter().zip(counts) {
        if 2 * over > all {
            candidates.push(vertex);
        } else if 2 * under <= all {
            kept.push(vertex);
        }
    }
    kept
}

/// The mesh of the ground. The `frame` surrounds all points, and the `candidates` follow each other closely.
pub(super) fn densify(seeds: Vec<Vec3>, frame: &[Vec3], mut candidates: Vec<Vec3>, cell: f64) -> Terrain {
    let mut seeds = without_strays(&seeds, &mut candidates);
    seeds.extend(frame);
    let mut ground = mesh(&seeds);
    for _ in 0..ROUNDS {
        let mut probe = Probe::new(&ground);
        let joined: Vec<Vec3> = candidates.extract_if(.., |point| joins(&mut probe, *point, cell)).collect();
        if ground.extend(&joined) == Ok(0) {
            break;
        }
    }
    ground
}
