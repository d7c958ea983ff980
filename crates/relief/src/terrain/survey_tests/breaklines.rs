use std::collections::{BTreeMap, BTreeSet};

use super::{SURVEY, assert_close, hills, scatter};
use crate::geom::{Vec3, closest_on_segment};
use crate::random::Random;
use crate::terrain::predicates::orient;
use crate::terrain::{Changes, Keep, Scanner, Terrain, TerrainError, Thinning};

fn on_plane(x: f64, y: f64) -> Vec3 {
    Vec3::new(x, y, 0.25 * x - 0.5 * y)
}

fn triangle_set(terrain: &Terrain) -> BTreeSet<BTreeSet<[u64; 2]>> {
    terrain.triangles().map(|(_, triangle)| triangle.0.map(|corner| corner.xy().map(f64::to_bits)).into()).collect()
}

fn crosses([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> bool {
    let side = |p: Vec3, q: Vec3, r: Vec3| orient(p.xy(), q.xy(), r.xy());
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

/// The fixed edges along a segment make up its whole length.
fn assert_followed(terrain: &Terrain, segment: [Vec3; 2]) {
    let is_on = |end: &Vec3| closest_on_segment(segment, *end).distance(*end) < 1e-6;
    let along = terrain.fixed_edges().into_iter().filter(|edge| edge.iter().all(is_on));
    assert_close(along.map(|[from, to]| from.distance(to)).sum(), segment[0].distance(segment[1]), 1e-5);
}

#[test]
fn no_circumcircle_holds_a_vertex_that_its_triangle_can_see() {
    let coord = |point: Vec3| robust::Coord { x: point.x, y: point.y };
    let mut random = Random::new(1);
    for _ in 0..20 {
        let mut terrain = Terrain::new();
        let mut place = || on_plane(random.between(0.0, 9.0), random.between(0.0, 9.0));
        for _ in 0..6 {
            terrain.extend(&[0; 15].map(|_| place())).unwrap();
            terrain.insert_breakline(&[place(), place()], 0.0).unwrap();
        }
        let mesh = terrain.to_mesh();
        let fixed = terrain.fixed_edges();
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.0.map(coord);
            let mut inside = mesh.vertices().iter().filter(|&&vertex| robust::incircle(a, b, c, coord(vertex)) > 0.0);
            assert!(inside.all(|&vertex| fixed.iter().any(|&edge| crosses(edge, [triangle.centroid(), vertex]))));
        }
    }
}

/// On a small lattice most lines run through points, along each other and through each other's crossings.
#[test]
fn points_and_lines_in_any_order_keep_it_valid_and_every_line_an_edge() {
    let mut random = Random::new(2);
    for round in 0..300 {
        let (pitch, origin) = [(1.0, Vec3::ZERO), (0.1, Vec3::ZERO), (0.37, SURVEY)][round % 3];
        let side = [4, 9, 30][round / 3 % 3];
        let place =
            |random: &mut Random| origin + on_plane(random.below(side) as f64, random.below(side) as f64) * pitch;
        let mut terrain = Terrain::new();
        let mut segments = Vec::new();
        for _ in 0..25 {
            match random.below(4) {
                0 => _ = terrain.insert(place(&mut random)).unwrap(),
                1 => _ = terrain.extend(&[0; 12].map(|_| place(&mut random))).unwrap(),
                _ => {
                    segments.push([place(&mut random), place(&mut random)]);
                    terrain.insert_breakline(&segments[segments.len() - 1], 1e-6).unwrap();
                }
            }
            assert_eq!(terrain.validate(), Ok(()), "round {round}");
        }
        segments.into_iter().for_each(|segment| assert_followed(&terrain, segment));
        let at = origin + on_plane(1.5, 1.25) * pitch;
        terrain.height(at.x, at.y).into_iter().for_each(|height| assert_close(height, at.z, 1e-6));
    }
}

#[test]
fn lines_before_or_after_the_points_give_the_same_triangles() {
    let grid: Vec<Vec3> = (0..400).map(|nth| on_plane(f64::from(nth % 20), f64::from(nth / 20))).collect();
    let lines = [
        [[0.0, 0.0], [19.0, 7.0]],
        [[0.5, 9.0], [19.0, 9.5]],
        [[2.0, 10.0], [11.0, 19.0]],
        [[-4.0, 12.0], [1.0, 30.0]],
    ];
    let built = |before: usize, batch: usize| {
        let mut terrain = Terrain::from_points(&grid[..before]).unwrap();
        lines.iter().for_each(|line| terrain.insert_breakline(&line.map(|[x, y]| on_plane(x, y)), 0.0).unwrap());
        grid[before..].chunks(batch).for_each(|points| _ = terrain.extend(points).unwrap());
        triangle_set(&terrain)
    };
    let expected = built(400, 1);
    assert!([(0, 1), (0, 400), (150, 60)].into_iter().all(|(before, batch)| built(before, batch) == expected));
}

#[test]
fn an_id_never_names_two_triangles() {
    let mut random = Random::new(3);
    let points = scatter(&mut random, 60, hills);
    let mut terrain = Terrain::from_points(&points).unwrap();
    let mut ever = BTreeMap::new();
    let mut changes = Changes::default();
    for _ in 0..30 {
        let line = [0; 2].map(|_| points[random.below(points.len())] + Vec3::Z);
        terrain.insert_breakline(&line, f64::INFINITY).unwrap();
        let mut shown: BTreeSet<_> = terrain.triangles().map(|(id, _)| id).collect();
        terrain.triangles().for_each(|(id, triangle)| assert_eq!(*ever.entry(id).or_insert(triangle), triangle));
        terrain.insert_tracked(SURVEY + random.point(0.0, 100.0), &mut changes).unwrap();
        assert!(changes.removed.iter().all(|id| shown.remove(id)) && changes.added.iter().all(|&id| shown.insert(id)));
        assert_eq!(shown, terrain.triangles().map(|(id, _)| id).collect());
    }
}

#[test]
fn a_line_s_height_outranks_a_point_s_and_must_agree_with_another_line_s() {
    let mut terrain =
        Terrain::from_points(&[Vec3::new(2.0, 0.0, 9.0), Vec3::new(2.0, 5.0, 0.0), Vec3::new(2.0, -5.0, 0.0)]).unwrap();
    terrain.set_keep(Keep::Last);
    terrain.insert_breakline(&[Vec3::ZERO, Vec3::new(8.0, 0.0, 4.0)], 0.1).unwrap();
    terrain.extend(&[Vec3::new(6.0, 0.0, 9.0), Vec3::new(8.0, 0.0, 9.0)]).unwrap();
    assert_eq!(terrain.heights(&[[2.0, 0.0], [6.0, 0.0], [8.0, 0.0]]), [1.0, 3.0, 4.0].map(Some));
    for end in [-1.0, 0.0] {
        let refused = terrain.clone().insert_breakline(&[Vec3::new(4.0, 1.0, 2.5), Vec3::new(4.0, end, 2.5)], 0.1);
        assert_eq!(refused, Err(TerrainError::TwoHeights { at: [4.0, 0.0], heights: [2.0, 2.5] }));
    }
    terrain.insert_breakline(&[Vec3::new(4.0, 1.0, 2.05), Vec3::new(4.0, -1.0, 2.05)], 0.1).unwrap();
    assert_eq!((terrain.height(4.0, 0.0), terrain.validate()), (Some(2.0), Ok(())));
}

#[test]
fn a_plain_edge_between_two_breaklines_dictates_no_heights() {
    let line = |x: f64, z: f64| [Vec3::new(x, 0.0, z), Vec3::new(x, 10.0, z)];
    let mut terrain = Terrain::new();
    terrain.insert_breakline(&line(0.0, 1.0), 0.01).unwrap();
    terrain.insert_breakline(&line(10.0, 1.0), 0.01).unwrap();
    terrain.insert_edges(&[Vec3::new(-2.0, 5.0, 0.0), Vec3::new(12.0, 5.0, 0.0)]).unwrap();

    let mut ditch = terrain.clone();
    ditch.insert_breakline(&line(5.0, -2.0), 0.01).unwrap();
    assert_eq!((ditch.height(5.0, 5.0), ditch.validate()), (Some(-2.0), Ok(())));
    let mut mound = terrain.clone();
    mound.insert(Vec3::new(5.0, 5.0, 7.0)).unwrap();
    assert_eq!(mound.height(5.0, 5.0), Some(7.0));

    // A breakline along that edge makes it one.
    terrain.insert_breakline(&[Vec3::new(0.0, 5.0, 1.0), Vec3::new(10.0, 5.0, 1.0)], 0.01).unwrap();
    terrain.insert(Vec3::new(5.0, 5.0, 7.0)).unwrap();
    assert_eq!(terrain.height(5.0, 5.0), Some(1.0));
}

#[test]
fn a_long_line_keeps_its_triangles_under_a_longest_edge() {
    let mut scanner = Scanner::new(Thinning::default().with_max_edge(9.0)).unwrap();
    scanner.extend(&scatter(&mut Random::new(4), 3000, |_, _| 0.0)).unwrap();
    scanner.insert_breakline(&[SURVEY + Vec3::new(10.0, 50.0, 1.0), SURVEY + Vec3::new(90.0, 50.0, 1.0)], 0.0).unwrap();
    assert_eq!(scanner.heights(&[[SURVEY.x + 47.0, SURVEY.y + 50.0]]), [Some(1.0)]);
}
