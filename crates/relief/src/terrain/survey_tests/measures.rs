use super::{SURVEY, assert_close, hills, scatter, terrain};
use crate::geom::{Mesh, Vec3, shapes};
use crate::index::Bvh;
use crate::random::Random;
use crate::terrain::{
    Boundary, Contour, Earthwork, PlanPolygon, RimError, contours, join_contours, outline, triangulate,
};

fn ring(corners: &[[f64; 2]]) -> Vec<[f64; 2]> {
    corners.iter().map(|[x, y]| [SURVEY.x + x, SURVEY.y + y]).collect()
}

fn square(low: f64, high: f64) -> Vec<[f64; 2]> {
    ring(&[[low, low], [high, low], [high, high], [low, high]])
}

/// A six-sided pyramid of this height on a level sheet of 41 × 41, with a base of 300.
fn pyramid(height: f64) -> Mesh {
    let point = |column: u32, row: u32| {
        let [x, y] = [column, row].map(|nth| f64::from(nth) - 20.0);
        SURVEY + Vec3::new(x, y, height * (1.0 - x.abs().max(y.abs()).max((x - y).abs()) / 10.0).max(0.0))
    };
    let (vertices, _) = shapes::sheet(41, 41, point).unwrap().into_parts();
    let corners = (0..40 * 41).filter(|corner| corner % 41 < 40);
    Mesh::new(vertices, corners.flat_map(|a| [[a, a + 1, a + 42], [a, a + 42, a + 41]]).collect()).unwrap()
}

#[test]
fn cut_and_fill_are_those_of_every_pair_of_faces_and_of_fine_columns() {
    let mut random = Random::new(1);
    let before = terrain(&mut random, 120, hills);
    // A bay gives long faces, and a crowd makes the cells uneven.
    let mut points = scatter(&mut random, 300, |x, y| hills(y, x));
    points.retain(|point| point.x < SURVEY.x + 30.0 || point.y < SURVEY.y + 30.0);
    points.extend((0..150).map(|_| SURVEY + random.point(10.0, 11.0) - Vec3::Z * 10.0));
    let after = triangulate(&points).unwrap();
    let found = Earthwork::between(&before, &after);

    let alone = |mesh: &Mesh| {
        mesh.triangles().map(|face| Mesh::new(face.0.into(), vec![[0, 1, 2]]).unwrap()).collect::<Vec<_>>()
    };
    let uppers = alone(&after);
    let pairs: Earthwork =
        alone(&before).iter().flat_map(|lower| uppers.iter().map(move |upper| Earthwork::between(lower, upper))).sum();
    for (found, expected) in
        [(found.cut, pairs.cut), (found.fill, pairs.fill), (found.area, Earthwork::from_level(0.0, &after).area)]
    {
        assert_close(found, expected, 1e-9 * expected);
    }
    let trees = [before, after].map(Bvh::new);
    let columns = (0..40_000).map(|nth| [nth % 200, nth / 200].map(|at| f64::from(at) / 2.0 + 0.25));
    let changes = columns.filter_map(|[x, y]| {
        Some(trees[1].height(SURVEY.x + x, SURVEY.y + y)? - trees[0].height(SURVEY.x + x, SURVEY.y + y)?)
    });
    assert_close(changes.clone().map(|change| change.max(0.0) / 4.0).sum(), found.fill, 0.01 * found.fill);
    assert_close(changes.map(|change| change.min(0.0) / 4.0).sum(), -found.cut, 0.01 * found.cut);
}

#[test]
fn a_pyramid_has_its_volume_against_a_level_a_twin_and_its_rim() {
    let heap = pyramid(6.0);
    assert_close(Earthwork::from_level(1.5, &heap).fill, 600.0 * 0.75f64.powi(3), 1e-6);
    let found = Earthwork::between(&heap, &pyramid(2.0));
    assert_close(found.cut, 400.0, 1e-6);
    assert_eq!((found.fill, found.deepest_cut, found.area.round()), (0.0, 4.0, 1600.0));

    let mut polygon =
        PlanPolygon { outer: ring(&[[-13.3, -14.1], [15.0, -12.0], [12.5, 17.2], [-11.0, 11.0]]), holes: Vec::new() };
    let inside = Boundary::new([&polygon]).unwrap().clip(&heap).unwrap();
    assert_close(Earthwork::between(&polygon.base(&heap).unwrap(), &inside).net(), 600.0, 1e-5);
    polygon.outer[1][0] += 9.0;
    assert!(matches!(polygon.base(&heap), Err(RimError::OffTerrain([x, _])) if (x - SURVEY.x - 20.0).abs() < 1e-6));
}

#[test]
fn a_boundary_keeps_the_surface_inside_it_without_cracks() {
    let mut random = Random::new(2);
    for round in 0..20 {
        let sheet = |column: u32, row: u32| {
            SURVEY + Vec3::new(f64::from(column) * 5.0, f64::from(row) * 5.0, f64::from(column * row % 3))
        };
        let whole =
            if round % 2 == 0 { terrain(&mut random, 300, hills) } else { shapes::sheet(21, 21, sheet).unwrap() };
        let corner = |nth: u32| {
            let (sin, cos) = (f64::from(nth) * 0.6).sin_cos();
            let radius = random.between(25.0, 45.0);
            [cos, sin].map(|share| ((50.0 + radius * share) / 5.0).round() * 5.0)
        };
        let polygon =
            PlanPolygon { outer: ring(&(0..10).map(corner).collect::<Vec<_>>()), holes: vec![square(45.0, 57.5)] };
        let inside = Boundary::new([&polygon]).unwrap().clip(&whole).unwrap();
        let found = Earthwork::between(&whole, &inside);
        assert_close(found.area, polygon.area(), 1e-5);
        assert_close(found.cut + found.fill, 0.0, 1e-5);
        let sides = polygon.outer.iter().zip(polygon.outer.iter().cycle().skip(1));
        let perimeter = 50.0 + sides.map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])).sum::<f64>();
        assert_close(outline(&inside).iter().map(|[a, b]| (a.x - b.x).hypot(a.y - b.y)).sum(), perimeter, 1e-5);
    }
}

#[test]
fn rings_nest_and_polygons_that_overlap_are_joined() {
    let rings = [square(30.0, 40.0), square(10.0, 60.0), square(20.0, 50.0), square(55.0, 120.0)];
    let polygons: Vec<PlanPolygon> = PlanPolygon::nested(&rings).into_iter().map(|(_, polygon)| polygon).collect();
    assert_eq!(polygons.iter().map(PlanPolygon::area).collect::<Vec<_>>(), [100.0, 1600.0, 4225.0]);
    let inside = Boundary::new(&polygons).unwrap().clip(&terrain(&mut Random::new(3), 200, hills)).unwrap();
    assert_close(Earthwork::from_level(0.0, &inside).area, 1700.0 + 45.0 * 45.0 - 25.0, 1e-5);
}

#[test]
fn rings_nest_where_they_touch_and_count_once_where_they_repeat() {
    let areas = |rings: &[Vec<[f64; 2]>]| {
        PlanPolygon::nested(rings).iter().map(|(_, polygon)| polygon.area()).collect::<Vec<_>>()
    };
    for tip in [[90.0, 50.0], [10.0, 50.0], [50.0, 90.0], [50.0, 10.0]] {
        let hole = ring(&[tip, [40.0, 40.0], [60.0, 60.0]]);
        assert_eq!(areas(&[square(10.0, 90.0), hole]), [6000.0]);
    }
    let slanting = ring(&[[0.0, 0.0], [90.0, 0.0], [0.0, 30.0]]);
    let rounded = areas(&[slanting, ring(&[[10.0, 26.666_667], [10.0, 10.0], [16.0, 10.0]])]);
    assert_eq!(rounded.len(), 1);
    assert_close(rounded[0], 1300.0, 1e-4);

    let reversed = |ring: Vec<[f64; 2]>| ring.into_iter().rev().collect::<Vec<_>>();
    let twice = [square(10.0, 90.0), square(40.0, 60.0), reversed(square(10.0, 90.0)), reversed(square(40.0, 60.0))];
    assert_eq!(areas(&twice), [6000.0]);

    let bayed = ring(&[[0.0, 0.0], [80.0, 0.0], [80.0, 80.0], [40.0, 60.0], [0.0, 80.0]]);
    assert_eq!(areas(&[bayed, ring(&[[80.0, 80.0], [40.0, 60.0], [0.0, 80.0]])]), [5600.0, 800.0]);
}

#[test]
fn a_position_that_is_no_number_is_outside() {
    let boundary = Boundary::new([&PlanPolygon { outer: square(10.0, 90.0), holes: Vec::new() }]).unwrap();
    let found = [SURVEY.x + 50.0, f64::NAN, f64::INFINITY].map(|x| boundary.contains(x, SURVEY.y + 50.0));
    assert_eq!(found, [true, false, false]);
}

#[test]
fn contours_are_the_crossings_of_each_face_joined_with_high_ground_on_the_left() {
    let mesh = terrain(&mut Random::new(4), 800, hills);
    let lines = contours(&mesh, 0.7).unwrap();
    let tree = Bvh::new(mesh.clone());
    let is_on_rim = |point: &[f64; 2]| (0..2).any(|axis| [0.0, 100.0].contains(&(point[axis] - SURVEY[axis])));
    for line in &lines {
        assert!(line.is_closed() || [line.points[0], line.points[line.points.len() - 1]].iter().all(is_on_rim));
        let [from, to] = [0, 1].map(|nth| Vec3::new(line.points[nth][0], line.points[nth][1], 0.0));
        let left = from.lerp(to, 0.5) + Vec3::Z.cross(to - from) * 1e-3;
        assert!(tree.height(left.x, left.y).is_none_or(|height| height > line.elevation));
    }
    let mut length = 0.0;
    for (face, level) in mesh.triangles().flat_map(|face| (-9..9).map(move |step| (face, f64::from(step) * 0.7))) {
        let crossed = face.edges().into_iter().filter(|[a, b]| (a.z < level) != (b.z < level));
        if let [a, b] = crossed.map(|[a, b]| a.lerp(b, (level - a.z) / (b.z - a.z))).collect::<Vec<_>>()[..] {
            length += a.distance(b);
        }
    }
    assert_close(lines.iter().map(Contour::length).sum(), length, 1e-5);

    let halves = mesh.faces().chunks(500).map(|faces| Mesh::new(mesh.vertices().into(), faces.into()).unwrap());
    let joined = join_contours(halves.flat_map(|half| contours(&half, 0.7).unwrap()).collect());
    let counts = |lines: &[Contour]| (lines.len(), lines.iter().map(|line| line.points.len()).sum::<usize>());
    assert_eq!(counts(&joined), counts(&lines));
}

#[test]
fn levels_through_vertices_give_clean_rings_and_no_line_for_a_peak_or_a_crest() {
    let lines = contours(&pyramid(1.0), 0.1).unwrap();
    assert_eq!(
        lines.iter().map(|line| line.elevation).collect::<Vec<_>>(),
        [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    );
    assert!(
        lines.iter().zip((1..10).rev()).all(|(line, reach)| line.is_closed() && line.points.len() == 6 * reach + 1)
    );
    let crest =
        |column: u32, row: u32| Vec3::new(column.into(), row.into(), f64::from(row == 1 && (1..5).contains(&column)));
    assert_eq!(contours(&shapes::sheet(6, 3, crest).unwrap(), 1.0), Ok(Vec::new()));
    assert!([0.0, f64::NAN, 1e-9].iter().all(|&interval| contours(&pyramid(1.0), interval).is_err()));
}
