//! A player's view of a server's game.
//!
//! 1. Client-side prediction: its own character moves at once by each input, which is kept until the server plays it.
//! 2. Server reconciliation: each state resets the character, and the inputs still pending are played again.
//! 3. Snapshot interpolation: everything else is shown a little in the past, between two states.
//!
//! Movers follow from the time alone. They are shown at the time that the player's prediction has reached, and those who
//! stand on them are carried there.

use std::collections::VecDeque;
use std::sync::Arc;

use relief::collide::{Character, Crowd, Stance};
use relief::geom::Vec3;

use super::link::{Link, Wait};
use super::message::{self, Chunk, Controls, Personal, Request, State};
use super::{LATEST, NetError, SCENE};
use crate::game::character;
use crate::{Input, MovingWorld, PlayerId, PlayerState, Scene, Snapshot, TICK};

/// By how many ticks the others are shown late: enough that two states in a row can be lost.
const DELAY: f64 = 6.0;
/// The most inputs that may be unconfirmed. Beyond that the player waits for the server.
const AHEAD: usize = 120;
/// With more inputs than this waiting at the server, the client slows down until they have been played.
const BACKLOG: u32 = 6;
/// Its pace meanwhile. Much less, and the player feels it.
const SLOW_PACE: f64 = 0.9;
/// The rate, per second, at which what is shown catches up with a correction.
const CORRECTION_RATE: f64 = 12.0;
/// The clock follows the server's at this rate per second, and jumps if it is more than that many ticks off.
const CLOCK_RATE: f64 = 2.0;
const CLOCK_JUMP: f64 = 30.0;
/// The most states that are kept, should the clock fall behind.
const MOST_STATES: usize = 64;

pub(crate) struct Client {
    pub(super) link: Link,
    pub scene: Arc<Scene>,
    pub id: PlayerId,
    /// The inputs that the server has not been seen to play, each with where it is predicted to lead.
    pending: VecDeque<(Controls, Stance)>,
    /// How many inputs the server has been seen to play, and to have.
    played: u32,
    received: u32,
    /// Where each played input led, for whoever asked to have that kept.
    pub track: Option<Vec<Stance>>,
    /// The player, then those near enough to be in its way.
    bodies: Vec<Character>,
    crowd: Crowd,
    /// At the time that the prediction has reached, and the server's tick then.
    world: MovingWorld,
    tick: u32,
    /// How far the last input moved the player.
    stride: Vec3,
    /// What is left of the server's corrections, which are shown gradually.
    drift: Vec3,
    time_drift: f64,
    aim: [f64; 2],
    /// The latest states, oldest first; never empty once it has joined.
    states: VecDeque<Snapshot>,
    /// The server's tick at which the others are shown.
    clock: f64,
}

impl Client {
    /// Connects, gets the scene unless it is given, and waits for a place in the game.
    pub fn join(
        address: &str,
        key: Option<&str>,
        scene: Option<Arc<Scene>>,
        go_on: &mut dyn FnMut(Option<f64>) -> bool,
    ) -> Result<Self, NetError> {
        let mut wait = Wait::new(go_on);
        let mut link = Link::connect(address, key, &mut wait)?;
        let scene = scene.map_or_else(|| download(&mut link, &mut wait), Ok)?;
        let mut client = Self {
            link,
            bodies: vec![character(scene.body(), Vec3::ZERO)],
            world: MovingWorld::new(&scene),
            tick: 0,
            scene,
            id: PlayerId::default(),
            pending: VecDeque::new(),
            played: 0,
            received: 0,
            track: None,
            crowd: Crowd::new(),
            stride: Vec3::ZERO,
            drift: Vec3::ZERO,
            time_drift: 0.0,
            aim: [0.0; 2],
            states: VecDeque::new(),
            clock: 0.0,
        };
        while client.states.is_empty() {
            client.send();
            client.receive(wait.pause(None)?)?;
        }
        client.drift = Vec3::ZERO;
        client.time_drift = 0.0;
        client.aim[0] = client.latest().player(client.id).map_or(0.0, |me| me.heading);
        Ok(client)
    }

    /// Begins the track, with how the player stands now.
    pub fn keep_track(&mut self) {
        self.track = Some(vec![self.bodies[0].stance()]);
    }

    pub fn server(&self) -> std::net::SocketAddr {
        self.link.server
    }

    pub fn latest(&self) -> &Snapshot {
        &self.states[self.states.len() - 1]
    }

    /// How fast its ticks should follow each other, against real time.
    pub fn pace(&self) -> f64 {
        if self.received.wrapping_sub(self.played) > BACKLOG { SLOW_PACE } else { 1.0 }
    }

    /// Lets `seconds` pass, and takes in the server's states.
    pub fn receive(&mut self, seconds: f64) -> Result<(), NetError> {
        self.link.receive(seconds)?;
        let mut newest = None;
        while let Some(bytes) = self.link.renet.receive_message(LATEST) {
            let (personal, common) = message::decode::<State>(&bytes).ok_or(NetError::Malformed)?;
            if self.states.back().is_none_or(|latest| common.tick > latest.tick) {
                self.states.push_back(common.into_snapshot(self.states.back(), &self.scene));
                newest = Some(personal);
            }
        }
        let decay = (-CORRECTION_RATE * seconds).exp();
        self.drift = self.drift * decay;
        self.time_drift *= decay;
        newest.map(|personal| self.reconcile(personal)).transpose()?;
        if let Some(latest) = self.states.back() {
            self.clock += seconds / TICK;
            let error = f64::from(latest.tick) + 1.0 - DELAY - self.clock;
            self.clock += if error.abs() > CLOCK_JUMP { error } else { error * (CLOCK_RATE * seconds).min(1.0) };
        }
        while self.states.len() > MOST_STATES
            || self.states.get(1).is_some_and(|next| f64::from(next.tick) <= self.clock)
        {
            self.states.pop_front();
        }
        Ok(())
    }

    /// Starts again from where the server has the player, and plays the later inputs on top.
    fn reconcile(&mut self, personal: Personal) -> Result<(), NetError> {
        let confirmed = personal.played.wrapping_sub(self.played) as usize;
        if confirmed > self.pending.len() {
            return Err(NetError::Malformed);
        }
        self.id = PlayerId(personal.id);
        self.played = personal.played;
        self.received = personal.received;
        let predicted = self.bodies[0].feet();
        let reached = self.latest().seconds_at(self.tick);
        self.tick = self.latest().tick;
        self.bodies[0].set_stance(personal.stance());
        if let Some(last) = confirmed.checked_sub(1) {
            self.pending[last].1 = self.bodies[0].stance();
        }
        let done = self.pending.drain(..confirmed).map(|(_, stance)| stance);
        match &mut self.track {
            Some(track) => track.extend(done),
            None => drop(done),
        }
        for index in 0..self.pending.len() {
            self.pending[index].1 = self.predict(self.pending[index].0);
        }
        let correction = predicted - self.bodies[0].feet();
        // Beside another, whose place comes rounded, a tiny one recurs with every state. Those must not add up.
        if correction.length() > self.scene.body().radius / 100.0 {
            self.drift += correction;
        }
        self.time_drift += reached - self.latest().seconds_at(self.tick);
        // That far is no error but a new round, or a fall off the world.
        if self.time_drift.abs() > CLOCK_JUMP * TICK {
            self.time_drift = 0.0;
        }
        if self.drift.length() > self.scene.body().height {
            self.drift = Vec3::ZERO;
        }
        Ok(())
    }

    /// Steps the player, among the others as they last stood.
    fn predict(&mut self, controls: Controls) -> Stance {
        let scene = &self.scene;
        let latest = &self.states[self.states.len() - 1];
        let before = self.bodies[0].feet();
        let now = latest.seconds_at(self.tick);
        let carried = |riding, feet| scene.carried(riding, feet, [latest.seconds, now]);
        let players = latest.players.iter().filter(|other| other.id != self.id);
        let players = players.map(|other| (carried(other.riding, other.feet), scene.body()));
        let creatures = latest.creatures.iter().zip(&scene.creatures).filter(|(state, _)| state.alive);
        let reach = scene.body().height + scene.speed() * TICK;
        let others =
            players.chain(creatures.map(|(state, creature)| (carried(state.riding, state.feet), creature.body)));
        self.bodies.truncate(1);
        let near = others.filter(|(feet, body)| feet.distance(before) < reach + body.height);
        self.bodies.extend(near.filter_map(|(feet, body)| Character::new(body, feet).ok()));
        let intent = Input::from(controls).lawful(scene.speed()).intent();
        self.world.advance_from(now, TICK, |world, seconds, is_first| {
            self.crowd.step(world, &mut self.bodies, &[intent.with_jump(intent.jump && is_first)], seconds);
        });
        self.tick = self.tick.wrapping_add(1);
        self.stride = self.bodies[0].feet() - before;
        self.bodies[0].stance()
    }

    /// Plays one tick's input at once and keeps it for the server. Returns `false`, and does not, if too many wait.
    pub fn play(&mut self, input: Input) -> bool {
        if self.pending.len() >= AHEAD {
            self.stride = Vec3::ZERO;
            return false;
        }
        let input = Input { seen: Some(self.clock.round() as u32), ..input.lawful(self.scene.speed()) };
        let stance = self.predict(input.into());
        self.pending.push_back((input.into(), stance));
        self.aim = [input.heading, input.pitch];
        true
    }

    /// Sends the inputs that the server may not have. Each goes out again and again, so a loss costs one tick.
    pub fn send(&mut self) {
        let unsent = self.pending.iter().skip(self.received.wrapping_sub(self.played) as usize);
        let inputs = unsent.take(message::MOST_INPUTS).map(|&(controls, _)| controls).collect();
        self.link.send(message::encode(&Request::Play { first: self.received, inputs }));
    }

    /// Makes `shown` the moment to draw, `share` of the way through the player's last tick.
    pub fn show(&self, shown: &mut Snapshot, share: f64) {
        let earlier = &self.states[0];
        let later = self.states.get(1).unwrap_or(&self.states[0]);
        let between = (self.clock - f64::from(earlier.tick)) / f64::from(later.tick - earlier.tick).max(1.0);
        shown.blend(earlier, later, between.clamp(0.0, 1.0), &self.scene);
        let reached = self.latest().seconds_at(self.tick);
        shown.carry_to((reached - TICK * (1.0 - share) + self.time_drift).max(0.0), &self.scene);
        let body = &self.bodies[0];
        let riding = self.world.mover_under(body);
        let [heading, pitch] = self.aim;
        let feet = body.feet() - self.stride * (1.0 - share) + self.drift;
        let score = self.latest().player(self.id).map_or(0, |me| me.score);
        shown.players.retain(|player| player.id != self.id);
        let place = shown.players.partition_point(|player| player.id < self.id);
        shown.players.insert(
            place,
            PlayerState { id: self.id, feet, heading, pitch, grounded: body.is_grounded(), score, riding },
        );
    }
}

fn download(link: &mut Link, wait: &mut Wait) -> Result<Arc<Scene>, NetError> {
    let mut packed = Vec::new();
    let mut total = None;
    while total.is_none_or(|total| packed.len() < total) {
        link.send(message::encode(&Request::Scene));
        link.receive(wait.pause(total.map(|total| packed.len() as f64 / total as f64))?)?;
        while let Some(bytes) = link.renet.receive_message(SCENE) {
            let chunk = message::decode::<Chunk>(&bytes).ok_or(NetError::Malformed)?;
            packed.extend_from_slice(chunk.bytes);
            total = Some(chunk.total as usize);
        }
        if total.is_some_and(|total| total > Scene::MOST_PACKED) {
            return Err(NetError::SceneTooLarge);
        }
    }
    // A large scene takes longer to build than the server would wait in silence.
    std::thread::scope(|scope| {
        let building = scope.spawn(|| Scene::unpack(&packed));
        while !building.is_finished() {
            link.send(message::encode(&Request::Scene));
            link.receive(wait.pause(Some(1.0))?)?;
        }
        Ok(Arc::new(building.join().map_err(|_| NetError::Malformed)??))
    })
}
