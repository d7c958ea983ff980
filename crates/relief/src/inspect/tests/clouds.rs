use std::f64::consts::PI;

use super::*;
use crate::align::surface::ScanSurface;
use crate::align::tests::{anywhere, graph, scanned};
use crate::geom::Vec3;
use crate::random::Random;

#[test]
fn the_floor_of_a_deep_pocket_in_a_cloud_belongs_to_the_face_that_was_cut() {
    let plate = block([0.0, 0.0, -0.4], [8.0, 8.0, 0.0]);
    let is_inside = |x: f64, y: f64| (x - 4.0).abs().max((y - 4.0).abs()) < 1.5;
    for (depth, has_back) in [(0.2, false), (0.33, false), (0.3, true)] {
        let mut random = Random::new(6);
        let mut point = |nth: u32| {
            let Vec3 { x, y, .. } = random.point(0.0, 8.0);
            let front = if is_inside(x, y) { -depth } else { 0.0 };
            Vec3::new(
                x,
                y,
                if has_back && nth.is_multiple_of(2) { -0.4 } else { front } + random.between(-0.005, 0.005),
            )
        };
        let cloud = Mesh::new((0..30_000).map(&mut point).collect(), Vec::new()).unwrap();
        let found = compared(&plate, &cloud, None).unwrap();
        assert!(found.regions.iter().all(|region| region.at.z > -0.1), "{:?}", found.regions);
        assert_near(found.regions[0].volume, 9.0 * depth, 0.05 * 9.0 * depth);
    }
}

/// Both faces of a plate 8 by 8 by 0.4, without its edges. `place` moves a point, or leaves it out.
fn plate_scan(sides: f64, place: impl Fn(Vec3, bool, u32) -> Option<Vec3>) -> Comparison {
    let mut random = Random::new(12);
    let mut points = Vec::new();
    for nth in 0..24_000 {
        let point = Vec3 { z: if nth % 2 == 0 { -0.4 } else { 0.0 }, ..random.point(0.0, 8.0) };
        points.extend(place(point, (point.x - 4.0).abs().max((point.y - 4.0).abs()) < 1.5, nth));
    }
    for nth in 0..(2250.0 * sides) as usize {
        let [along, across] = [random.between(2.5, 5.5), [2.5, 5.5][nth % 2]];
        let [x, y] = if nth % 4 < 2 { [along, across] } else { [across, along] };
        points.push(Vec3::new(x, y, random.between(-sides, 0.0)));
    }
    points.iter_mut().for_each(|point| *point += random.point(-0.008, 0.008));
    compared(&block([0.0, 0.0, -0.4], [8.0, 8.0, 0.0]), &Mesh::new(points, Vec::new()).unwrap(), None).unwrap()
}

#[test]
fn a_pocket_that_leaves_a_skin_thinner_than_the_spacing_is_one_loss() {
    for (depth, sides) in [(0.36, 0.0), (0.33, 0.33)] {
        let sink =
            |point: Vec3, is_within| if is_within && point.z == 0.0 { Vec3 { z: -depth, ..point } } else { point };
        let found = plate_scan(sides, |point, is_within, _| Some(sink(point, is_within)));
        assert_near(found.regions[0].volume, 9.0 * depth, 0.05 * 9.0 * depth);
        assert_near(found.regions[1..].iter().map(|region| region.volume).sum(), 0.0, 0.02);
        assert_near(found.figures.within, 0.93, 0.01);
    }
}

#[test]
fn a_gap_is_no_pocket_although_the_back_was_scanned_twice() {
    let found = plate_scan(0.0, |point, is_within, nth| {
        (!is_within || point.z < 0.0).then_some(point + Vec3::Z * if nth % 4 == 0 { 0.03 } else { 0.0 })
    });
    assert_near(found.regions.iter().map(|region| region.volume).sum(), 0.0, 0.02);
}

#[test]
fn a_cut_without_a_floor_is_as_deep_as_its_sides() {
    for (sides, is_through) in [(0.4, true), (0.2, false), (0.0, true)] {
        let found =
            plate_scan(sides, |point, is_within, _| (!is_within || (!is_through && point.z < 0.0)).then_some(point));
        let volumes = found.regions.iter().map(|region| region.volume);
        assert_near(volumes.clone().fold(0.0, f64::max), 9.0 * sides, 0.9 * sides);
        assert_near(volumes.sum(), 9.0 * sides, 0.9 * sides);
    }
}

#[test]
fn stray_points_in_a_gap_are_no_cut() {
    let found = plate_scan(0.0, |point, is_within, nth| match is_within && point.z == 0.0 {
        true => nth.is_multiple_of(401).then_some(Vec3 { z: -0.1 - f64::from(nth % 7) / 50.0, ..point }),
        false => Some(point),
    });
    assert_near(found.regions.iter().map(|region| region.volume).sum(), 0.0, 0.05);
}

#[test]
fn a_corner_or_an_edge_that_is_cut_off_is_one_loss() {
    for from in [0.0, 4.0] {
        let cut = Aabb::new(Vec3::new(from, 0.0, -2.0), Vec3::new(from + 2.0, 2.0, 0.0));
        let whole = block([0.0, 0.0, -2.0], [10.0, 10.0, 0.0]);
        let mut random = Random::new(13);
        let samples = ScanSurface::new(&whole).unwrap().surfels(28_000);
        let mut points = Vec::from_iter(samples.iter().map(|sample| sample.point + random.point(-0.01, 0.01)));
        points.retain(|&point| !cut.grown(0.02).contains(point));
        for _ in 0..400 {
            let Vec3 { x, y, z } = random.point(0.0, 2.0);
            points.extend([Vec3::new(from + x, 2.0, -z), Vec3::new(from + 2.0, y, -z)]);
            points.extend((from > 0.0).then_some(Vec3::new(from, y, -z)));
        }
        let found = compared(&whole, &Mesh::new(points, Vec::new()).unwrap(), None).unwrap();
        assert_near(found.regions[0].volume, 8.0, 0.8);
        assert_near(found.regions[1..].iter().map(|region| region.volume).sum(), 0.0, 0.1);
    }
}

#[test]
fn a_shaft_in_a_cloud_is_a_loss_and_a_gap_in_it_is_none() {
    let mut random = Random::new(7);
    let places: Vec<Vec3> = (0..20_000).map(|_| random.point(0.0, 8.0)).collect();
    let is_within = |place: &Vec3, x: f64| (place.x - x).hypot(place.y - 4.0) < 1.0;
    let ground = |place: &Vec3| Vec3 { z: if is_within(place, 2.0) { -2.0 } else { 0.0 } + place.z * 1e-3, ..*place };
    let cloud = Mesh::new(places.iter().filter(|place| !is_within(place, 6.0)).map(ground).collect(), Vec::new());
    let found = compared(&graph([0.0, 8.0], 8.0, |_, _| 0.0), &cloud.unwrap(), None).unwrap();
    assert!(found.regions.iter().all(|region| region.at.x < 3.2), "{:?}", found.regions);
    assert_near(found.regions[0].volume, 2.0 * PI, 0.25);
    assert_near(found.regions[0].area, PI, 0.6);
}

#[test]
fn a_narrow_trench_and_a_bank_are_each_one_change_with_its_volume() {
    let mut random = Random::new(8);
    for height in [-1.5, 0.8] {
        let width = random.between(0.5, 0.8);
        let ground = |place: Vec3| {
            let is_within = (place.x - 6.0).abs() < 4.0 && (place.y - 6.0).abs() < width / 2.0;
            Vec3 { z: if is_within { height } else { 0.0 } + place.z * 1e-3, ..place }
        };
        let cloud = Mesh::new((0..12_000).map(|_| ground(random.point(0.0, 12.0))).collect(), Vec::new()).unwrap();
        let pose = anywhere(&mut random);
        let found = compared(&graph([0.0, 12.0], 12.0, |_, _| 0.0).posed(pose), &cloud.posed(pose), None).unwrap();
        let [change] = found.regions[..] else { panic!("{:?}", found.regions) };
        assert_near(change.volume.copysign(change.depth) / (8.0 * width * height), 1.0, 0.08);
    }
}

#[test]
fn a_notch_that_two_faces_look_into_is_counted_once() {
    let lines = |step: u32| [0.0, 2.0, 2.0, 4.0, 4.0, 6.0][step as usize];
    // The top and the front of a block, with a notch 2 long, 1 wide and 0.8 deep in the edge between them.
    let notched = shapes::sheet(6, 5, |column, row| {
        let corner = if (2..4).contains(&column) { [1.0, -0.8] } else { [0.0, 0.0] };
        let [y, z] = [[0.0, -3.0], [0.0, -0.8], corner, [1.0, 0.0], [4.0, 0.0]][row as usize];
        Vec3::new(lines(column), y, z)
    });
    let cloud = scanned(&notched.unwrap(), 20_000, &mut Random::new(9));
    let found = compared(&block([0.0, 0.0, -3.0], [6.0, 4.0, 0.0]), &cloud, None).unwrap();
    assert_near(found.regions.iter().map(|region| region.volume).sum(), 1.6, 0.12);
}

#[test]
fn a_bush_is_no_solid_gain() {
    let mut random = Random::new(10);
    let mut point = |nth: u32| {
        let place = random.point(0.0, 12.0);
        let is_leaf = (place.x - 6.0).hypot(place.y - 6.0) < 2.0 && !nth.is_multiple_of(30);
        Vec3 { z: place.z * if is_leaf { 0.08 } else { 1e-3 }, ..place }
    };
    let cloud = Mesh::new((0..20_000).map(&mut point).collect(), Vec::new()).unwrap();
    let found = compared(&graph([0.0, 12.0], 12.0, |_, _| 0.0), &cloud, None).unwrap();
    assert_near(found.regions.iter().map(|region| region.volume).sum(), 0.0, 0.3);
}

#[test]
fn a_sheet_that_shows_through_the_gaps_between_points_is_no_floor() {
    let mut random = Random::new(11);
    let mut point = |nth: u32| {
        let place = random.point(0.0, 12.0);
        Vec3 { z: place.z * 1e-3 - if nth.is_multiple_of(2) { 2.0 } else { 0.0 }, ..place }
    };
    let cloud = Mesh::new((0..30_000).map(&mut point).collect(), Vec::new()).unwrap();
    let found = compared(&graph([1.0, 11.0], 10.0, |_, _| 0.0), &cloud, None).unwrap();
    assert_eq!(found.regions, []);
}
