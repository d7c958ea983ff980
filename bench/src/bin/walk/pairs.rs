//! All overlapping pairs among 100,000 moving spheres with radii from 0.25 to 1, in a cube and on a plain.
//!
//! A frame's time covers bringing the structure up to date, finding the pairs and testing them as spheres. parry is
//! given its best of four ways: refitting with and without incremental optimisation, and two kinds of rebuilding.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use relief::collide::PairFinder;
use relief::geom::{Sphere, Vec3};
use relief::random::Random;
use relief_bench::{Goal, Suite, in_turns, once};

use crate::{TICK, single};

const FRAMES: usize = 8;
/// Every way runs through all frames this often, in turns.
const ROUNDS: usize = 3;

/// The least milliseconds of a frame after the first, and the last frame's pairs in order.
fn measure(frames: &[Vec<Sphere>], mut find: impl FnMut(&[Sphere], &mut Vec<[u32; 2]>)) -> (f64, Vec<[u32; 2]>) {
    let mut pairs = Vec::new();
    let times: Vec<_> = frames.iter().map(|spheres| once(|| find(spheres, &mut pairs))).collect();
    pairs.sort_unstable();
    (times[1..].iter().fold(f64::INFINITY, |least, &time| least.min(time)) * 1e3, pairs)
}

fn parry(frames: &[Vec<Sphere>], way: usize) -> (f64, Vec<[u32; 2]>) {
    let around =
        |sphere: &Sphere| Aabb::from_half_extents(single(sphere.center), single(Vec3::splat(sphere.radius + 1e-4)));
    let mut tree = Bvh::from_iter(BvhBuildStrategy::Binned, frames[0].iter().map(around).enumerate());
    let mut workspace = BvhWorkspace::default();
    measure(frames, |spheres, pairs| {
        spheres.iter().zip(0..).for_each(|(sphere, id)| _ = tree.insert_or_update_partially(around(sphere), id, 0.0));
        match way {
            0 => {}
            1 => tree.optimize_incremental(&mut workspace),
            2 => tree.rebuild(&mut workspace, BvhBuildStrategy::Binned),
            _ => tree.rebuild(&mut workspace, BvhBuildStrategy::Ploc),
        }
        tree.refit(&mut workspace);
        pairs.clear();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
            if spheres[a as usize].overlaps(spheres[b as usize]) {
                pairs.push([a.min(b), a.max(b)]);
            }
        });
    })
}

pub fn rows(suite: &mut Suite) {
    for (name, size) in [("cube", Vec3::splat(110.0)), ("plain", Vec3::new(750.0, 750.0, 0.0))] {
        let mut random = Random::new(4);
        let mut sphere = || {
            let center = Vec3::from(size.to_array().map(|side| random.between(-side / 2.0, side / 2.0)));
            (Sphere::new(center, random.between(0.25, 1.0)), random.direction() * (5.0 * TICK))
        };
        let moving: Vec<_> = (0..100_000).map(|_| sphere()).collect();
        let frame = |nth: usize| {
            moving.iter().map(|&(at, step)| Sphere::new(at.center + step * nth as f64, at.radius)).collect()
        };
        let frames: Vec<Vec<_>> = (0..FRAMES).map(frame).collect();
        let mut finder = PairFinder::new();
        let mut found = Vec::new();
        let mut expected = Vec::new();
        let mut relief = || {
            let time;
            (time, found) = measure(&frames, |spheres, pairs| finder.find(spheres, pairs));
            time
        };
        let mut peer = || {
            let time;
            (time, expected) =
                (0..4).map(|way| parry(&frames, way)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("four ways");
            time
        };
        let [ours, theirs] = in_turns(ROUNDS, [&mut relief, &mut peer]);
        let work = format!("pairs: 100,000 spheres, {name}");
        suite.row(&work, &format!("{ours:.2} ms; parry {theirs:.1} ms"), theirs / ours, Goal::AtLeast(3.0));
        suite.check(found == expected, &format!("{} pairs; parry {}", found.len(), expected.len()));
    }
}
