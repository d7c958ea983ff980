//! MAVLink telemetry: a vehicle's attitude, position and ranges, joined into beams.

mod sensor;
#[cfg(test)]
mod tests;
mod track;
mod wire;

use std::collections::{BTreeSet, VecDeque};

use relief::geom::{Pose, Rotation, Vec3};

use crate::georeference::{Context, Conversion, Stored};
use crate::{Beam, Error, Format, Metadata, Result, limits};
use track::{LONGEST_GAP, Track};
pub(crate) use wire::holds_mavlink;
use wire::{Body, Distance, Framer, Message};

/// A vehicle that has given only global positions for this many seconds is taken to have no local ones.
const PATIENCE: f64 = 3.0;
/// Readings that wait for a pose which does not come are given up beyond this many.
const MOST_WAITING: usize = 1 << 16;

/// Something that a vehicle has told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reading {
    /// Its pose at this time, in seconds.
    Pose(f64, Pose),
    /// What a range finder measured.
    Beam(Beam),
}

impl Reading {
    /// The time in seconds, and the vehicle's pose then.
    pub fn timed_pose(&self) -> (f64, Pose) {
        match *self {
            Self::Pose(time, pose) | Self::Beam(Beam { time, pose, .. }) => (time, pose),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Positions {
    Undecided,
    Local,
    Global,
}

/// Turns MAVLink bytes, from a `.tlog` or a link, into readings with x east, y north and z up, in metres.
///
/// It follows the first system that reports a pose. Each reading waits until the attitude and the position after it
/// have come, and gets the pose between them at its own time.
pub struct Telemetry {
    framer: Framer,
    context: Context,
    metadata: Metadata,
    mounts: Vec<(u8, Vec3)>,
    /// The system and the component whose clock is the vehicle's.
    vehicle: Option<(u8, u8)>,
    other_vehicles: BTreeSet<u8>,
    /// The vehicle's latest time, and what is added to its clock, which starts again when it reboots.
    now: f64,
    offset: f64,
    attitudes: Track<Rotation>,
    local: Track<Vec3>,
    global: Track<Vec3>,
    positions: Positions,
    conversion: Option<Conversion>,
    /// Why its positions cannot be brought into the working system.
    fault: Option<Error>,
    /// Times at which a pose is wanted, each for a range or for its own sake.
    waiting: VecDeque<(f64, Option<Distance>)>,
    ready: VecDeque<Reading>,
    without_pose: u64,
    without_direction: u64,
    reboots: u64,
}

impl Telemetry {
    pub(crate) fn new(name: &str, context: Context) -> Self {
        Self {
            framer: Framer::default(),
            context,
            metadata: Metadata::new(name.to_owned(), Format::Table),
            mounts: Vec::new(),
            vehicle: None,
            other_vehicles: BTreeSet::new(),
            now: 0.0,
            offset: 0.0,
            attitudes: Track::default(),
            local: Track::default(),
            global: Track::default(),
            positions: Positions::Undecided,
            conversion: None,
            fault: None,
            waiting: VecDeque::new(),
            ready: VecDeque::new(),
            without_pose: 0,
            without_direction: 0,
            reboots: 0,
        }
    }

    /// Says where the sensor with this id sits on the vehicle: x forward, y left and z up.
    pub fn mount(&mut self, sensor: u8, place: Vec3) {
        self.mounts.insert(0, (sensor, place));
    }

    /// Looks through a whole log before it is fed, so that local positions are preferred however late they begin.
    pub fn preview(&mut self, mut log: impl std::io::Read) -> Result<()> {
        let mut framer = Framer::default();
        let mut bytes = vec![0; 1 << 16];
        let mut vehicle = None;
        loop {
            let count = log.read(&mut bytes).map_err(|error| Error::from(error).in_file(&self.metadata.name))?;
            framer.feed(&bytes[..count]);
            while let Some(Message { system, body, .. }) = framer.next(count == 0) {
                let is_ours = !matches!(body, Body::Distance(_)) && *vehicle.get_or_insert(system) == system;
                if is_ours && matches!(body, Body::Local(place) if place.iter().all(|value| value.is_finite())) {
                    self.positions = Positions::Local;
                    return Ok(());
                }
            }
            if count == 0 {
                return Ok(());
            }
        }
    }

    /// Takes the next bytes, cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.framer.feed(bytes);
        while let Some(message) = self.framer.next(false) {
            self.take(message);
        }
    }

    /// The next reading that is complete, in the order in which they were sent.
    pub fn next_reading(&mut self) -> Option<Reading> {
        self.ready.pop_front()
    }

    /// Fails once a position has come that cannot be brought into the working system. No readings follow it.
    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), |error| Err(error.in_file(&self.metadata.name)))
    }

    /// Says that no more bytes will come, which completes the last readings. Fails if there never was a pose.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(message) = self.framer.next(true) {
            self.take(message);
        }
        self.release(true);
        self.check()?;
        let fault = if self.framer.frames == 0 {
            Some((
                "no MAVLink message came, and so no position",
                "check the file, or the address that the vehicle sends to",
            ))
        } else if self.positions == Positions::Undecided {
            Some((
                "it never gives a position: no LOCAL_POSITION_NED, and no GLOBAL_POSITION_INT with a fix",
                "record with a satellite fix or another source of position",
            ))
        } else if self.attitudes.first().is_none() && self.reboots == 0 {
            Some(("it never gives an ATTITUDE", "have the autopilot stream that message"))
        } else {
            None
        };
        if let Some((cause, way_out)) = fault {
            return Err(Error::new(cause, way_out).in_file(&self.metadata.name));
        }
        let counts = [
            (self.framer.stray, "stray bytes were skipped"),
            (self.without_pose, "ranges had no attitude or position near their time, and were skipped"),
            (self.without_direction, "ranges had no known orientation, and were skipped"),
            (self.other_vehicles.len() as u64, "other vehicles were heard, and ignored"),
            (self.reboots, "restarts of the vehicle's clock were passed; a local origin may have moved with them"),
        ];
        for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
            self.metadata.warn(format!("{count} {what}"));
        }
        if self.metadata.read == 0 {
            self.metadata.warn("it has no DISTANCE_SENSOR message, so no ground was sensed");
        }
        Ok(())
    }

    /// What is known so far. Its records are the `DISTANCE_SENSOR` messages.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// How many bytes belonged to no sound frame.
    pub fn stray_bytes(&self) -> u64 {
        self.framer.stray
    }

    fn take(&mut self, message: Message) {
        let sender = (message.system, message.component);
        let mut time = f64::from(message.time) / 1000.0 + self.offset;
        if let Body::Distance(distance) = message.body {
            if !self.other_vehicles.contains(&message.system) {
                // A sensor on a computer of its own may keep another clock, or none.
                let is_same_clock =
                    (self.vehicle == Some(sender) || (time - self.now).abs() <= LONGEST_GAP) && message.time > 0;
                self.metadata.read += 1;
                self.waiting
                    .push_back((if is_same_clock || self.vehicle.is_none() { time } else { self.now }, Some(distance)));
                self.release(false);
            }
            return;
        }
        // Cameras and gimbals report attitudes of their own.
        if matches!(message.component, 100..=105 | 154 | 171..=175) {
            return;
        }
        let vehicle = *self.vehicle.get_or_insert(sender);
        if vehicle.0 != message.system {
            self.other_vehicles.insert(message.system);
            return;
        }
        if vehicle != sender && (time - self.now).abs() > LONGEST_GAP {
            time = self.now;
        } else if time < self.now - LONGEST_GAP {
            self.release(true);
            (self.attitudes, self.local, self.global) = Default::default();
            self.offset += self.now + 1.0 - time;
            self.reboots += 1;
            time = self.now + 1.0;
        }
        self.now = self.now.max(time);
        self.take_pose(time, message.body);
        self.release(false);
    }

    fn take_pose(&mut self, time: f64, body: Body) {
        let is_sound = |values: [f32; 3]| values.iter().all(|value| f64::from(value.abs()) <= limits::COORDINATE);
        match body {
            Body::Attitude(angles) if is_sound(angles) => {
                let [roll, pitch, yaw] = angles.map(|angle| f64::from(angle).to_degrees());
                self.attitudes.add(time, Rotation::from_angles(roll, -pitch, 90.0 - yaw));
                self.waiting.push_back((time, None));
            }
            Body::Local(place @ [north, east, down]) if is_sound(place) && self.positions != Positions::Global => {
                self.local.add(time, Vec3::new(east.into(), north.into(), (-down).into()));
                self.positions = Positions::Local;
                self.convert_from(&Stored { horizontal: Some(1.0), ..Stored::default() }, None);
            }
            Body::Global([lat, lon, height]) if (lat, lon) != (0, 0) && self.positions != Positions::Local => {
                let fix = Vec3::new(f64::from(lon) / 1e7, f64::from(lat) / 1e7, f64::from(height) / 1e3);
                if fix.x.abs() <= 180.0 && fix.y.abs() <= 90.0 {
                    // Longitudes count on from the last, so that they can be blended across the date line.
                    let last = self.global.last().map_or(fix.x, |last| last.x);
                    self.global.add(time, Vec3 { x: fix.x + 360.0 * ((last - fix.x) / 360.0).round(), ..fix });
                }
            }
            _ => {}
        }
    }

    /// Sets up the way from the positions to the working system, unless that has been tried.
    fn convert_from(&mut self, stored: &Stored, fix: Option<[f64; 2]>) {
        if self.conversion.is_none() && self.fault.is_none() {
            match Conversion::new(stored, &self.context, &mut self.metadata, || fix) {
                Ok(conversion) => self.conversion = Some(conversion),
                Err(error) => self.fault = Some(error),
            }
        }
    }

    fn converted(&mut self, mut pose: Pose) -> Option<Pose> {
        if self.positions == Positions::Global {
            pose.translation.x -= 360.0 * (pose.translation.x / 360.0).round();
        }
        let converted = self.conversion.as_ref().filter(|_| self.fault.is_none())?.apply_to_pose(pose);
        converted.map_err(|error| self.fault = Some(error)).ok()
    }

    /// Completes the readings whose poses are known. Once the tracks have `ended`, that is all of them.
    fn release(&mut self, ended: bool) {
        let is_due = |first: f64| ended || self.now - first > PATIENCE;
        if self.positions == Positions::Undecided && self.global.first().is_some_and(|(time, _)| is_due(time)) {
            self.convert_from(&Stored::wgs84(), self.global.first().map(|(_, fix)| [fix.x, fix.y]));
            self.positions = Positions::Global;
        }
        while let Some(&(time, distance)) = self.waiting.front() {
            let places = if self.positions == Positions::Global { &self.global } else { &self.local };
            let is_hopeless = ended || (self.vehicle.is_some() && (self.now - time).abs() > 2.0 * LONGEST_GAP);
            if !(places.reaches(time) && self.attitudes.reaches(time)
                || is_hopeless
                || self.waiting.len() > MOST_WAITING)
            {
                return;
            }
            let place = places.at(time, Vec3::lerp);
            let pose = self.attitudes.at(time, Rotation::slerp).zip(place).map(|(turn, place)| Pose::new(turn, place));
            let pose = pose.and_then(|pose| self.converted(pose));
            self.waiting.pop_front();
            let reading = match distance {
                Some(distance) => self.beam(time, pose, distance).map(Reading::Beam),
                None => pose.map(|pose| Reading::Pose(time, pose)),
            };
            self.ready.extend(reading);
        }
    }

    fn beam(&mut self, time: f64, pose: Option<Pose>, distance: Distance) -> Option<Beam> {
        let direction = distance.direction();
        self.without_pose += u64::from(pose.is_none());
        self.without_direction += u64::from(direction.is_none());
        let origin = self.mounts.iter().find(|(id, _)| *id == distance.sensor).map_or(Vec3::ZERO, |&(_, place)| place);
        let factor = self.conversion.as_ref().map_or(1.0, Conversion::length_factor);
        let range = distance.range().map(|range| range * factor);
        let beam = pose.zip(direction).map(|(pose, direction)| Beam { time, pose, origin, direction, range });
        match beam.and_then(|beam| beam.point()) {
            Some(point) => self.metadata.bounds = self.metadata.bounds.including(point),
            None => self.metadata.skipped += 1,
        }
        beam
    }
}
