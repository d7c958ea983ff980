use super::{Aabb, Triangle, Vec3};

/// A solid ball. It includes its surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// The middle.
    pub center: Vec3,
    /// Zero for a point.
    pub radius: f64,
}

impl Sphere {
    /// The ball of `radius` about `center`.
    #[inline]
    pub const fn new(center: Vec3, radius: f64) -> Self {
        Self { center, radius }
    }

    /// A ball that holds all `points`, about the middle of their box. `None` if there are none.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let center = Aabb::around(points.iter().copied()).center();
        let farthest = points.iter().map(|&point| (point - center).length_squared()).reduce(f64::max)?;
        Some(Self::new(center, farthest.sqrt()))
    }

    /// The ball that holds a triangle, about the middle of its box.
    #[inline]
    pub fn around_triangle(triangle: &Triangle) -> Self {
        let center = triangle.bounds().center();
        let [a, b, c] = triangle.0.map(|corner| (corner - center).length_squared());
        Self::new(center, a.max(b).max(c).sqrt())
    }

    /// The least ball that holds a box.
    #[inline]
    pub fn around_box(bounds: Aabb) -> Self {
        Self::new(bounds.center(), bounds.size().length() / 2.0)
    }

    /// The least box that holds it.
    #[inline]
    pub fn bounds(self) -> Aabb {
        Aabb::new(self.center, self.center).grown(self.radius)
    }

    /// Whether `point` is inside or on the surface.
    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.overlaps(Self::new(point, 0.0))
    }

    /// Whether the two share a point.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.center - other.center).length_squared() <= (self.radius + other.radius).powi(2)
    }
}
