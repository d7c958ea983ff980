//! All overlapping pairs among 100,000 moving spheres with radii from 0.25 to 1, in a cube and on a plain.
//!
//! A frame's time covers bringing the structure up to date, finding the pairs and testing them as spheres. parry is
//! given its best of four ways: refitting with and without incremental optimisation, and two kinds of rebuilding.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use relief::collide::PairFinder;
use relief::geom::{Sphere, Vec3};
use relief::random::Random;
use relief_bench::{Goal, Runs, Suite, in_turns, once};

use super::{TICK, single};

type Pairs = Vec<[u32; 2]>;

const FRAMES: usize = 8;
/// Every way runs through all frames this often, in turns.
const ROUNDS: usize = 3;

/// The mean seconds of a frame after the first. `pairs` gets the last frame's, in order.
fn measure(frames: &[Vec<Sphere>], pairs: &mut Pairs, mut find: impl FnMut(&[Sphere], &mut Pairs)) -> f64 {
    find(&frames[0], pairs);
    let seconds = once(|| frames[1..].iter().for_each(|spheres| find(spheres, pairs)));
    pairs.sort_unstable();
    seconds / (FRAMES - 1) as f64
}

fn parry(frames: &[Vec<Sphere>], way: usize, pairs: &mut Pairs) -> f64 {
    let around =
        |sphere: &Sphere| Aabb::from_half_extents(single(sphere.center), single(Vec3::splat(sphere.radius + 1e-4)));
    let mut tree = Bvh::from_iter(BvhBuildStrategy::Binned, frames[0].iter().map(around).enumerate());
    let mut workspace = BvhWorkspace::default();
    measure(frames, pairs, |spheres, pairs| {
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
        let mut expected = [const { Pairs::new() }; 4];
        let mut relief = || measure(&frames, &mut found, |spheres, pairs| finder.find(spheres, pairs));
        let [a, b, c, d] = &mut expected;
        let sides: [&mut dyn FnMut() -> f64; 5] = [
            &mut relief,
            &mut || parry(&frames, 0, a),
            &mut || parry(&frames, 1, b),
            &mut || parry(&frames, 2, c),
            &mut || parry(&frames, 3, d),
        ];
        let [ours, ways @ ..] = in_turns(ROUNDS, sides);
        let theirs = Runs::fastest(&ways);
        let work = format!("pairs: 100,000 spheres, {name}");
        suite.row(&work, &format!("{}; parry {}", ours.time(), theirs.time()), theirs / &ours, Goal::AtLeast(3.0));
        let agree = expected.iter().all(|pairs| *pairs == found);
        suite.check(agree, &format!("{} pairs; parry {}", found.len(), expected[0].len()));
    }
}
