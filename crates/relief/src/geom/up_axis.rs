use super::{Aabb, Rotation, Vec3};

/// Which axis points against gravity. Both frames are right-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    /// As in surveying, CAD, Blender and the rest of Relief.
    #[default]
    Z,
    /// As in glTF, Bevy and Godot.
    Y,
}

impl UpAxis {
    /// The unit vector that points up.
    #[inline]
    pub fn vector(self) -> Vec3 {
        self.native(Vec3::Z)
    }

    /// A vector of this frame, in the one with z up.
    #[inline]
    pub fn upright(self, v: Vec3) -> Vec3 {
        match self {
            Self::Z => v,
            Self::Y => Vec3::new(v.x, -v.z, v.y),
        }
    }

    /// A vector of the frame with z up, in this one.
    #[inline]
    pub fn native(self, v: Vec3) -> Vec3 {
        match self {
            Self::Z => v,
            Self::Y => Vec3::new(v.x, v.z, -v.y),
        }
    }

    /// A vector's two level coordinates: x and y, or with y up, x and z.
    #[inline]
    pub fn level(self, v: Vec3) -> [f64; 2] {
        match self {
            Self::Z => [v.x, v.y],
            Self::Y => [v.x, v.z],
        }
    }

    /// The vector with these [`level`](Self::level) coordinates and no height.
    #[inline]
    pub fn flat(self, [first, second]: [f64; 2]) -> Vec3 {
        match self {
            Self::Z => Vec3::new(first, second, 0.0),
            Self::Y => Vec3::new(first, 0.0, second),
        }
    }

    /// The turn that [`upright`](Self::upright) makes.
    pub fn rotation(self) -> Rotation {
        Rotation::from_quaternion([f64::from(self == Self::Y), 0.0, 0.0, 1.0]).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn upright_box(self, bounds: Aabb) -> Aabb {
        if self == Self::Z { bounds } else { Aabb::around([bounds.min, bounds.max].map(|v| self.upright(v))) }
    }

    #[inline]
    pub(crate) fn native_box(self, bounds: Aabb) -> Aabb {
        if self == Self::Z { bounds } else { Aabb::around([bounds.min, bounds.max].map(|v| self.native(v))) }
    }
}
