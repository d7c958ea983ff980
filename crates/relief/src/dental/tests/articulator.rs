//! The articulator.

use super::*;
use crate::index::Bvh;

fn moved(upper: &Mesh, lower: &Mesh, options: &ArticulatorOptions) -> Result<Articulation, ArticulatorError> {
    articulate(part(upper), part(lower), options, &|_| true)
}

fn protrusion() -> ArticulatorOptions {
    ArticulatorOptions { movement: Movement::Protrusion, condylar: 0.0, ..Default::default() }
}

fn upright(options: ArticulatorOptions) -> ArticulatorOptions {
    ArticulatorOptions { forward: Some(Vec3::Y), direction: Some(-Vec3::Z), ..options }
}

#[test]
fn a_slope_on_the_teeth_opens_the_jaw_just_enough() {
    let slope = shapes::sheet(11, 11, |column, row| {
        let [x, y] = [column, row].map(|nth| f64::from(nth) * 5.0 - 25.0);
        Vec3::new(x, y, -0.5 * (y - 15.0).max(0.0))
    });
    let upper = inside_out(&slope.unwrap());
    let lower =
        joined(&[&block([-15.0, -20.0, -5.0], [15.0, 10.0, -2.0]), &block([-5.0, 10.0, -5.0], [5.0, 15.0, 0.0])]);
    let options = upright(protrusion());
    let motion = moved(&upper, &lower, &options).unwrap().motion;
    let edge = Vec3::Y * 15.0;
    for pose in motion.poses() {
        assert_near(pose.apply(edge).z, -0.5 * (pose.apply(edge).y - 15.0), 0.005);
    }
    assert!((2.0..3.1).contains(&(motion.at(1.0).apply(edge).y - 15.0)));
    for (movement, side) in [(Movement::Left, -1.0), (Movement::Right, 1.0)] {
        let motion = moved(&upper, &lower, &ArticulatorOptions { movement, ..options.clone() }).unwrap().motion;
        assert_near(motion.at(1.0).apply(edge).x, 3.0 * side, 0.2);
    }
    assert_eq!(moved(&upper, &lower, &protrusion()), Err(ArticulatorError::NoFront));
}

#[test]
fn the_jaw_moves_alike_however_the_bite_lies() {
    let [upper, lower] = jaws();
    let options = |scale: f64| ArticulatorOptions { distance: Some(scale), ..protrusion() };
    let edge = Vec3::Y * 42.0;
    let reached = moved(&upper, &lower, &options(1.0)).unwrap().motion.at(1.0).apply(edge);
    assert!(reached.x.abs() < 0.05 && reached.y > 42.7, "{reached:?}");
    let mut random = Random::new(3);
    for scale in [1.0, 1e-3] {
        let pose = anywhere(&mut random);
        let place = |point: Vec3| pose.apply(point) * scale;
        let motion = moved(&mapped(&upper, place), &mapped(&lower, place), &options(scale)).unwrap().motion;
        assert_near(motion.at(1.0).apply(place(edge)).distance(place(reached)) / scale, 0.0, 0.01);
    }
}

#[test]
fn jaws_in_the_wrong_order_are_refused_unless_that_is_an_underbite() {
    let [upper, lower] = jaws();
    assert_eq!(moved(&lower, &upper, &protrusion()), Err(ArticulatorError::WrongOrder));
    let underbite = ArticulatorOptions { underbite: true, distance: Some(0.4), ..protrusion() };
    assert_along(moved(&lower, &upper, &underbite).unwrap().up, -Vec3::Z, 1.0);
}

#[test]
fn a_spike_on_either_jaw_lets_no_other_tooth_sink_at_any_moment() {
    let tooth = Vec3::new(28.0 * 0.9f64.sin(), 43.0 * 0.9f64.cos(), 0.0);
    let away = |point: Vec3| (point.x - tooth.x).hypot(point.y - tooth.y);
    for (spiked, toward) in [(0, -1.0), (1, 1.0)] {
        let mut jaws = jaws();
        jaws[spiked] = mapped(&jaws[spiked], |point| point + Vec3::Z * (toward * (1.0 - away(point)).max(0.0)));
        let done = moved(&jaws[0], &jaws[1], &upright(ArticulatorOptions { loops: 1, ..Default::default() })).unwrap();
        assert!(done.rest_gap < -0.5);
        let above = Bvh::new(jaws[0].clone());
        let tips: Vec<Vec3> = jaws[1].vertices().iter().copied().filter(|&at| at.z > -1.5 && away(at) > 2.0).collect();
        let sinking = |pose: Pose| {
            let points = tips.iter().map(|&tip| pose.apply(tip)).filter(|&point| away(point) > 2.0);
            points.filter_map(|point| Some(above.first_hit(point, -Vec3::Z, 9.0)?.1)).fold(0.0, f64::max)
        };
        let at_rest = sinking(Pose::IDENTITY);
        for t in (0..=400).map(|nth| f64::from(nth) / 100.0) {
            assert!(sinking(done.motion.at(t)) < at_rest + 0.03, "at {t}");
        }
    }
}
