//! `relief serve` and those who join it, on loopback.

mod relay;

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use relay::Relay;
use relief::geom::Vec3;
use relief_sim::{Input, Scene, Server, Session, TICK};
use serde_json::Value;

const SCENE: &str = "[terrain]\nfile = 'ground.asc'\n\
    [outdoors]\nboxes = [{ min = [5, -20, -5], max = [6, 20, 9] }]\n\
    [[spawn]]\nposition = [0, -2]\n[[spawn]]\nposition = [0, 2]\n[[spawn]]\nposition = [0, 6]\n";

/// A folder with the scene, on ground too rough to compress into one datagram, and moves that run into its wall.
fn level() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut random = relief::random::Random::new(1);
    let heights: String = (0..81 * 81).map(|_| format!("{} ", random.between(0.0, 0.05))).collect();
    let ground = format!("ncols 81\nnrows 81\nxllcenter -20\nyllcenter -20\ncellsize 0.5\n{heights}");
    let moves: String = (0..150).map(|tick| format!("{TICK},3,0.5,{}\n", u8::from(tick == 20))).collect();
    for (name, text) in [("ground.asc", &*ground), ("scene.toml", SCENE), ("moves.csv", &moves)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// A process that ends with its test.
struct Running(Child);

impl Running {
    fn start(folder: &Path, key: &str, arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
        command.args(arguments.split(' ')).arg("--json").env("RELIEF_KEY", key).current_dir(folder);
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// A server, and the address that it took.
    fn server(folder: &Path) -> (Self, SocketAddr) {
        let mut server = Self::start(folder, "open sesame", "serve scene.toml --listen 127.0.0.1:0 --idle-exit 6");
        let mut line = String::new();
        BufReader::new(server.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        (server, line.trim().strip_prefix("listening: ").expect(&line).parse().unwrap())
    }

    fn result(mut self) -> Value {
        let status = self.0.wait().unwrap();
        let text = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        assert!(status.success(), "{:?}", std::io::read_to_string(self.0.stderr.take().unwrap()));
        serde_json::from_str(&text).unwrap()
    }

    fn refusal(mut self) -> String {
        assert_eq!(self.0.wait().unwrap().code(), Some(2));
        std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn place(value: &Value) -> Vec3 {
    serde_json::from_value::<[f64; 3]>(value.clone()).unwrap().into()
}

#[test]
fn processes_end_in_agreement_on_a_good_line_and_on_bad_ones() {
    let folder = level();
    let start = Instant::now();
    let (server, address) = Running::server(folder.path());
    let mut relays = [1, 2].map(|seed| Relay::to(address, seed));
    let join = |to: &str, key| Running::start(folder.path(), key, &format!("walk --join {to} --moves moves.csv"));
    assert!(join(&address.to_string(), "wrong").refusal().contains("refused the key"));
    let mut players =
        [relays[0].address(), relays[1].address(), address.to_string()].map(|to| join(&to, "open sesame"));
    while players.iter_mut().any(|player| player.0.try_wait().unwrap().is_none()) {
        relays.iter_mut().for_each(|relay| relay.pass(start.elapsed().as_secs_f64()));
        std::thread::sleep(Duration::from_millis(3));
    }
    // Their farewells are still on the way.
    for seconds in [1e6, 2e6] {
        relays.iter_mut().for_each(|relay| relay.pass(seconds));
    }
    let players = players.map(Running::result);
    let served = server.result();
    assert!(relays.iter().all(|relay| relay.lost > 5));

    // Each ends where the server has it, which is where it ends alone.
    let positions: Vec<_> = served["positions"].as_array().unwrap().iter().map(place).collect();
    let is_served = |player: &Value| positions.iter().any(|feet| feet.distance(place(&player["position"])) < 1e-4);
    assert!(players.iter().all(is_served), "{players:?} {served}");
    assert!(positions.len() == 3 && players.iter().any(|player| player["players"].as_u64() > Some(1)));
    let alone = Running::start(folder.path(), "", "walk scene.toml --moves moves.csv").result();
    assert!(place(&alone["position"]).distance(positions[0]) < 1e-3);
    assert!(positions.iter().all(|feet| (feet.x - 4.7).abs() < 1e-3));
}

#[test]
fn a_silent_server_and_an_open_door_are_refused() {
    let (folder, silent) = (level(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let join = format!("walk --join {} --moves moves.csv -o track.csv", silent.local_addr().unwrap());
    assert!(Running::start(folder.path(), "", &join).refusal().contains("no answer"));
    assert!(!folder.path().join("track.csv").exists());
    // It is refused before any socket is made.
    assert!(Running::start(folder.path(), "", "serve scene.toml --listen 0.0.0.0:0").refusal().contains("needs a key"));
}

/// A server and its players, each behind a relay, on a clock of their own.
struct Table {
    server: Server,
    relays: Vec<Relay>,
    players: Vec<Session>,
}

impl Table {
    fn tick(&mut self, input: impl Fn(usize) -> Input) {
        self.players.iter_mut().enumerate().for_each(|(nth, player)| player.advance(input(nth), TICK).unwrap());
        self.server.tick();
        let seconds = f64::from(self.server.game().snapshot().tick) * TICK;
        self.relays.iter_mut().for_each(|relay| relay.pass(seconds));
    }

    fn seat(&mut self) {
        let relay = Relay::to(self.server.address(), self.relays.len() as u64);
        let address = relay.address();
        self.relays.push(relay);
        let joined = Session::join(&address, Some("key"), |_| {
            self.tick(|_| Input::default());
            true
        });
        self.players.push(joined.unwrap());
    }
}

#[test]
fn on_a_bad_line_one_moves_at_once_others_move_smoothly_and_all_agree() {
    let scene = Scene::open(level().path().join("scene.toml")).unwrap();
    let server = Server::bind(scene.into(), "127.0.0.1:0", Some("key")).unwrap();
    let mut table = Table { server, relays: Vec::new(), players: Vec::new() };
    (0..2).for_each(|_| table.seat());
    (0..60).for_each(|_| table.tick(|_| Input::default()));

    let runner = table.players[0].me().id;
    let mut own = Vec::new();
    let mut seen = Vec::new();
    for _ in 0..180 {
        table.tick(|nth| Input::moving([if nth == 0 { -3.0 } else { 0.0 }, 0.0]));
        own.push(table.players[0].me().feet.x);
        seen.push(table.players[1].snapshot().player(runner).unwrap().feet.x);
    }
    let strides = |track: &[f64]| track.windows(2).map(|pair| (pair[0] - pair[1]) / (3.0 * TICK)).collect::<Vec<_>>();
    assert!(strides(&own[1..]).iter().all(|stride| (0.85..1.15).contains(stride)), "{:?}", strides(&own));
    let even = strides(&seen[40..]).into_iter().filter(|stride| (0.4..1.3).contains(stride)).count();
    assert!(even > 130 && seen[10] > -0.01, "{:?}", strides(&seen));

    // A late comer, and then all three push into one spot, where no prediction can be right.
    table.seat();
    for tick in 0..300 {
        let ways: Vec<_> = table.players.iter().map(|player| player.me().feet * -2.0).collect();
        table.tick(|nth| if tick < 180 { Input::moving([ways[nth].x, ways[nth].y]) } else { Input::default() });
    }
    let truth = &table.server.game().snapshot().players;
    assert!(truth.len() == 3 && truth.iter().all(|player| player.feet.length() < 1.0));
    for (view, player) in table.players.iter().flat_map(|view| truth.iter().map(move |player| (view, player))) {
        assert!(view.snapshot().player(player.id).unwrap().feet.distance(player.feet) < 0.002);
    }
}

fn table_for(scene: &str) -> Table {
    let scene = Scene::parse("yard.toml", scene.as_bytes(), |_, _| Err("no files".into())).unwrap();
    Table {
        server: Server::bind(scene.into(), "127.0.0.1:0", Some("key")).unwrap(),
        relays: Vec::new(),
        players: Vec::new(),
    }
}

#[test]
fn no_nonce_is_used_twice_even_if_a_handshake_comes_again_and_honest_clients_are_not_rejected() {
    let mut table = table_for("[outdoors]\nboxes = [{ min = [-9, -9, -1], max = [9, 9, 0] }]");
    (0..3).for_each(|_| table.seat());
    (0..60).for_each(|_| table.tick(|_| Input::default()));
    table.players.clear();
    (0..30).for_each(|_| table.tick(|_| Input::default()));
    assert!(
        table.server.game().snapshot().players.is_empty() && table.relays.iter().all(|relay| relay.sealed.len() > 90)
    );
    assert_eq!(table.server.traffic().rejected, 0);

    let sent = table.server.traffic().sent;
    for datagram in std::mem::take(&mut table.relays[0].recorded).iter().filter(|datagram| datagram[0] != 0xff) {
        table.relays[0].repeat(datagram);
        table.tick(|_| Input::default());
    }
    assert_eq!(table.server.traffic().sent, sent);
}

#[test]
fn on_a_bad_line_riders_are_seen_to_stay_in_their_places_on_a_turntable() {
    let mut table = table_for(
        "[[mover]]\nboxes = [{ min = [-4, -4, -1], max = [4, 4, 0] }]\nrepeat = 'bounce'\n\
         path = [{ t = 0, position = [0, 0, 0] }, { t = 2, position = [0, 0, 0], turn = 90 }]\n\
         [[spawn]]\nposition = [1, 0, 0]\n[[spawn]]\nposition = [-1, 0, 0]",
    );
    (0..2).for_each(|_| table.seat());
    (0..60).for_each(|_| table.tick(|_| Input::default()));
    let aboard = |scene: &Scene, now: &relief_sim::Snapshot| {
        let deck = scene.mover_props(now.seconds).next().unwrap().pose.inverse();
        now.players.iter().map(|player| deck.apply(player.feet)).collect::<Vec<_>>()
    };
    let scene = table.server.game().scene().clone();
    let places = aboard(&scene, table.server.game().snapshot());
    for _ in 0..300 {
        table.tick(|_| Input::default());
        let views = table.players.iter().map(Session::snapshot).chain([table.server.game().snapshot()]);
        for seen in views.map(|now| aboard(&scene, now)) {
            assert!(
                seen.len() == 2 && seen.iter().zip(&places).all(|(a, b)| a.distance(*b) < 0.03),
                "{seen:?} {places:?}"
            );
        }
    }
}
