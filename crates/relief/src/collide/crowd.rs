//! Many characters at once, which also keep out of each other.
//!
//! 1. The broad phase finds the pairs that could meet during the step.
//! 2. Each pair gets a separating plane, a fence, and shares the room on its two sides by need.
//! 3. Each character moves and slides on its own, with its fences as further walls.

use rayon::prelude::*;

use super::broad_phase::PairFinder;
use super::character::Character;
use super::mover::Fence;
use super::stance::Intent;
use super::world::World;
use crate::geom::{Sphere, Vec3, closest_between_segments};

/// Easing moves a character by at most this share of its radius in a step. Much more, and a packed crowd jitters.
const EASING: f64 = 0.125;
/// Two are eased apart only if they overlap by more than this share of their radii, which the linear slop never does.
const EASING_THRESHOLD: f64 = 1e-3;
/// The fewest characters that are worth handing to another thread.
const SHARD: usize = 256;

/// Steps characters together. It holds only working memory: the characters are the caller's.
///
/// Between every two that could meet during a step stands an upright plane, which neither may cross. So each moves on
/// its own, on any thread, and they still never walk through or into each other. Two that overlap anyway, because one
/// was put or fell on the other, are eased apart.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    finder: PairFinder,
    spheres: Vec<Sphere>,
    pairs: Vec<[u32; 2]>,
    /// What each wants, with the easing apart.
    velocities: Vec<Vec3>,
    fences: Vec<Vec<Fence>>,
}

impl Crowd {
    /// A crowd that has no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves each character for `seconds` by the intent of the same index; one without an intent stands still.
    /// The result is the same on any number of threads. Returns the sum of their [`tests`](super::StepReport::tests).
    pub fn step(&mut self, world: &World, characters: &mut [Character], intents: &[Intent], seconds: f64) -> u64 {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return 0;
        }
        let intent = |index: usize| intents.get(index).copied().unwrap_or_default();
        self.fence(characters, intent, seconds);
        let each = characters.par_iter_mut().zip(&self.velocities).zip(&self.fences).enumerate().with_min_len(SHARD);
        each.map(|(index, ((character, velocity), fences))| {
            let intent = Intent { velocity: [velocity.x, velocity.y], ..intent(index) };
            u64::from(character.step_within(world, intent, seconds, fences).tests)
        })
        .sum()
    }

    fn fence(&mut self, characters: &[Character], intent: impl Fn(usize) -> Intent, seconds: f64) {
        let wanted = |index: usize| {
            let [x, y] = intent(index).velocity;
            Some(Vec3::new(x, y, 0.0)).filter(|velocity| velocity.length_squared().is_finite()).unwrap_or_default()
        };
        self.velocities.clear();
        self.velocities.resize(characters.len(), Vec3::ZERO);
        self.fences.resize_with(characters.len(), Vec::new);
        self.fences.iter_mut().for_each(Vec::clear);
        self.spheres.clear();
        self.spheres.extend(characters.iter().enumerate().map(|(index, character)| {
            let body = character.body();
            let reach = wanted(index).length() * seconds;
            let across = body.radius * (1.0 + EASING) + reach;
            let up = body.height / 2.0;
            Sphere::new(character.feet() + Vec3::Z * up, (across * across + up * up).sqrt())
        }));
        self.finder.find(&self.spheres, &mut self.pairs);
        for pair in &self.pairs {
            let [i, j] = pair.map(|index| index as usize);
            let (a, b) = (&characters[i], &characters[j]);
            let apart = a.feet() - b.feet();
            let radii = a.body().radius + b.body().radius;
            let level = Vec3 { z: 0.0, ..apart };
            let moves = [wanted(i) * seconds, wanted(j) * seconds];
            let reach = radii * (1.0 + EASING) + moves[0].length() + moves[1].length();
            if level.length_squared() > reach * reach || apart.z >= b.body().height || -apart.z >= a.body().height {
                continue;
            }
            // If their paths miss each other, the plane between the paths hinders neither.
            let [on_a, on_b] = closest_between_segments([level, level + moves[0]], [Vec3::ZERO, moves[1]]);
            let way = if on_a.distance(on_b) >= radii { on_a - on_b } else { level };
            let normal = way.normalized().unwrap_or_else(|| parting(i, j));
            let gap = level.dot(normal) - radii;
            let needs = [(-normal.dot(moves[0])).max(0.0), normal.dot(moves[1]).max(0.0)];
            let room = gap.max(0.0);
            let need = needs[0] + needs[1];
            let rooms = needs.map(|own| if need > room { room * own / need } else { own + (room - need) / 2.0 });
            self.fences[i].push(Fence { normal, room: rooms[0] });
            self.fences[j].push(Fence { normal: -normal, room: rooms[1] });
            if gap < -EASING_THRESHOLD * radii {
                self.velocities[i] -= normal * (gap / 2.0);
                self.velocities[j] += normal * (gap / 2.0);
            }
        }
        for (index, (velocity, character)) in self.velocities.iter_mut().zip(characters).enumerate() {
            let most = EASING * character.body().radius;
            *velocity = wanted(index) + *velocity * (most / velocity.length().max(most) / seconds);
        }
    }
}

/// A level direction in which to part two that stand on the same spot.
fn parting(first: usize, second: usize) -> Vec3 {
    let mut random = crate::random::Random::new((first as u64) << 32 | second as u64);
    Vec3 { z: 0.0, ..random.direction() }.normalized().unwrap_or(Vec3::X)
}
