//! Meshing, thinning and heights against spade, delaunator and kiddo.
//!
//! Every side starts from points in memory and ends with a mesh in memory. Its rate is the median in
//! processor time. Meshes must be equal but for the choice among points on one circle. Memory is what a fresh process
//! gains in resident pages.

mod clouds;
mod memory;
mod peers;

use std::process::ExitCode;
use std::time::Instant;

use peers::{Hierarchy, Spade, Vertex};
use relief::geom::Vec3;
use relief::random::Random;
use relief::terrain::{Scanner, Terrain, Thinning};
use relief_bench::{Goal, Runs, Suite, in_turns, once};
use spade::{FloatTriangulation, LastUsedVertexHintGenerator as LastUsed, Point2, Triangulation};

const MILLION: usize = 1_000_000;
const RUNS: usize = 3;

pub fn main() -> ExitCode {
    if memory::work_as_child() {
        return ExitCode::SUCCESS;
    }
    let mut suite = Suite::from_args();
    let (lidar_name, lidar) = clouds::lidar(&suite);
    let random = clouds::random(MILLION);
    let awkward = [
        ("clusters", clouds::clusters(300_000)),
        ("corridor", clouds::corridor(300_000)),
        ("far stray", clouds::stray(300_000)),
    ];

    for (name, points) in [(lidar_name, &lidar), ("1M random", &random), ("1M grid", &clouds::grid(1000))] {
        batch(&mut suite, name, points, Goal::AtLeast(2.0));
    }
    singly(&mut suite, lidar_name, &lidar, true, Goal::AtLeast(1.5));
    singly(&mut suite, "1M random", &random, false, Goal::AtLeast(4.0));
    thin(&mut suite, lidar_name, &lidar);
    heights(&mut suite, lidar_name, &lidar, Goal::AtLeast(5.0));
    heights(&mut suite, "1M random", &random, Goal::AtLeast(5.0));
    bytes(&mut suite);
    for (name, points) in &awkward {
        batch(&mut suite, name, points, Goal::None);
        singly(&mut suite, name, points, false, Goal::None);
    }
    singly(&mut suite, "grid, row by row", &clouds::grid(300), true, Goal::None);
    worst_insertion(&mut suite, lidar_name, &lidar);
    suite.finish()
}

fn rate(count: usize, seconds: &Runs) -> String {
    format!("{:.2} M/s", count as f64 / seconds.median() / 1e6)
}

fn batch(suite: &mut Suite, name: &str, points: &[Vec3], goal: Goal) {
    let work = format!("batch: {name}");
    if !suite.wants(&work) {
        return;
    }
    let relief = || Terrain::from_points(points).expect("finite points");
    let plan: Vec<_> = points.iter().map(|p| delaunator::Point { x: p.x, y: p.y }).collect();
    let delaunator = || delaunator::triangulate(&plan);
    let spade = || peers::spade_batch::<LastUsed>(points);
    let terrain = relief();
    let mesh = spade();
    let [ours, delaunator, spade] =
        in_turns(RUNS, [&mut || once(relief), &mut || once(delaunator), &mut || once(spade)]);
    let [a, b, c] = [&ours, &delaunator, &spade].map(|seconds| rate(points.len(), seconds));
    suite.row(
        &work,
        &format!("Relief {a}, delaunator {b}, spade {c}"),
        Runs::fastest([&delaunator, &spade]) / &ours,
        goal,
    );
    let (agree, words) = peers::compare(&terrain, &mesh);
    suite.check(agree, &words);
}

fn insert_singly(points: &[Vec3]) -> Terrain {
    let mut terrain = Terrain::new();
    for &point in points {
        terrain.insert(point).expect("a finite point");
    }
    terrain
}

/// spade walks from its last vertex only where the points are `in_sweeps`; elsewhere that takes ten times as long.
fn singly(suite: &mut Suite, name: &str, points: &[Vec3], in_sweeps: bool, goal: Goal) {
    let work = format!("one at a time: {name}");
    if !suite.wants(&work) {
        return;
    }
    let relief = || insert_singly(points);
    let hierarchy = || peers::spade_singly::<Hierarchy>(points);
    let mut last_used = || if in_sweeps { once(|| peers::spade_singly::<LastUsed>(points)) } else { f64::INFINITY };
    let terrain = relief();
    let mesh = hierarchy();
    let [ours, hierarchy, last_used] = in_turns(RUNS, [&mut || once(relief), &mut || once(hierarchy), &mut last_used]);
    let mut measured =
        format!("Relief {}, spade's hierarchy {}", rate(points.len(), &ours), rate(points.len(), &hierarchy));
    if in_sweeps {
        measured += &format!(", its last vertex {}", rate(points.len(), &last_used));
    }
    suite.row(&work, &measured, Runs::fastest([&hierarchy, &last_used]) / &ours, goal);
    let (agree, words) = peers::compare(&terrain, &mesh);
    suite.check(agree, &words);
}

fn thin(suite: &mut Suite, name: &str, points: &[Vec3]) {
    let work = format!("thin to 2 m and mesh: {name}");
    if !suite.wants(&work) {
        return;
    }
    let relief = || {
        let mut scanner = Scanner::new(Thinning::default().with_spacing(2.0)).expect("a valid spacing");
        scanner.extend(points).expect("finite points");
        scanner
    };
    let six = || peers::spade_batch::<LastUsed>(&peers::kiddo_thin(points, 2.0));
    let five = || peers::spade_batch::<LastUsed>(&peers::kiddo5_thin(points, 2.0));
    let [ours, by_six, by_five] = in_turns(RUNS, [&mut || once(relief), &mut || once(six), &mut || once(five)]);
    let [a, b, c] = [&ours, &by_six, &by_five].map(|seconds| rate(points.len(), seconds));
    let measured = format!("Relief {a}, spade after kiddo 6 {b}, after kiddo 5 {c}");
    suite.row(&work, &measured, Runs::fastest([&by_six, &by_five]) / &ours, Goal::AtLeast(2.0));
    let (agree, words) = peers::compare(relief().terrain(), &six());
    suite.check(agree, &words);
}

fn heights(suite: &mut Suite, name: &str, points: &[Vec3], goal: Goal) {
    let work = format!("heights: {name}");
    if !suite.wants(&work) {
        return;
    }
    // spade keeps the last of a repeated x and y, so give both sides only the first.
    let terrain = Terrain::from_points(points).expect("finite points");
    let spade = peers::spade_batch::<Hierarchy>(terrain.to_mesh().vertices());
    let bounds = terrain.bounds();
    let mut random = Random::new(2);
    let places: Vec<[f64; 2]> =
        (0..200_000).map(|_| [0, 1].map(|axis| random.between(bounds.min[axis], bounds.max[axis]))).collect();

    let each = || places.iter().map(|&[x, y]| terrain.height(x, y)).collect::<Vec<_>>();
    let together = || terrain.heights(&places);
    let interpolator = spade.barycentric();
    let ask = |&[x, y]: &[f64; 2]| interpolator.interpolate(|vertex| vertex.data().0.z, Point2::new(x, y));
    let by_spade = || places.iter().map(ask).collect::<Vec<_>>();
    let [found, found_together, expected] = [each(), together(), by_spade()];
    let [single, batched, peer] = in_turns(RUNS, [&mut || once(each), &mut || once(together), &mut || once(by_spade)]);
    for (how, ours) in [("each", &single), ("together", &batched)] {
        let measured = format!("Relief {}, spade's hierarchy {}", rate(places.len(), ours), rate(places.len(), &peer));
        suite.row(&format!("{work}, {how}"), &measured, &peer / ours, goal);
    }
    // Where four points share a circle the two meshes may differ, and so may the heights.
    let is_tie = |[x, y]: [f64; 2]| {
        let corners = terrain.triangle_at(x, y).and_then(|id| terrain.triangle(id));
        corners.is_some_and(|triangle| peers::lacks(&spade, triangle))
    };
    let differs = |ours: Option<f64>, theirs: Option<f64>| match (ours, theirs) {
        (Some(ours), Some(theirs)) => (ours - theirs).abs() > 1e-6,
        _ => ours != theirs,
    };
    let differing =
        (0..places.len()).filter(|&i| differs(found[i], expected[i]) || differs(found_together[i], expected[i]));
    let (ties, others): (Vec<_>, Vec<_>) = differing.partition(|&i| is_tie(places[i]));
    let inside = found.iter().flatten().count();
    let words =
        format!("{inside} on the mesh; beyond 1e-6, {} differ by a tie, {} otherwise", ties.len(), others.len());
    suite.check(others.is_empty() && peers::compare(&terrain, &spade).0, &words);
}

fn bytes(suite: &mut Suite) {
    let work = "memory: bytes for each of 1M vertices";
    if !suite.wants(work) {
        return;
    }
    let [[held, peak], [_, singly], [spade, spade_peak]] = ["batch", "singly", "spade"].map(memory::bytes_for_each);
    let measured = format!(
        "Relief {held:.0} (peak {peak:.0}, one at a time {singly:.0}), spade {spade:.0} (peak {spade_peak:.0})"
    );
    suite.row(work, &measured, peak.max(singly), Goal::AtMost(100.0));
}

/// The slowest insertion in milliseconds. Each point's time is its least of three runs, which leaves out interruptions.
fn slowest<Mesh>(points: &[Vec3], new: impl Fn() -> Mesh, insert: impl Fn(&mut Mesh, Vec3)) -> f64 {
    let mut times = vec![f64::INFINITY; points.len()];
    for _ in 0..RUNS {
        let mut mesh = new();
        for (time, &point) in times.iter_mut().zip(points) {
            let start = Instant::now();
            insert(&mut mesh, point);
            *time = time.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.into_iter().fold(0.0, f64::max)
}

fn worst_insertion(suite: &mut Suite, name: &str, points: &[Vec3]) {
    let work = format!("worst insertion: {name}");
    if !suite.wants(&work) {
        return;
    }
    let scanned = |thinning: Thinning| {
        let new = || Scanner::new(thinning).expect("valid settings");
        slowest(points, new, |scanner, point| _ = scanner.insert(point).expect("a finite point"))
    };
    let ours = scanned(Thinning::default());
    let thinned = scanned(Thinning::default().with_spacing(0.3).with_flat_ground(1.0, 0.01));
    let spade =
        slowest(points, Spade::<LastUsed>::new, |mesh, point| _ = mesh.insert(Vertex(point)).expect("a finite point"));
    let measured = format!("Relief {ours:.2} ms ({thinned:.2} ms with both thinning rules), spade {spade:.2} ms");
    suite.row(&work, &measured, spade / ours, Goal::None);
}
