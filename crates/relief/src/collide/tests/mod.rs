mod character;
mod crowd;
mod moves;
mod moving;
mod volumes;
mod world;

use super::*;
use crate::geom::{Aabb, Capsule, OrientedBox, Pose, Rotation, Sphere, Triangle, Vec3, closest_on_segment, shapes};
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
    match random.below(6) {
        5 => Capsule::new([center, center + coarse(random)], random.between(0.0, 0.5)).into(),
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
        Volume::Capsule(capsule) => (closest_on_segment(capsule.ends, point).distance(point) - capsule.radius).max(0.0),
        Volume::Triangle(triangle) => triangle.closest_point(point).distance(point),
    }
}

/// The least value from 0 to 1 of a convex function, by ternary search.
fn least(function: impl Fn(f64) -> f64) -> f64 {
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..50 {
        let left = (2.0 * low + high) / 3.0;
        let right = (low + 2.0 * high) / 3.0;
        if function(left) < function(right) { high = right } else { low = left }
    }
    function(low)
}

/// The gap without any of the closed forms. It is no less than minus the radius.
fn plain_gap(volume: &Volume, Capsule { ends: [from, to], radius }: Capsule) -> f64 {
    least(|share| distance_to_point(volume, from.lerp(to, share))) - radius
}

const FLOOR: Aabb = Aabb::new(Vec3::new(-50.0, -50.0, -1.0), Vec3::new(50.0, 50.0, 0.0));

/// A world somewhere on the map, seen in its own frame.
struct Site(World, Pose);

/// The floor and these boxes: as boxes and as triangles, at the origin and turned at survey coordinates.
fn sites(boxes: &[Aabb]) -> Vec<Site> {
    let far = Pose::new(Rotation::about(Vec3::Z, 37.0), Vec3::new(6e5, 5e6, 1234.5));
    let site = |(pose, meshed): (Pose, bool)| {
        let mut world = World::new();
        for &bounds in boxes.iter().chain([&FLOOR]) {
            let mesh = || shapes::cuboid(bounds).unwrap().posed(pose).into();
            world
                .insert(Obstacle::new(if meshed { mesh() } else { Shape::from(Volume::from(bounds).posed(pose)) }))
                .unwrap();
        }
        Site(world, pose)
    };
    [(Pose::IDENTITY, false), (Pose::IDENTITY, true), (far, false), (far, true)].map(site).into()
}

impl Site {
    fn of(shape: impl Into<Shape>) -> Self {
        let mut world = World::new();
        world.insert(Obstacle::new(shape)).unwrap();
        Self(world, Pose::IDENTITY)
    }

    /// The feet and the grounded flag after each tick of each leg: a number of ticks, and what it wants.
    fn walk(&self, body: Body, start: [f64; 3], legs: &[(usize, Intent)]) -> Vec<(Vec3, bool)> {
        let Self(world, pose) = self;
        let mut walker = Character::new(body, pose.apply(start.into())).unwrap();
        let step = |intent: Intent| {
            let [x, y] = intent.velocity;
            let way = pose.rotation.apply(Vec3::new(x, y, 0.0));
            assert!(!walker.step(world, Intent { velocity: [way.x, way.y], ..intent }, TICK).undone);
            assert!(world.clearance(walker.capsule(), 1.0, World::ALL) >= -body.radius / 3000.0);
            (pose.rotation.inverse().apply(walker.feet() - pose.translation), walker.is_grounded())
        };
        legs.iter().flat_map(|&(ticks, intent)| vec![intent; ticks]).map(step).collect()
    }

    fn go(&self, start: [f64; 3], ticks: usize, velocity: [f64; 2]) -> Vec<(Vec3, bool)> {
        self.walk(Body::default(), start, &[(ticks, Intent::new(velocity))])
    }
}

#[track_caller]
fn assert_ends(track: &[(Vec3, bool)], end: [f64; 3], within: f64) {
    let (feet, grounded) = track[track.len() - 1];
    assert!(feet.distance(end.into()) < within && grounded, "at {feet:?}, grounded: {grounded}");
}

#[track_caller]
fn assert_still(track: &[(Vec3, bool)]) {
    assert!(track.iter().all(|&(feet, grounded)| grounded && feet.distance(track[0].0) < 1e-6), "{track:?}");
}
