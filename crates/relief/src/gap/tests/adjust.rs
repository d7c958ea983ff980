//! The adjustment.

use super::*;
use crate::geom::Sphere;

fn adjusted(part: &Mesh, other: &Mesh, options: &GapOptions, limits: &AdjustOptions) -> (Adjustment, Mesh) {
    let done = study(part, other, options).adjust(limits, 0.8, &CpuMaps, &|_| true).unwrap();
    let mesh = Mesh::new(done.vertices.clone(), part.faces().to_vec()).unwrap();
    (done, mesh)
}

fn clearing(clearance: f64) -> AdjustOptions {
    AdjustOptions::default().with_clearance(clearance)
}

/// A flat sheet, and a ball that reaches 0.3 into it.
fn dented() -> [Mesh; 2] {
    [sheet(41, |_, _| 0.0), shapes::sphere(Vec3::new(0.11, 0.07, 1.2), 1.5, 6).unwrap()]
}

#[test]
fn a_part_clears_through_a_motion_and_the_rest_stays() {
    let [part, ball] = dented();
    let slide = |share: f64| Pose::shift(Vec3::X * (1.5 * share));
    for (carry, lattice) in [(Carry::Moving, None), (Carry::Fixed, None), (Carry::Moving, Some(4))] {
        let end = if carry == Carry::Fixed { slide(1.0).inverse() } else { slide(1.0) };
        let options = GapOptions { carry, ..upward().with_motion(through([Pose::IDENTITY, end])) };
        let (done, mesh) = adjusted(&part, &ball, &options, &AdjustOptions { lattice, ..clearing(0.05) });
        assert!(done.hindrances.is_empty() && done.rounds <= 2 && done.removed_volume > 0.0);
        assert!((0.35..0.5).contains(&done.max_move), "{}", done.max_move);
        for ball in [0.0, 0.37, 1.0].map(|share| ball.posed(slide(share))) {
            assert!(
                ball.vertices().iter().all(|&point| upright_gap(&mesh, &ball, point).is_none_or(|gap| gap > 0.0499))
            );
        }
        let far = |point: &Vec3| point.y.abs() > 2.5 || point.x < -2.5;
        assert!(part.vertices().iter().zip(mesh.vertices()).all(|(old, new)| !far(old) || old == new));
        assert!(mesh.triangles().all(|face| face.area_normal().normalized().unwrap().z > 0.75), "a step was left");
    }
}

#[test]
fn the_load_can_be_capped() {
    let [part, ball] = dented();
    let (done, _) = adjusted(&part, &ball, &upward(), &AdjustOptions { max_load: Some(0.5), ..clearing(0.0) });
    let peak = done.after.0.main.cells().map(|sample| sample.load).fold(0.0, f32::max);
    assert!((0.4..=0.501).contains(&peak), "{peak}");
}

#[test]
fn a_limit_that_forbids_success_is_named_and_kept() {
    let [top, ball] = dented();
    let slab = joined([top, turned_over(&sheet(5, |_, _| -0.6), || true)]);
    let cases = [
        (AdjustOptions { max_move: Some(0.1), ..clearing(0.0) }, Limit::MaxMove, 0.1),
        (AdjustOptions { min_thickness: 0.45, ..clearing(0.0) }, Limit::MinThickness, 0.15),
        (AdjustOptions { within: Some(Sphere::new(Vec3::X * 4.0, 1.0)), ..clearing(0.0) }, Limit::Within, 0.0),
    ];
    for (limits, limit, most) in cases {
        let (done, _) = adjusted(&slab, &ball, &upward(), &limits);
        assert_eq!(done.hindrances[0].limit, limit);
        assert!(done.hindrances[0].at.length() < 0.6);
        assert_near(done.max_move, most, 1e-4);
    }
}

#[test]
fn a_distance_holds_in_every_direction() {
    let part = shapes::sphere(Vec3::ZERO, 2.0, 16).unwrap();
    let wall = block([1.9, -3.0, -3.0], [3.0, 3.0, 3.0]);
    let (done, mesh) = adjusted(&part, &wall, &GapOptions { exact: true, ..upward() }, &clearing(0.1));
    assert!(done.hindrances.is_empty());
    assert!((0.0999..0.15).contains(&distance_between(&mesh, &wall)), "{}", distance_between(&mesh, &wall));
}
