use std::sync::Arc;

use super::*;
use crate::collide::{Body, Character, Obstacle, Shape, Volume, World};
use crate::geom::{Aabb, Capsule, Pose, Rotation, Sphere, UpAxis, Vec3, shapes};
use crate::random::Random;
use crate::terrain::HeightGrid;

const TICK: f64 = 1.0 / 60.0;
const FLOOR: [[f64; 3]; 2] = [[-8.0, -8.0, -1.0], [8.0, 8.0, 0.0]];

fn level(boxes: &[[[f64; 3]; 2]], pose: Pose, meshed: bool) -> World {
    let mut world = World::new();
    for &[min, max] in boxes {
        let bounds = Aabb::new(min.into(), max.into());
        let shape = if meshed { Shape::from(shapes::cuboid(bounds).unwrap()) } else { bounds.into() };
        world.insert(Obstacle::new(shape.posed(pose))).unwrap();
    }
    world
}

/// The floor, and a wall along x = 0 with a door at y = `middle`.
fn two_rooms(middle: f64, width: f64) -> [[[f64; 3]; 2]; 3] {
    [FLOOR, [[0.0, -8.0, 0.0], [0.2, middle - width / 2.0, 3.0]], [[0.0, middle + width / 2.0, 0.0], [0.2, 8.0, 3.0]]]
}

fn mesh_of(world: &World, body: Body) -> Arc<NavMesh> {
    NavMesh::new(world, body, world.bounds()).unwrap().into()
}

fn length(path: &[Vec3]) -> f64 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// Walks each from the first of its places to the second, where it leaves. Returns the seconds until all have.
#[track_caller]
fn clear(world: &World, mesh: &Arc<NavMesh>, trips: &[[Vec3; 2]], most_seconds: f64) -> f64 {
    let mut characters: Vec<_> = trips.iter().map(|trip| Character::new(*mesh.body(), trip[0]).unwrap()).collect();
    let mut agents = vec![Agent::new(1.5); trips.len()];
    agents.iter_mut().zip(trips).for_each(|(agent, trip)| agent.go_to(mesh, trip[1]));
    let mut navigator = Navigator::new();
    let mut seconds = 0.0;
    while !agents.is_empty() {
        let feet: Vec<_> = characters.iter().map(Character::feet).collect();
        assert!(seconds < most_seconds, "{} are left, at {feet:?}", feet.len());
        navigator.step(world, &mut characters, &mut agents, TICK);
        seconds += TICK;
        for index in (0..feet.len()).rev() {
            if agents[index].goal().is_some_and(|goal| goal.distance(feet[index]) < 0.4) {
                agents.remove(index);
                characters.remove(index);
            }
        }
    }
    seconds
}

#[test]
fn a_door_is_found_at_any_angle_if_the_body_fits_and_the_way_is_nearly_shortest() {
    let mut random = Random::new(1);
    for round in 0..6 {
        let pose = Pose::new(Rotation::about(Vec3::Z, random.between(0.0, 90.0)), Vec3::new(6e5, 5e6, 123.0));
        let [from, to] = [-3.0, 3.2].map(|x| pose.apply(Vec3::new(x, -2.0, 0.0)));
        let world = level(&two_rooms(3.0, 0.76), pose, round % 2 == 0);
        let mesh = mesh_of(&world, Body::default());
        // Round the two corners of the jamb, at a radius from each.
        let shortest = 2.0 * (3f64.hypot(4.62).powi(2) - 0.09).sqrt() + 2.0 * 0.3 * 1.05 + 0.2;
        let found = length(&mesh.path(from, to).unwrap());
        assert!((0.99 * shortest..1.03 * shortest).contains(&found), "{found} for {shortest}");
        assert!(clear(&world, &mesh, &[[from, to]], 9.0) > 7.0);
        assert_eq!(mesh_of(&world, Body::default().with_size(0.39, 1.8)).path(from, to), None);
    }
}

#[test]
fn every_place_on_it_has_room_and_every_path_can_be_walked() {
    let mut random = Random::new(2);
    let heights = (0..15 * 15).map(|_| random.between(0.0, 0.35)).collect();
    let mut world = World::new().with_ground(HeightGrid::new([-7.0; 2], [1.0; 2], 15, heights).unwrap());
    for nth in 0..36 {
        let at = Vec3 { z: random.between(0.0, 1.5), ..random.point(-4.0, 7.0) };
        let pose = Pose::new(Rotation::about(random.direction(), random.between(0.0, 40.0)), at);
        let volume = match nth % 3 {
            0 => Volume::from(Sphere::new(Vec3::ZERO, random.between(0.1, 0.6))),
            1 => Capsule::new([Vec3::ZERO, random.point(-1.0, 1.0)], 0.15).into(),
            _ => Aabb::new(-random.point(0.0, 0.6), random.point(0.0, 0.6)).into(),
        };
        world.insert(Obstacle::new(volume.posed(pose))).unwrap();
    }
    let mesh = mesh_of(&world, Body::default());
    let places = mesh.places_near(&world, Vec3::new(-6.0, -6.0, 0.2), 1000);
    assert!((250..450).contains(&places.len()), "{}", places.len());
    for &feet in &places {
        assert!(world.clearance(mesh.body().capsule(feet), 1.0, World::ALL).abs() < 1e-4, "{feet:?}");
    }
    for _ in 0..40 {
        let [from, to] = [(); 2].map(|()| places[random.below(places.len())]);
        clear(&world, &mesh, &[[from, to]], 2.0 + length(&mesh.path(from, to).unwrap()));
    }
}

#[test]
fn stairs_lead_to_the_floor_above_with_either_axis_up_but_thin_ledges_do_not() {
    for (tread, up) in [(0.25, UpAxis::Z), (0.25, UpAxis::Y), (0.04, UpAxis::Z)] {
        let stair = |k: f64| [[2.0, 2.0, 0.0], [2.0 + tread * (k + 1.0), 3.5, 3.0 - 0.3 * k]];
        let stairs = (0..10).map(|k| stair(f64::from(k)));
        let boxes: Vec<_> = [FLOOR, [[-2.0, -2.0, 2.8], [2.0, 3.5, 3.0]]].into_iter().chain(stairs).collect();
        let world = level(&boxes, Pose::new(up.rotation().inverse(), Vec3::ZERO), up == UpAxis::Y);
        let mesh = mesh_of(&world, Body::default().with_up(up));
        let [below, above] = [0.0, 3.0].map(|z| up.vector() * z);
        assert_eq!(mesh.path(below, above).is_some(), tread > 0.1);
        if tread > 0.1 {
            clear(&world, &mesh, &[[below, above], [above, below]], 20.0);
        }
    }
}

#[test]
fn a_mesh_between_two_places_grows_until_it_holds_the_way() {
    let boxes = [[[-500.0, -500.0, -1.0], [500.0, 500.0, 0.0]], [[0.0, -40.0, 0.0], [0.2, 30.0, 3.0]]];
    let world = level(&boxes, Pose::IDENTITY, false);
    let mesh = NavMesh::between(&world, Body::default(), -Vec3::X, Vec3::X).unwrap();
    assert!((length(&mesh.path(-Vec3::X, Vec3::X).unwrap()) - 61.3).abs() < 0.5 && mesh.polygon_count() < 3000);
    let tiny = Body::default().with_size(0.01, 0.1);
    assert!(matches!(NavMesh::new(&world, tiny, world.bounds()), Err(NavError::TooLarge(..))));
    assert_eq!(NavMesh::new(&World::new(), tiny, world.bounds()).unwrap().path(Vec3::ZERO, Vec3::X), None);
}

#[test]
fn two_who_reach_a_door_together_both_get_through_from_either_side() {
    let world = level(&two_rooms(0.0, 0.9), Pose::IDENTITY, false);
    let mesh = mesh_of(&world, Body::default());
    let mut random = Random::new(3);
    for round in 0..200 {
        let start = Rotation::about(Vec3::Z, random.between(12.0, 75.0)).apply(Vec3::X * -2.0);
        let first = [start, Vec3::new(2.5, random.between(-1.0, 1.0), 0.0)];
        let mirror = |Vec3 { x, y, z }| if round % 2 == 0 { Vec3::new(x, -y, z) } else { Vec3::new(0.2 - x, y, z) };
        clear(&world, &mesh, &[first, first.map(mirror)], 10.0);
    }
}

#[test]
fn crowds_pass_each_other_in_a_door_and_on_a_bridge_without_rails() {
    let bridge = [
        [[-8.0, -8.0, -1.0], [-2.0, 8.0, 0.0]],
        [[2.0, -8.0, -1.0], [8.0, 8.0, 0.0]],
        [[-2.0, -0.7, -1.0], [2.0, 0.7, 0.0]],
    ];
    for boxes in [two_rooms(0.0, 0.9), bridge] {
        let world = level(&boxes, Pose::IDENTITY, false);
        let mesh = mesh_of(&world, Body::default());
        let side =
            |x: f64| mesh.places_near(&world, Vec3::X * x, 15).into_iter().map(move |feet| [feet, Vec3::X * -1.4 * x]);
        clear(&world, &mesh, &side(-5.0).chain(side(5.0)).collect::<Vec<_>>(), 90.0);
    }
}

#[test]
fn a_player_walks_out_of_a_crowd_that_presses_on_it() {
    let world = level(&[FLOOR], Pose::IDENTITY, false);
    let mesh = mesh_of(&world, Body::default());
    let places = mesh.places_near(&world, Vec3::ZERO, 30);
    let mut characters: Vec<_> = places.iter().map(|&feet| Character::new(Body::default(), feet).unwrap()).collect();
    let mut agents = vec![Agent::new(1.5); 30];
    agents[0] = Agent::player();
    let mut navigator = Navigator::new();
    for tick in 0..360 {
        agents[0].drive([if tick < 120 { 0.0 } else { 1.8 }, 0.0]);
        agents[1..].iter_mut().for_each(|agent| agent.go_to(&mesh, characters[0].feet()));
        navigator.step(&world, &mut characters, &mut agents, TICK);
    }
    assert!(characters[0].feet().x > 5.0, "{:?}", characters[0].feet());
}
