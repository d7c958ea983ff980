use super::{Aabb, Sphere, Vec3};

/// Every point within `radius` of a segment. With equal ends it is a sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The ends of its axis.
    pub ends: [Vec3; 2],
    /// How far its surface is from the axis.
    pub radius: f64,
}

impl Capsule {
    /// The capsule around the segment between `ends`.
    #[inline]
    pub const fn new(ends: [Vec3; 2], radius: f64) -> Self {
        Self { ends, radius }
    }

    /// An upright capsule with its lowest point at `feet`. Its `height` is at least twice its radius.
    #[inline]
    pub fn standing(feet: Vec3, radius: f64, height: f64) -> Self {
        Self::new([radius, radius.max(height - radius)].map(|z| Vec3 { z: feet.z + z, ..feet }), radius)
    }

    /// A copy moved by `shift`.
    #[inline]
    pub fn shifted(self, shift: Vec3) -> Self {
        Self::new([self.ends[0] + shift, self.ends[1] + shift], self.radius)
    }

    /// The least box around it.
    #[inline]
    pub fn bounds(self) -> Aabb {
        let [a, b] = self.ends;
        Aabb::new(a.min(b), a.max(b)).grown(self.radius)
    }
}

impl From<Sphere> for Capsule {
    fn from(sphere: Sphere) -> Self {
        Self::new([sphere.center; 2], sphere.radius)
    }
}
