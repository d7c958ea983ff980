use super::*;

fn any_capsule(random: &mut Random) -> Capsule {
    let from = random.point(-2.5, 2.5);
    let axis = [Vec3::ZERO, Vec3::Z, random.point(-2.0, 2.0)][random.below(3)];
    Capsule::new([from, from + axis], random.between(0.01, 0.7))
}

#[test]
fn contacts_agree_with_a_search_along_the_axis() {
    let mut random = Random::new(1);
    for _ in 0..5000 {
        let volume = any_volume(&mut random, Vec3::ZERO);
        let capsule = any_capsule(&mut random);
        let CapsuleContact { gap, normal, point } = volume.contact(capsule);
        assert!((gap.max(-capsule.radius) - plain_gap(&volume, capsule)).abs() < 1e-7, "{volume:?} {capsule:?}");
        assert!(distance_to_point(&volume, point) < 1e-9 && (normal.length() - 1.0).abs() < 1e-9);
        assert!(plain_gap(&volume, capsule.shifted(normal * -gap)) > -1e-7, "{volume:?} {capsule:?}");
    }
}

#[test]
fn a_sweep_stops_at_the_first_touch_and_a_ray_is_a_thin_one() {
    let mut random = Random::new(2);
    let mut hits = 0;
    for _ in 0..1000 {
        let volume = any_volume(&mut random, Vec3::ZERO);
        let capsule = any_capsule(&mut random);
        let motion = (random.point(-1.0, 1.0) - capsule.ends[0]) * random.between(0.0, 3.0);
        let gap_at = |share: f64| volume.contact(capsule.shifted(motion * share)).gap;
        match volume.sweep(capsule, motion) {
            None => assert!(least(gap_at) > -1e-9),
            Some(Hit { share: 0.0, .. }) => assert!(gap_at(0.0) < 1e-9),
            Some(Hit { share, .. }) => assert!(gap_at(share).abs() < 1e-8 && least(|s| gap_at(s * share)) > -1e-9),
        }
        let origin = capsule.ends[0];
        let thin = volume.sweep(Sphere::new(origin, 1e-9).into(), motion);
        match (volume.cast_ray(origin, motion, 1.0), thin) {
            (Some(ray), Some(thin)) => {
                assert!((ray.share - thin.share).abs() < 1e-5 && ray.normal.dot(motion) <= 0.0);
                hits += 1;
            }
            (ray, thin) => assert_eq!(ray, thin),
        }
    }
    assert!(hits > 50);
}

#[test]
fn overlaps_agree_with_the_distances_between_faces() {
    let faces = |volume: &Volume| match volume {
        Volume::Box(block) => {
            let unit = shapes::cuboid(Aabb::new(-block.half(), block.half())).unwrap();
            unit.triangles().map(|t| Triangle(t.0.map(|corner| block.center() + block.in_space(corner)))).collect()
        }
        Volume::Triangle(triangle) => vec![*triangle],
        Volume::Sphere(sphere) => vec![Triangle([sphere.center; 3])],
        Volume::Capsule(Capsule { ends: [from, to], .. }) => vec![Triangle([*from, *to, *to])],
    };
    let radius = |volume: &Volume| match volume {
        Volume::Sphere(Sphere { radius, .. }) | Volume::Capsule(Capsule { radius, .. }) => *radius,
        _ => 0.0,
    };
    let mut random = Random::new(3);
    let mut overlaps = 0;
    for _ in 0..1500 {
        let center = random.point(-1.5, 1.5);
        let (a, b) = (any_volume(&mut random, Vec3::ZERO), any_volume(&mut random, center));
        let of_a: Vec<_> = faces(&a);
        let of_b: Vec<_> = faces(&b);
        let between = of_a.iter().flat_map(|s| of_b.iter().map(|t| s.closest_points(t))).map(|[p, q]| p.distance(q));
        let inside = distance_to_point(&a, of_b[0].0[0]) == 0.0 || distance_to_point(&b, of_a[0].0[0]) == 0.0;
        let expected = inside || between.fold(9.0, f64::min) <= radius(&a) + radius(&b) + 1e-12;
        assert_eq!((a.overlaps(&b), b.overlaps(&a)), (expected, expected), "{a:?} {b:?}");
        overlaps += usize::from(expected);
    }
    assert!(overlaps > 200);
}
