//! A game over UDP. The server owns the world; clients send inputs, predict their own character and interpolate the rest.
//!
//! A client first asks in the clear for the server's version and salt ([`handshake`]). The key and the salt give a
//! netcode connection, which encrypts and authenticates each datagram. Over that, renet's channels carry the [`message`]s.

mod admission;
mod client;
pub mod fuzzing;
mod handshake;
mod link;
mod message;
mod server;
#[cfg(test)]
mod tests;

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, SendType};

pub(crate) use client::Client;
pub use server::{Server, Traffic};

use crate::SceneError;

/// Where a server listens unless told otherwise. Its port serves for any address that names none.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:4747";
const DEFAULT_PORT: u16 = 4747;

/// The seconds of silence after which either side gives the other up.
const PATIENCE: u64 = 10;

/// Longer than any datagram of the protocol, so that one cut short is seen to be too long.
const BUFFER: usize = 1536;

/// Inputs and states, of which only the latest matter.
const LATEST: u8 = 0;
/// The scene, which must come whole and in order.
const SCENE: u8 = 1;
const SCENE_MEMORY: usize = 8 << 20;

/// Why a game over the network could not begin or go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// This text names no address, for this reason.
    #[error("{0}: {1}; write ADDRESS:PORT, such as {DEFAULT_ADDRESS}")]
    Address(String, String),
    /// The system gave no socket at this address, for this reason.
    #[error("cannot use {0}: {1}; give an address of this machine and a free port")]
    Socket(SocketAddr, String),
    /// A server was asked to listen beyond this machine without a key.
    #[error("other machines can reach {0}, so it needs a key; give one with `key` or RELIEF_KEY")]
    KeyNeeded(SocketAddr),
    /// The server's key is another, or only one side has one.
    #[error("the server at {0} refused the key; give the one that it was started with, by `key` or RELIEF_KEY")]
    WrongKey(SocketAddr),
    /// The server speaks another version of the protocol: this one.
    #[error("the server at {0} speaks protocol version {1} and this program version {ours}; use the same release of Relief on both", ours = handshake::VERSION)]
    WrongVersion(SocketAddr, u16),
    /// The server has no free seat.
    #[error("the server at {0} is full; try again when someone has left")]
    Full(SocketAddr),
    /// Nothing has come from the server for ten seconds.
    #[error(
        "no answer from {0} for {PATIENCE} seconds; check that `relief serve` runs there and that UDP gets through"
    )]
    Silent(SocketAddr),
    /// The server has stopped, or has dropped this client.
    #[error("the server at {0} ended the connection")]
    Closed(SocketAddr),
    /// What came is no message of this protocol.
    #[error("a message was malformed; use the same release of Relief on both sides")]
    Malformed,
    /// The scene is more than can be sent.
    #[error("the scene is over 512 MiB, too large to send to players; use a coarser terrain or smaller models")]
    SceneTooLarge,
    /// The scene that came makes no sense.
    #[error("the server sent an unusable scene: {0}")]
    Scene(#[from] SceneError),
    /// The caller stopped waiting.
    #[error("cancelled")]
    Cancelled,
}

/// The address that `text` names, IPv4 if it has both kinds.
fn resolve(text: &str) -> Result<SocketAddr, NetError> {
    let bare = text.trim().trim_start_matches('[').trim_end_matches(']');
    let found = match bare.parse::<IpAddr>() {
        Ok(ip) => return Ok(SocketAddr::new(ip, DEFAULT_PORT)),
        Err(_) if bare.contains(':') => text.trim().to_socket_addrs(),
        Err(_) if bare.parse::<u64>().is_ok() => {
            return Err(NetError::Address(text.into(), "that is only a port".into()));
        }
        Err(_) => (bare, DEFAULT_PORT).to_socket_addrs(),
    };
    let mut found = found.map_err(|error| NetError::Address(text.into(), error.to_string()))?;
    found.by_ref().min_by_key(SocketAddr::is_ipv6).ok_or(NetError::Address(text.into(), "it has no address".into()))
}

fn channels() -> ConnectionConfig {
    let channel =
        |channel_id, max_memory_usage_bytes, send_type| ChannelConfig { channel_id, max_memory_usage_bytes, send_type };
    let reliable = SendType::ReliableOrdered { resend_time: Duration::from_millis(300) };
    ConnectionConfig {
        available_bytes_per_tick: 48_000,
        server_channels_config: vec![
            channel(LATEST, 512 << 10, SendType::Unreliable),
            channel(SCENE, SCENE_MEMORY, reliable),
        ],
        client_channels_config: vec![channel(LATEST, 16 << 10, SendType::Unreliable)],
    }
}

/// Whether renet got through a packet. It trusts a sender that has the key, and panics on some malformed packets;
/// the caller then drops that connection, so nothing half changed is used again.
fn survives(process: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(process)).is_ok()
}
