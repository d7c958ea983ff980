use super::*;
use crate::align::tests::{anywhere, graph};
use crate::geom::{Sphere, Vec3};
use crate::random::Random;

#[test]
fn shells_that_overlap_or_abut_are_one_wall_and_a_gap_is_none() {
    let pose = anywhere(&mut Random::new(3));
    for seam in [1.9, 2.0] {
        let mut blocks = block([0.0, 0.0, 0.0], [10.0, 10.0, 2.0]);
        blocks.append(&block([0.0, 0.0, seam], [10.0, 6.0, 2.5]));
        blocks.append(&block([0.0, 0.0, 2.55], [10.0, 10.0, 6.0]));
        let blocks = inside_out(&blocks).posed(pose);
        assert_near(wall_thickness(&blocks, None, &|_| true).unwrap().least, 2.0, 1e-6);
        let stacked = Sphere::new(pose.apply(Vec3::new(5.0, 3.0, 0.0)), 1.0);
        let map = wall_thickness(&blocks, Some(stacked), &|_| true).unwrap();
        assert!(map.thicknesses.iter().all(|thickness| thickness.is_nan() || (thickness - 2.5).abs() < 1e-6));
        assert_near(map.least, 2.5, 1e-6);
    }
}

#[test]
fn a_cavity_off_centre_is_thinnest_toward_it_on_both_sides() {
    let mut ball = shapes::sphere(Vec3::ZERO, 10.0, 32).unwrap();
    ball.append(&inside_out(&shapes::sphere(Vec3::X * 1.5, 8.0, 32).unwrap()));
    let map = wall_thickness(&ball, None, &|_| true).unwrap();
    assert_near(map.least, 0.5, 0.02);
    assert!(map.least_at.distance(Vec3::X * 9.75) < 1.5);
    let thin = map.thinner_than(1.0);
    assert!(thin.len() == 2 && thin[0].thickness == map.least, "{thin:?}");
    assert_eq!(wall_thickness(&graph([0.0, 9.0], 1.0, |_, _| 0.0), None, &|_| true).unwrap_err(), InspectError::Open);
}
