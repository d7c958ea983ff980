//! 10 million steps among pushers, lifts and doors, judged by a check that shares no collision code with Relief.
//!
//! Each of 100 sealed cells has walls of 1 cm, a pillar, a ram that closes fully on a wall, a lift that reaches the
//! ceiling, and a revolving door. Half are boxes and half meshes, and their movers peak at 0.5 to 300 m/s. Ten walkers
//! in each run at 1 to 100 m/s and jump. A fault is a step that ends outside the cell or over 1 mm deep in anything
//! fixed, or over 1 mm deep in a mover without being reported as crushed.

use relief::collide::{Body, Character, Intent, Obstacle, ObstacleKey, Shape, Velocity, World};
use relief::geom::{Aabb, Pose, Rotation, Vec3, shapes};
use relief::random::Random;
use relief_bench::town::{HEIGHT, RADIUS};
use relief_bench::walkers::TICK;
use relief_bench::{Goal, Suite};

const CELLS: usize = 100;
const WALKERS: usize = 10;
const TICKS: usize = 10_000;
const ROOM: Aabb = Aabb::new(Vec3::new(-4.0, -4.0, 0.0), Vec3::new(4.0, 4.0, 3.5));
const PILLAR: Aabb = Aabb::new(Vec3::new(-0.2, -0.2, 0.0), Vec3::new(0.2, 0.2, 3.5));
const MOVERS: [Aabb; 3] = [
    Aabb::new(Vec3::new(-0.5, -1.5, 0.0), Vec3::new(0.0, 1.5, 3.0)),
    Aabb::new(Vec3::new(-1.2, -1.2, -0.2), Vec3::new(1.2, 1.2, 0.0)),
    Aabb::new(Vec3::new(-1.8, -0.025, 0.0), Vec3::new(1.8, 0.025, 2.2)),
];

#[derive(Default)]
struct Tally {
    faults: usize,
    pushed: usize,
    riding: usize,
    crushed: usize,
}

/// The poses of the ram, the lift and the door after they have run for a phase in radians.
fn poses(phase: f64) -> [Pose; 3] {
    [
        Pose::shift(Vec3::new(4.0 * phase.sin(), 2.5, 0.0)),
        Pose::shift(Vec3::new(-2.8, -2.0, 1.75 - 1.75 * (0.7 * phase).cos())),
        Pose::new(Rotation::about(Vec3::Z, (2.0 * phase).to_degrees()), Vec3::new(2.0, -2.0, 0.0)),
    ]
}

/// How deep a capsule is in a box that is turned only about z. A mesh of that box is hollow, but too thin to hold one.
fn depth(feet: Vec3, block: Aabb, pose: Pose) -> f64 {
    let bottom = pose.inverse().apply(feet) + Vec3::Z * RADIUS;
    let top = bottom + Vec3::Z * (HEIGHT - 2.0 * RADIUS);
    RADIUS - (block.min - top).max(bottom - block.max).max(Vec3::ZERO).length()
}

fn cell(as_meshes: bool) -> (World, [ObstacleKey; 3]) {
    let shape = |block: Aabb| if as_meshes { Shape::from(shapes::cuboid(block).expect("a box")) } else { block.into() };
    let mut world = World::new();
    for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let mut wall = ROOM.grown(0.01);
        if is_far {
            wall.min[axis] = ROOM.max[axis]
        } else {
            wall.max[axis] = ROOM.min[axis]
        }
        world.insert(Obstacle::new(shape(wall))).expect("a sound wall");
    }
    world.insert(Obstacle::new(shape(PILLAR))).expect("a sound pillar");
    let start = poses(0.0);
    let keys = [0, 1, 2].map(|nth| world.insert_posed(Obstacle::new(shape(MOVERS[nth])), start[nth]).expect("a mover"));
    (world, keys)
}

fn endure(number: usize, tally: &mut Tally) {
    let mut random = Random::new(number as u64);
    let (mut world, keys) = cell(number % 2 == 1);
    // Few cells are fast, since a step takes time in proportion to how far its movers go.
    let rate = 0.125 * 600f64.powf((number as f64 / (CELLS - 1) as f64).powi(6));
    let start = |nth: usize| Character::new(Body::default(), Vec3::new(-3.0 + 0.2 * nth as f64, 0.0, 0.0));
    let mut walkers: Vec<_> = (0..WALKERS).map(|nth| (start(nth).expect("a sound body"), [0.0; 2])).collect();
    for tick in 0..TICKS {
        let [before, now] = [tick, tick + 1].map(|tick| poses(rate * TICK * tick as f64));
        for nth in 0..3 {
            world
                .move_with(keys[nth], now[nth], Velocity::between(before[nth], now[nth], TICK), TICK)
                .expect("a sound move");
        }
        for (walker, velocity) in &mut walkers {
            if random.below(40) == 0 {
                let way = random.direction() * 100f64.powf(random.between(0.0, 1.0).powi(2));
                *velocity = [way.x, way.y];
            }
            let report = walker.step(&world, Intent::new(*velocity).with_jump(random.below(100) == 0), TICK);
            let feet = walker.feet();
            let around = Aabb::new(feet - Vec3::new(RADIUS, RADIUS, 0.0), feet + Vec3::new(RADIUS, RADIUS, HEIGHT));
            let outside = (ROOM.min - around.min).max(around.max - ROOM.max).max_element();
            let in_mover = (0..3).map(|nth| depth(feet, MOVERS[nth], now[nth])).fold(0.0, f64::max);
            let worst =
                outside.max(depth(feet, PILLAR, Pose::IDENTITY)).max(if report.crushed { 0.0 } else { in_mover });
            tally.faults += usize::from(worst > 0.001);
            tally.pushed += usize::from(report.pushed);
            tally.riding += usize::from(walker.is_grounded() && walker.stance().support.is_some());
            tally.crushed += usize::from(report.crushed);
        }
    }
}

pub fn row(suite: &mut Suite) {
    let mut tally = Tally::default();
    (0..CELLS).for_each(|number| endure(number, &mut tally));
    let Tally { faults, pushed, riding, crushed } = tally;
    let steps = CELLS * WALKERS * TICKS / 1_000_000;
    let measured = format!("in {steps}M steps: {pushed} pushed, {riding} riding, {crushed} crushed");
    suite.row("safety: faults among movers", &measured, faults as f64, Goal::AtMost(0.0));
    suite.check(faults == 0, "every step passes the brute-force check");
}
