//! Whether a cloud with times is raw, or was deskewed before it was recorded and has kept them.
//!
//! The beams of a spinning lidar show that: each has one elevation, so of a raw cloud the elevations fall into sharp
//! lines, and of a deskewed one only once that is undone. Of a solid-state lidar's, only the topic's name tells. The
//! thickness of surfaces is no sign: motion along them leaves it alone, and noisy odometry adds to it.

use relief::geom::{Vec3, median};

use super::deskew::is_return;

/// The points whose elevations are compared, and the fewest that can show lines.
const SAMPLE: usize = 1024;
const LEAST_SAMPLE: usize = 256;
/// How many times sharper the lines are one way than the other, at least.
const SHARPER: f64 = 3.0;
/// Gaps between the sines of elevations below this are the rounding of 32-bit points.
const ROUNDING: f64 = 1e-7;
/// A correction of fewer metres than this is within a lidar's own error.
const NEGLIGIBLE: f64 = 0.03;
/// Words in the names of topics.
const DESKEWED_WORDS: [&str; 4] = ["deskew", "undistort", "rectified", "compensated"];
const DENIALS: [&str; 4] = ["undeskew", "unrectified", "uncompensated", "before"];
/// How the topics end on which drivers publish.
const DRIVERS: [&str; 8] = [
    "livox/lidar",
    "ouster/points",
    "os_cloud_node/points",
    "velodyne_points",
    "rslidar_points",
    "/lidar_points",
    "hesai/pandar",
    "pandar_points",
];

/// What a cloud or its topic shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shows {
    Raw,
    Deskewed,
    /// It is the same either way.
    NoMotion,
    Nothing,
}

pub fn of_topic(topic: &str) -> Shows {
    let topic = topic.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| topic.contains(word));
    // With several lidars, drivers add a number or an address.
    let stem = topic.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    let says_raw = topic.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "raw");
    match has_any(&DESKEWED_WORDS) {
        true if has_any(&DENIALS) => Shows::Raw,
        true if !says_raw => Shows::Deskewed,
        false if says_raw || DRIVERS.iter().any(|name| stem.ends_with(name)) => Shows::Raw,
        _ => Shows::Nothing,
    }
}

/// The usual gap between neighbouring elevations.
fn blur(points: impl Iterator<Item = Vec3>) -> f64 {
    let mut sines: Vec<f64> = points.map(|point| point.z / point.length()).collect();
    sines.sort_unstable_by(f64::total_cmp);
    median(sines.windows(2).map(|pair| pair[1] - pair[0])).map_or(ROUNDING, |gap| gap.max(ROUNDING))
}

/// `undo` takes a point and its time back to where the sensor would have seen it, had it been deskewed.
pub fn of_beams(points: &[Vec3], times: &[f64], undo: impl Fn(Vec3, f64) -> Option<Vec3>) -> Shows {
    let sample = points.iter().zip(times).step_by(points.len() / SAMPLE + 1).filter(|(point, _)| is_return(**point));
    let pairs: Vec<[Vec3; 2]> = sample.filter_map(|(&point, &value)| Some([point, undo(point, value)?])).collect();
    let [as_given, undone] = [0, 1].map(|nth| blur(pairs.iter().map(|pair| pair[nth])));
    if pairs.len() >= LEAST_SAMPLE && as_given > SHARPER * undone {
        Shows::Deskewed
    } else if pairs.len() >= LEAST_SAMPLE && undone > SHARPER * as_given {
        Shows::Raw
    } else if pairs.iter().all(|[given, undone]| given.distance(*undone) < NEGLIGIBLE) {
        Shows::NoMotion
    } else {
        Shows::Nothing
    }
}
