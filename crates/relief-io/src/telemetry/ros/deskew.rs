//! Deskewing, or motion compensation: a lidar moves while it sweeps, so each point needs the pose of its own moment.
//!
//! 1. The field of times is read as its name and type say, and has to lie about the cloud's stamp.
//! 2. The sweep is cut into short slices of time, and the odometry gives the sensor's pose at the ends of each.
//! 3. A point is placed from both ends of its slice and blended, into the sensor's frame at the stamp.

use relief::geom::{Pose, Vec3};

use super::cdr::PointTimes;
use super::rawness::{self, Shows};
use crate::Deskew;
use crate::bytes::Scalar;

/// No point lies more seconds than this from its cloud's stamp. The slowest lidars turn once a second.
const LONGEST_SWEEP: f64 = 1.5;
/// The seconds in a slice. Blending cuts a corner where the odometry's rate changes: by a quarter of a slice's time, or
/// a millimetre at a range of 100 m if the rate of turn jumps by 20°/s.
const SLICE: f64 = 1e-4;
const NANOSECOND: f64 = 1e-9;

/// A way to count a point's time.
#[derive(Clone, Copy)]
struct Count {
    /// In seconds.
    unit: f64,
    /// The seconds that it shows at the cloud's stamp.
    at_stamp: f64,
}

impl Count {
    /// The way by which a field with values from `least` to `most` holds a sweep at `stamp`.
    fn of(times: &PointTimes, [least, most]: [f64; 2], stamp: f64, told: Option<Deskew>) -> Option<Self> {
        let from_stamp = |unit| Self { unit, at_stamp: 0.0 };
        let absolute = |unit| Self { unit, at_stamp: stamp };
        // What drivers mean by a field, the usual first.
        let usual: &[Self] = match times.scalar {
            // Ouster's `t`, Livox's `offset_time` and Nebula's `time_stamp`.
            Scalar::U32 | Scalar::I32 => &[from_stamp(NANOSECOND)],
            // Velodyne's `time`, which is negative if the stamp is that of the last packet.
            Scalar::F32 => &[from_stamp(1.0)],
            // Hesai and RoboSense count seconds, and Livox nanoseconds.
            Scalar::F64 if times.name.ends_with("stamp") => &[absolute(1.0), absolute(NANOSECOND), from_stamp(1.0)],
            Scalar::F64 => &[from_stamp(1.0), absolute(1.0), absolute(NANOSECOND)],
            _ => &[],
        };
        let anchored = |&count: &Self| match told {
            Some(Deskew::First) => Self { at_stamp: least * count.unit, ..count },
            Some(Deskew::Last) => Self { at_stamp: most * count.unit, ..count },
            _ => count,
        };
        let fits = |count: &Self| [least, most].iter().all(|&end| count.seconds(end).abs() <= LONGEST_SWEEP);
        usual.iter().map(anchored).find(fits)
    }

    /// After the stamp.
    fn seconds(self, value: f64) -> f64 {
        value * self.unit - self.at_stamp
    }
}

/// What came of a cloud's times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deskewed {
    /// Unless it shows that it was deskewed before it was recorded, its points are now as at its stamp. So many had no
    /// pose, and are NaN.
    Done { shows: Shows, without_pose: u64 },
    /// They are not those of a sweep at its stamp, so the points have no place.
    UnknownTimes,
}

/// Drivers write zeros or NaN for a beam that met nothing, and anything for its time.
pub fn is_return(point: Vec3) -> bool {
    point.length_squared() > 0.0 && point.length_squared().is_finite()
}

/// Brings each point into the sensor's frame at `stamp`. `to_stamp` gives the map into that from its frame at a time.
pub fn deskew(
    points: &mut [Vec3],
    times: &PointTimes,
    stamp: f64,
    told: Option<Deskew>,
    to_stamp: impl Fn(f64) -> Option<Pose>,
) -> Deskewed {
    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for (_, &value) in points.iter().zip(&times.values).filter(|(point, _)| is_return(**point)) {
        if !value.is_finite() {
            return Deskewed::UnknownTimes;
        }
        least = least.min(value);
        most = most.max(value);
    }
    // Simulators leave the field at zero.
    if least > most || [least, most] == [0.0; 2] {
        return Deskewed::Done { shows: Shows::NoMotion, without_pose: 0 };
    }
    let Some(count) = Count::of(times, [least, most], stamp, told) else { return Deskewed::UnknownTimes };
    let undo = |point, value| Some(to_stamp(stamp + count.seconds(value))?.inverse().apply(point));
    let shows = rawness::of_beams(points, &times.values, undo);
    if shows == Shows::Deskewed {
        return Deskewed::Done { shows, without_pose: 0 };
    }

    let [start, end] = [least, most].map(|value| count.seconds(value));
    let slices = ((end - start) / SLICE) as usize + 1;
    // For a few points, a pose each is less work.
    let ends: Option<Vec<Option<Pose>>> =
        (slices < points.len()).then(|| (0..=slices).map(|nth| to_stamp(stamp + start + nth as f64 * SLICE)).collect());
    let mut without_pose = 0;
    for (point, &value) in points.iter_mut().zip(&times.values).filter(|(point, _)| is_return(**point)) {
        let seconds = count.seconds(value);
        let along = (seconds - start) / SLICE;
        let slice = along as usize;
        let placed = match ends.as_ref().and_then(|ends| ends.get(slice..slice + 2)) {
            Some([Some(from), Some(to)]) => Some(from.apply(*point).lerp(to.apply(*point), along - slice as f64)),
            _ => to_stamp(stamp + seconds).map(|pose| pose.apply(*point)),
        };
        without_pose += u64::from(placed.is_none());
        *point = placed.unwrap_or(Vec3::X * f64::NAN);
    }
    Deskewed::Done { shows, without_pose }
}
