//! A step of a crowd that finds its way.
//!
//! 1. Each agent follows its path, and a few find a new one.
//! 2. The broad phase gives each the nearest of those who outrank it.
//! 3. Each gives way to those, as they moved in the step before.
//! 4. The characters move as a [`Crowd`], which keeps them out of each other and off drops whatever they chose.

use rayon::prelude::*;

use super::agent::Agent;
use super::avoidance::{Mark, NEIGHBOURS, Wish, give_way};
use super::route::RouteState;
use crate::collide::{Body, Character, Crowd, Intent, PairFinder, World};
use crate::geom::Sphere;

/// The most paths that are found in one step, so that a crowd that gets its goals at once does not stall a frame.
const PLANS_PER_STEP: usize = 32;
/// Each notices others from this many radii, or as far as it goes in that many seconds.
const LEAST_NOTICE: f64 = 2.0;
const NOTICE_SECONDS: f64 = 0.35;
/// The ranks of players and of those without a goal. The others' are the lengths of their paths.
const FIRST_RANK: f64 = -1e9;
const LAST_RANK: f64 = 1e12;
/// The fewest agents that are worth handing to another thread.
const SHARD: usize = 128;

/// Moves characters to their agents' goals. It holds only working memory, and its result is the same on any number
/// of threads.
#[derive(Clone, Debug, Default)]
pub struct Navigator {
    crowd: Crowd,
    finder: PairFinder,
    /// The index from which agents get their turn to plan.
    turn: usize,
    may_plan: Vec<bool>,
    marks: Vec<Mark>,
    spheres: Vec<Sphere>,
    pairs: Vec<[u32; 2]>,
    /// For each, the squared distances and indices of those that it gives way to, the nearest first.
    neighbours: Vec<[(f32, u32); NEIGHBOURS]>,
    intents: Vec<Intent>,
}

impl Navigator {
    /// A navigator that has no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves each character for `seconds` as the agent of the same index chooses. Returns what [`Crowd::step`] does.
    pub fn step(&mut self, world: &World, characters: &mut [Character], agents: &mut [Agent], seconds: f64) -> u64 {
        self.steer(characters, agents, seconds);
        self.crowd.step(world, characters, &self.intents, seconds)
    }

    /// The intents that [`step`](Self::step) would take, for a caller that changes some and steps a [`Crowd`] itself.
    pub fn steer(&mut self, characters: &[Character], agents: &mut [Agent], seconds: f64) -> &mut [Intent] {
        let count = if seconds > 0.0 && seconds.is_finite() { characters.len().min(agents.len()) } else { 0 };
        let agents = &mut agents[..count];
        self.take_turns(agents);
        let each = agents.par_iter_mut().zip(characters).zip(&self.may_plan).enumerate().with_min_len(SHARD);
        let marks = each.map(|(index, ((agent, character), &may_plan))| {
            agent.choose(character, may_plan.then_some((index % 16) as f64 / 16.0), seconds);
            mark_of(agent, character)
        });
        marks.collect_into_vec(&mut self.marks);
        self.find_neighbours(agents);

        let each = agents.par_iter_mut().zip(characters).zip(&self.marks).zip(&self.neighbours).with_min_len(SHARD);
        let intents = each.map(|(((agent, character), own), neighbours)| {
            let others = neighbours.iter().map_while(|&(_, other)| self.marks.get(other as usize));
            let remaining = agent.remaining.unwrap_or(0.0);
            let wish = Wish { velocity: agent.wanted, top_speed: agent.speed, remaining };
            (agent.velocity, agent.lent_rank) = give_way(own, &wish, others, seconds);
            let up = character.body().up;
            Intent::new(up.level(up.native(agent.velocity))).avoiding_drops(!agent.was_driven)
        });
        intents.collect_into_vec(&mut self.intents);
        &mut self.intents
    }

    fn take_turns(&mut self, agents: &[Agent]) {
        self.may_plan.clear();
        self.may_plan.resize(agents.len(), false);
        let first = self.turn.min(agents.len());
        let waiting =
            (first..agents.len()).chain(0..first).filter(|&index| agents[index].state() == RouteState::Planning);
        for index in waiting.take(PLANS_PER_STEP) {
            self.may_plan[index] = true;
            self.turn = index + 1;
        }
    }

    fn find_neighbours(&mut self, agents: &[Agent]) {
        self.spheres.clear();
        self.spheres.extend(self.marks.iter().zip(agents).map(|(mark, agent)| {
            let ahead = NOTICE_SECONDS * agent.speed.max(agent.wanted.length());
            Sphere::new(mark.feet, (mark.radius + ahead).max(LEAST_NOTICE * mark.radius))
        }));
        self.finder.find(&self.spheres, &mut self.pairs);
        self.neighbours.clear();
        self.neighbours.resize(agents.len(), [(f32::INFINITY, u32::MAX); NEIGHBOURS]);
        for &[a, b] in &self.pairs {
            let [first, second] =
                if self.marks[a as usize].rank <= self.marks[b as usize].rank { [a, b] } else { [b, a] };
            let [other, own] = [first, second].map(|index| &self.marks[index as usize]);
            let apart = own.feet - other.feet;
            let is_level = apart.z < other.height && -apart.z < own.height;
            if is_level && own.rank > FIRST_RANK && own.mask & other.layers != 0 {
                let mut entry = ((apart.x * apart.x + apart.y * apart.y) as f32, first);
                for held in &mut self.neighbours[second as usize] {
                    if entry.0 < held.0 {
                        std::mem::swap(held, &mut entry);
                    }
                }
            }
        }
    }
}

fn mark_of(agent: &Agent, character: &Character) -> Mark {
    let Body { radius, height, mask, layers, up, .. } = *character.body();
    let own_rank = agent.remaining.unwrap_or(LAST_RANK).min(agent.lent_rank.unwrap_or(LAST_RANK));
    let rank = if agent.has_right_of_way { FIRST_RANK } else { own_rank };
    let velocity = if agent.has_right_of_way { agent.wanted } else { agent.velocity };
    Mark { feet: up.upright(character.feet()), velocity, radius, height, rank, mask, layers }
}
