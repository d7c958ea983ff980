//! What every source of a flight gives.

use relief::geom::{Pose, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Beam;

/// What kind of vehicle it is, which decides its colours and the times of its alerts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Vehicle {
    /// It is fast, and cannot stop.
    #[default]
    Aircraft,
    /// It is slow and near the ground: a multicopter, a rover or a submersible.
    Drone,
    /// It floats.
    Boat,
}

impl Vehicle {
    /// That of a `MAV_TYPE`, unless the type is no vehicle's or says nothing.
    pub(super) fn of_mav_type(mav_type: u8) -> Option<Self> {
        match mav_type {
            1 | 7..=9 | 16 | 17 | 19..=25 | 28 | 47 => Some(Self::Aircraft),
            2..=4 | 10 | 12..=15 | 29 | 35 | 43 | 46 => Some(Self::Drone),
            11 => Some(Self::Boat),
            _ => None,
        }
    }
}

/// Something that a vehicle has told.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reading {
    /// Its pose at this time, in seconds.
    Pose(f64, Pose),
    /// What a range finder measured.
    Beam(Beam),
    /// What a lidar measured.
    Sweep(Sweep),
    /// This time has come, without a pose.
    Time(f64),
    /// What it is.
    Vehicle(Vehicle),
    /// A live source has found its place on Earth late. All that it gave before lies this far from where it said.
    Moved(Vec3),
}

impl Reading {
    /// The time in seconds, and the vehicle's pose then.
    pub fn timed_pose(&self) -> Option<(f64, Pose)> {
        match *self {
            Self::Pose(time, pose) | Self::Beam(Beam { time, pose, .. }) | Self::Sweep(Sweep { time, pose, .. }) => {
                Some((time, pose))
            }
            Self::Time(_) | Self::Vehicle(_) | Self::Moved(_) => None,
        }
    }

    /// The time in seconds.
    pub fn time(&self) -> Option<f64> {
        if let Self::Time(time) = *self { Some(time) } else { self.timed_pose().map(|(time, _)| time) }
    }
}

/// The returns of one turn or frame of a lidar.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// When it was taken, in seconds.
    pub time: f64,
    /// The vehicle's pose.
    pub pose: Pose,
    /// Where the lidar was, in the world.
    pub sensor: Vec3,
    /// The returns that may be ground, in the world.
    pub points: Vec<Vec3>,
}

impl Sweep {
    /// The sweep of `points` in the frame of a lidar whose pose on the vehicle is `mount`. It leaves out the points that
    /// are not finite or at the lidar itself, which is how drivers say "no return", and those overhead.
    pub fn new(time: f64, pose: Pose, mount: Pose, mut points: Vec<Vec3>) -> Self {
        let Pose { rotation, translation: sensor } = pose * mount;
        let rows = rotation.rows();
        points.retain_mut(|point| {
            let ray = Vec3::new(rows[0].dot(*point), rows[1].dot(*point), rows[2].dot(*point));
            *point = sensor + ray;
            let squared = ray.length_squared();
            squared > 0.0 && squared < crate::limits::COORDINATE.powi(2) && !is_overhead(ray)
        });
        Self { time, pose, sensor, points }
    }
}

/// Whether a ray in the world looks up by more than 45°. What it meets is a ceiling, a bridge or a crown, and no ground.
#[inline]
pub(crate) fn is_overhead(ray: Vec3) -> bool {
    // The allowance keeps a beam that is mounted at just 45° from being decided by rounding.
    ray.z > 0.0 && ray.z * ray.z > (ray.x * ray.x + ray.y * ray.y) * (1.0 + 1e-6)
}
