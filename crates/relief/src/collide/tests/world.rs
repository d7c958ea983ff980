use std::sync::Arc;

use super::*;
use crate::geom::Camera;
use crate::index::Bvh;
use crate::terrain::{HeightGrid, Terrain};

fn volumes_of(obstacle: &Obstacle) -> Vec<Volume> {
    match &obstacle.shape {
        Shape::Volume(volume) => vec![*volume],
        Shape::Mesh(tree, pose) => tree.mesh().triangles().map(|face| Volume::from(face).posed(*pose)).collect(),
    }
}

#[test]
fn queries_agree_with_trying_everything_while_obstacles_come_move_and_go() {
    let mut random = Random::new(1);
    let grid = HeightGrid::new([-10.0; 2], [4.0; 2], 6, (0..36).map(|_| random.between(-9.0, -5.0)).collect()).unwrap();
    let terrain = Terrain::from_points(grid.to_mesh().vertices()).unwrap();
    let ball = Arc::new(Bvh::new(shapes::sphere(Vec3::X, 1.0, 3).unwrap()));
    for (floor, ground) in [(grid.to_mesh(), Ground::from(grid)), (terrain.to_mesh(), terrain.into())] {
        let mut world = World::new().with_ground(ground);
        let buildings = [world.add_building("a"), world.add_building("b")];
        let [a, b, c] = [0, 0, 1].map(|building| world.add_area(buildings[building], "", None).ok());
        let mut keys = Vec::new();
        let mut found = Vec::new();
        for id in 0..500 {
            let center = random.point(-9.0, 9.0);
            let shape = match random.below(8) {
                0 => Shape::Mesh(ball.clone(), Pose::new(any_turn(&mut random), center)),
                _ => any_volume(&mut random, center).into(),
            };
            let area = [a, a, a, b, c, None][random.below(6)];
            let obstacle = Obstacle::new(shape).with_id(id).with_layers(1 << random.below(2)).with_area(area);
            let chosen = random.below(keys.len());
            match random.below(5) {
                0 if id > 9 => world.replace(keys[chosen], obstacle).unwrap(),
                2 if id > 9 => {
                    world
                        .move_to(keys[chosen], Pose::new(any_turn(&mut random), random.point(-2.0, 2.0)), TICK)
                        .unwrap();
                }
                1 if id > 9 => {
                    let key = keys.swap_remove(chosen);
                    assert!(world.remove(key).is_some() && world.remove(key).is_none());
                }
                _ => keys.push(world.insert(obstacle).unwrap()),
            }

            let mask = 1 + random.below(3) as u32;
            let mut all: Vec<_> = floor.triangles().map(|face| (Struck::Ground, Volume::from(face))).collect();
            for obstacle in keys.iter().map(|&key| world.get(key).unwrap()).filter(|o| o.layers & mask != 0) {
                all.extend(volumes_of(obstacle).into_iter().map(|volume| (Struck::Obstacle(obstacle.id), volume)));
            }
            let from = random.point(-9.0, 9.0);
            let motion = random.point(-20.0, 20.0);
            let probe = any_volume(&mut random, from);
            let capsule = Capsule::standing(from, 0.3, 1.8);
            let mut expected: Vec<_> = all.iter().filter(|(_, v)| probe.overlaps(v)).map(|&(what, _)| what).collect();
            expected.sort();
            expected.dedup();
            world.overlapping(&probe, mask, &mut found);
            assert_eq!(found, expected);
            let first = |test: &dyn Fn(&Volume) -> Option<Hit>| {
                all.iter().filter_map(|(_, volume)| test(volume)).map(|hit| hit.share).fold(9.0, f64::min)
            };
            let share = |found: Option<WorldHit>| found.map_or(9.0, |found| found.hit.share);
            assert_eq!(share(world.sweep(capsule, motion, mask)), first(&|volume| volume.sweep(capsule, motion)));
            let found = world.cast_ray(from, motion, 2.0, mask);
            if let Some(WorldHit { hit, triangle: Some(triangle), .. }) = found {
                assert!(triangle.closest_point(hit.point).distance(hit.point) < 1e-9);
            }
            let ray = share(found);
            assert!((ray - first(&|volume| volume.cast_ray(from, motion, 2.0))).abs() < 1e-9);
        }
    }
}

#[test]
fn it_tells_the_building_and_area_and_what_is_in_view() {
    let mut world = World::new();
    let barn = world.add_building("barn");
    let west = world.add_area(barn, "west", Some(block([0.0; 3], [4.0; 3]))).unwrap();
    let east = world.add_area(barn, "east", None).unwrap();
    world.insert(Obstacle::new(block([3.0, 0.0, 0.0], [6.0, 1.0, 1.0])).with_area(west).with_id(1)).unwrap();
    let wall = world.insert(Obstacle::new(block([4.0, 3.9, 0.0], [8.0, 4.0, 4.0])).with_area(east).with_id(2)).unwrap();
    world.insert(Obstacle::new(block([4.0, 0.0, 0.0], [8.0, 0.1, 4.0])).with_area(east).with_id(3)).unwrap();
    world.insert(Obstacle::new(Sphere::new(Vec3::X * -30.0, 1.0)).with_id(4)).unwrap();

    let at = |x: f64| Vec3::new(x, 2.0, 1.0);
    assert_eq!([1.0, 5.0, 9.0].map(|x| world.area_at(at(x))), [Some(west), Some(east), None]);
    assert_eq!([5.0, 9.0].map(|x| world.building_at(at(x))), [Some(barn), None]);
    assert_eq!((world.area_name(east), world.building_name(world.building_of(east))), ("east", "barn"));
    let mut areas = Vec::new();
    let mut ids = Vec::new();
    world.areas_in(Capsule::standing(at(4.1), 0.3, 1.8).bounds(), &mut areas);
    assert_eq!(areas, [west, east]);
    let straddler = world.cast_ray(Vec3::new(5.0, 2.0, 0.5), -Vec3::Y, 9.0, World::ALL).unwrap();
    assert_eq!((straddler.what, straddler.hit.share), (Struck::Obstacle(1), 1.0));
    world.in_view(&Camera::looking(at(-15.0), at(0.0), 60.0, [4, 3]).unwrap().frustum(), World::ALL, &mut ids);
    assert_eq!(ids, [1, 2, 3]);
    world.remove(wall);
    assert_eq!(world.area_at(at(5.0)), None);
}

#[test]
fn bad_obstacles_are_refused() {
    let mut world = World::new();
    let nan = Triangle([Vec3::ZERO, Vec3::X, Vec3::splat(f64::NAN)]);
    for shape in [Shape::from(nan), Sphere::new(Vec3::ZERO, -1.0).into(), Aabb::EMPTY.into()] {
        assert_eq!(world.insert(Obstacle::new(shape)), Err(WorldError::BadShape));
    }
    let inverted = world.insert(Obstacle::new(block([1.0; 3], [0.0, 2.0, 2.0])));
    assert_eq!((inverted, world.obstacles().count()), (Err(WorldError::BadShape), 0));
}
