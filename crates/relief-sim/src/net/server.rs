//! The authoritative server of a shared game.

use std::collections::{BTreeMap, VecDeque};
use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use renet::RenetServer;
use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::admission::Admissions;
use super::handshake::{self, Handshake};
use super::message::{self, Chunk, Common, Controls, Personal, Request};
use super::{BUFFER, LATEST, NetError, SCENE, SCENE_MEMORY, channels, resolve, survives};
use crate::snapshot::LONGEST_STALL;
use crate::{Game, PlayerId, Scene, TICK};

/// Limits for one tick, which keep a flood from stretching it: datagrams read, answers in the clear, and packets
/// taken from one client.
const DATAGRAMS: usize = 4096;
const ANSWERS: usize = 64;
const PACKETS: u32 = 32;
/// A client may save up this many of its packets, since those of an honest one come all at once after a stall.
const MOST_CREDIT: u32 = 1024;
/// The most inputs that wait for one player.
const QUEUE: usize = 128;
/// The ticks for which a player whose input is late is held still. After that it falls like anyone else.
const GRACE: u32 = 30;
/// A state goes out every so many ticks.
const STATE_EVERY: u32 = 2;
const CHUNK: usize = 12_000;
/// The most bytes of the scene on their way to one client.
const IN_FLIGHT: usize = 1 << 20;

/// What has passed through a server's socket. Bytes are those of UDP payloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes sent.
    pub sent: u64,
    /// Bytes received.
    pub received: u64,
    /// Datagrams and messages that were malformed, too large or too frequent, or made with another key.
    pub rejected: u64,
}

struct Guest {
    address: SocketAddr,
    /// How much of the scene it has been sent, once it has asked.
    download: Option<usize>,
    player: Option<PlayerId>,
    inputs: VecDeque<Controls>,
    played: u32,
    late: u32,
    /// How many more of its packets are taken.
    credit: u32,
}

struct Wire {
    socket: UdpSocket,
    traffic: Traffic,
    admissions: Admissions,
}

impl Wire {
    /// A datagram that cannot be sent is one more that is lost.
    fn send(&mut self, datagram: &[u8], to: SocketAddr) {
        self.traffic.sent += self.socket.send_to(datagram, to).unwrap_or(0) as u64;
    }

    /// Sends a packet of a connection, unless its nonce has been used.
    fn send_sealed(&mut self, datagram: &[u8], to: SocketAddr) {
        if !self.admissions.is_repeat(datagram, to) {
            self.send(datagram, to);
        }
    }
}

/// A game that players join over UDP. Each tick plays at most one input of each, so nothing that a client sends
/// makes it faster than the scene allows.
pub struct Server {
    wire: Wire,
    address: SocketAddr,
    salt: [u8; 16],
    netcode: NetcodeServer,
    renet: RenetServer,
    guests: BTreeMap<u64, Guest>,
    packed_scene: Vec<u8>,
    game: Game,
}

impl Server {
    /// The most clients at once.
    const SEATS: usize = 128;

    /// Begins to listen at `address`, where port 0 takes any free one. Any address but loopback needs a key.
    pub fn bind(scene: Arc<Scene>, address: &str, key: Option<&str>) -> Result<Self, NetError> {
        let address = resolve(address)?;
        if key.is_none_or(str::is_empty) && !address.ip().to_canonical().is_loopback() {
            return Err(NetError::KeyNeeded(address));
        }
        let open = || {
            let socket = UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?, socket))
        };
        let (address, socket) = open().map_err(|error: std::io::Error| NetError::Socket(address, error.to_string()))?;
        let salt = renetcode::generate_random_bytes();
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: Self::SEATS,
            protocol_id: handshake::PROTOCOL,
            public_addresses: vec![handshake::NOMINAL],
            authentication: ServerAuthentication::Secure { private_key: handshake::derive_key(key, &salt) },
        });
        let packed_scene = scene.pack().ok_or(NetError::SceneTooLarge)?;
        let wire = Wire { socket, traffic: Traffic::default(), admissions: Admissions::default() };
        let renet = RenetServer::new(channels());
        Ok(Self { wire, address, salt, netcode, renet, guests: BTreeMap::new(), packed_scene, game: Game::new(scene) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// What has passed so far.
    pub fn traffic(&self) -> Traffic {
        self.wire.traffic
    }

    /// Ticks in real time for as long as `go_on`, which is asked before each, says so.
    pub fn run(&mut self, mut go_on: impl FnMut(&Self) -> bool) {
        let mut due = Instant::now();
        while go_on(self) {
            self.tick();
            let now = Instant::now();
            due = (due + Duration::from_secs_f64(TICK))
                .max(now.checked_sub(Duration::from_secs_f64(LONGEST_STALL)).unwrap_or(now));
            std::thread::sleep(due.saturating_duration_since(now));
        }
    }

    /// Reads what has come, steps the game once, and sends what is due. It never waits.
    pub fn tick(&mut self) {
        self.netcode.update(Duration::from_secs_f64(TICK));
        self.renet.update(Duration::from_secs_f64(TICK));
        self.wire.admissions.forget_old(self.netcode.current_time().as_secs());
        self.receive();
        for id in self.netcode.clients_id() {
            let is_sound = self.renet.is_connected(id);
            match if is_sound { self.netcode.update_client(id) } else { self.netcode.disconnect(id) } {
                ServerResult::PacketToSend { addr, payload } => self.wire.send_sealed(payload, addr),
                ServerResult::ClientDisconnected { addr, payload, .. } => {
                    payload.inspect(|payload| self.wire.send_sealed(payload, addr));
                    self.part_with(id);
                }
                _ => {}
            }
        }
        // The guests are followed through netcode, but renet keeps its events until they are read.
        while self.renet.get_event().is_some() {}
        self.read_requests();
        self.game.step();
        self.send();
    }

    fn part_with(&mut self, id: u64) {
        self.renet.remove_connection(id);
        if let Some(guest) = self.guests.remove(&id) {
            self.wire.admissions.left(guest.address, self.netcode.current_time().as_secs());
            guest.player.inspect(|&player| self.game.leave(player));
        }
    }

    fn receive(&mut self) {
        self.guests.values_mut().for_each(|guest| guest.credit = MOST_CREDIT.min(guest.credit + PACKETS));
        let mut buffer = [0; BUFFER];
        let mut answers = 0;
        for _ in 0..DATAGRAMS {
            let (length, from) = match self.wire.socket.recv_from(&mut buffer) {
                Ok(received) => received,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(_) => continue,
            };
            self.wire.traffic.received += length as u64;
            if let Some(answer) = self.take(&mut buffer[..length], from).filter(|_| answers < ANSWERS) {
                self.wire.send(&answer.encode(), from);
                answers += 1;
            }
        }
    }

    /// Deals with one datagram, and returns what to answer in the clear.
    fn take(&mut self, datagram: &mut [u8], from: SocketAddr) -> Option<Handshake> {
        if Handshake::decode(datagram) == Some(Handshake::Hello) {
            let seconds = self.netcode.current_time().as_secs() as u32;
            return Some(Handshake::Welcome { version: handshake::VERSION, salt: self.salt, seconds });
        } else if !handshake::is_framed(datagram) {
            self.wire.traffic.rejected += 1;
            return None;
        }
        let now = self.netcode.current_time().as_secs();
        let token = handshake::is_request(datagram).then(|| handshake::token(datagram));
        let is_admitted = self.wire.admissions.admits(datagram, from, now);
        match if is_admitted { self.netcode.process_packet(from, datagram) } else { ServerResult::None } {
            // With the number 0 it would cost the client the packet that says that it is in, so it gets the next.
            ServerResult::PacketToSend { payload, .. } if token.is_some() && handshake::sequence(payload) == 0 => {
                return self.take(datagram, from);
            }
            ServerResult::PacketToSend { addr, payload } => {
                self.wire.admissions.answered(token, payload, addr, now);
                self.wire.send(payload, addr);
            }
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                self.wire.admissions.connected(addr, now);
                self.wire.send_sealed(payload, addr);
                self.renet.add_connection(client_id);
                let inputs = VecDeque::new();
                let guest =
                    Guest { address: addr, download: None, player: None, inputs, played: 0, late: 0, credit: PACKETS };
                self.guests.insert(client_id, guest);
            }
            ServerResult::ClientDisconnected { client_id, .. } => self.part_with(client_id),
            ServerResult::Payload { client_id, payload } => {
                let guest = self.guests.get_mut(&client_id)?;
                let has_credit = guest.credit > 0;
                guest.credit = guest.credit.saturating_sub(1);
                if !has_credit {
                    self.wire.traffic.rejected += 1;
                } else if !survives(|| _ = self.renet.process_packet_from(payload, client_id)) {
                    self.renet.remove_connection(client_id);
                }
            }
            // From a client that is a keep-alive, a duplicate, or one of its farewells.
            ServerResult::None if self.wire.admissions.knows(from) => {}
            ServerResult::None => {
                self.wire.traffic.rejected += 1;
                return token.map(|_| Handshake::Refusal);
            }
        }
        None
    }

    /// Queues the new inputs, and gives the game the next one of each player.
    fn read_requests(&mut self) {
        for (&id, guest) in &mut self.guests {
            while let Some(bytes) = self.renet.receive_message(id, LATEST) {
                match message::decode(&bytes) {
                    Some(Request::Scene) => _ = guest.download.get_or_insert(0),
                    Some(Request::Play { first, inputs }) if inputs.len() <= message::MOST_INPUTS => {
                        guest.player.get_or_insert_with(|| self.game.join());
                        let known = guest.played.wrapping_add(guest.inputs.len() as u32).wrapping_sub(first);
                        guest.inputs.extend(inputs.into_iter().skip(known as usize).take(QUEUE - guest.inputs.len()));
                    }
                    _ => self.wire.traffic.rejected += 1,
                }
            }
            let Some(player) = guest.player else { continue };
            if let Some(input) = guest.inputs.pop_front() {
                self.game.control(player, input.into());
                guest.played = guest.played.wrapping_add(1);
                guest.late = 0;
            } else if guest.late < GRACE {
                self.game.hold(player);
                guest.late += 1;
            }
        }
    }

    fn send(&mut self) {
        let now = self.game.snapshot();
        let turn = now.tick.is_multiple_of(STATE_EVERY).then_some((now.tick / STATE_EVERY) as usize);
        let common = turn.map(|turn| message::encode(&Common::new(now, self.game.scene(), turn)));
        for (&id, guest) in &mut self.guests {
            if let Some(sent) = &mut guest.download {
                while *sent < self.packed_scene.len()
                    && self.renet.channel_available_memory(id, SCENE) + IN_FLIGHT > SCENE_MEMORY
                {
                    let bytes = &self.packed_scene[*sent..self.packed_scene.len().min(*sent + CHUNK)];
                    self.renet.send_message(
                        id,
                        SCENE,
                        message::encode(&Chunk { total: self.packed_scene.len() as u32, bytes }),
                    );
                    *sent += bytes.len();
                }
            }
            if let Some(player) = guest.player {
                let (Some(common), Some(stance)) = (&common, self.game.stance(player)) else { continue };
                let counts = [guest.played.wrapping_add(guest.inputs.len() as u32), guest.played];
                let mut state = message::encode(&Personal::new(player, counts, stance));
                state.extend_from_slice(common);
                self.renet.send_message(id, LATEST, state);
            }
            for packet in self.renet.get_packets_to_send(id).unwrap_or_default() {
                if let Ok((to, datagram)) = self.netcode.generate_payload_packet(id, &packet) {
                    self.wire.send_sealed(datagram, to);
                }
            }
        }
    }
}

impl Drop for Server {
    /// Tells the clients, who would otherwise wait ten seconds to find out.
    fn drop(&mut self) {
        for id in self.netcode.clients_id() {
            if let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } = self.netcode.disconnect(id) {
                (0..3).for_each(|_| self.wire.send_sealed(payload, addr));
            }
        }
    }
}
