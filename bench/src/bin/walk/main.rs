//! Characters against rapier's `KinematicCharacterController`, pairs against parry's `Bvh`, and the effects against
//! plain loops, all on one thread.
//!
//! **step.** 10,000 capsules walk at 5 m/s and 60 Hz through the [`town`]: a 257 × 257 terrain with 200 turned houses
//! of 50 boxes each. They turn once a second, and do not collide with each other. rapier gets the terrain as a triangle
//! mesh, with sliding, autostep and snapping on. After both have settled, the time is the best of several runs of a
//! few ticks. The answers compared are how far the walkers got and how many stand on something.
//!
//! **scale.** The same walkers in a town with 100 times the houses at the same density, against the small town.
//!
//! **safety.** 10 million steps at speeds from 5 to 300 m/s, with jumps. A check that shares no collision code with
//! either engine tries every house, and counts steps that end over 1 mm deep in a box or the terrain, and steps that
//! enter or leave a house's sealed room or go under the terrain. rapier takes the first twentieth of those steps.
//!
//! **pairs, particles, deformation.** See [`pairs`] and [`effects`].

mod effects;
mod pairs;
mod town;

use std::process::ExitCode;

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude as rapier;
use relief::collide::{Body, Character, Intent, World};
use relief::geom::Vec3;
use relief::random::Random;
use relief_bench::{Goal, Suite, processor_seconds};
use town::{HEIGHT, RADIUS, Town};

const TICK: f64 = 1.0 / 60.0;
const WALKERS: usize = 10_000;

/// Some characters in one of the two engines.
trait Engine {
    fn step(&mut self, walker: usize, intent: Intent);
    fn feet(&self, walker: usize) -> Vec3;
    fn is_grounded(&self, walker: usize) -> bool;
}

struct Relief(World, Vec<Character>);

impl Relief {
    fn new(town: &Town, starts: &[Vec3]) -> Self {
        let body = Body::default().with_size(RADIUS, HEIGHT);
        Self(town.world(), starts.iter().map(|&feet| Character::new(body, feet).expect("a sound body")).collect())
    }
}

impl Engine for Relief {
    fn step(&mut self, walker: usize, intent: Intent) {
        self.1[walker].step(&self.0, intent, TICK);
    }

    fn feet(&self, walker: usize) -> Vec3 {
        self.1[walker].feet()
    }

    fn is_grounded(&self, walker: usize) -> bool {
        self.1[walker].is_grounded()
    }
}

struct Rapier {
    world: rapier::PhysicsWorld,
    controller: KinematicCharacterController,
    capsule: rapier::Capsule,
    /// Each one's middle, upward speed, and whether it is grounded.
    walkers: Vec<(rapier::Vector, f32, bool)>,
}

fn single(v: Vec3) -> rapier::Vector {
    rapier::Vector::new(v.x as f32, v.y as f32, v.z as f32)
}

impl Rapier {
    fn new(town: &Town, starts: &[Vec3]) -> Self {
        let mut world = rapier::PhysicsWorld::new();
        let (vertices, faces) = town.grid.to_mesh().into_parts();
        let terrain = rapier::ColliderBuilder::trimesh(vertices.into_iter().map(single).collect(), faces);
        world.insert_collider(terrain.expect("a sound mesh"), None);
        for house in &town.houses {
            for block in town.rooms.iter().flatten() {
                let half = single(block.size() * 0.5);
                let cuboid = rapier::ColliderBuilder::cuboid(half.x, half.y, half.z);
                let turn = rapier::Vector::Z * house.degrees.to_radians() as f32;
                world
                    .insert_collider(cuboid.translation(single(house.pose.apply(block.center()))).rotation(turn), None);
            }
        }
        world.step();
        let max_height = CharacterLength::Absolute(0.4);
        let min_width = CharacterLength::Absolute(0.1);
        let controller = KinematicCharacterController {
            up: rapier::Vector::Z,
            offset: CharacterLength::Absolute(0.01),
            autostep: Some(CharacterAutostep { max_height, min_width, include_dynamic_bodies: false }),
            snap_to_ground: Some(max_height),
            ..Default::default()
        };
        let walkers = starts.iter().map(|&feet| (single(feet + Vec3::Z * (HEIGHT / 2.0)), 0.0, false)).collect();
        Self {
            world,
            controller,
            capsule: rapier::Capsule::new_z((HEIGHT / 2.0 - RADIUS) as f32, RADIUS as f32),
            walkers,
        }
    }
}

impl Engine for Rapier {
    fn step(&mut self, walker: usize, intent: Intent) {
        let (middle, rise, grounded) = &mut self.walkers[walker];
        let tick = TICK as f32;
        if *grounded && *rise <= 0.0 {
            *rise = if intent.jump { (2.0 * 9.81f32).sqrt() } else { 0.0 };
        }
        *rise -= 9.81 * tick;
        let wanted = rapier::Vector::new(intent.velocity[0] as f32, intent.velocity[1] as f32, *rise) * tick;
        let queries = self.world.query_pipeline();
        let pose = rapier::Pose::from_translation(*middle);
        let moved = self.controller.move_shape(tick, &queries, &self.capsule, &pose, wanted, |_| {});
        *middle += moved.translation;
        *grounded = moved.grounded;
    }

    fn feet(&self, walker: usize) -> Vec3 {
        Vec3::from(self.walkers[walker].0.to_array().map(f64::from)) - Vec3::Z * (HEIGHT / 2.0)
    }

    fn is_grounded(&self, walker: usize) -> bool {
        self.walkers[walker].2
    }
}

/// What the walkers want. Both engines get the same, except that each walker is turned back from the town's edge.
struct Plan<'a> {
    town: &'a Town,
    intents: Vec<Intent>,
    random: Random,
    tick: usize,
    top_speed: f64,
}

impl<'a> Plan<'a> {
    fn new(town: &'a Town, top_speed: f64) -> Self {
        Self { town, intents: vec![Intent::default(); WALKERS], random: Random::new(2), tick: 0, top_speed }
    }

    /// Steps every walker once, and returns the seconds that the engine took.
    fn tick(&mut self, engine: &mut impl Engine) -> f64 {
        for (walker, intent) in self.intents.iter_mut().enumerate() {
            if self.tick == 0 || (self.tick + walker).is_multiple_of(60) {
                let (sin, cos) = self.random.between(0.0, std::f64::consts::TAU).sin_cos();
                let speed = 5.0 * (self.top_speed / 5.0).powf(self.random.between(0.0, 1.0));
                intent.velocity = [speed * cos, speed * sin];
            }
            intent.jump = self.top_speed > 5.0 && self.random.below(200) == 0;
            let feet = engine.feet(walker);
            let half = self.town.width / 2.0 - 8.0;
            for (velocity, at) in intent.velocity.iter_mut().zip([feet.x, feet.y]).filter(|(_, at)| at.abs() > half) {
                *velocity = -velocity.copysign(at);
            }
        }
        self.tick += 1;
        let start = processor_seconds();
        self.intents.iter().enumerate().for_each(|(walker, &intent)| engine.step(walker, intent));
        processor_seconds() - start
    }

    /// The microseconds of one step, over this many ticks.
    fn microseconds(&mut self, engine: &mut impl Engine, ticks: usize) -> f64 {
        (0..ticks).map(|_| self.tick(engine)).sum::<f64>() * 1e6 / (ticks * WALKERS) as f64
    }
}

fn step(suite: &mut Suite, town: &Town, starts: &[Vec3]) {
    fn measure(town: &Town, starts: &[Vec3], mut engine: impl Engine) -> [f64; 3] {
        let mut plan = Plan::new(town, 5.0);
        plan.microseconds(&mut engine, 30);
        let time = (0..6).map(|_| plan.microseconds(&mut engine, 5)).fold(f64::INFINITY, f64::min);
        let mean = |value: &dyn Fn(usize) -> f64| (0..WALKERS).map(value).sum::<f64>() / WALKERS as f64;
        [time, mean(&|one| engine.feet(one).distance(starts[one])), mean(&|one| f64::from(engine.is_grounded(one)))]
    }
    let ours = measure(town, starts, Relief::new(town, starts));
    let theirs = measure(town, starts, Rapier::new(town, starts));
    let measured = format!("{:.2} µs; rapier {:.1} µs", ours[0], theirs[0]);
    suite.row("step: one character", &measured, theirs[0] / ours[0], Goal::AtLeast(10.0));
    let [ours_text, theirs_text] =
        [ours, theirs].map(|side| format!("{:.2} m away, {:.1}% grounded", side[1], side[2] * 100.0));
    let agree = (ours[1] / theirs[1] - 1.0).abs() < 0.15 && (ours[2] - theirs[2]).abs() < 0.1;
    suite.check(agree, &format!("after a second {ours_text}; rapier {theirs_text}"));
}

fn scale(suite: &mut Suite, town: &Town, starts: &[Vec3]) {
    let city = Town::new(10);
    let mut sides = [(town, starts), (&city, &city.starts(WALKERS))]
        .map(|(town, starts)| (Plan::new(town, 5.0), Relief::new(town, starts), f64::INFINITY));
    for round in 0..12 {
        for (plan, engine, best) in &mut sides {
            let time = plan.microseconds(engine, 30);
            *best = if round > 0 { best.min(time) } else { *best };
        }
    }
    let [small, large] = sides.map(|(.., best)| best);
    let measured =
        format!("{large:.2} µs among {} houses; {small:.2} µs among {}", city.houses.len(), town.houses.len());
    suite.row("scale: 100 times the buildings", &measured, large / small, Goal::AtMost(1.5));
}

fn safety(suite: &mut Suite, town: &Town, starts: &[Vec3]) {
    fn judge(town: &Town, starts: &[Vec3], mut engine: impl Engine, ticks: usize) -> (usize, String) {
        let mut plan = Plan::new(town, 300.0);
        let mut deep = 0;
        let mut crossed = 0;
        let mut worst = 0.0f64;
        let mut cells: Vec<_> = starts.iter().map(|&feet| town.judge(feet).cell).collect();
        for _ in 0..ticks {
            plan.tick(&mut engine);
            for (walker, cell) in cells.iter_mut().enumerate() {
                let verdict = town.judge(engine.feet(walker));
                deep += usize::from(verdict.depth > 0.001);
                worst = worst.max(verdict.depth);
                crossed += usize::from(std::mem::replace(cell, verdict.cell) != verdict.cell);
            }
        }
        let steps = (ticks * WALKERS) as f64 / 1e6;
        (deep + crossed, format!("{deep} deep and {crossed} crossed in {steps}M steps, at worst {:.2} mm", worst * 1e3))
    }
    let (faults, ours) = judge(town, starts, Relief::new(town, starts), 1000);
    let (_, theirs) = judge(town, starts, Rapier::new(town, starts), 50);
    suite.row("safety: faults at 5 to 300 m/s", &format!("{ours}; rapier {theirs}"), faults as f64, Goal::AtMost(0.0));
}

fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    let town = Town::new(1);
    let starts = town.starts(WALKERS);
    for (name, rows) in [("step", step as fn(&mut Suite, &Town, &[Vec3])), ("scale", scale), ("safety", safety)] {
        if suite.wants(name) {
            rows(&mut suite, &town, &starts);
        }
    }
    let others = [
        ("pairs", pairs::rows as fn(&mut Suite)),
        ("particles", effects::particles),
        ("deformation", effects::deformation),
    ];
    for (name, rows) in others {
        if suite.wants(name) {
            rows(&mut suite);
        }
    }
    suite.finish()
}
