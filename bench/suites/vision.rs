//! Culling, upkeep and drawing, each on one thread.
//!
//! - **cull**: a million spheres fill a cube, and each of eight frusta holds 5% of them. Both sides list the spheres
//!   that pass all six planes. parry gets the better of its two builders, and the better of a plain `Bvh::traverse` and
//!   one that stops testing inside subtrees that are wholly in view.
//! - **tick**: a vehicle flies along the edge of a square of mapped ground, with all that lies ahead in view. Each tick
//!   inserts 100 points from its footprint, applies the changed triangles to the sphere tree, and does one of a cull's
//!   15 slices. The figure is the median at a million triangles over that at 100,000. Runs of 100 ticks start from the
//!   same ground, so that it stays near its size. A second row scatters the points over all the ground instead.
//! - **frame**: Mont Blanc, resampled to a million triangles, from four places on board and one that sees it all.
//!   Relief culls, clears, and draws depth and triangle for each pixel, thinning nothing. Embree casts the same
//!   pixels' rays, prepared beforehand, in coherent streams of whichever layout is faster. Neither counts its build.
//!   The shaded row adds colour, haze and sky on Relief's side only.

use std::process::ExitCode;

use rapier3d::parry::bounding_volume::Aabb as PeerBox;
use rapier3d::parry::math::Vector;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode, TraversalAction};
use relief::cull::{Model, SlicedCull, Visible};
use relief::geom::{Camera, Frustum, Mesh, Sphere, Vec3, shapes};
use relief::index::SphereTree;
use relief::random::Random;
use relief::raster::Frame;
use relief::terrain::{Changes, Palette, Terrain};
use relief_bench::embree::{self, Layout, Ray, Scene};
use relief_bench::{Goal, Runs, Suite, in_turns, once, processor_seconds};
use relief_draw::view::{self, Style};
use relief_io::{ReadOptions, Reader};

const FRAME_ROUNDS: usize = 5;
const SIZE: [usize; 2] = [1280, 720];

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    for (name, rows) in [("cull", cull as fn(&mut Suite)), ("tick", tick), ("frame", frame)] {
        if suite.wants(name) {
            rows(&mut suite);
        }
    }
    suite.finish()
}

fn vector(v: Vec3) -> Vector {
    Vector::from_array(embree::narrow(v))
}

/// The spheres in view by parry's tree of their boxes.
fn peer_cull(bvh: &Bvh, frustum: &Frustum, accept_whole: bool, found: &mut Vec<u32>) {
    let planes = frustum.planes.map(|plane| (vector(plane.normal), vector(plane.normal.abs()), plane.offset as f32));
    let mut inside = Vec::new();
    found.clear();
    bvh.traverse_indexed(None, |node: &BvhNode, index| {
        let center = (node.mins() + node.maxs()) * 0.5;
        let half = (node.maxs() - node.mins()) * 0.5;
        let leaf = node.leaf_data();
        let mut is_whole = accept_whole;
        for (normal, size, offset) in planes {
            let distance = normal.dot(center) + offset;
            let reach = if leaf.is_some() { half.x } else { size.dot(half) };
            if distance < -reach {
                return TraversalAction::Prune;
            }
            is_whole &= distance >= reach;
        }
        found.extend(leaf);
        if is_whole && leaf.is_none() {
            inside.push(index);
            return TraversalAction::Prune;
        }
        TraversalAction::Continue
    });
    for index in inside {
        bvh.traverse_indexed(Some(index), |node, _| {
            found.extend(node.leaf_data());
            TraversalAction::Continue
        });
    }
}

fn cull(suite: &mut Suite) {
    let mut random = Random::new(1);
    let spheres: Vec<_> =
        (0..1_000_000).map(|_| Sphere::new(random.point(-500.0, 500.0), random.between(0.5, 2.0))).collect();
    let camera =
        |_| Camera::looking(random.point(-40.0, 40.0), random.direction() * 1e3, 60.0, SIZE)?.with_range(0.1, 395.0);
    let frusta: Vec<_> = (0..8).map(camera).map(|camera| camera.expect("a sound camera").frustum()).collect();
    let boxes: Vec<_> = spheres.iter().map(|s| PeerBox::new(vector(s.bounds().min), vector(s.bounds().max))).collect();
    let bvhs = [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc].map(|strategy| Bvh::from_leaves(strategy, &boxes));
    let mut found = vec![Vec::new(); 8];
    frusta.iter().zip(&mut found).for_each(|(frustum, found)| peer_cull(&bvhs[0], frustum, true, found));
    found.iter_mut().for_each(|found| found.sort_unstable());
    let mut modes = [(0, false), (0, true), (1, false), (1, true)].map(|(bvh, accept_whole)| {
        let mut found = Vec::new();
        let bvh = &bvhs[bvh];
        let frusta = &frusta;
        move || once(|| frusta.iter().for_each(|frustum| peer_cull(bvh, frustum, accept_whole, &mut found))) / 8.0
    });
    let mut grown = SphereTree::new();
    (0..).zip(&spheres).for_each(|(id, &sphere)| grown.insert(id, sphere));
    let trees = [
        ("cull 1M spheres, against parry", SphereTree::build(&spheres, 16), Goal::AtLeast(4.0)),
        ("  the tree grown by insertion", grown, Goal::None),
    ];
    for (work, tree, goal) in trees {
        let mut seen = vec![Visible::default(); 8];
        let mut relief =
            || once(|| frusta.iter().zip(&mut seen).for_each(|(frustum, seen)| seen.cull(&tree, frustum))) / 8.0;
        let [a, b, c, d] = &mut modes;
        let [ours, modes @ ..] = in_turns(15, [&mut relief, a, b, c, d]);
        let theirs = Runs::fastest(&modes);
        suite.row(work, &format!("{}, parry {}", ours.time(), theirs.time()), theirs / &ours, goal);
        let count: usize = seen.iter().map(Visible::len).sum();
        let peers: usize = found.iter().map(Vec::len).sum();
        let shared = |(seen, found): (&Visible, &Vec<u32>)| {
            seen.ids().iter().filter(|id| found.binary_search(id).is_ok()).count()
        };
        let shared: usize = seen.iter().zip(&found).map(shared).sum();
        let comparison = format!(
            "{:.1}% visible; {} missed, {} more by rounding",
            count as f64 / 8e4,
            peers - shared,
            count - shared
        );
        suite.check(shared == peers && count - shared < count / 1000, &comparison);
    }
}

fn hills(x: f64, y: f64) -> f64 {
    (1..7)
        .map(|k| f64::from(1 << k))
        .map(|k| 60.0 / k * ((x * k / 200.0 + k).sin() + (y * k / 170.0 + x / 90.0).cos()))
        .sum()
}

/// Ground that is being scanned, at a point for each unit of area.
#[derive(Clone)]
struct Scan {
    side: f64,
    terrain: Terrain,
    model: Model,
    changes: Changes,
}

impl Scan {
    fn of(triangles: usize, random: &mut Random) -> Self {
        let side = (triangles as f64 / 2.0).sqrt();
        let mut scan = Self { side, terrain: Terrain::new(), model: Model::new(), changes: Changes::default() };
        (0..triangles / 2).for_each(|_| scan.insert(random.between(0.0, side), random.between(0.0, side)));
        scan
    }

    fn insert(&mut self, x: f64, y: f64) {
        self.insert_point(Vec3::new(x, y, hills(x, y)));
    }

    fn insert_point(&mut self, point: Vec3) {
        self.terrain.insert_tracked(point, &mut self.changes).expect("a finite point");
        self.model.follow(&self.terrain, &self.changes, |_| Some([0; 3]));
    }

    /// The seconds of each of 100 ticks.
    fn fly(mut self, is_scattered: bool, random: &mut Random, seconds: &mut Vec<f64>) -> Self {
        let mut cull = SlicedCull::new(15, 10.0);
        let side = self.side;
        for tick in 0..=100 {
            let eye = Vec3::new(f64::from(tick), side, 150.0);
            let camera = Camera::looking(eye, eye + Vec3::new(1.0, -0.3, -0.4), 60.0, SIZE).expect("a sound camera");
            let mut place =
                |low: f64, high: f64| if is_scattered { random.between(0.0, side) } else { random.between(low, high) };
            let points = [(); 100].map(|()| [place(eye.x, eye.x + 100.0), place(side - 30.0, side + 30.0)]);
            let points = points.map(|[x, y]| Vec3::new(x, y, hills(x, y)));
            let start = processor_seconds();
            points.into_iter().for_each(|point| self.insert_point(point));
            cull.tick(self.model.tree(), &camera);
            // The first tick makes the first, whole cull.
            seconds.extend((tick > 0).then(|| processor_seconds() - start));
        }
        self
    }
}

fn tick(suite: &mut Suite) {
    let mut random = Random::new(2);
    let scans = [100_000, 1_000_000].map(|triangles| Scan::of(triangles, &mut random));
    for (work, is_scattered, goal) in [
        ("tick at 1M triangles over 100k", false, Goal::AtMost(1.5)),
        ("  points scattered everywhere", true, Goal::None),
    ] {
        let mut seconds = [Vec::new(), Vec::new()];
        let mut medians = [Runs::default(), Runs::default()];
        let mut is_sound = true;
        for run in 0..15 {
            for ((scan, seconds), medians) in scans.iter().zip(&mut seconds).zip(&mut medians) {
                let earlier = seconds.len();
                let Scan { terrain, model, .. } = scan.clone().fly(is_scattered, &mut random, seconds);
                medians.0.push(Runs(seconds[earlier..].to_vec()).median());
                is_sound &= model.len() == terrain.triangle_count() && (run > 0 || model.tree().validate().is_ok());
            }
        }
        let [small, large] = seconds.map(|mut seconds| {
            seconds.sort_by(f64::total_cmp);
            [0.5, 0.999, 1.0].map(|share| (seconds[((seconds.len() - 1) as f64 * share) as usize] * 1e6).round())
        });
        let measured = format!("median, 99.9th percentile and worst: {large:?} µs against {small:?} µs");
        suite.row(work, &measured, &medians[1] / &medians[0], goal);
        suite.check(is_sound, "the tree is valid and holds the terrain's triangles");
    }
}

/// 60 km square.
fn mountains(suite: &Suite) -> Mesh {
    let grid = suite.file("terrain/montblanc_16bit.png").map(|path| {
        let mut options = ReadOptions::default();
        options.pixel_size = Some(93.0);
        options.heights = Some([454.0, 4810.0]);
        Reader::new(options).and_then(|mut reader| reader.open(path)?.grid()).expect("a readable image").0
    });
    let height = |x, y| {
        grid.as_ref().and_then(|grid| grid.height(x, y)).unwrap_or_else(|| 2e3 + 15.0 * hills(x / 40.0, y / 40.0))
    };
    let point = |x: f64, y: f64| Vec3::new(x, y, height(x, y));
    shapes::sheet(709, 709, |x, y| point(f64::from(x) * 84.7, f64::from(y) * 84.7)).expect("finite heights")
}

fn frame(suite: &mut Suite) {
    let mesh = mountains(suite);
    let palette = Palette::default();
    let model = Model::from_mesh(&mesh, |_, triangle| palette.shaded(triangle));
    let scene = Scene::new(&mesh);
    let views = [
        ("along a valley", [38e3, 45e3, 3900.0], [30e3, 30e3, 2000.0]),
        ("over the summit", [30e3, 30e3, 5200.0], [40e3, 36e3, 1700.0]),
        ("from a corner", [2e3, 2e3, 4500.0], [30e3, 30e3, 0.0]),
        ("descending", [20e3, 40e3, 6000.0], [26e3, 34e3, 1000.0]),
        ("all in view", [30e3, -25e3, 55e3], [30e3, 24e3, 0.0]),
    ];
    let pixels = embree::in_tiles(SIZE[0] as u32, SIZE[1] as u32);
    let mut totals = [(); 3].map(|()| Runs(vec![0.0; FRAME_ROUNDS]));
    let mut lines = Vec::new();
    let mut same = 0;
    for (name, eye, at) in views {
        let camera = Camera::looking(eye.into(), at.into(), 50.0, SIZE).expect("a sound camera");
        let draw = |frame: &mut Frame, visible: &mut Visible| {
            visible.cull(model.tree(), &camera.frustum());
            frame.clear(&camera);
            model.draw(visible, frame);
        };
        let [mut frame, mut to_shade] = [(); 2].map(|()| Frame::new(&camera));
        let [mut visible, mut visible_to_shade] = [(); 2].map(|()| Visible::default());
        let mut shade = || {
            draw(&mut to_shade, &mut visible_to_shade);
            view::shade(&model, &to_shade, &Style::default().with_haze(1e5))
        };

        let aim = |&[x, y]: &[u32; 2]| {
            let direction = camera.unproject(f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0) - eye.into();
            (y * SIZE[0] as u32 + x, embree::narrow(direction))
        };
        let rays = pixels.iter().map(aim).collect::<Vec<_>>();
        let [mut depths, mut by_packets] = [(); 2].map(|()| vec![f32::NAN; pixels.len()]);
        let ray = |&(_, direction): &(u32, [f32; 3])| Ray {
            origin: embree::narrow(eye.into()),
            direction,
            far: f32::INFINITY,
        };
        let cast = |layout, depths: &mut [f32]| {
            once(|| scene.cast(layout, &rays, ray, |&(pixel, _), depth| depths[pixel as usize] = depth))
        };
        let sides: [&mut dyn FnMut() -> f64; 4] = [
            &mut || once(|| draw(&mut frame, &mut visible)),
            &mut || once(&mut shade),
            &mut || cast(Layout::Rays, &mut depths),
            &mut || cast(Layout::Packets, &mut by_packets),
        ];
        let [ours, shaded, layouts @ ..] = in_turns(FRAME_ROUNDS, sides);
        let theirs = Runs::fastest(&layouts);

        let agrees = |&(pixel, &cast): &(usize, &f32)| match frame.at(pixel % SIZE[0], pixel / SIZE[0]) {
            Some((_, depth)) => (depth - cast).abs() < 1e-3 * cast,
            None => cast.is_nan(),
        };
        same += depths.iter().enumerate().filter(agrees).count();
        for (total, runs) in totals.iter_mut().zip([&ours, &shaded, theirs]) {
            total.0.iter_mut().zip(&runs.0).for_each(|(total, seconds)| *total += seconds / views.len() as f64);
        }
        let measured = format!("{}, Embree {}; {} triangles drawn", ours.time(), theirs.time(), visible.len());
        lines.push((format!("  {name}"), measured, theirs / &ours));
    }
    let [ours, shaded, theirs] = &totals;
    let measured = format!("{}, Embree {}; the mean of five views", ours.time(), theirs.time());
    suite.row("frame of 1M triangles, against Embree", &measured, theirs / ours, Goal::AtLeast(3.0));
    lines.into_iter().for_each(|(work, measured, ratio)| suite.row(&work, &measured, ratio, Goal::None));
    suite.row("  all five, shaded", &shaded.time(), theirs / shaded, Goal::None);
    let share = same as f64 / (views.len() * pixels.len()) as f64;
    suite.check(share > 0.999, &format!("{:.3}% of the depths are within 0.1%", share * 100.0));
}
