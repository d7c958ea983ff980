use std::f64::consts::PI;

use super::*;
use crate::align::tests::{anywhere, graph, scanned};
use crate::geom::Vec3;
use crate::random::Random;

#[test]
fn a_hollow_and_a_mound_between_the_vertices_have_their_depth_and_volume() {
    let bell = |x: f64, y: f64| (-(x * x + (y - 6.0).powi(2)) / 2.0).exp();
    let after = graph([0.0, 16.0], 0.125, |x, y| 0.1 * bell(x - 12.0, y) - 0.25 * bell(x - 4.0, y));
    let pose = anywhere(&mut Random::new(1));
    let found = compared(&graph([0.0, 24.0], 12.0, |_, _| 0.0).posed(pose), &after.posed(pose), None).unwrap();
    let figures = found.figures;
    assert_near(figures.min, -0.25, 0.003);
    assert_near(figures.lost_volume, 2.0 * PI * 0.25, 0.03);
    assert_near(figures.gained_volume, 2.0 * PI * 0.1, 0.02);
    assert_near(figures.covered, 2.0 / 3.0, 0.01);
    let [hollow, mound] = found.regions[..] else { panic!("{:?}", found.regions) };
    assert_near(hollow.volume, 2.0 * PI * (0.25 - 0.05), 0.04);
    assert_near(hollow.area, 2.0 * PI * 5f64.ln(), 0.3);
    assert!(mound.depth > 0.098 && mound.at.distance(pose.apply(Vec3::new(12.0, 6.0, 0.0))) < 0.2);
}

#[test]
fn a_pit_narrower_than_the_map_s_faces_is_found() {
    let spread = |step: u32| 6.03 + 6.0 * (f64::from(step) / 20.0 - 1.0).powi(5);
    let pitted = shapes::sheet(41, 41, |column, row| {
        let [x, y] = [spread(column), spread(row)];
        Vec3::new(x, y, -0.012 * (1.0 - (x - 6.03).hypot(y - 6.03) / 0.04).max(0.0))
    });
    let options = CompareOptions { tolerance: Some(0.002), flip: None };
    let found = compare(&graph([0.0, 12.0], 12.0, |_, _| 0.0), &pitted.unwrap(), &options, &|_| true).unwrap();
    assert_near(found.figures.min, -0.011, 0.001);
}

#[test]
fn a_shrunken_ball_loses_the_shell_between_them() {
    let [large, small] = [2.0, 1.6].map(|radius| shapes::sphere(Vec3::ZERO, radius, 48).unwrap());
    let lost = compared(&large, &small, None).unwrap().figures.lost_volume;
    assert_near(lost, 4.0 / 3.0 * PI * (8.0 - 1.6f64.powi(3)), 0.1);
}

#[test]
fn a_scan_of_a_plate_s_front_covers_only_that_as_a_mesh_or_a_cloud_and_wound_either_way() {
    let plate = block([0.0, 0.0, -0.4], [12.0, 12.0, 0.0]);
    let front = graph([0.0, 12.0], 0.5, |_, _| 0.03);
    for other in [&front, &scanned(&front, 9000, &mut Random::new(2))] {
        let figures = compared(&plate, other, None).unwrap().figures;
        assert_near(figures.covered, 144.0 / 307.2, 0.03);
        assert_near(figures.mean, 0.03, 0.003);
    }
    let sheet = graph([0.0, 12.0], 0.5, |_, _| 0.0);
    assert_eq!(compared(&sheet, &inside_out(&front), None).unwrap_err(), InspectError::OppositeSides);
    assert_near(compared(&sheet, &inside_out(&front), Some(Compared::Other)).unwrap().figures.mean, 0.03, 1e-9);
    assert_eq!(
        compared(&sheet, &graph([20.0, 30.0], 0.5, |_, _| 0.0), None).unwrap_err(),
        InspectError::NothingCovered
    );
}

#[test]
fn a_loss_through_most_of_a_thin_wall_is_measured() {
    let plate = block([0.0, 0.0, -0.4], [12.0, 12.0, 0.0]);
    let figures = compared(&plate, &block([0.0, 0.0, -0.4], [12.0, 12.0, -0.35]), None).unwrap().figures;
    assert_near(figures.lost_volume, 144.0 * 0.35, 2.0);
    let front = graph([0.0, 12.0], 0.25, |x, y| -0.36 * (-((x - 6.0).powi(2) + (y - 6.0).powi(2)) / 4.0).exp());
    let figures = compared(&plate, &front, None).unwrap().figures;
    assert_near(figures.min, -0.36, 0.01);
    assert_near(figures.lost_volume, 4.0 * PI * 0.36, 0.1);
}

#[test]
fn a_pocket_and_a_boss_with_upright_sides_have_their_whole_volume() {
    let plate = block([0.0, 0.0, -1.0], [9.0, 9.0, 0.0]);
    // Each side of the square has two lines of vertices, one above the other.
    let lines = [0.0, 3.01, 3.01, 6.01, 6.01, 9.0];
    for height in [-0.4, -0.9, 0.8] {
        let front = shapes::sheet(6, 6, |column, row| {
            let is_inside = (2..4).contains(&column) && (2..4).contains(&row);
            Vec3::new(lines[column as usize], lines[row as usize], if is_inside { height } else { 0.0 })
        });
        let figures = compared(&plate, &front.unwrap(), None).unwrap().figures;
        assert_near(figures.gained_volume - figures.lost_volume, 9.0 * height, 0.06 * 9.0 * height.abs());
    }
}

#[test]
fn a_crater_that_is_half_a_ball_has_its_volume() {
    let crater = graph([0.0, 8.0], 0.1, |x, y| -(4.0 - (x - 4.0).powi(2) - (y - 4.0).powi(2)).max(0.0).sqrt());
    let lost = compared(&graph([0.0, 8.0], 8.0, |_, _| 0.0), &crater, None).unwrap().figures.lost_volume;
    assert_near(lost, 2.0 / 3.0 * PI * 8.0, 0.5);
}

#[test]
fn a_cusp_that_is_ground_flat_loses_its_tip_once() {
    let cusp = |top: f64| graph([0.0, 8.0], 0.25, |x, y| (4.0 - (x - 4.0).abs() - (y - 4.0).abs()).min(top));
    assert_near(compared(&cusp(4.0), &cusp(2.0), None).unwrap().figures.lost_volume, 16.0 / 3.0, 0.2);
}

#[test]
fn a_step_along_an_edge_is_counted_from_one_face_only() {
    let mut stepped = block([0.0, 0.0, -2.0], [9.0, 9.0, -0.7]);
    stepped.append(&block([3.0, 0.0, -1.0], [9.0, 9.0, 0.0]));
    let figures = compared(&block([0.0, 0.0, -2.0], [9.0, 9.0, 0.0]), &stepped, None).unwrap().figures;
    assert_near(figures.lost_volume, 3.0 * 9.0 * 0.7, 1.0);
}

/// A closed ring around the z axis with upright sides, from z = 0 up. A radius of 0 inside leaves no hole.
fn washer([inner, outer]: [f64; 2], height: f64) -> Mesh {
    let profile = [[inner, 0.0], [outer, 0.0], [outer, height], [inner, height], [inner, 0.0]];
    let corner = |column: u32, row: u32| {
        let [radius, z] = profile[row as usize];
        let (sin, cos) = (f64::from(column % 64) * PI / 32.0).sin_cos();
        Vec3::new(radius * cos + 0.0, radius * sin + 0.0, z)
    };
    shapes::sheet(65, 5, corner).unwrap()
}

#[test]
fn a_hole_right_through_a_wall_is_one_loss_and_filling_it_one_gain() {
    let pose = anywhere(&mut Random::new(4));
    let [whole, drilled] = [0.0, 1.5].map(|radius| washer([radius, 5.0], 1.0).posed(pose));
    let volume = 32.0 * (PI / 32.0).sin() * 1.5 * 1.5;
    let loss = compared(&whole, &drilled, None).unwrap();
    assert_near(loss.figures.lost_volume, volume, 0.02 * volume);
    assert_near(loss.figures.within, 1.0 - 2.0 * 1.45 * 1.45 / 60.0, 0.01);
    assert_near(loss.figures.covered, 1.0, 0.002);
    let [hole] = loss.regions[..] else { panic!("{:?}", loss.regions) };
    assert_near(hole.depth, -1.5, 0.1);
    assert_near(compared(&drilled, &whole, None).unwrap().figures.gained_volume, volume, 0.02 * volume);
}

#[test]
fn steep_cuts_lose_what_the_solids_differ_by() {
    let mut random = Random::new(5);
    for _ in 0..3 {
        let [x, y, z] = [[0.7, 4.0], [0.7, 4.0], [0.4, 2.0]].map(|[least, most]| random.between(least, most));
        let mut notched = block([0.0, 0.0, -3.0], [6.0, 6.0, -z]);
        notched.append(&block([x, 0.0, -2.5], [6.0, 6.0, 0.0]));
        notched.append(&block([0.0, y, -2.7], [5.0, 6.0, 0.0]));
        let pose = anywhere(&mut random);
        let found = compared(&block([0.0, 0.0, -3.0], [6.0, 6.0, 0.0]).posed(pose), &notched.posed(pose), None);
        assert_near(found.unwrap().figures.lost_volume, x * y * z, 0.02 * x * y * z);
    }
}

#[test]
fn a_boss_that_a_scan_missed_is_not_taken_for_broken_off() {
    let mut reference = washer([0.0, 5.0], 1.0);
    reference.append(&washer([0.0, 0.8], 2.0));
    let figures = compared(&reference, &washer([0.0, 5.0], 1.0), None).unwrap().figures;
    assert_near(figures.lost_volume, PI * 0.64, 0.04);
    let around = shapes::sheet(65, 2, |column, row| {
        let (sin, cos) = (f64::from(column % 64) * PI / 32.0).sin_cos();
        Vec3::new(cos, sin, 0.0) * [5.0, 0.8][row as usize] + Vec3::Z
    });
    let figures = compared(&reference, &around.unwrap(), None).unwrap().figures;
    assert!(figures.lost_volume < 1e-6 && figures.within > 0.9999, "{figures:?}");
}

#[test]
fn a_jagged_pit_in_a_coarse_grid_that_is_filled_gains_its_volume() {
    let pitted = graph([0.0, 16.0], 0.5, |x, y| if (x - 8.0).hypot(y - 8.0) < 1.1 { -3.0 } else { 0.0 });
    let gained = compared(&pitted, &graph([0.0, 16.0], 0.5, |_, _| 0.0), None).unwrap().figures.gained_volume;
    assert_near(gained, 13.0 * 0.25 * 3.0, 0.2);
}

#[test]
fn a_part_that_a_scan_missed_is_no_loss_however_near_it_stands() {
    let mut stack = block([0.0, 0.0, -0.6], [10.0, 10.0, 0.0]);
    stack.append(&block([3.0, 3.0, 0.1], [7.0, 7.0, 0.4]));
    let figures = compared(&stack, &graph([0.0, 10.0], 0.5, |_, _| 0.06), None).unwrap().figures;
    assert_near(figures.min, 0.06, 1e-9);
}

#[test]
fn half_a_plate_has_lost_the_rest_and_a_tenth_is_a_mere_piece_of_it() {
    let lost = |width: f64| {
        let [whole, piece] = [10.0, width].map(|width| block([0.0; 3], [width, 10.0, 1.0]));
        compared(&whole, &piece, None).unwrap().figures.lost_volume
    };
    assert_near(lost(5.0), 50.0, 1.0);
    assert_near(lost(1.0), 0.0, 1.0);
}
