//! A server's tick time and bandwidth with 2 and with 64 clients, over real UDP sockets on loopback.
//!
//! The clients run, turn, jump and shoot in a walled yard with 32 creatures. All take turns on one thread, and only the
//! server's tick is timed: reading and decrypting, stepping the game, encoding, encrypting and sending. The figure is
//! the share of a 60 Hz tick that the slowest hundredth of ticks took, by processor time. Bytes are UDP payload.
//! Afterward everyone stands still, and each client's view of the players is compared with the server's.

use std::fmt::Write;
use std::process::ExitCode;

use relief::random::Random;
use relief_bench::{Goal, Suite, once};
use relief_sim::{Input, Scene, Server, Session, TICK};

const TICKS: usize = 600;

fn yard() -> Scene {
    let mut text = String::from("[outdoors]\nboxes = [{ min = [-41, -41, -1], max = [41, 41, 0] },");
    let mut random = Random::new(1);
    for (min, max) in [([-41, -41], [-40, 41]), ([40, -41], [41, 41]), ([-41, -41], [41, -40]), ([-41, 40], [41, 41])] {
        _ = write!(text, "{{ min = [{}, {}, 0], max = [{}, {}, 9] }},", min[0], min[1], max[0], max[1]);
    }
    for at in (0..150).map(|_| random.point(-38.0, 38.0)) {
        let x = at.x;
        let y = at.y;
        let turn = at.z;
        _ = write!(text, "{{ min = [{x}, {y}, 0], max = [{}, {}, 2.5], turn = {turn} }},", x + 2.0, y + 0.5);
    }
    text += "]\n";
    for (kind, at) in (0..96).map(|nth| (if nth < 64 { "spawn" } else { "creature" }, random.point(-38.0, 38.0))) {
        _ = write!(text, "[[{kind}]]\nposition = [{}, {}, 0]\n", at.x, at.y);
    }
    Scene::parse("yard", text.as_bytes(), |_, _| Err("no files".into())).expect("a sound scene")
}

fn row(suite: &mut Suite, count: usize) {
    let mut server = Server::bind(yard().into(), "127.0.0.1:0", Some("bench")).expect("a free port");
    let address = server.address().to_string();
    let mut clients = Vec::<Session>::new();
    let idle = |server: &mut Server, clients: &mut Vec<Session>| {
        clients.iter_mut().for_each(|client| client.advance(Input::default(), TICK).expect("the server is there"));
        server.tick();
        true
    };
    while clients.len() < count {
        let client = Session::join(&address, Some("bench"), |_| idle(&mut server, &mut clients));
        clients.push(client.expect("the server lets it in"));
    }
    let before = server.traffic();
    let mut random = Random::new(2);
    let mut inputs = vec![Input::default(); count];
    let mut tick = |_| {
        for (client, input) in clients.iter_mut().zip(&mut inputs) {
            if random.below(40) == 0 {
                let way = random.direction() * 7.0;
                *input = Input::moving([way.x, way.y]);
            }
            input.jump = random.below(100) == 0;
            input.shoot = random.below(60) == 0;
            client.advance(*input, TICK).expect("the server is there");
        }
        once(|| server.tick()) * 1e3
    };
    let mut times: Vec<f64> = (0..TICKS).map(&mut tick).collect();
    times.sort_by(f64::total_cmp);
    let after = server.traffic();
    let slow = times[TICKS * 99 / 100];
    let [down, up] = [after.sent - before.sent, after.received - before.received]
        .map(|bytes| bytes as f64 / 1e3 / (TICKS * count) as f64 / TICK);
    let measured = format!(
        "median {:.3} ms, 99th percentile {slow:.3} ms; each client {down:.1} kB/s down, {up:.1} up",
        times[TICKS / 2]
    );
    suite.row(&format!("tick: {count} clients, share of 1/60 s"), &measured, slow / (TICK * 1e3), Goal::AtMost(1.0));

    (0..150).for_each(|_| _ = idle(&mut server, &mut clients));
    let truth = &server.game().snapshot().players;
    let views =
        clients.iter().flat_map(|client| truth.iter().map(|player| (player, client.snapshot().player(player.id))));
    let worst = views
        .map(|(player, seen)| seen.map_or(f64::INFINITY, |seen| seen.feet.distance(player.feet)))
        .fold(0.0, f64::max);
    suite.check(
        truth.len() == count && worst < 0.002,
        &format!("every view of {} players within {:.1} mm", truth.len(), worst * 1e3),
    );
}

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    if suite.wants("tick") {
        [2, 64].into_iter().for_each(|count| row(&mut suite, count));
    }
    suite.finish()
}
