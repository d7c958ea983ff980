use super::{Matrix, Sphere, Vec3};

/// The points where `normal · point + offset` is zero. Its front is where that is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Of unit length, or zero for [`Plane::NOWHERE`].
    pub normal: Vec3,
    /// How far the origin lies in front.
    pub offset: f64,
}

impl Plane {
    /// The plane at infinity, which has everything in front of it.
    pub const NOWHERE: Self = Self { normal: Vec3::ZERO, offset: f64::INFINITY };

    /// The plane `a x + b y + c z + d = 0`. It is [`NOWHERE`](Self::NOWHERE) if these numbers place none.
    pub fn from_equation([a, b, c, d]: [f64; 4]) -> Self {
        let length = a.hypot(b).hypot(c);
        let plane = Self { normal: Vec3::new(a, b, c) / length, offset: d / length };
        if plane.normal.is_finite() && plane.offset.is_finite() { plane } else { Self::NOWHERE }
    }

    /// The plane through `point` whose front faces along `normal`, of any length.
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self::from_equation([normal.x, normal.y, normal.z, -normal.dot(point)])
    }

    /// How far `point` lies in front; negative behind.
    #[inline]
    pub fn distance(self, point: Vec3) -> f64 {
        self.normal.dot(point) + self.offset
    }
}

/// The depths that a projection matrix gives to what is in view. Either may be reversed or reach to infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthRange {
    /// OpenGL's.
    MinusOneToOne,
    /// That of Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
}

/// The space that a camera sees: what is in front of all six planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Left, right, bottom, top, near and far. Reversed depth swaps the last two.
    pub planes: [Plane; 6],
}

impl Frustum {
    /// The frustum of any view-projection matrix, after Gribb and Hartmann (2001).
    pub fn from_matrix(matrix: &Matrix, depth: DepthRange) -> Self {
        let [x, y, z, w] = &matrix.rows();
        let side = |row: &[f64; 4], sign: f64| std::array::from_fn(|k| w[k] + sign * row[k]);
        let near = if depth == DepthRange::ZeroToOne { *z } else { side(z, 1.0) };
        let equations = [side(x, 1.0), side(x, -1.0), side(y, 1.0), side(y, -1.0), near, side(z, -1.0)];
        Self { planes: equations.map(Plane::from_equation) }
    }

    /// The same frustum in the coordinates of a model that `placement` takes into the world.
    ///
    /// Test the model's own spheres against this. It stays exact under uneven scale and shear, which turn spheres into
    /// ellipsoids.
    pub fn in_model(&self, placement: &Matrix) -> Self {
        let placement = placement.rows();
        let carry = |Plane { normal, offset }: Plane| {
            let equation = [normal.x, normal.y, normal.z, offset];
            Plane::from_equation(std::array::from_fn(|k| (0..4).map(|row| equation[row] * placement[row][k]).sum()))
        };
        Self { planes: self.planes.map(carry) }
    }

    /// Whether `point` is in view.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.may_see(Sphere::new(point, 0.0))
    }

    /// Whether no plane has `sphere` wholly behind it. That holds for every sphere in view, and a few near the edges.
    #[inline]
    pub fn may_see(&self, sphere: Sphere) -> bool {
        self.planes.iter().all(|plane| plane.distance(sphere.center) >= -sphere.radius)
    }
}
