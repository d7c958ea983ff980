//! MAVLink 1 and 2 frames among bytes that arrive in pieces, with or without the time stamps of a `.tlog`.

use std::collections::VecDeque;

use mavlink_core::consts::MAX_FRAME_SIZE;
use mavlink_core::{MAV_STX, MAV_STX_V2, MAVLinkMessageRaw, MavlinkReader, MavlinkVersion};

use super::dialect::{self, ArduPilotMega, Message};

/// A `.tlog` puts this many bytes before each frame: microseconds since 1970, high byte first.
const STAMP: usize = 8;

/// A message and who sent it.
#[derive(Clone, Debug)]
pub struct Frame {
    pub system: u32,
    pub component: u8,
    pub version: MavlinkVersion,
    pub message: Message,
}

pub struct Frames {
    reader: MavlinkReader<VecDeque<u8>>,
    /// The first bytes, which tell whether there are stamps.
    head: Vec<u8>,
    fed: u64,
    framed: u64,
    pub count: u64,
}

impl Default for Frames {
    fn default() -> Self {
        Self { reader: MavlinkReader::new(VecDeque::new()), head: Vec::new(), fed: 0, framed: 0, count: 0 }
    }
}

impl Frames {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.head.extend(bytes.iter().take(STAMP + 1 - self.head.len()));
        self.fed += bytes.len() as u64;
        self.reader.get_mut().extend(bytes);
    }

    /// A false start near the end would wait for ever for the rest of its frame, and hide the true ones after it.
    pub fn end(&mut self) {
        self.reader.get_mut().extend([0; MAX_FRAME_SIZE]);
    }

    /// The next frame that has come whole.
    pub fn next(&mut self) -> Option<Frame> {
        let raw = self.reader.read_any_raw_message_with_dialect(&ArduPilotMega).ok()?;
        self.count += 1;
        self.framed += match &raw {
            MAVLinkMessageRaw::V1(frame) => frame.raw_bytes().len(),
            MAVLinkMessageRaw::V2(frame) => frame.raw_bytes().len(),
        } as u64;
        let message = Message { id: raw.message_id(), payload: raw.payload().to_vec() };
        Some(Frame { system: raw.system_id(), component: raw.component_id(), version: raw.version(), message })
    }

    /// The bytes that belong to no frame or stamp.
    pub fn stray_bytes(&self) -> u64 {
        let has_stamps = matches!(self.head[..], [0, _, _, _, _, _, _, _, MAV_STX | MAV_STX_V2]);
        self.fed.saturating_sub(self.framed + if has_stamps { STAMP as u64 * self.count } else { 0 })
    }
}

/// Whether the first bytes of a file or a link are MAVLink. One frame may be chance, unless it is of the commonest kinds.
pub(crate) fn holds_mavlink(head: &[u8]) -> bool {
    const LOOKED_AT: usize = 4096;
    let mut frames = Frames::default();
    frames.feed(&head[..head.len().min(LOOKED_AT)]);
    frames.end();
    let common = [dialect::HEARTBEAT, dialect::ATTITUDE, dialect::LOCAL_POSITION_NED, dialect::GLOBAL_POSITION_INT];
    frames.next().is_some_and(|first| common.contains(&first.message.id) || frames.next().is_some())
}
