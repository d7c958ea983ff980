//! All that Relief ever says to a vehicle: a heartbeat, and requests for the messages that it reads.

use std::collections::BTreeMap;

use mavlink_core::{MavHeader, MavlinkVersion, write_versioned_msg_with_dialect};

use super::dialect::*;
use super::frames::Frames;

/// Relief is an on-screen display. As a ground station, or with a ground station's usual id of 255, its heartbeat
/// would keep an autopilot from noticing that the real one is lost.
const SYSTEM: u32 = 252;
const COMPONENT_OSD: u8 = 157;
const TYPE_OSD: u8 = 39;
const STATE_ACTIVE: u8 = 4;
const PROTOCOL_VERSION: u8 = 3;
const SET_MESSAGE_INTERVAL: u16 = 511;
const REQUEST_MESSAGE: u16 = 512;
const ARDUPILOT: u8 = 3;
const SURFACE_BOAT: u8 = 11;

/// A silent link is greeted after this many seconds, since some autopilots wait for that. NMEA has shown itself by then.
const SILENT_START: f64 = 1.5;
/// Seconds from the autopilot's heartbeat to the first requests, in which the present rates show, and between rounds.
const FIRST_ROUND: f64 = 1.0;
const BETWEEN_ROUNDS: f64 = 4.0;
/// A radio may lose a request, but a vehicle may lack a sensor. Only the pose is asked for beyond this many rounds.
const ROUNDS: u32 = 3;
/// An autopilot without a heartbeat for this many seconds may have restarted, and forgotten the requests.
const LOST: f64 = 3.5;
/// The streams, each with its rate in hertz. Together they fit a radio of 57,600 baud.
const STREAMS: [(u32, f64); 6] = [
    (ATTITUDE, 10.0),
    (GLOBAL_POSITION_INT, 10.0),
    (LOCAL_POSITION_NED, 5.0),
    (DISTANCE_SENSOR, 10.0),
    (OBSTACLE_DISTANCE, 5.0),
    (WATER_DEPTH, 5.0),
];

struct Autopilot {
    system: u8,
    component: u8,
    has_depths: bool,
    last_heartbeat: f64,
    /// The rounds of requests so far, and when the last was.
    rounds: u32,
    last_round: f64,
    /// How often each message has come since then.
    heard: BTreeMap<u32, u32>,
}

/// What to send on one connection to a vehicle. Times are seconds since it was made.
///
/// It asks only for what comes at less than half the rate that it needs, so it slows nobody's stream. On a link that
/// carries anything but MAVLink it says nothing.
#[derive(Default)]
pub struct StreamRequests {
    frames: Frames,
    has_heard_bytes: bool,
    speaks_version_1: bool,
    sequence: u8,
    last_heartbeat: Option<f64>,
    autopilot: Option<Autopilot>,
}

impl StreamRequests {
    /// Takes the bytes that have come.
    pub fn hear(&mut self, now: f64, bytes: &[u8]) {
        self.has_heard_bytes |= !bytes.is_empty();
        self.frames.feed(bytes);
        while let Some(frame) = self.frames.next() {
            let Ok(system) = u8::try_from(frame.system) else { continue };
            let message = &frame.message;
            let is_heartbeat = message.id == HEARTBEAT && message.byte(5) != NO_AUTOPILOT;
            if is_heartbeat && self.autopilot.as_ref().is_none_or(|known| now - known.last_heartbeat > LOST) {
                self.speaks_version_1 = frame.version == MavlinkVersion::V1;
                self.autopilot = Some(Autopilot {
                    system,
                    component: frame.component,
                    has_depths: [message.byte(4), message.byte(5)] == [SURFACE_BOAT, ARDUPILOT],
                    last_heartbeat: now,
                    rounds: 0,
                    last_round: now,
                    heard: BTreeMap::new(),
                });
            }
            if let Some(autopilot) = self.autopilot.as_mut().filter(|autopilot| autopilot.system == system) {
                *autopilot.heard.entry(message.id).or_default() += 1;
                autopilot.last_heartbeat = if is_heartbeat { now } else { autopilot.last_heartbeat };
            }
        }
    }

    /// The bytes that are to be sent by `now`.
    pub fn due(&mut self, now: f64) -> Vec<u8> {
        let mut messages = Vec::new();
        let may_speak = self.frames.count > 0 || (!self.has_heard_bytes && now >= SILENT_START);
        if may_speak && self.last_heartbeat.is_none_or(|last| now - last >= 1.0) {
            self.last_heartbeat = Some(now);
            let payload = vec![0, 0, 0, 0, TYPE_OSD, NO_AUTOPILOT, 0, STATE_ACTIVE, PROTOCOL_VERSION];
            messages.push(Message { id: HEARTBEAT, payload });
        }
        messages.extend(self.autopilot.as_mut().map(|autopilot| autopilot.requests(now)).unwrap_or_default());
        let version = if self.speaks_version_1 { MavlinkVersion::V1 } else { MavlinkVersion::V2 };
        let mut bytes = Vec::new();
        for message in messages {
            let header = MavHeader { system_id: SYSTEM, component_id: COMPONENT_OSD, sequence: self.sequence };
            self.sequence = self.sequence.wrapping_add(1);
            write_versioned_msg_with_dialect(&mut bytes, version, header, &ArduPilotMega, &message)
                .expect("both versions have these messages");
        }
        bytes
    }
}

impl Autopilot {
    fn requests(&mut self, now: f64) -> Vec<Message> {
        let seconds = now - self.last_round;
        if seconds < if self.rounds == 0 { FIRST_ROUND } else { BETWEEN_ROUNDS } {
            return Vec::new();
        }
        let heard = std::mem::take(&mut self.heard);
        self.last_round = now;
        self.rounds = self.rounds.saturating_add(1);
        let count = |id: u32| f64::from(heard.get(&id).copied().unwrap_or(0));
        let has_pose = count(ATTITUDE) > 0.0 && count(GLOBAL_POSITION_INT) + count(LOCAL_POSITION_NED) > 0.0;
        let is_wanted = |id: u32| match id {
            ATTITUDE | GLOBAL_POSITION_INT | LOCAL_POSITION_NED => self.rounds <= ROUNDS || !has_pose,
            _ => self.rounds <= ROUNDS && (id != WATER_DEPTH || self.has_depths),
        };
        let slow = STREAMS.into_iter().filter(|&(id, rate)| is_wanted(id) && count(id) < rate / 2.0 * seconds);
        let mut requests: Vec<_> = slow.map(|(id, rate)| self.command(SET_MESSAGE_INTERVAL, id, 1e6 / rate)).collect();
        if self.rounds <= ROUNDS && count(GLOBAL_POSITION_INT) + count(GPS_GLOBAL_ORIGIN) == 0.0 {
            requests.push(self.command(REQUEST_MESSAGE, GPS_GLOBAL_ORIGIN, 0.0));
        }
        requests
    }

    fn command(&self, command: u16, id: u32, microseconds: f64) -> Message {
        let parameters = [id as f32, microseconds as f32, 0.0, 0.0, 0.0, 0.0, 0.0].map(f32::to_le_bytes);
        let payload = [parameters.as_flattened(), &command.to_le_bytes(), &[self.system, self.component, 0]].concat();
        Message { id: COMMAND_LONG, payload }
    }
}
