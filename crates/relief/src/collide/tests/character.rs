use super::*;
use crate::terrain::{HeightGrid, Scanner, Thinning};

#[test]
fn it_slides_along_blocks_without_a_snag() {
    let wall: Vec<_> = (-2..30).map(|x| block([f64::from(x), 1.0, 0.0], [f64::from(x + 1), 2.0, 3.0])).collect();
    for site in sites(&wall) {
        assert_ends(&site.go([0.0, 0.6, 0.0], 300, [3.0, 3.0]), [15.0, 0.7, 0.0], 1e-3);
    }
}

#[test]
fn it_enters_and_passes_a_corridor_of_exactly_its_width_but_no_narrower() {
    let corridor = |half: f64| {
        let side = |x: i32, y: f64| block([f64::from(x), y, 0.0], [f64::from(x + 1), y + 1.0, 3.0]);
        sites(&(0..30).flat_map(|x| [side(x, half), side(x, -half - 1.0)]).collect::<Vec<_>>())
    };
    for site in corridor(0.3) {
        assert_ends(&site.go([1.0, 0.0, 0.0], 300, [3.0, 1.0]), [16.0, 0.0, 0.0], 1e-3);
        let entered = site.go([-1.0, 0.1, 0.0], 120, [3.0, 0.0]);
        assert_ends(&entered, [4.8, 0.0, 0.0], 0.25);
    }
    for site in corridor(0.299) {
        assert!(site.go([-1.0, 0.0, 0.0], 3, [500.0, 0.0])[2].0.x < 0.0);
    }
}

#[test]
fn it_rests_in_corners_of_any_angle() {
    for degrees in [5.0, 20.0, 45.0, 70.0, 85.0] {
        let mut site = Site::of(FLOOR);
        for side in [-1.0, 1.0] {
            let far = Rotation::about(Vec3::Z, side * degrees).apply(Vec3::X * -20.0);
            site.0.insert(Obstacle::new(Triangle([-Vec3::Z, Vec3::Z * 30.0, far]))).unwrap();
        }
        let track = site.go([-6.0, 0.1, 0.0], 300, [4.0, 0.1]);
        assert_ends(&track, [-0.3 / degrees.to_radians().sin(), 0.0, 0.0], 2e-3);
        assert_still(&track[250..]);
    }
}

#[test]
fn it_climbs_and_descends_stairs_no_taller_than_its_step() {
    for (rise, tread, speed) in
        [(0.05, 0.6, 3.0), (0.2, 0.25, 0.5), (0.3, 0.25, 3.0), (0.4, 0.6, 3.0), (0.4, 0.6, 60.0)]
    {
        let stair = |k: f64| block([2.0 + tread * k, -5.0, 0.0], [40.0, 5.0, rise * (k + 1.0)]);
        for site in sites(&[0.0, 1.0, 2.0, 3.0].map(stair)) {
            let ticks = (360.0 / speed) as usize;
            let legs = [(ticks, Intent::new([speed, 0.0])), (ticks, Intent::new([-speed, 0.0]))];
            let track = site.walk(Body::default(), [0.0; 3], &legs);
            assert_ends(&track[..ticks], [6.0, 0.0, 4.0 * rise], 0.02);
            assert_ends(&track, [0.0; 3], 0.02);
            assert!(track.iter().all(|&(_, grounded)| grounded), "{rise} {tread} {speed}");
        }
    }
    for (site, speed) in sites(&[block([2.0, -5.0, 0.0], [9.0, 5.0, 0.41])]).iter().zip([3.0, 300.0, 0.9, 17.0]) {
        assert_ends(&site.go([0.0; 3], 200, [speed, 0.0]), [1.7, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn it_steps_over_rails_and_stones_and_over_a_sill_under_a_low_lintel() {
    let rail = Triangle([Vec3::new(2.0, -9.0, 0.3), Vec3::new(2.0, 9.0, 0.3), Vec3::new(2.0, 0.0, -1.0)]);
    for low in [Volume::from(rail), Sphere::new(Vec3::new(2.0, 0.0, 0.1), 0.2).into()] {
        let mut site = Site::of(FLOOR);
        site.0.insert(Obstacle::new(low)).unwrap();
        assert_ends(&site.go([0.0; 3], 80, [3.0, 0.0]), [4.0, 0.0, 0.0], 0.05);
    }
    for site in sites(&[block([2.0, -5.0, 0.0], [2.2, 5.0, 0.15]), block([1.0, -5.0, 2.0], [3.0, 5.0, 3.0])]) {
        assert_ends(&site.go([0.0; 3], 80, [3.0, 0.0]), [4.0, 0.0, 0.0], 0.05);
    }
}

fn ramp(degrees: f64) -> HeightGrid {
    let heights = (0..60 * 41).map(|i| (f64::from(i % 60) - 5.0).max(0.0) * degrees.to_radians().tan());
    HeightGrid::new([0.0, -20.0], [1.0; 2], 60, heights.collect()).unwrap()
}

#[test]
fn it_keeps_to_gentle_slopes_and_is_stopped_by_steep_ones() {
    let both =
        |degrees| [Site::of(ramp(degrees).to_mesh()), Site(World::new().with_ground(ramp(degrees)), Pose::IDENTITY)];
    for (site, speed) in both(45.0).iter().zip([3.0, 20.0]) {
        let legs = [speed, 0.0, -speed].map(|x| (120, Intent::new([x, 0.0])));
        let track = site.walk(Body::default(), [2.0, 0.3, 0.0], &legs);
        assert_ends(&track[..120], [2.0 + 2.0 * speed, 0.3, 2.0 * speed - 3.0 + 0.3 * (2f64.sqrt() - 1.0)], 1e-3);
        assert_still(&track[120..240]);
        assert!(track.iter().all(|&(_, grounded)| grounded));
    }
    for site in both(47.0) {
        let track = site.go([2.0, 0.0, 0.0], 200, [3.0, 2.0]);
        assert_ends(&track, [5.0 - 0.3 * 23.5f64.to_radians().tan(), 200.0 / 30.0, 0.0], 0.01);
        let hopping = site.walk(Body::default(), [2.0, 0.0, 0.0], &[(600, Intent::new([3.0, 0.0]).with_jump(true))]);
        assert!(hopping.iter().all(|(feet, _)| feet.z < 1.1));
        assert_ends(&site.go([12.0, 0.0, 9.0], 300, [0.0; 2]), [4.87, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_jumps_from_the_ground_only_and_falls_off_a_ledge() {
    let jump = Intent::default().with_jump(true);
    let rest = Intent::default();
    for site in sites(&[block([5.0, -5.0, 0.0], [9.0, 5.0, 2.2]), block([-9.0, -5.0, 2.2], [-5.0, 5.0, 3.0])]) {
        let top = |track: &[(Vec3, bool)]| track.iter().map(|(feet, _)| feet.z).fold(0.0, f64::max);
        let track = site.walk(Body::default(), [0.0; 3], &[(30, jump), (60, rest)]);
        assert!((top(&track) - 1.0).abs() < 2e-3);
        assert_eq!(track.iter().filter(|(_, grounded)| !grounded).count(), 54);
        assert!((top(&site.walk(Body::default(), [-7.0, 0.0, 0.0], &[(1, jump), (60, rest)])) - 0.4).abs() < 0.01);
        let fall = site.go([6.0, 0.0, 2.2], 90, [-3.0, 0.0]);
        assert!((36..42).contains(&fall.iter().filter(|(_, grounded)| !grounded).count()));
        assert_ends(&fall, [1.5, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_is_pushed_clear_of_where_it_starts_and_by_what_moves_into_it() {
    for site in sites(&[block([0.0, -5.0, 0.0], [0.1, 5.0, 3.0])]) {
        assert_ends(&site.go([0.2, 0.0, -0.2], 9, [0.0; 2]), [0.4, 0.0, 0.0], 1e-3);
        assert_ends(&site.go([9.0, 0.0, -0.9], 90, [0.0; 2]), [9.0, 0.0, 0.0], 1e-3);
    }
    let solid = &sites(&[block([-4.0, -5.0, 0.0], [5.0, 5.0, 9.0])])[0];
    assert_ends(&solid.go([0.0; 3], 200, [0.0; 2]), [-4.3, 0.0, 0.0], 1.0);

    let Site(mut world, _) = Site::of(FLOOR);
    let plough = |x: f64| Obstacle::new(block([x - 1.0, -5.0, 0.0], [x, 5.0, 3.0]));
    let key = world.insert(plough(-9.0)).unwrap();
    let mut walker = Character::new(Body::default(), Vec3::ZERO).unwrap();
    let mut ghost = Character::new(Body::default().with_mask(1), Vec3::ZERO).unwrap();
    for tick in -20..=20 {
        world.replace(key, plough(f64::from(tick) / 10.0).with_layers(2)).unwrap();
        walker.step(&world, Intent::default(), TICK);
        ghost.step(&world, Intent::default(), TICK);
    }
    assert!(walker.feet().distance(Vec3::X * 2.3) < 1e-3 && ghost.feet().length() < 1e-3);
}

#[test]
fn it_walks_on_a_terrain_while_that_is_scanned() {
    let mut random = Random::new(4);
    let height = |x: f64| 1.0 + (x / 2.0).sin();
    let mut scanner = Scanner::new(Thinning::default()).unwrap();
    scanner.extend(&FLOOR.corners()[..4]).unwrap();
    let mut world = World::new().with_ground(scanner);
    let mut walker = Character::new(Body::default(), Vec3::Z * -30.0).unwrap();
    for _ in 0..600 {
        let Ground::Scan(scanner) = world.ground_mut() else { unreachable!() };
        for point in [(); 8].map(|()| walker.feet() + random.point(-3.0, 3.0)) {
            scanner.insert(Vec3 { z: height(point.x), ..point }).unwrap();
        }
        walker.step(&world, Intent::new([2.0, 0.0]), TICK);
        let feet = walker.feet();
        assert!(feet.z > world.ground().height(feet.x, feet.y).unwrap() - 1e-3);
    }
    assert!(walker.feet().x > 18.0 && (walker.feet().z - height(walker.feet().x)).abs() < 0.1);
}

#[test]
fn nothing_gets_it_into_clutter_or_out_of_a_paper_room() {
    let mut random = Random::new(5);
    for round in 0..12 {
        let room = block([-6.0, -6.0, 0.0], [6.0, 6.0, 4.0]);
        let mut world = Site::of(shapes::cuboid(room).unwrap()).0;
        let mut place = || Vec3 { z: random.between(0.0, 1.0).powi(3) * 3.0, ..random.point(-6.0, 6.0) };
        let places: Vec<_> = (0..50).map(|_| place()).filter(|at| at.x.hypot(at.y) > 2.5).collect();
        let clutter: Vec<_> = places.into_iter().map(|at| any_volume(&mut random, at)).collect();
        clutter.iter().for_each(|&volume| _ = world.insert(Obstacle::new(volume)).unwrap());
        let mut walker = Character::new(Body::default(), Vec3::ZERO).unwrap();
        let (speed, seconds) = [(5.0, TICK), (300.0, TICK), (1e6, TICK), (2.0, 3.0)][round % 4];
        let mut way = Vec3::ZERO;
        let mut farthest = 0.0f64;
        for tick in 0..if round % 4 == 0 { 3000 } else { 100 } {
            if round % 4 > 0 || tick % 40 == 0 {
                way = random.direction() * speed;
            }
            let step = walker.step(&world, Intent::new([way.x, way.y]).with_jump(random.below(30) == 0), seconds);
            let capsule = walker.capsule();
            assert!(!step.pushed && !step.undone && volume::encloses(room.grown(1e-4), capsule.bounds()), "{step:?}");
            let mut near = clutter.iter().filter(|volume| volume.bounds().overlaps(capsule.bounds()));
            assert!(near.all(|volume| plain_gap(volume, capsule) > -1e-4));
            farthest = farthest.max(walker.feet().length());
        }
        assert!(farthest > 3.0);
    }
}

#[test]
fn absurd_input_neither_hangs_nor_breaks_it() {
    let Site(world, _) = Site::of(FLOOR);
    for (speed, seconds) in [(f64::NAN, 1.0), (1.0, f64::NAN), (1.0, -1.0), (1e150, 1e300), (1e12, 1.0), (0.0, 1e300)] {
        let mut walker = Character::new(Body::default(), Vec3::Z).unwrap();
        (0..3).for_each(|_| _ = walker.step(&world, Intent::new([speed, 0.0]).with_jump(true), seconds));
        assert!(walker.feet().is_finite());
    }
    let short = Character::new(Body::default().with_size(1.0, 1.8), Vec3::ZERO).unwrap_err();
    assert_eq!((short.setting, short.value), ("height", 1.8));
}

#[test]
fn a_stride_over_open_ground_ends_where_the_swept_one_does() {
    let mut random = Random::new(7);
    for cell in [[0.2, 0.3], [1.0, 1.0], [7.0, 4.0]] {
        let heights = (0..40 * 40).map(|_| 900.0 + random.between(0.0, 0.6) * cell[1]).collect();
        let grid = HeightGrid::new([6e5, 5e6], cell, 40, heights).unwrap();
        let mut walker = Character::new(Body::default(), grid.bounds().center() + Vec3::Z * cell[1]).unwrap();
        // A mesh is always swept.
        let Site(swept, _) = Site::of(grid.to_mesh());
        let middle = grid.bounds().center();
        let open = World::new().with_ground(grid);
        walker.step(&open, Intent::default(), 3.0);
        for _ in 0..2000 {
            let way = random.direction() * 9.0 + (middle - walker.feet()) / cell[1];
            let mut twin = walker.clone();
            twin.step(&swept, Intent::new([way.x, way.y]), TICK);
            walker.step(&open, Intent::new([way.x, way.y]), TICK);
            assert!(swept.clearance(walker.capsule(), 1.0, World::ALL).abs() < 1e-4 || !walker.is_grounded());
            assert!(
                walker.feet().distance(twin.feet()) < 1e-3 && walker.is_grounded() == twin.is_grounded(),
                "{cell:?}"
            );
        }
    }
}
