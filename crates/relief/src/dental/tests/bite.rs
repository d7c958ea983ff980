//! Finding a bite, and its sides.

use super::*;
use crate::geom::Motion;
use crate::motion::Carry;

fn sides_and_balance(
    [fixed, moving]: [&Mesh; 2],
    options: GapOptions,
    forward: Option<Vec3>,
    upper: Option<Upper>,
) -> (Sides, Option<Balance>) {
    let bite = Bite::find(fixed, moving);
    let direction = options.direction.or(bite.map(|bite| bite.direction));
    let study = Study::new(part(fixed), part(moving), &GapOptions { direction, ..options }).unwrap();
    let sides = Sides::new(&study, bite, forward, upper).unwrap();
    let (maps, gap) = study.run().unwrap();
    (sides, sides.balance(&maps.main, &gap))
}

fn lengths(millimetre: f64) -> GapOptions {
    GapOptions::default().with_lengths(0.2 * millimetre, 0.8 * millimetre, 0.1 * millimetre)
}

#[test]
fn a_bite_is_the_same_however_it_is_turned_moved_scaled_swapped_or_wound() {
    let [upper, lower] = jaws();
    // The right side stands a little open, so the left bears more.
    let lower = mapped(&lower, |point| point - Vec3::Z * (0.008 * (point.x + 27.0)));
    let plain = Bite::find(&upper, &lower).unwrap();
    assert_along(plain.direction, -Vec3::Z, 1.0);
    assert_along(plain.forward, Vec3::Y, 2.0);
    assert!(plain.incisors.distance(Vec3::Y * 43.0) < 3.0, "{plain:?}");
    let left = sides_and_balance([&upper, &lower], lengths(1.0), None, None).1.unwrap().left;
    assert!((0.6..0.9).contains(&left), "{left}");

    let mut random = Random::new(1);
    for round in 0..12 {
        let pose = anywhere(&mut random);
        let scale = [1.0, 1e-3, 1.0 / 25.4][round % 3];
        let place = |point: Vec3| pose.apply(point) * scale;
        let lower = if round >= 8 { inside_out(&lower) } else { lower.clone() };
        let mut placed = [mapped(&upper, place), mapped(&lower, place)];
        let is_swapped = round % 2 == 1;
        placed.rotate_left(usize::from(is_swapped));
        let bite = Bite::find(&placed[0], &placed[1]).unwrap();
        assert_eq!(bite.upper, Some(if is_swapped { Upper::Moving } else { Upper::Fixed }));
        assert!(bite.incisors.distance(place(plain.incisors)) < 1.5 * scale);
        let (sides, balance) = sides_and_balance(placed.each_ref(), lengths(scale), None, None);
        // Another winding puts other points on the faces.
        let degrees = if round >= 8 { 2.0 } else { 0.3 };
        assert_along(sides.up.unwrap(), pose.rotation.apply(-plain.direction), degrees);
        assert_along(sides.forward.unwrap(), pose.rotation.apply(plain.forward), degrees);
        assert_near(balance.unwrap().left, left, 0.02);
    }
}

#[test]
fn bases_palates_lost_teeth_and_an_open_mouth_hide_no_bite() {
    let [upper, lower] = jaws();
    let palate = shapes::sheet(20, 20, |column, row| {
        let across = f64::from(column) / 9.5 - 1.0;
        let ahead = f64::from(row) / 19.0;
        Vec3::new(across * 23.0 * (1.0 - 0.8 * ahead * ahead), 7.0 + 30.0 * ahead, 16.0 - 9.0 * across * across)
    });
    let base = |low: f64| block([-38.0, 0.0, low], [38.0, 53.0, low + 12.0]);
    let hinged = Pose::turn_about(Vec3::new(0.0, -45.0, 35.0), Rotation::about(Vec3::X, -4.0));
    let cases = [
        ("bases", joined(&[&upper, &base(7.0)]), joined(&[&lower, &base(-19.0)])),
        ("one base", upper.clone(), joined(&[&lower, &base(-19.0)])),
        ("a palate", joined(&[&upper, &palate.unwrap()]), lower.clone()),
        ("no incisors", trimmed(&upper, |at| at.x.abs() > 11.0), lower.clone()),
        ("no left molars", upper.clone(), trimmed(&lower, |at| at.x > 0.0 || at.y > 22.0)),
        ("dropped", upper.clone(), lower.posed(Pose::shift(Vec3::Z * -8.0))),
        ("opened", upper.clone(), lower.posed(hinged)),
    ];
    for (name, upper, lower) in cases {
        let bite = Bite::find(&upper, &lower).unwrap_or_else(|| panic!("{name}"));
        assert_eq!(bite.upper, Some(Upper::Fixed), "{name}");
        assert!(bite.direction.z < -0.99 && bite.forward.y > 0.98 && bite.center.x.abs() < 3.0, "{name}: {bite:?}");
    }
}

#[test]
fn other_shapes_are_no_bite() {
    let [upper, lower] = jaws();
    let mirrored = |lower: Mesh| [hanging(&lower), lower];
    let horseshoe = |height: &dyn Fn(f64, f64) -> f64| mirrored(ridge(1.4, [27.0, 42.0], height));
    let toothed = |angle: f64, outward: f64| -0.18 * outward * outward - 1.1 * (1.0 + (angle * 24.0).cos());
    let bars = [[-30.0, 0.0, -20.0, 45.0], [20.0, 0.0, 30.0, 45.0], [-20.0, 35.0, 20.0, 45.0]];
    let bars = bars.map(|[left, back, right, front]| block([left, back, -8.0], [right, front, 0.0]));
    let cases = [
        ("a crown", [upper.clone(), trimmed(&lower, |at| at.x > 0.0 && at.y < 17.0)]),
        ("a quadrant", [upper.clone(), trimmed(&lower, |at| at.x > 0.0)]),
        ("two quadrants", [&upper, &lower].map(|jaw| trimmed(jaw, |at| at.x > 0.0))),
        ("two scans of one jaw", [lower.clone(), lower.posed(Pose::shift(Vec3::Z * 0.2))]),
        ("jaws far apart", [upper.clone(), lower.posed(Pose::shift(Vec3::X * 200.0))]),
        ("toothed rings", mirrored(ridge(PI, [30.0, 30.0], toothed))),
        ("flat horseshoes", horseshoe(&|_, outward| -3.0 * (outward.abs() - 4.0).max(0.0))),
        ("bent tubes", horseshoe(&|_, outward| -0.18 * outward * outward)),
        ("sectors of face gears", horseshoe(&|angle, _| -1.1 * (1.0 + (angle * 30.0).cos()))),
        ("brackets", mirrored(joined(&bars.each_ref()))),
        ("plates", mirrored(block([-30.0, 0.0, -5.0], [30.0, 45.0, 0.0]))),
        ("nothing", [Mesh::default(), lower.clone()]),
    ];
    let mut random = Random::new(2);
    for (name, parts) in cases {
        let pose = anywhere(&mut random);
        assert_eq!(Bite::find(&parts[0].posed(pose), &parts[1].posed(pose)), None, "{name}");
    }
}

#[test]
fn a_motion_brings_the_jaws_together() {
    let [upper, lower] = jaws();
    let away = Pose::new(Rotation::about(Vec3::X, 50.0), Vec3::Z * -90.0);
    let stored = lower.posed(away);
    let closing = Motion::new([(0.0, Pose::IDENTITY), (1.0, away.inverse())]).unwrap();
    assert_eq!(Bite::find(&upper, &stored), None);
    assert_along(Bite::find_in_motion(&upper, &stored, &closing, Carry::Moving).unwrap().forward, Vec3::Y, 2.0);
    let carried = Bite::find_in_motion(&stored, &upper, &closing, Carry::Fixed).unwrap();
    assert_along(carried.forward, away.rotation.apply(Vec3::Y), 2.0);
}

#[test]
fn teeth_that_meet_edge_to_edge_have_no_left_until_the_upper_is_named() {
    let lower = jaw(0.0);
    let jaws = [&hanging(&lower), &lower];
    let (sides, balance) = sides_and_balance(jaws, lengths(1.0), None, None);
    assert_along(sides.forward.unwrap(), Vec3::Y, 2.0);
    assert_eq!((sides.up, balance), (None, None));
    let (sides, balance) = sides_and_balance(jaws, lengths(1.0), None, Some(Upper::Fixed));
    assert_along(sides.left().unwrap(), -Vec3::X, 2.0);
    assert_near(balance.unwrap().left, 0.5, 0.03);
}

#[test]
fn other_parts_have_a_balance_only_with_a_front_and_a_contact() {
    let floor = block([-5.0, -5.0, -1.0], [5.0, 5.0, 0.0]);
    let feet = joined(&[&block([-4.0, 0.0, 0.0], [-2.0, 2.0, 1.0]), &block([2.0, 0.0, 0.08], [4.0, 1.0, 1.0])]);
    let options = || GapOptions::default().with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1);
    let (sides, balance) = sides_and_balance([&floor, &feet], options(), None, None);
    assert_eq!((sides.forward, sides.up, balance), (None, None, None));
    for (upper, left) in [(None, 4.0 / 5.8), (Some(Upper::Moving), 4.0 / 5.8), (Some(Upper::Fixed), 1.8 / 5.8)] {
        let (sides, balance) = sides_and_balance([&floor, &feet], options(), Some(Vec3::Y), upper);
        assert_near(balance.unwrap().left, left, 1e-3);
        assert_eq!(sides.is_upper_assumed, upper.is_none());
    }
    let lifted = feet.posed(Pose::shift(Vec3::Z * 0.3));
    assert_eq!(sides_and_balance([&floor, &lifted], options(), Some(Vec3::Y), None).1, None);
}
