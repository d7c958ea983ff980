use super::{SURVEY, assert_close, scatter};
use crate::geom::Vec3;
use crate::random::Random;
use crate::terrain::{GroundFilter, PointClass, find_spikes, point_spacing};

fn classify(points: &[Vec3], metres: f64) -> Vec<PointClass> {
    GroundFilter::new(point_spacing(points), metres).classify(points, &|_| true).unwrap()
}

/// A slope with a heap, a pit, a bank, a house, a shed that the edge cuts and a wood, and what each point is.
fn yard() -> (Vec<Vec3>, Vec<PointClass>) {
    let earth = |x: f64, y: f64| {
        let heap = (9.0 - 0.7 * (x - 25.0).hypot(y - 25.0)).max(0.0);
        let pit = (2.0 * (5.0 - (x - 60.0).abs().max((y - 20.0).abs()))).clamp(0.0, 4.0);
        0.05 * x + heap - pit + (y - 80.0).clamp(0.0, 3.0)
    };
    let mut random = Random::new(1);
    let mut points = scatter(&mut random, 20_000, earth);
    let mut classes = vec![PointClass::Ground; points.len()];
    for (nth, (point, class)) in points.iter_mut().zip(&mut classes).enumerate() {
        let Vec3 { x, y, .. } = *point - SURVEY;
        let (rise, own) = match nth % 4000 {
            1000 => (-12.0, PointClass::LowNoise),
            3000 => (90.0, PointClass::HighNoise),
            _ if ((x - 30.0).abs() < 12.0 && (y - 60.0).abs() < 7.0) || (x > 82.0 && y < 30.0) => {
                (5.0, PointClass::Other)
            }
            _ if (x - 70.0).hypot(y - 55.0) < 14.0 && random.below(10) < 7 => {
                (random.between(2.0, 15.0), PointClass::Other)
            }
            _ => (random.between(-0.03, 0.03), PointClass::Ground),
        };
        point.z += rise;
        *class = own;
    }
    (points, classes)
}

#[test]
fn heaps_pits_and_banks_are_ground_in_any_unit_and_roofs_trees_and_noise_are_not() {
    let (points, expected) = yard();
    assert_close(point_spacing(&points), 0.5f64.sqrt(), 0.03);
    for metres in [1.0, 0.3048, 0.001] {
        let found = classify(&points.iter().map(|&point| point / metres).collect::<Vec<_>>(), metres);
        let wrong: Vec<_> = found.iter().zip(&expected).filter(|(found, expected)| found != expected).collect();
        assert!(wrong.len() < 20 && wrong.iter().all(|(_, expected)| (**expected as u8) < 7), "{metres}: {wrong:?}");
    }
}

#[test]
fn blocks_meet_without_a_seam_and_a_stray_costs_nothing() {
    // A strip that is two blocks long, with a house on the line between them.
    let is_house = |point: &Vec3| (point.x - 600.0).abs() < 15.0 && (point.y - 10.0).abs() < 5.0;
    let places = (0..1200 * 21).map(|nth| Vec3::new(f64::from(nth / 21), f64::from(nth % 21), 0.0));
    let mut points: Vec<Vec3> = places.map(|point| point + Vec3::Z * f64::from(is_house(&point)) * 6.0).collect();
    let expected: Vec<bool> = points.iter().map(|point| !is_house(point)).collect();
    for stray in [Vec3::splat(f64::NAN), Vec3::new(-4e6, 7e6, 0.0)] {
        points.push(stray);
        assert!(
            classify(&points, 1.0)
                .iter()
                .zip(&expected)
                .all(|(&class, &is_ground)| (class == PointClass::Ground) == is_ground)
        );
    }
    assert_eq!([classify(&[], 1.0), classify(&[Vec3::X; 2], 1.0)], [Vec::new(), vec![PointClass::Ground; 2]]);
}

#[test]
fn lone_echoes_zeros_and_a_lost_bottom_are_spikes_but_a_wall_and_a_rock_are_not() {
    let bed = |x: f64, y: f64| {
        2.0 * (-((x - 30.0).powi(2) + (y - 50.0).powi(2)) / 30.0).exp() - if x + y > 130.0 { 9.0 } else { 4.0 }
    };
    let mut points = scatter(&mut Random::new(2), 5000, bed);
    let mut expected = vec![false; points.len()];
    for (nth, factor) in (100..5000).step_by(250).zip([0.0, 0.4, 2.0, 5.0].into_iter().cycle()) {
        let Vec3 { x, y, .. } = points[nth] - SURVEY;
        expected[nth] = (x + y - 130.0).abs() > 8.0 && (x - 30.0).hypot(y - 50.0) > 12.0;
        points[nth].z *= if expected[nth] { factor } else { 1.0 };
    }
    points.extend((0..6).map(|nth| SURVEY + Vec3::new(10.0 + 0.1 * f64::from(nth), 10.0, -26.3)));
    expected.extend([true; 6]);
    let found = find_spikes(&points, 1.0, true);
    assert_eq!((0..points.len()).filter(|&nth| found[nth] != expected[nth]).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn two_shoal_soundings_that_agree_stay_and_one_alone_or_two_deep_ones_go() {
    let depth = |nth: u32| match nth {
        20 | 21 | 50 => 1.0,
        80 | 81 => 6.0,
        _ => 3.0,
    };
    let track: Vec<Vec3> = (0..100).map(|nth| Vec3::new(nth.into(), 0.0, -depth(nth))).collect();
    let is_spike = crate::terrain::find_spikes(&track, 1.0, true);
    assert_eq!((0..100).filter(|&nth| is_spike[nth]).collect::<Vec<_>>(), [50, 80, 81]);
}
