use relief::geom::{Rotation, Vec3};

/// A linear map and a shift, as scene graphs place their meshes: the images of x, y and z, then of the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine(pub [Vec3; 4]);

impl Affine {
    pub const IDENTITY: Self = Self([Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO]);

    /// Scales, then turns by a quaternion, then shifts.
    pub fn from_parts(shift: [f64; 3], quaternion: [f64; 4], [x, y, z]: [f64; 3]) -> Self {
        let turn = Rotation::from_quaternion(quaternion).unwrap_or_default();
        Self([turn.apply(Vec3::X) * x, turn.apply(Vec3::Y) * y, turn.apply(Vec3::Z) * z, shift.into()])
    }

    /// From four columns of `stride` numbers each.
    pub fn from_columns(numbers: &[f64], stride: usize) -> Self {
        Self([0, 1, 2, 3].map(|column| Vec3::from([0, 1, 2].map(|row| numbers[column * stride + row]))))
    }

    fn turn(self, vector: Vec3) -> Vec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline]
    pub fn apply(self, point: Vec3) -> Vec3 {
        self.turn(point) + self.0[3]
    }

    /// `inner`, then this.
    pub fn after(self, Self([x, y, z, origin]): Self) -> Self {
        Self([self.turn(x), self.turn(y), self.turn(z), self.apply(origin)])
    }

    /// A face with its front kept: a map that mirrors would turn it inside out.
    #[inline]
    pub fn wind(self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.0[0].dot(self.0[1].cross(self.0[2])) < 0.0 { [a, c, b] } else { [a, b, c] }
    }
}
