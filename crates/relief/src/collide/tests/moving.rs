//! Characters on and against obstacles that move.

use super::*;

/// The floor, these walls, and one obstacle to move: as a box and as a mesh.
fn stages(walls: &[Aabb], mover: Aabb) -> [(World, ObstacleKey); 2] {
    [Shape::from(mover), shapes::cuboid(mover).unwrap().into()].map(|shape| {
        let Site(mut world, _) = Site::of(FLOOR);
        walls.iter().for_each(|&wall| _ = world.insert(Obstacle::new(wall)).unwrap());
        let key = world.insert(Obstacle::new(shape).with_id(9)).unwrap();
        (world, key)
    })
}

/// A character that stands at `start` while the obstacle follows `pose` for so many ticks, after each of them.
fn endure(
    (mut world, key): (World, ObstacleKey),
    start: Vec3,
    ticks: u32,
    pose: impl Fn(f64) -> Pose,
) -> Vec<Character> {
    let mut walker = Character::new(Body::default(), start).unwrap();
    world.set_pose(key, pose(0.0)).unwrap();
    let step = |tick: u32| {
        world.move_to(key, pose(f64::from(tick) * TICK), TICK).unwrap();
        walker.step(&world, Intent::default(), TICK);
        walker.clone()
    };
    (1..=ticks).map(step).collect()
}

#[test]
fn it_rides_what_turns_climbs_and_races_and_also_what_is_flush_with_the_floor() {
    for velocity in [Vec3::ZERO, Vec3::new(30.0, -20.0, 0.0), Vec3::new(1.0, 0.0, 9.0)] {
        for stage in stages(&[], block([-3.0, -3.0, -0.2], [3.0, 3.0, 0.0])) {
            let pose = |t: f64| Pose::new(Rotation::about(Vec3::Z, 500.0 * t), velocity * t);
            let rider = endure(stage, Vec3::X * 2.0, 120, pose).remove(119);
            assert!(rider.feet().distance(pose(2.0).apply(Vec3::X * 2.0)) < 1e-3, "{velocity:?}: {:?}", rider.feet());
            let ground = rider.report().ground.unwrap();
            assert!(
                ground.what == Struck::Obstacle(9) && ((ground.velocity - velocity).length() - 17.453).abs() < 0.01
            );
        }
    }
}

#[test]
fn a_jump_in_a_fast_cabin_lands_where_it_began() {
    let Site(mut world, _) = Site::of(FLOOR);
    let cabin =
        world.insert(Obstacle::new(shapes::cuboid(block([-0.4, -0.4, 1.0], [0.4, 0.4, 4.0])).unwrap())).unwrap();
    let mut rider = Character::new(Body::default(), Vec3::Z).unwrap();
    let mut highest = 0.0f64;
    for tick in 1..=90 {
        let shift = Vec3::new(40.0, 0.0, 5.0) * (f64::from(tick) * TICK);
        world.move_to(cabin, Pose::shift(shift), TICK).unwrap();
        rider.step(&world, Intent::default().with_jump(tick == 9), TICK);
        assert!((rider.feet().x - shift.x).abs() < 1e-6);
        highest = highest.max(rider.feet().z - shift.z);
    }
    assert!((highest - 2.0).abs() < 0.01 && rider.is_grounded());
}

#[test]
fn a_thin_plate_pushes_it_at_any_speed_and_leaves_it_no_momentum() {
    for speed in [0.7, 10.0, 300.0, 30_000.0] {
        for stage in stages(&[], block([-1.02, -2.0, 0.0], [-1.0, 2.0, 3.0])) {
            let track = endure(stage, Vec3::ZERO, 200, |t| Pose::shift(Vec3::X * (speed * t).min(2.0)));
            assert!(track[199].feet().distance(Vec3::X * 1.3) < 1e-3 && track.iter().all(|one| !one.report().crushed));
            let impact = track.iter().find_map(|one| one.impacts().first()).unwrap();
            assert!(impact.what == Struck::Obstacle(9) && (impact.speed - speed.min(120.0)).abs() < 1e-6);
        }
    }
}

#[test]
fn a_press_that_closes_fully_crushes_it_in_its_place_and_lets_it_go() {
    let wall = block([1.0, -9.0, 0.0], [1.01, 9.0, 3.0]);
    let roof = block([-9.0, -9.0, 2.5], [9.0, 9.0, 2.51]);
    let presses = [
        (wall, block([-3.0, -5.0, 0.0], [-1.0, 5.0, 3.0]), Vec3::X * 2.0, Vec3::X * 0.7),
        (wall, block([-1.02, -5.0, 0.0], [-1.0, 5.0, 3.0]), Vec3::X * 1.9, Vec3::X * 0.7),
        (roof, block([-3.0, -3.0, -3.0], [3.0, 3.0, 0.0]), Vec3::Z * 2.4, Vec3::ZERO),
    ];
    for (fixed, ram, stroke, end) in presses {
        for (stage, rate) in [1.0, 20.0].into_iter().flat_map(|rate| stages(&[fixed], ram).map(|stage| (stage, rate))) {
            let track =
                endure(stage, Vec3::ZERO, 240, |t| Pose::shift(stroke * (rate * t.min(3.0 - t)).clamp(0.0, 1.0)));
            let pressed = stroke.normalized().unwrap() * 0.7;
            assert!(track[60..120].iter().all(|one| one.report().crushed && one.feet().distance(pressed) < 1e-3));
            let last = &track[239];
            assert!(
                last.feet().distance(end) < 1e-3 && !last.report().crushed,
                "{stroke:?} {rate}: {:?}",
                last.stance()
            );
        }
    }
}

#[test]
fn one_that_a_lift_holds_against_the_roof_comes_free_by_crouching() {
    let roof = block([-9.0, -9.0, 2.5], [9.0, 9.0, 2.51]);
    for (mut world, key) in stages(&[roof], block([-3.0, -3.0, -3.0], [3.0, 3.0, 0.0])) {
        let mut rider = Character::new(Body::default(), Vec3::ZERO).unwrap();
        for (height, crushed) in [(1.8, true), (1.0, false)] {
            rider.set_height(&world, height).unwrap();
            world.move_to(key, Pose::shift(Vec3::Z * 1.2), 1.0).unwrap();
            assert_eq!(rider.step(&world, Intent::default(), 1.0).crushed, crushed);
        }
        assert!(rider.feet().distance(Vec3::Z * 1.2) < 1e-3);
    }
}

#[test]
fn no_pushers_lifts_or_doors_get_it_out_of_a_paper_room_and_its_steps_can_be_replayed() {
    let mut random = Random::new(6);
    let room = block([-3.0, -3.0, 0.0], [3.0, 3.0, 3.0]);
    let mut counts = [0; 3];
    for round in 0..16 {
        let mut world = Site::of(shapes::cuboid(room).unwrap()).0;
        let rate = [0.3, 1.0, 4.0, 40.0][round % 4];
        let mut movers = Vec::new();
        for nth in 0..4 {
            let bounds = Aabb::new(-random.point(0.01, 1.5), random.point(0.01, 1.5));
            let shape = if nth % 2 == 0 { Shape::from(bounds) } else { shapes::cuboid(bounds).unwrap().into() };
            let stroke = [Vec3::X, Vec3::Y, Vec3::Z, random.direction()][nth] * 4.0;
            let axis = [Vec3::ZERO, Vec3::Z, Vec3::ZERO, random.direction()][nth];
            movers.push((world.insert(Obstacle::new(shape)).unwrap(), stroke, axis, random.between(1.0, 2.0)));
        }
        let mut walker = Character::new(Body::default(), Vec3::new(2.5, 2.5, 0.0)).unwrap();
        walker.step(&Site::of(FLOOR).0, Intent::default(), 0.0);
        let mut way = Vec3::ZERO;
        for tick in 0..1200 {
            let t = f64::from(tick) * TICK * rate;
            for &(key, stroke, axis, beat) in &movers {
                let pose = Pose::new(Rotation::about(axis, 70.0 * t), stroke * (beat * t).sin() + Vec3::Z * 0.5);
                world.move_to(key, pose, TICK).unwrap();
            }
            if tick % 30 == 0 {
                way = random.direction() * 5.0;
            }
            let intent = Intent::new([way.x, way.y]).with_jump(random.below(60) == 0);
            let mut twin = Character::new(Body::default(), Vec3::ZERO).unwrap();
            twin.set_stance(walker.stance());
            twin.step(&world, intent, TICK);
            let report = walker.step(&world, intent, TICK);
            assert_eq!(twin.stance(), walker.stance());
            assert!(
                volume::encloses(room.grown(1e-4), walker.capsule().bounds()),
                "{round} {tick}: {:?}",
                walker.stance()
            );
            assert!(report.crushed || world.clearance(walker.capsule(), 1.0, World::ALL) > -1e-4, "{round} {tick}");
            let seen = [report.crushed, report.pushed, walker.stance().support.is_some()];
            (0..3).for_each(|kind| counts[kind] += usize::from(seen[kind]));
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn a_senseless_move_is_refused_and_changes_nothing() {
    let [(mut world, key), _] = stages(&[], block([0.0; 3], [1.0; 3]));
    let fast = Velocity { linear: Vec3::X * 1e30, angular: Vec3::ZERO };
    assert_eq!(world.move_to(key, Pose::shift(Vec3::X), -1.0), Err(WorldError::BadMove));
    assert_eq!(world.move_with(key, Pose::IDENTITY, fast, 1.0), Err(WorldError::BadMove));
    assert_eq!(world.set_pose(key, Pose::shift(Vec3::X * f64::NAN)), Err(WorldError::BadShape));
    assert_eq!(world.pose_of(key), Some(Pose::IDENTITY));
}
