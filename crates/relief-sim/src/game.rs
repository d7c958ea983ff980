//! The rules of the world, at a fixed time step.

use std::collections::VecDeque;
use std::sync::Arc;

use relief::collide::{Body, Character, Crowd, Intent, Stance, Volume};
use relief::geom::{Capsule, Sphere, Vec3};

use crate::snapshot::turn_between;
use crate::{CreatureState, PlayerId, PlayerState, Scene, Shot, Snapshot, TICK};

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
/// A creature that makes less than this share of its way for that many ticks is stuck, and tries its next waypoint.
const STUCK_PROGRESS: f64 = 0.1;
const STUCK_TICKS: u32 = 90;
/// Below this share of its top speed a creature keeps its heading, since its direction is then mostly jitter.
const TURNING_SPEED: f64 = 0.02;
/// The most degrees that a creature turns in a tick: a full turn a second.
const TURN_RATE: f64 = 6.0;

/// What a player does during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The wanted velocity along x and y. It is cut down to the scene's top speed.
    pub velocity: [f64; 2],
    /// The way it faces and aims, in degrees counter-clockwise from x.
    pub heading: f64,
    /// How far up it aims, in degrees.
    pub pitch: f64,
    /// To jump, if it is on the ground.
    pub jump: bool,
    /// To shoot from its eyes. Held, that is five shots a second.
    pub shoot: bool,
    /// To begin a new round for everyone.
    pub restart: bool,
    /// The tick that the player saw while aiming, if it is not the present one.
    pub(crate) seen: Option<u32>,
}

impl Input {
    /// To move at this velocity and face that way.
    pub fn moving(velocity: [f64; 2]) -> Self {
        Self { velocity, heading: velocity[1].atan2(velocity[0]).to_degrees(), ..Self::default() }
    }

    /// What the rules allow of it.
    pub(crate) fn lawful(self, top_speed: f64) -> Self {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let [x, y] = self.velocity.map(finite);
        let share = (top_speed / x.hypot(y)).min(1.0);
        let heading = finite(self.heading).rem_euclid(360.0);
        let pitch = finite(self.pitch).clamp(-90.0, 90.0);
        Self { velocity: [x * share, y * share], heading, pitch, ..self }
    }

    pub(crate) fn intent(&self) -> Intent {
        Intent::new(self.velocity).with_jump(self.jump)
    }
}

struct Seat {
    /// Which of the scene's spawns is its own.
    spawn: usize,
    input: Input,
    /// Whether it sits this tick out, because its input is late.
    waiting: bool,
    reloaded_at: u32,
}

#[derive(Clone, Copy, Default)]
struct Mind {
    velocity: Vec3,
    waypoint: usize,
    /// Ticks in a row without headway.
    stuck: u32,
}

/// Players and creatures in a scene, stepped 60 times a second. The same inputs give the same game.
pub struct Game {
    scene: Arc<Scene>,
    now: Snapshot,
    /// One for each of `now.players`.
    seats: Vec<Seat>,
    minds: Vec<Mind>,
    /// Those of the living creatures, in order, then those of the players.
    bodies: Vec<Character>,
    intents: Vec<Intent>,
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
    /// A game with the creatures at their starts and no players.
    pub fn new(scene: Arc<Scene>) -> Self {
        let mut game = Self {
            scene,
            now: Snapshot::default(),
            seats: Vec::new(),
            minds: Vec::new(),
            bodies: Vec::new(),
            intents: Vec::new(),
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
    pub(crate) fn hold(&mut self, id: PlayerId) {
        self.seat_of(id).into_iter().for_each(|seat| self.seats[seat].waiting = true);
    }

    pub(crate) fn stance(&self, id: PlayerId) -> Option<Stance> {
        Some(self.bodies[self.first_player() + self.seat_of(id)?].stance())
    }

    /// Begins a new round: everyone back at the start, all creatures alive, and no points.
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
        let first = self.first_player();
        let held: Vec<_> = (first..)
            .zip(&self.seats)
            .filter(|(_, seat)| seat.waiting)
            .map(|(body, _)| (body, self.bodies[body].stance()))
            .collect();
        self.crowd.step(self.scene.world(), &mut self.bodies, &self.intents, TICK);
        held.into_iter().for_each(|(body, stance)| self.bodies[body].set_stance(stance));
        self.now.tick = tick;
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
        self.now.creatures =
            creatures.iter().map(|c| CreatureState { feet: c.start, heading: 0.0, alive: true }).collect();
        self.bodies = creatures.iter().map(|creature| character(creature.body, creature.start)).collect();
        self.minds = vec![Mind::default(); creatures.len()];
        self.now.shots.clear();
        self.past.clear();
        (0..self.seats.len()).for_each(|seat| self.enter(seat));
    }

    /// Gives the player in `seat`, which is the first without one, a body at its spawn.
    fn enter(&mut self, seat: usize) {
        let spawn = self.scene.spawns()[self.seats[seat].spawn];
        let mut body = character(self.scene.body(), spawn.position);
        body.step(self.scene.world(), Intent::default(), 0.0);
        let id = self.now.players[seat].id;
        let feet = body.feet();
        let grounded = body.is_grounded();
        self.now.players[seat] = PlayerState { id, feet, heading: spawn.heading, pitch: 0.0, grounded, score: 0 };
        self.seats[seat].input.heading = spawn.heading;
        self.bodies.push(body);
    }

    fn shoot(&mut self, seat: usize, tick: u32) {
        let input = self.seats[seat].input;
        let player = &mut self.now.players[seat];
        let (north, east) = input.heading.to_radians().sin_cos();
        let (up, level) = input.pitch.to_radians().sin_cos();
        let eye = player.feet + Vec3::Z * self.scene.eye_height();
        let aim = Vec3::new(east * level, north * level, up);
        let range = SHOT_RANGE * self.scene.body().height;
        let wall = self.scene.world().cast_ray(eye, aim, range, Scene::SOLID).map_or(range, |found| found.hit.share);
        let lag = input.seen.map_or(0, |seen| self.now.tick.saturating_sub(seen) as usize);
        let seen = self.past.get(lag).or(self.past.back());
        let living = self.now.creatures.iter().enumerate().filter(|(_, state)| state.alive);
        let hits = living.enumerate().filter_map(|(body, (index, state))| {
            let feet = seen.map_or(state.feet, |feet| feet[index]);
            let Body { radius, height, .. } = self.scene.creatures[index].body;
            // A ray into a capsule is that capsule going the other way into a point.
            let hit =
                Volume::from(Sphere::new(eye, 0.0)).sweep(Capsule::standing(feet, radius, height), aim * -wall)?;
            Some((hit.share * wall, body, index))
        });
        let first = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        self.now.shots.push(Shot { by: player.id, tick, to: eye + aim * first.map_or(wall, |first| first.0) });
        if let Some((_, body, index)) = first {
            player.score = player.score.saturating_add(self.scene.creatures[index].points.into());
            self.now.creatures[index].alive = false;
            self.bodies.remove(body);
        }
    }

    /// Fills `intents`.
    fn think(&mut self) {
        self.intents.clear();
        let creatures = self.now.creatures.iter().zip(&self.scene.creatures).zip(&mut self.minds);
        for ((state, creature), mind) in creatures.filter(|((state, _), _)| state.alive) {
            let toward = |goal: Vec3| Vec3 { z: 0.0, ..goal - state.feet };
            if let Some(&goal) = creature.waypoints.get(mind.waypoint) {
                if toward(goal).length() <= creature.speed * TICK || mind.stuck > STUCK_TICKS {
                    mind.waypoint = (mind.waypoint + 1) % creature.waypoints.len();
                    mind.stuck = 0;
                }
                mind.velocity = toward(creature.waypoints[mind.waypoint]) / TICK;
            } else {
                let ways = self.now.players.iter().map(|player| toward(player.feet));
                let nearest = ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                let pull = nearest.filter(|way| way.length() <= creature.sight).and_then(Vec3::normalized);
                mind.velocity += pull.unwrap_or_default() * (creature.attraction * TICK);
                mind.velocity = mind.velocity / (1.0 + creature.drag * TICK);
            }
            mind.velocity = mind.velocity * (creature.speed / mind.velocity.length()).min(1.0);
            self.intents.push(Intent::new([mind.velocity.x, mind.velocity.y]));
        }
        self.intents.extend(self.seats.iter().map(|seat| seat.input.intent()));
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
            let wanted = mind.velocity * TICK;
            let moved = body.feet() - state.feet;
            mind.stuck = if moved.dot(wanted) < STUCK_PROGRESS * wanted.length_squared() {
                mind.stuck.saturating_add(1)
            } else {
                0
            };
            if mind.velocity.length() > TURNING_SPEED * creature.speed {
                let turn = turn_between(state.heading, wanted.y.atan2(wanted.x).to_degrees());
                state.heading = (state.heading + turn.clamp(-TURN_RATE, TURN_RATE)).rem_euclid(360.0);
            }
            state.feet = body.feet();
        }
        for ((player, seat), body) in self.now.players.iter_mut().zip(&mut self.seats).zip(bodies) {
            if body.feet().z < abyss {
                body.set_stance(Stance::at(self.scene.spawns()[seat.spawn].position));
            }
            let Input { heading, pitch, .. } = seat.input;
            *player = PlayerState { feet: body.feet(), grounded: body.is_grounded(), heading, pitch, ..*player };
            seat.input = Input { heading, pitch, ..Input::default() };
            seat.waiting = false;
        }
        let mut latest = if self.past.len() > REWIND { self.past.pop_back().unwrap_or_default() } else { Vec::new() };
        latest.clear();
        latest.extend(self.now.creatures.iter().map(|state| state.feet));
        self.past.push_front(latest);
    }
}
