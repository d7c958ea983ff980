//! The records that the shader reads, field for field as `shader.wgsl` declares them.

use relief::geom::{Aabb, Camera, DepthRange, Pose, Sphere, Vec3, Window};

use super::geometry::narrow;
use super::{Finish, Item, Picture, Setting};

/// The side of the shadow map, in pixels.
pub(super) const SHADOW_SIDE: usize = 2048;
/// The way to the sun: to the south-west, 43° high.
const SUN: Vec3 = Vec3::new(-0.42, -0.6, 0.681);

fn four(vector: Vec3, last: f64) -> [f32; 4] {
    let [x, y, z] = narrow(vector);
    [x, y, z, last as f32]
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    rows: [[f32; 4]; 3],
    /// Linear red, green and blue; then 0 if lit, 1 if glowing and 2 if culled.
    tint: [f32; 4],
    /// The bend, then one over the height that it is spread over.
    bend: [f32; 4],
    /// The height of the foot.
    foot: [f32; 4],
}

impl Instance {
    pub fn of(item: &Item, origin: Vec3) -> Self {
        let [x, y, z] = item.axes();
        let shift = item.place(item.shape.origin) - origin;
        let [red, green, blue] = item.color.map(|channel| (f32::from(channel) / 255.0).powf(2.2));
        let mut instance = Self {
            rows: [0, 1, 2].map(|k| four(Vec3::new(x[k], y[k], z[k]), shift[k])),
            tint: [red, green, blue, f32::from(item.finish == Finish::Glowing)],
            ..Self::default()
        };
        if item.bend != Vec3::ZERO {
            let rest = Aabb::around(item.shape.bounds().corners().map(|corner| item.place(corner) - origin));
            instance.bend = four(item.bend, 1.0 / rest.size().z.max(1e-9));
            instance.foot[0] = rest.min.z as f32;
        }
        instance
    }

    pub fn shifted(shift: Vec3) -> Self {
        let rows = [four(Vec3::X, shift.x), four(Vec3::Y, shift.y), four(Vec3::Z, shift.z)];
        Self { rows, tint: [1.0, 1.0, 1.0, 0.0], ..Self::default() }
    }

    pub fn culled(mut self) -> Self {
        self.tint[3] = 2.0;
        self
    }
}

/// Where the renderer's distance map lies, and the gaps at the ends of its ramp.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapPlace {
    pub corner: Vec3,
    pub axes: [Vec3; 3],
    pub pixel: f64,
    pub size: [usize; 2],
    pub gaps: [f64; 2],
}

/// What all of one eye's picture shares. Positions are relative to the first eye.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct View {
    clip: [[f32; 4]; 4],
    shadow: [[f32; 4]; 4],
    /// The ray through the picture's middle, and what is added toward its right and top edges.
    rays: [[f32; 4]; 3],
    /// Then one over the haze's depth.
    eye: [f32; 4],
    /// The way to the light, then the side of a shadow's pixel, or zero without shadows.
    light: [f32; 4],
    section: [f32; 4],
    /// From a position to the map's pixels and heights.
    map_rows: [[f32; 4]; 3],
    /// The map's width and height, and the side of its pixels.
    map_size: [f32; 4],
    /// The ramp's least gap, and one over its length.
    ramp: [f32; 4],
    /// The heights for red and for yellow, the time, and 1 under wires.
    extra: [f32; 4],
    /// The bits of a cockpit's open sky, the lowest first.
    open_sky: [u32; 4],
}

fn matrix(camera: &Camera, origin: Vec3) -> [[f32; 4]; 4] {
    camera.matrix(origin, DepthRange::ZeroToOne, true).rows().map(|row| row.map(|value| value as f32))
}

impl View {
    pub fn new(picture: &Picture, camera: &Camera, sun: Option<&Camera>, map: &MapPlace) -> Self {
        let origin = picture.camera.pose().translation;
        let [forward, right, up] = camera.axes();
        let window = camera.window();
        let middle = forward + right * ((window.left + window.right) / 2.0) + up * ((window.bottom + window.top) / 2.0);
        let rays = [middle, right * ((window.right - window.left) / 2.0), up * ((window.top - window.bottom) / 2.0)];
        let (light, haze, heights) = match picture.setting {
            Setting::Studio => (up * 0.62 - right * 0.45 - forward * 0.643, f64::INFINITY, [0.0; 2]),
            Setting::Map => (Vec3::new(-0.5, 0.5, 0.707), f64::INFINITY, [0.0; 2]),
            Setting::Outdoors { haze, .. } => (SUN, haze, [0.0; 2]),
            Setting::Cockpit { warn_above, .. } => {
                (SUN, f64::INFINITY, warn_above.map(|height| (height - origin.z).min(1e30)))
            }
        };
        let open_sky = if let Setting::Cockpit { open_sky, .. } = picture.setting { open_sky } else { 0 };
        let map_row = |k: usize| {
            let axis = if k < 2 && map.pixel > 0.0 { map.axes[k] / map.pixel } else { map.axes[k] };
            four(axis, axis.dot(origin - map.corner))
        };
        Self {
            clip: matrix(camera, origin),
            shadow: matrix(sun.unwrap_or(camera), origin),
            rays: rays.map(|ray| four(ray, 0.0)),
            eye: four(camera.pose().translation - origin, 1.0 / haze),
            light: four(light, sun.map_or(0.0, |sun| 1.0 / sun.scale()[0])),
            section: picture.section.map_or([0.0, 0.0, 0.0, 1.0], |plane| four(plane.normal, plane.distance(origin))),
            map_rows: [0, 1, 2].map(map_row),
            map_size: [map.size[0] as f32, map.size[1] as f32, map.pixel as f32, 0.0],
            ramp: [map.gaps[0] as f32, 1.0 / (map.gaps[1] - map.gaps[0]).max(1e-30) as f32, 0.0, 0.0],
            extra: [heights[0] as f32, heights[1] as f32, picture.seconds as f32, f32::from(picture.wireframe)],
            open_sky: [0, 32, 64, 96].map(|shift| (open_sky >> shift) as u32),
        }
    }
}

/// The parallel view from the sun of all that can shade `region`.
pub(super) fn sun_camera(region: Sphere) -> Option<Camera> {
    let radius = region.radius;
    let rotation = Camera::aim(SUN, Vec3::ZERO).ok()?.rotation;
    // Moved by whole pixels only, so that the edges of shadows do not crawl.
    let pixel = 2.0 * radius / SHADOW_SIDE as f64;
    let center = Vec3::from(rotation.inverse().apply(region.center).to_array().map(|at| (at / pixel).round() * pixel));
    let pose = Pose::new(rotation, rotation.apply(center - Vec3::X * (3.0 * radius)));
    let window = Window { left: -radius, right: radius, bottom: -radius, top: radius };
    Camera::parallel(pose, window, [SHADOW_SIDE; 2]).and_then(|camera| camera.with_range(pixel, 5.0 * radius)).ok()
}
