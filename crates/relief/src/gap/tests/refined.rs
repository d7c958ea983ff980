use super::*;

#[test]
fn the_least_gap_is_real_and_no_line_has_less() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let [a, b, c] = random.point(1.0, 3.0).to_array();
        let below = sheet(11, |x, y| (a * x).sin() * (b * y).cos());
        let above = turned_over(&sheet(9, |x, y| 0.8 * c + (b * x + c).sin() * (a * y).sin()), || true);
        let found = gap(&below, &above, &upward().with_lengths(0.7, 0.8, 0.1));
        let least = found.min_gap.unwrap();
        let at = found.min_at.unwrap();
        assert_near(upright_gap(&below, &above, at * (1.0 - 1e-9)).unwrap(), least, 1e-4);
        assert!((0..800).all(|_| upright_gap(&below, &above, random.point(-5.0, 5.0)).unwrap() > least - 1e-9));
    }
}

#[test]
fn closest_holds_between_poses_whichever_part_is_carried() {
    for seed in 0..4 {
        let mut random = Random::new(seed);
        let post = lump(&mut random, Vec3::new(4.0, 4.0, -2.5), 1.0, 3);
        let arm = lump(&mut random, Vec3::X * 5.5, 1.0, 3);
        let turn = |share: f64| Pose::new(Rotation::about(Vec3::Z, 90.0 * share), Vec3::ZERO);
        let options = upward().with_lengths(0.5, 0.8, 0.1).with_motion(through([turn(0.0), turn(1.0)]));
        let at = |share: f64| distance_between(&post, &arm.posed(turn(share)));
        let sampled = (30..70).map(|step| at(f64::from(step) / 100.0)).fold(f64::INFINITY, f64::min);
        for found in
            [gap(&post, &arm, &options), gap(&arm, &post, &GapOptions { carry: Carry::Fixed, ..options.clone() })]
        {
            assert!(found.closest <= sampled + 1e-5);
            assert_near(at(found.worst_t), found.closest, 1e-6);
        }
    }
}

#[test]
fn a_blade_thinner_than_a_step_still_strikes_a_wire() {
    let wire = block([3.03, -2.0, 0.0], [3.031, 2.0, 0.001]);
    let blade = block([0.0, -1.0, -1.0], [0.001, 1.0, 1.0]);
    let options = upward().with_motion(through([Pose::IDENTITY, Pose::shift(Vec3::X * 6.0)]));
    let found = gap(&wire, &blade, &options);
    assert!(found.intersecting);
    assert_near(found.worst_t, 3.03 / 6.0, 1e-3);
    assert!(!gap(&wire, &blade, &GapOptions { poses_as_given: true, ..options }).intersecting);
}

#[test]
fn exact_values_are_signed_distances_at_their_least() {
    let mut random = Random::new(8);
    let fixed = lump(&mut random, Vec3::ZERO, 3.0, 14);
    let moving = lump(&mut random, Vec3::Z * 4.2, 2.5, 7);
    let poses = [Pose::IDENTITY, Pose::shift(Vec3::X), Pose::new(Rotation::about(Vec3::X, 20.0), Vec3::ZERO)];
    for (count, tolerance) in [(1, 1e-9), (3, 2e-3)] {
        let motion = through(poses[..count].to_vec());
        let study =
            study(&fixed, &moving, &GapOptions { exact: true, poses_as_given: true, ..upward().with_motion(motion) });
        let (maps, found) = study.run().unwrap();
        let values = study.vertex_gaps(&maps, &found, &|_| true).unwrap();
        for (value, &vertex) in values.iter().zip(fixed.vertices()) {
            let signed = |point| distance_to(&moving, point) * if is_inside(&moving, point) { -1.0 } else { 1.0 };
            let least = poses[..count].iter().map(|pose| signed(pose.inverse().apply(vertex))).fold(0.8, f64::min);
            assert_near(value.gap.min(0.8), least, tolerance);
        }
        assert!(values.iter().any(|value| value.gap < 0.0) && values.iter().any(|value| value.gap.is_nan()));
        let distances = study.signed_distances(0.8, &found, &|_| true).unwrap();
        assert!(distances.iter().zip(&values).all(|(distance, value)| distance.min(0.8) == value.gap.min(0.8)));
    }
}

#[test]
fn a_wall_that_the_direction_misses_is_a_contact_and_other_directions_map_it() {
    let fixed = shapes::sphere(Vec3::ZERO, 2.0, 24).unwrap();
    let wall = block([2.05, -3.0, -3.0], [3.0, 3.0, 3.0]);
    assert_near(gap(&fixed, &wall, &upward()).contacts[0].gap, 0.05, 1e-4);
    let study = study(&fixed, &wall, &GapOptions { projections: 60, cone: 90.0, ..upward() });
    let (maps, found) = study.run().unwrap();
    assert!(found.contacts.len() == 1 && found.contacts[0].direction.x > 0.9);
    let values = study.vertex_gaps(&maps, &found, &|_| true).unwrap();
    for (value, vertex) in values.iter().zip(fixed.vertices()).filter(|(_, vertex)| vertex.x > 1.7) {
        assert_near(value.gap, 2.05 - vertex.x, 0.05);
    }
}

#[test]
fn touching_is_no_intersection_and_burial_is_one() {
    let base = block([0.0; 3], [4.0; 3]);
    let options = upward();
    let touching = study(&base, &block([1.0, 1.0, 4.0], [5.0, 3.0, 6.0]), &options);
    let found = touching.run().unwrap().1;
    assert!(!found.intersecting && touching.keeps(&found, 0.0) && !touching.keeps(&found, 0.001));
    let buried = gap(&base, &block([1.0; 3], [2.0; 3]), &options);
    assert!(buried.intersecting);
    assert_near(buried.closest, -2.0, 1e-6);
    assert!(gap(&base, &base, &options).intersecting);
}
