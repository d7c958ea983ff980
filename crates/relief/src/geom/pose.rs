use std::ops::Mul;

use super::Vec3;

/// A turn about the origin, held as a unit quaternion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    v: Vec3,
    w: f64,
}

impl Rotation {
    /// No turn.
    pub const IDENTITY: Self = Self { v: Vec3::ZERO, w: 1.0 };

    /// The turn given by the quaternion `[x, y, z, w]` of any length, or `None` if that is zero or not finite.
    pub fn from_quaternion([x, y, z, w]: [f64; 4]) -> Option<Self> {
        let v = Vec3::new(x, y, z);
        let length = (v.length_squared() + w * w).sqrt();
        (length > 0.0 && length.is_finite()).then(|| Self { v: v / length, w: w / length })
    }

    /// A right-handed turn of `degrees` about `axis`. A zero axis gives no turn.
    pub fn about(axis: Vec3, degrees: f64) -> Self {
        let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
        axis.normalized().map_or(Self::IDENTITY, |axis| Self { v: axis * sin, w: cos })
    }

    /// A right-handed turn about a unit vector.
    #[inline]
    pub(crate) fn about_unit(axis: Vec3, radians: f64) -> Self {
        let (sin, cos) = (radians / 2.0).sin_cos();
        Self { v: axis * sin, w: cos }
    }

    /// A right-handed turn about `vector`, by as many radians as that is long.
    pub(crate) fn from_vector(vector: Vec3) -> Self {
        Self::about(vector, vector.length().to_degrees())
    }

    /// Turns of these degrees about the fixed x axis, then y, then z.
    pub fn from_angles(x: f64, y: f64, z: f64) -> Self {
        Self::about(Vec3::Z, z) * Self::about(Vec3::Y, y) * Self::about(Vec3::X, x)
    }

    /// The turn whose matrix has these rows, which should be orthonormal and right-handed.
    /// `None` if they are not finite.
    pub fn from_rows([a, b, c]: [Vec3; 3]) -> Option<Self> {
        // Each row is the quaternion times one of its own components; the largest loses least precision.
        let scaled = [
            [1.0 + a.x - b.y - c.z, a.y + b.x, a.z + c.x, c.y - b.z],
            [a.y + b.x, 1.0 - a.x + b.y - c.z, b.z + c.y, a.z - c.x],
            [a.z + c.x, b.z + c.y, 1.0 - a.x - b.y + c.z, b.x - a.y],
            [c.y - b.z, a.z - c.x, b.x - a.y, 1.0 + a.x + b.y + c.z],
        ];
        let best = (0..4).max_by(|&i, &j| scaled[i][i].total_cmp(&scaled[j][j]))?;
        Self::from_quaternion(scaled[best])
    }

    /// The unit quaternion `[x, y, z, w]`.
    pub fn quaternion(self) -> [f64; 4] {
        [self.v.x, self.v.y, self.v.z, self.w]
    }

    /// The rows of its matrix.
    pub fn rows(self) -> [Vec3; 3] {
        [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.inverse().apply(axis))
    }

    /// How far it turns, from 0 to 180 degrees.
    pub fn degrees(self) -> f64 {
        2.0 * self.v.length().atan2(self.w.abs()).to_degrees()
    }

    /// The axis about which it turns by [`degrees`](Self::degrees), or `None` if it does not turn.
    pub fn axis(self) -> Option<Vec3> {
        (self.v * self.w.signum()).normalized()
    }

    /// The turn that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        Self { v: -self.v, w: self.w }
    }

    /// `vector`, turned.
    #[inline]
    pub fn apply(self, vector: Vec3) -> Vec3 {
        let t = self.v.cross(vector) * 2.0;
        vector + t * self.w + self.v.cross(t)
    }

    /// The turn `share` of the way to `other`, at an even rate and the shorter way round.
    pub fn slerp(self, other: Self, share: f64) -> Self {
        let step = other * self.inverse();
        step.axis().map_or(self, |axis| Self::about(axis, step.degrees() * share) * self)
    }
}

/// `a * b` turns by `b`, then by `a`.
impl Mul for Rotation {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self {
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
            w: self.w * other.w - self.v.dot(other.v),
        }
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A rigid placement: a turn about the origin, then a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The turn, applied first.
    pub rotation: Rotation,
    /// The shift, applied second.
    pub translation: Vec3,
}

impl Pose {
    /// The pose that moves nothing.
    pub const IDENTITY: Self = Self::new(Rotation::IDENTITY, Vec3::ZERO);

    /// `rotation`, then `translation`.
    #[inline]
    pub const fn new(rotation: Rotation, translation: Vec3) -> Self {
        Self { rotation, translation }
    }

    /// A shift without a turn.
    #[inline]
    pub const fn shift(translation: Vec3) -> Self {
        Self::new(Rotation::IDENTITY, translation)
    }

    /// `rotation` about `pivot`, which stays where it is.
    pub fn turn_about(pivot: Vec3, rotation: Rotation) -> Self {
        Self::new(rotation, pivot - rotation.apply(pivot))
    }

    /// Where it takes `point`.
    #[inline]
    pub fn apply(self, point: Vec3) -> Vec3 {
        self.rotation.apply(point) + self.translation
    }

    /// The pose that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self::new(rotation, -rotation.apply(self.translation))
    }

    /// The rows of its 4 × 4 matrix.
    pub fn matrix(self) -> [[f64; 4]; 4] {
        let rows = self.rotation.rows();
        let row =
            |axis: usize| [rows[axis].x, rows[axis].y, rows[axis].z, self.translation[axis]].map(|entry| entry + 0.0);
        [row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]]
    }

    /// The pose `share` of the way to `other`: the origin moves in a straight line and the turn is even.
    pub fn interpolate(self, other: Self, share: f64) -> Self {
        Self::new(self.rotation.slerp(other.rotation, share), self.translation.lerp(other.translation, share))
    }
}

/// `a * b` applies `b`, then `a`.
impl Mul for Pose {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.rotation * other.rotation, self.apply(other.translation))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn angles_turn_about_fixed_axes_in_order() {
        let turned = Rotation::from_angles(90.0, 0.0, 90.0).apply(Vec3::Z);
        assert!(turned.distance(Vec3::X) < 1e-12);
    }

    #[test]
    fn matrices_inverses_and_halves_agree() {
        let mut random = Random::new(1);
        for _ in 0..200 {
            let degrees = random.between(0.0, 180.0);
            let pose = Pose::new(Rotation::about(random.direction(), degrees), random.point(-9.0, 9.0));
            let turn = pose.rotation;
            let p = random.point(-9.0, 9.0);
            let half = Rotation::IDENTITY.slerp(turn, 0.5);
            assert!((turn.degrees() - degrees).abs() < 1e-9);
            assert!((pose.inverse() * pose).apply(p).distance(p) < 1e-12);
            assert!(Vec3::from(turn.rows().map(|row| row.dot(p))).distance(turn.apply(p)) < 1e-12);
            assert!(Rotation::from_rows(turn.rows()).unwrap().apply(p).distance(turn.apply(p)) < 1e-12);
            assert!((half * half).apply(p).distance(turn.apply(p)) < 1e-12);
        }
    }
}
