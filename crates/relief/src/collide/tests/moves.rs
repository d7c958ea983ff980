//! Treads, ledges and jumps, the other ways to move, and what a step reports.

use super::*;
use crate::geom::UpAxis;

fn courses(rise: f64, tread: f64, count: u32) -> Vec<Aabb> {
    (0..count).map(f64::from).map(|k| block([1.0 + tread * k, -20.0, 0.0], [40.0, 20.0, rise * (k + 1.0)])).collect()
}

fn top(track: &[(Vec3, bool)]) -> f64 {
    track.iter().map(|(feet, _)| feet.z).fold(0.0, f64::max)
}

#[test]
fn thin_ledges_are_a_wall_even_to_one_who_jumps() {
    for (rise, tread) in [(0.1, 0.01), (0.15, 0.04), (0.07, 0.04), (0.35, 0.04)] {
        for site in sites(&courses(rise, tread, (3.0 / rise) as u32)) {
            let track = site.go([0.0; 3], 120, [3.0, 2.0]);
            assert!(top(&track) < 0.41 && (track[119].0.y - 4.0).abs() < 0.1, "{rise} {tread}: {:?}", track[119]);
            let hops = site.walk(Body::default(), [0.0; 3], &[(240, Intent::new([3.0, 0.0]).with_jump(true))]);
            assert!(top(&hops) < 1.41, "{rise} {tread}: {}", top(&hops));
        }
    }
}

#[test]
fn it_falls_off_a_ledge_higher_than_its_step_at_any_speed() {
    for site in sites(&[block([-9.0, -9.0, 0.0], [1.0, 9.0, 0.45])]) {
        for speed in [1.0, 3.0, 10.0, 17.0] {
            let track = site.go([0.0, 0.0, 0.45], 130, [speed, 0.0]);
            assert!(track.windows(2).all(|pair| pair[0].0.z - pair[1].0.z < 0.1), "{speed}");
            assert!(track[129].0.z < 1e-3);
        }
    }
}

#[test]
fn one_that_avoids_drops_slides_along_the_rim() {
    for site in sites(&[block([-9.0, -9.0, 0.0], [1.0, 9.0, 2.0])]) {
        let track = site.walk(Body::default(), [0.0, 0.0, 2.0], &[(120, Intent::new([2.0, 2.0]).avoiding_drops(true))]);
        assert_ends(&track, [1.15, 4.0, 1.95], 0.1);
    }
}

#[test]
fn a_jump_adds_to_the_climb_of_a_ramp_but_not_of_a_kerb() {
    let ramp = shapes::sheet(2, 2, |x, y| Vec3::new(60.0, 0.0, 30.0) * f64::from(x) + Vec3::Y * f64::from(y)).unwrap();
    let run = Intent::new([10.0, 0.0]);
    let track =
        Site::of(ramp).walk(Body::default(), [1.0, 0.5, 0.55], &[(9, run), (1, run.with_jump(true)), (70, run)]);
    let over: Vec<_> = track.iter().map(|(feet, _)| feet.z - feet.x / 2.0).collect();
    assert!((over.iter().fold(0.0, |a: f64, &b| a.max(b)) - over[5] - 1.0).abs() < 0.01);
    let run = Intent::new([3.0, 0.0]);
    for (ticks, site) in (13..21).zip(sites(&courses(0.35, 1.0, 1)).iter().cycle()) {
        assert!(
            top(&site.walk(Body::default(), [0.0; 3], &[(ticks, run), (1, run.with_jump(true)), (60, run)])) < 1.351
        );
    }
}

#[test]
fn nothing_at_the_start_pushes_it_through_a_ceiling_or_a_wall() {
    let ducts = [1.79, 1.0, 0.7].map(|z| vec![block([-9.0, -9.0, z], [9.0, 9.0, z + 0.05])]);
    let cupboard = [0.25, -0.27].map(|x| block([x, -9.0, 0.0], [x + 0.02, 9.0, 3.0])).to_vec();
    for Site(world, pose) in ducts.iter().chain([&cupboard]).flat_map(|boxes| sites(boxes)) {
        let mut walker = Character::new(Body::default(), pose.apply(Vec3::X * 0.03)).unwrap();
        for _ in 0..30 {
            assert!(walker.step(&world, Intent::default().with_jump(true), TICK).crushed);
            assert!(walker.feet().distance(pose.apply(Vec3::X * 0.03)) < 1e-3);
        }
    }
}

#[test]
fn it_crouches_into_a_duct_and_stands_up_only_where_it_fits() {
    let Site(world, _) = &sites(&[block([2.0, -9.0, 1.2], [4.0, 9.0, 1.3])])[1];
    let mut walker = Character::new(Body::default(), Vec3::ZERO).unwrap();
    assert_eq!(walker.set_height(world, 1.1), Ok(true));
    for has_room in [false, true] {
        walker.step(world, Intent::new([3.0, 0.0]), 1.0);
        assert_eq!((walker.set_height(world, 1.8), walker.body().height == 1.8), (Ok(has_room), has_room));
    }
    assert!(walker.set_height(world, 0.5).is_err());
}

#[test]
fn a_free_move_climbs_hovers_slides_and_lands() {
    for site in sites(&[block([1.0, -9.0, 0.0], [2.0, 9.0, 9.0]), block([-9.0, -9.0, 5.0], [9.0, 9.0, 6.0])]) {
        let free = |x: f64, y: f64, rise: f64| (60, Intent::new([x, y]).with_rise(rise));
        let legs = [free(2.0, 0.0, 2.0), free(0.0, 0.0, 0.0), free(3.0, 1.0, 3.0), free(0.0, 0.0, -4.0)];
        let track = site.walk(Body::default(), [0.0; 3], &legs);
        assert!(track[119].0.distance(Vec3::new(0.7, 0.0, 2.0)) < 1e-3 && !track[119].1);
        assert!(track[179].0.distance(Vec3::new(0.7, 1.0, 3.2)) < 1e-2, "{:?}", track[179]);
        assert_ends(&track, [0.7, 1.0, 0.0], 1e-2);
    }
}

#[test]
fn a_step_tells_what_it_stands_on_and_hits_and_its_capsule_can_be_swept_from_there() {
    let mut stairs = crate::geom::Mesh::default();
    courses(0.2, 0.3, 5).into_iter().for_each(|bounds| stairs.append(&shapes::cuboid(bounds).unwrap()));
    let Site(mut world, _) = Site::of(FLOOR);
    world.insert(Obstacle::new(stairs).with_id(7)).unwrap();
    world.insert(Obstacle::new(block([4.0, -9.0, 0.0], [5.0, 9.0, 9.0])).with_id(8)).unwrap();
    let mut walker = Character::new(Body::default(), Vec3::Z * 2.0).unwrap();
    let mut impacts = Vec::new();
    for tick in 0..150 {
        let report = walker.step(&world, Intent::new(if tick < 50 { [0.0; 2] } else { [3.0, 1.0] }), TICK);
        impacts.extend(walker.impacts().iter().map(|impact| (impact.what, (impact.speed * 10.0).round() / 10.0)));
        if let Some(ground) = report.ground {
            assert!(
                ground.normal.distance(Vec3::Z) < 1e-9 && ground.face.is_some() == (ground.what == Struck::Obstacle(7))
            );
            assert_eq!([Vec3::Z, Vec3::Y].map(|way| world.sweep(walker.capsule(), way, World::ALL)), [None; 2]);
            assert!(world.sweep(walker.capsule(), -Vec3::Z, World::ALL).is_some_and(|found| found.hit.share < 1e-2));
        }
    }
    impacts.dedup();
    assert_eq!(impacts, [(Struck::Obstacle(0), 6.3), (Struck::Obstacle(8), 3.0)]);
}

#[test]
fn triggers_are_entered_and_left_also_deep_inside_a_mesh_and_at_speed() {
    use TriggerEvent::{Entered, Exited};
    let Site(mut world, _) = Site::of(FLOOR);
    let hall = shapes::cuboid(block([2.0, -5.0, -2.0], [8.0, 5.0, 5.0])).unwrap();
    world.insert(Obstacle::trigger(hall).with_id(1)).unwrap();
    world.insert(Obstacle::trigger(block([12.0, -5.0, 0.0], [12.01, 5.0, 5.0])).with_id(2)).unwrap();
    let pond = world.insert(Obstacle::trigger(Sphere::new(Vec3::X * 15.0, 1.0)).with_id(3)).unwrap();
    assert_eq!(world.cast_ray(Vec3::Z, Vec3::X, 99.0, World::ALL), None);
    let mut walker = Character::new(Body::default(), Vec3::ZERO).unwrap();
    let mut go = |world: &World, distance: f64| {
        walker.step(world, Intent::new([distance, 0.0]), 1.0);
        walker.trigger_events().to_vec()
    };
    assert_eq!([go(&world, 5.0), go(&world, 1.0)], [vec![Entered(1)], vec![]]);
    assert_eq!(go(&world, 9.0), [Exited(1), Entered(2), Exited(2), Entered(3)]);
    world.remove(pond);
    assert_eq!(go(&world, 0.0), [Exited(3)]);
}

#[test]
fn rays_meet_characters_and_masks_let_them_pass_each_other() {
    let Site(world, _) = Site::of(FLOOR);
    for (layers, end) in [(1, -0.3), (2, 2.0)] {
        let body = Body::default().with_mask(1).with_layers(layers);
        let mut two = [-1.0, 1.0].map(|x| Character::new(body, Vec3::X * x).unwrap());
        let shot = world.cast_ray_among(&two, Vec3::new(-1.0, 0.0, 1.0), Vec3::X, 9.0, 2);
        assert_eq!(
            shot.map(|found| (found.what, found.hit.share)),
            (layers == 2).then_some((Struck::Character(1), 1.7))
        );
        Crowd::new().step(&world, &mut two, &[3.0, -3.0].map(|x| Intent::new([x, 0.0])), 1.0);
        assert!((two[0].feet().x - end).abs() < 1e-3);
        assert_eq!(two[0].impacts().iter().any(|impact| impact.what == Struck::Character(1)), layers == 1);
    }
}

#[test]
fn with_y_up_it_takes_the_same_steps() {
    let tracks = [UpAxis::Z, UpAxis::Y].map(|up| {
        let turn = Pose::new(up.rotation().inverse(), Vec3::ZERO);
        let mut world = World::new();
        let mut add = |bounds: Aabb| world.insert(Obstacle::new(Shape::from(bounds).posed(turn))).unwrap();
        let keys: Vec<_> = [FLOOR].into_iter().chain(courses(0.2, 0.3, 3)).map(&mut add).collect();
        let mut walker = Character::new(Body::default().with_up(up), Vec3::ZERO).unwrap();
        let step = |tick: u32| {
            let pose =
                Pose::new(Rotation::about(up.vector(), f64::from(tick) / 9.0), up.vector() * f64::from(tick) / 99.0);
            keys.iter().for_each(|&key| world.move_to(key, pose, TICK).unwrap());
            let velocity = up.level(up.native(Vec3::new(2.0, 1.0, 0.0)));
            walker.step(&world, Intent::new(velocity).with_jump(tick == 90), TICK);
            up.upright(walker.feet())
        };
        (0..180).map(step).collect::<Vec<_>>()
    });
    assert!(tracks[0].iter().zip(&tracks[1]).all(|(z_up, y_up)| z_up.distance(*y_up) < 1e-3));
    assert!((tracks[0][179].z - 0.6 - 179.0 / 99.0).abs() < 1e-3);
}
