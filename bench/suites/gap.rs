//! Depth maps, cumulative maps and closest points against Embree and parry.

use std::process::ExitCode;

use rapier3d::parry::math::Vector;
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::TriMesh;
use relief::gap::CpuMaps;
use relief::gap::{DistanceMap, GapOptions, LiveMap, Part, Study};
use relief::geom::{Motion, Pose, Vec3};
use relief::index::Bvh;
use relief::raster::{DepthMap, Projection};
use relief_bench::embree::{Layout, Ray, Scene, in_tiles, narrow};
use relief_bench::jaws::{self, Jaws};
use relief_bench::rays::{Band, Mover};
use relief_bench::{Goal, Runs, Suite, in_turns, once};

const CELL: f64 = 0.1;
const RANGE: f64 = 0.8;
/// The glides sink no deeper than this.
const BEHIND: f64 = 0.25;

fn options() -> GapOptions {
    GapOptions::default().with_direction(-Vec3::Z).with_lengths(CELL, RANGE, 0.1)
}

fn study([fixed, moving]: [Part; 2], options: &GapOptions) -> Study {
    Study::new(fixed, moving, options).expect("a study")
}

/// Times Relief against Embree in the better of its two layouts, and prints the row for one of `count` pieces of work.
fn against_embree<A, B>(
    suite: &mut Suite,
    (work, goal): (&str, f64),
    [rounds, count]: [usize; 2],
    mut relief: impl FnMut() -> A,
    embree: impl Fn(Layout) -> B,
) {
    let [mut rays, mut packets] = Layout::BOTH.map(|layout| {
        let embree = &embree;
        move || once(|| embree(layout))
    });
    let [ours, layouts @ ..] = in_turns(rounds, [&mut || once(&mut relief), &mut rays, &mut packets]);
    let [ours, theirs] = [&ours, Runs::fastest(&layouts)].map(|runs| runs * (1.0 / count as f64));
    suite.row(work, &format!("Relief {}, Embree {}", ours.time(), theirs.time()), &theirs / &ours, Goal::AtLeast(goal));
}

/// Of the cells in which either has a value, nearly all must agree. The rest lie on silhouettes and steep walls.
fn compare(suite: &mut Suite, pairs: impl Iterator<Item = (f32, f32)>) {
    let alike: Vec<bool> = pairs.filter(|(a, b)| a.min(*b).is_finite()).map(|(a, b)| (a - b).abs() < 0.01).collect();
    let share = alike.iter().filter(|&&alike| alike).count() as f64 / alike.len() as f64;
    suite.check(share > 0.99, &format!("{:.2}% of {} cells within 0.01 mm", share * 100.0, alike.len()));
}

fn compare_band(suite: &mut Suite, band: &Band, ours: &DistanceMap, theirs: &[f32]) {
    let gap = |&cell: &[i32; 2]| ours.spans_in(cell).first().map_or(f32::INFINITY, |sample| sample.gap);
    compare(suite, band.cells.iter().map(gap).zip(theirs.iter().copied()));
}

fn depth_map(suite: &mut Suite, jaws: &Jaws, poses: &[Pose]) {
    let bounds = jaws.lower.bounds();
    let [columns, rows] = [bounds.size().x, bounds.size().y].map(|length| (length / CELL).ceil() as u32);
    let corner = Vec3::new(bounds.min.x, bounds.min.y, bounds.max.z + 5.0);
    let from_above = Projection::new(corner, Vec3::X / CELL, Vec3::Y / CELL, -Vec3::Z);
    let tree = Bvh::new(jaws.lower.clone());
    let mut map = DepthMap::new(columns as usize, rows as usize).expect("a map");
    let relief = || {
        for &pose in poses {
            map.clear();
            map.draw(&tree, &from_above.of_posed(pose));
        }
    };

    let scene = Scene::new(&jaws.lower);
    let start = |[column, row]: [u32; 2]| {
        let center = Vec3::new(f64::from(column) + 0.5, f64::from(row) + 0.5, 0.0) * CELL;
        ((row * columns + column) as usize, narrow(corner + center))
    };
    let starts: Vec<_> = in_tiles(columns, rows).into_iter().map(start).collect();
    let cast = |layout| {
        let mut depths = vec![0.0; (columns * rows) as usize];
        for back in poses.iter().map(|pose| pose.inverse()) {
            depths.fill(f32::INFINITY);
            let mover = Mover::new(back);
            let direction = narrow(back.rotation.apply(-Vec3::Z));
            let ray =
                |&(_, start): &(usize, [f32; 3])| Ray { origin: mover.apply(start), direction, far: f32::INFINITY };
            scene.cast(layout, &starts, ray, |&(cell, _), far| depths[cell] = far);
        }
        depths
    };
    against_embree(suite, ("depth map for a new pose", 10.0), [9, poses.len()], relief, cast);
    let depths = cast(Layout::Rays);
    let depth = |cell: usize| map.depth(cell % columns as usize, cell / columns as usize).unwrap_or(f32::INFINITY);
    compare(suite, (0..depths.len()).map(|cell| (depth(cell), depths[cell])));
}

fn band(suite: &mut Suite, jaws: &Jaws, poses: &[Pose]) {
    let mut live = LiveMap::new(&study(jaws.parts(), &options()), RANGE).expect("a map");
    let band = Band::new(&jaws.upper, &jaws.lower, live.frame(), [BEHIND, RANGE]);
    let relief = || poses.iter().map(|&pose| live.draw(pose).contact_area).sum::<f64>();
    let embree = |layout| poses.iter().fold(Vec::new(), |_, &pose| band.least_gaps(layout, &[pose]));
    against_embree(suite, ("band: the same within 0.8 mm", 5.0), [21, poses.len()], relief, embree);
    compare_band(suite, &band, &live.map(), &embree(Layout::Rays));
}

fn motion(suite: &mut Suite, jaws: &Jaws, motion: &Motion) {
    let mut options = options().with_motion(motion.clone());
    options.poses_as_given = true;
    let study = study(jaws.parts(), &options);
    assert_eq!(study.poses(), motion.poses().len(), "both sides draw the same poses");
    let relief = || study.draw_main(RANGE, &CpuMaps, &|_| true).expect("a map");
    let map = relief();
    let band = Band::new(&jaws.upper, &jaws.lower, map.frame(), [BEHIND, RANGE]);
    let embree = |layout| band.least_gaps(layout, motion.poses());
    against_embree(suite, ("motion: cumulative map of 1,000 poses", 5.0), [3, 1], relief, embree);
    compare_band(suite, &band, &map, &embree(Layout::Rays));
}

fn exact(suite: &mut Suite, jaws: &Jaws) {
    let mut options = options();
    options.exact = true;
    let study = study(jaws.parts(), &options);
    let (maps, gap) = study.run().expect("a gap");
    let whole = || study.vertex_gaps(&maps, &gap, &|_| true).expect("values");
    let relief = || study.signed_distances(RANGE, &gap, &|_| true).expect("values");

    let points = jaws.upper.vertices();
    let scene = Scene::new(&jaws.lower);
    let embree = || points.iter().map(|&point| scene.distance(point, RANGE as f32)).collect::<Vec<_>>();
    let vector = |&point: &Vec3| Vector::from(narrow(point));
    let mesh =
        TriMesh::new(jaws.lower.vertices().iter().map(vector).collect(), jaws.lower.faces().to_vec()).expect("a mesh");
    let project = |point: Vector| mesh.project_local_point_with_max_dist(point, false, RANGE as f32);
    let parry = || points.iter().map(vector).filter_map(project).count();
    let values = relief();
    let distances = embree();
    let found = parry();
    let [ours, with_loads, by_embree, by_parry] =
        in_turns(21, [&mut || once(relief), &mut || once(whole), &mut || once(embree), &mut || once(parry)]);
    let theirs = Runs::fastest([&by_embree, &by_parry]);
    let measured = format!("Relief {}, Embree {}, parry {}", ours.time(), by_embree.time(), by_parry.time());
    suite.row("exact: every vertex within 0.8 mm", &measured, theirs / &ours, Goal::AtLeast(2.0));
    let measured = format!("Relief {}", with_loads.time());
    suite.row("exact: with directions and loads", &measured, theirs / &with_loads, Goal::AtLeast(2.0));
    let same = whole().iter().zip(&values).all(|(whole, value)| whole.gap.min(RANGE) == value.min(RANGE));
    let error = |(ours, theirs): (&f64, &Option<f32>)| (ours.abs().min(RANGE) - theirs.map_or(RANGE, f64::from)).abs();
    let worst = values.iter().zip(&distances).map(error).fold(0.0, f64::max);
    let near = distances.iter().flatten().count();
    suite.check(
        same && worst < 1e-4 && found.abs_diff(near) <= 2,
        &format!("{near} vertices are near, and differ by at most {worst:.1e} mm"),
    );
}

type Timer = fn(&mut Bumps) -> f64;

struct Bumps {
    live: LiveMap,
    study: Study,
    job: relief_jobs::gap::GapRequest,
}

/// A pose costs a map within a motion, and the whole job by itself. Between those lies the study, which finds each
/// contact's least gap on the triangles, once for all poses.
fn contacts(suite: &mut Suite) {
    let [mut one, mut many] = [1, 32].map(|bumps| {
        let meshes = jaws::plate_and_bumps(bumps);
        let options = options().with_direction(Vec3::Z);
        let study = study(meshes.each_ref().map(|mesh| Part::new(mesh).expect("a surface")), &options);
        let [plate, sheet] = meshes;
        let mut job = relief_jobs::gap::GapRequest::new(plate, sheet);
        job.study = job.study.with_direction(Vec3::Z).with_lengths(CELL, RANGE, 0.1);
        Bumps { live: LiveMap::new(&study, RANGE).expect("a map"), study, job }
    });
    let rows: [(&str, Timer); 3] = [
        ("contacts: a pose with 1,024 over one with 1", |side| once(|| side.live.draw(Pose::IDENTITY))),
        ("contacts: the whole job for that pose", |side| {
            once(|| relief_jobs::gap::gap(&side.job, &relief_jobs::Silent).expect("a result"))
        }),
        ("contacts: of that, mapping and refining", |side| once(|| side.study.run().expect("a gap"))),
    ];
    for (work, time) in rows {
        let [one, many] = in_turns(7, [&mut || time(&mut one), &mut || time(&mut many)]);
        suite.row(work, &format!("{}, {}", many.time(), one.time()), &many / &one, Goal::AtMost(1.2));
    }
    let [few, lots] = [one, many].map(|side| side.study.run().expect("a gap").1);
    let counts = [few.contacts.len(), lots.contacts.len()];
    suite.check(
        counts == [1, 1024] && few.area.near == lots.area.near,
        &format!("{counts:?} contacts, and {:.0} mm² near in both", few.area.near),
    );
}

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    let jaws = Jaws::new(&suite);
    let glides = jaws.glides(1000);
    let some: Vec<Pose> = glides.poses().iter().step_by(125).rev().copied().collect();
    if suite.wants("depth") {
        depth_map(&mut suite, &jaws, &some);
    }
    if suite.wants("band") {
        band(&mut suite, &jaws, &some);
    }
    if suite.wants("motion") {
        motion(&mut suite, &jaws, &glides);
    }
    if suite.wants("exact") {
        exact(&mut suite, &jaws);
    }
    if suite.wants("contacts") {
        contacts(&mut suite);
    }
    suite.finish()
}
