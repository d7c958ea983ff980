use super::*;
use crate::align::tests::{displacement, graph, hills};

fn settled(upper: &Mesh, lower: &Mesh, overlap: f64) -> Settlement {
    settle(part(upper), part(lower), overlap, Some(-Vec3::Z), &|_| true).unwrap()
}

#[test]
fn a_plate_tilts_until_it_rests_on_three_cusps_but_not_on_two() {
    let centers = [[-20.0, -12.0, 3.3], [20.0, -12.0, 4.1], [0.0, 20.0, 3.7]].map(Vec3::from);
    let cusps = centers.map(|center| shapes::sphere(center, 3.0, 24).unwrap());
    let plate = block([-30.0, -25.0, -5.0], [30.0, 30.0, 0.0]);
    for overlap in [0.0, 0.2] {
        let rest = settled(&joined(&cusps.each_ref()), &plate, overlap);
        assert_eq!(rest.unsettled, None);
        centers.iter().for_each(|&center| assert_near(rest.pose.inverse().apply(center).z, 3.0 - overlap, 0.01));
        assert!(rest.pose.translation.x.hypot(rest.pose.translation.y) < 0.1, "it slid along the flat");
    }
    assert_eq!(settled(&joined(&[&cusps[0], &cusps[1]]), &plate, 0.0).unsettled, Some(Unsettled::Unstable));
    assert_eq!(
        settled(&cusps[0], &plate.posed(Pose::shift(Vec3::X * 99.0)), 0.0).unsettled,
        Some(Unsettled::NotFacing)
    );
}

#[test]
fn cusps_slide_into_their_fossae() {
    let lower = graph([0.0, 12.0], 0.25, |x, y| (1.5 * x).sin() + (1.5 * y).sin());
    let start = Pose::new(Rotation::about(Vec3::Y, 1.0), Vec3::new(0.3, -0.2, -1.0));
    let rest = settled(&inside_out(&lower), &lower.posed(start), 0.0);
    assert!(rest.unsettled.is_none() && displacement(rest.pose * start, &lower) < 0.02, "{rest:?}");
}

#[test]
fn a_scan_of_both_jaws_joins_them_and_a_scan_of_one_does_not() {
    let mut random = Random::new(1);
    let [upper, lower] = [[0.0, 9.5], [10.0, 18.0]].map(|span| graph(span, 0.2, hills));
    let [bite, one_jaw] = [[4.0, 15.0], [3.0, 9.0]].map(|span| graph(span, 0.23, hills).posed(anywhere(&mut random)));
    let start = anywhere(&mut random);
    let register = |bite: &Mesh| register_bites(&upper, &lower.posed(start), &[bite], &|_| true).unwrap();
    let found = register(&bite);
    assert!(found.miss.is_none() && displacement(found.pose * start, &lower) < 0.02, "{found:?}");
    assert_eq!(register(&one_jaw).miss, Some(BiteMiss::NoLower(0)));
}
