//! What a `DISTANCE_SENSOR` message says: which way its beam points, and whether it met anything.

use relief::geom::{Rotation, Vec3};

use super::wire::Distance;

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
const CUSTOM: u8 = 100;
/// The signal quality that marks a reading as invalid; 0 only means that it is not known.
const INVALID_SIGNAL: u8 = 1;

impl Distance {
    /// The beam's direction with x forward, y left and z up; `None` for an unknown or incomplete orientation.
    pub(super) fn direction(&self) -> Option<Vec3> {
        let [w, x, y, z] = self.quaternion.map(f64::from);
        let turn = match ORIENTATIONS.get(usize::from(self.orientation)) {
            Some(&[pitch, yaw]) => Rotation::from_angles(0.0, pitch.into(), yaw.into()),
            None => Rotation::from_quaternion([x, y, z, w]).filter(|_| self.orientation == CUSTOM)?,
        };
        // MAVLink's body frame has y right and z down.
        let beam = turn.apply(Vec3::X);
        Some(Vec3::new(beam.x, -beam.y, -beam.z))
    }

    /// The range in metres, if it is within the sensor's limits and not marked as invalid.
    pub(super) fn range(&self) -> Option<f64> {
        let [least, most] = self.limits;
        let allowed = least.max(1)..=if most == 0 { u16::MAX - 1 } else { most.min(u16::MAX - 1) };
        (allowed.contains(&self.current) && self.quality != INVALID_SIGNAL).then(|| f64::from(self.current) / 100.0)
    }
}
