//! The handshake, which passes in the clear before there is a connection, and key derivation.
//!
//! Netcode meets a wrong key or version with silence. These datagrams let a client say which it was. Their layout
//! stays the same in every version, and no answer is longer than its question, so a server amplifies nothing.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};

/// Raise it with any change to the messages or to the rules that clients predict.
pub(super) const VERSION: u16 = 2;
pub(super) const PROTOCOL: u64 = u64::from_le_bytes(*b"relief\0\0") | (VERSION as u64) << 48;

/// Netcode ties a token to the server's address, which relays and port forwarding change. The salt ties it to the
/// server instead, and both sides give netcode this address, to which nothing is ever sent.
pub(super) const NOMINAL: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));

/// No netcode packet starts with 0xff.
const MAGIC: &[u8; 7] = b"\xffRelief";
const LENGTH: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Handshake {
    /// From a client.
    Hello,
    /// The answer: the server's version, the salt of this run, and the seconds on its clock.
    Welcome { version: u16, salt: [u8; 16], seconds: u32 },
    /// The answer to a connection request made with another key.
    Refusal,
}

impl Handshake {
    pub fn encode(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        match self {
            Self::Hello => bytes.push(0),
            Self::Welcome { version, salt, seconds } => {
                bytes.extend([&[1][..], &version.to_le_bytes(), &salt, &seconds.to_le_bytes()].concat());
            }
            Self::Refusal => bytes.push(2),
        }
        bytes.resize(LENGTH, 0);
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        match bytes.strip_prefix(MAGIC).filter(|_| bytes.len() == LENGTH)? {
            [0, ..] => Some(Self::Hello),
            [1, low, high, rest @ ..] => {
                let (&salt, rest) = rest.split_first_chunk()?;
                let version = u16::from_le_bytes([*low, *high]);
                let seconds = u32::from_le_bytes(*rest.first_chunk()?);
                Some(Self::Welcome { version, salt, seconds })
            }
            [2, ..] => Some(Self::Refusal),
            _ => None,
        }
    }
}

/// Whether a datagram has room for the sequence number that its first byte announces, and for a tag.
/// renetcode 2.0 does not check that, and panics.
pub(super) fn is_framed(datagram: &[u8]) -> bool {
    let sequence = datagram.first().map(|prefix| usize::from(prefix >> 4));
    sequence.is_some_and(|sequence| {
        sequence < 8 && (1 + sequence + 16..=renetcode::NETCODE_MAX_PACKET_BYTES).contains(&datagram.len())
    })
}

/// Whether a datagram has the type and length of netcode's connection request.
pub(super) fn is_request(datagram: &[u8]) -> bool {
    datagram.len() >= 1078 && datagram[0] & 15 == 0
}

/// The tag that ends a request's token, which no other token has.
pub(super) fn token(request: &[u8]) -> [u8; 16] {
    request[..1078].last_chunk().copied().unwrap_or_default()
}

/// When a request's token expires. It follows the prefix byte, the version's 13 and the protocol's 8.
pub(super) fn expiry(request: &[u8]) -> u64 {
    request[22..].first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// The sequence number of any other packet, which is its nonce.
pub(super) fn sequence(packet: &[u8]) -> u64 {
    let digits = packet.iter().skip(1).take(usize::from(packet[0] >> 4));
    digits.rev().fold(0, |number, &digit| number << 8 | u64::from(digit))
}

/// Argon2id, so that guessing a key from recorded traffic is slow. No key is the empty one.
pub(super) fn derive_key(key: Option<&str>, salt: &[u8; 16]) -> [u8; 32] {
    // Spelled out, so that new defaults in the library cannot lock older clients out.
    let cost = argon2::Params::new(19 * 1024, 2, 1, None).expect("the costs are in range");
    let hasher = argon2::Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, cost);
    let mut derived = [0; 32];
    hasher.hash_password_into(key.unwrap_or("").as_bytes(), salt, &mut derived).expect("the lengths are in range");
    derived
}
