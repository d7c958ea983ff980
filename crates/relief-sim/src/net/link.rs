//! A client's end of the connection: the handshake, and then encrypted channels.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use renet::RenetClient;
use renetcode::{ClientAuthentication, ConnectToken, DisconnectReason, NetcodeClient};

use super::handshake::{self, Handshake};
use super::{BUFFER, NetError, PATIENCE, channels, resolve, survives};
use crate::snapshot::LONGEST_STALL;

/// The seconds after which a hello that got no answer is sent again.
const HELLO_EVERY: f64 = 0.25;

pub(super) struct Link {
    pub socket: UdpSocket,
    pub netcode: NetcodeClient,
    pub renet: RenetClient,
    pub server: SocketAddr,
}

/// Lets a little time pass while a client waits for a server.
pub(super) struct Wait<'a> {
    go_on: &'a mut dyn FnMut(Option<f64>) -> bool,
    last: Instant,
}

impl<'a> Wait<'a> {
    pub fn new(go_on: &'a mut dyn FnMut(Option<f64>) -> bool) -> Self {
        Self { go_on, last: Instant::now() }
    }

    /// Returns the seconds since the last pause. A stall of this program is not held against the server.
    pub fn pause(&mut self, progress: Option<f64>) -> Result<f64, NetError> {
        if !(self.go_on)(progress) {
            return Err(NetError::Cancelled);
        }
        std::thread::sleep(Duration::from_millis(4));
        Ok(std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64().min(LONGEST_STALL))
    }
}

/// Hands `take` what has come, up to a limit that a flood cannot stretch.
fn drain(socket: &UdpSocket, mut take: impl FnMut(&mut [u8])) {
    let mut buffer = [0; BUFFER];
    for _ in 0..4096 {
        match socket.recv(&mut buffer) {
            Ok(length) => take(&mut buffer[..length]),
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            // Such as word that nothing listens there, which may yet change.
            Err(_) => {}
        }
    }
}

impl Link {
    pub fn connect(address: &str, key: Option<&str>, wait: &mut Wait) -> Result<Self, NetError> {
        let mut server = resolve(address)?;
        let [loopback, any]: [IpAddr; 2] = match server {
            SocketAddr::V4(_) => [Ipv4Addr::LOCALHOST, Ipv4Addr::UNSPECIFIED].map(IpAddr::V4),
            SocketAddr::V6(_) => [Ipv6Addr::LOCALHOST, Ipv6Addr::UNSPECIFIED].map(IpAddr::V6),
        };
        if server.ip() == any {
            server.set_ip(loopback);
        }
        let open = || {
            let socket = UdpSocket::bind((if server.ip().is_loopback() { loopback } else { any }, 0))?;
            socket.connect(server).and_then(|()| socket.set_nonblocking(true)).map(|()| socket)
        };
        let socket = open().map_err(|error| NetError::Address(address.into(), error.to_string()))?;

        let mut waited = 0.0;
        let mut next_hello = 0.0;
        let (salt, seconds) = loop {
            if waited >= next_hello {
                _ = socket.send(&Handshake::Hello.encode());
                next_hello = waited + HELLO_EVERY;
            }
            waited += wait.pause(None)?;
            let mut answer = None;
            drain(&socket, |datagram| answer = Handshake::decode(datagram).or(answer));
            match answer {
                Some(Handshake::Welcome { version: handshake::VERSION, salt, seconds }) => break (salt, seconds),
                Some(Handshake::Welcome { version, .. }) => return Err(NetError::WrongVersion(server, version)),
                _ if waited > PATIENCE as f64 => return Err(NetError::Silent(server)),
                _ => {}
            }
        };

        let now = Duration::from_secs(seconds.into());
        let id = u64::from_le_bytes(renetcode::generate_random_bytes());
        let key = handshake::derive_key(key, &salt);
        let servers = vec![handshake::NOMINAL];
        let token = ConnectToken::generate(now, handshake::PROTOCOL, 60, id, PATIENCE as i32, servers, None, &key).ok();
        let netcode = token
            .and_then(|connect_token| NetcodeClient::new(now, ClientAuthentication::Secure { connect_token }).ok());
        let mut link =
            Self { socket, netcode: netcode.ok_or(NetError::Malformed)?, renet: RenetClient::new(channels()), server };
        while !link.netcode.is_connected() {
            link.receive(wait.pause(None)?)?;
        }
        link.renet.set_connected();
        Ok(link)
    }

    /// Lets `seconds` pass, and takes in what has come.
    pub fn receive(&mut self, seconds: f64) -> Result<(), NetError> {
        let passed = Duration::from_secs_f64(seconds);
        let mut failure = None;
        self.renet.update(passed);
        drain(&self.socket, |datagram| {
            if self.netcode.is_connecting() && Handshake::decode(datagram) == Some(Handshake::Refusal) {
                failure = Some(NetError::WrongKey(self.server));
            } else if handshake::is_framed(datagram)
                && let Some(payload) = self.netcode.process_packet(datagram)
                && !survives(|| self.renet.process_packet(payload))
            {
                self.renet.disconnect();
            }
        });
        if let Some((datagram, _)) = self.netcode.update(passed) {
            _ = self.socket.send(datagram);
        }
        match self.netcode.disconnect_reason() {
            None if self.renet.is_disconnected() => Err(NetError::Malformed),
            None => failure.map_or(Ok(()), Err),
            Some(DisconnectReason::ConnectionDenied) => Err(NetError::Full(self.server)),
            Some(DisconnectReason::DisconnectedByServer) => Err(NetError::Closed(self.server)),
            Some(_) => Err(NetError::Silent(self.server)),
        }
    }

    /// Sends a request, with the acknowledgements that are due.
    pub fn send(&mut self, request: Vec<u8>) {
        self.renet.send_message(super::LATEST, request);
        for packet in self.renet.get_packets_to_send() {
            if let Ok((_, datagram)) = self.netcode.generate_payload_packet(&packet) {
                _ = self.socket.send(datagram);
            }
        }
    }
}

impl Drop for Link {
    /// Takes leave, so that the player does not stand there for ten seconds more.
    fn drop(&mut self) {
        if self.netcode.is_connected()
            && let Ok((_, datagram)) = self.netcode.disconnect()
        {
            (0..4).for_each(|_| _ = self.socket.send(datagram));
        }
    }
}
