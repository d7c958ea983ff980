//! As much of Embree 3 as the suites use: one triangle mesh, coherent streams of 64 rays, and closest points.

use std::ffi::{c_char, c_void};

use relief::geom::{Mesh, Triangle, Vec3};

type Handle = *mut c_void;

#[link(name = "embree3")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcReleaseDevice(device: Handle);
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcReleaseScene(scene: Handle);
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcCommitScene(scene: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(of: Handle, kind: u32, slot: u32, format: u32, stride: usize, count: usize) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcIntersectNM(scene: Handle, context: *mut RayContext, rays: Handle, n: u32, m: u32, stride: usize);
    fn rtcPointQuery(
        scene: Handle,
        query: *mut PointQuery,
        context: *mut PointContext,
        visit: unsafe extern "C" fn(*mut PointArguments) -> bool,
        user: Handle,
    ) -> bool;
}

#[repr(C)]
struct RayContext {
    flags: u32,
    filter: Handle,
    instance: u32,
}

/// `RTCRayHitN`: origin, near, direction, time, far, mask, id and flags, then the hit's eight fields.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Packet<const N: usize>([[f32; N]; 20]);

const FAR: usize = 8;
const GEOMETRY: usize = 18;

#[repr(C, align(16))]
struct PointQuery {
    point: [f32; 3],
    time: f32,
    radius: f32,
}

#[repr(C, align(16))]
struct PointContext {
    transforms: [f32; 32],
    instance: u32,
    depth: u32,
}

#[repr(C, align(16))]
struct PointArguments {
    query: *mut PointQuery,
    user: Handle,
    face: u32,
    geometry: u32,
    context: *mut PointContext,
    scale: f32,
}

/// How a stream of 64 rays is laid out. Which is faster depends on the processor, so suites time both.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Rays,
    Packets,
}

impl Layout {
    pub const BOTH: [Self; 2] = [Self::Rays, Self::Packets];
}

/// A ray from `origin` for `far` times `direction`.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub far: f32,
}

/// A mesh in Embree's best hierarchy, on one thread.
pub struct Scene {
    device: Handle,
    scene: Handle,
    triangles: Vec<Triangle>,
}

impl Scene {
    pub fn new(mesh: &Mesh) -> Self {
        let vertices: Vec<[f32; 3]> = mesh.vertices().iter().map(|&v| narrow(v)).collect();
        // SAFETY: every handle is used while it lives, and each buffer gets the count and stride that it was made with.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            assert!(!device.is_null(), "Embree does not start");
            let scene = rtcNewScene(device);
            let geometry = rtcNewGeometry(device, 0);
            let buffer = rtcSetNewGeometryBuffer(geometry, 1, 0, 0x9003, 12, vertices.len());
            buffer.cast::<[f32; 3]>().copy_from(vertices.as_ptr(), vertices.len());
            let buffer = rtcSetNewGeometryBuffer(geometry, 0, 0, 0x5003, 12, mesh.faces().len());
            buffer.cast::<[u32; 3]>().copy_from(mesh.faces().as_ptr(), mesh.faces().len());
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneBuildQuality(scene, 2);
            rtcCommitScene(scene);
            Self { device, scene, triangles: mesh.triangles().collect() }
        }
    }

    /// Casts a ray for each item, 64 at a time, and reports those that hit. Order the items as [`in_tiles`] does.
    pub fn cast<T>(&self, layout: Layout, items: &[T], ray: impl Fn(&T) -> Ray, hit: impl FnMut(&T, f32)) {
        match layout {
            Layout::Rays => self.cast_in::<1, T>(items, ray, hit),
            Layout::Packets => self.cast_in::<8, T>(items, ray, hit),
        }
    }

    fn cast_in<const N: usize, T>(&self, items: &[T], ray: impl Fn(&T) -> Ray, mut hit: impl FnMut(&T, f32)) {
        let mut blank = Packet([[0.0; N]; 20]);
        blank.0[FAR + 1] = [f32::from_bits(u32::MAX); N];
        let mut packets = vec![blank; 64 / N];
        let mut context = RayContext { flags: 1, filter: std::ptr::null_mut(), instance: u32::MAX };
        for stream in items.chunks(64) {
            let count = stream.len().div_ceil(N);
            packets[count - 1].0[FAR] = [-1.0; N];
            for (i, item) in stream.iter().enumerate() {
                let Ray { origin, direction, far } = ray(item);
                let Packet(fields) = &mut packets[i / N];
                for axis in 0..3 {
                    fields[axis][i % N] = origin[axis];
                    fields[4 + axis][i % N] = direction[axis];
                }
                fields[FAR][i % N] = far;
                fields[GEOMETRY][i % N] = f32::from_bits(u32::MAX);
            }
            let rays = packets.as_mut_ptr().cast();
            let stride = size_of::<Packet<N>>();
            // SAFETY: `packets` holds at least `count` aligned packets of `N` rays.
            unsafe { rtcIntersectNM(self.scene, &mut context, rays, N as u32, count as u32, stride) };
            for (i, item) in stream.iter().enumerate() {
                if packets[i / N].0[GEOMETRY][i % N].to_bits() != u32::MAX {
                    hit(item, packets[i / N].0[FAR][i % N]);
                }
            }
        }
    }

    /// The distance from `point` to the mesh, if it is less than `limit`.
    pub fn distance(&self, point: Vec3, limit: f32) -> Option<f32> {
        unsafe extern "C" fn visit(arguments: *mut PointArguments) -> bool {
            // SAFETY: Embree hands back the query and the triangles given below, and one of the mesh's faces.
            let (query, triangle) = unsafe {
                (&mut *(*arguments).query, &*(*arguments).user.cast::<Triangle>().add((*arguments).face as usize))
            };
            let point = Vec3::from(query.point.map(f64::from));
            let distance = triangle.closest_point(point).distance(point) as f32;
            let nearer = distance < query.radius;
            query.radius = query.radius.min(distance);
            nearer
        }
        let mut query = PointQuery { point: narrow(point), time: 0.0, radius: limit };
        let mut context = PointContext { transforms: [0.0; 32], instance: u32::MAX, depth: 0 };
        // SAFETY: all three outlive the call, and `visit` only reads the triangles.
        unsafe { rtcPointQuery(self.scene, &mut query, &mut context, visit, self.triangles.as_ptr() as Handle) };
        (query.radius < limit).then_some(query.radius)
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: this is the one owner of both.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}

pub fn narrow(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|value| value as f32)
}

/// Every column and row of a grid, in tiles of 8 by 8 made of runs of 4 by 2, so that neighbouring rays go together.
pub fn in_tiles(columns: u32, rows: u32) -> Vec<[u32; 2]> {
    let mut cells: Vec<_> = (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])).collect();
    cells.sort_by_key(|&[column, row]| (row / 8, column / 8, row / 2, column / 4));
    cells
}
