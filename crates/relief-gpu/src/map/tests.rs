//! The adapter against the processor. They need one: without a GPU, Debian's `mesa-vulkan-drivers` and `libvulkan1`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use relief::gap::CpuMaps;
use relief::gap::{DistanceMap, GapError, GapOptions, Part, Study};
use relief::geom::{Aabb, Mesh, Motion, Pose, Rotation, Vec3, shapes};
use relief::random::Random;

use super::{Adapters, GpuMaps};

static GPU: LazyLock<GpuMaps> = LazyLock::new(|| GpuMaps::open(Adapters::Any).unwrap());

fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    meshes.into_iter().fold(Mesh::default(), |mut all, mesh| {
        all.append(&mesh);
        all
    })
}

fn blocks(corners: &[[f64; 6]]) -> Mesh {
    let block = |&[x, y, z, a, b, c]: &[f64; 6]| shapes::cuboid(Aabb::new(Vec3::new(x, y, z), Vec3::new(a, b, c)));
    joined(corners.iter().map(|corners| block(corners).unwrap()))
}

/// Hills over a square from −`half` to `half`, about the height `z`.
fn hills(half: f64, z: f64, phase: f64) -> Mesh {
    let point = |column, row| {
        let [x, y] = [column, row].map(|index| (f64::from(index) / 20.0 - 1.0) * half);
        Vec3::new(x, y, z + 0.3 * (x * 1.3 + phase).sin() * (y * 0.9 - phase).cos())
    };
    shapes::sheet(41, 41, point).unwrap()
}

fn upward() -> GapOptions {
    GapOptions::default().with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1)
}

fn toward(pose: Pose) -> Motion {
    Motion::new([(0.0, Pose::IDENTITY), (1.0, pose)]).unwrap()
}

fn study(fixed: &Mesh, moving: &Mesh, options: &GapOptions) -> Study {
    Study::new(Part::new(fixed).unwrap(), Part::new(moving).unwrap(), options).unwrap()
}

/// Checks the tolerance that the manual states, and returns the least gap in any cell.
#[track_caller]
fn agreed(study: &Study) -> f32 {
    let cell = study.settings().cell;
    let reach = study.settings().range;
    let cpu = study.draw_main(reach, &CpuMaps, &|_| true).unwrap();
    let gpu = study.draw_main(reach, &*GPU, &|_| true).unwrap();
    // A gap beyond the reach counts as the reach.
    let by_cell = |map: &DistanceMap| -> BTreeMap<_, _> {
        map.cells().map(|sample| (sample.cell, [(reach as f32 - sample.gap) / cell as f32, sample.mean_load])).collect()
    };
    let both = [by_cell(&cpu), by_cell(&gpu)];
    let cells: BTreeSet<_> = both.iter().flat_map(BTreeMap::keys).collect();
    let differs = |cell: &[i32; 2]| {
        let [a, b] = [0, 1].map(|side| both[side].get(cell).copied().unwrap_or_default());
        (a[0] - b[0]).abs() > 0.1 || (a[1] - b[1]).abs() > 0.01
    };
    let wrong = cells.iter().filter(|cell| differs(cell)).count();
    assert!(wrong * 200 <= cells.len(), "{wrong} of {} cells differ", cells.len());
    for (a, b) in cpu.moments().iter().zip(gpu.moments()) {
        assert!((a.contact_area - b.contact_area).abs() <= 0.005 * a.contact_area + 3.0 * cell * cell, "{a:?} {b:?}");
        assert!((a.gap.unwrap_or(reach) - b.gap.unwrap_or(reach)).abs() <= 0.1 * cell, "{a:?} {b:?}");
    }
    gpu.cells().map(|sample| sample.gap).fold(f32::INFINITY, f32::min)
}

#[track_caller]
fn assert_gap(study: &Study, expected: f32) {
    let gap = agreed(study);
    assert!(gap == expected || (gap - expected).abs() < 1e-4, "{gap}, not {expected}");
}

#[test]
fn plates_apart_touching_and_overlapping() {
    let floor = blocks(&[[-5.0, -5.0, -1.0, 5.0, 5.0, 0.0]]);
    for (z, gap) in [(0.3, 0.3), (0.0, 0.0), (-0.2, -0.2), (-0.9, -0.9), (2.0, f32::INFINITY)] {
        assert_gap(&study(&floor, &blocks(&[[-2.0, -1.0, z, 3.0, 1.0, z + 2.0]]), &upward()), gap);
    }
}

#[test]
fn an_overbite_a_tunnel_and_a_peg_in_its_hole_are_no_collisions() {
    let hook = blocks(&[[-3.0, -3.0, 0.2, 3.0, 3.0, 1.0], [-3.0, -3.0, -2.5, 3.0, 3.0, -1.4]]);
    assert_gap(&study(&blocks(&[[-2.0, -2.0, -1.0, 2.0, 2.0, 0.0]]), &hook, &upward()), 0.2);
    let tunnel = blocks(&[[-4.0, -4.0, -1.0, 4.0, 4.0, 0.0], [-4.0, -4.0, 2.0, 4.0, 4.0, 3.0]]);
    let drive = upward().with_motion(toward(Pose::shift(Vec3::X * 2.0)));
    assert_gap(&study(&tunnel, &blocks(&[[-2.0, -1.0, 0.4, 0.0, 1.0, 1.9]]), &drive), 0.4);
    let walls = [[-3.0, -3.0, -1.0, 3.0], [1.0, -3.0, 3.0, 3.0], [-1.5, -2.9, 1.5, -1.0], [-1.5, 1.0, 1.5, 2.9]];
    let socket = blocks(&walls.map(|[x, y, a, b]| [x, y, -4.0, a, b, 0.0]));
    let peg = blocks(&[[-0.8, -0.8, -3.0, 0.8, 0.8, 2.0]]);
    let slanted = agreed(&study(&socket, &peg, &upward().with_direction(Vec3::new(0.6, 0.0, 0.8))));
    assert!((slanted - 0.2 / 0.6).abs() < 0.01, "{slanted}");
}

#[test]
fn a_buried_part_is_as_deep_as_its_shorter_way_out() {
    let large = blocks(&[[-4.0, -4.0, -5.0, 4.0, 4.0, 0.0]]);
    let small = blocks(&[[-1.0, -1.0, -4.5, 1.0, 1.0, -3.5]]);
    assert_gap(&study(&large, &small, &upward()), -1.5);
    assert_gap(&study(&small, &large, &upward()), -1.5);
}

#[test]
fn terrain_is_solid_below_and_open_scans_sink_into_each_other() {
    let ground = Part::ground(&hills(6.0, 0.0, 0.0)).unwrap();
    let ball = shapes::sphere(Vec3::Z * -3.0, 1.0, 16).unwrap();
    assert!(agreed(&Study::new(ground, Part::new(&ball).unwrap(), &upward()).unwrap()) < -3.9);
    let slide = upward().with_motion(toward(Pose::new(Rotation::about(Vec3::Z, 5.0), Vec3::new(0.7, 0.2, -0.1))));
    assert!(agreed(&study(&hills(6.0, 0.0, 0.0), &hills(4.0, 0.3, 1.0), &slide)) < -0.05);
    // Two open sheets over each other make an overhang, so this one is no terrain.
    let shelf = joined([hills(6.0, 0.0, 0.0), hills(2.0, 2.5, 2.0)]);
    agreed(&study(&shelf, &ball, &upward().with_motion(toward(Pose::shift(Vec3::Z * 7.0)))));
}

#[test]
fn a_cells_centre_on_an_edge_belongs_to_the_same_face() {
    let fixed = blocks(&[[-2.125, -2.125, -1.0, 2.125, 2.125, 0.0]]);
    let moving = blocks(&[[-1.125, -0.625, 0.25, 0.375, 1.375, 1.0], [0.875, -1.125, -0.25, 1.625, 0.125, 1.0]]);
    let study = study(&fixed, &moving, &upward().with_lengths(0.25, 0.8, 0.1));
    let cells = |map: DistanceMap| map.cells().map(|sample| (sample.cell, sample.gap > 0.0)).collect::<Vec<_>>();
    let cpu = cells(study.draw_main(0.8, &CpuMaps, &|_| true).unwrap());
    assert_eq!((cpu.len(), &cpu), (6 * 8 + 3 * 5, &cells(study.draw_main(0.8, &*GPU, &|_| true).unwrap())));
}

#[test]
fn random_heaps_agree_through_random_motions() {
    let mut random = Random::new(6);
    for _ in 0..6 {
        let mut heap = || {
            joined((0..5).map(|_| {
                let pose =
                    Pose::new(Rotation::about(random.direction(), random.between(0.0, 90.0)), random.point(-3.0, 3.0));
                let block = shapes::cuboid(Aabb::new(Vec3::ZERO, random.point(0.3, 3.0))).unwrap();
                joined([block, shapes::sphere(random.point(-1.0, 1.0), 1.0, 10).unwrap()]).posed(pose)
            }))
        };
        let fixed = heap();
        let moving = heap();
        let end = Pose::new(Rotation::about(random.direction(), 10.0), random.point(-1.0, 1.0));
        assert!(
            agreed(&study(&fixed, &moving, &upward().with_direction(random.direction()).with_motion(toward(end))))
                < 0.0
        );
    }
}

#[test]
fn a_long_flight_crosses_pages_far_from_the_origin() {
    let far = Pose::shift(Vec3::new(500_000.0, 4_000_000.0, 300.0));
    let strip = shapes::sheet(200, 9, |x, y| Vec3::new(f64::from(x), f64::from(y), (f64::from(x) * 0.2).sin() * 0.3));
    let ground = strip.unwrap().posed(far);
    let ball = shapes::sphere(Vec3::new(3.0, 4.0, 1.1), 1.0, 8).unwrap().posed(far);
    let flight = upward().with_lengths(0.15, 0.8, 0.1).with_motion(toward(Pose::shift(Vec3::X * 190.0)));
    let study = Study::new(Part::ground(&ground).unwrap(), Part::new(&ball).unwrap(), &flight).unwrap();
    assert!(study.poses() > 1200 && (agreed(&study) + 0.2).abs() < 0.02);
}

#[test]
fn meshing_combs_need_more_room_and_get_it() {
    let comb = |z: f64| {
        let teeth: Vec<_> =
            (0..60).map(|k| [-0.5, -0.5, f64::from(k) + z, 0.5, 0.5, f64::from(k) + z + 0.25]).collect();
        blocks(&teeth)
    };
    let study = study(&comb(0.0), &comb(0.6), &upward().with_motion(toward(Pose::shift(Vec3::new(0.0, 0.9, -0.2)))));
    assert_gap(&study, 0.15);
    let furthest = AtomicU64::new(0);
    study.draw_main(0.8, &*GPU, &|share| furthest.fetch_max(share.to_bits(), Ordering::Relaxed) < u64::MAX).unwrap();
    assert_eq!(f64::from_bits(furthest.into_inner()), 1.0);
}

#[test]
fn every_run_gives_the_same_map_and_can_be_stopped() {
    let study =
        study(&hills(6.0, 0.0, 0.0), &hills(4.0, 0.3, 1.0), &upward().with_motion(toward(Pose::shift(Vec3::X))));
    assert_eq!(study.draw(0.8, &*GPU, &|_| false), Err(GapError::Stopped));
    assert!(study.draw(0.8, &*GPU, &|_| true).unwrap() == study.draw(0.8, &*GPU, &|_| true).unwrap());
}
