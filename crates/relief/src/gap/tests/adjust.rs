//! The adjustment, judged by brute force on the mesh as a 32-bit file holds it.

use super::*;
use crate::geom::{Sphere, Triangle};
use crate::index::Bvh;
use crate::mesh::adjacency::HalfEdges;
use crate::query::thickness::{Rays, least_thickness};

fn beside(
    part: &Mesh,
    other: &Mesh,
    neighbours: &[Part],
    options: &GapOptions,
    limits: &AdjustOptions,
) -> (Adjustment, Mesh) {
    let done = study(part, other, options).adjust(neighbours, limits, 0.8, &CpuMaps, &|_| true).unwrap();
    let (vertices, faces) = done.apply(part).into_parts();
    let rounded = |vertex: Vec3| Vec3::from(vertex.to_array().map(|value| f64::from(value as f32)));
    (done, Mesh::new(vertices.into_iter().map(rounded).collect(), faces).unwrap())
}

fn adjusted(part: &Mesh, other: &Mesh, options: &GapOptions, limits: &AdjustOptions) -> (Adjustment, Mesh) {
    beside(part, other, &[], options, limits)
}

fn clearing(clearance: f64) -> AdjustOptions {
    AdjustOptions::default().with_clearance(clearance)
}

/// A flat sheet, and a ball that reaches 0.3 into it.
fn dented() -> [Mesh; 2] {
    [sheet(41, |_, _| 0.0), shapes::sphere(Vec3::new(0.11, 0.07, 1.2), 1.5, 6).unwrap()]
}

fn volume(mesh: &Mesh) -> f64 {
    mesh.triangles().map(|face| face.0[0].dot(face.area_normal()) / 3.0).sum()
}

/// The result is closed, neither crosses nor folds, lies within the part, and has lost what it says.
fn assert_sound(part: &Mesh, done: &Adjustment, mesh: &Mesh) {
    let faces: Vec<Triangle> = mesh.triangles().collect();
    let half_edges = HalfEdges::new(mesh.faces(), mesh.vertices().len());
    assert!(half_edges.sharing.iter().all(|&count| count == 2), "the mesh is torn");
    let normal = |half_edge: usize| faces[half_edge / 3].area_normal().normalized().unwrap();
    for (half_edge, &twin) in half_edges.twins.iter().enumerate() {
        assert!(normal(half_edge).dot(normal(twin as usize)) > -0.95, "faces are folded");
    }
    let boxes: Vec<Aabb> = faces.iter().map(Triangle::bounds).collect();
    for (one, corners) in mesh.faces().iter().enumerate() {
        let near = (0..one).filter(|&other| boxes[one].overlaps(boxes[other]));
        for other in near.filter(|&other| !mesh.faces()[other].iter().any(|corner| corners.contains(corner))) {
            let [a, b] = faces[one].closest_points(&faces[other]);
            assert!(a.distance(b) > 1e-7, "faces cross at {a:?}");
        }
    }
    for point in faces.iter().map(Triangle::centroid).chain(mesh.vertices().iter().copied()) {
        assert!(distance_to(part, point) < 2e-3 || is_inside(part, point), "material was added at {point:?}");
    }
    assert_near(done.removed_volume, volume(part) - volume(mesh), 1e-3);
}

/// The least distance between two meshes, if it is less than `limit`.
fn distance_below(first: &Mesh, second: &Mesh, limit: f64) -> f64 {
    let pairs = first.triangles().flat_map(|a| second.triangles().map(move |b| (a, b)));
    let near = pairs.filter(|(a, b)| a.bounds().grown(limit).overlaps(b.bounds()));
    near.map(|(a, b)| a.closest_points(&b)).map(|[a, b]| a.distance(b)).fold(limit, f64::min)
}

#[test]
fn random_parts_come_out_clear_and_sound() {
    let mut random = Random::new(7);
    for case in 0..12 {
        let half = random.point(2.0, 4.0);
        let part = match case % 4 {
            0 => block((-half).into(), half.into()),
            1 => lump(&mut random, Vec3::ZERO, 3.0, 6),
            2 => block([-half.x, -half.y, -0.4], [half.x, half.y, 0.4]),
            _ => refine(&block((-half).into(), half.into()), 600, |_| true).mesh,
        };
        let part = part.posed(Pose::new(Rotation::about(random.direction(), 70.0), Vec3::ZERO));
        let tool = if case % 3 == 0 { block([-1.0; 3], [1.0; 3]) } else { lump(&mut random, Vec3::ZERO, 1.5, 4) };
        let tool = tool.posed(Pose::new(Rotation::about(random.direction(), 70.0), random.direction() * 9.0));
        let pairs = part.triangles().flat_map(|a| tool.triangles().map(move |b| a.closest_points(&b)));
        let [on_part, on_tool] = pairs.min_by(|a, b| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1]))).unwrap();
        let press = (on_part - on_tool).normalized().unwrap() * random.between(0.1, 0.5);
        let tool = tool.posed(Pose::shift(on_part - on_tool + press));
        let clearance = random.between(0.05, 0.2);

        let options = GapOptions::default().with_lengths(0.1, 0.8, 0.1);
        let (done, mesh) = adjusted(&part, &tool, &options, &AdjustOptions { blend: Some(1.0), ..clearing(clearance) });
        assert_eq!(done.unresolved, [], "case {case}");
        assert_sound(&part, &done, &mesh);
        assert!((clearance..clearance + 0.1).contains(&distance_below(&mesh, &tool, 0.4)), "case {case}");
        assert!(!is_inside(&mesh, tool.vertices()[0]));
        for point in mesh.triangles().map(|face| face.centroid()) {
            assert!(distance_to(&part, point) < 1e-5 || distance_to(&tool, point) < 3.0, "case {case} is not local");
        }
    }
}

#[test]
fn a_part_clears_through_a_motion_and_the_rest_stays() {
    let [part, ball] = dented();
    let slide = |share: f64| Pose::shift(Vec3::X * (1.5 * share));
    for (carry, lattice) in [(Carry::Moving, None), (Carry::Fixed, None), (Carry::Moving, Some(4))] {
        let end = if carry == Carry::Fixed { slide(1.0).inverse() } else { slide(1.0) };
        let options = GapOptions { carry, ..upward().with_motion(through([Pose::IDENTITY, end])) };
        let (done, mesh) = adjusted(&part, &ball, &options, &AdjustOptions { lattice, ..clearing(0.05) });
        assert!(done.unresolved.is_empty() && done.removed_volume > 0.0 && mesh.faces() == part.faces());
        assert!((0.35..0.5).contains(&done.max_move), "{}", done.max_move);
        for share in [0.0, 0.37, 1.0] {
            assert_eq!(distance_below(&mesh, &ball.posed(slide(share)), 0.05), 0.05);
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
    assert!(done.unresolved.is_empty() && (0.4..=0.5).contains(&peak), "{peak}");
}

#[test]
fn a_limit_that_forbids_success_is_named_and_kept() {
    let [_, ball] = dented();
    let slab = block([-5.0, -5.0, -0.6], [5.0, 5.0, 0.0]);
    let cases = [
        (AdjustOptions { max_move: Some(0.1), ..clearing(0.0) }, Limit::MaxMove, 0.1),
        (AdjustOptions { min_thickness: 0.45, ..clearing(0.0) }, Limit::MinThickness, 0.15),
        (AdjustOptions { within: Some(Sphere::new(Vec3::X * 4.0, 1.0)), ..clearing(0.0) }, Limit::Within, 0.0),
    ];
    for (limits, limit, most) in cases {
        let (done, mesh) = adjusted(&slab, &ball, &upward(), &limits);
        assert_eq!(done.unresolved[0].limit, limit);
        assert!(done.unresolved[0].at.length() < 0.6);
        assert_near(done.min_thickness.unwrap_or(0.6), 0.6 - most, 5e-3);
        assert!(done.min_thickness.unwrap_or(0.6) >= 0.6 - most);
        assert_sound(&slab, &done, &mesh);
    }
}

/// The greatest angle between the normals on the two sides of an edge of a closed mesh, in degrees.
fn sharpest_crease(mesh: &Mesh) -> f64 {
    let half_edges = HalfEdges::new(mesh.faces(), mesh.vertices().len());
    let normal = |half_edge: usize| mesh.triangle(half_edge / 3).area_normal().normalized().unwrap();
    let cosines = half_edges.twins.iter().enumerate().map(|(own, &twin)| normal(own).dot(normal(twin as usize)));
    cosines.fold(1.0, f64::min).acos().to_degrees()
}

#[test]
fn a_curved_wall_at_its_least_thickness_stays_smooth_and_gives_what_it_can() {
    let mut random = Random::new(11);
    // Both walls are 1.2 thick, and may lose 0.4. The ring's is round, like the rim of a crown.
    let [outer, inner] = [2.5, 1.3].map(|radius| shapes::sphere(Vec3::ZERO, radius, 40).unwrap());
    let hollow = joined([outer, turned_over(&inner, || true)]);
    let round = |step: u32| (f64::from(step % 32) * std::f64::consts::TAU / 32.0).sin_cos();
    let outline: Vec<_> = (0..=32).map(round).map(|(sin, cos)| [2.0 + 0.6 * cos, 0.6 * sin]).collect();
    let ring = shapes::revolved(&outline, 96).unwrap();
    // The hollow ball would have to lose 0.55, and the ring 0.45. But a level cut of 0.6 (1 + cos 45°) − 0.8 = 0.224
    // into the ring leaves rays of 0.8 beside its middle already, and only a domed one can go deeper.
    let cases = [(&hollow, Vec3::X * 4.0, Vec3::X, 0.145..0.16), (&ring, Vec3::new(2.0, 0.0, 2.2), Vec3::Z, 0.05..0.2)];
    for (part, center, direction, shortfalls) in cases {
        let around = Rotation::about(Vec3::Z, random.between(0.0, 360.0));
        let pose = Pose::new(Rotation::about(random.direction(), 70.0), Vec3::ZERO);
        let part = part.posed(pose);
        let tool = shapes::sphere(around.apply(center), 2.0, 24).unwrap().posed(pose);
        let options = upward().with_direction(pose.rotation.apply(around.apply(direction)));
        let keeping =
            |min_thickness| adjusted(&part, &tool, &options, &AdjustOptions { min_thickness, ..clearing(0.05) });

        let (done, mesh) = keeping(0.8);
        let worst = done.unresolved[0];
        assert!(worst.limit == Limit::MinThickness && shortfalls.contains(&worst.shortfall), "{worst:?}");
        assert!(sharpest_crease(&mesh) < 45.0, "{}", sharpest_crease(&mesh));
        let faces: Vec<Triangle> = mesh.triangles().collect();
        let thinnest = least_thickness(&Bvh::new(mesh), &faces, Rays::Starting).unwrap().distance;
        assert!((0.8..0.85).contains(&thinnest), "{thinnest}");

        assert!(keeping(0.3).1 == keeping(0.0).1, "a limit that does not bind changed the result");
    }
}

#[test]
fn a_wall_is_not_cut_through() {
    let slab = block([-3.0, -3.0, -0.2], [3.0, 3.0, 0.0]);
    let (done, mesh) = adjusted(&slab, &dented()[1], &upward(), &clearing(0.1));
    assert_eq!(done.unresolved[0].limit, Limit::MinThickness);
    assert_sound(&slab, &done, &mesh);
}

#[test]
fn a_part_is_not_ground_against_its_own_copy() {
    let slab = block([-3.0, -3.0, -2.0], [3.0, 3.0, 0.0]);
    let (done, mesh) = adjusted(&slab, &slab, &upward(), &clearing(0.1));
    assert_eq!(done.unresolved[0].limit, Limit::Unreachable);
    assert_eq!(mesh, slab);
}

#[test]
fn a_deep_cut_takes_a_rib_off_from_its_end() {
    let rib = block([-0.15, -2.0, 0.0], [0.15, 2.0, 8.0]);
    let roof = block([-5.0, -5.0, 5.1], [5.0, 5.0, 9.0]);
    let (done, mesh) = adjusted(&rib, &roof, &upward(), &clearing(0.1));
    assert_sound(&rib, &done, &mesh);
    assert_near(mesh.bounds().max.z, 5.0, 0.02);
    assert!((5.7..6.0).contains(&volume(&mesh)), "{}", volume(&mesh));
}

#[test]
fn neighbours_stay_with_the_part_and_an_overlap_may_be_left() {
    let part = block([-4.0, -2.0, -2.0], [4.0, 2.0, 0.0]);
    let cusp = shapes::sphere(Vec3::new(-2.0, 0.0, 1.0), 1.5, 6).unwrap();
    let next = shapes::sphere(Vec3::new(5.0, 0.0, -1.0), 1.5, 6).unwrap();
    let options = upward().with_motion(through([Pose::IDENTITY, Pose::shift(Vec3::Z * 3.0)]));
    let (done, mesh) = beside(&part, &cusp, &[Part::new(&next).unwrap()], &options, &clearing(-0.1));
    assert_sound(&part, &done, &mesh);
    for (other, closest) in [(&cusp, done.after.1.closest), (&next, done.closest_to_neighbours[0])] {
        let inside = other.vertices().iter().filter(|&&point| is_inside(&mesh, point));
        let depth = inside.map(|&point| distance_to(&mesh, point)).fold(0.0, f64::max);
        assert!((0.05..=0.1).contains(&depth) && (-0.1..=-depth + 1e-3).contains(&closest), "{depth} {closest}");
    }
}

#[test]
fn a_soup_wound_inside_out_keeps_its_vertices_and_its_winding() {
    let slab = turned_over(&block([-5.0, -5.0, -2.0], [5.0, 5.0, 0.0]), || true);
    let corners = slab.triangles().flat_map(|face| face.0).collect();
    let soup = Mesh::new(corners, (0..12).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect()).unwrap();
    let (done, mesh) = adjusted(&soup, &dented()[1], &upward(), &clearing(0.1));
    assert_eq!(&mesh.vertices()[..36], soup.vertices());
    assert!(done.unresolved.is_empty() && (0.3..3.0).contains(&done.removed_volume));
    assert_near(volume(&mesh), done.removed_volume - 200.0, 1e-3);
}
