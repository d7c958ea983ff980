//! Depth maps, cumulative maps and closest points against Embree and parry.

mod jaws;
mod rays;

use std::process::ExitCode;

use jaws::Jaws;
use rapier3d::parry::math::Vector;
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::TriMesh;
use rays::{Band, Mover};
use relief::gap::CpuMaps;
use relief::gap::{DistanceMap, GapOptions, LiveMap, Part, Study};
use relief::geom::{Motion, Pose, Vec3};
use relief::index::Bvh;
use relief::raster::{DepthMap, Projection};
use relief_bench::embree::{Layout, Ray, Scene, in_tiles, narrow};
use relief_bench::{Goal, Suite, best_of, best_wall_of, in_turns, once};

const CELL: f64 = 0.1;
const RANGE: f64 = 0.8;

fn options() -> GapOptions {
    GapOptions::default().with_direction(-Vec3::Z).with_lengths(CELL, RANGE, 0.1)
}

fn study([fixed, moving]: [Part; 2], options: &GapOptions) -> Study {
    Study::new(fixed, moving, options).expect("a study")
}

/// Embree's time in the better of its two layouts, and its answer.
fn embree<T>(runs: usize, mut work: impl FnMut(Layout) -> T) -> (f64, T) {
    let both = Layout::BOTH.map(|layout| best_of(runs, || work(layout)));
    both.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("two layouts")
}

fn times(ours: f64, theirs: f64, peer: &str) -> String {
    format!("Relief {:.2} ms, {peer} {:.2} ms", ours * 1e3, theirs * 1e3)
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
    let mut relief = || {
        for &pose in poses {
            map.clear();
            map.draw(&tree, &from_above.of_posed(pose));
        }
    };

    let scene = Scene::new(&jaws.lower);
    let mut depths = vec![0.0; (columns * rows) as usize];
    let start = |[column, row]: [u32; 2]| {
        let center = Vec3::new(f64::from(column) + 0.5, f64::from(row) + 0.5, 0.0) * CELL;
        ((row * columns + column) as usize, narrow(corner + center))
    };
    let starts: Vec<_> = in_tiles(columns, rows).into_iter().map(start).collect();
    let mut cast = |layout| {
        for back in poses.iter().map(|pose| pose.inverse()) {
            depths.fill(f32::INFINITY);
            let mover = Mover::new(back);
            let direction = narrow(back.rotation.apply(-Vec3::Z));
            let ray =
                |&(_, start): &(usize, [f32; 3])| Ray { origin: mover.apply(start), direction, far: f32::INFINITY };
            scene.cast(layout, &starts, ray, |&(cell, _), far| depths[cell] = far);
        }
    };
    let [ours, theirs] = in_turns(24, [&mut || best_of(8, &mut relief).0, &mut || embree(1, &mut cast).0]);
    let count = poses.len() as f64;
    suite.row(
        "depth map for a new pose",
        &times(ours / count, theirs / count, "Embree"),
        theirs / ours,
        Goal::AtLeast(10.0),
    );
    let depth = |cell: usize| map.depth(cell % columns as usize, cell / columns as usize).unwrap_or(f32::INFINITY);
    compare(suite, (0..depths.len()).map(|cell| (depth(cell), depths[cell])));
}

fn band(suite: &mut Suite, jaws: &Jaws, poses: &[Pose]) {
    let mut live = LiveMap::new(&study(jaws.parts(), &options()), RANGE).expect("a map");
    let band = Band::new(&jaws.upper, &jaws.lower, live.frame(), RANGE);
    let (ours, _) = best_of(20, || poses.iter().map(|&pose| live.draw(pose).contact_area).sum::<f64>());
    let (theirs, gaps) = embree(5, |layout| poses.iter().fold(Vec::new(), |_, &pose| band.least_gaps(layout, &[pose])));
    let count = poses.len() as f64;
    suite.row(
        "band: the same within 0.8 mm",
        &times(ours / count, theirs / count, "Embree"),
        theirs / ours,
        Goal::AtLeast(5.0),
    );
    compare_band(suite, &band, &live.map(), &gaps);
}

fn motion(suite: &mut Suite, jaws: &Jaws, motion: &Motion) {
    let study = study(jaws.parts(), &options().with_motion(motion.clone()));
    assert_eq!(study.poses(), motion.poses().len(), "both sides draw the same poses");
    let (ours, map) = best_of(5, || study.draw_main(RANGE, &CpuMaps, &|_| true).expect("a map"));
    let band = Band::new(&jaws.upper, &jaws.lower, map.frame(), RANGE);
    let (theirs, gaps) = embree(2, |layout| band.least_gaps(layout, motion.poses()));
    suite.row(
        "motion: cumulative map of 1,000 poses",
        &times(ours, theirs, "Embree"),
        theirs / ours,
        Goal::AtLeast(5.0),
    );
    compare_band(suite, &band, &map, &gaps);

    let mut command = relief_jobs::gap::GapRequest::new(&jaws.files[0], &jaws.files[1]);
    let path = jaws.folder.path().join("motion.csv");
    jaws::output(&path).write_motion(motion).expect("a motion file");
    command.study = command.study.with_direction(-Vec3::Z).with_lengths(CELL, RANGE, 0.1);
    command.study.motion = Some(path.into());
    let run = || relief_jobs::gap::gap(&command, &relief_jobs::Silent).expect("a result");
    let (whole, result) = best_of(5, run);
    let stages = result.seconds;
    let stages = [stages.read, stages.prepare, stages.map, stages.refine].map(|seconds| (seconds * 1e3).round());
    let measured = format!("{}; read, prepare, map, refine {stages:?}", times(whole, theirs, "Embree's maps"));
    suite.row("motion: the whole command, over Embree's maps", &measured, whole / theirs, Goal::AtMost(0.5));

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
    let alone = [(); 2].map(|()| rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread"));
    let side_by_side =
        || std::thread::scope(|scope| alone.iter().for_each(|pool| _ = scope.spawn(|| pool.install(run))));
    let mut one = f64::INFINITY;
    let mut two = f64::INFINITY;
    let mut both = f64::INFINITY;
    let mut same = true;
    for _ in 0..20 {
        one = one.min(best_wall_of(1, run).0);
        both = both.min(best_wall_of(1, side_by_side).0);
        let (seconds, other) = best_wall_of(1, || pool.install(run));
        two = two.min(seconds);
        same = same && (&other.contacts, other.closest) == (&result.contacts, result.closest);
    }
    let measured = format!("two {:.0} ms, one {:.0} ms", two * 1e3, one * 1e3);
    suite.row("motion: the whole command on two threads", &measured, one / two, Goal::AtLeast(1.7));
    suite.check(same, "the same contacts and closest distance, bit for bit");
    // Two cores that share their arithmetic units or a cache do less than twice the work, whatever the program.
    let measured = format!("two commands side by side, on one thread each, {:.0} ms", both * 1e3);
    suite.row("motion: what this machine's second core allows", &measured, 2.0 * one / both, Goal::None);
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
        in_turns(20, [&mut || once(relief), &mut || once(whole), &mut || once(embree), &mut || once(parry)]);
    let measured = format!("{}, parry {:.2} ms", times(ours, by_embree, "Embree"), by_parry * 1e3);
    suite.row("exact: every vertex within 0.8 mm", &measured, by_embree.min(by_parry) / ours, Goal::AtLeast(2.0));
    let measured = format!("Relief {:.2} ms", with_loads * 1e3);
    suite.row("exact: with directions and loads", &measured, by_embree.min(by_parry) / with_loads, Goal::AtLeast(2.0));
    let same = whole().iter().zip(&values).all(|(whole, value)| whole.gap.min(RANGE) == value.min(RANGE));
    let error = |(ours, theirs): (&f64, &Option<f32>)| (ours.abs().min(RANGE) - theirs.map_or(RANGE, f64::from)).abs();
    let worst = values.iter().zip(&distances).map(error).fold(0.0, f64::max);
    let near = distances.iter().flatten().count();
    suite.check(
        same && worst < 1e-4 && found.abs_diff(near) <= 2,
        &format!("{near} vertices are near, and differ by at most {worst:.1e} mm"),
    );
}

/// A pose costs a map within a motion, and the whole job by itself. Between those lies the study, which finds each
/// contact's least gap on the triangles, once for all poses.
fn contacts(suite: &mut Suite) {
    let mut sides = [1, 32].map(|bumps| {
        let meshes = jaws::plate_and_bumps(bumps);
        let options = options().with_direction(Vec3::Z);
        let study = study(meshes.each_ref().map(|mesh| Part::new(mesh).expect("a surface")), &options);
        let [plate, sheet] = meshes;
        let mut job = relief_jobs::gap::GapRequest::new(plate, sheet);
        job.study = job.study.with_direction(Vec3::Z).with_lengths(CELL, RANGE, 0.1);
        (LiveMap::new(&study, RANGE).expect("a map"), study, job, [f64::INFINITY; 3], None)
    });
    for _ in 0..20 {
        for (live, study, job, least, found) in &mut sides {
            let (refined, result) = best_of(1, || study.run().expect("a gap"));
            let whole = once(|| relief_jobs::gap::gap(job, &relief_jobs::Silent).expect("a result"));
            let map = best_of(3, || live.draw(Pose::IDENTITY)).0;
            *least = [least[0].min(map), least[1].min(whole), least[2].min(refined)];
            *found = Some(result.1);
        }
    }
    let [(one, few), (many, lots)] = sides.map(|(.., least, found)| (least, found.expect("a run")));
    let rows = [
        "contacts: a pose with 1,024 over one with 1",
        "contacts: the whole job for that pose",
        "contacts: of that, mapping and refining",
    ];
    for (nth, work) in rows.into_iter().enumerate() {
        let measured = format!("{:.2} ms, {:.2} ms", many[nth] * 1e3, one[nth] * 1e3);
        suite.row(work, &measured, many[nth] / one[nth], Goal::AtMost(1.2));
    }
    let counts = [few.contacts.len(), lots.contacts.len()];
    suite.check(
        counts == [1, 1024] && few.area.near == lots.area.near,
        &format!("{counts:?} contacts, and {:.0} mm² near in both", few.area.near),
    );
}

fn main() -> ExitCode {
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
