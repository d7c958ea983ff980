//! Models that are uploaded once.

use std::sync::OnceLock;

use relief::geom::{Aabb, Vec3};
use relief::index::SphereTree;

use super::geometry::{Geometry, Run, edges, join};
use super::mesh_view::{MeshView, Texels};
use super::serial::Serial;
use super::texture;
use super::uploader::{TooLarge, Uploader};

/// A model on the device, in clusters of faces under a sphere tree.
#[derive(Debug)]
pub struct GpuShape {
    pub(super) serial: Serial,
    pub(super) origin: Vec3,
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) clusters: Vec<Run>,
    /// The clusters, joined.
    pub(super) whole: Vec<Run>,
    /// One for each of the model's textures that has pixels.
    pub(super) textures: Vec<Option<wgpu::BindGroup>>,
    bounds: Aabb,
    tree: SphereTree,
    faces: Vec<[u32; 3]>,
    edges: OnceLock<wgpu::Buffer>,
}

impl Uploader {
    /// Uploads a model with its colours and textures. It is shaded smoothly, except across sharp edges.
    pub fn shape(&self, model: &MeshView) -> Result<GpuShape, TooLarge> {
        let upload = |&Texels { size, rgba }: &Texels| {
            let is_sound = !rgba.is_empty() && rgba.len() == 4 * size[0] * size[1];
            is_sound.then(|| texture::image(self, size, rgba))
        };
        self.finish(model, Geometry::new(model), model.textures.iter().map(upload).collect())
    }

    /// As [`shape`](Self::shape), for ground to walk on. Unless it has textures, it is mottled in tiles of this side.
    pub fn ground(&self, model: &MeshView, tile: f64) -> Result<GpuShape, TooLarge> {
        if !model.textures.is_empty() {
            return self.shape(model);
        }
        let mut geometry = Geometry::new(model);
        for vertex in &mut geometry.vertices {
            let [x, y, z] = vertex.position.map(|length| length / tile as f32);
            // With a share of the height, cliffs are mottled too and not streaked.
            vertex.uv = [x + 0.61 * z, y + 0.47 * z];
        }
        geometry.clusters.iter_mut().for_each(|cluster| cluster.material.texture = Some(0));
        self.finish(model, geometry, vec![Some(texture::image(self, [texture::GRAIN_SIDE; 2], &texture::grain()))])
    }

    fn finish(
        &self,
        model: &MeshView,
        geometry: Geometry,
        textures: Vec<Option<wgpu::BindGroup>>,
    ) -> Result<GpuShape, TooLarge> {
        let Geometry { origin, vertices, faces, clusters, spheres } = geometry;
        let largest = size_of_val(&vertices[..]).max(2 * size_of_val(&faces[..]));
        if largest as u64 > self.device.limits().max_buffer_size.min(u32::MAX.into()) {
            return Err(TooLarge(faces.len()));
        }
        let mut whole = Vec::new();
        clusters.iter().for_each(|cluster| join(&mut whole, cluster));
        Ok(GpuShape {
            serial: Serial::new(),
            origin,
            vertices: self.buffer(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: self.buffer(bytemuck::cast_slice(&faces), wgpu::BufferUsages::INDEX),
            clusters,
            whole,
            textures,
            bounds: model.mesh.bounds(),
            tree: SphereTree::build(&spheres, 8),
            faces,
            edges: OnceLock::new(),
        })
    }
}

impl GpuShape {
    /// How many triangles it has.
    pub fn triangles(&self) -> usize {
        self.faces.len()
    }

    /// The box around it, in the model's coordinates.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The tree that is culled. Its items are clusters of faces.
    pub fn tree(&self) -> &SphereTree {
        &self.tree
    }

    /// The indices of a wireframe, which few shapes are ever asked for.
    pub(super) fn edges(&self, uploader: &Uploader) -> &wgpu::Buffer {
        let upload =
            || uploader.buffer(bytemuck::cast_slice(&edges(self.faces.iter().copied())), wgpu::BufferUsages::INDEX);
        self.edges.get_or_init(upload)
    }
}
