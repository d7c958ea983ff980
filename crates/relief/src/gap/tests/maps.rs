use std::collections::BTreeMap;

use super::*;

fn cells(map: &DistanceMap) -> BTreeMap<[i32; 2], f32> {
    map.cells().map(|sample| (sample.cell, sample.gap)).collect()
}

/// The merged spans of boxes on an upright line.
fn spans(boxes: &[Aabb], at: Vec3) -> Vec<[f64; 2]> {
    let met = boxes.iter().filter(|bounds| bounds.contains(Vec3::new(at.x, at.y, bounds.center().z)));
    let mut spans: Vec<_> = met.map(|bounds| [bounds.min.z, bounds.max.z]).collect();
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans.dedup_by(|next, kept| {
        let overlap = next[0] <= kept[1];
        kept[1] = if overlap { kept[1].max(next[1]) } else { kept[1] };
        overlap
    });
    spans
}

#[test]
fn every_cell_of_heaps_of_boxes_has_the_gap_of_its_spans() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        // Walls lie between the centres of cells, so that no line grazes one.
        let mut corner = |low, high| {
            let point = random.point(low, high);
            Vec3::new((point.x * 10.0).round() / 10.0, (point.y * 10.0).round() / 10.0, point.z)
        };
        let mut heap =
            || [(); 9].map(|()| (corner(0.0, 5.0), corner(0.3, 2.5))).map(|(low, size)| Aabb::new(low, low + size));
        let heaps = [heap(), heap()];
        let [fixed, moving] = heaps.map(|heap| joined(heap.map(|bounds| shapes::cuboid(bounds).unwrap())));
        let (maps, found) = study(&fixed, &moving, &upward()).run().unwrap();
        let frame = maps.main.frame();
        let drawn = cells(&maps.main);
        let mut least = f64::INFINITY;
        for nth in 0..80 * 80 {
            let at = Vec3::new(f64::from(nth % 80) + 0.5, f64::from(nth / 80) + 0.5, 0.0) * 0.1;
            let pairs =
                spans(&heaps[0], at).into_iter().flat_map(|a| spans(&heaps[1], at).into_iter().map(move |b| (a, b)));
            let gaps = pairs.filter(|([a, _], [_, d])| d > a).map(|([a, b], [c, d])| (c - b).max(a - d));
            let expected = gaps.fold(f64::INFINITY, f64::min);
            let cell = drawn.get(&frame.cell_of(frame.local(at))).map_or(0.8, |&gap| f64::from(gap));
            assert_near(cell, expected.min(0.8), 1e-4);
            least = least.min(expected);
        }
        assert_near(found.min_gap.unwrap(), least, 1e-6);
    }
}

#[test]
fn a_cumulative_map_is_the_least_of_its_poses() {
    let mut random = Random::new(3);
    let fixed = lump(&mut random, Vec3::ZERO, 3.0, 20);
    let moving = lump(&mut random, Vec3::Z * 4.5, 2.5, 20);
    let poses = [(); 40].map(|()| Pose::new(Rotation::about(random.direction(), 15.0), random.point(-1.0, 1.0)));
    let options = GapOptions { poses_as_given: true, ..upward().with_motion(through(poses)) };
    let (maps, _) = study(&fixed, &moving, &options).run().unwrap();
    let mut live = LiveMap::new(&study(&fixed, &moving, &upward()), 0.8).unwrap();
    let mut least = BTreeMap::new();
    for (pose, moment) in poses.into_iter().zip(maps.main.moments()) {
        assert_near(live.draw(pose).contact_area, moment.contact_area, 0.011);
        for (cell, gap) in cells(&live.map()) {
            least.entry(cell).and_modify(|least: &mut f32| *least = least.min(gap)).or_insert(gap);
        }
    }
    let drawn = cells(&maps.main);
    assert!(drawn.len() > 1000 && drawn.keys().eq(least.keys()));
    drawn.values().zip(least.values()).for_each(|(&a, &b)| assert_near(a.into(), b.into(), 1e-3));
}

#[test]
fn threads_change_nothing() {
    let mut random = Random::new(5);
    let fixed = lump(&mut random, Vec3::ZERO, 3.0, 16);
    let moving = lump(&mut random, Vec3::Z * 5.0, 2.5, 16);
    let motion = through([-3.0, 3.0].map(|x| Pose::new(Rotation::about(Vec3::Y, x), Vec3::X * x)));
    let options = GapOptions { projections: 3, ..upward().with_motion(motion) };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| study(&fixed, &moving, &options).run().unwrap())
    });
    assert!(one.1.intersecting && one == three);
}

#[test]
fn a_path_at_survey_coordinates_keeps_only_its_corridor() {
    let corner = Vec3::new(650_000.0, 6_860_000.0, 300.0);
    let ground = shapes::sheet(21, 21, |column, row| corner + Vec3::new(column.into(), row.into(), 0.0) * 5.0).unwrap();
    let drive = through([2.0, 98.0].map(|along| Pose::shift(corner + Vec3::new(along, along, 0.0))));
    let options = upward().with_lengths(0.25, 0.8, 0.1).with_motion(drive);
    let (maps, found) = study(&ground, &block([-1.0, -1.0, 0.3], [1.0, 1.0, 1.0]), &options).run().unwrap();
    assert_near(found.closest, 0.3, 1e-6);
    assert_near(found.area.near, 4.0 + 96.0 * 4.0, 25.0);
    assert!(maps.main.cells().count() < 7000);
}

#[test]
fn load_follows_distance() {
    let floor = block([-5.0, -5.0, -1.0], [5.0, 5.0, 0.0]);
    let feet = joined([block([-4.0, 0.0, 0.0], [-2.0, 2.0, 1.0]), block([2.0, 0.0, 0.08], [4.0, 1.0, 1.0])]);
    let found = gap(&floor, &feet, &upward());
    let [left, right] = found.contacts[..] else { panic!("{:?}", found.contacts) };
    assert_near(left.load, 1.0, 1e-4);
    assert_near(right.load, 0.9, 1e-4);
    assert_near(left.share, 4.0 / 5.8, 1e-3);
}

#[test]
fn absurd_work_is_refused() {
    let floor = block([0.0; 3], [9.0; 3]);
    let lid = block([0.0, 0.0, 9.1], [9.0, 9.0, 10.0]);
    let run = |options: GapOptions| Study::new(Part::new(&floor)?, Part::new(&lid)?, &options)?.run().map(|_| ());
    assert_eq!(run(upward().with_lengths(1e-4, 0.8, 0.1)), Err(GapError::CellTooFine(1e-4)));
    let far = through([Pose::IDENTITY, Pose::shift(Vec3::X * 1e8)]);
    assert!(matches!(run(upward().with_motion(far)), Err(GapError::Motion(TrajectoryError::TooManyPoses(_)))));
    assert!(matches!(run(upward().with_direction(Vec3::ZERO)), Err(GapError::Option { name: "direction", .. })));
}
