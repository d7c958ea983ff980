use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::gap::contacts::{Search, contacts};
use crate::gap::directional::least_with;
use crate::gap::line::LineCaster;
use crate::gap::overlaps::{Overlap, OverlapFilter, each_overlap};
use crate::query::Distance;
use crate::query::near_surface::NearSurface;
use crate::union_find::UnionFind;

fn all_overlaps(study: &Study, frame: &MapFrame, gaps: [f64; 2]) -> Vec<Overlap> {
    let [fixed, moving] = [&study.fixed, &study.moving].map(|part| part.mesh().faces().len() as u32);
    let pairs = (0..fixed).flat_map(|first| (0..moving).map(move |second| [first, second]));
    let overlaps = pairs.filter_map(|faces| Overlap::new(study, frame, study.trajectory.pose(0.0), faces));
    overlaps.filter(|overlap| (gaps[0]..=gaps[1]).contains(&overlap.lowest.z)).collect()
}

#[test]
fn the_search_finds_the_pieces_of_all_pairs() {
    for seed in 0..16 {
        let mut random = Random::new(seed);
        let (fixed, moving) = if seed % 2 == 0 {
            (lump(&mut random, Vec3::ZERO, 3.0, 8), lump(&mut random, Vec3::Z * 4.0, 2.0, 8))
        } else {
            // Edges that lie on each other, or miss that by about the tolerance.
            let shift = Pose::shift(random.direction() * 1e-5 * (seed - 1) as f64);
            (sheet(9, |x, y| 0.1 * (x + y).sin()), sheet(9, |x, _| 0.5 + 0.3 * x.cos()).posed(shift))
        };
        let turn = Pose::new(Rotation::about(random.direction(), 25.0 * (seed / 4) as f64), random.point(-50.0, 50.0));
        let options = upward().with_direction(turn.rotation.apply(Vec3::Z));
        let study = study(&fixed.posed(turn), &moving.posed(turn), &options);
        let frame = study.frame(study.settings.direction);
        let gaps = [-2.0, 0.6];
        let mut found = BTreeSet::new();
        each_overlap(&study, &frame, 0.0, OverlapFilter { gaps, window: None, budget: usize::MAX }, |overlap| {
            found.insert(overlap.faces);
            Some(gaps[1])
        });
        assert!(found.len() > 20);
        assert_eq!(
            found,
            all_overlaps(&study, &frame, gaps).iter().map(|overlap| overlap.faces).collect(),
            "seed {seed}"
        );
    }
}

/// The least gap of each region, when every overlap is confirmed at once.
fn plain_gaps(study: &Study, map: &DistanceMap, least: f64) -> Vec<f64> {
    let contact = study.settings.contact + study.tolerance;
    let mut lines = LineCaster::new(study, *map.frame());
    let mut sets = UnionFind::default();
    let mut members = BTreeMap::new();
    let mut gaps = Vec::new();
    for &Sample { cell: [column, row], .. } in map.cells().filter(|sample| sample.gap <= contact as f32) {
        let member = sets.add();
        members.insert([column, row], member);
        let around = (0..9).filter_map(|k| members.get(&[column + k % 3 - 1, row + k / 3 - 1]));
        around.for_each(|&other| _ = sets.union(member, other));
    }
    for mut overlap in all_overlaps(study, map.frame(), [least - study.tolerance, contact]) {
        let Some(spot) = overlap.confirm(&mut lines, 0.0) else { continue };
        let member = sets.add();
        gaps.push((member, spot.gap));
        overlap.outline.clip(|corner| contact - corner.z);
        overlap.outline.each_cell(map.frame(), |cell| _ = sets.union(member, *members.entry(cell).or_insert(member)));
    }
    gaps.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut seen = BTreeSet::new();
    gaps.into_iter().filter(|&(member, _)| seen.insert(sets.find(member))).map(|(_, gap)| gap).collect()
}

#[test]
fn regions_are_those_that_confirming_every_piece_gives() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let bar = |nth: u32| {
            // Pads sink deep, thin rods may join them, and rods that pass under the slab only seem to.
            let (size, low) = match nth % 3 {
                0 => ([0.25, 0.25, 1.0], random.between(-0.3, -0.2)),
                1 => ([random.between(0.01, 1.5), 0.004, 1.0], random.between(-0.1, 0.15)),
                _ => ([1.5, 0.004, 0.02], random.between(-0.15, -0.05)),
            };
            let at = Vec3 { z: low, ..random.point(-1.5, 1.5) };
            block([0.0; 3], size).posed(Pose::new(Rotation::about(Vec3::Z, random.between(0.0, 360.0)), at))
        };
        let study = study(&block([-4.0, -4.0, -0.02], [4.0, 4.0, 0.0]), &joined((0..24).map(bar)), &upward());
        let (maps, mut found) = study.run().unwrap();
        found.contacts.retain(|contact| contact.direction == Vec3::Z && contact.at.z > -1e-9);
        let expected = plain_gaps(&study, &maps.main, found.min_gap.unwrap());
        assert_eq!(found.contacts.len(), expected.len(), "seed {seed}");
        found.contacts.iter().zip(expected).for_each(|(contact, gap)| assert_near(contact.gap, gap, 1e-6));
    }
}

#[test]
fn every_needle_is_a_contact_with_its_area_however_thin() {
    let needle = |nth: u32| {
        let [x, y] = [f64::from(nth % 5) * 1.713 - 4.0, f64::from(nth / 5) * 1.319 - 4.0];
        block([x, y, 0.004 * f64::from(nth)], [x + 0.003, y + 0.003, 2.0])
    };
    let found = gap(&block([-5.0, -5.0, -1.0], [5.0, 5.0, 0.0]), &joined((0..20).map(needle)), &upward());
    assert_eq!(found.contacts.len(), 20);
    for (contact, nth) in found.contacts.iter().zip(0..) {
        assert_near(contact.gap, 0.004 * f64::from(nth), 1e-9);
        assert_near(contact.area, 0.003 * 0.003, 1e-12);
    }
}

#[test]
fn a_needle_that_sinks_deepest_in_passing_is_the_least_gap_and_a_contact() {
    // The pad is lowest at the start and the needle, which no cell meets, late in a long motion.
    let needle = |x: f64| block([x, 0.013, 0.0], [x + 0.003, 0.016, 2.0]);
    let moving = joined([block([-4.0, -1.0, 0.0], [-3.0, 1.0, 2.0]), needle(3.513)]);
    let rock = |degrees: f64, lift: f64| Pose::new(Rotation::about(Vec3::Y, degrees), Vec3::Z * lift);
    let poses = (0..400).map(|nth| if nth == 317 { rock(5.0, 0.0) } else { rock(-1.0, 0.05 + 1e-4 * f64::from(nth)) });
    let slab = block([-5.0, -5.0, -1.0], [5.0, 5.0, 0.0]);
    let study = study(&slab, &moving, &upward().with_motion(through(poses)));
    let (maps, found) = study.run().unwrap();
    let depth = 3.516 * 5f64.to_radians().sin();
    assert_near(found.closest, -depth, 1e-4);
    assert_near(found.min_gap.unwrap(), -depth, 1e-4);
    assert_eq!(found.contacts.len(), 2);
    assert_eq!(Some(found.contacts[0].gap), found.min_gap);
    assert_near(found.contacts[0].t, 317.0, 0.01);
    assert!(found.contacts[0].area > 0.0);

    // Where the budgets ran out before that pose, the deepest vertex alone leads to it.
    let vertex =
        Distance { distance: found.closest, intersecting: true, parameter: found.worst_t, at: found.closest_at };
    let mut search = Search::new(&study, &maps.main, None, &vertex);
    let least = least_with(&mut search.lines, None, &vertex);
    search.add_around(least, &vertex);
    let surface = NearSurface::new(study.pair(), 0.1, 0.1, None);
    let deepest = contacts(&study, &maps.main, search, (&surface, &[]), &vertex)[0];
    assert_near(deepest.gap, -depth, 1e-4);
    assert!(deepest.area > 0.0);
}
