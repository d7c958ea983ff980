use super::Vec3;

/// A box with its edges along the axes. It includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing, and that any union leaves out.
    pub const EMPTY: Self = Self::new(Vec3::splat(f64::INFINITY), Vec3::splat(f64::NEG_INFINITY));

    /// The box between these corners.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The least box that holds all `points`.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// Whether it holds no point at all.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x || self.min.y > self.max.y || self.min.z > self.max.z
    }

    /// The least box that also holds `point`.
    #[inline]
    pub fn including(self, point: Vec3) -> Self {
        Self::new(self.min.min(point), self.max.max(point))
    }

    /// The least box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The box with each face moved outward by `margin`.
    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self::new(self.min - Vec3::splat(margin), self.max + Vec3::splat(margin))
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of the edges along each axis.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose the high side of x, y and z.
    pub fn corners(self) -> [Vec3; 8] {
        let sides = [self.min, self.max];
        std::array::from_fn(|i| Vec3::new(sides[i & 1].x, sides[i >> 1 & 1].y, sides[i >> 2].z))
    }

    /// Whether `point` is inside or on a face.
    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.overlaps(Self::new(point, point))
    }

    /// Whether the two share a point.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.x <= other.max.x && other.min.x <= self.max.x)
            && (self.min.y <= other.max.y && other.min.y <= self.max.y)
            && (self.min.z <= other.max.z && other.min.z <= self.max.z)
    }

    /// The square of the distance to `point`; zero inside.
    #[inline]
    pub fn distance_squared(self, point: Vec3) -> f64 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length_squared()
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}
