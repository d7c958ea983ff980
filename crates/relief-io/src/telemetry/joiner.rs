//! Gives each range the pose of its own moment, between the attitudes and the positions on either side of it.

use std::collections::{BTreeMap, VecDeque};

use relief::geom::{Pose, Rotation, Vec3};

use super::reading::{Reading, Vehicle};
use super::report::{Aim, Echo, Range, RangeKind, Report};
use super::track::Track;
use crate::{Beam, Metadata};

/// Readings that wait for a pose which does not come are given up beyond this many.
const MOST_WAITING: usize = 1 << 16;
/// The first bare range waits this many seconds, in case the same sensor is also reported in a better way.
const BARE_WAIT: f64 = 1.1;
/// A better report of a sensor silences the others for this many seconds.
const PRECEDENCE: f64 = 5.0;
/// The cosine within which a beam on the vehicle points down.
const DOWNWARD: f64 = 0.99;

#[derive(Debug, Default)]
pub(super) struct Joiner {
    /// Where sensors sit by their numbers, in working lengths. This outranks what the vehicle says.
    pub mounts: Vec<(u8, Vec3)>,
    /// Working lengths in a metre.
    pub length_factor: f64,
    pub ready: VecDeque<Reading>,
    pub has_attitude: bool,
    pub without_pose: u64,
    pub without_direction: u64,
    now: f64,
    attitudes: Track<Rotation>,
    /// Each turns true north to the working system's.
    positions: Track<Pose>,
    /// Times at which a pose is wanted, each for a range or for its own sake.
    waiting: VecDeque<(f64, Option<Range>)>,
    /// The time of the last pose that was told for its own sake.
    told: Option<f64>,
    vehicle: Option<Vehicle>,
    first_bare: Option<f64>,
    has_better_than_bare: bool,
    /// When each echo sounder last gave a depth.
    depths: BTreeMap<u8, f64>,
}

impl Joiner {
    /// Takes any report but a position, which is ignored.
    pub fn take(&mut self, time: f64, report: Report, metadata: &mut Metadata) {
        self.now = self.now.max(time);
        match report {
            Report::Attitude(attitude) => {
                self.has_attitude = true;
                self.attitudes.add(time, attitude);
                self.waiting.push_back((time, None));
            }
            Report::Range(range) => {
                match range.kind {
                    RangeKind::Bare => _ = self.first_bare.get_or_insert(time),
                    RangeKind::Depth => _ = self.depths.insert(range.sensor, time),
                    RangeKind::Distance | RangeKind::Sector => {}
                }
                self.has_better_than_bare |= range.kind != RangeKind::Bare;
                self.waiting.push_back((time, Some(range)));
            }
            Report::Ring(ring) => self.waiting.extend(ring.ranges().map(|range| (time, Some(range)))),
            Report::Vehicle(vehicle) if self.vehicle.replace(vehicle) != Some(vehicle) => {
                self.ready.push_back(Reading::Vehicle(vehicle));
            }
            Report::Tick | Report::Restart => self.waiting.push_back((time, None)),
            _ => {}
        }
        self.release(false, metadata);
    }

    pub fn take_position(&mut self, time: f64, position: Pose, metadata: &mut Metadata) {
        self.positions.add(time, position);
        self.take(time, Report::Tick, metadata);
    }

    /// Moves all positions so far.
    pub fn shift(&mut self, offset: Vec3) {
        self.positions.values_mut().for_each(|position| position.translation += offset);
        self.ready.push_back(Reading::Moved(offset));
    }

    /// Completes the readings whose poses are known. Once the source has `ended`, that is all of them.
    pub fn release(&mut self, ended: bool, metadata: &mut Metadata) {
        while let Some(&(time, range)) = self.waiting.front() {
            let may_be_outranked = range.is_some_and(|range| range.kind == RangeKind::Bare)
                && self.first_bare.is_some_and(|first| self.now < first + BARE_WAIT && !self.has_better_than_bare);
            let is_known = self.positions.is_settled(time, self.now) && self.attitudes.is_settled(time, self.now);
            if (may_be_outranked || !is_known) && !ended && self.waiting.len() <= MOST_WAITING {
                return;
            }
            self.waiting.pop_front();
            let position = self.positions.at(time, Pose::interpolate);
            let placed = position.zip(self.attitudes.at(time, Rotation::slerp));
            match (range, placed) {
                (Some(range), _) if self.is_outranked(time, &range) => {}
                (Some(range), _) => self.complete(time, placed, range, metadata),
                (None, _) if self.told.is_some_and(|told| time <= told) => {}
                (None, Some((position, attitude))) => {
                    self.told = Some(time);
                    self.ready.push_back(Reading::Pose(time, position * Pose::new(attitude, Vec3::ZERO)));
                }
                (None, None) => self.ready.extend(self.told.map(|_| Reading::Time(time))),
            }
        }
    }

    fn is_outranked(&self, time: f64, range: &Range) -> bool {
        match (range.kind, range.aim) {
            (RangeKind::Bare, _) => self.has_better_than_bare,
            (RangeKind::Distance, Aim::Body(direction)) if direction.z < -DOWNWARD => {
                self.depths.get(&range.sensor).is_some_and(|last| time - last < PRECEDENCE)
            }
            _ => false,
        }
    }

    fn complete(&mut self, time: f64, placed: Option<(Pose, Rotation)>, range: Range, metadata: &mut Metadata) {
        self.without_pose += u64::from(placed.is_none());
        self.without_direction += u64::from(range.aim == Aim::Unknown);
        let beam = placed.and_then(|(position, attitude)| self.beam(time, position, attitude, range));
        metadata.read += 1;
        match beam.and_then(|beam| beam.ground()) {
            Some(point) => metadata.bounds = metadata.bounds.including(point),
            None => metadata.skipped += 1,
        }
        self.ready.extend(beam.map(Reading::Beam));
    }

    fn beam(&self, time: f64, position: Pose, attitude: Rotation, range: Range) -> Option<Beam> {
        let level = |bearing: f64| attitude.inverse().apply(Rotation::about(Vec3::Z, -bearing).apply(Vec3::Y));
        let nose = attitude.apply(Vec3::X);
        let direction = match range.aim {
            Aim::Body(direction) => direction,
            Aim::Plumb => attitude.inverse().apply(-Vec3::Z),
            Aim::FromNorth(bearing) => level(bearing),
            Aim::FromNose(bearing) => level(bearing + nose.x.atan2(nose.y).to_degrees()),
            Aim::Unknown => return None,
        };
        let length = match range.echo {
            Echo::At(metres) => Some(metres * self.length_factor),
            Echo::Clear => None,
            Echo::Invalid => return None,
        };
        let given = self.mounts.iter().rfind(|&&(id, _)| id == range.sensor && range.kind != RangeKind::Sector);
        Some(Beam {
            origin: given.map_or(range.mount * self.length_factor, |&(_, mount)| mount),
            id: Some((range.kind as u32) << 24 | u32::from(range.sensor) << 16 | u32::from(range.channel)),
            ..Beam::new(time, position * Pose::new(attitude, Vec3::ZERO), direction, length)
        })
    }
}
