use super::{DepthRange, Frustum, Matrix, Plane, Pose, Rotation, Vec3};

/// The sides of a view, as places to the right of and above the view axis.
///
/// In perspective they are measured one unit ahead of the eye, so they are tangents. In a parallel view they are
/// lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// Negative if the axis is in view.
    pub left: f64,
    /// Greater than `left`.
    pub right: f64,
    /// Negative if the axis is in view.
    pub bottom: f64,
    /// Greater than `bottom`.
    pub top: f64,
}

impl Window {
    /// The perspective window about the axis that is `fov` degrees high, for square pixels.
    pub fn centered(fov: f64, [width, height]: [usize; 2]) -> Result<Self, CameraError> {
        if !(fov > 0.0 && fov < 180.0) {
            return Err(CameraError::FieldOfView(fov));
        }
        let top = (fov / 2.0).to_radians().tan();
        let right = top * width as f64 / height as f64;
        Ok(Self { left: -right, right, bottom: -top, top })
    }
}

/// Why settings make no [`Camera`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// The eye is at the point that it looks at, or one of them is not finite.
    #[error("the eye and the point that it looks at must be finite and apart")]
    NoDirection,
    /// The field of view is not between 0 and 180 degrees.
    #[error("the field of view must be between 0 and 180 degrees, not {0}")]
    FieldOfView(f64),
    /// The window has no area.
    #[error("the view has no area: its left must be less than its right, and its bottom less than its top")]
    EmptyWindow,
    /// A side of the picture is zero or too long.
    #[error("a picture of {0} by {1} pixels is not possible: each side must be from 1 to {max}", max = Camera::MAX_SIDE)]
    Size(usize, usize),
    /// The near and far distances hold nothing between them.
    #[error("the far distance ({far}) must be beyond the near one ({near}), which must be more than 0")]
    Range {
        /// The near distance.
        near: f64,
        /// The far distance.
        far: f64,
    },
}

/// An eye and the picture that it sees.
///
/// Its own frame is a vehicle's: x forward along the view axis, y left and z up. Places in the picture are in pixels
/// from its top left corner, so the first pixel's centre is (½, ½). Depth is distance along the view axis.
///
/// ```
/// use relief::geom::{Camera, Vec3};
///
/// let camera = Camera::looking(Vec3::ZERO, Vec3::Y, 90.0, [200, 100])?;
/// let seen = camera.project(Vec3::new(2.0, 4.0, 0.0)).unwrap();
/// assert!(seen.distance(Vec3::new(125.0, 50.0, 4.0)) < 1e-9);
/// # Ok::<(), relief::geom::CameraError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pose: Pose,
    window: Window,
    size: [usize; 2],
    near: f64,
    far: f64,
    parallel: bool,
}

impl Camera {
    /// The most pixels that a side of the picture can have.
    pub const MAX_SIDE: usize = 8192;

    /// A perspective camera at `pose`, seeing from 0.01 ahead to infinity. The window may be off the axis.
    pub fn new(pose: Pose, window: Window, size: [usize; 2]) -> Result<Self, CameraError> {
        if size.iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            return Err(CameraError::Size(size[0], size[1]));
        }
        if ![window.right - window.left, window.top - window.bottom].iter().all(|&s| s > 0.0 && s.is_finite()) {
            return Err(CameraError::EmptyWindow);
        }
        if !pose.translation.is_finite() {
            return Err(CameraError::NoDirection);
        }
        Ok(Self { pose, window, size, near: 0.01, far: f64::INFINITY, parallel: false })
    }

    /// An orthographic camera at `pose`, whose window is in lengths.
    pub fn parallel(pose: Pose, window: Window, size: [usize; 2]) -> Result<Self, CameraError> {
        Ok(Self { parallel: true, ..Self::new(pose, window, size)? })
    }

    /// An upright perspective camera at `eye` that looks toward `at` and sees `fov` degrees from bottom to top.
    pub fn looking(eye: Vec3, at: Vec3, fov: f64, size: [usize; 2]) -> Result<Self, CameraError> {
        Self::new(Self::aim(eye, at)?, Window::centered(fov, size)?, size)
    }

    /// The upright pose at `eye` that faces `at`. Looking straight up or down, x is to the right.
    pub fn aim(eye: Vec3, at: Vec3) -> Result<Pose, CameraError> {
        let forward = (at - eye).normalized().ok_or(CameraError::NoDirection)?;
        let left = Vec3::Z.cross(forward).normalized().unwrap_or(-Vec3::X);
        let to_camera = Rotation::from_rows([forward, left, forward.cross(left)]).ok_or(CameraError::NoDirection)?;
        Ok(Pose::new(to_camera.inverse(), eye))
    }

    /// The same camera, seeing only depths from `near` to `far`, which may be infinite.
    pub fn with_range(self, near: f64, far: f64) -> Result<Self, CameraError> {
        if near > 0.0 && far > near { Ok(Self { near, far, ..self }) } else { Err(CameraError::Range { near, far }) }
    }

    /// The same camera at another pose.
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// The same view in another number of pixels.
    pub fn with_size(self, size: [usize; 2]) -> Result<Self, CameraError> {
        Self::new(self.pose, self.window, size).map(|_| Self { size, ..self })
    }

    /// What takes its own frame into the world. The translation is the eye.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The sides of its view.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The least depth that it sees.
    pub fn near(&self) -> f64 {
        self.near
    }

    /// The greatest depth that it sees.
    pub fn far(&self) -> f64 {
        self.far
    }

    /// Whether it is orthographic.
    pub fn is_parallel(&self) -> bool {
        self.parallel
    }

    /// The unit vectors forward, to the right and up.
    pub fn axes(&self) -> [Vec3; 3] {
        [Vec3::X, -Vec3::Y, Vec3::Z].map(|axis| self.pose.rotation.apply(axis))
    }

    /// Pixels across and down for each unit of the window.
    pub fn scale(&self) -> [f64; 2] {
        let Window { left, right, bottom, top } = self.window;
        [self.size[0] as f64 / (right - left), self.size[1] as f64 / (top - bottom)]
    }

    /// The x and y of `point` in the picture, which may be outside it, and its depth. `None` unless it is ahead.
    pub fn project(&self, point: Vec3) -> Option<Vec3> {
        let own = self.pose.rotation.inverse().apply(point - self.pose.translation);
        let divisor = if self.parallel { 1.0 } else { own.x };
        let [across, down] = self.scale();
        let (x, y) = (-own.y / divisor - self.window.left, self.window.top - own.z / divisor);
        (own.x > 0.0).then(|| Vec3::new(x * across, y * down, own.x))
    }

    /// The point at `depth` that is seen at (x, y) in the picture.
    pub fn unproject(&self, x: f64, y: f64, depth: f64) -> Vec3 {
        let spread = if self.parallel { 1.0 } else { depth };
        let [across, down] = self.scale();
        let right = self.window.left + x / across;
        let up = self.window.top - y / down;
        self.pose.apply(Vec3::new(depth, -right * spread, up * spread))
    }

    /// The space that it sees.
    pub fn frustum(&self) -> Frustum {
        let [forward, right, up] = self.axes();
        let eye = self.pose.translation;
        let side = |inward: Vec3, at: f64| match self.parallel {
            true => Plane::through(eye + inward * at, inward),
            false => Plane::through(eye, inward - forward * at),
        };
        let planes = [
            side(right, self.window.left),
            side(-right, -self.window.right),
            side(up, self.window.bottom),
            side(-up, -self.window.top),
            Plane::through(eye + forward * self.near, forward),
            Plane::through(eye + forward * self.far, -forward),
        ];
        Frustum { planes }
    }

    /// Its view-projection matrix for points given relative to `origin`. Choose that near the eye, so that the matrix
    /// survives rounding to `f32`. With `reversed`, near things get the greatest depth.
    pub fn matrix(&self, origin: Vec3, depth: DepthRange, reversed: bool) -> Matrix {
        let row = |axis: Vec3| [axis.x, axis.y, axis.z, axis.dot(origin - self.pose.translation)];
        let mix = |a: f64, p: [f64; 4], b: f64, q: [f64; 4]| std::array::from_fn(|k| a * p[k] + b * q[k]);
        let [ahead, across, up] = self.axes().map(row);
        let one = [0.0, 0.0, 0.0, 1.0];
        let w = if self.parallel { one } else { ahead };
        let side = |along, low: f64, high: f64| mix(2.0 / (high - low), along, (low + high) / (low - high), w);
        // Depth from 0 to 1. A parallel view to infinity has no such scale, so it gets a very long one.
        let span = if self.parallel { self.far.min(1e9) - self.near } else { 1.0 - self.near / self.far };
        let mut z = mix(1.0 / span, ahead, -self.near / span, one);
        if reversed {
            z = mix(1.0, w, -1.0, z);
        }
        if depth == DepthRange::MinusOneToOne {
            z = mix(2.0, z, -1.0, w);
        }
        let Window { left, right, bottom, top } = self.window;
        Matrix::from_rows([side(across, left, right), side(up, bottom, top), z, w])
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::random::Random;

    /// Any kind of camera within 50 of `middle`: off-axis, and sometimes parallel or endless.
    pub fn any_camera(random: &mut Random, middle: Vec3) -> Camera {
        let turn = Rotation::about(random.direction(), random.between(0.0, 180.0));
        let pose = Pose::new(turn, middle + random.point(-50.0, 50.0));
        let parallel = random.below(4) == 0;
        let unit = if parallel { 40.0 } else { 1.0 };
        let [left, bottom, width, height] = [-1.0, -1.0, 0.2, 0.2].map(|low| random.between(low, low + 1.2) * unit);
        let window = Window { left, right: left + width, bottom, top: bottom + height };
        let camera = if parallel { Camera::parallel } else { Camera::new }(pose, window, [61, 47]).unwrap();
        let far = if random.below(3) == 0 { f64::INFINITY } else { random.between(20.0, 150.0) };
        camera.with_range(random.between(0.01, 9.0), far).unwrap()
    }

    /// Whether the point is in the picture, decided without planes.
    pub fn sees(camera: &Camera, point: Vec3) -> bool {
        let [width, height] = camera.size.map(|side| 0.0..=side as f64);
        let depths = camera.near..=camera.far;
        camera.project(point).is_some_and(|p| width.contains(&p.x) && height.contains(&p.y) && depths.contains(&p.z))
    }

    #[test]
    fn planes_from_every_kind_of_matrix_hold_what_the_picture_shows() {
        let mut random = Random::new(1);
        let mut seen = 0;
        for round in 0..400 {
            let camera = any_camera(&mut random, Vec3::ZERO);
            let depth = [DepthRange::MinusOneToOne, DepthRange::ZeroToOne][round % 2];
            let from_matrix = Frustum::from_matrix(&camera.matrix(Vec3::ZERO, depth, round % 4 < 2), depth);
            for point in (0..200).map(|_| random.point(-100.0, 100.0)) {
                let expected = sees(&camera, point);
                assert_eq!([camera.frustum().contains(point), from_matrix.contains(point)], [expected; 2]);
                if let Some(p) = camera.project(point).filter(|_| expected) {
                    assert!(camera.unproject(p.x, p.y, p.z).distance(point) < 1e-9);
                    seen += 1;
                }
            }
        }
        assert!(seen > 1000);
    }

    #[test]
    fn looking_straight_down_shows_a_map() {
        let camera = Camera::looking(Vec3::Z, Vec3::ZERO, 90.0, [2, 2]).unwrap();
        assert!(camera.project(Vec3::new(1.0, 1.0, 0.0)).unwrap().distance(Vec3::new(2.0, 0.0, 1.0)) < 1e-12);
        assert_eq!(Camera::looking(Vec3::Z, Vec3::Z, 90.0, [2, 2]), Err(CameraError::NoDirection));
    }
}
