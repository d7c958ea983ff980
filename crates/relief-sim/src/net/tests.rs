//! A server and its clients on loopback, taking turns on one thread. The program's tests add processes and a bad line.

use std::net::UdpSocket;

use relief::geom::Vec3;
use relief::random::Random;

use super::handshake::Handshake;
use super::message::{Controls, Request};
use super::*;
use crate::tests::yard;
use crate::{Input, Session, Snapshot, TICK};

const KEY: Option<&str> = Some("open sesame");

fn server(more: &str) -> Server {
    Server::bind(yard(more), "127.0.0.1:0", KEY).unwrap()
}

fn join(server: &mut Server, key: Option<&str>) -> Result<Client, NetError> {
    Client::join(&server.address().to_string(), key, None, &mut |_| {
        server.tick();
        true
    })
}

fn feet(server: &Server, client: &Client) -> Vec3 {
    server.game().snapshot().player(client.id).unwrap().feet
}

/// Plays `ticks` of one input, and lets the last of them arrive.
fn play(server: &mut Server, client: &mut Client, input: Input, ticks: usize, mut meanwhile: impl FnMut()) {
    for tick in 0..ticks + 10 {
        client.play(if tick < ticks { input } else { Input::default() });
        client.send();
        meanwhile();
        server.tick();
        client.receive(TICK).unwrap();
    }
}

#[test]
fn only_the_right_key_gets_in_and_only_loopback_goes_without_one() {
    let mut server = server("");
    for key in [Some("wrong"), None] {
        assert_eq!(join(&mut server, key).err(), Some(NetError::WrongKey(server.address())));
    }
    assert_eq!(join(&mut server, KEY).unwrap().scene.props(), server.game().scene().props());
    // These are refused before any socket is made.
    for (address, key) in [("0.0.0.0:0", None), ("[::]:0", Some(""))] {
        assert!(matches!(Server::bind(yard(""), address, key), Err(NetError::KeyNeeded(_))));
    }
    assert!(matches!(Server::bind(yard(""), &server.address().to_string(), None), Err(NetError::Socket(..))));
    assert_eq!(resolve("127.0.0.1"), resolve(DEFAULT_ADDRESS));
    assert!(matches!(resolve("4747"), Err(NetError::Address(..))));
}

#[test]
fn another_version_is_named() {
    let newer = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = newer.local_addr().unwrap();
    newer.set_nonblocking(true).unwrap();
    let joined = Session::join(&address.to_string(), KEY, |_| {
        if let Ok((_, from)) = newer.recv_from(&mut [0; 64]) {
            newer.send_to(&Handshake::Welcome { version: 77, salt: [0; 16], seconds: 0 }.encode(), from).unwrap();
        }
        true
    });
    assert_eq!(joined.err(), Some(NetError::WrongVersion(address, 77)));
}

#[test]
fn a_flood_of_garbage_changes_nothing_and_is_not_amplified() {
    let mut server = server("");
    let mut random = Random::new(1);
    let mut client = join(&mut server, KEY).unwrap();
    // One has a place in the game, so its garbage gets as far as decryption.
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    let member = client.link.socket.try_clone().unwrap();
    stranger.connect(server.address()).and_then(|()| stranger.set_nonblocking(true)).unwrap();
    let start = feet(&server, &client);
    let mut asked = 0;
    let mut answered = 0;
    play(&mut server, &mut client, Input::moving([3.0, 0.0]), 60, || {
        for _ in 0..30 {
            let length = [random.below(40), random.below(1400), 1078, 9000][random.below(4)];
            let garbage: Vec<_> = (0..length).map(|_| random.bits() as u8).collect();
            asked += stranger.send(&garbage).unwrap() + stranger.send(&Handshake::Hello.encode()).unwrap();
            member.send(&garbage[..length.min(60)]).unwrap();
        }
        answered += std::iter::from_fn(|| stranger.recv(&mut [0; 1500]).ok()).sum::<usize>();
    });
    assert!(feet(&server, &client).distance(start + Vec3::X * 3.0) < 1e-6);
    assert!(server.traffic().rejected > 1500 && (1..asked).contains(&answered), "{:?}", server.traffic());
}

#[test]
fn no_inputs_make_a_player_faster_than_the_scene_allows() {
    let mut server = server("[player]\nspeed = 4");
    let mut cheat = join(&mut server, KEY).unwrap();
    let start = feet(&server, &cheat);
    for tick in 0..90 {
        let velocity = [[1e30, 0.0], [f32::INFINITY, f32::NAN], [50.0, 0.0]][tick % 3];
        let controls = Controls { velocity, heading: u16::MAX, pitch: i16::MIN, buttons: 0xf8, seen: Some(u32::MAX) };
        // Far more packets than a tick takes, and far more inputs than it plays.
        for count in [1, 48, 49, 70].repeat(10) {
            cheat.link.send(message::encode(&Request::Play { first: tick as u32, inputs: vec![controls; count] }));
        }
        let before = feet(&server, &cheat);
        server.tick();
        cheat.link.receive(TICK).unwrap();
        assert!(feet(&server, &cheat).distance(before) <= 4.0 * TICK + 1e-9);
    }
    assert!(feet(&server, &cheat).distance(start) > 3.0 && server.traffic().rejected > 90 * 8);
}

#[test]
fn malformed_packets_from_one_who_has_the_key_harm_only_their_sender() {
    let mut server = server("");
    let mut random = Random::new(2);
    let mut honest = join(&mut server, KEY).unwrap();
    let mut broken = join(&mut server, KEY).unwrap();
    let start = feet(&server, &honest);
    play(&mut server, &mut honest, Input::moving([3.0, 0.0]), 20, || {
        let mut packet: Vec<_> = (0..1 + random.below(40)).map(|_| random.bits() as u8).collect();
        packet[0] %= 5;
        broken.link.socket.send(broken.link.netcode.generate_payload_packet(&packet).unwrap().1).unwrap();
    });
    assert!(feet(&server, &honest).distance(start + Vec3::X) < 1e-6);
    assert_eq!(broken.receive(TICK), Err(NetError::Closed(server.address())));
    assert_eq!(honest.latest().players.len(), 1);
}

#[test]
fn who_leaves_or_falls_silent_is_dropped_and_a_stopping_server_says_so() {
    let mut server = server("");
    let [mut stays, leaves, _silent] = [(); 3].map(|()| join(&mut server, KEY).unwrap());
    drop(leaves);
    play(&mut server, &mut stays, Input::default(), 1, || {});
    assert_eq!(stays.latest().players.len(), 2);
    play(&mut server, &mut stays, Input::default(), 60 * PATIENCE as usize, || {});
    assert_eq!(stays.latest().players.len(), 1);
    let address = server.address();
    drop(server);
    assert_eq!(stays.receive(TICK), Err(NetError::Closed(address)));
}

#[test]
fn a_player_who_stands_against_a_creature_is_shown_in_its_place() {
    // They overlap by 0.7 mm, too little for the server to part them. Rounded to 1 mm, it is enough for the client.
    let mut server = server("[[creature]]\nposition = [0.7993, 0, 0]\nspeed = 0");
    let mut client = join(&mut server, KEY).unwrap();
    play(&mut server, &mut client, Input::default(), 60, || {});
    let mut shown = Snapshot::default();
    let truth = feet(&server, &client);
    client.show(&mut shown, 1.0);
    let error = shown.player(client.id).unwrap().feet.distance(truth);
    assert!(truth.x == 0.0 && error < 0.0006, "{truth:?} is shown {error} away");
}

#[test]
fn a_guest_meets_the_host() {
    let mut host = Session::host(yard(""), "127.0.0.1:0", None).unwrap();
    let mut guest = Session::join(&host.address().unwrap().to_string(), None, |_| true).unwrap();
    let met = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_secs_f64(TICK));
        [&mut host, &mut guest].map(|session| {
            session.advance(Input::default(), TICK).unwrap();
            session.snapshot().players.len()
        }) == [2, 2]
    });
    assert!(met && host.me().id != guest.me().id);
}

#[test]
fn damaged_messages_are_refused_or_harmless() {
    let mut random = Random::new(3);
    let mut accepted = 0;
    for sample in fuzzing::samples() {
        assert!(fuzzing::accepts(&sample));
        for _ in 0..400 {
            let mut bytes = sample.clone();
            (0..=random.below(3)).for_each(|_| bytes[random.below(sample.len())] = random.bits() as u8);
            bytes.truncate(random.below(5 * sample.len()));
            accepted += usize::from(fuzzing::accepts(&bytes));
        }
    }
    assert!((200..1800).contains(&accepted), "{accepted}");
}
