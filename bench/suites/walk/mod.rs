//! Characters against rapier's `KinematicCharacterController`, pairs against parry's `Bvh`, and the effects against
//! plain loops, all on one thread.
//!
//! **step.** 10,000 capsules walk at 5 m/s and 60 Hz through the [`Town`]: a 257 × 257 terrain with 200 turned houses
//! of 50 boxes each. They turn once a second, and do not collide with each other. rapier gets the terrain as a triangle
//! mesh, with sliding, autostep and snapping on. After both have settled, they take turns at running five
//! ticks. The answers compared are how far the walkers got and how many stand on something.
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

use std::process::ExitCode;

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude as rapier;
use relief::collide::Intent;
use relief::geom::Vec3;
use relief_bench::town::{HEIGHT, RADIUS, Town};
use relief_bench::walkers::{Engine, Plan, Relief, Stroll, TICK, WALKERS};
use relief_bench::{Goal, Suite, in_turns};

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

impl Rapier {
    fn step_one(&mut self, walker: usize, intent: Intent) {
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
}

impl Engine for Rapier {
    fn step(&mut self, intents: &[Intent]) {
        intents.iter().enumerate().for_each(|(walker, &intent)| self.step_one(walker, intent));
    }

    fn feet(&self, walker: usize) -> Vec3 {
        Vec3::from(self.walkers[walker].0.to_array().map(f64::from)) - Vec3::Z * (HEIGHT / 2.0)
    }

    fn is_grounded(&self, walker: usize) -> bool {
        self.walkers[walker].2
    }
}

fn step(suite: &mut Suite, town: &Town, starts: &[Vec3]) {
    let mut ours = Stroll::new(town, Relief::new(town, starts));
    let mut theirs = Stroll::new(town, Rapier::new(town, starts));
    let [own, peer] = in_turns(7, [&mut || ours.seconds(5), &mut || theirs.seconds(5)]);
    suite.row(
        "step: one character",
        &format!("{}; rapier {}", own.time(), peer.time()),
        &peer / &own,
        Goal::AtLeast(10.0),
    );
    let (agree, comparison) = ours.compare(&theirs, "rapier", starts);
    suite.check(agree, &comparison);
}

fn scale(suite: &mut Suite, town: &Town, starts: &[Vec3]) {
    let city = Town::new(10);
    let mut in_town = Stroll::new(town, Relief::new(town, starts));
    let mut in_city = Stroll::new(&city, Relief::new(&city, &city.starts(WALKERS)));
    let [small, large] = in_turns(11, [&mut || in_town.seconds(30), &mut || in_city.seconds(30)]);
    let measured =
        format!("{} among {} houses; {} among {}", large.time(), city.houses.len(), small.time(), town.houses.len());
    suite.row("scale: 100 times the buildings", &measured, &large / &small, Goal::AtMost(1.5));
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
    suite.check(faults == 0, "Relief's steps pass the brute-force check");
}

pub fn main() -> ExitCode {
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
