//! The terrain and its scanner against slow answers that are plainly right.

use std::collections::{BTreeMap, BTreeSet};

use super::predicates::orient;
use super::*;
use crate::geom::{Aabb, Triangle, Vec3};
use crate::random::Random;

const SURVEY: Vec3 = Vec3::new(500_000.0, 6_600_000.0, 0.0);

fn awkward_clouds() -> Vec<(&'static str, Vec<Vec3>)> {
    let mut random = Random::new(7);
    let mut cloud = |count: usize, position: &dyn Fn(f64, &mut Random) -> [f64; 2]| -> Vec<Vec3> {
        let point = |i| {
            let [x, y] = position(i as f64, &mut random);
            Vec3::new(x, y, random.between(-1.0, 1.0))
        };
        (0..count).map(point).collect()
    };
    let ring = |i: f64| [[5.0, 0.0], [4.0, 3.0], [3.0, 4.0]][i as usize % 3];
    vec![
        ("random", cloud(300, &|_, r| [r.between(-9.0, 9.0), r.between(-9.0, 9.0)])),
        ("grid", cloud(289, &|i, _| [i % 17.0 - 8.0, (i / 17.0).floor() - 8.0])),
        ("survey grid", cloud(289, &|i, _| [SURVEY.x + i % 17.0 * 0.1, SURVEY.y + (i / 17.0).floor() * 0.1])),
        ("inexact grid", cloud(289, &|i, _| [i % 17.0 * 0.1 - 0.7, (i / 17.0).floor() * 0.1 - 0.3])),
        ("oblong grid", cloud(289, &|i, _| [SURVEY.x + i % 17.0 * 30.0, (i / 17.0).floor() * 0.25])),
        ("staggered grid", cloud(289, &|i, _| [i % 17.0 + (i / 17.0).floor() % 2.0 * 0.5, (i / 17.0).floor() * 0.5])),
        ("grid, then nudged", cloud(200, &|i, _| [i % 10.0 + (i / 100.0).floor() * 2e-15, (i % 100.0 / 10.0).floor()])),
        ("circle", cloud(200, &|i, _| [(i * 0.0314).cos(), (i * 0.0314).sin()])),
        ("exact circle", cloud(60, &|i, r| ring(i).map(|v| if r.below(2) == 0 { v } else { -v }))),
        ("repeats", cloud(400, &|_, r| [r.below(12) as f64, -(r.below(12) as f64)])),
        (
            "line first",
            cloud(200, &|i, r| [r.below(99) as f64 - 50.0, if i < 150.0 { 0.0 } else { r.between(-9.0, 9.0) }]),
        ),
        ("nearly a line", cloud(200, &|i, _| [i * 0.1, i * 0.3])),
        ("every scale", cloud(200, &|_, r| [0; 2].map(|_| r.between(-1.0, 1.0) * 10f64.powi(r.below(90) as i32 - 30)))),
    ]
}

fn plan(point: Vec3) -> [f64; 2] {
    [point.x, point.y]
}

fn triangle_set(terrain: &Terrain) -> BTreeSet<BTreeSet<[u64; 2]>> {
    terrain.triangles().map(|(_, triangle)| triangle.0.map(|p| plan(p).map(|v| (v + 0.0).to_bits())).into()).collect()
}

fn holds(triangle: &Triangle, xy: [f64; 2]) -> bool {
    triangle.edges().iter().all(|&[a, b]| orient(plan(a), plan(b), xy) >= 0.0)
}

#[test]
fn stays_valid_and_reports_its_changes_after_every_point() {
    for (name, points) in awkward_clouds() {
        let mut terrain = Terrain::new();
        let mut changes = Changes::default();
        let mut shown = BTreeMap::new();
        let mut ever = BTreeSet::new();
        for (i, &point) in points.iter().enumerate() {
            let is_new = points[..i].iter().all(|&earlier| plan(earlier) != plan(point));
            assert_eq!(terrain.insert_tracked(point, &mut changes), Ok(is_new), "{name}");
            assert_eq!(terrain.validate(), Ok(()), "{name}");
            for &id in &changes.removed {
                assert!(shown.remove(&id).is_some() && terrain.triangle(id).is_none(), "{name}");
            }
            for &id in &changes.added {
                assert!(ever.insert(id) && id.slot() < 2 * terrain.vertex_count(), "{name}");
                shown.insert(id, terrain.triangle(id).unwrap());
            }
            assert_eq!(shown, terrain.triangles().collect(), "{name}");
            assert_eq!(shown.len(), terrain.triangle_count(), "{name}");
        }
    }
}

#[test]
fn no_circumcircle_holds_any_point() {
    let coord = |p: Vec3| robust::Coord { x: p.x, y: p.y };
    for (name, points) in awkward_clouds() {
        let mesh = triangulate(&points).unwrap();
        assert!(!mesh.faces().is_empty(), "{name}");
        for [a, b, c] in mesh.triangles().map(|triangle| triangle.0.map(coord)) {
            assert!(points.iter().all(|&p| robust::incircle(a, b, c, coord(p)) <= 0.0), "{name}");
        }
    }
}

#[test]
fn any_order_and_any_batches_give_the_same_triangles() {
    let mut random = Random::new(2);
    for (name, mut points) in awkward_clouds() {
        let expected = triangle_set(&Terrain::from_points(&points).unwrap());
        for batch in [1, 7, 130, 1000] {
            random.shuffle(&mut points);
            let mut terrain = Terrain::new();
            let kept: usize = points.chunks(batch).map(|chunk| terrain.extend(chunk).unwrap()).sum();
            assert_eq!(terrain.validate(), Ok(()), "{name}");
            assert_eq!(triangle_set(&terrain), expected, "{name}");
            let firsts = points.iter().enumerate().filter(|&(i, &p)| points[..i].iter().all(|&q| plan(q) != plan(p)));
            let firsts: Vec<Vec3> = firsts.map(|(_, &p)| p).collect();
            assert_eq!((terrain.to_mesh().vertices(), kept), (&firsts[..], firsts.len()), "{name}");
            assert_eq!(terrain.bounds(), Aabb::around(firsts), "{name}");
        }
    }
}

#[test]
fn a_large_batch_with_clusters_and_a_stray_is_valid() {
    let mut random = Random::new(3);
    let mut points: Vec<Vec3> = (0..30_000).map(|i| SURVEY + random.point(0.0, [1e3, 1.0, 1e-3][i % 3])).collect();
    points.push(Vec3::splat(-1e30));
    let terrain = Terrain::from_points(&points).unwrap();
    assert_eq!(terrain.validate(), Ok(()));
    assert!(terrain.to_mesh().vertices().iter().all(|p| terrain.height(p.x, p.y) == Some(p.z)));
}

#[test]
fn a_batch_in_many_shards_is_the_same_on_any_number_of_threads() {
    let mut random = Random::new(3);
    // On so coarse a lattice, points repeat and share circles.
    let point = |_| SURVEY + Vec3::new(random.below(700) as f64, random.below(700) as f64, random.between(0.0, 1.0));
    let points: Vec<Vec3> = (0..140_000).map(point).collect();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut terrain = Terrain::from_points(&points[..3000]).unwrap();
        pool.install(|| terrain.extend(&points[3000..])).unwrap();
        terrain
    });
    assert_eq!(three.validate(), Ok(()));
    assert!(one.to_mesh() == three.to_mesh());
    let mut seen = BTreeSet::new();
    let firsts = points.iter().filter(|point| seen.insert(plan(**point).map(f64::to_bits)));
    assert!(firsts.eq(one.to_mesh().vertices()));
}

#[test]
fn the_mesh_in_place_has_the_short_triangles_their_normals_and_their_heights() {
    for (name, points) in awkward_clouds().into_iter().filter(|(name, _)| *name != "every scale") {
        let bounds = Aabb::around(points.iter().copied());
        for max_edge in [1e30, bounds.size().x / 9.0] {
            let mut scanner = Scanner::new(Thinning::default().with_max_edge(max_edge)).unwrap();
            scanner.extend(&points).unwrap();
            let tin = scanner.indexed();
            let mesh = tin.to_mesh();
            let key = |triangle: Triangle| triangle.0.map(|corner| plan(corner).map(f64::to_bits));
            let short = scanner.terrain().triangles().filter(|(_, triangle)| scanner.thinning().keeps(triangle));
            let expected: BTreeSet<_> = short.map(|(_, triangle)| key(triangle)).collect();
            assert!(mesh.faces().len() == expected.len() && expected == mesh.triangles().map(key).collect(), "{name}");

            let normals = tin.map_vertices(|_, sum| sum.normalized().unwrap_or_default());
            assert!(normals.iter().zip(mesh.vertex_normals()).all(|(own, other)| own.distance(other) < 1e-6), "{name}");

            // Many nodes fall on the vertices and edges of the grids.
            let nodes = |axis: usize| -> Vec<f64> {
                (-2..70).map(|nth| bounds.min[axis] + f64::from(nth) * bounds.size()[axis] / 64.0).collect()
            };
            let [xs, ys] = [0, 1].map(nodes);
            let positions: Vec<_> = ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y])).collect();
            let found = tin.grid_heights(&xs, &ys).into_iter().map(|height| Some(height).filter(|z| !z.is_nan()));
            assert!(found.eq(scanner.heights(&positions)), "{name}");
        }
    }
}

#[test]
fn large_batches_that_mostly_repeat_keep_the_first_of_each_place() {
    let mut random = Random::new(9);
    let points: Vec<Vec3> =
        (0..40_000).map(|i| [random.below(90) as f64, random.below(90) as f64, i.into()].into()).collect();
    let mut single = Terrain::new();
    let mut batched = Terrain::new();
    points.iter().for_each(|&point| _ = single.insert(point).unwrap());
    points.chunks(9000).for_each(|chunk| _ = batched.extend(chunk).unwrap());
    assert_eq!(batched.validate(), Ok(()));
    assert_eq!(batched.to_mesh().vertices(), single.to_mesh().vertices());
    assert_eq!(triangle_set(&batched), triangle_set(&single));
}

#[test]
fn heights_and_normals_are_those_of_the_triangle_there() {
    let mut random = Random::new(4);
    let points: Vec<Vec3> = (0..500).map(|_| SURVEY + random.point(0.0, 100.0)).collect();
    let terrain = Terrain::from_points(&points).unwrap();
    let mut positions: Vec<_> = (0..1000).map(|_| plan(SURVEY + random.point(-10.0, 110.0))).collect();
    for (&[x, y], batched) in positions.iter().zip(terrain.heights(&positions)) {
        let found = terrain.triangles().find(|(_, triangle)| holds(triangle, [x, y]));
        assert_eq!(terrain.triangle_at(x, y), found.map(|(id, _)| id));
        assert_eq!((terrain.height(x, y), batched.is_some()), (batched, found.is_some()));
        if let Some((_, triangle)) = found {
            let normal = triangle.area_normal().normalized().unwrap();
            assert!(terrain.normal(x, y).unwrap().distance(normal) < 1e-9);
            assert!((Vec3::new(x, y, batched.unwrap()) - triangle.0[0]).dot(normal).abs() < 1e-9);
        }
    }
    positions.splice(.., [[f64::NAN, 0.0], [f64::INFINITY, 1e300], plan(points[0])]);
    assert_eq!(terrain.heights(&positions), [None, None, Some(points[0].z)]);
    assert_eq!(Terrain::new().heights(&positions), [None; 3]);
}

#[test]
fn heights_have_the_same_bits_in_any_order_and_on_the_exported_mesh() {
    let mut random = Random::new(10);
    let lattice = |random: &mut Random| [0; 2].map(|_| random.below(160) as f64 / 4.0);
    let mut points: Vec<Vec3> = (0..1600).map(|i| SURVEY + Vec3::new((i % 40).into(), (i / 40).into(), 0.0)).collect();
    points.iter_mut().for_each(|point| point.z = random.between(0.0, 9.0));
    points.retain(|_| random.below(3) > 0);
    // Many of these lie on an edge or a vertex, some of them beside a gap.
    let positions: Vec<_> =
        (0..5000).map(|_| lattice(&mut random)).map(|[x, y]| [SURVEY.x + x, SURVEY.y + y]).collect();
    let mut scanners = [0; 2].map(|_| Scanner::new(Thinning::default().with_max_edge(1.5)).unwrap());
    for scanner in &mut scanners {
        random.shuffle(&mut points);
        points.iter().for_each(|&point| _ = scanner.insert(point).unwrap());
    }
    let heights = scanners[0].heights(&positions);
    let tree = crate::index::Bvh::new(scanners[0].to_mesh());
    assert!((1000..4000).contains(&heights.iter().flatten().count()));
    assert_eq!(heights, scanners[1].heights(&positions));
    for (&[x, y], height) in positions.iter().zip(heights) {
        assert_eq!((tree.height(x, y), scanners[0].normal(x, y).is_some()), (height, height.is_some()));
    }
}

#[test]
fn finds_exactly_the_triangles_that_touch_a_box() {
    let mut random = Random::new(5);
    let mut found = Vec::new();
    for (name, points) in awkward_clouds() {
        let terrain = Terrain::from_points(&points).unwrap();
        for _ in 0..150 {
            // Boxes whose sides pass exactly through vertices, and lie inside, across and outside the hull.
            let [a, b, c] = [0; 3].map(|_| points[random.below(points.len())]);
            let from = Vec3::new(a.x, b.y, 0.0);
            let area = Aabb::around([from, from.lerp(c, [0.0, 0.05, 0.3, 1.0][random.below(4)])]);
            let corners = area.corners().map(plan);
            let touches = |triangle: &Triangle| {
                let Aabb { min, max } = triangle.bounds();
                let reaches = |&[a, b]: &[Vec3; 2]| corners.iter().any(|&c| orient(plan(a), plan(b), c) >= 0.0);
                let overlaps = min.x <= area.max.x && min.y <= area.max.y && max.x >= area.min.x && max.y >= area.min.y;
                overlaps && triangle.edges().iter().all(reaches)
            };
            terrain.triangles_touching(area, &mut found);
            found.sort();
            let expected: Vec<_> = terrain.triangles().filter(|(_, t)| touches(t)).map(|(id, _)| id).collect();
            assert_eq!(found, expected, "{name}");
        }
        terrain.triangles_touching(Aabb::new(Vec3::splat(f64::NEG_INFINITY), Vec3::splat(f64::INFINITY)), &mut found);
        assert_eq!(found.len(), terrain.triangle_count(), "{name}");
    }
}

#[test]
fn bad_points_and_settings_are_refused_and_change_nothing() {
    let mut scanner = Scanner::new(Thinning::default().with_spacing(1.0)).unwrap();
    for bad in [Vec3::new(f64::NAN, 0.0, 0.0), Vec3::new(0.0, 1e61, 0.0), Vec3::new(0.0, 0.0, f64::INFINITY)] {
        assert!(matches!(scanner.extend(&[Vec3::ZERO, bad]), Err(TerrainError::OutOfRange(_))));
        assert!(matches!(triangulate(&[Vec3::ZERO, bad]), Err(TerrainError::OutOfRange(_))));
    }
    assert_eq!(scanner.insert(Vec3::ZERO), Ok(true));
    let default = Thinning::default();
    for bad in [default.with_spacing(-1.0), default.with_max_edge(0.0), default.with_min_height(f64::NAN)] {
        assert!(matches!(Scanner::new(bad), Err(TerrainError::BadSetting { .. })));
    }
}

/// The thinning rules as the manual states them.
fn thin_slowly(points: &[Vec3], rules: Thinning) -> Vec<Vec3> {
    let mut kept = Vec::<Vec3>::new();
    let mut terrain = Terrain::new();
    for &point in points {
        let point = Vec3 { z: point.z.max(rules.min_height.unwrap_or(f64::MIN)), ..point };
        let nearest = kept.iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        let is_dropped = nearest.is_some_and(|near| {
            let ground = terrain.height(point.x, point.y).unwrap_or(near.z);
            let same_side = [ground, near.z].iter().all(|&z| (z < rules.sea_level) == (point.z < rules.sea_level));
            let is_flat = same_side && (ground - point.z).abs() <= rules.flat_tolerance;
            near.distance(point) <= rules.spacing || (near.distance(point) <= rules.flat_spacing && is_flat)
        });
        if !is_dropped && terrain.insert(point).unwrap() {
            kept.push(point);
        }
    }
    kept
}

#[test]
fn the_scanner_keeps_what_the_rules_say() {
    let mut random = Random::new(6);
    let hills = (0..3000).map(|_| random.point(-30.0, 30.0)).map(|p| Vec3 { z: (p.x / 5.0).sin() * p.y.max(0.1), ..p });
    let hills: Vec<Vec3> = hills.map(|point| point + SURVEY).collect();
    let stacks: Vec<Vec3> = (0..3000).map(|_| [40, 40, 9].map(|n| random.below(n) as f64 - 4.0).into()).collect();
    let rows = (0..3000).map(|k| Vec3::new(f64::from(k % 50), f64::from(k / 50), (f64::from(k % 50) / 9.0).sin()));
    // Two tiles of a grid, the second partly within the hull of the first.
    let tiles: Vec<Vec3> = rows.clone().take(1500).chain(rows.take(1500).map(|p| p + Vec3::X * 50.0)).collect();
    let default = Thinning::default();
    let cases = [
        (&tiles, default.with_flat_ground(4.0, 0.1)),
        (&stacks, default.with_spacing(1.0).with_flat_ground(4.0, 1.0)),
        (&hills, default.with_spacing(0.7)),
        (&hills, default.with_min_height(0.5)),
        (&hills, default.with_spacing(0.5).with_flat_ground(2.0, 0.2).with_sea_level(0.03)),
        (&hills, default.with_flat_ground(3.0, 0.1).with_min_height(-2.0)),
        (&stacks, default.with_spacing(2.0)),
    ];
    for (points, rules) in cases {
        let expected = thin_slowly(points, rules);
        let mut single = Scanner::new(rules).unwrap();
        let mut batched = Scanner::new(rules).unwrap();
        assert_eq!(points.iter().filter(|&&point| single.insert(point).unwrap()).count(), expected.len());
        assert_eq!(points.chunks(700).map(|chunk| batched.extend(chunk).unwrap()).sum::<usize>(), expected.len());
        assert_eq!(single.to_mesh().vertices(), expected);
        assert_eq!(batched.to_mesh().vertices(), expected);
    }
}

#[test]
fn of_points_in_one_place_the_chosen_height_stays() {
    let mut random = Random::new(7);
    let points: Vec<Vec3> = (0..3000)
        .map(|_| Vec3::new(random.below(20) as f64, random.below(20) as f64, random.between(0.0, 0.5)))
        .collect();
    type Choose = fn(f64, f64) -> f64;
    let choices: [(Keep, Choose); 4] =
        [(Keep::First, |old, _| old), (Keep::Last, |_, new| new), (Keep::Lowest, f64::min), (Keep::Highest, f64::max)];
    for (keep, choose) in choices {
        let mut expected: Vec<Vec3> = Vec::new();
        for &point in &points {
            match expected.iter_mut().find(|kept| plan(**kept) == plan(point)) {
                Some(kept) => kept.z = choose(kept.z, point.z),
                None => expected.push(point),
            }
        }
        // Neither rule reaches from one place to the next.
        let plain = Thinning::default().with_keep(keep);
        for rules in [plain, plain.with_spacing(0.9), plain.with_flat_ground(0.9, 1.0)] {
            let mut single = Scanner::new(rules).unwrap();
            let mut batched = Scanner::new(rules).unwrap();
            let mut shown = BTreeMap::new();
            let mut changes = Changes::default();
            for &point in &points {
                single.insert_tracked(point, &mut changes).unwrap();
                changes.removed.iter().for_each(|id| assert!(shown.remove(id).is_some()));
                shown.extend(changes.added.iter().map(|&id| (id, single.terrain().triangle(id).unwrap())));
            }
            points.chunks(700).for_each(|chunk| _ = batched.extend(chunk).unwrap());
            assert_eq!(shown, single.terrain().triangles().collect());
            assert_eq!(single.to_mesh().vertices(), expected);
            assert_eq!(batched.to_mesh().vertices(), expected);
            assert_eq!(batched.terrain().repeats(), single.terrain().repeats());
            assert!(rules != plain || batched.terrain().repeats().count == points.len() - expected.len());
        }
    }
}

#[test]
fn trees_and_roofs_count_as_stacked_and_steep_hills_do_not() {
    let mut random = Random::new(8);
    let hill: Vec<Vec3> = (0..5000).map(|_| random.point(0.0, 70.0)).map(|p| Vec3 { z: 2.0 * p.x, ..p }).collect();
    let share = |points: &[Vec3]| Terrain::from_points(points).unwrap().stacked_share();
    assert_eq!(share(&hill), 0.0);
    let trees: Vec<Vec3> =
        hill.iter().zip(0..).map(|(&p, i)| p + Vec3::Z * if i % 5 == 0 { 15.0 } else { 0.0 }).collect();
    assert!((share(&trees) - 0.2).abs() < 0.02, "{}", share(&trees));
    let roofed: Vec<Vec3> = hill.iter().flat_map(|&p| [p, p + Vec3::Z * 15.0]).collect();
    assert!((share(&roofed) - 0.5).abs() < 0.02, "{}", share(&roofed));
}
