//! The facts that autopilots and instruments report one at a time, whatever their protocol.

use relief::geom::{Rotation, Vec3};

use super::reading::Vehicle;
use crate::limits;

/// The pitch and yaw in degrees of each `MAV_SENSOR_ORIENTATION`. Its roll only turns the beam about itself.
#[rustfmt::skip]
const ORIENTATIONS: [[u16; 2]; 41] = [
    [0, 0], [0, 45], [0, 90], [0, 135], [0, 180], [0, 225], [0, 270], [0, 315],
    [0, 0], [0, 45], [0, 90], [0, 135], [180, 0], [0, 225], [0, 270], [0, 315],
    [0, 0], [0, 45], [0, 90], [0, 135], [0, 0], [0, 45], [0, 90], [0, 135],
    [90, 0], [270, 0], [180, 90], [180, 270], [90, 0], [90, 0], [90, 0], [180, 0],
    [180, 0], [270, 0], [270, 0], [270, 0], [180, 90], [0, 270], [68, 293], [315, 0],
    [315, 0],
];
/// The orientation of a sensor that looks down, and of one that gives a quaternion.
pub(super) const DOWNWARD: u8 = 25;
const CUSTOM: u8 = 100;
/// The sectors of an `OBSTACLE_DISTANCE`.
pub(super) const SECTORS: usize = 72;

/// Reports in the order of their arrival, each with its time in seconds on the vehicle's clock, if it has that.
pub(super) type Reports = Vec<(Option<f64>, Report)>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Report {
    /// From forward, left and up to east, north and up.
    Attitude(Rotation),
    /// Metres east, north and up from a zero of the vehicle's own.
    Local(Vec3),
    /// Longitude, latitude, and metres above sea level.
    Fix(Vec3),
    /// The same of the local zero.
    Origin(Vec3),
    Range(Range),
    Ring(Box<Ring>),
    Vehicle(Vehicle),
    /// Only the time.
    Tick,
    /// The clock has begun again, and the local zero may have moved.
    Restart,
}

impl Report {
    /// By an autopilot's roll, pitch and yaw in degrees, which turn forward, right and down to north, east and down.
    pub fn attitude([roll, pitch, yaw]: [f64; 3]) -> Option<Self> {
        is_sound([roll, pitch, yaw]).then(|| Self::Attitude(Rotation::from_angles(roll, -pitch, 90.0 - yaw)))
    }

    pub fn local([north, east, down]: [f64; 3]) -> Option<Self> {
        is_sound([north, east, down]).then_some(Self::Local(Vec3::new(east, north, 0.0 - down)))
    }
}

/// A position on Earth, unless it is impossible, or the (0, 0) that is sent without a fix.
pub(super) fn on_earth(lon: f64, lat: f64, height: f64) -> Option<Vec3> {
    let is_fix = lon.abs() <= 180.0 && lat.abs() <= 90.0 && [lon, lat] != [0.0; 2] && is_sound([height; 3]);
    is_fix.then_some(Vec3::new(lon, lat, height))
}

fn is_sound(values: [f64; 3]) -> bool {
    values.iter().all(|value| value.abs() <= limits::COORDINATE)
}

/// One measurement of one beam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub kind: RangeKind,
    /// The sensor's own number.
    pub sensor: u8,
    /// Tells apart the beams of one kind that share that number.
    pub channel: u16,
    /// Where the vehicle says that the sensor sits: metres forward, left and up.
    pub mount: Vec3,
    pub aim: Aim,
    pub echo: Echo,
}

/// ArduPilot reports one echo sounder in the first three ways at once. Each gives way to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RangeKind {
    Depth,
    Distance,
    /// `RANGEFINDER`, which has no time, direction or limits.
    Bare,
    Sector,
}

impl Range {
    pub fn new(kind: RangeKind, sensor: u8, aim: Aim, echo: Echo) -> Self {
        Self { kind, sensor, channel: 0, mount: Vec3::ZERO, aim, echo }
    }

    /// An echo sounder's cone is wide and its first echo is the nearest, so a depth does not tilt with the boat.
    pub fn depth(sensor: u8, echo: Echo) -> Self {
        Self::new(RangeKind::Depth, sensor, Aim::Plumb, echo)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    /// Forward, left and up on the vehicle.
    Body(Vec3),
    /// Straight down.
    Plumb,
    /// Level, these degrees clockwise from the nose.
    FromNose(f64),
    /// Level, these degrees clockwise from north.
    FromNorth(f64),
    Unknown,
}

impl Aim {
    /// That of a `MAV_SENSOR_ORIENTATION`, which ArduPilot's and PX4's logs use too. The quaternion is w, x, y, z.
    pub fn of_orientation(orientation: u8, [w, x, y, z]: [f64; 4]) -> Self {
        let turn = match ORIENTATIONS.get(usize::from(orientation)) {
            Some(&[pitch, yaw]) => Some(Rotation::from_angles(0.0, pitch.into(), yaw.into())),
            None => Rotation::from_quaternion([x, y, z, w]).filter(|_| orientation == CUSTOM),
        };
        // An autopilot's body frame has y right and z down.
        turn.map(|turn| turn.apply(Vec3::X))
            .map_or(Self::Unknown, |beam| Self::Body(Vec3::new(beam.x, -beam.y, -beam.z)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Echo {
    /// Something is this many metres away.
    At(f64),
    /// Nothing is within the sensor's reach.
    Clear,
    /// The measurement says nothing.
    Invalid,
}

impl Echo {
    /// Sensors clamp to their limits, and ArduPilot reports a clear sector as the greatest range, so neither limit is a
    /// return. A greatest range of 0 is not known.
    pub fn within(metres: f64, [least, greatest]: [f64; 2]) -> Self {
        if greatest > 0.0 && metres >= greatest {
            Self::Clear
        } else if metres > least.max(0.0) && metres <= limits::COORDINATE {
            Self::At(metres)
        } else {
            Self::Invalid
        }
    }

    pub fn without_limits(metres: f64) -> Self {
        Self::within(metres, [0.0; 2])
    }
}

/// The level beams of an `OBSTACLE_DISTANCE`, kept small since a log may have to be held until it is placed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ring {
    /// Tells apart the sensors of one vehicle.
    pub sender: u8,
    pub centimetres: [u16; SECTORS],
    pub limits: [u16; 2],
    /// Degrees clockwise, to the first sector and from each to the next.
    pub first: f64,
    pub step: f64,
    /// Its `MAV_FRAME`.
    pub frame: u8,
}

impl Ring {
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        const UNUSED: u16 = u16::MAX;
        const BODY_FRAMES: [u8; 4] = [8, 9, 12, 20];
        let within_a_turn = |&(nth, _): &(u16, u16)| f64::from(nth) * self.step.abs() < 359.9;
        let sectors = (0..).zip(self.centimetres).take_while(within_a_turn).filter(|&(_, length)| length != UNUSED);
        sectors.map(|(nth, length)| {
            let bearing = self.first + self.step * f64::from(nth);
            let aim = match bearing {
                _ if !bearing.is_finite() || (self.step == 0.0 && nth > 0) => Aim::Unknown,
                _ if BODY_FRAMES.contains(&self.frame) => Aim::FromNose(bearing),
                _ => Aim::FromNorth(bearing),
            };
            let echo = Echo::within(f64::from(length) / 100.0, self.limits.map(|limit| f64::from(limit) / 100.0));
            let channel = u16::from(self.sender) << 8 | nth;
            Range { channel, ..Range::new(RangeKind::Sector, 0, aim, echo) }
        })
    }
}
