//! The server's record of handshakes, which keeps it from ever using a nonce twice under one key.
//!
//! A netcode packet's nonce is its sequence number, and its key comes with the client's token. renetcode 2.0 numbers its
//! handshake packets from 0 for the whole server, and each client's later packets from 0 again under the same key. It
//! also accepts a token again after its client has left, and starts from 0 a third time. So:
//!
//! - A packet is not sent if a handshake packet to that client had its number. To the protocol it is one more loss.
//! - A token that has made a connection is spent.

use std::collections::HashMap;
use std::net::SocketAddr;

use super::{PATIENCE, handshake};

/// The longest that a token may have left, in seconds. Ours have 60.
const LONGEST_TOKEN: u64 = 120;
/// The most requests that are answered for one address. An honest client sends four a second for ten seconds.
const MOST_ANSWERS: usize = 64;

/// The tag of a token's encrypted part, which no other token has.
type Token = [u8; 16];

/// One who has shown the key.
#[derive(Default)]
struct Caller {
    tokens: Vec<Token>,
    /// The numbers of the handshake packets that it was sent.
    sequences: Vec<u64>,
    /// When it is forgotten, on the server's clock; `None` while it is connected.
    until: Option<u64>,
}

#[derive(Default)]
pub(super) struct Admissions {
    callers: HashMap<SocketAddr, Caller>,
    /// Each with the time by which it has expired.
    spent: HashMap<Token, u64>,
}

impl Admissions {
    /// Whether netcode may see this datagram.
    pub fn admits(&self, datagram: &[u8], from: SocketAddr, now: u64) -> bool {
        let is_sated = |caller: &Caller| caller.until.is_some() && caller.sequences.len() >= MOST_ANSWERS;
        let is_stale = || {
            self.spent.contains_key(&handshake::token(datagram)) || handshake::expiry(datagram) > now + LONGEST_TOKEN
        };
        !(self.callers.get(&from).is_some_and(is_sated) || (handshake::is_request(datagram) && is_stale()))
    }

    /// Records the handshake packet that answers a request with this token, or a response.
    pub fn answered(&mut self, token: Option<Token>, answer: &[u8], to: SocketAddr, now: u64) {
        let caller = self.callers.entry(to).or_default();
        caller.tokens.extend(token);
        caller.sequences.push(handshake::sequence(answer));
        caller.until = Some(now + LONGEST_TOKEN + PATIENCE);
    }

    pub fn connected(&mut self, address: SocketAddr, now: u64) {
        let caller = self.callers.entry(address).or_default();
        caller.until = None;
        self.spent.extend(caller.tokens.drain(..).map(|token| (token, now + LONGEST_TOKEN + PATIENCE)));
    }

    /// Its last packets may still be on their way.
    pub fn left(&mut self, address: SocketAddr, now: u64) {
        self.callers.insert(address, Caller { until: Some(now + PATIENCE), ..Caller::default() });
    }

    /// Whether a packet of a connection would repeat the nonce of a handshake packet.
    pub fn is_repeat(&self, datagram: &[u8], to: SocketAddr) -> bool {
        self.callers.get(&to).is_some_and(|caller| caller.sequences.contains(&handshake::sequence(datagram)))
    }

    /// Whether this is the address of a client that is joining, playing, or has only just left.
    pub fn knows(&self, address: SocketAddr) -> bool {
        self.callers.contains_key(&address)
    }

    pub fn forget_old(&mut self, now: u64) {
        self.callers.retain(|_, caller| caller.until.is_none_or(|until| until >= now));
        self.spent.retain(|_, until| *until >= now);
    }
}
