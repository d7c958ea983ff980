use super::*;

#[test]
fn pairs_agree_with_trying_all_of_them() {
    let mut random = Random::new(1);
    let mut finder = PairFinder::new();
    let mut pairs = Vec::new();
    let mut total = 0;
    for round in 0..120 {
        let count = random.below(400);
        let width = [0.0, 3.0, 20.0, 200.0][random.below(4)];
        let mut sphere = || {
            let mut center = random.point(0.0, width);
            let mut radius = random.between(0.25, 1.0);
            match (round % 6, random.below(20)) {
                (0, _) => center.z = 0.0,
                (1, 0..10) => center += Vec3::new(5e6, -3e5, 0.0),
                (2, 0) => radius *= 10f64.powf(random.between(0.0, 3.0)),
                (3, 0) => center.z = [-1e30, f64::NAN, 1e300][random.below(3)],
                (4, _) => {
                    center = center.to_array().map(f64::floor).into();
                    radius = random.below(2) as f64 / 2.0;
                }
                (5, 1..) => radius = 0.0,
                _ => {}
            }
            Sphere::new(center, radius)
        };
        let spheres: Vec<_> = (0..count).map(|_| sphere()).collect();
        let all = (0..count as u32).flat_map(|i| (i + 1..count as u32).map(move |j| [i, j]));
        let expected: Vec<_> = all.filter(|&[i, j]| spheres[i as usize].overlaps(spheres[j as usize])).collect();
        finder.find(&spheres, &mut pairs);
        pairs.sort_unstable();
        assert!(pairs == expected, "round {round}: {} pairs, not {}", pairs.len(), expected.len());
        total += pairs.len();
    }
    assert!(total > 10_000);
}

fn field() -> World {
    let mut world = World::new();
    world.insert(Obstacle::new(block([-99.0, -99.0, -1.0], [99.0, 99.0, 0.0]))).unwrap();
    world
}

fn least_gap(crowd: &[Character]) -> f64 {
    let gap = |a: &Character, b: &Character| a.feet().distance(b.feet()) - a.body().radius - b.body().radius;
    crowd.iter().enumerate().flat_map(|(i, a)| crowd[..i].iter().map(move |b| gap(a, b))).fold(9.0, f64::min)
}

#[test]
fn a_crowd_of_mixed_sizes_rushing_together_never_overlaps_on_any_number_of_threads() {
    let rush = |threads: usize, speed: f64| {
        let world = field();
        let mut random = Random::new(2);
        let mut crowd = Crowd::new();
        let place = |i: u32| Vec3::new(f64::from(i % 25) * 1.5 - 18.0, f64::from(i / 25) * 1.5 - 18.0, 0.0);
        let mut body = || Body::default().with_size(random.between(0.15, 0.6), 1.8);
        let mut people: Vec<_> = (0..625).map(|i| Character::new(body(), place(i)).unwrap()).collect();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for _ in 0..40 {
                let inward = people.iter().map(|one| one.feet().normalized().unwrap_or_default() * -speed);
                let intents: Vec<_> = inward.map(|way| Intent::new([way.x, way.y])).collect();
                crowd.step(&world, &mut people, &intents, TICK);
                assert!(least_gap(&people) > -0.002);
            }
        });
        assert!(least_gap(&people) < 0.002, "they never met");
        people.iter().map(Character::stance).collect::<Vec<_>>()
    };
    assert_eq!(rush(1, 8.0), rush(3, 8.0));
    rush(1, 100.0);
}

#[test]
fn two_stop_each_other_head_on_pass_side_by_side_and_part_from_one_spot() {
    let meet = |start: Vec3, speed: f64| {
        let world = field();
        let mut crowd = Crowd::new();
        let mut two = [-start, start].map(|feet| Character::new(Body::default(), feet).unwrap());
        (0..30).for_each(|_| _ = crowd.step(&world, &mut two, &[speed, -speed].map(|x| Intent::new([x, 0.0])), TICK));
        two.map(|one| one.feet())
    };
    assert!((meet(Vec3::X, 3000.0)[0].x + 0.3).abs() < 1e-3);
    assert!(meet(Vec3::new(1.0, 0.31, 0.0), 100.0)[0].distance(Vec3::new(49.0, -0.31, 0.0)) < 1e-3);
    let [a, b] = meet(Vec3::ZERO, 0.0);
    assert!((a.distance(b) - 0.6).abs() < 1e-3);
}
