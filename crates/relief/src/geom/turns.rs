//! Which way round a part turns between two poses, and how angles as users write them tell that.

use super::{Pose, Rotation, Vec3};

/// Steps of up to this many degrees are small: a wrap among them shows by going on in their direction.
const SMALL: f64 = 45.0;
/// Steps of up to this many degrees are as small as a tracker's noise, which has no direction.
const JITTER: f64 = 10.0;
/// A recording with noise has at least this many rows. Fewer were typed.
const RECORDED_ROWS: usize = 5;
/// How far rounding, as of radians to three decimals, takes an angle out of its range.
const ROUNDING: f64 = 0.1;

/// The turn from one pose to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Turn {
    /// By at most 180°.
    Shortest,
    /// By any angle about a unit axis. A hinge is a point of the part that is known to move in a straight line.
    About { axis: Vec3, degrees: f64, hinge: Option<Vec3> },
    /// Several of the angles about x, y and z change evenly at once, from the first to the second.
    Angles([Vec3; 2]),
}

impl Turn {
    /// The pose `share` of the way between two, with the hinge or else the origin on a straight line.
    pub fn pose(self, [from, to]: [Pose; 2], share: f64) -> Pose {
        match self {
            Self::Shortest => from.interpolate(to, share),
            Self::About { axis, degrees, hinge } => {
                let pivot = hinge.unwrap_or_default();
                let rotation = Rotation::about(axis, degrees * share) * from.rotation;
                Pose::new(rotation, from.apply(pivot).lerp(to.apply(pivot), share) - rotation.apply(pivot))
            }
            Self::Angles([first, last]) => {
                let Vec3 { x, y, z } = first.lerp(last, share);
                Pose::new(Rotation::from_angles(x, y, z), from.translation.lerp(to.translation, share))
            }
        }
    }
}

/// The turns between poses that were written as these angles.
pub(super) fn written_turns(angles: &[Vec3], poses: &[Pose]) -> Vec<Turn> {
    let turn = |step: usize| {
        let [from, to] = [angles[step], angles[step + 1]];
        let change = to - from;
        if change.abs().max_element() < 180.0 - ROUNDING || is_wrap(angles, poses, step) {
            return Turn::Shortest;
        }
        let axis = change.abs().max_axis();
        if (0..3).any(|other| other != axis && change[other] != 0.0) {
            return Turn::Angles([from, to]);
        }
        // The later turns carry the axis of an earlier one with them.
        let axes = [
            Rotation::from_angles(0.0, from.y, from.z).apply(Vec3::X),
            Rotation::from_angles(0.0, 0.0, from.z).apply(Vec3::Y),
            Vec3::Z,
        ];
        Turn::About { axis: axes[axis], degrees: change[axis], hinge: None }
    };
    (0..angles.len() - 1).map(turn).collect()
}

/// Whether a step of half a turn or more only shows where the recorder folded its angles into their range.
fn is_wrap(angles: &[Vec3], poses: &[Pose], step: usize) -> bool {
    let within = |axis: usize, middle: f64| {
        angles[step..=step + 1].iter().all(|angles| (angles[axis] - middle).abs() <= 180.0 + ROUNDING)
    };
    if !(0..3).all(|axis| within(axis, 0.0) || within(axis, 180.0)) {
        return false;
    }
    // A step the short way round, as its axis times its degrees.
    let short = |step: usize| {
        let turn = poses[step + 1].rotation * poses[step].rotation.inverse();
        turn.axis().filter(|_| turn.degrees() > 1e-9).unwrap_or_default() * turn.degrees()
    };
    let own = short(step);
    let nearby = (step.saturating_sub(2)..(step + 3).min(poses.len() - 1)).filter(|&other| other != step);
    let nearby: Vec<Vec3> = nearby.map(short).collect();
    let are_within = |degrees: f64| nearby.iter().chain([&own]).all(|step| step.length() <= degrees + ROUNDING);
    let is_noise = poses.len() >= RECORDED_ROWS
        && are_within(JITTER)
        && nearby.iter().chain([&own]).any(|&step| step != Vec3::ZERO);
    let goes_on = are_within(SMALL) && nearby.iter().any(|other| other.dot(own) > 0.0);
    // 0, 90, 180, −90: equal steps are one even turn, however large they are.
    let keeps_pace = own != Vec3::ZERO
        && own.length() < 180.0 - ROUNDING
        && nearby.iter().filter(|other| other.distance(own) < own.length() / 4.0).count() >= 2;
    is_noise || goes_on || keeps_pace
}
