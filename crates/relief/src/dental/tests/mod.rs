//! Dentistry on a synthetic bite in millimetres, with z up and y forward, so that the patient's left is −x.

mod articulator;
mod bite;
mod occlusion;

use std::f64::consts::PI;

use super::*;
use crate::gap::{GapOptions, Part, Study};
use crate::geom::{Aabb, Mesh, Pose, Rotation, Vec3, shapes};
use crate::random::Random;

fn mapped(mesh: &Mesh, change: impl Fn(Vec3) -> Vec3) -> Mesh {
    Mesh::new(mesh.vertices().iter().copied().map(change).collect(), mesh.faces().to_vec()).unwrap()
}

fn inside_out(mesh: &Mesh) -> Mesh {
    Mesh::new(mesh.vertices().to_vec(), mesh.faces().iter().map(|&[a, b, c]| [a, c, b]).collect()).unwrap()
}

fn trimmed(mesh: &Mesh, keep: impl Fn(Vec3) -> bool) -> Mesh {
    let faces = mesh.faces().iter().zip(mesh.triangles()).filter(|(_, triangle)| keep(triangle.centroid()));
    Mesh::new(mesh.vertices().to_vec(), faces.map(|(&face, _)| face).collect()).unwrap()
}

fn joined(meshes: &[&Mesh]) -> Mesh {
    let mut all = Mesh::default();
    meshes.iter().for_each(|mesh| all.append(mesh));
    all
}

fn block(low: [f64; 3], high: [f64; 3]) -> Mesh {
    shapes::cuboid(Aabb::new(low.into(), high.into())).unwrap()
}

/// A ridge that faces up, along an ellipse for this many radians to either side of +y. `height` takes the angle and
/// the distance outward from the ellipse.
fn ridge(radians: f64, half_axes: [f64; 2], height: impl Fn(f64, f64) -> f64) -> Mesh {
    shapes::sheet(141, 25, |column, row| {
        let angle = (f64::from(column) / 70.0 - 1.0) * radians;
        let outward = (f64::from(row) - 12.0) * 0.5;
        let (sin, cos) = angle.sin_cos();
        Vec3::new((half_axes[0] + outward) * sin, (half_axes[1] + outward) * cos, height(angle, outward))
    })
    .unwrap()
}

/// Fourteen rounded teeth with their tips at z = 0, on an arch this much wider than the usual one.
fn jaw(wider: f64) -> Mesh {
    ridge(1.4, [27.0 + wider, 42.0 + wider], |angle, outward| {
        -0.18 * outward * outward - 1.1 * (1.0 + (angle * PI / 0.1).cos())
    })
}

/// The jaw's mirror image in z = 0, which faces down.
fn hanging(jaw: &Mesh) -> Mesh {
    inside_out(&mapped(jaw, |point| Vec3::new(point.x, point.y, -point.z)))
}

/// The upper jaw and the lower, whose teeth touch on their slopes.
fn jaws() -> [Mesh; 2] {
    [hanging(&jaw(2.0)).posed(Pose::shift(Vec3::Z * -0.38)), jaw(0.0)]
}

fn part(mesh: &Mesh) -> Part {
    Part::new(mesh).unwrap()
}

fn anywhere(random: &mut Random) -> Pose {
    Pose::new(Rotation::about(random.direction(), random.between(0.0, 180.0)), random.point(-300.0, 300.0))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_along(found: Vec3, expected: Vec3, degrees: f64) {
    assert!(found.dot(expected) > degrees.to_radians().cos(), "{found:?} is not within {degrees}° of {expected:?}");
}
