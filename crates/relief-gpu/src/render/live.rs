//! Triangles that come and go.

use relief::cull::Model;
use relief::geom::{Triangle, Vec3};

use super::geometry::{Vertex, narrow, pack};
use super::serial::Serial;
use super::{TooLarge, Uploader};

const SLOT: u64 = 3 * size_of::<Vertex>() as u64;
const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::VERTEX.union(wgpu::BufferUsages::COPY_SRC);

/// Numbered triangles on the device, of which only those that change are uploaded.
///
/// Each id has a slot in one buffer. Taking a triangle out uploads nothing, since a frame draws only the slots that
/// the cull of its [`model`](Self::model) finds.
#[derive(Debug)]
pub struct LiveShape {
    uploader: Uploader,
    model: Model,
    pub(super) serial: Serial,
    pub(super) origin: Option<Vec3>,
    pub(super) vertices: wgpu::Buffer,
    waiting: Vec<(u32, [Vertex; 3])>,
}

impl LiveShape {
    /// A shape without triangles.
    pub fn new(uploader: &Uploader) -> Self {
        let vertices = uploader.empty_buffer(1024 * SLOT, USAGE);
        let model = Model::new();
        let serial = Serial::new();
        Self { uploader: uploader.clone(), model, serial, origin: None, vertices, waiting: Vec::new() }
    }

    /// Its triangles and their sphere tree.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Adds a triangle, or replaces the one with this id. Keep ids dense. It is drawn in `color` without more light,
    /// and hatched if it is `doubtful`. Call [`upload`](Self::upload) before the next picture.
    pub fn set(&mut self, id: u32, triangle: &Triangle, color: [u8; 3], doubtful: bool) {
        self.model.set(id, triangle, color);
        let origin = *self.origin.get_or_insert(triangle.0[0]);
        let [red, green, blue] = color;
        let normal = pack(triangle.area_normal());
        let color = [red, green, blue, if doubtful { 0 } else { 255 }];
        self.waiting.push((
            id,
            triangle.0.map(|corner| Vertex { position: narrow(corner - origin), normal, color, uv: [0.0; 2] }),
        ));
    }

    /// Takes a triangle out.
    pub fn remove(&mut self, id: u32) {
        self.model.remove(id);
        self.serial = Serial::new();
    }

    /// Sends the triangles that were set since the last time to the device, and tells how many those were.
    pub fn upload(&mut self) -> Result<usize, TooLarge> {
        // Reversed, so that the last of several settings is the one that is kept.
        self.waiting.reverse();
        self.waiting.sort_by_key(|slot| slot.0);
        self.waiting.dedup_by_key(|slot| slot.0);
        let needed = self.waiting.last().map_or(0, |last| (u64::from(last.0) + 1) * SLOT);
        let room = self.uploader.device.limits().max_buffer_size.min(u32::MAX.into()) / SLOT * SLOT;
        if needed > room {
            self.waiting.drain(..).for_each(|(id, _)| _ = self.model.remove(id));
            return Err(TooLarge((needed / SLOT) as usize));
        }
        let Uploader { device, queue, .. } = &self.uploader;
        if needed > self.vertices.size() {
            let larger = self.uploader.empty_buffer((2 * needed).min(room), USAGE);
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            encoder.copy_buffer_to_buffer(&self.vertices, 0, &larger, 0, self.vertices.size());
            queue.submit([encoder.finish()]);
            self.vertices = larger;
        }
        let count = self.waiting.len();
        if count > 0 {
            self.serial = Serial::new();
            // One staging buffer and many copies from it cost far less than many writes.
            let corners: Vec<_> = self.waiting.iter().map(|slot| slot.1).collect();
            let staged = self.uploader.buffer(bytemuck::cast_slice(&corners), wgpu::BufferUsages::COPY_SRC);
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let mut from = 0;
            for run in self.waiting.chunk_by(|a, b| a.0 + 1 == b.0) {
                let size = run.len() as u64 * SLOT;
                encoder.copy_buffer_to_buffer(&staged, from, &self.vertices, u64::from(run[0].0) * SLOT, size);
                from += size;
            }
            queue.submit([encoder.finish()]);
        }
        self.waiting.clear();
        Ok(count)
    }
}
