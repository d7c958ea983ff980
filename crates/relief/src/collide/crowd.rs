//! Many characters at once, which also keep out of each other.
//!
//! 1. Moving obstacles carry and push each character.
//! 2. The broad phase finds the pairs that could meet during the step.
//! 3. Each pair gets a separating plane, a fence, and shares the room on its two sides by need.
//! 4. Each character moves and slides on its own, with its fences as further walls.

use rayon::prelude::*;

use super::body::Body;
use super::broad_phase::PairFinder;
use super::character::Character;
use super::stance::Intent;
use super::stepper::Fence;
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
/// was put, pushed or fell on the other, are eased apart. A character is stopped only by those on the layers of its
/// [mask](super::Body::mask).
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    finder: PairFinder,
    /// Each one's feet and wanted move, with z up.
    courses: Vec<Course>,
    spheres: Vec<Sphere>,
    pairs: Vec<[u32; 2]>,
    /// What each wants, with the easing apart.
    velocities: Vec<Vec3>,
    fences: Vec<Vec<Fence>>,
}

/// What the fences need to know of a character, kept close together.
#[derive(Clone, Copy, Debug)]
struct Course {
    feet: Vec3,
    velocity: Vec3,
    radius: f64,
    height: f64,
    mask: u32,
    layers: u32,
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
        let each = characters.par_iter_mut().enumerate().with_min_len(SHARD);
        let courses = each.map(|(index, character)| {
            character.begin_step(world, seconds);
            let Body { radius, height, mask, layers, up, .. } = *character.body();
            let velocity = if intent(index).waits { Vec3::ZERO } else { intent(index).upright(up) };
            Course { feet: up.upright(character.feet()), velocity, radius, height, mask, layers }
        });
        courses.collect_into_vec(&mut self.courses);
        self.fence(seconds);
        let each = characters.par_iter_mut().zip(&self.velocities).zip(&self.fences).enumerate().with_min_len(SHARD);
        each.map(|(index, ((character, &velocity), fences))| {
            character.end_step(world, velocity, &intent(index), seconds, fences);
            u64::from(character.report().tests)
        })
        .sum()
    }

    fn fence(&mut self, seconds: f64) {
        self.velocities.clear();
        self.velocities.resize(self.courses.len(), Vec3::ZERO);
        self.fences.resize_with(self.courses.len(), Vec::new);
        self.fences.iter_mut().for_each(Vec::clear);
        self.spheres.clear();
        self.spheres.extend(self.courses.iter().map(|course| {
            let across = course.radius * (1.0 + EASING) + course.velocity.length() * seconds;
            let up = course.height / 2.0;
            Sphere::new(course.feet + Vec3::Z * up, (across * across + up * up).sqrt())
        }));
        self.finder.find(&self.spheres, &mut self.pairs);
        for pair in &self.pairs {
            let [i, j] = pair.map(|index| index as usize);
            let [a, b] = [&self.courses[i], &self.courses[j]];
            let apart = a.feet - b.feet;
            let radii = a.radius + b.radius;
            let level = apart.in_plan();
            let moves = [a.velocity * seconds, b.velocity * seconds];
            let reach = radii * (1.0 + EASING) + moves[0].length() + moves[1].length();
            if level.length_squared() > reach * reach || apart.z >= b.height || -apart.z >= a.height {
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
            let overlap = if gap < -EASING_THRESHOLD * radii { -gap } else { 0.0 };
            for (own, other, normal, room) in [(i, j, normal, rooms[0]), (j, i, -normal, rooms[1])] {
                if self.courses[own].mask & self.courses[other].layers != 0 {
                    self.fences[own].push(Fence { normal, room, other: other as u32 });
                    self.velocities[own] += normal * (overlap / 2.0);
                }
            }
        }
        for (velocity, course) in self.velocities.iter_mut().zip(&self.courses) {
            let most = EASING * course.radius;
            *velocity = course.velocity + *velocity * (most / velocity.length().max(most) / seconds);
        }
    }
}

/// A level direction in which to part two that stand on the same spot.
fn parting(first: usize, second: usize) -> Vec3 {
    let mut random = crate::random::Random::new((first as u64) << 32 | second as u64);
    random.direction().in_plan().normalized().unwrap_or(Vec3::X)
}
