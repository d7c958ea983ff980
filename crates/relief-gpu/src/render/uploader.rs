//! Making buffers and bind groups on the device.

use wgpu::util::DeviceExt;

/// Makes shapes for one [`GpuRenderer`](super::GpuRenderer), on any thread.
#[derive(Clone, Debug)]
pub struct Uploader {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// That of a texture with its sampler.
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) sampler: wgpu::Sampler,
}

/// A mesh does not fit in the device's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} triangles are more than this graphics adapter can hold; scan them with a larger `spacing`")]
pub struct TooLarge(pub usize);

impl Uploader {
    pub(super) fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub(super) fn empty_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }
}

/// A bind group with these resources at bindings from 0.
pub(super) fn bind<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
