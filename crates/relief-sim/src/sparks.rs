//! A scene's particles. They change nothing in a game, so each player's machine keeps its own.

use relief::collide::Ground;
use relief::effects::{Emitter, Floor, Forces, Particles};
use relief::geom::Vec3;

use crate::scene::Source;
use crate::{Scene, Snapshot};

/// Particles that look alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spray {
    /// The particles.
    pub particles: Particles,
    /// Their red, green and blue in sRGB.
    pub color: [u8; 3],
    /// Their diameter.
    pub size: f64,
    /// The life that each begins with, to fade them by.
    pub lifetime: f64,
    /// The height that they bounce at, if something other than the terrain lies below where they begin.
    level: Option<f64>,
}

/// A spray for each emitter, then a few that take turns at the creatures' bursts.
pub(crate) struct Sparks {
    pub sprays: Vec<Spray>,
    alive: Vec<bool>,
    bursts: usize,
    seconds: f64,
}

const BURST_POOLS: usize = 8;
const BURST_SIZE: usize = 300;

fn level_below(scene: &Scene, point: Vec3) -> Option<f64> {
    let found = scene.world().cast_ray(point + Vec3::Z * 1e-3, -Vec3::Z, f64::INFINITY, Scene::SOLID)?;
    (found.what != relief::collide::Struck::Ground).then_some(found.hit.point.z)
}

impl Spray {
    fn step(&mut self, forces: &Forces, ground: &Ground, bounces: bool, seconds: f64) {
        let floor = if bounces { self.level.map_or(Floor::Ground(ground), Floor::Level) } else { Floor::None };
        self.particles.step(forces, floor, seconds);
    }
}

impl Sparks {
    pub fn new(scene: &Scene) -> Self {
        let spray = |(seed, source): (u64, &Source)| Spray {
            particles: Particles::new(source.capacity, seed),
            color: source.color,
            size: source.size,
            lifetime: source.emitter.lifetime,
            level: level_below(scene, source.emitter.position),
        };
        let burst = |seed| Spray {
            particles: Particles::new(BURST_SIZE, seed),
            color: [0; 3],
            size: 0.0,
            lifetime: 1.6,
            level: None,
        };
        let sprays = (0..).zip(&scene.sources).map(spray).chain((0..BURST_POOLS as u64).map(burst)).collect();
        Self { sprays, alive: Vec::new(), bursts: 0, seconds: 0.0 }
    }

    /// Moves them for `seconds`, and bursts the creatures that `now` shows dead for the first time.
    pub fn step(&mut self, scene: &Scene, now: &Snapshot, seconds: f64) {
        let (emitted, bursts) = self.sprays.split_at_mut(scene.sources.len());
        let ground = scene.world().ground();
        let before = self.seconds;
        self.seconds += seconds;
        for (spray, Source { emitter, forces, bounces, burst: (count, every), .. }) in
            emitted.iter_mut().zip(&scene.sources)
        {
            spray.particles.emit(emitter, seconds);
            if seconds > 0.0 && (before == 0.0 || (before / every).floor() < (self.seconds / every).floor()) {
                spray.particles.burst(emitter, *count);
            }
            let players = now.players.iter().map(|player| player.feet + Vec3::Z * (scene.body().height / 2.0));
            let nearest = players.min_by(|a, b| a.distance(emitter.position).total_cmp(&b.distance(emitter.position)));
            let forces = nearest.map_or(*forces, |target| forces.with_attraction(target, forces.attraction));
            spray.step(&forces, ground, *bounces, seconds);
        }

        self.alive.resize(now.creatures.len(), false);
        for ((alive, state), creature) in self.alive.iter_mut().zip(&now.creatures).zip(&scene.creatures) {
            if std::mem::replace(alive, state.alive) && !state.alive {
                let spray = &mut bursts[self.bursts % BURST_POOLS];
                let body = creature.body;
                let middle = state.feet + Vec3::Z * (body.height / 2.0);
                let speed = (2.5 * body.gravity * body.height).sqrt();
                let own = &scene.models()[creature.look.model].colors;
                spray.color = creature.look.color.or(own.first().copied()).unwrap_or([255, 196, 80]);
                spray.size = body.radius / 4.0;
                spray.level = level_below(scene, middle);
                spray.particles.clear();
                let emitter = Emitter::new(middle).with_velocity(Vec3::Z * (0.6 * speed), speed);
                spray.particles.burst(&emitter.with_lifetime(spray.lifetime), BURST_SIZE);
                self.bursts += 1;
            }
        }
        let forces = Forces::default().with_gravity(scene.body().gravity).with_drag(0.8).with_bounce(0.4);
        bursts.iter_mut().for_each(|spray| spray.step(&forces, ground, true, seconds));
    }
}
