//! One player's seat at a game.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use relief::collide::{Stance, World};

use crate::net::Client;
use crate::snapshot::LONGEST_STALL;
use crate::sparks::Sparks;
use crate::{Game, Input, MovingWorld, NetError, PlayerId, PlayerState, Scene, Server, Snapshot, Spray, TICK};

/// One player's seat at a game: it takes that player's input at any frame rate, and says what to draw.
pub struct Session {
    scene: Arc<Scene>,
    table: Table,
    me: PlayerId,
    shown: Snapshot,
    /// With its movers as they are shown.
    world: MovingWorld,
    sparks: Sparks,
    /// The seconds since the last tick.
    spare: f64,
    seconds: f64,
    /// The buttons pressed in frames that held no tick.
    pressed: Input,
    host: Option<Host>,
}

enum Table {
    /// A game of its own, and how that stood a tick ago.
    Here(Box<Game>, Snapshot),
    There(Box<Client>),
}

/// A server on a thread of its own, so that the host's slow frames do not hold the guests up.
struct Host {
    address: SocketAddr,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// What came of playing a list of inputs on a server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The scene that the server sent.
    pub scene: Arc<Scene>,
    /// Which player it was.
    pub me: PlayerId,
    /// How it stood at its spawn, and then after each input. The last, and about every second one, is the server's
    /// word; those between are predicted from such ones.
    pub track: Vec<Stance>,
    /// The most players that it saw at once, itself included.
    pub most_players: usize,
    /// The last that it heard from the server.
    pub last: Snapshot,
}

impl Session {
    fn new(scene: Arc<Scene>, table: Table, me: PlayerId) -> Self {
        let sparks = Sparks::new(&scene);
        let shown = Snapshot::default();
        let pressed = Input::default();
        let world = MovingWorld::new(&scene);
        let mut session =
            Self { scene, table, me, shown, world, sparks, spare: 0.0, seconds: 0.0, pressed, host: None };
        session.show(0.0);
        session
    }

    fn of(client: Client) -> Self {
        let scene = client.scene.clone();
        let me = client.id;
        Self::new(scene, Table::There(client.into()), me)
    }

    /// A game for one, on this machine.
    pub fn alone(scene: Arc<Scene>) -> Self {
        let mut game = Game::new(scene.clone());
        let me = game.join();
        let earlier = game.snapshot().clone();
        Self::new(scene, Table::Here(game.into(), earlier), me)
    }

    /// A seat at a new [`Server`] that listens at `address` until this session is dropped.
    pub fn host(scene: Arc<Scene>, address: &str, key: Option<&str>) -> Result<Self, NetError> {
        let mut server = Server::bind(scene.clone(), address, key)?;
        let stop = Arc::new(AtomicBool::new(false));
        let address = server.address();
        let stopped = stop.clone();
        let thread = Some(std::thread::spawn(move || server.run(|_| !stopped.load(Ordering::Relaxed))));
        let host = Some(Host { address, stop, thread });
        Ok(Self { host, ..Self::of(Client::join(&address.to_string(), key, Some(scene), &mut |_| true)?) })
    }

    /// A seat at the server at `address`, which sends its scene. It waits for that, every few milliseconds asking
    /// `go_on` and telling it what share has come.
    pub fn join(
        address: &str,
        key: Option<&str>,
        mut go_on: impl FnMut(Option<f64>) -> bool,
    ) -> Result<Self, NetError> {
        Client::join(address, key, None, &mut go_on).map(Self::of)
    }

    /// Joins as [`join`](Self::join) does, plays one of `inputs` each tick in real time, and leaves once the server
    /// has played them all. `go_on` is told how many it has.
    pub fn replay(
        address: &str,
        key: Option<&str>,
        inputs: impl IntoIterator<Item = Input>,
        mut go_on: impl FnMut(usize) -> bool,
    ) -> Result<Replay, NetError> {
        let mut client = Client::join(address, key, None, &mut |_| go_on(0))?;
        let mut inputs = inputs.into_iter().peekable();
        let mut sent = 0;
        let mut most_players = 0;
        let mut last = Instant::now();
        let mut spare = TICK;
        client.keep_track();
        loop {
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64().min(LONGEST_STALL);
            client.receive(seconds)?;
            most_players = client.latest().players.len().max(most_players);
            let played = client.track.as_ref().map_or(0, |track| track.len() - 1);
            if played == sent && inputs.peek().is_none() {
                let track = client.track.take().unwrap_or_default();
                let last = client.latest().clone();
                return Ok(Replay { scene: client.scene.clone(), me: client.id, track, most_players, last });
            } else if !go_on(played) {
                return Err(NetError::Cancelled);
            }
            spare += seconds * client.pace();
            while spare >= TICK {
                spare -= TICK;
                sent += usize::from(inputs.next_if(|&input| client.play(input)).is_some());
            }
            client.send();
            std::thread::sleep(Duration::from_secs_f64((TICK - spare) / client.pace()));
        }
    }

    /// Lets the `seconds` of a frame pass with this input. Of a longer stall only a quarter of a second counts.
    /// It fails only if the server is lost; a server gives up a player that has not called this for ten seconds.
    pub fn advance(&mut self, mut input: Input, seconds: f64) -> Result<(), NetError> {
        let seconds = if seconds > 0.0 { seconds.min(LONGEST_STALL) } else { 0.0 };
        self.seconds += seconds;
        self.spare += match &mut self.table {
            Table::Here(..) => seconds,
            Table::There(client) => client.receive(seconds).map(|()| seconds * client.pace())?,
        };
        let ticks = (self.spare / TICK + 1e-9) as usize;
        self.spare = (self.spare - ticks as f64 * TICK).max(0.0);
        let Input { jump, shoot, restart, .. } = self.pressed;
        input.jump = input.jump || jump;
        input.shoot = input.shoot || shoot;
        input.restart = input.restart || restart;
        self.pressed = if ticks == 0 { input } else { Input::default() };
        match &mut self.table {
            Table::Here(game, earlier) => (0..ticks).for_each(|_| {
                earlier.clone_from(game.snapshot());
                game.control(self.me, input);
                game.step();
            }),
            Table::There(client) if ticks > 0 => {
                (0..ticks).for_each(|_| _ = client.play(input));
                client.send();
            }
            Table::There(_) => {}
        }
        self.show(seconds);
        Ok(())
    }

    fn show(&mut self, seconds: f64) {
        match &self.table {
            Table::Here(game, earlier) => self.shown.blend(earlier, game.snapshot(), self.spare / TICK, &self.scene),
            Table::There(client) => client.show(&mut self.shown, self.spare / TICK),
        }
        self.world.seek(self.shown.seconds);
        self.sparks.step(&self.scene, &self.shown, seconds);
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// What there is to run into, with the movers as they are to be drawn now.
    pub fn world(&self) -> &World {
        self.world.world()
    }

    /// Where the server that it hosts or has joined listens.
    pub fn address(&self) -> Option<SocketAddr> {
        let Table::There(client) = &self.table else { return None };
        Some(self.host.as_ref().map_or(client.server(), |host| host.address))
    }

    /// Everything that moves, as it is to be drawn now: between two ticks, so that it moves smoothly.
    pub fn snapshot(&self) -> &Snapshot {
        &self.shown
    }

    /// This seat's player in that snapshot.
    pub fn me(&self) -> PlayerState {
        self.shown.player(self.me).copied().unwrap_or_default()
    }

    /// The particles to draw.
    pub fn sprays(&self) -> &[Spray] {
        &self.sparks.sprays
    }

    /// The seconds that have passed, to sway things by.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}
