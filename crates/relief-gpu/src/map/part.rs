//! The moving part on the device.

use std::sync::{Arc, Weak};

use relief::gap::GapError;
use relief::geom::{Aabb, Vec3};
use relief::query::PreparedMesh;

use super::device::Device;

/// The triangles of a cluster, as in `maps.wgsl`.
const CLUSTER: usize = 64;

/// Vertices about the middle of the part, and faces in clusters that lie close together.
pub(super) struct LoadedPart {
    source: Weak<PreparedMesh>,
    pub cluster_count: usize,
    pub vertices: wgpu::Buffer,
    pub faces: wgpu::Buffer,
    /// The centre and half the size of the box around each cluster.
    pub boxes: wgpu::Buffer,
}

impl LoadedPart {
    pub fn new(device: &Device, part: &Arc<PreparedMesh>) -> Result<Self, GapError> {
        let tree = part.bvh();
        let mesh = part.bvh().mesh();
        // The boxes grow by more than the shader's rounding.
        let middle = tree.bounds().center();
        let slack = Vec3::splat(tree.bounds().size().max_element() * 1e-6);
        let narrow = |vector: Vec3| vector.to_array().map(|value| value as f32);
        let vertices: Vec<_> = mesh.vertices().iter().map(|&vertex| narrow(vertex - middle)).collect();
        let mut faces: Vec<_> = tree.arranged_faces().iter().map(|&face| mesh.faces()[face as usize]).collect();
        let around = |cluster: &[[u32; 3]]| {
            let bounds = Aabb::around(cluster.as_flattened().iter().map(|&vertex| mesh.vertices()[vertex as usize]));
            [bounds.center() - middle, bounds.size() / 2.0 + slack].map(narrow).map(|[x, y, z]| [x, y, z, 0.0])
        };
        let boxes: Vec<_> = faces.chunks(CLUSTER).map(around).collect();
        faces.resize(boxes.len() * CLUSTER, [faces[0][0]; 3]);
        Ok(Self {
            source: Arc::downgrade(part),
            cluster_count: boxes.len(),
            vertices: device.upload(&vertices)?,
            faces: device.upload(&faces)?,
            boxes: device.upload(&boxes)?,
        })
    }

    pub fn is(&self, part: &Arc<PreparedMesh>) -> bool {
        std::ptr::eq(self.source.as_ptr(), Arc::as_ptr(part))
    }
}
