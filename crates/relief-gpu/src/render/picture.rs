//! What one frame shows.

use relief::geom::{Camera, Frustum, Matrix, Plane, Pose, Sphere, Vec3};

use super::{GpuShape, LiveShape};

/// The light and what lies behind everything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// A dark backdrop, and a light beside the eye.
    #[default]
    Studio,
    /// A dark backdrop, and a map's light from the north-west.
    Map,
    /// Sun, sky and haze.
    Outdoors {
        /// The depth at which things have half faded into the sky.
        haze: f64,
        /// Where shadows are drawn. The larger it is, the softer they are.
        shadows: Sphere,
    },
    /// A pilot's display: hatching for unknown ground below the horizon, and fainter for unknown sky above it.
    Cockpit {
        /// Sensed ground is red above the first height, and yellow above the second.
        warn_above: [f64; 2],
        /// A bit for each of 128 bearings, clockwise from north, toward which the sky is known to be empty.
        open_sky: u128,
    },
}

/// How a shape's surface is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Finish {
    /// In its own colours, lit.
    #[default]
    Solid,
    /// With the renderer's distance map painted on it.
    Mapped,
    /// Like glass, to see what lies behind.
    Ghost,
    /// At full brightness, and casting no shadow.
    Glowing,
}

/// A shape in its place: scaled along its own axes, and then posed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Item<'a> {
    /// What is drawn.
    pub shape: &'a GpuShape,
    /// The factors along its axes.
    pub scale: Vec3,
    /// Where it stands.
    pub pose: Pose,
    /// Red, green and blue in sRGB, which multiply its own colours.
    pub color: [u8; 3],
    /// How its surface is drawn.
    pub finish: Finish,
    /// How far its top is bent aside. Its foot stays, as in the lattice of a [`Sway`](relief::effects::Sway).
    pub bend: Vec3,
}

impl<'a> Item<'a> {
    /// The shape as it was modelled.
    pub fn new(shape: &'a GpuShape) -> Self {
        Self {
            shape,
            scale: Vec3::splat(1.0),
            pose: Pose::IDENTITY,
            color: [255; 3],
            finish: Finish::Solid,
            bend: Vec3::ZERO,
        }
    }

    /// With this [`scale`](Self::scale).
    pub fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// With this [`pose`](Self::pose).
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// With this [`color`](Self::color).
    pub fn with_color(self, color: [u8; 3]) -> Self {
        Self { color, ..self }
    }

    /// With this [`finish`](Self::finish).
    pub fn with_finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    /// With this [`bend`](Self::bend).
    pub fn with_bend(self, bend: Vec3) -> Self {
        Self { bend, ..self }
    }

    /// Where a point of the shape stands, at rest.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.pose.apply(Vec3::new(point.x * self.scale.x, point.y * self.scale.y, point.z * self.scale.z))
    }

    /// A sphere around where a sphere of the shape stands, however it is bent.
    pub fn place_sphere(&self, sphere: Sphere) -> Sphere {
        Sphere::new(self.place(sphere.center), sphere.radius * self.scale.abs().max_element() + self.bend.length())
    }

    /// Where the shape's axes point, at their scaled lengths.
    pub(super) fn axes(&self) -> [Vec3; 3] {
        [Vec3::X * self.scale.x, Vec3::Y * self.scale.y, Vec3::Z * self.scale.z]
            .map(|axis| self.pose.rotation.apply(axis))
    }

    /// `frustum` in the shape's coordinates, widened by the bend.
    pub(super) fn frustum_in_shape(&self, frustum: &Frustum) -> Frustum {
        let [x, y, z] = self.axes();
        let shift = self.pose.translation;
        let row = |k: usize| [x[k], y[k], z[k], shift[k]];
        let planes = frustum.planes.map(|plane| Plane { offset: plane.offset + self.bend.length(), ..plane });
        Frustum { planes }.in_model(&Matrix::from_rows([row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]]))
    }
}

/// All that one frame shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture<'a> {
    /// The camera, or the left eye's.
    pub camera: Camera,
    /// The right eye's camera, whose picture of the same size stands to the right of the left one's.
    pub right_eye: Option<Camera>,
    /// Cull by this frustum and not by the cameras'. What it culls is drawn in red.
    pub frozen: Option<Frustum>,
    /// The light and the backdrop.
    pub setting: Setting,
    /// The shapes. Those that follow each other with the same shape and finish share draw calls.
    pub items: Vec<Item<'a>>,
    /// Sensed ground.
    pub live: Option<&'a LiveShape>,
    /// Whether the edges of triangles are drawn.
    pub wireframe: bool,
    /// In a studio or on a map, what lies behind this plane is cut away.
    pub section: Option<Plane>,
    /// The time, which moves the clouds.
    pub seconds: f64,
}

impl Picture<'_> {
    /// An empty picture.
    pub fn new(camera: Camera, setting: Setting) -> Self {
        let items = Vec::new();
        Self {
            camera,
            right_eye: None,
            frozen: None,
            setting,
            items,
            live: None,
            wireframe: false,
            section: None,
            seconds: 0.0,
        }
    }

    /// The camera of each eye, the left first.
    pub fn cameras(&self) -> impl Iterator<Item = &Camera> {
        std::iter::once(&self.camera).chain(&self.right_eye)
    }

    /// What it is culled by. Two eyes that look the same way share all planes but their outer sides.
    pub fn frustum(&self) -> Frustum {
        self.frozen.unwrap_or_else(|| {
            let mut frustum = self.camera.frustum();
            self.right_eye.inspect(|right| frustum.planes[1] = right.frustum().planes[1]);
            frustum
        })
    }
}

/// What became of a picture's triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those that may be in view.
    pub drawn: usize,
    /// The others.
    pub culled: usize,
}
