//! The rules of the world, at a fixed time step.

use std::collections::VecDeque;
use std::sync::Arc;

use relief::collide::{Body, Character, Crowd, Intent, Stance, Volume, World};
use relief::geom::Vec3;
use relief::nav::{Agent, NavMesh, Navigator};

use crate::minds::{self, Mind};
use crate::snapshot::turn_between;
use crate::{CreatureState, Input, MovingWorld, PlayerId, PlayerState, Scene, Shot, Snapshot, TICK};

/// Ticks between one player's shots.
const RELOAD: u32 = 12;
/// Ticks between restarts, so that a held key counts once.
const RESTART_PAUSE: u32 = 60;
/// Lag compensation: the most ticks by which the creatures are rewound for a distant player's shot.
const REWIND: usize = 30;
/// The kill plane lies this many body heights below the world, so that a fall is seen before it ends.
const ABYSS: f64 = 20.0;
/// How many body heights a shot carries.
const SHOT_RANGE: f64 = 200.0;
/// Below this share of its top speed a creature keeps its heading, since its direction is then mostly jitter.
const TURNING_SPEED: f64 = 0.02;
/// The most degrees that a creature turns in a tick: a full turn a second.
const TURN_RATE: f64 = 6.0;

struct Seat {
    /// Which of the scene's spawns is its own.
    spawn: usize,
    input: Input,
    /// Whether it sits this tick out, because its input is late.
    waiting: bool,
    reloaded_at: u32,
}

/// Players and creatures in a scene, stepped 60 times a second. The same inputs give the same game.
pub struct Game {
    scene: Arc<Scene>,
    world: MovingWorld,
    now: Snapshot,
    /// One for each of `now.players`.
    seats: Vec<Seat>,
    /// One of each for every creature.
    minds: Vec<Mind>,
    meshes: Vec<Option<Arc<NavMesh>>>,
    /// Those of the living creatures, in order, then those of the players.
    bodies: Vec<Character>,
    agents: Vec<Agent>,
    navigator: Navigator,
    crowd: Crowd,
    /// Where the creatures stood at the latest ticks, newest first.
    past: VecDeque<Vec<Vec3>>,
    joined: u32,
    next_restart: u32,
}

/// A character of a body and a place that the scene has checked.
pub(crate) fn character(body: Body, feet: Vec3) -> Character {
    Character::new(body, feet).expect("a scene holds only sound bodies and finite places")
}

/// Below this height a character has fallen off the world.
pub(crate) fn abyss(scene: &Scene) -> f64 {
    scene.world().bounds().min.z - ABYSS * scene.body().height
}

impl Game {
    /// A game with the creatures at their starts and no players. It makes their navigation meshes, which takes a moment.
    pub fn new(scene: Arc<Scene>) -> Self {
        let mut game = Self {
            world: MovingWorld::new(&scene),
            meshes: minds::meshes(&scene),
            scene,
            now: Snapshot::default(),
            seats: Vec::new(),
            minds: Vec::new(),
            bodies: Vec::new(),
            agents: Vec::new(),
            navigator: Navigator::new(),
            crowd: Crowd::new(),
            past: VecDeque::new(),
            joined: 0,
            next_restart: 0,
        };
        game.reset();
        game
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// What there is to run into now.
    pub fn world(&self) -> &World {
        self.world.world()
    }

    /// Where everything is now.
    pub fn snapshot(&self) -> &Snapshot {
        &self.now
    }

    /// Adds a player at the next spawn in turn.
    pub fn join(&mut self) -> PlayerId {
        let spawn = self.joined as usize % self.scene.spawns().len();
        self.joined += 1;
        self.now.players.push(PlayerState { id: PlayerId(self.joined), ..PlayerState::default() });
        self.seats.push(Seat { spawn, input: Input::default(), waiting: false, reloaded_at: 0 });
        self.enter(self.seats.len() - 1);
        PlayerId(self.joined)
    }

    /// Removes a player, if it is there.
    pub fn leave(&mut self, id: PlayerId) {
        if let Some(seat) = self.seat_of(id) {
            self.agents.remove(self.first_player() + seat);
            self.bodies.remove(self.first_player() + seat);
            self.seats.remove(seat);
            self.now.players.remove(seat);
        }
    }

    /// Says what a player does during the next step. Without that it stands still.
    pub fn control(&mut self, id: PlayerId, input: Input) {
        if let Some(seat) = self.seat_of(id) {
            self.seats[seat].input = input.lawful(self.scene.speed());
        }
    }

    /// Has a player sit out the next step, even in mid-air, so that its inputs give the same track however late.
    /// Movers still carry and push it.
    pub(crate) fn hold(&mut self, id: PlayerId) {
        self.seat_of(id).into_iter().for_each(|seat| self.seats[seat].waiting = true);
    }

    pub(crate) fn stance(&self, id: PlayerId) -> Option<Stance> {
        Some(self.bodies[self.first_player() + self.seat_of(id)?].stance())
    }

    /// Begins a new round: everyone and every mover back at the start, all creatures alive, and no points.
    pub fn restart(&mut self) {
        self.now.round = self.now.round.wrapping_add(1);
        self.next_restart = self.now.tick.saturating_add(RESTART_PAUSE);
        self.reset();
    }

    /// Takes one step of [`TICK`] seconds.
    pub fn step(&mut self) {
        if self.now.tick >= self.next_restart && self.seats.iter().any(|seat| seat.input.restart) {
            self.restart();
        }
        let tick = self.now.tick.wrapping_add(1);
        self.now.shots.retain(|shot| tick.wrapping_sub(shot.tick) < RELOAD);
        for seat in 0..self.seats.len() {
            if self.scene.shoots() && self.seats[seat].input.shoot && tick >= self.seats[seat].reloaded_at {
                self.seats[seat].reloaded_at = tick.saturating_add(RELOAD);
                self.shoot(seat, tick);
            }
        }
        self.think();
        self.act();
        self.now.tick = tick;
        self.now.seconds = self.now.seconds_at(tick);
        self.record();
    }

    fn seat_of(&self, id: PlayerId) -> Option<usize> {
        self.now.players.binary_search_by_key(&id, |player| player.id).ok()
    }

    fn first_player(&self) -> usize {
        self.bodies.len() - self.seats.len()
    }

    fn reset(&mut self) {
        let creatures = &self.scene.creatures;
        self.now.creatures = creatures
            .iter()
            .map(|c| CreatureState { feet: c.start, heading: 0.0, alive: true, riding: None })
            .collect();
        self.bodies = creatures.iter().map(|creature| character(creature.body, creature.start)).collect();
        self.agents = creatures.iter().map(|creature| Agent::new(creature.speed)).collect();
        self.now.began = self.now.tick;
        self.now.seconds = 0.0;
        self.world.seek(0.0);
        self.minds = vec![Mind::default(); creatures.len()];
        self.now.shots.clear();
        self.past.clear();
        (0..self.seats.len()).for_each(|seat| self.enter(seat));
    }

    /// Gives the player in `seat`, which is the first without one, a body at its spawn.
    fn enter(&mut self, seat: usize) {
        let spawn = self.scene.spawns()[self.seats[seat].spawn];
        let mut body = character(self.scene.body(), spawn.position);
        body.step(self.world.world(), Intent::default(), 0.0);
        let id = self.now.players[seat].id;
        let feet = body.feet();
        let grounded = body.is_grounded();
        self.now.players[seat] = PlayerState { id, feet, heading: spawn.heading, grounded, ..PlayerState::default() };
        self.seats[seat].input.heading = spawn.heading;
        self.bodies.push(body);
        self.agents.push(Agent::player());
    }

    fn shoot(&mut self, seat: usize, tick: u32) {
        let input = self.seats[seat].input;
        let player = &mut self.now.players[seat];
        let (north, east) = input.heading.to_radians().sin_cos();
        let (up, level) = input.pitch.to_radians().sin_cos();
        let eye = player.feet + Vec3::Z * self.scene.eye_height();
        let aim = Vec3::new(east * level, north * level, up);
        let range = SHOT_RANGE * self.scene.body().height;
        let wall = self.world.world().cast_ray(eye, aim, range, Scene::SOLID).map_or(range, |found| found.hit.share);
        let lag = input.seen.map_or(0, |seen| self.now.tick.saturating_sub(seen) as usize);
        let seen = self.past.get(lag).or(self.past.back());
        let living = self.now.creatures.iter().enumerate().filter(|(_, state)| state.alive);
        let hits = living.enumerate().filter_map(|(body, (index, state))| {
            let feet = seen.map_or(state.feet, |feet| feet[index]);
            let hit = Volume::from(self.scene.creatures[index].body.capsule(feet)).cast_ray(eye, aim, wall)?;
            Some((hit.share, body, index))
        });
        let first = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        self.now.shots.push(Shot { by: player.id, tick, to: eye + aim * first.map_or(wall, |first| first.0) });
        if let Some((_, body, index)) = first {
            player.score = player.score.saturating_add(self.scene.creatures[index].points.into());
            self.now.creatures[index].alive = false;
            self.bodies.remove(body);
            self.agents.remove(body);
        }
    }

    /// Tells the agents what the creatures and the players want.
    fn think(&mut self) {
        let first_player = self.first_player();
        let living = (0..self.minds.len()).filter(|&index| self.now.creatures[index].alive);
        for (index, agent) in living.zip(&mut self.agents) {
            let creature = &self.scene.creatures[index];
            let feet = self.now.creatures[index].feet;
            let mesh = self.meshes[index].as_ref();
            if creature.waypoints.is_empty() {
                let tick = self.now.tick.wrapping_add(index as u32);
                self.minds[index].pursue(creature, (feet, tick), &self.now.players, mesh, agent);
            } else {
                self.minds[index].patrol(creature, feet, mesh, agent);
            }
        }
        for (agent, seat) in self.agents[first_player..].iter_mut().zip(&self.seats) {
            agent.drive(seat.input.velocity);
        }
    }

    /// Moves the movers and the bodies.
    fn act(&mut self) {
        let first_player = self.first_player();
        let intents = self.navigator.steer(&self.bodies, &mut self.agents, TICK);
        for (intent, seat) in intents[first_player..].iter_mut().zip(&self.seats) {
            *intent = if seat.waiting { Intent::waiting() } else { seat.input.intent() };
        }
        self.world.advance_from(self.now.seconds, TICK, |world, seconds, _| {
            self.crowd.step(world, &mut self.bodies, intents, seconds);
            intents.iter_mut().for_each(|intent| intent.jump = false);
        });
    }

    /// Brings `now` up to date with the bodies, and puts back whoever fell off the world.
    fn record(&mut self) {
        let abyss = abyss(&self.scene);
        let mut bodies = self.bodies.iter_mut();
        let creatures = self.now.creatures.iter_mut().zip(&self.scene.creatures).zip(&mut self.minds);
        for (((state, creature), mind), body) in creatures.filter(|((state, _), _)| state.alive).zip(&mut bodies) {
            if body.feet().z < abyss {
                body.set_stance(Stance::at(creature.start));
            }
            mind.moved(body.feet() - state.feet);
            if mind.velocity.length() > TURNING_SPEED * creature.speed {
                let turn = turn_between(state.heading, mind.velocity.y.atan2(mind.velocity.x).to_degrees());
                state.heading = (state.heading + turn.clamp(-TURN_RATE, TURN_RATE)).rem_euclid(360.0);
            }
            state.feet = body.feet();
            state.riding = self.world.mover_under(body);
        }
        for ((player, seat), body) in self.now.players.iter_mut().zip(&mut self.seats).zip(bodies) {
            if body.feet().z < abyss {
                body.set_stance(Stance::at(self.scene.spawns()[seat.spawn].position));
            }
            let Input { heading, pitch, .. } = seat.input;
            *player = PlayerState { feet: body.feet(), grounded: body.is_grounded(), heading, pitch, ..*player };
            player.riding = self.world.mover_under(body);
            seat.input = Input { heading, pitch, ..Input::default() };
            seat.waiting = false;
        }
        let mut latest = if self.past.len() > REWIND { self.past.pop_back().unwrap_or_default() } else { Vec::new() };
        latest.clear();
        latest.extend(self.now.creatures.iter().map(|state| state.feet));
        self.past.push_front(latest);
    }
}
