//! MAVLink: whose messages count, and what each says.

mod dialect;
mod frames;
mod requests;

use std::collections::{BTreeMap, BTreeSet};

use super::reading::Vehicle;
use super::report::{Aim, DOWNWARD, Echo, Range, RangeKind, Report, Reports, Ring, on_earth};
use super::track::LONGEST_GAP;
use crate::Metadata;
use crate::text::counted;
use dialect::*;
pub(crate) use frames::holds_mavlink;
use frames::{Frame, Frames};
pub use requests::StreamRequests;

/// A sensor on a computer of its own keeps the vehicle's clock if it is within this many seconds of that.
const SAME_CLOCK: f64 = 0.5;
/// More seconds than this are counted from 1970, not from the boot.
const SINCE_1970: f64 = 1e9;
/// `MAV_COMP_ID_AUTOPILOT1`.
const AUTOPILOT: u8 = 1;
/// The signal quality that marks a reading as invalid; 0 only means that it is not known.
const INVALID_SIGNAL: u8 = 1;
/// Flags that ArduPilot's and PX4's estimators share: the relative or absolute position is good, or it is held constant.
const HAS_POSITION: u16 = 8 | 16;
const CONSTANT_POSITION: u16 = 128;
/// Systems that are remembered. A network has a few, and noise must not fill memory.
const MOST_SYSTEMS: usize = 256;

/// Follows the first system that reports a pose.
#[derive(Default)]
pub(super) struct MavlinkDecoder {
    frames: Frames,
    system: Option<u32>,
    /// The component whose clock is the vehicle's, and the latest time on it.
    component: u8,
    now: f64,
    /// For each kind of pose message, the component whose word counts.
    senders: BTreeMap<u32, u8>,
    /// What the heartbeats of autopilots have said.
    vehicles: BTreeMap<u32, Option<Vehicle>>,
    others: BTreeSet<u32>,
    /// An estimator without a fix goes on reporting its last position.
    is_frozen: bool,
    /// When the last attitude and the last global position came.
    last_attitude: Option<f64>,
    last_fix: Option<f64>,
}

impl MavlinkDecoder {
    pub fn feed(&mut self, bytes: &[u8], reports: &mut Reports) {
        self.frames.feed(bytes);
        while let Some(frame) = self.frames.next() {
            self.take(&frame, reports);
        }
    }

    pub fn finish(&mut self, reports: &mut Reports, metadata: &mut Metadata) {
        self.frames.end();
        self.feed(&[], reports);
        if self.stray_bytes() > 0 {
            metadata.warn(format!("skipped {}", counted(self.stray_bytes(), "stray byte")));
        }
        if !self.others.is_empty() {
            metadata.warn(format!("ignored {}", counted(self.others.len() as u64, "other vehicle")));
        }
    }

    pub fn stray_bytes(&self) -> u64 {
        self.frames.stray_bytes()
    }

    fn take(&mut self, frame: &Frame, reports: &mut Reports) {
        let message = &frame.message;
        let is_ours = self.system == Some(frame.system);
        match message.id {
            HEARTBEAT if message.byte(5) != NO_AUTOPILOT && self.vehicles.len() < MOST_SYSTEMS => {
                let vehicle = Vehicle::of_mav_type(message.byte(4));
                self.vehicles.insert(frame.system, vehicle);
                reports.extend(vehicle.filter(|_| is_ours).map(|vehicle| (None, Report::Vehicle(vehicle))));
            }
            ATTITUDE | LOCAL_POSITION_NED | GLOBAL_POSITION_INT | GPS_GLOBAL_ORIGIN | WATER_DEPTH
                if self.follows(frame, reports) =>
            {
                self.take_pose(frame, reports);
            }
            EKF_STATUS_REPORT | ESTIMATOR_STATUS if is_ours => {
                let flags = message.short(if message.id == EKF_STATUS_REPORT { 20 } else { 40 });
                self.is_frozen = flags & (HAS_POSITION | CONSTANT_POSITION) == CONSTANT_POSITION;
            }
            // A companion computer may send its ranges under a system id of its own.
            DISTANCE_SENSOR | OBSTACLE_DISTANCE | RANGEFINDER => {
                let is_foreign = self.others.contains(&frame.system) || self.vehicles.contains_key(&frame.system);
                if is_ours || self.system.is_none() || !is_foreign {
                    self.take_range(frame, reports);
                }
            }
            _ => {}
        }
    }

    /// Whether this sender's word on the pose counts.
    fn follows(&mut self, frame: &Frame, reports: &mut Reports) -> bool {
        // Cameras and gimbals report attitudes of their own.
        if matches!(frame.component, 100..=105 | 154 | 171..=175) {
            return false;
        }
        if self.system.is_none() {
            self.system = Some(frame.system);
            self.component = frame.component;
            let vehicle = self.vehicles.get(&frame.system).copied().flatten();
            reports.extend(vehicle.map(|vehicle| (None, Report::Vehicle(vehicle))));
        } else if self.system != Some(frame.system) {
            self.others.extend((self.others.len() < MOST_SYSTEMS).then_some(frame.system));
            return false;
        }
        let sender = self.senders.entry(frame.message.id).or_insert(frame.component);
        if frame.component == AUTOPILOT {
            *sender = AUTOPILOT;
            self.component = AUTOPILOT;
        }
        *sender == frame.component
    }

    /// The time of a message on the vehicle's clock, if it is on that.
    fn time(&mut self, frame: &Frame, seconds: f64) -> Option<f64> {
        if self.system == Some(frame.system) && frame.component == self.component && seconds < SINCE_1970 {
            self.now = seconds;
        }
        ((seconds - self.now).abs() <= SAME_CLOCK).then_some(seconds)
    }

    fn take_pose(&mut self, frame: &Frame, reports: &mut Reports) {
        let message = &frame.message;
        let fix = |at: usize, height: f64| on_earth(message.integer(at + 4) / 1e7, message.integer(at) / 1e7, height);
        let angles = |at: usize| Report::attitude([0, 4, 8].map(|offset| message.float(at + offset).to_degrees()));
        if message.id == GPS_GLOBAL_ORIGIN {
            reports.extend(fix(0, message.integer(8) / 1e3).map(|origin| (None, Report::Origin(origin))));
            return;
        }
        let time = self.time(frame, boot_seconds(message));
        let report = match message.id {
            ATTITUDE => {
                self.last_attitude = Some(self.now);
                angles(4)
            }
            LOCAL_POSITION_NED | GLOBAL_POSITION_INT if self.is_frozen => None,
            LOCAL_POSITION_NED => Report::local([4, 8, 12].map(|at| message.float(at))),
            GLOBAL_POSITION_INT => {
                fix(4, message.integer(12) / 1e3).inspect(|_| self.last_fix = Some(self.now)).map(Report::Fix)
            }
            // It holds a whole pose, which serves where no other is streamed.
            _ => {
                let is_missing = |last: Option<f64>| last.is_none_or(|last| (self.now - last).abs() > LONGEST_GAP);
                let position = fix(4, message.float(12)).filter(|_| is_missing(self.last_fix) && !self.is_frozen);
                let pose = [angles(16).filter(|_| is_missing(self.last_attitude)), position.map(Report::Fix)];
                reports.extend(pose.into_iter().flatten().map(|report| (time, report)));
                let is_healthy = message.byte(37) != 0;
                let echo = if is_healthy { Echo::without_limits(message.float(28)) } else { Echo::Invalid };
                Some(Report::Range(Range::depth(message.byte(36), echo)))
            }
        };
        reports.push((time, report.unwrap_or(Report::Tick)));
    }

    fn take_range(&mut self, frame: &Frame, reports: &mut Reports) {
        let message = &frame.message;
        let (seconds, report) = match message.id {
            DISTANCE_SENSOR => (boot_seconds(message), Report::Range(distance(frame))),
            OBSTACLE_DISTANCE => (u64::from_le_bytes(message.bytes(0)) as f64 / 1e6, Report::Ring(ring(frame).into())),
            _ => {
                let aim = Aim::of_orientation(DOWNWARD, [0.0; 4]);
                (0.0, Report::Range(Range::new(RangeKind::Bare, 0, aim, Echo::without_limits(message.float(0)))))
            }
        };
        reports.push((if seconds > 0.0 { self.time(frame, seconds) } else { None }, report));
    }
}

fn boot_seconds(message: &Message) -> f64 {
    f64::from(u32::from_le_bytes(message.bytes(0))) / 1e3
}

fn distance(Frame { component, message, .. }: &Frame) -> Range {
    let [least, greatest, current] = [4, 6, 8].map(|at| f64::from(message.short(at)) / 100.0);
    let echo = match message.byte(38) {
        INVALID_SIGNAL => Echo::Invalid,
        _ if message.short(8) == u16::MAX => Echo::Clear,
        _ => Echo::within(current, [least, greatest]),
    };
    let orientation = message.byte(12);
    let aim = Aim::of_orientation(orientation, [22, 26, 30, 34].map(|at| message.float(at)));
    let channel = u16::from_be_bytes([*component, orientation]);
    Range { channel, ..Range::new(RangeKind::Distance, message.byte(11), aim, echo) }
}

fn ring(Frame { component, message, .. }: &Frame) -> Ring {
    Ring {
        sender: *component,
        centimetres: std::array::from_fn(|nth| message.short(8 + 2 * nth)),
        limits: [152, 154].map(|at| message.short(at)),
        step: Some(message.float(158)).filter(|&step| step != 0.0).unwrap_or(message.byte(157).into()),
        first: message.float(162),
        frame: message.byte(166),
    }
}
