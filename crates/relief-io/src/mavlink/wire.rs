//! MAVLink 1 and 2 on the wire: finding frames among other bytes, and the four messages of `common.xml` that matter.

use crate::bytes::array_at;

const V1: u8 = 0xfe;
const V2: u8 = 0xfd;
/// A `.tlog` puts this many bytes before each frame: microseconds since 1970, high byte first.
const STAMP: usize = 8;
/// Each message's id, and the byte that its definition adds to the checksum.
const ATTITUDE: (u32, u8) = (30, 39);
const LOCAL_POSITION_NED: (u32, u8) = (32, 185);
const GLOBAL_POSITION_INT: (u32, u8) = (33, 104);
const DISTANCE_SENSOR: (u32, u8) = (132, 85);
const HEARTBEAT: (u32, u8) = (0, 50);

/// What one byte adds to a CRC-16/MCRF4XX.
const CRC: [u16; 256] = {
    let mut table = [0; 256];
    let mut step = 0;
    while step < 256 * 8 {
        let crc = if step % 8 == 0 { (step / 8) as u16 } else { table[step / 8] };
        table[step / 8] = (crc >> 1) ^ (0x8408 * (crc & 1));
        step += 1;
    }
    table
};

pub(super) fn checksum(bytes: impl IntoIterator<Item = u8>) -> u16 {
    bytes.into_iter().fold(0xffff, |crc, byte| (crc >> 8) ^ CRC[usize::from(crc as u8 ^ byte)])
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Message {
    pub system: u8,
    pub component: u8,
    /// Milliseconds since the sender started.
    pub time: u32,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Body {
    /// Roll, pitch and yaw in radians.
    Attitude([f32; 3]),
    /// Metres north, east and down.
    Local([f32; 3]),
    /// Latitude and longitude in 10⁻⁷ degrees, and millimetres above sea level.
    Global([i32; 3]),
    Distance(Distance),
}

/// Lengths are in centimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Distance {
    pub limits: [u16; 2],
    pub current: u16,
    pub sensor: u8,
    pub orientation: u8,
    /// As w, x, y, z.
    pub quaternion: [f32; 4],
    pub quality: u8,
}

/// What some bytes begin with.
enum Start {
    /// A frame of this length with a sound checksum, and its message if that is wanted.
    Verified(usize, Option<Message>),
    /// A frame of this length whose checksum would suit some definition. One in 256 false starts passes for that.
    Foreign(usize),
    /// Perhaps a frame, whose end has not come.
    Unfinished,
    Nothing,
}

fn start_of(bytes: &[u8]) -> Start {
    let header = match bytes {
        [] | [V1 | V2] | [V2, _] => return Start::Unfinished,
        [V1, ..] => 6,
        [V2, _, 0 | 1, ..] => 10,
        _ => return Start::Nothing,
    };
    let end = header + usize::from(bytes[1]);
    let signature = if header == 10 && bytes[2] == 1 { 13 } else { 0 };
    let Some(frame) = bytes.get(..end + 2 + signature) else { return Start::Unfinished };
    let (system, component, id) = match header {
        6 => (frame[3], frame[4], u32::from(frame[5])),
        _ => (frame[5], frame[6], u32::from_le_bytes([frame[7], frame[8], frame[9], 0])),
    };
    let crc = checksum(frame[1..end].iter().copied());
    let sent = u16::from_le_bytes(array_at(frame, end));
    let known = [ATTITUDE, LOCAL_POSITION_NED, GLOBAL_POSITION_INT, DISTANCE_SENSOR, HEARTBEAT];
    match known.into_iter().find(|&(known, _)| known == id) {
        Some(kind) if sent == (crc >> 8) ^ CRC[usize::from(crc as u8 ^ kind.1)] => {
            // Version 2 leaves out a payload's trailing zeros, and version 1 the later fields.
            let mut payload = [0; 255];
            payload[..end - header].copy_from_slice(&frame[header..end]);
            let time = u32::from_le_bytes(array_at(&payload, 0));
            Start::Verified(frame.len(), body(kind, &payload).map(|body| Message { system, component, time, body }))
        }
        None if CRC.contains(&(sent ^ (crc >> 8))) => Start::Foreign(frame.len()),
        _ => Start::Nothing,
    }
}

fn body(kind: (u32, u8), payload: &[u8; 255]) -> Option<Body> {
    let float = |at: usize| f32::from_le_bytes(array_at(payload, at));
    let short = |at: usize| u16::from_le_bytes(array_at(payload, at));
    Some(match kind {
        ATTITUDE => Body::Attitude([4, 8, 12].map(float)),
        LOCAL_POSITION_NED => Body::Local([4, 8, 12].map(float)),
        GLOBAL_POSITION_INT => Body::Global([4, 8, 12].map(|at| i32::from_le_bytes(array_at(payload, at)))),
        DISTANCE_SENSOR => Body::Distance(Distance {
            limits: [4, 6].map(short),
            current: short(8),
            sensor: payload[11],
            orientation: payload[12],
            quaternion: [22, 26, 30, 34].map(float),
            quality: payload[38],
        }),
        _ => return None,
    })
}

/// Whether the first bytes of a file or a link are MAVLink: they hold a known message with a sound checksum, or else
/// hardly anything but frames. A link may be joined in the middle of one.
pub(crate) fn holds_mavlink(head: &[u8]) -> bool {
    const LOOKED_AT: usize = 4096;
    const LEAST_FRAMES: u64 = 4;
    let head = &head[..head.len().min(LOOKED_AT)];
    let mut framer = Framer::default();
    framer.feed(head);
    while framer.next(true).is_some() {}
    holds_verified_frame(head, 0..head.len()) || (framer.frames >= LEAST_FRAMES && framer.stray < head.len() as u64 / 4)
}

fn holds_verified_frame(bytes: &[u8], starts: std::ops::Range<usize>) -> bool {
    starts.into_iter().any(|at| matches!(start_of(&bytes[at..]), Start::Verified(..)))
}

/// Finds messages in bytes that arrive in pieces, with or without the time stamps of a `.tlog`.
#[derive(Debug, Default)]
pub(super) struct Framer {
    buffer: Vec<u8>,
    at: usize,
    /// Bytes passed over since the last frame.
    passed: usize,
    pub frames: u64,
    /// Bytes that belong to no frame or stamp.
    pub stray: u64,
}

impl Framer {
    pub fn feed(&mut self, bytes: &[u8]) {
        let done = self.at.saturating_sub(STAMP);
        self.buffer.drain(..done);
        self.at -= done;
        self.buffer.extend_from_slice(bytes);
    }

    /// The next wanted message. Unless the bytes have `ended`, it waits for the rest of what may be a frame.
    pub fn next(&mut self, ended: bool) -> Option<Message> {
        while self.at < self.buffer.len() {
            let rest = &self.buffer[self.at..];
            // Looking past a stamp first keeps its bytes from being taken for the start of a frame.
            let stamped =
                (self.passed == 0 && rest[0] == 0).then(|| (STAMP, start_of(rest.get(STAMP..).unwrap_or(&[]))));
            let (skip, start) =
                stamped.filter(|(_, start)| !matches!(start, Start::Nothing)).unwrap_or((0, start_of(rest)));
            let (length, message) = match start {
                Start::Unfinished if !ended => return None,
                Start::Verified(length, message) => (length, message),
                Start::Foreign(length) if !holds_verified_frame(&rest[skip..], 1..length) => (length, None),
                _ => {
                    self.at += 1;
                    self.passed += 1;
                    self.stray += 1;
                    continue;
                }
            };
            if self.passed >= STAMP && self.buffer[self.at - STAMP] == 0 {
                self.stray -= STAMP as u64;
            }
            self.at += skip + length;
            self.passed = 0;
            self.frames += 1;
            if message.is_some() {
                return message;
            }
        }
        None
    }
}
