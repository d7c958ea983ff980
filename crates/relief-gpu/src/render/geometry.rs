//! A model as the device wants it: shaded vertices, and faces in small clusters that are culled together.

use std::ops::Range;

use relief::geom::{Sphere, Vec3};

use super::mesh_view::MeshView;

/// Fewer make more draw calls; more draw more that is out of view.
const CLUSTER: usize = 128;
/// Faces that meet at more than this cosine's angle, 35°, keep a sharp edge between them.
const CREASE: f32 = 0.82;
/// A vertex with more faces, such as the middle of a cylinder's end, is shaded flat to keep the work linear.
const LARGEST_FAN: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub position: [f32; 3],
    pub normal: [i8; 4],
    /// sRGB and opacity.
    pub color: [u8; 4],
    pub uv: [f32; 2],
}

pub(super) fn narrow(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|value| value as f32)
}

pub(super) fn pack(normal: Vec3) -> [i8; 4] {
    let Vec3 { x, y, z } = normal.normalized().unwrap_or(Vec3::Z) * 127.0;
    [x.round() as i8, y.round() as i8, z.round() as i8, 0]
}

/// What faces must share to be drawn in one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Material {
    pub translucent: bool,
    pub texture: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    pub faces: Range<u32>,
    pub material: Material,
}

pub(super) struct Geometry {
    pub origin: Vec3,
    pub vertices: Vec<Vertex>,
    /// In the order of the clusters.
    pub faces: Vec<[u32; 3]>,
    pub clusters: Vec<Run>,
    pub spheres: Vec<Sphere>,
}

impl Geometry {
    pub fn new(model: &MeshView) -> Self {
        let mesh = model.mesh;
        let mut parts = vec![u32::MAX; model.mesh.faces().len()];
        for (index, part) in (0..).zip(&model.submeshes) {
            parts.get_mut(part.faces.clone()).unwrap_or_default().fill(index);
        }
        let origin = Some(mesh.bounds().center()).filter(|center| center.is_finite()).unwrap_or_default();
        let (vertices, faces) = shade(model, origin, &parts);
        let material = |face: u32| match model.submeshes.get(parts[face as usize] as usize) {
            Some(part) => Material { translucent: part.color[3] < 0.99, texture: part.texture },
            None => Material::default(),
        };
        let mut order: Vec<_> = mesh.triangles().map(|face| narrow(face.centroid() - origin)).zip(0..).collect();
        order.sort_by_key(|&(_, face)| material(face));
        let mut sizes = Vec::new();
        order.chunk_by_mut(|a, b| material(a.1) == material(b.1)).for_each(|alike| split(alike, &mut sizes));

        let mut clusters = Vec::new();
        let mut spheres = Vec::new();
        let mut corners = Vec::new();
        let mut start = 0;
        for size in sizes {
            let members = &mut order[start..start + size];
            // The file's own order tends to reuse vertices soon, which the device's cache rewards.
            members.sort_unstable_by_key(|member| member.1);
            corners.clear();
            corners.extend(members.iter().flat_map(|member| mesh.triangle(member.1 as usize).0));
            spheres.push(Sphere::around(&corners).unwrap_or_default());
            clusters.push(Run { faces: start as u32..(start + size) as u32, material: material(members[0].1) });
            start += size;
        }
        let faces = order.iter().map(|&(_, face)| faces[face as usize]).collect();
        Self { origin, vertices, faces, clusters, spheres }
    }
}

/// Halves `faces` along their longest side until each piece is a cluster, and notes the pieces' sizes.
fn split(faces: &mut [([f32; 3], u32)], sizes: &mut Vec<usize>) {
    if faces.len() <= CLUSTER {
        return sizes.push(faces.len());
    }
    let mut low = [f32::INFINITY; 3];
    let mut high = [f32::NEG_INFINITY; 3];
    for (center, _) in faces.iter() {
        (0..3).for_each(|k| (low[k], high[k]) = (low[k].min(center[k]), high[k].max(center[k])));
    }
    let axis = Vec3::from([0, 1, 2].map(|k| f64::from(high[k] - low[k]))).max_axis();
    let middle = faces.len().div_ceil(2 * CLUSTER) * CLUSTER;
    faces.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = faces.split_at_mut(middle);
    split(first, sizes);
    split(second, sizes);
}

/// A vertex for each way in which a corner looks, and the faces by those vertices.
fn shade(model: &MeshView, origin: Vec3, parts: &[u32]) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let mesh = model.mesh;
    let corners = model.mesh.faces().as_flattened();
    let mut starts = vec![0_u32; mesh.vertices().len() + 2];
    corners.iter().for_each(|&vertex| starts[vertex as usize + 2] += 1);
    (2..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let mut fans = vec![0_u32; corners.len()];
    for (corner, &vertex) in (0..).zip(corners) {
        fans[starts[vertex as usize + 1] as usize] = corner;
        starts[vertex as usize + 1] += 1;
    }
    let normals: Vec<_> =
        mesh.triangles().map(|face| narrow(face.area_normal().normalized().unwrap_or_default())).collect();
    let tints: Vec<_> =
        model.submeshes.iter().map(|part| part.color.map(|value| value.max(0.0).powf(1.0 / 2.2))).collect();

    let mut vertices = Vec::with_capacity(mesh.vertices().len());
    let mut faces = vec![[0; 3]; mesh.faces().len()];
    for (index, &point) in mesh.vertices().iter().enumerate() {
        let fan = &fans[starts[index] as usize..starts[index + 1] as usize];
        let first = vertices.len();
        let [red, green, blue] = model.colors.get(index).copied().unwrap_or([255; 3]).map(f32::from);
        for &corner in fan {
            let face = corner as usize / 3;
            let smooth = fan.len() <= LARGEST_FAN;
            let own = normals[face];
            let mut sum = [0.0; 3];
            for other in if smooth { fan } else { std::slice::from_ref(&corner) } {
                let other = normals[*other as usize / 3];
                if own[0] * other[0] + own[1] * other[1] + own[2] * other[2] > CREASE {
                    (0..3).for_each(|k| sum[k] += other[k]);
                }
            }
            let tint = tints.get(parts[face] as usize).unwrap_or(&[1.0; 4]);
            let vertex = Vertex {
                position: narrow(point - origin),
                normal: pack(sum.map(f64::from).into()),
                color: [red * tint[0], green * tint[1], blue * tint[2], 255.0 * tint[3].powf(2.2)]
                    .map(|v| (v + 0.5) as u8),
                uv: model.uvs.get(index).copied().unwrap_or_default(),
            };
            let recent = first.max(vertices.len().saturating_sub(LARGEST_FAN))..vertices.len();
            faces[face][corner as usize % 3] =
                recent.into_iter().find(|&at| vertices[at] == vertex).unwrap_or_else(|| {
                    vertices.push(vertex);
                    vertices.len() - 1
                }) as u32;
        }
    }
    (vertices, faces)
}

/// Adds `run` to `runs`, as part of the last one if it follows on from that.
pub(super) fn join(runs: &mut Vec<Run>, run: &Run) {
    match runs.last_mut() {
        Some(last) if last.faces.end == run.faces.start && last.material == run.material => {
            last.faces.end = run.faces.end
        }
        _ => runs.push(run.clone()),
    }
}

/// The two ends of each edge of each face.
pub(super) fn edges(faces: impl Iterator<Item = [u32; 3]>) -> Vec<[u32; 6]> {
    faces.map(|[a, b, c]| [a, b, b, c, c, a]).collect()
}
