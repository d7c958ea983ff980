use super::*;
use crate::geom::{Pose, shapes};
use crate::random::Random;

const SURVEY: Vec3 = Vec3::new(500_000.0, 6_600_000.0, 100.0);

/// A ball among loose faces of all sizes, some of them degenerate.
fn clutter(random: &mut Random, loose: u32, offset: Vec3) -> Bvh {
    let mut vertices = Vec::new();
    for face in 0..loose {
        let a = random.point(-5.0, 5.0);
        let size = random.between(0.0, 1.5).powi(3);
        let b = a + random.direction() * size;
        vertices.extend([a, b, if face % 7 == 0 { a.lerp(b, 0.3) } else { a + random.direction() * size }]);
    }
    let mut mesh = Mesh::new(vertices, (0..loose).map(|face| [0, 1, 2].map(|k| 3 * face + k)).collect()).unwrap();
    mesh.append(&shapes::sphere(Vec3::ZERO, 2.0, 2 + loose / 40).unwrap());
    Bvh::new(mesh.posed(Pose::shift(offset)))
}

#[test]
fn queries_match_a_search_of_every_face() {
    let mut random = Random::new(4);
    for (loose, offset) in [(0, Vec3::ZERO), (1, Vec3::ZERO), (57, SURVEY), (600, Vec3::ZERO), (600, SURVEY)] {
        let tree = clutter(&mut random, loose, offset);
        let faces = || (0..).zip(tree.mesh().triangles());
        for round in 0..300 {
            let point = offset + random.point(-6.0, 6.0) * if round % 50 == 0 { 1e4 } else { 1.0 };
            let least = faces().map(|(_, t)| t.closest_point(point).distance(point)).fold(f64::INFINITY, f64::min);
            assert_eq!(tree.nearest(point, f64::INFINITY).unwrap().distance, least);
            assert_eq!(tree.nearest(point, 0.5).map(|nearest| nearest.distance), Some(least).filter(|&d| d <= 0.5));

            let direction = if round % 3 == 0 { Vec3::Z } else { offset + random.point(-2.0, 2.0) - point };
            let hits: Vec<_> = faces().filter_map(|(face, t)| Some((face, t.line_hit(point, direction)?))).collect();
            let mut found = Vec::new();
            tree.crossings(point, direction, f64::NEG_INFINITY..=f64::INFINITY, |face, t| found.push((face, t)));
            found.sort_by_key(|hit| hit.0);
            assert_eq!(found, hits);
            let first = hits.iter().map(|hit| hit.1).filter(|&t| t >= 0.0).min_by(f64::total_cmp);
            assert_eq!(tree.first_hit(point, direction, f64::INFINITY).map(|hit| hit.1), first);

            let region = Aabb::new(point, point).grown(1.0);
            let mut inside = Vec::new();
            tree.faces_in(region, |face| inside.push(face));
            inside.sort_unstable();
            assert!(faces().filter(|(_, t)| t.bounds().overlaps(region)).map(|(face, _)| face).eq(inside));

            let wraps = faces().map(|(_, t)| t.solid_angle(point)).sum::<f64>() / (4.0 * std::f64::consts::PI);
            assert!((tree.winding_number(point) - wraps).abs() < 0.04);
        }
    }
}

#[test]
fn clusters_of_any_spread_match_a_search_of_every_face() {
    let mut random = Random::new(5);
    let mut list = Shortlist::default();
    let mut found = Vec::new();
    let mut answers = 0;
    // The largest has more batches in reach of a wide cluster than a list can hold.
    for (loose, offset) in [(0, Vec3::ZERO), (1, Vec3::ZERO), (57, SURVEY), (600, SURVEY), (1400, Vec3::ZERO)] {
        let tree = clutter(&mut random, loose, offset);
        for round in 0..60 {
            let middle = offset + random.direction() * [2.0, random.between(0.0, 6.0), 1e4][round % 3];
            let spread = random.between(0.0, 1.6).powi(3);
            let limit = [0.0, 0.1, 0.8, 3.0, f64::INFINITY][round % 5];
            let mut points: Vec<Vec3> = (0..round % 13).map(|_| middle + random.point(-1.0, 1.0) * spread).collect();
            points.extend(tree.nearest(middle, 1.0).map(|nearest| nearest.point));
            let least = |point: Vec3| {
                tree.mesh().triangles().map(|t| t.closest_point(point).distance(point)).fold(f64::INFINITY, f64::min)
            };
            let expected: Vec<_> = points.iter().copied().map(least).enumerate().filter(|e| e.1 <= limit).collect();
            tree.nearest_each(&points, limit, &mut list, &mut found);
            assert_eq!(found.iter().map(|(nth, nearest)| (*nth, nearest.distance)).collect::<Vec<_>>(), expected);
            answers += found.len();
        }
    }
    assert!(answers > 500);
    Bvh::new(Mesh::default()).nearest_each(&[Vec3::X], 9.0, &mut list, &mut found);
    assert_eq!(found, []);
}

#[test]
fn a_ball_wraps_its_middle_once_and_an_empty_mesh_holds_nothing() {
    let ball = Bvh::new(shapes::sphere(SURVEY, 1.0, 30).unwrap());
    assert!((ball.winding_number(SURVEY) - 1.0).abs() < 0.04);
    let empty = Bvh::new(Mesh::default());
    assert_eq!((empty.nearest(Vec3::X, 9.0), empty.first_hit(Vec3::X, -Vec3::X, 9.0)), (None, None));
    assert_eq!(empty.winding_number(Vec3::X), 0.0);
}
