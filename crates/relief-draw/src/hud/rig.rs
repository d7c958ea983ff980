//! Where the pilot's eyes are, and what surface the picture appears on.

use relief::geom::{Camera, CameraError, Pose, Vec3, Window};

/// A flat glass that stands square to the vehicle's nose. The picture fills it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Glass {
    /// Its middle, from the seat: x forward, y left and z up.
    pub center: Vec3,
    /// Its width and height.
    pub size: [f64; 2],
}

impl Glass {
    /// The glass with this [`center`](Self::center) and [`size`](Self::size).
    pub fn new(center: Vec3, size: [f64; 2]) -> Self {
        Self { center, size }
    }
}

/// What the picture is shown on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum DisplayKind {
    /// A screen that looks along the nose. The head is ignored.
    #[default]
    Monitor,
    /// A glass fixed before the seat, seen off its axis from wherever the head has moved the eye.
    Glass(Glass),
    /// A display that moves and turns with the head.
    Head,
}

/// The display's place on the vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// What the picture is shown on.
    pub projection: DisplayKind,
    /// Where the seat is on the vehicle: x forward, y left and z up.
    pub seat: Vec3,
    /// How far the eyes are above the seat while the head is at rest.
    pub eye_height: f64,
    /// The distance between the eyes, for a picture whose left half is for the left eye and right half for the right.
    pub stereo: Option<f64>,
}

impl Rig {
    /// The camera of each eye, the left first, for a picture of `size` in all. `head` is the head's pose from its
    /// rest, in the vehicle's axes. `fov` is the height of the view in degrees, unless a glass sets it.
    pub fn cameras(&self, vehicle: Pose, head: Pose, fov: f64, size: [usize; 2]) -> Result<Vec<Camera>, CameraError> {
        let head = if self.projection == DisplayKind::Monitor { Pose::IDENTITY } else { head };
        let between_eyes = Pose::shift(self.seat + Vec3::Z * self.eye_height) * head;
        let offsets = self.stereo.map_or(vec![0.0], |apart| vec![apart / 2.0, -apart / 2.0]);
        let size = [size[0] / offsets.len(), size[1]];
        let camera = |&left: &f64| {
            let eye = between_eyes * Pose::shift(Vec3::Y * left);
            let DisplayKind::Glass(Glass { center, size: [width, height] }) = self.projection else {
                return Camera::new(vehicle * eye, Window::centered(fov, size)?, size);
            };
            let to = self.seat + center - eye.translation;
            let [left, right] = [-width, width].map(|side| (side / 2.0 - to.y) / to.x);
            let [bottom, top] = [-height, height].map(|side| (side / 2.0 + to.z) / to.x);
            Camera::new(vehicle * Pose::shift(eye.translation), Window { left, right, bottom, top }, size)
        };
        offsets.iter().map(camera).collect()
    }
}
