//! Deskewing, or motion compensation: a lidar moves while it sweeps, so each point needs the pose of its own moment.
//!
//! 1. The field of times is read as its name and type say, and has to lie about the cloud's stamp.
//! 2. The sweep is cut into short slices of time, and the odometry gives the sensor's pose at the ends of each.
//! 3. A point is placed from both ends of its slice and blended, into the sensor's frame at the stamp.
//!
//! A cloud that is deskewed already may have kept its times. The beams of a spinning lidar show that: each has one
//! elevation, so of a raw cloud the elevations fall into sharp lines, and of a deskewed one only once that is undone.
//! The thickness of surfaces is no such sign: motion along them leaves it alone, and noisy odometry adds to it.

use relief::geom::{Pose, Vec3, median};

use super::cdr::PointTimes;
use crate::Deskew;
use crate::bytes::Scalar;

/// No point lies more seconds than this from its cloud's stamp. The slowest lidars turn once a second.
const LONGEST_SWEEP: f64 = 1.5;
/// The seconds in a slice. Blending cuts a corner where the odometry's rate changes: by a quarter of a slice's time, or
/// a millimetre at a range of 100 m if the rate of turn jumps by 20°/s.
const SLICE: f64 = 1e-4;
const NANOSECOND: f64 = 1e-9;
/// The points whose elevations are compared, and the fewest that can show lines.
const SAMPLE: usize = 1024;
const LEAST_SAMPLE: usize = 256;
/// How many times sharper the lines of a deskewed cloud become when that is undone, at least.
const SHARPER: f64 = 3.0;
/// Gaps between the sines of elevations below this are the rounding of 32-bit points.
const ROUNDING: f64 = 1e-7;
/// What the topics of deskewed clouds are called.
const DESKEWED_NAMES: [&str; 4] = ["deskew", "undistort", "rectified", "compensated"];
const RAW_NAMES: [&str; 5] = ["undeskew", "unrectified", "uncompensated", "before", "raw"];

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
    /// Its points are as at its stamp, but for so many that had no pose, and are now NaN.
    Done { without_pose: u64 },
    /// Its beams show that it was deskewed before it was recorded, so the points are as they were.
    Already,
    /// They are not those of a sweep at its stamp, so the points have no place.
    UnknownTimes,
}

/// Whether a topic's name says that its clouds are deskewed.
pub fn is_named_deskewed(topic: &str) -> bool {
    let topic = topic.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| topic.contains(word));
    has_any(&DESKEWED_NAMES) && !has_any(&RAW_NAMES)
}

/// Drivers write zeros or NaN for a beam that met nothing, and anything for its time.
pub fn is_return(point: Vec3) -> bool {
    point.length_squared() > 0.0 && point.length_squared().is_finite()
}

/// The usual gap between neighbouring elevations.
fn blur(points: impl Iterator<Item = Vec3>) -> f64 {
    let mut sines: Vec<f64> = points.map(|point| point.z / point.length()).collect();
    sines.sort_unstable_by(f64::total_cmp);
    median(sines.windows(2).map(|pair| pair[1] - pair[0])).map_or(ROUNDING, |gap| gap.max(ROUNDING))
}

/// `undo` takes a point and its time back to where the sensor would have seen it, had it been deskewed.
fn was_deskewed(points: &[Vec3], times: &[f64], undo: impl Fn(Vec3, f64) -> Option<Vec3>) -> bool {
    let sample = points.iter().zip(times).step_by(points.len() / SAMPLE + 1).filter(|(point, _)| is_return(**point));
    let pairs: Vec<[Vec3; 2]> = sample.filter_map(|(&point, &value)| Some([point, undo(point, value)?])).collect();
    let [as_given, undone] = [0, 1].map(|nth| blur(pairs.iter().map(|pair| pair[nth])));
    pairs.len() >= LEAST_SAMPLE && as_given > SHARPER * undone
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
        return Deskewed::Done { without_pose: 0 };
    }
    let Some(count) = Count::of(times, [least, most], stamp, told) else { return Deskewed::UnknownTimes };
    let undo = |point, value| Some(to_stamp(stamp + count.seconds(value))?.inverse().apply(point));
    if was_deskewed(points, &times.values, undo) {
        return Deskewed::Already;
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
    Deskewed::Done { without_pose }
}
