//! Shapes that were moved by a known pose.

use super::*;
use crate::geom::{Aabb, Rotation, shapes};
use crate::random::Random;

/// A height that repeats nowhere.
pub(crate) fn hills(x: f64, y: f64) -> f64 {
    (0.05 * x * x + 0.4 * y).sin() + 0.8 * (0.07 * x * y + 0.3 * x).cos() + 0.5 * (0.06 * y * y).sin()
}

/// The mesh of a height from `left` to `right` in x, and from 0 to 12 in y.
pub(crate) fn graph([left, right]: [f64; 2], pitch: f64, height: impl Fn(f64, f64) -> f64) -> Mesh {
    let [columns, rows] = [right - left, 12.0].map(|length| (length / pitch) as u32 + 1);
    let point = |column: u32, row: u32| {
        let [x, y] = [left + f64::from(column) * pitch, f64::from(row) * pitch];
        Vec3::new(x, y, height(x, y))
    };
    shapes::sheet(columns, rows, point).unwrap()
}

/// Noisy points on a mesh, and a stray for every fifty.
pub(crate) fn scanned(mesh: &Mesh, count: usize, random: &mut Random) -> Mesh {
    let samples = ScanSurface::new(mesh).unwrap().surfels(count);
    let reach = |nth: usize| if nth.is_multiple_of(50) { 2.0 } else { 0.01 };
    let points = samples.iter().enumerate().map(|(nth, surfel)| surfel.point + random.point(-1.0, 1.0) * reach(nth));
    Mesh::trusted(points.collect(), Vec::new())
}

pub(crate) fn anywhere(random: &mut Random) -> Pose {
    Pose::new(Rotation::about(random.direction(), random.between(0.0, 180.0)), random.point(-1e6, 1e6))
}

/// The farthest that `pose` moves a vertex.
pub(crate) fn displacement(pose: Pose, mesh: &Mesh) -> f64 {
    mesh.vertices().iter().map(|&vertex| pose.apply(vertex).distance(vertex)).fold(0.0, f64::max)
}

fn aligned(fixed: &Mesh, moving: &Mesh, options: &AlignOptions) -> Alignment {
    align(fixed, moving, options, &|_| true).unwrap()
}

fn near() -> AlignOptions {
    AlignOptions::default().with_start(AlignStart::Near(Pose::IDENTITY))
}

#[test]
fn meshes_and_clouds_that_overlap_in_part_are_found_from_anywhere() {
    let mut random = Random::new(1);
    for case in 0..4 {
        let [fixed, moving] =
            [([0.0, 14.0], 0.2, case & 1), ([5.0, 17.0], 0.23, case & 2)].map(|(span, pitch, as_cloud)| {
                let mesh = graph(span, pitch, hills);
                if as_cloud == 0 { mesh } else { scanned(&mesh, 9000, &mut random) }
            });
        let start = anywhere(&mut random);
        let found = aligned(&fixed, &moving.posed(start), &AlignOptions::default());
        assert_eq!((found.misfit, found.equal_fits), (None, 0), "case {case}");
        assert!(displacement(found.pose * start, &moving) < 0.01, "case {case}");
        assert!((found.overlap - 0.7).abs() < 0.08 && found.rms < 0.015, "{found:?}");
    }
}

#[test]
fn a_worn_place_does_not_draw_the_fit_and_threads_do_not_change_it() {
    let wear = |x: f64, y: f64| 0.3 * (1.0 - ((x - 5.0).powi(2) + (y - 6.0).powi(2)) / 14.0).max(0.0);
    let before = graph([0.0, 12.0], 0.2, hills);
    let after = graph([0.0, 12.0], 0.2, |x, y| hills(x, y) - wear(x, y));
    let start = anywhere(&mut Random::new(2));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| aligned(&before, &after.posed(start), &AlignOptions::default()))
    });
    assert_eq!(one, three);
    assert!(one.misfit.is_none() && displacement(one.pose * start, &after) < 1e-4);
}

#[test]
fn a_sphere_or_landmarks_say_where_to_fit() {
    let fixed = graph([0.0, 16.0], 0.25, hills);
    let slipped = graph([0.0, 16.0], 0.25, |x, y| hills(x, y) + if x > 6.0 { 0.3 } else { 0.0 });
    let within = Some(Sphere::new(Vec3::new(1.0, 6.0, 0.0), 4.5));
    assert!(displacement(aligned(&fixed, &slipped, &AlignOptions { within, ..near() }).pose, &slipped) < 1e-3);

    let block = shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(3.0, 4.0, 5.0))).unwrap();
    let start = anywhere(&mut Random::new(3));
    let pairs = [0, 3, 5].map(|corner| block.vertices()[corner]).map(|at| [at + Vec3::splat(0.1), start.apply(at)]);
    let from = |pairs: &[[Vec3; 2]]| {
        let options = AlignOptions::default().with_start(AlignStart::Landmarks(pairs.into()));
        align(&block, &block.posed(start), &options, &|_| true)
    };
    assert!(displacement(from(&pairs).unwrap().pose * start, &block) < 1e-3);
    assert_eq!(from(&pairs[..2]), Err(AlignError::FewLandmarks));
    assert_eq!(from(&pairs.map(|[a, b]| [b, a])), Err(AlignError::StrayLandmark(1)));
    assert!(aligned(&block, &block.posed(start), &AlignOptions::default()).equal_fits > 0);
}

#[test]
fn one_mark_chooses_among_the_teeth_of_a_gear() {
    let gear = shapes::sheet(12, 241, |ring, sector| {
        let radius = 4.0 + 0.5 * f64::from(ring);
        let turn = std::f64::consts::TAU * f64::from(sector % 240) / 240.0;
        let at = Vec3::new(radius * turn.cos(), radius * turn.sin(), 0.0);
        let mark = (1.0 - at.distance(Vec3::X * 5.5) / 1.2).max(0.0);
        at + Vec3::Z * (0.3 * radius + 0.06 * (radius - 4.0) * (24.0 * turn).sin() + 0.4 * mark.sqrt())
    })
    .unwrap();
    let start = anywhere(&mut Random::new(5));
    let found = aligned(&gear, &gear.posed(start), &AlignOptions::default());
    assert!(found.misfit.is_none() && displacement(found.pose * start, &gear) < 1e-3, "{found:?}");
}

#[test]
fn what_slides_differs_or_lies_apart_is_no_fit() {
    let mut random = Random::new(4);
    let groove = graph([0.0, 12.0], 0.2, |x, _| hills(x, 0.0));
    assert_eq!(aligned(&groove, &scanned(&groove, 5000, &mut random), &near()).misfit, Some(Misfit::Slides));
    let fixed = graph([0.0, 12.0], 0.2, hills);
    let other = graph([0.0, 12.0], 0.2, |x, y| hills(x, y) + 0.2 * (2.0 * x).sin() * (3.0 * y).cos());
    assert!(matches!(aligned(&fixed, &other, &near()).misfit, Some(Misfit::Disagree(_))));
    assert_eq!(aligned(&fixed, &other, &AlignOptions { noise: Some(0.1), ..near() }).misfit, None);
    assert_eq!(aligned(&fixed, &fixed.posed(Pose::shift(Vec3::Z * 50.0)), &near()).misfit, Some(Misfit::Apart));
    let dot = Mesh::trusted(vec![Vec3::X; 99], Vec::new());
    assert_eq!(align(&fixed, &dot, &near(), &|_| true), Err(AlignError::NoSurface("the moving shape")));
}
