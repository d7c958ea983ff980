use std::sync::Arc;

use relief::collide::{Character, Intent};
use relief::geom::Vec3;
use relief_sim::{Game, Input, MovingWorld, Scene, TICK};

use super::BuiltInWorld;

/// Walks from the first spawn straight to each place in turn, and returns the feet at the last.
#[track_caller]
fn walk(scene: &Scene, places: &[[f64; 2]]) -> Vec3 {
    let mut walker = Character::new(scene.body(), scene.spawns()[0].position).unwrap();
    let mut world = MovingWorld::new(scene);
    for &[x, y] in places {
        let arrives = (0..900).any(|_| {
            let way = Vec3::new(x - walker.feet().x, y - walker.feet().y, 0.0);
            let velocity = way.normalized().unwrap_or_default() * 4.0;
            world.step(&mut walker, Intent::new([velocity.x, velocity.y]), TICK);
            way.length() < 0.1
        });
        assert!(arrives, "stuck at {:?} on the way to {x}, {y}", walker.feet());
    }
    walker.feet()
}

fn room(scene: &Scene, feet: Vec3) -> (&str, &str) {
    let world = scene.world();
    let area = scene.world().area_at(feet + Vec3::Z).unwrap();
    (world.building_name(world.building_of(area)), world.area_name(area))
}

#[test]
fn the_compound_can_be_walked_from_its_yard_to_an_upstairs_room_and_its_patrols_go_round() {
    let scene = Arc::new(BuiltInWorld::Compound.scene().unwrap());
    let terrain = scene.terrain().unwrap();
    assert_eq!([terrain.columns(), terrain.rows()], [128, 128]);
    for (y, height, name) in [(-10.0, 0.0, "pavement"), (6.0, 1.5, "grass"), (20.0, 3.0, "cement")] {
        assert_eq!((terrain.height(0.0, y), &*terrain.material(0.0, y).unwrap().name), (Some(height), name));
    }
    let way = [[5.0, -3.0], [0.0, -2.0], [0.0, 13.0], [12.0, 13.0], [12.0, 19.0], [12.85, 19.5], [12.85, 25.5]];
    let feet = walk(&scene, &[&way[..], &[[11.3, 25.5], [11.3, 19.0], [8.0, 19.0]]].concat());
    assert!((feet.z - 6.15).abs() < 0.03 && room(&scene, feet) == ("headquarters", "bedroom"), "{feet:?}");
    let feet = walk(
        &scene,
        &[
            [-6.0, -15.7],
            [-11.0, -17.0],
            [-11.0, -18.0],
            [-17.0, -18.0],
            [-16.0, -25.0],
            [-20.0, -29.0],
            [-20.0, -33.0],
            [-10.0, -33.0],
        ],
    );
    assert!((feet.z - 6.5).abs() < 0.03 && room(&scene, feet) == ("gate tower", "platform"), "{feet:?}");

    let mut game = Game::new(scene);
    let mut distances = vec![0.0; game.snapshot().creatures.len()];
    for _ in 0..60 * 60 {
        let before = game.snapshot().creatures.clone();
        game.step();
        for ((distance, from), to) in distances.iter_mut().zip(before).zip(&game.snapshot().creatures) {
            *distance += from.feet.distance(to.feet);
        }
    }
    assert!(distances.len() > 8 && distances.iter().all(|&distance| distance > 0.9 * 1.4 * 60.0), "{distances:?}");
}

#[test]
fn the_compounds_lift_leads_to_its_lookout() {
    let scene = BuiltInWorld::Compound.scene().unwrap();
    let mut world = MovingWorld::new(&scene);
    let mut rider = Character::new(scene.body(), Vec3::new(-2.6, -20.6, 0.0)).unwrap();
    for (speed, seconds) in [(-3.0, 1.0), (0.0, 6.0), (-3.0, 2.0)] {
        world.step(&mut rider, Intent::new([speed, 0.0]), seconds);
    }
    assert_eq!(room(&scene, rider.feet()), ("lookout", "deck"));
}

#[test]
fn the_farms_animals_come_to_be_shot_and_its_hayloft_can_be_reached() {
    let scene = Arc::new(BuiltInWorld::Farm.scene().unwrap());
    let in_barn = |[x, y]: [f64; 2]| [-15.0 + 0.866 * x - 0.5 * y, 13.0 + 0.5 * x + 0.866 * y];
    let way = [[0.0, -10.0], [0.0, -4.0], [4.1, -3.6], [4.1, 3.5], [0.0, 4.0]].map(in_barn);
    let feet = walk(&scene, &[&[[0.0, 0.0]], &way[..]].concat());
    assert!((feet.z - 3.6).abs() < 0.03 && room(&scene, feet) == ("barn", "hayloft"), "{feet:?}");

    let mut game = Game::new(scene.clone());
    let player = game.join();
    let all = game.snapshot().creatures.len();
    (0..20 * 60).for_each(|_| game.step());
    let me = game.snapshot().players[0].feet;
    let near = game.snapshot().creatures.iter().filter(|creature| creature.feet.distance(me) < 4.0);
    let way = near.map(|creature| creature.feet + Vec3::Z * 0.35 - me - Vec3::Z * scene.eye_height()).next().unwrap();
    let mut input = Input::default();
    (input.heading, input.pitch) = (way.y.atan2(way.x).to_degrees(), way.z.atan2(way.x.hypot(way.y)).to_degrees());
    input.shoot = true;
    game.control(player, input);
    game.step();
    assert!(game.snapshot().creatures_left() == all - 1 && game.snapshot().players[0].score > 0);
}

#[test]
fn a_written_world_reads_back_as_the_same_scene() {
    let folder = tempfile::tempdir().unwrap();
    for world in BuiltInWorld::ALL {
        let made = world.scene().unwrap();
        let read = Scene::open(world.write(folder.path()).unwrap()).unwrap();
        assert_eq!(made.props().len(), read.props().len());
        for (a, b) in made.props().iter().zip(read.props()) {
            let (a, b) = (made.bounds_of(a), read.bounds_of(b));
            assert!(a.min.distance(b.min) + a.max.distance(b.max) < 1e-3, "{a:?} {b:?}");
        }
    }
}
