//! A particle system: emitters, forces and bouncing, stored as a structure of arrays.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};

use crate::collide::Ground;
use crate::geom::Vec3;
use crate::index::bvh::each_lane;
use crate::lanes::Vec3x8;
use crate::memory::prefetch;
use crate::random::Random;

/// Batches are prefetched this many ahead, since the processor foresees a backward stream poorly.
const AHEAD: usize = 16;
/// Added to the squared distance from an attractor, so that a particle on it divides by no zero.
const SOFTENING: f32 = 1e-12;

/// Where particles are born, and how they start.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// Where they appear.
    pub position: Vec3,
    /// Their mean velocity.
    pub velocity: Vec3,
    /// The most that one's velocity differs from that, in any direction.
    pub spread: f64,
    /// The seconds that each lasts.
    pub lifetime: f64,
    /// How many appear each second.
    pub rate: f64,
}

impl Emitter {
    /// An emitter of particles at rest that last a second, only in bursts.
    pub fn new(position: Vec3) -> Self {
        Self { position, velocity: Vec3::ZERO, spread: 0.0, lifetime: 1.0, rate: 0.0 }
    }

    /// With this [`velocity`](Self::velocity) and [`spread`](Self::spread).
    pub fn with_velocity(self, velocity: Vec3, spread: f64) -> Self {
        Self { velocity, spread, ..self }
    }

    /// With this [`lifetime`](Self::lifetime).
    pub fn with_lifetime(self, lifetime: f64) -> Self {
        Self { lifetime, ..self }
    }

    /// With this [`rate`](Self::rate).
    pub fn with_rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }
}

/// What acts on particles during a step. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Forces {
    /// A steady acceleration, such as wind or buoyancy.
    pub acceleration: Vec3,
    /// A further acceleration downward.
    pub gravity: f64,
    /// The rate, per second, at which they lose their velocity.
    pub drag: f64,
    /// The point that they are drawn to, which may move from step to step.
    pub target: Vec3,
    /// Their acceleration toward it, at any distance; negative to flee.
    pub attraction: f64,
    /// The share of its speed into the floor with which a particle leaves it.
    pub bounce: f64,
}

impl Forces {
    /// With this [`acceleration`](Self::acceleration).
    pub fn with_acceleration(self, acceleration: Vec3) -> Self {
        Self { acceleration, ..self }
    }

    /// With this [`gravity`](Self::gravity).
    pub fn with_gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// With this [`drag`](Self::drag).
    pub fn with_drag(self, drag: f64) -> Self {
        Self { drag, ..self }
    }

    /// With this [`target`](Self::target) and [`attraction`](Self::attraction).
    pub fn with_attraction(self, target: Vec3, attraction: f64) -> Self {
        Self { target, attraction, ..self }
    }

    /// With this [`bounce`](Self::bounce).
    pub fn with_bounce(self, bounce: f64) -> Self {
        Self { bounce, ..self }
    }
}

/// What particles bounce on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Floor<'a> {
    /// Nothing.
    None,
    /// A level plane at this height.
    Level(f64),
    /// A terrain. Each particle below its highest point costs a look-up.
    Ground(&'a Ground),
}

/// One particle as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// How it moves.
    pub velocity: Vec3,
    /// The seconds that it has left.
    pub life: f64,
}

/// Eight particles, as `[axis][lane]` about the origin.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Batch {
    position: [[f32; 8]; 3],
    velocity: [[f32; 8]; 3],
    life: [f32; 8],
}

impl Batch {
    #[inline(always)]
    fn get(&self, lane: usize, origin: Vec3) -> Particle {
        let pick = |[x, y, z]: &[[f32; 8]; 3]| Vec3::new(x[lane].into(), y[lane].into(), z[lane].into());
        Particle {
            position: origin + pick(&self.position),
            velocity: pick(&self.velocity),
            life: self.life[lane].into(),
        }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, origin: Vec3, particle: Particle) {
        for axis in 0..3 {
            self.position[axis][lane] = (particle.position[axis] - origin[axis]) as f32;
            self.velocity[axis][lane] = particle.velocity[axis] as f32;
        }
        self.life[lane] = particle.life as f32;
    }
}

/// A pool of particles under the same forces, moved eight at a time. It takes all its memory when it is made.
///
/// ```
/// use relief::effects::{Emitter, Floor, Forces, Particles};
/// use relief::geom::Vec3;
///
/// let mut sparks = Particles::new(1000, 7);
/// sparks.burst(&Emitter::new(Vec3::Z).with_velocity(Vec3::Z * 3.0, 2.0).with_lifetime(5.0), 200);
/// let forces = Forces::default().with_gravity(9.81).with_bounce(0.5);
/// (0..120).for_each(|_| sparks.step(&forces, Floor::Level(0.0), 1.0 / 60.0));
/// assert!(sparks.len() == 200 && sparks.iter().all(|spark| spark.position.z >= 0.0));
/// ```
#[derive(Clone, Debug)]
pub struct Particles {
    batches: Vec<Batch>,
    len: usize,
    capacity: usize,
    /// Where the first of the living particles was born. They are `f32` about it.
    origin: Vec3,
    /// The part of a particle that [`emit`](Self::emit) still owes.
    owed: f64,
    random: Random,
    simd: Level,
}

impl Particles {
    /// An empty pool with room for `capacity`, whose random velocities follow from `seed`.
    pub fn new(capacity: usize, seed: u64) -> Self {
        let batches = vec![Batch::default(); capacity.div_ceil(8)];
        Self { batches, len: 0, capacity, origin: Vec3::ZERO, owed: 0.0, random: Random::new(seed), simd: Level::new() }
    }

    /// How many are alive.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether none is alive.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Ends them all.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The living ones. Their order changes when some die.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Particle> + '_ {
        (0..self.len).map(|index| self.batches[index / 8].get(index % 8, self.origin))
    }

    /// Adds `count` at once, or as many as there is room for.
    pub fn burst(&mut self, emitter: &Emitter, count: usize) {
        if self.is_empty() {
            self.origin = emitter.position;
        }
        for _ in 0..count.min(self.capacity - self.len) {
            let mut inside = std::iter::repeat_with(|| self.random.point(-1.0, 1.0));
            let scatter = inside.find(|point| point.length_squared() <= 1.0).unwrap_or_default();
            let velocity = emitter.velocity + scatter * emitter.spread;
            let particle = Particle { position: emitter.position, velocity, life: emitter.lifetime };
            self.batches[self.len / 8].set(self.len % 8, self.origin, particle);
            self.len += 1;
        }
    }

    /// Adds those that `emitter` gives in `seconds`. Fractions are carried over.
    pub fn emit(&mut self, emitter: &Emitter, seconds: f64) {
        let due = self.owed + (emitter.rate * seconds).max(0.0).min(self.capacity as f64);
        self.owed = due.fract();
        self.burst(emitter, due as usize);
    }

    /// Moves them all for `seconds`, and ends those whose time is up.
    pub fn step(&mut self, forces: &Forces, floor: Floor, seconds: f64) {
        dispatch!(self.simd, simd => self.step_with(simd, forces, floor, seconds));
    }

    #[inline(always)]
    fn step_with<S: Simd>(&mut self, simd: S, forces: &Forces, floor: Floor, seconds: f64) {
        let splat = |value: f64| f32x8::splat(simd, value as f32);
        let gain = Vec3x8::splat(simd, (forces.acceleration - Vec3::Z * forces.gravity) * seconds);
        let target = Vec3x8::splat(simd, forces.target - self.origin);
        let pull = splat(forces.attraction * seconds);
        let kept = splat((-forces.drag * seconds).exp());
        let time = splat(seconds);
        let rebound = splat(-forces.bounce);
        let (level, top) = match floor {
            Floor::None => (f64::NEG_INFINITY, f64::NEG_INFINITY),
            Floor::Level(height) => (height, f64::NEG_INFINITY),
            Floor::Ground(ground) => (f64::NEG_INFINITY, ground.bounds().max.z),
        };
        let level = splat(level - self.origin.z);
        let top = splat(top - self.origin.z);
        let zero = splat(0.0);
        // Backward, so that the last particle, which takes a dead one's place, has had its turn and is alive.
        for index in (0..self.len.div_ceil(8)).rev() {
            let Batch { position, velocity, life } = &self.batches[index.saturating_sub(AHEAD)];
            [&position[0], &position[2], &velocity[1], life].into_iter().for_each(|lanes| prefetch(lanes));
            let batch = &mut self.batches[index];
            let at = Vec3x8::load(simd, &batch.position);
            let mut velocity = Vec3x8::load(simd, &batch.velocity) + gain;
            if forces.attraction != 0.0 {
                let toward = target - at;
                velocity = velocity + toward * (pull / (toward.dot(toward) + SOFTENING).sqrt());
            }
            velocity = velocity * kept;
            let mut at = at + velocity * time;
            velocity.z = at.z.simd_lt(level).select(velocity.z.max(velocity.z * rebound), velocity.z);
            at.z = at.z.max(level);
            let life = f32x8::load_array_ref(simd, &batch.life) - time;
            let [position, velocity] = [at, velocity].map(|v| [v.x.into(), v.y.into(), v.z.into()]);
            *batch = Batch { position, velocity, life: life.into() };
            let living = (1 << (self.len - 8 * index).min(8)) - 1;
            let low = at.z.simd_lt(top).to_bitmask() & living;
            let dead = !life.simd_gt(zero).to_bitmask() & living;
            if let (Floor::Ground(ground), 1..) = (floor, low) {
                self.bounce(index, low, ground, forces.bounce);
            }
            if dead != 0 {
                self.bury(index, dead);
            }
        }
    }

    fn bounce(&mut self, index: usize, lanes: u64, ground: &Ground, bounce: f64) {
        for lane in each_lane(lanes) {
            let Particle { position, velocity, life } = self.batches[index].get(lane, self.origin);
            if let Some(z) = ground.height(position.x, position.y).filter(|&z| z > position.z) {
                let normal = ground.normal(position.x, position.y).unwrap_or(Vec3::Z);
                let velocity = velocity - normal * ((1.0 + bounce) * velocity.dot(normal).min(0.0));
                self.batches[index].set(
                    lane,
                    self.origin,
                    Particle { position: Vec3 { z, ..position }, velocity, life },
                );
            }
        }
    }

    fn bury(&mut self, index: usize, lanes: u64) {
        for lane in (0..8).rev().filter(|lane| lanes >> lane & 1 == 1) {
            self.len -= 1;
            let last = self.batches[self.len / 8].get(self.len % 8, Vec3::ZERO);
            self.batches[index].set(lane, Vec3::ZERO, last);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::HeightGrid;

    const TICK: f64 = 1.0 / 60.0;

    #[test]
    fn they_move_as_a_plain_loop_moves_them_and_die_in_time() {
        let home = Vec3::new(5e5, 6e6, 100.0);
        let mut pool = Particles::new(100, 1);
        for (lifetime, count) in [(0.51, 13), (2.0, 30), (0.21, 9), (1.01, 99)] {
            pool.burst(&Emitter::new(home).with_velocity(Vec3::X, 3.0).with_lifetime(lifetime), count);
        }
        let mut plain: Vec<_> = pool.iter().collect();
        assert_eq!(plain.len(), 100);
        for tick in 0..70 {
            let forces =
                Forces::default().with_gravity(9.81).with_acceleration(Vec3::Y).with_drag(0.3).with_bounce(0.5);
            let forces = forces.with_attraction(home + Vec3::new(9.0, f64::from(tick) / 10.0, 0.0), 4.0);
            pool.step(&forces, Floor::Level(99.0), TICK);
            plain.retain_mut(|Particle { position, velocity, life }| {
                let pull = (forces.target - *position).normalized().unwrap() * 4.0;
                *velocity = (*velocity + (pull + Vec3::new(0.0, 1.0, -9.81)) * TICK) * (-0.3 * TICK).exp();
                *position += *velocity * TICK;
                if position.z < 99.0 {
                    position.z = 99.0;
                    velocity.z *= -0.5;
                }
                *life -= TICK;
                *life > 0.0
            });
            assert_eq!(pool.len(), plain.len());
            assert!(plain.iter().all(|a| pool.iter().any(|b| a.position.distance(b.position) < 1e-4)));
        }
        assert_eq!(pool.len(), 30);
    }

    #[test]
    fn a_fountain_keeps_its_rate_and_bounces_down_a_hill() {
        let hill = Ground::from(HeightGrid::new([-50.0; 2], [100.0; 2], 2, vec![25.0, -25.0, 25.0, -25.0]).unwrap());
        let mut pool = Particles::new(1000, 1);
        let emitter = Emitter::new(Vec3::Z).with_rate(25.0).with_lifetime(9.0);
        for _ in 0..121 {
            pool.emit(&emitter, TICK);
            pool.step(&Forces::default().with_gravity(9.81).with_bounce(0.6), Floor::Ground(&hill), TICK);
            assert!(pool.iter().all(|drop| drop.position.z >= -0.5 * drop.position.x - 1e-5));
        }
        assert_eq!(pool.len(), 50);
        assert!(pool.iter().next().unwrap().position.x > 3.0);
    }
}
