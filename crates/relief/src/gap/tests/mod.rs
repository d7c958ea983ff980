//! The gap against slow, plain computations.

mod adjust;
mod contacts;
mod depth;
mod invariance;
mod maps;
mod parts;
mod refined;

use super::*;
use crate::geom::{Aabb, Mesh, Motion, Pose, Rotation, Vec3, shapes};
use crate::mesh::refine;
use crate::motion::{Between, Carry, TrajectoryError};
use crate::query::{PrepareError, PreparedMesh};
use crate::random::Random;

fn block(low: [f64; 3], high: [f64; 3]) -> Mesh {
    shapes::cuboid(Aabb::new(low.into(), high.into())).unwrap()
}

fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    meshes.into_iter().for_each(|mesh| all.append(&mesh));
    all
}

fn turned_over(mesh: &Mesh, mut chosen: impl FnMut() -> bool) -> Mesh {
    let faces = mesh.faces().iter().map(|&[a, b, c]| if chosen() { [a, c, b] } else { [a, b, c] });
    Mesh::new(mesh.vertices().to_vec(), faces.collect()).unwrap()
}

/// A closed, lumpy ball of about this radius.
fn lump(random: &mut Random, center: Vec3, radius: f64, rings: u32) -> Mesh {
    let (vertices, faces) = shapes::sphere(Vec3::ZERO, radius, rings).unwrap().into_parts();
    let wave = random.direction() * (5.0 / radius);
    let turn = Rotation::about(random.direction(), 40.0);
    let lumpy = |point: Vec3| center + turn.apply(point * (1.0 + 0.15 * wave.dot(point).sin()));
    Mesh::new(vertices.into_iter().map(lumpy).collect(), faces).unwrap()
}

/// An open sheet over the square from −5 to 5.
fn sheet(side: u32, height: impl Fn(f64, f64) -> f64) -> Mesh {
    shapes::sheet(side, side, |column, row| {
        let [x, y] = [column, row].map(|index| f64::from(index) / f64::from(side - 1) * 10.0 - 5.0);
        Vec3::new(x, y, height(x, y))
    })
    .unwrap()
}

/// The same surface with no edge longer than this.
fn cut_finer(mesh: &Mesh, longest: f64) -> Mesh {
    refine(mesh, usize::MAX, |face| face.edges().iter().any(|[from, to]| from.distance(*to) > longest)).mesh
}

/// A cylinder about z as CAD exports it: vertices on the rims only, and each end a fan.
fn disc(radius: f64, [low, high]: [f64; 2], sides: u32) -> Mesh {
    let rim = |side: u32| Rotation::about(Vec3::Z, 360.0 * f64::from(side) / f64::from(sides)).apply(Vec3::X * radius);
    let rims = (0..sides).flat_map(|side| [low, high].map(|z| rim(side) + Vec3::Z * z));
    let faces = (0..sides).flat_map(|side| {
        let [a, b, hub] = [2 * side, 2 * ((side + 1) % sides), 2 * sides];
        [[a, b, b + 1], [a, b + 1, a + 1], [b, a, hub], [a + 1, b + 1, hub + 1]]
    });
    Mesh::new(rims.chain([Vec3::Z * low, Vec3::Z * high]).collect(), faces.collect()).unwrap()
}

fn anywhere(random: &mut Random) -> Pose {
    Pose::new(Rotation::about(random.direction(), random.between(0.0, 180.0)), random.point(-200.0, 200.0))
}

fn upward() -> GapOptions {
    GapOptions::default().with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1)
}

fn study(fixed: &Mesh, moving: &Mesh, options: &GapOptions) -> Study {
    Study::new(Part::new(fixed).unwrap(), Part::new(moving).unwrap(), options).unwrap()
}

fn gap(fixed: &Mesh, moving: &Mesh, options: &GapOptions) -> Gap {
    study(fixed, moving, options).run().unwrap().1
}

fn through(poses: impl IntoIterator<Item = Pose>) -> Motion {
    Motion::new((0..).map(f64::from).zip(poses)).unwrap()
}

fn distance_to(mesh: &Mesh, point: Vec3) -> f64 {
    mesh.triangles().map(|face| face.closest_point(point).distance(point)).fold(f64::INFINITY, f64::min)
}

fn is_inside(mesh: &Mesh, point: Vec3) -> bool {
    mesh.triangles().map(|face| face.solid_angle(point)).sum::<f64>() > std::f64::consts::TAU
}

/// The least distance between any two faces.
fn distance_between(first: &Mesh, second: &Mesh) -> f64 {
    let pairs = first.triangles().flat_map(|a| second.triangles().map(move |b| a.closest_points(&b)));
    pairs.map(|[a, b]| a.distance(b)).fold(f64::INFINITY, f64::min)
}

/// The lowest of `above` over the highest of `below`, on the upright line through a point.
fn upright_gap(below: &Mesh, above: &Mesh, Vec3 { x, y, .. }: Vec3) -> Option<f64> {
    let heights = |mesh: &Mesh| -> Vec<f64> {
        mesh.triangles().filter_map(|face| face.line_hit(Vec3::new(x, y, 0.0), Vec3::Z)).collect()
    };
    Some(heights(above).into_iter().reduce(f64::min)? - heights(below).into_iter().reduce(f64::max)?)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
