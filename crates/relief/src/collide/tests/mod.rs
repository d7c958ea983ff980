mod character;
mod crowd;
mod volumes;
mod world;

use super::*;
use crate::geom::{Aabb, Capsule, OrientedBox, Rotation, Sphere, Triangle, Vec3};
use crate::random::Random;

const TICK: f64 = 1.0 / 60.0;

fn block(min: [f64; 3], max: [f64; 3]) -> Aabb {
    Aabb::new(min.into(), max.into())
}

fn any_turn(random: &mut Random) -> Rotation {
    Rotation::about(random.direction(), random.between(0.0, 180.0))
}

/// Half of them on a coarse lattice, where degenerate, parallel and touching cases are common.
fn any_volume(random: &mut Random, center: Vec3) -> Volume {
    let coarse = |random: &mut Random| Vec3::from([(); 3].map(|()| random.below(3) as f64 - 1.0));
    match random.below(5) {
        0 => Sphere::new(center, random.between(0.0, 1.0)).into(),
        1 => OrientedBox::new(center, random.point(0.0, 1.0), any_turn(random)).into(),
        2 => OrientedBox::new(center, coarse(random).abs(), Rotation::IDENTITY).into(),
        3 => Triangle([(); 3].map(|()| center + coarse(random))).into(),
        _ => Triangle([(); 3].map(|()| center + random.point(-1.5, 1.5))).into(),
    }
}

fn distance_to_point(volume: &Volume, point: Vec3) -> f64 {
    match volume {
        Volume::Sphere(sphere) => (point.distance(sphere.center) - sphere.radius).max(0.0),
        Volume::Box(block) => (block.along_axes(point - block.center()).abs() - block.half()).max(Vec3::ZERO).length(),
        Volume::Triangle(triangle) => triangle.closest_point(point).distance(point),
    }
}

/// The least value from 0 to 1 of a convex function, by ternary search.
fn least(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
        if function(left) < function(right) { high = right } else { low = left }
    }
    function(low)
}

/// The gap without any of the closed forms. It is no less than minus the radius.
fn plain_gap(volume: &Volume, Capsule { ends: [from, to], radius }: Capsule) -> f64 {
    least(|share| distance_to_point(volume, from.lerp(to, share))) - radius
}
